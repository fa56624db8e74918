"""Lets any object with a `random()` method stand in for a NumPy generator."""

from __future__ import annotations

from typing import Any

import numpy as np

from sojourn.errors import InputError, shorten
from sojourn.model.distributions.base import Floats
from sojourn.model.distributions.families import Exponential, Gamma, Normal


class Inversion:
    """Turns each uniform number into one variate, by the inverse of its distribution function."""

    def __init__(self, original: Any) -> None:
        self.original = original

    def random(self, count: int) -> Floats:
        """The user's own numbers, checked to be from 0 to below 1."""
        return np.array([self._uniform() for _ in range(count)], dtype=np.float64)

    def _uniform(self) -> float:
        value = self.original.random()
        if not isinstance(value, float | int | np.floating) or not 0 <= value < 1:
            raise InputError(
                f"the generator's random() returned {shorten(repr(value))}. "
                "It must be from 0 to below 1."
            )
        return float(value)

    def standard_exponential(self, count: int) -> Floats:
        """With mean 1."""
        return Exponential(1.0).beyond(1 - self.random(count)) + 0.0

    def standard_normal(self, count: int) -> Floats:
        """With mean 0 and standard deviation 1."""
        return -Normal(0.0, 1.0).beyond(np.maximum(self.random(count), 2.0**-53))

    def standard_gamma(self, shape: float, count: int) -> Floats:
        """With scale 1."""
        return Gamma(shape, 1.0).beyond(1 - self.random(count))


def as_generator(rng: Any) -> Any:
    """A generator from a seed, from None, or from the user's own."""
    # A subclass or a mock may return anything, and the engine indexes by it.
    if type(rng) is np.random.Generator:
        return rng
    if callable(getattr(rng, "random", None)):
        return Inversion(rng)
    if rng is None or (isinstance(rng, int | np.integer) and rng >= 0):
        return np.random.default_rng(rng)
    raise InputError(
        f"rng is {shorten(repr(rng))}. "
        "Give a seed, a NumPy generator, or an object with a random() method."
    )
