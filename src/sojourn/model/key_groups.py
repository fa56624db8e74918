"""The keys that say how a node treats a job, which a class or a step of its route may override."""

from __future__ import annotations

import math
import operator
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, PlainValidator

from sojourn.errors import InputError, under
from sojourn.model import keys
from sojourn.model.declarations import ValueKind, key
from sojourn.model.keys import (
    Amount,
    AmountByCount,
    AmountByName,
    Condition,
    Keys,
    Name,
    Policy,
    Targets,
    Written,
)
from sojourn.model.keys import WeightedNames as Weighted
from sojourn.model.kinds import pool_kinds, rule_kinds, value_kinds
from sojourn.model.kinds.pool_kinds import PoolNames
from sojourn.model.traits import Theory, Trait

Resumption = Literal["resume", "restart", "resample"]

DIVERTED = "jobs that overflow or try again"


def empty_as_no_keys(value: object) -> object:
    """In the file, a name with nothing after its colon has no keys."""
    if isinstance(value, Mapping):
        return {name: {} if entry is None else entry for name, entry in value.items()}
    return value


def _balking(chances: Any) -> Trait:
    if any(0 < chance < 1 for _, chance in chances):
        return Trait.BALKS | Trait.VARIES
    return Trait.BALKS if chances else Trait.NOTHING


def _way_key(description: str, kind: ValueKind, **facts: Any) -> Any:
    return key(description, kind, does=Trait.MOVES_JOBS, theory=Theory.EXACT, with_ps=True, **facts)


class Branch(Keys):
    """One item of a list of conditions for `to`, or for a key that is written like it."""

    condition: Condition | None = _way_key(
        "Jobs for which this is true go this way. The last item has none.",
        rule_kinds.ROUTING_CONDITION,
        alias="if",
        label="If",
        form_help="The first rule that holds decides where a job goes.",
    )
    to: Targets = _way_key(
        "Where they go: a name, exit, lost, {name: probability}, or a list for choose.",
        value_kinds.ROUTING,
        default=...,
        label="Send to",
        form_help="Where these jobs go.",
    )
    choose: Policy | None = _way_key(
        "How to pick from this item's list. Default: as the node does.",
        value_kinds.CHOICE,
        label="How to choose",
        form_help="How to pick among several. Default: as for the whole node.",
    )
    becomes: Weighted | None = _way_key(
        "The class that these jobs take, in place of the node's becomes.",
        value_kinds.CLASS_CHANCES,
        label="Change class to",
        form_help="The class that these jobs take.",
    )


def _ways(value: object) -> Any:
    items = value if isinstance(value, list | tuple) else ()
    if not any(isinstance(item, Mapping | Branch) for item in items):
        if isinstance(value, Mapping) and {"if", "to"} <= value.keys():
            raise InputError("conditions go in a list, as in [{if: ..., to: A}, {to: B}].")
        return keys.targets(value)
    branches = []
    for place, item in enumerate(items):
        with under(place):
            item = keys.group_of(Branch, item)
            if not isinstance(item, Branch):
                raise InputError(f"beside conditions, write it as {{to: {keys.name(item)}}}.")
            branches.append(item)
    return branches


Ways = Annotated[Any, PlainValidator(_ways, str | list[str | Branch] | dict[str, Written])]


class Onward(Keys):
    """The keys that say what becomes of a job that leaves a node."""

    assign: AmountByName | None = key(
        "{job.NAME or a variable: value}: set in order, as a served job is about to be routed.",
        rule_kinds.ASSIGNMENTS,
        does=Trait.NOTHING,
        with_ps=True,
        label="Set on leaving",
        form_help="Attributes and variables to set, in order, as a served job leaves.",
    )
    to: Ways | None = key(
        "Where jobs go next: a name, exit, lost, {name: probability}, a list for choose, or a "
        "list of {if:, to:}.",
        value_kinds.onward(Branch),
        does=Trait.MOVES_JOBS,
        theory=Theory.EXACT,
        label="Send jobs to",
        with_ps=True,
        form_help="Where jobs go next.",
    )
    choose: Policy | None = key(
        "How to pick from a list or among copies: random, round_robin, shortest_queue, "
        "shortest_queue(of=2), first_with_room, least(...), or all to fork.",
        value_kinds.CHOICE,
        does=Trait.MOVES_JOBS,
        theory=Theory.EXACT,
        label="How to choose",
        with_ps=True,
        form_help="How to pick among several destinations, or among a station's copies.",
    )
    becomes: Weighted | None = key(
        "The class that a job takes on leaving: a class, or {class: probability}.",
        value_kinds.CLASS_CHANCES,
        does=Trait.MOVES_JOBS,
        theory=Theory.EXACT,
        label="Change class to",
        with_ps=True,
        form_help="The class that a job takes on leaving.",
    )
    split: Amount | None = key(
        "A job goes on as this many parts, each routed by to, until a join gathers them.",
        rule_kinds.PART_COUNT,
        does=Trait.MOVES_JOBS,
        theory=Theory.LOADS,
        label="Split into",
        with_ps=True,
        form_help="A job goes on as this many parts, until a join gathers them.",
        example="3",
    )


