"""The time that people work beyond their timetable.

Amounts are in server-intervals, for one copy of the station.
"""

from __future__ import annotations

import numpy as np

from sojourn.model.distributions.base import Floats
from sojourn.studies.staff.timetables.day import Day, Servers
from sojourn.studies.staff.timetables.evaluation import Evaluation


def unscheduled(day: Day, scheduled: Servers | Floats, evaluation: Evaluation) -> Floats:
    """By team and interval: those who are finishing a job, or who stay after a closing."""
    present = _of_teams(day, evaluation, "servers", day.count) / np.c_[list(day.copies)]
    extra: Floats = (present - scheduled).round(9).clip(0) * day.lengths
    return extra


def after_closing(day: Day, evaluation: Evaluation) -> Floats:
    """By team, for each interval after the last that is staffed.

    People go home as they run out of work. Where the model keeps them to its end, only work counts.
    """
    count = len(evaluation.values(day.teams[0].resource.of_servers("servers")))
    present, share = (_of_teams(day, evaluation, own, count) for own in ("servers", "utilization"))
    share[list(day.sent_home)] = 1.0
    lengths = ((day.horizon.end - day.start) / day.every - np.arange(count)).clip(0, 1)
    late: Floats = (present * share * lengths / np.c_[list(day.copies)])[:, day.count :]
    return late


def by_interval(day: Day, scheduled: Servers | Floats, evaluation: Evaluation) -> Floats:
    """Every kind by team and interval, with the work after the day's end put down to the last."""
    extra = unscheduled(day, scheduled, evaluation)
    extra[:, -1] += after_closing(day, evaluation).sum(axis=1)
    return extra


def _of_teams(day: Day, evaluation: Evaluation, metric: str, count: int) -> Floats:
    addresses = (team.resource.of_servers(metric) for team in day.teams)
    return np.array([evaluation.values(address, count) for address in addresses])
