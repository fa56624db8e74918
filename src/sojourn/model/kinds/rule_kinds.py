"""The kinds of value that are worked out during a run, each with what it may read."""

from __future__ import annotations

import keyword
import math
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from sojourn import limits
from sojourn.errors import nearest, plain, shorten
from sojourn.model.declarations import ValueKind
from sojourn.model.distributions.base import Distribution
from sojourn.model.distributions.user_defined import required_arguments
from sojourn.model.expressions.dimensions import Measure
from sojourn.model.expressions.live.readings import JOB_FIELDS, JobAttribute, JobField
from sojourn.model.expressions.live.terms import Folded, Reads
from sojourn.model.expressions.syntax import expression, parse
from sojourn.model.kinds import value_kinds
from sojourn.model.planning import rules
from sojourn.model.planning.key_reader import Input, Reader, python_function
from sojourn.model.planning.rules import Assignment, Rule
from sojourn.model.timetable import Timetable
from sojourn.vocabulary import Sentence

PICKS = ("first", "random", "longest_idle")


def always_live(allowed: Reads, measure: Measure | None = None) -> ValueKind:
    """A rule, even if it is written as a plain number."""
    return ValueKind(
        lambda read, written, key: read.live(written, key, allowed=allowed), measure, reads=allowed
    )


def or_live(kind: ValueKind, allowed: Reads, *also: type) -> ValueKind:
    """A value of this kind, or a rule where it reads the run or is `also` of these types."""

    def either(read: Reader, written: Any, key: str) -> Any:
        assert kind.read is not None
        value = read.live_if_needed(written, key, allowed=allowed, also=also)
        return value if isinstance(value, Rule) else kind.read(read, value, key)

    return replace(kind, read=either, reads=allowed)


def _service(read: Reader, written: Any, key: str) -> Any:
    if python_function(written) is None:
        written = read.live_if_needed(written, key, allowed=rules.IN_SERVICE, also=(Timetable,))
    return written if isinstance(written, Rule) else read.service(written, key)


def _require_attribute_name(read: Reader, name: str, own: Collection[str], *keys: str) -> None:
    if name in own:
        raise read.refusal(f"{name} is built in, so it can't be set. Choose another name.", *keys)
    if not name.isidentifier() or name.startswith("_") or keyword.iskeyword(name):
        cause = "an attribute's name must start with a letter, and hold only letters, digits and _."
        raise read.refusal(f"{cause} Choose another.", *keys)


def _assignments(allowed: Reads) -> ValueKind:
    def assignment(read: Reader, target: str, written: Any, key: str) -> Assignment:
        name = target.removeprefix("job.")
        if name == target:
            is_near = name in read.names.variables or nearest(name, read.names.variables)
            if not is_near and allowed & rules.THE_JOB:
                cure = Sentence("For the job's own attribute, write job.{}.", shorten(name))
                cause = f"there is no variable '{shorten(name)}'. Declare it under variables."
                raise read.refusal(Sentence("{} {}", cause, cure), key, target)
            read.known(name, read.names.variables, "variable", key, target)
        elif not allowed & rules.THE_JOB:
            raise read.refusal(
                Sentence("a control has no job, so it can set only variables."), key, target
            )
        else:
            _require_attribute_name(read, name, JOB_FIELDS, key, target)
        return Assignment(name, name != target, read.live(written, key, target, allowed=allowed))

    def assignments(read: Reader, written: Any, key: str) -> tuple[Assignment, ...]:
        return tuple(assignment(read, target, value, key) for target, value in written.items())

    return ValueKind(assignments, reads=allowed)


def _job_attributes(read: Reader, written: Any, key: str) -> Any:
    if not isinstance(written, dict):
        if required_arguments(written) != 1:
            raise read.refusal("it must be a function f(rng) that returns a dict.", key)
        return written
    found: dict[str, Assignment] = {}
    for name, value in written.items():
        _require_attribute_name(read, name, JOB_FIELDS, key, name)
        rule = read.live(value, key, name, allowed=rules.AT_BIRTH)
        for early in (each for each in rule.leaves(JobAttribute) if each.name not in found):
            cause = f"{early} has no value yet. Attributes are set in order: put it above {name}."
            raise read.refusal(cause, key, name)
        found[name] = Assignment(name, True, rule)
    return tuple(found.values())


def _server_attributes(read: Reader, written: Any, key: str) -> dict[str, float]:
    for name in written:
        _require_attribute_name(read, name, ("idle_for",), key, name)
    return {
        name: read.fixed(value, key, name, least=-limits.LARGEST_NUMBER)
        for name, value in written.items()
    }


