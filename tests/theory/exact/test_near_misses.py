"""Models one step away from a solvable one. Each must be refused, with the step named."""

import pytest

import sojourn
from support import model

BASE = """
    classes: {a: {}, b: {}}
    sources:
      In: {rate: 0.3, class: {a: 0.5, b: 0.5}, to: First}
    stations:
      First: {service: exponential(mean=1), to: Last}
      Last: {service: exponential(mean=1)}
"""
PATIENCE = "exponential(mean=2)"
RANKED = {"b.priority": 1, "In.to": "Last"}


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"In.rate": None, "In.interarrival": "erlang(2, 3)"}, "not Poisson"),
        ({"In.rate": None, "In.interarrival": "1 + exponential(mean=3)"}, "not Poisson"),
        ({"In.rate": "timetable([0.1, 0.5], every=5, repeat=10)"}, "timetable"),
        ({"In.rate": "once(uniform(0.1, 0.5))"}, "once"),
        ({"In.batch": 2}, "batches"),
        ({"In.limit": 100}, "runs out"),
        ({"In.until": 100}, "runs out"),
        ({"In.attributes": lambda rng: {}}, "attributes"),
        ({"In.to": ["First", "Last"], "In.choose": "round_robin"}, "round_robin"),
        ({"In.to": ["First", "Last"], "In.choose": "all"}, "forks"),
        ({"Last.copies": 2, "First.choose": "shortest_queue"}, "shortest_queue"),
        (
            {"Last.copies": 2, "First.choose": "first_with_room", "a.route": ["First", "Last"]},
            "first_with_room",
        ),
        ({"First.service": 1}, "not exponential"),
        ({"First.per_class.a.service": "exponential(mean=2)"}, "differs by class"),
        (
            {"a.route": ["First", {"at": "First", "service": "exponential(mean=2)"}]},
            "differs by class or step",
        ),
        ({"b.priority": 1}, "priorities"),
        ({"First.capacity": 5}, "capacity"),
        ({"First.patience": PATIENCE}, "patience"),
        ({"First.balk": {2: 0.5}}, "balk"),
        ({"First.unavailable": 0.1}, "time away"),
        ({"Last.service": 1, "Last.to": {"Last": 0.1, "exit": 0.9}}, "not exponential"),
        ({"Last.service": 1, "Last.servers": 2}, "several servers"),
        ({"Last.service": 1, "Last.capacity": 2}, "capacity unless"),
        ({"Last.service": "sequence([1, 2])"}, "sequence"),
        ({"Last.service": lambda rng: 1.0}, "sampled"),
        ({"Last.servers": 2, "Last.unavailable": 0.1}, "time away"),
        ({"Last.capacity": 1, "Last.unavailable": 0.1}, "time away"),
        ({"Last.servers": "timetable([1, 2], every=5, repeat=10)"}, "timetable"),
        ({"Last.servers": {"A": {}, "B": {"service": 2}}}, "named servers"),
        ({"Last.patience": 2}, "patience that is not exponential"),
        ({"Last.per_class.a.patience": PATIENCE}, "patience that differs"),
        ({"Last.capacity": 3, "Last.per_class.a.capacity": 2}, "capacity that differs"),
        ({"Last.capacity": 3, "Last.when_full": "block"}, "blocking"),
        ({"Last.capacity": 3, "Last.on_drop": "First"}, "try again"),
        ({"Last.patience": PATIENCE, "Last.per_class.a.on_abandon": "First"}, "try again"),
        ({"Last.discipline": "srpt"}, "srpt"),
        ({"Last.discipline": "shortest_first"}, "shortest_first"),
        ({"Last.discipline": "round_robin(quantum=1)"}, "round_robin"),
        ({"Last.batch": {"max": 2}}, "batches"),
        ({"Last.breakdown": {"uptime": 100, "repair": 1}}, "breakdowns"),
        (RANKED | {"Last.patience": PATIENCE}, "priorities together"),
        (RANKED | {"Last.preempt": "restart"}, "pre-emption with restart"),
        (RANKED | {"Last.preempt": "resample", "Last.service": 1}, "pre-emption with resample"),
        (RANKED | {"Last.preempt": "resume", "Last.servers": 2}, "pre-emption with several"),
        (
            RANKED | {"Last.preempt": "resume", "Last.unavailable": 0.1},
            "pre-emption with time away",
        ),
        (
            RANKED | {"Last.preempt": "resume", "Last.discipline": "lifo"},
            "pre-emption with the discipline",
        ),
    ],
)
def test_a_near_miss_is_refused(changes, reason):
    with pytest.raises(sojourn.NoExactMethodError, match=rf"{reason}.*use sojourn run"):
        sojourn.solve(model(BASE), set=changes)


def test_the_model_that_they_miss_is_solved():
    assert sojourn.solve(model(BASE))["system.response"].value == pytest.approx(2 / 0.7)


def test_closed_jobs_that_can_stay_in_step_are_refused():
    in_step = """
        stations:
          Think: {servers: inf, service: 5, initial: 3, to: Cpu}
          Cpu: {discipline: ps, service: 1, to: Think}
    """
    with pytest.raises(sojourn.NoExactMethodError, match="in step"):
        sojourn.solve(model(in_step))


def test_a_population_that_chance_decides_is_refused():
    leaking = """
        stations:
          Start: {service: exponential(mean=1), initial: 3, to: {Loop: 0.5, exit: 0.5}}
          Loop: {service: exponential(mean=1), to: Loop}
    """
    with pytest.raises(sojourn.NoExactMethodError, match="trap"):
        sojourn.solve(model(leaking))
