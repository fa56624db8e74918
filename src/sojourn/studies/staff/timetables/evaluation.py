"""Simulates timetables, and says by how much each interval meets or misses each requirement."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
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
from sojourn.runner.execution.progress import WorkAhead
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
NEARLY_PERFECT = 0.75  # slack: past this, few misses are left, and their logarithm is mostly noise
FEWEST_REPLICATIONS = 6
DAYS_TO_ADJUST = 40  # control variates cost some time, and gain nothing in fewer
EVENTS_IN_A_BATCH = 200_000  # a smaller one costs more to set up and add up than to run
AT_ONCE = 16  # timetables, since a week's figures take some megabytes
GIVING_UP = "abandon_fraction", "timeout_fraction", "interrupted_fraction"


@dataclass(frozen=True)
class Evaluation:
    """One timetable's figures.

    Slack is the distance from the target, on its good side, in the target's scale. There is a row
    for each requirement and interval, as in `shape`, and then one for each on the whole day.
    """

    shape: tuple[int, int]
    slack: Floats
    error: Floats  # the half-width, in the same scale
    series: dict[Address, list[Estimate]] = field(default_factory=dict)  # it may outlast the day
    whole: dict[Address, Estimate] = field(default_factory=dict)
    replications: int = 0
    events: int = 0
    notes: list[Note] = field(default_factory=list)
    unfinished: dict[Subject, Unfinished] = field(default_factory=dict)
    is_adjusted: bool = False  # by control variates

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

    def by_interval(self, rows: Floats) -> Floats:
        """The part of a value for each row that is by requirement and interval."""
        return rows[: math.prod(self.shape)].reshape(self.shape)

    def overall(self, rows: Floats) -> Floats:
        """The part that is for the whole day."""
        return rows[math.prod(self.shape) :]

    def misses(self, margin: float = 0.0) -> NDArray[np.bool_]:
        """For each interval, whether any requirement on it has less than this margin."""
        missed: NDArray[np.bool_] = np.any(self.by_interval(self.spare(margin)) < 0, axis=0)
        return missed


class Evaluator:
    """Simulates timetables on common random numbers, so that their differences are sharp.

    `goals` are for each interval, and `overall` for the whole day.
    """

    def __init__(
        self,
        plan: Plan,
        day: Day,
        goals: Sequence[Goal],
        overall: Sequence[Goal],
        executor: Executor,
    ) -> None:
        assert plan.network.run.seed is not None
        self.plan = plan  # with the seed, and a constant number of servers
        self.seed = plan.network.run.seed
        self.day = day  # the search replaces it as it learns the day's length and its warm-up
        self.goals, self.overall = goals, overall
        self.executor = executor
        self.events = 0  # spent so far
        self.days = 0
        self.days_to_follow = 0  # that later stages are sure to run, for the time left
        self._events_a_day = 0.0  # in the latest run

    def one(self, servers: Servers, days: int, stage: str, on: Days = "search") -> Evaluation:
        """Simulates about so many days. `stage` is what the progress bar says."""
        return self.of_plan(self._plan(servers), days, stage, on)

    def of_plan(self, plan: Plan | None, days: int, stage: str, on: Days) -> Evaluation:
        """The same for any variant of the model. None misses everywhere, without a run."""
        # Percentiles take their intervals from the batches.
        has_percentiles = any(goal.address.percentile for goal in (*self.goals, *self.overall))
        batches = BATCHES_IN_A_SEARCH if has_percentiles else self._batches(days)
        experiment = self._experiment(plan, on)
        if experiment and days >= DAYS_TO_ADJUST:
            experiment = experiment.with_control_variates()
        return self._run([experiment], batches, days, stage, in_full=True)[0]

    def many(self, timetables: Sequence[Servers], days: int, stage: str) -> Iterator[Evaluation]:
        """Several timetables, only to be compared. The workers share them, a few at a time."""
        for first in range(0, len(timetables), AT_ONCE):
            plans = map(self._plan, timetables[first : first + AT_ONCE])
            experiments = [self._experiment(plan, "search") for plan in plans]
            yield from self._run(experiments, self._batches(days), days, stage, in_full=False)

    def _run(
        self,
        experiments: Sequence[Experiment | None],
        batches: int,
        days: int,
        stage: str,
        in_full: bool,
    ) -> list[Evaluation]:
        count = self._replications(days)
        runs = [own and Replications(own, batches=batches) for own in experiments]
        ahead = count * len(runs) * self.day.days_per_replication + self.days_to_follow
        with self.executor.foresight() as expect:
            expect(WorkAhead("at least", f"{self.day.noun}s", self.days, self.days + ahead))
            run_round(self.executor, [(run, count) for run in runs if run], stage)
        shape = len(self.goals), self.day.count
        rows = math.prod(shape) + len(self.overall)
        hopeless = Evaluation(shape, np.full(rows, -FAR), np.zeros(rows))
        return [self._evaluation(run.estimator(), in_full) if run else hopeless for run in runs]

    def _replications(self, days: int) -> int:
        if not self.plan.is_random:
            return 1
        return max(math.ceil(days / self.day.days_per_replication), FEWEST_REPLICATIONS)

    def _batches(self, days: int) -> int:
        return min(1 + int(days * self._events_a_day / EVENTS_IN_A_BATCH), BATCHES_IN_A_SEARCH)

    def _plan(self, servers: Servers) -> Plan | None:
        try:
            return self.day.plan(servers)
        except InputError:
            return None  # too few for any job ever to start

    def _experiment(self, plan: Plan | None, on: Days) -> Experiment | None:
        if plan is None:
            return None
        # In the long run an overloaded timetable misses, however a finite run of it looks.
        if self.plan.is_steady_state and any(load.verdict == "overloaded" for load in loads(plan)):
            return None
        experiment = Experiment.of(plan, f"{self.seed} {on}")
        has_per_run = any(goal.address.measure for goal in self.overall)
        return replace(experiment, has_per_run=has_per_run)

    def _evaluation(self, estimator: Estimator, in_full: bool) -> Evaluation:
        sample, day = estimator.sample, self.day
        days = sample.count * day.days_per_replication
        self.events, self.days = self.events + sample.events, self.days + days
        self._events_a_day = sample.events / days
        figures = Evaluation(
            (len(self.goals), day.count),
            np.empty(0),
            np.empty(0),
            {column.address: own for column, own in estimator.by_interval().items()},
            self._whole_day(estimator) if in_full or self.overall else {},
            sample.count,
            sample.events,
            list(remarks(estimator)) if in_full else [],
            unfinished_shares(estimator) if in_full else {},
            in_full and estimator.is_adjusted,
        )
        rows = [row for goal in self.goals for row in _by_interval(goal, figures, day)]
        for goal in self.overall:
            has_jobs = bool(figures.arrivals(goal.column.subject, day.count).any())
            rows.append(_slack_and_error(goal, figures.whole[goal.address], has_jobs))
        slack, error = np.array(rows).T
        return replace(figures, slack=slack, error=error)

    def _whole_day(self, estimator: Estimator) -> dict[Address, Estimate]:
        means = estimator.means()
        found = {column.address: own for column, own in means.items()}
        for _, column, _ in self.overall:
            if (percent := column.address.percentile) is not None:
                mean = replace(column, metric=column.address.metric)
                found[column.address] = estimator.percentile(mean, percent, means)
        return found


def _by_interval(goal: Goal, figures: Evaluation, day: Day) -> Iterator[tuple[float, float]]:
    subject, count = goal.column.subject, day.count
    resources = (day.teams[place].resource for place in goal.teams(day))
    on_duty = sum(figures.values(each.of_servers("servers"), count) for each in resources)
    giving_up = sum(figures.values(Address(subject.name, way), count) for way in GIVING_UP)
    # With nobody on duty and most jobs giving up, the few served later say nothing about the wait.
    deserted = np.logical_and(on_duty < 0.5, giving_up > 0.5) & (goal.requirement.unit != "share")
    for interval, arrivals in enumerate(figures.arrivals(subject, count).tolist()):
        if deserted[interval]:
            yield -FAR, 0.0
        else:
            yield _slack_and_error(goal, figures.at(goal.address, interval), arrivals > 0)


def _slack_and_error(goal: Goal, estimate: Estimate, has_jobs: bool) -> tuple[float, float]:
    requirement, column, target = goal
    if estimate.value is None:
        # With no jobs there is nothing to miss. With jobs and no figure, none was served.
        # A measure's `if` may leave it with none, though.
        is_filtered = column.measure and column.measure.condition
        return -FAR if has_jobs and not is_filtered else FAR, 0.0
    scale = requirement.scale(target)
    distance = min(abs(estimate.value - target) / scale, FAR)
    slack = distance if requirement.holds(estimate.value, target) else -max(distance, 1e-6)
    # A clean record's width is the same for any timetable, so no margin is asked of it.
    if estimate.low == estimate.high or estimate.value in (0.0, 1.0):
        return slack, 0.0
    return slack, _finite_half_width(estimate) / scale


def _finite_half_width(estimate: Estimate) -> float:
    """More servers would not bring an upper bound back, so a search must not chase one."""
    if estimate.high == math.inf:
        return (estimate.value or 0.0) - (estimate.low or 0.0)
    return estimate.half_width or 0.0


def straightened(slack: Floats) -> Floats:
    """Slack on a scale where servers' effects nearly add up: each cuts the misses by a factor.

    Near the target it is the slack itself.
    """
    bent = np.minimum(slack, NEARLY_PERFECT)
    straight: Floats = (slack - bent) / (1 - NEARLY_PERFECT) - np.log1p(-bent)
    return straight.clip(None, FAR)
