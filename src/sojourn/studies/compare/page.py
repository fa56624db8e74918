"""What a comparison says: each scenario's differences from the baseline, and the verdicts."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from sojourn.errors import listing
from sojourn.model.keys import SYSTEM
from sojourn.render import charts
from sojourn.render.charts import Chart, axis
from sojourn.render.page import (
    Block,
    BriefBlock,
    Cell,
    Entry,
    Gallery,
    Label,
    Section,
    Table,
    View,
    sections_of,
)
from sojourn.render.phrases import in_full, level, phrase, setting_text
from sojourn.render.units import Units
from sojourn.statistics.digits import MISSING, beside_target, parts
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.selection import leading
from sojourn.statistics.measuring.titles import subject_title
from sojourn.statistics.pairing import Difference
from sojourn.studies.common.bottleneck import busiest
from sojourn.studies.common.page import StudyPage, as_words
from sojourn.studies.common.settings import SettingWords
from sojourn.studies.common.stored import as_written
from sojourn.studies.common.targets import LevelTargets
from sojourn.studies.common.variants import (
    CHARTS_IN_A_VIEW,
    by_subject,
    has_rivals,
    without_repeats,
)
from sojourn.studies.compare.ranking import VERBS, figures_in_words, ranking
from sojourn.studies.compare.record import ComparedScenario, Comparison
from sojourn.studies.run.hourly import judged, worst_hours_table
from sojourn.studies.run.worst_hours import badness

MOST_TOLD = 6  # scenarios that get a sentence at the top
LOST, NOTICEABLE = Address(SYSTEM, "lost_fraction"), 0.01
MARKS = {
    "lower": ("lower", charts.BLUE, "triangle-left"),
    "higher": ("higher", charts.BLUE, "triangle-right"),
    "unclear": ("can't tell", charts.GREY, "circle-open"),
    "same": ("the same", charts.GREY, "circle"),
}
SELDOM_SEEN = "rare", "unseen"
FOOTNOTE = (
    "* Few replications, or none, saw this happen or differ, so the interval allows for what they "
    "missed."
)


class ComparisonPage(StudyPage[Comparison]):
    """A table for each scenario beside the baseline. The report adds a chart for each metric."""

    kind = "Comparison report"

    def __init__(self, record: Comparison) -> None:
        super().__init__(record)
        self.base, *self.others = record.scenarios
        fair = sorted(self._fair(record.metrics), key=self._movement, reverse=True)
        lead = leading(list(filter(self._movement, fair)) or fair)
        self.metrics = sorted(record.metrics, key=lambda address: address != lead)
        self.differences = [gap for own in self.others for gap in own.differences.values()]
        figures = (pair for own in record.scenarios for pair in own.estimates.items())
        self.units = self.units.suiting(pair for pair in figures if pair[0] in record.metrics)
        self.hours = {
            own.name: judged(own.hours, LevelTargets(own.stored_model))
            for own in record.scenarios
            if own.hours
        }

    def _movement(self, address: Address) -> float:
        """The largest clear difference, in proportion to the figure."""
        return max(self._size(own, address) for own in self.others)

    def _size(self, scenario: ComparedScenario, address: Address) -> float:
        if not (gap := scenario.differences.get(address)) or not gap.is_clear:
            return 0.0
        values = (abs(side.estimates[address].value or 0.0) for side in (self.base, scenario))
        return abs(gap.value or 0.0) / (max(values) or 1.0)

    def _fair(self, metrics: list[Address]) -> list[Address]:
        """Where losses differ, the times of the rest can favour the scenario that loses most."""
        gaps = (own.differences.get(LOST) for own in self.others)
        if not any(gap and gap.is_clear and abs(gap.value or 0.0) >= NOTICEABLE for gap in gaps):
            return metrics
        return [own for own in metrics if own.measure or own.definition.counts_losses] or metrics

    def brief(self) -> Iterator[BriefBlock]:
        record = self.record
        yield self.heading(
            f"{len(record.scenarios)} scenarios, {record.replications:,} replications each on the "
            f"same random numbers, seed {record.seed}, {record.wall_time:.2f} s"
        )
        for scenario in self.others:
            yield self._table(scenario, in_full=False)
            yield self._conclusion(scenario)
        yield from self._hour_by_hour()
        yield "\n".join(self._legend(in_full=False))
        yield from self.note_lines()

    def _hour_by_hour(self) -> Iterator[Table]:
        if self.hours:
            variants = [([name], found) for name, found in self.hours.items()]
            yield worst_hours_table([Label("", "Scenario")], variants)

    def _table(self, scenario: ComparedScenario, in_full: bool, folded: bool = False) -> Table:
        """The terminal keeps the model's unit, and the changes as they are typed."""
        units, most = (self.units, 3) if in_full else (replace(self.units, scales={}), 6)
        rows: list[list[Entry]] = []
        for address in self.record.metrics:
            if address in self.base.estimates or address in scenario.estimates:
                values = (_side_cell(own, address, units, most) for own in (self.base, scenario))
                gap, interval, verdict = _difference_cells(
                    scenario.differences.get(address), address, units
                )
                cells: list[Entry] = (
                    [verdict, Cell(gap.full, interval.full), *values]
                    if in_full
                    else [*values, gap, interval, verdict]
                )
                rows.append([units.label(address), *cells])
        changes = setting_text(as_written(scenario.changes))
        if in_full:
            changes = SettingWords(scenario.stored_model).phrase(scenario.changes)
        caption = f"{scenario.name} ({changes})" if changes else scenario.name
        names = self.base.name, scenario.name
        if in_full:  # the verdict comes first, so that a phone shows it
            headers = ["Figure", "Verdict", "Difference", *names]
            return Table(caption, headers, rows, left=2, folded=folded)
        own = (Label(word, word.title()) for word in ("difference", "interval", "verdict"))
        return Table(caption, [Label("", "Figure"), *names, *own], rows, folded=folded)

    def _conclusion(self, scenario: ComparedScenario) -> str:
        by_verdict: defaultdict[str, list[str]] = defaultdict(list)
        for address, gap in scenario.differences.items():
            by_verdict[gap.verdict].append(address)
        if scenario.distinct:
            ways = (way for way in ("lower", "higher") if way in by_verdict)
            found = "; and ".join(f"{way} {listing(by_verdict[way])}" for way in ways)
            return f"'{scenario.name}' has {found}."
        if "same" in by_verdict:
            return f"'{scenario.name}' and '{self.base.name}' give the same figures."
        return (
            f"These runs can't tell '{scenario.name}' from '{self.base.name}'. That doesn't make "
            "them equal: a difference may lie anywhere in its interval. More replications, or "
            "fewer metrics, narrow the intervals."
        )

    def _confidence(self, in_full: bool) -> str:
        record = self.record
        if record.comparisons == 1:
            return f"The interval holds with {level(record.confidence)} confidence."
        each = "" if in_full else f", so each is a {level(record.confidence_each)} interval"
        return (
            f"The {record.comparisons} intervals hold all at once with {level(record.confidence)} "
            f"confidence{each}."
        )

    def _legend(self, in_full: bool) -> Iterator[str]:
        has_shares = any(address.unit == "share" for address in self.metrics)
        yield self._confidence(in_full) + (" Shares differ by percentage points (pt)." * has_shares)
        if any(gap.basis in SELDOM_SEEN for gap in self.differences):
            yield FOOTNOTE

    def _clear(self, scenario: ComparedScenario) -> list[Address]:
        gaps = scenario.differences
        return [address for address in self.metrics if address in gaps and gaps[address].is_clear]

    def _change(self, scenario: ComparedScenario, address: Address, units: Units) -> str:
        before, after = figures_in_words([self.base, scenario], address, units)
        verb = VERBS[scenario.differences[address].verdict]
        return f"{verb} {phrase(address, self.words)} from {before} to {after}"

    def answer(self) -> str:
        """The scenarios in order, on the first metric in which any clearly differs."""
        base = f"‘{self.base.name}’"
        for address in self.metrics:
            if ranked := ranking(self.base, self.others, address, self.units):
                return ranked
        if all(gap.verdict == "same" for gap in self.differences):
            return f"Every scenario gives the same figures as {base}."
        return f"These runs can't tell any scenario from {base}, which doesn't make them equal."

    def _largest_changes(self, scenario: ComparedScenario) -> list[str]:
        """Two, going by their size in proportion to the figure."""
        size, sides = partial(self._size, scenario), (self.base, scenario)

        def is_visible(address: Address) -> bool:
            figures = (self.units.in_words(side.estimates[address], address.unit) for side in sides)
            return len(set(figures)) > 1

        # With one station, the system's figures only repeat its own.
        distinct: dict[str, Address] = {}
        for address in filter(is_visible, self._clear(scenario)):
            distinct.setdefault(f"{address.unit} {size(address):.3g}", address)
        largest = sorted(distinct.values(), key=size, reverse=True)[:2]
        if len(self.others) == 1:  # the answer has told of one
            largest = [own for own in largest if own != self._clear(scenario)[0]]
        times = [address for address in largest if address.unit == "time"]
        units = self.units.sharing(side.estimates[own].value for own in times for side in sides)
        return [self._change(scenario, address, units) for address in largest]

    def _worst_hours(self) -> Iterator[str]:
        """For each scenario, the place that misses most, and that with the lowest hour of all.

        Those that fare alike share a sentence.
        """
        shown = list(self.hours.items())[: MOST_TOLD + 1]
        every = (own for _, found in shown for own in found)
        lowest = min(every, key=lambda own: badness(own.worst[1], own.target), default=None)
        told: defaultdict[str, list[str]] = defaultdict(list)
        for name, (first, *others) in shown:
            also = (own for own in others if lowest and own.hours.subject == lowest.hours.subject)
            told[". The ".join([first.clause(), *(own.lowest() for own in also)])].append(
                f"‘{name}’"
            )
        return (f"In {listing(names)}, {clause}." for clause, names in told.items())

    def findings(self) -> Iterator[str]:
        yield from self._worst_hours()
        for scenario in self.others[:MOST_TOLD]:
            if changes := self._largest_changes(scenario):
                yield f"‘{scenario.name}’ {', and '.join(changes)}."
            elif len(self.others) > 1:
                size = "only a slight" if scenario.distinct else "no clear"
                yield f"‘{scenario.name}’ makes {size} difference."
        places: defaultdict[str, list[str]] = defaultdict(list)
        for scenario in self.record.scenarios:
            if name := busiest(scenario.stored_model, scenario.estimates, scenario.notes):
                places[name].append(f"‘{scenario.name}’")
        if not any(has_rivals(own.stored_model) for own in self.record.scenarios):
            return
        if len(places) == 1:
            yield f"The bottleneck is {next(iter(places))} in every scenario."
        elif places:
            each = (f"{name} in {listing(names, most=3)}" for name, names in places.items())
            yield f"The bottleneck is {'; and '.join(each)}."

    def sections(self) -> list[Section]:
        record = self.record
        files = _file_names([own.name for own in record.scenarios])
        models = {
            file: (f"The model of {own.name}", own.stored_model.data)
            for file, own in zip(files, record.scenarios, strict=True)
        }
        facts = [
            (
                "Replications",
                f"{record.replications:,} of each scenario, on the same random numbers",
            ),
            ("Confidence", level(record.confidence)),
        ]
        command = ["compare", *models, *as_words({"metric": record.metrics})]
        body = sections_of({"Differences": self._charts(), "Side by side": self._side_by_side()})
        return [
            *body,
            *sections_of({"Method": self.method_notes()}),
            self.repeating(facts, command, models),
        ]

    def _side_by_side(self) -> Iterator[Block]:
        for number, scenario in enumerate(self.others):
            yield self._table(scenario, in_full=True, folded=number >= MOST_TOLD)
        yield from self._legend(in_full=True)
        yield from self._hour_by_hour()

    def _charts(self) -> Iterator[Block]:
        yield (
            f"Each mark is a scenario's figure less that of ‘{self.base.name}’, with its interval. "
            "Where the interval crosses zero, the difference may be chance."
        )
        compared = [a for a in self.metrics if any(a in own.differences for own in self.others)]
        compared = without_repeats(compared, [own.estimates for own in self.record.scenarios])
        groups = by_subject(compared, CHARTS_IN_A_VIEW).items()
        views = [View(subject_title(name), list(map(self._chart, own))) for name, own in groups]
        yield Gallery("Show", views)

    def _chart(self, address: Address) -> Chart:
        is_share, names, traces = address.unit == "share", [own.name for own in self.others], []
        gaps = dict(enumerate(own.differences.get(address) for own in self.others))
        factor = 100 if is_share else self.units.scale(address).factor
        for verdict, (words, colour, symbol) in MARKS.items():
            marked = {row: gap for row, gap in gaps.items() if gap and gap.verdict == verdict}
            if not marked:
                continue
            figures = [gap.estimate.times(factor) for gap in marked.values()]
            values = charts.short([figure.value for figure in figures])
            trace = charts.dots(words, values, list(marked), colour, symbol=symbol, size=11)
            trace |= charts.intervals(figures) | {
                "error_x": charts.whiskers(figures, colour),
                "orientation": "h",
                "hoverinfo": "text+x+name",
                "hovertext": [charts.label(names[row]) for row in marked],
            }
            traces.append(trace)
        layout = {
            "xaxis": axis(from_zero=True, showgrid=True, zerolinecolor=charts.INK),
            "showlegend": False,
        } | charts.named_rows(names, 30, 50)
        heading = self.units.titled(in_full(address, self.words), address)
        return Chart(f"{heading} (percentage points)" if is_share else heading, traces, layout)


