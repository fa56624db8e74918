"""Chooses the length of a timetable's intervals: the usual one, unless the log shows more."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from sojourn.formats.logs.labels import Codes
from sojourn.formats.logs.log import Log
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.times import DAY
from sojourn.studies.fit.demand.variation import (
    SIGNIFICANT,
    chance,
    day_to_day_scatter,
    is_steady,
    likelihood,
    scatter_within,
    tally,
)

USUAL_INTERVALS, MOST_INTERVALS = 16, 64  # in a stretch
FEWEST_PER_INTERVAL = 5
FEWEST_IN_A_PART = 2  # of an hour, on a usual day
LEAST_DETAIL = 0.04  # the typical change of rate within an interval that earns a finer one
MOST_SIZES = 2
_CLOCK_STEPS = 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600

EdgesOf = Callable[[float], Floats]  # a grid's edges, for a length of interval


class _Tried(NamedTuple):
    """The counts that a length of interval gives."""

    every: float
    counts: Floats
    exposure: Floats
    rates: int  # how many would be fitted
    noise: float  # the counts' variance, as a multiple of a Poisson one


def day_interval(times: Floats, day: float, edges_of: EdgesOf) -> float:
    """An hour, or a half, a quarter or a twelfth of one."""

    def tried() -> Iterator[_Tried]:
        for parts in (1, 2, 4, 12):
            edges = edges_of(step := day / 24 / parts)
            table, watched = tally(times, edges), np.diff(edges)
            counts = table.sum(axis=0)
            rates = int(counts.reshape(24, parts).any(axis=1).sum()) * parts
            if parts > 1 and counts.sum() < FEWEST_IN_A_PART * rates * table.any(axis=1).sum():
                return
            noise = day_to_day_scatter(table, watched)[0]
            yield _Tried(step, counts, watched.sum(axis=0), rates, noise)

    return _finest(tried())


def stretch_interval(log: Log, edges_of: EdgesOf) -> float:
    """A round length. Small and large jobs are counted apart, since their mix may change too."""
    times, day = log.visits.arrival[log.visits.is_entry], log.day
    usual, finest = (
        float(np.ptp(times) / np.clip(len(times) / FEWEST_PER_INTERVAL, 1, most))
        for most in (USUAL_INTERVALS, MOST_INTERVALS)
    )
    if day is not None and usual >= day / DAY:
        steps = [step * day / DAY for step in _CLOCK_STEPS]
    else:
        power = 10.0 ** math.floor(math.log10(finest))
        steps = [step * power for step in (1, 2, 5, 10, 20, 50, 100)]
    first = next((step for step in steps if step >= usual), steps[-1])
    steps = [step for step in reversed(steps) if min(finest, first) <= step <= first]

    def finest_for(kinds: list[Floats]) -> float:
        edges = edges_of(first)
        if all(
            is_steady(tally(own, edges)[0], np.diff(edges[0]), scatter_within(own, edges[0]))
            for own in kinds
        ):
            return first
        return _finest(_in_a_stretch(kinds, step, edges_of(step)) for step in steps)

    sizes = _by_size(log)
    kinds = [times[sizes == size] for size in np.flatnonzero(np.bincount(sizes))]
    return min(finest_for([times]), finest_for(kinds))


def _by_size(log: Log) -> Codes:
    """For each entry, whether its first attributes, or else its service, are above the median."""
    visits = log.visits
    sizes = np.zeros(np.count_nonzero(visits.is_entry), dtype=np.intp)
    for column in [*visits.attributes.values()][:MOST_SIZES] or [visits.service]:
        values = column[visits.is_entry]
        if (known := values[~np.isnan(values)]).size:
            either = np.random.default_rng(0).random(len(values)) < 0.5
            median = np.median(known[:: len(known) // 10_000 + 1])
            sizes = 2 * sizes + np.where(np.isnan(values), either, values > median)
    return sizes


def _in_a_stretch(kinds: list[Floats], every: float, edges: Floats) -> _Tried:
    counts = np.concatenate([tally(own, edges) for own in kinds])
    # Slow swings within an interval are what a finer one would follow, and so no noise.
    parts = np.interp(np.arange(0, edges.size - 0.9, 0.25), np.arange(edges.size), edges[0])
    scatters = np.array([scatter_within(own, parts, 2) for own in kinds])
    noise = float(scatters[:, 0] @ scatters[:, 1] / max(scatters[:, 1].sum(), 1))
    return _Tried(every, counts, np.diff(edges), counts.size, noise)


def _finest(candidates: Iterator[_Tried]) -> float:
    """A finer interval must predict arrivals better, beyond chance, and by enough to matter."""
    best = next(candidates)
    for own in candidates:
        gain = likelihood(own.counts, own.exposure) - likelihood(best.counts, best.exposure)
        more, noise = own.rates - best.rates, max(own.noise, 1.0)
        if (
            gain > 2 * more * noise
            and chance(gain / noise, more, (1.0, 0.0)) < SIGNIFICANT
            and gain - more * noise > LEAST_DETAIL**2 * own.counts.sum()
        ):
            best = own
    return best.every
