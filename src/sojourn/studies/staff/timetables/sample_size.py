"""How many days it takes to show that a target is met, and the targets that no number can show."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from sojourn.errors import NoAnswerError, shorten
from sojourn.runner.precision import budget_of
from sojourn.studies.staff.timetables.evaluation import Evaluation, Evaluator

DRAFT_DAYS = 200
MOST_DAYS = 3000
FULL_RUNS = 8  # about how many runs of the final size a search costs, for sharing out the budget
HALF_WIDTH = 0.035  # in the target's scale: 0.7 points for a service level of 80%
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
        self.allowed = dict(_allowed_misses(evaluator, survey)) if evaluator.plan.is_random else {}
        days, each = self._most_days(survey), evaluator.day.days_per_replication
        for text, misses in self.allowed.items():
            if misses * days < FEWEST_MISSES:
                needed = math.ceil(FEWEST_MISSES / misses / each)
                raise NoAnswerError(
                    f"'{shorten(text)}' allows so few misses that {math.ceil(days / each):,} "
                    "replications can't show it to be met. Relax it, or set replications to "
                    f"{needed:,} or more."
                )

    def draft_days(self) -> int:
        """For the first rounds, whose timetable need only be near the answer."""
        each = self.evaluator.day.days_per_replication
        return min(DRAFT_DAYS, (self.replications or DRAFT_DAYS) * each)

    def final_days(self, draft: Evaluation) -> int:
        """Enough for the intervals near their targets to be precise, as far as the budget goes."""
        most = self._most_days(draft)
        if self.replications or self._unbounded(draft):
            return most
        if not self.evaluator.plan.is_random:
            return 1
        days = draft.replications * self.evaluator.day.days_per_replication
        widest = draft.error[np.abs(draft.slack) < 3 * draft.error].max(initial=0.0)
        for_misses = (ENOUGH_MISSES / misses for misses in self.allowed.values())
        needed = max(days * (widest / HALF_WIDTH) ** 2, DRAFT_DAYS, *for_misses)
        return min(100 * math.ceil(needed / 100), most)

    def require_bounded(self, final: Evaluation) -> None:
        """Refuses an answer whose required figure may be any size, for all that its days show."""
        for text in self._unbounded(final):
            raise NoAnswerError(
                f"{final.replications:,} replications can't show that '{shorten(text)}' is met, "
                "because something rare in the model could make that figure any size. Set more "
                "replications, or require service_level instead."
            )

    def _most_days(self, evaluation: Evaluation) -> int:
        each = self.evaluator.day.days_per_replication
        if self.replications:
            return self.replications * each
        events = evaluation.events / (evaluation.replications * each)
        affordable = budget_of(self.evaluator.plan) / FULL_RUNS / max(events, 1.0)
        return max(100 * math.ceil(min(affordable, MOST_DAYS) / 100), DRAFT_DAYS)

    def _unbounded(self, evaluation: Evaluation) -> list[str]:
        intervals = range(self.evaluator.day.count)
        return [
            goal.requirement.text
            for goal in self.evaluator.goals
            if goal.requirement.direction == -1
            and any(evaluation.at(goal.address, index).high == math.inf for index in intervals)
        ]


def _allowed_misses(evaluator: Evaluator, survey: Evaluation) -> Iterator[tuple[str, float]]:
    """For each requirement on a share of jobs: how many may miss in a day's quietest interval."""
    count = evaluator.day.count
    for requirement, column, target in evaluator.goals:
        if requirement.is_absolute(target):
            series = survey.series.get(column.address, [])[:count]
            known = (own for own in series if own.value is not None and own.low is not None)
            if any(requirement.verdict(own, target) == "close" for own in known):
                raise NoAnswerError(
                    f"no timetable can promise '{shorten(requirement.text)}': where chance plays "
                    "a part, days without a miss don't show that there will never be one. "
                    f"{requirement.room_to_miss}"
                )
        elif requirement.unit == "share" and not column.address.definition.is_duration:
            arrivals = survey.arrivals(column.subject, count)
            # An interval with under a job a day could never show much. It is marked as close.
            jobs = float(arrivals[arrivals >= min(arrivals.max(), 1.0)].min())
            if misses := jobs * (1 - target if requirement.direction == 1 else target):
                yield requirement.text, misses
