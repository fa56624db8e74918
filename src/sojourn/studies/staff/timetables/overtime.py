"""The time that people work beyond their timetable.

Amounts are in server-intervals, for one copy of the station.
"""

from __future__ import annotations

import numpy as np

from sojourn.model.distributions.base import Floats
from sojourn.studies.staff.timetables.day import Day, Servers
from sojourn.studies.staff.timetables.evaluation import Evaluation


def after_falls(day: Day, scheduled: Servers | Floats, evaluation: Evaluation) -> Floats:
    """By interval: servers who are finishing a job, and so are present but not scheduled."""
    present = evaluation.values(day.resource.of_servers("servers"), day.count) / day.copies
    extra: Floats = (present - scheduled).round(9).clip(0) * day.lengths
    return extra


def after_closing(day: Day, evaluation: Evaluation) -> Floats:
    """For each interval after the last that is staffed.

    People go home as they run out of work, so only work counts.
    """
    present = evaluation.values(day.resource.of_servers("servers"))
    count = len(present)
    busy = present * evaluation.values(day.resource.of_servers("utilization"), count) / day.copies
    lengths = ((day.horizon.end - day.start) / day.every - np.arange(count)).clip(0, 1)
    late: Floats = (busy * lengths)[day.count :]
    return late


def by_interval(day: Day, scheduled: Servers | Floats, evaluation: Evaluation) -> Floats:
    """Both kinds by interval, with the work after closing put down to the last."""
    extra = after_falls(day, scheduled, evaluation)
    extra[-1] += after_closing(day, evaluation).sum()
    return extra
