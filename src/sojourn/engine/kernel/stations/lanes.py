"""Queue disciplines.

Each of those in model/disciplines.py has its lane in LANES, but for `ps`, which has no queue.

A station keeps one lane for each kind of need: jobs in a lane have the same priority, can use the
same servers and need the same pool units. So only the head of a lane is ever a candidate, and a
head that can't start holds up no job that could. Heads of different lanes compare by `rank`, and
then by the `order` that each lane sets on its jobs.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from sojourn.engine.kernel.core.evaluators import RuleEvaluator
from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.primitives import (
    INFINITY,
    Heap,
    LinkedList,
    cast,
    exponent_of,
    floor_of,
    power_of,
)
from sojourn.engine.kernel.core.streams import RandomStream
from sojourn.errors import KeyPath
from sojourn.model.disciplines import Discipline


class Lane:
    """First come, first served."""

    def __init__(self, priority: float, teams: list[Any], needs: Any) -> None:
        self.priority = priority
        self.set_teams(teams)
        self.needs = needs
        self.holds_batches = False
        self.for_fewer_teams: dict[tuple[Any, ...], Lane] = {}  # of batches that need more skills
        self.needs_length = False
        self.draws = False  # whether asking for its head uses up a random number
        self.line = LinkedList()
        self.size = 0
        self.gate: Any = None  # its jobs' `start_if`
        self.ranks: Any = None  # each team's rank for its jobs, unless all are 1
        self.is_by_wait = False  # whether jobs that never started stand in order of their wait
        self.delays: list[Any] = []  # the waits after which its jobs belong in another lane
        self.likenesses = 0  # how many lanes with jobs in them have this one as their template
        # The rest is for a lane that a `LaneSorter` has made.
        self.template: Any = None
        self.address: Any = None
        self.stage: Any = -1  # a bit for each of the template's delays that its jobs have waited
        self.is_overdue = False  # whether they have waited out a batch's `max_wait`
        self.peers: Any = None  # under `same`, the lanes whose jobs may share a batch with these

    def set_teams(self, teams: list[Any]) -> None:
        """Those that can serve its jobs, the smallest rank first."""
        self.teams = teams
        self.only_team = teams[0] if len(teams) == 1 else None

    def equip(self, context: Any, discipline: Discipline, path: KeyPath, here: Any) -> None:
        """Takes whatever streams or functions it needs."""
        self.needs_length = discipline.needs_length

    def skill_rank(self, team: Any) -> float:
        """The rank that one of its teams has for its jobs."""
        return 1.0 if self.ranks is None else float(self.ranks[team])

    def can_start(self) -> bool:
        """Whether a server and the units are free for one of its jobs."""
        if not (self.has_idle_server() if self.only_team is None else self.only_team.idle.size > 0):
            return False
        return self.needs is None or self.needs.is_available()

    def has_idle_server(self) -> bool:
        """In any of the teams that can serve its jobs."""
        for team in self.teams:
            if team.idle.size:
                return True
        return False

    def push(self, job: Job, ticket: int) -> None:
        """A job joins. Later tickets are larger."""
        job.time = 0.0
        job.order = ticket
        self.line.push(job)
        self.size += 1

    def push_interrupted(self, job: Job, ticket: int) -> None:
        """A job that has lost its server goes ahead of those that never started."""
        job.time = -INFINITY
        job.order = -ticket
        self.restore(job)

    def head(self) -> Job:
        """The job that is next. There must be one."""
        return cast(Job, self.line.first())

    def any_job(self) -> Job:
        """One of its jobs, found without a draw."""
        return self.head()

    def sample(self) -> Job:
        """`any_job`, for code that is not compiled."""
        return self.any_job()

    def rank(self, job: Job) -> float:
        """What its head is compared by, against the heads of other lanes."""
        return job.time

    def place_of(self, job: Job) -> float:
        """`rank` for any of its jobs, where the head may be passed over."""
        return job.time

    def one_of(self, jobs: list[Job]) -> Job:
        """Which of these is next, in a lane that `draws`."""
        raise NotImplementedError

    def first_few(self, count: int) -> list[Job]:
        """In order, leaving the lane as it was."""
        jobs: list[Job] = []
        while self.size and len(jobs) < count:
            jobs.append(self.pop())
        for job in reversed(jobs):
            self.restore(job)
        return jobs

    def leaders(self) -> list[Job]:
        """Some of its jobs, which include the one that has waited longest."""
        if not self.is_by_wait:
            return self.jobs()
        jobs = self.pop_interrupted(0)
        leaders = [*jobs, self.head()] if self.size else jobs
        for job in reversed(jobs):
            self.restore(job)
        return leaders

    def pop_interrupted(self, order: int) -> list[Job]:
        """Takes out the jobs that were put at the head, as far as this `order`."""
        jobs: list[Job] = []
        while self.line.size and self.line.first_order() < order:
            jobs.append(self.pop_line())
        return jobs

    def adopt(self, job: Job) -> None:
        """Takes a job from a lane like this one, and keeps its place.

        A plain line can do that only for jobs that were put at the head.
        """
        ahead = self.pop_interrupted(job.order) if job.order < 0 else []
        self.restore(job)
        for other in reversed(ahead):
            self.restore(other)

    def kind(self) -> Lane:
        """The lane that the terms of its jobs name."""
        return self if self.template is None else self.template

    def remove(self, job: Job) -> None:
        """From wherever it stands."""
        self.line.remove(job)
        self.size -= 1

    def pop(self) -> Job:
        """Takes out the head."""
        return self.pop_line()

    def pop_line(self) -> Job:
        """`pop` for a lane that is known to be a plain line, which the compiler can inline."""
        self.size -= 1
        return cast(Job, self.line.pop())

    def restore(self, job: Job) -> None:
        """Undoes the removal of the head."""
        self.line.push_front(job)
        self.size += 1

    def jobs(self) -> list[Job]:
        """All of them, in no particular order unless the lane is a plain line."""
        return self.line.events()


class LastFirst(Lane):
    """Last come, first served: every job goes to the head."""

    def push(self, job: Job, ticket: int) -> None:
        self.push_interrupted(job, ticket)


class Sorted(Lane):
    """Smallest key first, and then first come.

    Interrupted jobs stand in the line, ahead of the heap.
    """

    def __init__(self, priority: float, teams: list[Any], needs: Any) -> None:
        Lane.__init__(self, priority, teams, needs)
        self.heap = Heap()

    def key(self, job: Job) -> float:
        """Worked out once, as the job joins. Equal keys make a line that can `adopt` any job."""
        return 0.0

    def push(self, job: Job, ticket: int) -> None:
        job.order = ticket
        self.heap.push(job, self.key(job))
        self.size += 1

    def head(self) -> Job:
        return cast(Job, self.line.first() if self.line.size else self.heap.at(0))

    def remove(self, job: Job) -> None:
        if job.position >= 0:
            self.heap.remove(job)
        else:
            self.line.remove(job)
        self.size -= 1

    def pop(self) -> Job:
        job = self.head()
        self.remove(job)
        return job

    def restore(self, job: Job) -> None:
        if job.order < 0:
            self.line.push_front(job)
        else:
            self.heap.push(job, job.time)
        self.size += 1

    def jobs(self) -> list[Job]:
        return self.line.events() + self.heap.events()


class ShortestFirst(Sorted):
    """By service time, which is drawn on arrival."""

    def key(self, job: Job) -> float:
        return job.remaining


class ShortestRemaining(ShortestFirst):
    """An interrupted job takes its place by what it has left, like any other."""

    def push(self, job: Job, ticket: int) -> None:
        ShortestFirst.push(self, job, job.ticket)

    def push_interrupted(self, job: Job, ticket: int) -> None:
        self.push(job, ticket)


class OrderedByFunction(Sorted):
    """By the number that the user's function gives a job as it joins."""

    def equip(self, context: Any, discipline: Discipline, path: KeyPath, here: Any) -> None:
        self.function: Callable[[Job], float] = context.number_of_job(discipline.function, path)

    def key(self, job: Job) -> float:
        return self.function(job)


