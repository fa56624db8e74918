"""The boxes in which a user gives what a table can't show."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote, unquote

from sojourn.errors import InputError, shorten

PER_COLUMN = "per-"  # starts the name of a box for the time that each unit of a column adds
TIME_UNITS = {"s": "seconds", "min": "minutes", "h": "hours"}
ENCODINGS = {
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp932": "Japanese",
    "cp949": "Korean",
    "gbk": "Simplified Chinese",
    "big5": "Traditional Chinese",
    "utf-16-le": "Unicode (UTF-16)",
}


@dataclass(frozen=True)
class DataField:
    """One keyword of `fit`. With a `unit` it is a length of time, whose unit the user may pick."""

    name: str
    label: str
    hint: str
    blank: str  # what an empty box means
    only_for: str | None = None  # "log" or "report"
    unit: str = ""
    choices: tuple[tuple[str, str], ...] = ()
    is_number: bool = False
    is_rare: bool = True

    def read(self, text: str, unit: str) -> str:
        """The keyword's value. 4:05 is refused, since it may be in minutes or in hours."""
        if not (self.unit or self.is_number):
            return text
        if self.name == "patience" and text.casefold() == "none":
            return "none"
        if self.unit and (typed := re.fullmatch(rf"(.*\d) ?({'|'.join(TIME_UNITS)})", text)):
            text, unit = typed.groups()
        if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]*)?|\.[0-9]+", text):
            cure = "Type one such as 4 or 4.5" + ", and pick its unit" * bool(self.unit)
            raise InputError(f"'{shorten(text)}' is not a plain number. {cure}.")
        if self.unit and not float(text) and self.name not in ("target_wait", "service"):
            raise InputError("it must be more than 0.")
        return f"{text.removesuffix('.')} {unit or self.unit}".strip()


FIELDS = (
    DataField(
        "target_wait",
        "Target wait",
        "The service level is the share who wait no longer than this.",
        "none",
        unit="s",
        is_rare=False,
    ),
    DataField(
        "handle_time",
        "Handle time",
        "The mean for a call, with hold and wrap-up.",
        "from the report",
        "report",
        unit="s",
        is_rare=False,
    ),
    DataField(
        "patience",
        "Patience",
        "How long callers will wait, on average. Type none if they never hang up.",
        "from the report",
        "report",
        unit="min",
        is_rare=False,
    ),
    DataField(
        "handle_spread",
        "Spread of handle times",
        "Their standard deviation over their mean.",
        "1",
        "report",
        is_number=True,
    ),
    DataField(
        "hours",
        "Opening hours",
        "Such as 08:00-18:00. What came at other times is left out.",
        "all in the file",
        is_rare=False,
    ),
    DataField(
        "service",
        "Service time",
        "The same for every row.",
        "not in the log",
        "log",
        unit="s",
        is_rare=False,
    ),
    DataField("servers", "Servers", "The same number all day.", "from the data", is_number=True),
    DataField("every", "Interval", "For rates and staff.", "from the data", "log", unit="min"),
    DataField(
        "time_unit",
        "The model counts in",
        "",
        "what suits the data",
        "log",
        choices=(*TIME_UNITS.items(),),
    ),
    DataField("timezone", "Time zone", "Such as Europe/Paris.", "as written"),
    DataField(
        "encoding", "Alphabet", "If letters look wrong.", "as found", choices=(*ENCODINGS.items(),)
    ),
)


def per_column(header: str) -> DataField:
    """The box for what a column of numbers, such as the items in an order, adds to a service."""
    label = f"Plus, for each of '{shorten(header)}'"
    name = PER_COLUMN + quote(header, safe="", errors="replace")
    return DataField(name, label, "", "nothing", "log", unit="s", is_rare=False)


def header_of(name: str) -> str:
    """That of a box from `per_column`."""
    return unquote(name.removeprefix(PER_COLUMN))


def service_rule(times: Mapping[str, str]) -> str:
    """The option `service`, from the time in each of its boxes."""
    return " + ".join(
        time if name == "service" else f"{time} * {json.dumps(header_of(name), ensure_ascii=False)}"
        for name, time in times.items()
    )
