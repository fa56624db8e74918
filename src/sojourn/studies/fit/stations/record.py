"""What is found about a station."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from sojourn.studies.common.stored import (
    Count,
    Size,
    stored_as,
)
from sojourn.studies.fit.process.record import RoutingFit
from sojourn.studies.fit.stored import SharesByCount, as_numbers
from sojourn.studies.fit.times.record import CandidateFit, Plots, TimeFit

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
class ServersFit:
    """How many servers a station had. Unlimited is `inf`, which JSON holds as null."""

    servers: ServerCounts  # one number, or one for each interval
    basis: str  # how they were found, in words
    unavailable: TimeFit | None = None  # a server's pause between jobs while others wait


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
