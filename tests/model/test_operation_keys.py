"""The keys for operations: how they are read, changed, saved and described."""

import math

import pytest
from model.operated import OPERATED

import sojourn
from sojourn import Batch, Breakdown, Join, Network, Pool, Server, Skill, Slots, Source, Station
from sojourn.engine.compile.ticks import ticks_per_unit
from sojourn.formats.model_file import from_text, to_text
from sojourn.model.planning.flow import Fork
from sojourn.model.planning.links import delay_links
from sojourn.model.planning.plan import NO_CLASS, Role
from sojourn.model.planning.station_parts import SkillPlan
from sojourn.model.planning.validation import validate
from sojourn.model.traits import Trait
from sojourn.studies.common.description import description
from support import model

DESK = """
time_unit: min
classes: {a: , b: }
pools: {P: 2, Q: 1}
sources: {In: {interarrival: 2, class: {a: 0.5, b: 0.5}, to: Desk}}
stations: {Desk: {service: 1, %s}}
"""


def parts(changes=None):
    return validate(sojourn.changed(model(OPERATED), changes or {})).parts


def desk(keys):
    return validate(model(DESK % keys)).parts.nodes["Desk"]


def test_each_key_reaches_the_plan():
    nodes = parts().nodes
    failure, planned = nodes["Press"].breakdowns
    assert (failure.uses, failure.priority, failure.every) == ((("Fitters", 1),), -2, None)
    assert (planned.every, planned.first, planned.job, planned.uptime) == (480, 60, "finish", None)
    batch = nodes["Oven"].batch
    assert (batch.min, batch.max, batch.max_wait, batch.time) == (3, 4, 15, "longest")
    builder, mender = nodes["Bench"].teams
    assert builder.skills == {"bike": SkillPlan(speed=1.5), "repair": SkillPlan(2, 0.2)}
    assert (mender.classes, mender.skills) == ({"repair"}, {})
    bike, repair = (nodes["Bench"].visit(Role(name)) for name in ("bike", "repair"))
    assert (bike.timeout.distribution.mean(), bike.timeout_work) == (90, "stop")
    assert (repair.timeout.text, repair.timeout_work) == ("3 h - job.age", "continue")
    assert bike.pools == ("Fitters", "Temps", "Racks", "Floor") and bike.needs == ()
    assert list(repair.diversions) == ["on_timeout", "on_interrupt"]
    assert nodes["Spare"].discipline.limit == 2 and nodes["Ship"].jockey == 2
    assert nodes["Ship"].slots.every == 60 and list(nodes["Ship"].initial_wait) == ["bike"]
    assert [nodes["Kit"].visit(Role(name)).capacity for name in nodes["Kit"].takes] == [5, 10]
    assert parts().no_overtaking == {"Fitters"}


def test_slots_and_alternative_pools_lift_the_default_of_one_server():
    assert desk("slots: {count: 2, every: day}").most_servers == math.inf
    assert desk("uses: {one_of: [P, Q]}").most_servers == math.inf
    assert desk("slots: {count: 2, every: day}, servers: 1").most_servers == 1


def test_a_planned_stop_is_first_due_after_one_period():
    assert desk("breakdown: {every: 10, repair: 1}").breakdowns[0].first == 10


def test_a_class_does_without_a_timeout_of_inf():
    station = desk("timeout: 5, per_class: {a: {timeout: inf}}")
    assert [station.visit(Role(name)).may(Trait.TIMES_OUT) for name in "ab"] == [False, True]


def test_a_pool_may_still_be_called_one_of():
    text = "pools: {one_of: 3}\nstations: {A: {service: 1, initial: 1, uses: {one_of: 2}}}"
    assert validate(model(text)).parts.nodes["A"].visit(Role(NO_CLASS)).uses == (("one_of", 2),)


@pytest.mark.parametrize(
    ("keys", "paths"),
    [
        ("breakdown: {uptime: 9, repair: 1}", ["breakdown.uptime", "breakdown.repair"]),
        ("breakdown: [{every: 9, repair: 1}]", ["breakdown.0.repair"]),
        ("timeout: 3", ["timeout"]),
        ("timeout: {after: 3, work: continue}", ["timeout"]),
        ("initial: {a: 1, b: 1}, initial_wait: {b: 3}", ["initial_wait.b"]),
    ],
)
def test_each_random_time_has_a_stream_of_its_own(keys, paths):
    found = [".".join(map(str, each.path[2:])) for each in desk(keys).inputs()]
    assert found == ["service", *paths]


