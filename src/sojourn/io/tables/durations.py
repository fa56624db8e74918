"""Cells that give a length of time with its units: 5m 3s, 1 day, 2:00:00, or PT5M3S."""

from __future__ import annotations

import math
import re

from sojourn.io.units import DURATION, milliseconds_in

_WITH_UNITS = re.compile(DURATION)
# As Python and pandas write them, with only the days negative.
_DAYS_AND_CLOCK = re.compile(
    r"(?:(-?\d+) ?(?:days?|d),? *\+?(?=\d)|(?=\d+:\d\d:))(\d+):([0-5]\d)(?::([0-5]\d(?:\.\d+)?))?"
)
_ISO = re.compile(r"P(?=T?\d)(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?)?")


def duration_seconds(cell: str) -> float:
    """NaN stands for any other text. H:MM:SS and 0 need no units."""
    # 1,200 s is left unread.
    text = re.sub(r"(?<=\d),(?=\d\d?(?!\d))", ".", cell) if "," in cell else cell
    if found := _DAYS_AND_CLOCK.fullmatch(text) or _ISO.fullmatch(text):
        days, hours, minutes, seconds = map(float, found.groups("0"))
        return 86400 * days + 3600 * hours + 60 * minutes + seconds
    text = re.sub(r"(?<=[a-z])(?:,? and |, ?|\. ?)(?=\d|$)", " ", text).strip()
    unsigned = text.removeprefix("-")
    if _WITH_UNITS.fullmatch(unsigned) and (total := milliseconds_in(unsigned)) < math.inf:
        return (total if unsigned == text else -total) / 1000
    return 0.0 if re.fullmatch(r"0+(\.0*)?", text) else math.nan


def has_units(cell: str) -> bool:
    """Whether it is a length of time that says its own units."""
    return bool(re.search(r"[^\W\d]", cell)) and not math.isnan(duration_seconds(cell))
