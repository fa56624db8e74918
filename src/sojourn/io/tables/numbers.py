"""A column's cells as numbers, with either decimal mark and with thousands separators."""

from __future__ import annotations

import re

import numpy as np
import pandas
from numpy.typing import NDArray

from sojourn.io.tables.dialect import decimal_marks
from sojourn.io.tables.questions import asking
from sojourn.io.tables.table import DataColumn

Floats = NDArray[np.float64]

_PLAIN_SIGNS = str.maketrans(
    {"−": "-", "\xa0": " ", "\u202f": " ", "\u2009": " ", "’": " ", "'": " "}
    | {chr(ord(sign) + 0xFEE0): sign for sign in "0123456789.,-"}  # their full-width forms
)
_NUMBER = {
    mark: re.compile(
        rf"[-+]?([1-9]\d{{0,2}}([ {other}]\d{{3}})+|\d+|(?=[{mark}]\d))"
        rf"([{mark}]\d*)?([eE][-+]?\d+)?"
    )
    for mark, other in (".,", ",.")
}
_EVIDENCE_CELLS = 20_000


def read_numbers(column: DataColumn) -> Floats:
    """NaN stands for a cell that is blank or no finite number."""
    if column.is_numeric:
        values = column.cells.to_numpy(dtype=np.float64)
    else:
        codes, texts = column.distinct()
        values = _converted(column, codes, texts)[codes]
    return np.where(np.isfinite(values), values, np.nan)


def _converted(column: DataColumn, codes: NDArray[np.intp], texts: list[str]) -> Floats:
    mark = _decimal_mark(column, codes, texts)
    # Swapping the marks lets pandas convert the usual cells, and leaves it unable to read the
    # others.
    usual = texts if mark == "." else [text.replace(".", "_").replace(",", ".") for text in texts]
    values = np.array(
        pandas.to_numeric(np.array(usual, dtype=object), errors="coerce"), dtype=np.float64
    )
    for index in np.flatnonzero(np.isnan(values)):
        text = texts[index].translate(_PLAIN_SIGNS).strip()
        if _NUMBER[mark].fullmatch(text):
            values[index] = float(
                re.sub(f"[ {'.,'.replace(mark, '')}]", "", text).replace(",", ".")
            )
    return values


def _decimal_mark(column: DataColumn, codes: NDArray[np.intp], texts: list[str]) -> str:
    table = column.table
    if table.reading.decimal:
        return table.reading.decimal
    marked = [index for index, text in enumerate(texts) if "," in text or "." in text]
    cells = {index: texts[index].translate(_PLAIN_SIGNS) for index in marked[:_EVIDENCE_CELLS]}
    if marks := decimal_marks(cells.values()):
        return marks.most_common(1)[0][0]
    for index, cell in cells.items():
        if not all(pattern.fullmatch(cell) for pattern in _NUMBER.values()):
            if _NUMBER[","].fullmatch(cell):
                return ","  # as in 1.234.567
            continue
        mark = "," if "," in cell else "."
        if table.decimal and (table.decimal == mark or table.text.delimiter != ","):
            return table.decimal
        # A semicolon goes with decimal commas. Elsewhere, a point is a decimal point unless
        # something says otherwise.
        if (mark == ",") == (table.text.delimiter == ";"):
            return mark
        spell = table.reading.spell
        refusal = column.refusal(
            int(np.argmax(codes == index)),
            f"may be {cell.replace(mark, '')} or a decimal. "
            f"Give the decimal mark: {spell('decimal', '.')} or {spell('decimal', ',')}.",
        )
        raise asking(refusal, [column.name], {"decimal": "."}, {"decimal": ","})
    return "."
