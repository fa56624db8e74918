import math
import random

import numpy as np
import pytest
from scipy import stats

import sojourn
from sojourn import (
    Event,
    InputError,
    MaxArrivals,
    MaxDepartures,
    MaxTime,
    Network,
    Simulation,
    Source,
    Station,
)
from support import model


def line(limit=0):
    return Network(
        Source("Source", interarrival=1, limit=limit, to="Queue"), Station("Queue", service=1)
    )


def pending(simulation):
    return [(event.time, event.kind, event.node) for event in simulation.pending]


def busy(simulation):
    return simulation["Source"].busy, simulation["Queue"].busy


def values(result):
    return {address: estimate.value for address, estimate in result.items()}


def test_a_new_simulation_with_no_jobs_has_ended():
    simulation = Simulation(line())
    assert (
        simulation.ended,
        simulation.pending,
        simulation.clock,
        simulation.events_processed,
    ) == (True, [], 0, 0)
    with pytest.raises(InputError, match="nothing is pending"):
        simulation.step()


def test_one_injected_job_takes_four_steps():
    simulation = Simulation(line())
    simulation.schedule(Event(0, "arrival", "Source"))
    assert not simulation.ended
    for event, busy_after, pending_after in [
        ((0, "arrival", "Source"), (1, 0), [(1, "departure", "Source")]),
        ((1, "departure", "Source"), (0, 0), [(1, "arrival", "Queue")]),
        ((1, "arrival", "Queue"), (0, 1), [(2, "departure", "Queue")]),
        ((2, "departure", "Queue"), (0, 0), []),
    ]:
        done = simulation.step()
        assert (done.time, done.kind, done.node) == event
        assert (simulation.clock, busy(simulation), pending(simulation)) == (
            event[0],
            busy_after,
            pending_after,
        )
    assert (simulation.ended, simulation.events_processed) == (True, 4)
    result = simulation.result()
    assert result.simulated_time == 2
    assert [
        result[f"{n}.{m}"].value for n in ("Source", "Queue") for m in ("arrivals", "departures")
    ] == [1] * 4


def test_criteria_can_be_asked_directly():
    network = line()
    simulation, source = Simulation(network), network["Source"]
    criteria = MaxArrivals(source, 2), MaxDepartures(source, 2), MaxTime(3)
    simulation.schedule(Event(0, "arrival", source))
    while not simulation.ended:
        simulation.step()
        assert not any(criterion(simulation) for criterion in criteria)
    simulation.schedule(Event(2, "arrival", 0))
    simulation.step()
    assert [criterion(simulation) for criterion in criteria] == [True, False, False]
    simulation.step()
    assert [criterion(simulation) for criterion in criteria] == [True, True, True]
    assert (simulation.clock, len(simulation.pending)) == (3, 1)


@pytest.mark.parametrize(
    "stop", [MaxDepartures("Source", 5), lambda simulation: simulation["Source"].departures == 5]
)
def test_a_count_cuts_in_straight_after_its_event(stop):
    simulation = Simulation(line(), stop=stop)
    for _ in range(6):
        simulation.schedule(Event(0, "arrival", "Source"))
    found = values(simulation.run())
    assert simulation.ended
    assert [found[f"{n}.{m}"] for n in ("Source", "Queue") for m in ("arrivals", "departures")] == [
        6,
        5,
        4,
        3,
    ]


def test_max_time_runs_the_events_at_that_time_as_stop_does():
    simulation = Simulation(line(50), stop=[MaxTime(5)])
    assert values(simulation.run()) == values(
        sojourn.run(line(50), replications=1, stop={"time": 5})
    )
    assert (simulation["Queue"].arrivals, simulation["Queue"].departures) == (5, 4)
    between = Simulation(line(50), stop=MaxTime(5.5))
    between.run()
    assert MaxTime(5.5)(between)


def test_events_compare_by_time():
    early, late, also_late = (
        Event(1, "departure", "B"),
        Event(2, "arrival", "A"),
        Event(2, "available", "C"),
    )
    assert early < late <= also_late <= late > early
    assert sorted([late, early]) == [early, late]


def test_a_node_shows_its_live_state():
    simulation = Simulation(
        Network(Station("Desk", capacity=2, service=2, unavailable=3, initial=2))
    )
    desk = simulation["Desk"]

    def state():
        return (
            desk.busy,
            desk.unavailable,
            desk.jobs,
            desk.is_full,
            desk.can_serve,
            desk.has_waiting,
        )

    simulation.run(until=1)
    assert (state(), simulation.queue("Desk"), desk.busy_time) == (
        (1, 0, 2, True, False, True),
        ["#2"],
        1,
    )
    simulation.step()
    assert (state(), pending(simulation)) == (
        (0, 1, 1, False, False, True),
        [(5, "available", "Desk")],
    )
    result = simulation.run()
    assert (state(), simulation.clock, result.simulated_time) == (
        (0, 0, 0, False, True, False),
        10,
        7,
    )
    assert (
        desk.arrivals,
        desk.departures,
        desk.jobs_max,
        desk.busy_time,
        desk.last_event_time,
    ) == (2, 2, 2, 4, 7)


