"""An objective that jumps with a metric has no slope to give it an interval."""

import pytest

import sojourn
from support import model

# The mean wait is 1.
HALF_BUSY = """
parameters: {n: 1}
sources: {S: {rate: 0.5, to: A}}
stations: {A: {service: exponential(mean=1), servers: n}}
run: {warmup: 100, until: 1100}
"""


@pytest.mark.parametrize(
    ("objective", "ends"),
    [
        ("n + 10 * (A.wait > 1)", (1, 11)),
        ("ceil(A.wait)", (1, 2)),
        ("5 if A.wait < 100 else 9", (5, 5)),
    ],
)
def test_the_interval_holds_both_sides_of_a_jump_that_is_in_doubt(objective, ends):
    question = {"vary": {"n": [1]}, "minimize": objective}
    [outcome] = sojourn.optimize(model(HALF_BUSY), budget=2e5, seed=1, jobs=1, **question).settings
    assert (outcome.objective.low, outcome.objective.high) == ends
