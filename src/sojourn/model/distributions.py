"""The standard distributions. Each can be sampled in blocks, and knows its own moments.

Below each family's class is the function by which a model asks for it.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sojourn import limits
from sojourn.errors import InputError, plain
from sojourn.model.signatures import function

FARTHEST_TAIL = 1e100  # times a distribution's scale

Floats = NDArray[np.float64]
Outline = tuple[Floats, Floats]  # points and their weights


@dataclass(slots=True)
class Dice:
    """What one random input draws with: its generator, and how far it has read each sequence."""

    rng: Any
    positions: dict[int, int] = field(default_factory=dict)
    redraws: int = 0  # the rounds that truncations have taken


class Distribution:
    """A random time or count. Subclasses are immutable; the state of sampling lives in `Dice`."""

    def draw(self, dice: Dice, count: int) -> Floats:
        """The next values. NaN marks those past the end of a sequence."""
        raise NotImplementedError

    @property
    def low(self) -> float:
        return 0.0

    @property
    def high(self) -> float:
        return math.inf

    @property
    def parts(self) -> tuple[Distribution, ...]:
        return ()

    def with_parts(self, parts: tuple[Distribution, ...]) -> Distribution:
        return self

    def walk(self) -> Iterator[Distribution]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def exact_times(self) -> Floats:
        """The numbers in this part that a draw may hit exactly, which the clock must hold without rounding."""
        return np.empty(0)

    def outline(self, breaks: Floats) -> Outline | None:
        """A quadrature rule for the mean of any function that is smooth between `breaks`, where one is known."""
        return None

    def moment(self, order: int) -> float | None:
        """The exact first or second moment, or None where only sampling can tell."""
        outline = self.outline(np.empty(0))
        return None if outline is None else float(outline[0] ** order @ outline[1])

    @property
    def is_random(self) -> bool:
        return any(part.is_random for part in self.parts)

    @property
    def tail_index(self) -> float:
        """The order from which its moments are infinite, as far as is known."""
        return min((part.tail_index for part in self.parts), default=math.inf) if self.high == math.inf else math.inf

    @property
    def is_ordered(self) -> bool:
        """Whether it holds a sequence, so that its draws are not independent and come to an end."""
        return any(isinstance(part, Sequence) for part in self.walk())

    def mean(self) -> float:
        """The mean: exact where `moment` knows it, and otherwise from a fixed sample."""
        exact = self.moment(1)
        if exact is not None:
            return exact
        values = self.draw(Dice(np.random.default_rng(0)), 100_000)
        values = values[~np.isnan(values)]
        return float(values.mean()) if values.size else 0.0


@dataclass(frozen=True)
class Constant(Distribution):
    value: float

    def draw(self, dice: Dice, count: int) -> Floats:
        return np.full(count, self.value)

    @property
    def low(self) -> float:
        return self.value

    @property
    def high(self) -> float:
        return self.value

    def exact_times(self) -> Floats:
        return np.array([self.value])

    def outline(self, breaks: Floats) -> Outline:
        return np.array([self.value]), np.ones(1)


@dataclass(frozen=True, eq=False)
class Listed(Distribution):
    """A distribution given by a list of values."""

    values: Floats

    @property
    def low(self) -> float:
        return float(self.values.min())

    @property
    def high(self) -> float:
        return float(self.values.max())

    def exact_times(self) -> Floats:
        return self.values

    def outline(self, breaks: Floats) -> Outline:
        return self.values, np.full(self.values.size, 1 / self.values.size)


@dataclass(frozen=True, eq=False)
class Sequence(Listed):
    def draw(self, dice: Dice, count: int) -> Floats:
        start = dice.positions.get(id(self), 0)
        dice.positions[id(self)] = start + count
        values = np.full(count, np.nan)
        rest = self.values[start : start + count]
        values[: rest.size] = rest
        return values


@dataclass(frozen=True, eq=False)
class Empirical(Listed):
    def draw(self, dice: Dice, count: int) -> Floats:
        values: Floats = self.values[(dice.rng.random(count) * self.values.size).astype(np.intp)]
        return values

    @property
    def is_random(self) -> bool:
        return self.low < self.high


@dataclass(frozen=True, eq=False)
class Discrete(Listed):
    probabilities: Floats

    def draw(self, dice: Dice, count: int) -> Floats:
        return self.values[pick(self.probabilities, dice, count)]

    def outline(self, breaks: Floats) -> Outline:
        return self.values, self.probabilities

    @property
    def is_random(self) -> bool:
        return self.low < self.high


def pick(probabilities: Floats, dice: Dice, count: int) -> NDArray[np.intp]:
    """Indices drawn with these probabilities."""
    return np.searchsorted(np.cumsum(probabilities[:-1]), np.asarray(dice.rng.random(count)), side="right")


class Continuous(Distribution, ABC):
    """A distribution with a density.

    A subclass also gives `low` and `high` unless they are 0 and infinity, and `tail_index` if some moment is infinite.
    """

    @abstractmethod
    def survival(self, x: Floats) -> Floats:
        """The chance of a value above x."""

    @abstractmethod
    def beyond(self, chance: Floats) -> Floats:
        """The value that is exceeded with this chance."""

    @abstractmethod
    def moment(self, order: int) -> float:
        """By formula, because quadrature gives a finite number even where the moment is infinite."""

    def draw(self, dice: Dice, count: int) -> Floats:
        return self.beyond(1 - dice.rng.random(count))

    @property
    def is_random(self) -> bool:
        return True

    def outline(self, breaks: Floats) -> Outline:
        # Gauss-Legendre over the survival probability, on pieces that halve towards both tails.
        halves = 0.5 ** np.arange(1, 200)
        inside = breaks[(breaks > self.low) & (breaks < self.high)]
        edges = np.unique(np.concatenate([halves, 1 - halves[:44], self.survival(inside)]))
        edges = edges[(edges >= halves[-1]) & (edges <= 1 - halves[43])]
        nodes, weights = np.polynomial.legendre.leggauss(8)
        widths = np.diff(edges)[:, None]
        return self.beyond((edges[:-1, None] + widths * (nodes + 1) / 2).ravel()), (widths * weights / 2).ravel()


def _special() -> Any:
    """SciPy's special functions, imported late because they would double the time of a small run."""
    import scipy.special

    return scipy.special


