"""The stretch of time that is measured, and its division into periods."""

from __future__ import annotations

import math

from sojourn import limits
from sojourn.engine.kernel.core.buffers import Buffer
from sojourn.engine.kernel.core.primitives import INFINITY
from sojourn.engine.kernel.core.streams import to_ticks
from sojourn.engine.kernel.core.tallies import Census, Meter, MeterReading
from sojourn.engine.kernel.runs.table import TallyTable
from sojourn.errors import NoAnswerError
from sojourn.model.planning.horizon import Horizon

COOL_DOWN_WINDOWS = 10  # after `until`, in which the jobs that arrived before it may finish


class Window:
    """Reads every meter at each boundary. A period's figures are the difference of two readings."""

    def __init__(self, horizon: Horizon, scale: float, meters: list[Meter]) -> None:
        self.meters = meters
        self.warmup = to_ticks(horizon.warmup, scale)
        self.end = to_ticks(horizon.end, scale)
        # The window includes both its ends, so it closes only after the events at `end`.
        self.past_end = math.nextafter(self.end, INFINITY) if horizon.includes_end else self.end
        self.every = to_ticks(horizon.every or INFINITY, scale)
        until = to_ticks(horizon.until, scale)
        cooled_down = until + COOL_DOWN_WINDOWS * (until - self.warmup)
        self.last_time = min(to_ticks(horizon.stop_time, scale), cooled_down)
        has_quota = bool(horizon.stop_arrivals or horizon.stop_departures)
        self.has_aftermath = self.every < INFINITY and (self.end == INFINITY or has_quota)
        self.marks: list[list[MeterReading]] = []  # every meter, at each boundary passed
        self.is_closed = False
        self.barrier = self.warmup  # an event at or after this needs `cross` first

    def boundary(self, number: int) -> float:
        """When a period starts, or infinity past the last one."""
        start = self.warmup + number * self.every if number else self.warmup
        return start if number == 0 or start < self.end * (1 - 1e-11) else INFINITY

    def read(self, time: float, in_later_period: bool) -> list[MeterReading]:
        """Every meter, as `Meter.read` has it."""
        readings = []
        for meter in self.meters:
            readings.append(meter.read(time, in_later_period))
        return readings

    def check_periods(self, time: float) -> None:
        """Refuses to go on to a time that would make more intervals than a result can hold."""
        if (min(time, self.end) - self.warmup) / self.every > limits.INTERVALS:
            cause = f"the run has over {limits.INTERVALS:,} intervals. Make them longer."
            raise NoAnswerError(cause, ("run", "every"))

    def cross(self, time: float) -> None:
        """Passes every boundary up to this time, and begins a period at each."""
        self.check_periods(time)
        while time >= self.barrier:
            start = self.boundary(len(self.marks))
            self.is_closed = start == INFINITY
            start = min(start, self.end)
            self.marks.append(self.read(start, False))
            for meter in self.meters:
                meter.begin_period(start, not self.is_closed)
            following = min(self.boundary(len(self.marks)), self.past_end)
            self.barrier = INFINITY if self.is_closed else following

    def write(self, table: TallyTable, end: float, has_emptied: bool) -> None:
        """Adds the periods up to `end`, which may lie ahead if nothing will happen before it."""
        marks = self.marks if self.is_closed else self.marks_until(end)
        for period in range(len(marks) - 1):
            self.write_period(table.cells, period, marks[period], marks[period + 1])
        table.periods.append(len(marks) - 1)
        if not self.is_closed:
            for meter in self.meters:
                if isinstance(meter, Census):
                    census: Census = meter
                    if census.occupancy is not None:
                        length = end - max(census.since, self.warmup)
                        table.add_stretch(census.occupancy, census.count, length)
        if self.has_aftermath:
            last = later = marks[len(marks) - 1]
            unreached = 0.0
            if has_emptied and self.end == INFINITY:
                later = self.read(end + self.every, True)
                unreached = (self.boundary(len(marks) - 1) - end) / self.every
            self.write_period(table.aftermaths, -1, last, later)
            table.unreached.append(unreached)

    def marks_until(self, end: float) -> list[list[MeterReading]]:
        """The marks that there would be if the window closed at `end`. It is left open."""
        self.check_periods(end)
        marks = list(self.marks)
        while self.boundary(len(marks)) <= end:
            marks.append(self.read(self.boundary(len(marks)), len(marks) > len(self.marks)))
        marks.append(self.read(end, len(marks) > len(self.marks)))
        return marks

    def write_period(
        self, cells: Buffer, period: int, before: list[MeterReading], after: list[MeterReading]
    ) -> None:
        """A row of `fields.FIELDS` for each meter. In period -1 no job arrives."""
        for index in range(len(self.meters)):
            meter = self.meters[index]
            meter.write(cells, period, before[index], after[index])
