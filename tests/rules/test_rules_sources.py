"""Sources and random inputs, worked by hand."""

import pytest

from support import one_run


@pytest.mark.parametrize("gap", ["empirical([3, 3])", "uniform(3, 3)", "ceil(empirical([2.5]))"])
def test_a_distribution_with_one_outcome_is_a_constant(gap):
    figures = one_run(f"sources: {{S: {{interarrival: '{gap}', limit: 4}}}}")
    assert figures["S.last_event_time"] == 12
