"""Gives each random input its own generator, and fills the kernel's blocks from it."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from hashlib import blake2b
from itertools import repeat
from typing import Any

import numpy as np

from sojourn.engine.kernel.core.buffers import Buffer
from sojourn.engine.kernel.core.streams import FIRST_BLOCK, LARGEST_BLOCK, BlockSource
from sojourn.errors import KeyPath, SojournError, under
from sojourn.model.distributions.base import Distribution, DrawState, Floats
from sojourn.model.distributions.once import BatchState, draw_once, without_negatives
from sojourn.model.distributions.per_replication import in_replication, substituted, varies
from sojourn.model.distributions.user_defined import calls_python
from sojourn.model.planning.key_reader import Input

STATE_BYTES = 32  # of SFC64
FEWEST_SIDE_BY_SIDE = 4  # replications for which drawing together is quicker
_UNUSED_SEED = np.random.SeedSequence(0)


class Randomness:
    """Streams that depend only on the seed, the replication and the input's name.

    Generators are reused, because making one costs as much as a tiny replication. So one of these
    serves one replication at a time.
    """

    draws_ahead = True  # whether numbers may be drawn in blocks before they are needed

    def __init__(self, seed: int | str) -> None:
        self.seed = seed
        self._generators: dict[str, np.random.Generator] = {}
        self._latest: tuple[list[int], list[bytes]] = [], []  # a batch's indices and prefixes

    def _prefixes(self, indices: list[int]) -> list[bytes]:
        return [f"{self.seed} {index} ".encode() for index in indices]

    def draw_state(self, name: str, replication: int) -> DrawState:
        """The start of one input's stream in the replication with this index."""
        if name not in self._generators:
            self._generators[name] = np.random.Generator(np.random.SFC64(_UNUSED_SEED))
        generator = self._generators[name]
        _set_state(generator, _first_states(self._prefixes([replication]), name)[0])
        return DrawState(generator)

    def side_by_side(self, name: str, indices: list[int]) -> DrawState:
        """The same for several replications at once, each in a column of whatever is drawn."""
        if indices != self._latest[0]:
            self._latest = indices, self._prefixes(indices)
        columns = GeneratorColumns(*self._scratch, _first_states(self._latest[1], name))
        return DrawState(columns, columns=(len(indices),))

    @cached_property
    def _scratch(self) -> tuple[np.random.Generator, memoryview]:
        """A generator, and its state's bytes. Setting `state` takes longer than drawing a block.

        NumPy gives the state's address, but doesn't promise what is there, so that is checked.
        """
        generator = np.random.Generator(np.random.SFC64(_UNUSED_SEED))
        address = generator.bit_generator.ctypes.state_address
        state = memoryview((ctypes.c_ubyte * STATE_BYTES).from_address(address)).cast("B")
        known = bytes(range(STATE_BYTES))
        _set_state(generator, known)
        if state != known:
            raise RuntimeError(f"NumPy {np.__version__} has changed the layout of SFC64's state.")
        return generator, state


def _set_state(generator: np.random.Generator, state: bytes) -> None:
    generator.bit_generator.state = {
        "bit_generator": "SFC64",
        "state": {"state": np.frombuffer(state, "<u8")},
        "has_uint32": 0,
        "uinteger": 0,
    }


def _first_states(prefixes: list[bytes], name: str) -> list[bytes]:
    """A cryptographic hash fills the whole state, so related names give unrelated streams."""
    suffix = name.encode()
    return [blake2b(prefix + suffix, digest_size=STATE_BYTES).digest() for prefix in prefixes]


class OwnGenerator(Randomness):
    """The user's generator feeds every stream, one number at a time, in the order of need."""

    draws_ahead = False

    def __init__(self, generator: Any) -> None:
        self._generator = generator

    def draw_state(self, name: str, replication: int) -> DrawState:
        return DrawState(self._generator)


