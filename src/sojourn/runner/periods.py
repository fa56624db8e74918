"""The intervals that a run with `every` is divided into, and what they are called."""

from __future__ import annotations

from typing import NamedTuple

from sojourn.model.clock import DAY
from sojourn.model.expressions.scope import TIME_UNITS
from sojourn.model.network import Network
from sojourn.model.planning.validation import Plan


class Period(NamedTuple):
    """One interval, in the model's time."""

    start: float
    end: float
    label: str  # the time of day if the model has a clock, and otherwise the start


def periods_of(plan: Plan, count: int) -> list[Period]:
    """The first `count` intervals. Those of an average period of the timetables start at 0."""
    horizon = plan.horizon
    first = 0.0 if plan.cycle else horizon.warmup
    starts = [float(f"{first + index * (horizon.every or 0):.12g}") for index in range(count + 1)]
    ends = [min(end, horizon.end) for end in starts[1:]]
    return [
        Period(start, end, period_label(start, starts, plan.network))
        for start, end in zip(starts, ends, strict=False)
    ]


def period_label(time: float, starts: list[float], network: Network) -> str:
    """The time on the model's clock, with seconds and the day only where `starts` need them."""
    if network.run.clock is None or network.time_unit is None:
        return f"{time:.12g}"
    hours, minutes, seconds = [*map(int, network.run.clock.split(":")), 0][:3]
    opening, milliseconds = 3600 * hours + 60 * minutes + seconds, TIME_UNITS[network.time_unit]

    def in_seconds(moment: float) -> float:
        return round(opening + moment * milliseconds / 1000, 3)

    day, rest = divmod(in_seconds(time), DAY)
    label = f"{rest // 3600:02.0f}:{rest % 3600 // 60:02.0f}"
    if in_seconds(starts[0]) % 60 or in_seconds(starts[1]) % 60:
        label += f":{rest % 60:06.3f}".rstrip("0").rstrip(".")
    if in_seconds(starts[-1]) - in_seconds(starts[0]) > DAY:
        return f"day {day + 1:.0f} {label}"
    return label
