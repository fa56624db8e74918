"""Whether a table is an interval report, and which of its columns plays which role."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

import numpy as np

from sojourn.errors import InputError, listing
from sojourn.formats.interval_reports.cells import counts_in, holds, weekday_in
from sojourn.formats.interval_reports.choices import ROLES, TIMES, ReportChoices
from sojourn.formats.interval_reports.grids import is_grid
from sojourn.formats.interval_reports.headers import ReportHeader
from sojourn.formats.interval_reports.stamps import has_clock, read_stamps
from sojourn.formats.logs.choices import NO_COLUMN
from sojourn.io.tables.options import Reading
from sojourn.io.tables.questions import asking
from sojourn.io.tables.table import DataColumn, DataTable

FIRST_ROWS = 500
FINEST = 300  # seconds: the intervals of a report are a multiple of this
COUNTED = "calls", "answered", "handled"

Roles = dict[str, DataColumn]

_NAMES_A_JOB = re.compile(r"((calls|case|job|ticket|order|patient|customer) )?id|case|job|patient")
_COUNTS_SOMETHING = re.compile(r".* (calls|offered|volume)|(calls|offered|volume) .*")


def _is_weekday(text: str) -> bool:
    return weekday_in(text) >= 0


def _is_time_of_day(text: str) -> bool:
    return has_clock(text) or bool(re.fullmatch(r"\d{1,4}(\.\d+| ?[-–] ?\d{1,4})?", text))


# 'Day' may hold dates or weekdays, and 'Start date' beside 'Start time' is no time.
_CELLS: dict[str, Callable[[str], object]] = {
    "date": re.compile(r".*\d").match,
    "weekday": _is_weekday,
    "start": _is_time_of_day,
    "end": _is_time_of_day,
}


def _headers(table: DataTable) -> list[tuple[DataColumn, ReportHeader]]:
    return [(DataColumn(table, at), ReportHeader.of(own)) for at, own in enumerate(table.headers)]


def suited(table: DataTable, role: str, calls: DataColumn | None = None) -> list[DataColumn]:
    """The columns whose headers suit this role best. With several, the table is ambiguous.

    A table may have forecasts beside what happened. Other figures then go with its `calls`.
    """
    is_forecast = calls and "forecast" in ReportHeader.of(calls.name).qualifiers
    ranked = [
        ((calls is not None and is_forecast != ("forecast" in header.qualifiers), rank), column)
        for column, header in _headers(table)
        if (rank := header.rank(role)) is not None and column.cells.notna().any()
        if role not in _CELLS or holds(column, _CELLS[role])
    ]
    best = min((rank for rank, _ in ranked), default=None)
    return [column for rank, column in ranked if rank == best]


def is_interval_report(table: DataTable, asked: ReportChoices) -> bool:
    """As the user says, or else whether its first rows count calls at times that lie on a grid."""
    if asked.kind or asked.columns:
        return asked.kind != "log"
    table = table.rows(slice(FIRST_ROWS))
    if is_grid(table):
        return True
    headers = _headers(table)
    counts = [
        column
        for column, header in headers
        if any(header.rank(role) for role in COUNTED) or _COUNTS_SOMETHING.fullmatch(header.words)
        # A log's row may stand for a few jobs, and its reader asks about that.
        if header.words or header.qualifiers & {"forecast", "actual"}
    ]
    has_means = any(
        header.is_total is False and (header.rank("handle") or header.rank("talk"))
        for _, header in headers
    )
    if not (counts or has_means) or any(_NAMES_A_JOB.fullmatch(own.words) for _, own in headers):
        return False
    try:
        if counts and not any((counts_in(column) > 1).any() for column in counts):
            return False
        if counts and has_means:
            return True  # whatever its times are, so that a fault in them is named
        if not (times := _time_columns(table, {})):
            return False
        stamps = read_stamps(times.get("start"), times.get("end"), with_dates=False)
    except InputError:
        return any(header.rank(role) for _, header in headers for role in COUNTED)
    starts = stamps.seconds[~np.isnan(stamps.seconds)]
    lengths = stamps.lengths[stamps.lengths > 0]
    is_regular = not lengths.size or np.mean(lengths == np.median(lengths)) > 0.7
    return bool(starts.size and np.mean(starts % FINEST == 0) > 0.9 and is_regular)


def _time_columns(table: DataTable, named: Roles) -> Roles:
    """A start or an end, by its header or else as the first column with times of day."""
    found = {role: own[0] for role in ("start", "end") if (own := suited(table, role))}
    taken = {column.place for column in named.values()}
    found = {role: column for role, column in found.items() if column.place not in taken}
    if not found and not named.keys() & {"start", "end"}:
        is_free = (
            column
            for column, header in _headers(table)
            if column.place not in taken and not any(header.rank(role) for role in TIMES)
        )
        if first := next((column for column in is_free if holds(column, has_clock)), None):
            found["start"] = first
    return found


def report_roles(table: DataTable, named: Mapping[str, str]) -> Roles:
    """The column for each role that has one. `named` holds the headers that the user gave.

    A time that is named, or whose header says so, is under `total_ROLE` if it is a total.
    """
    found = {role: table.column(name) for role, name in named.items() if name != NO_COLUMN}
    settled = {role.removeprefix("total_") for role in named}
    found |= {role: own for role, own in _time_columns(table, found).items() if role not in named}
    for role in (role for role in ROLES if role not in settled and role[:6] != "total_"):
        taken = {column.place for column in found.values()}
        columns = [own for own in suited(table, role, found.get("calls")) if own.place not in taken]
        if role in ("start", "end") or not columns or _is_needless(role, found, named):
            continue
        if columns[1:] and role != "queue":
            raise _which(table, role, columns)
        is_total = role in TIMES and ReportHeader.of(columns[0].name).is_total
        found[f"total_{role}" if is_total else role] = columns[0]
    if named.keys() & {"talk", "total_talk"} and not settled & {"handle"}:
        found = {role: own for role, own in found.items() if not role.endswith("handle")}
    if not found.keys() & {"start", "end"}:
        raise _missing(table, "start", "the time of each interval", found)
    if not found.keys() & set(COUNTED):
        raise _missing(table, "calls", "the number of calls", found)
    if "calls" not in found and "abandoned" not in settled:
        _require_all_hang_ups(table, found)
    return {role: found[role] for role in ROLES if role in found}


def _require_all_hang_ups(table: DataTable, found: Roles) -> None:
    """Where demand is those answered plus those lost, a count that is passed over is lost load."""
    taken = {column.place for role, column in found.items() if role != "abandoned"}
    counts = [
        column
        for column, header in _headers(table)
        if column.place not in taken and "abandoned" in header.words.split()
        if not ({"avg", "%"} & header.qualifiers or "time" in header.words.split())
        if (counts_in(column) > 0).any()
    ]
    used = found.get("abandoned")
    # Those who were lost may be counted again in parts, such as the short calls.
    if used and ReportHeader.of(used.name).words.replace("calls", "").strip() == "abandoned":
        return
    if counts[bool(used) :] and "abandon_fraction" not in found:
        headers = [column.name for column in counts]
        options = listing((naming(table.reading, "abandoned", own) for own in headers), "or")
        text = (
            f"'{table.text.name}' doesn't count the calls offered, and "
            f"{listing(map(repr, headers))} may be only some of those who hung up. "
            f"If a column has them all, give {options}. "
            "If not, add a column 'Offered' with all the calls."
        )
        raise asking(text, headers, *({"column": f"abandoned={own}"} for own in headers))


def _is_needless(role: str, found: Roles, named: Mapping[str, str]) -> bool:
    """A handle time has the talk, the hold and the wrap-up in it."""
    has_handle = found.keys() & {"handle", "total_handle"}
    is_in_parts = named.keys() & {"talk", "total_talk"}
    if role in ("talk", "hold", "wrap"):
        return bool(has_handle and not is_in_parts)
    stands_in = {"weekday": "date", "abandon_fraction": "abandoned"}.get(role)
    return stands_in in found


def naming(reading: Reading, role: str, header: str) -> str:
    """The option that gives a column its role, as this user would type it."""
    if reading.as_flags:
        return reading.spell("column", f"{role}={header}")
    return f'columns={{"{role}": "{header}"}}'


def _which(table: DataTable, role: str, columns: list[DataColumn]) -> InputError:
    headers = [column.name for column in columns]
    options = listing((naming(table.reading, role, header) for header in headers), "or")
    text = (
        f"'{table.text.name}' has {listing(f'{header!r}' for header in headers)}, and any of them "
        f"may be its {role.replace('_', ' ')}. Choose with {options}."
    )
    return asking(text, headers, *({"column": f"{role}={header}"} for header in headers))


def _missing(table: DataTable, role: str, meaning: str, found: Roles) -> InputError:
    taken = {column.name for column in found.values()}
    headers = [header for header in table.headers if header]
    free = [header for header in headers if header not in taken]
    if not headers:
        return InputError(f"'{table.text.name}' has no header row. Add one, such as: Time,Calls.")
    text = (
        f"'{table.text.name}' has no column with an obvious name for {meaning}. Name it, as in "
        f"{naming(table.reading, role, (free or headers)[0])}. "
        f"The columns are {listing(headers, most=30)}."
    )
    return asking(text, free, *({"column": f"{role}={header}"} for header in free))
