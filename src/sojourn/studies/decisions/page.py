"""What the pages of `optimize` and `staff` share: the requirements in words."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from sojourn.errors import listing, plain
from sojourn.render.page import Section
from sojourn.render.phrases import level, phrase
from sojourn.statistics.measuring.address import Address
from sojourn.studies.common.page import FILE, StudyPage, as_words
from sojourn.studies.decisions.record import Constraint, Decision
from sojourn.vocabulary import with_article

SIGNS = {">=": "of at least", "<=": "of at most", ">": "above", "<": "below"}

D = TypeVar("D", bound=Decision)


class DecisionPage(StudyPage[D]):
    """The terminal quotes the requirements as they were typed, and a report spells them out."""

    def needs(self, in_full: bool, ending: str = "") -> str:
        """Such as "meet wait<=0.5", or "give an average wait at Desk of at most 30 s".

        `ending` goes on the verb. It is empty if nothing is required.
        """
        requirements = self.record.requirements
        if not requirements:
            return ""
        if in_full:
            return f"give{ending} {listing(map(self._spelled_out, requirements))}"
        return f"meet{ending} {listing(each.text for each in requirements)}"

    def aloud(self, formula: str) -> str:
        """An objective or a requirement in plain words."""
        raise NotImplementedError

    def _spelled_out(self, need: Constraint) -> str:
        if need.target is None:
            return f"a result in which {self.aloud(need.text)}"
        if need.address is None:
            return f"a value {SIGNS[need.sign]} {plain(need.target)} for {self.aloud(need.figure)}"
        noun = phrase(need.address, self.words).removeprefix("the ")
        return f"{with_article(noun)} {SIGNS[need.sign]} {self.target(need.address, need.target)}"

    def target(self, address: Address, value: float) -> str:
        """Such as "80%" or "30 s"."""
        if address.unit == "share":
            return level(value)
        if address.unit == "time" and self.units.time:
            return self.units.span(value)
        return f"{plain(value)} {self.units.of(address.unit)}".rstrip()

    def repeating_search(
        self,
        facts: Sequence[tuple[str, str]],
        question: Mapping[str, Any],
        switches: Sequence[str] = (),
        models: Mapping[str, tuple[str, dict[str, Any] | None]] | None = None,
    ) -> Section:
        """How to repeat it. `facts` and the flags in `question` leave out the requirements."""
        record = self.record
        texts = list(dict.fromkeys(each.text for each in record.requirements))
        needs = dict.fromkeys(map(self._spelled_out, record.requirements))
        facts = [*facts, *(("Required", need) for need in needs)]
        facts.append(("Confidence", level(record.confidence)))
        flags = {**question, "require": texts, **record.options, "seed": record.seed}
        command = [record.kind, FILE, *as_words(flags), *switches]
        return self.repeating(facts, () if record.partial else command, models)
