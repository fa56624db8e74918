"""Every key that can change a load, alone and in company, against the work that a simulation does.

SOJOURN_MODELS=1000 tries more combinations.
"""

import os
import random

import pytest

import sojourn
from sojourn import Network
from sojourn.model.planning.validation import validate
from sojourn.model.timetable import long_run_mean
from sojourn.theory.loads.long_run import loads

MODELS = int(os.environ.get("SOJOURN_MODELS", "20"))
SHIFTS = "timetable([3, 1], every=4, repeat=8)"
HALF_TIME = "timetable([4, 0], every=2, repeat=4)"
FAILS = {"uptime": "exponential(mean=4)", "repair": 0.5}
UP_SHARE = 4 / 4.5
SERVICE = "exponential(mean=0.6)"

# Each changes station A, the source or the pool. True where theory should then know A's load
# exactly.
KEYS = {
    "plain": (True, {}),
    "servers": (True, {"servers": 2}),
    "copies": (True, {"copies": 2}),
    "shortest copy": (True, {"copies": 2, "source": {"choose": "shortest_queue"}}),
    "shortest of two": (False, {"source": {"to": ["A", "B"], "choose": "shortest_queue"}}),
    "skills": (True, {"servers": {"Any": {}, "Some": {"classes": ["low"]}}}),
    "arrival batch": (True, {"source": {"rate": 0.5, "batch": "discrete([1, 3], [0.5, 0.5])"}}),
    "rate timetable": (True, {"source": {"rate": "timetable([1.5, 0.5], every=3, repeat=6)"}}),
    "feedback": (True, {"to": {"A": 0.2, "B": 0.8}}),
    "becomes": (True, {"becomes": "low"}),
    "class times": (True, {"per_class": {"high": {"service": 0.2}}}),
    "capacity": (True, {"capacity": 3}),
    "no room to wait": (True, {"capacity": 1, "service": "lognormal(mean=2, sd=2)"}),
    "class capacity": (True, {"per_class": {"low": {"capacity": 2}}}),
    "capacity, fixed time": (False, {"capacity": 3, "service": 0.6}),
    "overflow": (True, {"capacity": 2, "on_drop": "B"}),
    "balk": (True, {"balk": {1: 0.3, 3: 0.9}}),
    "class balk": (True, {"per_class": {"low": {"balk": {0: 1}}}}),
    "patience": (True, {"patience": "exponential(mean=1)", "priority": 0}),
    "fixed patience": (False, {"patience": 1}),
    "retry": (False, {"patience": 1, "on_abandon": "Orbit"}),
    "some retry": (False, {"capacity": 2, "on_drop": {"Orbit": 0.5, "exit": 0.5}}),
    "blocked source": (False, {"capacity": 2, "when_full": "block"}),
    "blocked": (True, {"service": 0.3, "next": {"capacity": 1, "when_full": "block"}}),
    "time away": (True, {"unavailable": "uniform(0, 0.3)"}),
    "sharing": (True, {"discipline": "ps"}),
    "srpt": (True, {"discipline": "srpt"}),
    "turns": (True, {"discipline": "round_robin(quantum=0.5, overhead=0.05)"}),
    "preempt, resume": (True, {"preempt": "resume"}),
    "preempt, restart": (True, {"preempt": "restart"}),
    "preempt, restart, fixed time": (True, {"preempt": "restart", "service": 0.6}),
    "preempt, restart, gamma": (
        True,
        {"preempt": "restart", "service": "gamma(shape=3, mean=0.6)"},
    ),
    "preempt, restart, two servers": (False, {"preempt": "restart", "servers": 2}),
    "preempt, resample": (True, {"preempt": "resample", "service": "lognormal(mean=0.6, sd=1.5)"}),
    "breakdown": (True, {"breakdown": FAILS}),
    "breakdown when busy": (True, {"breakdown": FAILS | {"clock": "busy"}}),
    "breakdown, restart": (
        True,
        {"breakdown": FAILS | {"job": "restart"}, "service": "uniform(0.1, 1.1)"},
    ),
    "breakdown, resample": (
        True,
        {"breakdown": FAILS | {"job": "resample"}, "service": "weibull(0.6, 0.4)"},
    ),
    "both restart": (
        True,
        {"breakdown": FAILS | {"job": "restart"}, "preempt": "restart", "service": 0.5},
    ),
    "overtime": (True, {"servers": SHIFTS}),
    "overtime away": (True, {"servers": SHIFTS, "unavailable": 0.5}),
    "shift, resume": (True, {"servers": SHIFTS, "shift_end": "resume"}),
    "shift, restart": (False, {"servers": SHIFTS, "shift_end": "restart", "service": 1.2}),
    "pool": (True, {"servers": 2, "uses": {"Staff": 2}}),
    "pool's shift, restart": (
        False,
        {"servers": 2, "service": 0.6, "uses": "Staff", "shift_end": "restart", "pool": HALF_TIME},
    ),
    "acquire": (True, {"servers": 1, "acquire": "Staff", "next": {"release": "Staff"}}),
    "fork": (True, {"source": {"to": ["A", "B"], "choose": "all"}, "to": "exit"}),
}


