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


def check_model(flow: Flow) -> None:
    """Refuses what depends on where jobs can go."""
