"""Draws a page as HTML: the report, which is one file that opens offline, and a notebook's view."""

from __future__ import annotations

import re
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from sojourn.errors import printable
from sojourn.io.checksums import MARKUP_COMMENT, sealed
from sojourn.render.charts import STYLE
from sojourn.render.page import Label, Page, full_cell

_LONG_WORD = re.compile(r"\S{16}")  # it may be broken anywhere, or it would crowd the figures out


def _shown(value: Any) -> Any:
    """Users' text may hold control characters, or half of a pair of surrogates."""
    value = value.full if isinstance(value, Label) else value
    if isinstance(value, str) and not isinstance(value, Markup):
        return printable(value.encode(errors="replace").decode())
    return value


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
    environment.filters["cell"] = full_cell
    environment.tests["unbroken"] = lambda entry: _LONG_WORD.search(full_cell(entry).text)
    return environment


def filled(template: str, **values: Any) -> Markup:
    """A template of assets/, with the values escaped."""
    return Markup(_environment().get_template(template).render(**values))


def report_html(page: Page) -> str:
    """The full report, with the charting library inside it."""
    from plotly.offline import get_plotlyjs

    assets = files(__package__).joinpath("assets")
    css, script = (assets.joinpath(f"report.{end}").read_text("utf-8") for end in ("css", "js"))
    scripts = Markup(get_plotlyjs()), Markup(script)
    text = filled("page.html", page=page, css=Markup(css), scripts=scripts, style=STYLE)
    return sealed(str(text), "Sojourn", MARKUP_COMMENT)


def bare_html(page: Page) -> str:
    """The report without its styles and scripts, for the studio, which serves those itself."""
    return str(filled("page.html", page=page, css="", scripts=(), style=STYLE))


def notebook_html(page: Page) -> str:
    """The page's summary, which needs no script."""
    return str(filled("summary.html", blocks=page.summary()))
