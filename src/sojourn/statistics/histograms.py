"""Histograms for groups of replications: of times, and of the number of jobs present."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sojourn.model.distributions.base import Discrete, Floats
from sojourn.statistics.intervals import Estimate, as_estimates, bounds, lopsided
from sojourn.statistics.moments import Moments
from sojourn.statistics.student import t_factor

# The bins in use, in order, and their weights. A negative bin mirrors the positive one.
Sparse = tuple[NDArray[np.int32], Floats]
MOST_LEVELS = 1000


def merged(pieces: Iterable[Sparse]) -> Sparse:
    """The sum of histograms."""
    listed = [piece for piece in pieces if piece[0].size]
    if len(listed) < 2:
        return listed[0] if listed else (np.empty(0, np.int32), np.empty(0))
    indices, weights = (np.concatenate(column) for column in zip(*listed, strict=True))
    firsts = [index for own, _ in listed for index in own[:2].tolist()]
    if min(firsts) < 0:
        distinct, places = np.unique(indices, return_inverse=True)
        return distinct, np.bincount(places, weights).astype(np.float64, copy=False)
    # Bin 0 holds the zeros, far below the others. Counting it apart keeps the dense range short.
    shift = min(filter(None, firsts), default=1) - 1
    places = np.maximum(indices, shift, dtype=np.intp)
    places -= shift
    dense = np.bincount(places, weights).astype(np.float64, copy=False)
    used = (dense != 0).nonzero()[0]
    bins = (used + shift).astype(np.int32)
    if dense[0]:
        bins[0] = 0
    return bins, dense[used]


def with_signs(from_zero: Sparse, sizes_below: Sparse) -> Sparse:
    """One histogram, from that of the values from 0 up and that of the others' sizes."""
    indices, weights = sizes_below
    return np.append(-indices[::-1], from_zero[0]), np.append(weights[::-1], from_zero[1])


def binned(values: Floats) -> Sparse:
    """The histogram of some values, in the bins that the engine uses."""
    bins = (np.abs(values).view(np.int64) >> 44) * np.sign(values).astype(np.int64)
    indices, counts = np.unique(bins, return_counts=True)
    return indices.astype(np.int32), counts.astype(np.float64)


def _roundest(low: float, high: float) -> float:
    """The number with the fewest digits in a bin, so that exactly 3 or 0.3 is reported as such."""
    middle = (low + high) / 2
    candidates = (float(f"{middle:.{digits}g}") for digits in range(1, 5))
    return next((number for number in candidates if low <= number < high), middle)


