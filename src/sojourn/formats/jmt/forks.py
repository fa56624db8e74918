"""A fork's ways of splitting a job, as branches that lead through stations which take no time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from itertools import combinations

from sojourn.formats.jmt.design import JmtNode, Split
from sojourn.formats.jmt.draft import Keys, ModelDraft, weighted
from sojourn.formats.jmt.traffic import JmtTraffic

Doors = Callable[[str, str], str]  # where to send a class so that it gets to a node


def forking(node: JmtNode, name: str, door_to: Doors, draft: ModelDraft) -> Keys:
    """The routing keys by which the fork splits a job of this class."""
    splits = node.splits[name]
    if len(splits) == 1:
        return _branches(node, splits[0], name, door_to, draft)
    chances = {}
    for split in splits:
        tasks = " + ".join(f"{count} {link}" for (link, _), count in split.tasks.items())
        way = draft.helper(f"{node.name} as {tasks}", node.line)
        way.by_class[name] |= _branches(node, split, name, door_to, draft)
        chances[way.name] = split.chance
    return {"to": weighted(chances)}


def _branches(node: JmtNode, split: Split, name: str, door_to: Doors, draft: ModelDraft) -> Keys:
    branches = []
    for (link, new), count in split.tasks.items():
        door = door_to(link, new)
        if sum(each == link for each, _ in split.tasks) > 1:
            # JMT shuffles the tasks on a link, so no class is always first in the queue.
            shuffle = draft.helper(f"{node.name} shuffle to {link}", node.line)
            shuffle.keys |= {"servers": None, "discipline": "random", "priority": 0}
            shuffle.by_class[new]["to"], door = door, shuffle.name
        if count > 1 or new != name:
            # A fork lists each branch once, but sends a part to every copy of a station.
            what = f"{count} {new}" if new != name else str(count)
            maker = draft.helper(f"{node.name} {what} to {door}", node.line)
            maker.keys |= {"copies": count if count > 1 else None, "to": door}
            maker.keys["becomes"] = new if new != name else None
            door = maker.name
        branches.append(door)
    return {"to": branches, "choose": "all"}


def check_meetings(node: JmtNode, traffic: JmtTraffic) -> None:
    """JMT takes a fork's links in a random order, which shows if unlike tasks meet in no time."""
    for arrival in (each for each in traffic.arrivals if each.node == node.name):
        met: defaultdict[str, defaultdict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for first in traffic.arrivals[arrival]:
            pending, seen = [first], set()
            while pending:
                if (task := pending.pop()) in seen:
                    continue
                seen.add(task)
                there = traffic.design.nodes[task.node]
                if there.kind in ("router", "switch", "fork"):
                    pending += traffic.arrivals[task]
                elif there.kind == "queue" and (
                    not there.shares or there.size or there.most_running
                ):
                    met[there.name][first.node].add(task.job_class)
        for queue, by_link in met.items():
            if any(one != other for one, other in combinations(by_link.values(), 2)):
                feature = f"JMT's order among unlike tasks that get to {queue} by different links"
                raise node.inexpressible(
                    feature, "Send them by one link of a class-switching fork."
                )
