"""The leaves of a live expression that read the run. Each prints as it is written in a model."""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from sojourn.model.expressions.live.terms import Reads, Term
from sojourn.model.timetable import Timetable

JOB_FIELDS = {
    "class": Reads.JOB,
    "number": Reads.JOB,
    "step": Reads.JOB,
    "age": Reads.AGE,
    "waited": Reads.WAITED,
    "visits": Reads.VISITS,
    "served": Reads.SERVED,
}
PREVIOUS_FIELDS = ("class", "step")
CLASS_FIELDS = ("jobs", "waiting", "in_service", "arrivals", "departures", "busy_time")
STATION_FIELDS = (*CLASS_FIELDS[:3], "servers", "free", *CLASS_FIELDS[3:])
JOIN_FIELDS = ("jobs", "arrivals", "departures")
SOURCE_FIELDS = ("departures",)
POOL_FIELDS = ("free", "in_use", "units")

Whose = Literal["job", "previous"]


def node_text(name: str) -> str:
    """How an expression names a node or a pool."""
    return name if name.isidentifier() else f"node({json.dumps(name, ensure_ascii=False)})"


@dataclass(frozen=True)
class Now(Term):
    """The clock, in the model's time unit."""

    own_reads = Reads.CLOCK

    def __str__(self) -> str:
        return "now"


@dataclass(frozen=True)
class Scheduled(Term):
    """A timetable's value now."""

    timetable: Timetable

    own_reads = Reads.TIMETABLE

    def __str__(self) -> str:
        return "a timetable"


@dataclass(frozen=True)
class Variable(Term):
    """One of the model's `variables`."""

    name: str

    own_reads = Reads.VARIABLE

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class JobAttribute(Term):
    """job.NAME or previous.NAME. Something in the model sets it, but this job may lack it."""

    name: str
    whose: Whose = "job"

    @cached_property
    def reads(self) -> Reads:
        return Reads.ATTRIBUTE if self.whose == "job" else Reads.PREVIOUS

    def __str__(self) -> str:
        return f"{self.whose}.{self.name}"


@dataclass(frozen=True)
class JobField(Term):
    """One of `JOB_FIELDS`. A class is any number that tells it from the others."""

    field: str
    whose: Whose = "job"

    @cached_property
    def reads(self) -> Reads:
        return JOB_FIELDS[self.field] if self.whose == "job" else Reads.PREVIOUS

    @property
    def is_condition(self) -> bool:
        return self.field == "served"

    def __str__(self) -> str:
        return f"{self.whose}.{self.field}"


@dataclass(frozen=True)
class ClassTest(Term):
    """Whether the job is of one of these classes, each of which the model declares."""

    classes: tuple[str, ...]
    whose: Whose = "job"

    @cached_property
    def reads(self) -> Reads:
        return Reads.JOB if self.whose == "job" else Reads.PREVIOUS

    @property
    def is_condition(self) -> bool:
        return True

    def __str__(self) -> str:
        return f"{self.whose}.class"


@dataclass(frozen=True)
class NodeField(Term):
    """One of `STATION_FIELDS`, for all classes or for one.

    `where` is `Reads.NODE` for the node with this name, whose copies add up. For `Reads.HERE` and
    `Reads.THERE` there is no name, and one copy is meant.
    """

    where: Reads
    node: str | None
    field: str
    job_class: str | None = None

    @cached_property
    def reads(self) -> Reads:
        return self.where | (Reads.BUSY_TIME if self.field == "busy_time" else Reads.NOTHING)

    def __str__(self) -> str:
        subject = str(self.where.name).lower() if self.node is None else node_text(self.node)
        return f"{subject}{f'[{self.job_class}]' if self.job_class else ''}.{self.field}"


@dataclass(frozen=True)
class PoolField(Term):
    """One of `POOL_FIELDS`. `units` are those on duty, and `free` is never below 0."""

    pool: str
    field: str

    own_reads = Reads.NODE

    def __str__(self) -> str:
        return f"{node_text(self.pool)}.{self.field}"


@dataclass(frozen=True)
class ServerAttribute(Term):
    """server.NAME. Some named server in the model has it, but maybe not one at this station."""

    name: str

    own_reads = Reads.SERVER

    def __str__(self) -> str:
        return f"server.{self.name}"


@dataclass(frozen=True)
class ServerIdleTime(Term):
    """How long the server had been idle when it took the job, or under `pick`, has been so far."""

    own_reads = Reads.IDLE_FOR

    def __str__(self) -> str:
        return "server.idle_for"


@dataclass(frozen=True)
class MetricReading(Term):
    """A finished replication's own metric or measure. Nothing has checked yet that it exists."""

    subject: str  # such as system, Desk or Desk[vip]
    metric: str  # such as wait_p95

    own_reads = Reads.METRIC

    def __str__(self) -> str:
        return f"{self.subject}.{self.metric}"
