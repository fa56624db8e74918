"""A written shift laid on the intervals: when it may start, and where its breaks then fall."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from sojourn.errors import InputError, plain
from sojourn.model.clock import DAY, is_time_of_day, seconds_of
from sojourn.model.expressions.dimensions import Measure
from sojourn.studies.staff.shifts.breaks import BreakRule, Pause, arrangements, spaced_out
from sojourn.studies.staff.shifts.written import WEEK, WrittenShift
from sojourn.studies.staff.timetables.day import Day, read_time

_ROUNDING = 1e-7  # of an interval
LONGEST_SHIFT = 100_000  # intervals


class Dates(NamedTuple):
    """Where the days fall among the intervals. All is counted in intervals, from the first."""

    midnight: float  # the one that begins day 1, or the model's time 0 if it has no clock
    length: float  # of 24 hours. Infinite if the model's unit doesn't convert

    @classmethod
    def of(cls, day: Day, needed_by: str | None = None) -> Dates:
        """`needed_by` names what can't do without a clock."""
        clock = day.network.run.clock
        if clock is None or day.hour is None:
            if needed_by:
                raise InputError(
                    f'{needed_by} needs the model to have a clock, such as run: {{clock: "08:00"}}.'
                )
            return cls(-day.start / day.every, 24 * (day.hour or math.inf) / day.every)
        opening = seconds_of(clock)[0] / 3600 * day.hour
        return cls(-(opening + day.start) / day.every, 24 * day.hour / day.every)

    def until(self, seconds: float, start: float) -> float:
        """From `start` to the next time that the clock shows this."""
        ahead = self.midnight + seconds / DAY * self.length - start
        return (ahead + _ROUNDING) % self.length - _ROUNDING

    def date(self, moment: float) -> int:
        """0 on day 1."""
        return math.floor((moment - self.midnight + _ROUNDING) / self.length)


class StartWindow(NamedTuple):
    """The intervals at which a shift may start."""

    text: str
    earliest: float
    width: float
    repeat: float  # 24 hours if it was written as times of day, and otherwise infinite

    def opened(self, start: int) -> float | None:
        """When the window that holds this start opened, or None if it is outside."""
        since = start - self.earliest + _ROUNDING
        since = since % self.repeat if math.isfinite(self.repeat) else since
        return start - since + _ROUNDING if 0 <= since <= self.width + 2 * _ROUNDING else None


@dataclass(frozen=True)
class ShiftPattern:
    """A shift with its times in intervals."""

    written: WrittenShift
    length: int
    windows: tuple[StartWindow, ...]  # with none, it may start at any time
    breaks: tuple[BreakRule, ...]

    @classmethod
    def of(cls, written: WrittenShift, day: Day) -> ShiftPattern:
        """It needs only the length of the intervals, so a mistake shows before any simulation."""

        def intervals(text: str) -> float:
            return read_time(text, day.network) / day.every

        with written.blamed():
            length = _whole(intervals(written.length), day, "its length")
            if not 1 <= length <= (day.count if day.period else LONGEST_SHIFT):
                most = f"the period, {plain(day.period)}" if day.period else f"{LONGEST_SHIFT:,}"
                raise InputError(f"its length must be at least one interval and at most {most}.")
            rules = [
                BreakRule(own, intervals(own.length), tuple(map(intervals, own.after)))
                for own in written.breaks
            ]
            if sum(rule.length for rule in rules) > length - _ROUNDING:
                raise InputError("its breaks take up all of it. Check their lengths and units.")
            if written.days != WEEK:
                _require_weeks(day)
            windows = tuple(_window(text, day) for text in written.starts)
            return cls(written, length, windows, tuple(spaced_out(rules, length)))

    def starts(
        self, day: Day, window: StartWindow | None, teams: Sequence[int]
    ) -> Iterator[tuple[int, int]]:
        """Each interval at which it may start, and the date that it then belongs to.

        A shift with a start of its own may begin before the first interval, and reach into it.
        """
        dates = Dates.of(day)
        if window is None:
            is_manned = any(day.teams[team].fewest for team in teams)
            is_open = [is_manned or not all(own) for own in day.is_closed[list(teams)].T]
            is_open += (
                is_open * (1 + self.length // day.count) if day.period else [False] * self.length
            )
            for start in range(day.count):
                # One that is longer than the opening hours starts with them.
                if is_open[start] and (is_open[start + self.length - 1] or not is_open[start - 1]):
                    yield start, dates.date(start)
            return
        for start in range(0 if day.period else 1 - self.length, day.count):
            if (opened := window.opened(start)) is not None:
                yield start, dates.date(opened if math.isfinite(window.repeat) else start)

    def pauses(self, day: Day, start: int) -> list[tuple[Pause, ...]]:
        """Each way in which its breaks may fall, if it starts then."""
        has_clock_times = any(rule.written.at for rule in self.breaks)
        dates, places = Dates.of(day, "a time of day" if has_clock_times else None), []
        for rule in self.breaks:
            found = rule.places(self.length, partial(dates.until, start=start), dates.length)
            if not found:
                raise InputError(
                    f"the break '{rule.written.text}' is not inside the shift. Correct its time "
                    "or count it from the start, as in '30min after 4h'."
                )
            places.append(found)
        return arrangements(places)


def _require_weeks(day: Day) -> None:
    days = day.count / Dates.of(day, "a day of the week").length
    if day.period and days > 1 + _ROUNDING and not math.isclose(days / 7, round(days / 7)):
        raise InputError(
            f"the model's timetables repeat every {plain(days)} days, so its days are no days of "
            "the week. Make them repeat every week, or leave out the shift's days."
        )


def _whole(intervals: float, day: Day, what: str) -> int:
    if not math.isclose(round(intervals), intervals, abs_tol=_ROUNDING):
        raise InputError(
            f"{what} doesn't fit intervals of {plain(day.every)}. Change it, or make them shorter."
        )
    return round(intervals)


def _window(text: str, day: Day) -> StartWindow:
    ends = [end.strip() for end in text.split("..", 1)]
    repeat = math.inf
    if all(is_time_of_day(end) and not end.lower().startswith("day") for end in ends):
        dates = Dates.of(day, "a time of day")
        first, last = (seconds_of(end)[0] for end in (ends[0], ends[-1]))
        earliest, repeat = dates.until(first, -day.start / day.every), dates.length
        earliest -= day.start / day.every
        latest = earliest + (DAY if last - first == DAY else (last - first) % DAY) / DAY * repeat
    else:
        earliest, latest = (
            (read_time(end, day.network, Measure.MOMENT) - day.start) / day.every
            for end in (ends[0], ends[-1])
        )
    for end, time in zip(ends, (earliest, latest), strict=False):
        _whole(time, day, f"the start {end}")
    return StartWindow(text, earliest, latest - earliest, repeat)