def _timing_out(limit: Any) -> Trait:
    return Trait.NOTHING if limit is None else Trait.TIMES_OUT | Trait.SETS_PACE


class Timeout(Keys):
    """When a station gives up on a job, and whether its servers notice."""

    after: Amount = key(
        "How long after its arrival the job must have left.",
        rule_kinds.TIME_LIMIT,
        does=_timing_out,
        theory=Theory.EXACT,
        called="timeouts",
        default=...,
        with_ps=True,
        label="Time limit",
    )
    work: Literal["stop", "continue"] = key(
        "Whether the job's work leaves with it, or is still done and then thrown away.",
        does=Trait.SETS_PACE,
        theory=Theory.EXACT,
        called="timeouts",
        default="stop",
        with_ps=True,
        label="Its unfinished work",
    )


TimeLimit = Annotated[Any, PlainValidator(keys.amount_or(Timeout), Written | Timeout)]


class Visit(Onward):
    """The keys that a class, or one step of its route, may override at a station."""

    service: Amount | None = key(
        "How long serving one job takes, such as 5 min or exponential(mean=90s).",
        rule_kinds.SERVICE_TIME,
        does=Trait.SETS_PACE,
        theory=Theory.EXACT,
        label="Service time",
        with_ps=True,
        form_help="How long serving one job takes.",
    )
    setup: Amount | None = key(
        "How long a server takes to get ready for a job, before the service.",
        rule_kinds.SETUP_TIME,
        does=Trait.SETS_PACE,
        theory=Theory.EXACT,
        called="set-ups",
        label="Set-up time",
    )
    start_if: Condition | None = key(
        "A job starts only while this is true.",
        rule_kinds.GATE,
        does=Trait.HOLDS,
        label="Start only if",
    )
    patience: Amount | None = key(
        "A job whose service has not begun after this long abandons.",
        rule_kinds.PATIENCE,
        does=Trait.ABANDONS,
        theory=Theory.EXACT,
        with_ps=True,
        form_help="A job gives up if its service has not begun after this long.",
    )
    timeout: TimeLimit | None = key(
        "A job that has not left this long after arriving is given up: a time, or {after:, work:}.",
        rule_kinds.time_limit_or(Timeout),
        does=lambda limit: _timing_out(limit["after"] if isinstance(limit, dict) else limit),
        theory=Theory.EXACT,
        called="timeouts",
        with_ps=True,
        label="Time limit",
        form_help="A job that has not left this long after arriving is timed out.",
    )
    balk: AmountByCount | None = key(
        "{n: p}: an arrival that finds n or more jobs waiting leaves with probability p.",
        value_kinds.CHANCES_BY_COUNT,
        does=_balking,
        theory=Theory.EXACT,
        label="Refusing to queue",
        with_ps=True,
        form_help="The chance that a job leaves at once when it finds a queue this long.",
    )
    capacity: Amount | None = key(
        "The most jobs at the station, waiting plus in service.",
        value_kinds.count(infinite=True),
        does=lambda jobs: Trait.DROPS if jobs < math.inf else Trait.NOTHING,
        theory=Theory.EXACT,
        with_ps=True,
    )
    priority: Amount | None = key(
        "Overrides the class's priority here. One value for all makes classes equal.",
        rule_kinds.RANK,
        does=Trait.REORDERS,
        theory=Theory.EXACT,
        with_ps=True,
    )
    target_wait: Amount | None = key(
        "The wait that service_level is measured against.",
        rule_kinds.WAIT,
        does=Trait.NOTHING,
        with_ps=True,
        form_help="The service level is the share of jobs that wait no longer than this.",
        example="20 s",
    )
    target_response: Amount | None = key(
        "The response that on_time_fraction is measured against.",
        value_kinds.LENGTH,
        does=Trait.NOTHING,
        with_ps=True,
        label="Target time here",
        form_help="A job is on time if it leaves within this long.",
        example="4 h",
    )
    uses: PoolNames | None = key(
        "Pool units held during service: a pool, {pool: units} or {one_of: [pools]}.",
        pool_kinds.UNITS,
        does=pool_kinds.holding,
        theory=Theory.LOADS,
        label="Shared resources",
        with_ps=operator.not_,
        form_help="What a job needs from the pools while it is served.",
    )
    acquire: PoolNames | None = key(
        "Pool units taken at the start of service and kept until a release.",
        pool_kinds.UNITS,
        does=pool_kinds.holding,
        theory=Theory.LOADS,
        with_ps=operator.not_,
        label="Take and keep",
        form_help="What a job takes from the pools and keeps, such as a bed.",
    )
    release: PoolNames | None = key(
        "Acquired units given back on leaving: a pool, {pool: units} or {one_of: [pools]}.",
        pool_kinds.UNITS_OR_ALL,
        does=Trait.SETS_PACE,
        theory=Theory.LOADS,
        with_ps=True,
        label="Give back",
        form_help="What a job returns to the pools as it leaves.",
    )
    on_drop: Ways | None = key(
        "Where a job goes when the station is full. Default: it is lost.",
        value_kinds.diversion(Trait.DROPS, Branch),
        does=Trait.MOVES_JOBS,
        theory=Theory.LOADS,
        called=DIVERTED,
        label="If full, send to",
        with_ps=True,
    )
    on_abandon: Ways | None = key(
        "Where a job goes when it abandons or balks. Default: it is lost.",
        value_kinds.diversion(Trait.GIVES_UP, Branch),
        does=Trait.MOVES_JOBS,
        theory=Theory.LOADS,
        called=DIVERTED,
        label="If they give up, send to",
        with_ps=True,
        form_help="Where a job goes when it gives up or refuses to queue. Default: it is lost.",
    )
    on_timeout: Ways | None = key(
        "Where a job goes when it times out. Default: it is lost.",
        value_kinds.diversion(Trait.TIMES_OUT, Branch),
        does=Trait.MOVES_JOBS,
        theory=Theory.LOADS,
        called=DIVERTED,
        label="If timed out, send to",
        with_ps=True,
    )
    on_interrupt: Ways | None = key(
        "Where a job goes when it is pre-empted, or its server fails or goes off duty. "
        "Default: it waits again.",
        value_kinds.diversion(Trait.DISPLACES, Branch),
        does=Trait.DISPLACES | Trait.MOVES_JOBS,
        theory=Theory.LOADS,
        called="interrupted jobs that are sent away",
        label="If interrupted, send to",
    )


