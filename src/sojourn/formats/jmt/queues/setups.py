"""Time that a server needs before a job: after another class, or after it has gone off."""

from __future__ import annotations

from sojourn.formats.jmt.queues.queue_draft import QueueDraft
from sojourn.formats.jmt.rules import by_class, enclosed, field_of

_SHORTEST_DELAY_OFF = 0.0001  # what JMT makes of 0


def has_switchovers(queue: QueueDraft) -> bool:
    """Whether a class that comes needs a set-up after another that does."""
    visitors, times = queue.visitors, queue.node.switchovers
    return any(time and old in visitors and new in visitors for (old, new), time in times.items())


def wakes(queue: QueueDraft) -> bool:
    """Whether a class that comes needs a set-up once the server has gone off."""
    return any(each.setup and name in queue.visitors for name, each in queue.node.waking.items())


def write_setups(queue: QueueDraft) -> None:
    """Sets each class's `setup`."""
    if wakes(queue):
        _waking(queue)
    elif has_switchovers(queue):
        _switchovers(queue)


def _switchovers(queue: QueueDraft) -> None:
    for new in queue.visitors:
        times = {old: queue.node.switchovers.get((old, new), 0) for old in queue.visitors}
        queue.entry.by_class[new]["setup"] = by_class(times, "previous")


def _waking(queue: QueueDraft) -> None:
    """A server starts out off."""
    node = queue.node
    if node.switchovers:
        raise node.inexpressible("delay-off times beside switchover times, where JMT ignores them")
    delays = {node.waking[name].delay_off for name in queue.visitors}
    if len(delays) > 1:
        feature = "delay-off times that differ by class, as JMT keeps that of the job that woke it"
        raise node.inexpressible(feature, "Give the classes the same one.")
    is_first = f"{field_of(node.name, 'departures')} == 0"
    is_off = f"{is_first} or server.idle_for >= {delays.pop() or _SHORTEST_DELAY_OFF}"
    for name in queue.visitors:
        setup = node.waking[name].setup
        queue.entry.by_class[name]["setup"] = (
            f"{enclosed(setup)} if {is_off} else 0" if setup else 0
        )
