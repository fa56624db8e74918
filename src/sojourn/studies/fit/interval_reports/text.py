"""The model of an interval report, as a file to read and edit."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Sequence

from sojourn.model.clock import start_keys
from sojourn.studies.fit.demand.record import FittedPeriod
from sojourn.studies.fit.interval_reports.record import QueueFit, ReportFit
from sojourn.studies.fit.times.rounding import number
from sojourn.studies.fit.writer import WIDTH, comment, entry, key_for

DAY = 1440  # minutes
REPLICATIONS = 200


def report_text(found: ReportFit, period: FittedPeriod, file: str) -> str:
    """`file` is the report's name."""
    return "\n".join(_Lines(found, period).all(file)) + "\n"


class _Lines:
    def __init__(self, found: ReportFit, period: FittedPeriod) -> None:
        self.found, self.period = found, period
        self.every = f"{number(period.every)} min"
        self.suffixes: dict[str, str] = {}
        for queue in found.queues:
            suffix = "_" + re.sub(r"[^a-z0-9]+", "_", queue.station.lower()).strip("_")[:40]
            while suffix in self.suffixes.values():
                suffix += "_"
            self.suffixes[queue.station] = suffix if found.queues[1:] else ""

    def all(self, file: str) -> Iterator[str]:
        found = self.found
        what = "forecast" if found.is_forecast else "interval report"
        remarks = [f"Fitted by `sojourn fit` to the {what} {file}.", *found.findings]
        for remark in (*remarks, *(f"Assumed: {each}" for each in found.assumed)):
            yield from map(comment, textwrap.wrap(remark, WIDTH - 2, subsequent_indent="  "))
        yield from ("format: 1", f"name: {key_for(f'Fitted to {file}')}", "time_unit: min")
        yield from ("job_word: call", "server_word: agent")
        yield from ("", "parameters:", "  demand: 1  # 1.1 is a tenth more calls in every interval")
        for queue in found.queues:
            yield from self._parameters(queue, self.suffixes[queue.station])
        yield from self._variation()
        yield from ("", "sources:")
        for queue in found.queues:
            yield from self._source(queue, self.suffixes[queue.station])
        yield from ("", "stations:")
        for queue in found.queues:
            yield from self._station(queue, self.suffixes[queue.station])
        yield from ("", "run:")
        start = start_keys(self.period.clock, found.first_day)
        yield from (f"  {key}: {value}" for key, value in start.items())
        if found.repeats:
            yield f"  warmup: {self._time(self.period.closes)}  # calls carry over midnight"
            yield f"  until: {self._time(2 * self.period.closes)}"
        yield from (f"  every: {self.every}", f"  replications: {REPLICATIONS}")

    @staticmethod
    def _time(minutes: float) -> str:
        for unit, size in (("day", DAY), ("h", 60)):
            if not minutes % size:
                return f"{minutes / size:.0f} {unit}"
        return f"{number(minutes, 9)} min"

    def _timetable(
        self, depth: int, key: str, values: Sequence[float], remark: str
    ) -> Iterator[str]:
        """Each day starts a line."""
        repeat = f", repeat={self._time(self.period.closes)}" * self.found.repeats
        per_day, indent = round(DAY / self.period.every), "  " * (depth + 1)
        if values[per_day:] and values[per_day:] == values[:-per_day]:
            values, repeat = values[:per_day], ", repeat=1 day"
        days = [
            ", ".join(number(value, 4) for value in values[start : start + per_day])
            for start in range(0, len(values), per_day)
        ]
        if len(days) == 1:
            yield from entry(
                depth, key, f"timetable([{days[0]}], every={self.every}{repeat})", remark
            )
            return
        yield from (f"{indent[2:]}{comment(remark)}", f"{indent[2:]}{key}: timetable([")
        for place, day in enumerate(days, 1):
            ending = "," if place < len(days) else "],"
            yield from textwrap.wrap(
                day + ending, WIDTH, initial_indent=indent, subsequent_indent=indent + "  "
            )
        yield f"{indent}every={self.every}{repeat})"

    def _parameters(self, queue: QueueFit, suffix: str) -> Iterator[str]:
        start = self.period.labels[0]
        remark = f"expected in each {self.every}, from {start}"
        yield from self._timetable(1, f"calls{suffix}", queue.calls, remark)
        key = f"handle_time{suffix}"
        if queue.handle_times:
            yield from self._timetable(1, key, queue.handle_times, "the mean, in minutes")
        else:
            yield from entry(1, key, f"{number(60 * queue.handle_time)} s", "the mean")

    def _factors(self, queue: QueueFit) -> Iterator[tuple[str, str, str]]:
        """Each random factor of its calls: its name, how long it lasts, and its distribution."""
        suffix = self.suffixes[queue.station]
        for name, every, sd in (
            ("busyness", "1 day", queue.day_sd),
            ("surge", self.every, queue.interval_sd),
        ):
            if sd:
                yield name + suffix, every, f"gamma(shape={number(sd**-2, 3)}, mean=1)"

    def _variation(self) -> Iterator[str]:
        factors = [own for queue in self.found.queues for own in self._factors(queue)]
        if not factors:
            return
        yield from ("", "variables:  # how busy a day is, and an interval within it")
        yield from (f"  {name}: 1" for name, _, _ in factors)
        yield from ("", "controls:")
        for name, every, drawn in factors:
            for when in ("when: true", f"every: {every}"):
                yield f'  - {{{when}, assign: {{{name}: "{drawn}"}}}}'

    def _source(self, queue: QueueFit, suffix: str) -> Iterator[str]:
        factors = [f"calls{suffix}", *(name for name, _, _ in self._factors(queue)), "demand"]
        yield f"  {key_for(queue.source)}:"
        yield f"    rate: {' * '.join(factors)} / ({self.every})"
        if not self.found.repeats:
            yield f"    until: {self._time(self.period.closes)}"
        yield f"    to: {key_for(queue.station)}"

    def _station(self, queue: QueueFit, suffix: str) -> Iterator[str]:
        yield f"  {key_for(queue.station)}:"
        if not queue.agents:
            remark = "not in the report; inf, so that nobody waits, until staffing replaces it"
            yield from entry(2, "servers", "inf", remark)
        elif len(set(queue.agents)) == 1:
            yield f"    servers: {queue.agents[0]}"
        else:
            agents = [*queue.agents[:-1], max(queue.agents[-1], not self.found.repeats)]
            yield from self._timetable(
                2,
                "servers",
                agents,
                "the report's mean agents, unless `sojourn staff` has replaced them",
            )
            if 0 in agents:
                yield from entry(2, "stay_until_empty", "true", "until nobody is waiting")
        mean, spread = f"handle_time{suffix}", queue.handle_spread
        service = f"lognormal(mean={mean}, sd={number(spread)} * {mean})" if spread else mean
        yield f"    service: {service}"
        if queue.patience:
            yield f"    patience: exponential(mean={number(60 * queue.patience, 4)} s)"
        if self.found.target_wait is not None:
            yield f"    target_wait: {number(60 * self.found.target_wait)} s"
