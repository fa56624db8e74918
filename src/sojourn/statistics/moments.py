"""Running sums that give a ratio and its standard error, in memory that doesn't grow."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from sojourn.model.distributions.base import Floats

ROUNDING = 1e-9


@dataclass(frozen=True)
class Moments:
    """Of the amounts x and of what they are per, y, across replications.

    Every array has one entry per metric.
    """

    count: int
    x: Floats  # means
    y: Floats
    xx: Floats  # sums of products of deviations from those means
    xy: Floats
    yy: Floats
    with_some: Floats  # how many replications had x other than 0
    with_less: Floats  # how many had x below y
    observed: Floats  # how many had y above 0
    # By interval: for any interval after these replications had all ended.
    after: Moments | None = None

    @classmethod
    def of(cls, x: Floats, y: Floats, after: Moments | None = None) -> Moments:
        """From one row per replication."""
        tests = x != 0, x < y * (1 - ROUNDING), y > 0
        some, less, seen = np.sum(tests, 1, dtype=float)
        if len(x) == 1:  # as each batch of a short run is
            none = np.zeros(x.shape[1:])
            return cls(1, x[0], y[0], none, none, none, some, less, seen, after)
        # Measuring from the first row keeps the mean of identical rows exact, and their spread
        # exactly 0.
        mean_x, mean_y = x[0] + (x - x[0]).mean(0), y[0] + (y - y[0]).mean(0)
        dx, dy = x - mean_x, y - mean_y
        xx, xy, yy = (dx * dx).sum(0), (dx * dy).sum(0), (dy * dy).sum(0)
        return cls(len(x), mean_x, mean_y, xx, xy, yy, some, less, seen, after)

    def __add__(self, other: Moments) -> Moments:
        length = max(len(self.x), len(other.x))
        a, b = self._lengthened(length), other._lengthened(length)
        count = a.count + b.count
        dx, dy, share = b.x - a.x, b.y - a.y, b.count / count
        weight = a.count * share
        return Moments(
            count,
            a.x + dx * share,
            a.y + dy * share,
            a.xx + b.xx + dx * dx * weight,
            a.xy + b.xy + dx * dy * weight,
            a.yy + b.yy + dy * dy * weight,
            a.with_some + b.with_some,
            a.with_less + b.with_less,
            a.observed + b.observed,
            a.after + b.after if a.after and b.after else None,
        )

    def _lengthened(self, length: int) -> Moments:
        if len(self.x) == length:
            return self
        longer: dict[str, Any] = {
            name: np.concatenate(
                [getattr(self, name), np.tile(getattr(self.after, name), (length - len(self.x), 1))]
            )
            for name in (field.name for field in fields(self)[1:-1])
        }
        return replace(self, **longer)

    def column(self, index: int) -> Moments:
        """Those of one metric alone."""
        arrays = (getattr(self, field.name)[..., [index]] for field in fields(self)[1:-1])
        return Moments(self.count, *arrays)

    def ratio(self) -> Floats:
        """NaN where nothing was observed."""
        return np.divide(self.x, self.y, out=np.full_like(self.x, np.nan), where=self.y > 0)

    def standard_error(self) -> Floats:
        """By the delta method, which treats replications as independent, and never jobs."""
        ratio = self.ratio()
        scale = self.xx + ratio * ratio * self.yy
        spread = scale - 2 * ratio * self.xy
        # What is left of two equal sums is only rounding.
        spread = np.where(spread <= scale * 1e-13, 0.0, spread)
        return np.sqrt(spread / max(self.count - 1, 1) / self.count) / np.where(
            self.y > 0, self.y, np.nan
        )
