"""A spreadsheet's last row of totals, which would pass for one very large value."""

from __future__ import annotations

import math
import re

import numpy as np

from sojourn.errors import InputError
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.questions import asking
from sojourn.io.tables.table import DataColumn, DataTable
from sojourn.io.tables.times import read_times

FEWEST_SUMMED = 5
TOO_MANY_FOR_CHANCE = 20  # values, whose sum the next one is then not even near
_LABEL = re.compile(r"(grand |sub)?totals?:?|sum:?|average:?|mean:?", re.IGNORECASE)


def has_total_label(table: DataTable) -> bool:
    """Whether the last row, and no other, has a cell such as "Total"."""
    return any(
        isinstance(cell, str)
        and _LABEL.fullmatch(cell.strip())
        and (table.frame[place] == cell).sum() == 1
        for place, cell in enumerate(table.frame.iloc[-1])
    )


def summed_column(table: DataTable, used: list[DataColumn]) -> DataColumn | None:
    """A column whose last cell is the sum of those above it.

    Text is looked into only in the columns that are used.
    """
    others = (DataColumn(table, place) for place in range(len(table.headers)))
    for column in [*used, *(column for column in others if column.is_numeric)]:
        if _may_end_with_sum(column) and any(_ends_with_sum(*each) for each in _amounts(column)):
            return column
    return None


def _may_end_with_sum(column: DataColumn) -> bool:
    """Reading a few rows is quick, and clears nearly every column."""
    try:
        endings = _amounts(DataColumn(column.table.rows(slice(-50, None)), column.place))
    except InputError:
        return True  # it takes the other rows to settle how these are written
    return any(values[-1] >= 0.99 * np.nansum(values[:-1]) for values, _ in endings)


def _amounts(column: DataColumn) -> list[tuple[Floats, bool]]:
    """Each way to read the column, and whether its values are sure to have been rounded."""
    times = read_times(column)
    if times.kind == "clock":
        return [(times.as_durations(unit), True) for unit in ("h", "min")]
    return [(times.values, False)] if times.kind == "number" else []


def _ends_with_sum(values: Floats, are_rounded: bool) -> bool:
    last, others = values[-1], values[:-1][~np.isnan(values[:-1])]
    if not last > 0 or np.count_nonzero(others) < FEWEST_SUMMED:
        return False
    # A spreadsheet adds up the values that it holds, and exports them rounded.
    with np.errstate(over="ignore"):
        decimals = next(
            (places for places in range(9) if (np.round(others, places) == others).all()), 9
        )
        miss = abs(others.sum() - last)
    is_loose = are_rounded or decimals or len(others) >= TOO_MANY_FOR_CHANCE
    rounding = math.sqrt(len(values)) / 10**decimals if is_loose else 0.0
    return bool(miss <= max(min(rounding, 0.01 * last), 1e-9 * last))


def ends_with_total(table: DataTable, used: list[DataColumn]) -> bool:
    """Whether the last row looks like a total, by its label or by its sum."""
    return has_total_label(table) or summed_column(table, used) is not None


def count_skipped(table: DataTable, used: list[DataColumn]) -> int:
    """The last row, and any totals straight above it, as when an average follows the sum."""
    count = 1
    while count < min(len(table), 5):
        rest = table.rows(slice(-count))
        if not ends_with_total(rest, [DataColumn(rest, column.place) for column in used]):
            break
        count += 1
    return count


def total_refusal(table: DataTable, used: list[DataColumn]) -> InputError:
    """The error that asks whether to keep such a row."""
    spell = table.reading.spell
    cure = (
        f"Give {spell('last_row', 'skip')} to leave it out, or {spell('last_row', 'keep')} if it "
        "is a value."
    )
    if (column := summed_column(table, used)) is not None:
        cause = "is the sum of the rows above it, so this row looks like a total."
        refusal = column.refusal(-1, f"{cause} {cure}")
    else:
        cause = "this row sums up the others, by its label, so it looks like a total."
        refusal = table.refusal(-1, f"{cause} {cure}")
    return asking(refusal, [], {"last-row": "skip"}, {"last-row": "keep"})
