"""The report of a comparison: each scenario's differences from the baseline."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from sojourn.errors import listing
from sojourn.render import charts
from sojourn.render.charts import Chart, axis
from sojourn.render.page import Block, Cell, Gallery, Page, Section, Table, View
from sojourn.render.words import (
    ROUTINE_NOTES,
    Units,
    in_full,
    leading,
    level,
    phrase,
    setting_text,
    unit_kind,
)
from sojourn.statistics.digits import parts
from sojourn.studies.common.bottleneck import busiest
from sojourn.studies.common.old_reader import split_address
from sojourn.studies.common.repeating import as_words, repeating
from sojourn.studies.sweep.old_reader import Difference, SavedComparison, Scenario

MOST_TOLD = 6  # scenarios that get a sentence at the top
CHARTS_IN_A_VIEW = 12
MARKS = {
    "lower": ("lower", charts.BLUE, "triangle-left"),
    "higher": ("higher", charts.BLUE, "triangle-right"),
    "unclear": ("can't tell", charts.GREY, "circle-open"),
    "same": ("the same", charts.GREY, "circle"),
}
SELDOM_SEEN = "rare", "unseen"


def comparison_page(comparison: SavedComparison) -> Page:
    report = _Report(comparison)
    models = {
        f"scenario-{number}.yaml": (f"The model of {scenario.name}", scenario.model)
        for number, scenario in enumerate(comparison.scenarios, 1)
    }
    command = ["compare", *models, *as_words({"metric": comparison.metrics})]
    facts = [
        (
            "Replications",
            f"{comparison.replications:,} of each scenario, on the same random numbers",
        )
    ]
    warnings = [note for note in comparison.notes if not note.startswith(ROUTINE_NOTES)]
    sections = [
        Section("Differences", list(report.charts())),
        Section("Side by side", list(report.tables())),
        repeating(
            comparison, [*facts, ("Confidence", level(comparison.confidence))], command, models
        ),
    ]
    return Page(
        "Comparison report",
        comparison.title,
        report.answer(),
        list(report.findings()),
        sections,
        [],
        warnings,
    )


def _signed(text: str) -> str:
    text = text.removesuffix("%")
    return (
        text.replace("-", "−")
        if text.startswith(("-", "–")) or not text.strip("0.")
        else f"+{text}"
    )


def _is_clear(difference: Difference | None) -> bool:
    return difference is not None and difference.verdict in ("lower", "higher")


class _Report:
    def __init__(self, comparison: SavedComparison) -> None:
        self.comparison = comparison
        self.units = Units(comparison.time_unit)
        self.base, *self.others = comparison.scenarios
        self.lead = leading(comparison.metrics)
        self.metrics = sorted(comparison.metrics, key=lambda address: address != self.lead)

    def _clear(self, scenario: Scenario) -> list[str]:
        known = self.base.estimates.keys() & scenario.estimates.keys()
        return [
            address
            for address in self.metrics
            if address in known and _is_clear(scenario.differences.get(address))
        ]

    def _change(self, scenario: Scenario, address: str) -> str:
        before, after = (
            self.units.in_words(side.estimates[address], split_address(address)[1])
            for side in (self.base, scenario)
        )
        verb = "lowers" if scenario.differences[address].verdict == "lower" else "raises"
        return f"{verb} {phrase(address)} from {before} to {after}"

    def answer(self) -> str:
        """The largest clear change, in the first metric that has one."""
        for address in self.metrics:
            if clear := [scenario for scenario in self.others if address in self._clear(scenario)]:
                most = max(
                    clear, key=lambda scenario: abs(scenario.differences[address].value or 0.0)
                )
                rest = [
                    f"{each.differences[address].verdict} with ‘{each.name}’"
                    for each in clear
                    if each is not most
                ]
                also = f" It is {listing(rest, most=3)}." if rest else ""
                return f"Against ‘{self.base.name}’, ‘{most.name}’ {self._change(most, address)}.{also}"
        if all(
            each.verdict == "same"
            for scenario in self.others
            for each in scenario.differences.values()
        ):
            return f"Every scenario gives the same figures as ‘{self.base.name}’."
        return f"These runs can't tell any scenario from ‘{self.base.name}’, which doesn't make them equal."

    def findings(self) -> Iterator[str]:
        for scenario in self.others[:MOST_TOLD]:
            # A scenario is told by its largest changes, in proportion to where they started.
            def size(address: str, scenario: Scenario = scenario) -> float:
                values = (
                    abs(side.estimates[address].value or 0.0) for side in (self.base, scenario)
                )
                return -abs(scenario.differences[address].value or 0.0) / (max(values) or 1.0)

            if changes := [
                self._change(scenario, address)
                for address in sorted(self._clear(scenario), key=size)[:2]
            ]:
                yield f"‘{scenario.name}’ {', and '.join(changes)}."
            elif self.others[1:]:
                yield f"‘{scenario.name}’ makes no clear difference."
        places: defaultdict[str, list[str]] = defaultdict(list)
        for scenario in self.comparison.scenarios:
            own = self.comparison.model_copy(update={"model": scenario.model})
            if name := busiest(own, scenario.estimates):
                places[name].append(f"‘{scenario.name}’")
        if len(places) == 1:
            yield f"The bottleneck is {next(iter(places))} in every scenario."
        elif places:
            each = (f"{name} in {listing(own, most=3)}" for name, own in places.items())
            yield f"The bottleneck is {'; and '.join(each)}."

    def charts(self) -> Iterator[Block]:
        comparison = self.comparison
        yield (
            f"Each mark is a scenario's figure less that of ‘{self.base.name}’, with its interval. Where the interval "
            f"crosses zero, the difference may be chance. The intervals hold all at once with "
            f"{level(comparison.confidence)} confidence, so each is a {level(comparison.confidence_each)} interval."
        )
        groups: defaultdict[str, list[Chart]] = defaultdict(list)
        for address in self.metrics:
            if any(address in scenario.differences for scenario in self.others):
                groups[split_address(address)[0] * (len(self.metrics) > CHARTS_IN_A_VIEW)].append(
                    self._chart(address)
                )
        yield Gallery("Show", [View(subject, own) for subject, own in groups.items()])

    def _chart(self, address: str) -> Chart:
        metric, traces = split_address(address)[1], []
        factor = 100 if unit_kind(metric) == "share" else 1
        found = [
            (row, s.name, s.differences[address])
            for row, s in enumerate(self.others)
            if address in s.differences
        ]
        for verdict, (words, colour, symbol) in MARKS.items():
            if own := [
                (row, name, gap.times(factor)) for row, name, gap in found if gap.verdict == verdict
            ]:
                rows, names, gaps = zip(*own, strict=True)
                trace = charts.dots(
                    words,
                    charts.short([gap.value for gap in gaps]),
                    rows,
                    colour,
                    symbol=symbol,
                    size=11,
                )
                trace |= {
                    "error_x": charts.whiskers(gaps, colour),
                    "orientation": "h",
                    "hoverinfo": "text+x+name",
                }
                traces.append(
                    trace | charts.intervals(gaps) | {"hovertext": list(map(charts.label, names))}
                )
        layout = {
            "xaxis": axis(from_zero=True, showgrid=True, zerolinecolor=charts.INK),
            "yaxis": charts.named_axis(
                [each.name for each in self.others], range=[len(self.others) - 0.5, -0.5]
            ),
            "showlegend": False,
            "height": 50 + 30 * len(self.others),
        }
        heading = self.units.heading(metric, in_full(address))
        return Chart(heading + " (percentage points)" * (factor == 100), traces, layout)

    def tables(self) -> Iterator[Block]:
        for number, scenario in enumerate(self.others):
            rows = []
            for address in self.metrics:
                metric, gap = split_address(address)[1], scenario.differences.get(address)
                sides = [side.estimates.get(address) for side in (self.base, scenario)]
                row: list[Cell | str] = [self.units.heading(metric, in_full(address))]
                row += [
                    self.units.cell(side and side.model_copy(update={"exact": None}), metric)
                    for side in sides
                ]
                rows += (
                    [row + (self._gap(gap, metric) if gap else ["", "only in one"])]
                    if any(sides)
                    else []
                )
            caption = scenario.name + (
                f" ({setting_text(scenario.changes)})" if scenario.changes else ""
            )
            headers = ["Metric", self.base.name, scenario.name, "Difference", "Verdict"]
            yield Table(caption, headers, rows, folded=number >= MOST_TOLD)
        if any(
            each.basis in SELDOM_SEEN
            for scenario in self.others
            for each in scenario.differences.values()
        ):
            yield "* Few replications, or none, saw this happen or differ, so the interval allows for what they missed."

        yield from (note for note in self.comparison.notes if note.startswith(ROUTINE_NOTES))

    def _gap(self, gap: Difference, metric: str) -> list[Cell | str]:
        value, interval = parts(gap.estimate, unit_kind(metric))
        ends = (
            " to ".join(map(_signed, interval.split(" to ")))
            if interval not in ("", "any")
            else interval
        )
        points = " points" * (unit_kind(metric) == "share" and gap.value is not None)
        return [
            Cell(_signed(value) + points, ends),
            MARKS[gap.verdict][0] + " *" * (gap.basis in SELDOM_SEEN),
        ]
