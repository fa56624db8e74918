"""The jobs that wait for a share: over the limit of a station under `ps`, or while it is closed."""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.primitives import INFINITY, Heap, cast
from sojourn.engine.kernel.core.scheduler import Task


class SharedQueue(Task):
    """With an `order`, priorities differ, and so starts wait for the instant's arrivals."""

    def __init__(self, station: Any) -> None:
        Task.__init__(self)
        self.station = station
        self.heap = Heap()  # by priority, and then by arrival
        self.undecided: list[Job] = []  # not admitted, because they balk unless they can start

    def size(self) -> int:
        """How many jobs have yet to start."""
        return self.heap.size

    def must_wait(self) -> bool:
        """Whether a better job may yet come in this instant."""
        return self.order > 0 and not self.station.system.is_quiet()

    def add(self, job: Job) -> None:
        """It tallies nothing."""
        self.heap.push(job, job.priority if self.station.limit < INFINITY else 0.0)
        if self.order > 0 and self.station.can_start():
            self.station.system.postpone(self)

    def add_undecided(self, job: Job) -> None:
        """For a job that has just come."""
        self.add(job)
        self.undecided.append(job)
        self.count_undecided(1)
        self.station.system.postpone(self)

    def count_undecided(self, change: int) -> None:
        """They stand in the queue, but nothing that reads it sees them."""
        self.station.waiting += change
        self.station.undecided += change

    def call(self) -> None:
        """Says that a share may have come free. The station must have caught up."""
        if self.must_wait():
            self.station.system.postpone(self)
        else:
            self.start_all()

    def start_all(self) -> None:
        """As many as can."""
        station = self.station
        while self.heap.size and station.can_start():
            job = cast(Job, self.heap.pop())
            if not job.present:
                self.count_undecided(-1)
                station.admit(job)
            station.start(job)
            station.touch()

    def run(self) -> None:
        station = self.station
        station.catch_up()
        self.start_all()
        station.share_out()
        undecided, self.undecided = self.undecided, []
        for job in undecided:
            if not job.present:
                self.count_undecided(-1)
                if station.is_refused_by(job):
                    self.heap.remove(job)
                    station.lose_balker(job)
                else:
                    station.admit(job)
                    station.wait(job)
