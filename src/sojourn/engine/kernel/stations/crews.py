"""A repair's place in the queue for a pool's units."""

from __future__ import annotations

from sojourn.engine.kernel.nodes.pools import Claim
from sojourn.engine.kernel.starts.dispatch import UnitRequest
from sojourn.engine.kernel.stations.breakdowns import BreakdownCycle


class CrewRequest(UnitRequest):
    """For one server, and one kind of stop."""

    def __init__(self, claim: Claim, cycle: BreakdownCycle, priority: float) -> None:
        UnitRequest.__init__(self, claim, priority)
        self.cycle = cycle

    def grant(self, units: Claim) -> None:
        self.cycle.take_crew(units)
