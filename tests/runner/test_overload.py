"""A day whose offered load is above 1 is called overloaded."""

import re

import pytest

import sojourn
from sojourn.model.changes import changed
from sojourn.model.planning.validation import validate
from sojourn.runner.overload import load_notes
from sojourn.theory.loads.one_day import opening_loads
from support import model

DAY = """
sources: {In: {rate: 1, until: 200, %s}}
stations:
  A: {%s}
  B: {%s}
"""


def ran(network):
    return sojourn.run(network, seed=1, replications=30, jobs=1)


def overloads(network):
    notes = load_notes(validate(network), ran(network))
    assert all(note.is_overload and note.startswith(note.subject) for note in notes)
    return {note.subject: float(re.search(r"\(\D*([\d.]+)", note)[1]) for note in notes}


def kinds(network):
    return [note.kind for note in load_notes(validate(network), ran(network))]


def test_the_branch_with_one_teller():
    branch = sojourn.example("branch")
    assert overloads(branch) == {}
    short = changed(branch, {"tellers": 1})
    assert overloads(short) == {"Tellers": 2.25} and kinds(short) == ["overloaded"]


def test_a_station_that_loses_what_it_cannot_serve_has_no_growing_queue():
    shedding = model(DAY % ("to: A", "service: 1.5, patience: 1", "service: 1"))
    assert kinds(shedding) == ["sheds_load"]


@pytest.mark.parametrize(
    ("way", "first", "second", "loads"),
    [
        # B gets a job every 1.5, and then every 3.
        ("to: A", "service: 1.5, to: B", "service: 3", {"A": 1.5, "B": 2}),
        ("to: A", "service: 3, to: B", "service: 2", {"A": 3}),
        ("to: A", "service: 2, discipline: ps", "service: 1", {"A": 2}),
        ("to: A", "service: 1.5, patience: 1", "service: 1", {"A": 1.5}),
        ("to: A", "service: 0.99, to: B", "service: 3, batch: {max: 4}", {}),
        # Only the run can tell how much gets past A.
        ("to: A", "service: 3, capacity: 1, to: B", "service: 2", {"A": 3}),
        ("to: A", "service: 0.25, capacity: 1, to: B", "service: 2", {"B": 1.6}),
        ("to: A", "service: 0.25, capacity: 1, to: B", "service: 2, patience: 1", {"B": 1.6}),
        ("to: [A, B], choose: shortest_queue", "service: 3", "service: 3", {"A": 1.5, "B": 1.5}),
        ("to: [A, B], choose: shortest_queue", "service: 1.5", "service: 1.5", {}),
        ("to: A", "service: 'once(uniform(0.9, 2.1))'", "service: 1", {"A": 1.5}),
    ],
)
def test_each_station_that_is_offered_too_much_is_named(way, first, second, loads):
    assert overloads(model(DAY % (way, first, second))) == pytest.approx(loads, rel=0.08)


def test_a_pool_and_a_function_of_the_user_s():
    pooled = model(DAY % ("to: A", "service: 3, uses: Staff", "service: 1") + "pools: {Staff: 2}")
    assert overloads(pooled) == {"Staff": 1.5}
    own = sojourn.Network(
        sojourn.Source("In", rate=1, until=200, to="A"), sojourn.Station("A", service=lambda rng: 2)
    )
    assert overloads(own) == pytest.approx({"A": 2}, rel=0.05)


LATE = "servers: inf, service: 'uniform(0, 1000)', to: B"
FAILING = "service: 'exponential(mean=0.8)', breakdown: {%s}"


@pytest.mark.parametrize(
    ("first", "second", "name", "peak"),
    [
        ("servers: 250, service: 'normal(800, 30)'", "service: 1", "A", 200 / 250),
        (LATE, "service: 2", "B", 200 * 2 / 1000),
        (LATE, "service: 4", "B", 200 * 4 / 1000),
        (
            "servers: inf, service: 300, to: B",
            "service: 1, servers: 'timetable([0, 2], at=[0, 300])'",
            "B",
            0.5,
        ),
        (FAILING % "uptime: 1000, repair: 1000", "service: 1", "A", 0.8),
        (FAILING % "uptime: 'exponential(mean=1e5)', repair: 5e4", "service: 1", "A", 0.8),
        (FAILING % "uptime: 330, repair: 3000, clock: busy", "service: 1", "A", 0.8),
    ],
)
def test_a_day_that_its_servers_keep_up_with_is_not_overloaded(first, second, name, peak):
    network = model(DAY % ("to: A", first, second))
    load = next(load for load in opening_loads(validate(network)).loads if load.name == name)
    assert (
        load.carried.low - 1e-9 <= peak <= load.carried.high + 1e-9 and load.verdict != "overloaded"
    )
    assert overloads(network) == {}


@pytest.mark.parametrize(
    ("first", "second", "name"),
    [
        ("servers: 50, service: 800", "service: 1", "A"),
        (LATE, "service: 10", "B"),
        (FAILING % "uptime: 20, repair: 1000", "service: 1", "A"),
        ("service: 'pareto(1.8, 1)'", "service: 1", "A"),
    ],
)
def test_long_times_hide_no_true_overload(first, second, name):
    assert list(overloads(model(DAY % ("to: A", first, second)))) == [name]


@pytest.mark.parametrize(
    "station", ["servers: 100, service: 240", FAILING % "uptime: 1000, repair: 1000"]
)
def test_a_run_that_ends_before_an_overload_shows_is_not_called_overloaded(station):
    network = model(
        f"sources: {{In: {{rate: 1, to: A}}}}\nstations: {{A: {{{station}}}}}\nrun: {{until: 30}}"
    )
    notes = " ".join(ran(network).notes)
    assert "overloaded" not in notes and "A can't keep up in the long run" in notes


def test_a_sweep_marks_only_the_points_where_jobs_wait():
    network = model("sources: {In: {rate: 1, until: 10, to: A}}\nstations: {A: {service: 240}}")
    swept = sojourn.sweep(
        network, vary={"A.servers": [2, 20, 100]}, seed=1, replications=10, jobs=1
    )
    assert [point.status for point in swept.points] == ["overloaded", "ok", "ok"]
