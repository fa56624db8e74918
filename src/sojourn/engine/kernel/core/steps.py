"""Follows a timetable through a run."""

from __future__ import annotations

import math

from sojourn.engine.kernel.core.streams import to_ticks
from sojourn.model.timetable import Timetable


class Steps:
    """`value` holds from now until `ends`."""

    def __init__(self, timetable: Timetable, scale: float) -> None:
        self.values = list(timetable.values)
        self.period = math.inf if timetable.period is None else to_ticks(timetable.period, scale)
        self.step_ends = [to_ticks(start, scale) for start in timetable.starts[1:]] + [self.period]
        self.repeats = timetable.period is not None
        self.index = -1
        self.cycle_start = 0.0
        self.value = 0.0
        self.ends = 0.0
        self.advance()

    def advance(self) -> None:
        """Moves on to the next value, and after the last to the first of the next period."""
        self.index += 1
        if self.index == len(self.values):
            self.index = 0
            self.cycle_start += self.period
        self.value = self.values[self.index]
        self.ends = self.cycle_start + self.step_ends[self.index]

    def skip_periods(self, count: float) -> None:
        """Moves on to the same step, so many whole periods later."""
        self.cycle_start += count * self.period
        self.ends = self.cycle_start + self.step_ends[self.index]

    def most_ahead(self) -> float:
        """The largest value from now on."""
        return float(max(self.values if self.repeats else self.values[self.index :]))
