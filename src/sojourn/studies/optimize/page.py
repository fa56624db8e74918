"""The best setting and its nearest rivals, for the terminal, a report and a notebook."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

from sojourn.errors import listing
from sojourn.render.page import (
    Block,
    BriefBlock,
    Entry,
    Gallery,
    Heading,
    Label,
    Measured,
    Section,
    Table,
    Tile,
    View,
    Words,
    brief_text,
    full_cell,
    sections_of,
)
from sojourn.render.phrases import level, percent, phrase, setting_text, value_text
from sojourn.statistics.intervals import Estimate
from sojourn.studies.common.bottleneck import busiest, loads
from sojourn.studies.common.page import varied
from sojourn.studies.common.stored import as_written
from sojourn.studies.decisions.page import DecisionPage
from sojourn.studies.decisions.plain_words import read_aloud
from sojourn.studies.decisions.record import Criterion
from sojourn.studies.optimize.record import Optimum, SettingOutcome
from sojourn.studies.optimize.setting_charts import figure_title, search_charts

MOST_LISTED = 2000
MOST_RIVALS = 5  # of each kind
VERDICTS = {
    "close": Label("too close to call", "Too close to call"),
    "meets": Label("meets", "Qualifies"),
    "unbounded": Label("no bound", "No bound"),
}


def _values(outcome: SettingOutcome) -> list[str]:
    return [value_text(as_written(value)) for value in outcome.setting.values()]


def _label(outcome: SettingOutcome) -> str:
    pairs = zip(outcome.setting, _values(outcome), strict=True)
    return ", ".join(f"{name}={value}" for name, value in pairs)


def _labels(outcomes: Sequence[SettingOutcome]) -> str:
    labels = (f"({_label(each)})" if len(each.setting) > 1 else _label(each) for each in outcomes)
    return listing(labels, most=4)


def _measured(estimate: Estimate, unit: str) -> Measured:
    return Measured(estimate, unit, digits=6)


class OptimumPage(DecisionPage[Optimum]):
    """Leads with the best setting, or with why there is none."""

    kind = "Optimization report"

    def brief(self) -> Iterator[BriefBlock]:
        record, best, rivals = self.record, self.record.confirmation, self._rivals()
        title = f"Best: {_label(best)}" if best else self._no_best(in_full=False)
        yield Heading(title, [*self._merit(in_full=False), *self._doubts()], record.partial)
        yield self._table("", rivals)
        # One overloaded setting explains the others.
        repeats = [each for each in rivals if each.status == "overloaded"][1:]
        explained = (each for each in rivals if each.reason and each not in repeats)
        reasons = (f"{_label(each)}: {each.reason.removesuffix('.')}." for each in explained)
        yield Label("\n".join(reasons), "")  # HTML has them in the table
        cost = (
            f"Intervals are {level(record.confidence)}. Seed {record.seed}, "
            f"{record.events:,} events in {record.wall_time:.1f} s."
        )
        yield "\n".join([*self._freshness(), self._extent(), cost])
        yield from self.note_lines()

    def answer(self) -> str:
        if self.record.best is None:
            return self._no_best(in_full=True)
        return f"The best setting is {setting_text(as_written(self.record.best))}."

    def findings(self) -> Iterator[str]:
        record = self.record
        yield from self._merit(in_full=True)
        if name := busiest(record.stored_model, record.estimates, record.notes):
            load = percent(loads([name], record.estimates)[name])
            yield f"The bottleneck is then {name}, which is occupied {load} of the time."
        yield from self._doubts()

    def tiles(self) -> list[Tile]:
        best = self.record.confirmation
        if best is None:
            return []
        figures = zip(self._headings(), self._figures(best), strict=True)
        return [
            *map(Tile, best.setting, _values(best)),
            *(Tile(heading.full, *full_cell(figure)) for heading, figure in figures),
        ]

    def sections(self) -> list[Section]:
        record, vary = self.record, as_written(self.record.vary)
        objective = record.objective
        facts = [
            ("Varied", f"{name}: {listing(map(value_text, values), most=30)}")
            for name, values in vary.items()
        ]
        facts.append((objective.sense.capitalize(), objective.text))
        question = {"vary": varied(vary), objective.sense: objective.text}
        return [
            *sections_of({"The choice": self._choice(), "The search": self._search()}),
            self.repeating_search(facts, question, ["--exhaustive"] if record.exhaustive else []),
        ]

    def _no_best(self, in_full: bool) -> str:
        record = self.record
        if record.partial:
            return "No setting has been confirmed yet."
        if any(each.status == "unbounded" for each in record.too_close):
            return "No setting can be named the best on these runs."
        subject = "No setting in range" if record.exhaustive else "No setting that was tried"
        if not record.requirements:
            return f"{subject} has an answer."
        if record.too_close:
            return f"{subject} is sure to {self.needs(in_full)}."
        return f"{subject} {self.needs(in_full, 's')}."

    def _merit(self, in_full: bool) -> Iterator[str]:
        """Why the best setting is the best."""
        record, objective = self.record, self.record.objective
        if record.confirmation is None:
            return
        what = objective.text
        if in_full and objective.address:
            what = phrase(objective.address, self.words).removeprefix("the ")
        elif in_full and what in record.vary:
            what = f"value of {self.aloud(what)}"
        elif in_full:
            what = "objective"
        elif not in_full and objective.text not in record.vary:  # a report has it in a tile
            what += f", {brief_text(_measured(record.confirmation.objective, objective.unit))},"
        settings = "the settings" if record.exhaustive else "the settings tried"
        among = f"of all {settings}"
        if record.requirements:
            among = f"among {settings} that {self.needs(in_full)}"
        extreme = "lowest" if objective.sense == "minimize" else "highest"
        yield f"It has the {extreme} {what} {among}."
        if what == "objective":
            yield f"The objective is {self.aloud(objective.text)}."

    def aloud(self, formula: str) -> str:
        return read_aloud(formula, self.words, list(self.record.estimates), self.record.vary)

    def _doubts(self) -> Iterator[str]:
        """The settings that the runs could not rule out, and what might."""
        record = self.record
        close, unbounded, unsettled = (
            [each for each in record.too_close if each.status == status]
            for status in ("close", "unbounded", "unsettled")
        )
        if close:
            better = " would be better, and" if record.confirmation else ""
            cures = (each.advice for each in close if each.advice)
            cure = next(cures, "A smaller --precision or a larger --budget may decide it.")
            yield f"Too close to call: {_labels(close)}{better} may just qualify. {cure}"
        if unbounded:
            yield (
                f"Undecided: at {_labels(unbounded)}, a figure could be far worse than it looks. "
                "Where the cause is something rare, it needs a larger --budget."
            )
        if unsettled:
            yield (
                f"Undecided: {_labels(unsettled)} had not reached a steady state. A larger "
                "--budget may decide it."
            )
        if record.ties:
            how = ", as far as the runs can tell" if record.objective.is_simulated else ""
            yield f"As good{how}: {_labels(record.ties)}."

    def _freshness(self) -> Iterator[str]:
        best = self.record.confirmation
        if best and best.replications > 1:
            yield (
                "The best setting's figures are from fresh random numbers, which the search had "
                "not seen."
            )

    def _extent(self) -> str:
        record = self.record
        simulated = sum(bool(each.replications) for each in record.settings)
        rest = "; the rest needed no run" if record.exhaustive and simulated < record.size else ""
        return f"Simulated {simulated:,} of {record.size:,} settings{rest}."

    def _rivals(self) -> list[SettingOutcome]:
        """The best setting, and those that a reader will ask about."""
        record = self.record
        listed = [*filter(None, [record.confirmation]), *record.nearest]
        listed += [*record.too_close[:MOST_RIVALS], *record.ties[:MOST_RIVALS]]
        return list({repr(each.setting): each for each in listed}.values())

    @cached_property
    def _columns(self) -> dict[str, Criterion]:
        """The objective and each required figure, by its text, unless it is varied."""
        record = self.record
        found: dict[str, Criterion] = {record.objective.text: record.objective}
        found |= {need.figure: need for need in record.requirements}
        return {text: own for text, own in found.items() if text not in record.vary}

    def _headings(self) -> Iterator[Label]:
        for text, own in self._columns.items():
            yield Label(text, figure_title(text, own, self.record))

    def _figures(self, outcome: SettingOutcome) -> list[Measured]:
        record = self.record
        found = record.required_figures(outcome) | {record.objective.text: outcome.objective}
        return [_measured(found[text], own.unit) for text, own in self._columns.items()]

    def _table(
        self, caption: str, outcomes: Sequence[SettingOutcome], folded: bool = False
    ) -> Table:
        headers: list[Words] = [Label("", "Verdict"), Label("", "Why"), *self.record.vary]
        headers += [*self._headings(), Label("replications", "Replications")]
        rows: list[list[Entry]] = [
            [
                VERDICTS.get(each.status, Label(each.status, each.status.capitalize())),
                Label("", self._reason(each)),
                *_values(each),
                *self._figures(each),
                f"{each.replications:,}",
            ]
            for each in outcomes
        ]
        marked = next((row for row, each in enumerate(outcomes) if each.status == "best"), None)
        return Table(caption, headers, rows, left=2, marked=marked, folded=folded)

    def _reason(self, outcome: SettingOutcome) -> str:
        """Each of its clauses opens with the formula that it is about."""
        figures = sorted((need.figure for need in self.record.requirements), key=len, reverse=True)
        clauses = []
        for clause in outcome.reason.split("; "):
            figure = next((own for own in figures if clause.startswith(f"{own} ")), None)
            clauses.append(self.aloud(figure) + clause[len(figure) :] if figure else clause)
        return "; ".join(clauses)

    def _choice(self) -> Iterator[Block]:
        record = self.record
        intervals = f"Under each figure is its {level(record.confidence)} confidence interval."
        yield " ".join([intervals, *self._freshness()])
        has_best = record.confirmation is not None
        caption = "The best setting and its nearest rivals" if has_best else "The nearest misses"
        yield self._table(caption, self._rivals())

    def _search(self) -> Iterator[Block]:
        settings = self.record.settings
        yield self._extent()
        if any(each.replications for each in settings):
            yield Gallery("", [View("", search_charts(self.record))])
        caption = "Every setting looked at"
        if len(settings) > MOST_LISTED:
            caption = f"The first {MOST_LISTED:,} settings"
        yield self._table(caption, settings[:MOST_LISTED], folded=True)


page = OptimumPage
