"""Makes a YAML text say something else, and copies whatever need not change exactly as it is."""

from __future__ import annotations

import difflib
import json
import re
from typing import Any, NamedTuple

from sojourn.formats.yaml.positions import Member, Written, column, locate
from sojourn.formats.yaml.writing import after_colon, on_one_line

_COMMENT = re.compile(r"[^#\n]*?( +#.*)")
_MOST_COMPARED = 400  # pairs of a list's items


class RenamedKey(str):
    """A key that takes over the place and the comments of the one that `was` there."""

    was: str


class _Wanted(NamedTuple):
    entry: Member | None  # what stands for it in the text, if anything does
    key: str | None
    value: Any


def rewritten(source: str, data: dict[str, Any]) -> str:
    """`source`, which is valid and ends with a line break, changed to hold `data`."""
    root, writer = locate(source), _Rewriter(source)
    if root is None:
        lines = [writer.new_entry(key, value, 0) + "\n" for key, value in data.items()]
        return source.lstrip("\n") + "".join(lines)
    return source[: root.start] + writer.group(root, data) + source[root.end :]


class _Rewriter:
    """Goes through the text in order, so that it meets each anchor before its aliases."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.anchors: dict[str | None, Any] = {}  # what each stands for in the new text
        indented = re.search(r"^( +)[^\s#-]", source, re.MULTILINE)
        self.step = len(indented[1]) if indented else 2

    def kept(self, old: Written, value: Any) -> str | None:
        """The text of a value that can be kept, or changed piece by piece."""
        text: str | None = self.source[old.start : old.end]
        if old.kind == "alias":
            # An alias is spelled out once it or its anchor changes, so that only one place does.
            is_same = old.text in self.anchors and _same(self.anchors[old.text], value)
            return text if is_same else None
        if old.kind == "scalar":
            text = text if old.text == value else None
        elif not isinstance(value, dict if old.kind == "mapping" else list):
            text = None
        elif old.entries or value:
            text = self.group(old, value) if old.entries and value else None
        if old.anchor and text is not None:
            self.anchors[old.anchor] = value
        return text

    def group(self, old: Written, value: Any) -> str:
        wanted = self.keys(old, value) if old.kind == "mapping" else self.items(old, value)
        return self.block(old, wanted) if old.is_block else self.bracketed(old, wanted)

    def keys(self, old: Written, value: dict[str, Any]) -> list[_Wanted]:
        free = {entry.key.text: entry for entry in old.entries if entry.key}
        entries: dict[str, Member | None] = {
            key: free.pop(key.was, None) for key in value if isinstance(key, RenamedKey)
        }
        entries |= {key: free.pop(key, None) for key in value if key not in entries}
        wanted = [_Wanted(entries[key], str(key), value[key]) for key in value]
        merge = free.get("<<")
        if merge is None:
            return wanted
        aliases = [entry.value for entry in merge.value.entries] or [merge.value]
        bases = [self.anchors.get(each.text) if each.kind == "alias" else None for each in aliases]
        groups = [base for base in bases if isinstance(base, dict) and base.keys() <= value.keys()]
        if len(groups) < len(bases):
            return wanted  # with all that it inherited spelled out
        inherited = {key: each for base in reversed(groups) for key, each in base.items()}
        own = [
            each
            for each in wanted
            if each.entry or each.key not in inherited or not _same(inherited[each.key], each.value)
        ]
        own.append(_Wanted(merge, "<<", groups if merge.value.entries else groups[0]))
        return sorted(own, key=lambda each: each.entry.start if each.entry else old.end)

    def items(self, old: Written, values: list[Any]) -> list[_Wanted]:
        """Each item is paired with its equal, or else with the most like it that stood there."""
        before = [self.outline(entry.value) for entry in old.entries]
        matcher = difflib.SequenceMatcher(None, before, [_outline(value) for value in values])
        wanted: list[_Wanted] = []
        for _, start, end, first, last in matcher.get_opcodes():
            partners = _partners(before[start:end], [_outline(own) for own in values[first:last]])
            for partner, value in zip(partners, values[first:last], strict=True):
                entry = None if partner is None else old.entries[start + partner]
                wanted.append(_Wanted(entry, None, value))
        return wanted

    def outline(self, old: Written) -> object:
        """As `_outline`, for a value in the text."""
        if old.kind == "alias":
            return _outline(self.anchors.get(old.text))
        inner = ((entry.key and entry.key.text, self.outline(entry.value)) for entry in old.entries)
        return old.text if old.kind == "scalar" else tuple(inner)

    def block(self, old: Written, wanted: list[_Wanted]) -> str:
        indent = column(self.source, old.entries[0].start)
        gaps, left_over = self.gaps(old, {entry.start for entry, _, _ in wanted if entry})
        pieces = []
        for entry, key, value in wanted:
            if entry is None:
                is_section = indent == 0 and isinstance(value, dict)
                pieces.append("\n" * is_section + " " * indent + self.new_entry(key, value, indent))
            else:
                above = self.source[entry.top : entry.start] or " " * indent
                pieces.append(gaps[entry.start] + above + self.in_block(entry, key, value, indent))
        text = "\n".join([*pieces, left_over]).strip("\n")
        return text.lstrip(" ") if column(self.source, old.start) else text

    def gaps(self, old: Written, staying: set[int]) -> tuple[dict[int, str], str]:
        """The blank lines and loose comments above each entry that stays, and after the last."""
        gaps, waiting, end = {}, "", old.start
        for entry in old.entries:
            own, end = self.source[end : entry.top], entry.end + 1
            waiting += own.lstrip("\n") if waiting else own
            if entry.start in staying:
                gaps[entry.start], waiting = waiting, ""
        return gaps, waiting

    def new_entry(self, key: str | None, value: Any, indent: int) -> str:
        label = "-" if key is None else f"{on_one_line(key)}:"
        return label + self.afresh(key, value, indent)

    def afresh(self, key: str | None, value: Any, indent: int) -> str:
        text = f" {on_one_line(value)}" if key is None else after_colon(value, key, self.step)
        return text.replace("\n", "\n" + " " * indent)

    def label(self, entry: Member, key: str | None) -> tuple[str, int]:
        """The entry's key, and where the text goes on after it."""
        if entry.key is None:
            return "", entry.start
        is_same = entry.key.text == key
        text = self.source[entry.key.start : entry.key.end] if is_same else on_one_line(key)
        return text, entry.key.end

    def in_block(self, entry: Member, key: str | None, value: Any, indent: int) -> str:
        old, (label, after) = entry.value, self.label(entry, key)
        between, rest = self.source[after : old.start], self.source[old.end : entry.end]
        if (kept := self.kept(old, value)) is not None:
            text = label + between + kept + rest
        else:
            first, *lines = self.afresh(key, value, indent).split("\n")
            # A comment beside the key stays there, whatever kind of value comes or goes.
            beside = _COMMENT.match(between) if old.start < old.end else None
            for own in old.entries:  # as does that of the one entry that a group shrinks to
                if not beside and "#" not in rest and (own.key or own.value).text == value:
                    beside = _COMMENT.match(self.source, own.value.end)
            text = label + ("-" if key is None else ":") + first + (beside[1] if beside else "")
            text = "\n".join([text + rest, *lines])
        return _realigned(text, self.source[entry.start : entry.end])

    def bracketed(self, old: Written, wanted: list[_Wanted]) -> str:
        is_bare = self.source[old.end - 1] not in "]}" or old.start == old.entries[0].start
        close = old.end if is_bare else old.end - 1  # the item of [a: 1] has no brackets
        ends = [*(entry.start for entry in old.entries[1:]), close]
        after = {
            entry.start: self.source[entry.end : end]
            for entry, end in zip(old.entries, ends, strict=True)
        }
        text = self.source[old.start : old.entries[0].start]
        if any("#" in gap for gap in (text, *after.values())):
            return self.commented(old, wanted, text, after) + self.source[close : old.end]
        for place, (entry, key, value) in enumerate(wanted, 1):
            gap = after[entry.start] if entry else ""
            if place < len(wanted) and not gap.lstrip().startswith(","):
                gap = ", "
            elif place == len(wanted) and entry is not old.entries[-1]:
                gap = ""
            text += _spaced(self.in_brackets(entry, key, value), gap)
        return f"{{{text}}}" if is_bare and wanted[1:] else text + self.source[close : old.end]

    def commented(
        self, old: Written, wanted: list[_Wanted], opening: str, after: dict[int, str]
    ) -> str:
        """Between brackets, each entry keeps the comment beside it and those above it."""
        gaps = [re.split(r"(?=\n)", gap, maxsplit=1) for gap in (opening, *after.values())]
        beside = dict(zip(after, (gap[0] for gap in gaps[1:]), strict=True))
        *leads, closing = ("".join(gap[1:]) for gap in gaps)
        above = dict(zip(after, (re.sub(r"(?m)^( *),", r"\1 ", own) for own in leads), strict=True))
        new_line = "\n" + " " * column(self.source, old.entries[0].start)
        text = gaps[0][0]
        is_in_comment = "#" in text
        for place, (entry, key, value) in enumerate(wanted, 1):
            lead, rest = (above[entry.start], beside[entry.start]) if entry else (new_line, "")
            if place < len(wanted) and not rest.lstrip().startswith(","):
                rest = "," + rest
            own = self.in_brackets(entry, key, value)
            text += (lead or new_line * is_in_comment) + _spaced(own, rest)
            is_in_comment = "#" in rest
        return text + (closing or new_line * is_in_comment)

    def in_brackets(self, entry: Member | None, key: str | None, value: Any) -> str:
        label, after = self.label(entry, key) if entry else (on_one_line(key), 0)
        if entry and (kept := self.kept(entry.value, value)) is not None:
            return label + self.source[after : entry.value.start] + kept
        return on_one_line(value) if key is None else f"{label}: {on_one_line(value)}"


