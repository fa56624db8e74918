"""Adds skills, set-ups, maintenance, timeouts and the other operations to a generated model.

Each method that `OPERATIONS` names adds one of them at a station, with whatever that needs.
"""

import random

from engine.generated.as_python import OfJob
from engine.generated.builder import Builder, LooseBuilder, TiedBuilder, avoid_refusals
from engine.generated.refusals import refusals_for, traits_of
from engine.generated.rule_builder import IN_A_VISIT, KINDS, OWN, WITH_A_SERVER, RuleBuilder

# With the chance in percent at each station. Those that build on others come after them.
OPERATIONS = {
    "limit": 60,
    "weight": 60,
    "rank": 25,
    "after": 25,
    "min_wait": 12,
    "skill_speed": 20,
    "uses_one_of": 20,
    "acquire_one_of": 15,
    "overtaking": 30,
    "setup": 30,
    "maintenance": 20,
    "stops": 15,
    "finish_first": 20,
    "crew": 20,
    "on_interrupt": 25,
    "max_wait": 15,
    "same": 12,
    "longest": 10,
    "coming_round": 6,
    "timeout": 25,
    "wasted_work": 20,
    "on_timeout": 15,
    "slots": 20,
    "initial_wait": 25,
    "jockey": 15,
    "split": 8,
    "split_before": 8,
    "assembly": 8,
    "assembly_before": 5,
}
ROUTING = ("to", "choose")


def with_operations(seed, operations=OPERATIONS):
    """Every other model has rules as well, since the engine takes other paths without any."""
    builder = (Builder, TiedBuilder, LooseBuilder)[seed % 3](random.Random(seed).randrange)
    rules = RuleBuilder(builder, builder.model(), KINDS if seed % 2 else ())
    if rules.kinds:
        rules.build()
    return OperationBuilder(rules).build(operations)


