"""The days that the model covers, and the calls to expect in each of their intervals.

A forecast's days stand as they are. A history's are samples of a usual day, or of a usual week.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from sojourn.errors import InputError, listing
from sojourn.formats.interval_reports.report import IntervalReport
from sojourn.formats.logs.labels import Codes
from sojourn.io.tables.dates import as_date
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.table import Flags
from sojourn.io.tables.times import DAY
from sojourn.model.clock import WEEKDAYS
from sojourn.notes import Note
from sojourn.studies.fit.demand.days import LEAST_BUSYNESS, DayPattern, fit_days
from sojourn.studies.fit.demand.record import CLOSED, FittedPeriod

# Systems leave out an interval with no calls. Where this many are usual, that is 1 in 3,000.
SURELY_SOME = 8
WEEKEND = 5, 6


@dataclass(frozen=True)
class ExpectedCalls:
    """One queue's calls. `expected` is by day of the model, and interval."""

    expected: Floats
    counted: Flags  # by day of the report, and interval: the cells that it rests on
    pattern: DayPattern | None = None  # of a history


@dataclass(frozen=True)
class ModelDays:
    """How the report's days become the model's."""

    demands: dict[str, ExpectedCalls]
    day_of: Floats  # for each day of the report, its day of the model
    first_day: int | None  # the weekday of the model's day 0
    repeats: bool
    span: slice  # of the intervals of all the model's days: from the first call to the last

    def cut(self, values: Floats) -> Floats:
        """From a row for each of the model's days to a value for each interval that it runs."""
        return values.ravel()[self.span]

    def summed(self, values: Floats) -> Floats:
        """From a row for each of the report's days to one for each of the model's."""
        count = len(next(iter(self.demands.values())).expected)
        sums = np.zeros((count, values.shape[1]))
        np.add.at(sums, self.day_of.astype(np.intp), values)
        return sums


def model_days(report: IntervalReport, notes: list[Note]) -> ModelDays:
    """A history gives a week if any queue's weekdays differ, since each needs its own agents."""
    has_weekdays = report.calendar != "none"
    if report.is_forecast:
        day_of = report.days - report.days[0]
        demands = {name: _as_it_stands(report, name, day_of) for name in report.queues}
        first_day = int(report.weekdays[0]) if has_weekdays else None
    else:
        demands = {name: _from_samples(report, name, notes) for name in report.queues}
        if any(_needs_a_week(own, report) for own in demands.values()):
            day_of, first_day = report.weekdays, 0
            demands = {name: _as_week(own, report) for name, own in demands.items()}
        else:
            day_of, first_day = np.zeros(len(report.days)), None
            demands = {name: _as_day(own) for name, own in demands.items()}
    expected = np.sum([own.expected for own in demands.values()], axis=0)
    is_typical = not report.is_forecast or (report.calendar != "dates" and len(expected) in (1, 7))
    if is_typical and _is_open_at_midnight(expected):
        return ModelDays(demands, day_of, first_day, True, slice(0, expected.size))
    used = np.flatnonzero(expected)
    return ModelDays(demands, day_of, first_day, False, slice(int(used[0]), int(used[-1]) + 1))


def _is_open_at_midnight(expected: Floats) -> bool:
    """From the last day of the period into the first."""
    return bool(expected[0, 0] and expected[-1, -1])


def _needs_a_week(demand: ExpectedCalls, report: IntervalReport) -> bool:
    """Weekdays that are alike need only one plan, unless a night runs into a closed day."""
    week = demand.pattern.week if demand.pattern else None
    if week is None:
        return False
    is_always_open = _is_open_at_midnight(demand.expected.max(axis=0, keepdims=True))
    closes = any(week[int(day)] == CLOSED for day in np.unique(report.weekdays))
    return len(set(week) - {CLOSED}) > 1 or (is_always_open and closes)


def _as_week(demand: ExpectedCalls, report: IntervalReport) -> ExpectedCalls:
    is_open = np.isin(np.arange(7), report.weekdays[demand.counted.any(axis=1)])
    expected = demand.expected if len(demand.expected) == 7 else demand.expected * is_open[:, None]
    return ExpectedCalls(expected, demand.counted, demand.pattern)


