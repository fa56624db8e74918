"""What is found about arrivals, and the period that they cover."""

from __future__ import annotations

from dataclasses import dataclass

from sojourn.studies.common.stored import (
    Count,
    Number,
    Size,
)
from sojourn.studies.fit.stored import Shares, SharesByCount
from sojourn.studies.fit.times.record import TimeFit


@dataclass(frozen=True)
class SourceFit:
    """The arrivals of the cases that begin at one station. Rates are per unit of time."""

    name: str
    to: str | None
    count: Count
    rate: Size  # over the whole period
    rates: list[Size]  # in each interval
    is_steady: bool  # whether the model uses one rate throughout
    is_poisson: bool  # if not, the model draws the gaps
    gaps: TimeFit | None  # between arrivals, in a log of one stretch
    batches: SharesByCount  # the shares of each size of group, if jobs arrive in groups
    classes: Shares


@dataclass(frozen=True)
class FittedPeriod:
    """The stretch of time that the model covers: an average day, or the log from end to end."""

    days: Count | None  # how many were averaged
    clock: str | None  # the time of day at time 0
    every: Size
    labels: list[str]  # of the intervals
    opens: Number  # when arrivals begin
    closes: Number
