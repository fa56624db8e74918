"""Tables of plain values, as a workbook holds them. A page's tables hold rounded text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from sojourn.model.clock import DAY, SHORT_WEEKDAYS, is_time_of_day, seconds_of
from sojourn.statistics.intervals import Estimate


class Quantity(NamedTuple):
    """A number, and what decides how it is shown. If it is None or not finite, its cell is empty.

    A `clock` is a share of a day, as spreadsheets count time.
    """

    value: float | None
    style: Literal["figure", "share", "money", "clock"] = "figure"


SheetValue = Quantity | str | float | None


class Sheet(NamedTuple):
    """One table. Its rows are read once, and it is left out if there are none."""

    name: str
    meaning: str  # in a line, for the list on the first sheet
    headers: Sequence[str]
    rows: Iterable[Sequence[SheetValue]]


def quantity(value: float | None, unit: str) -> Quantity:
    """A figure whose unit is as JSON gives it, such as "min" or "share"."""
    return Quantity(value, "share" if unit == "share" else "figure")


def with_ends(estimate: Estimate | None, unit: str) -> list[Quantity]:
    """A figure and the ends of its interval, as three cells."""
    own = Estimate(None) if estimate is None else estimate
    return [quantity(each, unit) for each in (own.value, own.low, own.high)]


def ends_headers(name: str, unit: str) -> list[str]:
    """The headers of those three cells."""
    return [
        name if unit in ("share", "number") else f"{name} ({unit})",
        f"{name} low",
        f"{name} high",
    ]


def day_and_time(label: str) -> tuple[int | None, Quantity | None]:
    """Of an interval's label, such as "day 2 08:00". Without a clock it has neither."""
    if not is_time_of_day(label):
        return None, None
    seconds, has_day = seconds_of(label)
    day, rest = divmod(seconds, DAY)
    return int(day) + 1 if has_day else None, Quantity(rest / DAY, "clock")


def clock_columns(
    labels: Sequence[str], first_day: int | None = None
) -> tuple[list[str], list[list[SheetValue]]]:
    """The headers, and the cells for each label, of as much of a day and a time as they have."""
    rows: list[list[SheetValue]] = [
        [day, weekday_of(day, first_day), time] for day, time in map(day_and_time, labels)
    ]
    used = [place for place in range(3) if any(row[place] is not None for row in rows)]
    return [("day", "weekday", "from")[n] for n in used], [[row[n] for n in used] for row in rows]


def weekday_of(day: int | None, first_day: int | None) -> str | None:
    """Such as "Tue" for day 2, if both are known."""
    return None if day is None or first_day is None else SHORT_WEEKDAYS[(first_day + day - 1) % 7]
