"""The timetables that a model came with, to set beside the new ones."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from sojourn.errors import SojournError
from sojourn.model.changes import with_run
from sojourn.model.distributions.base import Floats
from sojourn.model.network import Network
from sojourn.model.planning.rules import LevelRule
from sojourn.model.planning.validation import validate
from sojourn.model.timetable import Timetable, area
from sojourn.runner.execution.failures import ExecutionError
from sojourn.studies.staff.timetables import overtime
from sojourn.studies.staff.timetables.evaluation import Evaluation, Evaluator


@dataclass(frozen=True)
class OldTimetables:
    """The timetables that the model came with, on the fresh days. The rest is by team."""

    evaluation: Evaluation
    servers: Floats  # the mean in each interval
    hours: Floats  # with overtime
    costs: Floats


def _fits_into(period: float | None, own: float | None) -> bool:
    """Whether a timetable that repeats with its `own` period is the same in each staffed one."""
    return period is None or (own is not None and math.isclose(period / own, round(period / own)))


def old_timetables(evaluator: Evaluator, original: Network, days: int) -> OldTimetables | None:
    """None unless the model has a timetable that can be compared."""
    day = evaluator.day
    try:
        settings = {"seed": evaluator.seed, "percentiles": day.network.run.percentiles}
        plan = validate(with_run(original, every=day.every, **settings))
        counts = [team.resource.count_in(plan) for team in day.teams]
        periods = {own.period for own in counts if isinstance(own, Timetable)}
        varies = periods or any(isinstance(own, LevelRule) for own in counts)
        if (
            not varies
            or not all(_fits_into(day.period, own) for own in periods)
            or np.inf in counts
        ):
            return None
        plan = day.measured(plan.network)
        evaluation = evaluator.of_plan(plan, days, "The old timetable", "fresh")
    except ExecutionError:
        raise
    except SojournError:
        return None  # the servers that it came with are replaced, so they need not work
    present = (team.resource.of_servers("servers") for team in day.teams)
    if any(evaluation.at(own, at).value is None for own in present for at in range(day.count)):
        return None  # a run with no set end withholds what a rule does by the clock
    spans = list(zip(day.starts, day.ends, strict=True))
    servers = np.array(
        [
            # Only the run can tell how many a rule kept on duty.
            evaluation.values(team.resource.of_servers("servers"), day.count) / copies
            if isinstance(own, LevelRule)
            else [area(own, start, end) / (end - start) for start, end in spans]
            for own, team, copies in zip(counts, day.teams, day.copies, strict=True)
        ]
    ).round(9)
    ending = (at for at, own in enumerate(counts) if getattr(own, "ends_at", np.inf) < np.inf)
    day = replace(day, sent_home=frozenset(ending))
    scheduled = day.in_hours(servers @ day.lengths)
    extra = day.in_hours(overtime.by_interval(day, servers, evaluation).sum(axis=1))
    rates, attendance = np.array([(own.cost, 1 - own.shrinkage) for own in day.teams]).T
    costs = rates * (scheduled / attendance + extra)
    return OldTimetables(evaluation, servers, (scheduled + extra).round(9), costs.round(9))
