"""The visit log: one row for each time that a job is offered to a station."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

from sojourn.engine.records import Happening
from sojourn.errors import InputError
from sojourn.model.network import Network
from sojourn.studies.trace.simulation import Simulation

if TYPE_CHECKING:
    import pandas

OUTCOMES = {"leave": "served", "drop": "dropped", "balk": "balked", "abandon": "abandoned"}


@dataclass
class VisitRecord:
    job: str
    job_class: str | None
    station: str
    arrival: float
    start: float | None = None  # the first
    end: float | None = None  # of service
    departure: float | None = None  # later than `end` if the job was blocked
    wait: float | None = None  # until the first start, or until giving up
    service: float | None = None  # time in service, without interruptions
    server: str | None = None
    outcome: str = "unfinished"
    next: str | None = None


def _column(field: str) -> str:
    return "class" if field == "job_class" else field


COLUMNS = [_column(field.name) for field in fields(VisitRecord)]


class VisitLog:
    """Give it to a `Simulation` as `watch`."""

    def __init__(self, joins: set[str]) -> None:
        self.joins = joins
        self.open: dict[tuple[str, str], VisitRecord] = {}
        self.serving_since: dict[tuple[str, str], float] = {}
        self.closed: list[VisitRecord] = []

    def __call__(self, happening: Happening) -> None:
        time, kind = happening.time, happening.kind
        if happening.job is None or happening.node is None or happening.node in self.joins:
            return
        key = happening.job, happening.node
        if kind in ("arrive", "drop", "balk"):
            self.open[key] = VisitRecord(happening.job, happening.job_class, happening.node, time)
        if (visit := self.open.get(key)) is None:
            return
        if kind == "start":
            self.serving_since[key], visit.server = time, happening.server
            if visit.start is None:
                visit.start, visit.wait = time, time - visit.arrival
        elif kind in ("wait", "finish") and key in self.serving_since:
            visit.service = (visit.service or 0.0) + time - self.serving_since.pop(key)
        if kind == "finish":
            visit.end = time
        if kind in OUTCOMES:
            visit.departure, visit.outcome, visit.next = time, OUTCOMES[kind], happening.detail
            visit.wait = time - visit.arrival if kind == "abandon" else visit.wait
            self.closed.append(self.open.pop(key))


def _row(visit: VisitRecord) -> dict[str, Any]:
    # Durations are differences of times, so their last digits are only rounding.
    values = vars(visit).items()
    return {
        _column(k): float(f"{v:.12g}") if v and k in ("wait", "service") else v for k, v in values
    }


def visit_rows(model: Network, **options: Any) -> Iterator[dict[str, Any]]:
    """Rows as the visits end, and then those left unfinished. The options are those of `Simulation`."""
    log = VisitLog(set(getattr(model, "joins", ())))
    simulation = Simulation(model, watch=log, **options)
    if simulation.plan.is_steady_state and not options.get("stop"):
        raise InputError(
            "this model never ends by itself, so its log would not either. Give an until.", ("run",)
        )

    def rows() -> Iterator[dict[str, Any]]:
        while True:
            yield from map(_row, log.closed)
            log.closed.clear()
            if simulation.ended:
                break
            simulation.step()
        yield from map(_row, log.open.values())

    return rows()


def visits(model: Network, **options: Any) -> pandas.DataFrame:
    """One replication's visit log. The options are those of `Simulation`."""
    import pandas

    frame = pandas.DataFrame(visit_rows(model, **options), columns=COLUMNS)
    return frame.astype(
        dict.fromkeys(("arrival", "start", "end", "departure", "wait", "service"), float)
    )
