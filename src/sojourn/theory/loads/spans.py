"""What a timetable holds between two times."""

from __future__ import annotations

import math

from sojourn.model.timetable import Timetable, area, steps_from


def time_to_reach(rate: Timetable, start: float, jobs: float) -> float:
    """When so many arrivals are expected to have come."""
    if (
        rate.period
        and rate.long_run_mean
        and (laps := math.ceil(jobs / (rate.period * rate.long_run_mean)) - 1) > 0
    ):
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
        if not whole:
            return timetable
        return timetable.times(area(timetable, start, end) / (end - start) / whole)
    starts, values = [], []
    for first, _, value in steps_from(timetable, start):
        if first >= end:
            break
        starts.append(first - start)
        values.append(value)
    return Timetable(tuple(values), tuple(starts), end - start)
