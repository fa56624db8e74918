"""Gives each random input its own generator."""

from __future__ import annotations

import hashlib
from typing import Any

import numpy as np

from sojourn.model.distributions.base import DrawState


class Randomness:
    """Streams that depend only on the seed, the replication and the input's name.

    Generators are reused, because making one costs as much as a tiny replication. So one of these serves one
    replication at a time.
    """

    def __init__(self, seed: int | str) -> None:
        self.seed = seed
        self._generators: dict[str, np.random.Generator] = {}

    @property
    def draws_ahead(self) -> bool:
        """Whether numbers may be drawn in blocks before they are needed."""
        return True

    def dice(self, name: str, replication: int) -> DrawState:
        if name not in self._generators:
            self._generators[name] = np.random.Generator(np.random.SFC64(0))
        generator = self._generators[name]
        # A cryptographic hash fills the whole 256-bit state, so related names give unrelated streams.
        digest = hashlib.blake2b(
            f"{self.seed} {replication} {name}".encode(), digest_size=32
        ).digest()
        state = {"state": np.frombuffer(digest, "<u8")}
        generator.bit_generator.state = {
            "bit_generator": "SFC64",
            "state": state,
            "has_uint32": 0,
            "uinteger": 0,
        }
        return DrawState(generator)


class OwnGenerator(Randomness):
    """The user's generator feeds every stream, one number at a time, in the order of need."""

    def __init__(self, generator: Any) -> None:
        self._generator = generator

    @property
    def draws_ahead(self) -> bool:
        return False

    def dice(self, name: str, replication: int) -> DrawState:
        return DrawState(self._generator)
