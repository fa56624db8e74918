"""Where JMT's rules and Sojourn's part ways. A model that would depend on the difference is refused."""

from __future__ import annotations

from sojourn.formats.jmt.blocking import check_blocking
from sojourn.formats.jmt.design import Node, Order
from sojourn.formats.jmt.distributions import rate_of
from sojourn.formats.jmt.traffic import Traffic
from sojourn.model.graphs import reached

_TIMED = ("source", "queue", "delay")


def check_node(node: Node, traffic: Traffic) -> None:
    check_blocking(node, traffic)
    _check_room(node, traffic)
    _check_order(node, traffic)
    _check_shortest_queue(node, traffic)


def _check_room(node: Node, traffic: Traffic) -> None:
    rules, order = traffic.full_rules(node), traffic.order(node)
    # The overflow of a waiting queue is first come, first served, and none of it is in service.
    too_small = node.kind == "delay" or (node.size or 0) < node.servers
    if "waiting queue" in rules and (order != Order() or too_small):
        feature = "the drop rule 'waiting queue' anywhere but at an FCFS queue with a place for each server"
        raise node.inexpressible(feature, "Make the capacity infinite.")
    for name in traffic.visitors(node) if node.size is not None else ():
        if node.when_full[name] == "retrial" and not node.retry.get(name):
            raise node.refusal(f"class {name} retries, but has no time between its retrials. Give it one in JMT.")


def _check_order(node: Node, traffic: Traffic) -> None:
    order, visitors = traffic.order(node), traffic.visitors(node)
    interrupts = order.preempts or order.discipline == "srpt"
    if order.discipline == "srpt" and order.by_priority:
        raise node.inexpressible("SRPT with priorities")
    if order.preempts and node.servers > 1:
        priorities = {traffic.design.classes[name].priority for name in visitors}
        memoryless = all(rate_of(node.times[name]) for name in visitors)
        # Only then does it make no difference which of several equal jobs is interrupted.
        if not memoryless or len(priorities) < len(visitors):
            raise node.inexpressible("JMT's choice of which of several servers to pre-empt")
    if any(name in node.patience for name in visitors) and (interrupts or order.discipline == "ps"):
        raise node.inexpressible("reneging after service has begun, as under pre-emption or processor sharing")
    if interrupts or not _order_shows(node, traffic):
        return
    # In JMT these jobs join the queue just before the server picks its next job, and in Sojourn just after.
    if traffic.blocks(node):
        raise node.inexpressible("a blocking queue that serves by priority or in any order but FCFS")
    lowest = min(traffic.design.classes[name].priority for name in visitors)
    for sender, name in sorted(traffic.senders[node.name]):
        between = traffic.design.nodes[sender]
        returns = between is node or (between.kind not in _TIMED and between in traffic.next_nodes(node))
        if returns and (order.discipline != "fifo" or traffic.design.classes[name].priority > lowest):
            feature = f"a job of {name} that comes straight back to this queue and overtakes those waiting"
            raise node.inexpressible(feature, "Put a short delay on its way back.")


def _order_shows(node: Node, traffic: Traffic) -> bool:
    """Whether a mean depends on which waiting job goes next. Among jobs that are all alike, none does."""
    order = traffic.order(node)
    if order.discipline in ("lifo", "random"):
        return len(traffic.visitors(node)) > 1 or bool(node.patience)
    return order.by_priority or order.discipline == "shortest_first"


def _check_shortest_queue(node: Node, traffic: Traffic) -> None:
    for name in traffic.leavers(node) if node.routes else ():
        targets = [traffic.design.nodes[target] for target in traffic.targets(node, name)]
        for target in targets if node.routes[name].rule == "shortest_queue" and len(targets) > 1 else ():
            overflows = traffic.full_rules(target) & {"waiting queue"}
            if overflows or target.kind == "join" or traffic.can_be_blocked(target):
                raise node.inexpressible(f"shortest-queue routing to {target.name}, where JMT counts only some jobs")


def _differ(traffic: Traffic, names: list[str]) -> bool:
    return len({traffic.design.classes[name].priority for name in names}) > 1


def priorities_count(traffic: Traffic) -> bool:
    """Whether any queue, or the queue in front of any region, goes by priority."""
    design = traffic.design
    for region in design.region_of.values():
        visitors = [name for member in region.nodes for name in traffic.visitors(design.nodes[member])]
        if _differ(traffic, [name for name in visitors if not region.drops[name]]):
            return True
    return any(traffic.order(node).by_priority for node in design.nodes.values())


def ignores_priorities(node: Node, traffic: Traffic) -> bool:
    """In JMT each queue says for itself whether it goes by them."""
    order = traffic.order(node)
    has_order = traffic.has_queue(node) and order.discipline != "ps"
    return has_order and not order.by_priority and _differ(traffic, traffic.visitors(node))


def departures_must_go_first(traffic: Traffic) -> bool:
    """With constant times, a job can arrive just as another leaves. JMT then lets the other leave first."""
    nodes, needed = traffic.design.nodes, False
    onward = {name: [target.name for target in traffic.next_nodes(node)] for name, node in nodes.items()}
    back = {name: [s for s, _ in traffic.senders[name] if nodes[s].kind not in _TIMED] for name in nodes}

    def constants(node: Node) -> list[str]:
        return [
            name for name in traffic.visitors(node) if node.times.get(name) and not isinstance(node.times[name], str)
        ]

    for node in (node for node in nodes.values() if node.kind in ("queue", "delay")):
        way_in = reached(back, [node.name])
        feeders = {nodes[s].name for name in way_in for s, _ in traffic.senders[name]} - {node.name}
        beats = [(nodes[feeder], name) for feeder in sorted(feeders) for name in constants(nodes[feeder])]
        beats = [(feeder, name) for feeder, name in beats if set(traffic.targets(feeder, name)) & way_in]
        waits = node.kind == "queue" and traffic.order(node).discipline != "ps"
        if waits and len({name for feeder, name in beats if feeder.kind == "source"}) > 1:
            raise node.inexpressible(
                "JMT's order among classes whose constant gaps bring them here at the same instant"
            )
        if not beats or not constants(node):
            continue
        by_length = any(
            nodes[s].routes and nodes[s].routes[c].rule == "shortest_queue" for s, c in traffic.senders[node.name]
        )
        counted = by_length or bool(traffic.full_rules(node) & {"drop", "retrial"})
        in_a_loop = any(feeder.name in reached(onward, [node.name]) for feeder, _ in beats)
        if _order_shows(node, traffic) or (counted and in_a_loop):
            feature = (
                f"JMT's order of events when constant times here and at {beats[0][0].name} end at the same instant"
            )
            raise node.inexpressible(feature, "Make one of them vary a little.")
        needed = needed or counted
    return needed
