"""Where a model's file gives a name to something, and where it refers to that name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, Literal, NamedTuple, get_args, get_origin

from sojourn.errors import KeyPath
from sojourn.formats.yaml.editor import at
from sojourn.model.declarations import (
    Key,
    ValueKind,
    declared,
    entries,
    groups_within,
    written_keys,
)
from sojourn.model.expressions.dimensions import Measure
from sojourn.model.keys import ONE_OF
from sojourn.model.network import Network
from sojourn.model.planning.graphs import reached

# What each section gives names to.
KINDS: dict[str, str] = {
    name: key.kind.declares for name, (_, key) in declared(Network).items() if key.kind.declares
}
NODE_SECTIONS = tuple(name for name, kind in KINDS.items() if kind == "node")
TITLES = "name", "label", "unit", "time_unit", "scenarios", "job_word", "server_word"


class Thing(NamedTuple):
    """Something that the model names, and that other keys or rules may refer to."""

    kind: str  # one of KINDS, or parameter, variable, server, job attribute or server attribute
    name: str
    station: str = ""  # of a named server


class Mention(NamedTuple):
    """One place where a name stands."""

    path: KeyPath
    is_key: bool  # of a mapping, as opposed to a value
    value_kind: ValueKind


def inside(data: Any, path: KeyPath) -> list[KeyPath]:
    """The paths of the entries of a mapping or a list."""
    return [(*path, part) for part, _ in entries(at(data, path))]


def thing_at(path: KeyPath) -> Thing | None:
    """What the key at this path gives a name to, if anything."""
    match path:
        case (str(section), str(name)) if section in KINDS:
            return Thing(KINDS[section], name)
        case ("parameters" | "variables" as section, str(name)):
            return Thing(str(section).removesuffix("s"), name)
        case ("stations", str(station), "servers", str(name)):
            return Thing("server", name, station)
        case ("sources", _, "attributes", str(name)):
            return Thing("job attribute", name)
        case ("stations", _, "servers", _, "attributes", str(name)):
            return Thing("server attribute", name)
    return None


def declarations_of(data: Any, thing: Thing) -> list[KeyPath]:
    """The keys that give it its name. Only an attribute may have several."""
    paths = (own for path, _, _ in written_keys(Network, data) for own in inside(data, path))
    return [path for path in paths if thing_at(path) == thing]


def assignments_to(data: Any, thing: Thing) -> list[KeyPath]:
    """The keys under `assign` that set a variable or a job's attribute."""
    target = {"variable": thing.name, "job attribute": f"job.{thing.name}"}.get(thing.kind)
    groups = (path for path, _, _ in written_keys(Network, data) if path[-1] == "assign")
    return [own for path in groups for own in inside(data, path) if own[-1] == target]


def mentions(data: Any, thing: Thing) -> Iterator[Mention]:
    """Where a key's value is the name of a node, a class or a pool, or holds it."""
    name = thing.name
    for path, key, value in written_keys(Network, data):
        if key.kind.names != thing.kind:
            continue
        if isinstance(value, dict):
            listed = inside(data, (*path, ONE_OF)) if thing.kind == "pool" else []
            yield from (Mention(own, False, key.kind) for own in listed if at(data, own) == name)
            if name in value and not (listed and name == ONE_OF):
                yield Mention((*path, name), True, key.kind)
        elif not key.kind.is_mapping:
            for place in (path, *inside(data, path)):
                if at(data, place) == name:
                    yield Mention(place, False, key.kind)


def figures(data: Any) -> list[KeyPath]:
    """The keys that are addresses of figures, such as those in `run.precision`."""
    groups = (path for path, key, _ in written_keys(Network, data) if key.kind.names == "figure")
    return [own for path in groups for own in inside(data, path) if isinstance(own[-1], str)]


def expressions(data: Any) -> Iterator[tuple[KeyPath, str, ValueKind]]:
    """Every text that may be an expression."""
    for path, key, value in written_keys(Network, data):
        if path[-1] in TITLES or id(key) in _choices():
            continue
        kind = key.kind
        # Outside a mapping's values, a key that takes names has nothing else.
        if kind.names and not kind.is_mapping and not isinstance(value, dict):
            continue
        is_one_group = kind.group is not None and not kind.holds_many(value)
        for place in (path, *(() if is_one_group else inside(data, path))):
            if isinstance(text := at(data, place), str):
                yield place, text, kind


def counting_parameters(data: Any) -> set[str]:
    """Those that a number of servers, places or jobs is worked out from."""

    def names(value: object) -> set[str]:
        return set(re.findall(r"\w+", str(value))) & parameters.keys()

    parameters = dict(entries(at(data, ("parameters",))))
    counts = [
        value
        for path, key, value in written_keys(Network, data)
        if (key.kind.measure is Measure.COUNT or path == ("pools",))
        and not (path[-1] == "servers" and isinstance(value, dict))
    ]
    return reached({name: names(value) for name, value in parameters.items()}, names(counts))


@cache
def _choices() -> set[int]:
    """The identities of the keys that take one of a few words."""
    found: list[Key] = []
    for group in groups_within(Network):
        for attribute, key in declared(group).values():
            annotation = group.model_fields[attribute].annotation
            if any(get_origin(own) is Literal for own in (annotation, *get_args(annotation))):
                found.append(key)
    return set(map(id, found))
