"""What a report is made of, and its rendering. Text goes in as plain strings, and the templates escape it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from sojourn.errors import printable
from sojourn.io.checksums import MARKUP_COMMENT, sealed
from sojourn.render.charts import STYLE, Chart


class Cell(NamedTuple):
    text: str
    detail: str = ""  # in small print below, such as an interval


class Tile(NamedTuple):
    label: str
    value: str
    detail: str = ""


@dataclass(frozen=True)
class Table:
    caption: str
    headers: Sequence[str]
    rows: Sequence[Sequence[Cell | str]]
    left: int = 1  # the columns that hold words
    marked: int | None = None  # a row to stand out
    folded: bool = False

    def used(self) -> list[int]:
        """A column with nothing in it is left out."""
        return [i for i in range(len(self.headers)) if i == 0 or any(row[i] for row in self.rows)]


class View(NamedTuple):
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
    caption: str
    text: str
    download: str | None = None  # a name for the file


@dataclass(frozen=True)
class Facts:
    pairs: list[tuple[str, str]]


Block = str | Table | Gallery | Listing | Facts  # a string is a paragraph, unless it is Markup


@dataclass(frozen=True)
class Section:
    title: str
    blocks: list[Block]


@dataclass(frozen=True)
class Page:
    kind: str
    title: str
    answer: str
    findings: list[str]
    sections: list[Section]
    tiles: list[Tile] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def _shown(value: Any) -> Any:
    return printable(value.encode(errors="replace").decode()) if type(value) is str else value


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__, "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters["kind"] = lambda block: type(block).__name__
    return environment


def filled(template: str, **values: Any) -> Markup:
    return Markup(_environment().get_template(template).render(**values))


def html(page: Page) -> str:
    from plotly.offline import get_plotlyjs

    own = {
        name: files(__package__).joinpath("assets", f"report.{name}").read_text("utf-8")
        for name in ("css", "js")
    }
    scripts = Markup(get_plotlyjs()), Markup(own["js"])
    text = str(filled("page.html", page=page, css=Markup(own["css"]), scripts=scripts, style=STYLE))
    return sealed(text, "Sojourn", MARKUP_COMMENT)
