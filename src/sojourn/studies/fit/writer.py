"""The pieces from which a fitted model's file is written."""

from __future__ import annotations

import itertools
import json
import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from sojourn.errors import printable
from sojourn.io.tables.options import SECONDS_IN
from sojourn.studies.fit.demand.record import FittedPeriod
from sojourn.studies.fit.stations.record import PatienceFit
from sojourn.studies.fit.times.record import TimeFit
from sojourn.studies.fit.times.rounding import number, numbers

WIDTH = 110
LONGEST_IN_PLACE = 100


def key_for(text: str) -> str:
    """A name as YAML needs it."""
    is_special = text.casefold() in ("null", "true", "false")
    if re.fullmatch(r"[^\W\d]([\w .]*\w)?", text) and not is_special:
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(letter if letter.isprintable() else f"\\U{ord(letter):08x}" for letter in quoted)


def comment(text: str) -> str:
    """A comment of one line, whatever the text holds."""
    return "# " + "".join(letter if letter.isprintable() else " " for letter in printable(text))


def choice(shares: Mapping[str, float]) -> str:
    """A name, or several with their shares."""
    if len(shares) == 1:
        return key_for(next(iter(shares)))
    return group({key_for(name): number(share, 9) for name, share in shares.items()})


def group(entries: Mapping[Any, str]) -> str:
    """A mapping on one line."""
    return "{" + ", ".join(f"{key}: {value}" for key, value in entries.items()) + "}"


def entry(depth: int, key: str, value: str, remark: str = "") -> Iterator[str]:
    """The lines of one key, with its remark beside it or above it."""
    indent = "  " * depth
    line = f"{indent}{key}: {value}"
    if len(line) + len(remark) + 4 <= WIDTH:
        yield f"{line}  {comment(remark)}" if remark else line
        return
    if remark:
        yield indent + comment(remark)
    # Only an expression may be folded: a break inside a quoted name could change it.
    if (value[0].isalnum() or value[0] == "(") and "(" in value and not {*value} & {*"\"'"}:
        yield from textwrap.wrap(
            line, WIDTH, subsequent_indent=indent + "  ", break_on_hyphens=False
        )
    else:
        yield line


def units_per_hour(unit: str | None) -> float | None:
    """The factor that turns a rate into one per hour, if the model has a unit."""
    return 3600 / SECONDS_IN[unit] if unit is not None and unit in SECONDS_IN else None


class ModelWriter:
    """Spells one model's times, and keeps its long distributions for the end of the file."""

    def __init__(self, unit: str | None, period: FittedPeriod, stations: int) -> None:
        self.unit = unit
        self.period = period
        self.stations = stations
        self.parameters: dict[str, str] = {}
        self.variables: dict[str, tuple[str, str]] = {}  # each one's first value, and a remark
        self._controls: list[str] = []

    def variable(self, name: str, value: str, remark: str) -> str:
        """Adds one, and gives its name, which has a number if another has taken it."""
        numbered = (f"{name}_{count}" for count in itertools.count(2))
        name = next(own for own in itertools.chain([name], numbered) if own not in self.variables)
        self.variables[name] = value, remark
        return name

    def control(self, keys: Mapping[str, str], assign: Mapping[str, str], remark: str) -> None:
        """Adds one. `keys` say when it fires."""
        lines = [line for key, value in keys.items() for line in entry(2, key, value)]
        lines += ["    assign:", *(line for pair in assign.items() for line in entry(3, *pair))]
        self._controls += [f"  {comment(remark)}", f"  - {lines[0].lstrip()}", *lines[1:]]

    def sections(self) -> Iterator[tuple[str, Iterable[str]]]:
        """The variables and controls that were added, by their top-level key."""
        for name, (value, remark) in self.variables.items():
            yield "variables", entry(1, name, value, remark)
        yield "controls", self._controls

    def time(self, value: float) -> str:
        """A length of time, in days, hours or minutes if it is a whole number of them."""
        seconds = round(value * SECONDS_IN[self.unit], 6) if self.unit else 0.0
        for word, size in (("day", 86400), ("hour", 3600), ("minute", 60)):
            if seconds and not seconds % size:
                return word if seconds == size else f"{seconds / size:.0f} * {word}"
        return number(value, 9)

    def timetable(self, values: list[float], opens: float = 0.0) -> str:
        """One value for each interval of the period or of a day, and 0 until it `opens`."""
        period = self.period
        if opens:
            starts = [0.0, opens, *(period.every * index for index in range(1, len(values)))]
            return f"timetable({numbers([0, *values])}, at={numbers(starts, 9)})"
        repeat = ""
        if period.days:
            is_weekly = period.week and len(values) == len(period.labels)
            repeat = ", repeat=7 * day" if is_weekly else ", repeat=day"
        return f"timetable({numbers(values)}, every={self.time(period.every)}{repeat})"

    def parameter(self, words: Iterable[str], value: str) -> str:
        """The name, made of these words, under which a long value goes to the end of the file."""
        name = re.sub(r"[^a-z0-9]+", "_", "_".join(words).lower()).strip("_")[:60]
        while self.parameters.setdefault(name, value) != value:
            name += "_"
        return name

    def short(self, words: Iterable[str], value: str) -> str:
        """The value itself or, if it is long, its name as a `parameter`."""
        return self.parameter(words, value) if len(value) > LONGEST_IN_PLACE else value

    def distribution(
        self, depth: int, key: str, found: TimeFit | PatienceFit, *owners: str
    ) -> Iterator[str]:
        """The lines of a key that holds a fitted distribution."""
        value = self.short([key, "times", *owners[self.stations <= 1 :]], found.expression)
        if isinstance(found, TimeFit):
            remark = (
                f"{found.count:,} times, with mean {number(found.mean, 4)} and sd "
                f"{number(found.sd, 4)}"
            )
        else:
            remark = f"{found.abandoned:,} of {found.count:,} gave up"
        yield from entry(depth, key, value, remark)