class OperationBuilder:
    """Takes its choices from `rules`, which has made the model, and adds to that in place."""

    def __init__(self, rules):
        self.rules, self.builder, self.model = rules, rules.builder, rules.model
        self.one_of, self.between, self.chance = rules.one_of, rules.between, rules.chance
        self.stations = self.model["stations"]

    def build(self, operations=OPERATIONS):
        density = self.one_of(0.4, 0.7, 1.2)
        for name, station in list(self.stations.items()):
            for operation in operations:
                traits = traits_of(station)
                if operation in ("limit", "weight") and "ps" not in traits:
                    continue
                is_wanted = self.chance(OPERATIONS[operation] * density)
                if is_wanted and not refusals_for(traits | {operation}):
                    self.add(operation, name)
        return self.model

    def add(self, operation, name):
        self.name, self.station = name, self.stations[name]
        self.rules.has_spots = isinstance(teams := self.station["servers"], dict) and all(
            "attributes" in team for team in teams.values()
        )
        getattr(self, operation)()

    def wants_rule(self):
        return bool(self.rules.kinds) and self.chance(50)

    def time(self, low, high, scope=IN_A_VISIT):
        if self.wants_rule():
            return self.rules.time(self.one_of(scope, [*OWN, "variable"]), least=min(low, 1))
        return self.builder.time(low, high)

    def visit(self):
        """Mostly the station's own keys, and otherwise those of a class or a step there."""
        routes = (keys.get("route", ()) for keys in self.model.get("classes", {}).values())
        own = [step for route in routes for step in route if step["at"] == self.name]
        own += self.station.get("per_class", {}).values()
        return self.one_of(*own) if own and self.chance(30) else self.station

    def diversion(self):
        builder = self.builder
        if self.rules.kinds and self.chance(40):
            otherwise = builder.diversion(self.name) if builder.closed else "lost"
            return [{"if": OfJob("job.visits < 3"), "to": self.name}, {"to": otherwise}]
        return "lost" if not builder.closed and self.chance(25) else builder.diversion(self.name)

    def sharing(self, **given):
        rule = self.station["discipline"]
        arguments = [rule[3:-1]] * ("(" in rule and rule.startswith("ps"))
        arguments += [f"{name}={value}" for name, value in given.items()]
        self.station["discipline"] = f"ps({', '.join(arguments)})"

    def limit(self):
        self.sharing(limit=self.between(1, 3))

    def weight(self):
        by_class = ["3 if job.class == 'x' else 1"] * bool(self.builder.classes)
        self.sharing(weight=self.one_of(*by_class, f"1 + {self.rules.number(OWN, 3)}"))

    def skills(self, key, value):
        """Gives about half of the servers' skills this key."""
        classes, station = self.builder.classes, self.station
        if not classes:
            return
        if not isinstance(station["servers"], dict):
            count = station["servers"]
            is_split = isinstance(count, int) and count > 1
            station["servers"] = {"Ann": {"count": count - 1 if is_split else count}}
            if is_split or (count != "inf" and "capacity" not in station):
                station["servers"]["Bob"] = {}
        skills = []
        for team in station["servers"].values():
            if not isinstance(own := team.get("classes", classes), dict):
                team["classes"] = {name: {} for name in own}
            skills += team["classes"].values()
        for skill in [self.one_of(*skills), *(each for each in skills if self.chance(35))]:
            skill[key] = value()

    def rank(self):
        self.skills("rank", lambda: self.between(2, 3))

    def after(self):
        self.skills("after", lambda: self.time(1, 4))

    def min_wait(self):
        self.station["min_wait"] = self.time(1, 3)

    def skill_speed(self):
        self.skills("speed", lambda: self.one_of(2, 0.5))

    def pools(self):
        for name in ("P", "Q"):
            if name not in self.builder.pools:
                self.builder.pools[name] = self.between(1, 2)
                self.model.setdefault("pools", {})[name] = self.builder.pools[name]
        return self.one_of(["P", "Q"], ["Q", "P"])

    def enlarge(self, pool, least=2):
        if self.builder.pools[pool] < least:
            self.builder.pools[pool] = self.model["pools"][pool] = least

    def uses_one_of(self):
        keys, pools = self.visit(), self.pools()
        keys["uses"] = {"one_of": pools}
        if self.chance(20):
            self.builder.pools["R"] = self.model["pools"]["R"] = 2
            keys["uses"]["R"] = 1

    def acquire_one_of(self):
        pools = self.pools()
        for name in pools:  # what a visit uses must fit in as well
            self.enlarge(name)
        self.visit()["acquire"] = {"one_of": pools}
        if self.chance(70):
            self.stations[self.one_of(*self.stations)]["release"] = {"one_of": self.pools()}

    def overtaking(self):
        """It matters only where some jobs need more than others."""
        station, pools = self.station, self.builder.pools
        self.pools()
        kept = "acquire" in str(self.model)
        self.enlarge("P", 2 + kept)
        station.setdefault("uses", "P")
        if self.builder.classes:
            station.setdefault("per_class", {}).setdefault("x", {})["uses"] = {
                "P": pools["P"] - kept
            }
        for name, units in self.model["pools"].items():
            if not isinstance(units, dict) and (name == "P" or self.chance(70)):
                self.model["pools"][name] = {"units": units, "overtaking": False}

    def setup(self):
        one = self.builder.fixed(1, 2)
        usual = [f"{one} if server.idle_for > {self.builder.fixed(0, 1)} else 0"]
        usual += [f"{one} if job.class != previous.class else 0"] * bool(self.builder.classes)
        time = self.time(0, 2, IN_A_VISIT + WITH_A_SERVER)
        self.visit()["setup"] = OfJob(self.one_of(*usual)) if self.chance(40) else time

    def add_stop(self, stop):
        others = self.station.get("breakdown", [])
        others = others if isinstance(others, list) else [others]
        self.station["breakdown"] = [*others, stop] if others or self.chance(50) else stop

    def any_stop(self):
        if "breakdown" not in self.station:
            is_planned = "inf_servers" not in traits_of(self.station) and self.chance(50)
            self.add_stop(self.planned_stop() if is_planned else self.builder.breakdown())
        stops = self.station["breakdown"]
        return self.one_of(*stops) if isinstance(stops, list) else stops

    def planned_stop(self):
        builder = self.builder
        stop = {"every": builder.fixed(5, 10), "repair": builder.time(0, 3)}
        return stop | builder.maybe(
            first=(40, lambda: builder.fixed(0, 5)),
            job=(50, lambda: self.one_of("resume", "restart", "resample")),
        )

    def maintenance(self):
        self.add_stop(self.planned_stop())

    def stops(self):
        self.any_stop()
        self.add_stop(self.builder.breakdown())

    def finish_first(self):
        self.any_stop()["job"] = "finish"

    def crew(self):
        stop = self.any_stop()
        if self.builder.pools and self.chance(50):
            stop["uses"] = {"one_of": self.pools()} if self.chance(25) else self.builder.units()
        else:
            self.model.setdefault("pools", {}).setdefault("Crew", self.builder.count(1))
            stop["uses"] = "Crew"
        stop |= self.builder.maybe(priority=(50, lambda: self.between(-1, 1)))

    def on_interrupt(self):
        if not {"preempt", "breakdown", "shift_end"} & set(self.station) or self.chance(30):
            self.any_stop()
        self.visit()["on_interrupt"] = self.diversion()

    def batch(self):
        if "batch" not in self.station:
            least = min(2, self.station.get("capacity", 2))
            self.station["batch"] = {"min": least, "max": least + self.between(0, 2)}
            avoid_refusals(self.station)
        return self.station["batch"]

    def max_wait(self):
        self.batch()["max_wait"] = self.time(0, 4)

    def same(self):
        options = ["job.class"] * bool(self.builder.classes) * 2
        options += ["job.step"] * bool(self.builder.routed)
        options += [f"{self.rules.attribute()} % 2"]
        self.batch()["same"] = list(dict.fromkeys(self.builder.some(options, 2)))

    def longest(self):
        self.batch()["time"] = "longest"

    def coming_round(self):
        self.batch()["min"] = 1
        usual = {key: self.station.pop(key) for key in ROUTING if key in self.station}
        is_listed = isinstance(usual["to"], list) and isinstance(usual["to"][0], dict)
        again = {"if": OfJob(f"job.visits < {self.between(2, 3)}"), "to": self.name}
        self.station["to"] = [again, *(usual["to"] if is_listed else [usual])]

    def time_limit(self):
        if self.wants_rule() and self.chance(40):
            late = self.one_of("job.age", "job.age", "<4> * (job.number % 4)")
            return OfJob(f"{self.builder.fixed(3, 9)} - {late}")
        return self.time(0, 8)

    def timeout(self):
        self.visit()["timeout"] = self.time_limit()

    def wasted_work(self):
        self.visit()["timeout"] = {"after": self.time_limit(), "work": "continue"}

    def on_timeout(self):
        if "timeout" not in self.station:
            self.station["timeout"] = self.time_limit()
        self.visit()["on_timeout"] = self.diversion()

    def slots(self):
        most = self.between(1, 3)
        count = self.rules.level(most) if self.wants_rule() else self.builder.count(most)
        self.station["slots"] = {"count": count, "every": self.builder.fixed(2, 5)}

    def initial_wait(self):
        station, builder = self.station, self.builder
        if "initial" not in station:
            if self.rules.has_attributes or (builder.classes and not builder.free):
                return
            count = min(self.between(2, 4), station.get("capacity", 4))
            station["initial"] = {self.one_of(*builder.free): count} if builder.free else count
        waits = ", ".join(builder.fixed(0, 6) for _ in range(20))
        station["initial_wait"] = self.one_of(builder.time(0, 6), f"sequence([{waits}])")

    def jockey(self):
        self.station.setdefault("copies", self.between(2, 3))
        self.station["jockey"] = self.one_of(2, 2, 1, 3)

    def join_after(self, keys, name, join):
        """Puts a join between a node and wherever it sent its jobs."""
        for key in ROUTING:
            if key in keys:
                join[key] = keys.pop(key)
        for item in [join, *(join["to"] if isinstance(join.get("to"), list) else ())]:
            if isinstance(item, dict) and "if" in item:  # it may read what a join hasn't got
                item["if"] = OfJob(self.rules.condition(OWN))
            if isinstance(item, dict) and item.get("choose", "").startswith("least"):
                item["choose"] = "shortest_queue"
        self.model.setdefault("joins", {})[name] = join
        keys["to"] = name

    def is_crowded(self):
        """Parts that can loop, or reach two joins, are mostly refused, so they are kept rare."""
        return bool(self.model.get("joins") or self.builder.closed) and self.chance(80)

    def gathers_parts(self):
        return bool(self.model.get("joins")) or self.chance(65)

    def split_at(self, keys, onward):
        if self.is_crowded() or "split" in keys or "all" in str([keys.get(key) for key in ROUTING]):
            return
        keys["split"] = self.one_of(2, 2, 3, "empirical([1, 2, 3])")
        if self.wants_rule():
            keys["split"] = OfJob(f"1 + {self.rules.number(OWN, 2)}")
        joins = self.model.get("joins", {})
        if onward is not None and self.gathers_parts():
            needs = self.builder.maybe(needs=(30, lambda: 1))
            self.join_after(self.stations[onward], f"G{len(joins)}", needs)

    def split(self):
        later = self.builder.names[self.builder.names.index(self.name) + 1 :]
        if not self.builder.closed or later:
            self.split_at(self.station, later[0] if later else None)

    def sender(self):
        """The node that the station's jobs come from, as a rule."""
        earlier = self.builder.names[: self.builder.names.index(self.name)]
        if earlier or "sources" not in self.model:
            return self.stations[(earlier or self.builder.names)[-1]]
        return self.model["sources"]["S"]

    def split_before(self):
        self.split_at(self.sender(), self.name)

    def assemble_after(self, keys):
        builder = self.builder
        if not builder.free or self.is_crowded():
            return
        join = {"takes": {each: self.one_of(1, 1, 2) for each in builder.free}}
        if self.chance(60):
            room = {each: count + self.between(0, 1) for each, count in join["takes"].items()}
            join["capacity"] = self.one_of(max(room.values()), room)
            join["when_full"] = self.one_of("drop", "drop", "block")
        if self.chance(40):
            join["becomes"] = dict.fromkeys(builder.free[:2], 1 / len(builder.free[:2]))
        self.join_after(keys, f"K{len(self.model.get('joins', {}))}", join)

    def assembly(self):
        self.assemble_after(self.station)

    def assembly_before(self):
        self.assemble_after(self.sender())
