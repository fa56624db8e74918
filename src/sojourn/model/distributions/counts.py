"""Distributions of whole numbers. Each value takes one base variate, so runs stay paired."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from sojourn import limits
from sojourn.errors import InputError, plain
from sojourn.model.distributions.base import Constant, Distribution, DrawState, Floats, Outline
from sojourn.model.expressions.signatures import function

MOST_VALUES_OUTLINED = 200_000
_SDS, _MARGIN = 10, 40  # past this far from the mean, the chances together are below 1e-20


class Tabulated(Distribution, ABC):
    """One whose likely values are few enough to list, and which is drawn by inversion."""

    @abstractmethod
    def mean_and_variance(self) -> tuple[float, float]:
        """By formula."""

    @abstractmethod
    def ratios(self, values: Floats) -> Floats:
        """The chance of each value, over that of the one below it."""

    @property
    def is_random(self) -> bool:
        return True

    def draw(self, dice: DrawState, count: int) -> Floats:
        values, _, edges = _table(self)
        return values[np.searchsorted(edges, np.asarray(dice.rng.random(count)), side="right")]

    def exact_times(self) -> Floats:
        return np.ones(1)

    def outline(self, breaks: Floats) -> Outline:
        return _table(self)[:2]

    def moment(self, order: int) -> float:
        mean, variance = self.mean_and_variance()
        return mean if order == 1 else variance + mean**2


@lru_cache(maxsize=64)
def _table(distribution: Tabulated) -> tuple[Floats, Floats, Floats]:
    """The likely values, their chances, and the running total of all but the last chance."""
    mean, variance = distribution.mean_and_variance()
    reach = _SDS * math.sqrt(variance) + _MARGIN
    values = np.arange(
        max(math.floor(mean - reach), 0), min(math.ceil(mean + reach), distribution.high) + 1.0
    )
    logarithms = np.append(0.0, np.cumsum(np.log(distribution.ratios(values[1:]))))
    with np.errstate(under="ignore"):
        chances = np.exp(logarithms - logarithms.max())
        chances /= chances.sum()
    return values, chances, np.cumsum(chances[:-1])


def _require_range(name: str, value: float, least: float) -> None:
    if not least <= value <= limits.LARGEST_COUNT:
        raise InputError(
            f"{name} is {plain(value)}, but it must be from {least:g} to {limits.LARGEST_COUNT:,}."
        )


@dataclass(frozen=True)
class Binomial(Tabulated):
    """The successes in `trials` tries, each with this chance."""

    trials: float
    chance: float

    @property
    def high(self) -> float:
        return self.trials

    def mean_and_variance(self) -> tuple[float, float]:
        return self.trials * self.chance, self.trials * self.chance * (1 - self.chance)

    def ratios(self, values: Floats) -> Floats:
        return (self.trials + 1 - values) / values * (self.chance / (1 - self.chance))


@function
def binomial(n: float, p: float) -> Distribution:
    """How many of `n` succeed, if each does with probability `p`."""
    _require_range("n", n, 0)
    if abs(n - round(n)) > 1e-9:
        raise InputError(f"n is {plain(n, 12)}, but it must be a whole number.")
    if not 0 <= p <= 1 + 1e-12:
        raise InputError(f"p is {plain(p)}, but a probability lies between 0 and 1.")
    trials = float(round(n))
    if p >= 1 or trials == 0:
        return Constant(trials)
    return Binomial(trials, p) if p >= 1 / limits.LARGEST_NUMBER else Constant(0.0)


@dataclass(frozen=True)
class Poisson(Tabulated):
    """The events in a span in which this many are expected."""

    expected: float

    def mean_and_variance(self) -> tuple[float, float]:
        return self.expected, self.expected

    def ratios(self, values: Floats) -> Floats:
        return self.expected / values


@function
def poisson(mean: float) -> Distribution:
    """A count from 0, whose variance is its mean."""
    _require_range("mean", mean, 0)
    return Poisson(mean) if mean >= 1 / limits.LARGEST_NUMBER else Constant(0.0)


@dataclass(frozen=True)
class Geometric(Distribution):
    """The tries up to and including the first success, of which this many are expected."""

    expected: float

    @property
    def _rate(self) -> float:
        """That of the exponential whose whole part is the number of failures."""
        return math.log1p(1 / (self.expected - 1))

    @property
    def low(self) -> float:
        return 1.0

    @property
    def is_random(self) -> bool:
        return True

    def draw(self, dice: DrawState, count: int) -> Floats:
        values: Floats = np.floor(dice.rng.standard_exponential(count) / self._rate) + 1
        return values

    def exact_times(self) -> Floats:
        return np.ones(1)

    def outline(self, breaks: Floats) -> Outline | None:
        count = math.ceil(46 / self._rate)  # the chance of more is below 1e-20
        if count > MOST_VALUES_OUTLINED:
            return None
        failures = np.arange(float(count))
        return failures + 1, np.exp(-self._rate * failures) / self.expected

    def moment(self, order: int) -> float:
        return self.expected if order == 1 else self.expected * (2 * self.expected - 1)


@function
def geometric(mean: float) -> Distribution:
    """A count from 1, which stops at each value with probability 1 / mean."""
    _require_range("mean", mean, 1)
    return Geometric(mean) if mean > 1 else Constant(1.0)
