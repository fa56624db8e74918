"""The life of a job in the system as a whole: being made, entering, being passed on, and ending."""

from __future__ import annotations

from sojourn.errors import NoAnswerError

from .agenda import Agenda
from .jobs import Destination, Job, JobClass
from .primitives import Chain
from .tallies import JobTally


class TooManyJobs(Exception):
    """The replication catches this, and says where the jobs are."""


def zero_time_loop(name: str) -> NoAnswerError:
    return NoAnswerError(
        f"jobs keep passing through {name} in zero time, so the clock can't advance. "
        "Put a delay in the loop, or give jobs a way out of it."
    )


class World(Agenda):
    def __init__(self, max_jobs: int) -> None:
        Agenda.__init__(self)
        self.max_jobs = max_jobs
        self.classes: list[JobClass] = []
        self.jobs: list[Job] = []  # every job ever made, alive or spare
        self.spare = Chain()
        self.numbered = 0
        self.ended = 0
        self.tickets = 0  # puts joining a queue, and starting a service, in order
        self.nesting = 0
        self.open_to_view = False  # whether anyone can look at the jobs, so that parts need labels
        self.unmeasured = JobTally(False)

    def new_job(self, class_index: int) -> Job:
        if self.spare.size:
            job: Job = self.spare.pop()
        else:
            if len(self.jobs) >= self.max_jobs:
                raise TooManyJobs
            job = Job()
            self.jobs.append(job)
        job.alive = True
        job.awaited = False
        job.class_index = class_index
        job.step = -1
        return job

    def enter(self, job: Job, can_leave: bool) -> None:
        job_class = self.classes[job.class_index]
        self.numbered += 1
        job.number = self.numbered
        job.entry_class = job_class
        job.entry_tally = job_class.system.tally
        job.entered = self.now
        job.awaited = can_leave
        job_class.system.admit(self.now, -1.0)
        if job_class.reference is not None:
            job.entry_tally = self.unmeasured  # the stretch up to its first departure is not a whole cycle
        if self.recorder is not None:
            self.recorder("enter", None, job)

    def end_cycle(self, job: Job) -> None:
        job_class = job.entry_class
        job_class.system.serve(job.entry_tally, self.now, self.now - job.entered, 0.0, job_class.target_response)
        job.entry_tally = job_class.system.tally
        job.entered = self.now
        job.awaited = True

    def deliver(self, job: Job, target: Destination, origin: Destination | None) -> None:
        """Passes a job on, following overflows until somewhere takes it."""
        overflow = target.receive(job, origin)
        hops = 0
        while overflow is not None:
            hops += 1
            if hops > 200_000:
                raise zero_time_loop(overflow.name)
            overflow = overflow.receive(job, origin)

    def finish(self, job: Job, lost: bool) -> None:
        if self.recorder is not None:
            self.recorder("lost" if lost else "exit", None, job)
        if job.family is not None:
            job.family.part_ended(job, lost)
        else:
            system = job.entry_class.system
            system.remove(self.now)
            if lost:
                job.entry_tally.lost += 1.0
            else:
                system.serve(job.entry_tally, self.now, self.now - job.entered, 0.0, job.entry_class.target_response)
            self.ended += 1
        self.recycle(job)

    def recycle(self, job: Job) -> None:
        if job.holdings is not None:
            for share in job.holdings:
                share.pool.change(0.0, -share.units)
            job.holdings = None
        if job.family is not None or job.attributes is not None:
            job.family = job.attributes = None
        job.alive = False
        self.spare.push_front(job)


class Exit(Destination):
    def __init__(self, world: World, lost: bool) -> None:
        Destination.__init__(self, "exit")
        self.world = world
        self.lost = lost

    def receive(self, job: Job, origin: Destination | None) -> Destination | None:
        self.world.finish(job, self.lost)
        return None
