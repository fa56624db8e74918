"""Matches a station's waiting jobs with its servers, where there is more than one way to do it."""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.primitives import INFINITY, cast, rarely
from sojourn.engine.kernel.core.streams import RandomStream
from sojourn.engine.kernel.stations.lanes import Lane
from sojourn.engine.kernel.stations.servers import ServerState, TeamState
from sojourn.engine.kernel.stations.stations import StartPolicy, StationNode


class Matcher(StartPolicy):
    """Finds the first job in one station's queue that can start, and the server for it.

    It goes by the heads of the lanes and of the idle heaps. Where those are not enough, a subclass
    asks its `rules`.
    """

    def __init__(self, station: StationNode, pick: str, uniforms: RandomStream) -> None:
        self.station = station
        self.at_random = pick == "random"
        self.uniforms = uniforms
        self.preempts_below = -INFINITY  # a job of a better priority than this may pre-empt
        self.job: Any = None
        self.rules: Any = None
        self.paces: dict[TeamState, list[float]] = {}  # by class, for teams with skills' speeds

    def has_server_for(self, job: Job) -> bool:
        return bool(job.lane.can_start())

    def greet(self, job: Job) -> None:
        station = self.station
        job.lane = station.lane_for(job)
        if not job.lane.can_start():
            self.queue(job)
        elif station.dispatcher.waits and not station.system.is_quiet():
            station.line_up(job)
            station.call_dispatcher()
        else:
            # No job that was waiting could start, so it has no rival for whatever is free.
            self.start(job)

    def queue(self, job: Job) -> None:
        """For a job that can't start on arrival."""
        self.station.line_up(job)

    def prepare(self, server: ServerState, job: Job, is_new: bool) -> None:
        server.pace = self.pace_of(server.team, job)

    def pace_of(self, team: TeamState, job: Job) -> float:
        """The speed of the team's skill for this job."""
        paces = self.paces.get(team)
        return 1.0 if paces is None else float(paces[job.terms.job_class.index])

    def could_start(self, job: Job) -> bool:
        """Whether it is worth asking the job's lane for its head."""
        return self.has_server_for(job)

    def accepts(self, job: Job) -> bool:
        """Whether the job can start now. A subclass also remembers how, for `launch`."""
        return bool(job.lane.can_start())

    def server_for(self, job: Job) -> ServerState | None:
        """For its rules: the one on which the job could start now, if any."""
        return self.rules.idle_server_for(job) if job.lane.can_start() else None

    def server_alone(self, job: Job) -> ServerState | None:
        """`server_for`, with no regard to the rest of a batch, for a job that may balk."""
        return self.server_for(job)

    def find(self) -> bool:
        """Whether any waiting job can start. If so, `job` is the first of them."""
        worst = self.worst_hopeful() if rarely(self.station.sorter is not None) else INFINITY
        found = False
        best_rank = 0.0
        for index in range(len(self.station.lanes)):
            lane = cast(Lane, self.station.lanes[index])
            if lane.priority > worst:
                break
            if not lane.size or not (lane.priority < self.preempts_below or lane.can_start()):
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
        """The worst priority at which a job may be able to start.

        It spares a look at each of a sorter's lanes, of which there may be one for every job.
        """
        for template in self.station.sorter.spare:
            if template.likenesses and template.can_start():
                return INFINITY
        worst = self.preempts_below
        if worst > -INFINITY and self.station.sorter.has_priority_rule:
            worst = -INFINITY
            for team in self.station.teams:
                for server in team.servers:
                    if server.job is not None:
                        worst = max(worst, server.job.priority)
        return worst

    def launch(self) -> None:
        """Starts the job that `find` found."""
        self.station.withdraw(self.job)
        self.start(self.job)

    def start(self, job: Job) -> None:
        """Starts a job that is in no lane, and for which a server is idle."""
        if job.lane.only_team is not None and not (self.at_random or self.station.between_turns):
            server = cast(ServerState, job.lane.only_team.idle.at(0))
        else:
            server = self.pick_server(job.lane.teams)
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
