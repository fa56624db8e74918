"""The fitted model as a file to read and edit, with a comment on where each figure came from."""

from __future__ import annotations

import json
import math
import re
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from sojourn.errors import printable
from sojourn.io.tables.options import SECONDS_IN
from sojourn.model.keys import EXIT
from sojourn.studies.fit.parts.rounding import call, number, numbers
from sojourn.studies.fit.record import Fit, PatienceFit, RoutingFit, SourceFit, StationFit, TimeFit

WIDTH = 110
LONGEST_IN_PLACE = 100


def model_text(fit: Fit, classes: list[str], warmup: float, replications: int) -> str:
    """The file's text. `classes` are those that the log has visits of."""
    return "\n".join(_Writer(fit).lines(classes, warmup, replications)) + "\n"


def _name(text: str) -> str:
    is_special = text.casefold() in ("null", "true", "false")
    if re.fullmatch(r"[^\W\d]([\w .]*\w)?", text) and not is_special:
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(letter if letter.isprintable() else f"\\U{ord(letter):08x}" for letter in quoted)


def _comment(text: str) -> str:
    return "# " + "".join(letter if letter.isprintable() else " " for letter in printable(text))


def _choice(shares: Mapping[str, float]) -> str:
    if len(shares) == 1:
        return _name(next(iter(shares)))
    return _group({_name(name): number(share, 9) for name, share in shares.items()})


def _group(entries: Mapping[Any, str]) -> str:
    return "{" + ", ".join(f"{key}: {value}" for key, value in entries.items()) + "}"


def _entry(depth: int, key: str, value: str, remark: str = "") -> Iterator[str]:
    indent = "  " * depth
    line = f"{indent}{key}: {value}"
    if len(line) + len(remark) + 4 <= WIDTH:
        yield f"{line}  {_comment(remark)}" if remark else line
        return
    if remark:
        yield indent + _comment(remark)
    # Only an expression may be folded: a break inside a quoted name could change it.
    if value[0].isalpha() and "(" in value:
        yield from textwrap.wrap(
            line, WIDTH, subsequent_indent=indent + "  ", break_on_hyphens=False
        )
    else:
        yield line


def units_per_hour(unit: str | None) -> float | None:
    """The factor that turns a rate into one per hour, if the model has a unit."""
    return 3600 / SECONDS_IN[unit] if unit is not None and unit in SECONDS_IN else None


