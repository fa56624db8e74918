"""The groups of keys that stand inside a station or a class. Each key is declared here, once."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from sojourn.errors import InputError
from sojourn.model import value_kinds
from sojourn.model.declarations import ValueKind, key
from sojourn.model.keys import (
    Amount,
    AmountByCount,
    Keys,
    Name,
    Names,
    Rule,
    Targets,
)
from sojourn.model.keys import WeightedNames as Weighted
from sojourn.model.traits import Theory, Trait

Resumption = Literal["resume", "restart", "resample"]

_DIVERTED = "jobs that overflow or try again"


def empty_as_no_keys(value: object) -> object:
    """In the file, a name with nothing after its colon has no keys."""
    if isinstance(value, Mapping):
        return {name: {} if entry is None else entry for name, entry in value.items()}
    return value


def _holding(units: Any) -> Trait:
    return Trait.HOLDS if units else Trait.NOTHING


def _balking(chances: Any) -> Trait:
    if any(0 < chance < 1 for _, chance in chances):
        return Trait.BALKS | Trait.VARIES
    return Trait.BALKS if chances else Trait.NOTHING


class Onward(Keys):
    """The keys that say what becomes of a job that leaves a node."""

    to: Targets | None = key(
        "Where jobs go next: a name, exit, {name: probability}, or a list for choose.",
        value_kinds.ROUTING,
        does=Trait.MOVES_JOBS,
        theory=Theory.EXACT,
        label="Send jobs to",
    )
    choose: Rule | None = key(
        "How to pick from a list or among copies: random, round_robin, shortest_queue, "
        "shortest_queue(of=2), first_with_room, or all to fork.",
        value_kinds.CHOICE,
        does=Trait.MOVES_JOBS,
        theory=Theory.EXACT,
        label="How to choose",
    )
    becomes: Weighted | None = key(
        "The class that a job takes on leaving: a class, or {class: probability}.",
        value_kinds.CLASS_CHANCES,
        does=Trait.MOVES_JOBS,
        theory=Theory.EXACT,
        label="Change class to",
    )


class Visit(Onward):
    """The keys that a class, or one step of its route, may override at a station."""

    service: Amount | None = key(
        "How long serving one job takes, such as 5 min or exponential(mean=90s).",
        value_kinds.SERVICE_TIME,
        does=Trait.SETS_PACE,
        theory=Theory.EXACT,
        label="Service time",
    )
    patience: Amount | None = key(
        "A job whose service has not begun after this long abandons.",
        value_kinds.RANDOM_TIME,
        does=Trait.ABANDONS,
        theory=Theory.EXACT,
    )
    balk: AmountByCount | None = key(
        "{n: p}: an arrival that finds n or more jobs waiting leaves with probability p.",
        value_kinds.CHANCES_BY_COUNT,
        does=_balking,
        theory=Theory.EXACT,
        label="Refusing to queue",
        example="{5: 0.5, 10: 1}",
    )
    capacity: Amount | None = key(
        "The most jobs at the station, waiting plus in service.",
        value_kinds.count(infinite=True),
        does=lambda jobs: Trait.DROPS if jobs < math.inf else Trait.NOTHING,
        theory=Theory.EXACT,
    )
    priority: Amount | None = key(
        "Overrides the class's priority here. One value for all makes classes equal.",
        value_kinds.RANK,
        does=Trait.REORDERS,
        theory=Theory.EXACT,
    )
    target_wait: Amount | None = key(
        "The wait that service_level is measured against.", value_kinds.LENGTH, does=Trait.NOTHING
    )
    target_response: Amount | None = key(
        "The response that on_time_fraction is measured against.",
        value_kinds.LENGTH,
        does=Trait.NOTHING,
    )
    uses: Weighted | None = key(
        "Pool units held during service: a pool, or {pool: units}.",
        value_kinds.UNITS,
        does=_holding,
        theory=Theory.LOADS,
        label="Shared resources",
    )
    acquire: Weighted | None = key(
        "Pool units taken at the start of service and kept until a release.",
        value_kinds.UNITS,
        does=_holding,
        theory=Theory.LOADS,
    )
    release: Weighted | None = key(
        "Acquired units given back on leaving: a pool, or {pool: units}.",
        value_kinds.UNITS_OR_ALL,
        does=Trait.SETS_PACE,
        theory=Theory.LOADS,
    )
    on_drop: Targets | None = key(
        "Where a job goes when the station is full. Default: it is lost.",
        value_kinds.diversion(Trait.DROPS),
        does=Trait.MOVES_JOBS,
        theory=Theory.LOADS,
        called=_DIVERTED,
        label="If full, send to",
    )
    on_abandon: Targets | None = key(
        "Where a job goes when it abandons or balks. Default: it is lost.",
        value_kinds.diversion(Trait.GIVES_UP),
        does=Trait.MOVES_JOBS,
        theory=Theory.LOADS,
        called=_DIVERTED,
        label="If they give up, send to",
    )


class Step(Visit):
    """One step of a class's route."""

    at: Name = key(
        "The station.", value_kinds.STATION, does=Trait.MOVES_JOBS, theory=Theory.EXACT, default=...
    )
    probability: Amount | None = key(
        "The chance that a job takes this step. Default: 1.",
        value_kinds.PROBABILITY,
        does=Trait.MOVES_JOBS,
        theory=Theory.EXACT,
    )


