"""The keys for operations, alone and in company: a simulation bears out each load and verdict.

Each model is run just inside the highest rate that is called stable, and just beyond the lowest
that is called overloaded. SOJOURN_MODELS=1000 tries more combinations.
"""

import os
import random

import pytest

import sojourn
from sojourn import Network
from sojourn.model.planning.validation import validate
from sojourn.model.timetable import long_run_mean
from sojourn.theory.loads.long_run import loads

MODELS = int(os.environ.get("SOJOURN_MODELS", "15"))
JOBS, MARGIN = 8000, 1.12  # in a replication; and how far from each limit it is run
SLOWEST, FASTEST = 0.05, 20.0
FAILS = {"uptime": "exponential(mean=6)", "repair": "exponential(mean=1)"}
PLANNED = {"every": 10, "repair": 1.5}
CHANGEOVER = "0.8 if job.class != previous.class else 0"
WASTED = {"after": 2, "work": "continue"}
RETRY = [{"if": "job.visits < 2", "to": "Orbit"}, {"to": "lost"}]
SKILLS = {
    "X": {"classes": {"a": {"speed": 2}, "b": {"rank": 2}}},
    "Y": {"classes": {"b": {"speed": 1.5}, "a": {"rank": 2, "speed": 0.5}}},
}

# Each changes station A, or the source. True where the two limits should be the same.
KEYS = {
    "speed": (True, {"speed": 1.7}),
    "speed by load": (True, {"servers": 3, "speed": "1 / (1 + 0.2 * here.in_service)"}),
    "speed by timetable": (False, {"speed": "timetable([1, 2], every=3, repeat=6)"}),
    "service by size": (True, {"service": "job.size * uniform(0, 1)"}),
    "skills": (False, {"servers": SKILLS}),
    "overflow": (True, {"servers": {"X": {}, "Y": {"classes": {"a": {"after": 3}, "b": {}}}}}),
    "set-up": (True, {"setup": "uniform(0, 0.6)"}),
    "set-up on coming round": (True, {"setup": 0.6, "to": {"A": 0.6, "B": 0.4}}),
    "changeover": (True, {"setup": CHANGEOVER}),
    "changeover by size": (True, {"setup": "0.5 * (job.size != previous.size)", "servers": 2}),
    "changeover, lifo": (True, {"setup": CHANGEOVER, "discipline": "lifo"}),
    "campaigns": (False, {"setup": CHANGEOVER, "discipline": "least(job.class != previous.class)"}),
    "cold start": (True, {"setup": "2 if server.idle_for > 0.1 else 0"}),
    "planned stop": (True, {"breakdown": PLANNED}),
    "planned stop that waits": (True, {"breakdown": PLANNED | {"job": "finish"}}),
    "failure that waits": (False, {"breakdown": FAILS | {"job": "finish"}}),
    "wear that waits": (False, {"breakdown": FAILS | {"job": "finish", "clock": "busy"}}),
    "two failures": (False, {"breakdown": [FAILS, FAILS | {"repair": 0.5}]}),
    "planned and wear": (True, {"breakdown": [PLANNED, FAILS | {"clock": "busy"}]}),
    "planned and failure": (False, {"breakdown": [PLANNED, FAILS]}),
    "crew": (True, {"servers": 5, "breakdown": FAILS | {"uses": "Crew"}}),
    "crew, fixed repair": (
        False,
        {"servers": 3, "breakdown": FAILS | {"repair": 1, "uses": "Crew"}},
    ),
    "crew for planned stops": (False, {"servers": 2, "breakdown": PLANNED | {"uses": "Crew"}}),
    "crew for wear": (
        False,
        {"servers": 3, "breakdown": FAILS | {"clock": "busy", "uses": "Crew"}},
    ),
    "slots": (True, {"servers": "inf", "slots": {"count": 3, "every": 2}}),
    "slots and a server": (False, {"servers": 1, "slots": {"count": 3, "every": 2}}),
    "slots by timetable": (
        True,
        {
            "servers": "inf",
            "slots": {"count": "timetable([3, 0], at=[0, 2], repeat=3)", "every": 1},
        },
    ),
    "timer": (True, {"batch": {"min": 3, "max_wait": 1}}),
    "like with like": (True, {"batch": {"max": 3, "same": ["job.class"]}}),
    "like sizes": (True, {"batch": {"min": 2, "max": 3, "same": ["job.size"]}}),
    "longest": (True, {"batch": {"max": 3, "time": "longest"}}),
    "split": (True, {"source": {"split": "job.size"}}),
    "split later": (True, {"split": 3}),
    "one of": (True, {"servers": "inf", "uses": {"one_of": ["Crew", "Staff"]}}),
    "wasted work": (True, {"timeout": WASTED}),
    "wasted work, retried": (False, {"timeout": WASTED, "on_timeout": RETRY}),
    "timeout": (True, {"timeout": "exponential(mean=3)"}),
    "sent away": (False, {"breakdown": FAILS, "on_interrupt": "B"}),
    "limited sharing": (True, {"servers": 3, "discipline": "ps(limit=2)"}),
    "weights": (True, {"servers": 2, "discipline": "ps(weight=job.size)"}),
    "jockeying": (True, {"copies": 2, "jockey": 2}),
}
# Older keys, which bear on what the newer ones do.
COMPANY = [
    {"servers": 2},
    {"per_class": {"a": {"priority": -1}}},
    {"per_class": {"a": {"priority": -1}}, "preempt": "resume"},
    {"per_class": {"a": {"service": 0.2}}},
    {"unavailable": 0.3},
    {"to": {"A": 0.3, "B": 0.7}},
    {"discipline": "round_robin(quantum=0.5)"},
    {"servers": "timetable([3, 1], every=4, repeat=8)"},
    {"servers": "timetable([3, 1], every=4, repeat=8)", "shift_end": "resume"},
    {"uses": "Staff"},
    {"uses": "Crew"},
    {"copies": 2, "source": {"choose": "shortest_queue"}},
    {"discipline": "shortest_first"},
    {"source": {"batch": 2}},
    {"per_class": {"a": {"patience": 2}}},
    {"service": "uniform(0.2, 1)", "breakdown": FAILS | {"job": "restart"}},
]