def _floats(values: Any) -> Floats:
    return np.asarray(values, dtype=np.float64)


def _tail_power(bases: Floats, exponent: float) -> Floats:
    """A heavy tail is cut where no clock could reach, so that what is worked out from its values can't overflow."""
    with np.errstate(over="ignore"):
        return np.minimum(bases**exponent, FARTHEST_TAIL)


def require_positive(**arguments: float) -> None:
    for name, value in arguments.items():
        if not value > 0:
            raise InputError(f"{name} is {plain(value)}, but it must be above 0.")
        if value < 1 / limits.LARGEST_NUMBER:
            raise InputError(f"{name} is {value:g}, but it must be at least {1 / limits.LARGEST_NUMBER:g}.")


def require_order(**bounds: float) -> None:
    for (lower, low), (upper, high) in pairwise(bounds.items()):
        if low > high:
            raise InputError(f"{lower} is {plain(low)}, which is above {upper}, {plain(high)}. Swap or correct them.")


def _require_range(**bounds: float) -> None:
    require_order(**bounds)
    if bounds["high"] == math.inf:
        raise InputError("high is infinite, but it must be a finite number.")


def _require_spread(sd: float) -> None:
    if sd < 0:
        raise InputError(f"sd is {plain(sd)}, but it can't be negative.")


@dataclass(frozen=True)
class Exponential(Continuous):
    scale: float

    def draw(self, dice: Dice, count: int) -> Floats:
        values: Floats = dice.rng.standard_exponential(count)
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
    start: float
    end: float

    @property
    def low(self) -> float:
        return self.start

    @property
    def high(self) -> float:
        return self.end

    def draw(self, dice: Dice, count: int) -> Floats:
        values: Floats = dice.rng.random(count)
        return values if (self.start, self.end) == (0, 1) else self.start + (self.end - self.start) * values

    def survival(self, x: Floats) -> Floats:
        return (self.end - x) / (self.end - self.start)

    def beyond(self, chance: Floats) -> Floats:
        return self.end - (self.end - self.start) * chance

    def moment(self, order: int) -> float:
        a, b = self.start, self.end
        return (a + b) / 2 if order == 1 else (a * a + a * b + b * b) / 3


@function
def uniform(low: float, high: float) -> Distribution:
    _require_range(low=low, high=high)
    return Uniform(low, high) if low < high else Constant(low)


