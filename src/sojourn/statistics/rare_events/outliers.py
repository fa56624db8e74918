"""Values of `once` that are rare and far from the usual ones.

Nothing short of running one tells what it does.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sojourn.errors import KeyPath, dotted
from sojourn.model.distributions.base import Discrete, Distribution, DrawState, Sequence
from sojourn.model.distributions.composite import Mixture
from sojourn.model.expressions.scope import Scope
from sojourn.model.expressions.tree import Call
from sojourn.model.planning.validation import Plan
from sojourn.statistics.rare_events.heavy_tails import outline

FAR = 2.0  # times the range of the usual values
# A branch with no more than this chance counts from this many ranges away.
RARE_BRANCH, NEAR = 0.05, 0.5
MOST_UNUSUAL = 0.25  # at each end


class Outlier(NamedTuple):
    """The extreme values at one end of one `once`, and their chance."""

    path: KeyPath
    chance: float
    factor: float  # by which it is larger or smaller than the usual values

    @property
    def name(self) -> str:
        """As a note calls it."""
        return f"an extreme value of once in {dotted(self.path[1:])}"


def drawn_once(plan: Plan) -> Iterator[tuple[KeyPath, Distribution]]:
    """What each `once` draws from."""
    scope = Scope(plan.context)
    for draw in plan.realize(lambda name: DrawState(np.random.default_rng(0)), 0)[1]:
        assert isinstance(draw.written, Call)
        if isinstance(given := scope.evaluate(draw.written.arguments[0], draw.path), Distribution):
            yield draw.path, given


def most_replications(plan: Plan) -> float:
    """A sequence in `once` has a value for only so many."""
    parts = (part for _, given in drawn_once(plan) for part in given.walk())
    return min((part.values.size for part in parts if isinstance(part, Sequence)), default=math.inf)


def outliers(plan: Plan, chance: float) -> Iterator[Outlier]:
    """Among the values that are together no more likely than `chance`, at either end."""
    chance = min(chance, MOST_UNUSUAL)
    for path, given in drawn_once(plan):
        if not given.is_random or given.is_ordered:
            continue
        points, weights = outline(given)
        order = np.argsort(points)
        low, high = points[order].take(
            weights[order].cumsum().searchsorted([chance, 1 - chance]), mode="clip"
        )
        for edge, beyond in ((low, low - points), (high, points - high)):
            beyond = np.clip(beyond, 0.0, 1e100)
            # Weighted by size, so that a rare branch shows through the ordinary tail of a common
            # one.
            distance = float(beyond**2 @ weights) / (float(beyond @ weights) or math.inf)
            own_chance = float(weights[beyond > distance / 2].sum())
            is_branch = own_chance <= RARE_BRANCH and any(
                isinstance(part, Discrete | Mixture) for part in given.walk()
            )
            if distance > (NEAR if is_branch else FAR) * (high - low) + 1e-9 * abs(edge):
                ends = sorted(
                    abs(float(each)) for each in (edge, points[np.abs(beyond - distance).argmin()])
                )
                yield Outlier(path, own_chance, ends[1] / (ends[0] or ends[1]))
