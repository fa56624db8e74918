"""What admission needs to know of a station: whether a server is left with nothing to do."""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.primitives import INFINITY
from sojourn.engine.kernel.instants.admission import AdmissionQueue, PendingAdmissions
from sojourn.engine.kernel.stations.lanes import Lane
from sojourn.engine.kernel.stations.servers import ServerState
from sojourn.engine.kernel.stations.sharing import SharedStation
from sojourn.engine.kernel.stations.stations import StationNode


class StationAdmission(AdmissionQueue):
    """It counts seats: an idle server has one, or one for each job of a full batch."""

    def __init__(
        self, station: StationNode, pending: PendingAdmissions, number: int, least: int, most: int
    ) -> None:
        AdmissionQueue.__init__(self, station, pending, number)
        self.station = station
        self.least = least
        self.most = most
        self.is_always_away = False  # after each job
        # Whether any job could take any server, and the place, of any other.
        self.is_uniform = False
        self.slots: Any = None  # the pool that stands for them
        self.unfilled = 0  # seats in a batch that is made of the jobs from earlier instants

    def count_hopes(self) -> float:
        station, now = self.station, self.station.system.now
        claims = self.coming()
        for lane in station.lanes:
            claims += lane.size
        makes_room = (
            self.hidden > 0 or len(self.applicants) > 0 or (self.has_instant_service and claims > 0)
        )
        free = 0.0
        for team in station.teams:
            own = team.idle.size - (0 if self.is_always_away else team.surplus)
            for server in team.servers:
                is_due = server.job is not None and not server.broken and server.time == now
                if server.holding or (
                    is_due and not (server.serving and server.turn < server.job.remaining)
                ):
                    makes_room = True
                    own += not self.is_always_away
                elif is_due:  # only its turn ends, so its job is one more claim
                    own += not self.is_uniform
                else:
                    own += is_back(server, now)
            free += INFINITY if team.unlimited else max(own, 0)
        if not makes_room or free == 0:
            return 0.0
        return free - claims - len(self.applicants) if self.is_uniform else INFINITY

    def run(self) -> None:
        if self.most > 1:
            earlier = 0
            least = self.least
            for lane in self.station.lanes:
                if not lane.holds_batches and lane.peers is None:
                    least = 1 if lane.is_overdue else least
                    for job in lane.jobs():
                        earlier += job.since < self.station.system.now
            left_over = earlier % self.most
            self.unfilled = self.most - left_over if left_over >= least else 0
        AdmissionQueue.run(self)

    def has_room_for(self, job: Job) -> bool:
        """Within the capacity for its class."""
        return self.station.occupied < self.station.terms_for(job).capacity

    def lane_of(self, job: Job) -> Lane:
        """One like that which the job would join."""
        terms = self.station.terms_for(job)
        has_units = (
            terms.acquire is not None
            and job.holdings is not None
            and terms.acquire.is_held_in(job.holdings)
        )
        lane: Lane = terms.holders_lane if has_units else terms.lane
        return lane if self.station.sorter is None else self.station.sorter.probe(lane, None)

    def seats_for(self, lane: Lane) -> float:
        """Where servers are unlimited, the pools' units do the serving."""
        servers = 0.0
        for team in lane.teams:
            if not team.unlimited:
                servers += team.idle.size
            else:
                servers += INFINITY if lane.needs is None else lane.needs.times_available()
        if self.slots is not None:
            servers = min(servers, self.slots.free)
        return servers * self.most

    def claims_on(self, own: Lane, only_certain: bool) -> int:
        """How many of those seats waiting jobs may take.

        It is certain where they need nothing more than `own`.
        """
        claims = 0
        for lane in self.station.lanes:
            shares = False
            is_same = lane.needs is None or lane.kind() is own.kind()
            for team in self.station.teams:
                if team.idle.size and lane.size:
                    shares = shares or (team in lane.teams and team in own.teams)
                    is_same = is_same and (team in lane.teams) == (team in own.teams)
            if shares and lane.peers is not None:
                # Under `same` they may take whole servers, or never make up a batch.
                servers = (lane.size + self.most - 1) // self.most
                claims += 0 if only_certain else servers * self.most
            elif shares and (is_same or not only_certain):
                claims += lane.size * (self.most if lane.holds_batches else 1)
        return claims + self.unfilled if claims and not only_certain else claims

    def starts_are_pending(self) -> bool:
        """Whether the station's dispatcher has yet to run in this instant."""
        return self.station.dispatcher is not None and bool(self.station.dispatcher.queued)

    def admits(self, job: Job) -> bool:
        if not self.has_room_for(job):
            return False
        lane = self.lane_of(job)
        if self.seats_for(lane) > self.claims_on(lane, False) + self.coming():
            return True
        return not self.coming() and not self.starts_are_pending() and lane.can_start()

    def next_look(self, job: Job) -> int:
        lane = self.lane_of(job)
        seats = self.seats_for(lane)
        may_fit = self.has_room_for(job) and self.claims_on(lane, True) < seats
        if seats == 0 or not (may_fit or self.has_instant_service):
            return 0
        if self.coming():
            return self.usual_order
        order: int = self.station.dispatcher.order + 1 if self.starts_are_pending() else 0
        return order


def is_back(server: ServerState, now: float) -> bool:
    """Whether a server with no job to finish isn't free now, but may be later in this instant."""
    if server.broken:
        return bool(server.breakdowns.time == now)
    if server.away:
        return bool(server.returning.time == now)
    return server.job is not None and not server.serving


class SharedAdmission(AdmissionQueue):
    """Under processor sharing a server has nothing to do when there are fewer jobs than servers."""

    def __init__(self, station: SharedStation, pending: PendingAdmissions, number: int) -> None:
        AdmissionQueue.__init__(self, station, pending, number)
        self.station = station

    def count_hopes(self) -> float:
        station = self.station
        leaving = self.hidden + station.blocked + (self.coming() if self.has_instant_service else 0)
        if station.is_due():
            leaving += station.most_finishing()
        return INFINITY if leaving and station.occupied - leaving < self.servers() else 0.0

    def servers(self) -> float:
        """Those beyond the station's limit are never used."""
        return min(self.station.servers, self.station.limit)

    def admits(self, job: Job) -> bool:
        return self.station.occupied < min(self.servers(), self.station.terms_for(job).capacity)

    def next_look(self, job: Job) -> int:
        return self.usual_order if self.has_instant_service and self.coming() else 0
