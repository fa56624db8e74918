"""The sheets of a comparison's workbook."""

from __future__ import annotations

from collections.abc import Iterator

from sojourn.render.phrases import setting_text
from sojourn.render.sheets import Sheet, quantity
from sojourn.studies.common.sheets import FIGURE_HEADERS, figure_rows
from sojourn.studies.common.stored import as_written
from sojourn.studies.compare.record import COLUMNS, Comparison


def sheets(comparison: Comparison) -> Iterator[Sheet]:
    """The differences, each scenario's own figures, and what it changes."""
    yield Sheet(
        "Differences",
        "Each scenario's figure less the baseline's. Low and high are the ends of its interval",
        [name.replace("_", " ") for name in COLUMNS],
        (
            [quantity(own, row["unit"]) if isinstance(own, float) else own for own in row.values()]
            for row in comparison.rows()
        ),
    )
    yield Sheet(
        "Figures",
        "Each scenario's own figures",
        ["scenario", *FIGURE_HEADERS, "exact"],
        (
            row
            for each in comparison.scenarios
            for row in figure_rows(each.estimates, comparison, each.name)
        ),
    )
    yield Sheet(
        "Scenarios",
        "What each scenario changes. The first is the baseline",
        ["scenario", "changes", "notes"],
        (
            [each.name, setting_text(as_written(each.changes)), " ".join(each.notes)]
            for each in comparison.scenarios
        ),
    )
