"""Puts the adjusted sums in place of the plain ones, for the figures where that is safe."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sojourn.model.distributions.base import Floats
from sojourn.statistics.moments import Moments
from sojourn.statistics.noise.groups import GroupTable
from sojourn.statistics.student import t_factor

# Replications that saw the event. A rarer one has an interval of its own, and no steady slopes.
FEWEST_SEEN = 25
MOST_LOSS = 1.08  # in the half-width. Stretching for skew may add to it, and a tenth is the limit
# The noise may explain all that was seen of a figure, but not what was too rare to be seen.
MOST_NARROWING = 8.0
# Where the plain figure is still rough, a few bad days set the slopes, and what is left has long
# tails on both sides. These were chosen on short days, to hold 95% from 30 replications up.
ROUGHNESS, MOST_ROUGH = 6.0, 1.4
USUAL_CONFIDENCE = 0.95


class Adjustment:
    """`moments` has the adjusted value and standard error wherever `is_used`, and is else plain.

    `least` and `most` are each column's range, and `is_share` says which are shares.
    """

    def __init__(
        self,
        plain: Moments,
        before: GroupTable,
        after: GroupTable,
        least: Floats,
        most: Floats,
        is_share: NDArray[np.bool_],
    ) -> None:
        count, groups = plain.count, len(before.sizes)
        # The groups have fewer degrees of freedom than the interval will be given.
        of_groups, of_all = (t_factor(USUAL_CONFIDENCE, own - 1) for own in (groups, count))

        def for_all_periods(own: Floats) -> Floats:
            """Any last ones that the groups lack are NaN, and so stay plain."""
            filled = np.full(np.atleast_2d(plain.x).shape, np.nan)
            filled[: len(own)] = own
            return filled.reshape(plain.x.shape)

        # The moments may hold more than the groups do, such as the staff that a timetable fixes.
        x = plain.x + for_all_periods((after.amounts - before.amounts).sum(1)) / count
        y = plain.y + for_all_periods((after.pers - before.pers).sum(1)) / count
        with np.errstate(divide="ignore", invalid="ignore"):
            value = x / y
            ratio = np.atleast_2d(value)[: len(after.amounts), None]
            rest = after.amounts - ratio * after.pers
            rest -= before.sizes[:, None] * rest.sum(1, keepdims=True) / count
            spread = for_all_periods((rest * rest).sum(1)) * groups / (groups - 1)
            plain_error = plain.standard_error()
            error = np.sqrt(spread) / count / y * of_groups / of_all
            error *= np.fmin(np.hypot(1, ROUGHNESS * plain_error / plain.ratio()), MOST_ROUGH)
            error = np.maximum(error, plain_error / MOST_NARROWING)
        seen = np.minimum(plain.with_some, np.where(is_share, plain.with_less, plain.observed))
        self.is_used = (
            (seen >= FEWEST_SEEN)
            & (error < MOST_LOSS * plain_error)
            & (y > 0)
            & (least < value)
            & (value < most)
        )
        self.moments = replace(
            plain,
            x=np.where(self.is_used, x, plain.x),
            y=np.where(self.is_used, y, plain.y),
            xx=np.where(self.is_used, (error * y) ** 2 * count * (count - 1), plain.xx),
            xy=np.where(self.is_used, 0.0, plain.xy),
            yy=np.where(self.is_used, 0.0, plain.yy),
        )
        self._before, self._after = before, after

    def grouped(self) -> tuple[Floats, Floats]:
        """Of the whole run: the amounts and pers behind `moments`, each group x column."""
        before, after = self._before, self._after
        return (
            np.where(self.is_used, after.amounts[0], before.amounts[0]),
            np.where(self.is_used, after.pers[0], before.pers[0]),
        )
