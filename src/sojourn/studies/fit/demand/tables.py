"""What a fit shows of the arrivals."""

from __future__ import annotations

from collections.abc import Iterator

from sojourn.errors import shorten
from sojourn.render.page import Block, BriefBlock, Table
from sojourn.render.sheets import Quantity, Sheet, SheetValue
from sojourn.statistics.digits import figure
from sojourn.statistics.measuring.metrics import unit_name
from sojourn.studies.fit.demand.record import SourceFit
from sojourn.studies.fit.record import Fit
from sojourn.studies.fit.wording import headers, interval_columns, per_hour, shares_text


def brief(fit: Fit) -> Iterator[BriefBlock]:
    """For the terminal."""
    yield arrivals(fit)


def report(fit: Fit) -> Iterator[Block]:
    """For the report."""
    yield arrivals(fit)


def arrivals(fit: Fit) -> Table:
    """How jobs come from each source."""
    label, factor = per_hour(fit.time_unit)
    rows = [
        [
            source.name,
            _pattern(source),
            shorten(shares_text(source.classes), 70),
            f"{source.count:,}",
            figure(source.rate * factor),
            *([figure(source.gaps.mean), figure(source.gaps.sd)] if source.gaps else ["", ""]),
        ]
        for source in fit.sources.values()
    ]
    titles = headers("source", "pattern", "classes", "arrivals", label, "mean gap", "sd")
    return Table("Arrivals", titles, rows, left=3)


def _pattern(source: SourceFit) -> str:
    if not source.is_steady:
        pattern = "by interval"
    elif source.is_poisson or not source.gaps:
        pattern = "steady, random"
    else:
        pattern = f"steady, {source.gaps.family} gaps"
    return pattern + ", in groups" * bool(source.batches)


def sheets(fit: Fit) -> Iterator[Sheet]:
    """For the workbook."""
    rate = f"rate ({unit_name('rate', fit.time_unit)})"
    yield Sheet(
        "Arrivals",
        "How jobs come from each source",
        ["source", "to", "arrivals", rate, "steady"],
        (
            [own.name, own.to, own.count, Quantity(own.rate), own.is_steady]
            for own in fit.sources.values()
        ),
    )
    when, times = interval_columns(fit.period.labels)
    per = unit_name("rate", fit.time_unit)
    columns: dict[str, list[SheetValue]] = {
        f"{name} arrivals ({per})": [*map(Quantity, own.rates)] for name, own in fit.sources.items()
    }
    for name, own in fit.stations.items():
        if len(own.staffing.servers) > 1:
            columns[f"{name} servers"] = [*own.staffing.servers]
    yield Sheet(
        "Timetables",
        "The log's rate of arrivals in each interval, and any servers that vary",
        [*when, *columns],
        ([*time, *cells] for time, *cells in zip(times, *columns.values(), strict=False)),
    )
