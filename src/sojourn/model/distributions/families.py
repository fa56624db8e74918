"""The standard families of distributions.

Below each class is the function by which a model asks for it.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from sojourn import limits
from sojourn.errors import InputError, plain
from sojourn.model.distributions.base import (
    Constant,
    Continuous,
    Distribution,
    DrawState,
    Floats,
    Outline,
)
from sojourn.model.distributions.per_replication import mapped
from sojourn.model.expressions.signatures import function

FARTHEST_TAIL = 1e100  # times a distribution's scale


def _special() -> Any:
    """SciPy's special functions, imported late because they would double a small run's time."""
    import scipy.special

    return scipy.special


def _floats(values: Any) -> Floats:
    return np.asarray(values, dtype=np.float64)


def _tail_power(bases: Floats, exponent: float) -> Floats:
    """A heavy tail is cut where no clock could reach, so that nothing later can overflow."""
    with np.errstate(over="ignore"):
        return np.minimum(bases**exponent, FARTHEST_TAIL)


def require_positive(**arguments: float) -> None:
    """Refuses any that is not above 0, or is too tiny to divide by, under its name."""
    for name, value in arguments.items():
        if not value > 0:
            raise InputError(f"{name} is {plain(value)}, but it must be above 0.")
        if value < 1 / limits.LARGEST_NUMBER:
            raise InputError(
                f"{name} is {value:g}, but it must be at least {1 / limits.LARGEST_NUMBER:g}."
            )


def require_order(**bounds: float) -> None:
    """Refuses bounds that don't rise in the order given, under their names."""
    for (lower, low), (upper, high) in pairwise(bounds.items()):
        if low > high:
            raise InputError(
                f"{lower} is {plain(low)}, which is above {upper}, {plain(high)}. "
                "Swap or correct them."
            )


def _require_range(**bounds: float) -> None:
    require_order(**bounds)
    if bounds["high"] == math.inf:
        raise InputError("high is infinite, but it must be a finite number.")


def _require_spread(sd: float) -> None:
    if sd < 0:
        raise InputError(f"sd is {plain(sd)}, but it can't be negative.")


@dataclass(frozen=True)
class Exponential(Continuous):
    """Memoryless, with mean `scale`."""

    scale: float

    def draw(self, state: DrawState, count: int) -> Floats:
        values: Floats = state.rng.standard_exponential(count)
        values *= self.scale
        return values

    def survival(self, x: Floats) -> Floats:
        return np.exp(-x / self.scale)

    def beyond(self, chance: Floats) -> Floats:
        return -self.scale * np.log(chance)

    def moment(self, order: int) -> float:
        return math.factorial(order) * self.scale**order


@function
def exponential(*, mean: float | None = None, rate: float | None = None) -> Distribution:
    """say which you mean: exponential(mean=...) or exponential(rate=...)."""
    if mean is not None and rate is None:
        require_positive(mean=mean)
        return Exponential(mean)
    if rate is not None and mean is None:
        require_positive(rate=rate)
        return Exponential(1 / rate)
    raise InputError(exponential.__doc__ or "")


@dataclass(frozen=True)
class Uniform(Continuous):
    """Flat from `start` to `end`."""

    start: float
    end: float

    @property
    def low(self) -> float:
        return self.start

    @property
    def high(self) -> float:
        return self.end

    def draw(self, state: DrawState, count: int) -> Floats:
        values: Floats = state.rng.random(count)
        return values if self is UNIT_UNIFORM else self.start + (self.end - self.start) * values

    def survival(self, x: Floats) -> Floats:
        return (self.end - x) / (self.end - self.start)

    def beyond(self, chance: Floats) -> Floats:
        return self.end - (self.end - self.start) * chance

    def moment(self, order: int) -> float:
        a, b = self.start, self.end
        return (a + b) / 2 if order == 1 else (a * a + a * b + b * b) / 3


UNIT_UNIFORM = Uniform(0.0, 1.0)


@function
def uniform(low: float, high: float) -> Distribution:
    """Every value from low to high is equally likely."""
    _require_range(low=low, high=high)
    return Uniform(low, high) if low < high else Constant(low)


@dataclass(frozen=True)
class Triangular(Continuous):
    """Its density rises in a line to `mode`, and falls in a line after it."""

    start: float
    mode: float
    end: float

    @property
    def low(self) -> float:
        return self.start

    @property
    def high(self) -> float:
        return self.end

    def survival(self, x: Floats) -> Floats:
        a, m, b = self.start, self.mode, self.end
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(
                x < m, 1 - (x - a) ** 2 / ((b - a) * (m - a)), (b - x) ** 2 / ((b - a) * (b - m))
            )

    def beyond(self, chance: Floats) -> Floats:
        a, m, b = self.start, self.mode, self.end
        falling = chance * (b - a) < b - m
        return np.where(
            falling,
            b - np.sqrt(chance * (b - a) * (b - m)),
            a + np.sqrt((1 - chance) * (b - a) * (m - a)),
        )

    def outline(self, breaks: Floats) -> Outline:
        return super().outline(np.append(breaks, self.mode))

    def moment(self, order: int) -> float:
        a, m, b = self.start, self.mode, self.end
        if order == 1:
            return (a + m + b) / 3
        return (a * a + m * m + b * b + a * m + a * b + m * b) / 6


