"""Runs the refusals of every subject: those of one node, and those of the whole model."""

from __future__ import annotations

from sojourn.model.planning.flow import Flow
from sojourn.model.planning.plan import JoinPlan, NodePlan, Role, StationPlan
from sojourn.model.planning.refusals import (
    batches,
    interruptions,
    joins,
    readings,
    routes,
    sharing,
    stations,
)


def check_node(node: NodePlan) -> None:
    """What a node's own keys show. It is asked again for each value of a `once`."""
    if isinstance(node, StationPlan):
        stations.check_station(node)
        readings.check_rules_at(node)
        interruptions.check_stops(node)
        interruptions.check_displacing(node)
        if node.discipline.rule == "ps":
            sharing.check_sharing(node)
    elif isinstance(node, JoinPlan):
        joins.check_join(node)


def check_model(flow: Flow) -> None:
    """What depends on where jobs can go."""
    joins.check_assemblies(flow)  # first, since a job that ends in a kit looks like one that exits
    routes.check_flow(flow)
    joins.check_feeds(flow)
    readings.check_reachable_rules(flow)
    roles: dict[str, dict[Role, None]] = {name: {} for name in flow.parts.nodes}
    for state in flow.reachable:
        roles[state.node][state.role] = None
    for station in flow.parts.stations:
        stations.check_preemption(station, roles[station.name])
        batches.check_batch_time(station, roles[station.name])
