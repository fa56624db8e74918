"""Keeps a timetable from rising and falling faster than people could come and go.

A server who goes off duty first finishes the job in hand. Where jobs are long beside the intervals,
the fewest hours come from sending everybody off as soon as they have started one, and calling them
back as it ends.
"""

from __future__ import annotations

import math

import numpy as np
from scipy import sparse

from sojourn.model.planning.plan import StationPlan
from sojourn.model.planning.validation import Plan
from sojourn.statistics.measuring.address import Address
from sojourn.studies.staff.timetables.day import Day, Servers
from sojourn.studies.staff.timetables.evaluation import Evaluation
from sojourn.studies.staff.timetables.resource import Resource

JOBS_APART = 2  # the first job's length after a fall is overtime, so a shorter break is hardly one
NEARLY = 0.1  # of an interval: so that the noise in a measured length doesn't decide


def shortest_spell(resource: Resource, day: Day, plan: Plan, survey: Evaluation) -> int:
    """The fewest intervals between a rise and a fall. `survey` had servers to spare."""
    work = jobs = 0.0
    for station in plan.parts.stations:
        if _causes_overtime(station, resource):
            arrivals, stay, wait = (
                survey.values(Address(station.name, metric), day.count)
                for metric in ("arrivals", "response", "wait")
            )
            work += float(arrivals @ (stay - wait))
            jobs += float(arrivals.sum())
    if not jobs:
        return 1
    intervals = math.ceil(JOBS_APART * work / jobs / day.every - NEARLY)
    return min(max(intervals, 1), day.count)


def _causes_overtime(station: StationPlan, resource: Resource) -> bool:
    finishes = station.shift_end == "finish" and station.discipline.rule != "ps"
    if resource.station is not None:
        return finishes and station.name == resource.station
    return any(
        resource.name in dict(visit.needs if finishes else visit.acquire)
        for visit in station.visits.values()
    )


def steadied(servers: Servers, spell: int, repeats: bool) -> Servers:
    """One team's timetable, raised until every peak and trough lasts a spell."""
    servers, count = servers.copy(), len(servers)
    while spell > 1:
        edges = [at for at in range(not repeats, count) if servers[at] != servers[at - 1]]
        ends = [*edges[1:], edges[0] + count] if repeats and edges else edges[1:]
        for first, end in zip(edges, ends, strict=False):
            before, level, after = servers[[first - 1, first, end % count]]
            if end - first >= spell or (before < level) != (after < level):
                continue
            if level < before:
                servers[np.arange(first, end) % count] = min(before, after)
            else:
                servers[first - 1 if before >= after else end % count] = level
            break
        else:
            break
    return servers


def _picking(columns: Servers, width: int) -> sparse.csr_array:
    """A row for each of these columns, with a 1 there."""
    return sparse.csr_array(
        (np.ones(len(columns)), (np.arange(len(columns)), columns)), shape=(len(columns), width)
    )


def turning_limits(
    day: Day, spell: int, servers: Servers, reach: int
) -> tuple[sparse.csr_array, sparse.csr_array, Servers]:
    """Rows of `on_servers @ servers + on_flags @ flags <= bounds`, for an integer program.

    Each interval has a flag. A rise needs those of the next spell to be 1, and a fall needs them
    to be 0. The rows allow any steady timetable within `reach` of these `servers`.
    """
    count = day.count
    earlier = np.arange(count) - 1
    earlier[0] = count - 1 if day.period else 0
    edges, later = np.divmod(np.arange(count * spell), spell)
    flags = (edges + later) % count if day.period else np.minimum(edges + later, count - 1)
    step = _picking(edges, count) - _picking(earlier[edges], count)
    rise, fall = ((sign * step @ servers + 2 * reach).clip(0) for sign in (1, -1))
    on_flags = sparse.diags_array(np.append(-rise, fall), dtype=float) @ _picking(
        np.tile(flags, 2), count
    )
    return sparse.vstack([step, -step], format="csr"), on_flags, np.append(0 * rise, fall)
