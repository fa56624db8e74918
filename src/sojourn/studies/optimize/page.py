"""The report of a search for the best setting."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from sojourn.errors import listing
from sojourn.render import charts
from sojourn.render.charts import Chart, axis
from sojourn.render.page import Block, Cell, Gallery, Page, Section, Table, Tile, View
from sojourn.render.words import (
    Units,
    in_full,
    is_number,
    level,
    percent,
    phrase,
    required,
    setting_text,
    value_text,
    with_unit,
)
from sojourn.statistics.digits import parts
from sojourn.studies.common.bottleneck import busiest, loads
from sojourn.studies.common.old_reader import Figure
from sojourn.studies.common.repeating import FILE, as_words, repeating, varied
from sojourn.studies.decisions.old_reader import Outcome, Requirement, SavedOptimum

MOST_LISTED = 2000
VERDICTS = {"close": "Too close to call", "meets": "Qualifies", "unbounded": "No bound"}
MARKS = {
    "fails": ("Fails a requirement", charts.RED, "x", 8),
    "close": ("Too close to call", charts.ORANGE, "diamond", 9),
    "unbounded": ("No bound", charts.ORANGE, "diamond-open", 9),
    "undecided": ("Not decided", charts.GREY, "circle-open", 8),
    "meets": ("Qualifies", charts.BLUE, "circle", 8),
    "best": ("Best", charts.INK, "star", 15),
}


def optimum_page(optimum: SavedOptimum) -> Page:
    report = _Report(optimum)
    facts = [
        ("Varied", f"{name}: {listing(map(value_text, own), most=30)}")
        for name, own in optimum.vary.items()
    ]
    facts.append((optimum.objective.sense.capitalize(), optimum.objective.text))
    facts += [("Required", requirement.text) for requirement in optimum.requirements]
    sections = [
        Section("The choice", list(report.choice())),
        Section("The search", list(report.search())),
        repeating(optimum, [*facts, ("Confidence", level(optimum.confidence))], _command(optimum)),
    ]
    words = report.answer(), list(report.findings())
    return Page(
        "Optimization report", optimum.title, *words, sections, list(report.tiles()), optimum.notes
    )


def _labels(outcomes: Sequence[Outcome]) -> str:
    return listing((f"({setting_text(outcome.setting)})" for outcome in outcomes), most=3)


def _cell(found: Figure | None, unit: str) -> Cell | str:
    return "" if found is None else Cell(*parts(found.estimate, unit, digits=6))


def _command(optimum: SavedOptimum) -> list[str]:
    if optimum.options is None or optimum.partial:
        return []
    question = {"vary": varied(optimum.vary), optimum.objective.sense: optimum.objective.text}
    question |= {"require": [requirement.text for requirement in optimum.requirements]}
    return [
        "optimize",
        FILE,
        *as_words(question | optimum.options),
        *["--exhaustive"] * optimum.exhaustive,
    ]


class _Report:
    def __init__(self, optimum: SavedOptimum) -> None:
        self.optimum = optimum
        self.best = optimum.confirmation
        self.needs = listing(
            required(each, Units(optimum.time_unit)) for each in optimum.requirements
        )
        text = optimum.objective.text
        self.aim = (
            text if in_full(text) != text or len(text) <= 16 else "Objective"
        )  # a formula is too long for a heading
        self.is_varied = optimum.objective.text in optimum.vary

    def answer(self) -> str:
        optimum = self.optimum
        if optimum.partial:
            return "The search was interrupted before it had confirmed any setting."
        if self.best is not None:
            return f"The best setting is {setting_text(self.best.setting)}."
        if any(outcome.status == "unbounded" for outcome in optimum.too_close):
            return "No setting can be named the best on these runs."
        subject = "No setting in range" if optimum.exhaustive else "No setting that was tried"
        verb = "is sure to give" if optimum.too_close else "gives"
        return f"{subject} {f'{verb} {self.needs}' if self.needs else 'has an answer'}."

    def findings(self) -> Iterator[str]:
        optimum = self.optimum
        if self.best is not None:
            extreme = "lowest" if optimum.objective.sense == "minimize" else "highest"
            among = (
                f"Of the settings {'' if optimum.exhaustive else 'tried '}that give {self.needs}"
                if self.needs
                else ""
            )
            among = among or f"Of all the settings{'' if optimum.exhaustive else ' tried'}"
            yield f"{among}, it has the {extreme} {phrase(optimum.objective.text).removeprefix('the ')}."
            if name := busiest(optimum, optimum.estimates):
                load = loads([name], optimum.estimates)[name]
                yield f"The bottleneck is then {name}, which is occupied {percent(load)} of the time."
        if unbounded := [outcome for outcome in optimum.too_close if outcome.status == "unbounded"]:
            yield f"Undecided: at {_labels(unbounded)}, a figure could be far worse than it looks."
        if close := [outcome for outcome in optimum.too_close if outcome.status != "unbounded"]:
            better = " would be better, and" * bool(self.best)
            yield f"Too close to call: {_labels(close)}{better} may just qualify."
        if optimum.ties:
            yield f"As good, as far as the runs can tell: {_labels(optimum.ties)}."

    def tiles(self) -> Iterator[Tile]:
        optimum, best = self.optimum, self.best
        if best is None:
            return
        yield from (Tile(name, value_text(value)) for name, value in best.setting.items())
        figures = [] if self.is_varied else [(self.aim, optimum.objective.unit, best.objective)]
        figures += [
            (n.figure, n.unit, own)
            for n, own in zip(optimum.requirements, best.requirements, strict=True)
            if own
        ]
        for text, unit, found in {
            each[0]: each for each in figures if each[0] not in optimum.vary
        }.values():
            yield Tile(with_unit(in_full(text), unit), *parts(found.estimate, unit, digits=6))

    def _table(self, caption: str, outcomes: Sequence[Outcome], folded: bool) -> Table:
        optimum, objective = self.optimum, self.optimum.objective
        rows: list[list[Cell | str]] = [
            [
                VERDICTS.get(outcome.status, outcome.status.capitalize()),
                outcome.reason,
                *(value_text(outcome.setting[name]) for name in optimum.vary),
                "" if self.is_varied else _cell(outcome.objective, objective.unit),
                *(
                    _cell(own, need.unit)
                    for need, own in zip(optimum.requirements, outcome.requirements, strict=True)
                ),
                f"{outcome.replications:,}",
            ]
            for outcome in outcomes
        ]
        figures = [
            (self.aim, objective.unit),
            *((need.figure, need.unit) for need in optimum.requirements),
        ]
        headers = [
            "Verdict",
            "Why",
            *optimum.vary,
            *(with_unit(in_full(text), unit) for text, unit in figures),
            "Replications",
        ]
        marked = next(
            (row for row, outcome in enumerate(outcomes) if outcome.status == "best"), None
        )
        return Table(caption, headers, rows, left=2, marked=marked, folded=folded)

    def choice(self) -> Iterator[Block]:
        optimum = self.optimum
        yield (
            f"Under each figure is its {level(optimum.confidence)} confidence interval."
            + " The best setting's figures are from fresh random numbers, which the search had not seen."
            * (self.best is not None and self.best.replications > 1)
        )
        listed = [
            *filter(None, [self.best]),
            *optimum.nearest,
            *optimum.too_close[:5],
            *optimum.ties[:5],
        ]
        shown = list({repr(outcome.setting): outcome for outcome in listed}.values())
        yield self._table(
            "The best setting and its nearest rivals" if self.best else "The nearest misses",
            shown,
            False,
        )

    def search(self) -> Iterator[Block]:
        optimum = self.optimum
        simulated, size = (
            sum(bool(each.replications) for each in optimum.settings),
            math.prod(map(len, optimum.vary.values())),
        )
        rest = " The rest are worse, or fail without a run." * (
            optimum.exhaustive and simulated < size
        )
        yield f"The search simulated {simulated:,} of {size:,} settings.{rest}"
        made = [
            self._requirement_chart(index, need) for index, need in enumerate(optimum.requirements)
        ]
        if not self.is_varied and (
            not made or any(each.objective.estimate.half_width for each in optimum.settings)
        ):
            made += map(self._objective_chart, optimum.vary)
        yield Gallery("", [View("", made)] if simulated else [])
        shown = optimum.settings[:MOST_LISTED]
        caption = (
            "Every setting looked at"
            if len(shown) == len(optimum.settings)
            else f"The first {MOST_LISTED:,} settings"
        )
        yield self._table(caption, shown, True)

    def _traces(
        self, marks: Sequence[tuple[Outcome, float | None, Figure | None]]
    ) -> list[charts.Trace]:
        traces = []
        for status, (words, colour, symbol, size) in MARKS.items():
            if own := [
                (each, x, y)
                for each, x, y in marks
                if each.status == status and x is not None and y is not None
            ]:
                outcomes, places, figures = zip(*own, strict=True)
                trace = charts.dots(
                    words,
                    charts.short(places),
                    [f.value for f in figures],
                    colour,
                    symbol=symbol,
                    size=size,
                )
                names = [charts.label(setting_text(each.setting)) for each in outcomes]
                trace |= {
                    "error_y": charts.whiskers(figures, colour),
                    "hovertext": names,
                    "hoverinfo": "text+y",
                }
                traces.append(trace | charts.intervals(figures))
        return traces

    def _requirement_chart(self, index: int, need: Requirement) -> Chart:
        objective = self.optimum.objective
        marks = [
            (each, each.objective.value, each.requirements[index]) for each in self.optimum.settings
        ]
        ticks = (
            charts.whole_ticks([place for _, place, _ in marks if place is not None])
            if self.is_varied
            else {}
        )
        layout = {
            "xaxis": axis(
                with_unit(in_full(objective.text), objective.unit), objective.unit == "share"
            )
            | ticks,
            "yaxis": axis(is_share=need.unit == "share"),
            "showlegend": True,
            "height": 320,
        }
        layout |= {} if need.target is None else charts.rule(need.target, "target", upright=False)
        return Chart(with_unit(in_full(need.figure), need.unit), self._traces(marks), layout)

    def _objective_chart(self, name: str) -> Chart:
        objective, values = self.optimum.objective, self.optimum.vary[name]
        is_numeric, texts = (
            all(is_number(each.setting[name]) for each in self.optimum.settings),
            list(map(value_text, values)),
        )
        places = {text: place for place, text in enumerate(texts)}
        marks = [
            (
                each,
                each.setting[name] if is_numeric else places.get(value_text(each.setting[name])),
                each.objective,
            )
            for each in self.optimum.settings
        ]
        along = axis(name) | (
            charts.whole_ticks(values) if is_numeric else charts.named_axis(texts)
        )
        layout = {
            "xaxis": along,
            "yaxis": axis(is_share=objective.unit == "share"),
            "showlegend": True,
            "height": 320,
        }
        return Chart(
            f"{with_unit(in_full(objective.text), objective.unit)} by {name}",
            self._traces(marks),
            layout,
        )
