"""Jobs that have been waiting at a station since before time 0."""

from __future__ import annotations

from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.primitives import Heap, KernelEvent, cast
from sojourn.engine.kernel.core.streams import RandomStream
from sojourn.engine.kernel.core.system import SystemState
from sojourn.engine.kernel.flows.seating import seat_at
from sojourn.engine.kernel.nodes.entries import InitialJobs, introduce, is_on_its_way
from sojourn.engine.kernel.nodes.places import Place


class Backlog(KernelEvent):
    """The arrival of each of one station's initial jobs in turn, longest waiter first."""

    def __init__(self, place: Place) -> None:
        self.place = place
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
        job.order = job.ticket = system.arrival_order
        if job.time == 0:
            job.fire()
        else:
            self.admit(job, -job.time)

    def admit(self, job: Job, wait: float) -> None:
        """It is in the queue already, and so doesn't balk.

        Its rules are worked out before the wait is counted, as they were when it came.
        """
        place = self.place
        job.target_wait = job.terms.target_wait
        if job.terms.rules is not None:
            job.terms.rules.greet(job)
        if job.terms.timeout is not None:
            job.terms.timeout.start(job)
            job.timeout.set(-wait)
        place.admit(job)
        job.arrived = job.entered = -wait
        job.waited = job.total_wait = wait
        job.patience = max(job.patience - wait, 0.0)
        if place.system.recording:
            place.system.record("backlog", place, job, None, wait)
        seat_at(place, job)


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
