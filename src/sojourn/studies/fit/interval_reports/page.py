"""What the fit of an interval report says: its verdict, what was found, and what was assumed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sojourn.errors import listing
from sojourn.render import charts
from sojourn.render.charts import Chart, axis
from sojourn.render.page import (
    Block,
    BriefBlock,
    Entry,
    Gallery,
    Heading,
    Measured,
    Section,
    Table,
    Tile,
    View,
    sections_of,
)
from sojourn.render.time_axis import TimeAxis
from sojourn.statistics.digits import exact_figure, figure
from sojourn.studies.common.page import FILE, StudyPage, as_words
from sojourn.studies.fit import tables
from sojourn.studies.fit.interval_reports.record import QueueFit
from sojourn.studies.fit.record import Fit
from sojourn.studies.fit.wording import headers

MOST_ROWS = 48  # intervals, in the terminal
_FINDINGS = {"agrees": "agrees", "differs": "differs", "unsure": "can't tell"}


class _Span(NamedTuple):
    start: float
    end: float
    label: str


class IntervalReportPage(StudyPage[Fit]):
    """Every view opens with the verdict."""

    kind = "Fit report"

    def __init__(self, record: Fit) -> None:
        super().__init__(record)
        assert record.interval_report is not None
        self.title, self.found = record.log, record.interval_report

    def brief(self) -> Iterator[BriefBlock]:
        fit, queues = self.record, self.found.queues
        yield Heading(fit.verdict.headline, fit.verdict.lacks())
        yield from self._comparison()
        yield Heading(fit.log, [*self._columns(), *self.found.findings])
        yield from tables.left_out(fit)
        if len(queues) == 1 and len(fit.period.labels) <= MOST_ROWS:
            yield self._intervals(queues[0])
        yield self._days()
        yield "\n".join([*(f"Assumed: {own}" for own in self.found.assumed), *self.note_lines()])

    def answer(self) -> str:
        return self.record.verdict.headline

    def findings(self) -> list[str]:
        return [*self.record.verdict.lacks(), *self.found.findings]

    def remarks(self) -> list[str]:
        return [*(f"Assumed: {own}" for own in self.found.assumed), *super().remarks()]

    def tiles(self) -> list[Tile]:
        queues, period = self.found.queues, self.record.period
        calls = [sum(own) for own in zip(*(queue.calls for queue in queues), strict=False)]
        peak = max(calls, default=0.0)
        when = next(
            (label for label, own in zip(period.labels, calls, strict=False) if own == peak), ""
        )
        span = "a day" if period.closes <= 24 * 60 else "a week"
        return [
            Tile("Calls in the model", f"{sum(calls):,.0f} {span if period.days else 'in all'}"),
            Tile(f"Most calls in {self.units.span(period.every)}", f"{peak:,.0f}", when),
        ]

    def sections(self) -> list[Section]:
        fit, queues = self.record, self.found.queues
        views = [View(own.station, list(self._charts(own))) for own in queues]
        parts: dict[str, Iterable[Block]] = {
            "Model and report": self._comparison(),
            "Calls": [Gallery("Show", views), self._days(), *map(self._intervals, queues)],
            "The report": [*self._columns(), *tables.left_out(fit), *self.method_notes()],
        }
        run = {"seed": fit.seed, "replications": fit.replications}
        command = (
            []
            if fit.options is None
            else ["fit", fit.log_file or fit.log, *as_words(fit.options | run)]
        )
        models = {FILE: ("The fitted model", fit.stored_model.data)}
        return [*sections_of(parts), self.repeating([("Report", fit.log)], command, models)]

    def _columns(self) -> Iterator[str]:
        fit = self.record
        what = "A forecast" if self.found.is_forecast else "An interval report"
        every = self.units.span(fit.period.every)
        yield f"{what}, in intervals of {every}: {fit.rows_used:,} of {fit.rows:,} rows."
        yield "Columns: " + ", ".join(f"{role} = {name}" for role, name in fit.columns.items())
        if unused := [own.header for own in fit.column_uses if own.role is None]:
            yield f"Not used: {listing(unused)}"

    def _comparison(self) -> Iterator[Table]:
        fit = self.record
        findings = {own.address: _FINDINGS[own.finding] for own in fit.verdict.figures}
        rows: list[list[Entry]] = [
            [
                self.units.label(own.address),
                exact_figure(own.log, own.address.unit),
                Measured(own.simulated, own.address.unit),
                findings.get(own.address, ""),
            ]
            for own in fit.comparison.values()
        ]
        if rows:
            titles = headers("with its own calls and agents", "report", "model", "test")
            yield Table("The same figures from both", titles, rows)

    def _days(self) -> Table:
        """A row for each day of each queue."""
        period, rows = self.record.period, list[list[Entry]]()
        for queue in self.found.queues:
            days: dict[str, list[tuple[float, str]]] = {}
            for label, calls in zip(period.labels, queue.calls, strict=False):
                day, _, clock = label.rpartition(" ")
                days.setdefault(day, []).extend([(calls, clock)] * bool(calls))
            for day, own in days.items():
                if own:
                    peak, when = max(own, key=lambda pair: pair[0])
                    total = f"{sum(calls for calls, _ in own):,.0f}"
                    rows.append(
                        [queue.station, day, own[0][1], own[-1][1], total, figure(peak, 1), when]
                    )
        titles = headers("team", "day", "first interval", "last", "calls", "most", "at")
        return Table("Each day", titles, rows, left=2)

    def _intervals(self, queue: QueueFit) -> Table:
        columns = [
            self.record.period.labels,
            [figure(own, 1) for own in queue.calls],
            [f"{60 * own:,.0f}" for own in queue.handle_times] or [""] * len(queue.calls),
            [f"{own:,}" for own in queue.agents] or [""] * len(queue.calls),
        ]
        rows = [row for *row, calls in zip(*columns, queue.calls, strict=False) if calls]
        titles = headers("from", "calls", "handle time (s)", "agents")
        return Table(f"Each interval at {queue.station}", titles, rows, folded=True)

    def _charts(self, queue: QueueFit) -> Iterator[Chart]:
        period = self.record.period
        spans = [
            _Span(at * period.every, (at + 1) * period.every, label)
            for at, label in enumerate(period.labels)
        ]
        series: dict[str, Sequence[float | None]] = {
            f"Calls in each {self.units.span(period.every)}": queue.calls,
            "Mean handle time (s)": [
                60 * own if calls else None
                for own, calls in zip(queue.handle_times, queue.calls, strict=False)
            ],
            "Agents": queue.agents,
        }
        for title, values in series.items():
            if values and spans:
                time = TimeAxis.of(spans, self.units)
                line = time.traced(charts.line(title, time.middles, charts.short(values)))
                yield Chart(title, [line], {"xaxis": time.axis, "yaxis": axis(from_zero=True)})


page = IntervalReportPage
