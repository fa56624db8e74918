"""Charts of the settings that a search looked at, each marked with its verdict."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sojourn.render import charts
from sojourn.render.charts import Chart, Trace, axis
from sojourn.render.phrases import in_full, is_number, setting_text, value_text
from sojourn.statistics.intervals import Estimate
from sojourn.studies.common.stored import as_written
from sojourn.studies.decisions.plain_words import read_aloud
from sojourn.studies.decisions.record import Criterion
from sojourn.studies.optimize.record import Optimum

MARKS = {  # in the order drawn, so that the best is on top
    "fails": ("Fails a requirement", charts.RED, "x", 8),
    "close": ("Too close to call", charts.ORANGE, "diamond", 9),
    "unbounded": ("No bound", charts.ORANGE, "diamond-open", 9),
    "undecided": ("Not decided", charts.GREY, "circle-open", 8),
    "meets": ("Qualifies", charts.BLUE, "circle", 8),
    "best": ("Best", charts.INK, "star", 15),
}


def figure_title(text: str, criterion: Criterion, optimum: Optimum) -> str:
    """A metric in words and with its unit, or what to call any other formula."""
    if criterion.address is None:
        if text in optimum.vary:
            return text
        if criterion is optimum.objective:
            return "Objective"
        said = read_aloud(text, optimum.words, list(optimum.estimates), optimum.vary)
        return said[0].upper() + said[1:] if said.startswith("the ") else said
    has_unit = criterion.unit not in ("share", "number", "time", "per time")
    return in_full(criterion.address, optimum.words) + (f" ({criterion.unit})" if has_unit else "")


def search_charts(optimum: Optimum) -> list[Chart]:
    """Each requirement against the objective and, if it needs them, that against what is varied."""
    made = [_requirement_chart(optimum, index) for index in range(len(optimum.requirements))]
    is_uncertain = any(each.objective.half_width for each in optimum.settings)
    if optimum.objective.text not in optimum.vary and (is_uncertain or not made):
        made += (_objective_chart(optimum, name) for name in optimum.vary)
    return made


def _requirement_chart(optimum: Optimum, index: int) -> Chart:
    objective, need = optimum.objective, optimum.requirements[index]
    places = [each.objective.value for each in optimum.settings]
    along = axis(figure_title(objective.text, objective, optimum), objective.unit == "share")
    if objective.text in optimum.vary:
        along |= charts.whole_ticks([place for place in places if place is not None])
    layout = _layout(along, need)
    if need.target is not None:
        layout |= charts.rule(need.target, "target", upright=False)
    required = (each.requirements[index] for each in optimum.settings)
    figures = [own.estimate if own else None for own in required]
    return Chart(
        figure_title(need.figure, need, optimum), _traces(optimum, places, figures), layout
    )


def _objective_chart(optimum: Optimum, name: str) -> Chart:
    objective, values = optimum.objective, as_written(optimum.vary[name])
    places = [as_written(each.setting[name]) for each in optimum.settings]
    if all(map(is_number, places)):
        along = axis(name) | charts.whole_ticks(values)
    else:
        texts = {value_text(value): place for place, value in enumerate(values)}
        along = axis(name) | charts.named_axis(list(map(value_text, values)))
        places = [texts.get(value_text(value)) for value in places]
    traces = _traces(optimum, places, [each.objective for each in optimum.settings])
    title = f"{figure_title(objective.text, objective, optimum)} by {name}"
    return Chart(title, traces, _layout(along, objective))


def _layout(along: dict[str, Any], drawn: Criterion) -> dict[str, Any]:
    up = axis(is_share=drawn.unit == "share")
    return {"xaxis": along, "yaxis": up, "showlegend": True, "height": 320}


def _traces(
    optimum: Optimum, places: Sequence[float | None], figures: Sequence[Estimate | None]
) -> list[Trace]:
    """One for each verdict. There is a place and a figure for each of the settings."""
    traces = []
    for status, (words, colour, symbol, size) in MARKS.items():
        marks = [
            (charts.label(setting_text(as_written(outcome.setting))), place, figure)
            for outcome, place, figure in zip(optimum.settings, places, figures, strict=True)
            if outcome.status == status and place is not None and figure is not None
        ]
        if marks:
            names, x, own = zip(*marks, strict=True)
            y = [figure.value for figure in own]
            trace = charts.dots(words, charts.short(x), y, colour, symbol=symbol, size=size)
            trace |= {"hovertext": list(names), "hoverinfo": "text+y"}
            traces.append(trace | {"error_y": charts.whiskers(own, colour)} | charts.intervals(own))
    return traces
