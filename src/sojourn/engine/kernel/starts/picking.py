"""Which idle servers may take a job, and which of them does, where rules or ranks have a say."""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.evaluators import RuleEvaluator, is_less
from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.primitives import INFINITY, cast
from sojourn.engine.kernel.starts.matchers import Matcher
from sojourn.engine.kernel.stations.lanes import Lane
from sojourn.engine.kernel.stations.servers import ServerState, TeamState
from sojourn.vocabulary import Sentence


class ServerRules:
    """The flags, which the builder sets, only spare it needless questions."""

    def __init__(self, matcher: Matcher, pick_by: RuleEvaluator | None) -> None:
        self.matcher = matcher
        self.station = self.matcher.station
        self.pick_by = pick_by
        self.is_gated = False
        self.tells_servers_apart = False  # within a team
        self.ranking_reads_server = False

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
        """One of the smallest rank that may take the job.

        If the ranking reads it, it is the one that the job gets.
        """
        if self.ranking_reads_server:
            return self.preferred(of_least_rank(self.eligible(job), job.lane), job)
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

    def server_to_start(self, job: Job) -> ServerState:
        """The one on which a job that can start now does."""
        if self.is_gated or self.pick_by is not None:
            return self.pick(self.eligible(job), job)
        lane = job.lane
        return self.matcher.pick_server(lane.teams if lane.ranks is None else best_idle_teams(lane))

    def pick(self, servers: list[ServerState], job: Job) -> ServerState:
        """The server, of those that may take it, on which the job now starts."""
        servers = of_least_rank(servers, job.lane)
        server = self.preferred(servers, job)
        if server is None:
            gate = job.lane.gate or self.any_gate()
            cure = Sentence("It must depend only on the job and the state, and not on chance.")
            raise gate.refusal("it gave two answers to one question. " + cure, job)
        if server in self.station.between_turns:
            self.station.between_turns.remove(server)
        elif self.matcher.at_random:
            return servers[self.matcher.uniforms.below(len(servers))]
        return server

    def any_gate(self) -> Any:
        """That of the first team that has one."""
        return next(team.gate for team in self.station.teams if team.gate is not None)


def of_least_rank(servers: list[ServerState], lane: Lane) -> list[ServerState]:
    """Those of the servers that have the smallest rank for the lane's jobs."""
    if lane.ranks is None:
        return servers
    least = INFINITY
    best: list[ServerState] = []
    for server in servers:
        rank = lane.skill_rank(server.team)
        if rank < least:
            least = rank
            best.clear()
        if rank == least:
            best.append(server)
    return best


def best_idle_teams(lane: Lane) -> list[TeamState]:
    """Of the lane's teams that have an idle server, those of the smallest rank."""
    teams: list[TeamState] = []
    least = 0.0
    for team in lane.teams:
        if team.idle.size:
            rank = lane.skill_rank(team)
            if teams and rank > least:
                break
            least = rank
            teams.append(team)
    return teams
