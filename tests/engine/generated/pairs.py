"""Small models in which chosen features meet at one station, `A`."""

import random
from collections import Counter
from itertools import combinations

from engine.generated.as_python import OfJob, OfState
from engine.generated.builder import Builder, LooseBuilder
from engine.generated.operation_builder import OPERATIONS, OperationBuilder
from engine.generated.refusals import refusals_for
from engine.generated.rule_builder import IN_A_VISIT, KINDS, OWN, RuleBuilder

# Features in one list are values of one key, so they can't meet.
DISCIPLINES = ["lifo", "random", "shortest_first", "srpt", "round_robin", "least"]
ALTERNATIVES = [
    *([*DISCIPLINES, sharing] for sharing in ("ps", "limit", "weight")),
    ["one_server", "inf_servers", "timetable", "shift_end", "ruled_servers", "named_servers"],
    ["own_service", "inf_servers"],
    ["pick", "ruled_pick"],
    ["priorities", "ruled_priority"],
    ["drop", "on_drop", "block", "free_place"],
    ["uses", "pool_shifts", "uses_one_of"],
    ["acquire", "acquire_one_of"],
    ["timeout", "wasted_work"],
    ["closed", "initial", "attributes"],
    ["closed", "fork", "route"],
    ["until", "stop"],
    ["attributes", "initial_wait"],  # an initial job comes from no source
    ["first_with_room", "closed", "fork"],
]
BEFORE = [
    *("ruled_keys", "attributes", "closed", "fork", "route", "once", "no_time", "by_class"),
    *(*DISCIPLINES, "ps", "priorities", "ruled_priority", "preempt", "pick", "ruled_pick"),
    *("one_server", "inf_servers", "timetable", "shift_end", "ruled_servers", "named_servers"),
    *("own_service", "breakdown", "busy_clock", "unavailable", "drop", "on_drop", "block"),
    *("free_place", "blocked", "patience", "on_abandon", "balk", "uses", "acquire", "pool_shifts"),
    *("batch", "copies", "initial", "feedback", "first_with_room", "becomes", "conditions"),
    *("assign", "speed", "start_if", "ruled_service", "measures", "targets", "departures_first"),
    *("every", "warmup", "until", "stop"),
]
FEATURES = [*BEFORE, *OPERATIONS]


def can_meet(features):
    return all(len({*own} & {*features}) < 2 for own in ALTERNATIVES)


def every_pair():
    """Each operation with each other feature."""
    return [pair for pair in combinations(FEATURES, 2) if pair[1] in OPERATIONS and can_meet(pair)]


def working_pairs():
    return [pair for pair in every_pair() if not refusals_for(pair)]


def covering(size=9):
    """Groups of features that may go together, and among which is every working pair."""
    left, groups = dict.fromkeys(working_pairs()), []
    while left:
        group = [*next(iter(left))]
        while len(group) < size:
            gains = Counter(
                other
                for member in group
                for other in FEATURES
                if other not in group and ((member, other) in left or (other, member) in left)
            )
            fitting = (
                other
                for other, _ in gains.most_common()
                if can_meet([*group, other]) and not refusals_for([*group, other])
            )
            if (best := next(fitting, None)) is None:
                break
            group.append(best)
        groups.append(group := sorted(group, key=FEATURES.index))
        for pair in combinations(group, 2):
            left.pop(pair, None)
    return groups


def model_with(features, seed):
    builder = (LooseBuilder if seed % 4 == 3 else Builder)(random.Random(seed).randrange)
    builder.names, builder.classes, builder.free = ["A", "B"], ["x", "y"], ["x", "y"]
    builder.routed, builder.joins, builder.pools, builder.closed = [], [], {}, False
    gaps = "empirical([<0>, <1>, <1>, <2>, <5>])"
    model = {
        "format": 1,
        "classes": {"x": {}, "y": {}},
        "sources": {
            "S": {"interarrival": gaps, "limit": 14, "class": {"x": 0.5, "y": 0.5}, "to": "A"}
        },
        "stations": {
            "A": {"service": builder.time(2, 5), "servers": 2, "discipline": "fifo", "to": "B"},
            "B": {"service": builder.time(0, 2), "servers": 2, "discipline": "fifo", "to": "exit"},
        },
        "run": {"seed": seed, "max_jobs": 400},
    }
    rules = RuleBuilder(builder, model, kinds=())
    adder = PairBuilder(rules, features)
    for feature in sorted(features, key=FEATURES.index):
        before = str(model)
        adder.add(feature, "A")
        assert feature in BEFORE or str(model) != before, f"{feature} was left out of {features}"
    return model


