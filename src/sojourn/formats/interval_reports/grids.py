"""A grid of calls, with days along one side and times of day along the other, as rows."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np
import pandas

from sojourn.formats.interval_reports.cells import holds, read_counts, says_total, weekday_in
from sojourn.formats.interval_reports.stamps import has_clock
from sojourn.io.tables.dates import is_worded_date
from sojourn.io.tables.table import DataColumn, DataTable

_DATE = re.compile(r"([^\W\d]+,? )?\d{1,4}([-/.])\d\d?\2\d{1,4}( 00:00(:00)?)?")


def _is_day(text: str) -> bool:
    return weekday_in(text) >= 0 or bool(_DATE.fullmatch(text)) or is_worded_date(text)


def _is_time(text: str) -> bool:
    return has_clock(text) and not _DATE.fullmatch(text)


def _with_header(table: DataTable) -> DataTable:
    """A row of dates or of times, with no word in its corner, was taken for values."""
    if sum(map(bool, table.headers)) > 1:
        return table
    top = [DataColumn(table, place).shown(0) for place in range(len(table.headers))]
    return replace(table.rows(slice(1, None)), headers=top)


def _sides(table: DataTable) -> tuple[DataColumn, list[DataColumn], bool] | None:
    """The column that labels the rows, those that hold calls, and whether the rows are times."""
    columns = [DataColumn(table, place) for place in range(len(table.headers))]
    for across, down in ((_is_day, _is_time), (_is_time, _is_day)):
        inside = [column for column in columns if across(column.name)]
        others = [column for column in columns if not across(column.name)]
        labels = [column for column in others if inside[1:] and holds(column, down)]
        # Dates say more than the weekdays beside them.
        labels.sort(key=lambda column: holds(column, lambda text: weekday_in(text) >= 0))
        if labels:
            return labels[0], inside, down is _is_time
    return None


def is_grid(table: DataTable) -> bool:
    """Whether it has a column for each day and a row for each time, or the other way round."""
    return len(table) > 1 and _sides(_with_header(table)) is not None


def as_rows(table: DataTable) -> DataTable:
    """A row for each cell, which keeps the line that it came from. Other words stay beside it."""
    table = _with_header(table)
    sides = _sides(table)
    assert sides is not None
    labels, inside, is_by_time = sides
    table = table.where(~np.array([says_total(str(cell)) for cell in labels.cells]))
    places = {labels.place, *(column.place for column in inside)}
    words = [
        column
        for column in (DataColumn(table, place) for place in range(len(table.headers)))
        if column.place not in places and column.name and not says_total(column.name)
        if not holds(column, _is_day)
    ]
    blocks = []
    for column in inside:
        down, across = table.frame[labels.place], column.name
        day, time = (across, down) if is_by_time else (down, across)
        calls = read_counts(DataColumn(table, column.place))
        cells = [day, time, calls, *(own.cells for own in words)]
        blocks.append(pandas.DataFrame(dict(enumerate(cells)), index=table.frame.index))
    headers = ["Day", "Time", "Calls", *(own.name for own in words)]
    return replace(table, headers=headers, frame=pandas.concat(blocks))
