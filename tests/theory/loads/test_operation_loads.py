"""Loads and verdicts worked by hand, for skills, set-ups, stops, slots, parts and timeouts."""

import math

import pytest

import sojourn
from sojourn import Network
from sojourn.model.planning.validation import validate
from sojourn.studies.check.page import CheckPage
from sojourn.theory.loads.one_day import opening_loads

INF = math.inf
ONE = "exponential(mean=1)"
CHANGEOVER = "1 if job.class != previous.class else 0"
COLD = "3 if server.idle_for > 0 else 0"
FAILS = {"uptime": "exponential(mean=10)", "repair": "exponential(mean=5)"}
RETRY = [{"if": "job.visits < 3", "to": "Desk"}, {"to": "lost"}]
WASTED = {"after": 2, "work": "continue"}


def network(desk, rate=0.5, source=None, stations=None, **sections):
    source = {"rate": rate, "class": {"a": 0.25, "b": 0.75}, "to": "Desk"} | (source or {})
    return Network(
        **{"classes": {"a": {}, "b": {}}} | sections,
        sources={"In": {key: value for key, value in source.items() if value is not None}},
        stations={"Desk": {"service": ONE} | desk} | (stations or {}),
    )


def found(model):
    return {load.name: load for load in opening_loads(validate(model)).loads}


def says(model):
    return " ".join(own for own in CheckPage(validate(model)).brief() if isinstance(own, str))


def assert_load(load, low, high, verdict):
    assert (*load.carried, load.verdict) == (pytest.approx(low), pytest.approx(high), verdict)


def skills(first, second):
    return {"servers": {"X": {"classes": first}, "Y": {"classes": second}}}


SPECIALISTS = skills({"a": {"speed": 2}, "b": {"rank": 2}}, {"b": {"speed": 2}, "a": {"rank": 2}})
RANKED = {"per_class": {"a": {"priority": -1}}}
ALIKE = {"batch": {"max": 4, "same": ["job.class"]}}

