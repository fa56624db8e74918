"""The shifts that people work: reading them, and which intervals each covers."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sojourn.errors import InputError, plain, shorten
from sojourn.model.clock import is_time_of_day, seconds_of
from sojourn.model.expressions.dimensions import Measure
from sojourn.studies.staff.timetables.day import Day, read_time


@dataclass(frozen=True, order=True)
class Shift:
    """In intervals. Without shifts, each interval is one of its own."""

    start: int
    length: int

    def covers(self, day: Day) -> list[int]:
        intervals = range(self.start, self.start + self.length)
        return [index % day.count for index in intervals if day.period or index < day.count]


@dataclass(frozen=True)
class Pattern:
    """A shift as it was written: a length, and the spans of time in which it may start."""

    text: str
    length: int  # in intervals
    starts: tuple[
        tuple[float, float, bool], ...
    ]  # the earliest, the latest, and whether that is so on every day

    @classmethod
    def read(cls, written: object, day: Day) -> Pattern:
        """From `8h`, `8h at 08:00, 12:00`, `240 at 0..360`, or a pair of a length and a list of starts."""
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
            return cls(
                text,
                intervals,
                tuple(_span(each, day) for part in rest for each in part.split(",")),
            )
        except InputError as error:
            cause = error.cause
            if "can't be read" in cause or "not allowed" in cause or "stray comma" in cause:
                cause = "it can't be read. Write a length and any starts, such as '8h' or '4h at 08:00, 12:00..16:00'."
            raise InputError(f"'{shorten(text)}': {cause}", ("shift",)) from None

    def shifts(self, day: Day) -> Iterator[Shift]:
        if not self.starts:
            last = day.count - 1 if day.period else max(day.count - self.length, 0)
            yield from (Shift(start, self.length) for start in range(last + 1))
        whole_day = 24 * (day.hour or math.inf)
        for earliest, latest, is_daily in self.starts:
            waits = [
                (start - earliest + 1e-9 * day.every) % whole_day
                if is_daily
                else start - earliest + 1e-9 * day.every
                for start in day.starts
            ]
            found = [
                index
                for index, wait in enumerate(waits)
                if 0 <= wait <= latest - earliest + 2e-9 * day.every
            ]
            if not found:
                raise InputError(
                    f"'{shorten(self.text)}': one of its starts is outside the time to be staffed, which is from "
                    f"{plain(day.start)} to {plain(day.ends[-1])} in the model's time{_clock_remark(day)}.",
                    ("shift",),
                )
            yield from (Shift(start, self.length) for start in found)


def _clock_remark(day: Day) -> str:
    return f", where 0 is {day.network.run.clock}" if day.network.run.clock else ""


def _in_intervals(time: float, day: Day, what: str) -> int:
    count = round(time / day.every)
    if not math.isclose(count, time / day.every, abs_tol=1e-7):
        raise InputError(
            f"{what} doesn't fit intervals of {plain(day.every)}. Change it, or make them shorter."
        )
    return count


def _span(text: str, day: Day) -> tuple[float, float, bool]:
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
    return earliest, latest, all(clocks)


def shifts_of(patterns: Sequence[Pattern], day: Day) -> list[Shift]:
    return sorted({shift for pattern in patterns for shift in pattern.shifts(day)})
