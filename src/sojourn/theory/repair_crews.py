"""The machine-repair model: servers that fail on their own, and queue for one crew."""

from __future__ import annotations

import math

import numpy as np

from sojourn.model.distributions.base import Floats
from sojourn.model.planning.flow import Flow
from sojourn.model.planning.plan import StationPlan
from sojourn.model.planning.station_parts import BreakdownPlan
from sojourn.theory.moments import exponential_time, moment
from sojourn.vocabulary import Sentence

MOST_TERMS = 3e7  # machines squared, times stations


def machines(station: StationPlan) -> float:
    """The servers that can stop, in all its copies. They do so off duty too."""
    return station.most_servers * (station.copies or 1)


def crew_stops(flow: Flow, pool: str) -> list[tuple[StationPlan, BreakdownPlan]]:
    """Every kind of stop whose repair may take units of the pool."""
    stations = flow.parts.stations
    return [(own, stop) for own in stations for stop in own.breakdowns if pool in stop.pools]


def only_repairs(flow: Flow, pool: str) -> bool:
    """Whether it has a fixed size, no job takes it, and each repair takes one unit and no more."""
    return (
        isinstance(flow.parts.pools[pool], float)
        and not any(pool in flow.visit(state).pools for state in flow.reachable)
        and all(
            stop.uses == ((pool, 1.0),) and not stop.uses_one_of
            for _, stop in crew_stops(flow, pool)
        )
    )


def repair_per_uptime(stop: BreakdownPlan) -> float | None:
    """The ratio of their means, if both are known and finite."""
    if stop.uptime is None or any(
        own.distribution.is_ordered for own in (stop.uptime, stop.repair)
    ):
        return None
    up, down = (moment(own.distribution, 1) for own in (stop.uptime, stop.repair))
    return down / up if up and down and up + down < math.inf else None


def obstacle(flow: Flow, pool: str, is_always_busy: bool = False) -> str | None:
    """What keeps this crew and its servers from being the machine-repair model, if anything."""
    stops = crew_stops(flow, pool)
    if not only_repairs(flow, pool):
        return Sentence(
            "a crew that changes in size, serves jobs too, or is not taken one unit at a time"
        )
    for station, stop in stops:
        if station.breakdowns[1:] or stop.every or stop.job == "finish":
            return Sentence("planned stops, stops that wait for the job, or several kinds of stop")
        if not all(isinstance(team.count, float) for team in station.teams):
            return Sentence("servers that follow a timetable")
        if repair_per_uptime(stop) is None or (stop.clock == "busy" and not is_always_busy):
            return "an uptime or a repair with no known mean"
    kinds = {(exponential_time(stop.repair), stop.priority) for _, stop in stops}
    if len(kinds) > 1 or not all(mean for mean, _ in kinds):
        return "a crew unless all its repairs have the same exponential time and priority"
    if sum(machines(station) for station, _ in stops) ** 2 * len(stops) > MOST_TERMS:
        return Sentence("so many servers for one crew")
    return None


def shares_up(flow: Flow, pool: str) -> dict[str, float]:
    """By station: the share of the time that a server is in working order.

    There must be no `obstacle`. It is a closed network of product form, so only the uptimes' means
    count. A server is up in the ratio of the normalising constants without it and with it.
    """
    stops, units = crew_stops(flow, pool), flow.parts.pools[pool]
    assert isinstance(units, float)
    ratios = {own.name: math.log(repair_per_uptime(stop) or 1) for own, stop in stops}
    counts = {own.name: int(machines(own)) for own, _ in stops}
    down = np.arange(1.0, sum(counts.values()) + 1)
    orders = np.append(0.0, np.cumsum(np.log(down / np.minimum(down, units))))

    def with_one(ways: Floats, name: str) -> Floats:
        up, down = np.append(ways, -np.inf), np.append(-np.inf, ways + ratios[name])
        return np.asarray(np.logaddexp(up, down))

    found = {}
    for absent in (name for name, count in counts.items() if count):
        ways = np.zeros(1)  # for each number that are down: the sum over which they are
        for name, count in counts.items():
            for _ in range(count - (name == absent)):
                ways = with_one(ways, name)
        whole = np.logaddexp.reduce(with_one(ways, absent) + orders)
        found[absent] = math.exp(np.logaddexp.reduce(ways + orders[:-1]) - whole)
    return found
