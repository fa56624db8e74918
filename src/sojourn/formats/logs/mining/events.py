"""The rows of a process log, as the events of cases."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas

from sojourn.formats.logs.columns.casting import Roles
from sojourn.formats.logs.labels import BLANK, Codes, Labels, read_labels
from sojourn.formats.logs.left_out import LeftOut
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.table import DataColumn, DataTable, Flags
from sojourn.io.tables.times import DAY, Times, read_dates, read_times


@dataclass
class EventRows:
    """A table that has a case in each row, and the rows set aside so far."""

    table: DataTable
    roles: Roles  # as they would be if each row were a visit
    ids: DataColumn
    left_out: list[LeftOut] = field(default_factory=list)

    @property
    def moments(self) -> dict[str, DataColumn]:
        """Its columns of times, by role."""
        return {role: sample.column for role, sample in self.roles.in_order().items()}

    @cached_property
    def kept(self) -> Flags:
        """The rows that have not been set aside."""
        return np.ones(len(self.table), dtype=bool)

    @cached_property
    def case(self) -> Codes:
        """A row with no id is a case of its own."""
        codes = pandas.factorize(self.ids.cells.to_numpy())[0]
        return np.where(codes == BLANK, len(codes) + np.arange(len(codes)), codes)

    @cached_property
    def activity(self) -> Labels:
        """Each row's activity. With no such column, they all have the same."""
        if "station" not in self.roles:
            return Labels(np.zeros(len(self.table), dtype=np.intp), [""])
        return read_labels(self.roles["station"])

    @cached_property
    def _times(self) -> dict[str, Times]:
        found = {role: read_times(column) for role, column in self.moments.items()}
        for role, dates in self.roles.dates.items():
            found[role] = found[role].on(read_dates(dates.column))
        return found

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
        if role in self.roles.dates and times.days is not None:
            # The date is in a column of its own, and has to go along with the time.
            moments = pandas.to_datetime(times.days * DAY + times.values, unit="s").round("ms")
            cells = moments.strftime("%Y-%m-%d %H:%M:%S.%f").to_numpy()
        frame, headers = self.table.frame[rows].copy(), list(self.table.headers)
        for word, source in sources.items():
            taken = pandas.Series(cells[source[rows]], frame.index).where(source[rows] != BLANK)
            frame[len(headers)] = taken
            headers.append(f"{word} {column.name}")
        return replace(self.table, headers=headers, frame=frame), headers[-len(sources) :]
