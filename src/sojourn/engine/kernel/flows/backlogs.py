"""Jobs that have been waiting at a station since before time 0."""

from __future__ import annotations

from sojourn.engine.kernel.core.jobs import Destination, Job
from sojourn.engine.kernel.core.primitives import Heap, KernelEvent, cast
from sojourn.engine.kernel.core.streams import RandomStream
from sojourn.engine.kernel.core.system import SystemState
from sojourn.engine.kernel.flows.seating import seat_at
from sojourn.engine.kernel.nodes.entries import InitialJobs, introduce, is_on_its_way
from sojourn.engine.kernel.nodes.places import Place


class BacklogDoor(Destination):
    """The last of a station's doors, so rules see a job as it was when it really came."""

    def __init__(self, place: Place) -> None:
        Destination.__init__(self, place.name)
        self.place = place
        self.wait = 0.0  # that the job which is arriving has had

    def arrive(self, job: Job) -> None:
        if job.terms.rules is None or job.terms.rules.target_wait is None:
            job.target_wait = job.terms.target_wait
        if self.wait > 0:
            self.admit(job)
        else:
            self.place.arrive(job)

    def admit(self, job: Job) -> None:
        """It is in the queue already, and so doesn't balk."""
        self.place.admit(job)
        job.ticket = job.order
        self.backdate(job)
        seat_at(self.place, job)

    def backdate(self, job: Job) -> None:
        """Gives a job that has just been admitted any wait that it had before time 0."""
        place, wait = self.place, self.wait
        if wait == 0:
            return
        job.arrived = job.entered = -wait
        job.waited = job.total_wait = wait
        job.patience = max(job.patience - wait, 0.0)
        if job.terms.timeout is not None:
            job.timeout.set(job.arrived)
        if place.system.recording:
            place.system.record("backlog", place, job, None, wait)


class Backlog(KernelEvent):
    """The arrival of each of one station's initial jobs in turn, longest waiter first."""

    def __init__(self, place: Place) -> None:
        self.place = place
        self.door = BacklogDoor(place)
        self.jobs = Heap()  # by when they really came

    def add(self, job: Job, wait: float) -> None:
        """Takes over the arrival of a job that is on its way."""
        system = self.place.system
        system.transit.remove(job)
        if not self.jobs.size:
            system.send(self)
        self.jobs.push(job, -wait)

    def next_job(self) -> Job:
        """The one whose arrival is pending."""
        return cast(Job, self.jobs.at(0))

    def fire(self) -> None:
        system = self.place.system
        job = cast(Job, self.jobs.pop())
        if self.jobs.size:
            system.transit.push_front(self)
        system.arrival_order += 1
        job.order = system.arrival_order
        self.door.wait = -job.time
        job.fire()
        self.door.wait = 0.0


class WaitingJobs(InitialJobs):
    """The initial jobs of one class in a backlog. With no `waits`, they come at time 0."""

    def __init__(
        self,
        backlog: Backlog,
        count: int,
        class_index: int,
        step: int,
        can_leave: bool,
        waits: RandomStream | None,
    ) -> None:
        InitialJobs.__init__(self, backlog.place, count, class_index, step, can_leave)
        self.backlog = backlog
        self.waits = waits

    def place_all(self, system: SystemState) -> None:
        """In the order listed, so that the nth wait goes with the nth value of any sequence."""
        for _ in range(self.count):
            wait = 0.0 if self.waits is None else self.waits.next()
            occupied = self.place.occupied
            job = introduce(system, self.place, self.class_index, self.step, self.can_leave, None)
            if is_on_its_way(job, self.place, occupied):
                self.backlog.add(job, wait)
