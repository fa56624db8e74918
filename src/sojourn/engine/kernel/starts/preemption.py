"""Lets a job take the server, or the units, of one that ranks below it at the same station."""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.primitives import INFINITY, Heap, KernelEvent, cast
from sojourn.engine.kernel.core.streams import RandomStream
from sojourn.engine.kernel.nodes.pools import Claim
from sojourn.engine.kernel.starts.matchers import Matcher
from sojourn.engine.kernel.stations.servers import ServerState, TeamState
from sojourn.engine.kernel.stations.stations import StationNode


class RankEntry(KernelEvent):
    """A server's place in a rank.

    It stays when the service ends, until it is found there or the server restarts.
    """

    def __init__(self, server: ServerState) -> None:
        self.server = server
        self.rank: Any = None


class Rank:
    """A team's servers that have jobs of one priority, with the first to be interrupted on top."""

    def __init__(self, priority: float) -> None:
        self.priority = priority
        self.standings = Heap()

    def lowest(self, now: float) -> ServerState | None:
        """The first to be interrupted. One whose service ends now is left to finish."""
        while self.standings.size:
            standing: RankEntry = self.standings.at(0)
            if standing.server.serving and standing.server.time > now:
                return standing.server
            self.standings.remove(standing)
        return None


def rank_in(team: TeamState, priority: float) -> Rank:
    """The team's rank for this priority, which is added if it has none."""
    ranks: list[Rank] = team.ranks
    place = 0
    for rank in ranks:
        if rank.priority == priority:
            return rank
        place += rank.priority > priority
    rank = Rank(priority)
    ranks.insert(place, rank)
    return rank


class Preemptor(Matcher):
    """A matcher for which a job can also start by interrupting others."""

    def __init__(
        self,
        station: StationNode,
        pick: str,
        uniforms: RandomStream,
        preempt: str | None,
        srpt: bool,
    ) -> None:
        Matcher.__init__(self, station, pick, uniforms)
        self.preempts_below = INFINITY
        self.preempt = preempt
        self.srpt = srpt
        self.victims: Any = None
        self.scans = False  # where rules leave the servers in no lasting order, it keeps no ranks
        self.seeks_server = False  # whether the next victim is to give up its server to the job

    def has_server_for(self, job: Job) -> bool:
        return bool(job.lane.can_start()) or self.choose_victims(job) is not None

    def has_idle_server_for(self, job: Job) -> bool:
        """Whether a job that has yet to be let in could start with no interruption."""
        return bool(job.lane.can_start())

    def victims_for(self, job: Job) -> list[ServerState] | None:
        """Whom a job that has yet to be let in would interrupt, if that would do."""
        return self.choose_victims(job)

    def queue(self, job: Job) -> None:
        self.station.line_up(job)
        # With nothing else afoot, no other job has been given a chance to start.
        if not self.station.system.is_quiet() or (
            job.priority < self.preempts_below and self.choose_victims(job) is not None
        ):
            self.station.call_dispatcher()

    def note_start(self, server: ServerState) -> None:
        if not self.scans:
            self.enter_in_rank(server)

    def enter_in_rank(self, server: ServerState) -> None:
        """Puts a server that has just started among those with jobs of that priority."""
        if server.standing is None:
            server.standing = RankEntry(server)
        standing = server.standing
        if standing.position >= 0:
            standing.rank.standings.remove(standing)
        if standing.rank is None or standing.rank.priority != server.job.priority:
            standing.rank = rank_in(server.team, server.job.priority)
        standing.order = -server.start_number
        standing.rank.standings.push(standing, -server.time if self.srpt else 0.0)

    def accepts(self, job: Job) -> bool:
        if job.lane.can_start():
            self.victims = None
            return True
        return self.finds_victims(job)

    def finds_victims(self, job: Job) -> bool:
        """If there are some for this job, they are kept for `launch`."""
        victims = self.choose_victims(job)
        if victims is not None:
            self.victims = victims
        return victims is not None

    def launch(self) -> None:
        self.station.withdraw(self.job)
        if self.victims is not None:
            self.interrupt_victims()
        self.start(self.job)

    def interrupt_victims(self) -> None:
        """Frees their servers and units for the job that `find` found."""
        station = self.station
        for server in self.victims:
            outranked = server.job.priority > self.job.priority
            station.interrupt(
                server, self.preempt if outranked and self.preempt else "resume", "preempted"
            )
            station.requeue(server, True)
            server.refresh()

    def choose_victims(self, job: Job) -> list[ServerState] | None:
        """The servers to interrupt so that the job can start.

        Nobody is interrupted unless that is enough.
        """
        lane = job.lane
        if self.srpt and job.remaining < 0:
            job.work = job.remaining = job.terms.late_service.draw(job, None)
        self.seeks_server = True
        if lane.needs is None:
            victim = self.lowest(job, lane.teams)
            return None if victim is None else [victim]
        has_server = False
        for team in lane.teams:
            has_server = has_server or team.idle.size > 0
        if has_server and self.rules is not None:
            has_server = self.rules.idle_server_for(job) is not None
        had_server = has_server
        victims: list[ServerState] = []
        enough = True
        while enough and not (has_server and lane.needs.is_available()):
            self.seeks_server = not has_server
            victim = self.next_victim(job, has_server, victims)
            if victim is None:
                enough = False
            else:
                has_server = True
                victims.append(victim)
                if victim.units is not None:
                    victim.units.suppose_freed(1.0)
        if enough and lane.needs.otherwise is not None:
            spare_needless(victims, lane.needs, had_server)
        for server in victims:
            if server.units is not None:
                server.units.suppose_freed(-1.0)
        return victims if enough else None

    def lowest(self, job: Job, teams: list[TeamState]) -> ServerState | None:
        """The server with the worst job that this one outranks."""
        worst = None
        for team in teams:
            if not team.surplus and self.scans:
                for server in team.servers:
                    if self.displaces(job, server, worst):
                        worst = server
            elif not team.surplus:
                for rank in team.ranks:
                    if rank.priority <= job.priority and not (
                        self.srpt and rank.priority == job.priority
                    ):
                        break
                    server = rank.lowest(self.station.system.now)
                    if server is not None and self.displaces(job, server, worst):
                        worst = server
        return worst

    def next_victim(
        self, job: Job, has_server: bool, chosen: list[ServerState]
    ) -> ServerState | None:
        """Where units are short, the worst job that has some.

        If it has a server too, one interruption does.
        """
        teams = self.station.teams if has_server else job.lane.teams
        worst = self.lowest(job, teams)
        if worst is None or job.lane.needs.is_available() or has_units_for(job, worst, chosen):
            return worst
        holder = None
        for team in teams:
            for server in team.servers:
                if (
                    not team.surplus
                    and self.displaces(job, server, holder)
                    and has_units_for(job, server, chosen)
                ):
                    holder = server
        return worst if holder is None and not has_server else holder

    def displaces(self, job: Job, server: ServerState, other: ServerState | None) -> bool:
        """Whether the job could interrupt this server, and would do so sooner than the other."""
        if not self.outranks(job, server):
            return False
        if other is not None and not server.ranks_below(other, self.srpt):
            return False
        return self.rules is None or not self.seeks_server or bool(self.rules.allows(job, server))

    def outranks(self, job: Job, server: ServerState) -> bool:
        """Whether the job may interrupt the one that this server has."""
        if not server.serving or server.time <= self.station.system.now:
            return False
        if server.job.priority != job.priority:
            return self.preempt is not None and job.priority < server.job.priority
        return self.srpt and self.is_shorter(job, server)

    def is_shorter(self, job: Job, server: ServerState) -> bool:
        """Whether the job has less work left than the one that this server has."""
        station = self.station
        left = station.work_left(server)
        margin = server.time * 4e-16
        if station.speed_follower is not None or server.setting_up or server.pace != 1:
            margin = (left + station.system.now * station.speed * server.pace) * 1e-15
        # The margin keeps rounding from making two equal jobs interrupt each other for ever.
        return job.remaining < left - margin


