"""No setting is chosen on a figure that could be of any size."""

import math

import pytest

import sojourn
from support import model

RARE_RUSH = """
parameters: {lam: "once(discrete([0.3, 3], [0.998, 0.002]))", n: 2}
sources: {S: {rate: lam, until: 240, to: A}}
stations:
  A: {servers: n, service: exponential(mean=3)}
"""


@pytest.mark.parametrize(
    ("objective", "require"), [("n + A.wait", None), ("A.wait", None), ("n", "wait <= 10")]
)
def test_a_figure_with_no_upper_bound_decides_nothing(objective, require):
    question = {"vary": {"n": [2, 3]}, "minimize": objective, "require": require}
    optimum = sojourn.optimize(model(RARE_RUSH), budget=2e4, seed=1, jobs=1, **question)
    assert optimum.best is None and {outcome.status for outcome in optimum.settings} == {
        "unbounded"
    }
    assert require or all(outcome.objective.high == math.inf for outcome in optimum.settings)
    text = " ".join(str(optimum).split())
    assert (
        "has no upper bound" in text
        and "larger --budget" in text
        and "too close" not in text.lower()
    )
