"""Gathers the happenings of each visit to a station into one row."""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.system import SystemState
from sojourn.engine.kernel.logs.names import job_label, server_name

VISIT_OUTCOMES = {
    "leave": "served",
    "drop": "dropped",
    "balk": "balked",
    "abandon": "abandoned",
    "displace": "interrupted",
    "timeout": "timed_out",
}


class OpenVisit:
    """A visit so far. Times are in the model's unit, and None until they have come."""

    def __init__(self, job: str, job_class: str | None, station: str, arrival: float) -> None:
        self.job = job
        self.job_class = job_class
        self.station = station
        self.arrival = arrival
        self.start: float | None = None  # the first, of a set-up or of service
        self.end: float | None = None
        self.wait: float | None = None
        self.service: float | None = None
        self.setup: float | None = None
        self.server: str | None = None
        self.working_since: float | None = None
        self.is_setting_up = False

    def begin_work(self, now: float, server: str | None, is_setup: bool) -> None:
        """A set-up or a service begins, for the first time or after an interruption."""
        self.stop_work(now)
        self.working_since = now
        self.is_setting_up = is_setup
        self.server = server
        if self.start is None:
            self.start = now
            self.wait = now - self.arrival
            self.setup = 0.0

    def stop_work(self, now: float) -> None:
        """When it finishes, is put back in the queue, or is cut short."""
        if self.working_since is not None:
            if self.is_setting_up:
                self.setup = (self.setup or 0.0) + now - self.working_since
            else:
                self.service = (self.service or 0.0) + now - self.working_since
            self.working_since = None

    def row(self, departure: float | None, outcome: str, target: str | None) -> tuple[Any, ...]:
        """Its cells, in the order of the columns that every visit log has."""
        return (
            self.job,
            self.job_class,
            self.station,
            self.arrival,
            self.start,
            self.end,
            departure,
            without_rounding_error(self.wait),
            without_rounding_error(self.service),
            self.server,
            outcome,
            target,
        )


def without_rounding_error(duration: float | None) -> float | None:
    """A duration is a difference of times, so its last digits are only rounding."""
    return float(format(duration, ".12g")) if duration else duration


class VisitLog:
    """A recorder of happenings that keeps a row for each visit that has ended."""

    def __init__(
        self, system: SystemState, scale: float, stations: set[str], has_setups: bool
    ) -> None:
        self.system = system
        self.scale = scale
        self.stations = stations
        self.has_setups = has_setups
        self.open: dict[Job, OpenVisit] = {}
        self.closed: list[tuple[Any, ...]] = []

    def __call__(self, kind: str, place: Any, job: Any, server: Any, detail: Any) -> None:
        if job is None or place is None or place.name not in self.stations:
            return
        now = self.system.now / self.scale
        if kind == "start" or kind == "finish" or kind == "setup":
            self.follow_work(kind, job, server, now)
        else:
            self.follow(kind, place.name, job, detail, now)

    def follow(self, kind: str, station: str, job: Job, detail: Any, now: float) -> None:
        """Opens, changes or closes a job's visit."""
        if kind == "arrive" or kind == "drop" or kind == "balk":
            job_class = job.terms.job_class if job.present else self.system.classes[job.class_index]
            self.open[job] = OpenVisit(job_label(job), job_class.name or None, station, now)
        visit = self.open.get(job)
        if visit is not None:
            if kind in VISIT_OUTCOMES:
                del self.open[job]
                self.close(visit, kind, detail if kind == "leave" else None, now)
            elif kind == "wait":
                visit.stop_work(now)
            elif kind == "backlog":
                visit.arrival = -detail / self.scale
            elif kind == "jockey":
                visit.station = station

    def follow_work(self, kind: str, job: Any, server: Any, now: float) -> None:
        """A batch starts and finishes as one. Work whose job has timed out has no visit."""
        while job is not None:
            visit = self.open.get(job)
            if visit is not None and kind == "finish":
                visit.stop_work(now)
                visit.end = now
            elif visit is not None:
                name = None if server is None else server_name(server)
                visit.begin_work(now, name, kind == "setup")
            job = job.mate

    def close(self, visit: OpenVisit, kind: str, target: str | None, now: float) -> None:
        """Turns a visit that has ended into its row."""
        visit.stop_work(now)
        if visit.start is None and kind != "drop" and kind != "balk":
            visit.wait = now - visit.arrival
        self.closed.append(self.row_of(visit, now, VISIT_OUTCOMES[kind], target))

    def row_of(
        self, visit: OpenVisit, departure: float | None, outcome: str, target: str | None
    ) -> tuple[Any, ...]:
        """Only the log of a model with set-ups has a column for them."""
        row = visit.row(departure, outcome, target)
        return (*row, without_rounding_error(visit.setup)) if self.has_setups else row

    def take_closed(self) -> list[tuple[Any, ...]]:
        """The rows since it was last asked, in the order in which the visits ended."""
        rows, self.closed = self.closed, []
        return rows

    def unfinished(self) -> list[tuple[Any, ...]]:
        """Rows for the visits that have not ended, in the order in which they began."""
        return [self.row_of(visit, None, "unfinished", None) for visit in self.open.values()]
