"""What an exact solution says."""

from __future__ import annotations

from collections.abc import Iterator

from sojourn.render.page import BriefBlock, Section, Table
from sojourn.statistics.digits import exact_figure
from sojourn.statistics.measuring.selection import at, shown_in
from sojourn.studies.common.page import FILE, StudyPage
from sojourn.studies.solve.record import Solution


class SolutionPage(StudyPage[Solution]):
    """Each station's exact figures, and the system's."""

    kind = "Exact solution"

    def __init__(self, record: Solution, everything: bool = False) -> None:
        super().__init__(record)
        self.everything = everything

    def brief(self) -> Iterator[BriefBlock]:
        yield self.heading(f"Exact steady state: {self.record.method}")
        yield from self._tables()

    def answer(self) -> str:
        return f"These are exact long-run figures, by this method: {self.record.method}."

    def sections(self) -> list[Section]:
        repeating = self.repeating([("Method", self.record.method)], ["solve", FILE])
        return [Section("Figures", list(self._tables())), repeating]

    def _tables(self) -> Iterator[Table]:
        solution = self.record
        if self.everything:
            yield from map(self._detail, solution.subjects)
            return
        stations = solution.of_kind("station")
        if len(stations) > 12:
            yield from self._overview("station", stations, "station")
        else:
            for station in stations:
                yield self._detail(station)
                own = [n for n in solution.of_kind("class") if solution.subjects[n].node == station]
                yield from self._overview("by class", own, "class")
        yield from map(self._detail, solution.of_kind("system")[:1])
        yield from self._overview("by class", solution.of_kind("system")[1:], "system")

    def _cell(self, address: str) -> str:
        found = self.record.get(address)
        return exact_figure(found.value, address.unit) if found else ""  # type: ignore[attr-defined]

    def _detail(self, subject: str) -> Table:
        solution = self.record
        addresses = solution.addresses[subject]
        if not self.everything:
            main = (at(subject, m) for m in shown_in("detail", solution.subjects[subject].kind))
            # A 0 mostly says that the model lacks a feature, but a wait of 0 is an answer.
            addresses = [
                a for a in main if a in solution and (solution[a].value or a.name == "wait")
            ]
        rows = [[self.units.label(a, with_subject=False), self._cell(a)] for a in addresses]
        return Table("", [subject, "exact"], rows)  # type: ignore[arg-type]

    def _overview(self, title: str, subjects: list[str], kind: str) -> Iterator[Table]:
        if len(subjects) > 1:
            metrics = [
                metric
                for metric in shown_in("row", kind)
                if any(self.record.value(subject, metric.name) for subject in subjects)
            ]
            rows = [[name, *(self._cell(at(name, m)) for m in metrics)] for name in subjects]
            yield Table("", [title, *metrics], rows)


page = SolutionPage
