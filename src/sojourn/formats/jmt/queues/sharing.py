"""Processor sharing: limited, weighted by job, or weighted by class."""

from __future__ import annotations

from sojourn.formats.jmt.design import JmtNode
from sojourn.formats.jmt.draft import Entry, tidy
from sojourn.formats.jmt.queues.queue_draft import QueueDraft
from sojourn.formats.jmt.rules import by_class, field_of
from sojourn.formats.jmt.traffic import JmtTraffic


def is_shared_by_class(node: JmtNode, traffic: JmtTraffic) -> bool:
    """Whether it is GPS. With one class, that is plain sharing."""
    shares = [node.shares[name] for name in traffic.visitors(node) if node.shares]
    return len(shares) > 1 and all(share.strategy == "GPS" for share in shares)


def _weights(queue: QueueDraft) -> dict[str, float]:
    node = queue.node
    if len(node.server_types) > 1:
        raise node.inexpressible("processor sharing among several types of server")
    if len({node.shares[name].strategy for name in queue.visitors}) > 1:
        raise node.inexpressible(
            "a server whose classes share it by different policies", "Give them the same one."
        )
    weights = {name: tidy(node.shares[name].weight) for name in queue.visitors}
    for name in (name for name, weight in weights.items() if not weight):
        raise node.refusal(f"the weight of class {name} is 0. Give it a weight above 0 in JMT.")
    return weights


def write_sharing(queue: QueueDraft) -> None:
    """Gives `ps` its limit and its weights, if it has any."""
    if queue.order.discipline != "ps":
        return
    weights, limit = _weights(queue), queue.traffic.sharing_limit(queue.node)
    settings = [f"limit={limit}"] if limit else []
    if len(set(weights.values())) > 1:
        settings.append(f"weight={by_class(weights)}")
    if settings:
        queue.entry.keys["discipline"] = f"ps({', '.join(settings)})"


def share_by_class(queue: QueueDraft) -> None:
    """Gives each class a station, whose speed is its share among the classes that have jobs.

    The front forks a job into one part, so that the queue's own entry, a join, can time it.
    """
    node, draft = queue.node, queue.draft
    weights = _weights(queue)
    stations: dict[str, Entry] = {}
    for name in weights:
        keys = {"service": node.times[name], "discipline": "ps", "to": node.name}
        stations[name] = draft.add(
            "stations", draft.free_name(f"{node.name} {name}"), node.line, keys
        )
        queue.front.by_class[name] |= {"to": [stations[name].name], "choose": "all"}
    for name, weight in weights.items():
        rivals = (
            f"{weights[other]} * ({field_of(station.name, 'jobs')} > 0)"
            for other, station in stations.items()
            if other != name
        )
        stations[name].keys["speed"] = f"{weight} / ({weight} + {' + '.join(rivals)})"
