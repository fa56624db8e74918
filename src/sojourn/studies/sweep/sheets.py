"""The sheets of a sweep's workbook."""

from __future__ import annotations

from collections.abc import Iterator

from sojourn.render.sheets import Sheet, SheetValue, ends_headers, with_ends
from sojourn.studies.common.sheets import FIGURE_HEADERS, figure_rows, setting_cells
from sojourn.studies.sweep.record import Point, Sweep

MOST_SIDE_BY_SIDE = 1000  # metrics. Excel has only so many columns, and the rest have their rows


def sheets(sweep: Sweep) -> Iterator[Sheet]:
    """The main metrics side by side, and then every figure in a row of its own."""
    units = {each: sweep.units.get(each, "number") for each in sweep.metrics[:MOST_SIDE_BY_SIDE]}

    def setting(point: Point) -> list[SheetValue]:
        return setting_cells({name: point.settings[name] for name in sweep.vary})

    def row(point: Point) -> list[SheetValue]:
        figures = (with_ends(point.estimates.get(each), unit) for each, unit in units.items())
        cells = (cell for own in figures for cell in own)
        words = point.reason, " ".join(point.notes)
        return [*setting(point), point.status, *cells, point.replications, *words]

    figures = (header for each, unit in units.items() for header in ends_headers(each, unit))
    yield Sheet(
        "Points",
        "A row for each combination of values, with the main figures",
        [*sweep.vary, "status", *figures, "replications", "reason", "notes"],
        map(row, sweep.points),
    )
    yield Sheet(
        "Figures",
        "A row for each figure at each point, for a pivot table",
        [*sweep.vary, *FIGURE_HEADERS, "exact"],
        (
            cells
            for point in sweep.points
            for cells in figure_rows(point.estimates, sweep, *setting(point))
        ),
    )
