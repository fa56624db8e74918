"""What every distribution offers: samples in blocks, and its own moments.

Also those that are given by a list.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Outline = tuple[Floats, Floats]  # points and their weights


@dataclass(slots=True)
class DrawState:
    """What one random input draws with: its generator, and how far it has read each sequence."""

    rng: Any
    positions: dict[int, int] = field(default_factory=dict)
    redraws: int = 0  # the rounds that truncations have taken
    # With several replications side by side, their number. Each draw then has a column for each.
    columns: tuple[int, ...] = ()


class Distribution:
    """A random time or count.

    Subclasses are immutable; the state of sampling lives in `DrawState`.
    """

    def draw(self, state: DrawState, count: int) -> Floats:
        """The next values. NaN marks those past the end of a sequence."""
        raise NotImplementedError

    @property
    def draws_side_by_side(self) -> bool:
        """Whether `draw` works value by value, so that it can serve a batch of replications.

        Its numbers may then be arrays, with an entry for each. It gives NaN where it can't go on.
        """
        return False

    @property
    def low(self) -> float:
        """No value is below this."""
        return 0.0

    @property
    def high(self) -> float:
        """No value is above this."""
        return math.inf

    @property
    def parts(self) -> tuple[Distribution, ...]:
        """The distributions that it is made from."""
        return ()

    def with_parts(self, parts: tuple[Distribution, ...]) -> Distribution:
        """The same, made from these in place of its own parts."""
        return self

    def walk(self) -> Iterator[Distribution]:
        """Itself, and then its parts at every depth."""
        yield self
        for part in self.parts:
            yield from part.walk()

    def exact_times(self) -> Floats:
        """The numbers in this part that a draw may hit exactly, and the clock must not round."""
        return np.empty(0)

    def outline(self, breaks: Floats) -> Outline | None:
        """A quadrature rule for the mean of a function smooth between `breaks`, if known."""
        return None

    def moment(self, order: int) -> float | None:
        """The exact first or second moment, or None where only sampling can tell."""
        outline = self.outline(np.empty(0))
        return None if outline is None else float(outline[0] ** order @ outline[1])

    @property
    def is_random(self) -> bool:
        """Whether two replications can get different values."""
        return any(part.is_random for part in self.parts)

    @property
    def tail_index(self) -> float:
        """The order from which its moments are infinite, as far as is known."""
        if self.high < math.inf:
            return math.inf
        return min((part.tail_index for part in self.parts), default=math.inf)

    @property
    def is_ordered(self) -> bool:
        """Whether it holds a sequence, so that its draws are not independent and come to an end."""
        return any(isinstance(part, Sequence) for part in self.walk())

    def mean(self) -> float:
        """The mean: exact where `moment` knows it, and otherwise from a fixed sample."""
        exact = self.moment(1)
        if exact is not None:
            return exact
        values = self.draw(DrawState(np.random.default_rng(0)), 100_000)
        values = values[~np.isnan(values)]
        return float(values.mean()) if values.size else 0.0


@dataclass(frozen=True)
class Constant(Distribution):
    """Always the same value. It uses no random number."""

    value: float

    draws_side_by_side = True

    def draw(self, state: DrawState, count: int) -> Floats:
        return np.full((count, *state.columns), self.value)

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
    """The values in order, once each."""

    def draw(self, state: DrawState, count: int) -> Floats:
        start = state.positions.get(id(self), 0)
        state.positions[id(self)] = start + count
        values = np.full(count, np.nan)
        rest = self.values[start : start + count]
        values[: rest.size] = rest
        return values


@dataclass(frozen=True, eq=False)
class Empirical(Listed):
    """Any of the values, each as likely as the others."""

    draws_side_by_side = True

    def draw(self, state: DrawState, count: int) -> Floats:
        values: Floats = self.values[(state.rng.random(count) * self.values.size).astype(np.intp)]
        return values

    @property
    def is_random(self) -> bool:
        return self.low < self.high


@dataclass(frozen=True, eq=False)
class Discrete(Listed):
    """Any of the values, each with its own probability."""

    probabilities: Floats

    draws_side_by_side = True

    def draw(self, state: DrawState, count: int) -> Floats:
        return self.values[pick(self.probabilities, state, count)]

    def outline(self, breaks: Floats) -> Outline:
        return self.values, self.probabilities

    @property
    def is_random(self) -> bool:
        return self.low < self.high


def pick(probabilities: Floats, state: DrawState, count: int) -> NDArray[np.intp]:
    """Indices drawn with these probabilities."""
    return np.searchsorted(
        np.cumsum(probabilities[:-1]), np.asarray(state.rng.random(count)), side="right"
    )


@cache
def _gauss_legendre() -> tuple[Floats, Floats]:
    return np.polynomial.legendre.leggauss(8)


class Continuous(Distribution, ABC):
    """A distribution with a density.

    A subclass also gives `low` and `high` unless they are 0 and infinity, and `tail_index` if some
    moment is infinite.
    """

    draws_side_by_side = True

    @abstractmethod
    def survival(self, x: Floats) -> Floats:
        """The chance of a value above x."""

    @abstractmethod
    def beyond(self, chance: Floats) -> Floats:
        """The value that is exceeded with this chance."""

    @abstractmethod
    def moment(self, order: int) -> float:
        """By formula, because quadrature gives a finite number even for an infinite moment."""

    def draw(self, state: DrawState, count: int) -> Floats:
        return self.beyond(1 - state.rng.random(count))

    @property
    def is_random(self) -> bool:
        return True

    def outline(self, breaks: Floats) -> Outline:
        # Gauss-Legendre over the survival probability, on pieces that halve towards both tails.
        halves = 0.5 ** np.arange(1, 200)
        inside = breaks[(breaks > self.low) & (breaks < self.high)]
        edges = np.unique(np.concatenate([halves, 1 - halves[:44], self.survival(inside)]))
        edges = edges[(edges >= halves[-1]) & (edges <= 1 - halves[43])]
        nodes, weights = _gauss_legendre()
        widths = np.diff(edges)[:, None]
        chances = edges[:-1, None] + widths * (nodes + 1) / 2
        return self.beyond(chances.ravel()), (widths * weights / 2).ravel()
