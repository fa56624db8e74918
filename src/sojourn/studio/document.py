"""A model's YAML, open for changes that leave its comments, order and quotes as they are."""

from __future__ import annotations

import copy
import io
import json
import re
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import ScalarNode
from ruamel.yaml.resolver import VersionedResolver

from sojourn.errors import InputError, KeyPath
from sojourn.formats.model_file import quoted_if_needed
from sojourn.formats.yaml_text import parse_yaml
from sojourn.model.network import Network

BY_HAND = "this part of the file is written in a way that the forms can't change safely. Make the change in the YAML."
_SECTIONS: list[str | int] = list(Network.model_fields)
_REMARK = re.compile(r"\s*(#.*)?")


class _AsText(VersionedResolver):
    """Scalars stay text, as they do when the model is read, so 007 and 1.10 are written back as they were."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        tag = super().resolve(kind, value, implicit)
        return (
            self.DEFAULT_SCALAR_TAG
            if kind is ScalarNode and not str(tag).endswith((":null", ":merge"))
            else tag
        )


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


class Document:
    """Each change is made to ruamel's round-trip tree and to the plain `data`, and `text` checks that they agree.

    The round trip ties a whole-line comment to the value above it, and drops it with that value. So such lines, and
    blank ones, are set aside and put back above the key that they stood above.
    """

    def __init__(self, text: str) -> None:
        data, lines = parse_yaml(text)
        if not isinstance(data, dict | None):
            raise InputError(
                "a model is a group of keys, such as sources: and stations:. Correct the YAML first."
            )
        self.data: Any = unshared(data or {})
        self._remarks: dict[KeyPath, list[str]] = {}  # in the file's order; those of () close it
        body = self._without_remarks(text, lines)
        self._yaml = _round_trip(body)
        try:
            self._tree = self._yaml.load(body) or CommentedMap()
        except YAMLError:
            raise InputError(BY_HAND) from None

    def _without_remarks(self, text: str, lines: dict[KeyPath, int]) -> str:
        rows = text.removesuffix("\n").split("\n") if text else []
        first_on_line = {line: path for path, line in reversed(lines.items())}
        kept: list[str] = []
        waiting: list[str] = []
        for number, row in enumerate(rows, 1):
            if _REMARK.fullmatch(row):
                waiting.append(row)
                continue
            if number in first_on_line:
                self._remarks[first_on_line[number]], waiting = waiting, []
            kept += [*waiting, row]
            waiting = []
        self._remarks[()] = waiting
        return "\n".join(kept) + "\n"

    def _groups(self, path: KeyPath) -> tuple[Any, Any]:
        """The collection at this path in the tree and in the data, made if it is missing."""
        tree, data = self._tree, self.data
        for depth, part in enumerate(path, 1):
            _require_fit(data, part)
            if not isinstance(at(data, (part,)), dict | list):
                if depth == 1 and data and part not in data:
                    self._remarks = {(part,): [""]} | self._remarks
                self._place(path[:depth], tree, CommentedMap())
                data[part] = {}
            elif tree[part].anchor.value or part in _inherited(tree):
                # What an anchor shares is copied first, so that only the chosen place changes.
                tree[part] = copy.deepcopy(tree[part])
                _drop_anchors(tree[part])
            tree, data = tree[part], data[part]
        return tree, data

    def put(self, path: KeyPath, value: Any) -> None:
        tree, data = self._groups(path[:-1])
        _require_fit(data, path[-1])
        if not data and len(path) <= 2:
            tree.fa.set_block_style()  # `stations: {}` should not grow into one long line
        self._place(path, tree, _on_one_line(value))
        data[path[-1]] = unshared(value)

    def _place(self, path: KeyPath, tree: Any, value: Any) -> None:
        """A new section goes where files usually have it, and a node's position stays its last key."""
        key = path[-1]
        is_new = isinstance(tree, CommentedMap) and key not in tree and not _inherited(tree)
        later = (
            _SECTIONS[_SECTIONS.index(key) :]
            if len(path) == 1 and key in _SECTIONS
            else ["position"]
        )
        if is_new and len(path) in (1, 3):
            tree.insert(
                next((place for place, other in enumerate(tree) if other in later), len(tree)),
                key,
                value,
            )
        else:
            tree[key] = value

    def remove(self, path: KeyPath) -> None:
        holder = at(self.data, path[:-1])
        if not isinstance(holder, dict | list) or path[-1] not in (
            holder if isinstance(holder, dict) else range(len(holder))
        ):
            return
        tree, data = self._groups(path[:-1])
        if path[-1] in _inherited(tree):
            raise InputError(BY_HAND, path)
        del tree[path[-1]], data[path[-1]]

    def rename(self, path: KeyPath, name: str) -> None:
        tree, data = self._groups(path[:-1])
        old = path[-1]
        if old in _inherited(tree):
            raise InputError(BY_HAND, path)
        comment, place = tree.ca.items.get(old), list(tree).index(old)
        tree.insert(place, name, tree.pop(old))
        if comment:
            tree.ca.items[name] = comment
        data[name] = data.pop(old)
        self._remarks = {
            (*path[:-1], name, *key[len(path) :]) if key[: len(path)] == path else key: rows
            for key, rows in self._remarks.items()
        }

    def text(self) -> str:
        stream = io.StringIO()
        self._yaml.dump(self._tree, stream)
        data, lines = parse_yaml(stream.getvalue())
        if data != self.data:
            raise InputError(BY_HAND)
        rows = stream.getvalue().removesuffix("\n").split("\n")
        above: dict[int, list[str]] = {}
        orphans: list[str] = []
        for path, remarks in self._remarks.items():
            if path in lines or not path:
                above.setdefault(lines.get(path, len(rows) + 1), []).extend([*orphans, *remarks])
                orphans = []
            elif any(row.strip() for row in remarks):
                orphans += remarks
        for line in sorted(above, reverse=True):
            rows[line - 1 : line - 1] = above[line]
        return "\n".join(rows) + "\n"


def _require_fit(data: Any, part: str | int) -> None:
    """A list can stand where the forms expect a group of keys."""
    if isinstance(data, list) and part not in range(len(data)):
        raise InputError(BY_HAND)


def _round_trip(text: str) -> YAML:
    yaml = YAML()
    yaml.Resolver = _AsText
    yaml.preserve_quotes = True
    yaml.width = 1 << 30
    yaml.explicit_start = bool(re.match(r"(\s*#.*\n)*\s*---", text))
    indented = re.search(r"^( +)[^\s#-]", text, re.MULTILINE)
    step = len(indented[1]) if indented else 2
    yaml.indent(mapping=step, sequence=step + 2, offset=step)
    return yaml


def _inherited(tree: Any) -> set[Any]:
    """The keys that a mapping has only through `<<`."""
    return (
        set(tree) - dict(tree.non_merged_items()).keys()
        if isinstance(tree, CommentedMap)
        else set()
    )


def _drop_anchors(tree: Any) -> None:
    if isinstance(tree, CommentedMap | CommentedSeq):
        tree.yaml_set_anchor(None)
        for inner in tree.values() if isinstance(tree, CommentedMap) else tree:
            _drop_anchors(inner)


def _on_one_line(value: Any) -> Any:
    if not isinstance(value, dict | list):
        return quoted_if_needed(value)
    styled: Any = (
        CommentedMap((key, _on_one_line(item)) for key, item in value.items())
        if isinstance(value, dict)
        else CommentedSeq(map(_on_one_line, value))
    )
    styled.fa.set_flow_style()
    return styled
