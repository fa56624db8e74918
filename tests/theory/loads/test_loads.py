"""Loads worked by hand, and verdicts that must be neither too bold nor too shy."""

import math

import numpy as np
import pytest

import sojourn
from sojourn import Network
from sojourn.model.distributions.base import DrawState
from sojourn.model.planning.validation import validate
from sojourn.theory.loads.long_run import loads

DAY = "timetable([2, 0], every=10, repeat=20)"
FAILS = {"uptime": "exponential(mean=8)", "repair": 2}
DELAY = {"servers": "inf", "service": "exponential(mean=1)"}


def exponential(mean):
    return {"service": f"exponential(mean={mean})"}


def network(stations, source=None, **sections):
    source = {"rate": 1, "to": next(iter(stations))} | (source or {})
    return Network(sources={"In": source}, stations=stations, **sections)


def found(*arguments, **sections):
    return {load.name: load for load in loads(validate(network(*arguments, **sections)))}


def verdicts(*arguments, **sections):
    return [load.verdict for load in found(*arguments, **sections).values()]


# Each with the time that one job takes from the station's whole capacity.
STATIONS = [
    ({"service": 1, "servers": 4, "copies": 2}, 1 / 8),
    ({"service": 1, "to": {"Desk": 0.75, "exit": 0.25}}, 4),
    ({"service": 1, "unavailable": "sometimes(0.25, 2)"}, 1.5),
    ({"service": 3, "batch": {"min": 2, "max": 4}}, 0.75),
    ({"servers": {"A": {"service": 1}, "B": {"service": 4, "count": 2}}}, 1 / 1.5),
    ({"service": 2.5, "discipline": "round_robin(quantum=1, overhead=0.1)"}, 2.8),
    (
        exponential(1) | {"discipline": "round_robin(quantum=1, overhead=1)"},
        1 + 1 / (1 - math.exp(-1)),
    ),
    ({"service": 1, "breakdown": FAILS}, 1.25),
    ({"service": 1, "unavailable": 1, "breakdown": FAILS | {"clock": "busy"}}, 2.25),
    ({"service": 4, "breakdown": FAILS | {"job": "restart"}}, 10 * math.expm1(0.5)),
    (exponential(2) | {"breakdown": FAILS | {"job": "restart"}}, 1.25 * 2 / 0.75),
    (exponential(2) | {"breakdown": FAILS | {"job": "resample"}}, 2.5),
    ({"service": 3, "servers": DAY, "shift_end": "resume"}, 3),
    ({"service": 3, "servers": "timetable([1, 6], at=[0, 50])"}, 0.5),
]


@pytest.mark.parametrize(("station", "time"), STATIONS)
@pytest.mark.parametrize(
    ("load", "verdict"), [(0.99, "stable"), (1, "overloaded"), (1.2, "overloaded")]
)
def test_one_station(station, time, load, verdict):
    desk = found({"Desk": station}, {"rate": load / time})["Desk"]
    assert (desk.load, desk.is_exact, desk.verdict) == (pytest.approx(load), True, verdict)


# Overloaded round robin spends its time on jobs that never finish, so its throughput says nothing
# of its capacity.
@pytest.mark.parametrize(
    ("station", "time"), [pair for pair in STATIONS if "discipline" not in pair[0]]
)
def test_an_overloaded_station_serves_at_the_capacity_that_its_load_implies(station, time):
    stop = {"time": 10_000 * time}
    result = sojourn.run(
        network({"Desk": station}, {"rate": 1.3 / time}), seed=1, replications=4, stop=stop, jobs=1
    )
    if "to" in station:
        assert result["Desk.throughput"].value == pytest.approx(1, rel=0.03)
    else:
        assert result["system.throughput"].value == pytest.approx(1 / time, rel=0.03)


def test_sources_count_by_their_long_run_rate():
    desk = {"Desk": {"service": 0.1}}
    assert found(desk, {"batch": "discrete([1, 5], [0.5, 0.5])"})["Desk"].load == pytest.approx(0.3)
    assert found(desk, {"rate": "timetable([15, 1], every=1, repeat=2)"})[
        "Desk"
    ].load == pytest.approx(0.8)
    assert verdicts(desk, {"rate": 100, "limit": 1000}) == ["stable"]
    assert verdicts(desk, {"rate": None, "interarrival": lambda rng: 0.01}) == ["unknown"]


def test_a_load_of_one_is_stable_only_without_chance():
    beat = {"rate": None, "interarrival": 0.3}
    assert verdicts({"Desk": {"service": "0.1 * 3"}}, beat) == ["stable"]
    assert verdicts({"Desk": exponential(0.3)}, beat) == ["overloaded"]
    assert verdicts({"Desk": {"service": 0.3, "to": "Next"}, "Next": exponential(0.1)}, beat) == [
        "unknown",
        "stable",
    ]


