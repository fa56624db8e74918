"""What a model can say but the engine can't run yet. It is refused, so that it is never ignored."""

from __future__ import annotations

from collections.abc import Iterator

from sojourn.errors import InputError, KeyPath
from sojourn.model.planning.plan import Parts, StationPlan
from sojourn.model.planning.routing import Routing
from sojourn.model.planning.rules import rules_in

# A key's name stands for a rule at that key. "KEY at ps" is for a processor-sharing station.
NOT_YET = {
    # Measures
    "per_job",
    #
    "over_time",
}


def check_runnable(parts: Parts) -> None:
    """Refuses the first thing in the model that is on the list."""
    for feature, path in _features(parts):
        if feature in NOT_YET:
            raise InputError("this version of Sojourn can't run this yet. Remove it.", path)


def _features(parts: Parts) -> Iterator[tuple[str, KeyPath]]:
    for node in parts.nodes.values():
        is_shared = isinstance(node, StationPlan) and node.discipline.rule == "ps"
        for given in node.every_key():
            if any(rules_in(given.value)):
                yield f"{given.path[-1]}{' at ps' * is_shared}", given.path
            is_routing = isinstance(given.value, Routing)
            if is_routing and given.value.branches:
                yield "if", given.path
            if is_routing and any(map(parts.is_lost, given.value.targets)):
                yield "lost", given.path
    for name, units in parts.pools.items():
        if any(rules_in(units)):
            yield "pools", ("pools", name)
    for measure in parts.measures.values():
        yield measure.kind, measure.path
    if parts.controls:
        yield "controls", ("controls",)
    if parts.variables:
        yield "variables", ("variables",)
