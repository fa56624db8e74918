"""A source: a one-server node that keeps itself supplied. Its gap is its service time."""

from __future__ import annotations

import math
from typing import Any

from sojourn import limits
from sojourn.engine.kernel.core.jobs import Destination, Job
from sojourn.engine.kernel.core.primitives import INFINITY, KernelEvent, LinkedList, rarely
from sojourn.engine.kernel.core.steps import Steps
from sojourn.engine.kernel.core.streams import RandomStream, rounder
from sojourn.engine.kernel.core.system import SystemState, zero_time_loop
from sojourn.engine.kernel.core.tallies import Account, Census, Level, StaffAccount
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.stations.sharing import Departure
from sojourn.errors import InputError, plain
from sojourn.vocabulary import Sentence


class Gaps:
    """The times between a source's jobs. On its own, it reads them from a stream."""

    def __init__(self, stream: RandomStream) -> None:
        self.stream = stream

    def next(self, now: float) -> float:
        """-1 when there are no more."""
        return self.stream.next()


class ListedTimes(Gaps):
    """Turns a stream of arrival times into gaps."""

    def __init__(self, times: RandomStream) -> None:
        Gaps.__init__(self, times)
        self.previous = 0.0

    def next(self, now: float) -> float:
        time = self.stream.next()
        if time < 0:
            return -1.0
        gap = max(time - self.previous, 0.0)
        self.previous += gap
        return gap


class VaryingRate(Gaps):
    """Exact Poisson arrivals under a timetable, by inverting the cumulative rate."""

    def __init__(
        self, unit_exponentials: RandomStream, steps: Steps, scale: float, mean_rate: float
    ) -> None:
        Gaps.__init__(self, unit_exponentials)
        self.steps = steps
        self.scale = scale
        self.per_period = mean_rate * self.steps.period / scale if self.steps.repeats else 0.0
        self.shift = rounder(scale / (steps.most_ahead() or 1.0))

    def next(self, now: float) -> float:
        steps = self.steps
        if steps.repeats and self.per_period == 0:
            return INFINITY
        if steps.repeats and now - steps.ends > steps.period:
            steps.skip_periods(math.floor((now - steps.ends) / steps.period))
        while steps.ends <= now:
            steps.advance()
        time = now
        needed = self.stream.next()
        if steps.repeats and needed > self.per_period:
            periods = math.floor(needed / self.per_period)
            needed = max(needed - periods * self.per_period, 0.0)
            time += periods * steps.period
            steps.skip_periods(periods)
            if time + steps.period == time:
                return INFINITY
        while True:
            rate = steps.value / self.scale
            if rate > 0 and needed < (steps.ends - time) * rate:
                return max((time + needed / rate - now + self.shift) - self.shift, 0.0)
            if steps.ends == INFINITY:
                return INFINITY
            needed -= (steps.ends - time) * rate
            time = steps.ends
            steps.advance()


