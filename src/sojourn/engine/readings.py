"""What a rule reads, among the things that can change while no job moves."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from sojourn.engine.kernel.core.evaluators import VariableState
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.nodes.pools import Pool
from sojourn.model.timetable import Timetable


@dataclass
class Readings:
    """An expression shows them. A Python function has to be watched while it is asked."""

    staffed: list[Place] = field(default_factory=list)  # whose servers it counts
    queues: list[Place] = field(default_factory=list)  # whose waiting or started jobs it counts
    pools: list[Pool] = field(default_factory=list)
    timetables: list[Timetable] = field(default_factory=list)
    variables: set[str] = field(default_factory=set)

    def note(self, source: Any) -> None:
        """Anything else, such as a parameter that is a number, can't change."""
        if isinstance(source, Place):
            self.staffed.append(source)
        elif isinstance(source, Pool):
            self.pools.append(source)
        elif isinstance(source, Timetable):
            self.timetables.append(source)
        elif isinstance(source, VariableState):
            self.variables.add(source.name)
