"""Puts a log's columns of moments on one clock."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from sojourn.errors import InputError
from sojourn.formats.logs.choices import Choices
from sojourn.formats.logs.columns.casting import Roles
from sojourn.formats.logs.columns.survey import with_colons
from sojourn.formats.logs.twelve_hours import HALF_DAY, HOUR, with_afternoons
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.questions import asking
from sojourn.io.tables.table import DataColumn, Flags
from sojourn.io.tables.times import (
    DAY,
    SHEET_DAY_OF_1970,
    SHEET_DAYS,
    Times,
    read_dates,
    read_times,
    with_numbered_dates,
)
from sojourn.io.tables.zones import zone_offsets
from sojourn.io.units import SECONDS
from sojourn.notes import Note

# Days that are only numbered are put this long before 1970, where no real log lies.
UNKNOWN_DATES = -500_000
ABSURD = 1e30


@dataclass(frozen=True)
class LogMoments:
    """Seconds of local time from a midnight, or plain numbers: in seconds if they have a unit."""

    at: dict[str, Floats]  # by role, from the earliest
    are_numbers: bool
    first_day: float | None = None  # the date at time 0, in days since 1970
    is_placeholder: Flags | None = None  # the rows that had a date such as 1900-01-01


def first_known(*columns: Floats | None) -> Floats:
    """For each row, the first of these that is not NaN."""

    def filled(known: Floats, other: Floats) -> Floats:
        return np.where(blank, other, known) if (blank := np.isnan(known)).any() else known

    return reduce(filled, (column for column in columns if column is not None))


def read_column(column: DataColumn) -> Times:
    """A number that no clock could give, and that sums would overflow with, is not a time."""
    times = read_times(column)
    is_absurd = np.abs(times.values) > ABSURD
    return (
        replace(times, values=np.where(is_absurd, np.nan, times.values))
        if is_absurd.any()
        else times
    )


def require_readable(role: str, times: Times, choices: Choices) -> None:
    """Refuses a column that has no time at all."""
    if np.isnan(times.values).all():
        cure = f"Name another column with {choices.spell(role)}."
        raise times.column.refusal(0, f"is not a time, and nor is any other cell there. {cure}")


def first_row(times: Times) -> int:
    """The first that has a time, for a message."""
    return int(np.argmax(~np.isnan(times.values)))


def read_moments(roles: Roles, notes: list[Note]) -> LogMoments:
    """Later moments keep their distance from the first, whatever a time zone did to its clock."""
    choices = roles.choices
    columns = {role: _read(roles, role) for role in roles.in_order()}
    first = next(iter(columns.values()))
    for role, times in columns.items():
        if (times.kind == "number") != (first.kind == "number"):
            cause = (
                f"is the {role}, but is not written as the others are. If it is a length of time, "
                f"name it with {choices.spell('duration')} or {choices.spell('wait')}."
            )
            raise times.column.refusal(first_row(times), cause)
    if first.offsets is None and choices.timezone:
        raise InputError(
            "the log's times have no time zone to convert from. "
            f"Remove {choices.spell('timezone')}."
        )
    if first.kind == "number":
        sizes = {role: SECONDS[roles.units.get(role, "s")] for role in columns}
        return LogMoments({role: columns[role].values * sizes[role] for role in columns}, True)
    at, day = _in_seconds(columns, roles, notes)
    is_dated = day > UNKNOWN_DATES / 2
    is_placeholder = _blank_placeholders(at) if is_dated else None
    if first.offsets is not None:
        zoned = replace(first, offsets=first_known(*(each.offsets for each in columns.values())))
        offsets = _local_offsets(zoned, first_known(*at.values()), day, choices, notes)
        at = {role: instants + offsets for role, instants in at.items()}
    return LogMoments(at, False, day if is_dated else None, is_placeholder)


def _read(roles: Roles, role: str) -> Times:
    times = read_column(roles[role])
    require_readable(role, times, roles.choices)
    sample = roles.cast[role]
    if sample.lacks_colons:
        times = Times(times.column, "clock", with_colons(times.values))
    elif roles.dates and times.kind == "number" and role in roles.units:
        times = Times(times.column, "clock", np.round(times.values * SECONDS[roles.units[role]], 3))
    unit = sample.unit or roles.choices.reading.unit
    times = with_numbered_dates(times, unit, whatever_the_unit=True)
    is_dated = role in roles.dates and times.kind == "clock"
    return times.on(_dates(roles.dates[role].column, roles.choices)) if is_dated else times


def _dates(column: DataColumn, choices: Choices) -> Floats:
    if column.is_numeric:
        numbers = column.cells.to_numpy(np.float64)
        if np.nanmax(numbers) < 10_000:  # the days are simply numbered: 1, 2, 3
            return numbers + UNKNOWN_DATES
        is_serial = SHEET_DAYS[0] <= np.nanmin(numbers) <= np.nanmax(numbers) < SHEET_DAYS[1]
        # A spreadsheet's day numbers, unless they are dates such as 40324 for 4 March 2024.
        if is_serial and not choices.reading.dates and (numbers // 100 % 100 > 12).any():
            return np.floor(numbers) - SHEET_DAY_OF_1970
    if np.isnan(days := read_dates(column)).all():
        cure = f"Name the dates' column with {choices.spell('date')}."
        raise column.refusal(0, f"is not a date. {cure}")
    return days


def _in_seconds(
    columns: dict[str, Times], roles: Roles, notes: list[Note]
) -> tuple[dict[str, Floats], float]:
    """Every column from the midnight of one day, and that day."""
    (first_role, first), *later = columns.items()
    afternoons = with_afternoons(first, roles, notes)
    first = afternoons or first
    clocks = first_known(first.values, *(times.values for _, times in later if times.days is None))
    if first.days is None:
        first = first.on(_days_of_clock_times(clocks, roles.choices, notes) + UNKNOWN_DATES)
    assert first.days is not None
    day = float(np.nanmedian(first.days[:: max(len(clocks) // 10_000, 1)]) // 1)
    day = float(np.nanmax(first.days)) if np.isnan(day) else day
    at = {first_role: first.since(day)}
    written = 0.0 if first.offsets is None else first.offsets
    # A row whose first time is blank still has its date, on which a later clock time falls.
    previous = first_known(at[first_role], replace(first, values=clocks).since(day))
    for role, times in later:
        if times.days is None:
            at[role] = _following(previous, times.values, written, HALF_DAY if afternoons else DAY)
        elif (times.offsets is None) != (first.offsets is None) or (
            day < UNKNOWN_DATES / 2 < np.nanmax(times.days)
        ):
            cause = (
                f"can't be compared with column '{first.column.name}': only one has a date or a "
                "time zone."
            )
            raise times.column.refusal(first_row(times), f"{cause} Write them alike.")
        elif afternoons:
            morning = replace(times, values=times.values % HALF_DAY).since(day)
            opens = np.nanmin(first.values) + (times.days - day) * DAY
            at[role] = morning + HALF_DAY * (morning < np.fmax(previous, opens) - HOUR)
        else:
            at[role] = times.since(day)
        previous = first_known(at[role], previous)
    return at, day


def _blank_placeholders(at: dict[str, Floats]) -> Flags:
    """Dates such as 1900-01-01 and 9999-12-31 stand for none. Gives the rows that had one."""
    known = first_known(*at.values())
    known = known[~np.isnan(known)]
    low, high = np.percentile(known[:: max(len(known) // 10_000, 1)], [10, 90], method="nearest")
    reach = max(10 * (high - low), 730 * DAY)
    strays = [(instants < low - reach) | (instants > high + reach) for instants in at.values()]
    for instants, rows in zip(at.values(), strays, strict=True):
        instants[rows] = np.nan
    return np.asarray(np.any(strays, axis=0))


def _days_of_clock_times(clock: Floats, choices: Choices, notes: list[Note]) -> Floats:
    known = ~np.isnan(clock)
    steps, days = np.diff(clock[known], prepend=clock[known][0]), np.zeros(len(clock))
    midnights = steps < -DAY / 2
    if midnights.any() and not (steps[~midnights] < -HOUR).any() and (steps < DAY / 2).all():
        days[known] = np.cumsum(midnights)
        notes.append(
            Note(
                "The log has no dates, so a new day is taken to start wherever its clock passes "
                "midnight.",
                "remark",
            )
        )
        return days
    ordered = np.sort(clock[known])
    gaps = np.diff(ordered, append=ordered[0] + DAY)
    if gaps.max() > DAY / 4:  # a night shift starts after the longest lull
        days[clock <= ordered[gaps.argmax()]] = 1.0
    if (steps < -HOUR).any():
        notes.append(
            Note(
                "The log has no dates, so it is taken as one day. "
                f"If not, name them with {choices.spell('date')}."
            )
        )
    return days


def _following(previous: Floats, clock: Floats, offsets: Floats | float, dial: float) -> Floats:
    """Clock times as the moments that come next after `previous`, which may be past midnight."""
    step = clock % dial - (previous + offsets) % dial
    # 0:00:00 stands for "did not happen", unless it only ever follows the last hour of a day.
    is_zero = clock == 0
    if (is_zero & (step < 0) & (step > HOUR - dial)).any():
        step[is_zero & (step < 0)] = np.nan
    # A step a little back is a fault in the log, and not a stay of nearly a day.
    step[step > dial - 60] -= dial
    longest = np.clip(1.5 * np.max(step, initial=0.0, where=step > 0), dial / 2, dial - HOUR)
    return previous + np.where(step + dial <= longest, step + dial, step)


def _local_offsets(
    first: Times, instants: Floats, day: float, choices: Choices, notes: list[Note]
) -> Floats:
    assert first.offsets is not None
    example = choices.spell("timezone", "Europe/Paris")
    if choices.timezone:
        return zone_offsets(np.floor(instants) + day * DAY, choices.timezone, choices.reading)
    known = np.flatnonzero(~np.isnan(first.offsets + instants))
    if np.ptp(first.offsets[known]) == 0:
        if first.offsets[known[0]] == 0:
            notes.append(
                Note(
                    f"Times of day are in UTC. For local time, give a zone, as in {example}.",
                    "remark",
                )
            )
        return first.offsets
    order = known[np.argsort(instants[known])]
    changes = order[1:][np.diff(first.offsets[order]) != 0]
    # Summer time changes by an hour, months apart. Anything else is a mix of places.
    if np.ptp(first.offsets[known]) > HOUR or (np.diff(instants[changes]) < 30 * DAY).any():
        cause = (
            "is in another time zone than the row before it. "
            f"Say whose time of day counts, as in {example}."
        )
        raise asking(
            first.column.refusal(int(changes[0]), cause), [first.column.name], {"timezone": "UTC"}
        )
    return first.offsets
