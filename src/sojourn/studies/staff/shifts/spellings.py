"""Times, lengths and money as people type them, put as a model file would have them."""

from __future__ import annotations

import math
import re
import unicodedata
from typing import Literal, NamedTuple

from sojourn.errors import InputError, plain, shorten
from sojourn.io.tables.durations import duration_seconds
from sojourn.io.units import SECONDS
from sojourn.model.clock import DAY, clock_text, is_time_of_day, seconds_of

LONGEST_OVERNIGHT = 16 * 3600  # seconds. "9:00 to 5:00" is no night shift of 20 hours
_NAMED_TIMES = {"noon": "12:00", "midday": "12:00", "midnight": "00:00"}
# Spreadsheets count from the turn of 1900, and may show that day before a bare time.
_NO_DATE = re.compile(r"^(1899-12-3[01]|190[04]-01-01)[ t]")
# 9.30 is half past nine, but 9.5 and 9.25 may be decimals.
_WITHOUT_COLON = re.compile(
    r"(\d\d?)(?: ?h ?(\d\d)?|(\d\d)(?: ?h(?:rs)?)?|(?<!^0)[.,](00?|15|30?|45))?( ?[ap]\.?m?\.?)?"
)
_TO = re.compile(r"\s*[-–—]\s*|\s+(?:to|until|till)\s+", re.IGNORECASE)
_PER = re.compile(
    r"(?i)\s*(?:(?P<hour>(?:/|\bper|\ban|\bp/?)\s*(?:hour|hr|h)\b\.?|(?<=\d)p/?h\b|\bhourly\b)"
    r"|(?:/|\bper|\ba)\s*shift\b)"
)
_CURRENCY = re.compile(r"(?<![A-Za-z])(?:[A-Z]{3}|[A-Z]{1,2}(?=\$)|kr\.?|zł|Kč)(?![A-Za-z])")

Per = Literal["h", "shift"]


def tidy(text: str) -> str:
    """With ordinary spaces, one at a time, and ordinary digits."""
    return " ".join(unicodedata.normalize("NFKC", text).split())


def clock_seconds(written: str) -> int:
    """From midnight, for `9am`, `09:00:00`, `0900`, `9.30` or `noon`."""
    text = _NO_DATE.sub("", tidy(written).casefold())
    text = _NAMED_TIMES.get(text.removeprefix("12").strip(), text)
    if found := _WITHOUT_COLON.fullmatch(text):
        minutes = (found[2] or found[3] or found[4] or "").ljust(2, "0")
        half = f"{found[5].strip()[0]}m" if found[5] else ""
        text = f"{found[1]}:{minutes}{half}"
    if not is_time_of_day(text) or text.startswith("day"):
        raise InputError(
            f"'{shorten(written)}' is not a time of day. Write one as 09:30 or 5:30 pm."
        )
    return round(seconds_of(text)[0])


def length_text(seconds: float) -> str:
    """Such as "8h" or "450min"."""
    unit = next((unit for unit in ("h", "min") if round(seconds, 3) % SECONDS[unit] == 0), "s")
    return f"{plain(round(seconds, 3) / SECONDS[unit], 12)}{unit}"


def length_seconds(written: str) -> float:
    """For `7h 30min`, `7h30`, `7.5 hours` or `7:30`. NaN stands for any other text."""
    text = _NO_DATE.sub("", tidy(written).casefold())
    text = re.sub(r"^(\d+)(?::| ?h ?)([0-5]\d)(?: ?h(?:rs|ours)?)?$", r"\1:\2:00", text)
    seconds = duration_seconds(text)
    return seconds if seconds >= 0 else math.nan


def clock_span(written: str) -> tuple[int, int] | None:
    """The two times of `08:00-16:00` or `9am to 5pm`, or None for any other text."""
    try:
        first, last = map(clock_seconds, _TO.split(written.strip()))
    except ValueError:
        return None
    return first, last


def seconds_between(start: int, end: int) -> int:
    """An end that is not after its start is on the next day."""
    if end > start:
        return end - start
    if not 0 < (length := end + DAY - start) <= LONGEST_OVERNIGHT:
        raise InputError(
            f"from {clock_text(start)} to {clock_text(end)} is {length_text(length)}. Write the "
            "end as 17:00 or 5 pm or, if it is really that long, give a length in place of the end."
        )
    return length


class Price(NamedTuple):
    """An amount of money taken apart."""

    digits: str
    currency: str
    per: Per | None

    @classmethod
    def read(cls, written: str) -> Price:
        """From `£18.50`, `18,50 EUR/h` or `150 per shift`. A header has no digits but its name."""
        text = tidy(written)
        found = _PER.search(text)
        per: Per | None = None if found is None else "h" if found["hour"] else "shift"
        text = _PER.sub("", text, count=1)
        signs = [each for each in text if unicodedata.category(each) == "Sc"]
        currency = "".join([*_CURRENCY.findall(text), *signs])
        digits = "".join(each for each in _CURRENCY.sub("", text) if each not in signs)
        return cls(digits.strip(), currency, per)

    def amount(self) -> float:
        """For an option, where the decimal mark is a point."""
        try:
            amount = float(self.digits)
        except ValueError:
            amount = math.nan
        if not 0 < amount < 1e12:
            raise InputError(
                f"the cost is '{shorten(self.digits)}', but it must be a number above 0, such as "
                "18.50."
            )
        return amount
