"""A model's text as the page needs it: the forms' keys, the canvas's nodes, and what is wrong."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from sojourn.errors import InputError, NoAnswerError, OverloadedError, SojournError, plain
from sojourn.formats.yaml.editor import at, unshared
from sojourn.formats.yaml.reading import parse_yaml
from sojourn.model.expressions.calls import data_files
from sojourn.model.keys import EXIT
from sojourn.model.network import Network
from sojourn.model.nodes import Node, Station
from sojourn.model.planning.plan import StationPlan
from sojourn.model.planning.rules import LevelRule
from sojourn.model.planning.validation import Plan, validate
from sojourn.model.timetable import Timetable
from sojourn.render import placement
from sojourn.studio.editing.needs import StillNeededError
from sojourn.studio.editing.sketch import sketch
from sojourn.studio.editing.warnings import warnings
from sojourn.studio.forms.parts import explained
from sojourn.studio.references import NODE_SECTIONS, counting_parameters, inside
from sojourn.studio.workspace import Draft, Workspace
from sojourn.vocabulary import Noun

MOST_NODES = 500
DIVERSIONS = {
    "on_drop": "if full",
    "on_abandon": "gives up",
    "on_timeout": "timed out",
    "on_interrupt": "interrupted",
}


def problem(error: SojournError) -> dict[str, Any]:
    """An error for the page. Its `kind` is `overloaded`, `no_answer` or `input`."""
    kinds = {OverloadedError: "overloaded", NoAnswerError: "no_answer"}
    return {
        "kind": next((name for kind, name in kinds.items() if isinstance(error, kind)), "input"),
        "cause": error.cause,
        "path": list(error.path),
        "line": error.line or None,
        "needed_by": list(error.user) if isinstance(error, StillNeededError) else None,
    }


def outline(workspace: Workspace, draft: Draft) -> dict[str, Any]:
    """Text that is not YAML has only a problem. Any other model is drawn, however unfinished."""
    found: dict[str, Any] = {"text": draft.text, "path": draft.path, "problem": None}
    try:
        data, lines = parse_yaml(draft.text)
        data = {} if data is None else data
        if sum(len(inside(data, (section,))) for section in NODE_SECTIONS) > MOST_NODES:
            raise InputError(
                f"the studio draws at most {MOST_NODES} nodes. Use `sojourn run` for this model."
            )
        plan = None
        try:
            plan = validate(workspace.network(draft))
        except SojournError as error:
            found["problem"] = problem(error)
    except SojournError as error:
        return found | {"problem": problem(error)}
    if not isinstance(data, dict):
        return found
    network = plan.network if plan else sketch(data)
    files = workspace.stamps(draft.path, _data_files(data))
    places = placement.positions(network)
    words = network.words
    nodes = [
        _node(node, plan, words.at(node.name).server)
        | {"at": places[node.name], "line": lines.get(node.path)}
        for node in network
    ]
    return found | {
        "data": _ordered(data),
        "nodes": nodes,
        "links": list(_links(network, plan)),
        "sliders": list(_sliders(network)),
        "warnings": list(warnings(plan)) if plan else [],
        "files": files,
        "fingerprint": _fingerprint(draft, data, files),
        "forms": explained(data),
    }


def _data_files(data: dict[str, Any]) -> list[str]:
    parameters = data.get("parameters")
    own = parameters if isinstance(parameters, dict) else {}
    variants = [at(data, path) for path in inside(data, ("scenarios",))]
    # A scenario may name another file, through a parameter.
    setting = [each for each in variants if isinstance(each, dict) and each.keys() & own.keys()]
    found = data_files(data | {"parameters": own})
    for changes in setting if found else ():
        found += data_files(data | {"parameters": own | changes})
    return list(dict.fromkeys(found))


def _ordered(data: Any) -> Any:
    """Mappings as pairs, because JavaScript's objects reorder names that look like numbers."""
    if isinstance(data, dict):
        return {"pairs": [[key, _ordered(value)] for key, value in data.items()]}
    return [_ordered(item) for item in data] if isinstance(data, list) else data


def _fingerprint(draft: Draft, data: dict[str, Any], files: dict[str, str | None]) -> str:
    """Equal for two texts that differ only in comments, spacing or where the nodes are drawn."""
    data = unshared(data)
    for node in (at(data, path) for section in NODE_SECTIONS for path in inside(data, (section,))):
        if isinstance(node, dict):
            node.pop("position", None)
    folder = draft.path.rpartition("/")[0]
    return hashlib.sha256(json.dumps([folder, data, files]).encode()).hexdigest()


def _node(node: Node, plan: Plan | None, server: Noun) -> dict[str, Any]:
    station = plan.parts.nodes[node.name] if plan and not plan.varying else None
    if isinstance(station, StationPlan):
        caption = _staffing(station, server)
    elif isinstance(node, Station) and isinstance(node.servers, dict):
        caption = f"named {server.many}"
    else:
        caption = node.section().removesuffix("s")
    return {"name": node.name, "section": node.section(), "caption": caption}


def _staffing(station: StationPlan, server: Noun) -> str:
    most = station.most_servers
    if any(isinstance(team.count, LevelRule) for team in station.teams):
        return f"{server.many} by a rule"
    if most == float("inf"):
        return f"unlimited {server.many}"
    varies = any(isinstance(team.count, Timetable) for team in station.teams)
    copies = f"{station.copies} × " if station.copies else ""
    return f"{copies}{'up to ' * varies}{server.counted(most)}"


def _links(network: Network, plan: Plan | None) -> Iterator[dict[str, Any]]:
    if plan is None:
        leaving = [
            node.name for node in network if EXIT in dict(node.connections) or node.to is None
        ]
    else:
        moves = ((state, move) for state in plan.flow.reachable for move in plan.flow.moves[state])
        leaving = [state.node for state, move in moves if move.way == "to" and move.end == EXIT]
    exits = [placement.Link(name, EXIT, "to") for name in dict.fromkeys(leaving)]
    losses = [link for link in placement.ends(network) if link.way == "to" and link.target != EXIT]
    for link in [*placement.links(network), *losses, *exits]:
        yield link._asdict() | {"label": _label(network, link)}


def _label(network: Network, link: placement.Link) -> str:
    """The probability or the condition, where one holds for every job."""
    if link.way != "to":
        return DIVERSIONS.get(link.way, link.way)
    node = network[link.origin]
    overridden = any(visit.to for visit in (getattr(node, "per_class", None) or {}).values())
    routed = any(job_class.route for job_class in network.classes.values())
    if not (overridden or routed) and (condition := placement.condition_for(node.to, link.target)):
        return condition.replace("if ", "by rule ").replace("else", "otherwise")
    share = (
        node.to.get(link.target)
        if isinstance(node.to, dict) and not (overridden or routed)
        else None
    )
    return f"{plain(100 * share, 3)}%" if isinstance(share, int | float) else share or ""


def _sliders(network: Network) -> Iterator[dict[str, Any]]:
    """Parameters that are plain numbers. One that counts something moves in whole steps."""
    counting = counting_parameters(network.written())
    for name, value in network.parameters.items():
        with suppress(OverflowError, ValueError):
            if isinstance(value, int | float):
                yield {
                    "name": name,
                    "value": value,
                    "whole": value == int(value) and name in counting,
                }
