"""A column whose header gives its unit is converted once, even if the model's arithmetic converts it too."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

from sojourn.errors import InputError, shorten
from sojourn.io.table_options import SECONDS_IN, HeaderUnit

_BETWEEN_UNITS = {one / other for one in SECONDS_IN.values() for other in SECONDS_IN.values()} - {
    1.0
}


class _Mark(NamedTuple):
    value: object  # held, so that no other takes its id
    unit: HeaderUnit
    is_multiple: bool  # of the column, with nothing added or bounded


class Converted:
    """The values that come from such columns."""

    def __init__(self) -> None:
        self._marks: dict[int, _Mark] = {}

    def __len__(self) -> int:
        return len(self._marks)

    def __contains__(self, value: object) -> bool:
        return id(value) in self._marks

    def mark(self, value: object, unit: HeaderUnit) -> None:
        self._marks[id(value)] = _Mark(value, unit, True)

    def carry(self, result: object, parts: Iterable[object], is_multiple: bool) -> None:
        for mark in [self._marks[id(part)] for part in parts if part in self]:
            self._marks[id(result)] = _Mark(result, mark.unit, is_multiple and mark.is_multiple)

    def is_repeated(self, value: object, scale: float, divides: bool, has_unit: bool) -> bool:
        """Whether scaling the value is the conversion that its header has had. What may be another is refused."""
        _, unit, is_multiple = self._marks[id(value)]
        is_same = math.isclose(scale, unit.factor)
        if is_same and is_multiple:
            return True
        is_conversion = is_same or any(math.isclose(scale, ratio) for ratio in _BETWEEN_UNITS)
        if is_conversion or has_unit or (divides and unit.is_rate):
            keep = (
                "To scale it, multiply by a plain number"
                if unit.is_rate
                else "To scale it as well, give unit="
            )
            raise InputError(
                f"column '{shorten(unit.header)}' is converted from the unit in its header, and this arithmetic seems "
                f"to convert it again. Remove that. {keep}."
            )
        return False