def _steps(route: object) -> object:
    if not isinstance(route, list | tuple):
        raise InputError("a route is a list of stations, such as [Triage, Doctor].")
    return [step if isinstance(step, Mapping | Step) else {"at": step} for step in route]


class JobClass(Keys):
    """A kind of job."""

    priority: Amount | None = key(
        "Smaller goes first. Default: 0.",
        value_kinds.RANK,
        does=Trait.REORDERS,
        theory=Theory.EXACT,
    )
    target_response: Amount | None = key(
        "The time from source to exit that on_time_fraction is measured against.",
        value_kinds.LENGTH,
        does=Trait.NOTHING,
    )
    route: Annotated[list[Step], BeforeValidator(_steps, list[str | Step])] | None = key(
        "The stations to visit.",
        ValueKind(None, names="node", group=Step, has_many=True),
        does=Trait.MOVES_JOBS,
        theory=Theory.EXACT,
        example="[Triage, Doctor]",
    )
    reference: Name | None = key(
        "For a closed class, the station whose departures end a cycle.",
        value_kinds.STATION,
        does=Trait.MOVES_JOBS,
        theory=Theory.EXACT,
    )


class Server(Keys):
    """A named server, or a team of identical ones."""

    count: Amount | None = key(
        "How many: a number or a timetable. Default: 1.",
        value_kinds.LEVEL,
        does=Trait.SETS_PACE,
        theory=Theory.EXACT,
    )
    service: Amount | None = key(
        "This server's own service time.",
        value_kinds.SERVICE_TIME,
        does=Trait.SETS_PACE,
        theory=Theory.EXACT,
        label="Service time",
    )
    classes: Names | None = key(
        "The classes that it can serve. Default: all.",
        value_kinds.CLASS_SET,
        does=Trait.REORDERS,
        theory=Theory.EXACT,
    )


class Breakdown(Keys):
    """How each server of a station fails and is repaired."""

    uptime: Amount = key(
        "How long a server works between failures.",
        value_kinds.RANDOM_TIME,
        does=Trait.TAKES_SERVERS,
        theory=Theory.LOADS,
        default=...,
    )
    repair: Amount = key(
        "How long a repair takes.",
        value_kinds.RANDOM_TIME,
        does=Trait.TAKES_SERVERS,
        theory=Theory.LOADS,
        default=...,
    )
    clock: Literal["always", "busy"] = key(
        "Whether uptime runs all the time, or only while serving.",
        does=Trait.TAKES_SERVERS,
        theory=Theory.LOADS,
        default="always",
    )
    job: Resumption = key(
        "What becomes of the work done on the job in service.",
        does=Trait.SETS_PACE,
        theory=Theory.LOADS,
        default="resume",
    )


class Batch(Keys):
    """How many jobs one server takes together."""

    min: Amount | None = key(
        "A server waits for this many jobs. Default: 1.",
        value_kinds.count(least=1),
        does=Trait.HOLDS,
        theory=Theory.LOADS,
    )
    max: Amount | None = key(
        "A server takes at most this many. Default: min.",
        value_kinds.count(least=1),
        does=Trait.SETS_PACE,
        theory=Theory.LOADS,
    )
