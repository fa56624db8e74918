"""Processor sharing: each of n jobs runs at min(1, servers / n).

A blocked job keeps its share, and wastes it.
"""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.primitives import INFINITY, Heap, KernelEvent, cast, rarely
from sojourn.engine.kernel.core.scheduler import on_tick
from sojourn.engine.kernel.core.steps import Steps
from sojourn.engine.kernel.core.system import SystemState
from sojourn.engine.kernel.core.tallies import Account, Census, Level, StaffAccount
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.stations.shared_queue import SharedQueue
from sojourn.engine.kernel.stations.shared_waste import (
    begin_spell,
    cut_spells,
    end_spell,
    may_time_out,
)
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
        self.orphans = 0  # of those running, the ones whose jobs have timed out


class SharedStation(Place):
    """All jobs advance together, so one clock of work done orders them: an event is O(log n).

    Whatever changes who shares must `catch_up` before, and `share_out` after.
    """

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
        self.limit = INFINITY  # on the jobs that are running or blocked
        self.roster: Any = None
        self.departure = Departure(self, order)
        self.running = Heap()  # by the reading of `progress` at which each job is done
        self.queue = SharedQueue(self)
        self.serving = 0  # the jobs that are running
        self.blocked = 0
        self.sharings: list[SharingClass] = []
        self.progress = 0.0
        self.received = 0.0  # the server time that a job would have had since time 0
        self.updated = 0.0
        self.rate = 0.0  # each job's share of a server
        self.speed = 1.0
        self.speed_follower: Any = None
        self.count_servers(0.0)

    def sharing_of(self, account: Account) -> SharingClass:
        """The counts for this account's class, which are added if there are none."""
        for sharing in self.sharings:
            if sharing.account is account:
                return sharing
        self.sharings.append(SharingClass(account))
        return self.sharing_of(account)

    def has_free_server(self) -> bool:
        return self.servers > 0 and self.serving + self.blocked + self.queue.size() < self.limit

    def can_start(self) -> bool:
        """Whether one more job may share."""
        return self.servers > 0 and self.serving + self.blocked < self.limit

    def arrive(self, job: Job) -> None:
        if job.terms.balk is not None and self.queue.must_wait():
            self.queue.add_undecided(job)
        elif job.terms.balk is None or not self.balks(job):
            self.admit(job)
            self.seat(job)

    def seat(self, job: Job) -> None:
        """Starts or queues a job that is present. It may have waited already, here or elsewhere."""
        if self.can_start() and not self.queue.must_wait():
            self.catch_up()
            self.start(job)
            self.share_out()
        else:
            self.queue.add(job)
            self.wait(job)

    def withdraw(self, job: Job) -> None:
        self.queue.heap.remove(job)

    def start(self, job: Job) -> None:
        """Gives a job its share."""
        if job.remaining < 0 and not job.terms.late_service.is_rule:
            job.work = job.remaining = job.terms.late_service.draw(job, None)
        self.begin(job)
        if job.remaining < 0:
            job.work = job.remaining = job.terms.late_service.draw(job, None)
        self.serving += 1
        job.terms.sharing.running += 1
        self.add_sharer(job)
        if rarely(job.terms.timeout is not None):
            self.begin_waste(job)
        if self.system.recording:
            self.system.record("start", self, job, None, None)

    def complete(self, event: KernelEvent) -> None:
        self.catch_up()
        if rarely(self.staffing.waste is not None):
            self.note_received(self.next_finished())
        job = self.pop_finished()
        self.stop(job)
        if self.system.recording:
            self.system.record("finish", self, job, None, None)
        if rarely(job.is_orphan):
            self.count_orphan(job, -1)
            self.discard(job)
        elif not self.forward(job):
            self.count_blocked(job, 1)
        self.refill()

    def stop(self, job: Job) -> None:
        """Counts out a job that no longer runs."""
        self.serving -= 1
        job.terms.sharing.running -= 1
        if job.waiting:
            self.stop_waiting(job)

    def evict(self, job: Job) -> None:
        self.catch_up()
        if job.target is not None:
            self.lift_block(job)
            self.count_blocked(job, -1)
        elif job.started:
            self.note_received(job)
            self.remove_sharer(job)
            self.stop(job)
        else:
            self.withdraw(job)
            self.stop_waiting(job)
        self.time_out(job)
        self.refill()

    def orphan(self, job: Job) -> None:
        if job.started:
            self.catch_up()
            self.note_received(job)
            self.count_orphan(job, 1)
            self.share_out()
        job.is_orphan = True

    def begin_waste(self, job: Job) -> None:
        """For a job that is starting, and that may time out or has."""
        if job.is_orphan:
            self.count_orphan(job, 1)
        else:
            begin_spell(self, job, self.system.now, self.received_by(job))

    def note_received(self, job: Job) -> None:
        """Has a running job remember the server time that it has had, in case that is wasted."""
        if may_time_out(job):
            end_spell(job, self.system.now, self.received_by(job))

    def unblock(self, job: Job) -> None:
        self.catch_up()
        self.count_blocked(job, -1)
        Place.unblock(self, job)
        self.refill()

    def refill(self) -> None:
        """`share_out`, after giving any freed shares to the jobs that wait for them."""
        if self.waiting:
            self.queue.call()
        self.share_out()

    def set_servers(self, servers: float) -> None:
        """With none, the jobs wait where they are until some are back."""
        self.catch_up()
        was_closed = self.servers == 0
        self.servers = servers
        self.touch()
        if servers == 0 or was_closed:
            for job in self.running_jobs():
                if servers == 0:
                    self.wait(job)
                elif job.waiting:
                    self.begin(job)
                    if self.system.recording:
                        self.system.record("start", self, job, None, None)
        self.refill()

    def set_speed(self, speed: float) -> None:
        """From now on, for every job's share."""
        if speed != self.speed:
            self.catch_up()
            self.speed = speed
            self.share_out()

    def is_due(self) -> bool:
        """Whether a departure is to come in this instant."""
        return self.departure.position >= 0 and self.departure.time == self.system.now

    def running_jobs(self) -> list[Job]:
        """In no particular order."""
        return self.running.events()

    def next_finished(self) -> Job:
        """The job whose departure is pending."""
        return cast(Job, self.running.at(0))

    def most_finishing(self) -> int:
        """No fewer than the jobs that finish together with that one."""
        count = 0
        for job in self.running.events():
            count += job.time <= self.running.top_time() * (1 + 1e-12)
        return count

    def share_of(self, job: Job) -> float:
        """The part of a server that a running job has."""
        return self.rate

    def orphans_share(self, sharing: SharingClass) -> float:
        """That of all the work which a class's jobs have left behind."""
        return sharing.orphans * self.rate

    def received_by(self, job: Job) -> float:
        """A reading that grows by the server time that this running job gets."""
        return self.received

    def add_sharer(self, job: Job) -> None:
        """It runs until its remaining work is done."""
        self.running.push(job, self.progress + job.remaining)

    def pop_finished(self) -> Job:
        """Takes out the job whose departure this is."""
        job = cast(Job, self.running.pop())
        self.progress = job.time if self.running.size else 0.0
        return job

    def remove_sharer(self, job: Job) -> None:
        """Takes out a job that is not done."""
        self.running.remove(job)
        if not self.running.size:
            self.progress = 0.0

    def count_blocked(self, job: Job, change: int) -> None:
        """A finished job keeps its share, or with -1 gives it up."""
        job.terms.sharing.blocked += change
        self.blocked += change

    def count_orphan(self, job: Job, change: int) -> None:
        """A running job's share is wasted from now on, or with -1 no longer."""
        job.terms.sharing.orphans += change

    def catch_up(self) -> None:
        """Brings the clocks up to now."""
        waste = self.staffing.waste
        if rarely(waste is not None and not waste.is_in_latest_period(self.updated)):
            cut_spells(self)
        self.advance(self.system.now - self.updated)
        self.updated = self.system.now

    def advance(self, length: float) -> None:
        """Moves the clocks on by so much time, at the rates that have held."""
        self.received += length * self.rate
        if self.is_due():
            self.progress = self.running.top_time()
        elif self.running.size:
            done = length * (self.rate * self.speed)
            self.progress = min(self.progress + done, self.running.top_time())

    def share_out(self) -> None:
        """Sets the rate after any change, and with it the tallies and the next departure."""
        now = self.system.now
        sharers = self.serving + self.blocked
        self.rate = min(1.0, self.servers / sharers) if sharers else 0.0
        for sharing in self.sharings:
            set_level(sharing.account.busy, sharing.running * self.rate, now)
            set_level(sharing.account.blocked, sharing.blocked * self.rate, now)
        self.count_servers(self.blocked * self.rate)
        self.system.cancel(self.departure)
        if self.serving:
            work = self.running.top_time() - self.progress
            if work <= self.progress * 1e-14:
                self.system.calendar.push(self.departure, now)
            elif self.servers > 0:
                self.depart_after(work * sharers / min(self.servers, sharers))

    def count_servers(self, blocked: float) -> None:
        """Tallies how the servers are used from now on, when blocked jobs have so many."""
        now = self.system.now
        in_use = min(self.servers, self.serving + self.blocked)
        set_level(self.staffing.busy, in_use - blocked if self.serving else 0.0, now)
        set_level(self.staffing.blocked, blocked, now)
        if self.servers < INFINITY:
            set_level(self.staffing.idle, self.servers - in_use, now)
        if rarely(self.staffing.waste is not None):
            self.count_waste()

    def count_waste(self) -> None:
        """Tallies the shares that go to work that was left behind, from now on."""
        total = 0.0
        for sharing in self.sharings:
            share = self.orphans_share(sharing) if sharing.orphans else 0.0
            set_level(sharing.account.waste.level, share, self.system.now)
            total += share
        set_level(self.staffing.waste.level, total, self.system.now)

    def depart_after(self, length: float) -> None:
        """Schedules the departure that would be so far off at a speed of 1, unless it is paused."""
        now = self.system.now
        if self.speed_follower is None:
            self.system.calendar.push(self.departure, max(now, on_tick(now + length)))
        else:
            self.speed_follower.call()
            if length < self.speed * 1e100:
                time = on_tick(now + length / self.speed)
                self.system.calendar.push(self.departure, max(now, time))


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
        self.station.set_servers(self.station.servers + change)
