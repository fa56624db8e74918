"""Where a model's file refers to a node, a class or a pool by name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from sojourn.errors import KeyPath
from sojourn.model.keys import EXIT
from sojourn.studio.document import Document, at

NODE_SECTIONS = ("sources", "stations", "joins")
ROUTE_KEYS = ("to", "on_drop", "on_abandon")
KINDS = dict.fromkeys(NODE_SECTIONS, "node") | {"classes": "class", "pools": "pool"}

# The keys whose value is a name, a list of names, or a mapping from names.
NAMING_KEYS = {
    "node": ROUTE_KEYS,
    "class": ("class", "becomes", "classes", "per_class", "initial"),
    "pool": ("uses", "acquire", "release"),
}


def inside(data: Any, path: KeyPath) -> list[KeyPath]:
    """The paths of the entries of a mapping or a list."""
    group = at(data, path)
    parts = (
        group if isinstance(group, dict) else range(len(group)) if isinstance(group, list) else ()
    )
    return [(*path, part) for part in parts]


def _groups_of_keys(data: Any) -> Iterator[KeyPath]:
    for section in NODE_SECTIONS:
        for node in inside(data, (section,)):
            yield from (
                node,
                *inside(data, (*node, "per_class")),
                *inside(data, (*node, "servers")),
            )
    for job_class in inside(data, ("classes",)):
        yield from inside(data, (*job_class, "route"))


def _naming_values(data: Any, kind: str) -> Iterator[KeyPath]:
    for group in _groups_of_keys(data):
        for key in NAMING_KEYS[kind]:
            if key != "initial" or isinstance(at(data, (*group, key)), dict):
                yield *group, key
    if kind == "node":
        for job_class in inside(data, ("classes",)):
            yield from ((*job_class, "route"), (*job_class, "reference"))
            yield from ((*step, "at") for step in inside(data, (*job_class, "route")))
        yield from (("run", "stop", count) for count in ("arrivals", "departures"))


def _mentions(data: Any, kind: str, name: str) -> Iterator[tuple[KeyPath, bool]]:
    """Each place where the name stands, and whether it stands there as a key."""
    for path in _naming_values(data, kind):
        value = at(data, path)
        if isinstance(value, dict):
            yield from [((*path, name), True)] * (name in value)
        else:
            yield from (
                (place, False) for place in (path, *inside(data, path)) if at(data, place) == name
            )


def _aims(data: Any, kind: str, name: str) -> Iterator[tuple[KeyPath, re.Match[str]]]:
    """The addresses in `run.precision` that hold the name."""
    own = re.escape(name)
    pattern = rf".+\[({own})\]\.\w+" if kind == "class" else rf"({own})(\[.*\]|/.+|#\d+)?\.\w+"
    for path in inside(data, ("run", "precision")):
        if found := re.fullmatch(pattern, str(path[-1])):
            yield path, found


def rename_mentions(document: Document, kind: str, old: str, new: str) -> None:
    for path, is_key in list(_mentions(document.data, kind, old)):
        (document.rename if is_key else document.put)(path, new)
    for path, found in list(_aims(document.data, kind, old)):
        document.rename(path, found.string[: found.start(1)] + new + found.string[found.end(1) :])


def remove_mentions(document: Document, kind: str, name: str) -> None:
    """Jobs that went to a deleted node by chance now leave, so no other route's probability changes."""
    while mention := next(_mentions(document.data, kind, name), None):
        path, is_key = mention
        if is_key and kind == "node" and path[-2] in ROUTE_KEYS:
            _send_to_exit(document, path)
        else:
            remove_with_empty_holders(
                document, path[:-1] if path[-1] == "at" and not is_key else path
            )
    for path, _ in list(_aims(document.data, kind, name)):
        remove_with_empty_holders(document, path)


def _send_to_exit(document: Document, path: KeyPath) -> None:
    """Gives the probability at this path to `exit`."""
    shares = at(document.data, path[:-1])
    if set(shares) <= {path[-1], EXIT}:
        document.remove(path[:-1])
    elif EXIT not in shares:
        document.rename(path, EXIT)
    else:
        own, leaving = shares[path[-1]], shares[EXIT]
        try:
            total = f"{float(leaving) + float(own):.12g}"
        except (TypeError, ValueError):
            total = f"{leaving} + {own}"
        document.put((*path[:-1], EXIT), total)
        document.remove(path)


def remove_with_empty_holders(document: Document, path: KeyPath) -> None:
    """An empty `breakdown` or `to` would be an error, so it goes too. Something that has a name stays."""
    document.remove(path)
    holder = path[:-1]
    is_named = (len(holder) == 2 and holder[0] in KINDS) or (
        len(holder) == 4 and holder[2] in ("servers", "per_class")
    )
    if holder and not is_named and at(document.data, holder) in ({}, []):
        remove_with_empty_holders(document, holder)
