"""The cells that the workbooks of several studies share."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from sojourn.render.phrases import in_full, value_text
from sojourn.render.sheets import SheetValue, quantity, with_ends
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.metrics import unit_name
from sojourn.studies.common.record import Record
from sojourn.studies.common.stored import as_written

FIGURE_HEADERS = "address", "figure", "value", "low", "high", "unit"


def figure_cells(address: Address, estimate: Estimate, record: Record) -> list[SheetValue]:
    """The cells under `FIGURE_HEADERS`."""
    unit = unit_name(address.unit, record.time_unit)
    return [str(address), in_full(address, record.words), *with_ends(estimate, unit), unit]


def figure_rows(
    estimates: Mapping[Address, Estimate], record: Record, *first: SheetValue
) -> Iterator[list[SheetValue]]:
    """A row for each figure: the `first` cells, those of `figure_cells`, and its exact value."""
    for address, own in estimates.items():
        exact = quantity(own.exact, unit_name(address.unit, record.time_unit))
        yield [*first, *figure_cells(address, own, record), exact]


def setting_cells(setting: Mapping[str, Any]) -> list[SheetValue]:
    """Values of the user's: numbers as they are, and anything else as it would be typed."""
    values = map(as_written, setting.values())
    return [each if isinstance(each, int | float) else value_text(each) for each in values]
