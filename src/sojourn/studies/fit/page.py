"""What a fit says: how the model compares with the log, and how each part of it was found."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from sojourn.errors import listing, plain
from sojourn.model.keys import SYSTEM
from sojourn.render import charts
from sojourn.render.charts import Chart, axis
from sojourn.render.page import (
    Block,
    BriefBlock,
    Gallery,
    Heading,
    Section,
    Tile,
    View,
    sections_of,
)
from sojourn.render.phrases import counted, in_full, phrase
from sojourn.render.time_axis import TimeAxis
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.studies.common.page import FILE, StudyPage, as_words
from sojourn.studies.fit import tables
from sojourn.studies.fit.checking import tables as checking
from sojourn.studies.fit.checking.record import Compared
from sojourn.studies.fit.demand import tables as demand
from sojourn.studies.fit.process import tables as process
from sojourn.studies.fit.record import Fit
from sojourn.studies.fit.stations import tables as stations
from sojourn.studies.fit.times import tables as times
from sojourn.studies.fit.wording import summed_up

REFITTED = "refitted.yaml"
MOST_STATIONS, BUSIEST = 6, 4  # with more, the terminal describes only the busiest
MOST_TILES = 4
MOST_LINES = 6  # on what is missing. The report's table has all
_TILED = "arrivals", "wait", "abandon_fraction", "drop_fraction", "response"


class _Interval(NamedTuple):
    start: float
    end: float
    label: str


class FitPage(StudyPage[Fit]):
    """Every view opens with the verdict."""

    kind = "Fit report"

    def __init__(self, record: Fit) -> None:
        super().__init__(record)
        self.title = record.log
        self.main_station = next(iter(checking.main_stations(record)), None)

    def brief(self) -> Iterator[BriefBlock]:
        fit = self.record
        yield Heading(fit.verdict.headline)
        yield "\n".join(fit.verdict.lacks()[:MOST_LINES])
        yield from checking.brief(fit)
        yield Heading(fit.log, list(self._about_the_log()))
        yield from tables.left_out(fit)
        yield from demand.brief(fit)
        detailed = fit
        if len(fit.stations) > MOST_STATIONS:
            ranked = sorted(fit.stations.items(), key=lambda own: -sum(own[1].outcomes.values()))
            yield f"The {BUSIEST} busiest of the {len(ranked)} stations:"
            detailed = replace(fit, stations=dict(ranked[:BUSIEST]))
        yield from chain(times.brief(detailed), stations.brief(detailed), process.brief(fit))
        yield from (f"Note: {note}" for note in summed_up(fit.notes))

    def warnings(self) -> list[str]:
        return summed_up(note for note in self.record.notes if note.is_warning)

    def remarks(self) -> list[str]:
        return summed_up(note for note in self.record.notes if note.kind == "remark")

    def method_notes(self) -> list[str]:
        return summed_up(note for note in self.record.notes if note.kind == "method")

    def _about_the_log(self) -> Iterator[str]:
        fit, period = self.record, self.record.period
        unit = f" {fit.time_unit}" if fit.time_unit else ""
        if period.days:
            span = f"over {period.days:,} days"
        else:
            span = f"in one stretch of {plain(period.closes - period.opens, 4)}{unit}"
        used = f"{fit.rows_used:,} of {fit.rows:,} rows, {span}."
        yield f"{used} Times are in{unit}." if unit else used
        yield "Columns: " + ", ".join(
            role if role == name else f"{role} = {name or 'the only one'}"
            for role, name in fit.columns.items()
        )
        if attributes := [own.header for own in fit.column_uses if own.role == "attribute"]:
            yield f"Attributes of jobs: {listing(attributes)}"
        # Times come first, since one that is not used is the likeliest to matter.
        unused = [own for own in fit.column_uses if own.role is None and own.header]
        unused.sort(key=lambda own: not any(word in own.remark for word in ("moment", "time")))
        if unused:
            yield f"Not used: {listing(own.header for own in unused)}"
        if outcomes := list(fit.outcomes.items())[:8]:
            yield "Outcomes: " + ", ".join(f"{name} {count:,}" for name, count in outcomes)

    def answer(self) -> str:
        return self.record.verdict.headline

    def findings(self) -> Iterator[str]:
        fit, ranges = self.record, checking.ranges_of(self.record)
        yield from fit.verdict.lacks()[:MOST_LINES]
        leading = Address(SYSTEM, "response"), Address(self.main_station or "", "wait")
        for own in filter(None, map(fit.comparison.get, leading)):
            address, found = own.address, ranges.get(own.address, own.simulated)
            figures = own.log, found.value or 0.0, found.low or 0.0, found.high or 0.0
            log, model, low, high = self.units.alike(address.unit, *figures)
            text = f"The fitted model puts {phrase(address)} at {model}. In the log it is {log}."
            luck = f" Allowing for the log's luck, the true figure is from {low} to {high}."
            if found.value is not None:
                yield text + luck * (address in ranges and fit.verdict.outcome != "unfit")
        days = f", over {counted(fit.period.days, 'day')}" if fit.period.days else ""
        used = "all" if fit.rows_used == fit.rows else f"{fit.rows_used:,}"
        yield f"The model rests on {used} of the log's {counted(fit.rows, 'row')}{days}."

    def tiles(self) -> list[Tile]:
        tiles = []
        for own in self.record.comparison.values():
            address, value = own.address, own.simulated.value
            is_shown = address.subject in (SYSTEM, self.main_station) and address.name in _TILED
            if is_shown and value is not None:
                model, log = self.units.alike(address.unit, value, own.log)
                name = checking.name_of(self.record, address).full
                tiles.append(Tile(f"{name}, in the model", model, f"log: {log}"))
        return tiles[:MOST_TILES]

    def sections(self) -> list[Section]:
        fit = self.record
        parts: dict[str, Iterable[Block]] = {
            "Verdict": checking.verdict_report(fit),
            "Model and log": checking.comparison_report(fit),
            "Arrivals": demand.report(fit),
            "Distributions": times.report(fit),
            "Stations": stations.report(fit),
            "Process": process.report(fit),
            "Over time": self._over_time(),
            "The log": self._log(),
        }
        facts = [("Log", fit.log), ("Replications", f"{fit.replications or 0:,}")]
        models = {FILE: ("The fitted model", fit.stored_model.data)}
        return [*sections_of(parts), self.repeating(facts, self._command(), models)]

    def _command(self) -> list[str]:
        """It names its own model file, since the usual one may be the user's, or edited by now."""
        fit = self.record
        if fit.options is None:
            return []
        log = fit.log_file or fit.log
        more = {"seed": fit.seed, "replications": fit.replications, "output": REFITTED}
        return ["fit", "./" * log.startswith("-") + log, *as_words(fit.options | more)]

    def _over_time(self) -> Iterator[Block]:
        fit, groups = self.record, defaultdict[str, list[Chart]](list)
        for address, series in fit.by_interval.items() if fit.period.labels[1:] else ():
            groups[address.subject].append(self._by_interval(address, series))
        if groups:
            every = self.units.span(fit.period.every)
            yield f"In intervals of {every}. The band is the model's confidence interval."
            yield Gallery("Show", [View(subject, own) for subject, own in groups.items()])
            yield from tables.intervals(fit)

    def _by_interval(self, address: Address, series: list[Compared | None]) -> Chart:
        period = self.record.period
        intervals = [
            _Interval(index * period.every, (index + 1) * period.every, label)
            for index, label in enumerate(period.labels)
        ]
        time = TimeAxis.of(intervals, self.units)
        series = [*series, *[None] * len(intervals)][: len(intervals)]
        simulated = [each.simulated if each else Estimate(None) for each in series]
        band, middle = charts.banded("Model", time.middles, simulated)
        values = [each.log if each else None for each in series]
        logged = charts.dots("Log", time.middles, values, charts.RED, symbol="diamond")
        return Chart(
            self.units.heading(in_full(address), address.unit),
            [band, time.traced(middle), time.traced(logged)],
            {"xaxis": time.axis, "yaxis": axis(is_share=address.unit == "share", from_zero=True)},
        )

    def _log(self) -> Iterator[Block]:
        fit = self.record
        yield from tables.columns(fit)
        yield from tables.left_out(fit)


page = FitPage
