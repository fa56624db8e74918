"""The few Rich pieces that every terminal view shares. All text goes in as `Text`, so none is read as markup."""

from __future__ import annotations

import io
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TextIO

from rich import box
from rich.console import Console, RenderableType
from rich.segment import Segment
from rich.table import Table
from rich.text import Text

from sojourn.errors import printable
from sojourn.render import page as neutral

PROSE_WIDTH = 100
_RULED = box.Box("    \n    \n ── \n    \n    \n    \n    \n    \n")


def text(words: str, style: str = "") -> Text:
    return Text(printable(words), style=style)


def name(words: str, style: str = "") -> Text:
    """Like `text`, but on one line whatever the user put in it."""
    return text(words.replace("\n", "\\n"), style)


def table(headers: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1) -> Table:
    """The first `left` columns hold words, and the rest figures. A column with nothing in it is left out."""
    listed = list(rows)
    used = [
        index for index in range(len(headers)) if index < 1 or any(row[index] for row in listed)
    ]
    made = Table(
        box=_RULED, show_edge=False, pad_edge=False, header_style="bold", border_style="dim"
    )
    for index in used:
        made.add_column(
            name(headers[index]), justify="left" if index < left else "right", overflow="fold"
        )
    for row in listed:
        made.add_row(*(name(row[index]) for index in used))
    return made


def show(blocks: Iterable[RenderableType], file: TextIO) -> None:
    """Prints blocks with a blank line between them. Tables are never squeezed to fit a file or a pipe."""
    file.flush()  # Rich would do it, and would answer a closed pipe by exiting with its own status
    console = Console(file=file, highlight=False, force_jupyter=False)
    prose_width = min(console.width, PROSE_WIDTH) if console.is_terminal else PROSE_WIDTH
    if not console.is_terminal:
        console.width = 10_000
    with console.capture() as captured:
        for index, block in enumerate(blocks):
            if index:
                console.print()
            console.print(block, width=prose_width if isinstance(block, Text) else None, crop=False)
    file.write("".join(line.rstrip() + "\n" for line in captured.get().splitlines()))


def rendered(blocks: Iterable[RenderableType]) -> str:
    file = io.StringIO()
    show(blocks, file)
    return file.getvalue().rstrip("\n")


class _Verbatim(NamedTuple):
    """Lines that are not wrapped, whatever the terminal's width."""

    lines: str

    def __rich_console__(self, *_: object) -> Iterator[Segment]:
        yield Segment(printable(self.lines) + "\n")


def _drawn(block: neutral.BriefBlock) -> RenderableType | None:
    if isinstance(block, neutral.Heading):
        title = name(neutral.brief_text(block.title), "bold")
        if block.partial:
            title.append("  PARTIAL: interrupted", "bold red")
        for line in block.lines:
            title.append("\n").append(name(neutral.brief_text(line), "not bold"))
        return title
    if isinstance(block, neutral.Table):
        rows = ([neutral.brief_text(cell) for cell in row] for row in block.rows)
        made = table([neutral.brief_text(header) for header in block.headers], rows, block.left)
        if isinstance(block.caption, neutral.Label) and block.caption.brief:
            made.title, made.title_justify = name(block.caption.brief, "bold"), "left"
        return made
    if isinstance(block, neutral.Listing):
        return _Verbatim(block.text)
    words = neutral.brief_text(block)
    return text(words) if words else None


def print_page(page: neutral.Page, file: TextIO) -> None:
    """Prints the page's brief view."""
    show((drawn for drawn in map(_drawn, page.brief()) if drawn is not None), file)


def page_text(page: neutral.Page) -> str:
    """The page's brief view, as `print(result)` shows it."""
    file = io.StringIO()
    print_page(page, file)
    return file.getvalue().rstrip("\n")
