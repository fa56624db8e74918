"""The sheets of a fit's workbook."""

from __future__ import annotations

from collections.abc import Iterator

from sojourn.render.phrases import in_full
from sojourn.render.sheets import (
    Quantity,
    Sheet,
    SheetValue,
    clock_columns,
    quantity,
    with_ends,
)
from sojourn.statistics.measuring.metrics import unit_name
from sojourn.studies.fit.checking.record import Compared
from sojourn.studies.fit.record import Fit
from sojourn.studies.fit.stations.record import ClassFit, StationFit
from sojourn.studies.fit.tables import fitted_times
from sojourn.studies.fit.times.record import TimeFit

_COMPARED = "address", "figure", "log", "model", "low", "high", "unit"


def sheets(fit: Fit) -> Iterator[Sheet]:
    """How the model compares with the log, and then what it was made from."""
    yield Sheet(
        "Log and model",
        "The same figures from both. Low and high are the ends of the model's interval",
        _COMPARED,
        (_compared(fit, each) for each in fit.comparison.values()),
    )
    yield from _by_interval(fit)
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
    yield from _times(fit)
    yield Sheet(
        "Stations",
        "Each station's servers, and how they were found",
        ["station", "fewest servers", "most servers", "from", "capacity"],
        (
            [name, min(staff.servers), max(staff.servers), staff.basis, own.capacity]
            for name, own in fit.stations.items()
            for staff in [own.staffing]
        ),
    )
    headers = ["subject", "key", "value", "share"]
    yield Sheet("Shares", "The classes of jobs, and where jobs go next", headers, _shares(fit))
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
    when, times = clock_columns(fit.period.labels)
    if not when:
        when, times = ["from"], [[_as_number(label)] for label in fit.period.labels]
    yield Sheet(
        "By interval",
        "The log and the model in each interval",
        [*when, *_COMPARED],
        (
            [*time, *_compared(fit, own)]
            for series in fit.by_interval.values()
            for time, own in zip(times, series, strict=False)
            if own
        ),
    )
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


def _as_number(label: str) -> SheetValue:
    try:
        return float(label)
    except ValueError:
        return label


def _times(fit: Fit) -> Iterator[Sheet]:
    times, unit = list(fitted_times(fit)), unit_name("time", fit.time_unit)
    yield Sheet(
        "Distributions",
        "Each time that was fitted. The mean of a patience is as if it were exponential",
        ["time", "of", "distribution", "count", f"mean ({unit})", f"sd ({unit})"],
        (
            [kind, owner, own.expression, own.count, Quantity(own.mean), Quantity(sd)]
            for kind, owner, own in times
            for sd in [own.sd if isinstance(own, TimeFit) else None]
        ),
    )
    yield Sheet(
        "Candidates",
        "Every family that was tried, with its largest gap in probability from the log",
        ["time", "of", "candidate", "chosen", "BIC above the best", "largest gap", "fits"],
        (
            [kind, owner, each.expression, each.family == own.family, *scores, each.fits]
            for kind, owner, own in times
            for each in own.candidates
            for scores in [(Quantity(each.bic), Quantity(each.distance))]
        ),
    )


def _shares(fit: Fit) -> Iterator[list[SheetValue]]:
    groups = [(name, "class", own.classes) for name, own in fit.sources.items()]
    for name, station in fit.stations.items():
        owners: dict[str, StationFit | ClassFit] = {name: station}
        owners |= {f"{name}[{job_class}]": own for job_class, own in station.per_class.items()}
        for owner, own in owners.items():
            groups += [(owner, key, shares) for key, shares in vars(own.onward).items()]
    for subject, key, shares in groups:
        for name, share in shares.items():
            yield [subject, key, name, Quantity(share, "share")]
