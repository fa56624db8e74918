"""Jobs that find a station full while this instant's departures may yet leave a server idle.

Whether they will can't be foreseen, since a server may be blocked or sent away by a draw. So the
job is held pending until the instant's other arrivals are in, and is then admitted or turned
away.
"""

from __future__ import annotations

from collections import deque
from typing import Any

from sojourn import limits
from sojourn.engine.kernel.core.jobs import Destination, Job, Router
from sojourn.engine.kernel.core.scheduler import Phase, Scheduler, Task, Turn, order_of, turn_order
from sojourn.engine.kernel.nodes.places import Place


class PendingAdmissions:
    """What all the admission queues share."""

    def __init__(self) -> None:
        self.size = 0  # jobs in any of them
        # Those whose stations have had a departure since the first of these jobs came.
        self.emptier: list[AdmissionQueue] = []
        self.refused: Any = None  # the applicant that is being sent elsewhere

    def rewind(self, refused: PendingJob) -> None:
        """Hides the places freed while a job was pending, which it would have found taken."""
        self.refused = refused
        for admission in self.emptier:
            admission.hidden = max(admission.occupied_before - admission.place.occupied, 0)
            admission.place.occupied += admission.hidden
            admission.counted_at = -1.0

    def restore(self) -> None:
        """Undoes `rewind`, once the refused job has gone elsewhere."""
        self.refused = None
        for admission in self.emptier:
            place = admission.place
            # The refused job may have come here.
            admission.occupied_before = max(admission.occupied_before, place.occupied)
            place.occupied -= admission.hidden
            if admission.hidden and place.may_block and place.unblocker.blocked.size:
                place.system.wake(place.unblocker, place.system.unblocking)
            admission.hidden = 0

    def count_out(self) -> None:
        """One job has been admitted or turned away."""
        self.size -= 1
        if not self.size:
            for admission in self.emptier:
                admission.occupied_before = 0
            self.emptier.clear()


class PendingJob(Destination):
    """A job that awaits admission. With a router, this stands in for its open destination.

    Such a job `holds` its place at its sender, as if blocked, where it might end up having to stay
    there.
    """

    def __init__(
        self,
        admission: AdmissionQueue,
        job: Job,
        router: Any,
        holds: bool,
        refused_by: list[AdmissionQueue],
    ) -> None:
        self.admission = admission
        Destination.__init__(self, self.admission.place.name)
        self.job = job
        self.router = router
        self.may_block = holds
        self.refused_by = refused_by
        self.blocking: list[Place] = []  # no deadlock can keep it waiting
        self.origin: Any = None
        self.is_unrecorded = False  # its departure, which has to name the real destination

    def blocks(self, job: Job) -> bool:
        return True

    def enlist(self, job: Job) -> None:
        self.admission.line_up(self)

    def record_departure(self, job: Job, origin: Destination, scheduler: Scheduler) -> None:
        self.is_unrecorded = True

    def receive(self, job: Job, origin: Destination | None) -> bool:
        self.origin = origin
        self.admission.line_up(self)
        return True

    def enter(self) -> None:
        """Takes a place at the station after all."""
        if self.router is None:
            self.admission.place.reserve(self.job)
        else:
            self.go_to(self.admission.place)

    def turn_away(self) -> None:
        """Drops the job, or lets its router choose again."""
        job, place = self.job, self.admission.place
        self.refused_by.append(self.admission)
        self.admission.pending.rewind(self)
        if self.router is None:
            place.drop(job)
            place.system.follow_overflows(job, self.origin)
        else:
            self.go_to(self.router.choose(job))
        self.admission.pending.restore()

    def go_to(self, target: Destination) -> None:
        """Sends the job to its real destination, from its sender if it is still there."""
        job, system = self.job, self.admission.place.system
        if not job.present:
            if self.is_unrecorded:
                target.record_departure(job, self.origin, system)
            system.deliver(job, target, self.origin)
            return
        sender = job.terms.place
        if target.may_block and target.blocks(job):
            sender.block(job, target)
        else:
            job.target = target
            sender.unblock(job)


