"""A timetable as rows of "from this time, this many", however the model spells it."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from pydantic import BaseModel, Field

from sojourn.errors import SojournError, plain
from sojourn.model.clock import DAY, clock_text, day_name, seconds_of
from sojourn.model.expressions.dimensions import Measure, named_arguments
from sojourn.model.expressions.tree import Call, Expression, Items, Name, Number, Numbers
from sojourn.statistics.digits import figure
from sojourn.studio.forms.terms import Factor, Surroundings, factors, length_text, product

WEEK = 7 * DAY
CYCLES = {"day": DAY, "week": WEEK}
MOST_ROWS = 2100  # a week, by five minutes
MOST_DAYS = 35  # beyond these, times are easier to read as lengths


class TimetableRow(BaseModel):
    """`start` is a time of day on that day, or a length of time since the run began."""

    day: int = Field(default=1, ge=1, le=1000)
    start: str
    value: str


class TimetableRows(BaseModel):
    """All that the form lets the user change."""

    rows: list[TimetableRow] = Field(min_length=1, max_length=MOST_ROWS)
    repeat: str = ""  # day, week, or a length of time
    per: str = ""  # for a rate
    factor: str = ""
    is_from_monday: bool = False  # as a pasted week is, unless the model has a first day


@dataclass(frozen=True)
class Scaling:
    """A product with a timetable in it: the key's own value, or that of a parameter inside it."""

    parameter: str | None
    whole: Expression
    core: Expression  # the timetable, or the parameter that leads to it
    others: list[Factor]
    per: str


@dataclass(frozen=True)
class Located:
    """Where a value's timetable is written, outermost product first, and its steps as written."""

    levels: list[Scaling]
    values: list[Expression]
    keywords: dict[str, Expression]

    def starts(self, around: Surroundings) -> list[float]:
        """In the model's unit."""
        if "at" in self.keywords:
            return [around.number(own, Measure.MOMENT) for own in _items(self.keywords["at"])]
        every = around.number(self.keywords["every"], Measure.LENGTH)
        return [every * place for place in range(len(self.values))]

    def period(self, around: Surroundings) -> float | None:
        """In the model's unit."""
        repeat = self.keywords.get("repeat")
        return around.number(repeat, Measure.LENGTH) if repeat else None


def _items(node: Expression | None) -> list[Expression]:
    if isinstance(node, Numbers):
        return [Number(value) for value in node.values]
    return list(node.items) if isinstance(node, Items) else []


def locate(node: Expression, around: Surroundings, through: tuple[str, ...] = ()) -> Located | None:
    """None unless it is a timetable with its values written out, perhaps times something."""
    terms = factors(node)
    for place, (operator, core) in enumerate(terms):
        inner = _steps(core) if operator == "*" else None
        name = core.name if isinstance(core, Name) and operator == "*" else ""
        if name in around.parameters and name not in through:
            inner = locate(around.parameters[name], around, (*through, name))
        if inner:
            others, per = around.split_period(terms[:place] + terms[place + 1 :])
            level = Scaling(through[-1] if through else None, node, core, others, per)
            return Located([level, *inner.levels], inner.values, inner.keywords)
    return None


def locate_within(node: Expression) -> Located | None:
    """The one timetable inside any other formula, such as a comparison."""
    found = [(own, steps) for own in node.walk() if (steps := _steps(own))]
    if len(found) != 1:
        return None
    core, steps = found[0]
    return Located([Scaling(None, node, core, [], "")], steps.values, steps.keywords)


def _steps(node: Expression) -> Located | None:
    if not isinstance(node, Call) or node.function != "timetable":
        return None
    named = {name or "": value for name, value in named_arguments(node)}
    values = _items(named.pop("values", None))
    is_whole = named.keys() - {"repeat"} == {"every"} or (
        named.keys() - {"repeat"} == {"at"} and len(_items(named["at"])) == len(values)
    )
    return Located([], values, named) if is_whole and 0 < len(values) <= MOST_ROWS else None


def in_seconds(time: float, around: Surroundings) -> float:
    """Without the noise of a third of an hour that was written to nine digits."""
    seconds = time * around.seconds
    return float(round(seconds)) if abs(seconds - round(seconds)) < 1e-8 * seconds else seconds


def zero_of(around: Surroundings) -> float:
    """The seconds from midnight to the run's start. With no clock, it starts at midnight."""
    return seconds_of(around.clock)[0] if around.clock else 0.0


