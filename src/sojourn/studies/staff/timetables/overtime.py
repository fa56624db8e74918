"""The time that people work beyond their timetable. Amounts are in server-intervals, for one copy of the station."""

from __future__ import annotations

import numpy as np

from sojourn.model.distributions.base import Floats
from sojourn.studies.staff.timetables.day import Day
from sojourn.studies.staff.timetables.judging import Figures, Servers


def after_falls(day: Day, scheduled: Servers | Floats, figures: Figures) -> Floats:
    """By interval. Servers who finish a job after the timetable has fallen are present, but not scheduled."""
    present = figures.values(f"{day.team.name}.servers", day.count) / day.copies
    lengths = (np.array(day.ends) - day.starts) / day.every
    extra: Floats = (present - scheduled).round(9).clip(0) * lengths
    return extra


def after_closing(day: Day, figures: Figures) -> Floats:
    """For each interval after the last that is staffed. People go home as they run out of work, so only work counts."""
    name = day.team.name
    count = len(figures.series.get(f"{name}.servers", ()))
    busy = (
        figures.values(f"{name}.servers", count)
        * figures.values(f"{name}.utilization", count)
        / day.copies
    )
    lengths = ((day.horizon.end - day.start) / day.every - np.arange(count)).clip(0, 1)
    late: Floats = (busy * lengths)[day.count :]
    return late


def overtime(day: Day, scheduled: Servers | Floats, figures: Figures) -> Floats:
    """Both kinds by interval, with the work after closing put down to the last."""
    extra = after_falls(day, scheduled, figures)
    extra[-1] += after_closing(day, figures).sum()
    return extra
