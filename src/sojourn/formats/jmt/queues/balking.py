"""Jobs that don't join a queue, with a chance that goes by the number waiting."""

from __future__ import annotations

from sojourn.formats.jmt.draft import tidy
from sojourn.formats.jmt.queues.queue_draft import QueueDraft
from sojourn.formats.jmt.rules import enclosed, field_of, stepwise


def write_balking(queue: QueueDraft) -> None:
    """Sets `balk`, or where only some of those waiting count, a `patience` of 0 or for ever."""
    node, classes = queue.node, queue.traffic.design.classes
    for name in queue.traffic.balkers(node):
        chances = {n: tidy(chance) for n, chance in node.balking[name].chances.items()}
        ahead = [
            each for each in queue.visitors if classes[each].priority >= classes[name].priority
        ]
        if not node.balking[name].by_priority or ahead == queue.visitors:
            queue.entry.by_class[name]["balk"] = chances
        else:
            waiting = " + ".join(field_of(node.name, "waiting", each) for each in ahead)
            chance = enclosed(stepwise(waiting, {0: 0} | chances))
            queue.entry.by_class[name]["patience"] = f"0 if uniform(0, 1) < {chance} else inf"
