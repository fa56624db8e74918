"""Gathers the attributes that a model's keys set, which are those that its rules may read."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from sojourn.model.key_groups import JobClass, Onward
from sojourn.model.nodes import Node, Source, Station


def job_attributes(nodes: Collection[Node], classes: Iterable[JobClass]) -> tuple[str, ...] | None:
    """Those of sources, then those of `assign`. None if a Python function may set any."""
    given = [node.attributes or {} for node in nodes if isinstance(node, Source)]
    if any(map(callable, given)):
        return None
    groups: list[Onward] = [*nodes, *(step for each in classes for step in each.route or ())]
    for station in (node for node in nodes if isinstance(node, Station)):
        groups += (station.per_class or {}).values()
    targets = (name for group in groups for name in group.assign or ())
    assigned = [name.removeprefix("job.") for name in targets if name.startswith("job.")]
    return tuple(dict.fromkeys([*(name for own in given for name in own), *assigned]))


def server_attributes(stations: Iterable[Station]) -> tuple[str, ...]:
    """Those that any named server has."""
    named = (each.servers for each in stations if isinstance(each.servers, dict))
    teams = (team for servers in named for team in servers.values())
    return tuple(dict.fromkeys(name for team in teams for name in team.attributes or ()))
