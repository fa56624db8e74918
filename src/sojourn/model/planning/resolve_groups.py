"""Turns the groups of keys inside a station or a visit into the records that its plan holds."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from sojourn import limits
from sojourn.errors import listing
from sojourn.model.kinds.value_kinds import check_batch_size
from sojourn.model.planning.key_reader import Input, Reader
from sojourn.model.planning.key_values import filled_in
from sojourn.model.planning.station_parts import (
    USUAL_SKILL,
    BatchPlan,
    BreakdownPlan,
    SkillPlan,
    TeamPlan,
)
from sojourn.vocabulary import Sentence

Values = Mapping[str, Any]


def pool_units(values: Values) -> dict[str, Any]:
    """For each key that names pools, its certain units and its alternatives."""
    found: dict[str, Any] = {}
    for key in values.keys() & {"uses", "acquire", "release"}:
        found |= {key: values[key].certain, f"{key}_one_of": values[key].one_of}
    return found


def timeout(values: Values) -> dict[str, Any]:
    """A visit's two attributes for it, if it is written as a group."""
    group = values.get("timeout")
    if not isinstance(group, dict):
        return {}
    work = "stop" if group["after"] is None else group["work"]
    return {"timeout": group["after"], "timeout_work": work}


def teams(servers: Any, read: Reader) -> tuple[TeamPlan, ...]:
    """From a number of servers, or from the keys of each named one."""
    if not isinstance(servers, dict):
        return (TeamPlan(None, servers),)
    if len(servers) > limits.SERVER_NAMES:
        cause = Sentence("a station can name at most {:,} servers. Use count.", limits.SERVER_NAMES)
        raise read.refusal(cause, "servers")
    return tuple(_team(name, values) for name, values in servers.items())


def held_back(
    plain: tuple[TeamPlan, ...], min_wait: Any, classes: Collection[str]
) -> tuple[TeamPlan, ...]:
    """A station's `min_wait` is the `after` of every skill that has none of its own."""

    def skills(team: TeamPlan) -> dict[str, SkillPlan]:
        own = {name: team.skill(name) for name in classes if team.can_serve(name)}
        return {name: replace(skill, after=skill.after or min_wait) for name, skill in own.items()}

    return tuple(replace(team, skills=skills(team)) for team in plain)


def _team(name: str, values: Values) -> Any:
    if "classes" not in values:
        return filled_in(TeamPlan, values, name=name)
    skills = {job_class: SkillPlan(**own) for job_class, own in values["classes"].items()}
    unusual = {job_class: skill for job_class, skill in skills.items() if skill != USUAL_SKILL}
    return filled_in(TeamPlan, values, name=name, classes=frozenset(skills), skills=unusual)


def breakdowns(groups: Any, read: Reader) -> tuple[BreakdownPlan, ...]:
    """From one group of keys, a list of them, or None."""
    if isinstance(groups, dict):
        return (_breakdown(groups, read.at("breakdown")),)
    items = enumerate(groups or ())
    return tuple(_breakdown(values, read.at("breakdown", place)) for place, values in items)


def _breakdown(values: Values, read: Reader) -> Any:
    if "uptime" in values and "every" in values:
        cause = "it has both uptime and every. For failures and planned stops, list one of each"
        raise read.refusal(f"{cause}: [{{uptime:, repair:}}, {{every:, repair:}}].", "every")
    if "uptime" not in values and "every" not in values:
        raise read.refusal(
            Sentence(
                "it doesn't say when the server stops. Give uptime for failures, or every for "
                "planned stops."
            )
        )
    if "uptime" in values and values["uptime"].distribution.high == 0:
        raise read.refusal(
            Sentence("with an uptime of 0 the server never works. Give it more than 0.")
        )
    if "first" in values and "every" not in values:
        raise read.refusal("first is for planned stops. Give every, or remove it.", "first")
    if "every" in values and values["clock"] == "busy":
        cause = "every follows the calendar. For a stop after so much work, give uptime instead."
        raise read.refusal(cause, "clock")
    if "priority" in values and "uses" not in values:
        cause = "it orders the queue for a repair crew. Name the crew with uses, or remove it."
        raise read.refusal(cause, "priority")
    first = values.get("first", values.get("every"))
    return filled_in(BreakdownPlan, values, path=read.path, first=first, **pool_units(values))


def batch(values: Values, read: Reader) -> BatchPlan:
    """With `min` and `max` filled in."""
    least = int(values.get("min", 1))
    largest = read.count(values.get("max", least), "batch", "max", least=least)
    check_batch_size(read, largest, "batch")
    if "max_wait" in values and "min" not in values:
        cause = Sentence(
            "it is the longest wait for min jobs, and min is 1. Give min, the size to wait for."
        )
        raise read.refusal(cause, "batch", "max_wait")
    same = tuple(values.get("same", ()))
    return BatchPlan(least, int(largest), values.get("max_wait"), same, values.get("time"))


def initial_waits(values: Values, read: Reader) -> dict[str, Input]:
    """For each class of the initial jobs that has waited."""
    if "initial_wait" not in values:
        return {}
    waits: Input | dict[str, Input] = values["initial_wait"]
    classes = values.get("initial")
    if classes is None:
        cause = Sentence(
            "there are no jobs at the start to have waited. Say how many with initial."
        )
        raise read.refusal(cause, "initial_wait")
    if not isinstance(waits, dict):
        return dict.fromkeys(classes, waits)
    for name in (name for name in waits if name not in classes):
        others = f" It has {listing(named)}." if (named := [*filter(None, classes)]) else ""
        cause = Sentence(
            "initial has no jobs of {}.{} Add them there, or remove this.", name, others
        )
        raise read.refusal(cause, "initial_wait", name)
    return waits
