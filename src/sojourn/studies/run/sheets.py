"""The sheets of a run's workbook."""

from __future__ import annotations

from collections.abc import Iterator

from sojourn.render.sheets import Quantity, Sheet, clock_columns, with_ends
from sojourn.studies.common.sheets import FIGURE_HEADERS, figure_cells, figure_rows
from sojourn.studies.run.record import Result


def sheets(result: Result) -> Iterator[Sheet]:
    """Every figure, whether or not the terminal shows it."""
    yield Sheet(
        "Figures",
        "Every figure of the whole run, with its interval and any exact value from theory",
        [*FIGURE_HEADERS, "exact"],
        figure_rows(result.estimates, result),
    )
    when, times = clock_columns([each.label for each in result.intervals], result.first_weekday)
    yield Sheet(
        "By interval",
        "Each figure in each interval",
        [*when, "start", "end", *FIGURE_HEADERS],
        (
            [*time, each.start, each.end, *figure_cells(address, own, result)]
            for address, estimates in result.series.items()
            for time, each, own in zip(times, result.intervals, estimates, strict=True)
        ),
    )
    yield Sheet(
        "Occupancy",
        result.words.say("The share of the time with more than so many jobs at a station"),
        ["station", "more than", "value", "low", "high"],
        (
            [station, jobs, *with_ends(chance, "share")]
            for station, chances in result.occupancy.items()
            for jobs, chance in chances.items()
        ),
    )
    yield Sheet(
        "Flows",
        result.words.say("The mean number of jobs in a replication that go each way"),
        ["from", "to", "way", "jobs"],
        ([own.origin, own.target, own.way, Quantity(own.jobs)] for own in result.details.flows),
    )
