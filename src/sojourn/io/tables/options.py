"""The options that settle what a table leaves ambiguous."""

from __future__ import annotations

import io
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from sojourn.errors import InputError, listing, shorten
from sojourn.io.tables.dialect import folded, without_unit
from sojourn.io.units import SECONDS

# The units that a model can count in.
SECONDS_IN = {unit: SECONDS[unit] for unit in ("ms", "s", "min", "h", "day")}
READING_KEYWORDS = "sheet", "decimal", "dates", "unit", "encoding", "last_row"
DATE_ORDERS = ("dmy", "mdy", "ymd")
# What a model's functions take in place of a list of values, each with an example.
FILE_KEYWORDS = {
    "file": "calls.csv",
    "column": "service",
    "date": "day",
    "origin": "08:00",
    "sheet": "March",
    "decimal": ",",
    "dates": "dmy",
    "unit": "s",
    "encoding": "cp1250",
    "last_row": "skip",
}


@dataclass(frozen=True)
class Reading:
    """What the user has said about how a table is written. None means to work it out."""

    sheet: str | None = None
    decimal: str | None = None
    dates: str | None = None  # the order of day, month and year
    unit: str | None = None  # of plain numbers, and of the first part of a duration such as 5:30
    encoding: str | None = None
    last_row: str | None = None  # what to do with one that looks like a total
    as_flags: bool = False  # whether messages spell options as the command line does
    column_units: tuple[tuple[str, str], ...] = ()  # headers, each with a unit of its own

    def __post_init__(self) -> None:
        known = {
            "decimal": ".,",
            "dates": DATE_ORDERS,
            "unit": SECONDS_IN,
            "last_row": ("keep", "skip"),
        }
        for name, choices in known.items():
            if (value := getattr(self, name)) is not None and value not in tuple(choices):
                allowed = listing((f"'{choice}'" for choice in choices), "or")
                raise InputError(
                    f"{self.spell(name)} is '{shorten(str(value))}', but it must be {allowed}."
                )
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding or "utf-8")
        except (LookupError, ValueError, TypeError):
            example = self.spell("encoding", "cp1250")
            raise InputError(
                f"there is no encoding '{self.encoding}'. Give one such as {example}."
            ) from None

    def unit_of(self, header: str) -> str | None:
        """The unit that was given for this column, or else for all."""
        names = folded(header), folded(without_unit(header))
        return next((unit for name, unit in self.column_units if folded(name) in names), self.unit)

    def spell(self, option: str, value: str | None = None) -> str:
        """An option as the user would type it."""
        if not self.as_flags:
            return f"{option}=" if value is None else f'{option}="{value}"'
        flag = f"--{option.replace('_', '-')}"
        if value is None:
            return flag
        return f"{flag} {value}" if value.isalnum() else f'{flag} "{value}"'


@dataclass(frozen=True)
class ColumnRequest:
    """A column that a model asks for."""

    file: str
    column: str | None
    date: str | None  # the column with the dates of clock times
    origin: str | None  # the moment that becomes time 0
    reading: Reading
    are_moments: bool | None  # None in a parameter, which may be used either way
    measure: Literal["time", "rate"] | None  # what the values are, if they have a unit at all

    @classmethod
    def of(
        cls,
        keywords: Mapping[str, str],
        are_moments: bool | None,
        measure: Literal["time", "rate"] | None,
    ) -> ColumnRequest:
        """From the `FILE_KEYWORDS` of a call, which must include the file."""
        get = keywords.get
        reading = Reading(*map(get, READING_KEYWORDS))  # type: ignore[arg-type]
        place = keywords["file"], get("column"), get("date"), get("origin")
        return cls(*place, reading, are_moments, measure)


@dataclass(frozen=True)
class HeaderUnit:
    """The unit that a column's numbers took from its header."""

    header: str
    is_rate: bool
    seconds: float  # in the unit, or in the period of a rate
    factor: float  # that took the numbers to the model's unit
