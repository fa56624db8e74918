"""Finds the functions that a key calls, for code that describes a model without working it out."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from sojourn.errors import InputError
from sojourn.model.expressions.syntax import expression
from sojourn.model.expressions.tree import Call, Expression, Name, Text


def _tree(written: object) -> Expression | None:
    try:
        return expression(written)
    except InputError:
        return None


def calls_in(written: object) -> list[Call]:
    """Every call in a value as written, outermost first. What is no expression has none."""
    tree = _tree(written)
    return [] if tree is None else [part for part in tree.walk() if isinstance(part, Call)]


def calls(written: object, function: str) -> bool:
    """Whether a value as written calls this function anywhere."""
    return any(call.function == function for call in calls_in(written))


def data_files(model: Mapping[str, Any]) -> list[str]:
    """The names of the files that the expressions of a model as written read."""
    parameters, names = model.get("parameters", {}), []
    for call in (call for value in _values(model) for call in calls_in(value)):
        file = dict(call.keywords).get("file")
        for _ in parameters:  # one may stand for another, and a faulty one for itself
            if not isinstance(file, Name) or file.name not in parameters:
                break
            file = _tree(parameters[file.name])
        names += [part.text for part in file.walk() if isinstance(part, Text)] if file else []
    return list(dict.fromkeys(names))


def _values(data: object) -> Iterator[object]:
    """Those that may name a file. Parsing all of a large model's would be slow."""
    if isinstance(data, Mapping | list):
        for item in data.values() if isinstance(data, Mapping) else data:
            yield from _values(item)
    elif isinstance(data, Expression) or (isinstance(data, str) and "file" in data):
        yield data
