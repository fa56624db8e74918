"""Which settings to look at, when there are too many to try them all."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from sojourn.model.distributions.base import Floats
from sojourn.studies.optimize.candidate import Candidate
from sojourn.studies.optimize.problem import Place
from sojourn.studies.optimize.ranking import SettingRanking

MEMBERS_PER_AXIS = 10
MOST_GENERATIONS = 60
PATIENCE = 10  # generations without a better setting
INFEASIBLE = 1e30  # above any objective, so that meeting the requirements comes before any saving
HOPELESS = 1e6
STRIDES = (1, 2)


def neighbours(
    place: Place, shape: tuple[int, ...], strides: tuple[int, ...] = (1,)
) -> Iterator[Place]:
    """A step along one axis, or along two, which is how one resource is traded for another."""
    steps = [0, *strides, *(-stride for stride in strides)]
    for axes in itertools.combinations(range(len(shape)), min(len(shape), 2)):
        for moves in itertools.product(steps, repeat=len(axes)):
            moved = dict(zip(axes, moves, strict=True))
            other = tuple(index + moved.get(axis, 0) for axis, index in enumerate(place))
            if other != place and all(
                0 <= index < size for index, size in zip(other, shape, strict=True)
            ):
                yield other


def _energy(candidate: Candidate) -> float:
    if candidate.status not in ("open", "meets", "close", "fails"):
        return INFEASIBLE * 2 * HOPELESS
    if candidate.slack >= 0 and candidate.status != "fails" and candidate.cost < math.inf:
        return candidate.cost
    shortfall = sum(max(-check.slack, 0.0) for check in candidate.checks)
    return INFEASIBLE * (1 + min(shortfall, HOPELESS))


def explore(ranking: SettingRanking) -> None:
    """SciPy's differential evolution finds the region, on one round of replications each.

    All settings share their random numbers, so it searches a fixed function. The ranking then
    judges what it saw, and the leader's neighbours join until none of them is better.
    """
    from scipy.optimize import Bounds, differential_evolution

    shape, history = ranking.problem.shape, []

    def energies(members: Floats) -> Floats:
        places = np.rint(members).astype(int).reshape(len(shape), -1).T.tolist()
        candidates = ranking.enter(map(tuple, places))
        ranking.start(candidates)
        return np.array([_energy(candidate) for candidate in candidates])

    def stop_if_stalled(intermediate_result: Any) -> None:
        history.append(intermediate_result.fun)
        if len(history) > PATIENCE and history[-1] == history[-1 - PATIENCE]:
            raise StopIteration

    differential_evolution(
        energies,  # type: ignore[arg-type]
        Bounds(np.zeros(len(shape)), np.array(shape) - 1.0),
        # The last values usually mean most capacity, and so give it one member that qualifies.
        x0=[size - 1 for size in shape],
        integrality=[True] * len(shape),
        strategy="rand1bin",
        popsize=MEMBERS_PER_AXIS,
        maxiter=MOST_GENERATIONS,
        tol=0,
        seed=np.random.default_rng(ranking.problem.seed),
        callback=stop_if_stalled,
        polish=False,
        vectorized=True,
        updating="deferred",
    )
    while True:
        centre = ranking.leader() or min(ranking.candidates.values(), key=_energy)
        near = neighbours(centre.place, shape, STRIDES)
        unseen = [place for place in near if place not in ranking.candidates]
        if not unseen:
            return
        ranking.enter(unseen)
