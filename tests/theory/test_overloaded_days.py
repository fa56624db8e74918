"""A day whose offered load is above 1 is called overloaded."""

import re

import pytest

import sojourn
from sojourn.experiments.stability import growing_queues, load_remarks
from sojourn.model.changes import changed
from sojourn.model.validated import validate
from support import model

DAY = """
sources: {In: {rate: 1, until: 200, %s}}
stations:
  A: {%s}
  B: {%s}
"""


def overloads(network):
    result = sojourn.run(network, seed=1, replications=30, jobs=1)
    found = (re.match(r"(\w+) is overloaded \(\D*([\d.]+)", note) for note in load_remarks(validate(network), result))
    return {match[1]: float(match[2]) for match in found}


def test_the_branch_with_one_teller():
    branch = sojourn.example("branch")
    assert overloads(branch) == {} and growing_queues(validate(branch)) == []
    short = changed(branch, {"tellers": 1})
    assert overloads(short) == {"Tellers": 2.25} and len(growing_queues(validate(short))) == 1


@pytest.mark.parametrize(
    ("way", "first", "second", "loads"),
    [
        ("to: A", "service: 1.5, to: B", "service: 3", {"A": 1.5, "B": 3}),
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
    own = sojourn.Network(sojourn.Source("In", rate=1, until=200, to="A"), sojourn.Station("A", service=lambda rng: 2))
    assert overloads(own) == pytest.approx({"A": 2}, rel=0.05)
