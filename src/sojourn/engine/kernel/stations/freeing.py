"""A station whose blocked jobs keep their servers, but give up their places."""

from __future__ import annotations

from sojourn.engine.kernel.core.jobs import Destination, Job
from sojourn.engine.kernel.core.tallies import Census
from sojourn.engine.kernel.core.world import World
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.stations.stations import Station


class FreeingStation(Station):
    """Only a newcomer can take such a place. A job that is blocked upstream comes in when another leaves."""

    def __init__(self, name: str, group: str, world: World, census: Census) -> None:
        Station.__init__(self, name, group, world, census)
        self.placeless = 0
        self.last_departure = -1.0
        self.refill = 0  # the jobs that were here before that instant's departures

    def block(self, job: Job, target: Destination) -> None:
        self.placeless += job.target is None  # else it was already held, at a door
        Place.block(self, job, target)

    def unblock(self, job: Job) -> None:
        self.placeless -= 1
        Station.unblock(self, job)

    def open_gate(self) -> None:
        self.refill = max(self.refill_now(), self.occupied + 1)
        self.last_departure = self.world.now
        Place.open_gate(self)

    def refill_now(self) -> int:
        return self.refill if self.last_departure == self.world.now else 0

    def makes_room(self, job: Job, ahead: int) -> bool:
        present = self.occupied + ahead
        return (
            present < self.refill_now() or present - self.placeless < self.terms_for(job).capacity
        )

    def has_room(self, job: Job) -> bool:
        return Place.has_room(self, job) or self.makes_room(
            job, self.gate.blocked.size if self.may_block else 0
        )

    def blocks(self, job: Job) -> bool:
        if not Place.blocks(self, job):
            return False
        if job.target is self:
            return bool(self.occupied >= self.refill_now())
        return not self.makes_room(job, self.gate.blocked.size)
