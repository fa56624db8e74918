"""How each station and class fares by interval, and when it misses a service level."""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import groupby

from sojourn.model.clock import DAY, day_name, is_time_of_day, seconds_of
from sojourn.render.time_axis import FEWEST_DAYS
from sojourn.render.units import Units
from sojourn.statistics.digits import figure, with_interval
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.studies.run.record import Result
from sojourn.studies.run.worst_hours import (
    elapsed,
    level_finding,
    level_title,
    lowest_levels,
    observed,
    percent_beside,
    target_level,
    verdicts_on,
    whose,
)

MOST_PROFILES = 4


@dataclass(frozen=True)
class ProfileBar:
    """One interval. It `misses` or `meets` the target, is too `close` to call, or has none."""

    label: str
    tick: str  # for the axis: over many days, only a day's first bar has one
    height: float | None  # from 0 to 1
    text: str
    detail: str
    verdict: str


@dataclass(frozen=True)
class DayProfile:
    """The service level of a station or class by interval or, if it has none, its wait."""

    title: str
    finding: str
    bars: list[ProfileBar]
    target: float | None = None


def varies_with_time(run: Result) -> bool:
    """Whether the model has a timetable, a clock or intervals, so that an average may mislead."""
    plan = run.estimator and run.estimator.plan
    return bool(run.intervals or (plan and (plan.parts.timetables() or plan.network.run.clock)))


def profiles(run: Result) -> list[DayProfile]:
    """Of those with the lowest service levels, or else of the station with the longest wait.

    A station that has classes is shown by class, since their mix hides the worst.
    """
    if groups := lowest_levels(run):
        parts = [[name for name in own if run.subjects[name].job_class] or own for own in groups]
        # Each station's worst comes before any station's second.
        first, names = {own[0] for own in parts}, [name for own in parts for name in own]
        shown = sorted(names, key=lambda name: name not in first)[:MOST_PROFILES]
        levels = [Address(name, "service_level") for name in names if name in shown]
        return [_levels(run, own, _open(run, levels)) for own in levels]

    def longest(subject: str) -> float:
        series = run.series.get(Address(subject, "wait"), ())
        return max((observed(run, own).value or 0.0 for own in series), default=0.0)

    slowest = max(run.of_kind("station"), key=longest, default="")
    names = sorted(filter(longest, run.classes_at(slowest) or [slowest]), key=longest, reverse=True)
    waits = [Address(name, "wait") for name in names[:MOST_PROFILES]]
    return [_waits(run, own, _open(run, waits), longest(names[0])) for own in waits]


def _open(run: Result, addresses: list[Address]) -> slice:
    """From the first interval in which any of them has a figure, to the last."""
    pairs = (pair for address in addresses for pair in enumerate(run.series[address]))
    places = [place for place, own in pairs if own.value is not None]
    return slice(min(places), max(places) + 1)


def _seen(run: Result, address: Address, span: slice) -> list[tuple[str, str, Estimate]]:
    """Each interval's label, tick and figure."""
    intervals = run.intervals[span]
    labels = [run.moment(own.label) if ":" in own.label else elapsed(run, own) for own in intervals]
    figures = [observed(run, own) for own in run.series[address][span]]
    ticks = labels
    if is_time_of_day(intervals[0].label):
        days = [int(seconds_of(own.label)[0] // DAY) + 1 for own in intervals]
        if days[-1] - days[0] >= FEWEST_DAYS:
            ticks = [""] * len(days)
            seen = (place for place, own in enumerate(figures) if own.value is not None)
            for day, (first, *_) in groupby(seen, days.__getitem__):
                ticks[first] = day_name(day, run.first_weekday).partition(",")[0].capitalize()
    return list(zip(labels, ticks, figures, strict=True))


def _levels(run: Result, address: Address, span: slice) -> DayProfile:
    subject = address.subject
    target, seen = target_level(run, subject), _seen(run, address, span)
    verdicts = verdicts_on([own for *_, own in seen], target, run.confidence)
    bars = [
        ProfileBar(
            label,
            tick,
            own.value,
            "" if own.value is None else _in_brief(percent_beside(own.value, target)),
            with_interval(own, "share"),
            verdict,
        )
        for (label, tick, own), verdict in zip(seen, verdicts, strict=True)
    ]
    return DayProfile(level_title(run, subject), level_finding(run, subject), bars, target)


def _in_brief(percent: str) -> str:
    return percent.replace("over ", ">").replace("under ", "<")


def _waits(run: Result, address: Address, span: slice, longest: float) -> DayProfile:
    decimals = max(1 - math.floor(math.log10(longest)), 0)
    units, seen = Units(run.time_unit), _seen(run, address, span)
    bars = [
        ProfileBar(
            label,
            tick,
            None if own.value is None else own.value / longest,
            "" if own.value is None else figure(own.value, decimals),
            with_interval(own),
            "",
        )
        for label, tick, own in seen
    ]
    start, _, worst = max(seen, key=lambda each: each[2].value or 0.0)
    title = units.heading(f"Average wait {whose(run, address.subject)}", "time")
    return DayProfile(title, f"the highest is {units.amount(worst, 'time')}, from {start}.", bars)
