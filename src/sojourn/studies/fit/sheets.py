"""The sheets of a fit's workbook."""

from __future__ import annotations

from collections.abc import Iterator

from sojourn.render.phrases import in_full
from sojourn.render.sheets import (
    Sheet,
    SheetValue,
    quantity,
    with_ends,
)
from sojourn.statistics.measuring.metrics import unit_name
from sojourn.studies.fit.checking import tables as checking
from sojourn.studies.fit.checking.record import Compared
from sojourn.studies.fit.demand import tables as demand
from sojourn.studies.fit.process import tables as process
from sojourn.studies.fit.record import Fit
from sojourn.studies.fit.stations import tables as stations
from sojourn.studies.fit.times import tables as times
from sojourn.studies.fit.wording import interval_columns

_COMPARED = "address", "figure", "log", "model", "low", "high", "unit"


def sheets(fit: Fit) -> Iterator[Sheet]:
    """How the model compares with the log, and then what it was made from."""
    yield from checking.verdict_sheets(fit)
    yield Sheet(
        "Log and model",
        "The same figures from both. Low and high are the ends of the simulation's interval",
        _COMPARED,
        (_compared(fit, each) for each in fit.comparison.values()),
    )
    yield checking.uncertainty_sheet(fit)
    yield from _by_interval(fit)
    for part in (demand, times, stations, process):
        yield from part.sheets(fit)
    yield Sheet(
        "Columns",
        "What was made of each of the log's columns",
        ["column", "used as", "unit", "remark"],
        ([own.header, own.role, own.unit, own.remark] for own in fit.column_uses),
    )
    yield Sheet(
        "Left out",
        "The rows of the log that were not used",
        ["reason", "rows", "first on line", "still an arrival"],
        ([own.reason, own.rows, own.first_line, own.counted_as_arrivals] for own in fit.left_out),
    )


def _compared(fit: Fit, own: Compared) -> list[SheetValue]:
    unit = unit_name(own.address.unit, fit.time_unit)
    figures = quantity(own.log, unit), *with_ends(own.simulated, unit)
    return [str(own.address), in_full(own.address), *figures, unit]


def _by_interval(fit: Fit) -> Iterator[Sheet]:
    when, starts = interval_columns(fit.period.labels)
    yield Sheet(
        "By interval",
        "The log and the model in each interval",
        [*when, *_COMPARED],
        (
            [*time, *_compared(fit, own)]
            for series in fit.by_interval.values()
            for time, own in zip(starts, series, strict=False)
            if own
        ),
    )
