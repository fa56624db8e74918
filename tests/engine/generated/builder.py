"""Builds small models from every feature at once.

Times are small whole numbers, so that ties are common.

A time is written as <3>, which lets `as_text` give the same model in another unit.
"""

import json
import re
from decimal import Decimal

from hypothesis import strategies as st

CHOICES = ["random", "round_robin", "shortest_queue", "shortest_queue(of=2)", "first_with_room"]


def as_text(data, unit="1"):
    def scaled(time):
        return str(Decimal(time[1] or time[2]) * Decimal(unit))

    return re.sub(r'"<([\d.]+)>"|<([\d.]+)>', scaled, json.dumps(data))


def avoid_refusals(station):
    if "batch" in station:
        station["batch"].setdefault("time", "first")
    if "preempt" in station and station.get("capacity") == station["servers"]:
        station["capacity"] += 1


@st.composite
def models(draw):
    return Builder(lambda count: draw(st.integers(0, count - 1))).model()


class Builder:
    """`below(n)` gives a whole number under n.

    Each 0 is the simplest choice, so that a failing model shrinks.
    """

    def __init__(self, below):
        self.below = below

    def chance(self, percent):
        return self.below(100) >= 100 - percent

    def one_of(self, *options):
        return options[self.below(len(options))]

    def between(self, low, high):
        return low + self.below(high - low + 1)

    def some(self, options, most):
        left = list(options)
        return [
            left.pop(self.below(len(left))) for _ in range(self.between(1, min(most, len(left))))
        ]

    def maybe(self, **keys):
        """Each key has a chance in percent, and a function that makes its value."""
        return {key: make() for key, (percent, make) in keys.items() if self.chance(percent)}

    def fixed(self, low, high):
        return f"<{self.between(low, high)}>"

    def time(self, low, high):
        kind = self.one_of("fixed", "fixed", "listed", "listed", "listed", "rounded", "once")
        if kind == "fixed":
            return self.fixed(max(low, 1), high)
        if kind == "rounded":
            return f"<1> * ceil(exponential(mean={(low + high) / 2}))"
        if kind == "once":
            return f"once(empirical([{self.fixed(max(low, 1), high)}, <{high}>]))"
        return f"empirical([{self.fixed(low, high)}, {self.fixed(low, high)}, <{high}>])"

    def timetable(self, most):
        values = [self.between(0, most) for _ in range(self.between(2, 4))]
        values[self.below(len(values))] = most
        every = self.between(2, 6)
        repeat = f", repeat=<{every * len(values)}>" if self.chance(65) else ""
        return f"timetable({values}, every=<{every}>{repeat})"

    def count(self, most):
        if self.chance(35):
            return self.timetable(most)
        return f"once(empirical([{max(most - 1, 1)}, {most}]))" if self.chance(10) else most

    def model(self):
        self.names = ["A", "B", "C", "D"][: self.between(1, 4)]
        self.classes = ["x", "y", "z"][: self.one_of(0, 2, 2, 3)]
        self.pools = {name: self.between(1, 4) for name in ["P", "Q"][: self.one_of(0, 0, 1, 1, 2)]}
        self.joins = ["J"] if len(self.names) > 1 and self.chance(25) else []
        self.closed = self.chance(12)
        self.acquired = []
        self.sharing = [name for name in self.names if self.chance(12)]
        self.routed = [name for name in self.classes if self.chance(25)]
        self.free = [name for name in self.classes if name not in self.routed]
        self.stations = {name: self.station(name) for name in self.names}
        classes = {name: self.job_class(name) for name in self.classes}
        for name in self.names:
            if self.acquired and self.chance(35):
                pool = self.one_of(*self.acquired)
                self.stations[name]["release"] = self.one_of(pool, {pool: 1})
        sources = {
            name: self.source() for name in ["S", "T"][: 0 if self.closed else self.one_of(1, 1, 2)]
        }
        if self.closed or self.chance(20):
            self.add_initial_jobs(classes)
        if self.joins:
            self.add_fork(sources)
        for station in self.stations.values():
            avoid_refusals(station)
        model = {
            "classes": classes,
            "pools": {name: self.count(units) for name, units in self.pools.items()},
            "sources": sources,
            "stations": self.stations,
            "joins": {name: self.join() for name in self.joins},
            "run": self.run(sources),
        }
        return {"format": 1} | {section: content for section, content in model.items() if content}

    def source(self):
        kind = self.one_of("interarrival", "interarrival", "times", "times", "rate")
        if kind == "times":
            times = sorted(self.between(0, 16) for _ in range(self.between(4, 10)))
            source = {"times": [f"<{time}>" for time in times]}
        else:
            source = {
                kind: self.time(0, 3) if kind == "interarrival" else f"{self.timetable(1)} / <1>"
            }
            source |= self.maybe(
                limit=(70, lambda: self.between(5, 16)),
                until=(30, lambda: self.fixed(8, 25)),
                first=(25, lambda: self.fixed(0, 3)),
            )
        if self.classes:
            named = self.classes if self.chance(70) else self.some(self.classes, 1)
            source["class"] = dict(
                zip(named, {1: [1], 2: [0.5, 0.5], 3: [0.25, 0.25, 0.5]}[len(named)], strict=True)
            )
        source |= self.maybe(batch=(20, lambda: self.one_of(2, 3, "empirical([0, 1, 3])")))
        if self.chance(25):
            return source | {"to": self.some(self.names, 3), "choose": self.one_of(*CHOICES, "all")}
        return source | {"to": "A"}

    def onward(self, name):
        later = self.names[self.names.index(name) + 1 :]
        usual = later[0] if later else "A" if self.closed else "exit"
        anywhere = self.names if self.closed else [*self.names, "exit"]
        kind = self.one_of("line", "line", "chance", "list")
        if kind == "line":
            return {"to": usual, "choose": self.one_of(*CHOICES)}
        if kind == "chance":
            other = self.one_of(*anywhere)
            return {"to": usual if other == usual else {usual: 0.7, other: 0.3}, "choose": "random"}
        if later and not self.closed and self.chance(25):
            return {"to": self.some(later, 3), "choose": "all"}
        return {
            "to": list(dict.fromkeys([usual, *self.some(anywhere, 2)])),
            "choose": self.one_of(*CHOICES),
        }

    def units(self):
        return {
            pool: self.between(1, max(self.pools[pool] // 2, 1))
            for pool in self.some(self.pools, 2)
        }

    def acquisition(self):
        # Together with what a visit uses, this must fit in the pool.
        self.acquired.append(
            self.one_of(*(pool for pool, units in self.pools.items() if units > 1))
        )
        return self.acquired[-1]

    def diversion(self, name):
        # Straight back to the same station is mostly a loop in zero time, so it is kept rare.
        others = [other for other in self.names if other != name or self.chance(15)]
        others += ["exit"] * (not self.closed or not others)
        return self.one_of(*others, self.some(others, 2))

    def visit(self, name, scale):
        """The keys that a station, a class at it and a step all have.

        `scale` is how likely they are.
        """
        pooled = scale * (bool(self.pools) and name not in self.sharing)
        return self.maybe(
            patience=(25 * scale, lambda: self.time(0, 6)),
            balk=(15 * scale, lambda: {self.between(0, 2): 0.5, 3: self.one_of(0.5, 1)}),
            uses=(50 * pooled, self.units),
            acquire=(25 * pooled * (max(self.pools.values(), default=0) > 1), self.acquisition),
            on_drop=(20 * scale, lambda: self.diversion(name)),
            on_abandon=(20 * scale, lambda: self.diversion(name)),
        )

    def named_servers(self, own_times):
        servers = {}
        for name in ["Ann", "Bob", "Cy"][: self.between(1, 3)]:
            servers[name] = self.maybe(
                count=(50, lambda: self.count(self.between(1, 2))),
                service=(30 * own_times, lambda: self.time(0, 5)),
                classes=(60 * bool(servers and self.classes), lambda: self.some(self.classes, 2)),
            )
        return dict(reversed(servers.items())) if self.chance(50) else servers

    def station(self, name):
        station = {"service": self.time(0, 5), **self.onward(name), **self.visit(name, 1)}
        turns = f"round_robin(quantum={self.fixed(1, 2)}, overhead={self.fixed(0, 1)})"
        rule = self.one_of(
            "fifo", "fifo", "fifo", "lifo", "random", "shortest_first", "srpt", turns
        )
        station["discipline"] = rule = "ps" if name in self.sharing else rule
        most = self.between(1, 3)
        if rule != "ps" and self.chance(30):
            station["servers"] = self.named_servers(rule not in ("shortest_first", "srpt"))
            counts = [str(each.get("count", 1)) for each in station["servers"].values()]
            most = sum(
                2 if "once" in count else int(count) for count in counts if "timetable" not in count
            )
        else:
            station["servers"] = "inf" if self.chance(10) else self.count(most)
        room = max(most, 1) + self.between(0, 2)
        if self.chance(50):
            station |= {"capacity": room, "when_full": self.one_of("drop", "block", "block")}
        own = rule != "ps"
        station |= self.maybe(
            pick=(40, lambda: self.one_of("longest_idle", "random")),
            shift_end=(60, lambda: self.one_of("resume", "restart")),
            unavailable=(20 * own, lambda: self.time(0, 3)),
            breakdown=(25 * own, self.breakdown),
            copies=(12, lambda: 2),
            target_wait=(40, lambda: self.fixed(0, 3)),
            target_response=(30, lambda: self.fixed(2, 6)),
            becomes=(
                15 * bool(self.free and not self.routed),
                lambda: {self.free[0]: 0.5, self.free[1]: 0.5},
            ),
        )
        if own and rule != "srpt" and self.chance(20):
            least = self.between(1, min(room, 2))
            station["batch"] = {"min": least, "max": least + self.between(0, 2)}
        elif own and self.chance(50):
            station["preempt"] = self.one_of("resume", "restart", "resample")
        for job_class in self.classes:
            if self.chance(25):
                keys = self.visit(name, 0.7) | (self.onward(name) if self.chance(30) else {})
                keys |= self.maybe(
                    service=(60, lambda: self.time(0, 6)),
                    capacity=(25, lambda: self.between(1, room)),
                )
                station.setdefault("per_class", {})[job_class] = keys
        return station

    def breakdown(self):
        return {
            "uptime": self.one_of(self.time(3, 9), "empirical([<1>, <2>, <9>])"),
            "repair": self.time(0, 3),
            "clock": self.one_of("always", "busy"),
            "job": self.one_of("resume", "restart", "resample"),
        }

    def job_class(self, name):
        keys = self.maybe(
            priority=(
                90,
                lambda: self.one_of(self.classes.index(name), self.classes.index(name), 1),
            ),
            target_response=(30, lambda: self.fixed(3, 12)),
        )
        if name in self.routed:
            keys["route"] = [self.step() for _ in range(self.between(1, 4))]
        return keys

    def step(self):
        name = self.one_of(*self.names)
        keys = self.maybe(probability=(25, lambda: 0.5), service=(50, lambda: self.time(0, 5)))
        return {
            "at": name,
            **keys,
            **self.visit(name, 0.4),
            **(self.onward(name) if self.chance(10) else {}),
        }

    def add_initial_jobs(self, classes):
        for job_class in self.classes or [None]:
            route = classes.get(job_class, {}).get("route")
            name = route[0]["at"] if route else self.one_of(*self.names)
            station = self.stations[name]
            if job_class is None:
                station["initial"] = self.between(1, station.get("capacity", 4))
                continue
            room = station.get("capacity", 6) - sum(station.get("initial", {}).values())
            if room:
                station.setdefault("initial", {})[job_class] = self.between(1, min(room, 3))
                if self.closed and self.chance(50):
                    classes[job_class]["reference"] = name

    def add_fork(self, sources):
        """The first node splits its jobs among the next stations, which lead to the join."""
        first = sources["S"] if sources and self.chance(40) else self.stations["A"]
        branches = (self.names[1:] if first is self.stations["A"] else self.names)[:2]
        first |= {"to": branches, "choose": "all"}
        self.after_join = self.names[self.names.index(branches[-1]) + 1 :]
        self.branches = len(branches)
        for name in branches:
            self.stations[name] |= {
                "to": "J" if self.chance(80) else {"J": 0.7, "exit": 0.3},
                "choose": "random",
            }

    def join(self):
        onward = self.after_join[0] if self.after_join else "A" if self.closed else "exit"
        again = {onward: 0.6, "A": 0.4} if onward != "A" and self.chance(30) else onward
        return {"to": again} | self.maybe(needs=(50, lambda: self.between(1, self.branches)))

    def run(self, sources):
        run = self.maybe(
            warmup=(25, lambda: self.fixed(1, 6)),
            ties=(30, lambda: "departures_first"),
            every=(20, lambda: self.fixed(3, 7)),
        )
        endless = self.closed or any(
            not {"limit", "until", "times"} & set(source) for source in sources.values()
        )
        if self.chance(15):
            run["stop"] = {
                self.one_of("arrivals", "departures"): {
                    self.one_of(*self.names, *sources): self.between(3, 12)
                }
            }
        if endless or self.chance(35):
            end = self.fixed(12, 30)
            run |= (
                {"until": end} if self.chance(60) else {"stop": run.get("stop", {}) | {"time": end}}
            )
        return run | {"seed": self.between(1, 1000), "max_jobs": 400}


class TiedBuilder(Builder):
    """Groups of jobs come on a short beat to mostly full stations, so most events are ties."""

    def time(self, low, high):
        if self.chance(20):
            return super().time(low, min(high, low + 2))
        return self.fixed(max(low, 1), min(high, max(low, 1) + 1))

    def source(self):
        source = super().source()
        if self.chance(60):
            source = {key: source[key] for key in ("class", "to", "choose") if key in source}
            source |= {"interarrival": self.fixed(1, 2), "limit": self.between(12, 20)}
        return source | self.maybe(batch=(60, lambda: self.between(2, 3)))

    def station(self, name):
        station = super().station(name)
        if self.chance(70):
            servers = station["servers"]
            counts = (
                [each.get("count", 1) for each in servers.values()]
                if isinstance(servers, dict)
                else [servers]
            )
            room = max(
                sum(
                    count if isinstance(count, int) else 2 + (count == servers) for count in counts
                ),
                2,
            )
            station |= {
                "capacity": room + self.one_of(0, 0, 1),
                "when_full": self.one_of("drop", "drop", "block"),
            }
        return station | self.maybe(balk=(20, lambda: {self.between(0, 1): self.one_of(0.5, 1)}))

    def onward(self, name):
        onward = super().onward(name)
        if isinstance(onward["to"], list) and self.chance(50):
            onward["choose"] = self.one_of("first_with_room", "shortest_queue")
        return onward


class LooseBuilder(Builder):
    """Random times are no whole numbers, so that they seldom tie with anything."""

    def time(self, low, high):
        if self.chance(25):
            return f"<1> * gamma(2, mean={(low + high) / 2})"
        times = (self.between(1000 * low + 100, 1000 * high) / 1000 for _ in range(3))
        return f"empirical([{', '.join(f'<{time}>' for time in times)}])"
