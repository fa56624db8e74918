"""Cuts a log's time into intervals: those of an average day or week, or of one whole stretch."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from sojourn import limits
from sojourn.errors import InputError, plain, shorten
from sojourn.formats.logs import filters
from sojourn.formats.logs.choices import Choices
from sojourn.formats.logs.labels import Codes
from sojourn.formats.logs.log import Log
from sojourn.io.tables.dates import EPOCH_WEEKDAY
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.options import SECONDS_IN
from sojourn.io.tables.times import DAY
from sojourn.io.units import DURATION, NUMBER, milliseconds_in
from sojourn.model.clock import SHORT_WEEKDAYS
from sojourn.notes import Note
from sojourn.studies.fit.demand.days import DayPattern, fit_days
from sojourn.studies.fit.demand.intervals import day_interval, stretch_interval
from sojourn.studies.fit.demand.record import CLOSED, FittedCohort, FittedPeriod
from sojourn.studies.fit.demand.rushes import in_a_rush, real_load
from sojourn.studies.fit.demand.variation import tally

LONG_STAYS = 0.05  # the share of visits that end on a later day than their case began
LEFT_OVER = 0.2  # the share of the work that begins after a cohort's last arrival, at least


@dataclass(frozen=True)
class Grid:
    """Maps the log's times to the intervals of the model's period."""

    period: FittedPeriod
    origin: float  # the log's time at the model's time 0
    edges: Floats  # one row for each day: where its intervals meet, cut to the time that was logged
    day: float | None  # the length of a day, if the intervals repeat
    days: Codes  # each row's day, counted from the log's time 0
    weekdays: Codes  # each row's place in the cycle: from Monday in a week, and otherwise 0

    @property
    def size(self) -> int:
        """The number of intervals."""
        return len(self.period.labels)

    @property
    def per_day(self) -> int:
        """The number of intervals in one row."""
        return int(self.edges.shape[1] - 1)

    @property
    def cycle(self) -> float | None:
        """The length of what repeats: a day or a week."""
        return None if self.day is None else self.period.closes

    @property
    def exposure(self) -> Floats:
        """How long the log watched each interval."""
        return self.totals(self.edges)

    @property
    def periods(self) -> float:
        """How many times the log covers the model's period."""
        if self.day is None:
            return 1.0
        is_open = np.array(self.period.week or [0]) != CLOSED
        watched = np.ptp(self.edges[is_open[self.weekdays]], axis=1).sum()
        return float(watched / self.day / is_open.sum())

    def totals(self, cumulative: Floats) -> Floats:
        """From a running total at each edge, the amount in each interval."""
        totals = np.zeros((self.size // self.per_day, self.per_day))
        np.add.at(totals, self.weekdays, np.diff(cumulative, axis=1))
        return totals.ravel()

    def interval_of(self, times: Floats) -> Codes:
        """The index of each time's interval. The same hour of any cycle has the same one."""
        index = np.floor((times - self.origin) / self.period.every + 1e-9).astype(np.intp)
        return index.clip(0, self.size - 1) if self.day is None else index % self.size

    def row_of(self, times: Floats) -> Codes:
        """The row of `edges` that holds each time's day, or -1."""
        if self.day is None:
            return np.zeros(len(times), dtype=np.intp)
        days = np.floor(times / self.day + 1e-12)
        rows = np.searchsorted(self.days, days).clip(max=len(self.days) - 1)
        return np.where(self.days[rows] == days, rows, -1)

    def count(self, times: Floats, weights: Floats | None = None) -> Floats:
        """How many of the times fall in each interval, or the sum of their weights."""
        return np.bincount(self.interval_of(times), weights, self.size).astype(np.float64)

    def table(self, times: Floats) -> Floats:
        """How many of these times, which are in order, fall in each interval of each row."""
        return tally(times, self.edges)

    def pooled(self, amounts: Floats) -> Floats:
        """Each interval's amount, summed over the weekdays that are alike."""
        kinds = np.array(self.period.week or [0])
        return np.asarray((kinds[:, None] == kinds) @ amounts.reshape(len(kinds), -1)).ravel()

    def daily(self) -> Grid:
        """The same rows as an average day."""
        if not self.period.week:
            return self
        labels = [label.rpartition(" ")[2] for label in self.period.labels[: self.per_day]]
        period = replace(
            self.period, labels=labels, closes=self.period.closes / 7, week=None, shapes=None
        )
        return replace(self, period=period, weekdays=np.zeros_like(self.weekdays))


def make_grid(
    log: Log, choices: Choices, notes: list[Note], like: Grid | FittedPeriod | None = None
) -> Grid:
    """An average day or week if the log spans more than a day, and otherwise one stretch.

    A part of a log keeps the intervals and the kinds of day of the whole, which it is `like`.
    """
    times = log.visits.arrival[log.visits.is_entry]
    if len(times) < 2 or times[0] == times[-1]:
        cure = ""
        if len(log.visits) > len(times):
            cure = f" If the jobs go round and round, give {choices.spell('case', 'none')}."
        raise InputError(
            "a rate needs jobs that first arrive at two or more different times, and the log has "
            f"none.{cure}"
        )
    like, day = like.period if isinstance(like, Grid) else like, log.day
    every = None if choices.every is None else _interval(choices, log.unit)
    every = like.every if like else every
    is_brief = day is None or times[-1] - times[0] <= day
    is_cohort = bool(like.cohort) if like else is_brief and drains_later(log)
    # Staff who take days over a cohort keep hours, which one stretch can't show.
    span = _worked_for(log) if is_cohort else times[-1] - times[0]
    if day is not None and (like.days if like else span > day):
        grid = _repeating(times, day, every, log, choices, notes, like)
    else:
        every = every or stretch_interval(
            log, lambda step: _one_stretch(times, step, day, choices).edges
        )
        grid = _one_stretch(times, every, day, choices)
    return as_cohort(grid, log, notes) if is_cohort else grid


def drains_later(log: Log) -> bool:
    """Whether much of the work began only after the last case had come."""
    visits = log.visits
    is_late = np.fmax(visits.start, visits.arrival) > visits.arrival[visits.is_entry][-1]
    return bool(np.nansum(visits.service[is_late]) > LEFT_OVER * np.nansum(visits.service))


def _worked_for(log: Log) -> float:
    return float(np.ptp(np.fmax(log.visits.start, log.visits.arrival)))


def as_cohort(grid: Grid, log: Log, notes: list[Note]) -> Grid:
    """The same intervals, for arrivals that stop as the log's did."""
    period, day = grid.period, grid.day
    opens, is_weekly = period.opens, False
    if day is not None:
        is_weekly = bool(period.week) or _worked_for(log) >= 7 * day
        since_monday = float(grid.edges[0, 0]) - _monday(log) * day
        opens = since_monday % (7 * day if is_weekly else day)
    cohort = FittedCohort(opens, opens + float(grid.exposure.sum()), grid.periods, is_weekly)
    text = (
        "Much of the work was done after the last arrival. So the model's arrivals come once, as "
        "the log's did, and it runs until all have left."
    )
    notes.append(Note(text, "remark"))
    return replace(grid, period=replace(period, cohort=cohort))


def _monday(log: Log) -> int:
    """A Monday before the log's time 0. With no dates, its first day stands for one."""
    if log.first_day is None:
        return int(log.visits.arrival[log.visits.is_entry][0] // (log.day or 1))
    return -int(log.first_day + EPOCH_WEEKDAY) % 7 - 7


def repeating_period(
    pattern: DayPattern, day: float, every: float, has_dates: bool = True
) -> FittedPeriod:
    """The average day or week that has this pattern."""
    labels = _clock_labels(every * np.arange(round(day / every)) * DAY / day)
    if pattern.week:
        names = SHORT_WEEKDAYS if has_dates else [f"day {number}" for number in range(1, 8)]
        labels = [f"{name} {label}" for name in names for label in labels]
    days, closes = int(pattern.open_rows.sum()), day * len(pattern.expected)
    return FittedPeriod(
        days, "00:00", every, labels, 0.0, closes, pattern.week, pattern.shapes, pattern.busyness
    )


def _interval(choices: Choices, unit: str | None) -> float:
    text = str(choices.every).strip()
    if re.fullmatch(NUMBER, text):
        length = float(text)
    elif unit and re.fullmatch(DURATION, written := text.replace("*", "")):
        length = milliseconds_in(written) / (1000 * SECONDS_IN[unit])
    else:
        length = 0.0
    if not 0 < length < math.inf:
        forms = "a length of time, such as 30min or 2h"
        if not unit:
            forms = "a plain number above 0, as the log's times are"
        raise InputError(f"{choices.spell('every')} is '{shorten(text)}', but it must be {forms}.")
    return length


def _require_few(count: float, choices: Choices) -> None:
    if count > limits.LOG_INTERVALS:
        cure = f"Make them longer, with a unit, as in {choices.spell('every', '30min')}."
        raise InputError(
            f"there would be {count:,.0f} intervals, and the limit is {limits.LOG_INTERVALS:,}. "
            f"{cure}"
        )


def _one_stretch(times: Floats, every: float, day: float | None, choices: Choices) -> Grid:
    first, last = float(times[0]), float(times[-1])
    origin = math.floor(first / every + 1e-9) * every
    _require_few(count := math.ceil((last - origin) / every - 1e-9), choices)
    edges = origin + every * np.arange(count + 1.0)
    # A wait of a few gaps for the first arrival is luck. A longer one means that the log began
    # later.
    gap = (last - first) / (len(times) - 1)
    step = 10.0 ** math.floor(math.log10(gap))
    opens = origin if first - origin < 4 * gap else math.floor(first / step) * step
    closes = edges[-1] if edges[-1] - last < 4 * gap else math.ceil(last / step) * step
    if day is None:
        labels = [plain(edge, 12) for edge in edges[:-1]]
    else:
        labels = _clock_labels(edges[:-1] * DAY / day)
    clock = None if day is None or round(origin * DAY / day, 6) % 1 else labels[0][:8]
    period = FittedPeriod(None, clock, every, labels, opens - origin, float(closes - origin))
    row = np.zeros(1, dtype=np.intp)
    return Grid(period, origin, edges.clip(opens, closes)[None, :], None, row, row)


def _repeating(
    times: Floats,
    day: float,
    every: float | None,
    log: Log,
    choices: Choices,
    notes: list[Note],
    like: FittedPeriod | None,
) -> Grid:
    if every is not None:
        _require_few(count := round(day / every), choices)
        if not math.isclose(count * every, day):
            raise InputError(
                f"{choices.spell('every')} must divide a day evenly, as 15min, 30min or 2h do."
            )
    first, last = int(times[0] // day), int(times[-1] // day)
    if last - first > limits.LOG_DAYS and log.calendar is None:
        raise InputError(
            f"the log spans more than the limit of {limits.LOG_DAYS:,} days. "
            "Check its times and their unit."
        )
    span = days = np.arange(first, last + 1)
    if log.calendar is not None:
        days = log.calendar
    elif log.first_day is not None and choices.days:
        days = days[filters.on_days(days.astype(float) + log.first_day, choices)]
    monday = _monday(log)
    opens, closes = _logged_from(times, day), -_logged_from(-times[::-1], day)

    def edges_of(rows: Codes, step: float) -> Floats:
        starts = step * np.arange(round(day / step) + 1.0)
        return np.asarray(rows[:, None] * day + starts).clip(opens, closes)

    usual = times[~in_a_rush(log.visits)[log.visits.is_entry]]
    every = every or day_interval(usual, day, partial(edges_of, days))
    edges = edges_of(days, every)
    overnight = np.floor(log.visits.end / day) > np.floor(log.visits.entered / day)
    has_long_stays = bool(overnight.mean() > LONG_STAYS)
    table, watched = tally(times, edges), np.diff(edges) / every
    load = tally(times[real_load(log.visits)[log.visits.is_entry]], edges)
    pattern = fit_days(table, watched, (days - monday) % 7, like, has_long_stays, load)
    period = repeating_period(pattern, day, every, log.first_day is not None)
    rows = days[pattern.open_rows]
    if pattern.week:
        rows = np.union1d(rows, span[np.array(pattern.week)[(span - monday) % 7] == CLOSED])
    if period.busyness:
        factors = np.ones(len(rows))
        factors[np.isin(rows, days[pattern.open_rows])] = period.busyness.factors
        period = replace(period, busyness=replace(period.busyness, factors=factors.tolist()))
    if closed := len(np.setdiff1d(days, rows)):
        notes.append(
            Note(
                "Days with no arrivals, or only strays, are taken as closed, and are not in the "
                f"average ({closed:,} of them).",
                "remark",
            )
        )
    origin, weekdays = (monday * day, (rows - monday) % 7) if pattern.week else (0.0, rows * 0)
    return Grid(period, origin, edges_of(rows, every), day, rows, weekdays)


def _logged_from(times: Floats, day: float) -> float:
    """The first arrival, if the other days show that the log began during a working day."""
    others = times[times >= (times[0] // day + 1) * day]
    earlier = np.count_nonzero(others % day < times[0] % day)
    is_cut = earlier > 0.05 * len(others) and earlier > 7 * len(np.unique(others // day))
    return float(times[0]) if is_cut else -np.inf


def _clock_labels(seconds: Floats) -> list[str]:
    seconds = np.round(seconds, 3) % DAY
    labels = [
        f"{second // 3600:02.0f}:{second % 3600 // 60:02.0f}:{second % 60:06.3f}"
        for second in seconds
    ]
    return [
        label[: 12 if (seconds % 1).any() else 8 if (seconds % 60).any() else 5] for label in labels
    ]
