"""The time of each row, from a start, an end, or a range such as 09:30-10:00."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np

from sojourn.formats.interval_reports.cells import holds, retold
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.table import DataColumn
from sojourn.io.tables.times import DAY, read_times

LONGEST_CELL = 100
_HALF = r"\s*[ap]\.?m\.?"
_CLOCK = rf"(?:\d\d?[:.h]\d\d(?::\d\d(?:\.\d+)?)?(?:{_HALF})?|\d\d?{_HALF})"
_TO = r"\s*(?:[-–—/]|to|bis)\s*"
_RANGE = re.compile(rf"(?i)(.*?{_CLOCK}Z?){_TO}(.*{_CLOCK}.*)")
_BARE_RANGE = re.compile(rf"(?i)(\d{{1,4}}){_TO}(\d{{1,4}}|{_CLOCK})")  # 0900-0930, or 9-10am
# What follows the seconds of 09:30:00-05:00, in a full timestamp, is a time zone.
_ZONED = re.compile(r".*\d[T ]\d\d:\d\d:\d\d(\.\d+)? ?[-+]\d\d:?\d\d|.*\dT\d\d:\d\d-\d\d:\d\d")
_SHORT = re.compile(rf"(?i)(.* )?(\d\d?)(?:[.h](\d\d))?({_HALF})?")
_HAS_CLOCK = re.compile(rf"(?i)\d:\d\d|^\d\d?h\d\d|^\d\d?(\.\d\d)?{_HALF}|^\d+\.\d\d ?[-–]")


@dataclass(frozen=True)
class IntervalStamps:
    """For each row, with NaN where it has none."""

    column: DataColumn
    seconds: Floats  # on the clock
    days: Floats | None  # since 1970
    offsets: Floats | None  # seconds east of UTC, if zones are written
    lengths: Floats  # in seconds, where a row gives both its ends
    are_ends: bool


def has_clock(text: str) -> bool:
    """Whether it holds a time of day."""
    return bool(_HAS_CLOCK.search(text))


def read_stamps(
    start: DataColumn | None, end: DataColumn | None, with_dates: bool = True
) -> IntervalStamps:
    """One of the two columns must be given. Without dates, their order need not be known."""
    column = start or end
    assert column is not None
    first, last = column, end if start else None
    if holds(column, _ends):
        first = retold(column, lambda text: (_ends(text) or (text, ""))[0])
        last = retold(column, lambda text: (_ends(text) or ("", ""))[1])
    elif start and not end:
        last = _end_beside(start)
    seconds, days, offsets = _read(first, with_dates)
    lengths = np.full(len(seconds), np.nan)
    if last is not None:
        ends, _, end_offsets = _read(last, with_dates=False)
        if holds(last, _has_half) and not holds(first, _has_half):
            # In 11:30-12:00PM, only the end says which half of the day it is.
            seconds = (ends - (ends - seconds) % (DAY / 2)) % DAY
        shift = 0.0 if offsets is None or end_offsets is None else end_offsets - offsets
        # Some systems end an interval at 09:29, or at 09:29:59.
        lengths = np.ceil(np.round((ends - seconds - shift) % DAY) / 300) * 300
        lengths[lengths == 0] = DAY
    return IntervalStamps(column, seconds, days, offsets, lengths, start is None and last is None)


def _ends(text: str) -> tuple[str, str] | None:
    if len(text) > LONGEST_CELL or _ZONED.fullmatch(text):
        return None
    found = _BARE_RANGE.fullmatch(text) or _RANGE.fullmatch(text)
    return (found[1], found[2]) if found else None


def _has_half(text: str) -> bool:
    return bool(re.search(rf"(?i)\d{_HALF}", text))


def _end_beside(start: DataColumn) -> DataColumn | None:
    """Some reports spread 8:00 - 8:30AM over three columns, under one header."""
    table = start.table
    if start.place + 2 >= len(table.headers):
        return None
    dash, end = DataColumn(table, start.place + 1), DataColumn(table, start.place + 2)
    return end if holds(dash, "-".__eq__) and holds(end, has_clock) else None


def _read(column: DataColumn, with_dates: bool) -> tuple[Floats, Floats | None, Floats | None]:
    numbers = [float(text) for text in column.distinct()[1] if re.fullmatch(r"\d+(\.\d+)?", text)]
    largest = max(numbers, default=0.0)

    def as_clock(text: str) -> str:
        if re.fullmatch(r"\d{1,4}(\.\d+)?", text):
            return _number_as_clock(text, largest)
        if (found := _SHORT.fullmatch(text)) and (found[3] or found[4]):
            text = f"{found[1] or ''}{found[2]}:{found[3] or '00'}{found[4] or ''}"
        clock = None if with_dates else re.search(r"\d\d?:\d\d.*", text)
        return clock[0] if clock else text

    times = read_times(retold(column, as_clock))
    if times.kind == "number":
        return np.full(len(column.table), np.nan), None, None
    # A spreadsheet's 09:30 may be a millisecond short.
    seconds = np.where((times.values >= 0) & (times.values <= DAY), np.round(times.values), np.nan)
    return seconds, times.days, times.offsets


def _number_as_clock(text: str, largest: float) -> str:
    """9 and 930 are times of day, as are 9.30 and 9.5. A spreadsheet counts in parts of a day."""
    whole, _, decimals = text.partition(".")
    if largest <= 1:
        minutes = round(float(text) * 1440)
    elif largest > 24.5:
        return "?" if decimals or largest < 100 else f"{int(whole) // 100}:{int(whole) % 100:02}"
    elif (part := decimals.ljust(2, "0")) in ("15", "30", "45"):
        minutes = 60 * int(whole) + int(part)
    else:
        minutes = round(float(text) * 60)
    return f"{minutes // 60}:{minutes % 60:02}"
