"""Refuses sizes, pools and classes that make no sense in the model as a whole."""

from __future__ import annotations

import math

from sojourn import limits
from sojourn.errors import InputError, KeyPath, listing, plain, under
from sojourn.model.planning.plan import NO_CLASS, Parts
from sojourn.model.planning.rules import LevelRule
from sojourn.model.planning.station_parts import Units
from sojourn.model.timetable import Timetable, check_timetable_steps, most
from sojourn.vocabulary import Sentence


def check_sizes(parts: Parts, max_jobs: int) -> None:
    """Refuses a model past the stated limits, naming the station that takes it over."""
    nodes = kinds = servers = steps = jobs = 0.0
    for station in parts.stations:
        copies = station.copies or 1
        nodes += copies
        kinds += copies * len(station.visits)
        # The servers that a rule asks for are counted as the run makes them.
        counts = [1.0 if isinstance(own.count, LevelRule) else own.count for own in station.teams]
        servers += copies * sum(1 if count == math.inf else max(most(count), 1) for count in counts)
        levels = [*counts, station.slots and station.slots.count]
        steps += copies * sum(len(level.values) for level in levels if isinstance(level, Timetable))
        jobs += copies * sum(station.initial.values())
        if nodes > limits.NODES or kinds > limits.VISIT_KINDS:
            pairs = f"{limits.VISIT_KINDS:,} pairs of a station and a class or a route's step"
            cause = f"a model can have at most {limits.NODES:,} stations, and {pairs}."
            raise InputError(cause, (*station.path, "copies") if station.copies else station.path)
        with under(*station.path, "servers"):
            check_timetable_steps(steps)
        if servers > limits.SERVERS:
            cause = Sentence(
                "a model can have at most {:,} servers. For no limit, write inf.", limits.SERVERS
            )
            raise InputError(cause, (*station.path, "servers"))
        if jobs > max_jobs:
            cause = Sentence(
                "at most {:,} jobs may be alive at once. Start with fewer, or raise run.max_jobs.",
                max_jobs,
            )
            raise InputError(cause, (*station.path, "initial"))


def check_pools(parts: Parts) -> None:
    """Refuses a need that no pool could meet, and a release of what is never acquired."""
    visits = [(station, visit) for station in parts.stations for visit in station.visits.values()]
    acquired = {pool for _, own in visits for pool in (*dict(own.acquire), *own.acquire_one_of)}
    for station, visit in visits:
        _require_units(parts, Sentence("a job"), visit.needs, station.path)
        for pool in (*dict(visit.release), *visit.release_one_of):
            if pool not in acquired:
                raise InputError(
                    f"no station acquires {pool}, so there is nothing to release.",
                    (*station.path, "release"),
                )
    for stop in (stop for station in parts.stations for stop in station.breakdowns):
        _require_units(parts, "a repair", stop.uses, (*stop.path, "uses"))


def _require_units(parts: Parts, who: str, needs: Units, path: KeyPath) -> None:
    for pool in dict(needs):
        needed = sum(units for name, units in needs if name == pool)
        if needed > most(parts.pools[pool]):
            raise InputError(
                who + f" needs {plain(needed)} units of {pool}, which never has more than "
                f"{plain(most(parts.pools[pool]))}. Enlarge the pool.",
                path,
            )


def check_classes(parts: Parts) -> None:
    """Refuses a closed class that a source sends, and initial jobs that are off their route."""
    for source in parts.sources:
        for name in (name for name in source.classes.names if parts.classes[name].reference):
            cause = (
                f"reference is for closed classes, but {source.name} sends {name}. Remove one or "
                "the other."
            )
            raise InputError(cause, ("classes", name, "reference"))
    for station in parts.stations:
        for name in station.initial:
            route = parts.classes[name].first_steps
            if name != NO_CLASS and route and station.name not in route:
                cause = Sentence(
                    "{} is not on the route of {}. Start these jobs at {}.",
                    station.name,
                    name,
                    listing(route, "or"),
                )
                raise InputError(cause, (*station.path, "initial", name))
