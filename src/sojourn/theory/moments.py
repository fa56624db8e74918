"""What both the loads and the exact methods ask of a distribution."""

from __future__ import annotations

import math

from sojourn.model.distributions.base import Distribution
from sojourn.model.distributions.composite import Affine, Truncated
from sojourn.model.distributions.families import Exponential, Gamma, Normal, Weibull
from sojourn.model.planning.key_reader import Input


def exponential_mean(distribution: Distribution) -> float | None:
    """The mean, if the time is exponential however it was written."""
    if isinstance(distribution, Affine) and distribution.shift == 0:
        inner = exponential_mean(distribution.inner)
        return inner and inner * distribution.factor
    if isinstance(distribution, Exponential) or (
        isinstance(distribution, Gamma | Weibull) and distribution.shape == 1
    ):
        return distribution.scale
    return None


def moment(distribution: Distribution, order: int) -> float | None:
    """As `Distribution.moment`, but a plain normal time, which is common, doesn't need SciPy."""
    if isinstance(distribution, Truncated) and isinstance(bell := distribution.inner, Normal):
        cut = (distribution.least - bell.centre) / bell.sd
        if distribution.most == math.inf and -math.inf < cut < 5:
            lift = (
                bell.sd
                * math.sqrt(2 / math.pi)
                * math.exp(-cut * cut / 2)
                / math.erfc(cut / math.sqrt(2))
            )
            return bell.moment(order) + lift * (
                1 if order == 1 else bell.centre + distribution.least
            )
    return distribution.moment(order)


def exponential_time(time: object) -> float | None:
    """The mean, if a key's value is an exponential time, and not missing or a rule."""
    return exponential_mean(time.distribution) if isinstance(time, Input) else None
