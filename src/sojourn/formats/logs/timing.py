"""A log's time columns as arrivals, waits and services, on one clock and in one unit."""

from __future__ import annotations

import zoneinfo
from dataclasses import dataclass

import numpy as np
import pandas

from sojourn.errors import InputError, shorten
from sojourn.formats.logs.choices import Choices
from sojourn.formats.logs.roles import date_column
from sojourn.io.tables.columns import require_clear_unit
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.options import SECONDS_IN
from sojourn.io.tables.table import DataColumn
from sojourn.io.tables.times import DAY, Times, read_dates, read_times, with_numbered_dates
from sojourn.io.units import SECONDS
from sojourn.notes import Note

HOUR = 3600.0
# Days that are only numbered are put this long before 1970, where no real log lies.
UNKNOWN_DATES = -500_000
_MOMENTS = "arrival", "start", "end", "departure"


@dataclass(frozen=True)
class Timing:
    """NaN stands for what a row doesn't say, and None for what the log has no column for."""

    unit: str | None
    first_day: float | None  # the date at time 0, in days since 1970
    arrival: Floats  # local time from a midnight, or plain numbers as written
    start: Floats | None
    end: Floats | None  # of service, or of waiting for a job that gave up
    wait: Floats | None
    service: Floats | None


def read_timing(roles: dict[str, DataColumn], choices: Choices, notes: list[Note]) -> Timing:
    """Reads the columns of times, and works out from them any wait or service that they imply."""
    moments = {role: _moments(roles, role) for role in _MOMENTS if role in roles}
    lengths: dict[str, Times] = {
        role: read_times(roles[role]) for role in ("wait", "duration") if role in roles
    }
    for role, times in (moments | lengths).items():
        _require_readable(role, times, choices)
    first = next(iter(moments.values()))
    for role, times in moments.items():
        if (times.kind == "number") != (first.kind == "number"):
            cure = (
                f"If it is a length of time, name it with {choices.spell('duration')} or "
                f"{choices.spell('wait')}."
            )
            raise times.column.refusal(
                _first_row(times), f"is the {role}, but is not written as the others are. {cure}"
            )
    zero, first_day, at = _on_one_clock(moments, choices, notes)
    unit = choices.reading.unit
    if first.kind == "number":
        unit = unit or _model_unit([*moments.values(), *lengths.values()])
        at = {
            role: _moment_size(times, moments, unit, choices) * times.values
            for role, times in moments.items()
        }
        zero = at[next(iter(at))]
    # From here on, times are in seconds if the log has a unit at all.
    start, end = at.get("start"), at.get("end", at.get("departure"))
    if end is not None and "departure" in at:
        end = np.where(np.isnan(end), at["departure"], end)
    implied = {"wait": _between(at.get("arrival"), start), "duration": _between(start, end)}
    plain_unit = choices.reading.unit or _unit_shown(lengths, implied)
    is_unitless = first.kind == "number" and unit is None
    found = implied | {
        role: _length(times, plain_unit, first, is_unitless) for role, times in lengths.items()
    }
    wait, service = found["wait"], found["duration"]
    if "arrival" not in at and wait is not None:
        zero = zero - np.nan_to_num(wait)
    if start is None and end is not None and "arrival" in at:
        stay = end - at["arrival"]
        if service is None:
            service = stay if wait is None else np.round(stay - wait, 9)
        elif wait is None:
            wait = np.round(stay - service, 9)
    # Later moments keep their distance from the first, whatever a time zone did to its clock.
    if "arrival" in at or wait is None:
        shift = zero - at[next(iter(at))]
    else:
        shift = zero + np.nan_to_num(wait) - at["start"]
    unit = unit or ("s" if first.kind != "number" else None)
    size = _size(unit)
    start, end = (None if moment is None else (moment + shift) / size for moment in (start, end))
    wait, service = (None if length is None else length / size for length in (wait, service))
    return Timing(unit, first_day, zero / size, start, end, wait, service)


