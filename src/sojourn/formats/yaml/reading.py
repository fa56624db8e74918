"""YAML to plain data, with the line of every key."""

from __future__ import annotations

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
from sojourn.formats.yaml.mistakes import mistake
from sojourn.io.text import decoded
from sojourn.model.expressions.commas import require_clear_commas

_NULLS = ("", "~", "null", "Null", "NULL")


class _Builder:
    """Works from the parser's events, so that limits apply before a huge file is taken in.

    Scalars stay text, since only the key can tell a name such as 007 or 1.10 from a number.
    """

    def __init__(self, source: str) -> None:
        self.events = YAML(typ="safe", pure=True).parse(source)
        self.lines: dict[KeyPath, int] = {}
        self.anchors: dict[str, tuple[Any, int, int]] = {}  # with its values and characters
        self.values = self.characters = 0

    def document(self) -> Any:
        found = None
        for event in self.events:
            if (
                isinstance(event, DocumentStartEvent)
                and (data := self.value(next(self.events), ())) is not None
            ):
                if found is not None:
                    raise InputError(
                        "a file holds one model. Remove this second '---' part.", line=_line(event)
                    )
                found = data
        return found

    def value(self, event: Event, path: KeyPath) -> Any:
        assert isinstance(event, NodeEvent)
        values, characters, line = self.values, self.characters, _line(event)
        if len(path) > limits.MODEL_NESTING:
            raise InputError(
                f"keys and lists can be nested at most {limits.MODEL_NESTING} deep.", line=line
            )
        if isinstance(event, AliasEvent):
            if event.anchor not in self.anchors:
                raise InputError(
                    f"*{event.anchor} is not defined above. Quote a value that starts with *.",
                    path,
                    line=line,
                )
            data, values, characters = self.anchors[event.anchor]
            self._count(values, characters, line)
            return data
        if getattr(event, "tag", None) not in (None, "tag:yaml.org,2002:str"):
            raise InputError(
                "a model file takes no YAML tags. Remove it, or quote a value that starts with !.",
                path,
                line=line,
            )
        self._count(1, 0, line)
        if isinstance(event, ScalarEvent):
            data = None if is_null(event) else self.text(event)
        else:
            data = (
                self.mapping(path) if isinstance(event, MappingStartEvent) else self.sequence(path)
            )
        if event.anchor:
            self.anchors[event.anchor] = data, self.values - values, self.characters - characters
        return data

    def text(self, event: ScalarEvent) -> str:
        # Commas count as values, since an expression can hold a list.
        self._count(event.value.count(","), len(event.value), _line(event))
        try:
            # JSON escapes a character such as an emoji in two halves, which the parser leaves
            # apart.
            return str(event.value.encode("utf-16", "surrogatepass").decode("utf-16"))
        except UnicodeError:
            raise InputError(
                "a \\u escape here is half of a character. Remove it.", line=_line(event)
            ) from None

    def _count(self, values: int, characters: int, line: int) -> None:
        self.values += values
        self.characters += characters
        if self.values > limits.MODEL_VALUES or self.characters > limits.MODEL_BYTES:
            raise _too_large(line)

    def sequence(self, path: KeyPath) -> list[Any]:
        items: list[Any] = []
        typed: list[str] = []  # the items again, with the commas between them
        end = None
        while not isinstance(event := next(self.events), CollectionEndEvent):
            if not isinstance(event, ScalarEvent) or len(items) < 1000:
                self.lines[*path, len(items)] = _line(event)
            items.append(self.value(event, (*path, len(items))))
            typed.append("" if end is None else "," if event.start_mark.index == end + 1 else ", ")
            typed.append(event.value if isinstance(event, ScalarEvent) and not event.style else "_")
            end = event.end_mark.index
        try:
            require_clear_commas("".join(typed) if "," in typed else "")
        except InputError as error:
            raise InputError(error.cause, path, line=self.lines[*path, 0]) from None
        return items

    def mapping(self, path: KeyPath) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        bases: list[dict[str, Any]] = []
        while not isinstance(event := next(self.events), CollectionEndEvent):
            if not isinstance(event, ScalarEvent):
                raise InputError(
                    "a key must be a plain name. Quote one that holds [ ] or { }.",
                    path,
                    line=_line(event),
                )
            key = self.text(event)
            if key in entries:
                cause = (
                    f"'{shorten(key)}' is given twice, here and on line {self.lines[*path, key]}. "
                    "Remove one."
                )
                raise InputError(cause, path, line=_line(event))
            self.lines[*path, key] = _line(event)
            value = self.value(following := next(self.events), (*path, key))
            if isinstance(value, str) and isinstance(following, ScalarEvent):
                # Such as a half-typed key, which reads as the value of the group above it.
                self.lines[*path, key] = _line(following)
            merged = value if isinstance(value, list) else [value]
            if key == "<<" and all(isinstance(each, dict) for each in merged):
                bases += merged
            else:
                entries[key] = value
        return {key: value for base in reversed(bases) for key, value in base.items()} | entries


def is_null(event: ScalarEvent) -> bool:
    """Whether it is one of YAML's ways to give no value."""
    return not event.style and event.value in _NULLS


def _line(event: Event) -> int:
    return int(event.start_mark.line) + 1


def _too_large(line: int | None = None) -> InputError:
    most = f"{limits.MODEL_VALUES:,} values and {limits.MODEL_BYTES // 10**6} MB"
    return InputError(
        f"a model can hold at most {most}, with aliases expanded. "
        "Use copies, and put long lists in data files.",
        line=line,
    )


def parse_yaml(content: bytes | str) -> tuple[Any, dict[KeyPath, int]]:
    """The data, in which every scalar is text or None, and the line of each key's path."""
    source = decoded(content) if isinstance(content, bytes) else content
    # The parser would take a minute to reach the limit, so the marks that come with each value are
    # counted first.
    if sum(map(source.count, "\n,:[{")) > limits.MODEL_VALUES:
        raise _too_large()
    try:
        builder = _Builder(source)
        return builder.document(), builder.lines
    except InputError:
        raise
    except ReaderError as error:
        cure = "Remove the control character, or save it as UTF-8."
        raise InputError(
            f"it is not plain text, at character {error.position + 1}. {cure}"
        ) from None
    except MarkedYAMLError as error:
        raise mistake(error, source) from None
    except (YAMLError, AssertionError, OverflowError, ValueError) as error:
        raise InputError(f"this is not valid YAML ({shorten(str(error))}).") from None