@function
def triangular(low: float, mode: float, high: float) -> Distribution:
    """From the least, the most likely and the largest value."""
    _require_range(low=low, mode=mode, high=high)
    return Triangular(low, mode, high) if low < high else Constant(low)


@dataclass(frozen=True)
class Gamma(Continuous):
    """Its mean is `shape` times `scale`."""

    shape: float
    scale: float

    def draw(self, state: DrawState, count: int) -> Floats:
        return _floats(self.scale * state.rng.standard_gamma(self.shape, count))

    def survival(self, x: Floats) -> Floats:
        return _floats(_special().gammaincc(self.shape, x / self.scale))

    def beyond(self, chance: Floats) -> Floats:
        return _floats(self.scale * _special().gammainccinv(self.shape, chance))

    def moment(self, order: int) -> float:
        return math.prod((self.shape + k) * self.scale for k in range(order))


@function
def gamma(shape: float, mean: float) -> Distribution:
    """A larger shape gives less spread, and a shape of 1 is the exponential."""
    require_positive(shape=shape, mean=mean)
    return Exponential(mean) if shape == 1 else Gamma(shape, mean / shape)


@function
def erlang(k: float, mean: float) -> Distribution:
    """The sum of k exponential phases. The mean is that of the whole sum."""
    if k < 1 or k != round(k):
        raise InputError(
            f"k is {plain(k)}, but it must be a whole number from 1. "
            "For any other shape, use gamma."
        )
    return gamma(k, mean)


@dataclass(frozen=True)
class Normal(Continuous):
    """The whole bell curve, negative values included.

    `composite.as_time` applies the rule about those.
    """

    centre: float
    sd: float

    @property
    def low(self) -> float:
        return -math.inf

    @property
    def negative_share(self) -> float:
        """The chance of a value below 0."""
        return mapped(math.erfc, self.centre / self.sd / math.sqrt(2)) / 2

    def draw(self, state: DrawState, count: int) -> Floats:
        return _floats(self.centre + self.sd * state.rng.standard_normal(count))

    def survival(self, x: Floats) -> Floats:
        return _floats(_special().ndtr((self.centre - x) / self.sd))

    def beyond(self, chance: Floats) -> Floats:
        return _floats(self.centre - self.sd * _special().ndtri(chance))

    def moment(self, order: int) -> float:
        return self.centre if order == 1 else self.centre**2 + self.sd**2


@function
def normal(mean: float, sd: float) -> Distribution:
    """The bell curve. As a time, its rare negative values are drawn again."""
    _require_spread(sd)
    return Normal(mean, sd) if sd >= 1 / limits.LARGEST_NUMBER else Constant(mean)


@dataclass(frozen=True)
class Lognormal(Continuous):
    """Its logarithm is normal."""

    logarithm: Normal

    def draw(self, state: DrawState, count: int) -> Floats:
        return np.exp(self.logarithm.draw(state, count))

    def survival(self, x: Floats) -> Floats:
        return self.logarithm.survival(np.log(x))

    def beyond(self, chance: Floats) -> Floats:
        return np.exp(self.logarithm.beyond(chance))

    def moment(self, order: int) -> float:
        return math.exp(order * self.logarithm.centre + (order * self.logarithm.sd) ** 2 / 2)


@function
def lognormal(mean: float, sd: float) -> Distribution:
    """From the mean and standard deviation of the values themselves, not of their logarithms."""
    require_positive(mean=mean)
    _require_spread(sd)
    variance = mapped(math.log1p, (sd / mean) * (sd / mean))
    if variance == 0:
        return Constant(mean)
    return Lognormal(Normal(mapped(math.log, mean) - variance / 2, mapped(math.sqrt, variance)))


@dataclass(frozen=True)
class Weibull(Continuous):
    """Its chance of exceeding x is exp(-(x / scale) ** shape)."""

    shape: float
    scale: float

    def draw(self, state: DrawState, count: int) -> Floats:
        return self.scale * _tail_power(
            _floats(state.rng.standard_exponential(count)), 1 / self.shape
        )

    def survival(self, x: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.exp(-((x / self.scale) ** self.shape))

    def beyond(self, chance: Floats) -> Floats:
        return self.scale * _tail_power(-np.log(chance), 1 / self.shape)

    def moment(self, order: int) -> float:
        growth = 1 + order / self.shape
        return self.scale**order * math.gamma(growth) if growth < 170 else math.inf


@function
def weibull(shape: float, scale: float) -> Distribution:
    """A shape above 1 suits wear, and one below 1 early failures."""
    require_positive(shape=shape, scale=scale)
    return Weibull(shape, scale)


@dataclass(frozen=True)
class Pareto(Continuous):
    """Its chance of exceeding x is (minimum / x) ** shape."""

    shape: float
    minimum: float

    @property
    def low(self) -> float:
        return self.minimum

    @property
    def tail_index(self) -> float:
        return self.shape

    def survival(self, x: Floats) -> Floats:
        return (self.minimum / x) ** self.shape

    def beyond(self, chance: Floats) -> Floats:
        return self.minimum * _tail_power(chance, -1 / self.shape)

    def moment(self, order: int) -> float:
        if self.shape <= order:
            return math.inf
        return self.shape * self.minimum**order / (self.shape - order)


@function
def pareto(shape: float, minimum: float) -> Distribution:
    """A heavy tail. Its mean is finite only for a shape above 1, and its variance above 2."""
    require_positive(shape=shape, minimum=minimum)
    return Pareto(shape, minimum)
