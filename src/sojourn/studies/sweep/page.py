"""The report of a sweep: a curve with a band for each metric."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

from sojourn.errors import listing
from sojourn.render import charts
from sojourn.render.charts import Chart, Trace, axis
from sojourn.render.page import Block, Cell, Gallery, Page, Section, Table, View
from sojourn.render.words import (
    ROUTINE_NOTES,
    Units,
    counted,
    in_full,
    is_number,
    leading,
    level,
    phrase,
    setting_text,
    unit_kind,
    value_text,
)
from sojourn.studies.common.bottleneck import busiest
from sojourn.studies.common.old_reader import NO_FIGURE, split_address
from sojourn.studies.common.repeating import FILE, as_words, repeating, varied
from sojourn.studies.sweep.old_reader import Point, SavedSweep

MOST_CURVES = 5  # in one chart
CHARTS_IN_A_VIEW = 12
MOST_VIEWS = 200
METRICS_IN_A_TABLE = 7
MOST_CELLS = 30_000
MOST_WARNINGS = 4


def sweep_page(sweep: SavedSweep) -> Page:
    report = _Report(sweep)
    counts = sorted({point.replications for point in sweep.points if point.replications})
    facts = [
        (
            "Replications",
            " to ".join(f"{n:,}" for n in dict.fromkeys(counts[:1] + counts[-1:]))
            + " at each point",
        )
    ]
    command = ["sweep", FILE, *as_words({"vary": varied(sweep.vary)})]
    if all(point.estimates.keys() <= set(sweep.metrics) for point in sweep.points):
        command += as_words({"metric": sweep.metrics})
    sections = [
        Section("Curves", list(report.curves())),
        Section("Every point", list(report.tables())),
        repeating(sweep, [*facts, ("Confidence", level(sweep.confidence))], command),
    ]
    words = report.answer(), list(report.findings())
    return Page("Sweep report", sweep.title, *words, sections, warnings=list(report.warnings()))


class _Report:
    def __init__(self, sweep: SavedSweep) -> None:
        self.sweep = sweep
        self.units = Units(sweep.time_unit, any(point.steady_state for point in sweep.points))
        # Along the bottom goes what makes the best curve: numbers, and the most of them.
        ranked = sorted(
            sweep.vary,
            key=lambda name: (not all(map(is_number, sweep.vary[name])), -len(sweep.vary[name])),
        )
        self.along = ranked[0]
        self.across = next(
            (name for name in ranked[1:] if 1 < len(sweep.vary[name]) <= MOST_CURVES), None
        )
        self.is_numeric = all(map(is_number, sweep.vary[self.along]))
        # The answer is told by a metric that the settings clearly move, if there is one.
        choices = (list(filter(test, sweep.metrics)) for test in (self._moves, self._has_value))
        self.lead = next(filter(None, map(leading, choices)), leading(sweep.metrics) or "")

    def _has_value(self, address: str) -> bool:
        found = (point.estimates.get(address) for point in self.sweep.points)
        return any(each is not None and each.value is not None for each in found)

    def _moves(self, address: str) -> bool:
        found = [
            point.estimates[address] for point in self.sweep.points if address in point.estimates
        ]
        highs = [each.high for each in found if each.high is not None]
        return any(each.low is not None and each.low > min(highs) for each in found if highs)

    def answer(self) -> str:
        address = self.lead
        metric = split_address(address)[1]
        known = [
            (point, found) for point in self.sweep.points if (found := point.estimates.get(address))
        ]
        known = sorted(
            (pair for pair in known if pair[1].value is not None),
            key=lambda pair: pair[1].value or 0.0,
        )
        if not known:
            return "No setting gave an answer."
        least, most = (
            f"{self.units.in_words(found, metric)} ({setting_text(point.settings)})"
            for point, found in (known[0], known[-1])
        )
        if len(known) == 1:
            return f"With one setting to go by, {phrase(address)} is {least}."
        opening, low, high = (
            f"Over {counted(len(known), 'setting')}, {phrase(address)}",
            known[0][1],
            known[-1][1],
        )
        if low.value == high.value:
            return f"{opening} stays at {self.units.in_words(low, metric)}."
        overlap = low.high is not None and high.low is not None and low.high >= high.low
        is_rising = self.sweep.points.index(known[0][0]) < self.sweep.points.index(known[-1][0])
        span = f"{least} up to {most}" if is_rising else f"{most} down to {least}"
        return (
            f"{opening} goes from {span}."
            + " Those intervals overlap, so it may be chance." * overlap
        )

    def findings(self) -> Iterator[str]:
        tally = Counter(
            filter(None, (busiest(self.sweep, point.estimates) for point in self.sweep.points))
        )
        if len(tally) == 1:
            yield f"The bottleneck is {next(iter(tally))} throughout."
        elif tally:
            places = (
                f"{name} at {counted(count, 'setting')}" for name, count in tally.most_common()
            )
            yield f"The bottleneck moves: it is {listing(places, most=4)}."

    def warnings(self) -> Iterator[str]:
        said: defaultdict[str, list[str]] = defaultdict(list)
        for point in self.sweep.points:
            for remark in filter(None, (point.reason, *point.notes)):
                if not remark.startswith(ROUTINE_NOTES):
                    said[remark].append(f"({setting_text(point.settings)})")
        yield from self.sweep.notes
        for remark, places in list(said.items())[:MOST_WARNINGS]:
            yield f"At {listing(places, most=3)}: {remark}"
        if len(said) > MOST_WARNINGS:
            yield f"There are {len(said) - MOST_WARNINGS:,} more like these, which --json gives in full."

    def curves(self) -> Iterator[Block]:
        slices: defaultdict[str, list[Point]] = defaultdict(list)
        for point in self.sweep.points:
            held = {
                name: value
                for name, value in point.settings.items()
                if name not in (self.along, self.across)
            }
            slices[setting_text(held)].append(point)
        groups: defaultdict[str, list[str]] = defaultdict(list)
        metrics = sorted(self.sweep.metrics, key=lambda address: address != self.lead)
        for address in metrics:
            groups[split_address(address)[0] if len(metrics) > CHARTS_IN_A_VIEW else ""].append(
                address
            )
        wanted = [(held, subject) for held in slices for subject in groups]
        yield (
            f"{'Bands' if self.is_numeric else 'Bars'} are {level(self.sweep.confidence)} confidence intervals. "
            "Only the marked settings were simulated."
            + f" The first {MOST_VIEWS} views are offered."
            * (len(wanted) > MOST_VIEWS)
        )
        views = [
            View(
                ", ".join(filter(None, [subject, held])),
                [self._chart(a, slices[held]) for a in groups[subject]],
            )
            for held, subject in wanted[:MOST_VIEWS]
        ]
        yield Gallery("Show", views)

    def _chart(self, address: str, points: list[Point]) -> Chart:
        values, metric = self.sweep.vary[self.along], split_address(address)[1]
        curves: defaultdict[str, list[Point]] = defaultdict(list)
        for point in sorted(points, key=self._place):
            curves[
                setting_text({self.across: point.settings[self.across]})
                if self.across
                else "Estimate"
            ].append(point)
        traces = [
            trace
            for index, (name, own) in enumerate(curves.items())
            for trace in self._curve(
                name, own, address, index, 0.12 * (index - (len(curves) - 1) / 2)
            )
        ]
        exact = [
            (self._place(p), f.exact)
            for p in points
            if (f := p.estimates.get(address)) and f.exact is not None
        ]
        if exact:
            name = "Exact" if self.units.is_steady else "Exact, in the long run"
            places, truths = zip(*exact, strict=True)
            traces.append(
                charts.dots(name, places, truths, charts.INK, symbol="circle-open", size=12)
            )
        along = axis(self.along)
        if not self.is_numeric:
            along |= charts.named_axis(
                list(map(value_text, values)), range=[-0.5, len(values) - 0.5]
            )
        else:
            along |= charts.whole_ticks(values)
        up = axis(is_share=unit_kind(metric) == "share", from_zero=True)
        layout = {"xaxis": along, "yaxis": up, "showlegend": len(curves) > 1 or bool(exact)}
        return Chart(self.units.heading(metric, in_full(address)), traces, layout)

    def _place(self, point: Point) -> float:
        value = point.settings[self.along]
        return float(value if self.is_numeric else self.sweep.vary[self.along].index(value))

    def _curve(
        self, name: str, points: list[Point], address: str, index: int, shift: float
    ) -> list[Trace]:
        places, figures = (
            list(map(self._place, points)),
            [p.estimates.get(address, NO_FIGURE) for p in points],
        )
        colour = charts.COLOURS[index]
        marker = {
            "color": colour,
            "size": 7 if len(points) < 40 else 3,
            "symbol": charts.SYMBOLS[index],
        }
        if self.is_numeric and len(points) > 1:
            band, middle = charts.banded(name, places, figures, index)
            return [band, middle | {"mode": "lines+markers", "marker": marker}]
        dots = charts.dots(
            name, [at + shift * (not self.is_numeric) for at in places], [f.value for f in figures]
        )
        names = [charts.label(value_text(point.settings[self.along])) for point in points]
        extras = {"marker": marker, "error_y": charts.whiskers(figures, colour), "hovertext": names}
        return [dots | extras | charts.intervals(figures) | {"hoverinfo": "text+y"}]

    def tables(self) -> Iterator[Block]:
        sweep = self.sweep
        points = sweep.points[: max(MOST_CELLS // max(len(sweep.metrics), 1), 1)]
        if len(points) < len(sweep.points):
            yield f"These are the first {len(points):,} of {len(sweep.points):,} points. For all, run it with --csv."
        size = (
            -(-len(sweep.metrics) // -(-len(sweep.metrics) // METRICS_IN_A_TABLE))
            if sweep.metrics
            else 1
        )
        for first in range(0, len(sweep.metrics) or 1, size):
            shown = [
                (address, split_address(address)[1])
                for address in sweep.metrics[first : first + size]
            ]
            rows: list[list[Cell | str]] = [
                [
                    *(value_text(point.settings[name]) for name in sweep.vary),
                    "" if point.status == "ok" else point.status.replace("_", " "),
                    "" if first else busiest(sweep, point.estimates) or "",
                    *(
                        self.units.cell(point.estimates.get(address), metric)
                        for address, metric in shown
                    ),
                ]
                for point in points
            ]
            headers = [
                *sweep.vary,
                "Status",
                "Bottleneck",
                *(self.units.heading(m, in_full(a)) for a, m in shown),
            ]
            subjects = listing(
                dict.fromkeys(split_address(address)[0] for address, _ in shown), most=4
            )
            caption = f"Figures for {subjects}" if shown else "Settings"
            yield Table(
                caption,
                headers,
                rows,
                left=len(sweep.vary) + 2,
                folded=len(rows) > 30 or first > 2 * size,
            )
