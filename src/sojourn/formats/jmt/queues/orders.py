"""The order in which a queue serves its jobs."""

from __future__ import annotations

import math
from collections.abc import Mapping
from itertools import combinations

from sojourn.formats.jmt.design import JmtNode
from sojourn.formats.jmt.distributions import Time, mean_of, rate_of
from sojourn.formats.jmt.draft import tidy
from sojourn.formats.jmt.queues.queue_draft import QueueDraft
from sojourn.formats.jmt.rules import by_class, enclosed


def write_order(queue: QueueDraft) -> None:
    """Sets `discipline`, `preempt`, and any priorities that are the queue's own."""
    node, order, keys = queue.node, queue.order, queue.entry.keys
    # Where every job that has a place has a server too, none can pre-empt.
    has_line = node.size is None or node.size > node.servers
    keys["preempt"] = "resume" if order.preempts and has_line else None
    if order.discipline == "deadline":
        _by_deadline(queue)
    elif order.discipline in ("shortest_mean", "longest_mean"):
        _by_mean(queue)
    elif order.discipline == "longest_first":
        _longest_first(queue)
    elif order.discipline != "fifo":
        keys["discipline"] = order.discipline
    if order.discipline == "lifo" and order.preempts:
        keys["priority"] = "-now"


def check_preemption(queue: QueueDraft) -> None:
    """Refuses an interruption that Sojourn would make in another way."""
    node, order, visitors = queue.node, queue.order, queue.visitors
    if order.preempts and order.by_priority and order.discipline in ("lifo", "deadline"):
        raise node.inexpressible("LCFS-PR or EDF within several priorities")
    if order.preempts and node.servers > 1:
        priorities = {queue.traffic.design.classes[name].priority for name in visitors}
        # Only then does it make no difference which of several equal jobs is interrupted.
        memoryless = all(rate_of(node.times[name]) for name in visitors)
        if not memoryless or len(priorities) < len(visitors) or order.discipline != "fifo":
            raise node.inexpressible("JMT's choice of which of several servers to pre-empt")
    if queue.traffic.impatient(node) and (order.interrupts or order.discipline == "ps"):
        raise node.inexpressible(
            "reneging after service has begun, as under pre-emption or processor sharing"
        )


def _set_priorities(queue: QueueDraft, priorities: Mapping[str, float | str]) -> None:
    queue.entry.keys["priority"] = None
    for name, priority in priorities.items():
        queue.entry.by_class[name]["priority"] = priority


def _by_deadline(queue: QueueDraft) -> None:
    allowed = {name: tidy(queue.node.deadlines[name]) for name in queue.visitors}
    if queue.order.by_priority:
        queue.entry.keys["discipline"] = f"least({enclosed(by_class(allowed))} - job.waited)"
    else:
        _set_priorities(queue, {name: f"now + {time}" for name, time in allowed.items()})


def _by_mean(queue: QueueDraft) -> None:
    """A class's mean never changes, so the order is one of priorities."""
    node, order, classes = queue.node, queue.order, queue.traffic.design.classes
    means = compared_means({name: node.times[name] or 0 for name in queue.visitors}, node)
    sign = 1 if order.discipline == "shortest_mean" else -1
    keys = {
        name: (-classes[name].priority * order.by_priority, sign * mean)
        for name, mean in means.items()
    }
    ranks = sorted(set(keys.values()))
    _set_priorities(queue, {name: ranks.index(key) for name, key in keys.items()})


def compared_means(times: Mapping[str, Time], node: JmtNode) -> dict[str, float]:
    """The means of times that JMT ranks. Two that only rounding sets apart are refused."""
    means = {name: mean_of(time) for name, time in times.items()}
    for name in (name for name, mean in means.items() if not math.isfinite(mean)):
        raise node.refusal(f"it goes by mean times, but that of {name} is endless. Correct it.")
    for (one, first), (other, second) in combinations(means.items(), 2):
        if first != second and math.isclose(first, second):
            feature = f"JMT's order between {one} and {other}, whose means differ only by rounding"
            raise node.inexpressible(
                feature, "Make them differ more, or give them one distribution."
            )
    return means


def _longest_first(queue: QueueDraft) -> None:
    """A rule can't read a service time, so the job draws it in front of the queue."""
    queue.entry.keys["discipline"] = "least(-job.length)"
    for name in queue.visitors:
        queue.front.by_class[name]["assign"] = {"job.length": queue.node.times[name]}
        queue.entry.by_class[name]["service"] = "job.length"
