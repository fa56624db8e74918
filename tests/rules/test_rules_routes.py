"""Routes, classes and closed networks, worked by hand."""

import pytest

import sojourn
from support import one_run


@pytest.mark.parametrize("way_out", ["to: {A: 0.9, exit: 0.1}", "to: A, patience: 1, on_abandon: exit"])
def test_a_class_with_cycles_may_not_reach_exit(way_out):
    with pytest.raises(sojourn.InputError, match="jobs of x can reach exit"):
        one_run(f"""
            classes: {{x: {{reference: A}}}}
            stations: {{A: {{service: 2, initial: {{x: 2}}, {way_out}}}}}
            run: {{until: 10}}
            """)
