"""How many days it takes to show that a target is met, and the targets that no number of days can show."""

from __future__ import annotations

import math
from collections.abc import Iterator

from sojourn.errors import NoAnswerError, shorten
from sojourn.studies.decisions.formulas import Requirement
from sojourn.studies.staff.timetables.judging import Figures, Judge, arrivals_of

# The misses that a target allows among an interval's simulated jobs. With fewer, a clean record may well be luck.
FEWEST_MISSES = 3
ENOUGH_MISSES = 20


class Evidence:
    def __init__(self, judge: Judge, unhurried: Figures) -> None:
        """`unhurried` is from a run with servers to spare."""
        self.allowed = dict(_allowed_misses(judge, unhurried)) if judge.is_random else {}

    def days_wanted(self) -> float:
        return max((ENOUGH_MISSES / misses for misses in self.allowed.values()), default=0.0)

    def require(self, days: float, days_per_replication: int) -> None:
        for text, misses in self.allowed.items():
            if misses * days < FEWEST_MISSES:
                needed = math.ceil(FEWEST_MISSES / misses / days_per_replication)
                raise NoAnswerError(
                    f"'{shorten(text)}' allows so few misses that {math.ceil(days / days_per_replication):,} "
                    f"replications can't show it to be met. Relax it, or set replications to {needed:,} or more."
                )


def unbounded(judge: Judge, figures: Figures) -> list[str]:
    """The requirements whose figures may be any size, for all that these days show."""
    return [
        requirement.text
        for requirement, _ in judge.goals
        if requirement.direction == -1
        and any(
            figures.at(requirement.figure.text, index).high == math.inf
            for index in range(judge.day.count)
        )
    ]


def require_bounded(judge: Judge, figures: Figures) -> None:
    for text in unbounded(judge, figures):
        raise NoAnswerError(
            f"{figures.replications:,} replications can't show that '{shorten(text)}' is met, because something rare "
            "in the model could make that figure any size. Set more replications, or require service_level instead."
        )


def _allowed_misses(judge: Judge, figures: Figures) -> Iterator[tuple[str, float]]:
    """For each requirement on a share of jobs: those that may miss on one day, in the quietest interval that counts."""
    count = judge.day.count
    for requirement, target in judge.goals:
        column = requirement.figure.column
        assert column is not None
        known = [
            own for own in figures.series.get(column.address, [])[:count] if own.value is not None
        ]
        if requirement.is_absolute(target):
            if any(
                requirement.verdict(own, target) == "close" for own in known if own.low is not None
            ):
                raise NoAnswerError(_never(requirement))
        elif requirement.unit == "share" and column.metric != "utilization":
            arrivals = figures.values(arrivals_of(column, figures.series), count)
            # An interval with less than a job a day could never be shown to meet much. It is marked as close.
            jobs = float(arrivals[arrivals >= min(arrivals.max(), 1.0)].min())
            if misses := jobs * (1 - target if requirement.direction == 1 else target):
                yield requirement.text, misses


def _never(requirement: Requirement) -> str:
    return (
        f"no timetable can promise '{shorten(requirement.text)}': where chance plays a part, days without a miss don't "
        f"show that there will never be one. {requirement.room_to_miss}"
    )
