"""Processor sharing by weight: a job runs at min(1, level * weight).

The level is what puts every server to use. The heaviest jobs may have a whole server each, and the
rest share what is left, so there are two tiers with a clock each. Jobs of one class and weight form
a cohort, which changes tiers as one. An event then costs O(log n), however many jobs change pace.
"""

from __future__ import annotations

from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.primitives import INFINITY, Heap, KernelEvent, cast
from sojourn.engine.kernel.core.system import SystemState
from sojourn.engine.kernel.core.tallies import Census, StaffAccount
from sojourn.engine.kernel.stations.sharing import SharedStation, SharingClass, set_level


class Stake:
    """The factors of one class's jobs in one tier, added up. Orphans count as running too."""

    def __init__(self) -> None:
        self.running = self.blocked = self.orphans = 0.0


class CohortMark(KernelEvent):
    """A cohort's place in its tier's order of weights."""

    def __init__(self, cohort: Cohort) -> None:
        self.cohort = cohort


class Cohort(KernelEvent):
    """As an event, it stands in its tier by the reading of that clock at which a job is done."""

    def __init__(self) -> None:
        self.sharing: SharingClass = None  # type: ignore[assignment]
        self.weight = 0.0
        self.mark = CohortMark(self)
        self.finishes = Heap()  # its running jobs, by the reading of `progress` at which each ends
        self.blocked = self.orphans = 0
        self.tier: Tier = None  # type: ignore[assignment]
        self.factor = 1.0  # each job's pace, as a multiple of the tier's
        self.progress = self.received = 0.0
        self.tier_progress = self.tier_received = 0.0  # when those were last brought up to date

    def open(self, sharing: SharingClass, weight: float) -> None:
        """Makes one that has no jobs ready for those of this class and weight."""
        self.sharing = sharing
        self.weight = weight
        self.orphans = 0
        self.progress = self.received = 0.0

    def catch_up(self) -> None:
        """With its tier's clocks."""
        self.progress += self.factor * (self.tier.progress - self.tier_progress)
        self.received += self.factor * (self.tier.received - self.tier_received)
        self.tier_progress = self.tier.progress
        self.tier_received = self.tier.received


