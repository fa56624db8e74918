"""Moves a replication along: it knows when measuring starts, and when the run is over."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.primitives import INFINITY
from sojourn.engine.kernel.core.system import SystemState
from sojourn.engine.kernel.core.tallies import Account
from sojourn.errors import NoAnswerError

EVENTS_PER_PULSE = 32_768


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


class EventLoop:
    def __init__(
        self, system: SystemState, window: Any, quotas: list[Quota], watchdog: Any
    ) -> None:
        self.system = system
        self.window = window
        self.quotas = quotas
        self.watchdog = watchdog
        self.end: float = window.end
        self.last_time: float = window.last_time
        self.barrier: float = window.barrier
        self.is_open = False
        self.is_cut = False
        self.awaited: Any = None
        self.next_check = 0
        self.jobless_events = (
            0  # in a row, while the run goes on only in the hope that a waiting job starts
        )

    def cross(self, time: float) -> None:
        if time >= self.barrier:
            if not self.is_open:
                self.is_open = True
                for quota in self.quotas:
                    quota.before = quota.reached()
            self.window.cross(time)
            self.barrier = self.window.barrier

    def is_over(self) -> bool:
        time = self.system.next_time()
        if self.is_cut or time > self.last_time or time == INFINITY:
            return True
        if time > self.end and not self.awaits_jobs():
            return True
        return not self.has_work(time) and not self.watchdog.jobs_may_resume()

    def has_work(self, time: float) -> bool:
        return self.system.has_job_events() or time <= self.end < INFINITY

    def awaits_jobs(self) -> bool:
        """Whether any job that arrived in the window is still on its way."""
        if not self.is_open:
            return True
        awaited = self.awaited
        if awaited is None:
            awaited = list(self.system.jobs)
            if self.window.is_closed:
                self.awaited = awaited  # from now on jobs only drop out
        while awaited:
            if is_measured(awaited[len(awaited) - 1]):
                return True
            awaited.pop()
        return False

    def step(self, count: int, pause: float, pulse: Callable[[], None]) -> None:
        """Runs the next event, and up to `count` in all if nothing needs watching in between."""
        system = self.system
        if system.events >= self.next_check:
            self.next_check = system.events + EVENTS_PER_PULSE
            self.watchdog.check(self.progress(), self.jobless_events)
            pulse()  # being Python, this is also what lets Ctrl-C through
        time = system.next_time()
        try:
            self.cross(time)
        except NoAnswerError:
            if (
                self.jobless_events > 1000
            ):  # it ran out of intervals, but longer ones would be no cure
                raise self.watchdog.standstill() from None
            if self.end == INFINITY:
                self.watchdog.check_for_restarts()
            raise
        self.jobless_events = 0 if self.has_work(time) else self.jobless_events + 1
        if time > self.end or (self.quotas and self.is_open):
            count = 1
        system.advance(min(count, self.next_check - system.events), min(self.barrier, pause))
        self.check_quotas()

    def check_quotas(self) -> None:
        for quota in self.quotas:
            if self.is_open and quota.reached() >= quota.count:
                self.is_cut = True

    def run(self, pause: float, pulse: Callable[[], None]) -> None:
        """Runs until it is over, or the next event is not before `pause`."""
        while self.system.next_time() < pause and not self.is_over():
            self.step(EVENTS_PER_PULSE, pause, pulse)

    def progress(self) -> float:
        """Anything that keeps changing for as long as the run is getting nearer its end."""
        if self.end < INFINITY or not self.is_open:
            return self.system.now
        total = 0.0
        for quota in self.quotas:
            total += quota.reached()
        return total if self.quotas else self.system.ended


def is_measured(job: Job) -> bool:
    return job.alive and bool(
        (job.present and job.tally.measured) or (job.awaited and job.entry_tally.measured)
    )
