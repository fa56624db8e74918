"""Draws a page's brief view with Rich. All text goes in as `Text`, so none is read as markup."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import NamedTuple, TextIO

import rich.table
from rich.box import Box
from rich.console import Console, RenderableType
from rich.segment import Segment
from rich.text import Text

from sojourn.errors import printable
from sojourn.render.page import BriefBlock, Entry, Heading, Label, Listing, Page, Table, brief_text

PROSE_WIDTH = 100
_RULED = Box("    \n    \n ── \n    \n    \n    \n    \n    \n")


class _Verbatim(NamedTuple):
    """Lines that are not wrapped, whatever the terminal's width."""

    lines: str

    def __rich_console__(self, *_: object) -> Iterator[Segment]:
        yield Segment(printable(self.lines) + "\n")


def _one_line(entry: Entry, style: str = "") -> Text:
    """Whatever the user put in a name."""
    return Text(printable(brief_text(entry).replace("\n", "\\n")), style)


def _heading(heading: Heading) -> Text:
    made = _one_line(heading.title, "bold")
    if heading.partial:
        made.append("  PARTIAL: interrupted", "bold red")
    for line in heading.lines:
        made.append("\n").append(_one_line(line, "not bold"))
    return made


def _table(table: Table) -> rich.table.Table:
    made = rich.table.Table(
        box=_RULED, show_edge=False, pad_edge=False, header_style="bold", border_style="dim"
    )
    if isinstance(table.caption, Label) and table.caption.brief:
        made.title, made.title_justify = _one_line(table.caption, "bold"), "left"
    used = table.used("brief")
    for index in used:
        header = _one_line(table.headers[index])
        made.add_column(header, justify="left" if index < table.left else "right", overflow="fold")
    for row in table.rows:
        made.add_row(*(_one_line(row[index]) for index in used))
    return made


def _drawn(block: BriefBlock) -> RenderableType:
    if isinstance(block, Heading):
        return _heading(block)
    if isinstance(block, Table):
        return _table(block)
    if isinstance(block, Listing):
        return _Verbatim(block.text)
    return Text(printable(brief_text(block)))


def print_page(page: Page, file: TextIO) -> None:
    """Prints the blocks with a blank line between them. No table is squeezed for a file or pipe."""
    file.flush()  # Rich would do it, and would answer a closed pipe by exiting with its own status
    console = Console(file=file, highlight=False, force_jupyter=False)
    prose_width = min(console.width, PROSE_WIDTH) if console.is_terminal else PROSE_WIDTH
    if not console.is_terminal:
        console.width = 10_000
    with console.capture() as captured:
        for index, block in enumerate(filter(None, map(_drawn, page.brief()))):
            if index:
                console.print()
            console.print(block, width=prose_width if isinstance(block, Text) else None, crop=False)
    file.write("".join(line.rstrip() + "\n" for line in captured.get().splitlines()))


def page_text(page: Page) -> str:
    """The same as text, as `print(result)` shows it."""
    file = io.StringIO()
    print_page(page, file)
    return file.getvalue().rstrip("\n")
