"""Deletes part of a model, and mends whatever referred to it."""

from __future__ import annotations

from typing import Any

from sojourn.errors import KeyPath
from sojourn.formats.yaml.editor import Document, KeyMove, at
from sojourn.model.declarations import written_keys
from sojourn.model.key_groups import Branch
from sojourn.model.keys import EXIT, LOST
from sojourn.model.network import Network
from sojourn.studio.editing.expressions import expressions_without, readers, renamed_figure
from sojourn.studio.editing.needs import place_in_words, still_needed
from sojourn.studio.editing.scenarios import Setting, carry_over, follow, settings
from sojourn.studio.editing.shares import give_share, spread_share
from sojourn.studio.references import (
    Thing,
    assignments_to,
    declarations_of,
    figures,
    inside,
    mentions,
    thing_at,
)

_CLASS_CHANCES = "class", "becomes"


def delete(document: Document, path: KeyPath) -> None:
    """Removes the key or the item at this path.

    What can't be done without, such as a parameter that a key still reads, is refused.
    """
    thing, found, since = thing_at(path), settings(document.data), len(document.moves)
    _remove(document, path)
    if thing is not None and not declarations_of(document.data, thing):
        document.moves.append(KeyMove(path, None))
        _forget(document, thing)
        carry_over(
            document, _still_there(document, found), lambda own: _forget_in_setting(own, thing)
        )
    follow(document, _still_there(document, found), since)  # some set a part of what has gone


def _still_there(document: Document, found: list[Setting]) -> list[Setting]:
    return [own for own in found if own.place in inside(document.data, own.place[:-1])]


def _forget_in_setting(model: Document, thing: Thing) -> None:
    for path in declarations_of(model.data, thing):
        model.remove(path)
    _forget(model, thing)


def _forget(document: Document, thing: Thing) -> None:
    data = document.data
    # With a node called lost gone, the word has its usual meaning again.
    while thing != Thing("node", LOST) and (mention := next(mentions(data, thing), None)):
        path = mention.path
        if not mention.is_key and _is_condition(data, path[:-1]) and path[-1] == "to":
            document.put(path, _end_of(path))
        elif not mention.is_key and path[-1] == "at":  # a step or a measure is nothing without it
            _remove_dependent(document, path[:-1])
        elif path[2:5:2] == ("servers", "classes") and len(inside(data, path[:5])) < 2:
            _remove_dependent(document, path[:4])  # with no classes, it would serve them all
        else:
            _remove(document, path)
    for path in figures(data):
        if renamed_figure(str(path[-1]), thing, "") != path[-1]:
            remove_with_empty_holders(document, path)
    while found := [path for path in readers(data, thing) if path[0] == "measures"]:
        if thing.kind not in ("node", "class", "server", "measure", "pool"):
            break
        _remove_dependent(document, found[0][:2])
    if thing.kind in ("node", "class"):
        for path, text in expressions_without(data, thing):
            document.put(path, text)
            document.remarks.append(f"{place_in_words(path)} read {thing.name}, and is now: {text}")
    elif users := _users(data, thing):
        raise still_needed(thing.name, users[0])


def _users(data: Any, thing: Thing) -> list[KeyPath]:
    is_still_set = thing.kind == "job attribute" and assignments_to(data, thing)
    return [] if is_still_set else readers(data, thing) + assignments_to(data, thing)


def _remove_dependent(document: Document, path: KeyPath) -> None:
    if thing := thing_at(path):
        document.remarks.append(f"The {thing.kind} {thing.name} had to go too.")
        delete(document, path)
    else:
        remove_with_empty_holders(document, path)


def _remove(document: Document, path: KeyPath) -> None:
    """One of several probabilities leaves its share to the others."""
    holder, group = path[:-1], at(document.data, path[:-1])
    kind = next((key.kind for own, key, _ in _keys(document) if own == holder), None)
    is_route = kind is not None and kind.names == "node" and not kind.is_mapping
    if not isinstance(group, dict) or not (is_route or (kind and holder[-1] in _CLASS_CHANCES)):
        is_last_way = _is_condition(document.data, path) and path[-1] == len(group) - 1
        remove_with_empty_holders(document, path)
        if is_last_way and group:  # the one before it now takes every job that is left
            document.remove((*holder, len(group) - 1, "if"))
        return
    end = _end_of(holder)
    if is_route and path[-1] != end:
        said = f"the share of {path[-1]}, {group[path[-1]]}, has gone to {end}."
        give_share(document, path, end)
    else:
        said = f"the share of {path[-1]}, {group[path[-1]]}, has been spread over the others."
        spread_share(document, path)
    document.remarks.append(f"{place_in_words(holder)}: {said}")
    is_default = is_route and list(group) == [end] and not _is_condition(document.data, holder[:-1])
    if not group or (is_default and len(holder) == 3):
        remove_with_empty_holders(document, holder)
    elif len(group) == 1:
        document.put(holder, next(iter(group)))


def _keys(document: Document) -> Any:
    return written_keys(Network, document.data)


def _end_of(path: KeyPath) -> str:
    """Where jobs go when this key names no node. Those that were not served must stay lost."""
    key = path[-3] if len(path) > 4 and isinstance(path[-2], int) else path[-1]
    return LOST if str(key).startswith("on_") else EXIT


def _is_condition(data: Any, path: KeyPath) -> bool:
    """Whether this is an item of a list of conditions."""
    is_item = bool(path) and isinstance(path[-1], int) and isinstance(at(data, path), dict)
    keys = written_keys(Network, data)
    return is_item and any(key.kind.group is Branch and own == path[:-1] for own, key, _ in keys)


def remove_with_empty_holders(document: Document, path: KeyPath) -> None:
    """An empty `breakdown` or `to` would be an error, so it goes too. What has a name stays."""
    document.remove(path)
    holder = path[:-1]
    if not holder or at(document.data, holder) not in ({}, []):
        return
    is_named = isinstance(holder[-1], str) and (
        holder[:-1] == ("scenarios",)
        or any(key.kind.has_many and own == holder[:-1] for own, key, _ in _keys(document))
    )
    if is_named:
        return
    if holder[-1] == "to" and _is_condition(document.data, holder[:-1]):
        document.put(holder, _end_of(holder))
    else:
        remove_with_empty_holders(document, holder)
