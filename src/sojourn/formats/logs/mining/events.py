"""The rows of a process log, as the events of cases."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas

from sojourn.formats.logs.choices import Choices
from sojourn.formats.logs.labels import BLANK, Codes, Labels, read_labels
from sojourn.formats.logs.left_out import LeftOut
from sojourn.formats.logs.roles import date_column, named_column
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.table import DataColumn, DataTable, Flags
from sojourn.io.tables.times import DAY, Times, read_dates, read_times


@dataclass
class EventRows:
    """A table that has a case and an activity in each row, and the rows set aside so far."""

    table: DataTable
    choices: Choices
    case_column: DataColumn
    activity_column: DataColumn
    moments: dict[str, DataColumn]  # its columns of times, by role
    left_out: list[LeftOut] = field(default_factory=list)

    @classmethod
    def of(cls, table: DataTable, choices: Choices) -> EventRows | None:
        """None if the table is no process log."""
        station = named_column(table, "station", choices)
        case = station and named_column(table, "case", choices)
        if not case or not station:
            return None
        roles = "arrival", "start", "end", "departure"
        moments = {role: named_column(table, role, choices) for role in roles}
        named = {each.place for role, each in moments.items() if each and role in choices.columns}
        # A column that the user names for one role doesn't play another by its header.
        found = {
            role: each
            for role, each in moments.items()
            if each and (role in choices.columns or each.place not in named)
        }
        return cls(table, choices, case, station, found) if found else None

    @cached_property
    def kept(self) -> Flags:
        """The rows that have not been set aside."""
        return np.ones(len(self.table), dtype=bool)

    @cached_property
    def case(self) -> Codes:
        """A row with no id is a case of its own."""
        codes = pandas.factorize(self.case_column.cells.to_numpy())[0]
        return np.where(codes == BLANK, len(codes) + np.arange(len(codes)), codes)

    @cached_property
    def activity(self) -> Labels:
        """Each row's activity."""
        return read_labels(self.activity_column)

    @cached_property
    def _times(self) -> dict[str, Times]:
        found = {role: read_times(column) for role, column in self.moments.items()}
        for role, times in found.items():
            if times.kind == "clock" and (dates := self._dates_of(times.column)):
                found[role] = times.on(read_dates(dates))
        return found

    def _dates_of(self, column: DataColumn) -> DataColumn | None:
        dates = named_column(self.table, "date", self.choices)
        return date_column(column, {"date": dates} if dates else {}, is_first=len(self.moments) == 1)

    def times(self, role: str) -> Floats:
        """A column of moments, good for putting rows in order. Clock times are in seconds."""
        times = self._times[role]
        return times.values if times.days is None else times.since(0.0)

    def leave(self, rows: Flags, reason: str) -> None:
        """Sets rows aside, and accounts for them."""
        if (hit := rows & self.kept).any():
            line = self.table.text.line_of(int(self.table.frame.index[int(hit.argmax())]))
            self.left_out.append(LeftOut(reason, int(hit.sum()), line, False))
            self.kept[hit] = False

    def with_times_of(self, rows: Flags, sources: dict[str, Codes]) -> tuple[DataTable, list[str]]:
        """These rows, with a new column for each word in `sources`, and those columns' headers.

        A new cell holds the time of the row that `sources` points to, or nothing for BLANK.
        """
        ((role, column),) = self.moments.items()
        cells, times = column.cells.to_numpy(), self._times[role]
        if times.days is not None and ":" in column.shown(0) and len(column.shown(0)) < 14:
            # The date is in a column of its own, and has to go along with the time.
            moments = pandas.to_datetime(times.days * DAY + times.values, unit="s").round("ms")
            cells = moments.strftime("%Y-%m-%d %H:%M:%S.%f").to_numpy()
        frame, headers = self.table.frame[rows].copy(), list(self.table.headers)
        for word, source in sources.items():
            taken = pandas.Series(cells[source[rows]], frame.index).where(source[rows] != BLANK)
            frame[len(headers)] = taken
            headers.append(f"{word} {column.name}")
        return replace(self.table, headers=headers, frame=frame), headers[-len(sources) :]
