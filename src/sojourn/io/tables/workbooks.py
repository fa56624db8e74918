"""Turns a sheet of an Excel workbook into CSV, so that one reader serves both."""

from __future__ import annotations

import csv
import datetime
import io
import re
import zipfile
from collections.abc import Collection, Iterator

import pandas
from defusedxml.ElementTree import fromstring

from sojourn import limits
from sojourn.errors import InputError, listing, shorten, suggest
from sojourn.io.tables.dialect import folded
from sojourn.io.tables.options import Reading
from sojourn.io.tables.questions import asking

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_SHEETS, _LINKS = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
_HEADER_WITHIN = 50  # rows
_ERROR_TEXT = re.compile(
    rb'<c r="([A-Z]{1,3})(\d{1,7})"[^>]* t="e"[^>]*>(?:<f[^>]*>[^<]*</f>|<f[^>]*/>)?<v>(#[^<]*)<'
)


def is_workbook(content: bytes) -> bool:
    """By its first bytes: a zip, as .xlsx and .ods are, or an old .xls."""
    return content.startswith((_ZIP, _OLD_EXCEL))


def sheet_as_csv(content: bytes, name: str, expected: Collection[str], reading: Reading) -> bytes:
    """The chosen sheet, or else the only one that has an `expected` name or any cells."""
    sheets = _read_sheets(content, name)
    text = io.StringIO()
    title = _choose(sheets, name, expected, reading)
    rows = list(map(list, sheets[title].itertuples(index=False, name=None)))
    for row, column, error in _errors_in(content, title):
        if row < len(rows) and column < len(rows[row]):
            rows[row][column] = error
    csv.writer(text).writerows(map(_cell, row) for row in rows)
    return text.getvalue().encode()


def _errors_in(content: bytes, title: str) -> Iterator[tuple[int, int, str]]:
    """The row, column and text of cells such as #N/A, which the library reads as blanks."""
    book = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(_ZIP) else None
    if book is None or not {_SHEETS, _LINKS} <= set(book.namelist()):
        return
    sheets = fromstring(book.read(_SHEETS)).iterfind("{*}sheets/{*}sheet")
    own = [item for each in sheets if each.get("name") == title for item in each.items()]
    keys = [value for attribute, value in own if attribute.endswith("}id")]
    links = [each for each in fromstring(book.read(_LINKS)) if each.get("Id") in keys]
    ends = tuple("/" + each.get("Target", "").rpartition("/")[2] for each in links)
    for part in (part for part in book.namelist() if part.endswith(ends)):
        for letters, row, error in _ERROR_TEXT.findall(book.read(part)):
            column = sum((letter - 64) * 26**power for power, letter in enumerate(letters[::-1]))
            yield int(row) - 1, column - 1, error.decode(errors="replace")


def _read_sheets(content: bytes, name: str) -> dict[str, pandas.DataFrame]:
    from python_calamine import CalamineError

    try:
        if content.startswith(_ZIP):
            unpacked = sum(
                part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist()
            )
            if unpacked > limits.DATA_BYTES:
                raise InputError(
                    f"'{name}' unpacks to more than the limit of {limits.DATA_BYTES // 10**6:,} MB."
                )
        return pandas.read_excel(
            io.BytesIO(content),
            sheet_name=None,
            header=None,
            dtype=object,
            na_filter=False,
            engine="calamine",
        )
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"'{name}' can't be read as a workbook ({error}). Save it again as .xlsx or CSV."
        ) from None


def _choose(
    sheets: dict[str, pandas.DataFrame], name: str, expected: Collection[str], reading: Reading
) -> str:
    if reading.sheet is not None:
        for title in sheets:
            if folded(title) == folded(reading.sheet):
                return title
        raise InputError(
            f"'{name}' has no sheet '{shorten(reading.sheet)}'. {suggest(reading.sheet, sheets)}"
        )
    used = [title for title, sheet in sheets.items() if sheet.size]
    if not used:
        raise InputError(f"'{name}' is empty.")
    wanted = set(map(folded, expected))
    heads = {title: sheets[title].head(_HEADER_WITHIN).to_numpy().ravel() for title in used}
    likely = [
        title for title in used if any(folded(str(cell)) in wanted for cell in heads[title])
    ] or used
    if len(likely) > 1:
        cure = f"Choose one, as in {reading.spell('sheet', likely[0])}."
        answers = ({"sheet": title} for title in likely)
        raise asking(f"'{name}' has the sheets {listing(likely)}. {cure}", [], *answers)
    return likely[0]


def _cell(value: object) -> object:
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(abs(value.total_seconds()), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    if isinstance(value, float):
        # The extra zero keeps a stored 1.234 from looking like a thousands separator.
        return f"{value}0" if len(str(value).partition(".")[2]) == 3 else value
    # Each row stays on one line, so that a message's line is the sheet's row.
    return " ".join(value.splitlines()) if isinstance(value, str) else value
