"""Joins what was typed in the YAML with the edits that reached the text in the meantime."""

from __future__ import annotations

import re
from difflib import SequenceMatcher

# Where both changed the same lines, their words are compared.
_PIECES = re.compile(r".*\n|.+"), re.compile(r"[\w.]+|\W")


def merged(base: str, earlier: str, later: str, depth: int = 0) -> str:
    """`base` with both changes. Where they change the same word, the later one holds."""
    if earlier in (base, later):
        return later
    if later == base:
        return earlier
    if depth == len(_PIECES):
        return _side_by_side(base, earlier, later)
    common, first, second = (_PIECES[depth].findall(text) for text in (base, earlier, later))
    in_first, in_second = _kept(common, first), _kept(common, second)
    shared = [(own, in_first[own], in_second[own]) for own in in_first if own in in_second]
    text, i, j, k = "", 0, 0, 0
    for x, y, z in [*shared, (len(common), len(first), len(second))]:
        old, one, other = map("".join, (common[i:x], first[j:y], second[k:z]))
        text += merged(old, one, other, depth + 1) + "".join(common[x : x + 1])
        i, j, k = x + 1, y + 1, z + 1
    return text


def _side_by_side(base: str, earlier: str, later: str) -> str:
    """Words that were only added beside the other's change don't undo it."""
    old, first, second = map(_PIECES[-1].findall, (base, earlier, later))
    if second[: len(old)] == old:
        return earlier + later[len(base) :]
    if second[-len(old) :] == old:
        return later[: -len(base)] + earlier
    return later + earlier[len(base) :] if first[: len(old)] == old else later


def _kept(before: list[str], after: list[str]) -> dict[int, int]:
    """Where each piece that stays the same now is."""
    blocks = SequenceMatcher(None, before, after).get_matching_blocks()
    return {old + step: new + step for old, new, size in blocks for step in range(size)}
