"""When servers are on duty, so that nights don't count as their idle time."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from sojourn.model.keys import EXIT
from sojourn.studies.fit.record import Fit
from sojourn.studies.fit.stations.record import StationFit
from sojourn.studies.fit.stations.structure.search import GIVEN


def _open_hours(fit: Fit) -> list[bool]:
    """Whether jobs come in each interval. Empty if they always do, or the log has no days.

    Where jobs go on from one station to another, some come long after the doors have closed.
    """
    ways = (way for own in fit.stations.values() for way in own.onward.keys.values())
    if not fit.period.days or any(way.keys() - {EXIT} for way in ways):
        return []
    is_open = np.any([np.array(own.rates) > 0 for own in fit.sources.values()], axis=0)
    return [] if is_open.all() else is_open.tolist()


def duty_hours(station: StationFit, fit: Fit) -> list[float]:
    """1 for each interval in which jobs come. Empty if servers have a timetable, or never leave."""
    staffing = station.staffing
    is_fixed = len(staffing.servers) == 1 and staffing.servers[0] < math.inf
    if not is_fixed or staffing.basis == GIVEN or "servers" in station.extra_keys:
        return []
    return list(map(float, _open_hours(fit)))


def until_closing(servers: Sequence[float], fit: Fit) -> list[float]:
    """A timetable without the interval after each closing that was there to empty the queue."""
    is_open, count = _open_hours(fit), len(servers)
    if len(is_open) != count:
        return list(servers)
    return [
        0.0
        if is_open[at - 1]
        and not (is_open[at] or servers[(at + 1) % count])
        and own <= servers[at - 1]
        else own
        for at, own in enumerate(servers)
    ]


def stays_until_empty(station: StationFit, fit: Fit) -> bool:
    """Whether its servers' hours end with the arrivals, so that the last jobs need overtime."""
    crews = station.staffing.crews
    timetables = [own.servers for own in crews] if crews else [station.staffing.servers]
    is_cut = any(until_closing(own, fit) != list(own) for own in timetables)
    return is_cut or bool(duty_hours(station, fit))