class Step(Visit):
    """One step of a class's route."""

    at: Name = key(
        "The station.",
        value_kinds.STATION,
        does=Trait.MOVES_JOBS,
        theory=Theory.EXACT,
        default=...,
        label="Station",
        form_help="Where this step is served.",
    )
    probability: Amount | None = key(
        "The chance that a job takes this step. Default: 1.",
        value_kinds.PROBABILITY,
        does=Trait.MOVES_JOBS,
        theory=Theory.EXACT,
        label="Chance of this step",
    )


def _steps(route: object) -> object:
    if not isinstance(route, list | tuple):
        raise InputError("a route is a list of stations, such as [Triage, Doctor].")
    return [step if isinstance(step, Mapping | Step) else {"at": step} for step in route]


class JobClass(Keys):
    """A kind of job."""

    priority: Amount | None = key(
        "Smaller goes first. Default: 0.",
        rule_kinds.RANK,
        does=Trait.REORDERS,
        theory=Theory.EXACT,
    )
    target_response: Amount | None = key(
        "The time from source to exit that on_time_fraction is measured against.",
        value_kinds.LENGTH,
        does=Trait.NOTHING,
        label="Target time in all",
        form_help="A job is on time if it leaves the system within this long.",
    )
    route: Annotated[list[Step], BeforeValidator(_steps, list[str | Step])] | None = key(
        "The stations to visit.",
        ValueKind(None, names="node", group=Step, has_many=True),
        does=Trait.MOVES_JOBS,
        theory=Theory.EXACT,
        form_help="The stations to visit, in order. It takes the place of their own routing.",
    )
    reference: Name | None = key(
        "For a closed class, the station whose departures end a cycle.",
        value_kinds.STATION,
        does=Trait.MOVES_JOBS,
        theory=Theory.EXACT,
        label="A cycle ends at",
    )
