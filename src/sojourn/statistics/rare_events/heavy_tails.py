"""The long values that a run may have missed, as a weighted list."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sojourn.model.distributions.base import Discrete, Distribution, Floats, Listed, Outline
from sojourn.model.distributions.composite import Mixture, Sum
from sojourn.model.distributions.user_defined import Frozen

# The standard deviation over the mean. Up to here, the spread between replications is enough.
HEAVY_FROM = 1.4


def may_surprise(distribution: Distribution) -> bool:
    """Whether it can have rare long values.

    Plain light tails are left alone, which spares importing SciPy.
    """
    return (
        distribution.is_random
        and not distribution.is_ordered
        and any(map(_is_uneven, distribution.walk()))
    )


def _is_uneven(part: Distribution) -> bool:
    if isinstance(part, Mixture | Listed) or part.tail_index < math.inf:
        return True
    mean, square = (None, None) if part.parts else (part.moment(1), part.moment(2))
    return part.low >= 0 and bool(mean and square and square > (1 + HEAVY_FROM**2) * mean * mean)


def outline(distribution: Distribution) -> Outline:
    """Its own if it has one. Otherwise one that is rough in the middle and right in the tail."""
    if own := distribution.outline(np.empty(0)):
        return own
    if isinstance(distribution, Frozen):
        chances = 0.5 ** (np.arange(401) / 8)  # SciPy's quantiles can't be trusted much further out
        points = np.asarray(
            distribution.frozen.isf(np.sqrt(chances[1:] * chances[:-1])), dtype=np.float64
        )
        return points[np.isfinite(points)], -np.diff(chances)[np.isfinite(points)]
    parts = [Discrete(*outline(part)) for part in distribution.parts]
    if not parts:
        return np.zeros(1), np.ones(1)  # nothing is known of a function's values
    if isinstance(distribution, Sum):
        # A sum is long when one of its terms is, so each term in turn gives its longest values.
        means = [part.mean() for part in parts]
        tops = [_longest(part, 1 / len(parts)) for part in parts]
        shifted = [
            points + sum(means) - mean for (points, _), mean in zip(tops, means, strict=True)
        ]
        return np.concatenate(shifted), np.concatenate([weights for _, weights in tops])
    return distribution.with_parts(tuple(parts)).outline(np.empty(0)) or (
        parts[0].values,
        parts[0].probabilities,
    )


def _longest(listed: Discrete, chance: float) -> Outline:
    """The longest values that together have this chance, from the top down."""
    order = np.argsort(-listed.values)
    weights = np.diff(np.minimum(listed.probabilities[order].cumsum(), chance), prepend=0.0)
    return listed.values[order][weights > 0], weights[weights > 0]


def surely_seen(confidence: float) -> float:
    """The expected count that is missed no more often than an interval may miss. 3.7 at 95%."""
    return math.log(2 / (1 - confidence))


class Tail(NamedTuple):
    """What a run lacks if it missed its longest values.

    It has shorter ones in their place, with negative `counts`.
    """

    values: Floats
    counts: Floats
    tail_index: float  # the order from which its moments are infinite

    @classmethod
    def of(
        cls, draws: Sequence[tuple[Distribution, float]], missed: float, longest: float = math.inf
    ) -> Tail:
        """Each distribution comes with its expected number of draws.

        Of them all, the `missed` longest give way to the next longest. A value beyond `longest`
        shows only that much of its length, however often it is drawn.
        """
        outlines = [(outline(distribution), count) for distribution, count in draws]
        values = np.concatenate([np.zeros(1), *(points for (points, _), _ in outlines)])
        counts = np.concatenate(
            [[2 * missed], *(weights * count for (_, weights), count in outlines)]
        )
        order = np.argsort(-values)
        values, counts = values[order], counts[order]
        first, both = (
            np.diff(np.minimum(counts.cumsum(), top), prepend=0.0) for top in (missed, 2 * missed)
        )
        cut = counts * (values > longest)
        values = np.concatenate([values, np.minimum(values, longest)])
        counts = np.concatenate([cut, 2 * first - both - cut])
        index = min(
            (distribution.tail_index for distribution, count in draws if count), default=math.inf
        )
        return cls(values[counts != 0], counts[counts != 0], index)

    def plus(self, other: Tail) -> Tail:
        """What a run lacks if it missed both."""
        values, counts = (np.concatenate(pair) for pair in zip(self[:2], other[:2], strict=True))
        return Tail(values, counts, min(self.tail_index, other.tail_index))

    def total(self, most: float = math.inf, power: float = 0.0, knee: float = math.inf) -> float:
        """The sum of each value times its `power`, a factor that levels off at the `knee`.

        None counts past `most`.
        """
        if most == math.inf and self.tail_index <= 1 + power * (knee == math.inf):
            return math.inf
        values = np.clip(self.values, 0.0, min(most, 1e100))
        levelled = values / np.hypot(1.0, values / max(knee, 1e-100))
        harms = values * levelled**power
        found = float(harms @ self.counts)
        return found if found > 1e-9 * float(harms @ np.abs(self.counts)) else 0.0