@pytest.mark.parametrize(
    "keys",
    [
        "setup: %s",
        "timeout: %s",
        "timeout: {after: %s}",
        "servers: {S: {classes: {a: {after: %s}, b: }}}",
        "batch: {min: 2, max_wait: %s}",
        "initial: {a: 1}, initial_wait: {a: %s}",
    ],
)
def test_a_time_sets_the_tick_and_may_be_random(keys):
    plan = validate(model(DESK % keys % "1/7"))
    assert ticks_per_unit(plan.parts, plan.horizon) % 7 == 0
    assert not desk(keys % 1).may(Trait.VARIES)
    assert desk(keys % "exponential(mean=1)").may(Trait.VARIES)
    assert validate(model(DESK % keys % "once(exponential(mean=1))")).varying


@pytest.mark.parametrize(
    "keys",
    [
        "slots: {count: 1, every: 1/7}",
        "breakdown: {every: 1/7, first: 1, repair: 0}",
        "breakdown: {every: 2, first: 1/7, repair: 0}",
        "servers: {S: {classes: {a: {speed: 7}, b: }}}",
    ],
)
def test_periods_and_speeds_set_the_tick(keys):
    plan = validate(model(DESK % keys))
    assert ticks_per_unit(plan.parts, plan.horizon) % 7 == 0


def test_the_rules_inside_groups_are_the_model_s_rules():
    acting = {".".join(map(str, rule.path[1:])) for rule in parts().acting_rules}
    assert acting == {
        *("Repairs.split", "Press.setup", "Oven.batch.same.0", "Bench.per_class.repair.timeout"),
        *("Spare.discipline.weight", "Ship.slots.count"),
    }


def test_a_split_is_a_fork_that_makes_so_many_parts():
    text = """
    classes: {order: , part: }
    sources: {In: {rate: 1, class: order, split: 3, to: [{if: 1, to: A, becomes: part}, {to: A}]}}
    stations: {A: {service: 1, to: J}, B: {service: 1}}
    joins: {J: {to: B}}
    """
    flow = validate(model(text)).flow
    assert flow.joins[Fork("In", Role("order"))] == "J"
    shares = {"A": 0, "J": 0}
    for move in flow.moves[flow.entries[0]]:
        shares[move.target.node] += move.share
    assert shares == {"A": 3, "J": 1}
    assert (set(flow.visitors["A"]), set(flow.visitors["B"])) == ({"order", "part"}, {"order"})


def test_an_assembly_sends_on_its_new_class_and_a_crew_links_its_stations():
    flow = validate(model(OPERATED)).flow
    assert set(flow.visitors["Kit"]) == {"frame", "wheel"}
    onward = [move for own, moves in flow.moves.items() if own.node == "Kit" for move in moves]
    assert not any(move.is_exact for move in onward if move.way == "to")
    assert set(flow.visitors["Spare"]) == {"bike", "repair"}
    links = delay_links(flow)
    assert {"Press", "Bench"} <= links["Fitters"] and "Bench" in links["Temps"]


@pytest.mark.parametrize(
    ("changes", "key", "expected"),
    [
        ({"Fitters": 5}, "pools.Fitters", {"units": 5, "overtaking": False}),
        ({"pools.Fitters": 5}, "pools.Fitters", {"units": 5, "overtaking": False}),
        ({"Fitters.overtaking": "true"}, "pools.Fitters", {"units": 3}),
        ({"Fitters": {"units": 2}}, "pools.Fitters", {"units": 2}),
        ({"Temps.overtaking": False}, "pools.Temps", {"units": 1, "overtaking": False}),
        ({"Temps": 2}, "pools.Temps", 2),
        (
            {"Bench.timeout.work": "continue"},
            "stations.Bench.timeout",
            {"after": "patience", "work": "continue"},
        ),
        (
            {"Bench.per_class.repair.timeout": 5},
            "stations.Bench.per_class.repair.timeout",
            {"after": 5, "work": "continue"},
        ),
        ({"Bench.per_class.repair.timeout": None}, "stations.Bench.per_class.repair.timeout", None),
        (
            {"Bench.servers.Builder.classes.repair.after": "30 s"},
            "stations.Bench.servers.Builder.classes.repair",
            {"rank": 2, "after": "30 s"},
        ),
        (
            {"Bench.servers.Mender.classes.bike.rank": 3},
            "stations.Bench.servers.Mender.classes",
            {"repair": {}, "bike": {"rank": 3}},
        ),
        (
            {"Bench.servers.Mender.classes.1": "bike"},
            "stations.Bench.servers.Mender.classes.0",
            "bike",
        ),
        ({"Press.breakdown.2.every": "4 h"}, "stations.Press.breakdown.1.every", "4 h"),
        ({"Ship.slots.count": 9}, "stations.Ship.slots", {"count": 9, "every": "1 h"}),
        ({"Kit.takes.wheel": 3}, "joins.Kit.takes", {"frame": 1, "wheel": 3}),
        (
            {"Kit.capacity": 4, "Kit.capacity.wheel": 8},
            "joins.Kit.capacity",
            {"frame": 4, "wheel": 8},
        ),
        (
            {"Ship.initial_wait": 4, "Ship.initial_wait.bike": 8},
            "stations.Ship.initial_wait",
            {"bike": 8, "repair": 4},
        ),
    ],
)
def test_a_change_to_one_entry_keeps_the_others(changes, key, expected):
    found = sojourn.changed(model(OPERATED), changes).written()
    for part in key.split("."):
        found = found[int(part)] if part.isdigit() else found.get(part)
    assert found == expected


