"""When a fixed number of servers is on duty, so that nights don't count as their idle time."""

from __future__ import annotations

import math

import numpy as np

from sojourn.model.keys import EXIT
from sojourn.studies.fit.record import Fit
from sojourn.studies.fit.stations.record import StationFit
from sojourn.studies.fit.stations.structure.search import GIVEN


def duty_hours(station: StationFit, fit: Fit) -> list[float]:
    """1 for each interval in which jobs come. Empty if servers have a timetable, or never leave.

    Where jobs go on from one station to another, some come long after the doors have closed.
    """
    staffing, period = station.staffing, fit.period
    is_fixed = len(staffing.servers) == 1 and staffing.servers[0] < math.inf
    if not (period.days and is_fixed) or staffing.basis == GIVEN or "servers" in station.extra_keys:
        return []
    if any(
        way.keys() - {EXIT} for own in fit.stations.values() for way in own.onward.keys.values()
    ):
        return []
    is_open = np.any([np.array(own.rates) > 0 for own in fit.sources.values()], axis=0)
    return [] if is_open.all() else is_open.astype(float).tolist()
