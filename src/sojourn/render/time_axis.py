"""The horizontal axis of a chart by interval: the time of day, if the model has a clock."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Protocol

from sojourn.model.clock import (
    DAY,
    day_name,
    is_time_of_day,
    seconds_of,
    weekday_named,
    with_weekday,
)
from sojourn.model.expressions.scope import TIME_UNITS
from sojourn.render.charts import BLUE, PALE, Trace, axis, label, line
from sojourn.render.units import Units
from sojourn.statistics.digits import figure

MOST_CLOCK_TICKS, MOST_DATED_TICKS, MOST_DAY_TICKS = 7, 4, 8
ROUND_MINUTES = 1, 2, 5, 10, 15, 30, 60, 120, 180, 240, 360, 720, 1440
FEWEST_DAYS = 2  # past these, the ticks are days


class Labelled(Protocol):
    """An interval of any study."""

    @property
    def start(self) -> float:
        """In the model's time."""

    @property
    def end(self) -> float:
        """In the model's time."""

    @property
    def label(self) -> str:
        """The time of day if the model has a clock, and otherwise the start."""


@dataclass(frozen=True)
class TimeAxis:
    """Where each interval stands, what it is called, and the axis's layout."""

    edges: list[float]
    names: list[str]
    axis: dict[str, Any]

    @classmethod
    def of(
        cls, intervals: Sequence[Labelled], units: Units, first_day: int | None = None
    ) -> TimeAxis:
        """Ticks are times of day, or days, if the intervals' labels are; and otherwise numbers."""
        factor, unit = units.natural_time(intervals[-1].end)
        edges = [*(each.start * factor for each in intervals), intervals[-1].end * factor]
        span = [edges[0], edges[-1]]
        if ":" not in intervals[0].label:
            names = [f"{figure(start)} to {figure(end)}" for start, end in pairwise(edges)]
            return cls(edges, names, axis(f"Time ({unit})" if unit else "Time", range=span))
        labels = [with_weekday(each.label, first_day) for each in intervals]
        names = [label(f"from {own}") for own in labels]
        day = factor * TIME_UNITS["day"] / TIME_UNITS.get(units.time or "", TIME_UNITS["day"])
        start = intervals[0].label
        if (weekday := weekday_named(start.partition(" ")[0])) is not None:  # as in a fit's week
            first_day, start = weekday, start.partition(" ")[2]
        if is_time_of_day(start) and span[1] - span[0] > FEWEST_DAYS * day:
            midnight = span[0] - day * seconds_of(start)[0] / DAY
            return cls(edges, names, axis(range=span) | _days(midnight, day, span, first_day))
        most = MOST_DATED_TICKS if " " in labels[0] else MOST_CLOCK_TICKS
        stride = _stride(len(intervals), (edges[1] - edges[0]) / day * DAY / 60, most)
        ticks = {"tickvals": edges[:-1:stride], "ticktext": list(map(label, labels[::stride]))}
        return cls(edges, names, axis("Time of day", range=span) | ticks)

    @property
    def middles(self) -> list[float]:
        """Where a figure of each interval is drawn."""
        return [float(f"{(start + end) / 2:.9g}") for start, end in pairwise(self.edges)]

    def traced(self, trace: Trace) -> Trace:
        """The same trace, naming each interval when it is pointed at."""
        return trace | {"hovertext": self.names, "hoverinfo": "text+y"}

    def steps(
        self, name: str, levels: Sequence[float | None], colour: str = BLUE, **style: Any
    ) -> list[Trace]:
        """A level that holds through each interval: its outline, and the points to point at."""
        outline = line(name, self.edges, [*levels, levels[-1]], colour, shape="hv", **style)
        points = line(name, self.middles, levels, colour, width=0) | {"showlegend": False}
        return [outline | {"hoverinfo": "skip"}, self.traced(points)]


def _stride(count: int, minutes: float, most: int) -> int:
    """The intervals from one tick to the next: if it can be, a round time on the clock."""
    least = math.ceil(count / most)
    strides = (own / minutes for own in ROUND_MINUTES)
    whole = (round(own) for own in strides if math.isclose(own, round(own)))
    return next((own for own in whole if least <= own <= count / 2), least)


def _days(midnight: float, day: float, span: list[float], first_day: int | None) -> dict[str, Any]:
    """Each day's name stands under its middle, between lines at the midnights.

    `midnight` is the one at which day 1 begins.
    """
    first, last = ((end - midnight) / day for end in span)
    shown = range(round(first) + 1, round(last - 1e-9) + 1)
    stride = 1 if len(shown) <= MOST_DAY_TICKS else math.ceil(len(shown) / MOST_CLOCK_TICKS)
    names = [day_name(number, first_day).capitalize() for number in shown[::stride]]
    if len(shown) <= 7:
        names = [name.partition(",")[0] for name in names]
    lines = [midnight + number * day for number in range(math.ceil(first), math.ceil(last), stride)]
    return {
        "tickvals": [midnight + (number - 0.5) * day for number in shown[::stride]],
        "ticktext": [name.replace(", ", "<br>") for name in names],
        "ticks": "",
        "minor": {"tickvals": lines, "showgrid": True, "gridcolor": PALE},
    }