class PairBuilder(OperationBuilder):
    """Each method that `BEFORE` names adds one of the features that the operations must meet."""

    def __init__(self, rules, features):
        super().__init__(rules)
        self.features = features
        self.source, self.next = self.model["sources"]["S"], self.stations["B"]

    def add(self, feature, name):
        if feature in ("lifo", "random", "shortest_first", "srpt", "ps"):
            self.stations[name]["discipline"] = feature
        else:
            super().add(feature, name)

    def is_crowded(self):
        return False

    def gathers_parts(self):
        """Only parts that no join waits for may be assembled."""
        is_assembled = {"assembly", "assembly_before"} & {*self.features}
        return not is_assembled and (self.builder.closed or super().gathers_parts())

    def sender(self):
        return self.stations.get("F") or super().sender()

    def variables(self):
        self.model["variables"] = {"v": 1, "w": 2}
        self.model["controls"] = [{"every": "<3>", "assign": {"v": OfState("(v + 1) % 3")}}]

    def ruled_keys(self):
        """The operations' own keys are rules, where they can be."""
        self.variables()
        self.rules.kinds = KINDS

    def attributes(self):
        self.source["attributes"] = {
            "size": "empirical([0, 1, 2, 3])",
            "kind": OfJob("job.number % 2"),
        }
        self.rules.has_attributes = True

    def closed(self):
        self.builder.closed = True
        del self.model["sources"]
        self.station["initial"], self.next["to"] = {"x": 2, "y": 2}, "A"
        self.model["classes"]["x"]["reference"] = "A" if "split" in self.features else "B"
        self.until()

    def fork(self):
        self.source |= {"to": ["F", "C"], "choose": "all", "limit": 10}
        self.stations["F"] = {"service": "<0>", "servers": "inf", "discipline": "fifo", "to": "A"}
        self.stations["C"] = {"service": "<3>", "servers": 3, "discipline": "fifo"}
        if self.gathers_parts():
            self.next["to"] = self.stations["C"]["to"] = "J"
            self.model["joins"] = {"J": self.builder.maybe(needs=(40, lambda: 1))}

    def route(self):
        self.builder.routed, self.builder.free = ["x"], ["y"]
        steps = [{"at": "A"}, {"at": "B"}, {"at": "A", "service": self.builder.time(1, 3)}]
        self.model["classes"]["x"]["route"] = steps

    def once(self):
        self.station["service"] = "once(empirical([<2>, <4>]))"

    def no_time(self):
        self.station["service"] = "empirical([<0>, <0>, <5>, <6>])"

    def by_class(self):
        self.station["per_class"] = {"x": {"service": self.builder.time(1, 6)}}

    def round_robin(self):
        self.station["discipline"] = (
            f"round_robin(quantum=<2>, overhead={self.builder.fixed(0, 1)})"
        )

    def least(self):
        rank = self.one_of("job.number % 3", "job.number % 3 - floor(job.waited / <2>)")
        self.station["discipline"] = OfJob(f"least({rank})")

    def priorities(self):
        self.model["classes"]["y"]["priority"] = 1

    def ruled_priority(self):
        self.station["priority"] = OfJob("job.number % 3")

    def preempt(self):
        self.priorities()
        self.station["preempt"] = self.one_of("resume", "restart", "resample")

    def pick(self):
        self.station["pick"] = self.one_of("random", "longest_idle")

    def ruled_pick(self):
        self.station["pick"] = OfJob("least(job.class != previous.class)")

    def one_server(self):
        self.station["servers"] = 1

    def inf_servers(self):
        self.station["servers"] = "inf"

    def timetable(self):
        self.station["servers"] = "timetable([2, 1, 0, 2], every=<4>, repeat=<16>)"

    def shift_end(self):
        self.timetable()
        self.station["shift_end"] = self.one_of("resume", "restart")

    def ruled_servers(self):
        self.variables()
        self.station |= {"servers": OfState("v"), "shift_end": self.one_of("finish", "resume")}

    def named_servers(self):
        self.station["servers"] = {"Ann": {"classes": ["x"]}, "Bob": {}}

    def own_service(self):
        self.named_servers()
        self.station["servers"]["Bob"]["service"] = self.builder.time(1, 4)

    def breakdown(self):
        self.station["breakdown"] = self.builder.breakdown() | {"clock": "always"}

    def busy_clock(self):
        self.station["breakdown"] = self.builder.breakdown() | {"clock": "busy"}

    def unavailable(self):
        self.station["unavailable"] = self.builder.time(0, 2)

    def drop(self):
        self.station["capacity"] = 4 if self.builder.closed else 3

    def on_drop(self):
        self.drop()
        self.station["on_drop"] = "B"

    def block(self):
        self.drop()
        self.station["when_full"] = "block"

    def free_place(self):
        self.block()
        self.blocked()
        self.station["when_blocked"] = "free_place"

    def blocked(self):
        self.next |= {"servers": 1, "capacity": 1, "when_full": "block"}
        self.next["service"] = self.builder.time(1, 4)

    def patience(self):
        self.station["patience"] = self.builder.time(0, 5)

    def on_abandon(self):
        self.patience()
        self.station["on_abandon"] = "B"

    def balk(self):
        self.station["balk"] = {self.between(0, 1): 0.5}

    def uses(self):
        self.pools()
        self.builder.pools["P"] = self.model["pools"]["P"] = 3
        self.station["uses"], self.next["uses"] = {"P": self.between(1, 2)}, "P"

    def acquire(self):
        self.builder.pools["Beds"] = self.model.setdefault("pools", {})["Beds"] = 3
        self.station["acquire"] = self.next["release"] = "Beds"

    def pool_shifts(self):
        self.uses()
        self.model["pools"]["P"] = "timetable([3, 1, 3], every=<5>, repeat=<15>)"
        self.station.setdefault("shift_end", self.one_of("finish", "resume"))

    def copies(self):
        self.station["copies"] = 2

    def initial(self):
        self.station["initial"] = {"y": 3}

    def feedback(self):
        self.station["to"] = {"B": 0.7, "A": 0.3}

    def first_with_room(self):
        self.source |= {"to": ["A", "B"], "choose": "first_with_room"}
        self.station.setdefault("capacity", 3)

    def becomes(self):
        self.station["becomes"] = {"x": 0.5, "y": 0.5}

    def conditions(self):
        self.station["to"] = [
            {"if": OfJob("job.number % 4 == 0"), "to": "B"},
            {"to": self.station["to"]},
        ]

    def assign(self):
        self.variables()
        self.station["assign"] = {"w": OfJob(self.rules.number(OWN, 2))}

    def speed(self):
        self.station["speed"] = OfState(
            self.one_of("timetable([1, 0, 2], every=<3>, repeat=<9>)", "2 ** (here.jobs % 3) / 2")
        )

    def start_if(self):
        gate = self.one_of("B.jobs < 1", "timetable([1, 0], every=<3>, repeat=<6>)")
        self.station["start_if"] = OfJob(gate)

    def ruled_service(self):
        self.variables()
        self.station["service"] = self.rules.time(IN_A_VISIT, least=1)

    def measures(self):
        self.model["measures"] = {
            "done": {"per_job": OfJob("job.served"), "at": "A"},
            "aged": {"per_job": OfJob("floor(job.age / <1>)"), "at": "exit"},
            "line": {"over_time": OfState("A.waiting + 2 * A.in_service")},
        }

    def targets(self):
        self.station |= {"target_wait": "<1>", "target_response": "<5>"}
        for keys in self.model["classes"].values():
            keys["target_response"] = "<7>"

    def departures_first(self):
        self.model["run"]["ties"] = "departures_first"

    def every(self):
        self.model["run"] |= {"every": "<6>"} | (
            {} if "stop" in self.features else {"until": "<24>"}
        )

    def warmup(self):
        self.model["run"]["warmup"] = "<5>"

    def until(self):
        self.model["run"]["until"] = "<20>"

    def stop(self):
        self.model["run"]["stop"] = self.one_of({"time": "<18>"}, {"departures": {"A": 6}})