def test_classes_routes_and_forks():
    stations = {
        "A": {
            "service": 0.1,
            "per_class": {"new": {"becomes": "old", "to": "A"}, "old": {"service": 0.4}},
        },
        "B": {"service": 0.2},
    }
    classes = {
        "new": {},
        "old": {},
        "routed": {"route": ["B", {"at": "A", "probability": 0.5}, "B"]},
    }
    own = found(stations, {"class": {"new": 0.5, "routed": 0.5}}, classes=classes)
    assert [own["A"].load, own["B"].load] == pytest.approx([0.275, 0.2])
    parts = {"A": {"service": 0.5, "copies": 3, "to": "Meet"}, "After": {"service": 1.5}}
    own = found(parts, {"choose": "all"}, joins={"Meet": {"to": "After"}})
    assert [own["A"].load, own["After"].load, own["After"].verdict] == [0.5, 1.5, "overloaded"]
    parts["A"]["capacity"] = 1
    assert verdicts(parts, {"choose": "all"}, joins={"Meet": {"to": "After"}}) == [
        "stable",
        "unknown",
    ]


def test_skills_can_overload_part_of_a_station():
    desk = {
        "Desk": {"service": 3, "servers": {"Expert": {}, "Rest": {"count": 9, "classes": ["easy"]}}}
    }
    classes = {"easy": {}, "hard": {}}
    own = found(desk, {"class": {"easy": 0.5, "hard": 0.5}}, classes=classes)["Desk"]
    assert (own.load, own.verdict) == (1.5, "overloaded")
    assert verdicts(desk, {"class": {"easy": 0.9, "hard": 0.1}}, classes=classes) == ["unknown"]


def test_overtime_may_save_a_station():
    assert verdicts({"Desk": exponential(1.05) | {"servers": DAY}}) == ["unknown"]
    assert verdicts({"Desk": exponential(1.2) | {"servers": DAY}}) == ["overloaded"]


@pytest.mark.parametrize(
    ("keys", "verdict"),
    [
        ({"capacity": 5}, "stable"),
        ({"patience": 5}, "stable"),
        ({"balk": {5: 1}}, "stable"),
        ({"balk": {5: 0.25}}, "overloaded"),
        ({"patience": 5, "discipline": "ps"}, "overloaded"),
        ({"capacity": 5, "on_drop": "Orbit"}, "overloaded"),
        ({"patience": 5, "on_abandon": "Orbit"}, "overloaded"),
        ({"patience": 5, "on_abandon": "Desk"}, "overloaded"),
        ({"capacity": 5, "on_drop": {"Orbit": 0.5, "exit": 0.5}}, "unknown"),
    ],
)
def test_limits_help_only_if_jobs_really_leave(keys, verdict):
    assert verdicts({"Desk": exponential(2) | keys, "Orbit": DELAY | {"to": "Desk"}})[0] == verdict


def test_blocking_moves_the_queue_upstream_unless_it_reaches_the_source():
    blocking = exponential(2) | {"capacity": 3, "when_full": "block"}
    assert verdicts({"Desk": exponential(0.1) | {"to": "Next"}, "Next": blocking}) == [
        "unknown",
        "overloaded",
    ]
    assert verdicts({"Next": blocking}) != ["overloaded"]


def test_an_overestimate_never_condemns_a_station():
    assert verdicts({"A": {"service": 5, "capacity": 2, "to": "B"}, "B": exponential(2)}) == [
        "stable",
        "unknown",
    ]
    assert verdicts({"A": exponential(5) | {"to": "B"}, "B": exponential(2)}) == [
        "overloaded",
        "unknown",
    ]
    pooled, pools = {"uses": "Staff"}, {"Staff": 1}
    after = verdicts({"A": exponential(5) | {"to": "B"}, "B": exponential(2) | pooled}, pools=pools)
    assert after == ["overloaded", "unknown", "unknown"]
    before = verdicts(
        {"A": exponential(5) | pooled | {"to": "B"}, "B": exponential(2)}, pools=pools
    )
    assert before == ["unknown", "unknown", "overloaded"]


