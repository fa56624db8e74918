"""Graph searches, without recursion, so that a line of ten thousand stations fits."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import TypeVar

Vertex = TypeVar("Vertex", bound=Hashable)


def _reverse(edges: Mapping[Vertex, Iterable[Vertex]]) -> dict[Vertex, list[Vertex]]:
    senders: dict[Vertex, list[Vertex]] = {vertex: [] for vertex in edges}
    for vertex, targets in edges.items():
        for target in targets:
            senders[target].append(vertex)
    return senders


def _collect(
    edges: Mapping[Vertex, Iterable[Vertex]], roots: Iterable[Vertex], seen: set[Vertex]
) -> list[Vertex]:
    found = [root for root in roots if root not in seen]
    seen.update(found)
    for vertex in found:
        for target in edges[vertex]:
            if target not in seen:
                seen.add(target)
                found.append(target)
    return found


def reached(edges: Mapping[Vertex, Iterable[Vertex]], roots: Iterable[Vertex]) -> set[Vertex]:
    """The vertices to which some root has a path."""
    return set(_collect(edges, roots, set()))


def reaching(edges: Mapping[Vertex, Iterable[Vertex]], goals: Iterable[Vertex]) -> set[Vertex]:
    """The vertices that have a path to some goal."""
    return reached(_reverse(edges), goals)


def cycles(edges: Mapping[Vertex, Iterable[Vertex]]) -> list[list[Vertex]]:
    """The strongly connected components, by Kosaraju's two passes."""
    finished: list[Vertex] = []
    seen: set[Vertex] = set()
    for root in edges:
        trail = [] if root in seen else [(root, iter(edges[root]))]
        seen.add(root)
        while trail:
            for target in trail[-1][1]:
                if target not in seen:
                    seen.add(target)
                    trail.append((target, iter(edges[target])))
                    break
            else:
                finished.append(trail.pop()[0])
    senders, placed = _reverse(edges), set[Vertex]()
    return [
        _collect(senders, [vertex], placed) for vertex in reversed(finished) if vertex not in placed
    ]


def upstream_first(edges: Mapping[Vertex, Iterable[Vertex]]) -> list[Vertex]:
    """A topological order. The order of `edges` settles ties, and the inside of each cycle."""
    position = {vertex: index for index, vertex in enumerate(edges)}
    groups = {min(map(position.__getitem__, group)): group for group in cycles(edges)}
    group_of = {vertex: first for first, group in groups.items() for vertex in group}
    onward = {
        first: {group_of[t] for v in group for t in edges[v]} - {first}
        for first, group in groups.items()
    }
    waiting_for = {first: len(senders) for first, senders in _reverse(onward).items()}
    ready = sorted(first for first in groups if not waiting_for[first])
    order: list[Vertex] = []
    while ready:
        first = heapq.heappop(ready)
        order += sorted(groups[first], key=position.__getitem__)
        for target in onward[first]:
            waiting_for[target] -= 1
            if not waiting_for[target]:
                heapq.heappush(ready, target)
    return order


def spread(
    amounts: Mapping[str, float], links: Mapping[str, Mapping[str, float]]
) -> defaultdict[str, float]:
    """For each node, the largest amount that reaches it from another.

    Each link passes on its own share of it.
    """
    found = defaultdict[str, float](float)
    pending = [(-amount, name) for name, amount in amounts.items() if amount > 0]
    heapq.heapify(pending)
    done = set()
    while pending:
        amount, name = heapq.heappop(pending)
        if name not in done:
            done.add(name)
            for target, passed in links.get(name, {}).items():
                if passed > 0 and target != name:
                    found[target] = max(found[target], -amount * passed)
                    heapq.heappush(pending, (amount * passed, target))
    return found