class Durations:
    """Waits, responses or a measure's values, in bins at most 0.4% wide.

    With no `longest`, it is read from the last bin.
    """

    def __init__(
        self,
        groups: list[Sparse],
        scale: float,
        longest: float | None,
        is_random: bool,
        confidence: float,
        replications: int = 0,
    ) -> None:
        self.groups = groups
        self.scale = scale
        self.is_random = is_random
        self.confidence = confidence
        self.replications = replications
        self.longest = self._of_bin(-1) if longest is None else longest

    def _of_bin(self, place: int) -> float:
        indices = self._pooled[0]
        return self._typical(int(indices[place])) if indices.size else 0.0

    def _typical(self, index: int) -> float:
        return math.copysign(_roundest(*self.edges(abs(index))), index) if index else 0.0

    @property
    def shortest(self) -> float:
        """The lowest value, to within its bin."""
        return min(self._of_bin(0), self.longest)

    @cached_property
    def _pooled(self) -> Sparse:
        indices, weights = merged(self.groups)
        return indices, weights.cumsum()

    @cached_property
    def _sizes(self) -> Floats:
        return np.array([weights.sum() for _, weights in self.groups])

    @cached_property
    def count(self) -> float:
        """How many jobs were timed."""
        return float(self._sizes.sum())

    def edges(self, index: int) -> tuple[float, float]:
        """Where a bin begins and ends, in the model's unit of time."""
        if index == 0:
            return 0.0, 0.0
        if index < 0:
            low, high = self.edges(-index)
            return -high, -low
        low, high = (
            math.ldexp(1 + (each & 255) / 256, (each >> 8) - 1023) / self.scale
            for each in (index, index + 1)
        )
        return low, high

    def _bins(self, shares: Floats | float) -> NDArray[np.int32]:
        indices, running = self._pooled
        ranks = np.ceil(shares * running[-1] * (1 - 1e-13))
        bins: NDArray[np.int32] = indices.take(running.searchsorted(ranks), mode="clip")
        return bins

    def _value(self, index: int) -> float:
        if index == self._pooled[0][-1]:
            return self.longest
        return self._typical(index)

    def percentiles(
        self, percents: list[float], missing: list[float] | float = 0.0
    ) -> list[Estimate]:
        """An interval inverts the one for the share of jobs up to the value (Woodruff's method).

        `missing` is the share of the jobs that may belong beyond each percentile, although the run
        had them below it.
        """
        if not self.count:
            return [Estimate(None)] * len(percents)
        shares, observed = np.array(percents) / 100, int(np.count_nonzero(self._sizes))
        indices = self._bins(shares)
        values = [self._value(index) for index in indices.tolist()]
        if observed < 2:
            return [Estimate(value) for value in values]
        if not self.is_random or len(self._pooled[0]) == 1:
            return [Estimate(value, value, value) for value in values]
        # Where many jobs share one value, the spread just below it tells whether the percentile
        # could be lower.
        squares = (self._residuals(np.array([indices - 1, indices])) ** 2).sum(0).max(0)
        error = np.sqrt(squares * len(self.groups) / (len(self.groups) - 1)) / self.count
        independent = np.sqrt(shares * (1 - shares) / self.count)
        half = t_factor(self.confidence, observed - 1) * np.maximum(error, independent)
        # The tail's share is skewed like any other amount, and a run that saw too little of it has
        # too small a spread.
        reach = lopsided(1 - shares, half, 1.0) + missing
        lows, highs = self._bins(np.array([shares - half, shares + reach])).tolist()
        return [
            Estimate(
                value,
                min(self.edges(low)[0], value),
                max(min(self.edges(high)[1], self.longest), value),
            )
            for value, low, high in zip(values, lows, highs, strict=True)
        ]

    def _residuals(self, lasts: NDArray[np.int32]) -> Floats:
        """By group: how many more values it has up to each of these bins than its size suggests."""
        counts = np.zeros((len(self.groups), *lasts.shape))
        for row, (indices, weights) in enumerate(self.groups):
            running = np.concatenate(([0.0], weights)).cumsum()
            counts[row] = running[indices.searchsorted(lasts, "right")]
        residuals: Floats = counts - np.multiply.outer(self._sizes, counts.sum(0) / self.count)
        return residuals

    def influence(self, percent: float) -> tuple[Floats, float]:
        """How hard each group pulls the percentile down, and the width of the bin that it is in."""
        index = self._bins(percent / 100)
        low, high = self.edges(int(index))
        return self._residuals(index), high - low

    def groups_beyond(self, percent: float) -> int:
        """How many groups had a job in the tail beyond this percentile."""
        index = self._bins(percent / 100)
        return sum(bool(indices.size and indices[-1] >= index) for indices, _ in self.groups)

    def distribution(self) -> Discrete:
        """The times as a distribution, each at the top of its bin."""
        indices, weights = merged(self.groups)
        tops = np.array([self.edges(index)[1] for index in indices.tolist()])
        return Discrete(tops, weights / self.count)

    def outline(self, points: int = 200) -> list[float]:
        """Evenly spaced percentiles from 0 to 100: enough to draw the distribution."""
        if not self.count:
            return []
        return list(map(self._value, self._bins(np.arange(points + 1) / points).tolist()))


def chance_of_more(
    groups: list[Sparse], confidence: float, burst: float, room: float
) -> dict[int, Estimate]:
    """For each n, the share of the time with more than n jobs. A very long range is thinned."""
    pooled = merged(groups)[0]
    if not pooled.size:
        return {}
    first, last = max(int(pooled[0]) - 1, 0) if pooled[-1] > MOST_LEVELS else 0, int(pooled[-1])
    levels = np.linspace(first, last, min(last - first + 1, MOST_LEVELS)).round().astype(int)
    more, spans = np.zeros((2, len(groups), len(levels)))
    for row, (indices, weights) in enumerate(groups):
        tails = np.append(weights[::-1].cumsum()[::-1], 0.0)
        more[row], spans[row] = tails[np.searchsorted(indices, levels, side="right")], tails[0]
    bursts = np.where(levels < room, burst, 0.0)
    ends = bounds(Moments.of(more, spans), confidence, np.ones(len(levels), bool), bursts, bursts)
    return dict(zip(levels.tolist(), as_estimates(*ends), strict=True))
