"""Serving several jobs at once.

A batch `uses` its first job's units; each job `acquire`s its own.
"""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.primitives import cast
from sojourn.engine.kernel.core.streams import RandomStream
from sojourn.engine.kernel.nodes.pools import Claim
from sojourn.engine.kernel.starts.matchers import Matcher
from sojourn.engine.kernel.starts.picking import of_least_rank
from sojourn.engine.kernel.stations.lanes import Lane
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
        self.counts_lanes = False  # whether `same` or `max_wait` has a say in what is enough
        self.takes_longest = False

    def greet(self, job: Job) -> None:
        self.station.line_up(job)
        self.station.call_dispatcher()

    def prepare(self, server: ServerState, job: Job, is_new: bool) -> None:
        Matcher.prepare(self, server, job, is_new)
        mate = job.mate if is_new and self.takes_longest else None
        while mate is not None:
            work = self.work_of_mate(server, mate, job.times_restarted() > 0)
            work *= server.pace / self.pace_of(server.team, mate)
            job.work = job.remaining = max(job.work, work)
            mate = mate.mate

    def work_of_mate(self, server: ServerState, mate: Job, is_resampled: bool) -> float:
        """The service time that it would have had on its own."""
        if is_resampled:
            mate.restarted_ticket = mate.ticket  # so that a rule takes fresh draws
        if is_resampled or mate.work < 0 or server.team.service is not None:
            return server.team.work_for(mate).draw(mate, server)
        return mate.work

    def peers_of(self, lane: Lane) -> list[Lane]:
        """The lanes whose jobs may share a batch with this one's, best priority first."""
        return self.station.lanes if lane.peers is None else lane.peers

    def may_be_enough(self, lane: Lane) -> bool:
        """Whether a batch that one of its jobs led could start, to go by counts alone."""
        if lane.holds_batches:
            return True
        if not self.counts_lanes:
            return self.station.waiting >= self.least
        count = 0
        for peer in self.peers_of(lane):
            count += 0 if peer.holds_batches else peer.size
            if count >= self.least or peer.is_overdue:
                return True
        return False

    def is_enough(self, leader: Job, mates: list[Job]) -> bool:
        """Whether they may start together."""
        if len(mates) + 1 >= self.least or leader.lane.is_overdue:
            return True
        for mate in mates:
            if mate.lane.is_overdue:
                return True
        return False

    def could_start(self, job: Job) -> bool:
        return self.may_be_enough(job.lane) and bool(job.lane.can_start())

    def accepts(self, job: Job) -> bool:
        if not self.could_start(job):
            return False
        if job.lane.holds_batches:
            return True
        found: dict[Any, list[Job]] = {}
        for team in job.lane.teams:
            if team.idle.size:
                mates = self.gather(job, team)
                if self.is_enough(job, mates):
                    found[team] = mates
        if found:
            self.mates = found
        return bool(found)

    def launch(self) -> None:
        lane = self.job.lane
        server = self.pick_server(lane.teams if lane.holds_batches else list(self.mates))
        self.station.withdraw(self.job)
        if not lane.holds_batches:
            self.link(self.job, self.mates[server.team])
        self.station.start(server, self.job)

    def link(self, leader: Job, mates: list[Job]) -> None:
        """Takes the mates out of the queue, to follow the leader."""
        last = leader
        for mate in mates:
            self.station.withdraw(mate)
            last.mate = mate
            last = mate

    def gather(self, leader: Job, team: TeamState) -> list[Job]:
        """The jobs that would join the leader, in queue order.

        The queue and the pools are left as they were.
        """
        peers = self.peers_of(leader.lane)
        taken = [leader]
        claims: list[Claim] = []
        hide_units(leader.lane.needs, claims)
        leader.lane.remove(leader)
        while len(taken) < self.most:
            job = self.next_for(team, peers)
            if job is None:
                break
            taken.append(job)
            hide_units(own_claim(job), claims)
            job.lane.remove(job)
        for each in reversed(taken):
            each.lane.restore(each)
        show_units(claims)
        return taken[1:]

    def next_for(self, team: TeamState, lanes: list[Lane]) -> Job | None:
        """The first job in these lanes that this team can serve, and whose units are free."""
        best = None
        best_rank = 0.0
        for lane in lanes:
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


class RuledBatcher(Batcher):
    """Fills each batch from the jobs that its rules let that server take."""

    def has_server_for(self, job: Job) -> bool:
        return bool(self.rules.has_server_for(job))

    def find(self) -> bool:
        return bool(self.rules.find())

    def server_alone(self, job: Job) -> ServerState | None:
        return Matcher.server_for(self, job)

    def server_for(self, job: Job) -> ServerState | None:
        server = Matcher.server_for(self, job) if self.may_be_enough(job.lane) else None
        if server is None or job.lane.ranks is None or job.lane.holds_batches:
            return server
        # It ranks by a server at which it has its batch.
        was_rehearsing, self.rules.is_rehearsing = self.rules.is_rehearsing, True
        servers = of_least_rank(list(self.batches_for(job)), job.lane)
        self.rules.is_rehearsing = was_rehearsing
        return cast(ServerState, self.rules.preferred(servers, job)) if servers else None

    def accepts(self, job: Job) -> bool:
        if job.lane.holds_batches:
            return True
        found = self.batches_for(job)
        if found:
            self.mates = found
        return bool(found)

    def launch(self) -> None:
        job, lane = self.job, self.job.lane
        servers = self.rules.eligible(job) if lane.holds_batches else list(self.mates)
        server = self.rules.pick(servers, job)
        self.rules.withdraw(job)
        if not lane.holds_batches:
            self.link(job, self.mates[server])
        self.rules.start_on(server, job)

    def batches_for(self, leader: Job) -> dict[Any, list[Job]]:
        """The mates that it would have, at each server where they are enough."""
        found: dict[Any, list[Job]] = {}
        for server in self.rules.eligible(leader):
            mates = self.gather_at(leader, server)
            if self.is_enough(leader, mates):
                found[server] = mates
        return found

    def gather_at(self, leader: Job, server: ServerState) -> list[Job]:
        """`gather`, from the jobs that the rules let this server take."""
        candidates = self.rules.in_order(self.peers_of(leader.lane), server, self.most)
        mates: list[Job] = []
        claims: list[Claim] = []
        hide_units(leader.lane.needs, claims)
        for job in candidates:
            if job is not leader and len(mates) + 1 < self.most:
                claim = own_claim(job)
                if claim is None or claim.is_available():
                    mates.append(job)
                    hide_units(claim, claims)
        show_units(claims)
        return mates


def own_claim(job: Job) -> Any:
    """The units that a job needs for itself when it joins a batch, or None."""
    return None if job.lane.kind() is job.terms.holders_lane else job.terms.acquire


def hide_units(claim: Claim | None, taken: list[Claim]) -> None:
    """Hides the units that a claim would get, and notes them in the list."""
    if claim is not None:
        taken.append(claim.suppose_taken(None))


def show_units(taken: list[Claim]) -> None:
    """Undoes `hide_units`."""
    for option in taken:
        option.suppose_returned()
