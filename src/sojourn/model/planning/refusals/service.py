"""Refuses what can't be combined with set-ups, maintenance, timeouts or `on_interrupt`."""

from __future__ import annotations

from sojourn.errors import InputError
from sojourn.model.planning.flow import Flow
from sojourn.model.planning.plan import NodePlan, StationPlan


def check_node(node: NodePlan) -> None:
    """Refuses what the node's own keys show."""
    visits = node.visits.values()
    if not isinstance(node, StationPlan) or node.discipline.rule == "ps":
        return
    not_yet = {
        "setup": any(visit.setup for visit in visits),
        "timeout": any(visit.timeout for visit in visits),
        "on_interrupt": any(visit.on_interrupt for visit in visits),
        "maintenance": len(node.breakdowns) > 1
        or any(not own.uptime or own.pools or own.job == "finish" for own in node.breakdowns),
    }
    for feature in (feature for feature, is_used in not_yet.items() if is_used):
        raise InputError(f"{feature} can't be simulated yet.", node.path)


def check_model(flow: Flow) -> None:
    """Refuses what depends on where jobs can go."""
