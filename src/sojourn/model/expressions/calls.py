"""Finds the functions that a key calls, for code that describes a model without working it out."""

from __future__ import annotations

from sojourn.errors import InputError
from sojourn.model.expressions.syntax import Call, expression


def calls_in(written: object) -> list[Call]:
    """Every call in a value as written, outermost first. What is no expression has none."""
    try:
        tree = expression(written)
    except InputError:
        return []
    return [part for part in tree.walk() if isinstance(part, Call)]


def calls(written: object, function: str) -> bool:
    """Whether a value as written calls this function anywhere."""
    return any(call.function == function for call in calls_in(written))
