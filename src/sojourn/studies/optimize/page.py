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
from sojourn.render.phrases import level, percent, phrase, value_text
from sojourn.statistics.intervals import Estimate
from sojourn.studies.common.bottleneck import busiest, loads
from sojourn.studies.common.page import varied
from sojourn.studies.common.settings import typed
from sojourn.studies.common.stored import as_written
from sojourn.studies.common.targets import LevelTargets
from sojourn.studies.common.variants import has_rivals
from sojourn.studies.decisions.page import DecisionPage
from sojourn.studies.decisions.record import Criterion
from sojourn.studies.optimize.record import Optimum, SettingOutcome
from sojourn.studies.optimize.setting_charts import search_charts
from sojourn.studies.optimize.wording import OptimumWords
from sojourn.studies.run.hourly import judged

EXTREMES = {"minimize": "lowest", "maximize": "highest"}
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

    kind = "Optimisation report"

    def __init__(self, record: Optimum) -> None:
        super().__init__(record)
        self.wording = OptimumWords(record)
        self.settings = self.wording.settings

    def brief(self) -> Iterator[BriefBlock]:
        record, best, rivals = self.record, self.record.confirmation, self._rivals()
        title = f"Best: {_label(best)}" if best else self._no_best(in_full=False)
        lines = [*self._merit(False), *self._worst_hour(False), *self._doubts(False)]
        yield Heading(title, lines, record.partial)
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
        return f"The best setting has {self.settings.phrase(self.record.best)}."

    def findings(self) -> Iterator[str]:
        record = self.record
        yield from self._merit(in_full=True)
        yield from self._worst_hour(in_full=True)
        name = busiest(record.stored_model, record.estimates, record.notes)
        if name and has_rivals(record.stored_model):
            load = percent(loads([name], record.estimates)[name])
            yield f"The bottleneck is then {name}, which is busy {load} of the time."
        yield from self._doubts(in_full=True)

    def tiles(self) -> list[Tile]:
        best = self.record.confirmation
        if best is None:
            return []
        figures = zip(self._headings(), self._figures(best), strict=True)
        return [
            *(
                Tile(self.settings.title(name), self.settings.value(name, own))
                for name, own in best.setting.items()
            ),
            *(Tile(heading.full, *full_cell(figure)) for heading, figure in figures),
        ]

    def sections(self) -> list[Section]:
        record, vary = self.record, as_written(self.record.vary)
        objective = record.objective
        facts = [
            (
                "Varied",
                f"{self.settings.heading(name, values)}: {listing(map(typed, values), most=30)}",
            )
            for name, values in vary.items()
        ]
        facts.append((f"Made {EXTREMES[objective.sense]}", self.aloud(objective.text)))
        question = {"vary": varied(vary), objective.sense: objective.text}
        return [
            *sections_of({"The choice": self._choice(), "The search": self._search()}),
            *sections_of({"Method": self.method_notes()}),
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
        what, extreme = objective.text, EXTREMES[objective.sense]
        if in_full and objective.address:
            what = phrase(objective.address, self.words).removeprefix("the ")
        elif in_full and what in record.vary and (things := self.settings.things(what)):
            what, extreme = things.many, "fewest" if objective.sense == "minimize" else "most"
        elif in_full and what in record.vary:
            what = f"value for {self.settings.name(what)}"
        elif in_full:
            what = "objective"
        elif not in_full and objective.text not in record.vary:  # a report has it in a tile
            what += f", {brief_text(_measured(record.confirmation.objective, objective.unit))},"
        settings = "the settings" if record.exhaustive else "the settings tried"
        among = f"of all {settings}"
        if record.requirements:
            among = f"among {settings} that {self.needs(in_full)}"
        yield f"It has the {extreme} {what} {among}."
        if what == "objective":
            yield f"The objective is {self.aloud(objective.text)}."

    def aloud(self, formula: str) -> str:
        return self.wording.aloud(formula)

    def _worst_hour(self, in_full: bool) -> Iterator[str]:
        """A requirement is on the whole run, so the best setting may still fail at its peak."""
        record = self.record
        required = {
            need.address.subject: need.target
            for need in record.requirements
            if need.address and need.address.metric == "service_level"
            if need.target and need.sign.startswith(">")
        }
        for own in judged(record.hours, LevelTargets(record.stored_model, record.best), required)[
            :1
        ]:
            if not own.count_of("misses"):
                yield f"With it, {own.clause()}."
                continue
            study = "Staff" if in_full else "sojourn staff"
            yield (
                f"That judges the run as a whole: {own.clause()}. To meet the target in every "
                f"{own.hours.interval}, use {study}."
            )

    def _doubts(self, in_full: bool) -> Iterator[str]:
        """The settings that the runs could not rule out, and what might."""
        record = self.record
        precision, budget = "--precision", "--budget"
        if in_full:
            precision, budget = "precision", "limit on events"

        def named(outcomes: list[SettingOutcome]) -> str:
            several = self.settings.several(each.setting for each in outcomes)
            return f"a setting with {several}" if in_full else _labels(outcomes)

        close, unbounded, unsettled = (
            [each for each in record.too_close if each.status == status]
            for status in ("close", "unbounded", "unsettled")
        )
        if close:
            better = " would be better, and" if record.confirmation else ""
            cures = (each.advice for each in close if each.advice)
            cure = next(cures, f"A smaller {precision} or a larger {budget} may decide it.")
            if in_full and ", as in '" in cure:
                cure = "Allow a few to miss, such as 1%."
            yield f"Too close to call: {named(close)}{better} may just qualify. {cure}"
        if unbounded:
            yield (
                f"Undecided: at {named(unbounded)}, a figure could be far worse than it looks. "
                f"Where the cause is something rare, it needs a larger {budget}."
            )
        if unsettled:
            yield (
                f"Undecided: {named(unsettled)} had not reached a steady state. A larger "
                f"{budget} may decide it."
            )
        if record.ties:
            how = ", as far as the runs can tell" if record.objective.is_simulated else ""
            yield f"As good{how}: {named(record.ties)}."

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
            typed_heading = self.units.typed(text, own.address.unit) if own.address else text
            yield Label(typed_heading, self.wording.title(text, own))

    def _figures(self, outcome: SettingOutcome) -> list[Measured]:
        record = self.record
        found = record.required_figures(outcome) | {record.objective.text: outcome.objective}
        checks = zip(record.requirements, outcome.requirements, strict=True)
        # Of two bounds on one figure, the nearer.
        known = (
            (need.figure, own) for need, own in checks if own and own.estimate.value is not None
        )
        ranked = sorted(known, key=lambda pair: -abs(float(pair[1].estimate) - pair[1].target))
        targets = {text: own.target for text, own in ranked}
        return [
            _measured(found[text], own.unit)._replace(
                factor=self.wording.factor(own), target=targets.get(text)
            )
            for text, own in self._columns.items()
        ]

    def _table(
        self, caption: str, outcomes: Sequence[SettingOutcome], folded: bool = False
    ) -> Table:
        headers: list[Words] = [Label("", "Verdict"), Label("", "Why")]
        vary = as_written(self.record.vary)
        headers += [Label(name, self.settings.heading(name, own)) for name, own in vary.items()]
        headers += [*self._headings(), Label("replications", "Replications")]
        rows: list[list[Entry]] = [
            [
                VERDICTS.get(each.status, Label(each.status, each.status.capitalize())),
                Label("", self.wording.reason(each, self.target)),
                *_values(each),
                *self._figures(each),
                f"{each.replications:,}",
            ]
            for each in outcomes
        ]
        marked = next((row for row, each in enumerate(outcomes) if each.status == "best"), None)
        return Table(caption, headers, rows, left=2, marked=marked, folded=folded)

    def _choice(self) -> Iterator[Block]:
        record = self.record
        intervals = f"Under each figure is its {level(record.confidence)} confidence interval."
        yield " ".join([intervals, *self._freshness()])
        has_best = record.confirmation is not None
        caption = "The best setting and its nearest rivals" if has_best else "The nearest misses"
        rivals = self._rivals()
        yield self._table("The best setting" if has_best and not rivals[1:] else caption, rivals)

    def _search(self) -> Iterator[Block]:
        settings = self.record.settings
        yield self._extent()
        if sum(bool(each.replications) for each in settings) > 1:
            yield Gallery("", [View("", search_charts(self.record, self.wording))])
        caption = "Every setting looked at"
        if len(settings) > MOST_LISTED:
            caption = f"The first {MOST_LISTED:,} settings"
        yield self._table(caption, settings[:MOST_LISTED], folded=True)


page = OptimumPage
