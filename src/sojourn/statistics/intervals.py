"""Confidence intervals for ratios, including those of events that were seldom or never seen."""

from __future__ import annotations

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from sojourn.model.distributions.base import Floats
from sojourn.statistics.digits import with_interval
from sojourn.statistics.moments import Moments
from sojourn.statistics.student import t_factor

SKEW = 1.5  # enough for the mean wait of a busy day, whose skewness across days is about 2.5
STOPPING_ALLOWANCE = 1.05
RARE_BELOW = 10  # replications that saw the event


@dataclass(frozen=True, slots=True)
class Estimate:
    """A value and its confidence interval.

    With no observations, `value`, `low` and `high` are None. With one replication, `low` and
    `high` are. `exact` is the value from theory, where there is one.
    """

    value: float | None
    low: float | None = None
    high: float | None = None
    exact: float | None = None  # what theory gives, where it is known

    @property
    def half_width(self) -> float | None:
        """None with no interval, and inf where one side has no bound."""
        return None if self.low is None or self.high is None else (self.high - self.low) / 2

    def times(self, factor: float) -> Estimate:
        """The same in another unit. The factor must be positive."""
        numbers = self.value, self.low, self.high, self.exact
        return Estimate(*(number and number * factor for number in numbers))

    def __float__(self) -> float:
        return math.nan if self.value is None else self.value

    def __str__(self) -> str:
        return with_interval(self)


def as_estimates(value: Floats, low: Floats, high: Floats) -> list[Estimate]:
    """An estimate for each element, with None for NaN."""
    missing = np.array(None)
    columns = (np.where(np.isnan(own), missing, own).tolist() for own in (value, low, high))
    return list(map(Estimate, *columns))


def allowing_for_stopping(confidence: float) -> float:
    """A higher level: a run that stops once its intervals are tight tends to stop by luck."""
    normal = NormalDist()
    return min(
        2 * normal.cdf(STOPPING_ALLOWANCE * normal.inv_cdf((1 + confidence) / 2)) - 1, 1 - 1e-15
    )


def poisson_upper(seen: Floats, confidence: float) -> Floats:
    """The upper limit for a Poisson mean, by Wilson and Hilferty's cube."""
    z, shape = NormalDist().inv_cdf((1 + confidence) / 2), seen + 1
    upper: Floats = shape * (1 - 1 / (9 * shape) + z / (3 * np.sqrt(shape))) ** 3
    return upper


def lopsided(value: Floats | float, half: Floats | float, skew: float) -> Floats:
    """How far an interval reaches away from 0, for an amount that can't be negative.

    Such amounts are skewed: a run that is luckily low also has a small spread. So this side is
    stretched in step with the relative half-width, which leaves a tight interval as it was.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        reach: Floats = half * (1 + skew * np.minimum(np.nan_to_num(np.divide(half, value)), 1.0))
    return reach


def _reach(
    value: Floats, half: Floats, seen: Floats, burst: Floats, moments: Moments, confidence: float
) -> Floats:
    """Like `lopsided`, but an event that few replications saw is a Poisson number of bursts."""
    skewed = lopsided(value, half, SKEW)
    with np.errstate(divide="ignore", invalid="ignore"):
        per = moments.y * moments.count
        mean_burst = (value * per + burst) / (seen + 1)
        bursts = poisson_upper(seen, confidence) * mean_burst / per - value
    is_rare = (burst > 0) & (seen < np.minimum(RARE_BELOW, moments.observed / 2))
    reach: Floats = np.where(is_rare, np.maximum(skewed, bursts), skewed)
    return reach


def half_widths(moments: Moments, confidence: float) -> Floats:
    """Of Student's intervals, which allow for neither skew nor rare events."""
    # A mean over the few replications that observed anything has only their degrees of freedom.
    degrees = np.maximum(moments.observed - 1, 1).astype(int)
    distinct, places = np.unique(degrees, return_inverse=True)
    factors = np.array([t_factor(confidence, int(each)) for each in distinct])
    half: Floats = moments.standard_error() * factors[places]
    return half


def bounds(
    moments: Moments,
    confidence: float,
    is_share: NDArray[np.bool_],
    burst: Floats,
    shortfall: Floats,
) -> tuple[Floats, Floats, Floats]:
    """The values and the ends of their intervals, with NaN for what is unknown.

    `burst` is how much one unseen spell of the event would add to the amount, and `shortfall` how
    much one would take from a share that is at 1. Each is 0 where that can't happen.
    """
    ceiling = np.where(is_share, 1.0, np.inf)
    value = np.minimum(moments.ratio(), ceiling)
    if moments.count < 2:
        return value, value * np.nan, value * np.nan
    half = half_widths(moments, confidence)
    up = _reach(value, half, moments.with_some, burst, moments, confidence)
    down = np.where(
        is_share, _reach(1 - value, half, moments.with_less, shortfall, moments, confidence), half
    )
    unknown = np.where(moments.observed < 2, np.nan, 0.0)
    return value, np.maximum(value - down, 0.0) + unknown, np.minimum(value + up, ceiling) + unknown
