"""Looks at jobs that are not moving, and says whether they ever can."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any

from sojourn.engine.kernel.core.jobs import Job, Terms
from sojourn.engine.kernel.core.system import SystemState
from sojourn.engine.kernel.flows.assembly import AssemblyNode
from sojourn.engine.kernel.flows.jockeying import Lookout
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.nodes.pools import Pool
from sojourn.engine.kernel.nodes.sources import SourceNode
from sojourn.engine.kernel.stations.lanes import Lane
from sojourn.engine.kernel.stations.servers import ServerState, TeamState
from sojourn.engine.kernel.stations.sharing import SharedStation
from sojourn.engine.kernel.stations.stations import StationNode
from sojourn.engine.outlook import Outlook
from sojourn.engine.prospects import pools_kept_from
from sojourn.engine.starvation import Starvation
from sojourn.errors import NoAnswerError
from sojourn.vocabulary import ModelTime, Sentence


class StuckJobs:
    """The largest set of jobs that wait only for places, servers and units which that set holds."""

    def __init__(self, system: SystemState, places: list[Place], outlook: Outlook) -> None:
        self.outlook = outlook
        self.stuck: dict[Job, None] = dict.fromkeys(
            job for job in system.jobs if job.alive and _may_be_stuck(job)
        )
        self.at_servers: dict[Job, ServerState] = {}  # the jobs that wait there for a repair
        for team in (
            team for place in places if isinstance(place, StationNode) for team in place.teams
        ):
            for server in team.servers if team.make_breakdowns is not None else ():
                self.at_servers.update(dict.fromkeys(_batch(server.job), server))
        self.parts: dict[Job, list[Job]] = {}
        for job in system.jobs:
            if job.alive and job.family is not None and job.family.whole is not None:
                self.parts.setdefault(job.family.whole, []).append(job)
        self.stuck.update(dict.fromkeys(self.parts))
        self.held: Counter[Any] = Counter()  # by the stuck jobs: places, servers and units
        for job in self.stuck:
            self._count(job, 1)
        freed = True
        while freed:
            freed = False
            self.repairs: dict[TeamState, list[str] | None] = {}
            self.starvation = Starvation(system, places, self.stuck, self._is_barred)
            for job in list(self.stuck):
                if not any(self.waits_for(job)):
                    del self.stuck[job]
                    self._count(job, -1)
                    freed = True

    def _count(self, job: Job, sign: int) -> None:
        shares = list(job.holdings or ())
        if job.present:
            self.held[job.terms.place] += sign
        if job.target is not None and isinstance(job.terms.place, SharedStation):
            self.held[job.terms.place.queue] += sign  # its share
        server = job.server
        if server is not None:
            self.held[server] += sign
            # The first job of a batch to be counted, or the last to be freed.
            if self.held[server] == (sign > 0):
                self.held[server.team] += sign
                shares += [] if server.units is None else server.units.shares
        for share in shares:
            self.held[share.pool] += sign * int(share.units)

    def waits_for(self, job: Job) -> Iterator[str]:
        """The names of whatever stuck jobs are keeping from this one."""
        if job in self.parts:
            if all(part in self.stuck for part in self.parts[job]):
                yield "its parts"
        elif isinstance(assembly := job.target or job.terms.place, AssemblyNode):
            yield from self.starvation.waits_for(job, assembly)
        elif job.target is not None:
            for place in getattr(job.target, "blocking", [job.target]):
                if self.held[place] >= place.capacity_for(job) > 0 and place is not job.terms.place:
                    yield place.name
        elif job in self.at_servers:
            server, place = self.at_servers[job], job.terms.place
            stays = not self.outlook.may_interrupt(server.team)
            if stays or any(self._bars(place, place.lane_of(job))):
                yield from self._crews_kept_from(server)
        else:
            place = job.terms.place
            may_jockey = isinstance(place.signal, Lookout)
            if not may_jockey or self.starvation.is_shut((place.group, job.terms.job_class.name)):
                yield from self._bars(place, place.lane_of(job) if job.terms.lane else None, job)

    def _crews_kept_from(self, server: ServerState) -> list[str]:
        claim = self.outlook.uncrewed.get(server)
        pools = [] if claim is None else pools_kept_from(claim, self.held, self.outlook)
        return [f"a repair that needs {pool}" for pool in pools]

    def _repairs_kept_from(self, team: TeamState) -> list[str] | None:
        """If stuck jobs keep every server of the team from working: any repairs that they hold up.

        A shift may swap a broken server for another, so those off duty count as well.
        """
        most = self.outlook.most_servers(team)
        if self.held[team] >= most:
            return []
        if not self.outlook.uncrewed or most > len(team.servers):
            return None
        if team not in self.repairs:
            kept = [self._crews_kept_from(own) for own in team.servers if not self.held[own]]
            self.repairs[team] = [name for own in kept for name in own] if all(kept) else None
        return self.repairs[team]

    def _is_barred(self, terms: Terms) -> bool:
        return any(self._bars(terms.place, terms.lane))

    def _bars(self, place: Any, lane: Lane | None, job: Job | None = None) -> Iterator[str]:
        """The names of whatever stuck jobs are keeping from those that wait in this lane."""
        if isinstance(place, SharedStation) and self.held[place.queue] >= place.limit:
            yield place.name
        elif lane is not None:
            repairs = [self._repairs_kept_from(team) for team in lane.teams]
            if None not in repairs and any(map(self.outlook.most_servers, lane.teams)):
                yield place.name
                yield from (name for own in repairs for name in own or ())
            if lane.needs is not None:
                yield from pools_kept_from(lane.needs, self.held, self.outlook, job)


def _may_be_stuck(job: Job) -> bool:
    if job.timeout is not None and job.timeout.position >= 0:
        return False
    if job.target is not None:
        return True
    place = job.terms.place if job.waiting else None
    if (
        place is None
        or isinstance(place, SourceNode)
        or (job.timer is not None and job.timer.position >= 0)
    ):
        return False
    # Any other waiting job holds nothing that others could be waiting for.
    return bool(place.may_block or job.holdings or job.family is not None)


def _batch(job: Job | None) -> Iterator[Job]:
    while job is not None:
        yield job
        job = job.mate


def check_for_deadlock(
    system: SystemState, places: list[Place], pools: list[Pool], scale: float, outlook: Outlook
) -> None:
    """Raises an error that says who waits for what, if any jobs are stuck for good."""
    blocked = any(place.unblocker is not None and place.unblocker.blocked.size for place in places)
    if not blocked and not (
        any(pool.staffing.busy.count for pool in pools) and any(p.waiting for p in places)
    ):
        return
    stuck_jobs = StuckJobs(system, places, outlook)
    waits = {
        (job.terms.place.name, name): None
        for job in stuck_jobs.stuck
        if job not in stuck_jobs.parts
        for name in stuck_jobs.waits_for(job)
    }
    if waits:
        story = Sentence.listing(
            Sentence("a job at {} waits for {}", place, wanted)
            for place, wanted in waits
            if place != wanted
        )
        raise NoAnswerError(
            Sentence(
                "deadlock by time {}: {}, and none of them can move. Add room or units, or let "
                "one of the stations drop jobs.",
                ModelTime(system.now / scale),
                story,
            )
        )
