"""Handle times and waits, as means or as totals, in any unit.

A header seldom says both. Of the ways to read a column, only one gives calls of a likely length.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from sojourn.errors import InputError, listing, plain
from sojourn.formats.interval_reports.cells import require_read, retold
from sojourn.formats.interval_reports.columns import Roles, naming
from sojourn.formats.interval_reports.headers import ReportHeader
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.options import SECONDS_IN
from sojourn.io.tables.questions import asking
from sojourn.io.tables.table import DataColumn
from sojourn.io.tables.times import read_times
from sojourn.io.units import SECONDS

LIKELY_CALL = 20.0, 3600.0  # seconds, on average
FEWEST_FOR_A_TREND = 8
CLOCK = "clock"  # in place of a unit, for cells that say their own
_UNITS = {"ms": "milliseconds", "s": "seconds", "min": "minutes", "h": "hours", "day": "days"}


@dataclass(frozen=True)
class Lengths:
    """One way to read a column."""

    column: DataColumn
    seconds: Floats  # as each cell has them
    unit: str  # of plain numbers, or of the first part of 5:30
    is_plain: bool
    is_total: bool = False
    is_inferred: bool = False  # whether another reading was possible

    def means(self, counts: Floats) -> Floats:
        """For each row, with NaN where it has no calls."""
        per = np.where(counts > 0, counts if self.is_total else 1.0, np.nan)
        return self.seconds / per

    def mean(self, counts: Floats) -> float:
        """Over all the calls, apart from those in rows with a blank or a 0."""
        means = self.means(counts)
        is_known = means > 0
        return float(np.average(means[is_known], weights=counts[is_known])) if is_known.any() else 0

    @property
    def in_words(self) -> str:
        """Such as "a mean, in seconds"."""
        form = _UNITS.get(self.unit, self.unit)
        if not self.is_plain:
            form = {"min": "minutes:seconds", "h": "hours:minutes"}.get(self.unit, "")
        return ("a total" if self.is_total else "a mean") + f", in {form}" * bool(form)


def _by_unit(column: DataColumn) -> list[Lengths]:
    """Each unit that the user and the header leave open."""
    # Some systems write 45 seconds as :45.
    has_bare = any(text.startswith(":") for text in column.distinct()[1])
    times = read_times(
        retold(column, lambda text: re.sub("^:", "0:", text)) if has_bare else column
    )
    values = np.full(len(times.values), np.nan) if times.kind == "dated" else times.values
    require_read(column, values, "a length of time")
    given = column.table.reading.unit_of(column.name)
    known = given or times.unit or ("min" if has_bare else None)
    if times.cell_unit:
        return [Lengths(column, values, CLOCK, False)]
    if times.kind == "number":
        units = [known] if known else list(SECONDS_IN)
        return [Lengths(column, values * SECONDS[unit], unit, True) for unit in units]
    if times.short is not None and times.short.any():
        units = ["min", "h"] if not known else ["h"] if known in ("h", "day") else ["min"]
        return [Lengths(column, times.as_durations(unit), unit, False) for unit in units]
    if known == "min" and not np.nansum(values % 60):
        # A spreadsheet takes 4:05 for hours and minutes, and saves it as 04:05:00.
        return [Lengths(column, values / 60, "min", False)]
    return [Lengths(column, values, CLOCK, False)]


def _stated_total(role: str, roles: Roles, named: Mapping[str, str]) -> bool | None:
    if f"total_{role}" in roles:
        return True
    return False if role in named else ReportHeader.of(roles[role].name).is_total


def _grows_with(values: Floats, counts: Floats) -> bool | None:
    """A total is in proportion to the calls, and a mean is not. None if the rows can't tell."""
    rows = (values > 0) & (counts > 0)
    across, up = np.log(counts[rows]), np.log(values[rows])
    if rows.sum() < FEWEST_FOR_A_TREND or not np.ptp(across):
        return None
    (slope, _), covariance = np.polyfit(across, up, 1, cov=True)
    return bool(slope > 0.5) if abs(slope - 0.5) > 2 * np.sqrt(covariance[0, 0]) + 0.1 else None


