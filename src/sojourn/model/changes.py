"""Variants of a model: the same network with some parameters or keys set to other values."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sojourn import limits
from sojourn.errors import InputError, KeyPath, shorten, suggest, under
from sojourn.model.declarations import entries, kind_at
from sojourn.model.expressions.syntax import expression
from sojourn.model.expressions.tree import Call, Expression
from sojourn.model.idle_changes import require_effect
from sojourn.model.keys import Keys
from sojourn.model.network import Network
from sojourn.model.settings import RunSettings
from sojourn.vocabulary import Sentence

NAMED_SECTIONS = ("sources", "stations", "joins", "classes")


def changed(network: Network, changes: Mapping[Any, Any], *, must_matter: bool = True) -> Network:
    """A copy with each change made.

    A change names a parameter, a pool, a variable, or a path such as `Tellers.servers`. Code that
    has the keys already gives them as a `KeyPath`, which no dot in a name can confuse.

    One that can have no effect on the model is refused, unless `must_matter` is false.
    """
    if not isinstance(changes, Mapping) or not all(isinstance(at, str | tuple) for at in changes):
        raise InputError('it must map names to values, as in {"Desk.servers": 3}.', ("set",))
    data = network.written()
    paths = []
    for address, value in changes.items():
        replaces_group = value is None or isinstance(value, Mapping | Keys)
        paths.append(path := (named_path if replaces_group else path_of)(data, address))
        if _is_argument(data, path):
            with under(*path):
                value = _with_argument(_value_at(data, path[:-1]), str(path[-1]), value)
            paths[-1] = path = path[:-1]
        group: Any = data
        for depth, part in enumerate(path[:-1], 1):
            if isinstance(group, dict) and not isinstance(path[depth], int):
                group[part] = _as_mapping(group, path[:depth])
            group = group[part]
        group[path[-1]] = value
    twin = network.model_copy()
    twin._origin = replace(network.origin, lines=_lines_without(network.origin.lines, paths))
    variant = twin.copy_with(data)
    with variant.locating():
        require_effect(variant, paths if must_matter else ())
    return variant


def _value_at(data: Any, path: KeyPath) -> Any:
    for part in path:
        data = dict(entries(data)).get(part)
    return data


def arguments_of(written: object) -> dict[str, Expression]:
    """The named arguments of a value such as `exponential(mean=3)`. A path may end in one."""
    with suppress(InputError):  # some text is a name or a title
        if isinstance(written, str | Expression) and isinstance(tree := expression(written), Call):
            return dict(tree.keywords)
    return {}


def _is_argument(data: Any, path: KeyPath) -> bool:
    """A call may also be the short form of a group, whose keys a path can name."""
    arguments = arguments_of(_value_at(data, path[:-1]))
    return bool(arguments) and (path[-1] in arguments or not _may_be_group(path[:-1]))


def _may_be_group(path: KeyPath) -> bool:
    kind = kind_at(Network, path)
    return kind is not None and bool(kind.group or kind.is_mapping or kind.for_each_of)


def _with_argument(written: object, name: str, value: object) -> Expression:
    call, arguments = expression(written), arguments_of(written)
    assert isinstance(call, Call)
    if name not in arguments:
        raise InputError(f"'{shorten(str(call))}' has no such argument. {suggest(name, arguments)}")
    return replace(call, keywords=tuple((arguments | {name: expression(value)}).items()))


def _as_mapping(holder: dict[Any, Any], path: KeyPath) -> Any:
    """The value at this path with any short form spelled out, so that one entry can change."""
    value, kind = holder.get(path[-1]), kind_at(Network, path)
    if isinstance(value, dict):
        return value
    if path[2:3] == ("servers",) and path[4:] == ("classes",):
        if value is None:
            cause = Sentence("the server lists no classes, so one skill would become its only one.")
            raise InputError(cause + " List its classes first.", path)
        return {name: {} for name in ([value] if isinstance(value, str) else value)}
    if value is None or kind is None:
        return {}
    if kind.main_key:
        return {kind.main_key: value}
    classes = holder.get(kind.for_each_of)
    return dict.fromkeys(classes, value) if isinstance(classes, dict) else {}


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


def path_of(data: Mapping[str, Any], address: str | KeyPath) -> KeyPath:
    """The keys that an address such as `Desk.servers` stands for, in a model as written.

    A group that has a short form, such as a pool, stands for the key that the short form gives.
    """
    path = named_path(data, address)
    kind = kind_at(Network, path)
    value = _value_at(data, path)
    return (*path, kind.main_key) if kind and kind.main_key and isinstance(value, dict) else path


def named_path(data: Mapping[str, Any], address: str | KeyPath) -> KeyPath:
    """The keys that an address spells out, even where they end at a group."""
    if isinstance(address, tuple):
        return address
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
        for section in (own for own in (*NAMED_SECTIONS, "pools") if name in data.get(own, {})):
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
    if head == "classes" and isinstance(group, dict) and isinstance(group.get(head), list) and tail:
        skills = dict.fromkeys(group[head])
        if not tail.isdecimal() or tail in skills:  # a class's skill, and no place in the list
            return head, *_split(skills, tail)
    present = {str(name): name for name in group} if isinstance(group, dict) else {}
    fitting = [name for name in present if rest == name or rest.startswith(name + ".")]
    if fitting:
        head = max(fitting, key=len)
        tail = rest[len(head) + 1 :]
        return present[head], *(_split(group[present[head]], tail) if tail else ())
    return tuple(rest.removesuffix(".").split("."))
