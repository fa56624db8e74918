"""Which day, interval and queue each row of a report is for, and the rows that are for none."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas

from sojourn.errors import InputError
from sojourn.formats.interval_reports.cells import (
    by_cell,
    counts_in,
    holds,
    says_total,
    texts_of,
    weekday_in,
)
from sojourn.formats.interval_reports.columns import COUNTED, Roles
from sojourn.formats.interval_reports.headers import ReportHeader
from sojourn.formats.interval_reports.lengths import length_text
from sojourn.formats.interval_reports.stamps import IntervalStamps, has_clock, read_stamps
from sojourn.formats.logs.left_out import LeftOut
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.table import DataColumn, DataTable, Flags
from sojourn.io.tables.times import DAY, is_blank, read_dates, read_times, with_numbered_dates
from sojourn.io.tables.zones import zone_offsets
from sojourn.notes import Note

Calendar = Literal["dates", "weekdays", "none"]
A_MONDAY = (
    4  # the day, counted from 1970, that stands for the first Monday of a report with no dates
)


@dataclass(frozen=True)
class RowTimes:
    """When each row's interval starts, in local time."""

    days: Floats  # since 1970
    seconds: Floats
    every: float
    calendar: Calendar


class KeptRows:
    """The rows that are still in use, and an account of the others."""

    def __init__(self, table: DataTable, roles: Roles) -> None:
        self.table, self._places = table, {role: own.place for role, own in roles.items()}
        self.left_out: list[LeftOut] = []

    @property
    def roles(self) -> Roles:
        """Their columns."""
        return {role: DataColumn(self.table, place) for role, place in self._places.items()}

    @property
    def counts(self) -> DataColumn:
        """The column that counts calls, in one way or another."""
        return next(self.roles[role] for role in COUNTED if role in self._places)

    def drop(self, rows: Flags, reason: str) -> None:
        """Leaves these out."""
        if rows.all():
            raise InputError(f"'{self.table.text.name}' has no row left. All are {reason}.")
        if rows.any():
            line = self.table.text.line_of(int(self.table.frame.index[int(rows.argmax())]))
            self.left_out.append(LeftOut(reason, int(rows.sum()), line, False))
            self.table = self.table.where(~rows)

    def stamps(self, with_dates: bool = True) -> IntervalStamps:
        """Their times."""
        return read_stamps(self.roles.get("start"), self.roles.get("end"), with_dates)

    def fill_down(self, role: str) -> None:
        """A date or a queue may be written only in the first of its rows."""
        if (column := self.roles.get(role)) is not None and column.cells.isna().any():
            frame = self.table.frame.copy(deep=False)
            frame[column.place] = column.cells.ffill()
            self.table = replace(self.table, frame=frame)

    def drop_totals(self) -> None:
        """A row with calls and no interval must say that it is a total, or else add up as one."""
        labels = [own for role, own in self.roles.items() if role in ("date", "weekday", "queue")]
        stamps = self.stamps(False)
        labels += [stamps.column, DataColumn(self.table, 0)]
        is_labelled = np.any([by_cell(own, says_total) > 0 for own in labels], axis=0)
        # A queue may be called Total Care, and the only one All calls.
        self.drop(is_labelled & np.isnan(stamps.seconds), "totals")
        for role in ("date", "weekday"):
            if role in self.roles:
                self.drop(by_cell(self.roles[role], says_total) > 0, "totals")
                self.fill_down(role)
        stamps, calls = self.stamps(False), counts_in(self.counts)
        is_whole_day = stamps.lengths > max(DAY / 6, 2 * _commonest(stamps.lengths))
        is_timeless = np.isnan(stamps.seconds) | is_whole_day
        is_remark = is_timeless & ~(calls > 0)
        sums = np.cumsum(np.append(0.0, np.where(is_timeless, 0.0, np.nan_to_num(calls))))
        for row in np.flatnonzero(is_timeless & ~is_remark).tolist():
            if not np.isclose(abs(sums - sums[row]), calls[row], rtol=1e-3).any():
                cure = "Correct it or, if the row is a total, remove it."
                raise stamps.column.refusal(row, f"is not an interval's time of day. {cure}")
        self.drop(is_timeless & ~is_remark, "totals")
        self.drop(is_remark[~is_timeless | is_remark], "headings or remarks")


def _commonest(values: Floats) -> float:
    """The smallest, if several are. 0 if all are NaN."""
    found, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    return float(found[counts.argmax()]) if found.size else 0.0