@dataclass(frozen=True)
class Triangular(Continuous):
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
            return np.where(x < m, 1 - (x - a) ** 2 / ((b - a) * (m - a)), (b - x) ** 2 / ((b - a) * (b - m)))

    def beyond(self, chance: Floats) -> Floats:
        a, m, b = self.start, self.mode, self.end
        falling = chance * (b - a) < b - m
        return np.where(falling, b - np.sqrt(chance * (b - a) * (b - m)), a + np.sqrt((1 - chance) * (b - a) * (m - a)))

    def outline(self, breaks: Floats) -> Outline:
        return super().outline(np.append(breaks, self.mode))

    def moment(self, order: int) -> float:
        a, m, b = self.start, self.mode, self.end
        return (a + m + b) / 3 if order == 1 else (a * a + m * m + b * b + a * m + a * b + m * b) / 6


@function
def triangular(low: float, mode: float, high: float) -> Distribution:
    _require_range(low=low, mode=mode, high=high)
    return Triangular(low, mode, high) if low < high else Constant(low)


@dataclass(frozen=True)
class Gamma(Continuous):
    shape: float
    scale: float

    def draw(self, dice: Dice, count: int) -> Floats:
        return _floats(self.scale * dice.rng.standard_gamma(self.shape, count))

    def survival(self, x: Floats) -> Floats:
        return _floats(_special().gammaincc(self.shape, x / self.scale))

    def beyond(self, chance: Floats) -> Floats:
        return _floats(self.scale * _special().gammainccinv(self.shape, chance))

    def moment(self, order: int) -> float:
        return math.prod((self.shape + k) * self.scale for k in range(order))


@function
def gamma(shape: float, mean: float) -> Distribution:
    require_positive(shape=shape, mean=mean)
    return Exponential(mean) if shape == 1 else Gamma(shape, mean / shape)


@function
def erlang(k: float, mean: float) -> Distribution:
    if k < 1 or k != round(k):
        raise InputError(f"k is {plain(k)}, but it must be a whole number from 1. For any other shape, use gamma.")
    return gamma(k, mean)


@dataclass(frozen=True)
class Normal(Continuous):
    """The whole bell curve, negative values included. `combined.as_time` applies the rule about those."""

    centre: float
    sd: float

    @property
    def low(self) -> float:
        return -math.inf

    @property
    def negative_share(self) -> float:
        return math.erfc(self.centre / self.sd / math.sqrt(2)) / 2

    def draw(self, dice: Dice, count: int) -> Floats:
        return _floats(self.centre + self.sd * dice.rng.standard_normal(count))

    def survival(self, x: Floats) -> Floats:
        return _floats(_special().ndtr((self.centre - x) / self.sd))

    def beyond(self, chance: Floats) -> Floats:
        return _floats(self.centre - self.sd * _special().ndtri(chance))

    def moment(self, order: int) -> float:
        return self.centre if order == 1 else self.centre**2 + self.sd**2


@function
def normal(mean: float, sd: float) -> Distribution:
    _require_spread(sd)
    return Normal(mean, sd) if sd >= 1 / limits.LARGEST_NUMBER else Constant(mean)


@dataclass(frozen=True)
class Lognormal(Continuous):
    logarithm: Normal

    def draw(self, dice: Dice, count: int) -> Floats:
        return np.exp(self.logarithm.draw(dice, count))

    def survival(self, x: Floats) -> Floats:
        return self.logarithm.survival(np.log(x))

    def beyond(self, chance: Floats) -> Floats:
        return np.exp(self.logarithm.beyond(chance))

    def moment(self, order: int) -> float:
        return math.exp(order * self.logarithm.centre + (order * self.logarithm.sd) ** 2 / 2)


@function
def lognormal(mean: float, sd: float) -> Distribution:
    require_positive(mean=mean)
    _require_spread(sd)
    variance = math.log1p((sd / mean) * (sd / mean))
    if variance == 0:
        return Constant(mean)
    return Lognormal(Normal(math.log(mean) - variance / 2, math.sqrt(variance)))


@dataclass(frozen=True)
class Weibull(Continuous):
    shape: float
    scale: float

    def draw(self, dice: Dice, count: int) -> Floats:
        return self.scale * _tail_power(_floats(dice.rng.standard_exponential(count)), 1 / self.shape)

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
    require_positive(shape=shape, scale=scale)
    return Weibull(shape, scale)


@dataclass(frozen=True)
class Pareto(Continuous):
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
        return self.shape * self.minimum**order / (self.shape - order) if self.shape > order else math.inf


@function
def pareto(shape: float, minimum: float) -> Distribution:
    require_positive(shape=shape, minimum=minimum)
    return Pareto(shape, minimum)
