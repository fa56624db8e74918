"""Days of the week as people write them. Monday is 0."""

from __future__ import annotations

import re
from collections.abc import Collection

from sojourn.errors import InputError, shorten

WEEKDAYS = "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"
WEEK = frozenset(range(7))
_GROUPS = {
    r"week ?days?|work(ing)? ?days?": "mon-fri",
    r"week-?ends?": "sat-sun",
    r"daily|(every|all|any)( ?(days?|week))?|7 days": "mon-sun",
}


def weekday(word: str) -> int | None:
    """From any start of its name that no other day shares, such as F, Tu or Thurs."""
    word = word.strip(" .").casefold()
    for start in filter(None, (word, word.removesuffix("s") * (len(word) > 3))):
        found = [day for day, name in enumerate(WEEKDAYS) if name.casefold().startswith(start)]
        if len(found) == 1:
            return found[0]
    return None


def read_weekdays(written: str) -> frozenset[int]:
    """From `Mon-Fri`, `Sat & Sun`, `Fri to Mon` or `weekdays`."""
    text, days = written.casefold(), set[int]()
    for group, span in _GROUPS.items():
        text = re.sub(rf"\b({group})\b", span, text)
    text = re.sub(r"\s*(\.\.+|[-–—]|\b(to|through|thru)\b)\s*", "-", text)
    for span in filter(None, re.split(r"(?:[\s,;/&+|]|\band\b|\bonly\b)+", text)) if text else [""]:
        ends = [day for day in map(weekday, span.split("-")) if day is not None]
        if len(ends) != span.count("-") + 1 or len(ends) > 2:
            days.clear()
            break
        days.update((ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1))
    if not days:
        raise InputError(
            f"'{shorten(written)}' can't be read as days of the week. Write them as Mon-Fri, "
            "'Sat, Sun' or daily."
        )
    return frozenset(days)


def weekdays_text(days: Collection[int]) -> str:
    """Such as "Mon, Tue"."""
    return ", ".join(WEEKDAYS[day][:3] for day in sorted(days))
