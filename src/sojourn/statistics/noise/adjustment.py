"""Puts the adjusted sums in place of the plain ones, for the figures where that is safe."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sojourn.model.distributions.base import Floats
from sojourn.statistics.moments import ROUNDING, Moments
from sojourn.statistics.noise.groups import GroupTable, with_rows
from sojourn.statistics.student import t_factor

# Replications that saw the event. A rarer one has an interval of its own, and no steady slopes.
FEWEST_SEEN = 25
MOST_LOSS = 1.08  # in the half-width. Stretching for skew may add to it, and a tenth is the limit
# The noise may explain all that was seen of a figure, but not what was too rare to be seen.
# A long run of a steady state has seen more than a day has.
MOST_NARROWING, MOST_IN_STEADY_STATE = 8.0, 12.0
# Where the plain figure is still rough, a few bad days set the slopes, and what is left has long
# tails on both sides. These were chosen on short days, to hold 95% from 30 replications up.
ROUGHNESS, MOST_ROUGH = 6.0, 1.4
USUAL_CONFIDENCE = 0.95


def for_roughness(relative_error: Floats) -> Floats:
    """What an adjusted error is multiplied by, given the plain one as a share of its value."""
    factor: Floats = np.fmin(np.hypot(1, ROUGHNESS * relative_error), MOST_ROUGH)
    return factor


class _Adjusted(NamedTuple):
    x: Floats  # the mean amount
    y: Floats  # and what it is per
    error: Floats
    is_safe: NDArray[np.bool_]


class Adjustment:
    """`moments` has the adjusted value and standard error wherever `is_used`, and is else plain.

    `least` and `most` are each column's range, and `is_share` says which are shares. Columns
    with the same number in `families` are adjusted all or none.
    """

    def __init__(
        self,
        plain: Moments,
        before: GroupTable,
        after: GroupTable,
        least: Floats,
        most: Floats,
        is_share: NDArray[np.bool_],
        families: NDArray[np.intp],
        is_steady_state: bool = False,
    ) -> None:
        self._most_narrowing = MOST_IN_STEADY_STATE if is_steady_state else MOST_NARROWING
        self._plain, self._before, self._after = plain, before, after
        self._least, self._most, self._families = least, most, families
        seen = np.minimum(plain.with_some, np.where(is_share, plain.with_less, plain.observed))
        self._is_common = seen >= FEWEST_SEEN
        self._own = self._adjusted(after)
        self.is_used = self._own.is_safe

    def _for_all_periods(self, own: Floats) -> Floats:
        """Any last ones that the groups lack are NaN, and so stay plain."""
        filled = np.full(np.atleast_2d(self._plain.x).shape, np.nan)
        filled[: len(own)] = own
        return filled.reshape(self._plain.x.shape)

    def _adjusted(self, after: GroupTable) -> _Adjusted:
        plain, before = self._plain, self._before
        count, groups = plain.count, len(before.sizes)
        # The groups have fewer degrees of freedom than the interval will be given.
        of_groups, of_all = (t_factor(USUAL_CONFIDENCE, own - 1) for own in (groups, count))
        # The moments may hold more than the groups do, such as the staff that a timetable fixes.
        x = plain.x + self._for_all_periods((after.amounts - before.amounts).sum(1)) / count
        y = plain.y + self._for_all_periods((after.pers - before.pers).sum(1)) / count
        with np.errstate(divide="ignore", invalid="ignore"):
            value, plain_error = x / y, plain.standard_error()
            rest = after.amounts - np.atleast_2d(value)[: len(after.amounts), None] * after.pers
            rest -= before.sizes[:, None] * rest.sum(1, keepdims=True) / count
            spread = self._for_all_periods((rest * rest).sum(1)) * groups / (groups - 1)
            error = np.sqrt(spread) / count / y * of_groups / of_all
            error *= for_roughness(plain_error / plain.ratio())
            error = np.maximum(error, plain_error / self._most_narrowing)
        is_in_range = (y > 0) & (self._least < value) & (value < self._most)
        is_safe = self._is_common & is_in_range & (error < MOST_LOSS * plain_error)
        holds_back = np.zeros(is_safe.T.shape, dtype=bool)  # by family
        np.logical_or.at(holds_back, self._families, (~is_safe & (plain_error > 0)).T)
        return _Adjusted(x, y, error, is_safe & ~holds_back[self._families].T)

    @property
    def moments(self) -> Moments:
        """Fit only for a value and its interval: their sums of squares are not the sample's."""
        plain, own, is_used = self._plain, self._own, self.is_used
        squares = (own.error * own.y) ** 2 * plain.count * (plain.count - 1)
        return replace(
            plain,
            x=np.where(is_used, own.x, plain.x),
            y=np.where(is_used, own.y, plain.y),
            xx=np.where(is_used, squares, plain.xx),
            xy=np.where(is_used, 0.0, plain.xy),
            yy=np.where(is_used, 0.0, plain.yy),
        )

    def grouped(self) -> tuple[Floats, Floats]:
        """Of the whole run: the amounts and pers behind `moments`, each group x column."""
        before, after = self._before, self._after
        return (
            np.where(self.is_used, after.amounts[0], before.amounts[0]),
            np.where(self.is_used, after.pers[0], before.pers[0]),
        )

    def add_up_to(self, whole: Adjustment, places: list[int]) -> None:
        """Makes intervals that added up to the whole run's columns at `places` do so again.

        What is missing is shared out by the intervals' variances, as least squares would. If that
        would make one of a column's intervals unsafe, none gets a share. They then all go back to
        plain, if the whole run's amount is as simulated.
        """
        is_used, own, groups = self.is_used[: len(self._after.amounts)], self._own, self._before
        variances = np.where(is_used, ((own.error * own.y) ** 2)[: len(is_used)], 0.0)
        shares = variances / np.where(is_used.any(0), variances.sum(0), 1.0)
        sides = {}
        for name, mean, of_whole in zip(("amounts", "pers"), "xy", whole.grouped(), strict=True):
            before, after = getattr(groups, name), getattr(self._after, name)
            moved = (of_whole - getattr(whole._before, name)[0])[:, None, places]
            wanted = with_rows(None, len(groups.sizes), list(range(len(moved))), moved)[:, 0]
            missing = wanted - np.where(is_used[:, None], after - before, 0.0).sum(0)
            total, parts = getattr(whole._plain, mean)[places], getattr(self._plain, mean).sum(0)
            sides[name] = after + shares[:, None] * np.where(_agree(total, parts), missing, 0.0)
        matched = self._adjusted(replace(self._after, amounts=sides["amounts"], pers=sides["pers"]))
        is_kept = (matched.is_safe | ~self.is_used).all(0)
        x, y, error = (np.where(is_kept, *pair) for pair in zip(matched[:3], own[:3], strict=True))
        total = whole._plain.x[places]
        is_as_simulated = _agree(whole.moments.x[places], total) & _agree(
            self._plain.x.sum(0), total
        )
        self.is_used = self.is_used & (is_kept | ~is_as_simulated)
        self._own = _Adjusted(x, y, error, self.is_used)


def _agree(first: Floats, second: Floats) -> NDArray[np.bool_]:
    return np.isclose(first, second, rtol=ROUNDING, atol=0.0)
