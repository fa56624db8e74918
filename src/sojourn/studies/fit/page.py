"""The report of a fit: how the model compares with the log, and how each distribution was chosen."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from sojourn.errors import shorten
from sojourn.render import charts
from sojourn.render.charts import Chart, axis
from sojourn.render.page import Block, Cell, Facts, Gallery, Page, Section, Table, Tile, View
from sojourn.render.time_axis import TimeAxis
from sojourn.render.words import Units, counted, in_full, level, phrase, unit_kind
from sojourn.statistics.digits import exact_figure, figure
from sojourn.studies.common.old_reader import NO_FIGURE, Figure, split_address
from sojourn.studies.common.repeating import FILE, as_words, repeating
from sojourn.studies.fit.old_reader import Compared, Fitted, SavedFit
from sojourn.studies.run.old_reader import Interval

LONGEST_SHOWN = 70  # characters of a distribution; the model has it in full
MOST_TILES = 4


def fit_page(fit: SavedFit) -> Page:
    report = _Report(fit)
    parts = {
        "Model and log": report.comparison(),
        "Distributions": report.distributions(),
        "Over time": report.over_time(),
        "The log": report.log(),
    }
    sections = [Section(title, blocks) for title, own in parts.items() if (blocks := list(own))]
    facts = [("Log", fit.log), ("Replications", f"{fit.replications or 0:,}")]
    run = {"seed": fit.seed, "replications": fit.replications}
    command = [] if fit.options is None else ["fit", fit.log, *as_words(fit.options | run)]
    sections.append(repeating(fit, facts, command, models={FILE: ("The fitted model", fit.model)}))
    return Page(
        "Fit report",
        fit.log,
        report.answer(),
        list(report.findings()),
        sections,
        report.tiles(),
        fit.notes,
    )


def _chosen(fitted: Fitted) -> str:
    if fitted.family == "empirical":
        return "the log's own values" + ", because no candidate fits" * bool(fitted.candidates)
    return shorten(fitted.expression, LONGEST_SHOWN)


class _Report:
    def __init__(self, fit: SavedFit) -> None:
        self.fit = fit
        self.units = Units(fit.time_unit)
        waits = {
            name: own.log for name in fit.stations if (own := fit.comparison.get(f"{name}.wait"))
        }
        self.worst = max(waits, key=waits.__getitem__, default=None)
        self.fitted: list[tuple[str, Fitted]] = []
        for name, station in fit.stations.items():
            owners = [
                (name, station),
                *((f"{name}[{each}]", own) for each, own in station.per_class.items()),
            ]
            for owner, times in owners:
                pairs = (
                    (f"Service time at {owner}", times.service),
                    (f"Patience at {owner}", times.patience),
                )
                self.fitted += [(what, own) for what, own in pairs if own]
            self.fitted += [
                (f"Pause after a job at {name}", own)
                for own in [station.staffing.unavailable]
                if own
            ]
        self.fitted += [
            (f"Gaps between arrivals at {name}", s.gaps)
            for name, s in fit.sources.items()
            if s.gaps
        ]

    def answer(self) -> str:
        fit = self.fit
        address = next(
            (
                a
                for a in (f"{self.worst}.wait", "system.response", *fit.comparison)
                if a in fit.comparison
            ),
            None,
        )
        if address is None:
            return "A model was fitted to the log, but it could not be compared with it."
        compared, metric = fit.comparison[address], split_address(address)[1]
        model, log = (
            self.units.in_words(each, metric)
            for each in (compared.simulated, Figure(value=compared.log))
        )
        return f"The fitted model puts {phrase(address)} at {model}. In the log it is {log}."

    def findings(self) -> Iterator[str]:
        fit = self.fit
        days = f", as the average of {counted(fit.period.days, 'day')}" if fit.period.days else ""
        used = "all" if fit.rows_used == fit.rows else f"{fit.rows_used:,}"
        yield f"The model rests on {used} of the log's {counted(fit.rows, 'row')}{days}."
        if self.worst is not None and len(fit.stations) > 1:
            yield f"The log's longest waits are at {self.worst}."
        for what, fitted in self.fitted[:3]:
            yield f"{what}: {_chosen(fitted)}."

    def tiles(self) -> list[Tile]:
        own = [
            (a, c)
            for a, c in self.fit.comparison.items()
            if split_address(a)[0] in (self.worst, "system")
        ]
        wanted = "arrivals", "wait", "abandon_fraction", "drop_fraction", "response"
        return [
            Tile(
                f"{self._name(address)}, in the model",
                self.units.amount(each.simulated, metric),
                f"log: {self._logged(each, metric)}",
            )
            for address, each in own
            if (metric := split_address(address)[1]) in wanted
        ][:MOST_TILES]

    def _name(self, address: str) -> str:
        return in_full(address) + " in a day" * (
            address.endswith(".arrivals") and bool(self.fit.period.days)
        )

    def _logged(self, compared: Compared, metric: str) -> str:
        return exact_figure(compared.log, unit_kind(metric))

    def comparison(self) -> Iterator[Block]:
        fit, rows = self.fit, list[list[Cell | str]]()
        for address, compared in fit.comparison.items():
            metric, simulated = (
                split_address(address)[1],
                compared.simulated.model_copy(update={"exact": None}),
            )
            gap = (
                f"{simulated.value / compared.log - 1:+.0%}"
                if compared.log > 1e-100 and simulated.value is not None
                else ""
            )
            heading = self.units.heading(metric, self._name(address))
            gap = "0%" if gap in ("+0%", "-0%") else gap.replace("-", "−")
            rows.append(
                [heading, self._logged(compared, metric), self.units.cell(simulated, metric), gap]
            )
        if rows:
            yield (
                f"The model was simulated, and its figures have {level(fit.confidence or 0)} confidence intervals. The "
                "log is a sample too, so its figures may lie outside them even if the model is right."
            )
            yield Table(
                "The same figures from both", ["Metric", "Log", "Model", "Model against log"], rows
            )

    def distributions(self) -> Iterator[Block]:
        if not self.fitted:
            return
        yield "Where a distribution fits, its line follows the bars, and the dots lie along the diagonal."
        yield Gallery("Show", [self._view(what, fitted) for what, fitted in self.fitted])
        rows = [
            [
                what,
                shorten(each.expression, LONGEST_SHOWN)
                + " (chosen)" * (each.expression in fitted.expression),
                "" if each.bic is None else f"+{figure(each.bic, 0)}" if each.bic else "best",
                "" if each.distance is None else f"{each.distance:.3f}",
                "yes" if each.fits else "no",
            ]
            for what, fitted in self.fitted
            for each in fitted.candidates
        ]
        headers = ["Time", "Candidate", "BIC above the best", "Largest gap in probability", "Fits"]
        yield Table("Every candidate", headers, rows, left=2, folded=True)

    def _view(self, what: str, fitted: Fitted) -> View:
        plots, unit = fitted.plots, f" ({self.fit.time_unit})" if self.fit.time_unit else ""
        middles = charts.short([(low + high) / 2 for low, high in pairwise(plots.edges)])
        histogram = [
            charts.bars("Log", middles, plots.observed_shares, charts.SKY),
            charts.line("Fitted", middles, plots.fitted_shares, charts.INK),
        ]
        reach = charts.short(
            [0, max(filter(None, [*plots.observed_quantiles, *plots.fitted_quantiles]), default=1)]
        )
        quantiles = [
            charts.line("A perfect fit", reach, reach, charts.GREY, dash="dash", width=1)
            | {"hoverinfo": "skip"},
            charts.dots(
                "Log", charts.short(plots.fitted_quantiles), plots.observed_quantiles, size=6
            ),
        ]
        made = [
            Chart(
                f"{what}: histogram",
                histogram,
                {"xaxis": axis(f"Time{unit}"), "yaxis": axis("Share of jobs", True), "height": 320},
            ),
            Chart(
                f"{what}: Q-Q plot",
                quantiles,
                {
                    "xaxis": axis(f"Fitted quantiles{unit}"),
                    "yaxis": axis(f"The log's quantiles{unit}"),
                    "showlegend": False,
                    "height": 320,
                },
            ),
        ]
        remark = f"From {counted(fitted.count, 'value')}: {_chosen(fitted)}."
        if what.startswith("Patience"):
            remark += (
                " The log's side allows for jobs that were served before their patience ran out."
            )
        return View(what, made, remark)

    def over_time(self) -> Iterator[Block]:
        period, groups = self.fit.period, defaultdict[str, list[Chart]](list)
        intervals = [
            Interval.model_construct(
                start=index * period.every, end=(index + 1) * period.every, label=text
            )
            for index, text in enumerate(period.labels)
        ]
        for address, series in self.fit.by_interval.items() if intervals[1:] else ():
            subject, metric = split_address(address)
            time, own = (
                TimeAxis.of(intervals, self.units),
                [*series, *[None] * len(intervals)][: len(intervals)],
            )
            band, middle = charts.banded(
                "Model", time.middles, [each.simulated if each else NO_FIGURE for each in own]
            )
            logged = charts.dots(
                "Log",
                time.middles,
                [each.log if each else None for each in own],
                charts.RED,
                symbol="diamond",
            )
            layout = {
                "xaxis": time.axis,
                "yaxis": axis(is_share=unit_kind(metric) == "share", from_zero=True),
            }
            groups[subject].append(
                Chart(
                    self.units.heading(metric, in_full(address)),
                    [band, time.traced(middle), time.traced(logged)],
                    layout,
                )
            )
        if groups:
            yield f"In intervals of {self.units.span(period.every)}. The band is the model's confidence interval."
            yield Gallery("Show", [View(subject, own) for subject, own in groups.items()])

    def log(self) -> Iterator[Block]:
        fit = self.fit
        facts = [
            (f"Column for {role}", name or "the only one") for role, name in fit.columns.items()
        ]
        for name, station in fit.stations.items():
            counts = sorted({count for count in station.staffing.servers if count is not None})
            servers = (
                " to ".join(figure(count) for count in dict.fromkeys(counts[:1] + counts[-1:]))
                or "unlimited"
            )
            facts.append((f"Servers at {name}", f"{servers} (from: {station.staffing.basis})"))
        yield Facts(facts)
        rows = [[entry.reason, f"{entry.rows:,}", f"{entry.first_line}"] for entry in fit.left_out]
        yield Table("Rows left out", ["Why", "Rows", "First on line"], rows)
