"""Amounts that are known within bounds, and the means of a model's times."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

from sojourn.model.distributions.base import Distribution
from sojourn.model.planning.flow import Flow, State
from sojourn.model.planning.key_reader import Input
from sojourn.model.planning.rules import Rule
from sojourn.model.planning.station_parts import Service
from sojourn.theory.loads.equations import product
from sojourn.theory.moments import moment
from sojourn.theory.rules.foresight import ANY_SCENE, Foresight, Scene

Time = Service | None


class Bounds(NamedTuple):
    """An amount at its least, as it is taken to be (NaN if unknown), and at its most."""

    low: float
    usual: float
    high: float

    @classmethod
    def exactly(cls, value: float) -> Bounds:
        """For an amount that is known."""
        return cls(value, value, value)

    @classmethod
    def between(cls, low: float, high: float) -> Bounds:
        """For an amount of which no more is known."""
        return cls(low, low if math.isclose(low, high) else math.nan, high)

    @classmethod
    def spanning(cls, amounts: Iterable[Bounds]) -> Bounds:
        """Of an amount that may be any of these. It is taken to be the least."""
        lows, usuals, highs = zip(*amounts, strict=True)
        return cls(min(lows), min(usuals), max(highs))

    def times(self, other: Bounds) -> Bounds:
        """Of the product of two amounts that are not negative. 0 times infinity is 0."""
        return Bounds(*map(product, self, other))

    def scaled(self, factor: float) -> Bounds:
        """Of a multiple of the amount."""
        return self.times(Bounds.exactly(factor))

    def plus(self, other: Bounds) -> Bounds:
        """Of the sum of two amounts."""
        return Bounds(self.low + other.low, self.usual + other.usual, self.high + other.high)


class Means:
    """Remembers means: large models repeat a few distributions, and some take a quadrature."""

    def __init__(self, flow: Flow) -> None:
        self.foresight = Foresight(flow)
        self._known: dict[Distribution, Bounds] = {}

    def of(self, time: Time, state: State | None = None, scene: Scene = ANY_SCENE) -> Bounds:
        """A missing time is 0. A function may take any time, and so may a rule with no `state`."""
        if time is None:
            return Bounds.exactly(0.0)
        if isinstance(time, Input):
            return self.of_distribution(time.distribution)
        if isinstance(time, Rule) and state is not None:
            extent = self.foresight.extent(time, state, scene)
            return Bounds.between(max(extent.low, 0.0), max(extent.high, 0.0))
        return Bounds.between(0.0, math.inf)

    def longest(self, time: Time, state: State) -> float:
        """No job in this state takes longer."""
        if isinstance(time, Rule):
            return self.foresight.extent(time, state).most
        return time.distribution.high if isinstance(time, Input) else math.inf if time else 0.0

    def of_distribution(self, distribution: Distribution) -> Bounds:
        """A sequence, or a time with no exact mean, is bounded only by its extremes."""
        if distribution not in self._known:
            mean = moment(distribution, 1)
            if mean is None or distribution.is_ordered:
                bounds = Bounds(
                    max(distribution.low, 0.0),
                    math.nan if mean is None else mean,
                    distribution.high,
                )
            else:
                bounds = Bounds.exactly(mean)
            self._known[distribution] = bounds
        return self._known[distribution]


def ratio(work: float, capacity: float) -> float:
    """Work over capacity. No work is no load, and any work with no capacity is an endless one."""
    if not work or work == math.inf:
        return work
    return work / capacity if capacity else math.inf
