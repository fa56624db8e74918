"""Simulates timetables, and says by how much each interval meets or misses each requirement."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from sojourn.errors import InputError
from sojourn.model.distributions.base import Floats
from sojourn.model.keys import SYSTEM
from sojourn.model.planning.validation import Plan
from sojourn.notes import Note
from sojourn.runner.execution.executor import Executor
from sojourn.runner.experiment import Experiment
from sojourn.runner.rounds import BATCHES_IN_A_SEARCH, Replications, run_round
from sojourn.statistics.caveats import remarks
from sojourn.statistics.estimation import Estimator
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.subjects import Subject
from sojourn.studies.decisions.lost_jobs import Unfinished, unfinished_shares
from sojourn.studies.staff.timetables.day import Day, Servers
from sojourn.studies.staff.timetables.goals import Goal
from sojourn.theory.loads.long_run import loads

Days = Literal["search", "fresh"]  # which random numbers: the answer is confirmed on unseen ones

FAR = 50.0  # slack past this, either way, says nothing more
FEWEST_REPLICATIONS = 6
GIVING_UP = "abandon_fraction", "timeout_fraction", "interrupted_fraction"


@dataclass(frozen=True)
class Evaluation:
    """One timetable's figures.

    Slack is the distance from the target, on its good side, in the target's scale.
    """

    slack: Floats  # requirement x interval
    error: Floats  # the half-width, in the same scale
    series: dict[Address, list[Estimate]] = field(default_factory=dict)  # it may outlast the day
    replications: int = 0
    events: int = 0
    notes: list[Note] = field(default_factory=list)
    unfinished: dict[Subject, Unfinished] = field(default_factory=dict)

    def at(self, address: Address, interval: int) -> Estimate:
        """One figure. It has no value if the run didn't measure it."""
        own = self.series.get(address, [])
        return own[interval] if interval < len(own) else Estimate(None)

    def values(self, address: Address, count: int | None = None) -> Floats:
        """Its value in the first `count` intervals, or in all, with 0 where there is none."""
        count = len(self.series.get(address, ())) if count is None else count
        return np.array([self.at(address, interval).value or 0.0 for interval in range(count)])

    def arrivals(self, subject: Subject, count: int) -> Floats:
        """The jobs that come to it in each interval, or else to its node or to the system."""
        addresses = (Address(name, "arrivals") for name in (subject.name, subject.node, SYSTEM))
        return self.values(next(each for each in addresses if each in self.series), count)

    def spare(self, margin: float = 0.0) -> Floats:
        """The slack, less this share of the half-width."""
        return self.slack - margin * self.error

    def misses(self, margin: float = 0.0) -> NDArray[np.bool_]:
        """For each interval, whether any requirement has less than this margin."""
        missed: NDArray[np.bool_] = np.any(self.spare(margin) < 0, axis=0)
        return missed


class Evaluator:
    """Simulates timetables on common random numbers, so that their differences are sharp."""

    def __init__(self, plan: Plan, day: Day, goals: Sequence[Goal], executor: Executor) -> None:
        assert plan.network.run.seed is not None
        self.plan = plan  # with the seed, and a constant number of servers
        self.seed = plan.network.run.seed
        self.day = day  # the search replaces it as it learns the day's length and its warm-up
        self.goals = goals
        self.executor = executor
        self.events = 0  # spent so far
        self.days = 0

    def one(self, servers: Servers, days: int, stage: str, on: Days = "search") -> Evaluation:
        """Simulates about so many days. `stage` is what the progress bar says."""
        return self.of_plans([self._plan(servers)], days, stage, on)[0]

    def many(self, timetables: Sequence[Servers], days: int, stage: str) -> list[Evaluation]:
        """The same for several timetables in one go, so that the workers share them."""
        return self.of_plans([self._plan(servers) for servers in timetables], days, stage, "search")

    def of_plans(
        self, plans: Sequence[Plan | None], days: int, stage: str, on: Days
    ) -> list[Evaluation]:
        """The same for any variants of the model. None misses everywhere, without a run."""
        runs = [self._ready(plan, on) for plan in plans]
        count = self._replications(days)
        run_round(self.executor, [(run, count) for run in runs if run], stage)
        shape = len(self.goals), self.day.count
        hopeless = Evaluation(np.full(shape, -FAR), np.zeros(shape))
        return [self._evaluation(run.estimator()) if run else hopeless for run in runs]

    def _replications(self, days: int) -> int:
        if not self.plan.is_random:
            return 1
        return max(math.ceil(days / self.day.days_per_replication), FEWEST_REPLICATIONS)

    def _plan(self, servers: Servers) -> Plan | None:
        try:
            return self.day.plan(servers.tolist())
        except InputError:
            return None  # too few for any job ever to start

    def _ready(self, plan: Plan | None, on: Days) -> Replications | None:
        if plan is None:
            return None
        # In the long run an overloaded timetable misses, however a finite run of it looks.
        if self.plan.is_steady_state and any(load.verdict == "overloaded" for load in loads(plan)):
            return None
        experiment = replace(Experiment.of(plan, f"{self.seed} {on}"), has_per_run=False)
        return Replications(experiment, batches=BATCHES_IN_A_SEARCH)

    def _evaluation(self, estimator: Estimator) -> Evaluation:
        sample = estimator.sample
        self.events += sample.events
        self.days += sample.count * self.day.days_per_replication
        slack, error = np.zeros((2, len(self.goals), self.day.count))
        evaluation = Evaluation(
            slack,
            error,
            {column.address: own for column, own in estimator.by_interval().items()},
            sample.count,
            sample.events,
            list(remarks(estimator)),
            unfinished_shares(estimator),
        )
        for row, goal in enumerate(self.goals):
            slack[row], error[row] = _slack_and_error(goal, evaluation, self.day)
        return evaluation


def _slack_and_error(goal: Goal, evaluation: Evaluation, day: Day) -> tuple[Floats, Floats]:
    requirement, column, target = goal
    scale, arrivals = requirement.scale(target), evaluation.arrivals(column.subject, day.count)
    on_duty = evaluation.values(day.resource.of_servers("servers"), day.count)
    giving_up = sum(
        evaluation.values(Address(column.subject.name, m), day.count) for m in GIVING_UP
    )
    # With nobody on duty and most jobs giving up, the few served later say nothing about the wait.
    deserted = (on_duty < 0.5) & (giving_up > 0.5)
    slack, error = np.zeros((2, day.count))
    for interval in range(day.count):
        estimate = evaluation.at(goal.address, interval)
        if estimate.value is None or (deserted[interval] and requirement.unit != "share"):
            # With no jobs there is nothing to miss. With jobs and no figure, none was served.
            # A measure's `if` may leave it with none, though.
            is_filtered = estimate.value is None and column.measure and column.measure.condition
            slack[interval] = -FAR if arrivals[interval] and not is_filtered else FAR
            continue
        distance = min(abs(estimate.value - target) / scale, FAR)
        is_met = requirement.holds(estimate.value, target)
        slack[interval] = distance if is_met else -max(distance, 1e-6)
        # A clean record's width is the same for any timetable, so no margin is asked of it.
        if estimate.low != estimate.high and estimate.value not in (0.0, 1.0):
            error[interval] = _finite_half_width(estimate) / scale
    return slack, error


def _finite_half_width(estimate: Estimate) -> float:
    """More servers would not bring an upper bound back, so a search must not chase one."""
    if estimate.high == math.inf:
        return (estimate.value or 0.0) - (estimate.low or 0.0)
    return estimate.half_width or 0.0
