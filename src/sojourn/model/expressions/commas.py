"""Catches a comma that may be inside a number, where it would be taken to part two."""

from __future__ import annotations

import re

from sojourn.errors import InputError, shorten

_BRACKET = re.compile(r"([][(){}])")
_JOINED = re.compile(r"(?<![\w.:])\d[\d.]*+(?:,\d[\d.]*+)++(?!:)")
_ONE_NUMBER = re.compile(r"\d+,\d+|[1-9]\d{0,2}((,\d\d\d?)*,\d{3}(\.\d+)?|(\.\d{3})+,\d+)")
_THOUSANDS = re.compile(r",0\d\d(?!\d)")


def require_clear_commas(text: str) -> None:
    """[1, 2] and [1,2] are lists, but [900, 1,200] may not be the one that it seems.

    `text` has nothing in quotes.
    """
    if not re.search(r"\d,\d", text):
        return
    open_lists: list[list[str]] = [[]]
    for piece in _BRACKET.split(text):
        if piece in ("(", "[", "{"):
            open_lists.append([])
        elif piece in (")", "]", "}") and open_lists[1:]:
            _check("|".join(open_lists.pop()))
        else:
            open_lists[-1].append(piece)
    _check("|".join(open_lists[0]))


def _check(items: str) -> None:
    has_spaces = re.search(r",\s+\S", items) is not None
    for found in _JOINED.finditer(items):
        if _THOUSANDS.search(found[0]) or (has_spaces and _ONE_NUMBER.fullmatch(found[0])):
            raise InputError(
                f"the comma in '{shorten(found[0], 30)}' is ambiguous: it may be part of a number, "
                "or separate two. Write numbers without commas, as 1200 or 0.5, and put a space "
                "after each comma between values."
            )