def _as_day(demand: ExpectedCalls) -> ExpectedCalls:
    return ExpectedCalls(demand.expected.max(axis=0, keepdims=True), demand.counted, demand.pattern)


def _holes(calls: Floats) -> Flags:
    """The cells with no row that lie between two busy ones of the same day."""
    is_known, places = ~np.isnan(calls), np.arange(calls.shape[1])
    before = np.maximum.accumulate(np.where(is_known, places, 0), axis=1)
    after = np.minimum.accumulate(np.where(is_known, places, places[-1])[:, ::-1], axis=1)[:, ::-1]
    sides = [np.take_along_axis(calls, own, axis=1) for own in (before, after)]
    # A break that every day has, such as lunch, is a time when the lines are closed.
    is_usual = ~is_known.any(axis=0) & ((len(calls) > 1) | (after - before > 2))
    return np.asarray(~is_known & (np.minimum(*sides) >= SURELY_SOME) & ~is_usual)


def moment_of(report: IntervalReport, day: int, interval: int) -> str:
    """A cell of the report, as a message names it."""
    clock = clock_text(report.offset + interval * report.every)
    if report.calendar == "dates":
        return f"{clock} on {as_date(report.days[day])}"
    weekday = WEEKDAYS[int(report.weekdays[day])]
    return f"{clock} on {weekday}" if report.calendar == "weekdays" else clock


def clock_text(seconds: float) -> str:
    """Such as 08:30."""
    return f"{seconds % DAY // 3600:02.0f}:{seconds % 3600 // 60:02.0f}"


def _refuse_gaps(report: IntervalReport, name: str, gaps: Flags) -> None:
    for day, interval in np.argwhere(gaps)[:1]:
        raise InputError(
            f"the report has no calls for {f'{name} at ' * bool(name)}"
            f"{moment_of(report, day, interval)}, between intervals that are busy. "
            "Add that row, with 0 if the lines are closed then."
        )


def _as_it_stands(report: IntervalReport, name: str, day_of: Floats) -> ExpectedCalls:
    calls = report.queues[name].calls
    _refuse_gaps(report, name, _holes(calls))
    expected = np.zeros((int(day_of[-1]) + 1, calls.shape[1]))
    expected[day_of.astype(np.intp)] = np.nan_to_num(calls)
    return ExpectedCalls(expected, np.nan_to_num(calls) > 0)


def _gaps(calls: Floats, weekdays: Floats) -> Flags:
    """The cells with no row that can't have been empty, as when an export starts at noon.

    Saturday may close early, so a day is set beside the others of its weekday.
    """
    counts, is_absent = np.nan_to_num(calls), np.isnan(calls)
    is_open, gaps = counts.sum(axis=1) > 0, _holes(calls)
    ends = np.flatnonzero(is_open)[[0, -1]]
    for day in np.flatnonzero(is_open & is_absent.any(axis=1)):
        others = is_open & (np.arange(len(calls)) != day)
        alike = others & (weekdays == weekdays[day])
        peers = alike if alike.any() else others & (weekdays < 5) & (weekdays[day] < 5)
        if not peers.any() or (day not in ends and not alike.any()):
            continue
        usual = np.median(counts[peers], axis=0)
        level = counts[day].sum() / max(usual[~is_absent[day]].sum(), 1.0)
        is_lost = is_absent[day] & (usual * level >= SURELY_SOME)
        gaps[day] = is_lost | (gaps[day] & (usual > 0))
    return gaps


def _from_samples(report: IntervalReport, name: str, notes: list[Note]) -> ExpectedCalls:
    calls = report.queues[name].calls
    weekdays = report.weekdays if report.calendar != "none" else np.zeros(len(calls))
    gaps = _gaps(calls, weekdays)
    is_closed = np.nansum(calls, axis=1, keepdims=True) == 0
    _refuse_gaps(report, name, gaps & (gaps | is_closed).all(axis=0))  # no day shows these
    # A weekday that the report doesn't reach is not planned for.
    unseen = np.setdiff1d(np.arange(7), weekdays) if report.calendar != "none" else np.empty(0)
    counts, watched = (np.pad(own, ((0, len(unseen)), (0, 0))) for own in (calls, 1.0 - gaps))
    counts, codes = np.nan_to_num(counts), np.append(weekdays, unseen).astype(np.intp)
    pattern = _lone_days_apart(fit_days(counts, watched, codes), counts, watched, codes)
    counted = (pattern.open_rows[:, None] & (watched > 0))[: len(calls)]
    if gaps.any():
        first = moment_of(report, *np.argwhere(gaps)[0])
        text = (
            f"The report lacks {gaps.sum():,} of the intervals that are usually busy, first "
            f"{first}. They count as not reported, and not as empty."
        )
        notes.append(Note(text, "method", name or None))
    return ExpectedCalls(pattern.expected, counted, pattern)


