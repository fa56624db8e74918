"""The shifts that people work: reading them, and which intervals each covers."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sojourn.errors import InputError, plain, shorten
from sojourn.model.clock import is_time_of_day, seconds_of
from sojourn.model.expressions.dimensions import Measure
from sojourn.model.expressions.tokens import ExpressionSyntaxError
from sojourn.studies.staff.timetables.day import Day, read_time


@dataclass(frozen=True, order=True)
class Shift:
    """A start and a length, in intervals. Without shifts, each interval is one of its own."""

    start: int
    length: int

    def covers(self, day: Day) -> list[int]:
        """Its intervals. In a timetable that repeats, it may run on into the first ones."""
        intervals = range(self.start, self.start + self.length)
        return [index % day.count for index in intervals if day.period or index < day.count]


class StartWindow(NamedTuple):
    """A span of the model's time in which a shift may start."""

    earliest: float
    latest: float
    is_daily: bool  # whether it was written as times of day, and so comes round every 24 hours

    def intervals(self, day: Day) -> list[int]:
        """Those that begin inside it."""
        rounding = 1e-9 * day.every
        offsets = [start - self.earliest + rounding for start in day.starts]
        if self.is_daily:
            offsets = [offset % (24 * (day.hour or math.inf)) for offset in offsets]
        width = self.latest - self.earliest + 2 * rounding
        return [index for index, offset in enumerate(offsets) if 0 <= offset <= width]


@dataclass(frozen=True)
class ShiftPattern:
    """A shift as it was written: a length, and when it may start."""

    text: str
    length: int  # in intervals
    windows: tuple[StartWindow, ...]  # with none, it may start at any time

    @classmethod
    def read(cls, written: object, day: Day) -> ShiftPattern:
        """From `8h`, `8h at 08:00, 12:00`, `240 at 0..360`, or a length and a list of starts."""
        if isinstance(written, tuple | list) and len(written) == 2:
            starts = written[1] if isinstance(written[1], tuple | list | range) else [written[1]]
            written = f"{written[0]} at {', '.join(map(str, starts))}"
        text = str(written).strip()
        length, *rest = re.split(r"\s+at\b|@", text, maxsplit=1)
        try:
            intervals = _in_intervals(read_time(length, day.network), day, "its length")
            if not 1 <= intervals <= (day.count if day.period else math.inf):
                most = f" and at most the period, {plain(day.period)}" if day.period else ""
                raise InputError(f"its length must be at least one interval{most}.")
            windows = (_window(each, day) for part in rest for each in part.split(","))
            return cls(text, intervals, tuple(windows))
        except InputError as error:
            cause = error.cause
            if isinstance(error, ExpressionSyntaxError):
                cause = (
                    "it can't be read. Write a length and any starts, such as '8h' or "
                    "'4h at 08:00, 12:00..16:00'."
                )
            raise InputError(f"'{shorten(text)}': {cause}", ("shift",)) from None

    def shifts(self, day: Day) -> Iterator[Shift]:
        """One for each interval in which it may start."""
        if not self.windows:
            last = day.count - 1 if day.period else max(day.count - self.length, 0)
            yield from (Shift(start, self.length) for start in range(last + 1))
        for window in self.windows:
            starts = window.intervals(day)
            if not starts:
                clock = day.network.run.clock
                raise InputError(
                    f"'{shorten(self.text)}': one of its starts is outside the time to be "
                    f"staffed, which is from {plain(day.start)} to {plain(day.ends[-1])} in the "
                    f"model's time{f', where 0 is {clock}' if clock else ''}.",
                    ("shift",),
                )
            yield from (Shift(start, self.length) for start in starts)


def _in_intervals(time: float, day: Day, what: str) -> int:
    count = round(time / day.every)
    if not math.isclose(count, time / day.every, abs_tol=1e-7):
        raise InputError(
            f"{what} doesn't fit intervals of {plain(day.every)}. Change it, or make them shorter."
        )
    return count


def _window(text: str, day: Day) -> StartWindow:
    ends = [end.strip() for end in text.split("..", 1)]
    clocks = [is_time_of_day(end) and not end.lower().startswith("day") for end in ends]
    if not all(clocks):
        earliest, latest = (
            read_time(end, day.network, Measure.MOMENT) for end in (ends[0], ends[-1])
        )
    elif day.network.run.clock is None or day.hour is None:
        raise InputError(
            'a time of day needs the model to have a clock, such as run: {clock: "08:00"}.'
        )
    else:
        first, last, zero = (
            seconds_of(each)[0] / 3600 for each in (ends[0], ends[-1], day.network.run.clock)
        )
        earliest = (first - zero) % 24 * day.hour
        latest = earliest + (24 if last - first == 24 else (last - first) % 24) * day.hour
    for end, time in zip(ends, (earliest, latest), strict=False):
        _in_intervals(time - day.start, day, f"the start {end}")
    return StartWindow(earliest, latest, all(clocks))


def shifts_of(patterns: Sequence[ShiftPattern], day: Day) -> list[Shift]:
    """Every shift that any of them allows, once each."""
    return sorted({shift for pattern in patterns for shift in pattern.shifts(day)})
