"""A sample as a distribution of its own values, short enough for a model file."""

from __future__ import annotations

import numpy as np

from sojourn.io.tables.numbers import Floats
from sojourn.studies.fit.times import rounding
from sojourn.studies.fit.times.rounding import number, numbers

FEW_VALUES = 25
TAIL_SHARE = 0.05
LOST_VARIANCE = 0.005


def empirical(ordered: Floats, slices: int = 95) -> str:
    """A long sample is summed up by the means of equal slices, which keeps its mean.

    The last twentieth is sliced again, and so on, until the variance is kept too.
    """
    size, finer = len(ordered), slices // 4 + 2
    if not np.ptp(ordered):
        return number(ordered[0], 7)
    if size <= min(20, slices):
        return f"empirical({numbers(ordered)})"
    firsts = np.flatnonzero(np.append(True, np.diff(ordered) > 1e-9 * np.abs(ordered).max()))
    if len(firsts) <= FEW_VALUES:
        points = [number(point, 10) for point in ordered[firsts]]
        counts = np.diff(firsts, append=size).tolist()
        chances = rounding.shares(dict(zip(points, counts, strict=True)))
        return f"discrete([{', '.join(points)}], {numbers((chances[own] for own in points), 9)})"
    if size <= slices + finer:
        return f"empirical({numbers(ordered)})"
    mean, variance = ordered.mean(), ordered.var()
    totals, places = np.concatenate([[0.0], np.cumsum(ordered - mean)]), np.arange(size + 1.0)

    def sliced(top: float, share: float, count: int) -> Floats:
        cuts = (1 - top + np.linspace(0, share, count + 1)) * size
        return np.asarray(np.diff(np.interp(cuts, places, totals)) / np.diff(cuts))

    top = TAIL_SHARE
    parts = {1 - top: sliced(1, 1 - top, slices)}
    while True:
        whole = parts | {top: sliced(top, top, finer)}
        kept = sum(share * np.mean(own**2) for share, own in whole.items())
        if kept >= (1 - LOST_VARIANCE) * variance or top * size <= finer or top < 1e-5:
            break
        parts[top * (1 - TAIL_SHARE)] = sliced(top, top * (1 - TAIL_SHARE), finer)
        top *= TAIL_SHARE
    is_whole = variance > 100 and not (ordered % 1).any()
    digits = max(4, 3 + int(np.log10(max(abs(mean) / np.sqrt(variance), 1))))
    means = [(own + mean).round(0 if is_whole else 12).clip(ordered[0]) for own in whole.values()]
    lists = ", ".join(f"empirical({numbers(own, digits)})" for own in means)
    return f"mixture([{lists}], {numbers(whole, 9)})"
