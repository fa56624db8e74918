"""What the user may say about a log."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field

from sojourn.io.table_options import Reading

NO_COLUMN = "none"


@dataclass(frozen=True)
class Choices:
    columns: Mapping[str, str] = field(default_factory=dict)  # by role
    served: Sequence[str] = ()
    abandoned: Sequence[str] = ()
    days: Sequence[str] = ()
    where: Sequence[str] = ()
    every: str | None = None
    servers: int | None = None
    timezone: str | None = None
    reading: Reading = field(default_factory=Reading)

    def options(self) -> dict[str, str | int | list[str]]:
        """Those that were made, by the names of the command's options."""
        lists = {
            name: list(getattr(self, name)) for name in ("served", "abandoned", "days", "where")
        }
        single = {name: getattr(self, name) for name in ("every", "servers", "timezone")}
        reading = {
            name.replace("_", "-"): value
            for name, value in asdict(self.reading).items()
            if name != "as_flags"
        }
        return {
            name: value
            for name, value in {**self.columns, **lists, **single, **reading}.items()
            if value
        }

    def spell(self, option: str, value: str | None = None) -> str:
        return self.reading.spell(
            "job_class" if option == "class" and not self.reading.as_flags else option, value
        )


def words(given: Sequence[str]) -> list[str]:
    """An option may be repeated, or hold several values between commas."""
    return [word.strip() for text in given for word in text.split(",") if word.strip()]
