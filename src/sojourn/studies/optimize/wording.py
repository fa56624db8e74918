"""An optimum's objective, requirements and reasons, in plain words and in fitting units."""

from __future__ import annotations

import re
from collections.abc import Callable

from sojourn.errors import plain
from sojourn.render.phrases import in_full
from sojourn.render.units import Units
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.studies.common.settings import SettingWords
from sojourn.studies.common.stored import as_written
from sojourn.studies.decisions.plain_words import read_aloud
from sojourn.studies.decisions.record import Constraint, Criterion
from sojourn.studies.optimize.record import Optimum, SettingOutcome


class OptimumWords:
    """Each figure is in the unit that suits its target or, for the objective, its best value."""

    def __init__(self, optimum: Optimum) -> None:
        self._optimum, self.settings = optimum, SettingWords(optimum.stored_model)

    def aloud(self, formula: str) -> str:
        """Such as "the average wait at Desk"."""
        optimum = self._optimum
        if formula in optimum.vary:
            return self.settings.name(formula)
        named = (own.address for own in optimum.requirements if own.address)
        return read_aloud(formula, optimum.words, [*optimum.estimates, *named], optimum.vary)

    def _units(self, criterion: Criterion, address: Address) -> Units:
        best = self._optimum.confirmation
        size = best.objective.value if best else None
        size = criterion.target if isinstance(criterion, Constraint) else size
        mean = Address(address.subject, address.metric, None, address.measure)
        return Units(self._optimum.time_unit).suiting([(mean, Estimate(size))])

    def factor(self, criterion: Criterion) -> float:
        """From the model's unit to that in the figure's title."""
        address = criterion.address
        return self._units(criterion, address).scale(address).factor if address else 1.0

    def title(self, text: str, criterion: Criterion) -> str:
        """A metric in words and with its unit, or what to call any other formula."""
        optimum, address = self._optimum, criterion.address
        if address is not None:
            return self._units(criterion, address).titled(in_full(address, optimum.words), address)
        if text in optimum.vary:
            return self.settings.heading(text, as_written(optimum.vary[text]))
        return "Objective" if criterion is optimum.objective else _opening(self.aloud(text))

    def reason(self, outcome: SettingOutcome, target: Callable[[Address, float], str]) -> str:
        """Each of its clauses opens with the formula that it is about, and may have its target."""
        optimum, clauses = self._optimum, []
        figures = {optimum.objective.text, *(need.figure for need in optimum.requirements)}
        for clause in self.settings.reason(outcome.reason).split("; "):
            figure = max((f for f in figures if clause.startswith(f"{f} ")), key=len, default="")
            targets = {
                plain(own.target): target(need.address, own.target)
                for need, own in zip(optimum.requirements, outcome.requirements, strict=True)
                if own and need.address and need.figure == figure
            }
            pieces = re.split("([ ,])", clause[len(figure) :])
            rest = "".join(targets.get(piece, piece) for piece in pieces)
            clauses.append(self.aloud(figure) + rest if figure else clause)
        return _opening("; ".join(clauses))


def _opening(text: str) -> str:
    """With a capital, unless it opens with a name of the user's."""
    return "T" + text[1:] if text.startswith("the ") else text