DESKS = {
    "a fixed speed": ({"speed": 2}, 1, 0.5, 0.5, "stable"),
    "too slow": ({"speed": 0.4}, 0.5, 1.25, 1.25, "overloaded"),
    "time away is not sped up": ({"speed": 2, "unavailable": 1}, 0.5, 0.75, 0.75, "stable"),
    "faster with more jobs": ({"speed": "min(here.jobs, 4) ** 0.5"}, 1.5, 0.75, 0.75, "stable"),
    "slower, but more in all": (
        {"servers": 4, "speed": "1 / (1 + 0.25 * here.in_service)"},
        2.5,
        1.25,
        1.25,
        "overloaded",
    ),
    "a crowd that never clears": (
        {"speed": "1 if here.jobs < 50 else 0.25"},
        0.5,
        0.5,
        2,
        "unknown",
    ),
    "ever slower": ({"speed": "1 / here.jobs"}, 0.5, 0.5, INF, "unknown"),
    "ever faster": ({"speed": "sqrt(here.jobs)"}, 9, 0, INF, "stable"),
    "a faster server": (
        skills({"a": {"speed": 3}, "b": {"speed": 3}}, ["a", "b"]),
        2,
        0.5,
        0.5,
        "stable",
    ),
    # At best X does all of a, in 0.25 of its time, and 1/3 of b's 1.5. Y is then as busy.
    "specialists": (SPECIALISTS, 2, 7 / 12, 1, "unknown"),
    "specialists with time to spare": (SPECIALISTS, 1.5, 7 / 16, 0.75, "stable"),
    "specialists at their best": (SPECIALISTS, 3.6, 1.05, 1.8, "overloaded"),
    "overflow after a wait": (skills(["a", "b"], {"b": {"after": 5}}), 0.8, 0.4, 0.4, "stable"),
    "a set-up for each": ({"setup": 0.5}, 0.5, 0.75, 0.75, "stable"),
    "no speed shortens it": ({"setup": 0.5, "speed": 2}, 0.5, 0.5, 0.5, "stable"),
    "changeovers": ({"setup": CHANGEOVER}, 0.5, 0.6875, 0.6875, "stable"),
    "too many changeovers": ({"setup": CHANGEOVER}, 0.8, 1.1, 1.1, "overloaded"),
    "changeovers avoided": (
        {"setup": CHANGEOVER, "discipline": "least(job.class != previous.class)"},
        0.8,
        0.8,
        1.6,
        "unknown",
    ),
    "changeovers by priority": ({"setup": CHANGEOVER} | RANKED, 0.4, 0.4, 0.8, "stable"),
    "a cold start": ({"setup": COLD}, 0.9, 0.9, 1, "stable"),
    "a set-up only when rushed": (
        {"setup": "0 if server.idle_for else 1"},
        0.8,
        0.8,
        1.6,
        "unknown",
    ),
    "set-ups done again": ({"setup": 0.5, "preempt": "resume"} | RANKED, 0.5, 0.75, INF, "unknown"),
    "a planned stop": (
        {"breakdown": {"every": 10, "repair": 2, "job": "finish"}},
        0.5,
        0.625,
        0.625,
        "stable",
    ),
    "stopped for good": ({"breakdown": {"every": 10, "repair": 11}}, 0.5, INF, INF, "overloaded"),
    "planned and by use": (
        {"breakdown": [{"every": 10, "repair": 2}, FAILS | {"clock": "busy"}]},
        0.5,
        0.9375,
        0.9375,
        "stable",
    ),
    "two that overlap": ({"breakdown": [FAILS, FAILS]}, 0.3, 0.6, 0.9, "stable"),
    "a stop that waits": (
        {"breakdown": FAILS | {"job": "finish"}},
        0.5,
        0.5 * 16 / 11,
        0.75,
        "stable",
    ),
    "slots": ({"slots": {"count": 4, "every": 2}}, 1.8, 0.9, 0.9, "stable"),
    "too few slots": ({"slots": {"count": 4, "every": 2}}, 2, 1, 1, "overloaded"),
    "weekdays": (
        {"slots": {"count": "timetable([7, 0], at=[0, 5], repeat=7)", "every": 1}},
        4,
        0.8,
        0.8,
        "stable",
    ),
    "slots read as a period starts": (
        {"slots": {"count": "timetable([2, 9], at=[0, 0.5], repeat=1)", "every": 1}},
        3,
        1.5,
        1.5,
        "overloaded",
    ),
    "a slot for each batch": (
        {"slots": {"count": 1, "every": 1}, "batch": {"max": 5}},
        4,
        0.8,
        0.8,
        "stable",
    ),
    "slots that lapse": (
        {"servers": 1, "slots": {"count": 1, "every": 1}},
        0.9,
        0.9,
        0.9,
        "unknown",
    ),
    "time for every slot": (
        {"servers": 2, "service": 0.3, "slots": {"count": 6, "every": 1}},
        5.4,
        0.9,
        0.9,
        "stable",
    ),
    "slots and patience": ({"slots": {"count": 1, "every": 1}, "patience": 3}, 2, 0, 1, "stable"),
    "a timer": ({"batch": {"min": 4, "max_wait": 1}}, 3, 0.75, 0.75, "stable"),
    "like with like": (ALIKE | {"per_class": {"a": {"service": 3}}}, 2, 0.75, 0.75, "stable"),
    "short batches first": (ALIKE | RANKED, 3, 0.75, 3, "unknown"),
    "no two alike": ({"batch": {"min": 2, "same": ["job.number"]}}, 0.5, 0.25, 0.25, "unknown"),
    "the longest of three": (
        {"batch": {"max": 3, "time": "longest"}},
        1,
        11 / 18,
        11 / 18,
        "stable",
    ),
    "the shortest leads": (
        {"batch": {"max": 3}, "discipline": "shortest_first"},
        6,
        0,
        2,
        "unknown",
    ),
    "like lengths together": (
        {"batch": {"max": 3, "time": "longest"}, "discipline": "shortest_first"},
        2.4,
        0.8,
        2.4,
        "unknown",
    ),
    "a timeout sheds": ({"timeout": 3}, 2, 0, 1, "stable"),
    "a deadline sheds": ({"timeout": "3 - job.age"}, 2, 0, 1, "stable"),
    "a deadline and wasted work": (
        {"timeout": WASTED | {"after": "3 - job.age"}},
        0.5,
        0.5,
        0.5,
        "stable",
    ),
    "wasted work stays": ({"timeout": WASTED}, 1.2, 1.2, 1.2, "overloaded"),
    "three tries fit": ({"timeout": WASTED, "on_timeout": RETRY}, 0.3, 0.3, 0.9, "stable"),
    "a storm": ({"timeout": WASTED, "on_timeout": RETRY}, 0.5, 0.5, 1.5, "unknown"),
    "tries without end": ({"timeout": 1, "on_timeout": "Desk"}, 1.2, 0, 1, "unknown"),
    "sent away": ({"preempt": "restart", "on_interrupt": "lost"} | RANKED, 0.8, 0.2, 0.8, "stable"),
    "sent away, or not": (
        {"preempt": "resume", "on_interrupt": "lost"} | RANKED,
        1.1,
        0.275,
        1.1,
        "unknown",
    ),
    "a limit below the servers": (
        {"servers": 4, "discipline": "ps(limit=2)"},
        3,
        1.5,
        1.5,
        "overloaded",
    ),
    "a limit and no servers": (
        {"servers": "inf", "discipline": "ps(limit=2)"},
        1,
        0.5,
        0.5,
        "stable",
    ),
    "a limit and patience": ({"discipline": "ps(limit=2)", "patience": 1}, 3, 0, 1, "stable"),
    "weights": ({"discipline": "ps(weight=3 if job.class == 'a' else 1)"}, 0.7, 0.7, 0.7, "stable"),
    "jockeying": ({"copies": 2, "jockey": 2}, 1.6, 0.8, 0.8, "stable"),
    "a backlog": ({"initial": {"a": 5}, "initial_wait": 3}, 0.5, 0.5, 0.5, "stable"),
}


