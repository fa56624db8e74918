"""One column of a data file as the numbers that a model uses.

Every row must give one, so replays stay in step.
"""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas

from sojourn.errors import InputError, shorten
from sojourn.io.tables import totals
from sojourn.io.tables.dates import EPOCH
from sojourn.io.tables.dialect import is_name
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.options import SECONDS_IN, ColumnRequest, HeaderUnit
from sojourn.io.tables.table import DataColumn, DataTable, read_table
from sojourn.io.tables.times import DAY, Times, read_dates, read_times, with_numbered_dates
from sojourn.io.units import SECONDS, names_clock_format, period_in_header, unit_named, unread_unit

_DECIMALS = 9  # of a second. Beyond them is only the rounding of a subtraction
_NO_FIXED_LENGTH = re.compile(r"(?<![a-z])(months|years|yrs)(?![a-z])", re.IGNORECASE)


def read_column(
    folder: Path, request: ColumnRequest, time_unit: str | None, clock: str | None = None
) -> tuple[Floats, HeaderUnit | None]:
    """The values in the model's unit, and the header's unit if they were converted from it.

    Moments count from the request's origin, or else from `clock`.
    """
    expected = [] if request.column is None else [request.column]
    table = _without_total(
        read_table(folder / request.file, request.reading, expected, request.file), request.column
    )
    times = _with_dates(table, read_times(table.column(request.column)), request)
    _require_every_row(times)
    unit, in_header = times.cell_unit or request.reading.unit, None
    if request.are_moments:
        times = with_numbered_dates(times, unit or times.unit)
    if times.kind == "dated" and request.are_moments is False:
        raise times.column.refusal(
            0, "is a moment, but an amount is needed here. Timestamps go in a source's times."
        )
    if times.kind == "number":
        values = times.values - _numeric_origin(times, request.origin)
        if unit not in (None, time_unit):
            values = _in_unit(values * SECONDS[str(unit)], times, time_unit)
        elif unit is None and (in_header := _header_unit(times, request, time_unit)):
            # Dividing by 60 gives the nearest float, which multiplying by a sixtieth may not.
            factor = in_header.factor
            values = values * factor if factor > 1 else values / (1 / factor)
    elif times.kind == "dated" or request.are_moments or request.origin:
        values = _in_unit(
            _from_origin(times, replace(request, origin=request.origin or clock)), times, time_unit
        )
    else:
        values = _in_unit(times.as_durations(unit or times.unit), times, time_unit)
    if request.are_moments:
        for row in np.flatnonzero(np.diff(values) < 0)[:1]:
            cause = (
                f"is before the '{times.column.shown(row)}' above it. Sort the file's rows by time."
            )
            raise times.column.refusal(row + 1, cause)
    return values, in_header


def _without_total(table: DataTable, name: str | None) -> DataTable:
    if table.reading.last_row == "keep":
        return table
    # The label of a total may be all that a second column holds.
    above = table.rows(slice(-1)) if len(table) > 1 else table
    used = [DataColumn(table, above.column(name).place)]
    if table.reading.last_row == "skip":
        if not len(table := table.rows(slice(-totals.count_skipped(table, used)))):
            raise InputError(
                f"'{table.text.name}' has no row but its last. "
                f"Remove {table.reading.spell('last_row')}."
            )
    elif totals.ends_with_total(table, used):
        raise totals.total_refusal(table, used)
    return table


def _header_unit(times: Times, request: ColumnRequest, time_unit: str | None) -> HeaderUnit | None:
    """A model that has no unit counts in the header's."""
    is_rate, header = request.measure == "rate", times.column.name
    if request.measure == "time" and names_clock_format(header):
        cure = (
            f"Give its unit, as in {request.reading.spell('unit', 's')}. "
            "A spreadsheet's times are in days."
        )
        raise times.column.refusal(0, f"is not written as the header says. {cure}")
    is_converted = request.measure == "time" and time_unit in SECONDS_IN
    long_unit = _NO_FIXED_LENGTH.search(header) if is_converted else None
    if long_unit and not times.unit:
        cure = f"Give {request.reading.spell('unit', 'day')}, and multiply by the days in one."
        raise times.column.refusal(
            0, f"is in {long_unit[0].lower()}, which have no one length. {cure}"
        )
    if request.measure == "time" and time_unit is not None:
        require_clear_unit(times)
    seconds = period_in_header(header) if is_rate else SECONDS.get(times.unit or "")
    if seconds is None or request.measure is None:
        return None
    own = seconds if time_unit is None else SECONDS.get(unit_named(time_unit) or "")
    if own is None:
        raise _unconvertible(times)
    return HeaderUnit(header, is_rate, seconds, own / seconds if is_rate else seconds / own)


