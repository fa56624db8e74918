"""Matches waiting jobs with servers and pool units, where there is more than one way to do it."""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.primitives import INFINITY, cast
from sojourn.engine.kernel.core.scheduler import Scheduler, Task
from sojourn.engine.kernel.core.streams import RandomStream
from sojourn.engine.kernel.stations.lanes import Lane
from sojourn.engine.kernel.stations.servers import ServerState, TeamState, priority_of
from sojourn.engine.kernel.stations.stations import StartPolicy, StationNode


class Matcher(StartPolicy):
    """Finds the first job in one station's queue that can start, and the server for it."""

    def __init__(self, station: StationNode, pick: str, uniforms: RandomStream) -> None:
        self.station = station
        self.at_random = pick == "random"
        self.uniforms = uniforms
        self.may_preempt = False
        self.job: Any = None
        self.rules: Any = None  # where `start_if`, or a `least` that needs a scan, has a say

    def has_idle_server_for(self, job: Job) -> bool:
        """Whether it could start with no interruption."""
        if not job.lane.can_start():
            return False
        return self.rules is None or self.rules.idle_server_for(job) is not None

    def has_server_for(self, job: Job) -> bool:
        return self.has_idle_server_for(job)

    def server_for(self, job: Job) -> ServerState | None:
        """For its rules: the one on which the job could start now, if any."""
        return self.rules.idle_server_for(job) if job.lane.can_start() else None

    def greet(self, job: Job) -> None:
        station = self.station
        job.lane = station.lane_for(job)
        if not job.lane.can_start():
            self.queue(job)
        elif self.is_gated() or (station.dispatcher.waits and not station.system.is_quiet()):
            station.line_up(job)
            station.call_dispatcher()
        else:
            # No job that was waiting could start, so it has no rival for whatever is free.
            self.start(job)

    def is_gated(self) -> bool:
        """Whether an arrival may change which jobs `start_if` lets start."""
        return self.rules is not None and bool(self.rules.is_gated)

    def queue(self, job: Job) -> None:
        """For a job that can't start on arrival."""
        self.station.line_up(job)

    def could_start(self, job: Job) -> bool:
        """Whether it is worth asking the job's lane for its head."""
        return self.has_server_for(job)

    def accepts(self, job: Job) -> bool:
        """Whether the job can start now. A subclass also remembers how, for `launch`."""
        return self.has_idle_server_for(job)

    def find(self) -> bool:
        """Whether any waiting job can start. If so, `job` is the first of them."""
        # Where a rule gives priorities, there may be a lane for every job.
        worst = INFINITY if self.station.sorter is None else self.worst_hopeful()
        if self.rules is not None:
            return bool(self.rules.find(worst))
        found = False
        best_rank = 0.0
        for index in range(len(self.station.lanes)):
            lane = cast(Lane, self.station.lanes[index])
            if lane.priority > worst:
                break
            if not lane.size or not (self.may_preempt or lane.can_start()):
                continue
            # Drawing only for a real start keeps the draws the same however often the queue is
            # looked at.
            if not lane.draws or self.could_start(lane.any_job()):
                head = lane.head()
                rank = lane.rank(head)
                better = (
                    not found
                    or rank < best_rank
                    or (rank == best_rank and head.order < self.job.order)
                )
                if better and self.accepts(head):
                    self.job = head
                    best_rank = rank
                    found = True
                    worst = lane.priority
        return found

    def worst_hopeful(self) -> float:
        """The worst priority at which a job may be able to start, where a rule gives them."""
        for template in self.station.sorter.spare:
            if template.can_start():
                return INFINITY
        worst = -INFINITY
        if self.may_preempt:
            for team in self.station.teams:
                for server in team.servers:
                    if server.serving:
                        worst = max(worst, priority_of(server.job))
        return worst

    def launch(self) -> None:
        """Starts the job that `find` found."""
        self.station.withdraw(self.job)
        self.start(self.job)

    def start(self, job: Job) -> None:
        """Starts a job that is in no lane, and for which a server is idle."""
        is_obvious = job.lane.only_team is not None and not self.at_random and self.rules is None
        if is_obvious and not self.station.between_turns:
            self.station.start(cast(ServerState, job.lane.only_team.idle.at(0)), job)
        else:
            self.start_on_picked(job)

    def start_on_picked(self, job: Job) -> None:
        """`start`, where more than the first idle server comes into question."""
        if self.rules is None:
            server = self.pick_server(job.lane.teams)
        else:
            server = self.rules.pick(self.rules.eligible(job), job)
        self.station.start(server, job)

    def pick_server(self, teams: list[TeamState]) -> ServerState:
        """An idle one from these teams, as the station's `pick` says."""
        for server in self.station.between_turns:
            if server.state is server.team.staffing.idle and server.team in teams:
                self.station.between_turns.remove(server)
                return server
        best: Any = None
        if self.at_random:
            idle = 0
            for team in teams:
                idle += team.idle.size
            position = self.uniforms.below(idle)
            for team in teams:
                if best is None and position < team.idle.size:
                    best = team.idle.at(position)
                position -= team.idle.size
        else:
            # An idle server's time is when it fell idle under `longest_idle`, and otherwise 0.
            for team in teams:
                if team.idle.size and (best is None or team.idle.top_time() < best.time):
                    best = team.idle.at(0)
        picked: ServerState = best
        return picked


class Dispatcher(Task):
    """Starts every job that can start, at the stations that compete for the same pools.

    With an `order` it waits for the instant's arrivals. Without, it runs at the end of the event.
    """

    def __init__(self, scheduler: Scheduler, matchers: list[Matcher], order: int) -> None:
        Task.__init__(self)
        self.scheduler = scheduler
        self.matchers = matchers
        self.order = order
        self.waits = order > 0
        self.repaired: list[ServerState] = []  # each has kept its job, which needs its units back
        self.turn_takers = [each.station for each in matchers if each.station.quantum < INFINITY]

    def call(self) -> None:
        """Asks it to run, at the end of the event or after the instant's arrivals."""
        if self.waits:
            self.scheduler.postpone(self)
        else:
            self.scheduler.wake(self, self.scheduler.dispatching)

    def run(self) -> None:
        while True:
            best = None
            for index in range(len(self.matchers)):
                matcher = cast(Matcher, self.matchers[index])
                if (
                    matcher.station.waiting
                    and matcher.find()
                    and (best is None or goes_first(matcher.job, best.job))
                ):
                    best = matcher
            if not (self.repaired and self.resumes_before(None if best is None else best.job)):
                if best is None:
                    break
                best.launch()
            # A service of no length may send a better job.
            if self.waits and self.scheduler.jobs_may_come():
                self.scheduler.postpone(self)
                break
        if best is None:
            for station in self.turn_takers:
                station.between_turns.clear()

    def resumes_before(self, rival: Job | None) -> bool:
        """Settles the best claim of a job at a repaired server, unless the rival's is better."""
        first = self.repaired[0]
        for server in self.repaired:
            if goes_first(server.job, first.job):
                first = server
        if rival is not None and goes_first(rival, first.job):
            return False
        self.repaired.remove(first)
        station = first.team.place
        if first.job.terms.uses.is_available():
            station.start(first, first.job)
        else:
            station.requeue(first, True)
        station.redeploy(first)
        return True


def goes_first(job: Job, rival: Job) -> bool:
    """The best priority, then the longest wait, then the first to arrive."""
    if priority_of(job) != priority_of(rival):
        return priority_of(job) < priority_of(rival)
    if job.since - job.waited != rival.since - rival.waited:
        return job.since - job.waited < rival.since - rival.waited
    return job.ticket < rival.ticket
