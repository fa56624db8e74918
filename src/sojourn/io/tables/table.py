"""Reads a CSV, TSV, Excel or Parquet table as people save it. pandas does the parsing."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas
from numpy.typing import NDArray

from sojourn import limits
from sojourn.errors import InputError, listing, shorten, suggest
from sojourn.io.tables import dialect, parquet, server_logs, workbooks
from sojourn.io.tables.dialect import folded
from sojourn.io.tables.options import Reading
from sojourn.io.text import decoded, read_unpacked
from sojourn.io.units import split_header

Flags = NDArray[np.bool_]

HEAD_LINES = 300
_NO_DECIMALS = "\x1e"  # pandas then reads whole numbers only, and leaves the rest as text
_CODE = re.compile(r"0\d+|\d{16,}")  # digits that would not survive being read as a number
# How a CSV file keeps a spreadsheet from running a name as a formula.
_GUARDED = tuple(f"'{sign}" for sign in "=+-@")


@dataclass(frozen=True)
class TableText:
    """A table's text in UTF-8, and what separates its cells."""

    name: str
    content: bytes
    delimiter: str = ","
    added: int = 0  # lines at its top that the user's file doesn't have

    def lines(self) -> io.TextIOWrapper:
        """A fresh stream of it, from the start."""
        return io.TextIOWrapper(io.BytesIO(self.content), "utf-8")

    def line_of(self, record: int) -> int:
        """Where a record starts.

        A quoted cell may hold line breaks, so the two counts can differ.
        """
        if b'"' not in self.content:
            return record + 1 - self.added
        reader = csv.reader(self.lines(), delimiter=self.delimiter, skipinitialspace=True)
        try:
            for _ in islice(reader, record):
                pass
        except csv.Error:
            return record + 1 - self.added
        return reader.line_num + 1 - self.added

    def refusal(self, record: int, cause: str) -> InputError:
        """An error at the line on which this record starts."""
        return InputError(f"{self.name}, line {self.line_of(record)}: {cause}")


@dataclass(frozen=True)
class DataTable:
    """The rows under a table's header, each of which still knows its line in the file."""

    text: TableText
    reading: Reading
    headers: list[str]  # empty text for a column without one
    frame: pandas.DataFrame  # columns by position, rows by their record's index in the file
    decimal: str | None  # the mark that the file's first rows show, if they do
    start: int  # the record after the header

    def __len__(self) -> int:
        return len(self.frame)

    def find(self, name: str) -> DataColumn | None:
        """The column with this header.

        An exact match wins over one that differs in case, spaces or a unit.
        """
        for same in (str.strip, folded, lambda header: folded(dialect.without_unit(header))):
            wanted = name.strip() if same is str.strip else folded(name)
            places = [
                place
                for place, header in enumerate(self.headers)
                if header and same(header) == wanted
            ]
            if len(places) > 1:
                positions = listing(str(place + 1) for place in places)
                raise InputError(
                    f"'{self.text.name}' has '{name}' as its columns {positions}. "
                    "Rename all but one."
                )
            if places:
                return DataColumn(self, places[0])
        return None

    def column(self, name: str | None) -> DataColumn:
        """With no name, the only column."""
        names, file = [header for header in self.headers if header], self.text.name
        if name is None:
            used = [place for place in range(len(self.headers)) if self.frame[place].notna().any()]
            if len(used) == 1:
                return DataColumn(self, used[0])
            if names:
                cure = f"Choose one, as in {self.reading.spell('column', names[-1])}."
                raise InputError(f"'{file}' has the columns {listing(names)}. {cure}")
            cure = (
                "Add a header row or, if 1,5 is one number, give "
                f"{self.reading.spell('decimal', ',')}."
            )
            raise self.refusal(0, f"there are {len(used)} columns and no header. {cure}")
        if (found := self.find(name)) is None:
            cure = suggest(name, names) if names else "It has no header row. Add one."
            raise InputError(f"'{file}' has no column '{shorten(name)}'. {cure}")
        return found

    def refusal(self, row: int, cause: str) -> InputError:
        """An error at the line of this row."""
        return self.text.refusal(int(self.frame.index[row]), cause)

    def where(self, keep: Flags) -> DataTable:
        """The same table with only the rows that are flagged."""
        return self if keep.all() else replace(self, frame=self.frame[keep])

    def rows(self, part: slice) -> DataTable:
        """The same table with only these rows."""
        return replace(self, frame=self.frame.iloc[part])


