"""How many days it takes to show that a target is met, and the targets that no number can show."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from sojourn.errors import NoAnswerError, shorten
from sojourn.runner.precision import budget_of
from sojourn.statistics.intervals import Estimate
from sojourn.studies.staff.timetables.day import Servers
from sojourn.studies.staff.timetables.evaluation import Evaluation, Evaluator
from sojourn.studies.staff.timetables.goals import Goal

ROUGH_DAYS = 30
DRAFT_DAYS = 200
FEWEST_DAYS, MOST_DAYS = 100, 3000  # behind the final decisions
FULL_RUNS = 8  # about how many runs of the final size a search costs, for sharing out the budget
FEW_DAYS = 600  # a budget that allows no more is not spent on small savings
HALF_WIDTH = 0.035  # in the target's scale: 0.7 points for a service level of 80%
ROOM_PER_SERVER = 1.0  # over a team's size: a half-width that is small beside one server's effect
# The misses that a target allows among an interval's simulated jobs. With fewer, a clean record may
# well be luck.
FEWEST_MISSES = 3
ENOUGH_MISSES = 20


class SampleSize:
    """Chooses the days for each stage, unless the user gave the number of `replications`.

    `survey` had servers to spare. Raises NoAnswerError for a target that is too strict to show.
    """

    def __init__(self, evaluator: Evaluator, survey: Evaluation, replications: int | None) -> None:
        self.evaluator, self.replications = evaluator, replications
        self.allowed = list(_allowed_misses(evaluator, survey)) if evaluator.plan.is_random else []
        each = evaluator.day.days_per_replication
        self.affordable = affordable_days(evaluator, survey)
        days = self.most_days = replications * each if replications else self.affordable
        for text, misses in self.allowed:
            if misses * days < FEWEST_MISSES:
                needed = math.ceil(FEWEST_MISSES / misses / each)
                raise NoAnswerError(
                    f"'{shorten(text)}' allows so few misses that {math.ceil(days / each):,} "
                    "replications can't show it to be met. Relax it, or set replications to "
                    f"{needed:,} or more."
                )

    @property
    def is_short(self) -> bool:
        """Whether the days are so costly that the search must make do with few runs."""
        return self.evaluator.plan.is_random and self.affordable < FEW_DAYS

    def rough_days(self) -> int:
        """For runs that need only tell too many servers from too few."""
        return min(ROUGH_DAYS, self.affordable // 16)

    def draft_days(self) -> int:
        """For the first rounds, whose timetable need only be near the answer."""
        return min(DRAFT_DAYS, self.affordable // 4, self.most_days)

    def final_days(self, draft: Evaluation) -> int:
        """Enough for the figures near their targets to be precise, as far as the budget goes."""
        most = self.most_days
        if self.replications or self._unbounded(draft):
            return most
        if not self.evaluator.plan.is_random:
            return 1
        return min(self._days_for(draft, HALF_WIDTH), most)

    def search_days(self, draft: Evaluation, servers: Servers) -> int:
        """For the last rounds before the fresh days.

        In a team of a handful, one server changes a figure by so much that fewer days will choose.
        """
        days, size = self.final_days(draft), max(servers.sum(axis=0).mean(), 1.0)
        if self.replications or self.evaluator.overall or days <= DRAFT_DAYS:
            return days
        return min(days, self._days_for(draft, max(HALF_WIDTH, ROOM_PER_SERVER / size)))

    def days_for_misses(self) -> int:
        """Enough for the strictest target to allow several misses, where jobs are fewest."""
        return max((math.ceil(ENOUGH_MISSES / misses) for _, misses in self.allowed), default=0)

    def _days_for(self, draft: Evaluation, half_width: float) -> int:
        days = draft.replications * self.evaluator.day.days_per_replication
        widest = draft.error[np.abs(draft.slack) < 3 * draft.error].max(initial=0.0)
        needed = max(days * (widest / half_width) ** 2, DRAFT_DAYS, self.days_for_misses())
        return 100 * math.ceil(needed / 100)

    def require_bounded(self, final: Evaluation) -> None:
        """Refuses an answer whose required figure may be any size, for all that its days show."""
        for text in self._unbounded(final):
            raise NoAnswerError(
                f"{final.replications:,} replications can't show that '{shorten(text)}' is met, "
                "because something rare in the model could make that figure any size. Set more "
                "replications, or require service_level instead."
            )

    def _unbounded(self, evaluation: Evaluation) -> list[str]:
        return [
            goal.requirement.text
            for goal, estimates, _ in _required_figures(self.evaluator, evaluation)
            if goal.requirement.direction == -1 and any(own.high == math.inf for own in estimates)
        ]


def affordable_days(evaluator: Evaluator, evaluation: Evaluation) -> int:
    """The most that the budget allows behind the final decisions, if days are like these."""
    days = evaluation.replications * evaluator.day.days_per_replication
    affordable = budget_of(evaluator.plan) / FULL_RUNS / max(evaluation.events / max(days, 1), 1.0)
    return max(100 * math.ceil(min(affordable, MOST_DAYS) / 100), FEWEST_DAYS)


def _required_figures(
    evaluator: Evaluator, evaluation: Evaluation
) -> Iterator[tuple[Goal, list[Estimate], float]]:
    """Each goal's estimates, and how many cases a day gives to the one that gets fewest."""
    day = evaluator.day
    for goal in evaluator.goals:
        arrivals = evaluation.arrivals(goal.column.subject, day.count)
        # An interval with under a job a day could never show much. It is marked as close.
        jobs = float(arrivals[arrivals >= min(arrivals.max(), 1.0)].min())
        yield goal, evaluation.series.get(goal.address, [])[: day.count], jobs
    for goal in evaluator.overall:
        jobs = float(evaluation.arrivals(goal.column.subject, day.count).sum())
        cases = 1 / day.days_per_replication if goal.is_per_run else jobs
        yield goal, [evaluation.whole[goal.address]], cases


def _allowed_misses(evaluator: Evaluator, survey: Evaluation) -> Iterator[tuple[str, float]]:
    """For each requirement on a share of jobs or of days: how many may miss in a day."""
    for (requirement, column, target), estimates, cases in _required_figures(evaluator, survey):
        if requirement.is_absolute(target):
            known = (own for own in estimates if own.value is not None and own.low is not None)
            if any(requirement.verdict(own, target) == "close" for own in known):
                raise NoAnswerError(
                    f"no timetable can promise '{shorten(requirement.text)}': where chance plays "
                    "a part, days without a miss don't show that there will never be one. "
                    f"{requirement.room_to_miss}"
                )
        elif requirement.unit == "share" and not column.address.definition.is_duration:
            misses = cases * (1 - target if requirement.direction == 1 else target)
            if misses:
                yield requirement.text, misses
