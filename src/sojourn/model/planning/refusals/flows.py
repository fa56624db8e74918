"""Refuses what can't be combined with splits, assembly, sharing, backlogs or jockeying."""

from __future__ import annotations

import math

from sojourn.errors import InputError
from sojourn.model.planning.flow import Flow
from sojourn.model.planning.plan import JoinPlan, NodePlan, StationPlan
from sojourn.model.planning.rules import Rule


def check_node(node: NodePlan) -> None:
    """Refuses what the node's own keys show."""
    visits = node.visits.values()
    if isinstance(node, StationPlan) and node.discipline.rule == "ps":
        is_ranked = any(isinstance(visit.priority, Rule) for visit in visits)
        if is_ranked and node.discipline.limit == math.inf:
            raise InputError(
                "ps can't be combined with a rule for priority: under processor sharing no job has "
                "a server to itself. Use round_robin(quantum=...) with a small quantum instead.",
                (*node.path, "discipline"),
            )
    not_yet: dict[str, object] = {
        "split": any(visit.split is not None for visit in visits),
        "takes": isinstance(node, JoinPlan) and node.takes,
    }
    if isinstance(node, StationPlan):
        not_yet |= {
            "ps(limit)": node.discipline.limit < math.inf,
            "ps(weight)": node.discipline.weight,
            "timeout under ps": node.discipline.rule == "ps" and any(v.timeout for v in visits),
            "initial_wait": node.initial_wait,
            "jockey": node.jockey,
        }
    for feature in (feature for feature, is_used in not_yet.items() if is_used):
        raise InputError(f"{feature} can't be simulated yet.", node.path)


def check_model(flow: Flow) -> None:
    """Refuses what depends on where jobs can go."""