class _Writer:
    def __init__(self, fit: Fit) -> None:
        self.fit = fit
        self.period = fit.period
        self.parameters: dict[str, str] = {}

    def lines(self, classes: list[str], warmup: float, replications: int) -> Iterator[str]:
        fit, period = self.fit, self.period
        yield _comment(
            f"Fitted by `sojourn fit` to {fit.rows_used:,} of the {fit.rows:,} rows of {fit.log}."
        )
        if period.days:
            yield _comment(f"Time 0 is midnight, and the day is the average of {period.days:,}.")
        yield from ("format: 1", f"name: {_name(f'Fitted to {fit.log}')}")
        if fit.time_unit:
            yield f"time_unit: {fit.time_unit}"
        if classes:
            remark = "  # priorities are from who passed whom in the queue" * bool(fit.priorities)
            yield from ("", f"classes:{remark}")
            for name in classes:
                keys = {"priority": str(fit.priorities[name])} if fit.priorities else {}
                yield f"  {_name(name)}: {_group(keys)}"
        yield from ("", "sources:")
        for source in fit.sources.values():
            yield from self.source(source)
        if fit.stations:
            yield from ("", "stations:")
            for station in fit.stations.values():
                yield from self.station(station)
        else:
            yield (
                "    # The log has arrivals only. "
                "To serve them, remove the # from the next five lines, and edit."
            )
            yield from ("#    to: Service", "#stations:", "#  Service:", "#    servers: 1")
            yield (
                f"#    service: {call('exponential', mean=float(f'{0.5 / max(source.rates):.1g}'))}"
            )
        yield from ("", "run:")
        if period.clock:
            yield f'  clock: "{period.clock}"'
        if period.days:
            if warmup:
                yield from _entry(
                    1, "warmup", self.time(warmup), "jobs are carried over from the day before"
                )
            yield f"  until: {self.time(warmup + period.closes)}"
        else:
            yield f"  until: {self.time(period.closes)}"
        yield f"  replications: {replications}"
        if self.parameters:
            yield from (
                "",
                "parameters:  # the log's own times, or the means of equal slices of them",
            )
            for name, value in self.parameters.items():
                yield from _entry(1, name, value)

    def time(self, value: float) -> str:
        seconds = round(value * SECONDS_IN[self.fit.time_unit], 6) if self.fit.time_unit else 0.0
        for word, size in (("day", 86400), ("hour", 3600), ("minute", 60)):
            if seconds and not seconds % size:
                return word if seconds == size else f"{seconds / size:.0f} * {word}"
        return number(value, 9)

    def timetable(self, values: list[float], opens: float = 0.0) -> str:
        period = self.period
        if opens:
            starts = [0.0, opens, *(period.every * index for index in range(1, len(values)))]
            return f"timetable({numbers([0, *values])}, at={numbers(starts, 9)})"
        return (
            f"timetable({numbers(values)}, "
            f"every={self.time(period.every)}{', repeat=day' if period.days else ''})"
        )

    def distribution(
        self, depth: int, key: str, found: TimeFit | PatienceFit, *owners: str
    ) -> Iterator[str]:
        value = found.expression
        if len(value) > LONGEST_IN_PLACE:
            words = [key, "times", *owners[len(self.fit.stations) <= 1 :]]
            name = re.sub(r"[^a-z0-9]+", "_", "_".join(words).lower()).strip("_")[:60]
            while name in self.parameters:
                name += "_"
            self.parameters[name], value = value, name
        if isinstance(found, TimeFit):
            remark = (
                f"{found.count:,} times, with mean {number(found.mean, 4)} and sd "
                f"{number(found.sd, 4)}"
            )
        else:
            remark = f"{found.abandoned:,} of {found.count:,} gave up"
        yield from _entry(depth, key, value, remark)

    def source(self, source: SourceFit) -> Iterator[str]:
        yield f"  {_name(source.name)}:"
        hour, period = units_per_hour(self.fit.time_unit), self.period
        per, remark = " / hour" if hour else "", f"{source.count:,} arrivals"
        factor = (hour or 1) / (sum(size * share for size, share in source.batches.items()) or 1)
        if not source.is_steady:
            rates = [rate * factor for rate in source.rates]
            yield from _entry(2, "rate", self.timetable(rates, period.opens) + per, remark)
        elif source.is_poisson or source.gaps is None:
            yield from _entry(2, "rate", number(source.rate * factor) + per, remark)
        else:
            yield from self.distribution(2, "interarrival", source.gaps, source.name)
        if source.batches:
            sizes = f"discrete({numbers(source.batches)}, {numbers(source.batches.values(), 9)})"
            yield from _entry(
                2,
                "batch",
                sizes if len(source.batches) > 1 else str(*source.batches),
                "arrivals that tie",
            )
        if source.is_steady and period.opens:
            yield f"    first: {number(period.opens, 9)}"
        if not period.days:
            yield f"    until: {self.time(period.closes)}"
        if source.classes:
            yield f"    class: {_choice(source.classes)}"
        if source.to:
            yield f"    to: {_name(source.to)}"

    def station(self, station: StationFit) -> Iterator[str]:
        yield f"  {_name(station.name)}:"
        staffing, first = station.staffing, station.staffing.servers[0]
        if staffing.servers[1:]:
            servers = self.timetable(staffing.servers)
        else:
            servers = "inf" if first == math.inf else number(first)
        yield from _entry(2, "servers", servers, staffing.basis)
        if station.service is None:
            yield "    service: 0"
        times = {
            "service": station.service,
            "patience": station.patience,
            "unavailable": staffing.unavailable,
        }
        for key, found in times.items():
            yield from self.distribution(2, key, found, station.name) if found else ()
        if station.capacity is not None:
            yield from _entry(
                2, "capacity", str(station.capacity), "jobs present when one was turned away"
            )
        if station.balk:
            chances = {length: number(share) for length, share in station.balk.items()}
            yield f"    balk: {_group(chances)}"
        yield from self.onward(2, station.onward, RoutingFit())
        lines = []
        for name, own in station.per_class.items():
            entries = list(self.onward(4, own.onward, station.onward))
            for key, found in {"patience": own.patience, "service": own.service}.items():
                entries[:0] = self.distribution(4, key, found, station.name, name) if found else ()
            lines += [f"      {_name(name)}:", *entries] if entries else []
        yield from ["    per_class:", *lines] if lines else []

    def onward(self, depth: int, own: RoutingFit, inherited: RoutingFit) -> Iterator[str]:
        for key, shares in vars(own).items():
            if shares and shares != (getattr(inherited, key) or {EXIT: 1.0}):
                yield from _entry(depth, key, _choice(shares))