def test_every_kind_of_event_is_shown():
    simulation = Simulation(
        model("""
        variables: {level: 0}
        controls: [{every: 30, delay: 1, assign: {level: 0}}]
        sources:
          In: {times: [0, 0, 0], to: Desk}
          Spare: {rate: "level * timetable([1, 2], every=5)", until: 10, to: Desk}
        stations:
          Desk:
            servers: timetable([1, 2], every=30)
            service: 20
            patience: 1
            unavailable: 1
            discipline: round_robin(quantum=5)
            breakdown: {uptime: 17, repair: 2}
          Oven:
            initial: 1
            slots: {count: 1, every: 10}
            servers: 1
            batch: {min: 2, max_wait: 3}
            setup: 1
            service: 20
            timeout: 15
            breakdown: {every: 25, repair: 1}
        run: {until: 40}
        """)
    )
    kinds = set()
    while not simulation.ended:
        event = simulation.pending[0]
        assert simulation.step() == event
        kinds.add(event.kind)
    assert kinds == set(sojourn.EventKind)


def test_pausing_and_looking_change_no_figure():
    network = sojourn.example("emergency-department")
    paused = Simulation(network, seed=3, replication=2)
    for time in np.linspace(0, paused.plan.horizon.end, 9)[:-1]:
        paused.run(until=time)
        assert paused.clock == pytest.approx(time)
        assert paused.pending == sorted(paused.pending)
    second = sojourn.run(network, seed=3, replications=2).replication_frame().loc[2].dropna()
    found = values(paused.run())
    assert {address: found[address] for address in second.index} == pytest.approx(
        second.to_dict(), rel=1e-12
    )


class Always:
    def __init__(self, value):
        self.value = value

    def random(self):
        return self.value


@pytest.mark.parametrize(
    ("service", "quantile"),
    [
        ("exponential(mean=2)", -2 * math.log(0.9)),
        ("uniform(1, 3)", 1.2),
        ("normal(5, 1)", stats.norm(5, 1).ppf(0.1)),
        ("erlang(3, 6)", stats.gamma(3, scale=2).ppf(0.1)),
        ("weibull(2, 3)", stats.weibull_min(2, scale=3).ppf(0.1)),
        ("pareto(3, 2)", stats.pareto(3, scale=2).ppf(0.1)),
        ("triangular(0, 1, 4)", stats.triang(0.25, scale=4).ppf(0.1)),
        ("truncate(exponential(mean=1), low=5)", 5 - math.log(0.9)),
        ("discrete([1, 2], [0.05, 0.95])", 2),
        (stats.beta(2, 3), stats.beta(2, 3).ppf(0.1)),
        (lambda rng: 10 * rng.random(), 1),
    ],
)
def test_a_generator_with_only_random_is_sampled_by_inversion(service, quantile):
    result = Simulation(Network(Station("Desk", service=service, initial=1)), rng=Always(0.1)).run()
    assert result["Desk.response"].value == pytest.approx(quantile, rel=1e-9)
    assert result.seed is None


@pytest.mark.parametrize("make", [np.random.default_rng, random.Random])
def test_the_users_generator_feeds_every_stream(make):
    network = sojourn.example("branch")
    first, again, other = (values(Simulation(network, rng=make(seed)).run()) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize(
    ("event", "message"),
    [
        (Event(1, "arrival", "Queue"), "has passed"),
        (Event(math.nan, "arrival", "Queue"), "finite"),
        (Event("9", "arrival", "Queue"), "finite"),
        (Event(9, "departure", "Queue"), "only an arrival"),
        (Event(9, "arrival", "Quue"), "'Queue'"),
        (Event(9, "arrival", None), "no node"),
        (Event(9, "arrival", "Queue", "vip"), "no class"),
        ("arrival", "only an arrival"),
    ],
)
def test_a_bad_injection_is_refused_and_harms_nothing(event, message):
    simulation = Simulation(line(5))
    simulation.run(until=2)
    with pytest.raises(InputError, match=message):
        simulation.schedule(event)
    assert simulation.run()["Queue.departures"].value == 5


def test_an_injected_job_can_be_dropped():
    simulation = Simulation(Network(Station("Desk", capacity=1, service=5)))
    for time in (1, 2):
        simulation.schedule(Event(time, "arrival", "Desk"))
    result = simulation.run()
    assert (result["Desk.arrivals"].value, result["Desk.dropped"].value, result.events) == (1, 1, 3)


def test_an_endless_model_can_be_stepped_but_not_run_without_an_end():
    simulation = Simulation(line(None))
    assert simulation.run(until=10)["Queue.departures"].value == 9
    with pytest.raises(InputError, match="never ends"):
        simulation.run()


def test_a_simulation_cannot_be_driven_from_inside_or_after_a_failure():
    simulation = Simulation(line(2), watch=lambda happening: simulation.step())
    with pytest.raises(InputError, match="inside"):
        simulation.run()
    with pytest.raises(InputError, match="new one"):
        simulation.step()