@dataclass(frozen=True)
class DataColumn:
    """One of a table's columns, counted from 0."""

    table: DataTable
    place: int

    @property
    def name(self) -> str:
        """Its header, which may be empty."""
        return self.table.headers[self.place]

    @property
    def cells(self) -> pandas.Series[Any]:
        """Numbers if every cell is one, and otherwise text. A blank is NaN."""
        return self.table.frame[self.place]

    @property
    def is_numeric(self) -> bool:
        """Whether pandas read all its cells as numbers."""
        return self.cells.dtype.kind in "iuf"

    @property
    def unit(self) -> str | None:
        """The unit of time that its header gives. Beside a 'max', a 'min' is the least."""
        twin = re.sub("(?i)min$", "max", self.name)
        is_least = twin != self.name and folded(twin) in map(folded, self.table.headers)
        return None if is_least else split_header(self.name)[1]

    def as_written(self) -> DataColumn:
        """With its cells as text, so that a name such as 1.10 is not the number 1.1."""
        table = self.table
        frame = _read_rows(table.text, table.start, len(table.headers), None, {self.place})
        return DataColumn(replace(table, frame=frame.loc[table.frame.index]), self.place)

    def distinct(self) -> tuple[NDArray[np.intp], list[str]]:
        """Each row's index into the column's different texts, which are stripped.

        A blank cell's text is empty.
        """
        codes, found = pandas.factorize(np.asarray(self.cells.array))
        texts = [cell.strip() if type(cell) is str else _as_text(cell) for cell in found.tolist()]
        texts = [text[1:] if text.startswith(_GUARDED) else text for text in texts]
        return np.where(codes < 0, len(texts), codes), [*texts, ""]

    def shown(self, row: int) -> str:
        """A cell as a message quotes it."""
        cell = self.cells.iloc[row]
        return "" if pandas.isna(cell) else shorten(_as_text(cell), 40)

    def refusal(self, row: int, cause: str) -> InputError:
        """`cause` follows the cell's value, as in "is not a number"."""
        where = f" in column '{shorten(self.name)}'" if self.name else ""
        subject = f"'{self.shown(row)}'" if self.shown(row) else "the cell"
        return self.table.refusal(row, f"{subject}{where} {cause}")


def _as_text(cell: object) -> str:
    return cell.strip() if isinstance(cell, str) else str(cell).removesuffix(".0")


def read_table(
    path: Path, reading: Reading, expected: Collection[str] = (), name: str | None = None
) -> DataTable:
    """`expected` are names that the header may hold, which help to tell it from a title."""
    return parse_table(read_unpacked(path, limits.DATA_BYTES), name or str(path), reading, expected)


def parse_table(
    content: bytes, name: str, reading: Reading, expected: Collection[str]
) -> DataTable:
    """The table in a file's unpacked bytes."""
    if workbooks.is_workbook(content):
        sheet = workbooks.sheet_as_csv(content, name, expected, reading)
        return _parse(TableText(name, sheet), reading, expected, ",")
    if reading.sheet is not None:
        raise InputError(
            f"'{name}' is not a workbook, so it has no sheets. Remove {reading.spell('sheet')}."
        )
    if parquet.is_parquet(content):
        return frame_as_table(parquet.read_frame(content, name), reading, expected, name)
    try:
        if reading.encoding or not content.isascii():
            text = content.decode(reading.encoding) if reading.encoding else decoded(content)
            content = text.removeprefix("\ufeff").encode()
            del text  # a large file should not be held twice while it is parsed
    except UnicodeError:
        cure = f"Name another encoding, or remove {reading.spell('encoding')}."
        raise InputError(f"'{name}' is not {reading.encoding} text. {cure}") from None
    if converted := server_logs.as_csv(content, name):
        return _parse(TableText(name, converted[0], added=converted[1]), reading, expected, ",")
    return _parse(TableText(name, content), reading, expected, None)


def frame_as_table(
    frame: Any, reading: Reading, expected: Collection[str] = (), name: str = "the table"
) -> DataTable:
    """A pandas frame goes the way of a file, so that both give the same result.

    Its first row is then line 2.
    """
    has_index = any(level is not None and level not in frame for level in frame.index.names)
    return _parse(TableText(name, frame.to_csv(index=has_index).encode()), reading, expected, ",")


