"""From a file or a frame to a table with one row for each visit."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from sojourn import limits
from sojourn.errors import InputError, listing
from sojourn.formats.logs.choices import NO_COLUMN, Choices
from sojourn.formats.logs.columns.casting import IGNORED, LENGTHS
from sojourn.formats.logs.labels import BLANK, Codes
from sojourn.formats.logs.left_out import LeftOut
from sojourn.formats.logs.mining import xes
from sojourn.formats.logs.mining.artificial import leave_markers
from sojourn.formats.logs.mining.events import EventRows
from sojourn.formats.logs.mining.lifecycle import (
    Transition,
    come_in_pairs,
    is_called_lifecycle,
    lifecycle_columns,
    pair_rows,
    transitions,
)
from sojourn.formats.logs.roles import expected_names, find_roles, named_column
from sojourn.io.tables.dialect import folded
from sojourn.io.tables.table import DataColumn, DataTable, frame_as_table, parse_table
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
    if xes.is_xes(content, source.name):
        return xes.read_xes(content, str(source), choices.reading, expected)
    return parse_table(content, str(source), choices.reading, expected)


def as_visit_rows(table: DataTable, choices: Choices, notes: list[Note]) -> VisitRows:
    """Most logs have such rows already. A process log may have a row for each event instead."""
    ids, steps = (named_column(table, role, choices) for role in ("case", "station"))
    lifecycles = [
        own for own in lifecycle_columns(table, choices) if not steps or own.place != steps.place
    ]
    if not (lifecycles or (ids and steps)) or not (roles := find_roles(table, choices)).in_order():
        return VisitRows(table)
    has_one_time = len(roles.in_order()) == 1 and not any(role in roles for role in LENGTHS)
    if not ids:
        for column in filter(is_called_lifecycle, lifecycles if has_one_time else ()):
            _require_no_starts(column, choices)
        return VisitRows(table)
    events = EventRows(table, roles, ids)
    leave_markers(events)
    for column in lifecycles if has_one_time else ():
        if come_in_pairs(events, kinds := transitions(column)):
            return _paired(events, column, kinds, notes)
        if is_called_lifecycle(column):
            events.leave(kinds != Transition.COMPLETE, "completes no step")
    if has_one_time and steps and _are_completions(events):
        return _from_completions(events, notes)
    columns = {}
    unasked = (own.name for own in roles.samples if roles.unused.get(own) != IGNORED)
    is_free = xes.TIMESTAMP in unasked and xes.TIMESTAMP not in choices.columns.values()
    if is_free and roles.is_open("end") and {*events.moments} == {"arrival", "start"}:
        # Beside a start, the standard's own timestamp is the completion, as PM4Py writes it.
        columns = {"end": xes.TIMESTAMP}
    return VisitRows(table.where(events.kept), columns, events.left_out)


def _require_no_starts(column: DataColumn, choices: Choices) -> None:
    """A start and its completion would otherwise count as two jobs."""
    if Transition.START in transitions(column):
        raise InputError(
            f"column '{column.name}' has start rows, which need a case id to find their ends. "
            f"Name its column with {choices.spell('case')}. "
            f"The columns are {listing(column.table.headers, most=30)}."
        )


def _paired(events: EventRows, column: DataColumn, kinds: Codes, notes: list[Note]) -> VisitRows:
    spells = pair_rows(events, kinds)
    sources = {"completed": spells.end}
    sources |= {} if spells.scheduled is None else {"scheduled": spells.scheduled}
    table, headers = events.with_times_of(spells.rows, sources)
    columns = {"arrival": NO_COLUMN, "departure": NO_COLUMN}
    columns |= dict(zip(("end", "arrival"), headers, strict=False))
    columns["start"] = next(iter(events.moments.values())).name
    # It has had its say, and must not pass for an outcome.
    table.headers[column.place], table.frame[column.place] = "", np.nan
    notes.append(
        Note(f"Rows are paired by '{column.name}', into {len(table):,} spells of work.", "remark")
    )
    return VisitRows(table, columns, events.left_out)


def _are_completions(events: EventRows) -> bool:
    """Whether the only time is one that closes a step, and most rows share their case."""
    ((role, column),) = events.moments.items()
    is_neutral = "arrival" not in events.roles.choices.columns and any(
        word in folded(column.name) and "arriv" not in folded(column.name)
        for word in ("time", "date")
    )
    has_steps = np.mean(np.bincount(events.case, events.kept)[events.case] > 1) > 0.5
    return bool(has_steps and (role in ("end", "departure") or (role == "arrival" and is_neutral)))


def _from_completions(events: EventRows, notes: list[Note]) -> VisitRows:
    ((role, column),) = events.moments.items()
    times = events.times(role)
    rows = np.flatnonzero(events.kept & ~np.isnan(times))
    rows = rows[np.lexsort((times[rows], events.case[rows]))]
    follows = np.diff(events.case[rows], prepend=BLANK) == 0
    previous = np.arange(len(times))
    previous[rows[follows]] = rows[np.flatnonzero(follows) - 1]
    table, (header,) = events.with_times_of(events.kept, {"previous": previous})
    notes.append(
        Note(
            f"'{column.name}' is taken as the time at which each step was completed. A step's "
            "time runs from the one before, so it includes any waiting, and staff are unlimited."
        )
    )
    columns = {"arrival": NO_COLUMN, "start": header, "end": column.name, "departure": NO_COLUMN}
    return VisitRows(table, columns, events.left_out, frozenset(("start", "service", "wait")))
