"""How much of a heavy-tailed distribution lies in values too rare for a run to have drawn."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from sojourn.model.combined import Mixture, Sum
from sojourn.model.distributions import Discrete, Distribution, Floats, Outline
from sojourn.model.foreign import Frozen

HEAVY_FROM = 1.6  # the standard deviation over the mean. Up to here, the spread between replications is enough


class Harm(NamedTuple):
    """What one value x does to a figure: it grows as x ** power up to the `knee`, and in step with x from there."""

    power: float = 1.0
    knee: float = math.inf
    most: float = math.inf  # a longer value does no more than one of this length

    def of(self, values: Floats) -> Floats:
        values = np.clip(values, 0.0, self.most)
        harm: Floats = values * np.minimum(values, self.knee) ** (self.power - 1)
        return harm

    @property
    def final_power(self) -> float:
        return 0.0 if self.most < math.inf else 1.0 if self.knee < math.inf else self.power


class Split(NamedTuple):
    """The mean harm of one draw: the part that a run surely saw, and the part that it may have missed."""

    seen: float
    unseen: float


def is_heavy(distribution: Distribution) -> bool:
    """Light tails are left alone, which also spares most runs importing SciPy."""
    shapes = (part for part in distribution.walk() if not part.parts or isinstance(part, Mixture))
    return distribution.is_random and not distribution.is_ordered and any(map(_is_widely_spread, shapes))


def _is_widely_spread(part: Distribution) -> bool:
    if part.tail_index < math.inf:
        return True
    mean, square = part.moment(1), part.moment(2)
    return part.low >= 0 and bool(mean and square and square > (1 + HEAVY_FROM**2) * mean * mean)


def _outline(distribution: Distribution) -> Outline:
    """Its own where it has one, and otherwise one that is rough in the middle and right in the tail."""
    if own := distribution.outline(np.empty(0)):
        return own
    if isinstance(distribution, Frozen):
        chances = 0.5 ** (np.arange(401) / 8)  # SciPy's quantiles can't be trusted much further out
        points = np.asarray(distribution.frozen.isf(np.sqrt(chances[1:] * chances[:-1])), dtype=np.float64)
        return points[np.isfinite(points)], -np.diff(chances)[np.isfinite(points)]
    parts = [Discrete(*_outline(part)) for part in distribution.parts]
    if not parts:
        return np.zeros(1), np.ones(1)  # nothing is known of a function's values
    if isinstance(distribution, Sum):
        # A sum is long when one of its terms is, so each term in turn gives its longest values.
        means = [part.mean() for part in parts]
        tops = [_longest(part, 1 / len(parts)) for part in parts]
        shifted = [points + sum(means) - mean for (points, _), mean in zip(tops, means, strict=True)]
        return np.concatenate(shifted), np.concatenate([weights for _, weights in tops])
    return distribution.with_parts(tuple(parts)).outline(np.empty(0)) or (parts[0].values, parts[0].probabilities)


def _longest(listed: Discrete, chance: float) -> Outline:
    """The longest values that together have this chance, from the top down."""
    order = np.argsort(-listed.values)
    weights = np.diff(np.minimum(listed.probabilities[order].cumsum(), chance), prepend=0.0)
    return listed.values[order][weights > 0], weights[weights > 0]


class Tail:
    """`draws` values were drawn, and none beyond `longest` could have shown its full effect."""

    def __init__(self, distribution: Distribution, draws: float, confidence: float, longest: float = math.inf) -> None:
        self.distribution = distribution
        self._run = draws, confidence, longest
        self.points, self.weights = _outline(distribution)
        # All the draws fall short of this value no more often than an interval may fall short of the truth.
        chance = min(math.log(2 / (1 - confidence)) / max(draws, 1.0), 0.5)
        self.reached = min(float(_longest(Discrete(self.points, self.weights), chance)[0][-1]), longest)

    def overlapping(self, others: int, rate: float) -> Tail:
        """Of the time for which one value and so many others are all under way, if values start at this rate."""
        if not others:
            return self
        points, weights = _longest(Discrete(self.points, self.weights), 1.0)
        beyond = weights.cumsum()
        # The number under way that will outlast a given time is Poisson, with this mean.
        lasting = np.maximum(rate * ((weights * points).cumsum() - points * beyond), 1e-300)
        chances = beyond * np.exp(np.minimum(others * np.log(lasting) - math.lgamma(others + 1), 0.0))
        return Tail(Discrete(np.append(points, 0.0), np.diff(chances, prepend=0.0, append=1.0)), *self._run)

    def split(self, harm: Harm) -> Split:
        with np.errstate(over="ignore"):
            seen, whole = (float(harm.of(np.minimum(self.points, x)) @ self.weights) for x in (self.reached, math.inf))
        power = harm.final_power
        if power >= self.distribution.tail_index:
            whole = math.inf
        elif power == harm.power and power in (1, 2):
            whole = max(whole, self.distribution.moment(int(power)) or 0.0)  # an outline stops somewhere
        return Split(seen, max(whole - seen, 0.0))
