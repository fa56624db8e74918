"""Where to draw each node: in columns from upstream to downstream, folded into rows if many.

Points are the centres of the nodes, in pixels, with y growing downwards.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean
from typing import Any, NamedTuple

from sojourn.model.declarations import declared
from sojourn.model.key_groups import Branch, Visit
from sojourn.model.keys import EXIT, LOST
from sojourn.model.network import Network
from sojourn.model.planning.graphs import upstream_first

Point = tuple[float, float]
Pair = tuple[str, str]

NODE_WIDTH, NODE_HEIGHT = 132, 56  # the room that the spacing leaves for a node
COLUMN, ROW = 200, 104
LANE = 30  # the height kept free where an arrow passes through a column
MARGIN = 100
MOST_COLUMNS = 6
MOST_LANES = 300  # beyond this a network is a tangle anyway, and lanes would only make it taller
SWEEPS = 4
WAYS = [name for name, own in declared(Visit).items() if own.key.kind.names == "node"]


class Link(NamedTuple):
    """A way that a model names, whether or not any job takes it."""

    origin: str
    target: str
    way: str  # its key: "to", or one that diverts jobs, such as "on_drop"


@dataclass(frozen=True)
class Arrangement:
    """Where the nodes stand, and where the arrows bend."""

    positions: dict[str, Point]
    # For an arrow that skips columns, the points that keep it clear of the nodes.
    bends: dict[Pair, list[Point]]


def positions(network: Network) -> dict[str, Point]:
    """A place for every node, even in an unfinished model. A node's own `position` is kept."""
    pairs = [(link.origin, link.target) for link in links(network)]
    return arrange([node.name for node in network], pairs, given_positions(network)).positions


def given_positions(network: Network) -> dict[str, Point]:
    """Those that the model's own `position` keys fix."""
    return {
        node.name: (float(node.position[0]), float(node.position[1]))
        for node in network
        if node.position
    }


def links(network: Network) -> list[Link]:
    """The ways from node to node as written, with class routes, but no exits or unknown names."""
    return [
        link
        for link in dict.fromkeys(_written_links(network))
        if link.origin in network and link.target in network
    ]


def ends(network: Network) -> list[Link]:
    """The ways to exit and to lost that are written out."""
    written = dict.fromkeys(_written_links(network))
    found = (link for link in written if link.origin in network and link.target not in network)
    return [link for link in found if link.target in (EXIT, LOST)]


def _written_links(network: Network) -> Iterator[Link]:
    visits = [(node.name, node) for node in network] + [
        (name, visit)
        for name, station in network.stations.items()
        for visit in (station.per_class or {}).values()
    ]
    steps = [
        (step.at, step) for job_class in network.classes.values() for step in job_class.route or ()
    ]
    for name, visit in [*visits, *steps]:
        for way in WAYS:
            yield from (Link(name, target, way) for target in names_in(getattr(visit, way, None)))
    for name, job_class in network.classes.items():
        senders = [
            source.name for source in network.sources.values() if name in names_in(source.job_class)
        ]
        for step in job_class.route or ():
            yield from (Link(sender, step.at, "to") for sender in senders)
            senders = [step.at] if step.probability in (None, 1) else [*senders, step.at]


def names_in(written: str | Iterable[str | Branch] | None) -> list[str]:
    """The names in a key such as `to`, however it is written."""
    if isinstance(written, str):
        return [written]
    groups = (names_in(each.to) if isinstance(each, Branch) else [each] for each in written or ())
    return list(dict.fromkeys(name for group in groups for name in group))


def conditions(written: Any) -> dict[str, Branch]:
    """The items of a list of conditions, by labels that fit an arrow. Other values have none."""
    branches = [own for own in written or () if isinstance(own, Branch)]
    labels = [*(f"if {place}" for place in range(1, len(branches))), "else"]
    return dict(zip(labels, branches, strict=True)) if branches[1:] else {}


def condition_for(written: Any, target: str) -> str:
    """The labels of the conditions that send jobs to this target."""
    found = conditions(written).items()
    return ", ".join(label for label, own in found if target in names_in(own.to))


def arrange(
    names: Sequence[str], pairs: Iterable[Pair], given: Mapping[str, Point] | None = None
) -> Arrangement:
    """Lays out a directed graph. Nodes in `given` stay, and the others keep clear of them."""
    pairs = [pair for pair in dict.fromkeys(pairs) if pair[0] != pair[1]]
    forward = _without_cycles(names, pairs)
    depth = _depths(forward)
    chains = _chains(forward, depth)
    columns: list[list[Hashable]] = [[] for _ in range(max(depth.values(), default=-1) + 1)]
    for name in names:
        columns[depth[name]].append(name)
    before: dict[Hashable, list[Hashable]] = {}
    after: dict[Hashable, list[Hashable]] = {}
    for (origin, _), chain in chains.items():
        for offset, lane in enumerate(chain[1:-1], start=1):
            columns[depth[origin] + offset].append(lane)
        for left, right in pairwise(chain):
            after.setdefault(left, []).append(right)
            before.setdefault(right, []).append(left)
    points = _folded(columns, _heights(columns, before, after))
    if given:
        return Arrangement(_around(given, {name: points[name] for name in names}), {})
    bends = {}
    for pair in pairs:
        chain = chains[pair] if pair in chains else chains[pair[1], pair[0]][::-1]
        bends[pair] = [points[lane] for lane in chain[1:-1]]
    return Arrangement({name: points[name] for name in names}, bends)