def _spaced(entry: str, gap: str) -> str:
    """Between brackets, the colon of a key that has no value needs a space after it."""
    return entry + " " * (entry.endswith(":") and not gap.startswith(" ")) + gap


def _partners(before: list[object], after: list[object]) -> list[int | None]:
    """For each new item of a stretch, the place of the old one that it takes over, if any."""
    partners: list[int | None] = [None] * len(after)
    if len(before) == len(after):
        return list(range(len(after)))
    if len(before) * len(after) > _MOST_COMPARED:
        return partners
    groups = [
        [own for own in enumerate(side) if isinstance(own[1], tuple)] for side in (before, after)
    ]
    likenesses = sorted(
        (-difflib.SequenceMatcher(None, str(one), str(other)).ratio(), old, new)
        for old, one in groups[0]
        for new, other in groups[1]
    )
    for _, old, new in likenesses:
        if partners[new] is None and old not in partners:
            partners[new] = old
    return partners


def _same(one: Any, other: Any) -> bool:
    """Order counts, as it does among a station's servers."""
    return json.dumps(one) == json.dumps(other)


def _outline(value: Any) -> object:
    """A value in a form that can be hashed."""
    if isinstance(value, dict):
        return tuple((key, _outline(inner)) for key, inner in value.items())
    return tuple((None, _outline(item)) for item in value) if isinstance(value, list) else value


def _realigned(text: str, old: str) -> str:
    """With the comment on its first line in the same column, if spaces had lined it up."""
    before = re.match(r"([^#\n]*? {3,})(#.*)", old)
    line, newline, rest = text.partition("\n")
    if before is None or text.startswith(before[0]) or not line.endswith(before[2]):
        return text
    own = line.removesuffix(before[2]).rstrip(" ") + "  "
    return own.ljust(len(before[1])) + before[2] + newline + rest