def test_stations_behind_shortest_queue_count_together():
    choose = {"to": ["Fast", "Slow"], "choose": "shortest_queue"}
    assert "overloaded" not in verdicts({"Fast": exponential(1), "Slow": exponential(10)}, choose)
    own = found({"Fast": exponential(2), "Slow": exponential(10)}, choose)
    assert [(load.load, load.verdict) for load in own.values()] == [
        (pytest.approx(1 / 0.6), "overloaded")
    ] * 2
    onward = exponential(0.1) | {"to": "After"}
    assert (
        verdicts({"Fast": onward, "Slow": onward, "After": exponential(2)}, choose)[2]
        == "overloaded"
    )
    assert verdicts({"Desk": exponential(2) | {"copies": 5}}, {"choose": "first_with_room"}) == [
        "unknown"
    ]


def test_crossing_priorities_are_not_called_stable():
    """Rybko and Stolyar's network grows without bound although both loads are 0.7."""
    first, second = {"service": "exponential(mean=0.1)"}, {"service": "exponential(mean=0.6)"}
    crossing = Network(
        classes={"east": {"priority": 1}, "west": {"priority": 1}, "urgent": {}},
        sources={
            "E": {"rate": 1, "class": "east", "to": "A"},
            "W": {"rate": 1, "class": "west", "to": "B"},
        },
        stations={
            "A": second | {"per_class": {"east": first | {"to": "B", "becomes": "urgent"}}},
            "B": second | {"per_class": {"west": first | {"to": "A", "becomes": "urgent"}}},
        },
    )
    assert [(load.load, load.verdict) for load in loads(validate(crossing))] == [
        (pytest.approx(0.7), "unknown")
    ] * 2


def test_pools():
    users = {
        "A": exponential(1) | {"uses": "Staff", "to": "B"},
        "B": exponential(1) | {"uses": {"Staff": 2}},
    }
    assert found(users, pools={"Staff": 2})["Staff"].load == 1.5
    assert verdicts(users, pools={"Staff": 2}) == ["unknown", "unknown", "overloaded"]
    held = {
        "Admit": exponential(1) | {"acquire": "Beds", "to": "Ward"},
        "Ward": DELAY | {"service": 5, "release": "Beds", "to": "Home"},
        "Home": DELAY | {"service": 100},
    }
    beds = found(held, pools={"Beds": 4})["Beds"]
    assert (beds.kind, beds.load, beds.is_exact, beds.verdict) == ("pool", 1.5, False, "overloaded")
    assert found(held, pools={"Beds": 7})["Beds"].verdict == "unknown"


def test_jobs_that_never_leave_or_never_finish():
    assert (
        verdicts({"A": DELAY | {"to": {"B": 0.01, "exit": 0.99}}, "B": DELAY | {"to": "B"}})[1]
        == "overloaded"
    )
    assert verdicts({"A": DELAY | {"service": "pareto(1, 1)"}}) == ["overloaded"]
    closed = Network(stations={"A": exponential(1) | {"initial": 5, "to": "A"}})
    assert [(load.load, load.verdict) for load in loads(validate(closed))] == [(None, "stable")]


def test_once_needs_a_replications_own_parts():
    plan = validate(network({"Desk": {"service": 1}}, {"rate": "once(uniform(2, 3))"}))
    assert [load.verdict for load in loads(plan)] == ["unknown"]
    parts, _ = plan.realize(lambda name: DrawState(np.random.default_rng(1)), 0)
    assert [load.verdict for load in loads(plan, parts)] == ["overloaded"]


def test_a_batch_is_no_larger_than_the_room_for_it():
    oven = {"service": 1, "batch": {"max": 8}, "capacity": 2, "when_full": "block"}
    assert found({"Prepare": DELAY | {"to": "Oven"}, "Oven": oven})["Oven"].carried == (0.5, 0.5)


def test_a_blocked_source_sends_no_more_than_the_slowest_station_takes():
    held = {"capacity": 2, "when_full": "block"}
    line = found(
        {"A": exponential(1) | held | {"to": "B"}, "B": exponential(4) | held}, {"rate": 50}
    )
    assert [load.carried for load in line.values()] == [(0, 0.25), (0, 1)]


def test_jobs_that_balk_leave_room_for_the_others():
    desk = {"service": 1, "per_class": {"elective": {"balk": {0: 1}}}}
    source = {"rate": 2, "class": {"urgent": 0.25, "elective": 0.75}}
    load = found({"Desk": desk}, source, classes={"urgent": {}, "elective": {}})["Desk"]
    assert (load.carried, load.offered, load.verdict) == ((0.5, 1), (2, 2), "stable")


def test_a_large_loop():
    size = 1000
    ring = {f"S{i}": {"service": 0.25, "to": f"S{i + 1}"} for i in range(size - 1)}
    ring[f"S{size - 1}"] = {"service": 0.25, "to": {"S0": 0.5, "exit": 0.5}}
    assert [load.load for load in found(ring).values()] == pytest.approx([0.5] * size)
