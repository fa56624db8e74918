"""Writes plain data as YAML, in the style of the example models."""

from __future__ import annotations

import io
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.nodes import ScalarNode
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from sojourn.model.clock import is_time_of_day

_LONGEST_ASSIGN = 80
# The keys whose short mappings read as one value.
_ONE_LINE = {
    *("to", "on_drop", "on_abandon", "class", "becomes", "balk", "batch", "initial"),
    *("uses", "acquire", "release", "assign", "on_timeout", "on_interrupt", "timeout"),
    *("slots", "takes", "capacity", "initial_wait"),
}


class _AsText(VersionedResolver):
    """For data that was read from a file, where every scalar is text: "2" needs no quotes."""

    def resolve(self, kind: Any, value: Any, implicit: Any) -> Any:
        tag = super().resolve(kind, value, implicit)
        is_special = str(tag).endswith((":null", ":merge"))
        return self.DEFAULT_SCALAR_TAG if kind is ScalarNode and not is_special else tag


def whole_file(data: dict[str, Any]) -> str:
    """A file of this data, in which text that looks like a number is quoted."""
    return _dumped(YAML(), _styled(data, ""), 2)


def after_colon(value: Any, key: str, step: int) -> str:
    """What follows `key:` outside brackets: a space and one line, or lines indented by `step`."""
    return _as_text({"k": _styled(value, key)}, step).removeprefix("k:")


def on_one_line(value: Any) -> str:
    """A value or a key that may stand anywhere, even between brackets."""
    items = CommentedSeq([_styled(value, "")])
    items.fa.set_flow_style()
    text = _as_text(items, 2)[1:-1]
    # The emitter writes [{a: 1}] as [a: 1].
    return f"{{{text}}}" if isinstance(value, dict) and not text.startswith("{") else text


def _as_text(data: Any, step: int) -> str:
    yaml = YAML()
    yaml.Resolver = _AsText
    return _dumped(yaml, data, step).removesuffix("\n")


def _dumped(yaml: YAML, data: Any, step: int) -> str:
    text = io.StringIO()
    yaml.width = 1 << 30
    yaml.indent(mapping=step, sequence=step + 2, offset=step)
    yaml.dump(data, text)
    return text.getvalue()


def _styled(data: Any, key: object) -> Any:
    """Lists, and the short mappings that read as one value, go on one line."""
    if isinstance(data, list):
        items = CommentedSeq(_styled(item, "") for item in data)
        if not any(isinstance(item, dict) for item in data):
            items.fa.set_flow_style()
        return items
    if isinstance(data, dict):
        entries = CommentedMap((_styled(name, ""), _styled(data[name], name)) for name in data)
        is_flat = not any(isinstance(value, dict | list) for value in data.values())
        # Several long assignments read best one to a line, in their order.
        is_long = key == "assign" and len(data) > 1 and len(str(data)) > _LONGEST_ASSIGN
        if key in _ONE_LINE and is_flat and not is_long:
            entries.fa.set_flow_style()
        return entries
    if not isinstance(data, str):
        return data
    # Unquoted, Unicode's line breaks would be read back as spaces, and other programs would take
    # 10:00 for 600.
    needs_quotes = not data.isprintable() or is_time_of_day(data)
    return DoubleQuotedScalarString(data) if needs_quotes else str(data)
