"""What an exact solution says."""

from __future__ import annotations

from collections.abc import Iterator

from sojourn.render.page import BriefBlock, Heading, Section
from sojourn.render.phrases import level
from sojourn.statistics.measuring.address import Address
from sojourn.studies.common.page import FILE
from sojourn.studies.run.figure_page import FigurePage
from sojourn.studies.run.tables import FigureTables
from sojourn.studies.run.worst_hours import percent_beside, target_level, verdict_on
from sojourn.studies.solve.record import Solution


class _ExactTables(FigureTables[Solution]):
    def is_telling(self, address: Address) -> bool:
        """A 0 mostly says that the model lacks a feature, but a wait of 0 is an answer."""
        found = self.record.get(address)
        return found is not None and (found.value > 0 or address.name == "wait")

    def detail_headers(self) -> list[str]:
        return ["exact", "", ""]


class SolutionPage(FigurePage[Solution]):
    """A run's tables and sentences, for figures that have no intervals."""

    kind = "Exact solution"

    def __init__(self, record: Solution, everything: bool = False) -> None:
        super().__init__(record)
        self.everything = everything
        self.tables = _ExactTables(record, self.units)

    def _heading(self) -> Heading:
        return self.heading(f"Exact steady state: {self.record.method}")

    def brief(self) -> Iterator[BriefBlock]:
        yield self._heading()
        if self.everything:
            yield from (self.tables.detail(name, everything=True) for name in self.record.subjects)
        else:
            yield from self.tables.node_by_node()

    def summary(self) -> Iterator[BriefBlock]:
        yield self._heading()
        yield from self.tables.kind_by_kind(self.record.subjects, self.ranking.bottleneck)

    def findings(self) -> list[str]:
        return [*self._against_targets(), *super().findings()]

    def _against_targets(self) -> Iterator[str]:
        for name in self.stations:
            found = self.record.get(Address(name, "service_level"))
            target = target_level(self.record, name)
            if found and target is not None:
                yield (
                    f"The service level at {name} is {percent_beside(found.value, target)}, which "
                    f"{verdict_on(found, target)} the target of {level(target)}."
                )

    def without_a_mean(self, most: str | None) -> str:
        return self.words.say("Theory gives no average for the time that a job takes here.")

    def sections(self) -> list[Section]:
        about = (
            "These are long-run figures from queueing theory, so they have no intervals. "
            "Any that theory doesn't give exactly is left out."
        )
        appendix = Section("Appendix", list(self.appendix()))
        repeating = self.repeating([("Method", self.record.method)], ["solve", FILE])
        return [Section("Figures", [about, *self.figures()]), appendix, repeating]


page = SolutionPage
