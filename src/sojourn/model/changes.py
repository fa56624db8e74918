"""Variants of a model: the same network with some parameters or keys set to other values."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sojourn.errors import InputError, KeyPath, shorten, suggest
from sojourn.model.effects import require_effect
from sojourn.model.network import Network
from sojourn.model.settings import RunSettings

NAMED_SECTIONS = ("sources", "stations", "joins", "classes")


def changed(network: Network, changes: Mapping[str, Any], *, must_matter: bool = True) -> Network:
    """A copy with each change made. A change names a parameter, a pool, or a path such as `Tellers.servers`.

    One that can have no effect on the model is refused, unless `must_matter` is false.
    """
    if not isinstance(changes, Mapping) or not all(isinstance(address, str) for address in changes):
        raise InputError('it must map names to values, as in {"Desk.servers": 3}.', ("set",))
    data = network.written()
    lines = dict(network.origin.lines)
    paths = []
    for address, value in changes.items():
        paths.append(path := path_of(data, address))
        group: Any = data
        for part in path[:-1]:
            if isinstance(group, dict) and not isinstance(group.get(part), dict | list):
                group[part] = {}
            group = group[part]
        group[path[-1]] = value
        # The file's lines no longer hold this value, so an error in it must not point there.
        lines = {known: line for known, line in lines.items() if known[: len(path)] != path}
        lines[path] = 0
    twin = network.model_copy()
    twin._origin = replace(network.origin, lines=lines)
    variant = twin.copy_with(data)
    with variant.origin.locating():
        require_effect(variant, paths if must_matter else ())
    return variant


def with_run(network: Network, **settings: Any) -> Network:
    """A copy with these keys of `run` set. Those that are None stay as they were."""
    return changed(network, {f"run.{key}": value for key, value in settings.items() if value is not None})


def path_of(data: Mapping[str, Any], address: str) -> KeyPath:
    for section in ("parameters", "pools"):
        if address in data.get(section, {}):
            return section, address
    if address.startswith("run.") and address.count(".") == 1 and address[4:] in RunSettings.model_fields:
        return "run", address[4:]
    owners = [(name, section) for section in NAMED_SECTIONS for name in data.get(section, {})]
    # Names may hold dots, so the longest one that fits wins.
    for name, section in sorted((o for o in owners if address.startswith(o[0] + ".")), key=lambda o: -len(o[0])):
        return section, name, *_split(data[section][name], address[len(name) + 1 :])
    head, _, rest = address.partition(".")
    if head == "run" and rest:
        return "run", *_split(data.get("run"), rest)
    if head in (*NAMED_SECTIONS, "pools", "parameters") and rest:
        path = head, *_split(data.get(head), rest)
        if path[1] in data.get(head, {}):
            return path
    if address in ("name", "time_unit"):
        return (address,)
    known = [*data.get("parameters", {}), *data.get("pools", {})]
    known += [f"{name}.{rest or 'servers'}" for name, section in owners if rest or section == "stations"]
    raise InputError(
        f"'{shorten(address)}' is not a parameter or a path such as Desk.servers. {suggest(address, known)}"
    )


def _split(group: Any, rest: str) -> KeyPath:
    head, _, tail = rest.partition(".")
    if isinstance(group, list):
        if not head.isdecimal() or not 1 <= int(head) <= len(group):
            raise InputError(f"'{shorten(head)}' is not a place in the list. Give a number from 1 to {len(group)}.")
        return int(head) - 1, *(_split(group[int(head) - 1], tail) if tail else ())
    present = {str(name): name for name in group} if isinstance(group, dict) else {}
    fitting = [name for name in present if rest == name or rest.startswith(name + ".")]
    if fitting:
        head = max(fitting, key=len)
        tail = rest[len(head) + 1 :]
        return present[head], *(_split(group[present[head]], tail) if tail else ())
    return head, *(_split(None, tail) if tail else ())
