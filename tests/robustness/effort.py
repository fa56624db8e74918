"""How hard these tests try.

A quick, fixed share runs by default. SOJOURN_FUZZ=50 tries fifty times as many inputs, and
different ones each time. Any value above 1 also runs the cases that take seconds each.
"""

import os

import pytest

EFFORT = int(os.environ.get("SOJOURN_FUZZ", "1"))
slow = pytest.mark.skipif(EFFORT == 1, reason="it is slow, and runs with SOJOURN_FUZZ=2")


def cases(by_name, quick):
    """Parameters, of which only those whose names pass `quick` run by default."""
    return [
        pytest.param(*values, id=name, marks=() if quick(name) else slow)
        for name, values in by_name.items()
    ]
