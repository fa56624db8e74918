"""A page as the report draws it, in a form that the browser builds without reading any markup.

An element is `[tag, attributes, children]`, and text is a string.
"""

from __future__ import annotations

import json
import re
from functools import cache
from html.parser import HTMLParser
from typing import Any

from sojourn.render.html import bare_html
from sojourn.render.page import Page

_VOID = {"br", "col", "hr", "img", "input", "link", "meta", "wbr"}


class _Tree(HTMLParser):
    """Reads what the report's templates write, where every element is closed."""

    def __init__(self) -> None:
        super().__init__()
        self.open: list[list[Any]] = [[]]  # the children of each element that is open
        self.body: list[Any] = []

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        # SVG's names, such as viewBox, have capitals, which the parser has taken off.
        written = re.findall(
            r"[\s<]([\w-]+)", re.sub('"[^"]*"', "", self.get_starttag_text() or "")
        )
        names = {name.lower(): name for name in written}
        attributes = {names.get(name, name): value or "" for name, value in attrs}
        self.open[-1].append([names[tag], attributes, self.body if tag == "body" else []])

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_startendtag(tag, attrs)
        if tag not in _VOID:
            self.open.append(self.open[-1][-1][2])

    def handle_endtag(self, tag: str) -> None:
        self.open.pop()

    def handle_data(self, data: str) -> None:
        self.open[-1].append(data)


def drawn(page: Page) -> list[Any]:
    """The body of the page's report."""
    tree = _Tree()
    tree.feed(bare_html(page))
    tree.close()
    return tree.body


@cache
def charting_script() -> str:
    """Plotly, kept from adding the styles that the content policy forbids.

    It adds none where it finds an element that has their id.
    """
    from plotly.offline import get_plotlyjs

    script = get_plotlyjs()
    ids = ["plotly.js-style-global", *re.findall(r'getElementById\("([0-9a-f]{64})"\)', script)]
    mark = 'Object.assign(document.createElement("meta"), { id, className: "no-inline-styles" })'
    return f"for (const id of {json.dumps(ids)}) document.head.append({mark});\n{script}"
