"""A step function of time: an arrival rate, or a number of staff, by time of day."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import Protocol

from sojourn import limits
from sojourn.errors import InputError


@dataclass(frozen=True)
class Timetable:
    """Each value holds from its start to the next. Without a `period` the last holds for good."""

    values: tuple[float, ...]
    starts: tuple[float, ...]
    period: float | None

    def times(self, factor: float) -> Timetable:
        """The same steps, with each value multiplied."""
        return replace(self, values=tuple(value * factor for value in self.values))

    @property
    def most(self) -> float:
        """Its peak."""
        return max(self.values)

    @property
    def long_run_mean(self) -> float:
        """Its mean over a period, or its last value if it doesn't repeat."""
        if self.period is None:
            return self.values[-1]
        ends = (*self.starts[1:], self.period)
        steps = zip(self.values, self.starts, ends, strict=True)
        return sum(value * (end - start) for value, start, end in steps) / self.period

    @property
    def ends_at(self) -> float:
        """When it falls to 0 for good."""
        if self.long_run_mean > 0:
            return math.inf
        last = max((index for index, value in enumerate(self.values) if value > 0), default=-1)
        return self.starts[last + 1]


def check_timetable_steps(steps: float) -> None:
    """Refuses a running total of steps that is past the limit."""
    if steps > limits.TIMETABLE_STEPS_IN_ALL:
        raise InputError(
            f"a model's timetables can have at most {limits.TIMETABLE_STEPS_IN_ALL:,} steps in "
            "all, counted for each use and each copy. Write one cycle, and give it repeat=."
        )


class Changing(Protocol):
    """An amount that changes during a run: a timetable, or a rule."""

    @property
    def most(self) -> float:
        """What it never passes."""

    @property
    def long_run_mean(self) -> float:
        """NaN if it can't be known beforehand."""


def most(amount: float | Changing) -> float:
    """A timetable's peak, a rule's limit, or the number itself."""
    return amount if isinstance(amount, float | int) else amount.most


def long_run_mean(amount: float | Changing) -> float:
    """A timetable's mean in the long run, NaN for a rule, or the number itself."""
    return amount if isinstance(amount, float | int) else amount.long_run_mean


def steps_from(timetable: Timetable, start: float) -> Iterator[tuple[float, float, float]]:
    """Each step's start, end and value, from `start` on.

    One that doesn't repeat has a last step with no end.
    """
    period = timetable.period
    ends = (*timetable.starts[1:], period or math.inf)
    for offset in (lap * period for lap in count(int(start // period))) if period else [0.0]:
        for index in range(max(bisect_right(timetable.starts, start - offset) - 1, 0), len(ends)):
            yield (
                max(offset + timetable.starts[index], start),
                offset + ends[index],
                timetable.values[index],
            )


def area(amount: float | Changing, start: float, end: float) -> float:
    """Server time, or the arrivals expected. It is NaN for a rule."""
    if not isinstance(amount, Timetable):
        return long_run_mean(amount) * (end - start)
    total = 0.0
    if amount.period and (laps := (end - start) // amount.period):
        total, end = laps * amount.period * amount.long_run_mean, end - laps * amount.period
    for first, last, value in steps_from(amount, start):
        if first >= end:
            break
        total += value * (min(last, end) - first)
    return total
