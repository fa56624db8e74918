"""The groups of keys that hold for a whole station: its servers, stops, batches and slots."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import PlainValidator

from sojourn import limits
from sojourn.errors import InputError, under
from sojourn.model import keys
from sojourn.model.declarations import ValueKind, key
from sojourn.model.distributions.base import Distribution
from sojourn.model.keys import Amount, AmountByName, Condition, Keys, Written
from sojourn.model.kinds import pool_kinds, rule_kinds, value_kinds
from sojourn.model.kinds.pool_kinds import PoolNames
from sojourn.model.planning.key_reader import Reader
from sojourn.model.traits import Theory, Trait


class Skill(Keys):
    """How a named server serves one class."""

    rank: Amount | None = key(
        "A smaller rank is preferred, by a job and by a freed server alike. Default: 1.",
        value_kinds.RANK,
        does=Trait.REORDERS,
        theory=Theory.LOADS,
        called="named servers",
        label="Preference",
        form_help="A smaller number is preferred. Default: 1.",
    )
    after: Amount | None = key(
        "The server may take a job only once it has waited this long. Default: 0.",
        rule_kinds.WAIT,
        does=Trait.HOLDS | Trait.REORDERS,
        theory=Theory.LOADS,
        called="named servers",
        label="After a wait of",
    )
    speed: Amount | None = key(
        "Divides the service time. Default: 1.",
        value_kinds.SKILL_SPEED,
        does=Trait.SETS_PACE,
        theory=Theory.LOADS,
        called="named servers",
    )


def _skill(entry: object) -> Any:
    if entry is None or isinstance(entry, Mapping | Skill):
        return keys.group_of(Skill, {} if entry is None else entry)
    raise InputError("a skill takes keys, as in {rank: 2} or {speed: 1.5}.")


def _skills(value: object) -> Any:
    if isinstance(value, Mapping):
        return keys.keyed(value, keys.name, _skill)
    items = list(value) if isinstance(value, list | tuple | set | frozenset) else [value]
    if any(isinstance(item, Mapping) for item in items):
        raise InputError("to give a class keys, write a mapping: {sales: {}, support: {rank: 2}}.")
    return [keys.name(item) for item in items]


def _skills_by_class(read: Reader, written: Any, key: str) -> dict[str, dict[str, Any]]:
    if isinstance(written, list):
        return {read.known(name, read.names.classes, "class", key): {} for name in written}
    for name in written:
        read.known(name, read.names.classes, "class", key, name)
    return dict(written)


def _few(items: list[Any] | tuple[Any, ...]) -> list[Any]:
    if not items:
        raise InputError("the list is empty. Give at least one item, or remove the key.")
    if len(items) > limits.LIST_ITEMS:
        raise InputError(f"it can list at most {limits.LIST_ITEMS} items.")
    return list(items)


def _likenesses(value: object) -> list[Any]:
    items = value if isinstance(value, list | tuple) else [value]
    return [keys.amount(each) for each in _few(items)]


Skills = Annotated[Any, PlainValidator(_skills, str | list[str] | dict[str, Skill | None])]
Likenesses = Annotated[Any, PlainValidator(_likenesses, str | list[Written])]


class Server(Keys):
    """A named server, or a team of identical ones."""

    count: Amount | None = key(
        "How many: a number, a timetable or a variable. Default: 1.",
        value_kinds.LEVEL,
        does=Trait.SETS_PACE,
        theory=Theory.EXACT,
        label="How many",
        form_help="How many are on duty. Default: 1.",
    )
    service: Amount | None = key(
        "This server's own service time.",
        rule_kinds.SERVICE_TIME,
        does=Trait.SETS_PACE,
        theory=Theory.EXACT,
        label="Service time",
    )
    classes: Skills | None = key(
        "The classes that it can serve: a list, or {class: {rank:, after:, speed:}}. Default: all.",
        ValueKind(_skills_by_class, names="class", group=Skill, has_many=True),
        does=Trait.REORDERS,
        theory=Theory.EXACT,
        label="Skills",
        form_help="The classes that it can serve. Default: all.",
    )
    start_if: Condition | None = key(
        "It takes a job only while this is true.",
        rule_kinds.GATE,
        does=Trait.HOLDS,
        label="Start only if",
    )
    attributes: AmountByName | None = key(
        "{name: number}, which rules read as server.NAME.",
        rule_kinds.SERVER_ATTRIBUTES,
        does=Trait.NOTHING,
        form_help="Numbers that describe it, for rules to read.",
    )


def _calendar_period(read: Reader, written: Any, key: str) -> Any:
    if isinstance(read.value(written, key), Distribution):
        raise read.refusal("a calendar has fixed times. For random ones, give uptime instead.", key)
    assert value_kinds.PERIOD.read is not None
    return value_kinds.PERIOD.read(read, written, key)


class Breakdown(Keys):
    """One way in which each server of a station stops: by failing, or by the calendar."""

    uptime: Amount | None = key(
        "How long a server works between failures.",
        value_kinds.RANDOM_TIME,
        does=Trait.TAKES_SERVERS,
        theory=Theory.LOADS,
        label="Time between failures",
    )
    every: Amount | None = key(
        "In place of uptime: a planned stop falls due this often, by the calendar.",
        replace(value_kinds.PERIOD, read=_calendar_period),
        does=Trait.TAKES_SERVERS,
        theory=Theory.LOADS,
        label="Time between stops",
        form_help="A planned stop falls due this often.",
        example="1 week",
    )
    first: Amount | None = key(
        "When the first planned stop falls due. Default: every.",
        value_kinds.MOMENT,
        does=Trait.TAKES_SERVERS,
        theory=Theory.LOADS,
        label="First stop",
        form_help="When the first planned stop falls due. Default: after one gap.",
    )
    repair: Amount = key(
        "How long a repair takes.",
        value_kinds.RANDOM_TIME,
        does=Trait.TAKES_SERVERS,
        theory=Theory.LOADS,
        default=...,
        label="Repair time",
        form_help="How long the stop lasts.",
    )
    clock: Literal["always", "busy"] = key(
        "Whether uptime runs all the time, or only while serving.",
        does=Trait.TAKES_SERVERS,
        theory=Theory.LOADS,
        default="always",
        label="It wears",
        form_help="Whether a server can fail at any time, or only while serving.",
    )
    job: Literal["resume", "restart", "resample", "finish"] = key(
        "What becomes of the work done on the job in service. With finish, the stop waits for it.",
        does=Trait.SETS_PACE,
        theory=Theory.LOADS,
        default="resume",
        label="The job in hand",
        form_help="What becomes of the job that is being served.",
    )
    uses: PoolNames | None = key(
        "Pool units that a repair needs: a pool, {pool: units} or {one_of: [pools]}.",
        pool_kinds.UNITS,
        does=Trait.TAKES_SERVERS,
        theory=Theory.LOADS,
        label="Repair crew",
        form_help="What a repair needs from the pools.",
    )
    priority: Amount | None = key(
        "In the queue for those units, smaller goes first. Default: 0.",
        value_kinds.RANK,
        does=Trait.TAKES_SERVERS,
        theory=Theory.LOADS,
        label="Priority for the crew",
    )


def _breakdown(entry: object) -> Any:
    if not isinstance(entry, Mapping | Breakdown):
        raise InputError(
            f"it takes keys, as in {{uptime: 100, repair: 5}}, but it is {keys.described(entry)}."
        )
    return keys.group_of(Breakdown, entry)


def _breakdowns(value: object) -> Any:
    if not isinstance(value, list | tuple):
        return _breakdown(value)
    items = []
    for place, entry in enumerate(_few(value)):
        with under(place):
            items.append(_breakdown(entry))
    return items


Breakdowns = Annotated[Any, PlainValidator(_breakdowns, Breakdown | list[Breakdown])]


class Batch(Keys):
    """Which jobs one server takes together."""

    min: Amount | None = key(
        "A server waits for this many jobs. Default: 1.",
        value_kinds.count(least=1),
        does=Trait.HOLDS,
        theory=Theory.LOADS,
        label="Smallest batch",
    )
    max: Amount | None = key(
        "A server takes at most this many. Default: min.",
        value_kinds.count(least=1),
        does=Trait.SETS_PACE,
        theory=Theory.LOADS,
        label="Largest batch",
        form_help="A server takes at most this many. Default: the smallest batch.",
    )
    max_wait: Amount | None = key(
        "A batch that is short of min starts once one of its jobs has waited this long.",
        rule_kinds.WAIT,
        does=Trait.HOLDS | Trait.REORDERS,
        theory=Theory.LOADS,
        label="Longest wait",
        form_help="A batch that is too small starts once one of its jobs has waited this long.",
    )
    same: Likenesses | None = key(
        "Only jobs that agree on each of these go together.",
        rule_kinds.LIKENESSES,
        does=Trait.HOLDS | Trait.REORDERS | Trait.READS_STATE,
        theory=Theory.LOADS,
        label="Must have the same",
    )
    time: Literal["longest", "first"] | None = key(
        "Whose service time the batch takes. It is needed where that depends on the job.",
        does=Trait.SETS_PACE,
        theory=Theory.LOADS,
        label="A batch takes",
    )


class Slots(Keys):
    """A limit on the services that start in each period: appointments, or a rate limit."""

    count: Amount = key(
        "How many may start in each period: a number, a timetable or a variable.",
        value_kinds.SLOT_COUNT,
        does=Trait.HOLDS,
        theory=Theory.LOADS,
        default=...,
        label="Slots in a period",
        form_help="How many services may start in each period.",
    )
    every: Amount = key(
        "The length of a period. Slots that were not used in it lapse.",
        value_kinds.PERIOD,
        does=Trait.HOLDS,
        theory=Theory.LOADS,
        default=...,
        label="Period",
        example="1 day",
    )
