"""How each station fares from interval to interval, and when it misses a service level."""

from __future__ import annotations

import math
from dataclasses import dataclass

from sojourn.render.phrases import in_full
from sojourn.render.units import Units
from sojourn.statistics.digits import figure, with_interval
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.studies.run.record import Result
from sojourn.studies.run.worst_hours import (
    elapsed,
    level_finding,
    percent_beside,
    target_level,
    verdict_on,
)

MOST_PROFILES = 3


@dataclass(frozen=True)
class ProfileBar:
    """One interval. It `misses` or `meets` the target, is too `close` to call, or has none."""

    label: str
    height: float | None  # from 0 to 1
    text: str
    detail: str
    verdict: str


@dataclass(frozen=True)
class DayProfile:
    """One station's service level by interval or, if it has none, its wait."""

    title: str
    finding: str
    bars: list[ProfileBar]
    target: float | None = None


def varies_with_time(run: Result) -> bool:
    """Whether the model has a timetable, a clock or intervals, so that an average may mislead."""
    plan = run.estimator and run.estimator.plan
    return bool(run.intervals or (plan and (plan.parts.timetables() or plan.network.run.clock)))


def profiles(run: Result) -> list[DayProfile]:
    """Of the stations with the lowest service levels, or else of that with the longest wait."""

    def values(address: Address) -> list[float]:
        return [own.value for own in run.series.get(address, ()) if own.value is not None]

    stations = run.of_kind("station")
    levels = filter(values, (Address(name, "service_level") for name in stations))
    if lowest := sorted(levels, key=lambda address: min(values(address))):
        found = [_levels(run, address) for address in lowest]
        found.sort(key=lambda own: all(bar.verdict != "misses" for bar in own.bars))
        return found[:MOST_PROFILES]
    waits = {own: max(values(own), default=0.0) for own in (Address(n, "wait") for n in stations)}
    slowest = max(waits, key=waits.__getitem__, default=None)
    return [_waits(run, slowest, waits[slowest])] if slowest and waits[slowest] else []


def _seen(run: Result, address: Address) -> list[tuple[str, Estimate]]:
    """From the first interval in which a job arrived, to the last."""
    labels = (own.label if ":" in own.label else elapsed(run, own) for own in run.intervals)
    pairs = list(zip(labels, run.series[address], strict=True))
    places = [place for place, (_, own) in enumerate(pairs) if own.value is not None]
    return pairs[places[0] : places[-1] + 1]


def _levels(run: Result, address: Address) -> DayProfile:
    target = target_level(run, address.subject)
    bars = [
        ProfileBar(
            label,
            own.value,
            "" if own.value is None else percent_beside(own.value, target).replace("over ", ">"),
            with_interval(own, "share"),
            verdict_on(own, target),
        )
        for label, own in _seen(run, address)
    ]
    return DayProfile(in_full(address), level_finding(run, address.subject), bars, target)


def _waits(run: Result, address: Address, longest: float) -> DayProfile:
    decimals = max(1 - math.floor(math.log10(longest)), 0)
    bars = [
        ProfileBar(
            label,
            None if own.value is None else own.value / longest,
            "" if own.value is None else figure(own.value, decimals),
            with_interval(own),
            "",
        )
        for label, own in _seen(run, address)
    ]
    return DayProfile(Units(run.time_unit).heading(in_full(address), address.unit), "", bars)
