"""Wherever it can change who is served, a start is chosen after the instant's arrivals."""

import pytest
from engine.rules.by_hand import assert_figures, served

from sojourn import Event, Network, Simulation, Source, Station
from support import model

either_ties = pytest.mark.parametrize("ties", ["upstream_first", "departures_first"])


def two_classes(routine, urgent, stations, ties="upstream_first", urgent_to="A", more=""):
    return f"""
        classes: {{urgent: {{priority: 1}}, routine: {{priority: 2}}}}
        sources:
          Routine: {{times: {routine}, class: routine, to: A}}
          Urgent: {{times: {urgent}, class: urgent, to: {urgent_to}}}
        stations: {{{stations}}}
        run: {{ties: {ties}}}
        {more}"""


def one_class(times, keys, ties="upstream_first"):
    source = f"sources: {{In: {{times: {times}, to: A}}}}"
    return f"{source}\nstations: {{A: {{{keys}}}}}\nrun: {{ties: {ties}}}"


@either_ties
@pytest.mark.parametrize(
    "keys", ["", "preempt: restart", "discipline: 'round_robin(quantum=5)'", "servers: {Ann: {}}"]
)
def test_the_urgent_job_goes_first(ties, keys):
    text = two_classes([0], [0, 5], f"A: {{service: 5, {keys}}}", ties)
    assert_figures(text, {"A[urgent].wait": 0, "A[routine].wait": 10, "A.waited_fraction": 1 / 3})


@either_ties
@pytest.mark.parametrize(
    ("discipline", "starts"),
    [("shortest_first", [2, 0, 1]), ("srpt", [2, 0, 1]), ("lifo", [2, 0, 1]), ("fifo", [0, 3, 4])],
)
def test_a_discipline_chooses_among_all_of_the_instants_jobs(ties, discipline, starts):
    text = one_class([0, 0, 1], f"service: 'sequence([3, 1, 1])', discipline: {discipline}", ties)
    assert [start for start, _ in served(text)] == starts


@either_ties
def test_a_batch_takes_the_jobs_that_come_as_its_server_is_freed(ties):
    text = one_class([0, 1, 5, 5], "service: 5, batch: {max: 3}", ties)
    assert served(text) == [(0, 5), (5, 10), (5, 10), (5, 10)]


@pytest.mark.parametrize(
    "keys",
    ["servers: 'timetable([0, 1], every=5)'", "initial: {routine: 1}, unavailable: 3"],
    ids=["shift", "return"],
)
def test_a_server_that_comes_on_sees_the_instants_arrivals(keys):
    assert_figures(two_classes([1], [5], f"A: {{service: 2, {keys}}}"), {"A[urgent].wait": 0})


@either_ties
def test_freed_units_go_to_the_best_job_at_any_station(ties):
    stations = "A: {service: 5, uses: P}, B: {service: 5, uses: P}"
    text = two_classes([0], [0, 5], stations, ties, "B", "pools: {P: 1}")
    assert_figures(text, {"B.wait": 0, "A.wait": 10})


def test_a_repaired_servers_job_competes_for_its_units():
    breakdown = "{uptime: 'sequence([2, 99])', repair: 1}"
    stations = f"A: {{service: 5, servers: 1, uses: P, breakdown: {breakdown}}}, "
    text = two_classes(
        [0], [3], stations + "B: {service: 4, uses: P}", urgent_to="B", more="pools: {P: 1}"
    )
    assert (served(text, "B"), served(text)) == ([(3, 7)], [(0, 10)])


@either_ties
@pytest.mark.parametrize("gate", ["", "discipline: lifo", "uses: P, servers: 1"])
def test_jobs_from_services_of_no_length_are_seen(ties, gate):
    stations = f"A: {{service: 5}}, Gate: {{service: 0, to: A, {gate}}}"
    text = two_classes([1], [1, 1], stations, ties, "Gate", "pools: {P: 1}")
    assert_figures(text, {"A[urgent].wait": 2.5, "A[routine].wait": 10})
    assert_figures(text.replace("service: 5", "service: 5, batch: {max: 3}"), {"A.busy_time": 5})


def test_starts_come_before_patience_runs_out():
    text = two_classes([0], [0], "A: {service: 5, patience: 0}")
    assert_figures(text, {"A[urgent].abandoned": 0, "A[routine].abandoned": 1})
    assert_figures(
        one_class([0, 1, 5], "service: 5, batch: {max: 2}, patience: 4"), {"A.abandoned": 0}
    )


@either_ties
def test_balking_is_judged_after_the_starts(ties):
    text = two_classes([0], [0], "A: {service: 5, balk: {0: 1}}", ties)
    assert_figures(
        text, {"A[urgent].balked": 0, "A[routine].balked": 1, "A.arrivals": 1, "A.jobs_max": 1}
    )
    # Three start together. Of the rest, the first two find fewer than two waiting.
    text = one_class([0] * 7, "service: 5, batch: {max: 3}, balk: {2: 1}", ties)
    assert_figures(
        text, {"A.balked": 2, "A.arrivals": 5, "A.jobs_max": 5, "A.waited_fraction": 0.4}
    )


def test_a_job_that_balks_is_seen_where_it_is_sent():
    stations = (
        "A: {service: 5}, B: {service: 9, initial: {routine: 1}, balk: {0: 1}, on_abandon: A}"
    )
    assert_figures(
        two_classes([1], [1], stations, urgent_to="B"), {"A[urgent].wait": 0, "A[routine].wait": 5}
    )


def test_where_arrivals_cannot_matter_a_server_takes_its_next_job_at_once():
    # At 5 Bob finishes and Ann comes back. The class that never comes here doesn't change that.
    servers = "servers: {Ann: {service: 1}, Bob: {service: 5}}, unavailable: 'sequence([4, 0, 0])'"
    text = two_classes([0, 0, 2], [0], f"A: {{{servers}}}, B: {{service: 1}}", urgent_to="B")
    assert served(text, columns=("server",)) == [("Ann",), ("Bob",), ("Bob",)]


def test_a_function_orders_all_of_the_instants_jobs():
    desk = Station("A", service=1, discipline=lambda job, network: -job.number)
    starts = []

    def watch(happening):
        if happening.kind == "start":
            starts.append(happening.job)

    Simulation(Network(Source("In", times=[0, 0, 0], to="A"), desk), seed=1, watch=watch).run()
    assert starts == ["#3", "#2", "#1"]


def test_injected_jobs_start_in_the_step_of_the_last_arrival():
    simulation = Simulation(
        model(two_classes([9], [9], "A: {service: 2}, B: {service: 2}")), seed=1
    )
    for job_class in ("routine", "urgent"):
        simulation.schedule(Event(1, "arrival", "B", job_class))
    simulation.step()
    assert (simulation["B"].busy, simulation.queue("B")) == (0, ["#1"])
    simulation.step()
    assert (simulation["B"].busy, simulation.queue("B")) == (1, ["#1"])


def test_a_function_does_not_take_a_server_for_free_while_a_job_waits_for_its_start():
    line = Network(
        Source(
            "In",
            times=[5],
            to=["A", "B"],
            choose=lambda job, network: "A" if network["A"].can_serve else "B",
        ),
        Station("A", service=5, initial=2, discipline="shortest_first"),
        Station("B", service=5),
    )
    assert Simulation(line, seed=1, ties="departures_first").run()["B.arrivals"].value == 1
