"""Writes a page's answer and a result's sheets as an Excel workbook, with XlsxWriter."""

from __future__ import annotations

import io
import math
import re
import tempfile
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice, zip_longest
from numbers import Integral, Real
from typing import Any

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError, FileSizeError

from sojourn.errors import InputError, printable
from sojourn.io.checksums import sealed_zip
from sojourn.model.clock import DAY
from sojourn.render.page import Page
from sojourn.render.sheets import Quantity, Sheet, SheetValue

# Excel's own limits. Text is counted in UTF-16.
MOST_ROWS = 1_048_576
LONGEST_TEXT = 32_767
LONGEST_NAME = 31
LARGEST_WHOLE = 10**15

FIRST_SHEET = "Answer"
WIDEST_COLUMN = 60  # characters
PROSE_WIDTH = 110
HEADER_WIDTH = 12
PAGE_WIDTH = 160  # beyond which print is too small to read
LINE_HEIGHT = 15  # points


class _Unrounded(float):
    """XlsxWriter asks for 16 digits, and a float may need 17."""

    def __format__(self, _: str) -> str:
        return repr(float(self)).removesuffix(".0")


def _cut(text: str, most: int) -> str:
    """Users' text as XML can hold it, in at most so many units of UTF-16."""
    units = printable(text).encode("utf-16-le", "backslashreplace")
    if len(units) <= 2 * most:
        return units.decode("utf-16-le")
    return units[: 2 * most - 2].decode("utf-16-le", "ignore") + "…"


def _number_format(quantity: Quantity) -> str:
    """A figure shows at least three digits, so that a small one never looks like 0."""
    value, style = quantity.value or 0.0, quantity.style
    if style == "money":
        return "#,##0.00"
    if style == "clock":
        return "hh:mm:ss" if round(value * DAY) % 60 else "hh:mm"
    if style == "share":
        # Nor may a share that is nearly 100% look like it.
        gap = min(abs(value), abs(1 - value)) or 1.0
        return f"0.{'0' * min(max(1, -1 - math.floor(math.log10(gap))), 10)}%"
    order = math.floor(math.log10(abs(value))) if value else 0
    if not -5 < order < 15:
        return "0.00E+00"
    return "#,##0" if order >= 3 else f"0.{'0' * max(2, 2 - order)}"


