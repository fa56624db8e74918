"""Reads a pilot's time series: has each one settled, how soon, and how long does it remember?

Series are arrays of replication x interval x quantity.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sojourn.model.distributions.base import Floats
from sojourn.statistics.student import t_factor

MOST_CORRELATION = 0.5  # between neighbouring intervals
MEMORIES_DISCARDED = 10
NEGLIGIBLE = 1e-3  # of a series' own level
FALSE_ALARMS = 0.01  # for all series together


def mser(averaged: Floats) -> NDArray[np.intp]:
    """The marginal standard error rule: for each series, how many of its first points to discard.

    It keeps the tail whose variance, divided by its length, is least. Only the first half is
    searched, because a short tail can have a small variance by luck.
    """
    backwards = (averaged - averaged[-1])[::-1]
    kept = np.arange(1, len(averaged) + 1)[:, None]
    squares = (backwards**2).cumsum(0) - backwards.cumsum(0) ** 2 / kept
    best: NDArray[np.intp] = (squares / kept**2)[::-1][: len(averaged) // 2 + 1].argmin(0)
    return best


def _differ(first: Floats, second: Floats, level: Floats) -> NDArray[np.bool_]:
    """Whether two stretches differ by more than chance and by enough to matter."""
    gaps = first.mean(1) - second.mean(1)
    count, quantities = gaps.shape
    factor = t_factor(1 - FALSE_ALARMS / quantities, count - 1)
    noise = factor * gaps.std(0, ddof=1) / np.sqrt(count)
    differ: NDArray[np.bool_] = np.abs(gaps.mean(0)) > np.maximum(noise, NEGLIGIBLE * level)
    return differ


@dataclass(frozen=True)
class Settling:
    """What the series show. Each array has one entry for each quantity."""

    settled: NDArray[np.bool_]
    warmup: int  # intervals, enough for every series
    level: Floats  # in the last quarter
    # The last quarter over the second: 7/3 for a straight line from 0, and 1 when settled.
    growth: Floats
    all_rise: NDArray[np.bool_]  # in every replication


def settling(series: Floats, origins: Floats | float = 0.0) -> Settling:
    """A series has settled if it forgets quickly, and its second quarter is like its later half.

    `origins` are the values that each is measured from. Beside those, small swings don't matter.
    """
    quarter = series.shape[1] // 4
    late, second, last = series[:, quarter:], series[:, quarter : 2 * quarter], series[:, -quarter:]
    level = np.abs(late.mean((0, 1)))
    # Each replication is measured from its own mean, since once() may give each a steady state of
    # its own.
    swings = late - late.mean(1, keepdims=True)
    variance = (swings**2).mean((0, 1))
    moves = np.sqrt(variance) > NEGLIGIBLE * np.maximum(level, np.abs(origins))
    correlation = np.where(
        moves, (swings[:, 1:] * swings[:, :-1]).mean((0, 1)) / np.where(moves, variance, 1), 0.0
    )
    settled = (correlation < MOST_CORRELATION) & ~_differ(second, series[:, 2 * quarter :], level)
    # On a settled series the rule still cuts somewhere, by chance. Only a cut that removes a real
    # difference counts.
    averaged = series.mean(0)
    spread = np.maximum(5 * averaged[2 * quarter :].std(0), NEGLIGIBLE * level)
    strays = np.abs(averaged[:quarter] - averaged[2 * quarter :].mean(0)) > spread
    transient = np.where(strays.any(0), mser(averaged), 0)
    plainly_off = np.where(strays.any(0), quarter - strays[::-1].argmax(0), 0)
    transient = np.minimum(transient, 3 * plainly_off)
    # An interval's correlation with the next is about half the queue's memory, in intervals.
    memory = 2 * max(float(correlation.max()), 0.0)
    warmup = max(2 * int(transient.max()), int(np.ceil(MEMORIES_DISCARDED * memory)), 1)
    growth = last.mean((0, 1)) / np.maximum(second.mean((0, 1)), 1e-300)
    return Settling(
        settled, warmup, last.mean((0, 1)), growth, (last.mean(1) > second.mean(1)).all(0)
    )


def relative_variance(amounts: Floats, pers: Floats, block: int) -> Floats:
    """Of each ratio over one interval, allowing for correlation within blocks of intervals."""
    usable = amounts.shape[1] // block * block
    x, y = (
        part[:, -usable:].reshape(len(part), -1, block, part.shape[2]).sum(2)
        for part in (amounts, pers)
    )
    totals = y.sum(1, keepdims=True)
    residuals = x - y * x.sum(1, keepdims=True) / np.where(totals > 0, totals, 1)
    mean = x.mean((0, 1))
    variance: Floats = residuals.var(1, ddof=1).mean(0) * block / np.where(mean != 0, mean, 1) ** 2
    return variance
