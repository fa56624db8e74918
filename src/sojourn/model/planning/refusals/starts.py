"""Refuses what can't be combined with skills, alternative pools, slots or a batch's rules."""

from __future__ import annotations

from sojourn.errors import InputError
from sojourn.model.planning.flow import Flow
from sojourn.model.planning.plan import NodePlan, StationPlan

MOST_PAIRS_OF_POOLS = 10_000  # each is tried in turn, whenever a job might start


def check_node(node: NodePlan) -> None:
    """Refuses what the node's own keys show."""
    if not isinstance(node, StationPlan):
        return
    for visit in node.visits.values():
        pairs = len(visit.uses_one_of) * len(visit.acquire_one_of)
        if pairs > MOST_PAIRS_OF_POOLS:
            raise InputError(
                f"the one_of lists of uses and acquire make {pairs:,} pairs of pools, but the "
                f"limit is {MOST_PAIRS_OF_POOLS:,}. Acquire at a station of its own before this.",
                (*node.path, "acquire"),
            )
    not_yet = {
        "a skill's speed": any(own.speed != 1 for t in node.teams for own in t.skills.values()),
        "time: longest": node.batch and node.batch.time == "longest",
    }
    for feature in (feature for feature, is_used in not_yet.items() if is_used):
        raise InputError(f"{feature} can't be simulated yet.", node.path)


def check_model(flow: Flow) -> None:
    """Refuses what depends on where jobs can go."""