@pytest.mark.parametrize("name", DESKS)
def test_a_desk(name):
    keys, rate, *expected = DESKS[name]
    assert_load(found(network(keys, rate))["Desk"], *expected)


def test_changeovers_by_attribute_are_exact_down_a_line():
    source = {"attributes": {"colour": "discrete([1, 2, 3], [0.5, 0.25, 0.25])"}}
    paint = {"service": 1, "setup": "uniform(0, 2) if job.colour != previous.colour else 0"}
    line = network({"to": "Paint"}, source=source, stations={"Paint": paint})
    assert_load(found(line)["Paint"], 0.8125, 0.8125, "stable")
    line["Desk"].discipline = "least(job.colour)"
    assert found(line)["Paint"].carried == (0.5, 1)


def test_classes_that_come_in_turn_are_not_taken_to_come_at_random():
    turns = network({"setup": CHANGEOVER}, source={"rate": None, "interarrival": 4, "class": "a"})
    turns.sources["Other"] = sojourn.Source(
        "Other", interarrival=4, first=2, job_class="b", to="Desk"
    )
    assert found(turns)["Desk"].carried == (0.5, 1)


def test_a_service_by_attribute_has_its_mean():
    source = {"attributes": {"size": "uniform(1, 3)", "work": "2 * job.size"}}
    model = network({"service": "exponential(mean=job.work) / 4"}, source=source)
    assert_load(found(model)["Desk"], 0.5, 0.5, "stable")
    model["Desk"].service = "job.size * job.size / 4"  # 13 / 12, which is not the mean squared
    low, high = found(model)["Desk"].carried
    assert low < 0.5 * 13 / 12 < high
    model["Desk"].assign = {"job.size": 9}
    assert not found(model)["Desk"].carried.is_known


def test_a_crew_and_its_machines():
    machines = {"servers": 3, "breakdown": FAILS | {"uses": "Fitter"}}
    loads = found(network(machines, 1, pools={"Fitter": 1}))
    assert_load(loads["Desk"], 19 / 30, 19 / 30, "stable")
    assert_load(loads["Fitter"], 15 / 19, 15 / 19, "stable")
    # Without the wait for the fitter, it would be 0.9.
    assert found(network(machines, 1.8, pools={"Fitter": 1}))["Desk"].verdict == "overloaded"


