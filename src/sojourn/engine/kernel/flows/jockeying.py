"""Waiting jobs that move to a shorter line among a station's copies."""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.primitives import cast
from sojourn.engine.kernel.core.reactions import Signal
from sojourn.engine.kernel.core.scheduler import Phase, Task, order_of
from sojourn.engine.kernel.core.system import SystemState
from sojourn.engine.kernel.flows.seating import seat_at
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.stations.lanes import Lane
from sojourn.engine.kernel.stations.sharing import SharedStation
from sojourn.engine.kernel.stations.stations import StationNode


class Jockeying(Task):
    """It runs after the instant's starts, so that only a job which really waits is moved."""

    def __init__(self, system: SystemState, copies: list[Place], gap: int, number: int) -> None:
        Task.__init__(self)
        self.system = system
        self.copies = copies
        self.gap = gap
        self.order = order_of(Phase.PATIENCE) - 1 - number
        self.emptier: list[Place] = []  # one entry for each job that has left
        self.is_moving = False

    def note_leaver(self, copy: Place) -> None:
        """A move makes no other, or with a gap of 1 there would be no end to them."""
        if not self.is_moving:
            self.emptier.append(copy)
            self.system.postpone(self)

    def run(self) -> None:
        emptier, self.emptier = self.emptier, []
        for copy in emptier:
            job = self.mover_to(copy)
            if job is not None and copy.has_room(job):
                self.move(job, copy)

    def mover_to(self, shorter: Place) -> Job | None:
        """The last job of the longest line, if that is longer by enough."""
        mover = None
        most = shorter.occupied + self.gap - 1
        for index in range(len(self.copies)):
            copy = cast(Place, self.copies[index])
            if copy.waiting and copy.occupied > most:
                job = last_waiting(copy)
                if job is not None:
                    mover = job
                    most = copy.occupied
        return mover

    def move(self, job: Job, shorter: Place) -> None:
        """It is still one visit, so the job keeps the tally of the copy that it first joined."""
        system, now = self.system, self.system.now
        longer: Any = job.terms.place
        if job.timer is not None and job.timer.position >= 0:
            job.patience = job.timer.time - now
        longer.withdraw(job)
        longer.stop_waiting(job)
        job.terms.account.remove(now)
        self.is_moving = True
        longer.free_place()
        self.is_moving = False
        shorter.set_terms(job)
        shorter.occupied += 1
        account = job.terms.account
        account.jobs.change(1.0, now)
        account.peak = max(account.peak, account.jobs.count)
        shorter.census.change(1, now)
        shorter.touch()
        if system.recording:
            system.record("jockey", shorter, job, None, longer.name)
        seat_at(shorter, job)


class Lookout(Signal):
    """A copy's signal, which tells that a job has left from the fall in its count."""

    def __init__(self, copy: Place, jockeying: Jockeying) -> None:
        Signal.__init__(self)
        self.copy = copy
        self.jockeying = jockeying
        self.seen = 0

    def notice(self) -> None:
        if self.copy.census.count < self.seen:
            self.jockeying.note_leaver(self.copy)
        self.seen = self.copy.census.count
        Signal.notice(self)


def last_waiting(station: Place) -> Job | None:
    """The last in the queue's order, of the jobs that have never started."""
    if isinstance(station, SharedStation):
        return last_of(cast(SharedStation, station).queue.heap.events())
    last = None
    priority = 0.0
    for lane in cast(StationNode, station).lanes:
        job = last_in(lane)
        if job is not None and (last is None or lane.priority > priority or is_behind(job, last)):
            last = job
            priority = lane.priority
    return last


def last_in(lane: Lane) -> Job | None:
    """`last_waiting` for one lane. Only a sorted one has to be gone through."""
    if lane.size and lane.line.size == lane.size and not cast(Job, lane.line.last()).started:
        return cast(Job, lane.line.last())
    return last_of(lane.jobs())


def last_of(jobs: list[Job]) -> Job | None:
    """`last_waiting` for jobs that stand in one order."""
    last = None
    for job in jobs:
        if not job.started and (last is None or is_behind(job, last)):
            last = job
    return last


def is_behind(job: Job, rival: Job) -> bool:
    """Within a priority, by the marks that their lanes have put on them."""
    return job.time > rival.time or (job.time == rival.time and job.order > rival.order)
