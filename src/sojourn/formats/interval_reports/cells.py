"""Cells as reports write them: ranges of time, days of the week, and percentages."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas

from sojourn.io.tables.numbers import Floats, read_numbers
from sojourn.io.tables.table import DataColumn, Flags
from sojourn.io.tables.times import is_blank
from sojourn.model.clock import weekday_named

_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")
_TOTAL = re.compile(
    r"(?i)(.*\b)?((grand|sub)[ -]?)?(totals?|summary|gesamt|summe)\b.*"
    r"|(sum|average|avg|mean|overall|all( \w+)?)[:.]?"
)


def retold(column: DataColumn, change: Callable[[str], str]) -> DataColumn:
    """The same column with each cell's text changed, so that the usual readers can take it."""
    codes, texts = column.distinct()
    cells = np.array([change(text) or np.nan for text in texts], dtype=object)[codes]
    frame = column.table.frame.copy(deep=False)
    frame[column.place] = pandas.Series(cells, index=frame.index, dtype=object)
    return DataColumn(replace(column.table, frame=frame), column.place)


def texts_of(column: DataColumn) -> list[str]:
    """Each row's text, which is empty for a blank."""
    codes, texts = column.distinct()
    tidy = [" ".join(text.split()) for text in texts]
    return [tidy[code] for code in codes.tolist()]


def says_total(text: str) -> bool:
    """Whether it labels a row or a column that sums up others."""
    return bool(_TOTAL.fullmatch(text))


def weekday_in(text: str) -> float:
    """0 for Monday, Mon or Mo. NaN for any other text."""
    return np.nan if (day := weekday_named(text)) is None else float(day)


def by_cell(column: DataColumn, read: Callable[[str], float]) -> Floats:
    """What `read` makes of each row's text."""
    codes, texts = column.distinct()
    return np.array(list(map(read, texts)), dtype=np.float64)[codes]


def holds(column: DataColumn, test: Callable[[str], object]) -> bool:
    """Whether most of its first cells pass the test. Blanks and totals don't count."""
    cells = (str(cell).strip() for cell in column.cells.dropna().head(200))
    passed = [bool(test(cell)) for cell in cells if cell and not says_total(cell)]
    return 2 * sum(passed) > len(passed)


def require_read(column: DataColumn, values: Floats, what: str) -> Floats:
    """The values, if every cell but the blank ones gave one, and none is negative."""
    is_empty: Flags = is_blank(column) | (by_cell(column, _is_division_by_zero) > 0)
    for row in np.flatnonzero(~(values >= 0) & ~is_empty)[:1]:
        raise column.refusal(row, f"is not {what}. Correct it, or leave it blank.")
    return values


def _is_division_by_zero(text: str) -> float:
    """A spreadsheet's mean over no calls."""
    return float(text.startswith("#DIV/0"))


def counts_in(column: DataColumn) -> Floats:
    """NaN for what is no number. Beside 980, or 4.5 in another column, 1,054 is a thousand."""
    texts, table = column.distinct()[1], column.table
    has_points = table.decimal == "." or any(re.fullmatch(r"\d{3}", text) for text in texts)
    if has_points and table.decimal != "," and any(map(_THOUSANDS.fullmatch, texts)):
        column = retold(
            column, lambda own: own.replace(",", "") if _THOUSANDS.fullmatch(own) else own
        )
    return read_numbers(column)


def read_counts(column: DataColumn) -> Floats:
    """NaN stands for a blank."""
    return require_read(column, counts_in(column), "a count")


def read_shares(column: DataColumn) -> Floats:
    """From 0 to 1. A spreadsheet keeps 80% as 0.8, and a text file as 80% or as 80."""
    has_signs = any("%" in text for text in column.distinct()[1])
    bare = retold(column, lambda text: text.removesuffix("%").strip()) if has_signs else column
    values = require_read(bare, read_numbers(bare), "a percentage")
    return values / 100 if has_signs or (values > 1).any() else values
