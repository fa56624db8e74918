"""Combinations of keys that have no sensible meaning. The reference lists the same ones."""

from __future__ import annotations

import math

from sojourn import limits
from sojourn.errors import InputError, listing, plain, under
from sojourn.model.planning.given import GivenKey
from sojourn.model.planning.plan import NO_CLASS, Parts, StationPlan
from sojourn.model.planning.rules import LevelRule
from sojourn.model.timetable import Timetable, check_timetable_steps, most


def check_station(station: StationPlan) -> None:
    """Refuses keys that contradict each other, or that leave no job able to start."""

    def refusal(key: str, cause: str) -> InputError:
        return InputError(cause, (*station.path, key))

    rule, teams = station.discipline.rule, station.teams
    if station.most_servers == 0:
        raise refusal(
            "servers", "there is never a server, so no job could start. Give it at least 1."
        )
    fixed = sum(
        team.count for team in teams if isinstance(team.count, float) and team.count < math.inf
    )
    if station.capacity < max(fixed, 1):
        raise refusal(
            "capacity",
            f"it is {plain(station.capacity)}, but capacity counts the jobs in service too. "
            f"Raise it to at least {plain(max(fixed, 1))}, or have fewer servers.",
        )
    room = max(visit.capacity for visit in station.visits.values())
    if sum(station.initial.values()) > room:
        raise refusal(
            "initial",
            f"there is room for only {plain(room)} jobs. Start with fewer, or raise capacity.",
        )
    if station.batch and station.batch[0] > room:
        raise refusal(
            "batch", f"a batch of {station.batch[0]} never fits in a capacity of {plain(room)}."
        )
    if station.breakdown and station.breakdown.uptime.distribution.high == 0:
        raise refusal(
            "breakdown", "with an uptime of 0 the server never works. Give it more than 0."
        )
    if station.frees_places and (station.batch or rule == "ps"):
        raise refusal(
            "when_blocked",
            f"free_place can't be combined with {'batch' if station.batch else 'ps'}: it needs a "
            "server for each blocked job. Remove one of them.",
        )
    if rule == "ps":
        for given in (given for given in station.every_key() if not given.suits_ps):
            raise refusal("discipline", _not_with_ps(given))
    if station.discipline.needs_length and any(team.service for team in teams):
        raise refusal(
            "discipline",
            f"{rule} can't be combined with servers that have their own service times: a job's "
            "length is not known until it has a server. Give the service time to the station or "
            "the class.",
        )
    if station.batch and (station.preempt or rule == "srpt"):
        raise refusal(
            "batch",
            f"batch can't be combined with {'preempt' if station.preempt else 'srpt'}: the jobs "
            "in one batch have no single rank for a newcomer to beat. Remove one of them.",
        )


def _not_with_ps(given: GivenKey) -> str:
    key = str(given.path[-1])
    feature = {"uses": "pools", "acquire": "pools", "servers": "named servers"}.get(key, key)
    if key in ("priority", "pick"):
        feature = f"a rule for {key}"
    return (
        f"ps can't be combined with {feature}: under processor sharing no job has a server to "
        "itself. Use round_robin(quantum=...) with a small quantum instead."
    )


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
        steps += copies * sum(len(count.values) for count in counts if isinstance(count, Timetable))
        jobs += copies * sum(station.initial.values())
        if nodes > limits.NODES or kinds > limits.VISIT_KINDS:
            pairs = f"{limits.VISIT_KINDS:,} pairs of a station and a class or a route's step"
            cause = f"a model can have at most {limits.NODES:,} stations, and {pairs}."
            raise InputError(cause, (*station.path, "copies") if station.copies else station.path)
        with under(*station.path, "servers"):
            check_timetable_steps(steps)
        if servers > limits.SERVERS:
            cause = f"a model can have at most {limits.SERVERS:,} servers. For no limit, write inf."
            raise InputError(cause, (*station.path, "servers"))
        if jobs > max_jobs:
            cause = (
                f"at most {max_jobs:,} jobs may be alive at once. Start with fewer, or raise "
                "run.max_jobs."
            )
            raise InputError(cause, (*station.path, "initial"))


def check_pools(parts: Parts) -> None:
    """Refuses a need that no pool could meet, and a release of what is never acquired."""
    acquired = {
        pool
        for station in parts.stations
        for visit in station.visits.values()
        for pool, _ in visit.acquire
    }
    for station in parts.stations:
        for visit in station.visits.values():
            used, taken = dict(visit.uses), dict(visit.acquire)
            for pool in used | taken:
                needed = used.get(pool, 0.0) + taken.get(pool, 0.0)
                if needed > most(parts.pools[pool]):
                    raise InputError(
                        f"a job needs {plain(needed)} units of {pool}, which never has more than "
                        f"{plain(most(parts.pools[pool]))}. Enlarge the pool.",
                        station.path,
                    )
            for pool in (pool for pool, _ in visit.release if pool not in acquired):
                raise InputError(
                    f"no station acquires {pool}, so there is nothing to release.",
                    (*station.path, "release"),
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
                cause = (
                    f"{station.name} is not on the route of {name}. Start these jobs at "
                    f"{listing(route, 'or')}."
                )
                raise InputError(cause, (*station.path, "initial", name))
