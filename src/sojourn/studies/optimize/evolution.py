"""Which settings to look at, when there are too many to try them all."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from sojourn.model.distributions.base import Floats
from sojourn.studies.optimize.candidate import Candidate
from sojourn.studies.optimize.problem import Place
from sojourn.studies.optimize.ranking import SettingRanking
from sojourn.studies.optimize.trends import trends

MEMBERS_PER_AXIS = 10
MOST_GENERATIONS = 60
PATIENCE = 10  # generations without a better setting
INFEASIBLE = 1e30  # above any objective, so that meeting the requirements comes before any saving
HOPELESS = 1e6
STRIDES = (1, 2)
LEADERS = 5  # one member in so many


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
    return _falling_short(check.slack for check in candidate.checks)


def _falling_short(slacks: Iterable[float]) -> float:
    return INFEASIBLE * (1 + min(sum(max(-slack, 0.0) for slack in slacks), HOPELESS))


def _generation(ranking: SettingRanking, places: list[Place], bars: list[float]) -> list[float]:
    """Their energies. Each must beat its bar, and is run only if there is a doubt that it does."""
    known = trends(ranking.problem, ranking.candidates.values())
    tried = (each for each in ranking.candidates.values() if each.count)
    best = min(map(_energy, tried), default=math.inf)
    has_price = not ranking.problem.objective.metrics
    hopeful: list[Candidate | None] = []
    waiting = []
    for place, bar in zip(places, bars, strict=True):
        ranges = [trend.range(place) for trend in known]
        at_best = [most for _, most in ranges]
        if min(at_best, default=0.0) < 0 and _falling_short(at_best) > bar:
            hopeful.append(None)
            continue
        [candidate] = ranking.enter([place])
        hopeful.append(candidate)
        # One that is dearer than the best so far can serve only as a step on the way.
        seems_to_meet = bool(ranges) and all(least >= 0 for least, _ in ranges)
        if not has_price or (
            candidate.cost < bar and not (seems_to_meet and candidate.cost > best)
        ):
            waiting.append(candidate)
        elif not candidate.count and candidate.cost >= bar:
            hopeful[-1] = None
    # In the end, the neighbours of the best are run too: all, or the cheaper half.
    shape = ranking.problem.shape
    last = set(neighbours(tuple(size // 2 for size in shape), shape))
    ranking.expect(sum(not each.count for each in waiting) + len(last) // (1 + has_price))
    ranking.start(waiting)
    return [math.inf if each is None else _energy(each) for each in hopeful]


def explore(ranking: SettingRanking) -> None:
    """SciPy's differential evolution finds the region, on one round of replications each.

    All settings share their random numbers, so it searches a fixed function. The ranking then
    judges what it saw, and the leader's neighbours join until none of them is better.
    """
    from scipy.optimize import Bounds, differential_evolution

    shape = ranking.problem.shape
    history: list[float] = []
    parents = np.array([math.inf])  # the energy that each member of the next generation must beat

    def energies(members: Floats) -> Floats:
        places = np.rint(members).astype(int).reshape(len(shape), -1).T.tolist()
        bars = np.broadcast_to(parents, len(places)).tolist()
        return np.array(_generation(ranking, list(map(tuple, places)), bars))

    def stop_if_stalled(intermediate_result: Any) -> None:
        nonlocal parents
        parents = intermediate_result.population_energies.copy()
        history.append(intermediate_result.fun)
        total = min(history.index(history[-1]) + 1 + PATIENCE, MOST_GENERATIONS)
        if len(history) >= total or _is_within_reach(
            ranking, intermediate_result.population, parents
        ):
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
    _descend(ranking)


def _is_within_reach(ranking: SettingRanking, members: Floats, energies: Floats) -> bool:
    """Whether steps to neighbours can finish the search, which they do with far fewer runs.

    That takes a price list, requirements that follow their trends, and leaders that lie close.
    """
    leaders = np.argsort(energies, kind="stable")[: len(energies) // LEADERS]
    if ranking.problem.objective.metrics or energies[leaders].max() >= INFEASIBLE:
        return False
    known = trends(ranking.problem, ranking.candidates.values())
    is_close = members[leaders].std(0).max() <= max(STRIDES)
    return bool(is_close and known) and all(trend.holds for trend in known)


def _descend(ranking: SettingRanking) -> None:
    """Lets the leader's neighbours join, the nearest kinds first, until none of them is better."""
    shape = ranking.problem.shape
    while True:
        centre = ranking.leader() or min(ranking.candidates.values(), key=_energy)
        known = trends(ranking.problem, ranking.candidates.values())
        nearest, around = (list(neighbours(centre.place, shape, own)) for own in ((1,), STRIDES))
        # Where nothing qualifies yet, one that misses by less is a step forward too.
        least = min(centre.slack, 0.0)
        hopeful = [own for own in around if all(each.range(own)[1] >= least for each in known)]
        straight = [own for own in hopeful if np.not_equal(own, centre.place).sum() == 1]
        for places in (straight, hopeful, nearest):
            if unseen := [own for own in dict.fromkeys(places) if own not in ranking.candidates]:
                ranking.enter(unseen)
                break
        else:
            return
