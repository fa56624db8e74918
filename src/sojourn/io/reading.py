"""The options that settle what a table leaves ambiguous."""

from __future__ import annotations

import io
from collections.abc import Mapping
from dataclasses import dataclass

from sojourn.errors import InputError, listing, shorten

SECONDS_IN = {"ms": 1e-3, "s": 1.0, "min": 60.0, "h": 3600.0, "day": 86400.0}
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
    "encoding": "cp1252",
}


@dataclass(frozen=True)
class Reading:
    sheet: str | None = None
    decimal: str | None = None
    dates: str | None = None  # the order of day, month and year
    unit: str | None = None  # of plain numbers, and of the first part of a duration such as 5:30
    encoding: str | None = None
    as_flags: bool = False  # whether messages spell options as the command line does

    def __post_init__(self) -> None:
        for name, choices in {"decimal": (".", ","), "dates": DATE_ORDERS, "unit": tuple(SECONDS_IN)}.items():
            if (value := getattr(self, name)) is not None and value not in choices:
                allowed = listing((f"'{choice}'" for choice in choices), "or")
                raise InputError(f"{self.spell(name)} is '{shorten(str(value))}', but it must be {allowed}.")
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding or "utf-8")
        except (LookupError, ValueError, TypeError):
            example = self.spell("encoding", "cp1252")
            raise InputError(f"there is no encoding '{self.encoding}'. Give one such as {example}.") from None

    def spell(self, option: str, value: str | None = None) -> str:
        """An option as the user would type it."""
        if not self.as_flags:
            return f"{option}=" if value is None else f'{option}="{value}"'
        flag = f"--{option.replace('_', '-')}"
        return flag if value is None else f"{flag} {value}" if value.isalnum() else f'{flag} "{value}"'


@dataclass(frozen=True)
class Request:
    """A column that a model asks for."""

    file: str
    column: str | None
    date: str | None  # the column with the dates of clock times
    origin: str | None  # the moment that becomes time 0
    reading: Reading
    are_moments: bool | None  # None in a parameter, which may be used either way

    @classmethod
    def of(cls, keywords: Mapping[str, str], are_moments: bool | None) -> Request:
        get = keywords.get
        reading = Reading(get("sheet"), get("decimal"), get("dates"), get("unit"), get("encoding"))
        return cls(keywords["file"], get("column"), get("date"), get("origin"), reading, are_moments)
