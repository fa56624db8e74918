"""Which job starts next, where the heads of the lanes are not enough to go by.

That is so with `start_if`, a `least` that must be worked out afresh, skills that have ranks or
an `after`, slots, and pools that allow no overtaking.
"""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.evaluators import RuleEvaluator, is_less
from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.primitives import INFINITY, cast
from sojourn.engine.kernel.nodes.pools import Pool
from sojourn.engine.kernel.starts.matchers import Matcher
from sojourn.engine.kernel.starts.picking import ServerRules
from sojourn.engine.kernel.stations.lanes import Lane, as_decimal
from sojourn.engine.kernel.stations.servers import ServerState


class FrontRunner:
    """The best job so far within a priority: by its server's rank, and then by the discipline."""

    def __init__(self) -> None:
        self.job: Any = None
        self.skill = 0.0
        self.rank = 0.0

    def consider(self, job: Job, skill: float, rank: float) -> None:
        """Ranks in the queue that differ only by rounding are a tie."""
        if self.job is None or skill != self.skill:
            is_better = self.job is None or skill < self.skill
        else:
            is_tie = not is_less(self.rank, rank)
            is_better = is_less(rank, self.rank) or (is_tie and job.order < self.job.order)
        if is_better:
            self.job = job
            self.skill = skill
            self.rank = rank