class Tier:
    """The cohorts that have a whole server for each job, or those that don't."""

    def __init__(self, is_capped: bool) -> None:
        self.is_capped = is_capped
        self.finishes = Heap()
        self.edge = Heap()  # the mark of the cohort that is nearest to the other tier comes first
        self.stakes: dict[SharingClass, Stake] = {}
        self.total = 0.0  # of the factors of all its jobs
        self.peak = 0.0  # of that, since it was last added up afresh
        self.rate = 0.0  # the share of a server for each unit of factor
        self.progress = self.received = 0.0  # work and server time, for each unit of factor

    def nearest(self) -> Cohort:
        """The lightest cohort if it is capped, and otherwise the heaviest. There must be one."""
        return cast(CohortMark, self.edge.at(0)).cohort

    def stake_of(self, sharing: SharingClass) -> Stake:
        """It is added if there is none."""
        if sharing not in self.stakes:
            self.stakes[sharing] = Stake()
        return self.stakes[sharing]

    def take(self, cohort: Cohort, now: float) -> None:
        """Adds a cohort that is up to date, and in no tier."""
        cohort.factor = 1.0 if self.is_capped else cohort.weight
        # A clock that ran fast for light jobs has too few digits left for a heavy one.
        if self.received * cohort.factor > 64 * now:
            self.restart()
        cohort.tier = self
        cohort.tier_progress = self.progress
        cohort.tier_received = self.received
        self.edge.push(cohort.mark, cohort.weight if self.is_capped else -cohort.weight)
        self.count(cohort, 1.0)
        self.schedule(cohort)

    def give_up(self, cohort: Cohort) -> None:
        """Takes a cohort out, and brings it up to date."""
        cohort.catch_up()
        self.count(cohort, -1.0)
        self.edge.remove(cohort.mark)
        if cohort.position >= 0:
            self.finishes.remove(cohort)
        # Taking a large weight from the sum leaves its rounding error behind.
        if self.total < self.peak * 1e-4 or not self.edge.size:
            self.restart()

    def count(self, cohort: Cohort, sign: float) -> None:
        """Adds a cohort's jobs to the sums, or with -1 takes them away."""
        stake, factor = self.stake_of(cohort.sharing), sign * cohort.factor
        stake.running += factor * cohort.finishes.size
        stake.blocked += factor * cohort.blocked
        stake.orphans += factor * cohort.orphans
        self.total += factor * (cohort.finishes.size + cohort.blocked)
        self.peak = max(self.peak, self.total)

    def schedule(self, cohort: Cohort) -> None:
        """Gives a cohort that is up to date its place by its next finish."""
        if cohort.finishes.size:
            work = max(cohort.finishes.top_time() - cohort.progress, 0.0)
            if work <= cohort.progress * 1e-14:
                work = 0.0
            cohort.order = cohort.finishes.at(0).order
            self.finishes.push(cohort, self.progress + work / cohort.factor)

    def restart(self) -> None:
        """Sets its clocks back to 0, and adds its sums up afresh."""
        cohorts = [mark.cohort for mark in self.edge.events()]
        for cohort in cohorts:
            cohort.catch_up()
            cohort.tier_progress = cohort.tier_received = 0.0
            if cohort.position >= 0:
                self.finishes.remove(cohort)
        self.progress = self.received = self.total = self.peak = 0.0
        for stake in self.stakes.values():
            stake.running = stake.blocked = stake.orphans = 0.0
        for cohort in cohorts:
            self.count(cohort, 1.0)
            self.schedule(cohort)

    def advance(self, length: float, speed: float) -> None:
        """Moves its clocks on, but not past a finish."""
        self.received += length * self.rate
        self.progress += length * (self.rate * speed)
        if self.finishes.size:
            self.progress = min(self.progress, self.finishes.top_time())

    def time_to_finish(self) -> float:
        """Until its next job is done, at a speed of 1."""
        if not self.finishes.size:
            return INFINITY
        work = self.finishes.top_time() - self.progress
        if work <= self.progress * 1e-14:
            return 0.0
        return work / self.rate if self.rate > 0 else INFINITY


