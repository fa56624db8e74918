"""The horizontal axis of a chart by interval: the time of day, if the model has a clock."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from sojourn.render.charts import Trace, axis, label
from sojourn.render.units import Units
from sojourn.statistics.digits import figure

MOST_CLOCK_TICKS = 7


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

    middles: list[float]
    names: list[str]
    axis: dict[str, Any]

    @classmethod
    def of(cls, intervals: Sequence[Labelled], units: Units) -> TimeAxis:
        """Ticks are the intervals' labels if those are times of day, and otherwise numbers."""
        factor, unit = units.natural_time(intervals[-1].end)
        middles = [float(f"{(each.start + each.end) / 2 * factor:.9g}") for each in intervals]
        span = [intervals[0].start * factor, intervals[-1].end * factor]
        if ":" not in intervals[0].label:
            names = [
                f"{figure(each.start * factor)} to {figure(each.end * factor)}"
                for each in intervals
            ]
            return cls(middles, names, axis(f"Time ({unit})" if unit else "Time", range=span))
        strides = (1, 2, 4, 6, 8, 12, 24, 48, 96, len(intervals) // 4)
        marked = intervals[:: next(n for n in strides if len(intervals) <= n * MOST_CLOCK_TICKS)]
        ticks = {
            "tickvals": [each.start * factor for each in marked],
            "ticktext": [label(each.label) for each in marked],
        }
        return cls(
            middles,
            [label(f"from {each.label}") for each in intervals],
            axis("Time of day", range=span) | ticks,
        )

    def traced(self, trace: Trace) -> Trace:
        """The same trace, naming each interval when it is pointed at."""
        return trace | {"hovertext": self.names, "hoverinfo": "text+y"}
