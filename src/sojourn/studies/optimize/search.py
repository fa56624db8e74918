"""`optimize`: from a model, ranges, an objective and requirements to the best setting."""

from __future__ import annotations

import itertools
import math
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sojourn import limits
from sojourn.errors import InputError
from sojourn.model.changes import changed, with_run
from sojourn.model.network import Network
from sojourn.model.planning.validation import require_network
from sojourn.runner.execution.executor import Executor, Progress
from sojourn.runner.interruption import on_interrupt
from sojourn.runner.scenarios import without_scenarios
from sojourn.statistics.measuring.address import Address
from sojourn.studies.common.grid import axes_of
from sojourn.studies.decisions.request import one_or_several
from sojourn.studies.optimize.evolution import explore
from sojourn.studies.optimize.outcomes import optimum_of
from sojourn.studies.optimize.problem import Problem
from sojourn.studies.optimize.ranking import SettingRanking
from sojourn.studies.optimize.record import Optimum
from sojourn.studies.run.hourly import HOURS_LEFT_OUT, hourly_levels

MOST_TRIED_IN_FULL = 1000
DEFAULT_PRECISION = 0.01


def optimize(
    model: Network,
    *,
    vary: Mapping[str, Any],
    minimize: str | None = None,
    maximize: str | None = None,
    require: str | Sequence[str] | None = None,
    exhaustive: bool = False,
    precision: float | str | None = None,
    set: Mapping[str, Any] | None = None,
    seed: int | str | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    scheduler: str | None = None,
    out: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> Optimum:
    """Finds the setting with the best objective among those that meet every requirement.

    `vary` gives the values of each parameter or path, as in `{"agents": range(10, 41)}`. The
    objective is an expression of those and of metrics, as in `"25 * agents + 60 * Desk.queue"`, and
    a requirement compares two such, as in `"Desk.service_level >= 80%"`. Over 1,000 settings are
    searched, not tried in full, unless `exhaustive` is true. `precision` (1% by default) is how
    near a target or a rival is too close to call, and `budget` the most events for one setting. The
    rest is as for `run`.
    """
    started = time.perf_counter()
    if (minimize is None) == (maximize is None):
        raise InputError(
            "give one objective, to minimize or to maximize, such as agents or "
            "25*nurses + 60*doctors."
        )
    if "replications" in settings:
        raise InputError(
            "optimize chooses how many each setting needs. Set precision or budget.",
            ("replications",),
        )
    # A parameter that the model doesn't use may still be a price in the objective.
    network = changed(without_scenarios(require_network(model)), set or {}, must_matter=False)
    axes = axes_of(vary)
    for name in axes.keys() & (set or {}).keys():
        raise InputError(f"'{name}' is both set and varied. Remove one.", ("vary",))
    size = math.prod(map(len, axes.values()))
    if exhaustive and size > limits.GRID_POINTS:
        raise InputError(
            f"there are {size:,} settings, and at most {limits.GRID_POINTS:,} can be tried in "
            "full. Narrow the ranges.",
            ("exhaustive",),
        )
    asked = DEFAULT_PRECISION if precision is None else precision
    share = with_run(network, precision=asked).run.precision
    if not isinstance(share, float):
        raise InputError("here it is one share for everything, such as 1%.", ("precision",))
    with Executor(jobs, progress, scheduler, out) as executor:
        network = with_run(network, **settings, seed=executor.seed_for(network, seed))
        # Figures by interval would only slow the search.
        network = changed(network, {"run.every": None})
        objective, direction = (maximize or "", -1) if minimize is None else (minimize, 1)
        problem = Problem.of(network, axes, objective, direction, one_or_several(require), share)
        with executor.foresight() as expect:
            ranking = SettingRanking(problem, executor, expect)
            optimum = _best(ranking, exhaustive or size <= MOST_TRIED_IN_FULL, started)
        if optimum.result is not None:
            fresh = replace(optimum.result, seed=problem.seed + 1)  # which the search has not seen
            notes = [HOURS_LEFT_OUT, *optimum.notes]
            with on_interrupt(lambda: replace(optimum, partial=True, notes=notes)):
                optimum.hours = hourly_levels(fresh, _judged_by(problem), executor)
        return optimum


def _judged_by(problem: Problem) -> Iterator[Address]:
    """The figures that the question names, and the service levels that have targets."""
    for formula in (problem.objective, *(own.figure for own in problem.requirements)):
        yield from (column.address for column in formula.metrics.values())
    for name, station in problem.network.stations.items():
        if station.target_service_level is not None:
            yield Address(name, "service_level")


def _best(ranking: SettingRanking, is_exhaustive: bool, started: float) -> Optimum:
    problem = ranking.problem

    def so_far() -> Optimum | None:
        optimum = optimum_of(ranking, None, False, time.perf_counter() - started, partial=True)
        return optimum if optimum.settings else None

    with on_interrupt(so_far):
        if is_exhaustive:
            ranking.enter(list(itertools.product(*map(range, problem.shape))))
        else:
            explore(ranking)
        winner = ranking.winner()
    candidates = list(ranking.candidates.values())
    if all(candidate.status == "invalid" for candidate in candidates):
        raise InputError(candidates[0].reason, file=problem.network.origin.file)
    if winner is not None:
        winner.require_losses_counted()
    return optimum_of(ranking, winner, is_exhaustive, time.perf_counter() - started)
