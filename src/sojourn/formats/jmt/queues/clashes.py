"""The pairs of features that can't be had at one queue, each with the reason."""

from __future__ import annotations

from collections.abc import Callable

from sojourn.formats.jmt.queues.queue_draft import QueueDraft
from sojourn.formats.jmt.queues.server_types import takes_turns
from sojourn.formats.jmt.queues.setups import has_switchovers, wakes
from sojourn.formats.jmt.queues.sharing import is_shared_by_class

_FEATURES: dict[str, Callable[[QueueDraft], object]] = {
    "blocking": lambda q: q.traffic.blocks(q.node),
    "being blocked": lambda q: q.traffic.can_be_blocked(q.node),
    "being blocked at several servers": lambda q: (
        q.node.servers > 1 and q.traffic.can_be_blocked(q.node)
    ),
    "retrials": lambda q: "retrial" in q.traffic.full_rules(q.node),
    "the drop rule 'waiting queue'": lambda q: "waiting queue" in q.traffic.full_rules(q.node),
    "a capacity that can be reached": lambda q: q.traffic.can_fill(q.node),
    "pre-emption": lambda q: q.order.interrupts,
    "an order by length": lambda q: q.order.draws_on_arrival,
    "an order by mean": lambda q: q.order.discipline in ("shortest_mean", "longest_mean"),
    "an order by deadline": lambda q: q.order.discipline == "deadline",
    "processor sharing": lambda q: q.order.discipline == "ps",
    "limited sharing": lambda q: q.node.shares and q.node.most_running,
    "GPS": lambda q: is_shared_by_class(q.node, q.traffic),
    "load-dependent service": lambda q: q.traffic.serves_by_load(q.node),
    "load-dependent routing": lambda q: q.traffic.routes_by_load(q.node),
    "balking": lambda q: q.traffic.balkers(q.node),
    "switchover times": has_switchovers,
    "delay-off times": wakes,
    "server types": lambda q: q.traffic.server_types(q.node),
    "ALIS or Fairness": lambda q: takes_turns(q.node, q.traffic),
    "FSF": lambda q: q.node.policy == "FSF" and q.traffic.server_types(q.node),
    "several servers": lambda q: q.node.servers > 1,
    "a region": lambda q: q.node.name in q.traffic.design.region_of,
    "a job that comes straight back": lambda q: q.latecomers.come_straight_back(q.node),
    "tasks that arrive together": lambda q: q.latecomers.come_together(q.node),
}
_MISCOUNTED = "blocking, being blocked, retrials, tasks that arrive together"
# A feature, those that it clashes with, and why.
_CLASHES = [
    ("load-dependent routing", _MISCOUNTED, "JMT then counts other jobs than those that are here"),
    (
        "load-dependent service",
        f"{_MISCOUNTED}, the drop rule 'waiting queue'",
        "JMT then counts other jobs than those that are here",
    ),
    ("load-dependent service", "limited sharing", "JMT counts the jobs later in the instant"),
    (
        "load-dependent service",
        "pre-emption, an order by length, switchover times, delay-off times",
        "JMT then counts the jobs at another moment than the start of service",
    ),
    ("load-dependent service", "an order by mean, FSF", "JMT takes its mean to be 0"),
    (
        "balking",
        "blocking, retrials, pre-emption, server types, a job that comes straight back, "
        "tasks that arrive together",
        "JMT asks a job before it gives out places and servers, and Sojourn afterwards",
    ),
    ("an order by deadline", "blocking", "in JMT a blocked job keeps an earlier deadline"),
    ("server types", "an order by length, an order by mean", "JMT ranks by the first type's times"),
    ("server types", "pre-emption", "JMT may interrupt a server that can't take the newcomer"),
    (
        "server types",
        "a job that comes straight back, tasks that arrive together",
        "JMT then picks among servers that are not yet marked as free or busy",
    ),
    (
        "server types",
        "blocking, the drop rule 'waiting queue'",
        "JMT lets jobs into the full queue while a server is idle",
    ),
    ("ALIS or Fairness", "being blocked", "Sojourn would count a blocked server as free"),
    ("switchover times", "pre-emption, processor sharing", "JMT has them only without these"),
    (
        "switchover times",
        "being blocked at several servers",
        "JMT hands the next job to the server that is blocked",
    ),
    ("delay-off times", "several servers", "JMT wakes only one of them"),
    (
        "delay-off times",
        "pre-emption, an order by length, processor sharing",
        "JMT then skips the set-up",
    ),
    (
        "GPS",
        "several servers, a capacity that can be reached, limited sharing, load-dependent service, "
        "load-dependent routing, a region",
        "each class must have a station of its own",
    ),
]


def check_clashes(queue: QueueDraft) -> None:
    """Refuses the first pair that this queue has."""
    for feature, others, reason in _CLASHES:
        for other in others.split(", ") if _FEATURES[feature](queue) else ():
            if _FEATURES[other](queue):
                raise queue.node.inexpressible(
                    f"{feature} with {other}, since {reason}", "Change one of them in JMT."
                )
