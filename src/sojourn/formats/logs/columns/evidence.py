"""What the values in two columns show about each other. Each test looks at a bounded sample."""

from __future__ import annotations

import numpy as np

from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.table import Flags

SAMPLED = 2000
NEARLY_ALL = 0.9
_STEPS = 86400.0, 3600.0, 1800.0, 900.0, 600.0, 300.0, 60.0, 1.0, 0.1, 0.01, 0.001


def _sampled(values: Floats) -> Floats:
    return values[:: max(len(values) // SAMPLED, 1)]


def _paired(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    first, second = _sampled(first), _sampled(second)
    both = ~np.isnan(first + second)
    return first[both], second[both]


def mostly(flags: Flags) -> bool:
    """Whether nearly all are true. Of none, that is not so."""
    return bool(flags.size and flags.mean() >= NEARLY_ALL)


def step_of(seconds: Floats) -> float:
    """The longest of a clock's usual steps that divides them all, or 0."""
    sample = _sampled(seconds)
    sample = sample[~np.isnan(sample)]
    for step in _STEPS if sample.any() else ():
        if (np.abs(sample - step * np.round(sample / step)) < min(1e-4, step / 100)).all():
            return step
    return 0.0


def are_equal(first: Floats, second: Floats) -> bool:
    """Whether two lengths of time agree row by row, as far as their rounding allows."""
    first, second = _paired(first, second)
    if not first.sum() > 0 or abs(first.sum() - second.sum()) > 0.1 * first.sum():
        return False
    # A switch stamps its events a second or two apart, and minutes may have only one decimal.
    step = min(max(step_of(first), step_of(second)), 60.0)
    slack = max(step * (2 if step == 1 else 1), 0.03 * float(first.mean()))
    return mostly(np.abs(first - second) <= slack)


def are_alike(first: Floats, second: Floats) -> bool:
    """Whether most rows are within a factor of 2, which is enough to show a unit."""
    first, second = _paired(first, second)
    both = (first > 0) & (second > 0)
    return bool(both.any() and np.mean(np.abs(np.log2(first[both] / second[both])) < 1) > 0.6)


def lies_within(part: Floats, whole: Floats) -> bool | None:
    """Whether one length is counted in another, or None if the rows can't show it.

    A part never exceeds its whole, though two separate lengths often would.
    """
    part, whole = _paired(part, whole)
    part, whole = part[(part > 0) & (whole > 0)], whole[(part > 0) & (whole > 0)]
    by_chance = np.searchsorted(np.sort(whole), part).sum() / max(len(whole), 1)
    if (seen := np.count_nonzero(part > whole)) > 0.1 * by_chance:
        return False
    return True if by_chance >= 8 + 10 * seen else None
