"""Moves the run's start, and leaves each timetable's rows at their times of day."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from sojourn.errors import KeyPath, SojournError
from sojourn.formats.yaml.editor import Document
from sojourn.model.clock import DAY, clock_text
from sojourn.model.expressions.syntax import parse
from sojourn.model.expressions.tree import Expression
from sojourn.studio.editing.change import Change
from sojourn.studio.editing.deleting import remove_with_empty_holders
from sojourn.studio.editing.needs import place_in_words
from sojourn.studio.forms.terms import Surroundings, replaced
from sojourn.studio.forms.timetable_text import as_typed, call_by_clock, time_of_day
from sojourn.studio.forms.timetables import (
    CYCLES,
    Located,
    TimetableRow,
    TimetableRows,
    locate_within,
    shown,
)
from sojourn.studio.references import expressions

CLOCK = "run", "clock"


class SetStart(Change):
    """A model's first clock only says what time 0 is called, so its timetables stay as written."""

    do: Literal["start"]
    text: str

    def apply(self, document: Document) -> None:
        if not self.text:
            remove_with_empty_holders(document, CLOCK)
            return
        start = time_of_day(self.text) % DAY
        around = Surroundings(document.data)
        found = list(_by_time_of_day(document, around)) if around.clock else []
        document.put(CLOCK, clock_text(start))
        for path, node, located, table in found:
            if not table.repeat:
                table.rows = _from(start, table.rows, path, document)
            call = call_by_clock(document, table, located)
            document.put(path, as_typed(replaced(node, located.levels[0].core, call)))
        if found:
            document.remarks.append(
                "Timetables have kept their times of day. Lengths of time count from the new start."
            )


def _by_time_of_day(
    document: Document, around: Surroundings
) -> Iterator[tuple[KeyPath, Expression, Located, TimetableRows]]:
    for path, text, _ in list(expressions(document.data)):
        with suppress(SojournError):
            if "timetable" in text and (located := locate_within(node := parse(text))):
                table = shown(located, around)
                if table["by_clock"] and table["repeat"] in ("", *CYCLES):
                    yield path, node, located, TimetableRows.model_validate(table)


def _from(
    start: float, rows: list[TimetableRow], path: KeyPath, document: Document
) -> list[TimetableRow]:
    """The first is the one in force at the start, or else a row of 0."""
    past = [row for row in rows if DAY * (row.day - 1) + time_of_day(row.start) <= start]
    if any(row.value != "0" for row in past[:-1]):
        document.remarks.append(f"{place_in_words(path)} has lost its rows before the start.")
    first = TimetableRow(start=clock_text(start), value=past[-1].value if past else "0")
    return [first, *rows[len(past) :]]
