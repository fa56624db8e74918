"""Where JMT's rules and Sojourn's part ways.

A model that would depend on the difference is refused.
"""

from __future__ import annotations

from sojourn.formats.jmt.blocking import check_blocking
from sojourn.formats.jmt.design import JmtNode, Order
from sojourn.formats.jmt.forks import check_meetings
from sojourn.formats.jmt.queues.features import feature_in_front
from sojourn.formats.jmt.traffic import JmtTraffic


def check_node(node: JmtNode, traffic: JmtTraffic) -> None:
    """Refuses whatever this node does that would come out differently in Sojourn."""
    check_blocking(node, traffic)
    _check_room(node, traffic)
    _check_shortest_queue(node, traffic)
    if node.kind == "fork":
        check_meetings(node, traffic)
    if traffic.routes_by_load(node) and node.kind in ("switch", "join"):
        raise node.inexpressible(f"load-dependent routing at a {node.kind}")
    if (feature := feature_in_front(node, traffic)) and traffic.blocks(node):
        raise node.inexpressible(f"blocking by a queue that goes by {feature}")


def _check_room(node: JmtNode, traffic: JmtTraffic) -> None:
    rules, order = traffic.full_rules(node), traffic.order(node)
    # The overflow of a waiting queue is first come, first served, and none of it is in service.
    too_small = node.kind == "delay" or (node.size or 0) < node.servers
    if "waiting queue" in rules and (order not in (Order(), Order("ps")) or too_small):
        feature = (
            "the drop rule 'waiting queue' anywhere but at an FCFS or PS queue with a place for "
            "each server"
        )
        raise node.inexpressible(feature, "Make the capacity infinite.")
    for name in traffic.visitors(node) if node.size is not None else ():
        if node.when_full[name] == "retrial" and not node.retry.get(name):
            raise node.refusal(
                f"class {name} retries, but has no time between its retrials. Give it one in JMT."
            )


def _check_shortest_queue(node: JmtNode, traffic: JmtTraffic) -> None:
    for name in traffic.leavers(node) if node.routes else ():
        targets = [traffic.design.nodes[target] for target in traffic.targets(node, name)]
        chooses = node.routes[name].rule == "shortest_queue" and len(targets) > 1
        for target in targets if chooses else ():
            overflows = traffic.full_rules(target) & {"waiting queue"}
            if feature := feature_in_front(target, traffic):
                raise node.inexpressible(
                    f"shortest-queue routing to {target.name}, which goes by {feature}"
                )
            if overflows or target.kind == "join" or traffic.can_be_blocked(target):
                raise node.inexpressible(
                    f"shortest-queue routing to {target.name}, where JMT counts only some jobs"
                )


def _differ(traffic: JmtTraffic, names: list[str]) -> bool:
    return len({traffic.design.classes[name].priority for name in names}) > 1


def priorities_count(traffic: JmtTraffic) -> bool:
    """Whether any queue, or the queue in front of any region, goes by priority."""
    design = traffic.design
    for region in design.region_of.values():
        visitors = [
            name for member in region.nodes for name in traffic.visitors(design.nodes[member])
        ]
        if _differ(traffic, [name for name in visitors if not region.drops[name]]):
            return True
    return any(traffic.order(node).by_priority for node in design.nodes.values())


def ignores_priorities(node: JmtNode, traffic: JmtTraffic) -> bool:
    """In JMT each queue says for itself whether it goes by them."""
    is_unranked = traffic.has_line(node) and not traffic.order(node).by_priority
    return is_unranked and _differ(traffic, traffic.visitors(node))
