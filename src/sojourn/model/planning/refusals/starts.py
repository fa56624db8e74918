"""Refuses what can't be combined with skills, alternative pools, slots or a batch's rules."""

from __future__ import annotations

from sojourn.errors import InputError
from sojourn.model.planning.flow import Flow
from sojourn.model.planning.plan import NodePlan, StationPlan


def check_node(node: NodePlan) -> None:
    """Refuses what the node's own keys show."""
    visits = node.visits.values()
    if not isinstance(node, StationPlan):
        return
    not_yet = {
        "skills": any(team.skills for team in node.teams),
        "one_of": any(v.uses_one_of or v.acquire_one_of or v.release_one_of for v in visits),
        "slots": node.slots,
        "max_wait": node.batch and node.batch.max_wait is not None,
        "same": node.batch and node.batch.same,
        "time: longest": node.batch and node.batch.time == "longest",
    }
    for feature in (feature for feature, is_used in not_yet.items() if is_used):
        raise InputError(f"{feature} can't be simulated yet.", node.path)


def check_model(flow: Flow) -> None:
    """Refuses what depends on where jobs can go."""
    for pool in flow.parts.no_overtaking:
        raise InputError("overtaking: false can't be simulated yet.", ("pools", pool))