def _speed(read: Reader, written: Any, key: str) -> Rule:
    rule = read.live(written, key, allowed=rules.WATCHING_STATION)
    if isinstance(rule.term, Folded) and not 0 < rule.term.value < math.inf:
        cause = f"it is {plain(rule.term.value)}, but a fixed speed must be finite and above 0."
        raise read.refusal(cause, key)
    return rule


def _time_limit(read: Reader, written: Any, key: str) -> Input | Rule | None:
    """None for inf, with which a class or a scenario does without."""
    value = read.live_if_needed(written, key, allowed=rules.ON_ARRIVAL, also=(Timetable,))
    if isinstance(value, Rule):
        return value
    number = read.value(value, key)
    return None if isinstance(number, float) and number == math.inf else read.time(value, key)


def _time_limit_in_group(read: Reader, written: Any, key: str) -> Input | Rule | None:
    """It is read at the group's own path, so that both ways of writing it share one stream."""
    return _time_limit(replace(read, path=read.path[:-1]), written, str(read.path[-1]))


def time_limit_or(group: Any) -> ValueKind:
    """A time, or a group of keys whose `after` is that time."""

    def either(read: Reader, written: Any, key: str) -> Any:
        return written if isinstance(written, dict) else _time_limit(read, written, key)

    return ValueKind(
        either, Measure.LENGTH, is_drawn=True, group=group, main_key="after", reads=rules.ON_ARRIVAL
    )


def _likenesses(read: Reader, written: Any, key: str) -> list[Rule]:
    found = []
    for place, each in enumerate(written):
        if expression(each) == parse("job.class"):  # anywhere else, a class is no number
            path = *read.path, key, place
            found.append(Rule(path, "job.class", rules.GROUPING_JOBS, term=JobField("class")))
            continue
        found.append(rule := read.live(each, key, place, allowed=rules.GROUPING_JOBS))
        if isinstance(rule.term, Folded):
            cause = Sentence(
                "it is the same for every job. Give what may differ, such as job.class."
            )
            raise read.refusal(cause, key, place)
    return found


def _pick(read: Reader, written: Any, key: str) -> str | Rule:
    if python_function(written) is not None:
        return read.live(written, key, allowed=rules.RANKING_MATCHES)
    ranking = read.ranking(written, key, rules.RANKING_MATCHES)
    return ranking or read.rule(written, dict.fromkeys((*PICKS, "least"), ()), key)[0]


# Keys that take a rule in place of their usual value
SERVICE_TIME = ValueKind(_service, Measure.LENGTH, is_drawn=True, reads=rules.IN_SERVICE)
PATIENCE = or_live(value_kinds.RANDOM_TIME, rules.ON_ARRIVAL, Timetable)
SETUP_TIME = or_live(value_kinds.RANDOM_TIME, rules.IN_SERVICE, Timetable)
TIME_LIMIT = ValueKind(_time_limit_in_group, Measure.LENGTH, is_drawn=True, reads=rules.ON_ARRIVAL)
PART_COUNT = or_live(value_kinds.PART_COUNT, rules.ON_LEAVING, Timetable, Distribution)
TIME_AWAY = or_live(value_kinds.RANDOM_TIME, rules.AFTER_SERVICE, Timetable)
WAIT = or_live(value_kinds.LENGTH, rules.ON_ARRIVAL, Timetable, Distribution)
RANK = or_live(value_kinds.RANK, rules.ON_ARRIVAL, Timetable, Distribution)
PICK = ValueKind(_pick, suggestions=(*PICKS, "least"), is_rule=True, reads=rules.RANKING_MATCHES)

# Keys of nodes
JOB_ATTRIBUTES = ValueKind(_job_attributes, reads=rules.AT_BIRTH)  # assignments, or an f(rng)
SERVER_ATTRIBUTES = ValueKind(_server_attributes)
ASSIGNMENTS = _assignments(rules.ON_LEAVING)
ROUTING_CONDITION = always_live(rules.ON_LEAVING)
GATE = always_live(rules.WATCHING_JOB)
SPEED = ValueKind(_speed, reads=rules.WATCHING_STATION)
LIKENESSES = ValueKind(_likenesses, reads=rules.GROUPING_JOBS)  # what a batch's jobs agree on

# Keys of controls and measures
STATE = always_live(Reads.STATE)
CONTROL_TIME = replace(always_live(Reads.MOMENT, Measure.LENGTH), is_drawn=True)
CONTROL_ASSIGNMENTS = _assignments(Reads.MOMENT)
PER_JOB = always_live(rules.MEASURING_JOBS)
PER_RUN = always_live(Reads.METRIC)
