"""Balking at a station whose starts wait for the instant's arrivals."""

from __future__ import annotations

from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.scheduler import Task
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.stations.stations import StationNode


class DeferredBalking(Task):
    """Jobs that balk only if they can't start.

    They stand in the lanes until that is known, but are not admitted.
    """

    def __init__(self, station: StationNode) -> None:
        Task.__init__(self)
        self.station = station
        self.jobs: dict[Job, None] = {}  # in order of arrival

    def add(self, job: Job) -> None:
        """Puts a job that has just come in its lane, where it may be started."""
        station = self.station
        job.ticket = job.order
        job.started = False
        job.since = station.system.now
        job.waited = 0.0
        station.system.tickets += 1
        station.sort_into_lane(job, False)
        self.jobs[job] = None
        station.waiting += 1
        station.undecided += 1
        station.call_dispatcher()
        station.system.postpone(self)

    def forget(self, job: Job) -> None:
        """The job has made up its mind."""
        del self.jobs[job]
        self.station.waiting -= 1
        self.station.undecided -= 1

    def admit(self, job: Job) -> None:
        """The job stays, because it starts or because it is willing to wait."""
        self.forget(job)
        Place.admit(self.station, job)

    def run(self) -> None:
        station = self.station
        for job in list(self.jobs):
            lane = job.lane
            refuses = station.is_refused_by(job)
            job.lane = lane  # asking put the lane of its terms there
            if refuses:
                station.take_out_of(lane, job)
                self.forget(job)
                station.lose_balker(job)
            else:
                self.admit(job)
                Place.wait(station, job)
