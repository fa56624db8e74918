"""What the user may say about a log."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sojourn import limits
from sojourn.errors import InputError
from sojourn.io.tables.options import READING_KEYWORDS, Reading

NO_COLUMN = "none"
_COLUMNS = (
    *("arrival", "start", "end", "duration", "wait", "date"),
    *("outcome", "station", "case", "job_class", "server"),
)
_LISTS = "served", "abandoned", "days", "where"


@dataclass(frozen=True)
class Choices:
    """The options of a fit, apart from those of its simulation."""

    columns: Mapping[str, str] = field(default_factory=dict)  # by role
    served: Sequence[str] = ()
    abandoned: Sequence[str] = ()
    days: Sequence[str] = ()
    where: Sequence[str] = ()
    every: str | None = None
    servers: int | None = None
    timezone: str | None = None
    service: str | None = None  # a rule that makes each service time from the row's columns
    reading: Reading = field(default_factory=Reading)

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

        return cls(
            {name.removeprefix("job_"): header for name, header in texts(_COLUMNS).items()},
            **{name: _several(given.get(name, ())) for name in _LISTS},  # type: ignore[arg-type]
            **texts(("every", "timezone", "service")),
            servers=given.get("servers"),
            reading=Reading(**texts(READING_KEYWORDS), as_flags=as_flags),
        )

    def options(self) -> dict[str, str | int | list[str]]:
        """Those that were made, by the names of the command's options."""
        made: dict[str, Any] = {
            **self.columns,
            **{name: list(getattr(self, name)) for name in _LISTS},
        }
        made |= {name: getattr(self, name) for name in ("every", "servers", "timezone", "service")}
        made |= {name.replace("_", "-"): getattr(self.reading, name) for name in READING_KEYWORDS}
        return {name: value for name, value in made.items() if value}

    def spell(self, option: str, value: str | None = None) -> str:
        """An option as this user would type it, for a message."""
        is_keyword = option == "class" and not self.reading.as_flags
        return self.reading.spell("job_class" if is_keyword else option, value)


def _several(given: object) -> list[str]:
    return [str(each) for each in given] if isinstance(given, list | tuple | set) else [str(given)]


def words(given: Sequence[str]) -> list[str]:
    """An option may be repeated, or hold several values between commas."""
    return [word.strip() for text in given for word in text.split(",") if word.strip()]
