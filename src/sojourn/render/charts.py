"""Plotly figures as plain data, in one style.

The colours are Okabe and Ito's, for colour-blind readers.
"""

from __future__ import annotations

import html
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from sojourn.errors import printable, shorten
from sojourn.render.names import told_apart
from sojourn.statistics.digits import WithInterval

BLUE, ORANGE, GREEN, RED, PURPLE, SKY = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#d55e00",
    "#cc79a7",
    "#56b4e9",
)
INK, GREY, PALE = "#1c2733", "#5a6775", "#dde3e9"
COLOURS = BLUE, RED, GREEN, PURPLE, ORANGE, SKY
DASHES = "solid", "dash", "dot", "dashdot", "longdash"
SYMBOLS = "circle", "square", "diamond", "triangle-up", "x"

SHORT_NAME, LONG_NAME = 24, 56  # letters that fit beside a row, and above it, on a phone
MOST_ROWS = 20

_AXIS = {
    "automargin": True,
    "fixedrange": True,
    "gridcolor": "#eaeef2",
    "zerolinecolor": "#b6c0ca",
    "title": {"standoff": 8, "font": {"size": 12, "color": GREY}},
    "hoverformat": ",.4~r",
    "exponentformat": "none",
    "separatethousands": True,
}
STYLE = {
    "layout": {
        "font": {
            "family": "system-ui, 'Segoe UI', Roboto, Helvetica, Arial, sans-serif",
            "size": 12,
            "color": INK,
        },
        "margin": {"l": 8, "r": 16, "t": 12, "b": 8},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1.01,
            "yanchor": "bottom",
            "traceorder": "normal",
        },
        "hoverlabel": {"namelength": -1},
        "bargap": 0.08,
        "minreducedheight": 20,  # or a chart of one row has no room for its axis
        "xaxis": _AXIS
        | {"showgrid": False, "ticks": "outside", "tickcolor": PALE, "linecolor": PALE},
        "yaxis": _AXIS | {"ticks": "outside", "tickcolor": "white"},
    }
}

Trace = dict[str, Any]


@dataclass(frozen=True)
class Chart:
    """Plotly's traces and layout, under a title that the page draws as text."""

    title: str
    data: list[Trace]
    layout: dict[str, Any] = field(default_factory=dict)

    def figure(self, subject: str = "") -> Any:
        """As an object for a notebook, with `subject` as its subtitle."""
        from plotly.graph_objects import Figure

        heading = {
            "title": {"text": label(self.title), "subtitle": {"text": label(subject)}},
            "margin": {"t": 100},
            "height": self.layout.get("height", 270) + 130,
        }
        return Figure(self.data, self.layout | heading | {"template": STYLE})


def label(text: str, most: int = 120) -> str:
    """Plain text: Plotly would read tags, and a notebook mathematics between dollar signs."""
    return html.escape(shorten(printable(text).replace("\n", " "), most), quote=False).replace(
        "$", "&#36;"
    )


def axis(
    title: str = "", is_share: bool = False, from_zero: bool = False, **more: Any
) -> dict[str, Any]:
    """The layout of an axis of numbers. `more` are Plotly's own keys."""
    made: dict[str, Any] = {"title": {"text": label(title)}} if title else {}
    made |= {"tickformat": ".4~%", "hoverformat": ".1%"} if is_share else {}
    return made | ({"rangemode": "tozero"} if from_zero else {}) | more


def named_axis(names: Sequence[str], most: int = 24, **more: Any) -> dict[str, Any]:
    """Names stand at 0, 1, 2 and so on: Plotly would merge equal ones, and read some as dates."""
    labels = told_apart(names, most)
    ticks = {"tickvals": list(range(len(names))), "ticktext": [label(labels[n]) for n in names]}
    return ticks | {"showgrid": False, "zeroline": False} | more


def named_rows(
    names: Sequence[str], row: int, rest: int, among: Sequence[str] = ()
) -> dict[str, Any]:
    """The layout of a chart with a row of this height for each name, and `rest` for all else.

    Long names stand above their rows, where they have the chart's whole width. They are told apart
    from all those that they are `among`.
    """
    among = among or names
    if max(map(len, among), default=0) <= SHORT_NAME:
        down = named_axis(names, range=[len(names) - 0.5, -0.5])
        return {"yaxis": down, "height": rest + row * len(names)}
    labels = told_apart(among, LONG_NAME)
    above = {"x": 0, "xref": "paper", "xanchor": "left", "yanchor": "bottom", "yshift": 7}
    style = {"showarrow": False, "font": {"size": 11}, "bgcolor": "white", "borderpad": 0}
    return {
        "yaxis": {"visible": False, "range": [len(names) - 0.6, -0.75]},
        "annotations": [
            {"y": place, "text": label(labels[name])} | above | style
            for place, name in enumerate(names)
        ],
        "bargap": 0.58,
        "height": rest + 38 * len(names),
    }


