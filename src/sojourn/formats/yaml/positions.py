"""Where each key and value of a YAML text stands, and which comments belong to it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Literal

from ruamel.yaml import YAML
from ruamel.yaml.events import (
    AliasEvent,
    CollectionEndEvent,
    CollectionStartEvent,
    MappingStartEvent,
    NodeEvent,
    ScalarEvent,
)

from sojourn.formats.yaml.reading import is_null

_UP_TO_DASH = re.compile(r"(?:\s|#.*|[&!]\S+)*+")
_UP_TO_COLON = re.compile(r"(?:\s*:)?")


@dataclass
class Written:
    """A value, as the stretch of text from `start` to `end`."""

    kind: Literal["scalar", "alias", "mapping", "list"]
    start: int
    end: int
    text: str | None = None  # a scalar's value, or the anchor that an alias names
    anchor: str | None = None
    is_block: bool = False  # laid out by indentation, and not between brackets
    entries: list[Member] = field(default_factory=list)


@dataclass
class Member:
    """A key with its value, or an item of a list.

    In a block it takes whole lines. They start at `top`, with the comments directly above it, and
    end with any comments that are indented under it.
    """

    key: Written | None
    value: Written
    top: int
    start: int  # of the key, the dash, or else the value
    end: int


def locate(source: str) -> Written | None:
    """The value that a valid text holds, if it holds one."""
    locator = _Locator(source)
    for event in locator.events:
        if isinstance(event, CollectionStartEvent):
            return locator.value(event, is_root=True)
    return None


def column(source: str, index: int) -> int:
    """How many characters stand before this one on its line."""
    return index - source.rfind("\n", 0, index) - 1


class _Locator:
    """`source` ends with a line break."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.events = YAML(typ="safe", pure=True).parse(source)

    def value(self, event: NodeEvent, is_root: bool = False) -> Written:
        start, end = event.start_mark.index, event.end_mark.index
        if isinstance(event, AliasEvent):
            return Written("alias", start, end, event.anchor)
        if isinstance(event, ScalarEvent):
            end = start + len(self.source[start:end].rstrip("\n "))  # as after | or >
            text = None if is_null(event) else event.value
            return Written("scalar", start, end, text, event.anchor)
        assert isinstance(event, CollectionStartEvent)
        kind: Literal["mapping", "list"]
        kind = "mapping" if isinstance(event, MappingStartEvent) else "list"
        group = Written(kind, start, end, None, event.anchor, is_block=not event.flow_style)
        while not isinstance(inner := next(self.events), CollectionEndEvent):
            group.entries.append(self._entry(inner, group, is_root))
        if group.is_block:
            group.start, group.end = group.entries[0].top, group.entries[-1].end
        else:
            group.end = inner.end_mark.index
        return group

    def _entry(self, event: NodeEvent, group: Written, is_root: bool) -> Member:
        floor = group.entries[-1].end if group.entries else None
        if group.kind == "mapping":
            key, value = self.value(event), self.value(next(self.events))
            start, mark = key.start, self._past(_UP_TO_COLON, key.end)
        else:
            key, value = None, self.value(event)
            start = mark = value.start
            if group.is_block:
                start = self._past(_UP_TO_DASH, floor or group.start)
                mark = start + 1
        if value.start == value.end:  # the parser may put an empty value at whatever follows it
            value.start = value.end = mark
        if not group.is_block:
            return Member(key, value, start, start, value.end)
        # The comments above a file's first key are about the whole file.
        floor = start if is_root and floor is None else floor or 0
        indent = column(self.source, start)
        return Member(key, value, self._top(start, floor), start, self._bottom(value.end, indent))

    def _past(self, pattern: re.Pattern[str], index: int) -> int:
        found = pattern.match(self.source, index)
        return found.end() if found else index

    def _top(self, start: int, floor: int) -> int:
        top = start - column(self.source, start)
        if self.source[top:start].strip(" ?"):  # as for the key in `- at: Desk`
            return start
        while top > floor:
            above = top - 1 - column(self.source, top - 1)
            if above < floor or not self.source[above:top].lstrip().startswith("#"):
                break
            top = above
        return top

    def _bottom(self, end: int, indent: int) -> int:
        return self._past(re.compile(rf".*(?:\n {{{indent + 1},}}#.*)*"), end)