def built(*changes):
    keys = {key: value for change in changes for key, value in change.items()}
    source = {"rate": 1, "class": {"high": 0.4, "low": 0.6}, "to": "A"} | keys.pop("source", {})
    after, units = {"service": "exponential(mean=0.4)"} | keys.pop("next", {}), keys.pop("pool", 4)
    return Network(
        classes={"high": {"priority": -1}, "low": {}},
        sources={"In": source},
        pools={"Staff": units},
        stations={
            "A": {"service": SERVICE, "to": "B"} | keys,
            "B": after,
            "Orbit": {"servers": "inf", "service": 1, "to": "A"},
        },
    )


def work_done(plan, result, name):
    """Over the capacity on the timetable, or None where the figures don't separate its parts."""
    station, present = plan.parts.nodes.get(name), result[f"{name}.servers"].value
    busy = result[f"{name}.utilization"].value * present
    if station is None:
        return busy / long_run_mean(plan.parts.pools[name])
    scheduled = sum(long_run_mean(team.count) for team in station.teams) * (station.copies or 1)
    if any(stop.clock == "always" for stop in station.breakdowns):
        return None if station.unavailable else busy / scheduled / UP_SHARE
    return (busy + result[f"{name}.unavailable"].value * present) / scheduled


def check(network, length):
    plan = validate(network)
    found = {load.name: load for load in loads(plan)}
    if any(load.verdict == "overloaded" for load in found.values()):
        return found
    stop = {"time": length, "arrivals": {"A": 50 * length}}  # a storm of retries would take long
    result = sojourn.run(network, seed=1, replications=4, warmup=200, stop=stop, jobs=1)
    if result["system.jobs"].value > 60:
        assert any(load.verdict != "stable" or load.carried.high > 0.9 for load in found.values())
        return found
    for name in ("A", "B", "Staff"):
        if (measured := work_done(plan, result, name)) is not None:
            low, high = found[name].carried
            # With skills the load is that of the busiest team, which is at least the mean.
            low *= name != "A" or len(plan.parts.nodes["A"].teams) == 1
            assert 0.96 * low <= measured <= 1.04 * high, (name, measured, found[name].carried)
    return found


@pytest.mark.parametrize("name", KEYS)
def test_each_key(name):
    is_exact, keys = KEYS[name]
    load = check(built(keys), 5000)["A"]
    assert load.carried.is_exact == is_exact and load.verdict != "overloaded"


@pytest.mark.parametrize("seed", range(MODELS))
def test_keys_together(seed):
    chooser = random.Random(seed)
    while True:
        try:
            check(built(*(KEYS[name][1] for name in chooser.sample(sorted(KEYS), 3))), 8000)
            return
        except (sojourn.InputError, sojourn.NoAnswerError):
            continue  # the keys can't be combined, or the model deadlocks
