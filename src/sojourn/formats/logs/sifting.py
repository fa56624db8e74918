"""Which rows are left out, and which count only as arrivals. Each is counted under one reason."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
import pandas

from sojourn.errors import InputError, listing
from sojourn.formats.logs.columns.casting import Roles
from sojourn.formats.logs.labels import BLANK, Codes, Labels
from sojourn.formats.logs.left_out import LeftOut
from sojourn.formats.logs.timing import Timing
from sojourn.io.tables import totals
from sojourn.io.tables.table import DataColumn, DataTable, Flags
from sojourn.io.tables.times import is_blank

WORTH_ASKING = 0.02  # of the rows, that are the same as another and have no id


@dataclass
class RowSieve:
    """Each row is counted under the first reason that it meets."""

    table: DataTable
    kept: Flags
    whole: Flags  # kept, with all its times usable
    left_out: list[LeftOut] = field(default_factory=list)

    def leave(self, rows: Flags, reason: str) -> None:
        """For rows that were not chosen, or that stand for no job."""
        self._count(rows, reason, False)
        self.kept = self.kept & ~rows

    def keep_arrival(self, rows: Flags, reason: str) -> None:
        """For jobs that did arrive, but whose other times can't be used."""
        self._count(rows, reason, True)

    def _count(self, rows: Flags, reason: str, arrived: bool) -> None:
        if count := int(np.count_nonzero(hit := rows & self.whole)):
            line = self.table.text.line_of(int(self.table.frame.index[int(hit.argmax())]))
            self.left_out.append(LeftOut(reason, count, line, arrived))
            self.whole = self.whole & ~hit
        if not self.whole.any():
            reasons = listing(f"{entry.reason} ({entry.rows:,})" for entry in self.left_out)
            raise InputError(f"no row of '{self.table.text.name}' is left to fit: {reasons}.")


def rows_of_totals(roles: Roles, timing: Timing) -> Flags:
    """Those at the end. One that could as well be a job is left to the user."""
    table = roles.table
    used = [
        roles[role] for role in roles.cast if role in (*roles.moments, "duration", "wait", "stay")
    ]
    is_labelled = table.reading.last_row is not None or totals.has_total_label(table)
    if table.reading.last_row == "keep" or not (is_labelled or totals.summed_column(table, used)):
        return np.zeros(len(table), dtype=bool)
    if not is_labelled and not (np.isnan(timing.arrival[-1]) or timing.is_worked_out[-1]):
        raise totals.total_refusal(table, used)
    return np.arange(len(table)) >= len(table) - totals.count_skipped(table, used)


def repeated_rows(roles: Roles, labels: dict[str, Labels], timing: Timing, kept: Flags) -> Flags:
    """Two requests may well be alike, so it takes an id to show that two rows are one job."""
    repeats, choice = np.zeros(len(kept), dtype=bool), roles.choices.repeats
    length = timing.service if timing.end is None else timing.end - timing.arrival
    if choice == "keep" or not (roles.ids or choice or length is not None):
        return repeats
    rows = np.flatnonzero(kept & _ties(np.where(kept, timing.arrival, np.nan)))
    if not rows.size:
        return repeats
    keys = pandas.DataFrame({"arrival": timing.arrival[rows]}, index=rows)
    keys["station"] = labels["station"].codes[rows] if "station" in labels else 0
    some = roles.table.where(np.isin(np.arange(len(kept)), rows))
    has_id = np.zeros(len(rows), dtype=bool)
    for place in (sample.column.place for sample in roles.ids):
        keys[place] = pandas.factorize(some.frame[place].to_numpy())[0]
        has_id |= ~is_blank(DataColumn(some, place))
    together = keys.duplicated(keep=False).to_numpy()
    keys, has_id, cells = keys[together], has_id[together], some.frame[together]
    rows, is_same = rows[together], cells.duplicated().to_numpy()
    if choice == "skip":
        repeats[rows[is_same]] = True
        return repeats
    if length is not None and has_id.any() and _are_unique(roles, len(rows), kept):
        # A ticket that is exported once for each change has the same times, and its last state.
        is_same = keys.assign(length=length[rows]).duplicated(keep="last").to_numpy()
    # Where different jobs often agree so far, some will agree in everything.
    by_chance = np.count_nonzero(keys[~is_same].duplicated())
    if by_chance > 0.1 * np.count_nonzero(is_same):
        return repeats
    repeats[rows[is_same & has_id]] = True
    doubtful = np.count_nonzero(is_same & ~has_id)
    # Jobs that all take the same few times may well be alike.
    is_varied = length is not None and len(np.unique(np.round(length[rows], 6))) > 10
    if is_varied and doubtful > WORTH_ASKING * np.count_nonzero(kept):
        line = roles.table.text.line_of(int(cells.index[is_same & ~has_id][0]))
        cause = (
            f"{doubtful:,} rows, from line {line} on, are the same as an earlier one in every "
            "column. No id says whether they are jobs that came together or repeats."
        )
        roles.ask(cause, [], {"repeats": "keep"}, {"repeats": "skip"})
        raise roles.questions[-1]
    return repeats


def _ties(values: np.ndarray) -> Flags:
    """Which are equal to another. A stable sort is quick on a log that is nearly in order."""
    order = np.argsort(values, kind="stable")
    is_same = np.diff(values[order]) == 0
    ties = np.zeros(len(values), dtype=bool)
    ties[order[1:][is_same]] = ties[order[:-1][is_same]] = True
    return ties


def _are_unique(roles: Roles, tied: int, kept: Flags) -> bool:
    """Whether the first id is a job's own: it comes again only in the rows that are tied."""
    if not tied or "station" in roles:
        return False
    ids = roles.ids[0].column.cells[kept]
    return bool(ids.count() - ids.nunique() < tied)


def case_numbers(roles: Roles) -> Codes:
    """The first row of each row's case. A row with no id is a case of its own."""
    rows = np.arange(len(roles.table))
    if "case" not in roles:
        return rows
    column = roles["case"]
    if column.is_numeric:
        codes = pandas.factorize(column.cells.to_numpy())[0]
    else:
        codes, texts = column.distinct()
        merged = pandas.factorize(np.array([text or None for text in texts], dtype=object))[0]
        codes = merged[codes]
    firsts = np.zeros(codes.max() + 2, dtype=np.intp)
    firsts[codes[::-1]] = rows[::-1]
    return np.where(codes == BLANK, rows, firsts[codes])
