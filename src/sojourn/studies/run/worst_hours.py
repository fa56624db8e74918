"""What an average over the day hides: the worst hour and class, and the hours that miss."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from functools import partial

from sojourn.errors import listing
from sojourn.model.clock import DAY, seconds_of
from sojourn.model.expressions.scope import TIME_UNITS
from sojourn.render.phrases import level, percent
from sojourn.render.units import Units
from sojourn.statistics.digits import keeps_order, order, rounded_apart
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.shortfalls import fall_short
from sojourn.studies.common.figures import FigureRecord
from sojourn.studies.common.record import Record
from sojourn.studies.common.targets import LevelTargets
from sojourn.studies.run.record import IntervalFigures, Result

MOST_STATIONS = 3  # that get a sentence
MOST_CLASSES = 3  # of each
MOST_NAMED = 6  # intervals in a sentence
PEAK = 1.25  # times the average wait

Seen = tuple[IntervalFigures, Estimate]


def when(run: Result, interval: IntervalFigures) -> str:
    """Such as "from 16:00". Where the model has no clock, a day's timetable starts at 00:00."""
    if ":" in interval.label:
        return f"from {run.moment(interval.label)}"
    period = run.timeline.period if run.timeline else None
    seconds = TIME_UNITS.get(run.time_unit or "", 0) / TIME_UNITS["s"]
    if period and seconds and round(period * seconds) % DAY == 0:
        day, minutes = divmod(round(interval.start * seconds / 60), DAY // 60)
        dated = f" on day {day + 1}" * (round(period * seconds) > DAY)
        return f"from {minutes // 60:02}:{minutes % 60:02}{dated}"
    return f"from {elapsed(run, interval)} after the start" if interval.start else "at the start"


def closing(run: Result) -> str:
    """Such as "by 16:00" or "in 8 hours", if measuring ends at a set time and not with the work."""
    keys, window = run.stored_model.section("run"), run.details.window
    if keys.get("until") is None or keys.get("stop") is not None:
        return ""
    clock, seconds = str(keys.get("clock")), TIME_UNITS.get(run.time_unit or "", 0) / 1000
    end = (window.start + window.length) * seconds
    if not re.fullmatch(r"[0-2]?\d:[0-5]\d", clock) or window.start or not 0 < end <= DAY:
        return f"in {Units(run.time_unit).span(window.length)}"
    hours, minutes = divmod(round((seconds_of(clock)[0] + end) / 60), 60)
    return f"by {hours % 24:02}:{minutes:02}"


def elapsed(run: Result, interval: IntervalFigures) -> str:
    """Its start as a length of time, in one unit for all the run's intervals."""
    units, step = Units(run.time_unit), interval.end - interval.start
    coarse = units.sharing([(run.hours or run.intervals)[-1].end])
    # The unit that suits the whole run will do if an interval is a whole number of it.
    is_whole = re.match(r"[\d,]+ ", coarse.alike("time", step)[0])
    return (coarse if is_whole else units.sharing([step])).span(interval.start)


def noun_for(run: Record, interval: IntervalFigures) -> str:
    """Such as "half-hour", or else "interval"."""
    length = (interval.end - interval.start) * TIME_UNITS.get(run.time_unit or "", 0)
    named = {"hour": TIME_UNITS["h"], "day": TIME_UNITS["day"], "week": 7 * TIME_UNITS["day"]}
    named |= {"half-hour": TIME_UNITS["h"] / 2, "quarter-hour": TIME_UNITS["h"] / 4}
    return next((noun for noun, own in named.items() if math.isclose(length, own)), "interval")


def observed(run: Result, found: Estimate | None) -> Estimate:
    """A mean over the one replication that had a job then has no interval, and would look exact."""
    is_alone = found is None or (found.low is None and run.replications > 1)
    return Estimate(None) if found is None or is_alone else found


def _seen(run: Result, intervals: Sequence[IntervalFigures], address: Address) -> list[Seen]:
    pairs = ((each, observed(run, each.estimates.get(address))) for each in intervals)
    return [(each, own) for each, own in pairs if own.value is not None]


def _levels(run: Result, subject: str) -> list[Seen]:
    return _seen(run, run.hours or run.intervals, Address(subject, "service_level"))


def whose(run: FigureRecord, subject: str) -> str:
    """Such as "at Agents", or "for ‘sales’ at Agents"."""
    own = run.subjects[subject]
    place = "in the whole system" if own.kind == "system" else f"at {own.node}"
    if own.job_class:
        return f"for ‘{own.job_class}’ {place}"
    return place if subject == own.node else f"at {subject}"


def _highest(found: Estimate) -> float:
    return float(found) if found.high is None else found.high


def _lowest(found: Estimate) -> float:
    return float(found) if found.low is None else found.low


def peak_wait(run: Result, station: str) -> Iterator[str]:
    """Only one that stands clear of the average: the highest of many noisy figures is high.

    Where the station has classes, it is the highest of theirs.
    """
    peaks = []
    for subject in (station, *run.classes_at(station)):
        address = Address(subject, "wait")
        if (overall := run.get(address)) and overall.high:
            peaks += [
                (own.low or 0.0, subject, interval, own)
                for interval, own in _seen(run, run.intervals, address)
                if (own.low or 0.0) > PEAK * overall.high
            ]
    if peaks:
        _, subject, interval, peak = max(peaks, key=lambda each: each[0])
        job_class, noun = run.subjects[subject].job_class, noun_for(run, interval)
        units, start = Units(run.time_unit), when(run, interval)
        noun = units.span(interval.end - interval.start) if noun == "interval" else noun
        yield run.words.say(
            "The average hides a peak: jobs{} that reach {} in the {} wait {}.",
            f" of class ‘{job_class}’" if job_class else "",
            station,
            f"{noun} {start}" if start.startswith("from") else f"first {noun}",
            units.in_words(peak, "time"),
        )


def target_level(run: FigureRecord, subject: str) -> float | None:
    """A station's `target_service_level`, which holds for each class there too."""
    return LevelTargets(run.stored_model).at(run.subjects[subject].node)


def level_title(run: Result, subject: str) -> str:
    """Such as "Service level at Agents, within 20 s"."""
    wait = run.target_waits.get(subject)
    within = f", within {Units(run.time_unit).span(wait)}" if wait else ""
    return f"Service level {whose(run, subject)}{within}"


def _misses(run: Result, subject: str) -> bool:
    return "misses" in hourly_verdicts(run, subject).values()


def _worry(run: Result, subject: str) -> tuple[bool, bool, float]:
    """Least for one with a target, then for one that misses it, and then by the worst interval."""
    lowest = min(_highest(own) for _, own in _levels(run, subject))
    return target_level(run, subject) is None, not _misses(run, subject), lowest


def lowest_levels(run: Result) -> list[list[str]]:
    """For each station with a service level by interval, itself and its classes, worst first."""
    groups = ([name, *run.classes_at(name)] for name in run.of_kind("station"))
    known = ([name for name in group if _levels(run, name)[1:]] for group in groups)
    ranked = (sorted(group, key=partial(_worry, run)) for group in known if group)
    return sorted(ranked, key=lambda group: _worry(run, group[0]))


def service_levels(run: Result) -> Iterator[str]:
    """For a few stations, the worst first: the worst interval, and those that miss.

    Of a station's classes it tells of the worst, and of any others that miss the target.
    """
    for place, group in enumerate(lowest_levels(run)[:MOST_STATIONS]):
        target = target_level(run, group[0])
        others = [name for name in group if run.subjects[name].job_class][1:]
        said = [name for name in others if _misses(run, name)][: MOST_CLASSES - 1]
        for subject in group if not place or target is not None else ():
            share = run.value(subject, "service_level")
            if share is not None and (subject not in others or subject in said):
                yield (
                    f"The service level {whose(run, subject)} is {percent_beside(share, target)} "
                    f"overall, and {level_finding(run, subject)}"
                )


def long_run_levels(run: Result) -> Iterator[str]:
    """For a steady state, in which one hour is like another: those with a target, worst first."""
    names = (name for own in run.of_kind("station") for name in (own, *run.classes_at(own)))
    judged = [
        (found, name, target)
        for name in names
        if (found := run.get(Address(name, "service_level"))) and found.value is not None
        if (target := target_level(run, name)) is not None
    ]
    judged.sort(key=lambda each: float(each[0]) - each[2])
    for found, name, target in judged[: MOST_CLASSES + 1]:
        verdict = verdict_on(found, target).replace("close", "is too close to call against")
        yield (
            f"The service level {whose(run, name)} is {percent_beside(float(found), target)}, "
            f"which {verdict} the target of {level(target)}."
        )


def verdict_on(found: Estimate, target: float | None) -> str:
    """It `misses` or `meets` the target only if its whole interval does, and is else `close`."""
    if found.value is None or target is None:
        return ""
    if order(_highest(found), target) < 0:
        return "misses"
    return "meets" if order(_lowest(found), target) >= 0 else "close"


def verdicts_on(found: Sequence[Estimate], target: float | None, confidence: float) -> list[str]:
    """For a day's intervals together, since one of many that just meet the target seems to miss."""
    alone = [verdict_on(own, target) for own in found]
    short = fall_short(found, target or 0.0, confidence)
    return [
        "close" if own == "misses" and not is_short else own
        for own, is_short in zip(alone, short, strict=True)
    ]


def hourly_verdicts(run: Result, subject: str) -> dict[float, str]:
    """By the start of each interval that has a service level."""
    seen = _levels(run, subject)
    verdicts = verdicts_on([own for _, own in seen], target_level(run, subject), run.confidence)
    return {each.start: verdict for (each, _), verdict in zip(seen, verdicts, strict=True)}


def badness(found: Estimate, target: float | None) -> tuple[bool, float, float]:
    """Least for the worst interval, which is one below the target if any is.

    It goes by the top of the confidence interval, or else a quiet hour would be the worst by luck.
    """
    return order(float(found), target or 0.0) >= 0, _highest(found), float(found)


def percent_beside(share: float, target: float | None) -> str:
    """With as many decimals as keep it on its own side of the target."""
    text = percent(share)
    if target is None or keeps_order([100 * share], text.split()[-1:], [100 * target]):
        return text
    return f"{rounded_apart([100 * share], [100 * target, 100])[0]}%"


def level_finding(run: Result, subject: str) -> str:
    """Such as "3 of 12 hours miss the target of 80%: ...". Some interval must have a figure."""
    seen = _levels(run, subject)
    target, noun = target_level(run, subject), noun_for(run, seen[0][0])

    def told(pair: Seen) -> str:
        return f"{percent_beside(float(pair[1]), target)} {when(run, pair[0])}"

    worst = min(seen, key=lambda pair: badness(pair[1], target))
    start, least = when(run, worst[0]), percent_beside(float(worst[1]), target)
    if target is None:
        if _highest(worst[1]) < max(_lowest(own) for _, own in seen):
            low, high = percent(_lowest(worst[1])), percent(_highest(worst[1]))
            reach = f" ({low} to {high})" * (low != high)
            return f"the worst {noun}, {start}, has {least}{reach}."
        return f"no {noun} is clearly worse than another."
    verdicts = hourly_verdicts(run, subject)
    missed = [pair for pair in seen if verdicts[pair[0].start] == "misses"]
    close = [each for each, _ in seen if verdicts[each.start] == "close"]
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
