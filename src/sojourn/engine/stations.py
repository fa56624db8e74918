"""A station with servers. Service starts in `start` and is interrupted in `interrupt`, whatever the cause."""

from __future__ import annotations

from typing import Any

from .agenda import Phase, order_of
from .jobs import Job
from .lanes import Lane
from .places import Place
from .primitives import Event
from .servers import Server, Team
from .tallies import Census
from .world import World


class Usher:
    """Decides which waiting job gets which server, where that is not obvious."""

    def has_server_for(self, job: Job) -> bool:
        raise NotImplementedError


class Station(Place):
    def __init__(self, name: str, group: str, world: World, census: Census) -> None:
        Place.__init__(self, name, group, world, census)
        self.teams: list[Team] = []
        self.lanes: list[Lane] = []  # best priority first
        self.quantum = float("inf")
        self.overhead = 0.0
        self.time_away: Any = None
        # With one lane, one team and nothing that interferes, any job can take any server, and these two are set.
        self.only_lane: Any = None
        self.only_team: Any = None
        # Otherwise every change is left to these two, at the end of the event.
        self.usher: Any = None
        self.dispatcher: Any = None

    def has_free_server(self) -> bool:
        return any([team.idle.size for team in self.teams])  # noqa: C419

    def has_server_for(self, job: Job) -> bool:
        if self.only_team is not None:
            return bool(self.only_team.idle.size)
        job.lane = self.lane_for(job)
        return bool(self.usher.has_server_for(job))

    def lane_for(self, job: Job) -> Lane:
        terms = job.terms
        lane: Lane = terms.lane
        if job.present and job.started:
            lane = terms.batches_lane or terms.holders_lane
        elif terms.acquire is not None and job.holds_its_units():
            lane = terms.holders_lane
        return lane

    def arrive(self, job: Job) -> None:
        if job.terms.balk is not None and self.balks(job):
            return
        self.admit(job)
        job.ticket = job.order
        if self.only_team is not None and self.only_team.idle.size:
            self.start(self.only_team.idle.at(0), job)
            return
        self.enqueue(job, False)
        self.wait(job)

    def enqueue(self, job: Job, at_head: bool) -> None:
        lane = self.only_lane
        if lane is None:
            job.lane = lane = self.lane_for(job)
            self.world.wake(self.dispatcher, self.world.dispatching)
        if lane.needs_length and job.remaining < 0:
            job.work = job.remaining = job.terms.late_service.draw(job)
        self.world.tickets += 1
        if at_head:
            lane.push_interrupted(job, self.world.tickets)
        else:
            lane.push(job, self.world.tickets)

    def withdraw(self, job: Job) -> None:
        lane = job.lane if self.only_lane is None else self.only_lane
        lane.remove(job)

    def start(self, server: Server, job: Job) -> None:
        """Starts a job, with any batch that it leads. The job is in no lane, and the units that it needs are free."""
        own = server.team.service
        if job.remaining < 0 or (own is not None and not job.started):
            job.work = job.remaining = job.terms.late_service.draw(job) if own is None else own.draw(job)
        if job.terms.uses is not None:
            server.units = job.terms.uses
            server.units.take()
        self.begin(job)
        mate = job.mate
        while mate is not None:
            self.begin(mate)
            mate = mate.mate
        self.world.tickets += 1
        server.start_number = self.world.tickets
        server.job = job
        server.serving = True
        if server.charge is not job.terms.account.busy:
            server.account = job.terms.account
            server.refresh()
        server.turn = min(job.remaining, self.quantum)
        self.world.calendar.push(server, self.world.now + (self.overhead + server.turn))
        if self.world.recorder is not None:
            self.world.recorder("start", self, job, server, server.time)

    def interrupt(self, server: Server, work_done: str, cause: str) -> None:
        """Stops a service. The job waits, but stays at its server until `requeue` is called."""
        job = server.job
        undone = min(server.time - self.world.now, server.turn)
        self.world.cancel(server)
        job.remaining = (job.remaining - server.turn) + undone
        self.discard_work(job, work_done)
        server.serving = False
        self.free_units(server)
        if self.world.recorder is not None:
            self.world.recorder("interrupt", self, job, server, cause)
        while job is not None:
            self.wait(job)
            job = job.mate

    def discard_work(self, job: Job, work_done: str) -> None:
        if work_done == "restart":
            job.remaining = job.work
        elif work_done == "resample":
            job.work = job.remaining = -1.0

    def requeue(self, server: Server, at_head: bool) -> None:
        job = server.job
        server.job = None
        self.enqueue(job, at_head)

    def complete(self, event: Event) -> None:
        server: Server = event  # type: ignore[assignment]
        job = server.job
        if server.turn < job.remaining:
            self.interrupt(server, "resume", "turn")
            self.requeue(server, False)
            self.redeploy(server)
            return
        if self.world.recorder is not None:
            self.world.recorder("finish", self, job, server)
        server.job = None
        server.serving = False
        while job is not None:
            mate = job.mate
            if mate is not None:
                job.mate = None
            if self.forward(job):
                server.team.staffing.departures += 1.0
            else:
                job.server = server
                server.holding += 1
            job = mate
        if server.holding:
            self.redeploy(server)
        else:
            self.vacate(server)

    def unblock(self, job: Job) -> None:
        server = job.server
        job.server = None
        Place.unblock(self, job)
        server.team.staffing.departures += 1.0
        server.holding -= 1
        if not server.holding:
            self.vacate(server)

    def free_units(self, server: Server) -> None:
        if server.units is not None:
            server.units.give_back()
            server.units = None

    def vacate(self, server: Server) -> None:
        """The last of a server's jobs has left it."""
        self.free_units(server)
        time_away = 0.0 if self.time_away is None else self.time_away.next()
        if time_away > 0:
            server.away = True
            if server.returning is None:
                server.returning = Return(self, server)
            self.world.schedule_background(server.returning, self.world.now + time_away)
            if self.world.recorder is not None:
                self.world.recorder("away", self, None, server, server.returning.time)
        self.redeploy(server)

    def redeploy(self, server: Server) -> None:
        """Finds a server whose state has changed its next job, or sends it off duty."""
        lane = self.only_lane
        if lane is not None and lane.size and not server.away and not server.holding:
            job = lane.head()
            lane.remove(job)
            self.start(server, job)
            return
        server.refresh()
        if server.team.surplus:
            server.team.roster.trim()
        if lane is None and self.waiting:
            self.world.wake(self.dispatcher, self.world.dispatching)


def server_event_order(server: Server) -> int:
    return server.order - order_of(Phase.DEPARTURE) + order_of(Phase.SERVER)


class Return(Event):
    """A server comes back from its time away."""

    def __init__(self, station: Station, server: Server) -> None:
        self.station = station
        self.server = server
        self.order = server_event_order(server)

    def fire(self) -> None:
        world = self.station.world
        world.background -= 1
        self.server.away = False
        if world.recorder is not None:
            world.recorder("back", self.station, None, self.server)
        self.station.redeploy(self.server)
