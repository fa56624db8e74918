"""From a file or a frame to a table with one row for each visit."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from sojourn import limits
from sojourn.formats.logs.choices import Choices
from sojourn.formats.logs.left_out import LeftOut
from sojourn.formats.logs.roles import expected_names
from sojourn.io.tables.table import DataTable, frame_as_table, parse_table
from sojourn.io.text import read_unpacked
from sojourn.notes import Note


@dataclass(frozen=True)
class VisitRows:
    """A table with one row for each visit, and what it took to get there."""

    table: DataTable
    columns: dict[str, str] = field(default_factory=dict)  # the headers of roles that are settled
    left_out: list[LeftOut] = field(default_factory=list)
    assumed: frozenset[str] = frozenset()  # times that the table now has, but the log never saw


def open_table(source: object, choices: Choices) -> DataTable:
    """`source` is a `Path` or a pandas frame."""
    expected = expected_names(choices)
    if not isinstance(source, Path):
        return frame_as_table(source, choices.reading, expected)
    content = read_unpacked(source, limits.DATA_BYTES)
    return parse_table(content, str(source), choices.reading, expected)


def as_visit_rows(table: DataTable, choices: Choices, notes: list[Note]) -> VisitRows:
    """Most logs have such rows already."""
    return VisitRows(table)
