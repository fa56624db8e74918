"""Matches jobs with servers where rules have a say: `start_if`, and `least` of jobs or servers."""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.evaluators import RuleEvaluator, is_less
from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.primitives import cast
from sojourn.engine.kernel.starts.dispatch import Matcher
from sojourn.engine.kernel.stations.lanes import Lane, as_decimal
from sojourn.engine.kernel.stations.servers import ServerState


class StartRules:
    """What a matcher asks. The flags, which the builder sets, only spare it needless questions."""

    def __init__(
        self, matcher: Matcher, ranking: RuleEvaluator | None, pick_by: RuleEvaluator | None
    ) -> None:
        self.matcher = matcher
        self.station = self.matcher.station
        self.ranking = ranking  # of waiting jobs, where it can change while they wait
        self.pick_by = pick_by
        self.is_gated = False
        self.gates_read_job = False
        self.tells_servers_apart = False  # within a team
        self.ranking_reads_server = False
        self.rank = 0.0  # of the job that `first_in` found

    def allows(self, job: Job, server: ServerState) -> bool:
        """Whether the job's `start_if` and the server's both hold, with the job as waiting."""
        own, servers = job.lane.gate, server.team.gate
        if own is None and servers is None:
            return True
        if not job.waiting:
            self.suppose_waiting(job, 1)
        holds = (own is None or own.holds(job, server, None)) and (
            servers is None or servers.holds(job, server, None)
        )
        if not job.waiting:
            self.suppose_waiting(job, -1)
        return bool(holds)

    def suppose_waiting(self, job: Job, count: int) -> None:
        """Changes what rules read, for a job that may yet balk. The caller undoes it."""
        account = job.terms.account
        self.station.waiting += count
        account.queue.count += count
        if not job.present:
            account.jobs.count += count
            account.arrivals += count

    def eligible(self, job: Job) -> list[ServerState]:
        """The idle servers that may take the job, leaving out any that could not be picked."""
        servers = []
        takes_all = self.tells_servers_apart or self.matcher.at_random
        takes_all = takes_all or len(self.station.between_turns) > 0
        for team in job.lane.teams:
            for position in range(team.idle.size if takes_all else min(team.idle.size, 1)):
                server = cast(ServerState, team.idle.at(position))
                if self.allows(job, server):
                    servers.append(server)
        return servers

    def idle_server_for(self, job: Job) -> ServerState | None:
        """One that may take the job. If the ranking reads it, it is the one that the job gets."""
        if self.ranking_reads_server:
            return self.preferred(self.eligible(job), job)
        for team in job.lane.teams:
            count = team.idle.size if self.tells_servers_apart else min(team.idle.size, 1)
            for position in range(count):
                server = cast(ServerState, team.idle.at(position))
                if self.allows(job, server):
                    return server
        return None

    def preferred(self, servers: list[ServerState], job: Job) -> ServerState | None:
        """As `pick` says, but with no draw. One that is between two turns goes first."""
        for server in self.station.between_turns:
            if server in servers:
                return server
        best: Any = None
        least = 0.0
        for server in servers:
            # An idle server's time is when it fell idle under `longest_idle`, and otherwise 0.
            if self.pick_by is None:
                is_tie = best is not None and server.time == least
                rank, is_lower = server.time, server.time < least
            else:
                rank = self.pick_by.value(job, server, None)
                is_lower = is_less(rank, least)
                is_tie = not (is_lower or is_less(least, rank))
            if best is None or is_lower or (is_tie and server.order < best.order):
                best, least = server, rank
        picked: ServerState | None = best
        return picked

    def pick(self, servers: list[ServerState], job: Job) -> ServerState:
        """The server, of those that may take it, on which the job now starts."""
        server = self.preferred(servers, job)
        if server is None:
            gate = job.lane.gate or self.any_gate()
            cure = "It must depend only on the job and the state, and not on chance."
            raise gate.refusal(f"it gave two answers to one question. {cure}", job)
        if server in self.station.between_turns:
            self.station.between_turns.remove(server)
        elif self.matcher.at_random:
            return servers[self.matcher.uniforms.below(len(servers))]
        return server

    def any_gate(self) -> Any:
        """That of the first team that has one."""
        return next(team.gate for team in self.station.teams if team.gate is not None)

    def find(self, worst: float) -> bool:
        """`Matcher.find`, down to this priority. A job that can't start holds up none behind it."""
        passed: list[Job] = []  # each may start, but can't make up a batch
        while True:
            best: Any = None
            least = 0.0
            for index in range(len(self.station.lanes)):
                lane = cast(Lane, self.station.lanes[index])
                if lane.priority > (worst if best is None else best.lane.priority):
                    break
                if lane.size and (self.matcher.may_preempt or lane.can_start()):
                    job = self.first_in(lane, passed)
                    if job is not None and precedes(job, self.rank, best, least):
                        best, least = job, self.rank
            if best is None:
                return False
            if self.matcher.accepts(best):
                self.matcher.job = best
                return True
            passed.append(best)

    def first_in(self, lane: Lane, passed: list[Job]) -> Job | None:
        """The lane's first job that has a server, which also sets `rank`."""
        head = lane.any_job()
        server = self.matcher.server_for(head)
        if server is None and not self.gates_read_job:
            return None
        if lane.draws:
            return self.any_in(lane, passed)
        is_in_order = self.ranking is None
        if server is not None and is_in_order and head not in passed:
            self.rank = head.time
            return head
        asks_each = self.gates_read_job or (self.ranking_reads_server and self.pick_by is not None)
        best: Any = None
        least = 0.0
        for job in lane.jobs():
            if asks_each:
                server = self.matcher.server_for(job)
            if server is not None and job not in passed:
                rank = self.rank_of(job, server)
                if precedes(job, rank, best, least):
                    best, least = job, rank
                if is_in_order and lane.line.size == lane.size:
                    break
        self.rank = least
        first: Job | None = best
        return first

    def any_in(self, lane: Lane, passed: list[Job]) -> Job | None:
        """`first_in` under random order. It draws only if some job can start."""
        if not (self.gates_read_job or passed):
            job = lane.head()
            self.rank = lane.rank(job)
            return job
        jobs = []
        for job in lane.jobs():
            if job not in passed and self.matcher.server_for(job) is not None:
                jobs.append(job)
        if not jobs:
            return None
        job = jobs[0]
        if job.order > 0:  # else it was interrupted
            job = lane.one_of(jobs)
        self.rank = lane.place_of(job) / len(jobs)
        return job

    def rank_of(self, job: Job, server: ServerState) -> float:
        """Its place within its priority. An interrupted job stays ahead of the others."""
        if self.ranking is None or job.order < 0:
            return float(job.lane.place_of(job))
        return self.ranking.value(job, server, None)

    def in_order(self, server: ServerState, most: int) -> list[Job]:
        """Enough of the jobs that this server may take to fill a batch, in the queue's order."""
        entries: list[tuple[float, float, int, int, Job]] = []
        for lane in self.station.lanes:
            if lane.size and not lane.holds_batches and server.team in lane.teams:
                needs_all = self.gates_read_job or self.ranking is not None or lane.draws
                for job in lane.jobs() if needs_all else lane.first_few(most):
                    if self.allows(job, server):
                        rank = as_decimal(self.rank_of(job, server))
                        entries.append((lane.priority, rank, job.order, len(entries), job))
        entries.sort()
        return [entry[4] for entry in entries]


def precedes(job: Job, rank: float, rival: Job | None, rivals_rank: float) -> bool:
    """Within a priority. Ranks that differ only by rounding are a tie."""
    if rival is None or is_less(rank, rivals_rank):
        return True
    return not is_less(rivals_rank, rank) and job.order < rival.order
