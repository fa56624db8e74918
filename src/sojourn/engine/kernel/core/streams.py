"""Hands out one random input's values, as ticks, from blocks that NumPy fills."""

from __future__ import annotations

from array import array
from itertools import accumulate
from typing import Any

from sojourn.engine.kernel.core.buffers import Buffer
from sojourn.engine.kernel.core.primitives import (
    INFINITY,
    exponent_of,
    pointer_past,
    pointer_to,
    power_of_two,
    prefetch,
    rarely,
)
from sojourn.model.planning.key_reader import Input

FIRST_BLOCK = 48  # values; each later block is three times as long, up to the largest
LARGEST_BLOCK = 4096


def rounder(largest: float) -> float:
    """A number whose addition and subtraction rounds times up to `largest` onto a binary grid.

    The grid is 2**-38 of `largest`, and never coarser than a tick. That turns 0.1 * 1e6 into
    exactly 100,000. It also leaves a random time with spare bits, so that adding whole ticks to it
    is exact and ties survive.
    """
    return power_of_two(min(exponent_of(largest) + 14, 52))


def to_ticks(time: float, scale: float) -> float:
    """A time in the model's unit as a reading of the clock, which has `scale` ticks to the unit."""
    ticks = time * scale
    if rarely(not 0 < ticks < 2.0**52):
        return ticks
    shift = rounder(ticks)
    return (ticks + shift) - shift


class BlockSource:
    """Where the streams get their blocks. `engine/randomness.py` has the subclass that draws."""

    def __init__(self) -> None:
        self.position = 0  # in the batch, of the replication that is running
        self.first_blocks: dict[RandomStream, Buffer | None] = {}

    def draw_first_blocks(self, given: Input) -> Buffer | None:
        """Every replication's first block, one after the other, if they can be drawn together.

        A block that starts with NaN has to be drawn alone after all.
        """
        raise NotImplementedError

    def blocks(self, given: Input, has_first: bool) -> Any:
        """A function that gives the blocks of the running replication, one after the other."""
        raise NotImplementedError


class Tap:
    """Sees each value of a stream just before the run does."""

    def note(self, value: float) -> None:
        """A time is in ticks, and a pick is an index."""
        raise NotImplementedError


class RandomStream:
    """With a `scale` of 0 the values are not times, and pass unchanged.

    With `ends`, -1 follows the last value of a sequence. Without, running out is an error.
    """

    def __init__(self, given: Input, scale: float, source: BlockSource, ends: bool) -> None:
        self.given = given
        self.scale = scale
        self.source = source
        self.ends = ends
        self.lowest = 0.0  # lower for a rule's base variates
        self.later_blocks: Any = None
        self.array: Any = None  # owns the memory of `block`
        self.block: Any
        self.position = 0
        self.usable = 0  # the values before the first that is negative, infinite or NaN
        self.length = 0
        # From here on `next` has to call `next_slowly`. With a tap that is at every value, so that
        # a stream with none pays for no test.
        self.limit = 0
        self.upcoming = 0.0  # before the limit, the next value. An event need not wait to fetch it
        self.tap: Any = None
        self.longest = 0.0  # of the times drawn so far, in ticks
        self.thresholds: Any = None

    def next(self) -> float:
        """One more value. Only the end of a block costs a call."""
        if rarely(self.position >= self.limit):
            return self.next_slowly()
        value = self.upcoming
        self.position += 1
        self.upcoming = self.block[self.position]
        prefetch(self.block, self.position + 8)
        return value

    def below(self, count: int) -> int:
        """From a stream of uniforms: one of 0 to count - 1."""
        return int(self.next() * count) if count > 1 else 0

    def pick_by(self, probabilities: tuple[float, ...]) -> None:
        """Makes a stream of uniforms give indices with these probabilities, for `pick`."""
        self.thresholds = Buffer(array("d", accumulate(probabilities)))

    def pick(self) -> int:
        """An index, with the probabilities that `pick_by` was given."""
        return int(self.next())

    def next_slowly(self) -> float:
        """At either end of a block, or with a tap. A bad value is an error once it is reached."""
        if rarely(self.position == self.length):
            if self.length or not self.take_first_block():
                self.draw_block()
            self.convert_block()
        value: float = self.block[self.position]
        if rarely(self.position == self.usable):
            if self.ends and value != value and self.given.distribution.is_ordered:
                return -1.0
            raise self.given.refusal(value)
        self.position += 1
        if self.tap is not None:
            prefetch(self.block, self.position + 8)
            self.tap.note(value)
        elif self.position < self.usable:
            self.upcoming = self.block[self.position]
            self.limit = self.usable - 1
        return value

    def take_first_block(self) -> bool:
        """Whether this replication's first block was drawn with the others of its batch."""
        source = self.source
        if self not in source.first_blocks:
            source.first_blocks[self] = source.draw_first_blocks(self.given)
        blocks = source.first_blocks[self]
        if blocks is None:
            return False
        length = FIRST_BLOCK
        self.block = pointer_past(blocks.numbers, source.position * length)
        if self.block[0] != self.block[0]:
            return False
        self.array = blocks.array
        self.length = length
        return True

    def draw_block(self) -> None:
        """Has NumPy, or the user's function, fill the next block."""
        if self.later_blocks is None:
            self.later_blocks = self.source.blocks(self.given, self.length > 0)
        values = self.later_blocks()
        self.block = pointer_to(values)
        self.array = values
        self.length = len(values)

    def convert_block(self) -> None:
        """Checks a new block's values, and turns them into ticks or indices where they stand."""
        block, length = self.block, self.length
        largest = 0.0
        usable = 0
        while usable < length:
            value = block[usable]
            if rarely(not 0 <= value <= largest):
                if not self.lowest <= value < 1e100:
                    break
                largest = max(largest, value)
            usable += 1
        self.position = self.limit = 0
        self.usable = usable
        self.longest = max(self.longest, largest * self.scale)
        if self.scale > 0:
            to_grid(block, usable, self.scale, rounder(largest * self.scale))
        if self.thresholds is not None:
            to_indices(block, usable, self.thresholds.numbers, self.thresholds.room)


def to_grid(block: Any, count: int, scale: float, shift: float) -> None:
    """Replaces each time with its ticks, rounded by `shift` as `rounder` says."""
    for index in range(count):
        block[index] = (block[index] * scale + shift) - shift


def to_indices(block: Any, count: int, thresholds: Any, choices: int) -> None:
    """Replaces each uniform with the number of thresholds that it reaches, leaving out the last."""
    if 1 < choices <= 4:  # as most are. The C compiler then does several at a time
        first = thresholds[0]
        second = thresholds[1] if choices > 2 else INFINITY
        third = thresholds[2] if choices > 3 else INFINITY
        for place in range(count):
            block[place] = (
                (1.0 if block[place] >= first else 0.0)
                + (1.0 if block[place] >= second else 0.0)
                + (1.0 if block[place] >= third else 0.0)
            )
        return
    for place in range(count):
        low = 0
        left = choices
        while left > 1:
            half = left >> 1
            # A branch here would be mispredicted.
            low += half * (block[place] >= thresholds[low + half - 1])
            left -= half
        block[place] = low
