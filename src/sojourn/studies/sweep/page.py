"""What a sweep says: a row for each point and, in the report, a curve for each metric."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

from sojourn.errors import listing
from sojourn.model.keys import SYSTEM
from sojourn.notes import Note
from sojourn.render.page import BriefBlock, Entry, Heading, Label, Section, Table, sections_of
from sojourn.render.phrases import counted, level, phrase
from sojourn.statistics.digits import MISSING
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.selection import leading
from sojourn.statistics.measuring.titles import subject_title
from sojourn.statistics.pairing import verdict_between
from sojourn.studies.common.bottleneck import busiest
from sojourn.studies.common.page import FILE, StudyPage, as_words, varied
from sojourn.studies.common.settings import SettingWords, typed
from sojourn.studies.common.stored import as_written
from sojourn.studies.common.variants import by_subject, has_rivals, without_repeats
from sojourn.studies.run.hourly import worst_hours_table
from sojourn.studies.sweep.curves import Curves
from sojourn.studies.sweep.record import Point, Sweep
from sojourn.studies.sweep.targets import TargetFindings

METRICS_IN_A_BRIEF_TABLE, METRICS_IN_A_FULL_TABLE = 4, 7
IN_THE_MODELS_UNIT = 10.0  # so many of any unit are told in that unit
MOST_CELLS = 30_000  # in a browser
MOST_OPEN_TABLES, MOST_OPEN_ROWS = 3, 30
MOST_REMARKS, MOST_WARNINGS = 8, 4


class SweepPage(StudyPage[Sweep]):
    """It shows the settings as they are written in JSON, which is all that a saved sweep has."""

    kind = "Sweep report"

    def __init__(self, record: Sweep) -> None:
        super().__init__(record)
        self.vary = as_written(record.vary)
        self.points = [replace(own, settings=as_written(own.settings)) for own in record.points]
        self.units = replace(self.units, is_steady=any(own.steady_state for own in self.points))
        kept = set(record.metrics)
        figures = (pair for own in self.points for pair in own.estimates.items() if pair[0] in kept)
        self.units = self.units.suiting(figures)
        self.settings = SettingWords(record.stored_model)
        self.targets = TargetFindings(self.points, self.settings, record.stored_model)

    def brief(self) -> Iterator[BriefBlock]:
        yield self._heading()
        yield from self._tables(self.points, METRICS_IN_A_BRIEF_TABLE)
        yield from self._hour_by_hour(self.points)
        yield from self._closing()

    def summary(self) -> Iterator[BriefBlock]:
        yield self._heading()
        yield from self._tables_for_a_browser()
        yield from self._closing()

    def _heading(self) -> Heading:
        record, facts = self.record, [counted(len(self.points), "point")]
        if each := self._replications():
            facts.append(f"{each} replication{'' if each == '1' else 's'} each")
        if self.units.is_steady:
            facts.append("in steady state")
        facts += [f"{level(record.confidence)} intervals", f"seed {record.seed}"]
        return self.heading(f"{', '.join(facts)}, {record.wall_time:.2f} s")

    def _replications(self) -> str:
        """Such as "20", or "20 to 300"."""
        counts = sorted({point.replications for point in self.points if point.replications})
        return " to ".join(f"{count:,}" for count in dict.fromkeys(counts[:1] + counts[-1:]))

    def _closing(self) -> Iterator[str]:
        yield "\n".join(self._remarks("At", _reasons, MOST_REMARKS))
        yield "\n".join(self._remarks("Note, at", _warnings, MOST_REMARKS))
        yield "\n".join(self.note_lines())

    def warnings(self) -> list[str]:
        def said_at(point: Point) -> list[str]:
            return [*map(self.settings.reason, _reasons(point)), *_warnings(point)]

        return [*super().warnings(), *self._remarks("With", said_at, MOST_WARNINGS, in_full=True)]

    def _remarks(
        self,
        opening: str,
        said_at: Callable[[Point], Iterable[str]],
        most: int,
        in_full: bool = False,
    ) -> Iterator[str]:
        """Each once, with the points that it was made at."""
        said: dict[str, list[Point]] = {}
        for point in self.points:
            for remark in said_at(point):
                said.setdefault(remark, []).append(point)
        for remark, points in list(said.items())[:most]:
            is_general = len(points) == len(self.points) > 1
            where = "every point" if is_general else listing(map(_label, points), most=4)
            if in_full:
                where = (
                    "every setting"
                    if is_general
                    else self.settings.several(own.settings for own in points)
                )
            yield f"{opening} {where}: {remark}"
        if len(said) > most:
            yield f"There are {len(said) - most:,} more like these, which --json gives in full."

    def _tables_for_a_browser(self, with_bottleneck: bool = False) -> Iterator[str | Table]:
        points = self.points[: max(MOST_CELLS // max(len(self.record.metrics), 1), 1)]
        if len(points) < len(self.points):
            shown = f"the first {len(points):,} of {len(self.points):,} points"
            yield f"These are {shown}. The workbook and the CSV have them all."
        yield from self._tables(points, METRICS_IN_A_FULL_TABLE, with_bottleneck)
        yield from self._hour_by_hour(points)

    def _varied(self) -> list[Label]:
        return [Label(name, self.settings.heading(name, own)) for name, own in self.vary.items()]

    def _hour_by_hour(self, points: list[Point]) -> Iterator[Table]:
        variants = [
            ([typed(point.settings[name]) for name in self.vary], self.targets.hours_at(point))
            for point in points
            if point.hours
        ]
        if variants:
            table = worst_hours_table(self._varied(), variants)
            yield replace(table, folded=len(table.rows) > MOST_OPEN_ROWS)

    def _tables(
        self, points: list[Point], width: int, with_bottleneck: bool = False
    ) -> Iterator[Table]:
        """One for each subject, unless all the metrics fit in one."""
        groups = [
            (subject, addresses[first : first + width])
            for subject, addresses in by_subject(self.record.metrics, width).items()
            for first in range(0, len(addresses), width)
        ]
        for number, (subject, shown) in enumerate(groups or [("", [])]):
            names = ("the whole system" if own.subject == SYSTEM else own.subject for own in shown)
            subjects = listing(map(subject_title, dict.fromkeys(names)), most=4)
            labels = (self.units.label(address, with_subject=not subject) for address in shown)
            is_minor = number >= MOST_OPEN_TABLES and subject != SYSTEM
            yield Table(
                Label(subject, f"Figures for {subjects}" if shown else "Settings"),
                [*self._varied(), "Bottleneck", *labels, Label("", "Status")],
                [self._row(point, shown, with_bottleneck and not number) for point in points],
                left=len(self.vary) + 1,
                folded=len(points) > MOST_OPEN_ROWS or is_minor,
            )

    def _row(self, point: Point, shown: list[Address], with_bottleneck: bool) -> list[Entry]:
        targets = self.targets.at(point)
        return [
            *(typed(point.settings[name]) for name in self.vary),
            (self._bottleneck(point) if with_bottleneck else None) or "",
            *(
                self.units.cell(
                    point.estimates.get(own), own.unit, address=own, target=targets.of(own)
                )
                or MISSING
                for own in shown
            ),
            "" if point.status == "ok" else point.status.replace("_", " "),
        ]

    def _bottleneck(self, point: Point) -> str | None:
        if not has_rivals(self.record.stored_model):
            return None
        overloads = [Note(str(point.reason), "overloaded", name) for name in point.overloaded]
        return busiest(self.record.stored_model, point.estimates, [*overloads, *point.notes])

    def _known(self, address: Address | None) -> list[tuple[Point, Estimate]]:
        """The points at which it has a value, in the grid's order."""
        found = ((point, point.estimates.get(address)) for point in self.points)
        return [(point, own) for point, own in found if own and own.value is not None]

    def _moves(self, address: Address) -> bool:
        if not (bounded := [own for _, own in self._known(address) if own.low is not None]):
            return False
        least = min(bounded, key=lambda own: math.inf if own.high is None else own.high)
        return any(verdict_between(least, own) == "higher" for own in bounded)

    @cached_property
    def _lead(self) -> Address | None:
        """The metric that tells the answer: one that the settings clearly move, if there is one."""
        known = sorted(filter(self._known, self.record.metrics), key=self._range, reverse=True)
        return leading(list(filter(self._moves, known))) or leading(known)

    def _range(self, address: Address) -> float:
        """From its least to its most, in proportion to the figure."""
        values = [float(own) for _, own in self._known(address)]
        return (max(values) - min(values)) / (max(map(abs, values)) or 1.0)

    def answer(self) -> str:
        if (address := self._lead) is None:
            return "No setting gave an answer."
        known = self._known(address)
        order = sorted(range(len(known)), key=lambda place: float(known[place][1]))
        ends = known[order[0]], known[order[-1]]
        units, what = self.units.sharing(own.value for _, own in ends), phrase(address, self.words)
        if any(map(self.settings.is_time, self.vary)):
            # The settings are in the model's unit, so long times stay in it too.
            units = replace(units, typical=min(units.typical, IN_THE_MODELS_UNIT))
        targets = {self.targets.at(point).of(address) for point, _ in ends}
        figures = units.apart([own for _, own in ends], address.unit, targets)
        least, most = (
            f"{figure} (with {self.settings.phrase(point.settings)})"
            for figure, (point, _) in zip(figures, ends, strict=True)
        )
        if len(known) == 1:
            return f"With one setting to go by, {what} is {least}."
        opening = f"Over {counted(len(known), 'setting')}, {what}"
        (_, low), (_, high) = ends
        if figures[0] == figures[1]:
            return f"{opening} stays at {figures[0]}."
        span = f"{least} up to {most}" if order[0] < order[-1] else f"{most} down to {least}"
        if None not in (low.low, high.low) and verdict_between(low, high) == "unclear":
            return f"{opening} goes from {span}. Those intervals overlap, so it may be chance."
        return f"{opening} goes from {span}."

    def findings(self) -> Iterator[str]:
        yield from self.targets.findings(self._lead)
        found: dict[str, list[dict[str, Any]]] = {}
        for point in self.points:
            if name := self._bottleneck(point):
                found.setdefault(name, []).append(point.settings)
        if len(found) == 1:
            yield f"The bottleneck is {next(iter(found))} throughout."
        elif found:
            places = (
                f"{name} at {counted(len(own), 'setting')}"
                if len(self.vary) > 1
                else f"{name} (with {self.settings.several(own)})"
                for name, own in found.items()
            )
            yield f"The bottleneck moves: it is {listing(places, most=4)}."

    def sections(self) -> list[Section]:
        record = self.record
        metrics = sorted(record.metrics, key=lambda address: address != self._lead)
        drawn = without_repeats(metrics, [point.estimates for point in self.points])
        curves = Curves(self.vary, self.units, self.settings, record.stored_model).blocks(
            self.points, drawn, record.confidence
        )
        facts = [
            ("Replications", f"{self._replications() or 'none'} for each setting"),
            ("Confidence", level(record.confidence)),
        ]
        command = ["sweep", FILE, *as_words({"vary": varied(self.vary)})]
        if all(point.estimates.keys() <= set(metrics) for point in self.points):
            command += as_words({"metric": record.metrics})
        return [
            Section("Curves", list(curves)),
            Section("Every setting", list(self._tables_for_a_browser(with_bottleneck=True))),
            *sections_of({"Method": self.method_notes()}),
            self.repeating(facts, command),
        ]


def _reasons(point: Point) -> list[str]:
    return [point.reason] if point.reason else []


def _warnings(point: Point) -> list[str]:
    """Every point has notes on its method, which would bury these."""
    return [note for note in point.notes if note.is_warning]


def _label(point: Point) -> str:
    label = ", ".join(f"{name}={typed(value)}" for name, value in point.settings.items())
    return label if len(point.settings) == 1 else f"({label})"


page = SweepPage
