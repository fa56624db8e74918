"""A station's `speed`, where it is fixed or follows the number of jobs there."""

from __future__ import annotations

import math

import numpy as np

from sojourn.model.distributions.base import Floats
from sojourn.model.expressions.live.readings import NodeField, Scheduled
from sojourn.model.expressions.live.terms import Applied, Folded, Reads, Term
from sojourn.model.expressions.operators import apply_to_arrays
from sojourn.model.planning.plan import StationPlan
from sojourn.theory.rules.extents import Extent, Unknown, extent_of
from sojourn.theory.rules.foresight import LONG_QUEUE, unknown_reading

COUNTS = ("jobs", "in_service", "waiting", "servers", "free")


def fixed_speed(station: StationPlan) -> float | None:
    """None if it may change. It is 1 for a station without the key."""
    if station.speed is None:
        return 1.0
    return station.speed.term.value if isinstance(station.speed.term, Folded) else None


def working_servers(station: StationPlan) -> float:
    """The most servers of one copy that can be at work at once."""
    return min(station.most_servers, station.discipline.limit)


def places_in_service(station: StationPlan) -> float:
    """The most jobs that one copy can serve at once, batches aside."""
    is_shared = station.discipline.rule == "ps"
    return station.discipline.limit if is_shared else station.most_servers


def _own_count(station: StationPlan, leaf: Term) -> str | None:
    if not isinstance(leaf, NodeField) or leaf.job_class or leaf.field not in COUNTS:
        return None
    is_own = leaf.where is Reads.HERE or (leaf.node == station.name and not station.copies)
    return leaf.field if is_own else None


def follows_own_jobs(station: StationPlan, or_timetables: bool = False) -> bool:
    """Whether its speed reads nothing but its own counts of jobs and servers."""
    term = station.speed.term if station.speed else Folded(1.0)
    return term is not None and all(
        leaf.operands
        or isinstance(leaf, Folded)
        or _own_count(station, leaf)
        or (or_timetables and isinstance(leaf, Scheduled))
        for leaf in term.walk()
    )


def _counts(station: StationPlan, jobs: Floats) -> dict[str, Floats]:
    servers, started = station.most_servers, np.minimum(jobs, places_in_service(station))
    free = np.maximum(servers - started, 0.0)
    values = (jobs, started, jobs - started, np.full(jobs.shape, servers), free)
    return dict(zip(COUNTS, values, strict=True))


def speeds_at(station: StationPlan, jobs: Floats) -> Floats:
    """For each number of jobs present, if every job that has a place is in service.

    The speed must follow the station's own jobs. It is NaN where it has no value.
    """
    counts = _counts(station, jobs)

    def values(term: Term) -> Floats | float:
        if isinstance(term, Applied):
            return apply_to_arrays(term.operator, *map(values, term.operands))
        return term.value if isinstance(term, Folded) else counts[_own_count(station, term) or ""]

    term = station.speed.term if station.speed else None
    return np.ones(jobs.size) * (values(term) if term else 1.0)


def long_queues() -> Floats:
    """Numbers of jobs that stand for a queue that has grown for ever, in rising order."""
    runs = np.arange(1000.0)
    return np.concatenate([LONG_QUEUE / 10 + runs, LONG_QUEUE + runs])


def speed_between(station: StationPlan, fewest: float, most: float) -> Extent:
    """With so many jobs present, of which any number may be in service."""
    if station.speed is None or station.speed.term is None:
        return Extent.between(*((0.0, math.inf) if station.speed else (1.0, 1.0)))
    serving = min(most, places_in_service(station) * (station.batch.max if station.batch else 1))
    # Blocked jobs neither wait nor are in service, but they too keep a place in it.
    waiting = max(fewest - serving, 0.0)
    servers = (0.0, station.most_servers)
    spans = [(fewest, most), (1.0, serving), (waiting, most), servers, servers]

    def known(leaf: Term) -> Term:
        count = _own_count(station, leaf)
        return Unknown(*spans[COUNTS.index(count)]) if count else unknown_reading(leaf)

    found = extent_of(station.speed.term.with_leaves(known))
    return Extent.between(max(found.least, 0.0), max(found.most, 0.0))
