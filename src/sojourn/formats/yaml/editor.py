"""The one editor of model files, which the studio, `sojourn.save` and `staff -o` all use."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from sojourn.errors import InputError, KeyPath
from sojourn.formats.yaml.positions import locate
from sojourn.formats.yaml.reading import parse_yaml
from sojourn.formats.yaml.rewriting import RenamedKey, rewritten
from sojourn.model.network import Network

BY_HAND = (
    "this part of the file is written in a way that the forms can't change safely. "
    "Make the change in the YAML."
)
_SECTIONS: list[str | int] = list(Network.model_fields)


def at(data: Any, path: KeyPath) -> Any:
    """The value at this path, or None."""
    for part in path:
        if isinstance(data, list) and isinstance(part, int) and 0 <= part < len(data):
            data = data[part]
        else:
            data = data.get(part) if isinstance(data, dict) else None
    return data


def unshared(data: Any) -> Any:
    """A copy in which an alias is no longer the same object as its anchor."""
    return json.loads(json.dumps(data))


class KeyMove(NamedTuple):
    """The key at `path` got another name, or the item another place. With None, it has gone."""

    path: KeyPath
    to: str | int | None


class DataFolder(NamedTuple):
    """Where a model's data files are, and the folder outside which none may be read."""

    path: Path = Path()
    root: Path | None = None


class Document:
    """A model's YAML, open for changes. They are made to `data`, whose scalars are all text.

    `text` then rewrites only what differs, so comments, order, quotes and spacing stay. A comment
    goes with the key that it stands beside or directly above, when that is renamed or removed.
    """

    def __init__(self, text: str, folder: DataFolder | None = None) -> None:
        self.folder = folder or DataFolder()
        self._source = re.sub("\r\n?", "\n", text).removesuffix("\n") + "\n"
        data = parse_yaml(self._source)[0]
        if not isinstance(data, dict | None):
            raise InputError(
                "a model is a group of keys, such as sources: and stations:. "
                "Correct the YAML first."
            )
        self.data: Any = unshared(data or {})
        self.moves: list[KeyMove] = []
        self.remarks: list[str] = []  # on changes that go beyond what was asked for

    def now_at(self, path: KeyPath, since: int = 0) -> KeyPath | None:
        """Where the value now is that was at this path after `since` moves, if it is left."""
        for (*group, key), to in self.moves[since:]:
            depth = len(group)
            if list(path[:depth]) != group or len(path) == depth:
                continue
            own = path[depth]
            if own == key:
                if to is None:
                    return None
                own = to
            elif isinstance(key, int) and isinstance(own, int) and own > key:
                own -= 1
            path = *group, own, *path[depth + 1 :]
        return path

    def put(self, path: KeyPath, value: Any) -> None:
        """Sets a value, and makes any groups that are missing above it."""
        holder = at(self.data, path[:-1])
        if not isinstance(holder, dict | list):
            self.put(path[:-1], {path[-1]: value})
            return
        key = path[-1]
        if isinstance(holder, list) and key not in range(len(holder)):
            raise InputError(BY_HAND)  # a list stands where the forms expect a group of keys
        is_new = isinstance(holder, dict) and key not in holder
        holder[key] = _in_place_of(at(holder, (key,)), unshared(value))  # type: ignore[index]
        # A new section goes where files usually have it, and a node's position stays its last key.
        if is_new and len(path) == 1 and key in _SECTIONS:
            _move_before(self.data, key, _SECTIONS[_SECTIONS.index(key) + 1 :])
        elif is_new and len(path) == 3:
            _move_before(at(self.data, path[:-1]), key, ["position"])

    def remove(self, path: KeyPath) -> None:
        """Removes a key or an item, if it is there."""
        holder: Any = at(self.data, path[:-1])
        if isinstance(holder, dict) or (
            isinstance(holder, list) and path[-1] in range(len(holder))
        ):
            with suppress(KeyError):
                del holder[path[-1]]  # type: ignore[arg-type]
            if isinstance(holder, list):
                self.moves.append(KeyMove(path, None))

    def rename(self, path: KeyPath, name: str) -> None:
        """Gives a key another name, in the same place."""
        holder = at(self.data, path[:-1])
        if not isinstance(holder, dict):
            raise InputError(BY_HAND, path)
        old = next(key for key in holder if key == path[-1])
        new = _renamed(old, name)
        _refill(holder, [(new if key is old else key, value) for key, value in holder.items()])
        self.moves.append(KeyMove(path, name))

    def comment_apart_from(self, path: KeyPath) -> str | None:
        """The first line of a comment that a blank line parts from this key, and so outlasts it.

        It may be a heading for several keys, or keys that were commented out.
        """
        group, gap, start, members = locate(self._source), "", 0, []
        for part in path:
            members = group.entries if group else []
            keys = [own.key.text if own.key else place for place, own in enumerate(members)]
            if part not in keys or not (group and group.is_block):
                return None
            place = keys.index(part)
            own, start = members[place], members[place - 1].end if place else start
            group, gap, start = own.value, self._source[start : own.top], own.start
        found = re.search(r"\n *(#.*)", gap)
        return found[1] if found and members[1:] else None

    def follow(self, old: dict[str, Any], new: dict[str, Any]) -> None:
        """Makes the changes that lead from `old`, the same model spelled another way, to `new`."""
        _follow(self.data, old, new)

    def text(self) -> str:
        """The file with the changes. It is read back, and refused unless it holds just `data`."""
        text = rewritten(self._source, self.data)
        with suppress(InputError):
            if (parse_yaml(text)[0] or {}) == self.data:
                return text
        raise InputError(BY_HAND)


def _in_place_of(old: Any, new: Any) -> Any:
    """Keys that stay keep their comments, and so does one that takes another's place."""
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(_in_place_of, old, new))
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    own = {key: key for key in old}  # which may have been renamed
    for before, key in zip(old, new, strict=False):
        if len(old) == len(new) and before not in new and key not in old:
            own[key] = _renamed(before, key)
    return {own.get(key, key): _in_place_of(old.get(key), value) for key, value in new.items()}


def _renamed(old: str, name: str) -> RenamedKey:
    new = RenamedKey(name)
    new.was = old.was if isinstance(old, RenamedKey) else old
    return new


def _refill(group: dict[Any, Any], pairs: list[tuple[Any, Any]]) -> None:
    group.clear()
    group.update(pairs)


def _move_before(group: dict[Any, Any], last: str | int, later: list[str | int]) -> None:
    """Puts a group's last key before the first of the `later` ones that it has."""
    pairs = list(group.items())
    place = next((place for place, key in enumerate(group) if key in later), len(pairs) - 1)
    _refill(group, [*pairs[:place], (last, group[last]), *pairs[place:-1]])


def _follow(data: dict[str, Any], old: dict[str, Any], new: dict[str, Any]) -> None:
    for key in old.keys() - new.keys():
        data.pop(key, None)
    for place, (key, value) in enumerate(new.items()):
        own, before = data.get(key), old.get(key)
        are_groups = isinstance(own, dict) and isinstance(before, dict) and isinstance(value, dict)
        if are_groups and before.keys() <= own.keys():  # type: ignore[union-attr]
            _follow(data[key], old[key], value)
        elif json.dumps(value) != json.dumps(before):
            is_new, data[key] = key not in data, value
            if is_new:
                _move_before(data, key, [*list(new)[place + 1 :]])
    if [key for key in old if key in new] != [key for key in new if key in old]:
        _refill(data, [*((key, data[key]) for key in new if key in data), *data.items()])