class GeneratorColumns:
    """Stands in for one generator for each replication. Asked for n values, it gives n rows."""

    def __init__(
        self, generator: np.random.Generator, state: memoryview, states: list[bytes]
    ) -> None:
        self._generator = generator
        self._states = states
        self._state = state  # the generator's own bytes

    def _columns(self, fills: Iterable[Callable[..., object]], count: int) -> Floats:
        """`fills` has a method of the generator for each replication."""
        values = np.empty((len(self._states), count))
        state, later_states = self._state, []
        for first_state, row, fill in zip(self._states, values, fills, strict=False):
            state[:] = first_state
            fill(out=row)
            later_states.append(state.tobytes())
        self._states = later_states
        return values.T

    def random(self, count: int) -> Floats:
        """Uniform on [0, 1)."""
        return self._columns(repeat(self._generator.random), count)

    def standard_exponential(self, count: int) -> Floats:
        """With mean 1."""
        return self._columns(repeat(self._generator.standard_exponential), count)

    def standard_normal(self, count: int) -> Floats:
        """With mean 0 and standard deviation 1."""
        return self._columns(repeat(self._generator.standard_normal), count)

    def standard_gamma(self, shape: float | Floats, count: int) -> Floats:
        """With scale 1. The shape is one for all, or one for each replication."""
        shapes = np.broadcast_to(shape, len(self._states)).tolist()
        return self._columns(
            (partial(self._generator.standard_gamma, own) for own in shapes), count
        )


class Blocks:
    """Each call gives the next block of one input in one replication."""

    def __init__(self, given: Input, state: DrawState, draws_ahead: bool) -> None:
        self.given = given
        self.state = state
        # A function of the user's is called only when its value is needed.
        is_ahead = draws_ahead and not calls_python(given.distribution)
        self.length, self.growth = (FIRST_BLOCK, 3) if is_ahead else (1, 1)

    def __call__(self) -> Floats:
        length, self.length = self.length, min(self.length * self.growth, LARGEST_BLOCK)
        try:
            return self.given.distribution.draw(self.state, length)
        except SojournError:
            with under(*self.given.path):
                raise


class BatchDraws(BlockSource):
    """All the random numbers of the replications with these `indices`."""

    def __init__(self, randomness: Randomness, indices: list[int]) -> None:
        super().__init__()
        self.randomness = randomness
        # By path. An input that has outlasted a first block gains nothing from having it ready.
        self._outlasting: set[KeyPath] = set()
        self._varies: dict[KeyPath, bool] = {}
        self.select(indices)

    def select(self, indices: list[int]) -> None:
        """Turns to another batch."""
        self.indices = indices
        self.position = 0
        self.first_blocks.clear()

    def draw_state(self, name: str) -> DrawState:
        """The start of an input's stream in the replication that is running."""
        return self.randomness.draw_state(name, self.indices[self.position])

    def once_state(self, name: str) -> Any:
        """What `draw_once` takes, which is a `BatchState` for several replications."""
        if len(self.indices) == 1:
            return self.draw_state(name)
        return BatchState(partial(self._once_values, name))

    def _once_values(self, name: str, distribution: Distribution) -> Floats:
        together = self._side_by_side(name, without_negatives(distribution), 1)
        values = np.full(len(self.indices), np.nan) if together is None else together[:, 0]
        for position in np.flatnonzero(np.isnan(values)).tolist():
            index, own = self.indices[position], in_replication(distribution, position)
            values[position] = draw_once(own, self.randomness.draw_state(name, index), index)
        return values

    def _side_by_side(self, name: str, distribution: Distribution, count: int) -> Floats | None:
        """A row of `count` values for each replication, with NaN where it must draw alone."""
        if len(self.indices) < FEWEST_SIDE_BY_SIDE or not distribution.draws_side_by_side:
            return None
        with_arrays = substituted(distribution, lambda values: values)
        state = self.randomness.side_by_side(name, self.indices)
        return np.ascontiguousarray(with_arrays.draw(state, count).T)

    def draw_first_blocks(self, given: Input) -> Buffer | None:
        if given.path in self._outlasting:
            return None
        blocks = self._side_by_side(repr(given.path), given.distribution, FIRST_BLOCK)
        if blocks is None:
            return None
        blocks[np.isnan(blocks).any(axis=1), 0] = np.nan
        return Buffer(blocks.ravel())

    def blocks(self, given: Input, has_first: bool) -> Blocks:
        if given.path not in self._varies:
            self._varies[given.path] = len(self.indices) > 1 and varies(given)
        own = in_replication(given, self.position) if self._varies[given.path] else given
        blocks = Blocks(own, self.draw_state(repr(given.path)), self.randomness.draws_ahead)
        if has_first:
            blocks()  # drawn again, to bring the generator to where that block left it
            self._outlasting.add(given.path)
        return blocks