class _Writer:
    """One workbook. Rows go to disk as they come, so memory stays flat."""

    def __init__(self, book: Any) -> None:
        self.book = book
        self.formats: dict[tuple[tuple[str, Any], ...], Any] = {}
        self.names = {"history"}  # which Excel keeps for itself

    def format(self, **properties: Any) -> Any:
        key = tuple(properties.items())
        if key not in self.formats:
            self.formats[key] = self.book.add_format(properties)
        return self.formats[key]

    def add(self, wanted: str) -> Any:
        """A new worksheet, under the nearest name that Excel allows and no other has."""
        name = re.sub(r"[\[\]:*?/\\\s\ufffe\uffff]+", " ", _cut(wanted, LONGEST_TEXT)).strip(" '")
        endings = chain([""], (f" ({number})" for number in count(2)))
        names = (_cut(name or "Sheet", LONGEST_NAME - len(end)) + end for end in endings)
        name = next(each for each in names if each.casefold() not in self.names)
        self.names.add(name.casefold())
        sheet = self.book.add_worksheet(name)
        # A rota gets printed, and by default its columns would be spread over several pages.
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.set_header("&L&A&R&P / &N")
        return sheet

    def text(self, sheet: Any, row: int, column: int, text: str, **look: Any) -> None:
        if text.lstrip()[:1] in ("=", "+", "-", "@"):
            look["quote_prefix"] = True  # or it would become a formula once someone edits it
        sheet.write_string(row, column, _cut(text, LONGEST_TEXT), self.format(**look))

    def cell(self, sheet: Any, row: int, column: int, value: SheetValue) -> int:
        """Writes any value, and says how many characters it needs."""
        if isinstance(value, Quantity):
            if value.value is not None and math.isfinite(value.value):
                look = self.format(num_format=_number_format(value))
                sheet.write_number(row, column, _Unrounded(value.value), look)
                return len(f"{value.value:,.2f}") if abs(value.value) < LARGEST_WHOLE else 0
        elif isinstance(value, bool):
            sheet.write_boolean(row, column, value)
        elif _is_held_as_number(value):
            sheet.write_number(row, column, _Unrounded(value))  # type: ignore[arg-type]
        elif value is not None and (text := str(value)):
            self.text(sheet, row, column, text, indent=1)  # clear of a number to its left
            return len(text) + 1
        return 0

    def headers(self, sheet: Any, headers: Sequence[str], first: Sequence[SheetValue]) -> list[int]:
        """Writes each on the same side as its column's cells, and gives the widths they need."""
        lines = [textwrap.wrap(own, HEADER_WIDTH, break_long_words=False) for own in headers]
        sheet.set_row(0, LINE_HEIGHT * (max(map(len, lines)) + 1))  # a line for the filters' arrows
        look = {"bold": True, "bottom": 1, "text_wrap": True, "valign": "top"}
        for column, (header, value) in enumerate(zip_longest(headers, first)):
            side = {"align": "left", "indent": 1} if isinstance(value, str) else {"align": "right"}
            self.text(sheet, 0, column, header, **look, **side)
        return [max([7, *(len(line) + 2 for line in own)]) for own in lines]

    def table(self, table: Sheet) -> Iterator[tuple[str, str]]:
        """Writes it on as many worksheets as its rows need, and gives their names and meanings."""
        rows, meaning = iter(table.rows), table.meaning
        for first in rows:
            sheet = self.add(table.name)
            widths = self.headers(sheet, table.headers, first)
            for row, values in enumerate(chain([first], islice(rows, MOST_ROWS - 2)), 1):
                for column, value in enumerate(values):
                    widths[column] = max(widths[column], self.cell(sheet, row, column, value))
            for column, width in enumerate(widths):
                sheet.set_column(column, column, min(width + 2, WIDEST_COLUMN))
            sheet.freeze_panes(1, 0)
            sheet.repeat_rows(0)
            sheet.repeat_columns(0)
            sheet.fit_to_pages(math.ceil(sum(widths) / PAGE_WIDTH), 0)
            sheet.autofilter(0, 0, row, len(widths) - 1)
            yield sheet.name, meaning
            meaning = f"Continues '{sheet.name}', which has as many rows as Excel allows"

    def front(self, sheet: Any, lines: Iterable[tuple[str, SheetValue] | None]) -> None:
        """Each line is a label and what it says. None leaves a gap."""
        sheet.hide_gridlines(2)
        sheet.set_column(0, 0, LONGEST_NAME + 1)
        sheet.set_column(1, 1, PROSE_WIDTH, self.format(align="left"))
        for row, line in enumerate(lines):
            if line is None:
                continue
            label, value = line
            self.text(sheet, row, 0, label, bold=True, valign="top")
            if isinstance(value, str):
                self.text(sheet, row, 1, value, text_wrap=True, valign="top")
            elif isinstance(value, Quantity):
                look = self.format(num_format=_number_format(value), align="left")
                sheet.write_number(row, 1, _Unrounded(value.value or 0.0), look)
            else:
                self.cell(sheet, row, 1, value)


def _is_held_as_number(value: object) -> bool:
    """A spreadsheet has no infinity, and would round a long seed."""
    if isinstance(value, Integral):
        return abs(int(value)) < LARGEST_WHOLE
    return isinstance(value, Real) and math.isfinite(value)


def _opening(page: Page) -> Iterator[tuple[str, SheetValue] | None]:
    yield from ((page.kind, page.title), None, ("Answer", page.answer()))
    yield from (("", each) for each in page.findings())
    yield from (("Warning", each) for each in page.warnings())
    yield from (("Note", each) for each in page.remarks())


def workbook_bytes(page: Page, sheets: Iterable[Sheet]) -> bytes:
    """The first sheet has the page's answer and notes, and a list of the others."""
    content = io.BytesIO()
    try:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            book = xlsxwriter.Workbook(content, {"constant_memory": True, "tmpdir": folder})
            writer = _Writer(book)
            first = writer.add(FIRST_SHEET)
            contents = [entry for sheet in sheets for entry in writer.table(sheet)]
            writer.front(first, [*_opening(page), None, *page.provenance(), None, *contents])
            book.close()
    except FileSizeError:
        raise InputError("the result is too large for a workbook. Write it as CSV.") from None
    except (OSError, FileCreateError) as error:
        raise InputError(
            f"the workbook can't be put together in {tempfile.gettempdir()} ({error}). "
            "Make room there."
        ) from None
    return sealed_zip(content.getvalue())
