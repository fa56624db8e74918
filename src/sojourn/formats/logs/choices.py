"""What the user may say about a log."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from sojourn import limits
from sojourn.errors import InputError, listing, shorten
from sojourn.io.tables.options import READING_KEYWORDS, SECONDS_IN, Reading
from sojourn.io.units import SECONDS, unit_named

NO_COLUMN = "none"
AUTO = "auto"  # as the model's unit: one that suits the service times
_COLUMNS = (
    *("arrival", "queued", "start", "end", "duration", "wait", "stay", "ring", "hold", "wrap"),
    *("date", "outcome", "station", "case", "job_class", "priority", "server", "count"),
)
_LISTS = "served", "abandoned", "days", "where", "ignore"
_TEXTS = "every", "timezone", "service", "time_unit", "clock", "repeats"
_ALLOWED = {"time_unit": (*SECONDS_IN, AUTO), "clock": ("12", "24"), "repeats": ("keep", "skip")}


@dataclass(frozen=True)
class Choices:
    """The options of a fit, apart from those of its simulation."""

    columns: Mapping[str, str] = field(default_factory=dict)  # by role
    served: Sequence[str] = ()
    abandoned: Sequence[str] = ()
    days: Sequence[str] = ()
    where: Sequence[str] = ()
    ignore: Sequence[str] = ()
    every: str | None = None
    servers: int | None = None
    timezone: str | None = None
    service: str | None = None  # a rule that makes each service time from the row's columns
    time_unit: str | None = None  # the model's
    clock: str | None = None  # 12 or 24, for times with no AM or PM
    repeats: str | None = None  # what to do with rows that are the same, and have no id
    # From midnight to the start of the opening hours, and their length, in seconds.
    opening: tuple[float, float] | None = None
    reading: Reading = field(default_factory=Reading)

    def __post_init__(self) -> None:
        for name, allowed in _ALLOWED.items():
            if (value := getattr(self, name)) is not None and value not in allowed:
                cure = listing((f"'{each}'" for each in allowed), "or")
                raise InputError(
                    f"{self.spell(name)} is '{shorten(value)}', but it must be {cure}."
                )

    @classmethod
    def of(cls, keywords: Mapping[str, Any], as_flags: bool = False) -> Choices:
        """From the keywords of `sojourn.fit`. With `as_flags`, messages spell them as options."""
        given = {name: value for name, value in keywords.items() if value is not None}
        servers = given.get("servers", 1)
        if type(servers) is not int or not 1 <= servers <= limits.SERVERS:
            raise InputError(
                f"servers is {servers!r}, but it must be a whole number from 1 to "
                f"{limits.SERVERS:,}."
            )

        def texts(names: Iterable[str]) -> dict[str, Any]:
            return {name: str(given[name]) for name in names if name in given}

        units = given.pop("unit", ())
        return cls(
            {name.removeprefix("job_"): header for name, header in texts(_COLUMNS).items()},
            **{name: _several(given.get(name, ())) for name in _LISTS},  # type: ignore[arg-type]
            **texts(_TEXTS),
            servers=given.get("servers"),
            reading=_with_units(Reading(**texts(READING_KEYWORDS), as_flags=as_flags), units),
        )

    @property
    def named_unit(self) -> str | None:
        """The model's, if the user has named one."""
        return None if self.time_unit == AUTO else self.time_unit

    def options(self) -> dict[str, str | int | list[str]]:
        """Those that were made, by the names of the command's options."""
        made: dict[str, Any] = {
            **self.columns,
            **{name: list(getattr(self, name)) for name in _LISTS},
        }
        made |= {name: getattr(self, name) for name in (*_TEXTS, "servers")}
        made |= {name: getattr(self.reading, name) for name in READING_KEYWORDS}
        if own := [f"{header}={unit}" for header, unit in self.reading.column_units]:
            made["unit"] = [*filter(None, [self.reading.unit]), *own]
        return {name.replace("_", "-"): value for name, value in made.items() if value}

    def spell(self, option: str, value: str | None = None) -> str:
        """An option as this user would type it, for a message."""
        keywords = {} if self.reading.as_flags else {"class": "job_class", "column": "columns"}
        return self.reading.spell(keywords.get(option, option), value)


def _with_units(reading: Reading, given: object) -> Reading:
    """Each is a unit for all plain numbers, or COLUMN=UNIT."""
    if isinstance(given, Mapping):
        given = [f"{header}={unit}" for header, unit in given.items()]
    for text in _several(given):
        header, _, word = (part.strip() for part in text.rpartition("="))
        unit = unit_named(word) or word
        if not header:
            reading = replace(reading, unit=unit)
        elif unit in SECONDS:
            reading = replace(reading, column_units=(*reading.column_units, (header, unit)))
        else:
            raise InputError(
                f"{reading.spell('unit')} gives '{shorten(header)}' the unit '{shorten(word)}', "
                f"but it must be {listing(SECONDS, 'or')}."
            )
    return reading


def _several(given: object) -> list[str]:
    return [str(each) for each in given] if isinstance(given, list | tuple | set) else [str(given)]


def words(given: Sequence[str]) -> list[str]:
    """An option may be repeated, or hold several values between commas."""
    return [word.strip() for text in given for word in text.split(",") if word.strip()]
