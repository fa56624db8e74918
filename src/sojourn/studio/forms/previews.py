"""A small picture of a distribution or a timetable, worked out as the engine would read it."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from pydantic import BaseModel

from sojourn.errors import SojournError
from sojourn.model.clock import is_time_of_day
from sojourn.model.declarations import declared, groups_within
from sojourn.model.distributions.base import Distribution, DrawState
from sojourn.model.expressions.dimensions import Measure
from sojourn.model.expressions.scope import Context, Scope, standard_unit
from sojourn.model.expressions.syntax import expression
from sojourn.model.network import Network
from sojourn.model.planning.key_reader import Reader
from sojourn.model.timetable import Timetable
from sojourn.statistics.digits import figure
from sojourn.studio.workspace import Workspace

DRAWS = 40_000
BARS = 36
MOST_STEPS = 400


def _measure(name: str | None) -> Measure | None:
    """What the keys of this name measure, in whichever group."""
    keys = (declared(group).get(name or "") for group in groups_within(Network))
    return next((own.key.kind.measure for own in keys if own and own.key.kind.measure), None)


class Question(BaseModel):
    """One box's text, and as much of the model as it takes to work it out."""

    value: str
    path: str
    parameters: list[tuple[str, str]] = []
    time_unit: str | None = None
    clock: str | None = None
    key: str | None = None  # that has the value
    is_time: bool = True


def preview(workspace: Workspace, question: Question) -> dict[str, Any]:
    """Bars as (left, right, height), each from 0 to 1.

    A value that is wrong has none: its field shows the error.
    """
    try:
        parameters = {name: expression(value) for name, value in question.parameters}
        time_unit = question.time_unit and standard_unit(question.time_unit)
        clock = question.clock if is_time_of_day(question.clock or "") else None
        folder = workspace.folder_of(question.path)
        scope = Scope(Context(parameters, time_unit, folder, clock, root=workspace.root))
        reader = Reader(scope, (), _measure(question.key))
        unit = f" {time_unit}" if time_unit else ""
        own_unit = unit if question.is_time else ""
        value = reader.value(question.value)
        if isinstance(value, Timetable) and _measure(question.key) is Measure.RATE:
            in_hour = {"s": 3600, "min": 60}.get(time_unit or "")
            per = " per hour" if in_hour else unit and f" per{unit}"
            found = _steps(value.times(in_hour or 1), unit, per)
        elif isinstance(value, Timetable):
            found = _steps(value, unit)
        elif isinstance(value, Distribution):
            found = _histogram(reader.time(question.value).distribution, own_unit)
        else:
            return {"mean": value} if isinstance(value, float) and math.isfinite(value) else {}
    except SojournError:
        return {}
    if found and scope.once_uses:
        found["caption"] = f"One replication's draw. {found['caption']}"
    return found


def _histogram(distribution: Distribution, unit: str) -> dict[str, Any]:
    with np.errstate(all="ignore"):
        values = distribution.draw(DrawState(np.random.default_rng(0)), DRAWS)
    values = values[np.isfinite(values)]
    if not values.size:
        return {}
    exact = distribution.moment(1)
    mean = float(values.mean()) if exact is None else exact
    end = float(f"{np.quantile(values, 0.99) * 1.1:.2g}") or 1.0
    counts, _ = np.histogram(values, BARS, (0, end))
    shown = f"about {figure(mean, digits=2)}" if exact is None else figure(mean, digits=3)
    tail = figure(float(f"{np.quantile(values, 0.95):.2g}"), digits=2)
    caption = f"Mean {shown}{unit}; 95% are within about {tail}{unit}."
    tallest = max(counts.max(), 1)
    return {
        "bars": [[n / BARS, (n + 1) / BARS, count / tallest] for n, count in enumerate(counts)],
        "end": figure(end) + unit,
        "caption": caption if mean < math.inf else "No finite mean.",
        "mean": mean if mean < math.inf else None,
    }


def _steps(timetable: Timetable, unit: str, per: str = "") -> dict[str, Any]:
    starts, values = timetable.starts, timetable.values
    if len(starts) > MOST_STEPS:
        return {}
    end = timetable.period or (2 * starts[-1] - starts[-2] if starts[1:] else 1.0)
    steps = zip(starts, [*starts[1:], end], values, strict=True)
    least, most = figure(min(values), digits=3), figure(timetable.most, digits=3)
    then = "then it repeats" if timetable.period else "the last value holds"
    return {
        "bars": [
            [start / end, stop / end, max(value, 0) / (abs(timetable.most) or 1)]
            for start, stop, value in steps
        ],
        "end": figure(end) + unit,
        "caption": f"From {least} to {most}{per}; {then}.",
    }
