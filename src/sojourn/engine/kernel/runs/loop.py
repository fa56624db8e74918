"""Moves a replication along: its start, the start of measuring, and its end."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.primitives import INFINITY, spacing_at
from sojourn.engine.kernel.core.streams import RandomStream
from sojourn.engine.kernel.core.system import SystemState
from sojourn.engine.kernel.core.tallies import Account
from sojourn.engine.kernel.nodes.entries import InitialJobs
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.nodes.pools import Pool
from sojourn.engine.kernel.nodes.sources import SourceNode
from sojourn.engine.kernel.runs.table import TallyTable
from sojourn.engine.kernel.runs.window import Window
from sojourn.engine.kernel.stations.servers import TeamState
from sojourn.errors import NoAnswerError

EVENTS_PER_POLL = 32_768
FEWEST_CLOCK_STEPS = 1000  # in the longest time that a stream gives


class Quota:
    """A `stop` on a node's count of arrivals or departures."""

    def __init__(self, accounts: list[Account], of_departures: bool, count: int) -> None:
        self.accounts = accounts
        self.of_departures = of_departures
        self.count = count
        self.before = 0.0

    def reached(self) -> float:
        """The count since the warm-up."""
        total = -self.before
        for account in self.accounts:
            total += account.departures if self.of_departures else account.arrivals
        return total


class EventLoop:
    """The builder fills its lists. It calls the watchdog, which is Python, only with good cause."""

    def __init__(self, system: SystemState, watchdog: Any) -> None:
        self.system = system
        self.watchdog = watchdog
        self.window: Window = None  # type: ignore[assignment]
        self.places: list[Place] = []
        self.pools: list[Pool] = []
        self.streams: list[RandomStream] = []
        self.teams: list[TeamState] = []
        self.initial: list[InitialJobs] = []
        self.sources: list[SourceNode] = []
        self.quotas: list[Quota] = []
        self.is_open = False  # whether the warm-up is over
        self.is_cut = False
        self.next_check = EVENTS_PER_POLL
        # In a row, while the run goes on only in the hope that a waiting job starts.
        self.jobless_events = 0

    def start(self) -> None:
        """Does all that comes before the first event. Nothing is drawn until now."""
        for team in self.teams:
            team.open()
        self.cross(0.0)
        for jobs in self.initial:
            jobs.place_all(self.system)
        for source in self.sources:
            source.open()
        if self.system.reactions:
            self.system.settle()
        self.check_quotas()

    def cross(self, time: float) -> None:
        """Passes the window's boundaries up to this time."""
        if time >= self.window.barrier:
            if not self.is_open:
                self.is_open = True
                for quota in self.quotas:
                    quota.before = quota.reached()
            self.window.cross(time)

    def is_over(self) -> bool:
        """Whether no event that is still to come could change a figure."""
        time = self.system.next_time()
        if self.is_cut or time > self.window.last_time or time == INFINITY:
            return True
        if time > self.window.end and not self.awaits_jobs():
            return True
        if self.has_work(time):
            return False
        may_be_held_up = self.system.reactions > 0 or self.has_waiting_jobs()
        return not (may_be_held_up and self.watchdog.jobs_may_resume())

    def has_work(self, time: float) -> bool:
        """Whether an event of a job is pending, or a window of fixed length is still open."""
        return self.system.has_job_events() or time <= self.window.end < INFINITY

    def has_waiting_jobs(self) -> bool:
        """At any node."""
        for place in self.places:
            if place.waiting:
                return True
        return False

    def awaits_jobs(self) -> bool:
        """Whether any job that arrived in the window is still on its way."""
        if not self.is_open:
            return True
        awaited = self.system.awaited
        if awaited is None:
            awaited = list(self.system.jobs)
            if self.window.is_closed:
                self.system.awaited = awaited  # only a timed-out job's heir can join them
        while awaited:
            if is_measured(awaited[len(awaited) - 1]):
                return True
            awaited.pop()
        return False

    def step(self, count: int, pause: float, poll: Callable[[], None]) -> None:
        """Runs the next event, and up to `count` in all if nothing needs watching in between."""
        system, window = self.system, self.window
        if system.events >= self.next_check:
            self.next_check = system.events + EVENTS_PER_POLL
            self.watchdog.check(self.progress(), self.jobless_events)
            poll()  # being Python, this is also what lets Ctrl-C through
        time = system.next_time()
        try:
            self.cross(time)
        except NoAnswerError:
            # It ran out of intervals, but longer ones may be no cure.
            if self.jobless_events > 1000:
                raise self.watchdog.standstill() from None
            if window.end == INFINITY:
                self.watchdog.check_for_restarts()
            raise
        self.jobless_events = 0 if self.has_work(time) else self.jobless_events + 1
        if time > window.end or (self.quotas and self.is_open):
            count = 1
        moves = system.ended + system.arrival_order
        system.advance(min(count, self.next_check - system.events), min(window.barrier, pause))
        if system.ended + system.arrival_order != moves:
            self.jobless_events = 0  # as when each day's slots serve some of a long list
        self.check_quotas()

    def check_quotas(self) -> None:
        """Cuts the run off if a count has been reached."""
        for quota in self.quotas:
            if self.is_open and quota.reached() >= quota.count:
                self.is_cut = True

    def run(self, pause: float, poll: Callable[[], None]) -> None:
        """Runs until it is over, or the next event is not before `pause`."""
        while self.system.next_time() < pause and not self.is_over():
            self.step(EVENTS_PER_POLL, pause, poll)
        self.check_for_deadlock()

    def check_for_deadlock(self) -> None:
        """Jobs can be stuck only if one is blocked, or one waits while units are held."""
        may_be_stuck = False
        for place in self.places:
            if place.unblocker is not None and place.unblocker.blocked.size:
                may_be_stuck = True
        for pool in self.pools:
            if not may_be_stuck and pool.staffing.busy.count:
                may_be_stuck = self.has_waiting_jobs()
        if may_be_stuck:
            self.watchdog.check_for_deadlock()

    def progress(self) -> float:
        """Anything that keeps changing for as long as the run is getting nearer its end."""
        if self.window.end < INFINITY or not self.is_open:
            return self.system.now
        total = 0.0
        for quota in self.quotas:
            total += quota.reached()
        return total if self.quotas else self.system.ended

    def write(self, table: TallyTable, index: int, paused_at: float) -> None:
        """Adds the tallies so far to the table, as the replication with this index."""
        system, window = self.system, self.window
        shortest = FEWEST_CLOCK_STEPS * spacing_at(system.now)
        for stream in self.streams:
            if 0 < stream.longest < shortest:
                raise self.watchdog.lost_in_rounding(stream.longest, stream.given.path)
        for rule in system.timed_rules:
            if rule.longest < shortest:
                self.watchdog.check_times_of(rule.rule, shortest)
        now = max(system.now, paused_at)
        is_complete = not self.is_cut and self.is_over()
        end = window.end if is_complete and window.end < INFINITY else min(now, window.end)
        end = max(end, window.warmup)
        before = table.cells.size
        window.write(table, end, is_complete)
        table.indices.append(index)
        table.times.append(max(now, end) if window.marks or end == window.end else now)
        table.events += system.events
        table.is_full = len(table.indices) * (table.cells.size - before) > table.most_cells


def is_measured(job: Job) -> bool:
    """Whether a tally of the window still waits for this job, at its node or in the system."""
    return job.alive and bool(
        (job.present and job.tally.measured) or (job.awaited and job.entry_tally.measured)
    )
