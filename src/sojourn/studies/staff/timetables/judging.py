"""Simulates timetables, and says by how much each interval meets or misses each requirement."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sojourn.errors import InputError
from sojourn.model.distributions.base import Floats
from sojourn.model.planning.validation import Plan
from sojourn.runner.execution.executor import Executor
from sojourn.runner.experiment import Experiment
from sojourn.runner.trials import Trial, extend
from sojourn.statistics.caveats import remarks
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.layout import Column
from sojourn.statistics.measuring.subjects import Subject
from sojourn.studies.decisions.formulas import Requirement
from sojourn.studies.decisions.losses import LeftOver, left_over
from sojourn.studies.staff.timetables.day import Day
from sojourn.theory.loads.long_run import loads

Servers = NDArray[np.int64]  # one number for each interval

FAR = 50.0  # slack past this, either way, says nothing more
FEWEST_REPLICATIONS = 6


@dataclass(frozen=True)
class Figures:
    """One timetable's results. Slack is the distance from the target, on its good side, in the target's scale."""

    series: dict[str, list[Estimate]]  # by address; it may run past the last interval staffed
    slack: Floats  # requirement x interval
    error: Floats  # the half-width, in the same scale
    replications: int
    events: int
    notes: list[str]
    left_over: dict[Subject, LeftOver]

    def at(self, address: str, interval: int) -> Estimate:
        own = self.series.get(address, [])
        return own[interval] if interval < len(own) else Estimate(None)

    def values(self, address: str, count: int) -> Floats:
        return np.array([self.at(address, interval).value or 0.0 for interval in range(count)])

    def spare(self, margin: float = 0.0) -> Floats:
        """The slack, less this share of the half-width."""
        return self.slack - margin * self.error

    def misses(self, margin: float = 0.0) -> NDArray[np.bool_]:
        missed: NDArray[np.bool_] = np.any(self.spare(margin) < 0, axis=0)
        return missed


class Judge:
    """Timetables that are simulated with one seed meet the same jobs, so their differences are sharp."""

    def __init__(
        self, day: Day, goals: Sequence[tuple[Requirement, float]], executor: Executor, seed: int
    ) -> None:
        self.day = day
        self.goals = goals
        self.executor = executor
        self.seed = seed
        self.is_random = True
        self.is_long_run = (
            False  # whether an overloaded timetable misses, however a finite run of it looks
        )
        self.events = 0
        self.days = 0
        self.timetables = 0

    def replications(self, days: int) -> int:
        return (
            max(math.ceil(days / self.day.days_per_replication), FEWEST_REPLICATIONS)
            if self.is_random
            else 1
        )

    def one(self, servers: Servers, days: int, stage: str, seed: str = "search") -> Figures:
        return self.many([servers], days, stage, seed)[0]

    def many(
        self, timetables: Sequence[Servers], days: int, stage: str, seed: str = "search"
    ) -> list[Figures]:
        return self.of_plans([self._plan(servers) for servers in timetables], days, stage, seed)

    def _plan(self, servers: Servers) -> Plan | None:
        try:
            return self.day.plan(servers.tolist())
        except InputError:
            return None  # too few for any job ever to start

    def of_plans(
        self, plans: Sequence[Plan | None], days: int, stage: str, seed: str
    ) -> list[Figures]:
        trials = [
            Trial(Experiment.of(plan, f"{self.seed} {seed}"))
            if plan and not self._is_overloaded(plan)
            else None
            for plan in plans
        ]
        extend(
            self.executor, [(trial, self.replications(days)) for trial in trials if trial], stage
        )
        return [self._figures(trial) if trial else self._hopeless() for trial in trials]

    def _is_overloaded(self, plan: Plan) -> bool:
        return self.is_long_run and any(load.verdict == "overloaded" for load in loads(plan))

    def _hopeless(self) -> Figures:
        shape = len(self.goals), self.day.count
        return Figures({}, np.full(shape, -FAR), np.zeros(shape), 0, 0, [], {})

    def _figures(self, trial: Trial) -> Figures:
        estimator, sample = trial.estimator(), trial.sample
        self.events += sample.events
        self.days += sample.count * self.day.days_per_replication
        self.timetables += 1
        series: dict[str, list[Estimate]] = {
            column.address: estimates for column, estimates in estimator.by_interval().items()
        }
        slack, error = np.zeros((2, len(self.goals), self.day.count))
        notes = list(remarks(estimator))
        figures = Figures(
            series, slack, error, sample.count, sample.events, notes, left_over(estimator)
        )
        for row, (requirement, target) in enumerate(self.goals):
            column, scale = requirement.figure.column, requirement.scale(target)
            assert column is not None
            arrivals = figures.values(arrivals_of(column, series), self.day.count)
            # Where nobody is on duty and most jobs give up, the few who are served later say nothing about the wait.
            deserted = (figures.values(f"{self.day.team.name}.servers", self.day.count) < 0.5) & (
                figures.values(f"{column.subject.name}.abandon_fraction", self.day.count) > 0.5
            )
            for interval in range(self.day.count):
                estimate = figures.at(column.address, interval)
                if estimate.value is None or (deserted[interval] and requirement.unit != "share"):
                    # With no jobs there is nothing to miss. With jobs and no figure, none of them was served.
                    slack[row, interval] = -FAR if arrivals[interval] else FAR
                    continue
                distance = min(abs(estimate.value - target) / scale, FAR)
                slack[row, interval] = (
                    distance if requirement.holds(estimate.value, target) else -max(distance, 1e-6)
                )
                # A clean record's width is the same for any timetable, so no margin is asked of it.
                if estimate.low != estimate.high and estimate.value not in (0.0, 1.0):
                    error[row, interval] = _finite_half_width(estimate) / scale
        return figures


def _finite_half_width(estimate: Estimate) -> float:
    """More servers would not bring an upper bound back, so a search must not chase one."""
    if estimate.high == math.inf:
        return (estimate.value or 0.0) - (estimate.low or 0.0)
    return estimate.half_width or 0.0


def arrivals_of(column: Column, series: dict[str, list[Estimate]]) -> str:
    addresses = (
        f"{name}.arrivals" for name in (column.subject.name, column.subject.node, "system")
    )
    return next(address for address in addresses if address in series)
