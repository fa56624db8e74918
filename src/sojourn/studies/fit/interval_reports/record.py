"""What fitting finds in an interval report. Times are in minutes."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field

from sojourn.studies.common.stored import Count, Size


@dataclass(frozen=True)
class QueueFit:
    """One team and its calls. Each list has a value for every interval of the fit's period."""

    station: str
    source: str
    calls: list[Size]  # expected
    handle_time: Size  # the mean over all calls
    handle_times: list[Size]  # empty unless it varies
    handle_spread: Size  # the sd over the mean
    patience: Size | None  # the mean; None if nobody hangs up
    agents: list[Count]  # empty unless the report has them
    day_sd: Size = 0.0  # of the factor that makes a day busy or quiet
    interval_sd: Size = 0.0  # of a further factor for each interval


@dataclass(frozen=True)
class ReportFit:
    """The model of a history or of a forecast, and what it rests on."""

    is_forecast: bool
    repeats: bool  # whether calls come around the clock, so that the period has no start or end
    first_day: Annotated[int, Field(ge=0, le=6)] | None  # the weekday of day 1, with Monday as 0
    target_wait: Size | None
    queues: list[QueueFit]
    findings: list[str] = field(default_factory=list)  # what the report showed, in words
    assumed: list[str] = field(default_factory=list)  # what it couldn't, with the option for each
