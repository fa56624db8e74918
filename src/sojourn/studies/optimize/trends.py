"""What the settings tried so far suggest about others, while more of a thing has only helped.

It only guides which settings a search looks at. No verdict rests on it.
"""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from sojourn.model.distributions.base import Floats
from sojourn.studies.optimize.candidate import Candidate
from sojourn.studies.optimize.problem import Place, Problem

NOISE = 0.03  # of the target's scale, by which a setting may beat the trend
REVERSAL = 0.1  # of that scale and of the slack: a smaller one may be chance
MOST_SETTINGS = 1000  # the latest, since each is set against all the others


class Trend:
    """Of one requirement's slack, at these places. Along an axis with no order, there is none."""

    def __init__(self, places: NDArray[np.intp], slacks: Floats, is_ordered: NDArray[np.bool_]):
        # By least squares on ranks, since an overloaded setting's slack would swamp the others.
        ranks = (slacks[:, None] > slacks).sum(1)
        slopes = np.linalg.lstsq(places - places.mean(0), ranks - ranks.mean(), rcond=None)[0]
        self._signs, self._is_ordered = np.where(slopes < 0, -1, 1), is_ordered
        self._places, self._slacks = places, slacks
        self.holds = all(
            slack <= self._range(place)[1] + REVERSAL * (1 + abs(slack))
            for place, slack in zip(places, slacks, strict=True)
        )

    def _range(self, place: Place) -> tuple[float, float]:
        steps = (self._places - place) * self._signs
        is_comparable = ~steps[:, ~self._is_ordered].any(1)
        worse, better = (is_comparable & (side * steps >= 0).all(1) for side in (-1, 1))
        return self._slacks[worse].max(initial=-math.inf), self._slacks[better].min(
            initial=math.inf
        )

    def range(self, place: Place) -> tuple[float, float]:
        """The least and the most slack to expect. Any at all, once the trend has been broken."""
        if not self.holds:
            return -math.inf, math.inf
        least, most = self._range(place)
        return least - NOISE, most + NOISE


def trends(problem: Problem, candidates: Iterable[Candidate]) -> list[Trend]:
    """One for each requirement, or none if too few settings have figures."""
    known = [each for each in candidates if each.count and math.isfinite(each.slack)]
    known = known[-MOST_SETTINGS:]
    if len(known) < 4 * len(problem.axes):
        return []
    is_ordered = np.array([_is_ordered(values) for values in problem.axes.values()])
    places = np.array([each.place for each in known])
    slacks = np.array([[check.slack for check in each.checks] for each in known])
    return [Trend(places, own, is_ordered) for own in slacks.T]


def _is_ordered(values: list[object]) -> bool:
    numbers = [value for value in values if isinstance(value, int | float)]
    return values in (sorted(numbers), sorted(numbers, reverse=True))