def call_lengths(role: str, roles: Roles, named: Mapping[str, str], counts: Floats) -> Lengths:
    """The handle time or the talk time of these many calls."""
    column = roles.get(role) or roles[f"total_{role}"]
    by_unit, stated = _by_unit(column), _stated_total(role, roles, named)
    is_total = _grows_with(by_unit[0].seconds, counts) if stated is None else stated
    is_inferred = stated is None or len(by_unit) > 1
    readings = [
        Lengths(column, own.seconds, own.unit, own.is_plain, total, is_inferred)
        for own in by_unit
        for total in ((False, True) if is_total is None else (is_total,))
    ]
    if not readings[0].mean(counts):
        cure = f"Give {column.table.reading.spell('handle_time', '4min')}"
        raise InputError(f"column '{column.name}' has no times but 0. {cure}.")
    low, high = LIKELY_CALL
    likely = [own for own in readings if low <= own.mean(counts) <= high]
    if len(likely) == 1:
        return likely[0]
    if len(readings) > 1:
        raise _which(role, likely or readings, counts)
    (only,) = readings
    is_misread = only.unit == CLOCK and not np.nansum(only.seconds % 60) and not only.is_total
    if is_misread and only.mean(counts) > high and not column.table.reading.unit_of(column.name):
        meant = Lengths(column, only.seconds / 60, "min", False)
        raise _which(role, [meant, Lengths(column, only.seconds, "h", False)], counts)
    return only


def other_lengths(
    role: str, roles: Roles, named: Mapping[str, str], counts: Floats, main: Lengths | None
) -> Lengths:
    """Holds and waits may be of any length, so they are taken to be written as `main` is."""
    column = roles.get(role) or roles[f"total_{role}"]
    by_unit, stated = _by_unit(column), _stated_total(role, roles, named)
    is_total = bool(main and main.is_total) if stated is None else stated
    is_inferred = stated is None or len(by_unit) > 1
    readings = {
        own.unit: Lengths(column, own.seconds, own.unit, own.is_plain, is_total, is_inferred)
        for own in by_unit
    }
    if len(readings) == 1 or not readings["min"].mean(counts):
        only = readings.get("s", next(iter(readings.values())))
        return only if only.mean(counts) else replace(only, is_inferred=False)
    is_alike = main is not None and main.is_plain == by_unit[0].is_plain and main.unit != CLOCK
    unit = main.unit if main and is_alike else "s" if by_unit[0].is_plain else "min"
    # Beside handle times in minutes, waits are often in seconds.
    if by_unit[0].is_plain and unit in ("min", "h") and role not in ("hold", "wrap"):
        raise _which(role, [readings["s"], readings[unit]], counts)
    return readings[unit]


def length_text(seconds: float) -> str:
    """Such as "45 s" or "4.5 min"."""
    unit = "s" if seconds < 120 else "min" if seconds < 7200 else "h"
    return f"{plain(seconds / SECONDS[unit], 3)} {unit}"


def _which(role: str, readings: list[Lengths], counts: Floats) -> InputError:
    column, answers, ways = readings[0].column, [], []
    reading = column.table.reading
    for own in readings:
        answer, options = {}, []
        if len({each.is_total for each in readings}) > 1:
            own_role = "total_" * own.is_total + role
            answer["column"] = f"{own_role}={column.name}"
            options.append(naming(reading, own_role, column.name))
        if len({each.unit for each in readings}) > 1:
            answer["unit"] = f"{column.name}={own.unit}"
            options.append(reading.spell("unit", answer["unit"]))
        answers.append(answer)
        mean = length_text(own.mean(counts))
        ways.append(f"{own.in_words}, which makes {mean} a call ({' '.join(options)})")
    text = f"column '{column.name}' of '{column.table.text.name}' may be {listing(ways, 'or', 10)}."
    return asking(text + " Say which.", [column.name], *answers)
