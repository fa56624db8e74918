"""Dates as days since 1970. The order of day and month is taken from the values, and never guessed."""

from __future__ import annotations

import datetime
import re
import warnings
from collections.abc import Callable

import numpy as np
import pandas

from sojourn.errors import InputError
from sojourn.io.numbers import Floats
from sojourn.io.reading import DATE_ORDERS, Reading

EPOCH = datetime.date(1970, 1, 1)
_SEPARATED = re.compile(r"(?:[^\W\d]+,? )?(\d{1,4})[-/.] ?(\d{1,2})[-/.] ?(\d{1,4})\.?")
_WORDED = re.compile(r"(?=.*(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))\D*\d+\D+\d+\D*", re.IGNORECASE)
_CENTURY_TURNS = 69  # as POSIX has it: 69 is 1969, and 68 is 2068


def as_date(day: float) -> datetime.date:
    return EPOCH + datetime.timedelta(days=int(day))


def read_days(texts: list[str], reading: Reading, refusal: Callable[[int, str], InputError]) -> Floats:
    """NaN stands for text that is no date. `refusal` makes the error for the text at an index."""
    days = np.array([_unambiguous(text) for text in texts], dtype=np.float64)
    by_order = {
        order: np.where(np.isnan(days), [_in_order(text, order) for text in texts], days)
        for order in ([reading.dates] if reading.dates else DATE_ORDERS)
    }
    valid = {order: np.count_nonzero(~np.isnan(found)) for order, found in by_order.items()}
    orders = [order for order in by_order if valid[order] == max(valid.values())]
    if len(orders) > 1 and not any(text.isdigit() for text in texts):
        orders = [order for order in orders if order != "ymd"]  # a short year hardly ever leads a separated date
    days = by_order[orders[0]]
    for other in orders[1:]:
        for index in np.flatnonzero(np.nan_to_num(by_order[other]) != np.nan_to_num(days))[:1]:
            raise refusal(int(index), _either(index, {order: by_order[order] for order in (orders[0], other)}, reading))
    for other in {"dmy": ["mdy"], "mdy": ["dmy"]}.get(orders[0], []):
        for index in (index for index in np.flatnonzero(np.isnan(days)) if _in_order(texts[index], other) >= 0):
            cause = f"is not in the order {orders[0]}, in which the other dates are read. Write them all alike"
            raise refusal(int(index), f"{cause}, or give {reading.spell('dates', other)}.")
    return days


def _either(index: int, readings: dict[str, Floats], reading: Reading) -> str:
    meanings = [
        "no date" if np.isnan(days[index]) else f"{as_date(days[index]):%d %B %Y}" for days in readings.values()
    ]
    options = " or ".join(reading.spell("dates", order) for order in readings)
    return f"may be {meanings[0].lstrip('0')} or {meanings[1].lstrip('0')}. Give the order of day and month: {options}."


def _unambiguous(text: str) -> float:
    if found := _SEPARATED.fullmatch(text):
        return _day(*found.groups()) if len(found[1]) == 4 else np.nan
    if not _WORDED.fullmatch(text):
        return np.nan
    with warnings.catch_warnings(action="ignore"):
        moment = pandas.to_datetime(text, errors="coerce", dayfirst=True)
    return np.nan if pandas.isna(moment) else float((moment.date() - EPOCH).days)


def _in_order(text: str, order: str) -> float:
    if text.isdigit() and 5 <= len(text) <= 8:
        digits = text.zfill(len(text) + len(text) % 2)  # a spreadsheet drops the leading zero
        cuts = (-4, -2) if order == "ymd" else (2, 4)
        parts = digits[: cuts[0]], digits[cuts[0] : cuts[1]], digits[cuts[1] :]
    elif found := _SEPARATED.fullmatch(text):
        parts = found[1], found[2], found[3]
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
