"""What a fit says: how the model compares with the log, and how each part of it was found."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from sojourn.errors import plain, shorten
from sojourn.model.keys import SYSTEM
from sojourn.render import charts
from sojourn.render.charts import Chart, axis
from sojourn.render.page import (
    Block,
    BriefBlock,
    Facts,
    Gallery,
    Heading,
    Section,
    Tile,
    View,
    sections_of,
)
from sojourn.render.phrases import counted, in_full, level, phrase
from sojourn.render.time_axis import TimeAxis
from sojourn.statistics.digits import exact_figure
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.studies.common.page import FILE, StudyPage, as_words
from sojourn.studies.fit import tables
from sojourn.studies.fit.checking.record import Compared
from sojourn.studies.fit.record import Fit
from sojourn.studies.fit.stations.record import PatienceFit
from sojourn.studies.fit.stored import as_numbers
from sojourn.studies.fit.tables import FittedTime
from sojourn.studies.fit.times.record import TimeFit

LONGEST_IN_WORDS = 70  # characters of a distribution; the model has it in full
MOST_TILES = 4
_TILED = "arrivals", "wait", "abandon_fraction", "drop_fraction", "response"


class _Interval(NamedTuple):
    start: float
    end: float
    label: str


class FitPage(StudyPage[Fit]):
    """The terminal ends with the comparison, where the eye rests. The report opens with it."""

    kind = "Fit report"

    def __init__(self, record: Fit) -> None:
        super().__init__(record)
        self.title = record.log
        self.times = list(tables.fitted_times(record))
        waits = (record.comparison.get(Address(name, "wait")) for name in record.stations)
        self.longest_wait = max(filter(None, waits), key=lambda wait: wait.log, default=None)

    def brief(self) -> Iterator[BriefBlock]:
        fit = self.record
        yield Heading(fit.log, list(self._about_the_log()))
        yield from tables.left_out(fit)
        yield tables.arrivals(fit)
        yield from tables.distributions(fit)
        for time in self.times if len(fit.stations) <= tables.MOST_DETAILED else ():
            if time.owner in fit.stations and time.kind != "pause" and time.found.candidates[1:]:
                yield tables.best_candidates(time)
        yield from tables.stations(fit)
        yield from self._priorities()
        yield from tables.intervals(fit)
        yield from tables.comparison(fit)
        yield from self.note_lines()

    def _about_the_log(self) -> Iterator[str]:
        fit, period = self.record, self.record.period
        unit = f" {fit.time_unit}" if fit.time_unit else ""
        if period.days:
            span = f"the average of {period.days:,} days"
        else:
            span = f"one stretch of {plain(period.closes - period.opens, 4)}{unit}"
        used = f"{fit.rows_used:,} of {fit.rows:,} rows, as {span}."
        yield f"{used} Times are in{unit}." if unit else used
        yield "Columns: " + ", ".join(
            role if role == name else f"{role} = {name or 'the only one'}"
            for role, name in fit.columns.items()
        )
        if outcomes := list(fit.outcomes.items())[:8]:
            yield "Outcomes: " + ", ".join(f"{name} {count:,}" for name, count in outcomes)

    def _priorities(self) -> Iterator[str]:
        if ranked := sorted(self.record.priorities.items(), key=lambda pair: pair[1]):
            levels = ", ".join(f"{name} {priority}" for name, priority in ranked)
            yield f"Priorities, from who passed whom in the queue (smaller goes first): {levels}"

    def answer(self) -> str:
        figures = self.record.comparison
        compared = self.longest_wait or figures.get(Address(SYSTEM, "response"))
        if (compared := compared or next(iter(figures.values()), None)) is None:
            return "A model was fitted to the log, but it could not be compared with it."
        address = compared.address
        model = self.units.in_words(compared.simulated, address.unit)
        log = self.units.in_words(Estimate(compared.log), address.unit)
        return f"The fitted model puts {phrase(address)} at {model}. In the log it is {log}."

    def findings(self) -> Iterator[str]:
        fit = self.record
        days = f", as the average of {counted(fit.period.days, 'day')}" if fit.period.days else ""
        used = "all" if fit.rows_used == fit.rows else f"{fit.rows_used:,}"
        yield f"The model rests on {used} of the log's {counted(fit.rows, 'row')}{days}."
        if self.longest_wait and len(fit.stations) > 1:
            yield f"The log's longest waits are at {self.longest_wait.address.subject}."
        for time in self.times[:3]:
            yield f"{time.title}: {_in_words(time.found)}."

    def tiles(self) -> list[Tile]:
        subjects = SYSTEM, self.longest_wait and self.longest_wait.address.subject
        return [
            Tile(
                f"{tables.name_of(self.record, each.address).full}, in the model",
                self.units.amount(each.simulated, each.address.unit),
                f"log: {exact_figure(each.log, each.address.unit)}",
            )
            for each in self.record.comparison.values()
            if each.address.subject in subjects and each.address.name in _TILED
        ][:MOST_TILES]

    def sections(self) -> list[Section]:
        fit = self.record
        parts: dict[str, Iterable[Block]] = {
            "Model and log": self._comparison(),
            "Distributions": self._distributions(),
            "Over time": self._over_time(),
            "The log": self._log(),
        }
        facts = [("Log", fit.log), ("Replications", f"{fit.replications or 0:,}")]
        run = {"seed": fit.seed, "replications": fit.replications}
        command = [] if fit.options is None else ["fit", fit.log, *as_words(fit.options | run)]
        models = {FILE: ("The fitted model", fit.stored_model.data)}
        return [*sections_of(parts), self.repeating(facts, command, models)]

    def _comparison(self) -> Iterator[Block]:
        if self.record.comparison:
            yield (
                "The model was simulated, and its figures have "
                f"{level(self.record.confidence or 0)} confidence intervals. The log is a sample "
                "too, so its figures may lie outside them even if the model is right."
            )
            yield from tables.comparison(self.record)

    def _distributions(self) -> Iterator[Block]:
        if self.times:
            yield (
                "Where a distribution fits, its line follows the bars, and the dots lie along the "
                "diagonal."
            )
            yield Gallery("Show", list(map(self._plots, self.times)))
            yield from tables.distributions(self.record)
            yield tables.all_candidates(self.times)

    def _plots(self, time: FittedTime) -> View:
        found, plots = time.found, time.found.plots
        middles = charts.short([(low + high) / 2 for low, high in pairwise(plots.edges)])
        shares = [
            charts.bars("Log", middles, as_numbers(plots.observed_shares), charts.SKY),
            charts.line("Fitted", middles, as_numbers(plots.fitted_shares), charts.INK),
        ]
        observed, fitted = as_numbers(plots.observed_quantiles), as_numbers(plots.fitted_quantiles)
        reach = charts.short([0, max(filter(None, [*observed, *fitted]), default=1)])
        diagonal = charts.line("A perfect fit", reach, reach, charts.GREY, dash="dash", width=1)
        dots = charts.dots("Log", charts.short(fitted), observed, size=6)

        def timed(words: str) -> dict[str, object]:
            return axis(self.units.heading(words, "time"))

        histogram = Chart(
            f"{time.title}: histogram",
            shares,
            {"xaxis": timed("Time"), "yaxis": axis("Share of jobs", True), "height": 320},
        )
        axes = {"xaxis": timed("Fitted quantiles"), "yaxis": timed("The log's quantiles")}
        quantiles = Chart(
            f"{time.title}: Q-Q plot",
            [diagonal | {"hoverinfo": "skip"}, dots],
            {**axes, "showlegend": False, "height": 320},
        )
        remark = f"From {counted(found.count, 'value')}: {_in_words(found)}."
        if time.kind == "patience":
            remark += (
                " The log's side allows for jobs that were served before their patience ran out."
            )
        return View(time.title, [histogram, quantiles], remark)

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
        columns = fit.columns.items()
        yield Facts([(f"Column for {role}", name or "the only one") for role, name in columns])
        yield from tables.left_out(fit)
        yield tables.arrivals(fit)
        yield from tables.stations(fit)
        yield from self._priorities()


def _in_words(found: TimeFit | PatienceFit) -> str:
    if found.family == "empirical":
        return "the log's own values" + ", because no candidate fits" * bool(found.candidates)
    return shorten(found.expression, LONGEST_IN_WORDS)


page = FitPage
