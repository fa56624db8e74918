"""The sheets of a run's workbook."""

from __future__ import annotations

from collections.abc import Iterator

from sojourn.render.sheets import Quantity, Sheet, SheetValue, clock_cells, clock_headers, with_ends
from sojourn.studies.common.sheets import FIGURE_HEADERS, figure_cells, figure_rows
from sojourn.studies.run.record import Result


def sheets(result: Result) -> Iterator[Sheet]:
    """Every figure, whether or not the terminal shows it."""
    yield Sheet(
        "Figures",
        "Every figure of the whole run, with its interval and any exact value from theory",
        [*FIGURE_HEADERS, "exact"],
        figure_rows(result.estimates, result.time_unit),
    )
    if result.intervals:
        headers = [*clock_headers(result.intervals[0].label), "start", "end", *FIGURE_HEADERS]
        yield Sheet("By interval", "Each figure in each interval", headers, _by_interval(result))
    yield Sheet(
        "Occupancy",
        "The share of the time with more than so many jobs at a station",
        ["station", "more than", "value", "low", "high"],
        (
            [station, jobs, *with_ends(chance, "share")]
            for station, chances in result.occupancy.items()
            for jobs, chance in chances.items()
        ),
    )
    yield Sheet(
        "Flows",
        "The mean number of jobs in a replication that go each way",
        ["from", "to", "way", "jobs"],
        ([own.origin, own.target, own.way, Quantity(own.jobs)] for own in result.details.flows),
    )


def _by_interval(result: Result) -> Iterator[list[SheetValue]]:
    times = [[*clock_cells(each.label), each.start, each.end] for each in result.intervals]
    for address, estimates in result.series.items():
        for when, own in zip(times, estimates, strict=True):
            yield [*when, *figure_cells(address, own, result.time_unit)]
