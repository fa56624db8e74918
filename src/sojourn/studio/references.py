"""Where a model's file refers to a node, a class or a pool by name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from sojourn.errors import KeyPath
from sojourn.formats.yaml.editor import Document, at
from sojourn.model.declarations import ValueKind, declared, entries, written_keys
from sojourn.model.key_groups import Branch
from sojourn.model.keys import EXIT, ONE_OF
from sojourn.model.network import Network
from sojourn.statistics.measuring.address import Address
from sojourn.studio.renaming import renamed_in

# What each section gives names to.
KINDS: dict[str, str] = {
    name: key.kind.declares for name, (_, key) in declared(Network).items() if key.kind.declares
}
NODE_SECTIONS = tuple(name for name, kind in KINDS.items() if kind == "node")
TITLES = "name", "label", "unit"


class Mention(NamedTuple):
    """One place where a name stands."""

    path: KeyPath
    is_key: bool  # of a mapping, as opposed to a value
    value_kind: ValueKind


def inside(data: Any, path: KeyPath) -> list[KeyPath]:
    """The paths of the entries of a mapping or a list."""
    return [(*path, part) for part, _ in entries(at(data, path))]


def _mentions(data: Any, kind: str, name: str) -> Iterator[Mention]:
    for path, key, value in written_keys(Network, data):
        if key.kind.names != kind:
            continue
        if isinstance(value, dict):
            listed = inside(data, (*path, ONE_OF)) if kind == "pool" else []
            yield from (Mention(own, False, key.kind) for own in listed if at(data, own) == name)
            if name in value and not (listed and name == ONE_OF):
                yield Mention((*path, name), True, key.kind)
        elif not key.kind.is_mapping:
            for place in (path, *inside(data, path)):
                if at(data, place) == name:
                    yield Mention(place, False, key.kind)


def _figures(data: Any, kind: str, name: str) -> Iterator[tuple[KeyPath, Address, re.Match[str]]]:
    """The addresses, such as those in `run.precision`, whose subject holds the name."""
    own = re.escape(name)
    pattern = rf".+\[({own})\]" if kind == "class" else rf"({own})(\[.*\]|/.+|#\d+)?"
    if kind == "measure":
        return
    for path, key, value in written_keys(Network, data):
        for text, _ in entries(value) if key.kind.names == "figure" else ():
            address = Address.parse(str(text))
            if address and (found := re.fullmatch(pattern, address.subject)):
                yield (*path, text), address, found


def _measured(data: Any, measure: str) -> list[KeyPath]:
    """The addresses, such as those in `run.precision`, of a measure or of its percentiles."""
    keys = (path for path, key, _ in written_keys(Network, data) if key.kind.names == "figure")
    paths = (own for path in keys for own in inside(data, path))
    return [path for path in paths if renamed_in(str(path[-1]), "measure", measure, "") != path[-1]]


def _expressions(data: Any) -> Iterator[tuple[KeyPath, str]]:
    """Every text that may be an expression."""
    for path, key, _ in written_keys(Network, data):
        if key.kind.names is None and path[-1] not in TITLES:
            # One level down are the values of such keys as parameters and assign.
            for place in (path, *(() if key.kind.group else inside(data, path))):
                if isinstance(text := at(data, place), str):
                    yield place, text


def rename_mentions(document: Document, kind: str, old: str, new: str) -> None:
    """Follows a renamed node, class, pool or measure, wherever a key or a rule refers to it."""
    for path, text in list(_expressions(document.data)):
        if (changed := renamed_in(text, kind, old, new, path[0] == "measures")) != text:
            document.put(path, changed)
    for path in _measured(document.data, old) if kind == "measure" else ():
        document.rename(path, renamed_in(str(path[-1]), kind, old, new))
    for path, is_key, _ in list(_mentions(document.data, kind, old)):
        (document.rename if is_key else document.put)(path, new)
    for path, address, found in list(_figures(document.data, kind, old)):
        subject = found.string[: found.start(1)] + new + found.string[found.end(1) :]
        document.rename(path, str(Address(subject, address.metric, address.percentile)))


def remove_mentions(document: Document, kind: str, name: str) -> None:
    """Jobs that went to a deleted node by chance leave instead, so no other chance changes."""
    while mention := next(_mentions(document.data, kind, name), None):
        path, is_key, value_kind = mention
        if is_key and kind == "node" and not value_kind.is_mapping:
            _send_to_exit(document, path)
        elif path[-1] == "to" and not is_key and _is_condition(document.data, path[:-1]):
            document.put(path, EXIT)
        elif path[-1] == "at" and not is_key:  # a step or a measure is nothing without it
            remove_with_empty_holders(document, path[:-1])
        else:
            remove_with_empty_holders(document, path)
    figures = [path for path, _, _ in _figures(document.data, kind, name)]
    for path in _measured(document.data, name) if kind == "measure" else figures:
        remove_with_empty_holders(document, path)


def _is_condition(data: Any, path: KeyPath) -> bool:
    """Whether this is an item of a list of conditions."""
    keys = written_keys(Network, data)
    return any(key.kind.group is Branch and own == path[:-1] for own, key, _ in keys)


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
    """An empty `breakdown` or `to` would be an error, so it goes too. What has a name stays."""
    document.remove(path)
    holder = path[:-1]
    if not holder or at(document.data, holder) not in ({}, []):
        return
    is_named = isinstance(holder[-1], str) and any(
        key.kind.has_many and own == holder[:-1]
        for own, key, _ in written_keys(Network, document.data)
    )
    if not is_named:
        remove_with_empty_holders(document, holder)
