"""What a result says, in a form that belongs to no medium.

A page has a brief view, for the terminal, and a full one, for the report. Both are made of the same
blocks, so a table or a sentence is made once and used in each. All text is plain: each medium
escapes it.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from sojourn.render.charts import Chart
from sojourn.render.sheets import SheetValue
from sojourn.statistics.digits import beside_target, exact_figure, parts, parts_to, with_interval
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address


class Label(NamedTuple):
    """Words that differ by view, such as `Desk.wait` and "Average wait at Desk".

    Leave one side empty for a cell, and so a column, that only the other view has.
    """

    brief: str
    full: str


class Cell(NamedTuple):
    """Text, with small print below it that the terminal leaves out."""

    text: str
    detail: str = ""


class Flagged(NamedTuple):
    """A figure that a reader must not overlook, with a word beside it that the terminal lacks."""

    text: str
    flag: str


class Measured(NamedTuple):
    """A figure. The terminal writes "4.0 ± 0.1", and HTML puts the interval under the value."""

    estimate: Estimate
    unit: str = ""  # a share is written as a percentage
    digits: int = 4  # for a figure with no interval. On a page, one with an interval has fewer
    exact_as: str = "exact"  # what to call the value from theory
    address: Address | None = None  # by which the studio sets it against its baseline
    factor: float = 1.0  # from the model's unit, which the terminal keeps, to that of a page
    decimals: int | None = None  # on a page, where a column has the same throughout
    target: float | None = None  # in the model's unit. No rounding on a page may cross it

    def on_a_page(self) -> tuple[str, str, str]:
        """The value, its interval and any exact value, with no more digits than a reader needs."""
        scaled = self.estimate.times(self.factor)
        exact = exact_figure(scaled.exact, self.unit)
        value, interval = parts(scaled, self.unit, self.digits, most=self.digits - 1)
        if self.decimals is not None:
            value, interval = parts_to(scaled, self.unit, self.decimals)
        target = self.target and self.target * self.factor
        value, interval = beside_target((value, interval), scaled, self.unit, target)
        return value, interval, exact and f"{self.exact_as} {exact}"


Words = str | Label
Entry = Words | Cell | Flagged | Measured


def brief_text(entry: Entry) -> str:
    """An entry on one line, as the terminal shows it."""
    if isinstance(entry, Measured):
        return with_interval(entry.estimate, entry.unit, entry.digits)
    if isinstance(entry, Cell | Flagged):
        return entry.text
    return entry.brief if isinstance(entry, Label) else entry


def full_cell(entry: Entry) -> Cell:
    """An entry with its small print, as HTML shows it."""
    if isinstance(entry, Measured):
        value, *lines = entry.on_a_page()
        return Cell(value, "\n".join(filter(None, lines)))
    if isinstance(entry, Cell):
        return entry
    if isinstance(entry, Flagged):
        return Cell(entry.text)
    return Cell(entry.full if isinstance(entry, Label) else entry)


@dataclass(frozen=True)
class Table:
    """Rows under headers. A column with nothing in it is left out, unless it is the first."""

    caption: Words  # the terminal shows only a Label's brief side
    headers: Sequence[Words]
    rows: Sequence[Sequence[Entry]]
    left: int = 1  # the columns that hold words
    marked: int | None = None  # a row to stand out
    folded: bool = False
    indented: Collection[int] = ()  # rows that are parts of the one above

    def used(self, view: Literal["brief", "full"]) -> list[int]:
        """The columns that this view shows."""

        def says(entry: Entry) -> bool:
            if isinstance(entry, Label):
                return bool(getattr(entry, view))
            return bool(entry.text if isinstance(entry, Cell) and view == "brief" else entry)

        columns = range(len(self.headers))
        return [i for i in columns if i == 0 or any(says(row[i]) for row in self.rows)]


@dataclass(frozen=True)
class Ledger:
    """Many narrow tables under one fold. They run in columns, so that they take little paper."""

    caption: str
    remark: str
    tables: list[Table]


class Heading(NamedTuple):
    """What opens a brief view: a line in bold, and plain lines straight under it."""

    title: Words
    lines: Sequence[Words] = ()
    partial: bool = False


class Tile(NamedTuple):
    """One of the few large figures at the top of a report."""

    label: str
    value: str
    detail: str = ""


class View(NamedTuple):
    """Charts that are seen together, under a remark."""

    label: str
    charts: list[Chart]
    remark: str = ""
    group: str = ""


@dataclass(frozen=True)
class Gallery:
    """Charts. Where there are several views, the reader picks one from a list."""

    label: str
    views: list[View]
    first: int = 0


@dataclass(frozen=True)
class Listing:
    """Text whose lines are kept as they are, such as a file that the reader can save."""

    caption: str
    text: str
    download: str | None = None  # a name for the file


@dataclass(frozen=True)
class Facts:
    """Names, each with its value beside it."""

    pairs: list[tuple[str, str]]


BriefBlock = Heading | Words | Table | Listing  # words are a paragraph
# Markup, such as a diagram, is taken as it is.
Block = Words | Table | Ledger | Gallery | Listing | Facts


@dataclass(frozen=True)
class Section:
    """A part of a report, which its list of contents leads to."""

    title: str
    blocks: list[Block]


def sections_of(parts: Mapping[str, Iterable[Block]]) -> list[Section]:
    """A section for each title that has any blocks."""
    return [Section(title, blocks) for title, own in parts.items() if (blocks := list(own))]


class Page:
    """The one presenter of a result. A medium calls only what it shows, so the rest is not made."""

    kind: str  # such as "Simulation report"
    title: str

    def brief(self) -> Iterable[BriefBlock]:
        """All that the terminal shows."""
        raise NotImplementedError

    def summary(self) -> Iterable[BriefBlock]:
        """What a notebook and the studio show."""
        return self.brief()

    def answer(self) -> str:
        """The sentence that opens the report."""
        raise NotImplementedError

    def findings(self) -> Iterable[str]:
        """The sentences under the answer."""
        return ()

    def warnings(self) -> Iterable[str]:
        """What puts a figure in doubt."""
        return ()

    def remarks(self) -> Iterable[str]:
        """What else is worth knowing beside the answer, such as what was assumed."""
        return ()

    def provenance(self) -> Iterable[tuple[str, SheetValue]]:
        """For a workbook: the notes on the method, and facts such as the seed."""
        return ()

    def tiles(self) -> list[Tile]:
        """The report's few large figures."""
        return []

    def sections(self) -> list[Section]:
        """The body of the report."""
        raise NotImplementedError
