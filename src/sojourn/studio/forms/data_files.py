"""A value that is read from a data file: the boxes that say where, and taking its rows over."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal

from sojourn.errors import InputError, SojournError
from sojourn.formats.yaml.editor import Document
from sojourn.io.tables.options import FILE_KEYWORDS
from sojourn.model.declarations import kind_at
from sojourn.model.expressions.syntax import parse
from sojourn.model.expressions.tree import Call, Expression, Numbers, Text
from sojourn.model.network import Network
from sojourn.model.timetable import Timetable
from sojourn.studio.forms.intents import GONE, ValueChange
from sojourn.studio.forms.terms import Surroundings, factors, product, replaced
from sojourn.studio.forms.timetables import MOST_ROWS


def reader_in(node: Expression | None) -> Call | None:
    """The one call in it that reads a file, if that is named outright."""
    parts = node.walk() if node else ()
    calls = [own for own in parts if isinstance(own, Call) and "file" in dict(own.keywords)]
    named = calls[0].keywords if len(calls) == 1 else ()
    is_plain = named and all(isinstance(own, Text) for key, own in named if key in FILE_KEYWORDS)
    return calls[0] if is_plain else None


def source_of(node: Expression, around: Surroundings) -> dict[str, Any] | None:
    """For the page. `factor` is None unless the value is just the call, times something."""
    if not (call := reader_in(node)):
        return None
    terms = factors(node)
    others, _ = around.split_period([term for term in terms if term[1] is not call])
    factor = str(product(others)) if others else ""
    return {
        "function": call.function,
        "factor": factor if ("*", call) in terms else None,
        **{key: own.text if isinstance(own, Text) else str(own) for key, own in call.keywords},
    }


class SetSource(ValueChange):
    """The file, its column, or how its rows are timed."""

    do: Literal["source"]
    name: Literal["file", "column", "every", "repeat"]
    text: str

    def apply(self, document: Document) -> None:
        node = self.now(document)
        if not (node and (call := reader_in(node))):
            raise InputError(GONE)
        keywords = dict(call.keywords)
        if self.text:
            keywords[self.name] = (Text if self.name in FILE_KEYWORDS else parse)(self.text)
        elif self.name in ("file", "every"):
            raise InputError("it can't be left empty.")
        else:
            keywords.pop(self.name, None)
        self.put(document, replaced(node, call, replace(call, keywords=tuple(keywords.items()))))


class CopyRows(ValueChange):
    """A timetable's values are written into the model, which then no longer reads the file."""

    do: Literal["copy rows"]

    def apply(self, document: Document) -> None:
        node, around = self.now(document), Surroundings(document.data, document.folder)
        if not (node and (call := reader_in(node))):
            raise InputError(GONE)
        # A header's unit may stand in for a division, so the fixed factors are worked out too.
        fixed = []
        for term in factors(node):
            with suppress(SojournError):
                fixed += [term] if around.number(term[1]) else []
        kind = kind_at(Network, self.path)
        whole = around.value(product([("*", call), *fixed]), kind.measure if kind else None)
        if not isinstance(whole, Timetable) or len(whole.values) > MOST_ROWS:
            raise InputError(f"only a timetable of up to {MOST_ROWS:,} rows can be copied.")
        if self.path[0] == "parameters" and around.has_converted:
            raise InputError(
                "the column's header gives a unit, which a parameter's own rows can't have. "
                "Paste the rows where the parameter is used."
            )
        scale = around.number(product(fixed))
        values = Numbers(tuple(float(f"{own / scale:.12g}") for own in whole.values))
        timing = tuple(own for own in call.keywords if own[0] not in FILE_KEYWORDS)
        self.put(document, replaced(node, call, Call("timetable", (values,), timing)))
