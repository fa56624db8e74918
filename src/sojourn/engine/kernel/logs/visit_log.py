"""Gathers the happenings of each visit to a station into one row."""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.system import SystemState
from sojourn.engine.kernel.logs.names import job_label, server_name

VISIT_OUTCOMES = {"leave": "served", "drop": "dropped", "balk": "balked", "abandon": "abandoned"}


class OpenVisit:
    """A visit so far. Times are in the model's unit, and None until they have come."""

    def __init__(self, job: str, job_class: str | None, station: str, arrival: float) -> None:
        self.job = job
        self.job_class = job_class
        self.station = station
        self.arrival = arrival
        self.start: float | None = None  # the first
        self.end: float | None = None
        self.wait: float | None = None
        self.service: float | None = None
        self.server: str | None = None
        self.serving_since: float | None = None

    def begin_service(self, now: float, server: str | None) -> None:
        """At its first start, or when it goes on after an interruption."""
        self.serving_since = now
        self.server = server
        if self.start is None:
            self.start = now
            self.wait = now - self.arrival

    def stop_service(self, now: float) -> None:
        """When it finishes, or is put back in the queue."""
        if self.serving_since is not None:
            self.service = (self.service or 0.0) + now - self.serving_since
            self.serving_since = None

    def row(self, departure: float | None, outcome: str, target: str | None) -> tuple[Any, ...]:
        """Its cells, in the order of the visit log's columns."""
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

    def __init__(self, system: SystemState, scale: float, stations: set[str]) -> None:
        self.system = system
        self.scale = scale
        self.stations = stations
        self.open: dict[Job, OpenVisit] = {}
        self.closed: list[tuple[Any, ...]] = []

    def __call__(self, kind: str, place: Any, job: Any, server: Any, detail: Any) -> None:
        if job is None or place is None or place.name not in self.stations:
            return
        now = self.system.now / self.scale
        if kind == "start" or kind == "finish":
            self.follow_service(kind == "start", job, server, now)
            return
        if kind == "arrive" or kind == "drop" or kind == "balk":
            job_class = job.terms.job_class if job.present else self.system.classes[job.class_index]
            self.open[job] = OpenVisit(job_label(job), job_class.name or None, place.name, now)
        if kind == "wait":
            self.visit_of(job).stop_service(now)
        elif kind in VISIT_OUTCOMES:
            self.close(self.open.pop(job), VISIT_OUTCOMES[kind], detail, now)

    def visit_of(self, job: Job) -> OpenVisit:
        """A job is at one station at a time."""
        return self.open[job]

    def follow_service(self, is_start: bool, job: Any, server: Any, now: float) -> None:
        """A batch starts and finishes as one."""
        while job is not None:
            visit = self.visit_of(job)
            if is_start:
                visit.begin_service(now, None if server is None else server_name(server))
            else:
                visit.stop_service(now)
                visit.end = now
            job = job.mate

    def close(self, visit: OpenVisit, outcome: str, target: str | None, now: float) -> None:
        """Turns a visit that has ended into its row."""
        if outcome == "abandoned":
            visit.wait = now - visit.arrival
        self.closed.append(visit.row(now, outcome, target))

    def take_closed(self) -> list[tuple[Any, ...]]:
        """The rows since it was last asked, in the order in which the visits ended."""
        rows, self.closed = self.closed, []
        return rows

    def unfinished(self) -> list[tuple[Any, ...]]:
        """Rows for the visits that have not ended, in the order in which they began."""
        return [visit.row(None, "unfinished", None) for visit in self.open.values()]