class RuledPreemptor(Preemptor):
    """It interrupts only where its rules would then let the job start."""

    def has_server_for(self, job: Job) -> bool:
        return bool(self.rules.has_server_for(job))

    def has_idle_server_for(self, job: Job) -> bool:
        self.rules.consider_newcomer(job, False)
        server = Matcher.server_for(self, job)
        self.rules.reopen_pools()
        return server is not None

    def victims_for(self, job: Job) -> list[ServerState] | None:
        self.rules.consider_newcomer(job, False)
        victims = self.choose_victims(job)
        self.rules.reopen_pools()
        return victims

    def greet(self, job: Job) -> None:
        self.rules.greet(job)

    def find(self) -> bool:
        return bool(self.rules.find())

    def server_for(self, job: Job) -> ServerState | None:
        server = Matcher.server_for(self, job)
        if server is not None:
            return server
        victims = self.choose_victims(job)
        if victims is None:
            return None
        server = self.rules.idle_server_for(job)  # if it has one, it lacks only units
        return victims[0] if server is None else server

    def accepts(self, job: Job) -> bool:
        if Matcher.server_for(self, job) is not None:
            self.victims = None
            return True
        return self.finds_victims(job)

    def launch(self) -> None:
        job, rules = self.job, self.rules
        if not job.present:
            self.station.deferred_balking.admit(job)
        servers = self.allowed_servers() if rules.is_gated else None
        if self.victims is not None:
            self.interrupt_victims()
        rules.withdraw(job)  # only now, or a victim could be given its lane with other teams
        server = rules.server_to_start(job) if servers is None else rules.pick(servers, job)
        rules.start_on(server, job)

    def allowed_servers(self) -> list[ServerState]:
        """Those that the job may have. `start_if` is asked before anyone is interrupted."""
        servers: list[ServerState] = self.rules.eligible(self.job)
        if self.victims is not None:
            for server in self.victims:
                if server.team in self.job.lane.teams and self.rules.allows(self.job, server):
                    servers.append(server)
        return servers


def spare_needless(victims: list[ServerState], needs: Claim, had_server: bool) -> None:
    """Under `one_of`, drops those whose units are supposed freed for an option that isn't taken.

    Unless the job had a server, it needs the first victim's.
    """
    for index in range(len(victims) - 1, -1 if had_server else 0, -1):
        units = cast(ServerState, victims[index]).units
        units.suppose_freed(-1.0)
        if needs.is_available():
            del victims[index]
        else:
            units.suppose_freed(1.0)


def has_units_for(job: Job, server: ServerState, chosen: list[ServerState]) -> bool:
    """Whether one more interruption, of this server, would free units that the job lacks."""
    return (
        server.units is not None
        and server.units.would_ease(job.lane.needs)
        and server not in chosen
    )
