"""Hands out one random input's values, as ticks, from blocks that NumPy fills."""

from __future__ import annotations

import math
from array import array
from itertools import accumulate
from typing import Any

from sojourn.engine.kernel.core.primitives import pointer_to
from sojourn.engine.randomness import Randomness
from sojourn.errors import SojournError, under
from sojourn.model.distributions.user_defined import calls_python
from sojourn.model.planning.key_reader import Input


def rounder(largest: float) -> float:
    """A number whose addition and subtraction rounds times up to `largest` onto a binary grid.

    The grid is 2**-38 of `largest`, and never coarser than a tick. That turns 0.1 * 1e6 into exactly 100,000, and
    leaves a random time with spare bits, so that adding whole ticks to it is exact and ties survive.
    """
    return math.ldexp(1.0, min(math.frexp(largest)[1] + 14, 52))


def to_ticks(time: float, scale: float) -> float:
    ticks = time * scale
    if not 0 < ticks < 2.0**52:
        return ticks
    shift = rounder(ticks)
    return (ticks + shift) - shift


class RandomStream:
    """With a `scale` of 0 the values are not times, and pass unchanged. With `ends`, -1 follows a sequence."""

    def __init__(
        self, given: Input, scale: float, randomness: Randomness, replication: int, ends: bool
    ) -> None:
        self.given = given
        self.scale = scale
        self.randomness = randomness
        self.replication = replication
        self.ends = ends
        self.dice: Any = None
        self.array: Any = None
        self.block: Any
        self.position = 0
        self.usable = 0
        self.length = 0
        self.growth = 3
        self.longest = 0.0  # of the times drawn so far, in ticks
        self.thresholds: Any = None

    def next(self) -> float:
        if self.position == self.usable and not self.refill():
            return -1.0
        self.position += 1
        value: float = self.block[self.position - 1]
        return value

    def below(self, count: int) -> int:
        """From a stream of uniforms: one of 0 to count - 1."""
        return int(self.next() * count) if count > 1 else 0

    def pick_by(self, probabilities: tuple[float, ...]) -> None:
        """Makes a stream of uniforms give indices with these probabilities, for `pick`."""
        self.thresholds = array("d", accumulate(probabilities))

    def pick(self) -> int:
        return int(self.next())

    def refill(self) -> bool:
        if self.usable == self.length:
            self.draw_block()
        if self.position < self.usable:
            return True
        # A bad value is an error only when the run reaches it.
        value = self.block[self.usable]
        if self.ends and value != value and self.given.distribution.is_ordered:
            return False
        raise self.given.refusal(value)

    def draw_block(self) -> None:
        distribution = self.given.distribution
        if self.dice is None:
            # A distribution with only one outcome, such as uniform(3, 3), still draws.
            self.dice = self.randomness.dice(repr(self.given.path), self.replication)
            if self.randomness.draws_ahead and not calls_python(distribution):
                self.length = 16
            else:
                self.length = self.growth = 1
        self.length = min(self.length * self.growth, 4096)
        try:
            values = distribution.draw(self.dice, self.length)
        except SojournError:
            with under(*self.given.path):
                raise
        assert len(values) == self.length
        self.block = pointer_to(values)
        self.array = values
        largest = 0.0
        usable = 0
        while usable < self.length:
            value = self.block[usable]
            if not 0 <= value <= largest:
                if not 0 <= value < 1e100:
                    break
                largest = value
            usable += 1
        self.position = 0
        self.usable = usable
        self.longest = max(self.longest, largest * self.scale)
        if self.scale > 0:
            to_grid(self.block, usable, self.scale, rounder(largest * self.scale))
        if self.thresholds is not None:
            to_indices(self.block, usable, pointer_to(self.thresholds), len(self.thresholds))


def to_grid(block: Any, count: int, scale: float, shift: float) -> None:
    for index in range(count):
        block[index] = (block[index] * scale + shift) - shift


def to_indices(block: Any, count: int, thresholds: Any, choices: int) -> None:
    """Replaces each uniform with the number of thresholds that it reaches, by binary search."""
    for place in range(count):
        low = 0
        left = choices
        while left > 1:
            half = left >> 1
            low += half * (
                block[place] >= thresholds[low + half - 1]
            )  # a branch here would be mispredicted
            left -= half
        block[place] = low
