import itertools

import numpy as np
import pytest

import sojourn
from sojourn.studies.common.grid import axes_of, points_of, values_of


@pytest.mark.parametrize(
    ("written", "values"),
    [
        ("10..13", [10, 11, 12, 13]),
        ("10..15..2", [10, 12, 14]),
        (" 10 .. 14 step 2 ", [10, 12, 14]),
        ("0.1..0.7..0.1", [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]),
        ("-1..1", [-1, 0, 1]),
        ("1, 2.5,4..6", [1, 2.5, 4, 5, 6]),
        ("[1, 2]", [1, 2]),
        ("[[A, B], [B, A]]", ["[A, B]", "[B, A]"]),
        ("fifo,lifo", ["fifo", "lifo"]),
        ("uniform(1, 3), discrete([1, 2], [3, 4])", ["uniform(1, 3)", "discrete([1, 2], [3, 4])"]),
        ('empirical(file="../a,(b.csv"),2', ['empirical(file="../a,(b.csv")', 2]),
        (range(2, 5), [2, 3, 4]),
        (np.arange(2), [0, 1]),
        (7, [7]),
    ],
)
def test_values(written, values):
    found = values_of(written)
    assert found == values
    assert list(map(type, found)) == list(map(type, values))


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("20..10", "backwards"),
        ("0.5..0.9", "needs a step"),
        ("1..5..0", "above 0"),
        ("1..2..10", "fit in the range"),
        ("1..n", "plain numbers"),
        ("10-20", "two dots"),
        ("1,,2", "empty"),
        ("1,000", "Write 1000"),
        ("1,2,1.0", "twice"),
        ("uniform(1, 2", "brackets"),
        ("1..1e15", "limit of 100,000"),
        (itertools.count(), "limit of 100,000"),
        ([], "no values"),
    ],
)
def test_refusals(written, cause):
    with pytest.raises(sojourn.InputError, match=f"vary.agents: .*{cause}"):
        axes_of({"agents": written})


def test_the_last_name_changes_fastest_and_the_grid_has_a_limit():
    assert [tuple(p.values()) for p in points_of(axes_of({"a": "1,2", "b": "3,4"}))] == [
        (1, 3),
        (1, 4),
        (2, 3),
        (2, 4),
    ]
    with pytest.raises(sojourn.InputError, match="1,000,000 points"):
        points_of(axes_of({"a": "1..1000", "b": "1..1000"}))