def _file_names(names: list[str]) -> list[str]:
    """Compared again, scenarios go by their files' names. So they keep theirs, if a file can."""
    are_plain = all(re.fullmatch(r"\w([\w -]{0,60}\w)?", name) for name in names)
    if are_plain and len({name.casefold() for name in names}) == len(names):
        return [f"{name}.yaml" for name in names]
    return [f"scenario-{number}.yaml" for number in range(1, len(names) + 1)]


def _side_cell(scenario: ComparedScenario, address: Address, units: Units, most: int) -> Entry:
    if (found := scenario.estimates.get(address)) is None:
        return MISSING
    scaled, target = units.scaled(found, address), LevelTargets(scenario.stored_model).of(address)
    shown = parts(scaled, address.unit, most=most)
    return Cell(*beside_target(shown, scaled, address.unit, target))


def _difference_cells(gap: Difference | None, address: Address, units: Units) -> list[Label]:
    """The difference, its interval and the verdict. A browser gets a true minus sign."""
    if gap is None:
        return [Label(own, own) for own in ("", "", "only in one")]
    unit = address.unit
    signed = parts(units.scaled(gap.estimate, address), unit, with_signs=True)
    value, interval = (part.replace("%", "") for part in signed)
    value += " pt" if unit == "share" and gap.value is not None else ""
    verdict = "can't tell" if gap.verdict == "unclear" else gap.verdict
    better, mark = address.definition.better, " *" * (gap.basis in SELDOM_SEEN)
    is_judged = better and gap.is_clear and address.measure is None
    merit = (", better" if verdict == better else ", worse") if is_judged else ""
    return [
        *(Label(text, text.replace("-", "−")) for text in (value, interval)),
        Label(verdict + mark, verdict + merit + mark),
    ]


page = ComparisonPage