class StartRules(ServerRules):
    """What a matcher with rules asks."""

    def __init__(
        self, matcher: Matcher, ranking: RuleEvaluator | None, pick_by: RuleEvaluator | None
    ) -> None:
        ServerRules.__init__(self, matcher, pick_by)
        self.ranking = ranking  # of waiting jobs, where it can change while they wait
        self.gates_read_job = False
        self.compares_lengths = False  # whether a job's length decides if it can pre-empt
        self.rehearses = False  # whether it fills batches in random order
        self.is_rehearsing = False  # then it draws nothing, and takes jobs as they stand
        self.slots: Any = None
        self.precedence: Any = None
        self.best = FrontRunner()
        self.passed: dict[Any, None] = {}  # jobs, or whole lanes, that can't make up a batch

    def greet(self, job: Job) -> None:
        """`Matcher.greet`. An arrival may also change who else may start."""
        station = self.station
        must_ask = self.is_gated or self.precedence is not None
        if not must_ask:
            self.try_lane(job, True)
        if not (must_ask or job.lane.can_start()):
            self.matcher.queue(job)
        elif must_ask or (station.dispatcher.waits and not station.system.is_quiet()):
            station.line_up(job)
            station.call_dispatcher()
        else:
            self.start_on(self.server_to_start(job), job)

    def try_lane(self, job: Job, has_arrived: bool) -> None:
        """Gives a job that is in no lane one with the teams that may take it at once."""
        job.lane = self.station.lane_for(job)
        if self.station.sorter is not None:
            job.lane = self.station.sorter.probe(job.lane, job if has_arrived else None)

    def consider_newcomer(self, job: Job, has_arrived: bool) -> None:
        """Sets the lane, and closes pools, for a job that has yet to join the queue."""
        if self.precedence is not None:
            if not self.precedence.is_current:
                self.precedence.survey(False)
            self.precedence.close_to_job(job, True)
        self.try_lane(job, has_arrived)

    def has_server_for(self, job: Job) -> bool:
        """For a job that is arriving, and may balk."""
        self.consider_newcomer(job, True)
        server = self.matcher.server_alone(job)
        self.reopen_pools()
        return server is not None

    def server_for(self, job: Job) -> ServerState | None:
        """The one on which a job in the queue could start now, if any."""
        self.close_pools(job)
        server = self.matcher.server_for(job)
        self.reopen_pools()
        return server

    def close_pools(self, job: Job) -> None:
        """Those at which the job would be overtaking, until `reopen_pools`."""
        if self.precedence is not None:
            self.precedence.close_to_job(job, False)

    def reopen_pools(self) -> None:
        """Undoes `close_pools`."""
        if self.precedence is not None:
            self.precedence.reopen()

    def lacks_only(self, job: Job, pool: Pool) -> bool:
        """Whether a job in the queue can't start, but could if the pool had units without limit."""
        self.is_rehearsing = True
        lacks = not self.can_start(job)
        if lacks:
            pool.withheld = -INFINITY
            lacks = self.can_start(job)
            pool.withheld = 0.0
        self.is_rehearsing = False
        return lacks

    def can_start(self, job: Job) -> bool:
        """With its batch, and by interrupting others if it may."""
        return self.matcher.server_for(job) is not None and self.matcher.accepts(job)

    def start_on(self, server: ServerState, job: Job) -> None:
        """Starts a job that is in no lane. Only its first start in a visit needs a slot."""
        if self.slots is not None and not job.started:
            self.slots.take()
        self.station.start(server, job)
        self.reopen_pools()

    def withdraw(self, job: Job) -> None:
        """Takes out a job that `start_on` is about to be given."""
        self.close_pools(job)
        self.station.withdraw(job)

    def find(self) -> bool:
        """`Matcher.find`. A job that can't start holds up none behind it.

        Draws are spent only on a real start, so they don't depend on how often the queue is
        looked at.
        """
        if not self.rehearses:
            return self.search()
        return self.rehearse() and (self.search() or self.rehearse())

    def rehearse(self) -> bool:
        """`search`, with no draws."""
        self.is_rehearsing = True
        found = self.search()
        self.is_rehearsing = False
        return found

    def search(self) -> bool:
        """Tries the jobs that have servers, best first, until the matcher accepts one."""
        station, best = self.station, self.best
        hopeful = INFINITY if station.sorter is None else self.matcher.worst_hopeful()
        if self.passed:
            self.passed.clear()
        while True:
            best.job = None
            for index in range(len(station.lanes)):
                lane = cast(Lane, station.lanes[index])
                if lane.priority > (hopeful if best.job is None else best.job.lane.priority):
                    break
                may_start = lane.size and (self.may_preempt(lane) or lane.can_start())
                if may_start and not (self.passed and lane in self.passed):
                    self.look_in(lane)
            job = best.job
            if job is None:
                return False
            self.close_pools(job)
            is_accepted = self.matcher.accepts(job)
            self.reopen_pools()
            if is_accepted:
                self.matcher.job = job
                return True
            self.passed[job if self.tells_apart(job.lane) else job.lane] = None

    def may_preempt(self, lane: Lane) -> bool:
        """Whether there can be a job that the lane's jobs would interrupt."""
        return lane.priority < self.matcher.preempts_below

    def tells_apart(self, lane: Lane) -> bool:
        """Whether some of the lane's jobs may be able to start, and others not."""
        return self.gates_read_job or (
            self.precedence is not None and bool(self.precedence.divides(lane))
        )

    def look_in(self, lane: Lane) -> None:
        """Puts up the lane's first job that has a server."""
        head = lane.any_job()
        server = self.server_for(head)
        if lane.draws and not self.is_rehearsing:
            if self.tells_apart(lane):
                self.draw_from(lane)
            elif server is not None:
                head = lane.head()
                self.best.consider(head, lane.skill_rank(server.team), lane.rank(head))
        elif server is not None and self.is_first(head, server):
            self.best.consider(head, lane.skill_rank(server.team), head.time)
        elif server is not None or self.tells_apart(lane):
            self.scan(lane, server)

    def is_first(self, head: Job, server: ServerState) -> bool:
        """Whether no job behind the head of a lane could go before it."""
        if self.ranking is not None or (self.passed and head in self.passed):
            return False
        lane = head.lane  # `start_if` may open a better server to another of its jobs
        return not self.gates_read_job or lane.skill_rank(server.team) <= self.least_skill(lane)

    def least_skill(self, lane: Lane) -> float:
        """The smallest rank among the servers that the lane's jobs could have now."""
        for team in lane.teams:
            if team.idle.size or self.may_preempt(lane):
                return lane.skill_rank(team)
        return INFINITY

    def scan(self, lane: Lane, server: ServerState | None) -> None:
        """`look_in`, beyond the head, whose server this is."""
        is_in_order = self.ranking is None
        asks_each = self.tells_apart(lane) or (
            self.ranking_reads_server and self.pick_by is not None
        )
        # If only a barrier sets them apart, a job is barred whenever one that is ahead of it is.
        is_short = is_in_order and not (self.gates_read_job or self.passed)
        for job in lane.leaders() if is_short else lane.jobs():
            if asks_each:
                server = self.server_for(job)
            if server is not None and not (self.passed and job in self.passed):
                skill = lane.skill_rank(server.team)
                self.best.consider(job, skill, self.rank_of(job, server))
                if is_in_order and lane.line.size == lane.size and skill <= self.least_skill(lane):
                    break

    def draw_from(self, lane: Lane) -> None:
        """`scan` under random order. It draws only if some job can start."""
        jobs: list[Job] = []
        least = INFINITY
        for job in lane.jobs():
            server = None if job in self.passed else self.server_for(job)
            skill = INFINITY if server is None else lane.skill_rank(server.team)
            if skill < least:
                least = skill
                jobs.clear()
            if server is not None and skill == least:
                jobs.append(job)
        if jobs:
            job = jobs[0]
            if job.order > 0:  # else it was interrupted
                job = lane.one_of(jobs)
            self.best.consider(job, least, lane.place_of(job) / len(jobs))

    def rank_of(self, job: Job, server: ServerState) -> float:
        """Its place within its priority. An interrupted job stays ahead of the others."""
        if self.ranking is not None and job.order > 0:
            return self.ranking.value(job, server, None)
        return float(job.time if self.is_rehearsing else job.lane.place_of(job))

    def in_order(self, lanes: list[Lane], server: ServerState, most: int) -> list[Job]:
        """Enough of the jobs that this server may take to fill a batch, in the queue's order."""
        entries: list[tuple[float, float, float, int, int, Job]] = []
        for lane in lanes:
            if lane.size and not lane.holds_batches and server.team in lane.teams:
                skill = lane.skill_rank(server.team)
                needs_all = self.gates_read_job or self.ranking is not None or lane.draws
                for job in lane.jobs() if needs_all else lane.first_few(most):
                    if self.allows(job, server):
                        rank = as_decimal(self.rank_of(job, server))
                        entries.append((lane.priority, skill, rank, job.order, len(entries), job))
        entries.sort()
        return [entry[5] for entry in entries]


class RuledMatcher(Matcher):
    """One job to a server, and no interruptions."""

    def has_server_for(self, job: Job) -> bool:
        return bool(self.rules.has_server_for(job))

    def greet(self, job: Job) -> None:
        self.rules.greet(job)

    def find(self) -> bool:
        return bool(self.rules.find())

    def launch(self) -> None:
        self.rules.withdraw(self.job)
        self.rules.start_on(self.rules.server_to_start(self.job), self.job)
