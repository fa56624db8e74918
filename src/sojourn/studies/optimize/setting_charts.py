"""Charts of the settings that a search looked at, each marked with its verdict."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sojourn.render import charts
from sojourn.render.charts import Chart, Trace, axis
from sojourn.render.phrases import is_number, value_text
from sojourn.statistics.intervals import Estimate
from sojourn.studies.common.settings import SettingWords
from sojourn.studies.common.stored import as_written
from sojourn.studies.decisions.record import Criterion
from sojourn.studies.optimize.record import Optimum
from sojourn.studies.optimize.wording import OptimumWords

MARKS = {  # in the order drawn, so that the best is on top
    "fails": ("Fails a requirement", charts.RED, "x", 8),
    "close": ("Too close to call", charts.ORANGE, "diamond", 9),
    "unbounded": ("No bound", charts.ORANGE, "diamond-open", 9),
    "undecided": ("Not decided", charts.GREY, "circle-open", 8),
    "meets": ("Qualifies", charts.BLUE, "circle", 8),
    "best": ("Best", charts.INK, "star", 15),
}


def search_charts(optimum: Optimum, words: OptimumWords) -> list[Chart]:
    """Each requirement against the objective and, if it needs them, that against what is varied."""
    made = [_requirement_chart(optimum, index, words) for index in range(len(optimum.requirements))]
    is_uncertain = any(each.objective.half_width for each in optimum.settings)
    if optimum.objective.text not in optimum.vary and (is_uncertain or not made):
        made += (_objective_chart(optimum, name, words) for name in optimum.vary)
    return made


def _requirement_chart(optimum: Optimum, index: int, words: OptimumWords) -> Chart:
    objective, need = optimum.objective, optimum.requirements[index]
    places = [each.objective.times(words.factor(objective)).value for each in optimum.settings]
    along = axis(words.title(objective.text, objective), objective.unit == "share")
    if objective.text in optimum.vary:
        along |= charts.whole_ticks([place for place in places if place is not None])
    layout = _layout(along, need)
    if need.target is not None:
        layout |= charts.rule(need.target * words.factor(need), "target", upright=False)
    required = (each.requirements[index] for each in optimum.settings)
    figures = [own.estimate.times(words.factor(need)) if own else None for own in required]
    return Chart(words.title(need.figure, need), _traces(optimum, places, figures), layout)


def _objective_chart(optimum: Optimum, name: str, words: OptimumWords) -> Chart:
    objective, values = optimum.objective, as_written(optimum.vary[name])
    places = [as_written(each.setting[name]) for each in optimum.settings]
    along = axis(words.settings.heading(name, values))
    if all(map(is_number, places)):
        along |= charts.whole_ticks(values)
    else:
        texts = {value_text(value): place for place, value in enumerate(values)}
        along |= charts.named_axis(list(map(value_text, values)))
        places = [texts.get(value_text(value)) for value in places]
    traces = _traces(
        optimum,
        places,
        [each.objective.times(words.factor(objective)) for each in optimum.settings],
    )
    title = f"{words.title(objective.text, objective)} by {words.settings.name(name)}"
    return Chart(title, traces, _layout(along, objective))


def _layout(along: dict[str, Any], drawn: Criterion) -> dict[str, Any]:
    up = axis(is_share=drawn.unit == "share")
    return {"xaxis": along, "yaxis": up, "showlegend": True, "height": 320}


def _traces(
    optimum: Optimum, places: Sequence[float | None], figures: Sequence[Estimate | None]
) -> list[Trace]:
    """One for each verdict. There is a place and a figure for each of the settings."""
    traces, settings = [], SettingWords(optimum.stored_model)
    for status, (words, colour, symbol, size) in MARKS.items():
        marks = [
            (charts.label(settings.phrase(outcome.setting)), place, figure)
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
