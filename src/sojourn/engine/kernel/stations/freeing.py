"""A station whose blocked jobs keep their servers, but give up their places."""

from __future__ import annotations

from sojourn.engine.kernel.core.jobs import Destination, Job
from sojourn.engine.kernel.core.system import SystemState
from sojourn.engine.kernel.core.tallies import Census
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.stations.stations import StationNode


class FreeingStation(StationNode):
    """Only a newcomer can take such a place.

    A job that is blocked upstream comes in when another leaves.
    """

    def __init__(self, name: str, group: str, system: SystemState, census: Census) -> None:
        StationNode.__init__(self, name, group, system, census)
        self.placeless = 0
        self.last_departure = -1.0
        self.refill = 0  # the jobs that were here before that instant's departures

    def block(self, job: Job, target: Destination) -> None:
        self.placeless += job.target is None  # else it was already held, pending admission
        Place.block(self, job, target)

    def unblock(self, job: Job) -> None:
        self.placeless -= 1
        StationNode.unblock(self, job)

    def lift_block(self, job: Job) -> None:
        self.placeless -= 1
        Place.lift_block(self, job)

    def wake_unblocker(self) -> None:
        self.refill = max(self.refill_now(), self.occupied + 1)
        self.last_departure = self.system.now
        Place.wake_unblocker(self)

    def refill_now(self) -> int:
        """Up to how many jobs it takes from upstream after this instant's departures."""
        return self.refill if self.last_departure == self.system.now else 0

    def makes_room(self, job: Job, ahead: int) -> bool:
        present = self.occupied + ahead
        return (
            present < self.refill_now() or present - self.placeless < self.terms_for(job).capacity
        )

    def has_room(self, job: Job) -> bool:
        return Place.has_room(self, job) or self.makes_room(
            job, self.unblocker.blocked.size if self.may_block else 0
        )

    def blocks(self, job: Job) -> bool:
        if not Place.blocks(self, job):
            return False
        if job.target is self:
            return bool(self.occupied >= self.refill_now())
        return not self.makes_room(job, self.unblocker.blocked.size)