def as_decimal(number: float) -> float:
    """Rounded to about 14 digits, so that numbers which differ only by rounding sort as a tie."""
    if not 1e-8 < abs(number) < 1e13:
        return number
    unit = power_of(10.0, 13.0 - floor_of(exponent_of(abs(number)) * 0.30103))
    return floor_of(number * unit + 0.5) / unit


class LeastFirst(Sorted):
    """By a rule whose value can't change while a job waits."""

    def equip(self, context: Any, discipline: Discipline, path: KeyPath, here: Any) -> None:
        self.ranking: RuleEvaluator = context.rules.evaluator(discipline.least, here)

    def key(self, job: Job) -> float:
        return as_decimal(self.ranking.value(job, None, None))


class RandomOrder(Sorted):
    """Every waiting job has the same chance to be next."""

    def equip(self, context: Any, discipline: Discipline, path: KeyPath, here: Any) -> None:
        self.uniforms: RandomStream = context.uniforms(*path)
        self.clocks: RandomStream = context.exponentials(*path, "lanes")
        self.draws = True

    def head(self) -> Job:
        if self.line.size:
            return Sorted.head(self)
        return cast(Job, self.heap.at(self.uniforms.below(self.heap.size)))

    def any_job(self) -> Job:
        return Sorted.head(self)

    def rank(self, job: Job) -> float:
        """The first of `size` exponential clocks, so a lane wins in proportion to its length."""
        return job.time if self.line.size else self.clocks.next() / self.size

    def place_of(self, job: Job) -> float:
        return job.time if job.order < 0 else self.clocks.next()

    def one_of(self, jobs: list[Job]) -> Job:
        return jobs[self.uniforms.below(len(jobs))]


LANES: dict[str, type[Lane]] = {
    "fifo": Lane,
    "round_robin": Lane,
    "lifo": LastFirst,
    "shortest_first": ShortestFirst,
    "srpt": ShortestRemaining,
    "random": RandomOrder,
    "function": OrderedByFunction,
    "least": LeastFirst,
}
