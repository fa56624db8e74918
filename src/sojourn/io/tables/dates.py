"""Dates as days since 1970.

The order of day and month is taken from the values, and never guessed.
"""

from __future__ import annotations

import datetime
import re
from collections.abc import Callable

import numpy as np

from sojourn.errors import InputError
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.options import DATE_ORDERS, Reading
from sojourn.io.tables.questions import asking

EPOCH = datetime.date(1970, 1, 1)
EPOCH_WEEKDAY = EPOCH.weekday()  # Monday is 0
_SEPARATED = re.compile(r"(?:[^\W\d]+,? )?(\d{1,4})[-/.] ?(\d{1,2})[-/.] ?(\d{1,4})\.?")
_MONTHS = "january february march april may june july august september october november december"
_MONTH_OF = {
    name[:end]: str(number)
    for number, name in enumerate(_MONTHS.split(), 1)
    for end in (3, 4, None)
}
_FILLER = re.compile(r"(mon|tue|wed|thu|fri|sat|sun)[a-z]*|st|nd|rd|th|of")
_CENTURY_TURNS = 69  # as POSIX has it: 69 is 1969, and 68 is 2068


def as_date(day: float) -> datetime.date:
    """The date that is this many days after 1 January 1970."""
    return EPOCH + datetime.timedelta(days=int(day))


def read_days(
    texts: list[str], reading: Reading, refusal: Callable[[int, str], InputError]
) -> Floats:
    """NaN stands for text that is no date. `refusal` makes the error for the text at an index."""
    days = np.array([_unambiguous(text) for text in texts], dtype=np.float64)
    by_order = {
        order: np.where(np.isnan(days), [_in_order(text, order) for text in texts], days)
        for order in ([reading.dates] if reading.dates else DATE_ORDERS)
    }
    valid = {order: np.count_nonzero(~np.isnan(found)) for order, found in by_order.items()}
    orders = [order for order in by_order if valid[order] == max(valid.values())]
    if len(orders) > 1 and not any(text.isdigit() for text in texts):
        # A short year hardly ever leads a separated date.
        orders = [order for order in orders if order != "ymd"]
    days = by_order[orders[0]]
    for other in orders[1:]:
        for index in np.flatnonzero(np.nan_to_num(by_order[other]) != np.nan_to_num(days))[:1]:
            either = _either(index, {each: by_order[each] for each in (orders[0], other)}, reading)
            raise asking(refusal(int(index), either), [], *({"dates": each} for each in orders))
    for other in {"dmy": ["mdy"], "mdy": ["dmy"]}.get(orders[0], []):
        for index in (
            index for index in np.flatnonzero(np.isnan(days)) if _in_order(texts[index], other) >= 0
        ):
            cause = (
                f"is not in the order {orders[0]}, in which the other dates are read. "
                "Write them all alike"
            )
            raise refusal(int(index), f"{cause}, or give {reading.spell('dates', other)}.")
    return days


def _either(index: int, readings: dict[str, Floats], reading: Reading) -> str:
    meanings = [
        "no date" if np.isnan(days[index]) else f"{as_date(days[index]):%d %B %Y}"
        for days in readings.values()
    ]
    options = " or ".join(reading.spell("dates", order) for order in readings)
    return (
        f"may be {meanings[0].lstrip('0')} or {meanings[1].lstrip('0')}. "
        f"Give the order of day and month: {options}."
    )


def _unambiguous(text: str) -> float:
    if found := _SEPARATED.fullmatch(text):
        return _day(*found.groups()) if len(found[1]) == 4 else np.nan
    if not (worded := _worded(text)):
        return np.nan
    first, month, last = worded
    if len(first) == 4:
        return _day(first, month, last)
    return _day(last, month, first) if len(last) == 4 else np.nan


def is_worded_date(text: str) -> bool:
    """Whether it is a date with its month in words, such as 5 Jan 2024."""
    return _worded(text) is not None


def _worded(text: str) -> tuple[str, str, str] | None:
    """5 Jan 70 or January 5th, 70 as 5, 1 and 70."""
    words = [
        word
        for word in re.findall(r"[0-9]+|[^\W\d_]+", text.casefold())
        if not _FILLER.fullmatch(word)
    ]
    months = [word for word in words if word in _MONTH_OF]
    numbers = [word for word in words if word.isdecimal()]
    is_date = (
        len(months) == 1 and len(numbers) == 2 and len(words) == 3 and max(map(len, numbers)) <= 4
    )
    return (numbers[0], _MONTH_OF[months[0]], numbers[1]) if is_date else None


def _in_order(text: str, order: str) -> float:
    if text.isdigit() and 5 <= len(text) <= 8:
        digits = text.zfill(len(text) + len(text) % 2)  # a spreadsheet drops the leading zero
        cuts = (-4, -2) if order == "ymd" else (2, 4)
        parts = digits[: cuts[0]], digits[cuts[0] : cuts[1]], digits[cuts[1] :]
    elif found := _SEPARATED.fullmatch(text):
        parts = found[1], found[2], found[3]
    elif worded := _worded(text):
        # A month in words needs no order, and a year can lead only where it stands before the
        # month.
        parts, order = worded, "ymd" if order == "ymd" and text[0].isdigit() else "dmy"
    else:
        return np.nan
    year, month, day = (parts[order.index(letter)] for letter in "ymd")
    is_likely = len(year) == 2 or (len(year) == 4 and year[:2] in ("19", "20"))
    return _day(year, month, day) if is_likely else np.nan


def _day(year: str, month: str, day: str) -> float:
    century = 0 if len(year) == 4 else 1900 if int(year) >= _CENTURY_TURNS else 2000
    try:
        return float((datetime.date(century + int(year), int(month), int(day)) - EPOCH).days)
    except ValueError:
        return np.nan
