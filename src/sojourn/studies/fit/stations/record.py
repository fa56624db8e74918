"""What is found about a station."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field

from sojourn.studies.common.stored import (
    Count,
    Number,
    Share,
    Size,
    stored_as,
)
from sojourn.studies.fit.process.record import RoutingFit
from sojourn.studies.fit.stored import SharesByCount, as_numbers
from sojourn.studies.fit.times.record import CandidateFit, Plots, ServiceFit, TimeFit

ServerCounts = Annotated[
    list[float],
    stored_as(
        Annotated[list[Size | None], Field(min_length=1)],
        lambda counts: [math.inf if count is None else count for count in counts],
        as_numbers,
    ),
]


@dataclass(frozen=True)
class PatienceFit:
    """How long jobs will wait, allowing for those that were served first."""

    count: Count  # jobs with a known wait, served or not
    abandoned: Count
    total_wait: Size
    mean: Size  # if patience is exponential: all the waiting, over the number who gave up
    naive_mean: Size  # the mean wait of those who gave up, which is too small
    family: str
    expression: str
    candidates: list[CandidateFit]
    plots: Plots  # the log's side is the Kaplan-Meier estimate


@dataclass(frozen=True)
class ClassFit:
    """What a class has of its own at a station."""

    service: TimeFit | None
    patience: PatienceFit | None
    onward: RoutingFit


@dataclass(frozen=True)
class HangUpsFit:
    """Jobs that gave up before any wait. They are no part of the patience that is fitted."""

    count: Count
    shares: list[Share]  # of the arrivals while it is open: one, or one for each interval
    if_busy: bool = False  # whether they stay if a server is free. The share is then of the rest
    if_closed: bool = False  # whether jobs leave at once while nobody is on duty


@dataclass(frozen=True)
class RankFit:
    """A class, a value of the priority column or a pair of them, and how it fares in the queue."""

    priority: Number  # as the log has it. It is 0 if the order goes by class alone
    job_class: Count  # its code. It is 0 if the order goes by priority alone
    amount: Size  # its level, of which the smaller goes first, or its head start
    waited: list[Count]  # how many of each class had it, of those who had to wait
    name: str = ""


@dataclass(frozen=True)
class OrderFit:
    """Who is served next."""

    discipline: str = "fifo"  # or lifo, random, shortest_first, priority or head_start
    by: str | None = None  # what gives a priority or a head start: class, priority or both
    ranks: list[RankFit] = field(default_factory=list)
    classes: list[str] = field(default_factory=list)  # the names behind each rank's `waited`
    is_seen: bool = False  # whether classes met in the queue often enough to tell


@dataclass(frozen=True)
class CrewFit:
    """Named servers that take the same classes, at about the same speed."""

    name: str
    members: list[str]
    servers: list[Count]  # one number, or one for each interval
    classes: list[str] | None = None  # None for all
    speed: Size = 1.0


@dataclass(frozen=True)
class DailyStaffing:
    """How the servers differ from day to day, as a multiple of the usual number."""

    factors: list[Size]
    shares: list[Share]  # of the days with each
    follows: Number | None = None  # the power of a day's busyness, if that gives the multiple


@dataclass(frozen=True)
class ReplayFit:
    """The log's own arrivals and service times, sent through the station that was found.

    The log's own figures are those of the same jobs, and None if it has no waits.
    """

    jobs: Count
    candidates: Count  # how many replays were run
    wait: Size | None
    replayed_wait: Size
    wait_p90: Size | None
    replayed_p90: Size
    abandoned: Share | None  # of those who joined the queue
    replayed_abandoned: Share
    error: Size | None  # job by job: 0 if each got its own wait, and 1 if no two waits overlap
    reproduces: bool | None


@dataclass(frozen=True)
class ServersFit:
    """How many servers a station had. Unlimited is `inf`, which JSON holds as null."""

    servers: ServerCounts  # one number, or one for each interval
    basis: str  # how they were found, in words
    unavailable: TimeFit | None = None  # a server's pause between jobs while others wait
    ring: TimeFit | None = None  # a wait that is not queueing
    crews: list[CrewFit] = field(default_factory=list)  # if they are not all alike
    pick: str = "first"  # among idle servers of different crews
    at_once: Count = 1  # jobs that each named server holds. `servers` counts such places
    by_day: DailyStaffing | None = None
    missing: list[str] = field(default_factory=list)
    unknown: str | None = None  # why the log can't show whether this is right


@dataclass(frozen=True)
class StationFit:
    """All that was found for one station. `outcomes` counts its visits by how they ended."""

    name: str
    outcomes: dict[str, Count]
    wait: Size | None  # the mean over served jobs
    service: TimeFit | None
    patience: PatienceFit | None
    staffing: ServersFit
    capacity: Count | None
    balk: SharesByCount
    onward: RoutingFit
    per_class: dict[str, ClassFit]
    service_rule: ServiceFit | None = None
    hang_ups: HangUpsFit | None = None
    order: OrderFit = field(default_factory=OrderFit)
    replay: ReplayFit | None = None
    # By key, the text and the remark of what another part settles.
    extra_keys: dict[str, tuple[str, str]] = field(default_factory=dict)
