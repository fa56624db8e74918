"""Load-dependent stations, set-ups and machine repair by hand, and the models that just miss."""

import math

import pytest

import sojourn
from support import model

LINE = """
    classes: {a: {}, b: {}}
    sources:
      In: {rate: 0.5, class: {a: 0.5, b: 0.5}, to: Desk}
    stations:
      Desk: {service: exponential(mean=1)}
      Next: {service: exponential(mean=1)}
"""
MACHINES = """
    pools: {Fitter: 1}
    sources:
      Stock: {interarrival: 0, to: Lathes}
    stations:
      Lathes:
        servers: 2
        capacity: 2
        when_full: block
        service: 0.5
        breakdown: {uptime: 4, repair: exponential(mean=2), uses: Fitter}
"""
COLD = {"Desk.setup": "3 if server.idle_for > 0 else 0"}
PACED = {"Desk.speed": "min(here.jobs, 2)"}
TIMED = {"Desk.timeout": "exponential(mean=2)"}


def values(text, changes):
    return {address: own.value for address, own in sojourn.solve(model(text), set=changes).items()}


def test_a_fixed_speed_is_a_shorter_service():
    changes = {"Desk.service": "uniform(0, 3)", "Desk.speed": 2}
    assert values(LINE, changes) == pytest.approx(values(LINE, {"Desk.service": "uniform(0, 1.5)"}))


def test_a_speed_can_stand_for_a_second_server():
    one, two = values(LINE, PACED), values(LINE, {"Desk.servers": 2})
    assert one["Desk.response"] == pytest.approx(two["Desk.response"]) == pytest.approx(16 / 15)
    assert one["Desk.utilization"] == pytest.approx(0.4)  # it is empty for 0.6 of the time
    assert "Desk.response_p90" not in one


def test_a_speed_that_keeps_rising_is_an_infinite_server():
    found = values(LINE, {"Desk.speed": "here.jobs", "In.rate": 700})
    assert found["Desk.jobs"] == pytest.approx(700)


def test_a_closed_network_with_a_load_dependent_station():
    closed = """
        stations:
          Think: {servers: inf, service: exponential(mean=1), initial: 2, to: Cpu}
          Cpu: {service: exponential(mean=1), speed: 1 if here.jobs < 2 else 4, to: Think}
    """
    # With 0, 1 and 2 jobs at the Cpu, the weights are 1, 2 and 1/2.
    found = values(closed, {})
    assert (found["Cpu.jobs"], found["Cpu.throughput"]) == pytest.approx((6 / 7, 8 / 7))


@pytest.mark.parametrize("speed", ["1 / here.jobs", "1 if here.jobs < 1000 else 0.4"])
def test_a_queue_that_would_never_clear_has_no_steady_state(speed):
    with pytest.raises(sojourn.NoAnswerError, match="no steady state"):
        values(LINE, {"Desk.speed": speed})


def test_a_set_up_after_a_long_idle_spell_is_one_that_comes_by_chance():
    found = values(LINE, {"Desk.setup": "3 if server.idle_for > 2 else 0"})
    chance = math.exp(-1)
    idle = 0.5 / (1 + 1.5 * chance)
    assert found["Desk.setup"] == pytest.approx(0.5 * idle * chance * 3)
    assert found["Desk.wait"] == pytest.approx(1 + idle * 7.5 * chance)


def test_two_machines_and_a_fitter():
    # With 0, 1 and 2 down, the weights are 1, 1 and 1/2.
    found = values(MACHINES, {})
    assert found["Lathes.throughput"] == pytest.approx(2.4)
    assert found["Fitter.utilization"] == pytest.approx(0.6)


