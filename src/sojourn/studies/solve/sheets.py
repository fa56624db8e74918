"""The sheet of an exact solution's workbook."""

from __future__ import annotations

from collections.abc import Iterator

from sojourn.render.phrases import in_full
from sojourn.render.sheets import Sheet, quantity
from sojourn.studies.solve.record import Solution


def sheets(solution: Solution) -> Iterator[Sheet]:
    """Exact values have no intervals."""
    units = {address: solution.unit(address) for address in solution.estimates}
    yield Sheet(
        "Figures",
        "Every figure that theory gives exactly",
        ["address", "figure", "value", "unit"],
        (
            [
                str(address),
                in_full(address, solution.words),
                quantity(own.value, units[address]),
                units[address],
            ]
            for address, own in solution.estimates.items()
        ),
    )
