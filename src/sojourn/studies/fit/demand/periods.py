"""Cuts a log's time into intervals: those of an average day, or of one whole stretch."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass

import numpy as np

from sojourn import limits
from sojourn.errors import InputError, plain, shorten
from sojourn.formats.logs import filters
from sojourn.formats.logs.choices import Choices
from sojourn.formats.logs.labels import Codes
from sojourn.formats.logs.log import Log
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.options import SECONDS_IN
from sojourn.io.tables.times import DAY
from sojourn.io.units import DURATION, NUMBER, milliseconds_in
from sojourn.notes import Note
from sojourn.studies.fit.demand.record import FittedPeriod

USUAL_INTERVALS = 16  # at most, in a stretch too short for hours
FEWEST_PER_INTERVAL = 5
SPARSE_BELOW = 10  # arrivals a day. A day with none is then luck, and not a closed day
UNLIKE_DAYS = 2.0
_CLOCK_STEPS = 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600


@dataclass(frozen=True)
class Grid:
    """Maps the log's times to the intervals of the model's period."""

    period: FittedPeriod
    origin: float  # the log's time at the model's time 0
    edges: Floats  # one row for each day: where its intervals meet, cut to the time that was logged
    day: float | None  # the length of a day, if the intervals repeat

    @property
    def size(self) -> int:
        """The number of intervals."""
        return len(self.period.labels)

    @property
    def exposure(self) -> Floats:
        """How long the log watched each interval."""
        return self.totals(self.edges)

    @property
    def periods(self) -> float:
        """How many times the log covers the model's period."""
        return 1.0 if self.day is None else float(self.exposure.sum() / self.day)

    def totals(self, cumulative: Floats) -> Floats:
        """From a running total at each edge, the amount in each interval."""
        return np.asarray(np.diff(cumulative, axis=1).sum(axis=0))

    def interval_of(self, times: Floats) -> Codes:
        """The index of each time's interval. The same hour of any day has the same one."""
        index = np.floor((times - self.origin) / self.period.every + 1e-9).astype(np.intp)
        return index.clip(0, self.size - 1) if self.day is None else index % self.size

    def count(self, times: Floats, weights: Floats | None = None) -> Floats:
        """How many of the times fall in each interval, or the sum of their weights."""
        return np.bincount(self.interval_of(times), weights, self.size).astype(np.float64)


def make_grid(log: Log, choices: Choices, notes: list[Note]) -> Grid:
    """An average day if the log spans more than one, and otherwise one stretch."""
    times = log.visits.arrival[log.visits.is_entry]
    if len(times) < 2 or times[0] == times[-1]:
        cure = ""
        if len(log.visits) > len(times):
            cure = f" If the jobs go round and round, give {choices.spell('case', 'none')}."
        raise InputError(
            "a rate needs jobs that first arrive at two or more different times, and the log has "
            f"none.{cure}"
        )
    every = None if choices.every is None else _interval(choices, log.unit)
    day = None if log.unit is None else DAY / SECONDS_IN[log.unit]
    if day is not None and times[-1] - times[0] > day:
        return _average_day(times, day, every or day / 24, log, choices, notes)
    return _one_stretch(times, every or _usual_interval(times, day), day, choices)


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


def _usual_interval(times: Floats, day: float | None) -> float:
    least = (times[-1] - times[0]) / np.clip(len(times) / FEWEST_PER_INTERVAL, 1, USUAL_INTERVALS)
    if day is not None and least >= day / DAY:
        long_enough = (step for step in _CLOCK_STEPS if step * day / DAY >= least)
        return next(long_enough, _CLOCK_STEPS[-1]) * day / DAY
    power = 10.0 ** math.floor(math.log10(least))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= least)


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
    return Grid(period, origin, edges.clip(opens, closes)[None, :], None)


def _average_day(
    times: Floats, day: float, every: float, log: Log, choices: Choices, notes: list[Note]
) -> Grid:
    _require_few(count := round(day / every), choices)
    if not math.isclose(count * every, day):
        raise InputError(
            f"{choices.spell('every')} must divide a day evenly, as 15min, 30min or 2h do."
        )
    days, volumes = np.unique(times // day, return_counts=True)
    if days[-1] - days[0] > limits.LOG_DAYS:
        raise InputError(
            f"the log spans more than the limit of {limits.LOG_DAYS:,} days. "
            "Check its times and their unit."
        )
    calendar = np.arange(days[0], days[-1] + 1)
    if log.first_day is not None and choices.days:
        calendar = calendar[filters.on_days(calendar + log.first_day, choices)]
    if volumes.mean() < SPARSE_BELOW:
        days = calendar
    elif closed := len(calendar) - len(days):
        notes.append(
            Note(
                "Days with no arrivals are taken as closed, and are not in the average "
                f"({closed:,} of them)."
            )
        )
    opens, closes = _logged_from(times, day), -_logged_from(-times[::-1], day)
    whole = volumes[int(opens > -np.inf) : len(volumes) - int(closes < np.inf)]
    if whole.size and whole.max() > UNLIKE_DAYS * whole.min() + 8 * math.sqrt(whole.mean()):
        cure = ""
        if log.first_day is not None:
            cure = f" To fit days that are alike, choose them with {choices.spell('days')}."
        notes.append(
            Note(
                f"The days have from {whole.min():,} to {whole.max():,} arrivals. "
                f"The model is their average.{cure}"
            )
        )
    starts = every * np.arange(count + 1.0)
    period = FittedPeriod(
        len(days), "00:00", every, _clock_labels(starts[:-1] * DAY / day), 0.0, day
    )
    return Grid(period, 0.0, (days[:, None] * day + starts).clip(opens, closes), day)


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
