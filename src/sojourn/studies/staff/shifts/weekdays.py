"""Days of the week as people write them. Monday is 0."""

from __future__ import annotations

import re
from collections.abc import Collection

from sojourn.errors import InputError, shorten
from sojourn.model.clock import WEEKDAYS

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


def weekday_in_label(label: str, first_day: int | None) -> str | None:
    """Such as "Tue" for "day 2 08:00", if the weekday of day 1 is known."""
    if first_day is None or not (found := re.match(r"day (\d{1,6}) ", label)):
        return None
    return WEEKDAYS[(first_day + int(found[1]) - 1) % 7][:3]


def with_weekday(label: str, first_day: int | None) -> str:
    """A label with its day of the week. The day's number stays only outside the first week."""
    name, (*day, time) = weekday_in_label(label, first_day), label.split() or [""]
    if day == ["day", "0"]:
        return f"{name} {time}, before day 1" if name else f"{time} the day before"
    if name is None:
        return label
    return f"{name} {time}" + f", day {day[1]}" * (int(day[1]) > 7)


def weekdays_text(days: Collection[int]) -> str:
    """Such as "Mon, Tue"."""
    return ", ".join(WEEKDAYS[day][:3] for day in sorted(days))
