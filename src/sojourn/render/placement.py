"""Where to draw each node: in columns from upstream to downstream, folded into rows if many.

Points are the centres of the nodes, in pixels, with y growing downwards.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from sojourn.model.declarations import declared
from sojourn.model.key_groups import Branch, Visit
from sojourn.model.keys import EXIT, LOST
from sojourn.model.network import Network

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
