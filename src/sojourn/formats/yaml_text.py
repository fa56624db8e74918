"""YAML to plain data, with the line of every key."""

from __future__ import annotations

import re
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.events import (
    AliasEvent,
    CollectionEndEvent,
    DocumentStartEvent,
    Event,
    MappingStartEvent,
    NodeEvent,
    ScalarEvent,
)
from ruamel.yaml.reader import ReaderError

from sojourn import limits
from sojourn.errors import InputError, KeyPath, shorten

_NULLS = ("", "~", "null", "Null", "NULL")


class _Builder:
    """Works from the parser's events, so that limits apply before a huge or deep file has been taken in.

    Scalars stay text, since only the key can tell a name such as 007 or 1.10 from a number.
    """

    def __init__(self, source: bytes | str) -> None:
        self.events = YAML(typ="safe", pure=True).parse(source)
        self.lines: dict[KeyPath, int] = {}
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.values = 0

    def document(self) -> Any:
        documents = []
        for event in self.events:
            if isinstance(event, DocumentStartEvent):
                documents.append(self.value(next(self.events), ()))
                if len([each for each in documents if each is not None]) > 1:
                    raise InputError("a file holds one model. Remove this second '---' part.", line=_line(event))
        return next((each for each in documents if each is not None), None)

    def value(self, event: Event, path: KeyPath) -> Any:
        assert isinstance(event, NodeEvent)
        before, line = self.values, _line(event)
        if len(path) > limits.MODEL_NESTING:
            raise InputError(f"keys and lists can be nested at most {limits.MODEL_NESTING} deep.", line=line)
        if isinstance(event, AliasEvent):
            if event.anchor not in self.anchors:
                raise InputError(
                    f"*{event.anchor} is not defined above. Quote a value that starts with *.", path, line=line
                )
            data, size = self.anchors[event.anchor]
            self._count(size, line)
            return data
        if getattr(event, "tag", None) not in (None, "tag:yaml.org,2002:str"):
            raise InputError(
                "a model file takes no YAML tags. Remove it, or quote a value that starts with !.", path, line=line
            )
        self._count(1, line)
        if isinstance(event, ScalarEvent):
            data = None if not event.style and event.value in _NULLS else event.value
        else:
            data = self.mapping(path) if isinstance(event, MappingStartEvent) else self.sequence(path)
        if event.anchor:
            self.anchors[event.anchor] = data, self.values - before
        return data

    def _count(self, values: int, line: int) -> None:
        self.values += values
        if self.values > limits.MODEL_VALUES:
            raise InputError(
                f"a model can hold at most {limits.MODEL_VALUES:,} values, with aliases expanded.", line=line
            )

    def sequence(self, path: KeyPath) -> list[Any]:
        items: list[Any] = []
        while not isinstance(event := next(self.events), CollectionEndEvent):
            if not isinstance(event, ScalarEvent) or len(items) < 1000:
                self.lines[*path, len(items)] = _line(event)
            items.append(self.value(event, (*path, len(items))))
        return items

    def mapping(self, path: KeyPath) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        while not isinstance(event := next(self.events), CollectionEndEvent):
            if not isinstance(event, ScalarEvent):
                raise InputError(
                    "a key must be a plain name. Quote one that holds [ ] or { }.", path, line=_line(event)
                )
            key = event.value
            if key in entries:
                cause = f"'{shorten(key)}' is given twice, here and on line {self.lines[*path, key]}. Remove one."
                raise InputError(cause, path, line=_line(event))
            self.lines[*path, key] = _line(event)
            value = self.value(next(self.events), (*path, key))
            merged = value if isinstance(value, list) else [value]
            if key == "<<" and all(isinstance(each, dict) for each in merged):
                inherited = {k: v for each in reversed(merged) for k, v in each.items()} | inherited
            else:
                entries[key] = value
        return inherited | entries


def _line(event: Event) -> int:
    return int(event.start_mark.line) + 1


def parse_yaml(source: bytes | str) -> tuple[Any, dict[KeyPath, int]]:
    try:
        builder = _Builder(source)
        return builder.document(), builder.lines
    except ReaderError as error:
        cure = "Save it as UTF-8." if error.encoding != "unicode" else "Remove the control character from it."
        raise InputError(f"it is not plain text, at character {error.position + 1}. {cure}") from None
    except MarkedYAMLError as error:
        mark = error.context_mark if "flow" in (error.context or "") or "simple key" in (error.context or "") else None
        mark = mark or error.problem_mark
        problem = " ".join(filter(None, [error.context, error.problem]))
        raise InputError(
            f"this is not valid YAML ({problem}). {_cure(problem, source)}", line=mark and mark.line + 1
        ) from None
    except (YAMLError, AssertionError, OverflowError, UnicodeError) as error:
        raise InputError(f"this is not valid YAML ({shorten(str(error))}).") from None


def _cure(problem: str, source: bytes | str) -> str:
    if "\N{NO-BREAK SPACE}".encode() in (source if isinstance(source, bytes) else source.encode(errors="replace")):
        return "The file holds no-break spaces, as text copied from a web page may. Retype them as plain spaces."
    if "'`'" in problem:
        return "Remove the ``` lines around the model."
    if re.search(r"'\\t'|tab", problem):
        return "Indent with spaces, not tabs."
    if "flow" in problem:
        return "Check that each { and [ is closed, and quote any expression inside them."
    return "Check the indentation, and that each key has a colon and a space after it."