class AdmissionQueue(Task):
    """The jobs pending at one station. A subclass knows that kind of station's servers."""

    def __init__(self, place: Place, pending: PendingAdmissions, number: int) -> None:
        Task.__init__(self)
        self.place = place
        self.pending = pending
        self.usual_order = order_of(Phase.ADMISSION, number)
        # Downstream first, because a job that is turned away there may have been holding a server
        # here.
        self.last_order = turn_order(Turn.REFUSALS, limits.NODES - number)
        self.applicants: deque[PendingJob] = deque()
        self.has_instant_service = False  # whether a service here may have no length
        self.hopes = 0.0  # the most jobs that it could yet admit
        # One count holds for an instant, because its free servers only get fewer.
        self.counted_at = -1.0
        self.occupied_before = 0
        self.hidden = 0

    def count_hopes(self) -> float:
        """It may be too high, which only delays a refusal. It is never too low."""
        raise NotImplementedError

    def admits(self, job: Job) -> bool:
        """Whether there is room, and a server that no other job has a claim on."""
        raise NotImplementedError

    def next_look(self, job: Job) -> int:
        """For a job that it can't admit yet: when to ask again, or 0 if nothing will change."""
        raise NotImplementedError

    def coming(self) -> int:
        """How many jobs have a place here, but have yet to arrive."""
        return self.place.occupied - self.hidden - self.place.census.count - self.place.undecided

    def note_departure(self) -> None:
        """Remembers how full the station was, for `PendingAdmissions.rewind`."""
        if self.pending.size and not self.occupied_before:
            self.occupied_before = self.place.occupied
            self.pending.emptier.append(self)

    def applicant_for(self, job: Job, router: Router | None) -> PendingJob | None:
        """What a job waits as, or None if it can be refused at once."""
        system, refused = self.place.system, self.pending.refused
        if system.is_quiet():
            return None
        is_second_try = refused is not None and refused.job is job
        if is_second_try and self in refused.refused_by:
            return None
        if self.hopes <= 0 and self.counted_at != system.now:
            self.hopes = self.count_hopes()
            self.counted_at = system.now
        if self.hopes <= 0:
            return None
        self.hopes -= 1.0
        holds = router is not None and router.may_keep(job)
        return PendingJob(self, job, router, holds, refused.refused_by if is_second_try else [])

    def detains(self, job: Job, origin: Destination | None) -> bool:
        """Whether it keeps, for now, a job that would otherwise be dropped."""
        applicant = self.applicant_for(job, None)
        return applicant is not None and applicant.receive(job, origin)

    def line_up(self, applicant: PendingJob) -> None:
        """Adds a job, to be judged after the instant's arrivals."""
        self.applicants.append(applicant)
        self.pending.size += 1
        self.look_in(self.usual_order)

    def look_in(self, order: int) -> None:
        """Has it run at this point of the instant, unless it is due already."""
        if not self.queued:
            self.order = order
            self.place.system.postpone(self)

    def last_look(self) -> int:
        """Other admissions, and services of no length, may yet free a server or some units."""
        postponed = self.place.system.postponed
        is_early = self.place.system.jobs_may_come() or (
            postponed.size > 0 and postponed.at(0).order < self.last_order
        )
        return self.last_order if is_early and self.order != self.last_order else 0

    def run(self) -> None:
        self.hopes = 0.0
        self.counted_at = -1.0
        while self.applicants:
            applicant = self.applicants[0]
            is_admitted = self.admits(applicant.job)
            order = 0 if is_admitted else self.next_look(applicant.job) or self.last_look()
            if order:
                self.look_in(order)
                break
            self.applicants.popleft()
            if is_admitted:
                applicant.enter()
            else:
                applicant.turn_away()
            self.pending.count_out()