def _size(unit: str | None) -> float:
    return SECONDS[unit or "s"]


def _between(earlier: Floats | None, later: Floats | None) -> Floats | None:
    return None if earlier is None or later is None else np.round(later - earlier, 9)


def _first_row(times: Times) -> int:
    return int(np.argmax(~np.isnan(times.values)))


def _moments(roles: dict[str, DataColumn], role: str) -> Times:
    times = read_times(roles[role])
    times = with_numbered_dates(
        times, times.unit or times.column.table.reading.unit, whatever_the_unit=True
    )
    is_first = role == next(each for each in _MOMENTS if each in roles)
    dates = date_column(roles[role], roles, is_first) if times.kind == "clock" else None
    if dates is None:
        if is_first and times.kind != "clock":
            roles.pop("date", None)
        return times
    cells = dates.cells
    # Days may simply be numbered: 1, 2, 3.
    is_counted = dates.is_numeric and cells.max() < 10_000
    days = cells.to_numpy(dtype=np.float64) + UNKNOWN_DATES if is_counted else read_dates(dates)
    if np.isnan(days).all():
        raise dates.refusal(
            0, f"is not a date. Name the dates' column with {dates.table.reading.spell('date')}."
        )
    return times.on(days)


def _require_readable(role: str, times: Times, choices: Choices) -> None:
    column = times.column
    if role in ("wait", "duration") and times.kind == "dated":
        raise column.refusal(_first_row(times), f"is a moment, but the {role} is a length of time.")
    if np.isnan(times.values).all():
        cure = f"Name another column with {choices.spell(role)}."
        raise column.refusal(0, f"is not a time, and nor is any other cell there. {cure}")


