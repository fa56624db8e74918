"""Who is ahead for pool units, and the pools at which nobody may overtake."""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.primitives import INFINITY
from sojourn.engine.kernel.nodes.pools import Claim, Pool
from sojourn.engine.kernel.stations.lanes import Lane


class Standing:
    """A place in the line for units: by priority, then by wait, then by arrival."""

    def __init__(self) -> None:
        self.priority = INFINITY
        self.since = 0.0
        self.ticket = 0

    def take_from(self, job: Job) -> Standing:
        """Becomes that of a job which is in a lane, or at a repaired server."""
        self.priority = job.priority
        self.since = job.since - job.waited
        self.ticket = job.ticket
        return self

    def is_before(self, other: Standing) -> bool:
        """Strictly."""
        if self.priority != other.priority:
            return self.priority < other.priority
        if self.since != other.since:
            return self.since < other.since
        return self.ticket < other.ticket


class Barrier(Standing):
    """At a pool with no overtaking: the first in line who lacks only its units."""

    def __init__(self, pool: Pool) -> None:
        Standing.__init__(self)
        self.pool = pool
        self.holder: Any = None  # that job or repair, if there is one

    def raise_for(self, holder: Any, standing: Standing) -> None:
        """Moves it up to this one."""
        self.holder = holder
        self.priority = standing.priority
        self.since = standing.since
        self.ticket = standing.ticket


class Precedence:
    """The barriers at those of a dispatcher's pools that are `orderly`.

    A pool is closed to one asker at a time, so claims need not know who is asking.
    """

    def __init__(self, orderly: list[Pool], pools: list[Pool], dispatcher: Any) -> None:
        self.barriers = [Barrier(pool) for pool in orderly]
        for pool in pools:
            pool.least_news = -INFINITY
        self.dispatcher = dispatcher
        self.rules: list[Any] = []  # of the stations whose jobs may need those pools
        self.may_preempt = False  # at any of them
        self.asker = Standing()
        self.is_surveying = False
        self.is_current = False  # whether the dispatcher is at work, and keeps the barriers

    def survey(self, of_empty_pools: bool) -> None:
        """Finds the barriers. A pool with nothing to give out can usually do without."""
        self.is_surveying = True
        for barrier in self.barriers:
            barrier.priority = INFINITY
            barrier.holder = None
            if barrier.pool.free > 0 or self.may_preempt or of_empty_pools:
                self.look_for(barrier)
        self.is_surveying = False

    def look_for(self, barrier: Barrier) -> None:
        """Among waiting jobs and repairs."""
        for rules in self.rules:
            for lane in rules.station.lanes:
                if lane.priority > barrier.priority:
                    break
                if lane.size and lane.needs is not None and lane.needs.draws_on(barrier.pool):
                    self.look_in(lane, rules, barrier)
        for line in self.dispatcher.request_lines:
            request = line.first()
            is_ahead = request is not None and request.standing.is_before(barrier)
            if is_ahead and lacks_only(request.claim, barrier.pool):
                barrier.raise_for(request, request.standing)

    def look_in(self, lane: Lane, rules: Any, barrier: Barrier) -> None:
        """Raises the barrier to the first of the lane's jobs that lacks only its pool."""
        if rules.gates_read_job or rules.compares_lengths:
            for job in lane.jobs():
                is_ahead = self.asker.take_from(job).is_before(barrier)
                if is_ahead and rules.lacks_only(job, barrier.pool):
                    barrier.raise_for(job, self.asker)
        elif rules.lacks_only(lane.any_job(), barrier.pool):
            for job in lane.leaders():
                if self.asker.take_from(job).is_before(barrier):
                    barrier.raise_for(job, self.asker)

    def divides(self, lane: Lane) -> bool:
        """Whether some of the lane's jobs may be barred, and others not."""
        for barrier in self.barriers:
            is_level = barrier.priority == lane.priority and lane.needs is not None
            if is_level and lane.needs.draws_on(barrier.pool):
                return True
        return False

    def close_to(self, standing: Standing) -> None:
        """Withholds the pools at which this asker would be overtaking, until `reopen`."""
        if not self.is_surveying:
            for barrier in self.barriers:
                barrier.pool.withheld = INFINITY if barrier.is_before(standing) else 0.0

    def close_to_job(self, job: Job, is_new: bool) -> None:
        """One that is new has joined no lane, and would stand last in its priority."""
        if not self.is_surveying:
            self.asker.take_from(job)
            if is_new:
                self.asker.since = INFINITY
            self.close_to(self.asker)

    def reopen(self) -> None:
        """Undoes `close_to`."""
        if not self.is_surveying:
            for barrier in self.barriers:
                barrier.pool.withheld = 0.0


def lacks_only(claim: Claim, pool: Pool) -> bool:
    """Whether it can't be met, but could if this pool had units without limit."""
    if claim.is_available():
        return False
    pool.withheld = -INFINITY
    would_be_met = claim.is_available()
    pool.withheld = 0.0
    return would_be_met
