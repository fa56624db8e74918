"""A column's cells as moments or durations: numbers, 5m 3s, H:MM:SS, or dates with times."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from sojourn.io.tables.dates import is_worded_date, read_days
from sojourn.io.tables.dialect import MISSING_WORDS
from sojourn.io.tables.durations import duration_seconds, has_units
from sojourn.io.tables.numbers import Floats, read_numbers
from sojourn.io.tables.questions import asking
from sojourn.io.tables.stamps import STAMP, cut_stamps
from sojourn.io.tables.table import DataColumn, Flags
from sojourn.io.units import names_clock_format

DAY = 86400.0
Kind = Literal["number", "clock", "dated"]

_REST = re.compile(r"(?:([AP])\.?M\.?)?\s*(?:([A-Z]{1,5})??\s*(?:([-+])(\d\d?):?(\d\d)?)?)")
_DATE_ALONE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}")
# Hours east of UTC. Names with several meanings, such as IST, are not here.
_ZONES = {"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "BST": 1}
_ZONES |= {"CET": 1, "CEST": 2, "EET": 2, "EEST": 3}
_ZONES |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONES |= {"JST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}
_SAMPLE = 200
_UNIX_TIMES = 9e8, 2.5e9  # 1998 to 2049
SHEET_DAYS = 36_000, 55_000  # much the same years
SHEET_DAY_OF_1970 = 25_569


@dataclass(frozen=True)
class Times:
    """Days and seconds are kept apart, because seconds since 1970 would lose the last decimals."""

    column: DataColumn
    kind: Kind
    values: Floats  # plain numbers, or seconds on the clock. NaN where blank or unreadable
    days: Floats | None = None  # since 1970
    offsets: Floats | None = None  # seconds east of UTC, where zones are written
    short: Flags | None = None  # cells such as 5:30, which were read as hours and minutes
    cell_unit: str | None = None  # of the values, where the cells themselves had units

    @property
    def unit(self) -> str | None:
        """As the column itself gives it.

        Plain numbers under 'Wait (h:mm)' may be anything, often parts of a day.
        """
        is_unformatted = self.kind == "number" and names_clock_format(self.column.name)
        return self.cell_unit or (None if is_unformatted else self.column.unit)

    def since(self, day: float) -> Floats:
        """Seconds from that day's midnight, which is UTC's if zones are written."""
        assert self.days is not None
        return (
            (self.days - day) * DAY + self.values - (0.0 if self.offsets is None else self.offsets)
        )

    def on(self, days: Floats) -> Times:
        """Clock times joined to the dates of another column."""
        return replace(
            self, kind="dated", days=days, values=np.where(np.isnan(days), np.nan, self.values)
        )

    def as_durations(self, unit: str | None) -> Floats:
        """Seconds, for a column of clock times. `unit` says if 5:30 is in hours or minutes."""
        if self.short is None or not self.short.any() or unit in ("h", "day"):
            return self.values
        if unit is None:
            spell = self.column.table.reading.spell
            cure = f"Give {spell('unit', 'h')} or {spell('unit', 'min')}."
            refusal = self.column.refusal(
                int(self.short.argmax()), f"may be hours:minutes or minutes:seconds. {cure}"
            )
            raise asking(refusal, [self.column.name], {"unit": "h"}, {"unit": "min"})
        return np.where(self.short, self.values / 60, self.values)


def is_blank(column: DataColumn) -> Flags:
    """Which cells are empty, or hold a word for nothing such as N/A."""
    if column.is_numeric:
        return column.cells.isna().to_numpy()
    codes, texts = column.distinct()
    return np.array([text.casefold() in MISSING_WORDS for text in texts])[codes]


def read_times(column: DataColumn) -> Times:
    """The column in the form that most of its first cells have. Others become NaN."""
    first = [] if column.is_numeric else _first_filled(column)
    sample = [unicodedata.normalize("NFKC", str(cell)).strip() for cell in first]
    sample = [cell for cell in sample if cell.casefold() not in MISSING_WORDS]
    stamps = sum(
        bool(STAMP.fullmatch(cell) or _DATE_ALONE.fullmatch(cell) or is_worded_date(cell))
        for cell in sample
    )
    if not column.is_numeric and not sample:
        stamps = int(column.cells.astype(str).str.contains(r"\d:\d\d").any())
    if 2 * sum(map(has_units, sample)) > len(sample):
        return Times(column, "number", _read_durations(column), cell_unit="s")
    if 2 * stamps <= len(sample) - 1 or not stamps:
        return _with_durations(Times(column, "number", read_numbers(column)))
    return _with_durations(_read_stamps(column))


def _first_filled(column: DataColumn) -> list[object]:
    near = column.cells.head(10 * _SAMPLE).dropna()
    return (near if len(near) >= _SAMPLE else column.cells.dropna()).head(_SAMPLE).tolist()


def _read_durations(column: DataColumn) -> Floats:
    codes, texts = column.distinct()
    return np.array([duration_seconds(text) for text in texts])[codes]


def _with_durations(times: Times) -> Times:
    """The few cells with units among others: 1 day, 2:00:00 among 0:05:00, or 45s among 0."""
    column, unread = times.column, np.isnan(times.values)
    if column.is_numeric or times.kind == "dated" or not unread.any():
        return times
    if times.kind == "number" and np.nan_to_num(times.values).any():
        return times
    seconds = times.values.copy()
    seconds[unread] = _read_durations(DataColumn(column.table.where(unread), column.place))
    if times.kind == "number":
        if np.isnan(seconds[unread]).all():
            return times
        return replace(times, values=seconds, cell_unit="s")
    seconds[unread & (seconds == 0)] = np.nan  # among times of day, a 0 is no midnight
    return replace(
        times, values=seconds, short=None if times.short is None else times.short & ~unread
    )


def with_numbered_dates(times: Times, given: str | None, whatever_the_unit: bool = False) -> Times:
    """Moments written as Unix time or as a spreadsheet's day numbers become dates.

    Other numbers stay as they are. `given` is the numbers' unit, if it is known.
    """
    values, reading = times.values, times.column.table.reading
    if times.kind != "number" or times.cell_unit or np.isnan(values).all():
        return times
    known = values[~np.isnan(values)]
    low, high = np.percentile(known[:: len(known) // 10_000 + 1], [1, 99], method="nearest")
    for unit, per_second in (("s", 1), ("ms", 1e3), ("us", 1e6), ("ns", 1e9)):
        is_allowed = whatever_the_unit or given in (None, unit)
        if is_allowed and _UNIX_TIMES[0] <= low / per_second <= high / per_second < _UNIX_TIMES[1]:
            days, rest = np.divmod(values, DAY * per_second)
            return Times(
                times.column, "dated", np.round(rest / per_second, 6), days, np.zeros(len(days))
            )
    if not SHEET_DAYS[0] <= low <= high < min(low + 1000, SHEET_DAYS[1]):
        return times
    if given == "day":
        days, rest = np.divmod(values, 1)
        return Times(times.column, "dated", np.round(rest * DAY, 3), days - SHEET_DAY_OF_1970)
    has_many_decimals = np.abs(np.round(values, 4) - values) > 1e-9
    for row in np.flatnonzero(has_many_decimals)[:1] if given is None else ():
        cure = (
            f"If it is, give {reading.spell('unit', 'day')}; if not, its unit, such as "
            f"{reading.spell('unit', 's')}."
        )
        refusal = times.column.refusal(row, f"may be a spreadsheet's number for a date. {cure}")
        raise asking(refusal, [times.column.name], {"unit": "day"}, {"unit": "s"})
    return times


def read_dates(column: DataColumn) -> Floats:
    """Days since 1970, from a column that holds dates. A time of day beside the date is ignored."""
    codes, texts = column.distinct()
    dates = [
        " ".join(filter(None, found.group("date", "year")))
        if (found := STAMP.fullmatch(text))
        else text
        for text in texts
    ]
    return _days(column, codes, dates)


def _days(column: DataColumn, codes: NDArray[np.intp], dates: list[str]) -> Floats:
    days = read_days(
        dates,
        column.table.reading,
        lambda at, cause: column.refusal(int(np.argmax(codes == at)), cause),
    )
    return days[codes]


def _read_stamps(column: DataColumn) -> Times:
    """Each different date and zone is read once: a long log has few."""
    stamps = cut_stamps(column)
    rests = np.array([_half_day_and_offset(rest) for rest in stamps.rests.places])
    half_day, offsets = rests[:, 0][stamps.rests.codes], rests[:, 1][stamps.rests.codes]
    seconds, short = stamps.seconds, stamps.is_short & np.isnan(half_day)
    if not np.isnan(rests[:, 0]).all():
        with np.errstate(invalid="ignore"):
            twelve_hour = np.where(seconds < 13 * 3600, seconds % (DAY / 2) + half_day, np.nan)
        seconds = np.where(np.isnan(half_day), seconds, twelve_hour)
    seconds[np.isinf(offsets)] = np.nan
    days = _days(column, stamps.dates.codes, list(stamps.dates.places))
    is_undated, is_date_alone = stamps.dates.codes == 0, ~stamps.has_clock
    if np.count_nonzero(~np.isnan(days)) <= np.count_nonzero(~np.isnan(seconds) & is_undated) / 2:
        times = Times(column, "clock", np.where(is_undated, seconds, np.nan), short=short)
    else:
        seconds[is_date_alone] = 0.0  # a date alone is its midnight
        is_valid = ~np.isnan(days) & (seconds >= 0) & (seconds <= DAY)
        times = Times(
            column, "dated", np.where(is_valid, seconds, np.nan), np.where(is_valid, days, np.nan)
        )
    return _with_zones(times, offsets)


def _with_zones(times: Times, offsets: Floats) -> Times:
    is_read = ~np.isnan(times.values)
    if not np.isfinite(offsets[is_read]).any():
        return times
    for row in np.flatnonzero(is_read & np.isnan(offsets))[:1]:
        raise times.column.refusal(
            row, "has no time zone, though other rows have one. Write them all alike."
        )
    return replace(times, offsets=np.where(is_read, offsets, np.nan))


def _half_day_and_offset(rest: str) -> tuple[float, float]:
    """What follows a clock time, in seconds: 0 for AM, and the zone.

    NaN is for absent, and infinity for unreadable.
    """
    found = _REST.fullmatch(rest.upper())
    if not found or (found[2] and found[2] not in _ZONES):
        return np.nan, np.inf
    half, zone, sign, hours, minutes = found.groups()
    offset = float(sign + "1") * (3600 * int(hours) + 60 * int(minutes or 0)) if sign else np.nan
    return {"A": 0.0, "P": DAY / 2}.get(half, np.nan), 3600.0 * _ZONES[
        zone
    ] if zone and not sign else offset
