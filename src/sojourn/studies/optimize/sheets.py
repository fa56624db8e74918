"""The sheets of an optimum's workbook."""

from __future__ import annotations

from collections.abc import Iterator

from sojourn.render.sheets import Sheet, SheetValue, ends_headers, with_ends
from sojourn.studies.common.sheets import FIGURE_HEADERS, figure_rows, setting_cells
from sojourn.studies.optimize.record import Optimum, SettingOutcome


def sheets(optimum: Optimum) -> Iterator[Sheet]:
    """Every setting that was looked at, and all the figures of the best."""
    objective = optimum.objective
    units = {need.figure: need.unit for need in optimum.requirements}
    units = {name: unit for name, unit in units.items() if name not in optimum.vary}

    def row(outcome: SettingOutcome) -> list[SheetValue]:
        required = optimum.required_figures(outcome)
        return [
            *setting_cells({name: outcome.setting[name] for name in optimum.vary}),
            outcome.status,
            *with_ends(outcome.objective, objective.unit),
            *(cell for name, unit in units.items() for cell in with_ends(required[name], unit)),
            outcome.replications,
            outcome.reason,
        ]

    named = [("objective", objective.unit), *units.items()]
    figures = (header for name, unit in named for header in ends_headers(name, unit))
    yield Sheet(
        "Settings",
        f"Each setting that was looked at. The objective is to {objective.sense} {objective.text}",
        [*optimum.vary, "status", *figures, "replications", "reason"],
        map(row, optimum.settings),
    )
    yield Sheet(
        "Best setting",
        "Every figure at the best setting, from fresh random numbers",
        [*FIGURE_HEADERS, "exact"],
        figure_rows(optimum.estimates, optimum),
    )