def in_rows(names: Sequence[str]) -> list[Sequence[str]]:
    """In about equal groups, each of which makes a chart that fits on a printed page."""
    size = math.ceil(len(names) / math.ceil(len(names) / MOST_ROWS))
    return [names[first : first + size] for first in range(0, len(names), size)]


def whole_ticks(values: Sequence[Any]) -> dict[str, Any]:
    """Keeps an axis of a few whole numbers from showing 2.5 servers."""
    is_whole = all(isinstance(value, int | float) and value % 1 == 0 for value in values)
    return {"dtick": 1} if is_whole and values and max(values) - min(values) < 12 else {}


def short(values: Sequence[float | None]) -> list[float | None]:
    """Without the digits that only make a file longer, and without infinities, which JSON lacks."""
    return [None if each is None or math.isinf(each) else float(f"{each:.6g}") for each in values]


def _is_bounded(figure: WithInterval) -> bool:
    return None not in short([figure.low, figure.high])


def line(
    name: str, x: Sequence[Any], y: Sequence[float | None], colour: str = BLUE, **style: Any
) -> Trace:
    """A trace of joined points, or of one dot. `style` is Plotly's for the line."""
    mode = "lines" if len(x) > 1 else "markers"
    return {"type": "scatter", "mode": mode, "name": label(name), "x": list(x), "y": short(y)} | {
        "line": {"color": colour, "width": 2} | style
    }


def dots(
    name: str, x: Sequence[Any], y: Sequence[float | None], colour: str = BLUE, **style: Any
) -> Trace:
    """A trace of points that are not joined. `style` is Plotly's for the markers."""
    return line(name, x, y) | {"mode": "markers", "marker": {"color": colour, "size": 7} | style}


def bars(
    name: str, x: Sequence[Any], y: Sequence[float | None], colour: str = BLUE, **more: Any
) -> Trace:
    """A trace of bars. `more` are Plotly's own keys."""
    return {
        "type": "bar",
        "name": label(name),
        "x": list(x),
        "y": short(y),
        "marker": {"color": colour},
    } | more


def banded(
    name: str, x: Sequence[Any], figures: Sequence[WithInterval], index: int = 0, **style: Any
) -> list[Trace]:
    """A line in its confidence band, which is broken wherever an interval is missing."""
    colour = COLOURS[index % len(COLOURS)]
    stretches: list[list[tuple[Any, WithInterval]]] = [[]]
    for place, figure in zip(x, figures, strict=True):
        if not _is_bounded(figure):
            stretches.append([])
        else:
            stretches[-1].append((place, figure))
    outline: list[tuple[Any, float | None]] = []
    for stretch in filter(None, stretches):
        outline += [
            *((at, f.high) for at, f in stretch),
            *((at, f.low) for at, f in stretch[::-1]),
            (None, None),
        ]
    red, green, blue = bytes.fromhex(colour[1:])
    band = line("", [at for at, _ in outline], [end for _, end in outline], width=0, **style) | {
        "fill": "toself",
        "fillcolor": f"rgba({red},{green},{blue},0.18)",
        "hoverinfo": "skip",
        "showlegend": False,
        "legendgroup": str(index),
    }
    middle = line(
        name, x, [f.value for f in figures], colour, dash=DASHES[index % len(DASHES)], **style
    )
    return [band, middle | intervals(figures) | {"legendgroup": str(index)}]


def intervals(figures: Sequence[WithInterval]) -> Trace:
    """The ends of each interval, for the table of a chart's numbers."""
    return {"customdata": [short([figure.low, figure.high]) for figure in figures]}


def _sides(figure: WithInterval) -> tuple[float, float]:
    value, low, high = figure.value, figure.low, figure.high
    if value is None or low is None or high is None or not _is_bounded(figure):
        return 0.0, 0.0
    return high - value, value - low


def whiskers(figures: Sequence[WithInterval], colour: str = BLUE) -> dict[str, Any]:
    """A trace's error bars. A figure with no bounded interval gets none."""
    sides = list(map(_sides, figures))
    return {
        "array": short([up for up, _ in sides]),
        "arrayminus": short([down for _, down in sides]),
        "color": colour,
    }


def rule(at: float, text: str, upright: bool = True) -> dict[str, Any]:
    """The layout for a dashed line across the chart, with its name."""
    along, across = ("x", "y") if upright else ("y", "x")
    ends = {
        f"{along}0": at,
        f"{along}1": at,
        f"{across}0": 0,
        f"{across}1": 1,
        f"{across}ref": "paper",
    }
    note = {along: at, across: 1, f"{across}ref": "paper", "text": label(text), "showarrow": False}
    anchors = (
        {"xanchor": "center", "yanchor": "bottom"}
        if upright
        else {"xanchor": "left", "yanchor": "middle"}
    )
    return {
        "shapes": [{"type": "line", "line": {"color": INK, "width": 1.5, "dash": "dash"}} | ends],
        "annotations": [note | anchors],
        "margin": {"t": 24} if upright else {"r": 48},
    }
