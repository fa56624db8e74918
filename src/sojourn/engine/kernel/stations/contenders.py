"""Jobs that find a station full, but may take the place of one that `on_interrupt` sends away."""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.jobs import Destination, Job
from sojourn.engine.kernel.core.primitives import cast
from sojourn.engine.kernel.core.scheduler import Phase, Task, order_of
from sojourn.engine.kernel.stations.lanes import Lane
from sojourn.engine.kernel.stations.servers import ServerState
from sojourn.engine.kernel.stations.stations import StationNode


class Contender:
    """A job that waits to be judged. One that is blocked is still at its sender."""

    def __init__(self, job: Job, origin: Destination | None, priority: float) -> None:
        self.job = job
        self.origin = origin
        self.priority = priority
        self.is_blocked = self.job.target is not None


class Contest(Task):
    """Judges them twice in an instant, best priority first.

    Before the starts, one may take a place and a server that a departure has freed. After them, it
    may displace a job. So nobody is displaced for a job that could have got in anyway.
    """

    def __init__(self, station: StationNode, rank: int, worst_priority: float) -> None:
        Task.__init__(self)
        self.station = station
        self.early_order = order_of(Phase.ADMISSION) - (1 << 30) + rank  # ahead of other applicants
        self.worst_priority = worst_priority  # at or below this, a job can displace nobody
        self.contenders: list[Contender] = []
        self.judged = 0  # how many of them have had their early look
        self.guest: Any = None  # a blocked job that is being let in
        self.probe: Any = None  # stands in for a blocked job, whose terms are its sender's

    def detains(self, job: Job, origin: Destination | None) -> bool:
        """Whether it keeps, for now, a job that has been offered and found no room."""
        if job is self.guest:
            self.station.reserve(job)
            return True
        if job.terms.timeout is not None and job.terms.timeout.is_too_late(job):
            return False
        return self.add(job, origin, job.priority)

    def note_blocked(self, job: Job) -> None:
        """The job stays blocked unless it can displace one in this instant."""
        self.add(job, None, self.station.terms_for(job).priority)

    def add(self, job: Job, origin: Destination | None, priority: float) -> bool:
        """Lines the job up behind those that are as urgent, unless it has no chance."""
        if priority >= self.worst_priority:
            return False
        place = len(self.contenders)
        while place > 0 and cast(Contender, self.contenders[place - 1]).priority > priority:
            place -= 1
        self.contenders.insert(place, Contender(job, origin, priority))
        self.judged = min(self.judged, place)
        self.look_in(self.early_order)
        return True

    def look_in(self, order: int) -> None:
        """Has it run at this point of the instant, unless it is due already."""
        if not self.queued:
            self.order = order
            self.station.system.postpone(self)

    def run(self) -> None:
        """A job that is let in must arrive, or start, before the next is judged."""
        if self.order == self.early_order:
            while self.judged < len(self.contenders):
                contender = self.contenders[self.judged]
                if not contender.is_blocked and self.takes_freed_server(contender.job):
                    del self.contenders[self.judged]
                    self.station.reserve(contender.job)
                    self.look_in(self.early_order)
                    break
                self.judged += 1
        elif self.contenders:
            self.judged = 0
            self.judge(self.contenders.pop(0))
        if self.contenders:
            self.look_in(self.station.dispatcher.order + 1)

    def has_place_for(self, job: Job) -> bool:
        """With nobody displaced."""
        return self.station.occupied < job.terms.capacity or self.station.makes_room(job, 0)

    def takes_freed_server(self, job: Job) -> bool:
        """Whether there is now room, and an idle server that no waiting job has a claim to."""
        for index in range(len(self.station.lanes)):
            lane = cast(Lane, self.station.lanes[index])
            if lane.size and lane.priority <= job.priority:
                return False
        job.lane = self.station.lane_for(job)
        preemptor: Any = self.station.policy
        return self.has_place_for(job) and bool(preemptor.has_idle_server_for(job))

    def judge(self, contender: Contender) -> None:
        """For good. The job takes its place first, so that the one displaced can't take it back."""
        station, job = self.station, contender.job
        if contender.is_blocked:
            leaving = self.displaced_by(self.probe_for(job)) if job.target is station else []
            if leaving:
                self.guest = job
                job.hold.release()
                self.guest = None
        elif self.has_place_for(job) and self.could_start(job):
            leaving = []
            station.reserve(job)
        else:
            leaving = self.displaced_by(job)
            if leaving:
                station.reserve(job)
            else:
                station.drop(job)
                station.system.follow_overflows(job, contender.origin)
        for server in leaving:
            station.interrupt(server, "resume", "preempted")
            server.refresh()
            station.call_dispatcher()

    def could_start(self, job: Job) -> bool:
        """At an idle server, or by pre-empting."""
        job.lane = self.station.lane_for(job)
        preemptor: Any = self.station.policy
        return bool(preemptor.has_idle_server_for(job) or preemptor.victims_for(job) is not None)

    def displaced_by(self, job: Job) -> list[ServerState]:
        """The servers whose jobs would be pre-empted by this one, and then leave."""
        job.lane = self.station.lane_for(job)
        preemptor: Any = self.station.policy
        victims = None if preemptor.has_idle_server_for(job) else preemptor.victims_for(job)
        leaving = []
        for server in victims or []:
            if server.job.terms.on_interrupt is not None:
                leaving.append(server)
        return leaving

    def probe_for(self, job: Job) -> Job:
        """A likeness of a blocked job, as it would be on coming here."""
        system = self.station.system
        if self.probe is None:
            self.probe = system.spare_record()
        probe: Job = self.probe
        system.copy_job(job, probe)
        probe.class_index = probe.visit_class = job.class_index
        probe.step = probe.visit_step = job.step
        probe.holdings = job.holdings
        probe.terms = self.station.terms_for(job)
        probe.priority = probe.terms.priority
        return probe
