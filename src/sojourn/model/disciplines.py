"""The orders of service. To add one, list it here and give it a lane in the engine's `lanes`."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sojourn.model.planning.rules import Rule
from sojourn.model.traits import Trait


@dataclass(frozen=True)
class Discipline:
    """An order of service. One that doesn't give its traits leaves its station's load unknown."""

    rule: str
    traits: Trait = Trait.ANYTHING
    needs_length: bool = False  # whether a job's service time must be known while it waits
    arguments: tuple[str, ...] = ()
    # The rest is filled in for each station.
    quantum: float = math.inf
    overhead: float = 0.0
    function: Callable[..., Any] | None = None
    least: Rule | None = None  # what `least(...)` ranks the waiting jobs by
    limit: float = math.inf  # under ps: the most jobs that share at once
    weight: Rule | None = None  # under ps: what each job's share is in proportion to

    @property
    def interrupts(self) -> bool:
        """Whether a job may start before one that has started is done."""
        return Trait.INTERRUPTS in self.traits

    @property
    def shares_among_all(self) -> bool:
        """Whether it is processor sharing with no limit, under which there is no queue to order."""
        return self.rule == "ps" and self.limit == math.inf

    @property
    def is_blind(self) -> bool:
        """Whether it serves each job to its end, in an order that says nothing of their lengths."""
        return not self.needs_length and self.traits in Trait.REORDERS | Trait.VARIES

    @property
    def usage(self) -> str:
        """As it is written, with a blank for each argument."""
        blanks = ", ".join(f"{name}=" for name in self.arguments)
        return f"{self.rule}({blanks})" if blanks else self.rule


_SHARING = Trait.REORDERS | Trait.INTERRUPTS
DISCIPLINES = {
    discipline.rule: discipline
    for discipline in (
        Discipline("fifo", Trait.REORDERS),
        Discipline("lifo", Trait.REORDERS),
        Discipline("random", Trait.REORDERS | Trait.VARIES),
        Discipline("shortest_first", Trait.REORDERS, needs_length=True),
        Discipline("srpt", _SHARING, needs_length=True),
        Discipline("ps", _SHARING, arguments=("limit", "weight")),
        Discipline("round_robin", _SHARING, arguments=("quantum", "overhead")),
    )
}