def row_times(rows: KeptRows, timezone: str | None, notes: list[Note]) -> RowTimes:
    """Every row must have a time by now."""
    stamps = rows.stamps()
    for row in np.flatnonzero(np.isnan(stamps.seconds))[:1]:
        raise stamps.column.refusal(row, "is not written as the other times are. Correct it.")
    _require_no_numbering(stamps)
    days, calendar = _days(rows, stamps)
    every = _interval(stamps)
    at = days * DAY + stamps.seconds
    is_shifted = stamps.are_ends or _ends_at_midnight(stamps, every)
    if is_shifted:
        notes.append(Note(f"'{stamps.column.name}' is the end of each interval.", "method"))
        # Under a column of dates, 00:00 after 23:30 closes that same day.
        closes = (stamps.seconds == 0) & (np.diff(at, prepend=0) == every - DAY)
        at = at + DAY * closes - every
    at = _local(at, stamps, calendar, timezone, notes)
    return RowTimes(at // DAY, at % DAY, every, calendar)


def _require_no_numbering(stamps: IntervalStamps) -> None:
    """Periods 1 to 20 may be half hours, and read as hours they would halve the load."""
    column = stamps.column
    is_counted = all(text.isdigit() and int(text) <= 24 for text in column.distinct()[1] if text)
    is_bare = ReportHeader.of(column.name).words in ("interval", "time interval")
    if (
        is_counted
        and is_bare
        and stamps.seconds.min() <= 3600
        and np.ptp(stamps.seconds) < DAY - 3600
    ):
        cause = (
            "may be an hour of the day, or only the number of an interval. Write each interval's "
            "time, such as 09:30, or call the column 'Hour'."
        )
        raise column.refusal(0, cause)


def _ends_at_midnight(stamps: IntervalStamps, every: float) -> bool:
    """No interval starts at 24:00."""
    is_bare = np.isnan(stamps.lengths).all()
    return bool(is_bare and stamps.seconds.max() == DAY and stamps.seconds.min() >= every)


def _days(rows: KeptRows, stamps: IntervalStamps) -> tuple[Floats, Calendar]:
    roles = rows.roles
    if stamps.days is not None:
        return stamps.days, "dates"
    dates = roles.get("date")
    if dates and not (dates.is_numeric and dates.cells.max() < 10_000):
        numbered = with_numbered_dates(read_times(dates), "day").days if dates.is_numeric else None
        days = read_dates(dates) if numbered is None else numbered
        for row in np.flatnonzero(np.isnan(days))[:1]:
            raise dates.refusal(row, "is not a date. Correct it, or remove the row.")
        return days, "dates"
    if dates:  # days that are numbered
        return dates.cells.to_numpy(dtype=np.float64), "none"
    weekdays = np.zeros(len(rows.table))
    if names := roles.get("weekday"):
        weekdays = by_cell(names, weekday_in)
        for row in np.flatnonzero(np.isnan(weekdays))[:1]:
            raise names.refusal(row, "is not a day of the week, such as Mon. Correct it.")
    # Each time that an interval of a queue comes again, another day or week has begun.
    keys = pandas.DataFrame({"day": weekdays, "time": stamps.seconds, "queue": queue_names(rows)})
    turns = keys.groupby(list(keys)).cumcount().to_numpy().astype(np.float64)
    for row in np.flatnonzero((turns[1:] > 0) & ~keys.ne(keys.shift()).any(axis=1)[1:])[:1]:
        raise stamps.column.refusal(
            row + 1, "comes twice in a row. Add a column with each row's date or queue."
        )
    return (A_MONDAY + weekdays + 7 * turns, "weekdays") if names else (turns, "none")


def _interval(stamps: IntervalStamps) -> float:
    seconds, column = stamps.seconds, stamps.column
    every = _commonest(stamps.lengths) or _commonest(np.diff(np.unique(seconds)))
    if not every or DAY % every or every == DAY:
        raise InputError(
            f"column '{column.name}' of '{column.table.text.name}' doesn't divide the day into "
            "intervals. Export a row for each quarter hour, half hour or hour."
        )
    # In a quiet queue, most rows may be two intervals apart.
    if np.isnan(stamps.lengths).all():
        common = np.gcd.reduce(np.append(seconds - seconds[0], every).astype(np.int64))
        every = float(common) if common % 900 == 0 else every
    is_off = (seconds % every != _commonest(seconds % every)) | (abs(stamps.lengths - every) > 0)
    for row in np.flatnonzero(is_off)[:1]:
        cure = "Correct it, or export the whole report with one length of interval."
        raise column.refusal(row, f"doesn't fit the intervals of {length_text(every)}. {cure}")
    return every


def _local(
    at: Floats, stamps: IntervalStamps, calendar: Calendar, timezone: str | None, notes: list[Note]
) -> Floats:
    """Callers keep to their own clocks, which change twice a year."""
    reading, offsets = stamps.column.table.reading, stamps.offsets
    example = reading.spell("timezone", "Europe/Paris")
    if offsets is None and "utc" in stamps.column.name.casefold():
        offsets = np.zeros(len(at))
    if timezone is None:
        if offsets is not None and not offsets.any():
            notes.append(
                Note(f"Times of day are in UTC. For local time, give {example}.", "remark")
            )
        return at
    if offsets is None or calendar != "dates":
        raise InputError(
            "the report's times have no date and time zone to convert from. "
            f"Remove {reading.spell('timezone')}."
        )
    return at - offsets + zone_offsets(at - offsets, timezone, reading)


def queue_names(rows: KeptRows) -> list[str]:
    """Each row's queue, or empty text if the report names none."""
    column = rows.roles.get("queue")
    return texts_of(column) if column else [""] * len(rows.table)


def told_apart(rows: KeptRows, keys: pandas.DataFrame) -> list[DataColumn]:
    """Further columns of words, such as a channel or a site, in which rows with one key differ."""
    table, taken = rows.table, {column.place for column in rows.roles.values()}
    groups, found = keys.groupby(list(keys)).ngroup().to_numpy(), list[DataColumn]()
    for place in sorted(set(range(len(table.headers))) - taken):
        column = DataColumn(table, place)
        if is_blank(column).all() or holds(column, _is_figure):
            continue
        codes, texts = column.distinct()
        finer = np.unique(groups * len(texts) + codes, return_inverse=True)[1]
        if finer.max() > groups.max():
            groups, found = finer, [*found, column]
    return found


def _is_figure(text: str) -> bool:
    return has_clock(text) or not any(letter.isalpha() for letter in text)
