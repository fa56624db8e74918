"""JMT's blocking after service.

A blocked job holds its sender's server, but counts at the node that is full.
"""

from __future__ import annotations

from sojourn.formats.jmt.design import JmtNode
from sojourn.formats.jmt.traffic import JmtTraffic


def check_blocking(node: JmtNode, traffic: JmtTraffic) -> None:
    """Refuses blocking by this node, or of it, where Sojourn's would differ."""
    if traffic.blocks(node):
        _check_blocker(node, traffic)
    if traffic.can_be_blocked(node):
        _check_blocked(node, traffic)


def _check_blocker(node: JmtNode, traffic: JmtTraffic) -> None:
    if len(traffic.full_rules(node)) > 1:
        raise node.inexpressible(
            "a queue that blocks some classes and not others", "Give them the same drop rule."
        )
    if node.kind != "queue" or (node.size or 0) < node.servers:
        raise node.inexpressible("blocking anywhere but at a queue with a place for each server")
    if traffic.impatient(node):
        raise node.inexpressible("reneging by jobs that are blocked")


def _check_blocked(node: JmtNode, traffic: JmtTraffic) -> None:
    order, full = traffic.order(node), traffic.blockers(node)[0].name
    if node.kind == "fork" or order.preempts or order.discipline in ("ps", "srpt"):
        what = "a fork" if node.kind == "fork" else "a server that shares or pre-empts"
        raise node.inexpressible(f"{what} being blocked by {full}")
    if node.size is not None and not traffic.has_queue(node):
        raise node.inexpressible(
            f"a {node.kind} of limited capacity being blocked by {full}", "Make it infinite."
        )
    # With several jobs blocked, a newcomer can take a place ahead of the overflow.
    overflows = "waiting queue" in traffic.full_rules(node)
    if overflows and node.servers > 1 and len(traffic.visitors(node)) > 1:
        feature = (
            f"the drop rule 'waiting queue' for several classes and servers that {full} blocks"
        )
        raise node.inexpressible(feature, "Make the capacity infinite.")
    if node.kind == "source":
        if not set(node.phased).isdisjoint(traffic.visitors(node)):
            raise node.inexpressible(f"correlated arrivals from a source that {full} blocks")
        affected = {"System Response Time", "System Number of Customers"}
        for measure in sorted(traffic.design.measures & affected):
            feature = (
                f"{measure} with a source that {full} blocks, as JMT leaves out part of the time "
                "at the source"
            )
            raise node.inexpressible(feature, "Remove that measure in JMT.")


def frees_places(node: JmtNode, traffic: JmtTraffic) -> bool:
    """Whether the place that a blocked job gives up here can let another job in."""
    return traffic.can_be_blocked(node) and bool(traffic.full_rules(node) - {"waiting queue"})


def offers_in_turn(node: JmtNode, traffic: JmtTraffic) -> bool:
    """A delay offers its jobs one at a time.

    That shows only if another job could get past the one that is blocked.
    """
    if node.kind != "delay" or not traffic.can_be_blocked(node):
        return False
    full, *others = traffic.next_nodes(node)
    rivals = {sender for sender, _ in traffic.senders[full.name]} - {node.name}
    return bool(others or rivals) or (full.servers > 1 and frees_places(full, traffic))


def returns_behind_others(node: JmtNode, traffic: JmtTraffic) -> bool:
    """A job sent back to its own full queue frees its server, and waits behind the blocked."""
    senders = {sender for sender, _ in traffic.senders[node.name]}
    return traffic.blocks(node) and node.name in senders and len(senders) > 1
