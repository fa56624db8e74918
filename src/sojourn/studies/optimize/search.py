"""`optimize`: a model, ranges, an objective and requirements in, the best setting out."""

from __future__ import annotations

import itertools
import math
import os
import time
from collections.abc import Mapping, Sequence
from typing import Any

from sojourn import limits
from sojourn.errors import InputError
from sojourn.model.changes import changed, with_run
from sojourn.model.network import Network
from sojourn.model.planning.validation import require_network
from sojourn.runner.execution.executor import Executor, Progress
from sojourn.runner.interruption import Interrupted
from sojourn.runner.scenarios import without_scenarios
from sojourn.studies.common.grid import axes_of
from sojourn.studies.decisions.formulas import as_texts
from sojourn.studies.decisions.lost_jobs import unfinished_shares
from sojourn.studies.optimize.evolution import explore
from sojourn.studies.optimize.outcomes import optimum_of
from sojourn.studies.optimize.problem import DEFAULT_PRECISION, Problem
from sojourn.studies.optimize.ranking import Ranking
from sojourn.studies.optimize.record import Optimum

MOST_TRIED_IN_FULL = 1000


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

    `vary` gives the values of each parameter or path, as in `{"agents": range(10, 41)}`. The objective is an
    expression of those and of metrics, as in `"25 * agents + 60 * Desk.queue"`, and a requirement compares two such,
    as in `"Desk.service_level >= 80%"`. Over 1,000 settings are searched, not tried in full, unless `exhaustive` is
    true. `precision` (1% by default) is how near a target or a rival is too close to call, and `budget` the most
    events for one setting. The rest is as for `run`.
    """
    started = time.perf_counter()
    if (minimize is None) == (maximize is None):
        raise InputError(
            "give one objective, to minimize or to maximize, such as agents or 25*nurses + 60*doctors."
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
        cause = (
            f"there are {size:,} settings, and at most {limits.GRID_POINTS:,} can be tried in full."
        )
        raise InputError(f"{cause} Narrow the ranges.", ("exhaustive",))
    share = (
        with_run(network, precision=precision).run.precision
        if precision is not None
        else DEFAULT_PRECISION
    )
    if not isinstance(share, float):
        raise InputError("here it is one share for everything, such as 1%.", ("precision",))
    with Executor(jobs, progress, scheduler, out) as executor:
        network = with_run(network, **settings, seed=executor.seed_for(network, seed))
        # Figures by interval would only slow the search.
        network = changed(network, {"run.every": None})
        objective, direction = (maximize or "", -1) if minimize is None else (minimize, 1)
        race = Ranking(
            Problem.of(network, axes, objective, direction, as_texts(require), share), executor
        )
        return _run(race, exhaustive or size <= MOST_TRIED_IN_FULL, started)


def _run(race: Ranking, is_exhaustive: bool, started: float) -> Optimum:
    try:
        if is_exhaustive:
            race.enter(itertools.product(*map(range, race.problem.shape)))
        else:
            explore(race)
        winner = race.winner()
    except KeyboardInterrupt:
        so_far = optimum_of(race, None, True, time.perf_counter() - started)
        so_far.partial, so_far.is_exhaustive = True, False
        raise Interrupted(so_far if so_far.outcomes else None) from None
    if all(candidate.status == "invalid" for candidate in race.candidates.values()):
        raise InputError(
            next(iter(race.candidates.values())).reason, file=race.problem.network.origin.file
        )
    if winner is not None and winner.replications is not None:
        # The winner may lose jobs in a way that the setting which the question was read with did not.
        losses, result = race.problem.losses(winner.replications.experiment), winner.result()
        losses.check_question()
        losses.check_answer(
            lambda address: result[address].low or 0.0,
            unfinished_shares(winner.replications.estimator()),
        )
    return optimum_of(race, winner, is_exhaustive, time.perf_counter() - started)
