"""Variants of a model: the same network with some parameters or keys set to other values."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sojourn import limits
from sojourn.errors import InputError, KeyPath, shorten, suggest
from sojourn.model.idle_changes import require_effect
from sojourn.model.network import Network
from sojourn.model.settings import RunSettings

NAMED_SECTIONS = ("sources", "stations", "joins", "classes")


def changed(network: Network, changes: Mapping[str, Any], *, must_matter: bool = True) -> Network:
    """A copy with each change made.

    A change names a parameter, a pool, a variable, or a path such as `Tellers.servers`.

    One that can have no effect on the model is refused, unless `must_matter` is false.
    """
    if not isinstance(changes, Mapping) or not all(isinstance(address, str) for address in changes):
        raise InputError('it must map names to values, as in {"Desk.servers": 3}.', ("set",))
    data = network.written()
    paths = []
    for address, value in changes.items():
        paths.append(path := path_of(data, address))
        group: Any = data
        for part in path[:-1]:
            if isinstance(group, dict) and not isinstance(group.get(part), dict | list):
                group[part] = {}
            group = group[part]
        group[path[-1]] = value
    twin = network.model_copy()
    twin._origin = replace(network.origin, lines=_lines_without(network.origin.lines, paths))
    variant = twin.copy_with(data)
    with variant.origin.locating():
        require_effect(variant, paths if must_matter else ())
    return variant


def _lines_without(lines: Mapping[KeyPath, int], paths: list[KeyPath]) -> dict[KeyPath, int]:
    """The file's lines no longer hold these paths' values, so an error must not point there."""
    blanks, lengths = dict.fromkeys(paths, 0), set(map(len, paths))
    return {
        path: line for path, line in lines.items() if all(path[:n] not in blanks for n in lengths)
    } | blanks


def with_run(network: Network, **settings: Any) -> Network:
    """A copy with these keys of `run` set. Those that are None stay as they were."""
    return changed(
        network, {f"run.{key}": value for key, value in settings.items() if value is not None}
    )


def path_of(data: Mapping[str, Any], address: str) -> KeyPath:
    """The keys that an address such as `Desk.servers` stands for, in a model as written."""
    for section in ("parameters", "pools", "variables"):
        if address in data.get(section, {}):
            return section, address
    if (
        address.startswith("run.")
        and address.count(".") == 1
        and address[4:] in RunSettings.model_fields
    ):
        return "run", address[4:]
    if address.count(".") >= limits.MODEL_NESTING:
        raise InputError(
            f"'{shorten(address)}' has too many parts: keys nest at most {limits.MODEL_NESTING} "
            "deep."
        )
    # Names may hold dots, so the longest one that fits wins.
    name = address
    while name := name.rpartition(".")[0]:
        for section in (section for section in NAMED_SECTIONS if name in data.get(section, {})):
            return section, name, *_split(data[section][name], address[len(name) + 1 :])
    head, _, rest = address.partition(".")
    if rest and (head == "run" or (head == "controls" and head in data)):
        return head, *_split(data.get(head), rest)
    if head in (*NAMED_SECTIONS, "pools", "parameters", "variables", "measures") and rest:
        path = head, *_split(data.get(head), rest)
        if path[1] in data.get(head, {}):
            return path
    if address in ("name", "time_unit", "controls"):
        return (address,)
    known = [*data.get("parameters", {}), *data.get("pools", {}), *data.get("variables", {})]
    owners = NAMED_SECTIONS if rest else ("stations",)
    known += [f"{name}.{rest or 'servers'}" for section in owners for name in data.get(section, {})]
    raise InputError(
        f"'{shorten(address)}' is not a parameter or a path such as Desk.servers. "
        f"{suggest(address, known)}"
    )


def _split(group: Any, rest: str) -> KeyPath:
    head, _, tail = rest.partition(".")
    if isinstance(group, list):
        if not head.isdecimal() or not 1 <= float(head) <= len(group):
            raise InputError(
                f"'{shorten(head)}' is not a place in the list. Give a number from 1 to "
                f"{len(group)}."
            )
        place = int(float(head)) - 1  # int() alone refuses thousands of digits
        return place, *(_split(group[place], tail) if tail else ())
    if head == "assign" and tail:  # job.NAME is one key
        return head, tail
    present = {str(name): name for name in group} if isinstance(group, dict) else {}
    fitting = [name for name in present if rest == name or rest.startswith(name + ".")]
    if fitting:
        head = max(fitting, key=len)
        tail = rest[len(head) + 1 :]
        return present[head], *(_split(group[present[head]], tail) if tail else ())
    return tuple(rest.removesuffix(".").split("."))