def _is_by_clock(located: Located, starts: list[float], cycle: float, around: Surroundings) -> bool:
    """Whether times of day say it best. A start that a parameter gives must stay as written."""
    written = located.keywords.get("at", Number(0)).walk()
    if any(isinstance(own, Name) and own.name in around.parameters for own in written):
        return False
    if not around.seconds or any(start % 1 for start in starts) or max(starts) > MOST_DAYS * DAY:
        return False
    steps = [abs(later - earlier) for earlier, later in pairwise(starts)] or [3600]
    return bool(cycle) or (min(steps) < DAY and (bool(around.clock) or min(steps) >= 300))


def shown(located: Located, around: Surroundings) -> dict[str, Any]:
    """The rows, what multiplies them, and their chart."""
    starts, period = located.starts(around), located.period(around)
    seconds, lap = [in_seconds(own, around) for own in starts], in_seconds(period or 0, around)
    repeat = next((name for name, length in CYCLES.items() if length == lap), "")
    cycle = CYCLES.get(repeat, 0)
    by_clock = _is_by_clock(located, seconds, cycle, around)
    if by_clock:
        places = [zero_of(around) + own for own in seconds]
        places = [place % cycle for place in places] if cycle else places
        rows = [(int(place // DAY) + 1, clock_text(place)) for place in places]
        end = cycle or (lap and places[0] + lap)
    else:
        places, end = starts, period or 0
        texts = list(map(str, _items(located.keywords.get("at")))) or [
            length_text(own) if around.seconds else plain(start, 12)
            for own, start in zip(seconds, starts, strict=True)
        ]
        rows = [(1, text.strip('"')) for text in texts]
    steps = sorted(zip(places, rows, located.values, strict=True), key=lambda step: step[0])
    outer, inner = located.levels[0], [own for level in located.levels[1:] for own in level.others]
    after = max(starts) + (abs(starts[-1] - starts[-2]) if starts[1:] else 60)
    found: dict[str, Any] = {
        "rows": [{"day": day, "start": at, "value": str(value)} for _, (day, at), value in steps],
        "repeat": repeat or str(located.keywords.get("repeat", "")),
        "per": next((level.per for level in located.levels if level.per), ""),
        "factor": str(product(outer.others)) if outer.others else "",
        "by_clock": by_clock,
        "next": length_text(in_seconds(after, around)) if around.seconds else plain(after, 12),
        "parameter": located.levels[-1].parameter,
        "also": str(product(inner)) if inner else "",
        "is_rate": around.is_rate(outer.whole),
    }
    with suppress(SojournError):
        values = [around.number(value) for _, _, value in steps]
        scale, unscaled = 1.0, ""
        try:
            scale = around.number(product(outer.others + inner))
        except SojournError:
            unscaled = str(product(outer.others + inner))
        heights = [scale * value for value in values]
        if all(0 <= height < float("inf") for height in heights):
            chart = _chart([step[0] for step in steps], heights, end, by_clock, around)
            found["chart"] = chart | {"unscaled": unscaled}
    return found


def _chart(
    places: list[float], values: list[float], end: float, by_clock: bool, around: Surroundings
) -> dict[str, Any]:
    """Bars as (left, right, height) and ticks as (place, label), each from 0 to 1."""
    if by_clock and end in CYCLES.values() and places[0] > 0:
        places, values = [0, *places], [values[-1], *values]
    first, last = places[0], places[-1]
    if end <= last:
        end = last + ((last - places[-2] if places[1:] else 0) or (3600 if by_clock else 1))
    span, most = end - first, max(values)
    ticks: list[tuple[float, str]]
    if by_clock:
        sizes = 60, 300, 900, 1800, 3600, 7200, 10800, 21600, 43200, DAY, WEEK
        step = next((size for size in sizes if span / size <= (7 if size == DAY else 5)), WEEK)
        marks = range(-int(-first // step) * step, int(end), step)[:9]
        first_day = around.first_day if step < WEEK else None
        names = {at: day_name(at // DAY + 1, first_day) for at in marks}
        days = [(at + DAY / 2, names[at].capitalize()) for at in marks if at + DAY / 2 < end]
        ticks = days if step >= DAY else [(at, clock_text(at)) for at in marks]
    else:
        ticks = [(own, f"{figure(own)} {around.unit}") for own in (first, first + span / 2)]
    steps = zip(places, [*places[1:], end], values, strict=True)
    return {
        "bars": [
            [(a - first) / span, (b - first) / span, own / (most or 1)] for a, b, own in steps
        ],
        "ticks": [[(at - first) / span, label] for at, label in ticks],
        "least": figure(min(values), digits=3),
        "most": figure(most, digits=3),
    }
