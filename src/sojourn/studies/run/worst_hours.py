"""What an average over the day hides: the worst hour, and the hours that miss a target."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence

from pydantic import TypeAdapter, ValidationError

from sojourn.errors import listing
from sojourn.model.clock import DAY
from sojourn.model.expressions.scope import TIME_UNITS
from sojourn.model.keys import Share
from sojourn.render.phrases import level, percent
from sojourn.render.units import Units
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.studies.run.record import IntervalFigures, Result

MOST_STATIONS = 3  # that get a sentence
MOST_NAMED = 6  # intervals in a sentence
PEAK = 1.25  # times the average wait

Seen = tuple[IntervalFigures, Estimate]


def when(run: Result, interval: IntervalFigures) -> str:
    """Such as "from 16:00". Where the model has no clock, a day's timetable starts at 00:00."""
    if ":" in interval.label:
        return f"from {interval.label}"
    period = run.timeline.period if run.timeline else None
    seconds = TIME_UNITS.get(run.time_unit or "", 0) / TIME_UNITS["s"]
    if period and seconds and round(period * seconds) % DAY == 0:
        day, minutes = divmod(round(interval.start * seconds / 60), DAY // 60)
        dated = f" on day {day + 1}" * (round(period * seconds) > DAY)
        return f"from {minutes // 60:02}:{minutes % 60:02}{dated}"
    return f"from {elapsed(run, interval)} after the start" if interval.start else "at the start"


def elapsed(run: Result, interval: IntervalFigures) -> str:
    """Its start as a length of time, in one unit for all the run's intervals."""
    units, step = Units(run.time_unit), interval.end - interval.start
    coarse = units.sharing([(run.hours or run.intervals)[-1].end])
    # The unit that suits the whole run will do if an interval is a whole number of it.
    is_whole = re.match(r"[\d,]+ ", coarse.alike("time", step)[0])
    return (coarse if is_whole else units.sharing([step])).span(interval.start)


def _noun(run: Result, interval: IntervalFigures) -> str:
    length = (interval.end - interval.start) * TIME_UNITS.get(run.time_unit or "", 0)
    named = {"hour": TIME_UNITS["h"], "day": TIME_UNITS["day"], "week": 7 * TIME_UNITS["day"]}
    named |= {"half-hour": TIME_UNITS["h"] / 2, "quarter-hour": TIME_UNITS["h"] / 4}
    return next((noun for noun, own in named.items() if math.isclose(length, own)), "interval")


def _seen(intervals: Sequence[IntervalFigures], address: Address) -> list[Seen]:
    pairs = ((each, each.estimates.get(address)) for each in intervals)
    return [(each, own) for each, own in pairs if own and own.value is not None]


def _highest(found: Estimate) -> float:
    return float(found) if found.high is None else found.high


def _lowest(found: Estimate) -> float:
    return float(found) if found.low is None else found.low


def peak_wait(run: Result, station: str) -> Iterator[str]:
    """Only one that stands clear of the average: the highest of many noisy figures is high."""
    address = Address(station, "wait")
    seen, overall = _seen(run.intervals, address), run.get(address)
    if not seen or not overall or not overall.high:
        return
    interval, peak = max(seen, key=lambda pair: pair[1].low or 0.0)
    if (peak.low or 0.0) > PEAK * overall.high:
        yield run.words.say(
            "The average hides a peak: jobs that reach {} in the {} {} wait {}.",
            station,
            _noun(run, run.intervals[0]),
            when(run, interval),
            Units(run.time_unit).in_words(peak, address.unit),
        )


def target_level(run: Result, station: str) -> float | None:
    """The station's `target_service_level`. A saved result may hold anything there."""
    keys = run.stored_model.given
    if isinstance(keys, dict):
        keys = run.stored_model.section("stations").get(station)
        written = keys.get("target_service_level") if isinstance(keys, dict) else None
        try:
            return TypeAdapter(Share).validate_python(written)
        except ValidationError:
            return None
    return keys.stations[station].target_service_level if keys is not None else None


def _lowest_levels(run: Result) -> list[str]:
    """Stations that have a service level: those with a target first, and then the worst."""
    intervals = run.hours or run.intervals
    found = {n: _seen(intervals, Address(n, "service_level")) for n in run.of_kind("station")}
    names = (name for name, seen in found.items() if seen[1:])

    def rank(name: str) -> tuple[bool, float]:
        return target_level(run, name) is None, min(float(own) for _, own in found[name])

    return sorted(names, key=rank)[:MOST_STATIONS]


def service_levels(run: Result) -> Iterator[str]:
    """For each of a few stations, its worst interval, and those that miss its target."""
    for place, station in enumerate(_lowest_levels(run)):
        target, overall = target_level(run, station), run.get(Address(station, "service_level"))
        if overall and overall.value is not None and (not place or target is not None):
            opening = f"The service level at {station} is {percent_beside(overall.value, target)}"
            yield f"{opening} overall, and {level_finding(run, station)}"


def verdict_on(found: Estimate, target: float | None) -> str:
    """It `misses` or `meets` the target only if its whole interval does, and is else `close`."""
    if found.value is None or target is None:
        return ""
    if _highest(found) < target:
        return "misses"
    return "meets" if _lowest(found) >= target else "close"


def percent_beside(share: float, target: float | None) -> str:
    """With as many decimals as it takes to tell it from the target."""
    if target is None or percent(share) != percent(target) or share == target:
        return percent(share)
    texts = (f"{100 * share:.{decimals}f}%" for decimals in (1, 2, 3))
    return next(
        (text for text in texts if float(text[:-1]) != round(100 * target, 6)), level(target)
    )


def level_finding(run: Result, station: str) -> str:
    """Such as "3 of 12 hours miss the target of 80%: ...". Some interval must have a figure."""
    seen = _seen(run.hours or run.intervals, Address(station, "service_level"))
    target, noun = target_level(run, station), _noun(run, seen[0][0])

    def told(pair: Seen) -> str:
        return f"{percent_beside(float(pair[1]), target)} {when(run, pair[0])}"

    # By the top of its confidence interval, or else a quiet hour would be the worst by luck.
    worst = min(seen, key=lambda pair: (_highest(pair[1]), float(pair[1])))
    start, least = when(run, worst[0]), percent_beside(float(worst[1]), target)
    if target is None:
        if _highest(worst[1]) < max(_lowest(own) for _, own in seen):
            low, high = percent(_lowest(worst[1])), percent(_highest(worst[1]))
            reach = f" ({low} to {high})" * (low != high)
            return f"the worst {noun}, {start}, has {least}{reach}."
        return f"no {noun} is clearly worse than another."
    missed = [pair for pair in seen if verdict_on(pair[1], target) == "misses"]
    close = [each for each, own in seen if verdict_on(own, target) == "close"]
    aim = f"the target of {level(target)}"
    if not missed:
        said = f"no {noun} {'clearly ' * bool(close)}misses {aim}. The worst is {told(worst)}."
    else:
        said = f"{len(missed)} of {len(seen)} {noun}s miss{'' if missed[1:] else 'es'} {aim}"
        is_few = len(missed) <= MOST_NAMED
        said += f": {listing(map(told, missed))}." if is_few else f". The worst is {told(worst)}."
    if len(close) > MOST_NAMED:
        said += f" {len(close)} {noun}s are too close to call."
    elif close:
        starts = listing(when(run, each) for each in close)
        said += f" Too close to call: the {noun}{'s' * bool(close[1:])} {starts}."
    return said