def test_wear_cannot_overload_a_crew():
    machines = {"servers": 9, "breakdown": FAILS | {"uses": "Fitter", "clock": "busy"}}
    loads = found(network(machines, 3, pools={"Fitter": 1}))
    assert (loads["Desk"].verdict, loads["Fitter"].verdict) == ("overloaded", "stable")
    assert loads["Desk"].carried.low == pytest.approx(1.5)  # the fitter's time for 3 jobs


def test_planned_stops_can_overload_a_crew():
    machines = {"servers": 6, "breakdown": {"every": 10, "repair": 2, "uses": "Fitter"}}
    assert_load(found(network(machines, pools={"Fitter": 1}))["Fitter"], 1.2, 1.2, "overloaded")
    assert_load(found(network(machines, pools={"Fitter": 2}))["Fitter"], 0.6, 0.6, "stable")


@pytest.mark.parametrize(("rate", "verdict"), [(4, "stable"), (5.5, "overloaded")])
def test_pools_to_choose_from_are_judged_together(rate, verdict):
    pools = {"Own": 3, "Flex": {"units": 2, "overtaking": False}}
    ward = network({"uses": {"one_of": ["Own", "Flex"]}}, rate, pools=pools)
    loads = found(ward)
    assert [loads[name].verdict for name in pools] == [verdict] * 2
    assert not loads["Own"].carried.is_exact
    assert f"Own and Flex together have a load of {rate / 5:g}." in says(ward)
    assert f"Bottleneck: Own and Flex, at load {rate / 5:g}." in says(ward)


@pytest.mark.parametrize(
    ("split", "load"), [(3, 0.75), ("job.items", 0.875), ("2 + poisson(mean=job.items)", 1.375)]
)
def test_parts_count_by_their_mean_number(split, load):
    source = {"attributes": {"items": "discrete([3, 5], [0.75, 0.25])"}, "split": split}
    stations, joins = {"Pack": {"service": 2}}, {"Gather": {"to": "Pack"}}
    loads = found(network({"to": "Gather"}, 0.25, source, stations, joins=joins))
    assert loads["Desk"].carried == pytest.approx((load, load))
    assert loads["Pack"].carried.high == pytest.approx(0.5)


def test_parts_are_not_taken_to_be_like_their_wholes():
    source = {"attributes": {"items": "discrete([1, 9], [0.5, 0.5])"}, "split": "job.items"}
    assert not found(network({"service": "job.items"}, 0.01, source))["Desk"].carried.is_known


def assembly(frames, wheels, **keys):
    return Network(
        classes={"frame": {}, "wheel": {}},
        sources={
            "Frames": frames | {"class": "frame", "to": "Kit"},
            "Wheels": wheels | {"class": "wheel", "to": "Kit"},
        },
        joins={"Kit": {"takes": {"frame": 1, "wheel": 2}, "to": "Build"} | keys},
        stations={"Build": {"service": 0.5}},
    )


@pytest.mark.parametrize(
    ("frames", "wheels", "keys", "verdict", "build"),
    [
        ({"rate": 1}, {"rate": 3}, {}, "overloaded", (0.5, 0.5)),
        ({"rate": 1}, {"rate": 2}, {}, "overloaded", (0.5, 0.5)),
        ({"interarrival": 1}, {"interarrival": 0.5}, {}, "unknown", (0.5, 0.5)),
        ({"rate": 1}, {"rate": 1.8}, {"capacity": 4}, "stable", (0, 0.45)),
        ({"rate": 1}, {"rate": 3}, {"capacity": {"wheel": 4}}, "stable", (0, 0.5)),
        ({"rate": 1}, {"rate": 1}, {"capacity": {"wheel": 4}}, "overloaded", (0, 0.25)),
    ],
)
def test_an_assembly(frames, wheels, keys, verdict, build):
    loads = found(assembly(frames, wheels, **keys))
    assert (loads["Kit"].verdict, loads["Build"].carried) == (verdict, pytest.approx(build))


def test_parts_that_pile_up_have_no_steady_state():
    model = assembly({"rate": 1}, {"rate": 2})
    assert "with Kit overloaded it has no steady state" in says(model)
    with pytest.raises(sojourn.NoAnswerError, match=r"Kit.*drift apart.*Give it a capacity"):
        sojourn.run(model, jobs=1)


