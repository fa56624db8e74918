"""What each column of a shift table holds, going by its header."""

from __future__ import annotations

import re
from typing import NamedTuple

from sojourn.errors import InputError, listing, nearest, shorten
from sojourn.io.tables.dialect import folded
from sojourn.io.tables.table import DataColumn, DataTable
from sojourn.io.units import split_header
from sojourn.model.clock import WEEKDAYS, weekday_named
from sojourn.studies.staff.shifts.spellings import Per, Price

_PEOPLE = "(people|staff|agents|employees|workers|heads|headcount|count|number)"
_ROLES = {
    "name": "(shift|pattern)?(name|type|label|title)|shifts?|pattern",
    "team": "(team|station|skill|role|group|pool|grade|department)s?(name|group)?",
    "start": "(shift)?((start|begin)s?(time|at)?|from|timein|times?)|earliest(start)?(time)?",
    "latest start": "latest(start)?(time)?",
    "end": "(shift)?((end|finish|stop)(s|es)?(time|at)?|to|until|timeout)",
    "length": "(shift)?(length|duration|hours|hrs|minutes|mins)",
    "days": "(work(ing)?|week)?days?(of(the)?week|worked)?",
    "cost": "(shift|hourly)?(cost|pay|price|wage|rate|payrate)s?",
    "most": f"(most|max|maximum)({_PEOPLE}|available)?(available|(per|a)day)?"
    f"|{_PEOPLE}?(available|limit)"
    f"|availability|available{_PEOPLE}",
    "notes": "(note|comment|remark|description)s?|(shift)?(id|code)|colou?r",
}
_BREAK = re.compile(
    r"(?P<which>(?:(?:un)?paid|first|second|third)?(?:break|lunch|meal|tea|rest)(?:break)?s?\d?)"
    r"(?:(?P<start>starts?(?:time|at)?|from|at)|(?P<end>(?:end|finish)s?(?:time|at)?|to|until)"
    r"|(?P<after>after)|length|duration|times?)?"
)
# All that may stand in brackets besides a unit: a currency, a form of time, or who pays.
_REMARK = re.compile(r"[(\[]\W*([a-z]{3}|h+:m+(:s+)?|24 ?h|(un)?paid)?\W*[)\]]$")
USUAL = "name", "team", "start", "end", "length", "breaks", "days", "cost per hour", "most"
EXPECTED = *USUAL, "shift", "start time", "hours", "duration"  # to tell the header from a title


class ShiftHeader(NamedTuple):
    """A column that is understood."""

    column: DataColumn
    role: str  # a key of _ROLES, a weekday's name, or break, break start, break end or break after
    which: str = ""  # of the breaks
    per: Per | None = None  # what a cost is for

    @property
    def unit(self) -> str | None:
        """The unit of time that the header gives."""
        return split_header(_header(self.column))[1]


def headers_of(table: DataTable) -> list[ShiftHeader]:
    """Every column that has a header or a cell must be understood."""
    file, found = table.text.name, dict[tuple[str, str], ShiftHeader]()
    if not any(table.headers):
        raise InputError(f"'{file}' has no header row. Add one, such as: {', '.join(USUAL)}.")
    for column in (DataColumn(table, place) for place in range(len(table.headers))):
        if not column.name:
            for row in (row for row in range(len(table)) if column.shown(row)):
                raise column.refusal(
                    row, f"is in column {column.place + 1}, which has no header. Give it one."
                )
            continue
        header = _understood(column)
        if (other := found.setdefault((header.role, header.which), header)) is not header:
            raise _refusal(
                column, f"says the same as '{shorten(other.column.name)}'. Remove one of them."
            )
    return list(found.values())


def _header(column: DataColumn) -> str:
    """The (s) of "Break(s)" is a plural, and not seconds."""
    return re.sub(r"(?i)(?<=[a-z])\(s\)", "s", column.name)


def _understood(column: DataColumn) -> ShiftHeader:
    name = _header(column)
    if name.startswith("#"):
        return ShiftHeader(column, "notes", str(column.place))
    if (day := weekday_named(name)) is not None:
        return ShiftHeader(column, WEEKDAYS[day])
    unitless, unit = split_header(name)
    price = Price.read(name.lower())
    for text in (name, unitless, _REMARK.sub("", price.digits)):
        if header := _named(column, re.sub(r"[.:*?]", "", folded(text)), price.per):
            # A unit or a remark may change the meaning, as in "Max hours" or "Hours (paid)".
            is_break = header.role.startswith("break")
            is_time = is_break or header.role in ("start", "latest start", "end", "length")
            units = ("s", "min", "h") if is_time else ("h",) * (header.per == "h")
            fits = text == name or unit is None or unit in units
            fits &= price.per != "h" or header.role == "cost"
            if fits and (is_break or "paid" not in name.casefold()):
                return header
    near = nearest(name.casefold(), USUAL)
    cure = f"Did you mean '{near}'?" if near else f"The columns are {listing(USUAL, most=9)}."
    raise _refusal(column, f"is not understood. {cure} To leave it out, put # before its name.")


def _named(column: DataColumn, text: str, per: Per | None) -> ShiftHeader | None:
    role = next((role for role, words in _ROLES.items() if re.fullmatch(words, text)), None)
    if role == "cost" or (per and not text):
        per = per or ("shift" if "shift" in text else None)
        is_hourly = per is None and re.search("hourly|rate|wage", text)
        return ShiftHeader(column, "cost", per="h" if is_hourly else per)
    if role:
        return ShiftHeader(column, role, str(column.place) * (role == "notes"))
    if part := _BREAK.fullmatch(text):
        what = next((f" {key}" for key in ("start", "end", "after") if part[key]), "")
        return ShiftHeader(column, f"break{what}", part["which"])
    return None


def _refusal(column: DataColumn, cause: str) -> InputError:
    table = column.table
    return table.text.refusal(table.start - 1, f"the column '{shorten(column.name)}' {cause}")
