"""Runs one replication: it knows when measuring starts, when the run is over, and when it never will be."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from sojourn.errors import NoAnswerError, listing, plain

from .assembly import Assembly
from .blueprint import Blueprint
from .jobs import Job
from .outlook import check_for_deadlock, may_resume
from .randomness import Randomness
from .supplies import Histograms, Supplies
from .tallies import Account
from .window import Tallies, Window
from .world import TooManyJobs, World, zero_time_loop

EVENTS_PER_CHECK = 8192
MOST_EVENTS_AT_ONE_TIME = 5_000_000  # besides 20 for each job alive
MOST_EVENTS_WITHOUT_PROGRESS = 100_000_000
MOST_EVENTS_WITHOUT_JOBS = 200_000


class Quota:
    """A `stop` on a node's count of arrivals or departures."""

    def __init__(self, accounts: list[Account], of_departures: bool, count: int) -> None:
        self.accounts = accounts
        self.of_departures = of_departures
        self.count = count
        self.before = 0.0

    def reached(self) -> float:
        total = -self.before
        for account in self.accounts:
            total += account.departures if self.of_departures else account.arrivals
        return total


class Replication:
    def __init__(
        self,
        blueprint: Blueprint,
        randomness: Randomness,
        index: int,
        histograms: Histograms,
        open_to_all: bool = False,
    ) -> None:
        plan = blueprint.plan
        self.scale = blueprint.scale
        parts, self.once_draws = plan.realize(partial(randomness.dice, replication=index), index)
        self.world = World(plan.network.run.max_jobs)
        self.world.open_to_view = open_to_all
        self.supplies = Supplies(self.world, self.scale, randomness, index, histograms)
        self.assembly = Assembly(self.supplies, parts, plan.flow, blueprint.departure_order, open_to_all)
        self.places = [place for places in self.supplies.places.values() for place in places]
        self.window = Window(plan.horizon, self.scale, self.supplies.meters)
        self.end = self.window.end
        self.last_time = self.window.last_time
        self.barrier = self.window.barrier
        self.quotas: list[Quota] = []
        for of_departures, counts in enumerate([plan.horizon.stop_arrivals, plan.horizon.stop_departures]):
            for name, count in counts.items():
                accounts = [m for m in self.supplies.meters if isinstance(m, Account) and m.label.name == name]
                self.quotas.append(Quota(accounts, bool(of_departures), count))
        self.injections: list[Any] = []  # the calendar only borrows its events
        self.is_open = False
        self.is_cut = False
        self.awaited: Any = None
        self.next_check = EVENTS_PER_CHECK
        self.next_deadlock_check = EVENTS_PER_CHECK
        self.last_seen = (-1.0, 0, -1.0, 0)  # the clock and the progress, each with the event count when it moved
        self.jobless_events = 0

    def start(self) -> None:
        self.cross(0.0)
        try:
            self.assembly.start()
        except TooManyJobs:
            raise self.overflow() from None
        self.check_quotas()

    def cross(self, time: float) -> None:
        if time >= self.barrier:
            if not self.is_open:
                self.is_open = True
                for quota in self.quotas:
                    quota.before = quota.reached()
            self.window.cross(time)
            self.barrier = self.window.barrier

    def is_over(self) -> bool:
        time = self.world.next_time()
        if self.is_cut or time > self.last_time or time == float("inf"):
            return True
        if time > self.end and not self.awaits_jobs():
            return True
        if self.world.has_job_events() or time <= self.end < float("inf"):
            return False
        for place in self.places:
            if may_resume(place):
                return False
        return True

    def awaits_jobs(self) -> bool:
        """Whether any job that arrived in the window is still on its way."""
        if not self.is_open:
            return True
        awaited = self.awaited
        if awaited is None:
            awaited = list(self.world.jobs)
            if self.window.is_closed:
                self.awaited = awaited  # from now on jobs only drop out
        while awaited:
            if is_measured(awaited[len(awaited) - 1]):
                return True
            awaited.pop()
        return False

    def step(self, count: int, pause: float) -> None:
        """Runs the next event, and up to `count` in all if nothing needs watching in between."""
        world = self.world
        time = world.next_time()
        self.cross(time)
        self.jobless_events = (
            0 if world.has_job_events() or time <= self.end < float("inf") else self.jobless_events + 1
        )
        if time > self.end or (self.quotas and self.is_open):
            count = 1
        try:
            world.advance(min(count, self.next_check - world.events), min(self.barrier, pause))
        except TooManyJobs:
            raise self.overflow() from None
        self.check_quotas()

    def check_quotas(self) -> None:
        for quota in self.quotas:
            if self.is_open and quota.reached() >= quota.count:
                self.is_cut = True

    def run(self, count: int, pause: float, pulse: Callable[[], None]) -> None:
        """Runs until it is over, `count` events have run, or the next one is not before `pause`."""
        last = self.world.events + count
        while self.world.events < last and self.world.next_time() < pause and not self.is_over():
            self.step(last - self.world.events, pause)
            if self.check_health_if_due():
                pulse()  # being Python, this is also what lets Ctrl-C through

    def run_to_end(self, pulse: Callable[[], None]) -> Tallies:
        self.start()
        self.run(1 << 62, float("inf"), pulse)
        self.check_for_deadlock()
        return self.tallies()

    def tallies(self, paused_at: float = 0.0) -> Tallies:
        now = max(self.world.now, paused_at)
        reaches_end = self.end < float("inf") and not self.is_cut and self.is_over()
        return self.window.tallies(self.end if reaches_end else min(now, self.end), self.world.events, now)

    def check_for_deadlock(self) -> None:
        check_for_deadlock(self.world, self.places, list(self.supplies.pools.values()), self.scale)

    def check_health_if_due(self) -> bool:
        is_due = self.world.events >= self.next_check
        if is_due:
            self.check_health()
        return is_due

    def check_health(self) -> None:
        world = self.world
        self.next_check = world.events + EVENTS_PER_CHECK
        if world.events >= self.next_deadlock_check:
            self.next_deadlock_check *= 2
            self.check_for_deadlock()
        clock, clock_moved, progress, progress_moved = self.last_seen
        if clock != world.now:
            clock, clock_moved = world.now, world.events
        if progress != self.progress():
            progress, progress_moved = self.progress(), world.events
        self.last_seen = clock, clock_moved, progress, progress_moved
        if world.events - clock_moved > MOST_EVENTS_AT_ONE_TIME + 20 * len(world.jobs):
            raise zero_time_loop(
                listing([p.name for p in self.places if p.census.last_change == world.now] or ["the model"])
            )
        if (
            world.events - progress_moved > MOST_EVENTS_WITHOUT_PROGRESS
            or self.jobless_events > MOST_EVENTS_WITHOUT_JOBS
        ):
            crowded = listing([place.name for place in self.places if place.census.count] or ["the stations"])
            raise NoAnswerError(
                f"the run is getting no nearer its end: by time {plain(world.now / self.scale)}, jobs at {crowded} "
                "have long been unable to start, finish or leave. Give them a way to, or give the run an until."
            )

    def progress(self) -> float:
        """Anything that keeps changing for as long as the run is getting nearer its end."""
        if self.end < float("inf") or not self.is_open:
            return self.world.now
        return float(sum([quota.reached() for quota in self.quotas]) if self.quotas else self.world.ended)

    def overflow(self) -> NoAnswerError:
        self.check_for_deadlock()
        fullest = max(self.places, key=occupied)
        return NoAnswerError(
            f"{self.world.max_jobs:,} jobs are alive at time {plain(self.world.now / self.scale)}, which is the limit, "
            f"and {fullest.occupied:,} of them are at {fullest.name}: they come faster than they leave. Add servers or "
            "a capacity there, shorten the run, or raise run.max_jobs."
        )


def occupied(place: Any) -> int:
    return int(place.occupied)


def is_measured(job: Job) -> bool:
    return job.alive and bool((job.present and job.tally.measured) or (job.awaited and job.entry_tally.measured))