class WeightedStation(SharedStation):
    """Each change to a cohort comes between its `lift` and its `settle`."""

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
        SharedStation.__init__(self, name, group, system, census, staffing, servers, order)
        self.capped = Tier(True)
        self.uncapped = Tier(False)
        self.next_tier = self.capped  # that of the pending departure
        self.cohorts: dict[tuple[SharingClass, float], Cohort] = {}
        self.spare: list[Cohort] = []  # where weights are random, each job has a cohort of its own

    def lift(self, job: Job) -> Cohort:
        """Takes the job's cohort out of its tier, or makes a new one."""
        key = job.terms.sharing, job.weight
        cohort = self.cohorts.get(key)
        if cohort is None:
            cohort = self.cohorts[key] = self.spare.pop() if self.spare else Cohort()
            cohort.open(job.terms.sharing, job.weight)
        else:
            cohort.tier.give_up(cohort)
        return cohort

    def settle(self, cohort: Cohort) -> None:
        """Puts it where it keeps the tiers in order of weight, unless it has no jobs left."""
        if not cohort.finishes.size and not cohort.blocked:
            del self.cohorts[cohort.sharing, cohort.weight]
            self.spare.append(cohort)
        elif self.capped.edge.size and cohort.weight > self.capped.nearest().weight:
            self.capped.take(cohort, self.system.now)
        else:
            self.uncapped.take(cohort, self.system.now)

    def running_jobs(self) -> list[Job]:
        jobs: list[Job] = []
        for cohort in self.cohorts.values():
            jobs += cohort.finishes.events()
        return jobs

    def next_finished(self) -> Job:
        return cast(Job, cast(Cohort, self.next_tier.finishes.at(0)).finishes.at(0))

    def most_finishing(self) -> int:
        return self.serving

    def share_of(self, job: Job) -> float:
        cohort = self.cohorts[job.terms.sharing, job.weight]
        return cohort.factor * cohort.tier.rate

    def orphans_share(self, sharing: SharingClass) -> float:
        part = self.uncapped.stake_of(sharing).orphans * self.uncapped.rate
        return self.capped.stake_of(sharing).orphans + part

    def received_by(self, job: Job) -> float:
        cohort = self.cohorts[job.terms.sharing, job.weight]
        return cohort.received + cohort.factor * (cohort.tier.received - cohort.tier_received)

    def add_sharer(self, job: Job) -> None:
        cohort = self.lift(job)
        cohort.finishes.push(job, cohort.progress + job.remaining)
        self.settle(cohort)

    def pop_finished(self) -> Job:
        job = self.next_finished()
        self.next_tier.progress = self.next_tier.finishes.top_time()
        cohort = self.lift(job)
        cohort.progress = job.time
        cohort.finishes.remove(job)
        self.settle(cohort)
        return job

    def remove_sharer(self, job: Job) -> None:
        cohort = self.lift(job)
        cohort.finishes.remove(job)
        self.settle(cohort)

    def count_blocked(self, job: Job, change: int) -> None:
        SharedStation.count_blocked(self, job, change)
        cohort = self.lift(job)
        cohort.blocked += change
        self.settle(cohort)

    def count_orphan(self, job: Job, change: int) -> None:
        SharedStation.count_orphan(self, job, change)
        cohort = self.lift(job)
        cohort.orphans += change
        self.settle(cohort)

    def advance(self, length: float) -> None:
        self.capped.advance(length, self.speed)
        self.uncapped.advance(length, self.speed)
        if self.is_due() and self.next_tier.finishes.size:
            self.next_tier.progress = self.next_tier.finishes.top_time()

    def balance(self) -> None:
        """Caps exactly those cohorts whose jobs would otherwise get more than a server each."""
        capped, uncapped, now = self.capped, self.uncapped, self.system.now
        while capped.edge.size:
            cohort = capped.nearest()
            if cohort.weight * (self.servers - capped.total) >= uncapped.total:
                break
            capped.give_up(cohort)
            uncapped.take(cohort, now)
        while uncapped.edge.size:
            cohort = uncapped.nearest()
            if cohort.weight * (self.servers - capped.total) <= uncapped.total:
                break
            uncapped.give_up(cohort)
            capped.take(cohort, now)
        capped.rate = 1.0 if capped.edge.size else 0.0
        uncapped.rate = (
            (self.servers - capped.total) / uncapped.total if uncapped.edge.size else 0.0
        )

    def share_out(self) -> None:
        self.balance()
        now, rate = self.system.now, self.uncapped.rate
        all_blocked = 0.0
        for sharing in self.sharings:
            whole, part = self.capped.stake_of(sharing), self.uncapped.stake_of(sharing)
            busy = whole.running + part.running * rate if sharing.running else 0.0
            blocked = whole.blocked + part.blocked * rate if sharing.blocked else 0.0
            set_level(sharing.account.busy, busy, now)
            set_level(sharing.account.blocked, blocked, now)
            all_blocked += blocked
        self.count_servers(all_blocked)
        self.system.cancel(self.departure)
        length = self.choose_next()
        if length == 0:
            self.system.calendar.push(self.departure, now)
        elif length < INFINITY:
            self.depart_after(length)

    def choose_next(self) -> float:
        """Sets `next_tier`, and gives its time to a finish. Ties go to the earlier arrival."""
        whole, part = self.capped.time_to_finish(), self.uncapped.time_to_finish()
        is_capped = whole < part
        if whole == part and whole < INFINITY:
            is_capped = self.capped.finishes.at(0).order < self.uncapped.finishes.at(0).order
        self.next_tier = self.capped if is_capped else self.uncapped
        return min(whole, part)