def require_clear_unit(times: Times) -> None:
    """For plain numbers that would otherwise be taken to be in the unit of all the others."""
    if not times.unit and (written := unread_unit(times.column.name)):
        spell = times.column.table.reading.spell
        cure = (
            f"Give its unit, as in {spell('unit', 's')} or {spell('unit', 'h')}, and scale it if "
            "it counts in steps."
        )
        raise times.column.refusal(0, f"is in a unit that isn't understood, '{written}'. {cure}")


def _with_dates(table: DataTable, times: Times, request: ColumnRequest) -> Times:
    if times.kind != "clock":
        if request.date is not None:
            raise times.column.refusal(
                0, "is not a time of day, so it takes no date=. Remove that."
            )
        return times
    if request.date:
        dates: DataColumn | None = table.column(request.date)
    else:
        dates = table.find("date") if request.are_moments else None
    if dates is None:
        return times
    days = read_dates(dates)
    for row in np.flatnonzero(np.isnan(days))[:1]:
        raise dates.refusal(row, "is not a date. Correct it, or remove the row.")
    return times.on(days)


def _require_every_row(times: Times) -> None:
    for row in np.flatnonzero(np.isnan(times.values))[:1]:
        shown = times.column.shown(row)
        what = {
            "number": "a number",
            "clock": "a time such as 8:30:00",
            "dated": "a date and time",
        }[times.kind]
        what = "a length of time such as 5m 3s" if times.cell_unit else what
        if not shown:
            raise times.column.refusal(row, "is blank. Fill it in, or remove the row.")
        is_plain = times.kind == "number" and not times.cell_unit
        if is_plain and re.fullmatch(r"[-+]?\d*[.,]\d+", shown):
            raise times.column.refusal(
                row, "has the other decimal mark. Write all the numbers alike."
            )
        cure = "Correct it, or remove the row."
        if not row and len(times.column.table.headers) == 1 and is_name(shown):
            cure = f'Correct it or, if it is the header, give column="{shown}".'
        raise times.column.refusal(row, f"is not {what}. {cure}")


def _in_unit(seconds: Floats, times: Times, time_unit: str | None) -> Floats:
    if time_unit not in SECONDS_IN:
        raise _unconvertible(times)
    return np.round(seconds, _DECIMALS) / SECONDS_IN[time_unit]


def _unconvertible(times: Times) -> InputError:
    return times.column.refusal(
        0, "can be converted only if the model's time_unit is ms, s, min, h or day."
    )


def _numeric_origin(times: Times, origin: str | None) -> float:
    if origin not in (None, "first"):
        raise times.column.refusal(
            0, 'is a plain number, so the only origin that it can take is origin="first".'
        )
    return float(times.values.min()) if origin else 0.0


def _from_origin(times: Times, request: ColumnRequest) -> Floats:
    """Seconds from the origin.

    By default that is the midnight before the first row, in that row's time zone.
    """
    offsets = np.zeros(1) if times.offsets is None else times.offsets
    if times.days is not None:
        seconds = times.since(times.days[0]) + offsets[0]
    else:
        seconds = (
            times.as_durations(request.reading.unit or times.unit or "h") - offsets + offsets[0]
        )
        before = seconds[0]
        if request.origin is not None and request.origin != "first":
            before = _origin(request.origin, times, offsets[0])
        # A clock that falls back by over half a day has passed midnight.
        seconds += DAY * np.cumsum(np.diff(seconds, prepend=before) < -DAY / 2)
    if request.origin == "first":
        seconds -= seconds.min()
    elif request.origin is not None:
        seconds -= _origin(request.origin, times, offsets[0])
    for row in np.flatnonzero(seconds < 0)[:1] if request.origin else ():
        raise times.column.refusal(
            row, f"is before the origin, {request.origin}. Give an earlier one."
        )
    return np.asarray(seconds)


def _origin(origin: str, times: Times, offset: float) -> float:
    """Seconds after the first row's midnight."""
    if found := re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?", origin):
        return 3600.0 * int(found[1]) + 60 * int(found[2]) + int(found[3] or 0)
    has_date = re.match(r"\d{4}\W?\d\d?\W?\d\d", origin)
    moment = pandas.to_datetime(origin, format="ISO8601", errors="coerce") if has_date else None
    if moment is None or pandas.isna(moment) or times.days is None:
        forms = (
            '"first" or "08:00"' if times.days is None else '"first", "08:00" or "2024-03-01 08:00"'
        )
        raise InputError(
            f"origin is '{shorten(origin)}', but for this column it must be written as {forms}."
        )
    zone = moment.utcoffset()
    shift = 0.0 if zone is None or times.offsets is None else offset - zone.total_seconds()
    midnight = pandas.Timestamp(EPOCH) + pandas.Timedelta(days=times.days[0])
    return (moment.tz_localize(None) - midnight).total_seconds() + shift