def test_a_skill_is_not_given_to_a_server_that_has_them_all():
    with pytest.raises(sojourn.InputError, match="one skill would become its only one"):
        sojourn.changed(model(DESK % "servers: {S: }"), {"Desk.servers.S.classes.a.rank": 2})


def test_a_timeout_that_every_class_overrides_is_not_changed():
    network = model(DESK % "timeout: 1, per_class: {a: {timeout: 2}, b: {timeout: 3}}")
    with pytest.raises(sojourn.InputError, match=r"Change Desk\.per_class\.a\.timeout"):
        sojourn.changed(network, {"Desk.timeout.work": "continue"})


def test_the_model_survives_saving(tmp_path):
    network = model(OPERATED)
    assert from_text(to_text(network)) == network
    path = tmp_path / "m.yaml"
    path.write_text(OPERATED)
    loaded = sojourn.load(path)
    loaded.pools["Fitters"].units = 4
    loaded["Press"].breakdown[1].every = "6 h"
    sojourn.save(loaded, path)
    assert path.read_text() == OPERATED.replace("units: 3", "units: 4").replace("8 h", "6 h")


def test_python_says_the_same_as_the_file():
    network = Network(
        Source("In", rate=1, job_class="a", to="A"),
        Station(
            "A",
            servers={"S": Server(classes={"a": Skill(rank=2, after=3)})},
            service=1,
            timeout=sojourn.Timeout(after=5, work="continue"),
            uses=sojourn.one_of("P", "Q"),
            breakdown=[Breakdown(every=9, repair=1)],
            slots=Slots(count=2, every=7),
            batch=Batch(min=2, same="job.class"),
            to="B",
        ),
        Station("B", service=1, discipline=sojourn.ps(limit=2, weight="job.number"), to="J"),
        Join("J", takes={"a": 2}),
        classes={"a": {}},
        pools={"P": Pool(units=2, overtaking=False), "Q": 1},
    )
    assert network == model("""
        classes: {a: }
        pools: {P: {units: 2, overtaking: false}, Q: 1}
        sources: {In: {rate: 1, class: a, to: A}}
        stations:
          A:
            servers: {S: {classes: {a: {rank: 2, after: 3}}}}
            service: 1
            timeout: {after: 5, work: continue}
            uses: {one_of: [P, Q]}
            breakdown: [{every: 9, repair: 1}]
            slots: {count: 2, every: 7}
            batch: {min: 2, same: [job.class]}
            to: B
          B: {service: 1, discipline: "ps(limit=2, weight=job.number)", to: J}
        joins: {J: {takes: {a: 2}}}
    """)
    assert from_text(to_text(network)) == network


@pytest.mark.parametrize(
    "keys",
    [
        lambda f: {"setup": f},
        lambda f: {"timeout": f},
        lambda f: {"timeout": sojourn.Timeout(after=f)},
        lambda f: {"split": f},
        lambda f: {"discipline": sojourn.ps(weight=f)},
        lambda f: {"batch": Batch(max=2, same=[f])},
        lambda f: {"batch": Batch(min=2, max_wait=f)},
        lambda f: {"servers": {"S": Server(classes={"a": Skill(after=f)})}},
    ],
)
def test_a_function_may_stand_for_a_rule(keys):
    def one(job, network):
        return 1

    station = Station("A", service=1, initial={"a": 2}, **keys(one))
    plan = validate(Network(station, classes={"a": {}}))
    assert [rule.function for rule in plan.parts.rules] == [one] and plan.calls_python


def test_the_description_gives_each_stop_and_skill_and_says_when_rules_are_worked_out():
    lines = [line.strip() for line in description(validate(model(OPERATED)))]
    assert {
        "breakdown 2",
        "repair: uniform(5, 15)   (mean 10 min)",
        "repair: {rank: 2, after: 12 s}",
        "split: job.faults   (worked out as the job leaves)",
        "count: bays   (read as each period starts)",
        "bike: uniform(0, 60)   (mean 30)",
    } <= set(lines)


@pytest.mark.parametrize(
    ("parameters", "file"), [("{}", "'a.csv'"), ("{f: g, g: \"'a.csv'\"}", "f")]
)
def test_the_data_files_are_those_that_expressions_read(parameters, file):
    text = (
        f"parameters: {parameters}\nstations:\n  A:\n    setup: empirical(file={file}, column='x')"
    )
    assert [path.name for path in model(text).source_files()] == ["model.yaml", "a.csv"]
