"""A per_run expression, on columns of each replication's own metrics."""

import numpy as np
import pytest
from model.expressions.live_terms import term

from sojourn import InputError
from sojourn.model.expressions.live.replications import over_replications
from sojourn.model.expressions.live.terms import Reads

NAN = np.nan
COLUMNS = {
    "Desk.jobs": [0, 2, 4],
    "Desk[vip].wait_p99.5": [NAN, 1, 3],
    "Front desk.wait": [5, 6, 7],
    "system.late": [1, 0, 1],
}


def values(text, where=None):
    tree = term(text, Reads.METRIC, wage="10", vip="3")
    return over_replications(tree, lambda metric: np.array(COLUMNS[str(metric)]), 3, where)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("wage", [10, 10, 10]),
        ("wage * late + node('Front desk').wait", [15, 6, 17]),
        ("Desk[vip].wait_p99.5 > 2 min", [NAN, 0, 1]),
        ("not Desk[vip].wait_p99.5", [NAN, 0, 0]),
        ("max(Desk[vip].wait_p99.5, 2)", [NAN, 2, 3]),
        ("1 if Desk[vip].wait_p99.5 else 2", [NAN, 1, 1]),
        ("Desk[vip].wait_p99.5 if Desk.jobs else -1", [-1, 1, 3]),
        ("Desk.jobs and 8 / Desk.jobs > 3", [0, 1, 0]),
        ("late or Desk[vip].wait_p99.5", [1, 1, 1]),
    ],
)
def test_a_replication_has_no_value_only_if_an_input_that_it_needs_has_none(text, expected):
    np.testing.assert_equal(values(text), expected)


def test_a_division_by_zero_is_an_error_unless_the_replication_is_left_out():
    with pytest.raises(InputError, match="divides by zero"):
        values("8 / Desk.jobs")
    np.testing.assert_equal(values("8 / Desk.jobs", np.array([False, True, True])), [NAN, 4, 2])
