"""An exact solution as terminal tables."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.console import RenderableType

from sojourn.render import terminal
from sojourn.statistics.digits import exact_figure
from sojourn.statistics.measuring.metrics import unit_of
from sojourn.studies.run.old_terminal import IN_ONE_ROW, MAIN, MOST_DETAILED

if TYPE_CHECKING:
    from sojourn.studies.solve.search import Solution


def solution_blocks(solution: Solution, everything: bool = False) -> Iterator[RenderableType]:
    model, figures, kinds = solution.model, solution.exact.figures, solution.exact.kinds

    def label(metric: str) -> str:
        units = {"time": f" ({model.time_unit})", "rate": f" (per {model.time_unit})"}
        return metric + (units.get(unit_of(metric), "") if model.time_unit else "")

    def cell(subject: str, metric: str) -> str:
        return exact_figure(figures[subject].get(metric), unit_of(metric))

    def detail(subject: str) -> RenderableType:
        own = figures[subject]
        # A 0 mostly says that the model lacks a feature, but a wait of 0 is an answer.
        main = (m for m in MAIN.get(kinds[subject], ()) if own.get(m) or (m == "wait" and m in own))
        return terminal.table(
            [subject, "exact"],
            [[label(m), cell(subject, m)] for m in (own if everything else main)],
        )

    def overview(title: str, subjects: list[str], kind: str) -> Iterator[RenderableType]:
        if len(subjects) > 1:
            metrics = [
                m for m in IN_ONE_ROW[kind] if any(figures[subject].get(m) for subject in subjects)
            ]
            yield terminal.table(
                [title, *metrics], [[s, *(cell(s, m) for m in metrics)] for s in subjects]
            )

    title = terminal.name(model.name or model.origin.file or "Model", "bold")
    yield title.append("\n").append(
        terminal.name(f"Exact steady state: {solution.method}", "not bold")
    )
    if everything:
        yield from map(detail, figures)
        return
    classes: dict[str, list[str]] = {}  # a station's classes follow it
    for subject, kind in kinds.items():
        if kind == "station":
            own = classes[subject] = []
        elif kind == "class":
            own.append(subject)
    if len(classes) > MOST_DETAILED:
        yield from overview("station", list(classes), "station")
    else:
        for station, own in classes.items():
            yield detail(station)
            yield from overview("by class", own, "class")
    yield from (detail(subject) for subject, kind in kinds.items() if kind == "system")
    yield from overview(
        "by class", [subject for subject, kind in kinds.items() if kind == "entry"], "system"
    )