def test_closed_jobs_can_leave_ever_more_work_behind():
    desk = {"timeout": WASTED, "on_timeout": "Desk", "to": "Desk", "initial": 5}
    assert found(Network(stations={"Desk": {"service": ONE} | desk}))["Desk"].verdict == "unknown"


def test_a_day_has_its_own_slots_and_stops():
    slots = {"count": "timetable([10, 30, 99], every=10)", "every": 10}
    assert found(network({"slots": slots}, 1, {"until": 20}))["Desk"].carried == (0.5, 0.5)
    stop = {"every": 100, "first": 30, "repair": 40}
    assert found(network({"breakdown": stop}, 0.5, {"until": 20}))["Desk"].carried == (0.5, 0.5)
    assert found(network({"breakdown": stop}, 0.5, {"until": 80}))["Desk"].carried == (1, INF)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("a cold start", "set-ups fall away as the queue grows. Its load is then 0.9."),
        ("slots", "The load at Desk is that on its slots."),
        ("slots that lapse", "Slots lapse while the servers are busy"),
        ("specialists", "Ranks may do worse."),
        ("a storm", "retries may keep it overloaded"),
        ("faster with more jobs", "With few jobs it does less."),
    ],
)
def test_check_says_what_a_figure_leaves_out(name, words):
    assert words in says(network(*DESKS[name][:2]))


def test_a_bound_that_only_rounding_keeps_finite_is_no_bound():
    twice = {"servers": "inf", "service": 0, "patience": 0, "uses": "P", "on_abandon": "Back"}
    stations = {
        "Twice": twice | {"to": "Back"},
        "Back": {"servers": "inf", "service": 0, "to": "Desk"},
    }
    model = network({"to": ["Twice", "Back", "exit"]}, 0.2, stations=stations, pools={"P": 1})
    assert found(model)["Desk"].carried.high == INF


WEEKDAYS = "timetable([2, 0], at=[0, 5], repeat=7)"
DAILY = {"service": 0.01, "slots": {"count": 10, "every": 1}}


@pytest.mark.parametrize("source", [{}, {"until": 14}])
@pytest.mark.parametrize("desk", [{"servers": WEEKDAYS}, {"uses": "Doctors"}])
def test_slots_on_days_with_no_staff_do_not_count(desk, source):
    model = network(DAILY | desk, 8, source, pools={"Doctors": WEEKDAYS})
    load = found(model)["Desk"]
    assert load.carried == pytest.approx((56 / 50, 56 / 50))
    assert load.verdict == "overloaded"


def test_slots_count_if_anyone_is_on_duty_for_part_of_their_period():
    mornings = {"servers": "timetable([0, 2, 0], at=[0, 0.3, 0.5], repeat=1)"}
    teams = {"servers": {"Week": {"count": WEEKDAYS}, "Cover": {"count": 1}}}
    for desk in (mornings, teams):
        assert found(network(DAILY | desk, 8))["Desk"].carried == pytest.approx((0.8, 0.8))


def test_slots_that_lapse_during_stops_are_not_called_stable():
    # Only one day in four has any use for its slots, so the station falls behind.
    desk = DAILY | {"servers": 9, "breakdown": {"every": 4, "repair": 3}}
    assert found(network(desk, 5))["Desk"].verdict == "unknown"
    assert "may fall behind" in says(network(desk, 5))


def test_slots_that_are_never_there_as_a_period_begins_are_named_as_the_cause():
    slots = {"count": "timetable([0, 10], every=5, repeat=10)", "every": 10}
    with pytest.raises(sojourn.NoAnswerError, match="no slots that it can use"):
        sojourn.solve(network({"slots": slots}))


def test_check_does_not_pass_over_unlimited_servers_that_slow_down():
    desk = {"servers": "inf", "speed": "1 / (1 + 0.5 * here.in_service)"}
    assert "unlimited servers may not keep up" in says(network(desk, 3))
    assert "may not keep up" not in says(network(desk | {"speed": 2}, 3))