def _without_cycles(names: Sequence[str], pairs: list[Pair]) -> dict[str, list[str]]:
    """The graph with each arrow that closes a cycle turned round."""
    onward: dict[str, list[str]] = {name: [] for name in names}
    for origin, target in pairs:
        onward[origin].append(target)
    entered = {target for _, target in pairs}
    finished: dict[str, int] = {}
    seen: set[str] = set()
    for root in sorted(names, key=entered.__contains__):
        trail = [] if root in seen else [(root, iter(onward[root]))]
        seen.add(root)
        while trail:
            fresh = next((target for target in trail[-1][1] if target not in seen), None)
            if fresh is None:
                finished[trail.pop()[0]] = len(finished)
            else:
                seen.add(fresh)
                trail.append((fresh, iter(onward[fresh])))
    forward: dict[str, list[str]] = {name: [] for name in names}
    for origin, target in dict.fromkeys(
        p if finished[p[0]] > finished[p[1]] else (p[1], p[0]) for p in pairs
    ):
        forward[origin].append(target)
    return forward


def _depths(forward: dict[str, list[str]]) -> dict[str, int]:
    depth = dict.fromkeys(forward, 0)
    for name in upstream_first(forward):
        for target in forward[name]:
            depth[target] = max(depth[target], depth[name] + 1)
    for name, targets in forward.items():
        if depth[name] == 0 and targets:  # a source stands beside the first node that it feeds
            depth[name] = min(depth[target] for target in targets) - 1
    return depth


def _chains(forward: dict[str, list[str]], depth: dict[str, int]) -> dict[Pair, list[Hashable]]:
    """Each arrow as its two ends, with a lane between them in every column that it skips."""
    skipped = {
        (a, b): range(depth[a] + 1, depth[b]) for a, targets in forward.items() for b in targets
    }
    if sum(map(len, skipped.values())) > MOST_LANES:
        skipped = dict.fromkeys(skipped, range(0))
    return {
        (a, b): [a, *((a, b, column) for column in columns), b]
        for (a, b), columns in skipped.items()
    }


def _heights(
    columns: list[list[Hashable]],
    before: dict[Hashable, list[Hashable]],
    after: dict[Hashable, list[Hashable]],
) -> dict[Hashable, float]:
    """Moves everything level with its neighbours, which also undoes most crossings."""
    height: dict[Hashable, float] = {}
    for column in columns:
        height |= _spread(dict.fromkeys(column, 0.0))
    down, up = (columns, before), (columns[::-1], after)
    for order, neighbours in [down, up] * SWEEPS + [down]:
        for column in order:
            column.sort(key=height.__getitem__)
            near = {item: neighbours.get(item, [item]) for item in column}
            height |= _spread({item: fmean(height[n] for n in own) for item, own in near.items()})
    return height


def _spread(wanted: dict[Hashable, float]) -> dict[Hashable, float]:
    """The nearest heights at which nothing overlaps: items that collide move as one block."""
    items = sorted(wanted, key=wanted.__getitem__)
    offsets, filled = [], 0.0
    blocks: list[list[float]] = []
    for item in items:
        room = ROW if isinstance(item, str) else LANE
        offsets.append(filled + room / 2)
        filled += room
        blocks.append([wanted[item] - offsets[-1]])
        while len(blocks) > 1 and fmean(blocks[-2]) > fmean(blocks[-1]):
            blocks[-2:] = [blocks[-2] + blocks[-1]]
    tops = [top for block in blocks for top in [fmean(block)] * len(block)]
    return {item: top + offset for item, top, offset in zip(items, tops, offsets, strict=True)}


def _folded(columns: list[list[Hashable]], height: dict[Hashable, float]) -> dict[Hashable, Point]:
    """A long line winds back and forth, so that it fits a page at a size that can be read."""
    points: dict[Hashable, Point] = {}
    top = float(MARGIN)
    for band, first in enumerate(range(0, len(columns), MOST_COLUMNS)):
        shown = columns[first : first + MOST_COLUMNS]
        heights = [height[item] for column in shown for item in column] or [0.0]
        highest, lowest = min(heights), max(heights)
        for place, column in enumerate(shown):
            x = MARGIN + COLUMN * (MOST_COLUMNS - 1 - place if band % 2 else place)
            for item in column:
                # Mirroring a row that runs backwards keeps the arrows from crossing at the turn.
                down = lowest - height[item] if band % 2 else height[item] - highest
                points[item] = x, round(top + down)
        top += lowest - highest + ROW + LANE
    return points


def _around(given: Mapping[str, Point], automatic: dict[str, Point]) -> dict[str, Point]:
    placed = {name: given[name] for name in automatic if name in given}
    for name, (x, y) in automatic.items():
        if name not in placed:
            while any(
                abs(x - u) < NODE_WIDTH + LANE and abs(y - v) < NODE_HEIGHT + LANE
                for u, v in placed.values()
            ):
                y += ROW
            placed[name] = x, y
    return {name: placed[name] for name in automatic}
