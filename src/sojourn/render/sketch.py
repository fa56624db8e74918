"""A model's diagram before any run, drawn from its keys as written, so it may be unfinished."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from markupsafe import Markup

from sojourn.errors import InputError, shorten
from sojourn.formats.model_file import FilePath, as_path
from sojourn.formats.output_kinds import DIAGRAM
from sojourn.io.checksums import MARKUP_COMMENT, sealed
from sojourn.io.outputs import writing
from sojourn.model.expressions.calls import calls
from sojourn.model.joins import Join
from sojourn.model.keys import EXIT
from sojourn.model.network import Network
from sojourn.model.nodes import Node, Station
from sojourn.render.diagram import MOST_NODES, Arrow, Box, diagram
from sojourn.render.placement import condition_for, conditions, ends, given_positions, links
from sojourn.statistics.digits import exact_figure
from sojourn.vocabulary import Vocabulary

LONGEST_NOTE = 100


@dataclass(frozen=True)
class Sketch:
    """What `Network.plot()` gives: a picture that a notebook shows."""

    svg: str

    def _repr_html_(self) -> str:
        return Markup('<div style="overflow:auto">{}</div>').format(Markup(self.svg))

    def __repr__(self) -> str:
        return "<A network's diagram: show it in a notebook, or save it as .svg>"

    def save(self, path: FilePath, *, overwrite: bool = False) -> None:
        """Writes it as SVG. Any file but an earlier diagram needs `overwrite=True`."""
        if as_path(path).suffix.lower() != ".svg":
            raise InputError(f"'{path}' must end in .svg, which is how a diagram is saved.")
        with writing(path, DIAGRAM, overwrite) as file:
            file.write(self.svg)


def sketch(network: Network) -> Sketch:
    """Its nodes with their servers, and its ways with their shares."""
    if len(network) > MOST_NODES:
        raise InputError(
            f"with {len(network):,} nodes, the network is too large to draw. "
            f"The limit is {MOST_NODES}."
        )
    ways = [(link.origin, link.target, link.way != "to") for link in links(network)]
    onward = Counter(origin for origin, _, is_diversion in ways if not is_diversion)
    last_steps = {
        job_class.route[-1].at
        for job_class in network.classes.values()
        if job_class.route and not job_class.reference
    }
    ways += [(link.origin, link.target, False) for link in ends(network) if link.way == "to"]
    for node in network:
        if node.name in last_steps or (node.to is None and not onward[node.name]):
            ways.append((node.name, EXIT, False))
    arrows = [Arrow(*way, label=_label(network, *way)) for way in dict.fromkeys(ways)]
    words = network.words
    boxes = [
        Box(
            node.name,
            node.section().removesuffix("s"),
            _caption(node, network, words.at(node.name)),
        )
        for node in network
    ]
    notes = [
        shorten(f"{node.name}, {label}: {branch.condition}", LONGEST_NOTE)
        for node in network
        for label, branch in conditions(node.to).items()
        if branch.condition is not None
    ]
    notes += [
        shorten(words.say("{} splits each job into {} parts", node.name, node.split), LONGEST_NOTE)
        for node in network
        if node.split is not None
    ]
    title = network.name or "The network"
    svg = str(diagram(boxes, arrows, given_positions(network), title, notes))
    return Sketch(sealed(svg, "Sojourn", MARKUP_COMMENT))


def _label(network: Network, origin: str, target: str, is_diversion: bool) -> str:
    """A share or a condition is shown only if it holds for every job."""
    node = network[origin]
    ending = "" if target in network else "out" if target == EXIT else target
    by_class = any(visit.to for visit in (getattr(node, "per_class", None) or {}).values())
    if not (is_diversion or by_class) and (condition := condition_for(node.to, target)):
        return f"{shorten(condition, 10)} {ending}".strip()
    written: object = ""
    if isinstance(node.to, dict) and not (is_diversion or by_class):
        share = node.to.get(target)
        if share not in (None, 1):
            written = exact_figure(share, "share") if isinstance(share, int | float) else share
    return f"{shorten(str(written), 10)} {ending}".strip()


def _caption(node: Node, network: Network, words: Vocabulary) -> str:
    if isinstance(node, Join) and isinstance(node.takes, dict):
        return shorten(" + ".join(f"{count} {name}" for name, count in node.takes.items()), 21)
    if not isinstance(node, Station):
        return node.section().removesuffix("s")
    if node.slots is not None and "servers" not in node.model_fields_set:
        return "limited by slots"
    if (node.uses or node.acquire) and "servers" not in node.model_fields_set:
        return "served by a pool"
    if isinstance(node.servers, dict):
        return shorten(", ".join(node.servers), 21)
    servers, copies = (
        network.parameters.get(n, n) if isinstance(n, str) else n
        for n in (node.servers, node.copies)
    )
    if str(servers) == "inf":
        return words.say("unlimited servers")
    if calls(servers, "timetable"):
        return words.say("servers on shifts")
    if not isinstance(servers, int | float):
        return shorten(words.say("servers: {}", servers), 21)
    count = exact_figure(copies) if isinstance(copies, int | float) else copies
    times = "" if count is None else f"{count} × "
    noun = words.say("server" if servers == 1 else "servers")
    return shorten(f"{times}{exact_figure(servers)} {noun}", 21)