def test_the_wait_in_all_counts_every_station():
    assert values(LINE, {"Desk.to": "Next"})["system.wait"] == pytest.approx(2)
    assert "system.wait" not in values(LINE, {"Desk.to": "Next", "Next.capacity": 3})


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"Desk.speed": "1 + Next.jobs"}, "speed that reads anything but"),
        ({"Desk.speed": "1 + here[a].jobs"}, "speed that reads anything but"),
        ({"Desk.speed": "1 + Desk.jobs", "Desk.copies": 2}, "speed that reads anything but"),
        ({"Desk.speed": "timetable([1, 2], every=1, repeat=2)"}, "speed that reads anything but"),
        ({"Desk.speed": "here.jobs >= 2"}, "speed that is not above 0"),
        ({"Desk.service": "exponential(mean=1 / min(here.jobs, 2))"}, "a rule"),
        (PACED | {"Desk.service": 1}, "exponential service"),
        (PACED | {"Desk.service": 1, "Desk.to": "Next"}, "not exponential"),
        (PACED | {"b.priority": 1}, "same priority"),
        (PACED | {"Desk.patience": "exponential(mean=1)"}, "together with patience"),
        (PACED | {"Desk.unavailable": 0.1}, "together with unavailable"),
        (PACED | TIMED, "together with timeout"),
        (PACED | COLD, "set-ups together with a speed"),
        ({"Desk.discipline": "ps(limit=2)", "Desk.service": 1}, "exponential service"),
        ({"Desk.discipline": "ps(limit=2)", "b.priority": 1}, "same priority"),
        ({"Desk.discipline": "ps(weight=1 + (job.class == 'a'))"}, "weighted sharing"),
        (COLD | {"Desk.to": "Next"}, "set-ups at a station that sends jobs on"),
        (COLD | {"Desk.servers": 2}, "several servers"),
        (COLD | {"Desk.servers": "inf"}, "several servers"),
        (COLD | {"b.priority": 1}, "priorities"),
        (COLD | {"Desk.capacity": 5}, "capacity"),
        (COLD | {"Desk.unavailable": 0.1}, "time away"),
        (COLD | TIMED, "timeout"),
        ({"Desk.setup": "0.5 if job.class != previous.class else 0"}, "a set-up that reads"),
        ({"Desk.setup": "min(server.idle_for, 1)"}, "a set-up that reads"),
        ({"Desk.setup": "1 if 2 * server.idle_for > 1 else 0"}, "a set-up that reads"),
        ({"Desk.setup": "1 if here.waiting < 2 else 0"}, "a set-up that reads"),
        ({"Desk.timeout": 2}, "timeouts, unless"),
        (
            {"Desk.timeout": {"after": "exponential(mean=2)", "work": "continue"}},
            "timeouts, unless",
        ),
        (TIMED | {"Desk.servers": "inf"}, "timeouts, unless"),
        (TIMED | {"Desk.to": "Next"}, "timeouts at a station that sends jobs on"),
        (TIMED | {"Desk.on_timeout": "Desk"}, "try again"),
        (TIMED | {"Desk.service": 1}, "same exponential service"),
        ({"Desk.per_class.a.timeout": "exponential(mean=2)"}, "timeout that differs"),
        ({"b.priority": 1, "Desk.preempt": "resume", "Desk.on_interrupt": "lost"}, "sent away"),
        ({"Desk.slots": {"count": 2, "every": 1}}, "slots"),
        ({"Desk.copies": 2, "Desk.jockey": 2}, "jockeying"),
        ({"Desk.split": 2}, "split"),
        ({"Desk.servers": {"X": {"classes": {"a": {"speed": 2}, "b": {}}}}}, "named servers"),
        ({"Desk.breakdown": {"every": 100, "repair": 1}}, "breakdowns"),
    ],
)
def test_a_near_miss_is_refused(changes, reason):
    with pytest.raises(sojourn.NoExactMethodError, match=rf"{reason}.*use sojourn run"):
        values(LINE, changes)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"Lathes.breakdown.repair": 2}, "same exponential time"),
        ({"Lathes.breakdown.job": "finish"}, "wait for the job"),
        ({"Lathes.breakdown.job": "restart"}, "the job resumes"),
        ({"Lathes.breakdown.uptime": None, "Lathes.breakdown.every": 20}, "planned stops"),
        ({"Fitter": "timetable([1, 2], every=5, repeat=10)"}, "changes in size"),
        ({"Fitter": 3, "Lathes.breakdown.uses": {"Fitter": 2}}, "one unit at a time"),
        ({"Lathes.uses": "Fitter"}, "together with uses"),
        ({"Lathes.setup": 1}, "together with setup"),
        ({"Lathes.unavailable": 1}, "together with unavailable"),
        ({"Lathes.to": {"Lathes": 0.5, "exit": 0.5}}, "sends jobs to exit"),
        ({"Stock.interarrival": "exponential(mean=2)"}, "pools"),
    ],
)
def test_what_is_not_quite_machine_repair_is_refused(changes, reason):
    with pytest.raises(sojourn.NoExactMethodError, match=rf"{reason}.*use sojourn run"):
        values(MACHINES, changes)
