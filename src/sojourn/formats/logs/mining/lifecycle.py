"""Pairs the rows that start and complete each spell of work."""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple

import numpy as np
import pandas

from sojourn.formats.logs.choices import Choices
from sojourn.formats.logs.labels import BLANK, Codes, read_labels
from sojourn.formats.logs.mining.events import EventRows
from sojourn.io.tables.dialect import folded
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.table import DataColumn, DataTable, Flags


class Transition(IntEnum):
    """What a row says of its step. Rows of one instant are taken in this order."""

    SCHEDULE = 0
    START = 1
    COMPLETE = 2
    INTERRUPT = 3
    OTHER = 4


_WORDS = {
    Transition.SCHEDULE: "schedule scheduled enable enabled ready queued",
    Transition.START: "start started begin resume resumed",
    Transition.COMPLETE: "complete completed end ended finish finished stop",
    Transition.INTERRUPT: "suspend suspended pause paused ate_abort pi_abort abort aborted",
    Transition.OTHER: "assign assigned reassign withdraw withdrawn autoskip manualskip unknown",
}
_MEANINGS = {folded(word): kind for kind, words in _WORDS.items() for word in words.split()}
_CLOSING = Transition.COMPLETE, Transition.INTERRUPT
_SAMPLE = 1_000
MOSTLY = 0.95


class Spells(NamedTuple):
    """For each row that stands for a spell of work, the rows that give its times, or BLANK."""

    rows: Flags
    scheduled: Codes | None  # None unless nearly every spell was scheduled
    start: Codes
    end: Codes


def lifecycle_columns(table: DataTable, choices: Choices) -> list[DataColumn]:
    """Those that mostly hold such words as start and complete, and have no other use."""
    taken = {folded(name) for name in (*choices.columns.values(), *choices.ignore)}
    found = []
    for column in (DataColumn(table, place) for place in range(len(table.headers))):
        if not column.is_numeric and folded(column.name) not in taken:
            counts = column.cells.iloc[:: len(table) // _SAMPLE + 1].value_counts()
            known = sum(
                count for cell, count in counts[:30].items() if folded(str(cell)) in _MEANINGS
            )
            found += [column] if 2 * known > counts.sum() else []
    return found


def is_called_lifecycle(column: DataColumn) -> bool:
    """As the standard calls it."""
    return "lifecycle" in folded(column.name)


def transitions(column: DataColumn) -> Codes:
    """Each row's `Transition`. XES takes an event that doesn't say as a completion."""
    codes, texts = column.distinct()
    kinds = [_MEANINGS.get(folded(text or "complete"), Transition.OTHER) for text in texts]
    return np.array(kinds, dtype=np.intp)[codes]


def come_in_pairs(events: EventRows, kinds: Codes) -> bool:
    """Whether most starts have an end. Otherwise the words only say how far each job has got."""
    starts, ends = events.case[kinds == Transition.START], events.case[np.isin(kinds, _CLOSING)]
    return bool(starts.size and np.isin(starts, ends).mean() > 0.5)


def pair_rows(events: EventRows, kinds: Codes) -> Spells:
    """A step that is suspended and resumed is two spells, with time between them."""
    times = events.times(next(iter(events.moments)))
    events.leave(kinds == Transition.OTHER, "neither starts nor ends any work")
    step = events.case * (len(events.activity.names) + 1) + events.activity.codes
    if instance := events.table.find("concept:instance"):
        numbers = instance.distinct()[0]
        step = pandas.factorize(step)[0] * (int(numbers.max()) + 1) + numbers
    server = np.full(len(kinds), BLANK)
    if "server" in events.roles:
        server = read_labels(events.roles["server"], are_servers=True).codes
    events.leave(_repeats(step, server, kinds, times), "the same as an earlier row")
    rows = np.flatnonzero(events.kept & ~np.isnan(times))
    rows = rows[np.lexsort((kinds[rows], times[rows], step[rows]))]
    end = _ends(rows[kinds[rows] != Transition.SCHEDULE], step, kinds == Transition.START, server)

    is_start, closes = kinds == Transition.START, np.zeros(len(kinds), dtype=bool)
    closes[end[end != BLANK]] = True
    # After a suspension, a completion closes the step's file, and is no more work.
    is_alone = ~is_start & ~closes & (kinds != Transition.SCHEDULE)
    same_step = step[rows[1:]] == step[rows[:-1]]
    follows_pause = np.zeros(len(kinds), dtype=bool)
    follows_pause[rows[1:]] = same_step & (kinds[rows[:-1]] == Transition.INTERRUPT)
    events.leave(
        is_alone & (follows_pause | (kinds == Transition.INTERRUPT)),
        "closes a step that nobody was working on",
    )
    # An activity that seldom has a start is an instant. In another, a lone half has no length.
    activity, own = events.activity.codes + 1, np.arange(len(kinds))
    is_instant = (np.bincount(activity, is_alone & events.kept) > np.bincount(activity, is_start))[
        activity
    ]
    end = np.where(is_alone & is_instant, own, end)
    spells = events.kept & (is_start | is_alone)
    scheduled = own.copy()
    was_scheduled = same_step & (kinds[rows[:-1]] == Transition.SCHEDULE) & spells[rows[1:]]
    scheduled[rows[1:][was_scheduled]] = rows[:-1][was_scheduled]
    if np.mean((scheduled != own)[spells]) >= MOSTLY:
        return Spells(spells, scheduled, own, end)
    events.leave(
        kinds == Transition.SCHEDULE, "schedules a step, where many steps have no such row"
    )
    return Spells(spells, None, own, end)


def _repeats(step: Codes, server: Codes, kinds: Codes, times: Floats) -> Flags:
    """Rows written twice, where that leaves a step with more starts than ends, or the reverse."""
    codes = pandas.factorize(step)[0]
    signs = (kinds == Transition.START) * 2.0 - (kinds != Transition.SCHEDULE)
    repeats = np.asarray(np.bincount(codes, signs * (kinds != Transition.OTHER))[codes] != 0)
    keys = pandas.DataFrame(
        {n: each[repeats] for n, each in enumerate((step, server, kinds, times))}
    )
    repeats[repeats] = keys.duplicated().to_numpy()
    return repeats


def _ends(rows: Codes, step: Codes, is_start: Flags, server: Codes) -> Codes:
    """For each start, the row that ends it. `rows` are in order of step, and then of time."""
    end = np.full(len(step), BLANK)
    group = np.cumsum(np.diff(step[rows], prepend=step[rows[:1]]) != 0)
    overlaps = is_start[rows[1:]] & is_start[rows[:-1]] & (group[1:] == group[:-1])
    is_tangled = np.isin(group, group[1:][overlaps])
    simple = is_start[rows[:-1]] & (group[1:] == group[:-1]) & ~is_tangled[1:]
    end[rows[:-1][simple]] = rows[1:][simple]
    tangled = rows[is_tangled]
    for own in np.split(tangled, np.flatnonzero(np.diff(step[tangled])) + 1):
        # Where some start is never ended, the earliest is likelier to be that one.
        takes_latest = 2 * np.count_nonzero(is_start[own]) > len(own)
        waiting: dict[int, dict[int, None]] = {}  # by server
        everyone: dict[int, None] = {}
        for row in own.tolist():
            if is_start[row]:
                everyone[row] = waiting.setdefault(server[row], {})[row] = None
            elif among := waiting.get(server[row]) or everyone:
                start = next(reversed(among) if takes_latest else iter(among))
                end[start] = row
                del everyone[start], waiting[server[start]][start]
    return end
