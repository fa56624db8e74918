"""The orders of service. To add one, list it here and give it a lane in engine/lanes.py."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Discipline:
    rule: str
    needs_length: bool = False  # whether a job's service time must be known while it waits
    interrupts: bool = False  # whether a job can start before one that has started is done
    arguments: tuple[str, ...] = ()
    # The rest is filled in for each station.
    quantum: float = math.inf
    overhead: float = 0.0
    function: Callable[..., Any] | None = None

    @property
    def usage(self) -> str:
        return (
            f"{self.rule}({', '.join(f'{name}=' for name in self.arguments)})"
            if self.arguments
            else self.rule
        )


DISCIPLINES = {
    discipline.rule: discipline
    for discipline in (
        Discipline("fifo"),
        Discipline("lifo"),
        Discipline("random"),
        Discipline("shortest_first", needs_length=True),
        Discipline("srpt", needs_length=True, interrupts=True),
        Discipline("ps", interrupts=True),
        Discipline("round_robin", interrupts=True, arguments=("quantum", "overhead")),
    )
}
DISCIPLINE_ARGUMENTS = {rule: discipline.arguments for rule, discipline in DISCIPLINES.items()}
