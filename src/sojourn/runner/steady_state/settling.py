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
LEAST_CORRELATION = 0.25  # under which a series has no slow part worth looking for
BLOCKS = 25  # of intervals, in which a slow part shows better
MEMORIES_DISCARDED = 10
# Of a total, whose parts have each had their ten. It remembers for as long as a crowd takes to pass
# through them all. It is smooth too, so its own transient is plain to see, and is cut anyway.
MEMORIES_OF_A_TOTAL = 3
STRAY = 5  # standard deviations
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
    # How many times longer they must be to outlast their memories. None if one of them drifts.
    shortfall: float | None
    level: Floats  # in the last quarter
    # The last quarter over the second: 7/3 for a straight line from 0, and 1 when settled.
    growth: Floats
    all_rise: NDArray[np.bool_]  # in every replication


def _in_blocks(series: Floats, block: int) -> Floats:
    """The sums of so many intervals. Any that are left over are the first."""
    usable = series[:, -(series.shape[1] // block * block) :]
    sums: Floats = usable.reshape(len(series), -1, block, series.shape[2]).sum(2)
    return sums


def _swings(series: Floats) -> Floats:
    """From each replication's own mean, since once() may give each a steady state of its own."""
    swings: Floats = series - series.mean(1, keepdims=True)
    return swings


def _correlation(series: Floats) -> Floats:
    """Between neighbouring intervals."""
    swings = _swings(series)
    together = (swings[:, 1:] * swings[:, :-1]).mean((0, 1))
    correlation: Floats = together / np.maximum((swings**2).mean((0, 1)), 1e-300)
    return correlation


def memory(series: Floats, block: int) -> Floats:
    """In intervals: how long a swing takes to fade to 1/e, judged from neighbouring blocks."""
    blocks = _in_blocks(series, block)
    count = blocks.shape[1]
    # Measuring from a short series' own mean hides some of the correlation.
    correlation = (count * _correlation(blocks) + 1) / (count - 1)
    # What the means over neighbouring blocks have, where swings fade exponentially.
    memories = np.geomspace(0.01, 100, 80)
    faded = np.expm1(-1 / memories)
    expected = faded**2 / (2 * (1 / memories + faded))
    found: Floats = block * np.interp(correlation, expected, memories)
    return found


def _transient(series: Floats, level: Floats) -> NDArray[np.intp]:
    """The cut that `mser` makes, where it removes a real difference.

    On a settled series the rule still cuts somewhere, by chance, and a large model has many series.
    """
    count, intervals, _ = series.shape
    quarter, averaged = intervals // 4, series.mean(0)
    usual = series[:, 2 * quarter :]
    # Replications that keep in step vary more in their average than their own swings suggest.
    variance = np.maximum(usual.mean(0).var(0), (_swings(usual) ** 2).mean((0, 1)) / count)
    spread = np.maximum(STRAY * np.sqrt(variance), NEGLIGIBLE * level)
    early = series[:, :quarter] - usual.mean((0, 1))
    strays = np.abs(early.mean(0)) > spread
    # One replication's bad spell, after the series had been back to normal, is not the start's.
    is_shared = np.abs(early.sum(0) - early.max(0)) > count * spread
    strays &= is_shared | np.logical_and.accumulate(strays)
    plainly_off = np.where(strays.any(0), quarter - strays[::-1].argmax(0), 0)
    cut: NDArray[np.intp] = np.minimum(mser(averaged), 3 * plainly_off)
    return cut


def settling(
    series: Floats, origins: Floats | float = 0.0, is_total: NDArray[np.bool_] | bool = False
) -> Settling:
    """A series has settled if it forgets quickly, and its second quarter is like its later half.

    `origins` are the values that each is measured from. Beside those, small swings don't matter.
    `is_total` marks those that only add others up.
    """
    quarter = series.shape[1] // 4
    late, second, last = series[:, quarter:], series[:, quarter : 2 * quarter], series[:, -quarter:]
    level = np.abs(late.mean((0, 1)))
    swing = np.sqrt((_swings(late) ** 2).mean((0, 1)))
    moves = swing > NEGLIGIBLE * np.maximum(level, np.abs(origins))
    correlation = np.where(moves, _correlation(late), 0.0)
    memories = np.where(is_total, MEMORIES_OF_A_TOTAL, MEMORIES_DISCARDED)
    # A small correlation of one interval with the next is about half the memory, in intervals.
    brief = 2 * correlation.clip(0.0, MOST_CORRELATION)
    slow = np.maximum(memory(late, 1), memory(late, max(late.shape[1] // BLOCKS, 1)))
    # A total that is still filling up seems to remember for ever. The test for a drift sees that
    # start plainly, so a total's memories may reach into the second quarter.
    room = np.where(is_total, 3 * quarter // 2, quarter)
    slow = np.where(is_total, np.minimum(slow, room), slow)
    forgetting = memories * np.where(correlation > LEAST_CORRELATION, slow, 0.0)
    forgets = (correlation < MOST_CORRELATION) | (forgetting <= room)
    drifts = _differ(second, series[:, 2 * quarter :], level)
    forgotten = np.maximum(memories * brief, np.minimum(forgetting, room))
    warmup = max(2 * int(_transient(series, level).max()), int(np.ceil(forgotten.max())), 1)
    return Settling(
        settled=forgets & ~drifts,
        warmup=warmup,
        shortfall=None if drifts.any() else float((forgetting / room)[~forgets].max(initial=0.0)),
        level=last.mean((0, 1)),
        growth=last.mean((0, 1)) / np.maximum(second.mean((0, 1)), 1e-300),
        all_rise=(last.mean(1) > second.mean(1)).all(0),
    )


def relative_variance(amounts: Floats, pers: Floats, block: int) -> Floats:
    """Of each ratio over one interval, allowing for correlation within blocks of intervals."""
    x, y = _in_blocks(amounts, block), _in_blocks(pers, block)
    totals = y.sum(1, keepdims=True)
    residuals = x - y * x.sum(1, keepdims=True) / np.where(totals > 0, totals, 1)
    mean = x.mean((0, 1))
    variance: Floats = residuals.var(1, ddof=1).mean(0) * block / np.where(mean != 0, mean, 1) ** 2
    return variance
