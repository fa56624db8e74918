"""The life of a job in the system as a whole: being made, entering, being passed on, and ending."""

from __future__ import annotations

from array import array
from typing import Any

from sojourn.engine.kernel.core.jobs import ClassState, Destination, Job
from sojourn.engine.kernel.core.primitives import INFINITY, LinkedList, cast, pointer_to, rarely
from sojourn.engine.kernel.core.scheduler import Scheduler
from sojourn.engine.kernel.core.tallies import JobTally
from sojourn.errors import NoAnswerError
from sojourn.vocabulary import Sentence


class TooManyJobs(Exception):
    """The replication catches this, and says where the jobs are."""


def zero_time_loop(name: str) -> NoAnswerError:
    """The error for jobs that circle through these nodes while no time passes."""
    return NoAnswerError(
        Sentence(
            "jobs keep passing through {} in zero time, so the clock can't advance. Put a delay "
            "in the loop, or give jobs a way out of it.",
            name,
        )
    )


class SystemState(Scheduler):
    """The scheduler, together with all the jobs and the classes that they belong to."""

    def __init__(self, max_jobs: int, open_to_view: bool) -> None:
        Scheduler.__init__(self)
        self.max_jobs = max_jobs
        self.classes: list[ClassState] = []
        self.jobs: list[Job] = []  # every job ever made, alive or spare
        self.spare = LinkedList()
        self.numbered = 0
        self.ended = 0
        self.tickets = 0  # puts joining a queue, and starting a service, in order
        self.nesting = 0
        # Whether anyone can look at the jobs, so that parts need labels.
        self.open_to_view = open_to_view
        self.unmeasured = JobTally(False)
        self.exit = Exit("exit", self, False)
        self.slot_count = 0  # that each job has
        self.assigned: dict[str, int] = {}  # the attributes that `assign` sets, with their slots
        # Once the window has closed: the jobs that the run may still be waiting for.
        self.awaited: Any = None
        self.observer: Any = None  # of each whole job, as it ends or completes a cycle

    def __del__(self) -> None:
        """Jobs link to jobs, and freeing a long chain of them would overflow the stack."""
        self.unlink_jobs()

    def unlink_jobs(self) -> None:
        """Lets the jobs be freed one by one, with no chain or cycle among them."""
        for job in self.jobs:
            job.mate = None
            job.family = None
            job.timer = job.hold = None
            job.timeout = None

    def make_job(self) -> Job:
        """One more object for a job, within the limit on jobs alive."""
        if len(self.jobs) >= self.max_jobs:
            raise TooManyJobs
        job = self.spare_record()
        self.jobs.append(job)
        return job

    def spare_record(self) -> Job:
        """A job's fields and slots, which count as no job of the system."""
        job = Job()
        if self.slot_count:
            job.slot_array = array("d", bytes(8 * self.slot_count))
            job.slots = pointer_to(job.slot_array)
        return job

    def clear_slots(self, job: Job) -> None:
        """For a job that is new to the system: it has no attributes, and has been nowhere."""
        for slot in range(self.slot_count):
            job.slots[slot] = INFINITY - INFINITY

    def copy_job(self, job: Job, copy: Job) -> None:
        """Gives a part, or a server's memory of a job, all that the job carries."""
        copy.number = job.number
        copy.entered = job.entered
        copy.total_wait = job.total_wait
        copy.visit_class = job.visit_class
        copy.visit_step = job.visit_step
        copy.origin = job.origin
        copy.attributes = None if job.attributes is None else dict(job.attributes)
        for slot in range(self.slot_count):
            copy.slots[slot] = job.slots[slot]

    def carry_on(self, job: Job) -> Job:
        """A new object for a job that is leaving, since its old one stays behind as its work."""
        heir = self.new_job(job.class_index)
        self.copy_job(job, heir)
        heir.step = job.step
        heir.entry_class, heir.entry_tally = job.entry_class, job.entry_tally
        heir.part_label, heir.parts_made = job.part_label, job.parts_made
        if job.family is None:
            job.part_label = ""  # it may be from before the job was recycled
        heir.cut_short = job.cut_short
        heir.awaited, job.awaited = job.awaited, False
        heir.family, job.family = job.family, None
        heir.holdings, job.holdings = job.holdings, None
        # What the rules that route it can read of the visit that is ending.
        heir.terms, heir.tally, heir.served_by = job.terms, job.tally, job.served_by
        heir.arrived, heir.waited = job.arrived, job.waited_by(self.now)
        heir.total_wait += heir.waited - job.waited
        heir.priority, heir.started, heir.served = job.priority, job.started, False
        heir.work, heir.remaining = job.work, job.remaining
        job.tally = self.unmeasured
        if self.awaited is not None:
            self.awaited.append(heir)
        return heir

    def new_job(self, class_index: int) -> Job:
        """A spare job if there is one. Only the fields that every job needs are set."""
        job = self.make_job() if rarely(not self.spare.size) else cast(Job, self.spare.pop())
        job.alive = True
        job.awaited = False
        job.class_index = class_index
        job.step = -1
        return job

    def enter(self, job: Job, job_class: ClassState, can_leave: bool) -> None:
        """Numbers a new job, and starts its time in the system."""
        self.numbered += 1
        job.number = self.numbered
        if rarely(job.entry_tally is not job_class.account.tally):  # a recycled job has both
            job.entry_class = job_class
            job.entry_tally = job_class.account.tally
        job.entered = self.now
        job.total_wait = 0.0
        job.awaited = can_leave
        job_class.account.enter(self.now)
        if rarely(job_class.reference is not None):
            # The stretch up to its first departure is not a whole cycle.
            job.entry_tally = self.unmeasured
        if rarely(self.recording):
            self.record("enter", None, job, None, None)

    def show_attributes(self, job: Job) -> None:
        """Tells any recorder of those that Python code has given a new job."""
        if rarely(self.recording) and job.attributes is not None:
            for entry in job.attributes.items():
                self.record("set", None, job, None, entry)

    def count_passage(self, job: Job) -> None:
        """Tallies the job's time in the system, or its cycle."""
        job.entry_class.account.departures += 1.0
        job.entry_tally.total_wait += job.total_wait
        job.entry_tally.serve(self.now, self.now - job.entered, job.entry_class.target_response)

    def end_cycle(self, job: Job) -> None:
        """A closed class's job has left its reference station, and starts a new cycle."""
        self.count_passage(job)
        if self.observer is not None:
            self.observer.note(job)
        job.entry_tally = job.entry_class.account.tally
        job.entered = self.now
        job.total_wait = 0.0
        job.awaited = True

    def deliver(self, job: Job, target: Destination, origin: Destination | None) -> None:
        """Sends a job that has left `origin` on. If it is dropped, it follows `on_drop`."""
        if target is self.exit:
            self.finish(job, False)
        elif rarely(not target.receive(job, origin)):
            self.follow_overflows(job, origin)

    def follow_overflows(self, job: Job, origin: Destination | None) -> None:
        """Sends a dropped job on until some place, or the exit, takes it."""
        hops = 0
        while not job.terms.on_drop.target_for(job).receive(job, origin):
            hops += 1
            if hops > 200_000:
                raise zero_time_loop(job.terms.place.name)

    def finish(self, job: Job, lost: bool) -> None:
        """Ends a job, or a part of one."""
        if rarely(self.recording):
            self.record("lost" if lost else "exit", None, job, None, None)
        if rarely(job.family is not None):
            job.family.part_ended(job, lost)
        else:
            if rarely(self.observer is not None):
                self.show_end(job, lost)
            job.entry_class.account.jobs.change(-1.0, self.now)
            if lost:
                self.count_loss(job)
            else:
                self.count_passage(job)
            self.ended += 1
        self.recycle(job)

    def count_loss(self, job: Job) -> None:
        """One that was cut short is also late, or a timeout could put every job on time."""
        job.entry_tally.lost += 1.0
        if job.cut_short == job.number and job.entry_class.target_response >= 0:
            job.entry_tally.response_judged += 1.0

    def show_end(self, job: Job, lost: bool) -> None:
        """Has the observer note a whole job's end, in the class that it has by then."""
        job.served = job.served and not lost
        job.visit_class = job.class_index
        self.observer.note(job)

    def free_holdings(self, job: Job) -> None:
        """Gives back the pool units that a job acquired and never released."""
        for share in job.holdings:
            share.pool.change(0.0, -share.units)
        job.holdings = None

    def recycle(self, job: Job) -> None:
        """Makes a job that has ended spare. The latest is used first, being in the cache."""
        if rarely(job.holdings is not None):
            self.free_holdings(job)
        if rarely(job.family is not None or job.attributes is not None):
            job.family = job.attributes = None
        job.alive = False
        self.spare.push_front(job)


class Exit(Destination):
    """Ends each job that it receives. With `lost`, the job counts as lost."""

    def __init__(self, name: str, system: SystemState, lost: bool) -> None:
        Destination.__init__(self, name)
        self.system = system
        self.lost = lost

    def receive(self, job: Job, origin: Destination | None) -> bool:
        self.system.finish(job, self.lost)
        return True
