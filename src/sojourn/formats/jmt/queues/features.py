"""Writes all that a queue does, and says which features need a station in front of it."""

from __future__ import annotations

from sojourn.formats.jmt.design import JmtNode
from sojourn.formats.jmt.queues import balking, orders, server_types, setups, sharing
from sojourn.formats.jmt.queues.clashes import check_clashes
from sojourn.formats.jmt.queues.queue_draft import QueueDraft
from sojourn.formats.jmt.traffic import JmtTraffic


def feature_in_front(node: JmtNode, traffic: JmtTraffic) -> str | None:
    """JMT's name for a feature that must prepare each job before it joins the queue."""
    if sharing.is_shared_by_class(node, traffic):
        return "GPS"
    if traffic.order(node).discipline == "longest_first":
        return "LJF"
    return node.policy if server_types.takes_turns(node, traffic) else None


def write_features(queue: QueueDraft) -> None:
    """Each feature adds its keys, or refuses what it can't be combined with."""
    orders.check_preemption(queue)
    check_clashes(queue)
    if sharing.is_shared_by_class(queue.node, queue.traffic):
        sharing.share_by_class(queue)
        return
    orders.write_order(queue)
    sharing.write_sharing(queue)
    server_types.write_server_types(queue)
    balking.write_balking(queue)
    setups.write_setups(queue)
    if queue.latecomers.must_be_counted(queue.node):
        queue.entry.keys["start_if"] = "true"  # which puts a start off until the arrivals are in