class SourceNode(Place):
    """It holds each job, or batch, for one gap. While one is blocked, it makes no more."""

    def __init__(
        self, name: str, system: SystemState, census: Census, staffing: StaffAccount, order: int
    ) -> None:
        Place.__init__(self, name, name, system, census)
        self.staffing = staffing
        self.departure = Departure(self, order)
        self.gaps: Any = None
        self.classes: Any = None
        self.batch_sizes: Any = None
        self.attributes: Any = None
        self.can_leave = True
        self.first = -1.0
        self.left = 0.0
        self.until = INFINITY
        self.injected = LinkedList()
        self.job: Any = None
        self.holding = 0
        self.state = staffing.idle
        # The account of the class that its time counts for: that of a batch's first job.
        self.charged: Any = None
        self.charge: Any = None
        self.state.change(1.0, 0.0)

    def has_free_server(self) -> bool:
        return self.job is None and not self.holding

    def become(self, state: Level) -> None:
        """Counts its one server in this level of its staffing from now on."""
        if state is not self.state:
            self.state.change(-1.0, self.system.now)
            state.change(1.0, self.system.now)
            self.state = state
        if state is self.staffing.busy:
            self.charge_to(self.charged.busy)
        elif state is self.staffing.blocked:
            self.charge_to(self.charged.blocked)
        else:
            self.charge_to(None)

    def charge_to(self, charge: Level | None) -> None:
        """Counts its time in this level of a class's account from now on, or in none."""
        if charge is not self.charge:
            if self.charge is not None:
                self.charge.change(-1.0, self.system.now)
            if charge is not None:
                charge.change(1.0, self.system.now)
            self.charge = charge

    def close_at(self, time: float) -> None:
        """It is measured only until then."""
        self.staffing.closes = time
        for terms in self.by_class:
            if terms is not None:
                terms.account.closes = time

    def open(self) -> None:
        """Starts the first gap."""
        self.supply()

    def supply(self) -> None:
        """Starts the next gap."""
        now = self.system.now
        if rarely(self.injected.size):
            gap = self.gaps.next(now)
            self.start(self.injected.pop(), now + gap if 0 <= gap < INFINITY else now)
        else:
            self.make_next(now)

    def make_next(self, now: float) -> None:
        """Draws the next gap and batch, or closes the source if it has no more."""
        time = now
        size = 0.0
        empty_batches = 0
        while size == 0 and self.left > 0:
            gap = self.gaps.next(time) if self.first < 0 else self.first
            self.first = -1.0
            size = 1.0 if self.batch_sizes is None else self.batch_size()
            time += gap
            if gap < 0 or size < 0 or time > self.until or time == INFINITY:
                self.left = 0.0
            empty_batches += 1
            if empty_batches > 10_000_000:
                raise zero_time_loop(self.name)
        if rarely(self.left == 0):
            # A source that closes at `until` was at work until then. Leaving that out would
            # overstate its rate.
            open_for_longer = time > self.until > now
            if open_for_longer:
                terms = self.by_class[self.classes.draw()]  # of the job that would have come next
                self.charged = terms.account
            self.become(self.staffing.busy if open_for_longer else self.staffing.idle)
            self.close_at(self.until if open_for_longer else now)
        else:
            self.start(self.make_batch(min(size, self.left)), time)

    def make_batch(self, size: float) -> Job:
        """Makes so many jobs, linked as mates, and returns the first."""
        self.left -= size
        job = last = self.make_job()
        while rarely(size > 1):
            last.mate = self.make_job()
            last = last.mate
            size -= 1
        return job

    def batch_size(self) -> float:
        """The next size, or -1 when a sequence of them has ended."""
        size: float = self.batch_sizes.next()
        whole = float(round(size))
        if abs(size - whole) > 1e-9 or size > limits.BATCH_SIZE:
            most = f"{limits.BATCH_SIZE:,}"
            cure = Sentence(
                "A batch is a whole number of jobs, up to {}. ceil(...) rounds up.", most
            )
            raise InputError(f"it gave {plain(size)}. " + cure, self.batch_sizes.given.path)
        return whole

    def make_job(self) -> Job:
        """A new job, present here. It enters the system only when it leaves."""
        job = self.system.new_job(self.classes.draw())
        job.number = 0
        Place.set_terms(self, job)
        self.occupied += 1
        Place.admit(self, job)
        return job

    def start(self, job: Job, ends: float) -> None:
        """Holds a job and its mates until their gap `ends`."""
        self.job = job
        self.charged = job.terms.account
        while job is not None:
            Place.begin(self, job)
            job = job.mate
        self.become(self.staffing.busy)
        self.system.calendar.push(self.departure, ends)

    def complete(self, event: KernelEvent) -> None:
        job = self.job
        self.job = None
        while job is not None:
            mate = job.mate
            if rarely(mate is not None):
                job.mate = None
            if rarely(self.attributes is not None):
                job.attributes = self.attributes()
            self.system.enter(job, job.terms.job_class, self.can_leave)
            if not Place.forward(self, job):
                self.holding += 1
            job = mate
        if self.holding:
            self.become(self.staffing.blocked)
        else:
            self.supply()

    def unblock(self, job: Job) -> None:
        Place.unblock(self, job)
        self.holding -= 1
        if not self.holding:
            self.supply()

    def receive(self, job: Job, origin: Destination | None) -> bool:
        """Only an injected job is ever sent to a source."""
        self.set_terms(job)
        self.occupied += 1
        self.system.send(job)
        return True

    def arrive(self, job: Job) -> None:
        self.admit(job)
        self.close_at(INFINITY)
        self.injected.push(job)
        if self.has_free_server():
            self.supply()
        else:
            self.wait(job)


class PlainSource(SourceNode):
    """A source of single jobs of one class, which nothing can block or be injected into.

    Between its first job and its last it always holds exactly one, so one stand-in does for them
    all in its tallies.
    """

    def open(self) -> None:
        self.account: Account = self.usual_terms.account
        self.gap_stream: Any = self.gaps.stream if type(self.gaps) is Gaps else None
        self.departure = Emission(self, self.departure.order)
        self.supply()

    def emit(self) -> None:
        """The end of a gap. After the last job it takes the general path, to close."""
        now = self.system.now
        gap = -1.0
        if self.left > 0:
            gap = self.gaps.next(now) if self.gap_stream is None else self.gap_stream.next()
        if rarely(not (gap >= 0 and now + gap <= self.until and gap < INFINITY)):
            self.first = gap  # so that `supply` finds the same end
            self.complete(self.departure)
        else:
            self.send_one(now, gap)

    def send_one(self, now: float, gap: float) -> None:
        """Sends a new job in the stand-in's place, and starts the next gap."""
        self.left -= 1.0
        self.system.calendar.push(self.departure, now + gap)
        self.account.departures += 1.0
        self.job.tally.serve(now, now - self.job.arrived, -1.0)
        self.account.replace_only_job(now)
        self.job.arrived = now
        if rarely(self.job.tally is not self.account.tally):
            self.job.tally = self.account.tally
        job = self.system.new_job(self.usual_class)
        self.system.enter(job, self.usual_terms.job_class, self.can_leave)
        self.system.deliver(job, self.usual_terms.router.target_for(job), self)


class Emission(Departure):
    """A plain source's departure, which goes straight to its short path."""

    def __init__(self, source: PlainSource, order: int) -> None:
        Departure.__init__(self, source, order)
        self.source = source

    def fire(self) -> None:
        self.source.emit()