def built(changes, rate):
    keys = {key: value for change in changes for key, value in change.items()}
    source = {"rate": rate, "class": {"a": 0.4, "b": 0.6}, "to": "A"} | keys.pop("source", {})
    return Network(
        classes={"a": {}, "b": {}},
        sources={"In": source | {"attributes": {"size": "discrete([1, 3], [0.7, 0.3])"}}},
        pools={"Crew": 1, "Staff": 3},
        stations={
            "A": {"service": "exponential(mean=0.6)", "to": "B"} | keys,
            "B": {"servers": 4, "service": 0.2},
            "Orbit": {"servers": "inf", "service": 1, "to": "A"},
        },
    )


def loads_at(changes, rate):
    return {load.name: load for load in loads(validate(built(changes, rate)))}


def last_rate(changes, holds):
    """The highest rate for whose loads this holds, within 1%. None if it never does."""
    low, high = SLOWEST, FASTEST
    if not holds(loads_at(changes, low)):
        return None
    if holds(loads_at(changes, high)):
        return high
    while high > 1.01 * low:
        middle = (low * high) ** 0.5
        low, high = (middle, high) if holds(loads_at(changes, middle)) else (low, middle)
    return low


def simulated(changes, rate):
    times = {"warmup": JOBS / rate / 2, "stop": {"time": JOBS / rate}}
    result = sojourn.run(built(changes, rate), seed=1, replications=3, jobs=1, **times)
    return {address: estimate.value for address, estimate in result.items()}


def assert_shares(changes, rate, found):
    plan, known = validate(built(changes, rate)), loads_at(changes, rate)
    station = plan.parts.nodes["A"]
    measured = {name: found[f"{name}.utilization"] for name in ("B", "Crew", "Staff")}
    # Elsewhere the load is that of full batches, of full speed, or of the time between stops.
    is_by_share = not (station.batch or station.speed or station.breakdowns or station.teams[1:])
    if is_by_share and station.discipline.limit >= station.most_servers:
        shares = sum(found.get(f"A.{own}", 0) for own in ("utilization", "setup", "unavailable"))
        scheduled = long_run_mean(station.teams[0].count) * (station.copies or 1)
        on_servers = shares * found.get("A.servers", 0) / scheduled
        measured["A"] = max(on_servers, found.get("A.slot_use", 0))
    for name, share in measured.items():
        low, high = known[name].carried
        assert 0.93 * low <= share <= 1.07 * high, (name, share, known[name].carried)


def limits_borne_out(changes):
    stable = last_rate(changes, lambda own: own["A"].verdict == own["B"].verdict == "stable")
    over = last_rate(changes, lambda own: all(x.verdict != "overloaded" for x in own.values()))
    if stable:
        found = simulated(changes, stable / MARGIN)
        assert found["A.jobs"] + found["B.jobs"] < 0.02 * JOBS
        assert_shares(changes, stable / MARGIN, found)
    if over and over < FASTEST:
        found = simulated(changes, over * MARGIN)
        # Under shortest_first the backlog is as much work, in fewer and longer jobs.
        is_sorted = built(changes, 1)["A"].discipline == "shortest_first"
        assert found["A.jobs"] + found["B.jobs"] > (0.01 if is_sorted else 0.04) * JOBS
    return stable, over


@pytest.mark.parametrize("name", KEYS)
def test_each_key(name):
    is_exact, keys = KEYS[name]
    stable, over = limits_borne_out([keys])
    assert stable and (stable == over) == is_exact


@pytest.mark.parametrize("seed", range(MODELS))
def test_keys_together(seed):
    chooser = random.Random(seed)
    while True:
        changes = [KEYS[name][1] for name in chooser.sample(sorted(KEYS), 2)]
        changes.insert(0, chooser.choice(COMPANY))
        try:
            validate(built(changes, 1))
        except sojourn.InputError:
            continue  # the keys can't be combined
        limits_borne_out(changes)
        return


@pytest.mark.parametrize("room", [{}, {"capacity": {"wheel": 6}}])
def test_the_scarcest_class_sets_an_assembly_s_pace(room):
    network = Network(
        classes={"frame": {}, "wheel": {}},
        sources={
            "Frames": {"rate": 1, "class": "frame", "to": "Kit"},
            "Wheels": {"rate": 2.6, "class": "wheel", "to": "Kit"},
        },
        joins={"Kit": {"takes": {"frame": 1, "wheel": 2}, "to": "Build"} | room},
        stations={"Build": {"service": 0.5}},
    )
    build, kit = loads(validate(network))
    result = sojourn.run(network, seed=1, replications=3, stop={"time": 4000}, jobs=1)
    assert result["Build.utilization"].value == pytest.approx(build.carried.high, rel=0.04)
    assert kit.verdict == ("overloaded" if result["Kit.jobs"].value > 100 else "stable")
