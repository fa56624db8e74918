"""One setting: its replications so far, and what they say about it."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from sojourn import limits
from sojourn.errors import InputError, OverloadedError, SojournError
from sojourn.model.changes import changed, with_run
from sojourn.model.planning.validation import Plan, validate
from sojourn.notes import Note
from sojourn.runner.execution.executor import Executor
from sojourn.runner.execution.failures import ExecutionError
from sojourn.runner.experiment import Experiment
from sojourn.runner.method import SteadyState
from sojourn.runner.precision import REPLICATION_COST
from sojourn.runner.rounds import Replications
from sojourn.runner.stability import require_stable, require_stable_draws
from sojourn.runner.steady_state.length import LENGTH_PER_WARMUP
from sojourn.runner.steady_state.pilot import Pilot, UnsettledError
from sojourn.statistics.caveats import allowance_remarks
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.noise.controls import FEWEST_TO_ADJUST
from sojourn.studies.decisions.formulas import Requirement, Verdict
from sojourn.studies.decisions.lost_jobs import unfinished_shares
from sojourn.studies.optimize.delta_method import (
    GROUPS,
    DeltaMethod,
    PairedEstimate,
    grouped_replications,
)
from sojourn.studies.optimize.problem import Place, Problem
from sojourn.studies.optimize.record import Status
from sojourn.studies.run.record import Result
from sojourn.theory.loads.long_run import loads

Standing = Status | Literal["open"]

# Each setting is looked at many times as its replications grow, so an early verdict must be much
# surer than 95%.
EARLY_CONFIDENCE = 0.999
FAR_OFF = 8  # half-widths
PILOT_SHARE = 0.2  # of a setting's budget
LENGTH_PER_PILOT_LENGTH = 2  # what is left of the start must be small beside a precision of 1%


@dataclass(frozen=True)
class Check:
    """How one setting stands against one requirement."""

    requirement: Requirement
    target: float
    estimate: Estimate
    verdict: Verdict

    @property
    def lacks_bound(self) -> bool:
        """Whether the figure may be any amount worse than it looks."""
        return lacks_bound(self.estimate, self.requirement.direction)

    @property
    def slack(self) -> float:
        """The distance from the target, on its good side, in the target's scale."""
        if self.estimate.value is None:
            return -math.inf
        distance = self.requirement.direction * (self.estimate.value - self.target)
        return distance / self.requirement.scale(self.target)


def lacks_bound(estimate: Estimate, direction: int) -> bool:
    """Whether it may be any amount worse than it looks. `direction` is 1 if more is better."""
    end = estimate.low if direction == 1 else estimate.high
    return estimate.value is not None and (end is None or math.isinf(end))


def _is_far_off(requirement: Requirement, target: float, estimate: Estimate) -> bool:
    """Whether it misses by so much that the early interval, about twice as wide, can't help it."""
    if estimate.value is None or estimate.half_width is None:
        return False
    miss = requirement.direction * (target - estimate.value)
    return miss > FAR_OFF * estimate.half_width > 0


def _stands_for_steady_state(plan: Plan) -> bool:
    """A warm-up on a model that goes on alike for ever says so.

    A run from empty may survive an overload.
    """
    timetables = (timetable for _, timetable in plan.parts.timetables())
    return (
        plan.horizon.warmup > 0
        and not plan.flow.empties
        and all(each.period for each in timetables)
    )