def _parse(
    text: TableText, reading: Reading, expected: Collection[str], delimiter: str | None
) -> DataTable:
    if b"\r" in text.content:
        text = replace(text, content=text.content.replace(b"\r\n", b"\n").replace(b"\r", b"\n"))
    if len(text.content) > limits.DATA_LINES and text.content.count(b"\n") > limits.DATA_LINES:
        raise InputError(
            f"'{text.name}' has more than the limit of {limits.DATA_LINES:,} lines. "
            "Use a part of it."
        )
    lines = list(islice(text.lines(), HEAD_LINES))
    if any("\0" in line for line in lines):
        cure = (
            "Save it as CSV or .xlsx, or name its encoding, as in "
            f"{reading.spell('encoding', 'utf-16-le')}."
        )
        raise InputError(f"'{text.name}' is not a table in plain text. {cure}")
    try:
        text = replace(text, delimiter=delimiter or dialect.find_delimiter(lines, reading.decimal))
        rows = dialect.split(lines, text.delimiter)
    except csv.Error as error:
        raise InputError(f"'{text.name}' can't be read as a table ({error}).") from None
    if not any(map(dialect.filled, rows)):
        raise InputError(f"'{text.name}' is empty.")
    header = dialect.find_header(rows, expected)
    start = 0 if header is None else header + 1
    width = max(map(len, rows[header or 0 :]))
    if width > limits.DATA_COLUMNS:
        raise InputError(
            f"'{text.name}' has more than the limit of {limits.DATA_COLUMNS:,} columns."
        )
    headers = [] if header is None else [cell.strip() for cell in rows[header]]
    marks = dialect.decimal_marks(cell for row in rows[start:] for cell in row)
    decimal = reading.decimal or (next(iter(marks)) if len(marks) == 1 else None)
    if not marks and not decimal and text.delimiter == ",":
        cells = (cell for row in rows[start:] for cell in row)
        decimal = None if any(re.fullmatch(r"[\d.]+,\d+", cell) for cell in cells) else "."
    codes = {
        place for row in rows[start:] for place, cell in enumerate(row) if _CODE.fullmatch(cell)
    }
    frame = _read_rows(text, start, width, decimal if decimal != text.delimiter else None, codes)
    table = DataTable(text, reading, headers + [""] * (width - len(headers)), frame, decimal, start)
    table = table.where(~_is_filler(table))
    if not len(table):
        raise InputError(f"'{text.name}' has a header but no rows.")
    for place in range(len(headers), width) if headers else ():
        for row in np.flatnonzero(table.frame[place].notna())[:1]:
            raise table.refusal(row, _too_many_cells(text))
    return table


def _read_rows(
    text: TableText, start: int, width: int, decimal: str | None, codes: set[int]
) -> pandas.DataFrame:
    stream = io.BytesIO(text.content)
    lines = (line.decode() for line in iter(stream.readline, b""))
    for _ in islice(csv.reader(lines, delimiter=text.delimiter, skipinitialspace=True), start):
        pass
    try:
        frame = pandas.read_csv(
            stream,
            sep=text.delimiter,
            header=None,
            names=range(width),
            decimal=decimal or _NO_DECIMALS,
            dtype=dict.fromkeys(codes, object),
            skipinitialspace=True,
            skip_blank_lines=False,
            keep_default_na=False,
            na_values=[""],
            low_memory=False,
        )
    except pandas.errors.ParserError as error:
        if found := re.search(r"fields in line (\d+)", str(error)):
            raise text.refusal(start + int(found[1]) - 1, _too_many_cells(text)) from None
        if found := re.search(r"inside string starting at row (\d+)", str(error)):
            raise text.refusal(
                start + int(found[1]), 'a quote (") is opened and never closed.'
            ) from None
        raise InputError(
            f"'{text.name}' can't be read as a table ({str(error).strip()})."
        ) from None
    frame.index += start
    return frame


def _too_many_cells(text: TableText) -> str:
    return (
        "this row has more cells than the header. "
        f"Put quotes around any cell that holds {text.delimiter!r}."
    )


def _is_filler(table: DataTable) -> Flags:
    """Empty rows, and the header again where files were joined end to end."""
    empty, repeated = np.arange(len(table)), np.arange(len(table) if any(table.headers) else 0)
    columns = sorted(
        (DataColumn(table, place) for place in range(len(table.headers))),
        key=lambda c: not c.is_numeric,
    )
    for column in columns:
        cells = np.asarray(column.cells.array)
        if column.is_numeric:
            empty = empty[pandas.isna(cells[empty])]
            repeated = repeated[:0] if column.name else repeated
        else:
            own = cells[empty].tolist()
            empty = empty[[not cell.strip() if type(cell) is str else cell != cell for cell in own]]
            repeated = repeated[cells[repeated] == column.name] if column.name else repeated
    filler = np.zeros(len(table), dtype=bool)
    filler[empty] = filler[repeated] = True
    return filler
