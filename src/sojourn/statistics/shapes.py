"""Distributions as a chart needs them: of times over jobs, and of figures over replications."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

import numpy as np

from sojourn.model.distributions.base import Floats
from sojourn.statistics.histograms import Durations, merged

MOST_BARS = 40
TAIL_LEFT_OUT = 0.005
MOST_SPREAD_BARS = 16
SPREAD_PERCENTS = (0, 5, 50, 95, 100)


def round_steps(least: Floats) -> Floats:
    """For each number, the first of 1, 2 or 5 times a power of ten that is no smaller."""
    power = 10.0 ** np.floor(np.log10(least))
    steps: Floats = (
        power * np.array([1, 2, 5, 10, 10])[np.searchsorted([1, 2, 5, 10], least / power - 1e-9)]
    )
    return steps


def rounded(values: Floats, digits: int = 6) -> Any:
    """As nested lists, without the digits that only make a file longer."""
    with np.errstate(all="ignore"):
        decimals = np.clip(np.nan_to_num(digits - 1 - np.floor(np.log10(np.abs(values)))), 0, 22)
    return (np.rint(values * 10**decimals) / 10**decimals).tolist()


def distribution(durations: Durations) -> dict[str, Any]:
    """`within[k]` is the share of jobs up to k steps from `start`. The extreme few lie beyond."""
    indices, weights = merged(durations.groups)
    bins, running = indices.tolist(), np.append(0.0, weights.cumsum()) / weights.sum()
    zeros = running[1] if bins[0] == 0 else 0.0
    last = min(int(np.searchsorted(running[1:], 1 - TAIL_LEFT_OUT * (1 - zeros))), len(bins) - 1)
    longest = durations.edges(bins[last])[1]
    lowest = min(durations.edges(bins[int(np.searchsorted(running[1:], TAIL_LEFT_OUT))])[0], 0.0)
    if longest == lowest:
        return {"step": 0.0, "within": [1.0]}
    step = float(f"{round_steps(np.array([(longest - lowest) / MOST_BARS]))[0]:.1g}")
    first = np.floor(lowest / step)

    def within(time: float) -> float:
        count = bisect_right(
            bins, time + abs(time) * 1e-12, key=lambda own: durations.edges(own)[0]
        )
        if not count:
            return 0.0
        index = bins[count - 1]
        low, high = durations.edges(index)
        # A bin with empty neighbours holds one value that many jobs share, so it is not split.
        if time >= high or {index - 1, index + 1}.isdisjoint(bins[max(count - 2, 0) : count + 1]):
            return float(running[count])
        return float(np.interp(time, [low, high], running[count - 1 : count + 1]))

    times = step * np.arange(first, np.ceil(longest / step) + 1)
    shares = rounded(np.array([within(time) for time in times]))
    return {"step": step, "within": shares, "start": float(f"{times[0]:.12g}") + 0.0}


def spreads(values: Floats) -> Iterator[tuple[int, dict[str, Any]]]:
    """For each column that varies: its index, percentiles and histogram. NaN is no value."""
    ordered = np.sort(values, axis=0)
    counts = np.count_nonzero(~np.isnan(ordered), axis=0)
    ranks = np.ceil(np.outer(SPREAD_PERCENTS, counts) / 100).astype(int).clip(1) - 1
    percentiles = np.take_along_axis(ordered, ranks, axis=0)
    varying = np.flatnonzero(percentiles[-1] - percentiles[0] > 1e-9 * np.abs(percentiles[-1]))
    ordered, percentiles = ordered[:, varying], percentiles[:, varying]
    steps = round_steps((percentiles[-1] - percentiles[0]) / MOST_SPREAD_BARS)
    is_whole = np.all(np.nan_to_num(ordered) % 1 == 0, axis=0)
    steps = np.where(is_whole, np.maximum(steps, 1), steps)
    places = np.floor(np.nan_to_num(ordered) / steps + 1e-9).astype(np.int64)
    rows = zip(
        varying.tolist(),
        rounded(percentiles.T),
        rounded(places[0] * steps, 12),
        rounded(steps),
        strict=True,
    )
    for column, (index, own, start, step) in enumerate(rows):
        bars = np.bincount(places[: counts[index], column] - places[0, column]).tolist()
        yield index, {"percentiles": own, "start": start, "step": step, "counts": bars}
