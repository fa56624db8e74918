"""Serving several jobs at once.

A batch `uses` its first job's units; each job `acquire`s its own.
"""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.streams import RandomStream
from sojourn.engine.kernel.starts.dispatch import Matcher
from sojourn.engine.kernel.stations.servers import ServerState, TeamState
from sojourn.engine.kernel.stations.stations import StationNode


class Batcher(Matcher):
    """Starts a batch once a server, and at least `least` jobs that it can serve, are there."""

    def __init__(
        self, station: StationNode, pick: str, uniforms: RandomStream, least: int, most: int
    ) -> None:
        Matcher.__init__(self, station, pick, uniforms)
        self.least = least
        self.most = most
        self.mates: dict[Any, list[Job]] = {}  # by team, or where it has rules by server

    def greet(self, job: Job) -> None:
        self.station.line_up(job)
        self.station.call_dispatcher()

    def could_start(self, job: Job) -> bool:
        return self.station.waiting >= self.least and self.has_server_for(job)

    def server_for(self, job: Job) -> ServerState | None:
        return Matcher.server_for(self, job) if self.station.waiting >= self.least else None

    def accepts(self, job: Job) -> bool:
        lane = job.lane
        if lane.holds_batches:
            return Matcher.accepts(self, job)
        if not self.could_start(job):
            return False
        found: dict[Any, list[Job]] = {}
        if self.rules is None:
            for team in lane.teams:
                if team.idle.size:
                    mates = self.gather(job, team)
                    if len(mates) + 1 >= self.least:
                        found[team] = mates
        else:
            for server in self.rules.eligible(job):
                mates = self.gather_by_rules(job, server)
                if len(mates) + 1 >= self.least:
                    found[server] = mates
        if found:
            self.mates = found
        return bool(found)

    def launch(self) -> None:
        last = self.job
        lane = last.lane
        if self.rules is None:
            server = self.pick_server(lane.teams if lane.holds_batches else list(self.mates))
        else:
            servers = self.rules.eligible(last) if lane.holds_batches else list(self.mates)
            server = self.rules.pick(servers, last)
        self.station.withdraw(last)
        if not lane.holds_batches:
            for mate in self.mates[server.team if self.rules is None else server]:
                self.station.withdraw(mate)
                last.mate = mate
                last = mate
        self.station.start(server, self.job)

    def gather(self, leader: Job, team: TeamState) -> list[Job]:
        """The jobs that would join the leader, in queue order.

        The queue and the pools are left as they were.
        """
        taken = [leader]
        claims = [leader.lane.needs]
        while True:
            job = taken[len(taken) - 1]
            lane = job.lane
            lane.remove(job)
            claim = claims[len(claims) - 1]
            if claim is not None:
                claim.suppose_freed(-1.0)
            following = self.next_for(team) if len(taken) < self.most else None
            if following is None:
                break
            taken.append(following)
            claims.append(own_claim(following))
        for job in reversed(taken):
            lane = job.lane
            lane.restore(job)
        for claim in claims:
            if claim is not None:
                claim.suppose_freed(1.0)
        return taken[1:]

    def gather_by_rules(self, leader: Job, server: ServerState) -> list[Job]:
        """`gather`, from the jobs that `start_if` lets this server take."""
        candidates = self.rules.in_order(server, self.most)
        mates: list[Job] = []
        claims = [] if leader.lane.needs is None else [leader.lane.needs]
        for claim in claims:
            claim.suppose_freed(-1.0)
        for job in candidates:
            if job is not leader and len(mates) + 1 < self.most:
                claim = own_claim(job)
                if claim is None or claim.is_available():
                    mates.append(job)
                    if claim is not None:
                        claim.suppose_freed(-1.0)
                        claims.append(claim)
        for claim in claims:
            claim.suppose_freed(1.0)
        return mates

    def next_for(self, team: TeamState) -> Job | None:
        """The first job in the queue that this team can serve, and whose units are free."""
        best = None
        best_rank = 0.0
        for lane in self.station.lanes:
            if best is not None and lane.priority > best.lane.priority:
                break
            if lane.size and not lane.holds_batches and team in lane.teams:
                head = lane.head()
                rank = lane.rank(head)
                claim = own_claim(head)
                better = (
                    best is None
                    or rank < best_rank
                    or (rank == best_rank and head.order < best.order)
                )
                if better and (claim is None or claim.is_available()):
                    best = head
                    best_rank = rank
        return best


def own_claim(job: Job) -> Any:
    """The units that a job needs for itself when it joins a batch, or None."""
    return None if job.lane.kind() is job.terms.holders_lane else job.terms.acquire
