"""Refuses what can't be combined with splits, assembly, sharing, backlogs or jockeying."""

from __future__ import annotations

from sojourn.errors import InputError
from sojourn.model.planning.flow import Flow
from sojourn.model.planning.plan import JoinPlan, NodePlan, StationPlan
from sojourn.model.planning.rules import Rule


def check_node(node: NodePlan) -> None:
    """Refuses what the node's own keys show."""
    if isinstance(node, StationPlan) and node.discipline.rule == "ps":
        _check_sharing(node)


def _check_sharing(station: StationPlan) -> None:
    def refusal(key: str, cause: str) -> InputError:
        return InputError(cause, (*station.path, key))

    if not station.discipline.shares_among_all:
        if station.preempt:
            raise refusal(
                "preempt",
                "preempt can't be combined with ps(limit=): no job has a server to itself, for "
                "another to take. Remove it, or give urgent jobs a larger ps(weight=).",
            )
    elif any(isinstance(visit.priority, Rule) for visit in station.visits.values()):
        raise refusal(
            "discipline",
            "ps can't be combined with a rule for priority: every job starts at once, so there is "
            "no queue to order. Give it a limit or a weight, as in ps(limit=8).",
        )
    elif station.jockey:
        raise refusal(
            "jockey",
            "only a waiting job can move, but under ps every job starts at once. "
            "Give it a limit, as in ps(limit=8), or remove jockey.",
        )


def check_model(flow: Flow) -> None:
    """Refuses what depends on where jobs can go."""
    for state in flow.reachable:
        node = flow.parts.nodes[state.node]
        if isinstance(node, JoinPlan) and node.takes:
            if flow.parts.classes[state.role.job_class].reference and not state.forks:
                raise InputError(
                    f"{state.role.job_class} is a closed class, but its jobs would be used up "
                    "here. For things that go round, such as pallets, use a pool.",
                    (*node.path, "takes"),
                )
            for fork in (fork for fork in state.forks if fork in flow.joins):
                join = flow.joins[fork]
                raise InputError(
                    f"parts that {fork.node} makes, and {join} waits for, can come here. One that "
                    f"went into another job would never reach {join}. Assemble before "
                    f"{fork.node} or after {join}, or let the parts go on with no such join.",
                    (*node.path, "takes"),
                )