class Candidate:
    """One setting in a search. Its status is "open" until the replications decide it."""

    def __init__(self, problem: Problem, place: Place) -> None:
        self.problem, self.place = problem, place
        self.setting = problem.setting(place)
        self.status: Standing = "open"
        self.reason = ""  # for a setting that has no figures, or has not settled
        self.objective = PairedEstimate.exactly(None)  # at the early confidence
        self.shown_objective = Estimate(None)
        self.checks: list[Check] = []
        self.remarks: list[Note] = []  # on its intervals, once it is out of play
        self.is_adjusted = False  # by control variates
        self.count = 0  # the replications behind its figures
        self.replications: Replications | None = None
        self.is_confirmation = False
        self.other_events = 0  # of the pilot, and of replications that were set aside
        self._pilot: Pilot | None = None
        self._steady_state: SteadyState | None = None
        self._is_unsettled = False
        self._can_grow = False
        try:
            self._look_without_simulating()
        except SojournError as error:
            self.give_up(error)

    @cached_property
    def plan(self) -> Plan:
        """The model with this setting."""
        return validate(changed(self.problem.network, self.setting))

    def put_away(self) -> None:
        """Keeps only its figures. The same random numbers give the rest again, if it is needed."""
        self.other_events = self.events
        self.replications = self._pilot = None
        vars(self).pop("plan", None)

    def _look_without_simulating(self) -> None:
        problem, plan = self.problem, self.plan
        self._is_random = plan.is_random
        if not problem.objective.metrics:
            self.objective = PairedEstimate.exactly(problem.objective.value(plan, self.setting))
            self.shown_objective = self.objective.estimate
        self.targets = [
            requirement.target(plan, self.setting) for requirement in problem.requirements
        ]
        for requirement, target in zip(problem.requirements, self.targets, strict=True):
            if not requirement.figure.metrics:
                estimate = PairedEstimate.exactly(
                    requirement.figure.value(plan, self.setting)
                ).estimate
                self.checks.append(
                    Check(requirement, target, estimate, requirement.verdict(estimate, target))
                )
        if any(check.verdict == "fails" for check in self.checks):
            self.status = "fails"
        elif plan.is_steady_state:
            require_stable(plan)
        elif _stands_for_steady_state(plan):
            for load in (load for load in loads(plan) if load.verdict == "overloaded"):
                raise load.refusal()

    def give_up(self, error: SojournError) -> None:
        """Rules the setting out, unless the error is the workers' and not its own."""
        if isinstance(error, ExecutionError):
            raise error
        self.problem.network.words.reword(error)
        if isinstance(error, InputError):
            self.status = "invalid"
        else:
            self.status = "overloaded" if isinstance(error, OverloadedError) else "no answer"
        self.reason = str(SojournError(error.cause, error.path))

    @property
    def events(self) -> int:
        """All that have been spent on it."""
        return self.other_events + (self.replications.events if self.replications else 0)

    @property
    def cost(self) -> float:
        """The objective, as something to minimize."""
        value = self.objective.estimate.value
        return math.inf if value is None else self.problem.direction * value

    @property
    def slack(self) -> float:
        """That of the requirement with least room to spare."""
        return min((check.slack for check in self.checks), default=0.0)

    @property
    def is_in_play(self) -> bool:
        """Whether it could still be chosen."""
        return self.status in ("open", "meets")

    @property
    def next_total(self) -> int:
        """The replications to have after another round: no more, if the budget is spent."""
        if not self.count:
            return GROUPS if self._is_random else 1
        return min(2 * self.count, limits.REPLICATIONS) if self._can_grow else self.count

    def prepare(self, executor: Executor, total: int) -> Replications:
        """Gets ready for this many replications. In steady state, a pilot comes first."""
        if self.replications is None:
            if self.plan.is_steady_state:
                # Replications are added until the decision is clear, so the pilot need not plan
                # for that.
                loose = with_run(
                    self.plan.network, precision=0.5, budget=PILOT_SHARE * self.problem.budget
                )
                self._pilot = Pilot(validate(loose), self.problem.seed, executor)
            self.replications = grouped_replications(
                Experiment.of(self._bounded(), self.problem.seed)
            )
        # Most settings are settled by a first round, which is too small for control variates.
        if total >= FEWEST_TO_ADJUST > self.replications.count:
            self._measure_noise()
        if self._pilot is not None:
            indices = range(self.replications.count, total)
            require_stable_draws(self.plan, self.replications.experiment.seed, indices)
        return self.replications

    def _measure_noise(self) -> None:
        """Starts again with control variates, if the model has any."""
        assert self.replications is not None
        if (experiment := self.replications.experiment.with_control_variates()).noise:
            self.other_events, self.replications = self.events, grouped_replications(experiment)

    def _bounded(self) -> Plan:
        if (pilot := self._pilot) is None:
            return self.plan
        before = pilot.events
        try:
            plan, chosen = pilot.choose()
            warmup, length = chosen.warmup, LENGTH_PER_PILOT_LENGTH * chosen.length
        except UnsettledError as error:
            # It is nearly overloaded. Such a setting usually fails even while its queues fill.
            self.plan.network.words.reword(error)
            self._is_unsettled, self.reason = True, str(SojournError(error.cause, error.path))
            plan, warmup = self.plan, pilot.length / (LENGTH_PER_WARMUP + 1)
            length = pilot.length - warmup
        finally:
            self.other_events += pilot.events - before
        self._steady_state = SteadyState(warmup, length, pilot.period, pilot.events)
        return self.plan.over(replace(plan.horizon, warmup=warmup, until=warmup + length))

    def start_confirmation(self, executor: Executor) -> int:
        """Sets the replications aside for fresh ones, and says how many to start with."""
        plan = self.prepare(executor, 0).experiment.plan
        count, self.count, self.other_events = self.count, 0, self.events
        self.replications = grouped_replications(Experiment.of(plan, f"{self.problem.seed} fresh"))
        self.status, self.is_confirmation = "open", True
        return max(count, 2 * GROUPS) if self._is_random else 1

    def result(self) -> Result:
        """Every metric, as a run would give it."""
        assert self.replications is not None
        result = Result.of(self.replications.estimator(), self.problem.seed, 0.0)
        result.steady_state = self._steady_state
        return result

    def require_losses_counted(self) -> None:
        """It may lose jobs in a way that the setting which the question was read with did not."""
        assert self.replications is not None
        estimator = self.replications.estimator()
        lows = {column.address: own.low or 0.0 for column, own in estimator.means().items()}
        losses = self.problem.losses(self.replications.experiment)
        losses.check_question()
        losses.check_answer(lows.__getitem__, unfinished_shares(estimator))

    def restart_if_misled(self) -> None:
        """Starts afresh if the runs found far more jobs than the pilot: its warm-up was short."""
        if self._pilot is None or self.replications is None or self._steady_state is None:
            return
        if self._pilot.lengthen_if_misled(self.replications.estimator(), self._steady_state):
            self.count, self.other_events, self.status = 0, self.events, "open"
            self.replications = grouped_replications(
                Experiment.of(self._bounded(), self.replications.experiment.seed)
            )

    @property
    def _lacks_bounds(self) -> bool:
        is_open_ended = (check.verdict == "close" and check.lacks_bound for check in self.checks)
        return lacks_bound(self.shown_objective, -self.problem.direction) or any(is_open_ended)

    def assess(self) -> None:
        """Brings the figures and the status up to date with the replications."""
        assert self.replications is not None
        problem, self.count = self.problem, self.replications.count
        spent = max(self.replications.events, REPLICATION_COST * self.count)
        self._can_grow = self._is_random and not self._is_unsettled and 2 * spent <= problem.budget
        usual = DeltaMethod(self.replications, self.setting, problem.network.run.confidence)
        estimates = [usual.of(own.figure).estimate for own in problem.requirements]
        figures = list(zip(problem.requirements, self.targets, estimates, strict=True))
        self.is_adjusted, early = usual.estimator.is_adjusted, usual
        if not (figures and all(_is_far_off(*own) for own in figures)):
            early = DeltaMethod(self.replications, self.setting, EARLY_CONFIDENCE)
        self.objective = early.of(problem.objective)
        self.shown_objective = usual.of(problem.objective).estimate
        self.checks, is_open = [], False
        for requirement, target, estimate in figures:
            verdict = requirement.verdict(early.of(requirement.figure).estimate, target)
            width = math.inf if estimate.half_width is None else estimate.half_width
            is_precise = width <= problem.precision * requirement.scale(target)
            if estimate.value is None:
                verdict = "fails"
            elif verdict == "close" and (is_precise or self.next_total == self.count):
                verdict = requirement.verdict(estimate, target)  # the last look
            elif verdict == "close":
                is_open = True
            self.checks.append(Check(requirement, target, estimate, verdict))
        self.status = self._status(is_open)
        if self.status == "no answer":
            self.reason = f"{problem.objective.text} has no value here."
        if not self.is_in_play:
            self.remarks = list(allowance_remarks(usual.estimator))

    def _status(self, is_open: bool) -> Standing:
        verdicts = {check.verdict for check in self.checks}
        if "fails" in verdicts:
            return "fails"
        if self._is_unsettled:
            return "unsettled"
        if self.shown_objective.value is None:
            return "no answer"
        if is_open:
            return "open"
        if self._lacks_bounds:
            can_grow = "close" not in verdicts and self.next_total > self.count
            return "open" if can_grow else "unbounded"
        return "close" if "close" in verdicts else "meets"
