"""Lets a job take the server, or the pool units, of a job that ranks below it at the same station."""

from __future__ import annotations

from typing import Any

from .dispatch import Matcher
from .jobs import Job
from .servers import Server
from .stations import Station
from .streams import Stream


class Preemptor(Matcher):
    def __init__(self, station: Station, pick: str, uniforms: Stream, preempt: str | None, srpt: bool) -> None:
        Matcher.__init__(self, station, pick, uniforms)
        self.preempt = preempt
        self.srpt = srpt
        self.victims: Any = None

    def has_server_for(self, job: Job) -> bool:
        return Matcher.has_server_for(self, job) or self.victims_for(job) is not None

    def accepts(self, job: Job) -> bool:
        victims = None
        if not Matcher.has_server_for(self, job):
            victims = self.victims_for(job)
            if victims is None:
                return False
        lane = job.lane
        self.teams = lane.teams
        self.victims = victims
        return True

    def launch(self) -> None:
        station = self.station
        station.withdraw(self.job)
        if self.victims is not None:
            for server in self.victims:
                outranked = server.job.terms.priority > self.job.terms.priority
                station.interrupt(server, str(self.preempt) if outranked else "resume", "preempted")
                station.requeue(server, True)
                server.refresh()
        station.start(self.pick_server(), self.job)

    def victims_for(self, job: Job) -> list[Server] | None:
        """The servers to interrupt so that the job can start. Nobody is interrupted unless that is enough."""
        lane = job.lane
        if self.srpt and job.remaining < 0:
            job.work = job.remaining = job.terms.late_service.draw(job)
        has_server = False
        for team in lane.teams:
            has_server = has_server or team.idle.size > 0
        victims: list[Server] = []
        enough = True
        while enough and not (has_server and (lane.needs is None or lane.needs.is_available())):
            victim = self.worst_for(job, has_server, victims)
            if victim is None:
                enough = False
            else:
                has_server = True
                victims.append(victim)
                if victim.units is not None:
                    victim.units.suppose_freed(1.0)
        for server in victims:
            if server.units is not None:
                server.units.suppose_freed(-1.0)
        return victims if enough else None

    def worst_for(self, job: Job, has_server: bool, chosen: list[Server]) -> Server | None:
        """The worst job that this one outranks, and that has something which this one lacks."""
        lane = job.lane
        worst = None
        for team in self.station.teams if has_server else lane.teams:
            if team.surplus:
                continue
            for server in team.servers:
                if not self.outranks(job, server) or (worst is not None and not server.ranks_below(worst, self.srpt)):
                    continue
                if not has_server or (
                    server.units is not None and server.units.would_ease(lane.needs) and server not in chosen
                ):
                    worst = server
        if worst is not None and not has_server and lane.needs is not None:
            return self.holder_of_both(job, worst)
        return worst

    def holder_of_both(self, job: Job, worst: Server) -> Server:
        """Where units are short too, taking a server whose job has them interrupts one job and not two."""
        lane = job.lane
        best = None
        for team in lane.teams:
            for server in team.servers:
                useful = not team.surplus and server.units is not None and server.units.would_ease(lane.needs)
                if useful and self.outranks(job, server) and (best is None or server.ranks_below(best, self.srpt)):
                    best = server
        return worst if best is None else best

    def outranks(self, job: Job, server: Server) -> bool:
        left = server.time - self.station.world.now
        if not server.serving or left <= 0:
            return False
        if server.job.terms.priority != job.terms.priority:
            return self.preempt is not None and bool(job.terms.priority < server.job.terms.priority)
        # The margin keeps rounding from making two equal jobs interrupt each other for ever.
        return self.srpt and job.remaining < left - server.time * 4e-16
