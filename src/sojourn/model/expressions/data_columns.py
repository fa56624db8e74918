"""Columns of data files in expressions.

One whose header gives its unit is converted once, even if the model's arithmetic converts it too.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Literal, NamedTuple

from sojourn.errors import InputError, shorten
from sojourn.io.tables.options import FILE_KEYWORDS, SECONDS_IN, ColumnRequest, HeaderUnit
from sojourn.model.clock import TimeOfDay
from sojourn.model.expressions.dimensions import MOMENTS, TIMES, Measure
from sojourn.model.expressions.values import Value

_SIZES = SECONDS_IN.values()
_BETWEEN_UNITS = {one / other for one in _SIZES for other in _SIZES if one != other}


def column_request(
    function: str, keywords: list[tuple[str, Value]], measure: Measure | None, is_parameter: bool
) -> ColumnRequest:
    """The column that a call such as sequence(file="calls.csv") asks for, at a key of `measure`."""
    given: dict[str, str] = {}
    for keyword, value in keywords:
        if keyword in given:
            raise InputError(f"{keyword} is given twice. Remove one.")
        if keyword in FILE_KEYWORDS:
            if isinstance(value, TimeOfDay) and not value.later:
                value = value.text
            if not isinstance(value, str):
                raise InputError(
                    f'give the {keyword} in quotes, as in {keyword}="{FILE_KEYWORDS[keyword]}".'
                )
            given[keyword] = value
    if "file" not in given:
        raise InputError(f'{next(iter(given))}= needs a file, as in file="calls.csv".')
    are_moments = None if is_parameter else measure in MOMENTS
    # A parameter doesn't say what it is for, but timetables don't hold times, and distributions
    # seldom hold rates.
    measure = measure or (Measure.RATE if function == "timetable" else Measure.LENGTH)
    unit: Literal["time", "rate"] | None = "time" if measure in TIMES else None
    return ColumnRequest.of(given, are_moments, "rate" if measure is Measure.RATE else unit)


class _Mark(NamedTuple):
    value: object  # held, so that no other takes its id
    unit: HeaderUnit
    is_multiple: bool  # of the column, with nothing added or bounded


class Converted:
    """The values that come from columns whose headers had a unit."""

    def __init__(self) -> None:
        self._marks: dict[int, _Mark] = {}

    def __len__(self) -> int:
        return len(self._marks)

    def __contains__(self, value: object) -> bool:
        return id(value) in self._marks

    def mark(self, value: object, unit: HeaderUnit) -> None:
        """Notes that this value is such a column."""
        self._marks[id(value)] = _Mark(value, unit, True)

    def carry(self, result: object, parts: Iterable[object], is_multiple: bool) -> None:
        """Passes the note on from the parts of a result to the result."""
        for mark in [self._marks[id(part)] for part in parts if part in self]:
            self._marks[id(result)] = _Mark(result, mark.unit, is_multiple and mark.is_multiple)

    def is_repeated(self, value: object, operator: str, number: Value, has_unit: bool) -> bool:
        """Whether `value * number` or `value / number` is the conversion that its header has had.

        What may be another conversion is refused.
        """
        if value not in self or not isinstance(number, float) or not number:
            return False
        divides = operator == "/"
        scale = 1 / number if divides else number
        _, unit, is_multiple = self._marks[id(value)]
        is_same = math.isclose(scale, unit.factor)
        if is_same and is_multiple:
            return True
        is_conversion = is_same or any(math.isclose(scale, ratio) for ratio in _BETWEEN_UNITS)
        if is_conversion or has_unit or (divides and unit.is_rate):
            keep = "To scale it as well, give unit="
            if unit.is_rate:
                keep = "To scale it, multiply by a plain number"
            raise InputError(
                f"column '{shorten(unit.header)}' is converted from the unit in its header, and "
                f"this arithmetic seems to convert it again. Remove that. {keep}."
            )
        return False
