"""The beta distribution, for shares and for times between two bounds."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from sojourn.model.distributions.base import Continuous, Distribution, Floats
from sojourn.model.distributions.families import require_positive
from sojourn.model.expressions.signatures import function


@dataclass(frozen=True)
class Beta(Continuous):
    """Between 0 and 1, with a mean of a / (a + b)."""

    a: float
    b: float

    # SciPy's functions take no batch of `once` values as shapes.
    draws_side_by_side = False

    @property
    def high(self) -> float:
        return 1.0

    def survival(self, x: Floats) -> Floats:
        from scipy.special import betainc  # late, since the import doubles a small run's time

        return np.asarray(betainc(self.b, self.a, 1 - x), dtype=np.float64)

    def beyond(self, chance: Floats) -> Floats:
        from scipy.special import betaincinv

        return np.asarray(betaincinv(self.a, self.b, 1 - chance), dtype=np.float64)

    def moment(self, order: int) -> float:
        mean = self.a / (self.a + self.b)
        return mean if order == 1 else mean * (self.a + 1) / (self.a + self.b + 1)


@function
def beta(a: float, b: float) -> Distribution:
    """A share from 0 to 1. Scale and shift it for a time, as in 2 + 8 * beta(2, 5)."""
    require_positive(a=a, b=b)
    return Beta(a, b)
