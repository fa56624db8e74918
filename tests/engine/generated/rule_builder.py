"""Adds rules of every kind to a generated model.

Rules give small whole numbers, so ties stay common, and none can give a value that stops the run.
"""

from engine.generated.as_python import OfJob, OfState

KINDS = [
    *("attributes", "assign", "service", "patience", "target_wait", "if", "choose", "lost"),
    *("rate", "priority", "unavailable", "discipline", "pick", "start_if", "speed", "servers"),
    *("count", "pools", "controls", "per_job", "over_time", "per_run"),
]
COUNTS = ["jobs", "waiting", "in_service", "arrivals", "departures"]

# What a rule may read, as the names of the methods that write a reading.
LEVELS = ["variable", "variable", "timetable"]
STATE = [*LEVELS, "station", "station", "station", "elsewhere"]
MOMENT = [*STATE, "clock"]
OWN = ["attribute", "attribute", "attribute", "identity"]
AT_AN_END = [*MOMENT, *OWN, "age"]
IN_A_VISIT = [*AT_AN_END, "here", "here", "visits", "waited"]
WITH_A_SERVER = ["spot", "spot", "idle_for", "previous", "previous"]


class RuleBuilder:
    """Takes its choices from `builder`, which has made `model`, and adds to that in place."""

    def __init__(self, builder, model, kinds=KINDS):
        self.builder, self.model, self.kinds = builder, model, kinds
        self.one_of, self.between, self.chance = builder.one_of, builder.between, builder.chance
        self.stations = model["stations"]
        self.density = self.one_of(0.3, 0.6, 1)
        # An initial job comes from no source, so it has no attributes.
        self.has_attributes = "attributes" in kinds and not any(
            "initial" in station for station in self.stations.values()
        )
        self.has_spots = False

    def wants(self, kind, percent):
        return kind in self.kinds and self.chance(percent * self.density)

    def variable(self):
        return self.one_of("v", "w")

    def timetable(self):
        return self.builder.timetable(2)

    def field(self, node):
        kind = self.one_of("count", "count", "count", "staff", "class")
        if kind == "staff":
            return f"min({node}.{self.one_of('free', 'free', 'servers')}, 5)"
        if kind == "class" and self.builder.classes:
            node += f"[{self.one_of(*self.builder.classes)}]"
        return f"{node}.{self.one_of('jobs', 'waiting', *COUNTS)}"

    def station(self):
        return self.field(self.one_of(*self.stations))

    def here(self):
        return self.field("here")

    def elsewhere(self):
        fields = {
            "pools": ["free", "in_use", "units"],
            "joins": ["jobs", "arrivals", "departures"],
            "sources": ["departures"],
        }
        return self.one_of(
            self.station(),
            *(
                f"{name}.{field}"
                for section in fields
                for name in self.model.get(section, ())
                for field in fields[section]
            ),
        )

    def clock(self):
        return f"floor({self.one_of('now', f'{self.one_of(*self.stations)}.busy_time')} / <1>)"

    def attribute(self):
        return self.one_of("job.size", "job.kind") if self.has_attributes else "job.number"

    def identity(self):
        if self.builder.classes and self.chance(50):
            return f"(job.class {self.one_of('==', '!=')} '{self.one_of(*self.builder.classes)}')"
        return self.one_of("job.number", "job.step" if self.builder.routed else "job.number")

    def age(self):
        return "floor(job.age / <1>)"

    def waited(self):
        return "floor(job.waited / <1>)"

    def visits(self):
        return "job.visits"

    def served(self):
        return "job.served"

    def spot(self):
        return "server.spot" if self.has_spots else self.attribute()

    def idle_for(self):
        return "floor(server.idle_for / <1>)"

    def previous(self):
        options = ["previous.kind"] * self.has_attributes
        options += ["(previous.class != job.class)"] * bool(self.builder.classes)
        return self.one_of(*options or ["job.number"])

    def reading(self, scope):
        return getattr(self, self.one_of(*scope))()

    def number(self, scope, most):
        """A whole number from 0 to `most`."""
        a, b = self.reading(scope), self.reading(scope)
        return self.one_of(
            f"min({a}, {most})",
            f"({a} % {most + 1})",
            f"(({a} - {b}) % {most + 1})",
            f"min(abs({a} - {b}), {most})",
            f"min(ceil({a} / 2), {most})",
            f"({most} if {a} > {b} else 0)",
        )

    def condition(self, scope):
        def comparison():
            a = self.reading(scope)
            return self.one_of(
                f"{a} <= {self.between(0, 3)}",
                f"{a} > {self.between(0, 1)}",
                f"{a} % 3 != 1",
                f"{a} >= {self.reading(scope)}",
                f"not {a} == 2",
            )

        if self.chance(30):
            return f"{comparison()} {self.one_of('or', 'or', 'and')} {comparison()}"
        return comparison()

    def time(self, scope, least=0):
        number = f"({least + self.between(0, 1)} + {self.number(scope, 3)})"
        if self.chance(20):
            return self.one_of(
                f"{number} * empirical([<1>, <2>])",
                f"<1> * ceil(exponential(mean=1 + {number}))",
                f"<1> * ({least} + binomial({number}, 0.5))",
            )
        return (OfJob if "attribute" in scope else OfState)(f"<1> * {number}")

    def level(self, most):
        return OfState(f"{most} - {self.number(LEVELS, self.between(1, most))}")

    def assignments(self, scope):
        names = ["v", "w"]
        if "attribute" in scope and self.has_attributes:
            names += ["job.size", "job.kind"]
        marked = OfJob if "attribute" in scope else OfState
        return {
            name: "empirical([0, 1, 2])" if self.chance(10) else marked(self.number(scope, 2))
            for name in self.builder.some(names, 2)
        }

    def build(self):
        model = self.model
        model["variables"] = {"v": self.between(0, 2), "w": self.between(0, 2)}
        for source in model.get("sources", {}).values():
            self.add_to_source(source)
        for join in model.get("joins", {}).values():
            self.add_to_departure(join, AT_AN_END, 1)
        for name, station in self.stations.items():
            self.add_to_station(name, station)
        for name, units in self.builder.pools.items():
            if self.wants("pools", 50):
                model["pools"][name] = self.level(units)
        for keys in model.get("classes", {}).values():
            if not self.builder.sharing and self.wants("priority", 15):
                keys["priority"] = OfJob(self.number(AT_AN_END, 2))
        if controls := [self.control() for _ in range(3) if self.wants("controls", 50)]:
            model["controls"] = controls
        if measures := self.measures():
            model["measures"] = measures
        return model

    def add_to_source(self, source):
        if self.has_attributes:
            source["attributes"] = {
                "size": self.one_of("empirical([0, 1, 2, 3])", OfJob("job.number % 4")),
                "kind": OfJob(self.number([*MOMENT, "identity"], 2)),
                "due": OfJob("now + <2> * job.size"),
            }
        if "rate" in source and self.wants("rate", 80):
            source["rate"] = OfState(f"(1 + {self.number(LEVELS, 2)}) / <2>")
        self.add_to_departure(source, AT_AN_END, 1)

    def add_to_station(self, name, station):
        is_shared = station["discipline"] == "ps"
        teams = station["servers"] if isinstance(station["servers"], dict) else {}
        self.has_spots = bool(teams)
        for team in teams.values():
            team["attributes"] = {"spot": self.between(0, 3)}
            if self.wants("count", 30) and isinstance(team.get("count", 1), int):
                team["count"] = self.level(team.get("count", 1))
            if self.wants("start_if", 25):
                team["start_if"] = self.gate()
            if "service" in team and self.wants("service", 50):
                team["service"] = self.time(IN_A_VISIT + WITH_A_SERVER)
        if isinstance(station["servers"], int) and self.wants("servers", 40):
            station["servers"] = self.level(station["servers"])
        if self.wants("speed", 35):
            number = self.number([*STATE, "here", "here"], 2)
            station["speed"] = OfState(self.one_of(f"2 ** {number} / 2", f"2 ** {number}", number))
        if station["discipline"] in ("fifo", "lifo", "random") and self.wants("discipline", 50):
            station["discipline"] = self.order()
        if not is_shared and self.wants("pick", 35):
            scope = ["spot", "idle_for", "previous", "attribute"]
            station["pick"] = OfJob(f"least({self.number(scope, 3)})")
        if not is_shared and self.wants("unavailable", 25):
            station["unavailable"] = self.time([*IN_A_VISIT, "spot", "idle_for"])
        self.add_to_visit(station, station, 1)
        for keys in station.get("per_class", {}).values():
            self.add_to_visit(keys, station, 0.6)
        for keys in self.model.get("classes", {}).values():
            for step in keys.get("route", ()):
                if step["at"] == name:
                    self.add_to_visit(step, station, 0.6)

    def gate(self):
        scope = [*STATE, *OWN, "here", "here", "here", "visits", "spot", "previous"]
        return OfJob(self.condition(scope))

    def order(self):
        rank = self.one_of(
            self.number(OWN, 3),
            "job.due" if self.has_attributes else "-job.number",
            f"-{self.attribute()} * {self.waited()}",
            self.number(IN_A_VISIT + WITH_A_SERVER, 3),
        )
        return OfJob(f"least({rank})")

    def add_to_visit(self, keys, station, scale):
        is_shared = station["discipline"] == "ps"
        if self.wants("service", 60 * scale):
            is_early = is_shared or station["discipline"] in ("shortest_first", "srpt")
            keys["service"] = self.time(IN_A_VISIT + WITH_A_SERVER * (not is_early))
        if self.wants("patience", 25 * scale):
            keys["patience"] = self.time(IN_A_VISIT)
        # There is a service level only where every visit has a target.
        if "target_wait" in station and self.wants("target_wait", 60 * scale):
            keys["target_wait"] = self.time(IN_A_VISIT)
        if not is_shared and self.wants("priority", 30 * scale):
            keys["priority"] = OfJob(self.number(IN_A_VISIT, 2))
        if not is_shared and self.wants("start_if", 35 * scale):
            keys["start_if"] = self.gate()
        self.add_to_departure(keys, IN_A_VISIT + ["spot"] * (not is_shared), scale)
        for key in ("on_drop", "on_abandon"):
            if key in keys and self.wants("if", 60):
                keys[key] = self.branches({"to": keys[key]}, [*IN_A_VISIT, "served"])

    def add_to_departure(self, keys, scope, scale):
        if self.wants("assign", 40 * scale):
            keys["assign"] = self.assignments(scope)
        if "to" not in keys:
            return
        targets = keys["to"] if isinstance(keys["to"], list) else [keys["to"]]
        can_rank = all(isinstance(each, str) and each in self.stations for each in targets)
        if can_rank and keys.get("choose") != "all" and self.wants("choose", 60):
            rank = f"{self.field('there')} - {self.reading([*OWN, 'variable'])} * there.waiting"
            keys["choose"] = OfJob(f"least({rank})")
        if self.wants("if", 50):
            usual = {key: keys.pop(key) for key in ("to", "choose") if key in keys}
            keys["to"] = self.branches(usual, scope)

    def branches(self, usual, scope):
        builder = self.builder
        others = [*self.stations] * (not builder.joins)
        others += ["exit", *["lost"] * 2 * ("lost" in self.kinds)] * (not builder.closed)
        items = [usual, *({"to": self.one_of(*others or ["A"])} for _ in range(self.between(1, 2)))]
        if builder.free and not builder.routed and self.chance(25):
            self.one_of(*items)["becomes"] = self.one_of(*builder.free)
        for item in items[:-1]:
            item["if"] = "uniform(0, 1) < 0.7" if self.chance(10) else OfJob(self.condition(scope))
        return items

    def control(self):
        if self.chance(50):
            control = {"every": self.one_of(self.builder.fixed(1, 5), self.time(MOMENT, least=1))}
        else:
            control = {"when": OfState(self.condition(STATE))}
        control["assign"] = self.assignments(MOMENT)
        return control | self.builder.maybe(delay=(35, lambda: self.builder.time(0, 4)))

    def measures(self):
        def limited(keys, marked, scope):
            return keys | self.builder.maybe(**{"if": (40, lambda: marked(self.condition(scope)))})

        measures = {}
        for name in ("first", "second"):
            if self.wants("per_job", 80):
                at = self.one_of("exit", *self.stations)
                scope = ["age", "served", *["waited", "visits"] * (at != "exit")]
                scope += (MOMENT + OWN) * self.chance(40)
                keys = {"per_job": OfJob(f"{self.number(scope, 3)} - 1"), "at": at}
                measures[f"{name}_job"] = limited(keys, OfJob, scope)
            if self.wants("over_time", 80):
                keys = {"over_time": OfState(f"{self.number(STATE, 3)} - 1")}
                measures[f"{name}_level"] = limited(keys, OfState, STATE)
        if self.wants("per_run", 60):
            measures["surplus"] = {"per_run": "A.arrivals - 2 * A.departures"}
        return measures