def _lone_days_apart(
    found: DayPattern, counts: Floats, watched: Floats, codes: Codes
) -> DayPattern:
    """One quiet Saturday can't show that Saturdays are quiet, but that is far the likeliest.

    So it is with a busy Monday, if there is only one week. A plan for the average of its days
    would fail on every such Monday.
    """
    seen = np.bincount(codes[found.open_rows], minlength=7)
    week, shapes = (
        list(own or np.where(seen, 0, CLOSED).tolist()) for own in (found.week, found.shapes)
    )
    is_one_week = seen.max() == 1
    suspects = range(7) if is_one_week else WEEKEND
    lone = [day for day in suspects if seen[day] == 1 and week.count(week[day]) > 1]
    if found.busyness is None or not lone or seen.sum() < 3:
        return found
    for day in lone:
        week[day] = max(week) + 1
    busyness = None if is_one_week else found.busyness
    form = FittedPeriod(None, None, 0.0, [], 0.0, 0.0, week, shapes, busyness)
    apart = fit_days(counts, watched, codes, form)
    is_plain = apart.busyness is None or apart.busyness.sd < LEAST_BUSYNESS
    return replace(apart, busyness=None) if is_plain else apart


def days_in_words(report: IntervalReport, days: ModelDays) -> Iterator[str]:
    """Which days the model has, and how they vary."""
    counted = np.any([own.counted.any(axis=1) for own in days.demands.values()], axis=0)
    count, weekdays = int(counted.sum()), np.unique(report.weekdays[counted]).astype(int).tolist()
    if report.is_forecast:
        first = as_date(report.days[counted][0])
        start = f", from {first:%A} {first}" * (report.calendar == "dates")
        whole = "Its one day is" if count == 1 else f"Its {count:,} days are"
        yield f"{whole} planned as forecast{start}, with calls arriving at random."
        return
    names = listing(WEEKDAYS[day][:3] for day in weekdays)
    if days.first_day is not None:
        yield f"The weekdays differ, so the model is a usual week ({names}), from {count:,} days."
    elif count > 1:
        alike = f" ({names}), whose weekdays don't clearly differ" * (report.calendar != "none")
        yield f"The model is a usual day, from {count:,} days{alike * (len(weekdays) > 1)}."
    else:
        yield "The model is the report's one day, with calls arriving at random."
    if count == len(weekdays) > 1 and days.first_day is not None:
        yield (
            "Each weekday is as busy as it was that once. One week can't tell a busy weekday from "
            "a day that was busy by chance, so export several if you can."
        )
    for name, own in days.demands.items():
        assert own.pattern is not None
        sds = own.pattern.busyness.sd if own.pattern.busyness else 0.0, own.pattern.interval_sd
        ways = [
            f"{sd:.0%} from {way} to {way}"
            for way, sd in zip(("day", "interval"), sds, strict=True)
            if sd
        ]
        if ways:
            of = f" at {name}" * bool(name)
            yield (
                f"Calls{of} vary by more than chance alone: by about {listing(ways)}. The model's "
                "calls vary as much."
            )


def volume_error(demand: ExpectedCalls) -> float:
    """The relative half-width of the calls in a typical interval, from how few days there are."""
    pattern = demand.pattern
    assert pattern is not None
    typical = float(np.average(demand.expected, weights=demand.expected))
    day_sd = pattern.busyness.sd if pattern.busyness else 0.0
    count = demand.counted.any(axis=1).sum()
    kinds, shapes = (
        len(set(own) - {CLOSED}) if own else 1 for own in (pattern.week, pattern.shapes)
    )
    return 2 * math.sqrt(
        (day_sd**2 * kinds + (1 / typical + pattern.interval_sd**2) * shapes) / count
    )
