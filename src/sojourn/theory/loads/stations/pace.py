"""How much a station's `speed` lets its servers do."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from sojourn.model.planning.flow import Flow
from sojourn.model.planning.plan import StationPlan
from sojourn.theory.loads.means import Bounds, ratio
from sojourn.theory.rules.foresight import LONG_QUEUE
from sojourn.theory.rules.speeds import (
    fixed_speed,
    follows_own_jobs,
    long_queues,
    speed_between,
    speeds_at,
    working_servers,
)

EVERY_COUNT = 2000  # of jobs, up to which each is tried
DRIFT = 1.01  # a rate that changes by this factor over long queues has no limit, or tends to 0


class Pace(NamedTuple):
    """The time that a unit of work takes."""

    serving: Bounds  # at any moment
    # Of one of all the servers: when the station does most, and when its queue is long. The first
    # bounds what it can ever do, and the second is what it can keep up.
    spread: Bounds

    @property
    def is_boundless(self) -> bool:
        """Whether more jobs make it ever faster, as more servers would."""
        return self.spread.low == 0 and self.spread.high < math.inf


def pace_of(flow: Flow, station: StationPlan) -> Pace:
    """It is 1 for a station without `speed`."""
    if speed := fixed_speed(station):
        return Pace(Bounds.exactly(1 / speed), Bounds.exactly(1 / speed))
    room = station.most_jobs
    speeds = speed_between(station, 1.0, room)
    serving = Bounds.between(ratio(1.0, speeds.most), ratio(1.0, speeds.least))
    # A class with less room than another leaves the number present open.
    is_one_room = len({visit.capacity for visit in station.visits.values()}) == 1
    crowd = min(room if is_one_room else 1.0, LONG_QUEUE)
    if not (_is_prompt(flow, station) and is_one_room):
        slowest = speed_between(station, crowd, room).least
        return Pace(serving, Bounds.between(serving.low, ratio(1.0, slowest)))
    crowds = long_queues() if room == math.inf else np.array([room])
    jobs = np.concatenate(
        [np.arange(1.0, EVERY_COUNT), np.geomspace(1, crowd, EVERY_COUNT), crowds]
    )
    jobs, servers = np.minimum(jobs.round(), room), working_servers(station)
    rates = np.nan_to_num(speeds_at(station, jobs)).clip(0) * np.minimum(jobs / servers, 1.0)
    best, kept_up = float(rates.max()), rates[-crowds.size :]
    early, late = (float(half.min()) for half in (kept_up[:1000], kept_up[-1000:]))
    slowest = 0.0 if early > late * DRIFT else float(kept_up.min())
    fastest = math.inf if late > early * DRIFT else best
    return Pace(serving, Bounds.between(ratio(1.0, fastest), ratio(1.0, slowest)))


def _is_prompt(flow: Flow, station: StationPlan) -> bool:
    """Whether the number of jobs present settles how many are in service, and so the speed."""
    team, *others = station.teams
    visits = station.visits.values()
    return (
        follows_own_jobs(station)
        and isinstance(team.count, float)
        and 0 < working_servers(station) < math.inf
        and not (others or team.skills or station.name in flow.blockable)
        and not (station.batch or station.slots or station.breakdowns or station.unavailable)
        and not any(visit.pools or visit.setup for visit in visits)
    )
