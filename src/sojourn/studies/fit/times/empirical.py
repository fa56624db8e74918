"""A sample as a distribution of its own values, short enough for a model file."""

from __future__ import annotations

import numpy as np

from sojourn.io.tables.numbers import Floats
from sojourn.studies.fit.times import rounding
from sojourn.studies.fit.times.rounding import number, numbers

FEW_VALUES = 25
TAIL_SHARE = 0.05
LOST_VARIANCE = 0.005


def empirical(ordered: Floats, slices: int = 95, of_all: float | None = None) -> str:
    """A long sample is summed up by the means of equal slices, which keeps its mean.

    The last twentieth is sliced again, and so on, until the variance is kept too. For a part
    of a larger sample, what counts is the variance `of_all`.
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

    def keeps_variance(top: float, means: Floats) -> bool:
        lost = np.mean((ordered[-max(round(top * size), 1) :] - mean) ** 2) - np.mean(means**2)
        return bool(top * lost <= LOST_VARIANCE * (of_all or variance))

    parts, top, count = dict[float, Floats](), 1.0, slices
    while top * size > count and top > 1e-5:
        if (parts or of_all) and keeps_variance(top, sliced(top, top, count)):
            break
        parts[top * (1 - TAIL_SHARE)] = sliced(top, top * (1 - TAIL_SHARE), count)
        top, count = top * TAIL_SHARE, finer
    parts[top] = sliced(top, top, count)
    is_whole = variance > 100 and not (ordered % 1).any()
    digits = max(4, 3 + int(np.log10(max(abs(mean) / np.sqrt(variance), 1))))
    means = [(own + mean).round(0 if is_whole else 12).clip(ordered[0]) for own in parts.values()]
    lists = ", ".join(f"empirical({numbers(own, digits)})" for own in means)
    return f"mixture([{lists}], {numbers(parts, 9)})" if means[1:] else lists
