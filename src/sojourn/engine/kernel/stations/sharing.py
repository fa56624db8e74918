"""Processor sharing: each of n jobs runs at min(1, servers / n).

A blocked job keeps its share, and wastes it.
"""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.primitives import INFINITY, Heap, KernelEvent, LinkedList
from sojourn.engine.kernel.core.scheduler import on_tick
from sojourn.engine.kernel.core.steps import Steps
from sojourn.engine.kernel.core.system import SystemState
from sojourn.engine.kernel.core.tallies import Account, Census, Level, StaffAccount
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.stations.shifts import ShiftChange


class Departure(KernelEvent):
    """The next departure from a place that has no servers of its own to stand for it."""

    def __init__(self, place: Place, order: int) -> None:
        self.place = place
        self.order = order

    def fire(self) -> None:
        self.place.complete(self)


class SharingClass:
    """How many jobs of one class are running, and how many are blocked."""

    def __init__(self, account: Account) -> None:
        self.account = account
        self.running = 0
        self.blocked = 0


class SharedStation(Place):
    """All jobs advance together, so one clock of work done orders them: an event is O(log n)."""

    def __init__(
        self,
        name: str,
        group: str,
        system: SystemState,
        census: Census,
        staffing: StaffAccount,
        servers: float,
        order: int,
    ) -> None:
        Place.__init__(self, name, group, system, census)
        self.staffing = staffing
        self.servers = servers
        self.roster: Any = None
        self.departure = Departure(self, order)
        self.running = Heap()  # by the reading of `progress` at which each job is done
        self.unstarted = LinkedList()  # jobs that came while there was no server
        self.blocked = 0
        self.sharings: list[SharingClass] = []
        self.progress = 0.0
        self.updated = 0.0
        self.rate = 0.0  # each job's share of a server
        self.speed = 1.0
        self.speed_follower: Any = None
        self.share_out()

    def sharing_of(self, account: Account) -> SharingClass:
        """The counts for this account's class, which are added if there are none."""
        for sharing in self.sharings:
            if sharing.account is account:
                return sharing
        self.sharings.append(SharingClass(account))
        return self.sharing_of(account)

    def has_free_server(self) -> bool:
        return self.servers > 0

    def arrive(self, job: Job) -> None:
        if job.terms.balk is None or not self.balks(job):
            self.take(job)

    def take(self, job: Job) -> None:
        """Admits a job, which starts at once unless there is no server at all."""
        self.admit(job)
        if self.servers > 0:
            self.catch_up()
            self.start(job)
            self.share_out()
        else:
            self.unstarted.push(job)
            self.wait(job)

    def withdraw(self, job: Job) -> None:
        self.unstarted.remove(job)

    def start(self, job: Job) -> None:
        """Gives a job its share. The caller catches up before, and shares out after."""
        if job.remaining < 0 and not job.terms.late_service.is_rule:
            job.work = job.remaining = job.terms.late_service.draw(job, None)
        self.begin(job)
        if job.remaining < 0:
            job.work = job.remaining = job.terms.late_service.draw(job, None)
        sharing = job.terms.sharing
        sharing.running += 1
        self.running.push(job, self.progress + job.remaining)
        if self.system.recording:
            self.system.record("start", self, job, None, None)

    def complete(self, event: KernelEvent) -> None:
        self.catch_up()
        job = self.running.pop()
        self.progress = job.time if self.running.size else 0.0
        sharing = job.terms.sharing
        sharing.running -= 1
        if job.waiting:
            self.stop_waiting(job)
        if self.system.recording:
            self.system.record("finish", self, job, None, None)
        if not self.forward(job):
            sharing.blocked += 1
            self.blocked += 1
        self.share_out()

    def unblock(self, job: Job) -> None:
        self.catch_up()
        sharing = job.terms.sharing
        sharing.blocked -= 1
        self.blocked -= 1
        Place.unblock(self, job)
        self.share_out()

    def set_servers(self, servers: float) -> None:
        """With none, the jobs wait where they are until some are back."""
        self.catch_up()
        was_closed = self.servers == 0
        self.servers = servers
        self.touch()
        if servers == 0 or was_closed:
            for job in self.running.events():
                if servers == 0:
                    self.wait(job)
                elif job.waiting:
                    self.begin(job)
                    if self.system.recording:
                        self.system.record("start", self, job, None, None)
            while servers > 0 and self.unstarted.size:
                self.start(self.unstarted.pop())
        self.share_out()

    def set_speed(self, speed: float) -> None:
        """From now on, for every job's share."""
        if speed != self.speed:
            self.catch_up()
            self.speed = speed
            self.share_out()

    def catch_up(self) -> None:
        """Brings `progress` up to now. It must come before any change of the rate."""
        now = self.system.now
        if self.departure.position >= 0 and self.departure.time == now:
            self.progress = self.running.top_time()
        elif self.running.size:
            done = (now - self.updated) * (self.rate * self.speed)
            self.progress = min(self.progress + done, self.running.top_time())
        self.updated = now

    def share_out(self) -> None:
        """Sets the rate after any change, and with it the tallies and the next departure."""
        now = self.system.now
        sharers = self.running.size + self.blocked
        self.rate = min(1.0, self.servers / sharers) if sharers else 0.0
        for sharing in self.sharings:
            set_level(sharing.account.busy, sharing.running * self.rate, now)
            set_level(sharing.account.blocked, sharing.blocked * self.rate, now)
        in_use = min(self.servers, sharers)
        set_level(
            self.staffing.busy, in_use - self.blocked * self.rate if self.running.size else 0.0, now
        )
        set_level(self.staffing.blocked, self.blocked * self.rate, now)
        if self.servers < INFINITY:
            set_level(self.staffing.idle, self.servers - in_use, now)
        self.system.cancel(self.departure)
        if self.running.size:
            work = self.running.top_time() - self.progress
            if work <= self.progress * 1e-14:
                self.system.calendar.push(self.departure, now)
            elif self.servers > 0:
                length = work * sharers / in_use
                if self.speed_follower is None:
                    self.system.calendar.push(self.departure, max(now, on_tick(now + length)))
                else:
                    self.time_at_speed(length)

    def time_at_speed(self, length: float) -> None:
        """Schedules the departure that would be so far off at a speed of 1, unless it is paused."""
        now = self.system.now
        self.speed_follower.call()
        if length < self.speed * 1e100:
            self.system.calendar.push(self.departure, max(now, on_tick(now + length / self.speed)))


def set_level(level: Level, count: float, now: float) -> None:
    """To exactly this count, which adding a difference of fractions would miss."""
    level.change(count - level.count, now)
    level.count = count


class SharedShifts(ShiftChange):
    """The timetable of a station under processor sharing."""

    def __init__(self, station: SharedStation, steps: Steps, number: int) -> None:
        self.station = station
        ShiftChange.__init__(self, station.name, self.station.system, steps, number)

    def apply(self, change: float) -> None:
        self.station.set_servers(self.steps.value)
