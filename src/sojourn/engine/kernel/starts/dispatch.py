"""Gives out servers and pool units, among all that compete for them."""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.primitives import INFINITY, KernelEvent, LinkedList, cast, rarely
from sojourn.engine.kernel.core.scheduler import Task
from sojourn.engine.kernel.core.system import SystemState
from sojourn.engine.kernel.nodes.pools import Claim
from sojourn.engine.kernel.starts.matchers import Matcher
from sojourn.engine.kernel.starts.precedence import Standing
from sojourn.engine.kernel.stations.servers import ServerState


class UnitRequest(KernelEvent):
    """Something other than a job that queues for pool units, as a repair does for its crew."""

    def __init__(self, claim: Claim, priority: float) -> None:
        self.claim = claim
        self.standing = Standing()
        self.standing.priority = priority
        self.is_waiting = False

    def ask(self) -> None:
        """Joins the line. Its ticket is below any job's, so it goes first of those as old."""
        system = self.claim.pool.dispatcher.scheduler
        system.tickets += 1
        self.standing.since = system.now
        self.standing.ticket = system.tickets
        self.claim.pool.dispatcher.add(self)

    def cancel(self) -> None:
        """Leaves the line, if it is in it."""
        if self.is_waiting:
            self.claim.pool.dispatcher.remove(self)
            self.claim.pool.dispatcher.call()  # it may have been barring others

    def grant(self, units: Claim) -> None:
        """These units have been taken for it. `hold(-1)` gives them back."""
        raise NotImplementedError


class RequestLine:
    """Requests with one claim and one priority, of which only the first need be looked at."""

    def __init__(self, claim: Claim, priority: float) -> None:
        self.claim = claim
        self.priority = priority
        self.requests = LinkedList()

    def first(self) -> UnitRequest | None:
        """The one that has waited longest."""
        return cast(UnitRequest, self.requests.first()) if self.requests.size else None


class Dispatcher(Task):
    """Starts every job that can start, at the stations that compete for the same pools.

    With an `order` it waits for the instant's arrivals. Without, it runs at the end of the event.
    """

    def __init__(self, scheduler: SystemState, matchers: list[Matcher], order: int) -> None:
        Task.__init__(self)
        self.scheduler = scheduler
        self.matchers = matchers
        self.order = order
        self.waits = order > 0
        self.repaired: list[ServerState] = []  # each has kept its job, which needs its units back
        self.turn_takers = [each.station for each in matchers if each.station.quantum < INFINITY]
        self.requests: dict[UnitRequest, RequestLine] = {}  # those waiting, in order of asking
        self.request_lines: list[RequestLine] = []
        self.precedence: Any = None  # where a pool allows no overtaking
        self.rival = Standing()

    def call(self) -> None:
        """Asks it to run, at the end of the event or after the instant's arrivals."""
        if self.waits:
            self.scheduler.postpone(self)
        else:
            self.scheduler.wake(self, self.scheduler.dispatching)

    def run(self) -> None:
        while True:
            if rarely(self.precedence is not None):
                self.precedence.is_current = True
                self.precedence.survey(False)
            best = None
            for index in range(len(self.matchers)):
                matcher = cast(Matcher, self.matchers[index])
                if (
                    matcher.station.waiting
                    and matcher.find()
                    and (best is None or goes_first(matcher.job, best.job))
                ):
                    best = matcher
            has_others = len(self.repaired) > 0 or len(self.request_lines) > 0
            if not (rarely(has_others) and self.serves_other(None if best is None else best.job)):
                if best is None:
                    break
                best.launch()
            # A service of no length may send a better job.
            if self.waits and self.scheduler.jobs_may_come():
                self.scheduler.postpone(self)
                break
        if rarely(self.precedence is not None):
            self.precedence.is_current = False
        if best is None and self.turn_takers:
            for station in self.turn_takers:
                station.between_turns.clear()

    def serves_other(self, job: Job | None) -> bool:
        """Settles the best request, or claim at a repaired server, unless this job's is better."""
        server = None
        for each in self.repaired:
            if server is None or goes_first(each.job, server.job):
                server = each
        if server is not None and (job is None or not goes_first(job, server.job)):
            job = server.job
        request = self.first_request()
        if request is not None and (
            job is None or request.standing.is_before(self.rival.take_from(job))
        ):
            self.grant(request)
        elif server is not None and job is server.job:
            self.resume(server)
        else:
            return False
        return True

    def resume(self, server: ServerState) -> None:
        """A repaired server's job gets its units back, or else returns to the queue."""
        self.repaired.remove(server)
        station = server.team.place
        if self.precedence is not None:
            self.precedence.close_to_job(server.job, False)
        if server.job.terms.uses.is_available():
            station.start(server, server.job)
        else:
            station.requeue(server, True)
        if self.precedence is not None:
            self.precedence.reopen()
        station.redeploy(server)

    def add(self, request: UnitRequest) -> None:
        """Puts a request that has its standing at the back of its line."""
        for line in self.request_lines:
            if line.claim is request.claim and line.priority == request.standing.priority:
                break
        else:
            line = RequestLine(request.claim, request.standing.priority)
            self.request_lines.append(line)
        request.is_waiting = True
        line.requests.push(request)
        self.requests[request] = line
        self.call()

    def remove(self, request: UnitRequest) -> None:
        """From its line, which goes with its last request."""
        line = self.requests.pop(request)
        line.requests.remove(request)
        request.is_waiting = False
        if not line.requests.size:
            self.request_lines.remove(line)

    def first_request(self) -> UnitRequest | None:
        """The first of those that can have their units now."""
        first = None
        for line in self.request_lines:
            request = cast(UnitRequest, line.requests.first())
            if first is None or request.standing.is_before(first.standing):
                if self.precedence is not None:
                    self.precedence.close_to(request.standing)
                if request.claim.is_available():
                    first = request
        if self.precedence is not None:
            self.precedence.reopen()
        return first

    def grant(self, request: UnitRequest) -> None:
        """Takes the units for a request that can have them."""
        self.remove(request)
        if self.precedence is not None:
            self.precedence.close_to(request.standing)
        units = request.claim.take(None)
        if self.precedence is not None:
            self.precedence.reopen()
        request.grant(units)

    def take_over(self, other: Dispatcher) -> None:
        """The requests of one that it replaces."""
        for request in list(other.requests):
            other.remove(request)
            self.add(request)


def goes_first(job: Job, rival: Job) -> bool:
    """As `Standing` has it: the best priority, then the longest wait, then the first to arrive."""
    if job.priority != rival.priority:
        return job.priority < rival.priority
    if job.since - job.waited != rival.since - rival.waited:
        return job.since - job.waited < rival.since - rival.waited
    return job.ticket < rival.ticket
