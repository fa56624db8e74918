"""Finds the line at fault in text that is not YAML. The parser may stumble only further down."""

from __future__ import annotations

import re
from contextlib import suppress

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.tokens import ScalarToken

from sojourn.errors import InputError, shorten

_IN_QUOTES = "while scanning a quoted scalar"
_IN_KEY = "while scanning a simple key"


def mistake(error: MarkedYAMLError, source: str) -> InputError:
    """What is wrong, on the line where it was made."""
    lines = re.split("\r\n?|\n", source)
    context = error.context or ""
    problem = " ".join(filter(None, [context, error.problem]))
    starts_earlier = "flow" in context or context in (_IN_QUOTES, _IN_KEY)
    mark = (error.context_mark if starts_earlier else None) or error.problem_mark
    row = mark and min(mark.line, len(lines) - 1)
    if mark and context not in (_IN_QUOTES, _IN_KEY) and error.problem_mark:
        context, row = _left_open(lines, error.problem_mark.line) or (context, row)
    cure = _cure(problem, source)
    if context == _IN_QUOTES:
        cause = "a quotation mark on this line is never closed."
    elif context == _IN_KEY and cure is None:
        cause = _missing_colon(lines[row].partition(" #")[0].strip())
    else:
        cure = cure or _general_cure(problem)
        return InputError(f"this is not valid YAML ({problem}). {cure}", line=mark and row + 1)
    return InputError(f"this is not valid YAML: {cause}", line=row + 1)


def _left_open(lines: list[str], row: int) -> tuple[str, int] | None:
    """A quotation or a key that begins above this row, and has swallowed its start."""
    last = None
    with suppress(YAMLError, IndexError):
        try:
            for token in YAML(typ="safe", pure=True).scan("\n".join(lines[:row])):
                last = token if token.start_mark.index < token.end_mark.index else last
        except MarkedYAMLError as error:
            is_open = error.context == _IN_QUOTES
            return (_IN_QUOTES, error.context_mark.line) if is_open else None
        if isinstance(last, ScalarToken) and last.plain:
            start = last.start_mark
            if _indent(lines[start.line]) == start.column == _indent(lines[row]):
                return _IN_KEY, start.line
    return None


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _missing_colon(text: str) -> str:
    key, colon, value = text.partition(":")
    if colon:
        return f"a colon needs a space after it, as in '{shorten(key)}: {shorten(value)}'."
    return f"'{shorten(text)}' has no colon. Write it as 'key: value', or remove it."


def _cure(problem: str, source: str) -> str | None:
    if "\N{NO-BREAK SPACE}" in source:
        return (
            "The file holds no-break spaces, as text copied from a web page may. "
            "Retype them as plain spaces."
        )
    if "'`'" in problem:
        return "Remove the ``` lines around the model."
    return "Indent with spaces, not tabs." if re.search(r"'\\t'|tab", problem) else None


def _general_cure(problem: str) -> str:
    if "flow" in problem:
        return "Check that each { and [ is closed, and quote any expression inside them."
    return "Check the indentation, and that each key has a colon and a space after it."