def _on_one_clock(
    moments: dict[str, Times], choices: Choices, notes: list[Note]
) -> tuple[Floats, float | None, dict[str, Floats]]:
    """The first column in local time, the date at its time 0, and every column in seconds."""
    (first_role, first), *later = moments.items()
    if first.offsets is None and choices.timezone:
        raise InputError(
            "the log's times have no time zone to convert from. "
            f"Remove {choices.spell('timezone')}."
        )
    if first.kind == "number":
        return first.values, None, {role: times.values for role, times in moments.items()}
    if first.days is None:
        first = first.on(_days_of_clock_times(first.values, choices, notes) + UNKNOWN_DATES)
    assert first.days is not None
    day = float(np.nanmedian(first.days) // 1)
    at = {first_role: first.since(day)}
    written = 0.0 if first.offsets is None else first.offsets
    previous = at[first_role]
    for role, times in later:
        is_zoned_alike = (times.offsets is None) == (first.offsets is None)
        if times.days is None:
            at[role] = _following(previous, times.values, written)
        elif not is_zoned_alike or day < UNKNOWN_DATES / 2 < np.nanmax(times.days):
            cause = (
                f"can't be compared with column '{first.column.name}': only one has a date or a "
                "time zone."
            )
            raise times.column.refusal(_first_row(times), f"{cause} Write them alike.")
        else:
            at[role] = times.since(day)
        previous = np.where(np.isnan(at[role]), previous, at[role])
    local = at[first_role] + _local_offsets(first, at[first_role], day, choices, notes)
    return local, day if day > UNKNOWN_DATES / 2 else None, at


def _days_of_clock_times(clock: Floats, choices: Choices, notes: list[Note]) -> Floats:
    known = ~np.isnan(clock)
    steps, days = np.diff(clock[known], prepend=clock[known][0]), np.zeros(len(clock))
    midnights = steps < -DAY / 2
    if midnights.any() and not (steps[~midnights] < -HOUR).any() and (steps < DAY / 2).all():
        days[known] = np.cumsum(midnights)
        notes.append(
            Note(
                "The log has no dates, so a new day is taken to start wherever its clock passes "
                "midnight."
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


def _following(previous: Floats, clock: Floats, offsets: Floats | float) -> Floats:
    """Clock times as the moments that come next after `previous`, which may be past midnight."""
    step = clock - (previous + offsets) % DAY
    # 0:00:00 stands for "did not happen".
    step[(clock == 0) & (step < 0) & (step > HOUR - DAY)] = np.nan
    # A step a little back is a fault in the log, and not a stay of nearly a day.
    longest = np.clip(1.5 * np.max(step, initial=0.0, where=step > 0), DAY / 2, DAY - HOUR)
    return previous + np.where(step + DAY <= longest, step + DAY, step)


def _local_offsets(
    first: Times, instants: Floats, day: float, choices: Choices, notes: list[Note]
) -> Floats | float:
    if first.offsets is None:
        return 0.0
    example = choices.spell("timezone", "Europe/Paris")
    if choices.timezone:
        try:
            zone = zoneinfo.ZoneInfo(choices.timezone)
        except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
            raise InputError(
                f"there is no time zone '{shorten(choices.timezone)}'. Write it as in {example}."
            ) from None
        universal = pandas.to_datetime(np.floor(instants) + day * DAY, unit="s", utc=True)
        local = universal.tz_convert(zone).tz_localize(None)
        return np.asarray((local - universal.tz_localize(None)).total_seconds())
    known = np.flatnonzero(~np.isnan(first.offsets + instants))
    if np.ptp(first.offsets[known]) == 0:
        if first.offsets[known[0]] == 0:
            notes.append(
                Note(f"Times of day are in UTC. For local time, give a zone, as in {example}.")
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
        raise first.column.refusal(int(changes[0]), cause)
    return first.offsets


def _model_unit(columns: list[Times]) -> str | None:
    """For a log of plain numbers: a column's own unit, or the nearest that a model can have."""
    unit = next((times.unit for times in columns if times.kind == "number" and times.unit), None)
    return unit if unit is None or unit in SECONDS_IN else "day" if unit == "week" else "ms"


def _matching_unit(numbers: Floats, seconds: Floats) -> str | None:
    """The unit in which the numbers are about these times, row by row."""
    both = (seconds > 0) & (numbers > 0)
    ratio = np.median(seconds[both] / numbers[both]) if both.any() else 0.0
    return next((unit for unit, size in SECONDS.items() if size / 2 < ratio < size * 2), None)


def _moment_size(
    times: Times, moments: dict[str, Times], model_unit: str | None, choices: Choices
) -> float:
    """The seconds in a column's unit.

    Another column's unit counts only if their values show that they share it.
    """
    shown = (
        _matching_unit(times.values, each.values * _size(each.unit))
        for each in moments.values()
        if each.unit
    )
    unit = times.unit or choices.reading.unit or next(filter(None, shown), None)
    if unit is None and model_unit is not None:
        raise _unit_wanted(times, "has no unit, though another column has")
    return _size(unit)


def _unit_shown(lengths: dict[str, Times], implied: dict[str, Floats | None]) -> str | None:
    """The unit of lengths that give none, where the moments beside them show it."""
    for role in ("duration", "wait"):
        times, seconds = lengths.get(role), implied[role]
        if times is None or seconds is None or times.kind != "number" or times.unit:
            continue
        if unit := _matching_unit(times.values, seconds):
            return unit
    return None


def _length(times: Times, plain_unit: str | None, first: Times, is_unitless: bool) -> Floats:
    if times.kind == "clock":
        if is_unitless:
            raise _unit_wanted(first, f"has no unit, though '{times.column.name}' has")
        return times.as_durations(times.unit or times.column.table.reading.unit)
    if is_unitless:
        require_clear_unit(times)
        return times.values
    if (unit := times.unit or plain_unit) is None:
        raise _unit_wanted(times, "may be seconds, minutes or another unit")
    return times.values * _size(unit)


def _unit_wanted(times: Times, cause: str) -> InputError:
    spell = times.column.table.reading.spell
    cure = (
        f"Give the unit of the log's plain numbers, as in {spell('unit', 's')} or "
        f"{spell('unit', 'min')}."
    )
    return times.column.refusal(_first_row(times), f"{cause}. {cure}")
