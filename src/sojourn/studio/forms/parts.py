"""What the forms need to know of one model, which comes with its outline."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from sojourn.errors import SojournError
from sojourn.formats.yaml.editor import at
from sojourn.model.clock import WEEKDAYS
from sojourn.model.declarations import entries
from sojourn.model.expressions.syntax import parse
from sojourn.model.expressions.tree import Expression, Name, Number
from sojourn.studio.forms.data_files import source_of
from sojourn.studio.forms.draws import described, draw_in
from sojourn.studio.forms.names import attributes, readable_names
from sojourn.studio.forms.terms import (
    Surroundings,
    arguments_of,
    changeover_in,
    clauses_of,
    factors,
    product,
)
from sojourn.studio.forms.timetables import locate, locate_within, shown
from sojourn.vocabulary import Vocabulary

LONGEST = 100_000  # characters, past which a value is left as a formula


def explained(data: Any) -> dict[str, Any]:
    """The names that can be read, and the parts of each value, by its text."""
    around = Surroundings(data)
    words, parts = Vocabulary.of(data), []
    by_station = [(name, words.at(name)) for name, _ in entries(at(data, ("stations",)))]
    for text in dict.fromkeys(_texts(data)):
        with suppress(SojournError):
            if len(text) <= LONGEST and not isinstance(node := parse(text), Number):
                if own := changeover_in(node):
                    parts.append((text, {"changeover": str(own.length), "changeover_of": own.of}))
                    text, node = str(own.length), own.length
                parts.append((text, _parts(node, around)))
    return {
        "names": list(readable_names(data)),
        "attributes": attributes(data)[0],
        "parts": parts,
        "words": [(name, _words(own)) for name, own in [(None, words), *by_station]],
        "unit": around.unit,
        "has_units": bool(around.seconds),
        "first_day": around.first_day,
        "weekdays": WEEKDAYS,
    }


def _words(words: Vocabulary) -> dict[str, str]:
    return {
        own: words.say(own) for own in ("job", "jobs", "a job", "server", "servers", "a server")
    }


def _texts(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    for _, value in entries(data):
        yield from _texts(value)


def _parts(node: Expression, around: Surroundings) -> dict[str, Any]:
    names = (own.name for own in node.walk() if isinstance(own, Name))
    found: dict[str, Any] = {
        "parameters": [name for name in dict.fromkeys(names) if name in around.parameters]
    }
    if draw := draw_in(node, around):
        found["draw"] = described(draw, around)
    if source := source_of(node, around):
        found["source"] = source
    with suppress(SojournError):
        if located := locate(node, around):
            return found | {"timetable": shown(located, around)}
        if located := locate_within(node):
            found["timetable_within"] = shown(located, around)
    if call := arguments_of(node):
        found["call"] = {"name": call[0], "arguments": {k: str(v) for k, v in call[1].items()}}
    if condition := clauses_of(node):
        found["condition"] = {"word": condition[0], "clauses": [c._asdict() for c in condition[1]]}
    terms, per = around.split_period(factors(node))
    if per:
        found["rate"] = {"amount": str(product(terms)), "per": per}
    return found | {"is_rate": around.is_rate(node)}
