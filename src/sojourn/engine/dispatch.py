"""Matches waiting jobs with servers and pool units, where there is more than one way to do it."""

from __future__ import annotations

from typing import Any

from .agenda import Task
from .jobs import Job
from .primitives import INFINITY
from .servers import Server, Team
from .stations import Station, Usher
from .streams import Stream


class Matcher(Usher):
    """Finds the first job in one station's queue that can start, and the server for it."""

    def __init__(self, station: Station, pick: str, uniforms: Stream) -> None:
        self.station = station
        self.at_random = pick == "random"
        self.uniforms = uniforms
        self.job: Any = None

    def has_server_for(self, job: Job) -> bool:
        return bool(job.lane.can_start())

    def greet(self, job: Job) -> None:
        """No job that was waiting could start, so the newcomer has no rival for whatever is free."""
        job.lane = self.station.lane_for(job)
        if job.lane.can_start():
            self.start(job)
        else:
            self.queue(job)

    def queue(self, job: Job) -> None:
        self.station.line_up(job)

    def could_start(self, job: Job) -> bool:
        return self.has_server_for(job)

    def accepts(self, job: Job) -> bool:
        """Whether the job can start now. A subclass also remembers how, for `launch`."""
        return bool(job.lane.can_start())

    def find(self) -> bool:
        found = False
        best_rank = 0.0
        for lane in self.station.lanes:
            if found and lane.priority > self.job.terms.priority:
                break
            # Drawing only for a real start keeps the draws the same however often the queue is looked at.
            if lane.size and (not lane.draws or self.could_start(lane.any_job())):
                head = lane.head()
                rank = lane.rank(head)
                better = not found or rank < best_rank or (rank == best_rank and head.order < self.job.order)
                if better and self.accepts(head):
                    self.job = head
                    best_rank = rank
                    found = True
        return found

    def launch(self) -> None:
        self.station.withdraw(self.job)
        self.start(self.job)

    def start(self, job: Job) -> None:
        if job.lane.only_team is not None and not self.at_random and self.station.between_turns is None:
            self.station.start(job.lane.only_team.idle.at(0), job)
        else:
            self.station.start(self.pick_server(job.lane.teams), job)

    def pick_server(self, teams: list[Team]) -> Server:
        best: Any = self.station.between_turns
        if best is not None and best.state is best.team.staffing.idle and best.team in teams:
            return self.station.between_turns  # type: ignore[no-any-return]
        best = None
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
        server: Server = best
        return server


class Dispatcher(Task):
    """Starts every job that can start, at the stations that compete for the same pools."""

    def __init__(self, matchers: list[Matcher]) -> None:
        Task.__init__(self)
        self.matchers = matchers
        self.turn_takers = [each.station for each in matchers if each.station.quantum < INFINITY]

    def run(self) -> None:
        while True:
            best = None
            for matcher in self.matchers:
                if matcher.station.waiting and matcher.find() and (best is None or goes_first(matcher.job, best.job)):
                    best = matcher
            if best is None:
                break
            best.launch()
        for station in self.turn_takers:
            station.between_turns = None


def goes_first(job: Job, rival: Job) -> bool:
    """The best priority, then the longest wait, then the first to arrive."""
    if job.terms.priority != rival.terms.priority:
        return bool(job.terms.priority < rival.terms.priority)
    if job.since - job.waited != rival.since - rival.waited:
        return job.since - job.waited < rival.since - rival.waited
    return job.ticket < rival.ticket
