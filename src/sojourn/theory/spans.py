"""What a timetable holds between two times."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Iterator
from itertools import count

from sojourn.model.timetable import Timetable


def steps_from(timetable: Timetable, start: float) -> Iterator[tuple[float, float, float]]:
    """Each step's start, end and value, from `start` on. One that doesn't repeat has a last step with no end."""
    period = timetable.period
    ends = (*timetable.starts[1:], period or math.inf)
    for offset in (lap * period for lap in count(int(start // period))) if period else [0.0]:
        for index in range(max(bisect_right(timetable.starts, start - offset) - 1, 0), len(ends)):
            yield max(offset + timetable.starts[index], start), offset + ends[index], timetable.values[index]


def area(amount: float | Timetable, start: float, end: float) -> float:
    """Server time, or the arrivals expected."""
    if not isinstance(amount, Timetable):
        return amount * (end - start)
    total = 0.0
    if amount.period and (laps := (end - start) // amount.period):
        total, end = laps * amount.period * amount.long_run_mean, end - laps * amount.period
    for first, last, value in steps_from(amount, start):
        if first >= end:
            break
        total += value * (min(last, end) - first)
    return total


def time_to_reach(rate: Timetable, start: float, jobs: float) -> float:
    """When so many arrivals are expected to have come."""
    if rate.period and rate.long_run_mean and (laps := math.ceil(jobs / (rate.period * rate.long_run_mean)) - 1) > 0:
        start, jobs = start + laps * rate.period, jobs - laps * rate.period * rate.long_run_mean
    for first, last, value in steps_from(rate, start) if rate.most else ():
        if value and value * (last - first) >= jobs:
            return first + jobs / value
        jobs -= value and value * (last - first)
    return math.inf


def looped(timetable: Timetable, start: float, end: float) -> Timetable:
    """What it holds between the two times, over and over."""
    if timetable.period and end - start > timetable.period:
        whole = timetable.long_run_mean
        return timetable.times(area(timetable, start, end) / (end - start) / whole) if whole else timetable
    starts, values = [], []
    for first, _, value in steps_from(timetable, start):
        if first >= end:
            break
        starts.append(first - start)
        values.append(value)
    return Timetable(tuple(values), tuple(starts), end - start)
