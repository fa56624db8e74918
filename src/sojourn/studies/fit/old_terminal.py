"""What fitting found, as terminal tables."""

from __future__ import annotations

import math
from collections.abc import Iterator

from rich.console import RenderableType

from sojourn.errors import plain, shorten
from sojourn.model.keys import EXIT
from sojourn.render import terminal
from sojourn.statistics.digits import MISSING, exact_figure, figure, parts
from sojourn.statistics.measuring.metrics import unit_of
from sojourn.studies.fit.model_text import units_per_hour
from sojourn.studies.fit.record import (
    Compared,
    Fit,
    Onward,
    PatienceFit,
    SourceFit,
    StationFit,
    TimeFit,
)

MOST_DETAILED = 3  # stations that get tables of candidates and of intervals
CANDIDATES_SHOWN = 4
LONGEST_SHOWN = 50  # characters of a distribution; the model file has it in full
_SERIES = {"arrivals": "arrivals", "wait": "wait", "abandon_fraction": "gave up"}


def fit_blocks(fit: Fit) -> Iterator[RenderableType]:
    yield _heading(fit)
    if fit.left_out:
        rows = [
            [
                entry.reason + " (still an arrival)" * entry.counted_as_arrivals,
                f"{entry.rows:,}",
                f"{entry.first_line}",
            ]
            for entry in fit.left_out
        ]
        yield terminal.table(["left out", "rows", "first on line"], rows)
    yield from _arrivals(fit)
    yield from _times(fit)
    if len(fit.stations) <= MOST_DETAILED:
        for station in fit.stations.values():
            yield from _candidates(f"service at {station.name}", station.service)
            yield from _candidates(f"patience at {station.name}", station.patience)
    yield from _stations(fit)
    if fit.priorities:
        levels = ", ".join(
            f"{name} {fit.priorities[name]}"
            for name in sorted(fit.priorities, key=fit.priorities.__getitem__)
        )
        yield terminal.text(
            f"Priorities, from who passed whom in the queue (smaller goes first): {levels}"
        )
    yield from _intervals(fit)
    yield from _comparison(fit)
    yield from (terminal.text(f"Note: {note}") for note in fit.notes)


def as_text(fit: Fit) -> str:
    return terminal.rendered(fit_blocks(fit))


def _heading(fit: Fit) -> RenderableType:
    period, unit = fit.period, f" {fit.time_unit}" if fit.time_unit else ""
    span = (
        f"the average of {period.days:,} days"
        if period.days
        else f"one stretch of {plain(period.closes - period.opens, 4)}{unit}"
    )
    columns = (
        role if role == name else f"{role} = {name or 'the only one'}"
        for role, name in fit.columns.items()
    )
    lines = [
        f"{fit.rows_used:,} of {fit.rows:,} rows, as {span}."
        + f" Times are in{unit}." * bool(unit),
        f"Columns: {', '.join(columns)}",
    ]
    if fit.outcomes:
        lines.append(
            f"Outcomes: {', '.join(f'{name} {count:,}' for name, count in list(fit.outcomes.items())[:8])}"
        )
    return (
        terminal.name(fit.log, "bold")
        .append("\n")
        .append(terminal.text("\n".join(lines), "not bold"))
    )


def _shares(shares: dict[str, float]) -> str:
    return ", ".join(
        name if share == 1 else f"{name} {figure(100 * share, digits=3)}%"
        for name, share in shares.items()
    )


def _per(fit: Fit) -> tuple[str, float]:
    hour = units_per_hour(fit.time_unit)
    return ("per hour", hour) if hour else ("rate", 1.0)


def _pattern(source: SourceFit) -> str:
    steady = (
        "steady, random"
        if source.is_poisson or not source.gaps
        else f"steady, {source.gaps.family} gaps"
    )
    return (steady if source.is_steady else "by interval") + ", in groups" * bool(source.batches)


def _arrivals(fit: Fit) -> Iterator[RenderableType]:
    label, factor = _per(fit)
    rows = [
        [
            source.name,
            _pattern(source),
            shorten(_shares(source.classes), 70),
            f"{source.count:,}",
            figure(source.rate * factor),
            *([figure(source.gaps.mean), figure(source.gaps.sd)] if source.gaps else ["", ""]),
        ]
        for source in fit.sources.values()
    ]
    yield terminal.table(
        ["source", "pattern", "classes", "arrivals", label, "mean gap", "sd"], rows, left=3
    )


def _chosen(found: TimeFit | PatienceFit) -> str:
    if found.family == "empirical":
        return "empirical" + " (no candidate fits)" * bool(found.candidates)
    return found.expression if len(found.expression) <= LONGEST_SHOWN else found.family


def _times(fit: Fit) -> Iterator[RenderableType]:
    services, patiences = [], []
    for station in fit.stations.values():
        owners = [(station.name, station.service, station.patience)]
        owners += [
            (f"{station.name}[{name}]", own.service, own.patience)
            for name, own in station.per_class.items()
        ]
        owners.append((f"{station.name}, pause after a job", station.staffing.unavailable, None))
        for name, service, patience in owners:
            if service:
                spread = figure(service.mean, digits=5), figure(service.sd, digits=5)
                services.append([name, _chosen(service), f"{service.count:,}", *spread])
            if patience:
                means = figure(patience.mean, digits=5), figure(patience.naive_mean, digits=4)
                patiences.append(
                    [
                        name,
                        _chosen(patience),
                        f"{patience.abandoned:,} of {patience.count:,}",
                        *means,
                    ]
                )
    if services:
        yield terminal.table(["service", "distribution", "times", "mean", "sd"], services, left=2)
    if patiences:
        yield terminal.table(
            ["patience", "distribution", "gave up", "mean if exponential", "their wait"],
            patiences,
            left=2,
        )


def _candidates(title: str, found: TimeFit | PatienceFit | None) -> Iterator[RenderableType]:
    if found and len(found.candidates) > 1:
        rows = [
            [
                each.expression,
                f"+{figure(each.bic, 0)}" if each.bic else "best",
                f"{each.distance:.3f}",
                "yes" if each.fits else "no",
            ]
            for rank, each in enumerate(found.candidates)
            if rank < CANDIDATES_SHOWN or each.family == found.family
        ]
        yield terminal.table([f"candidates for {title}", "BIC", "distance", "fits"], rows)


def _servers(station: StationFit) -> str:
    low, high = min(station.staffing.servers), max(station.staffing.servers)
    return (
        "unlimited"
        if low == math.inf
        else figure(low)
        if low == high
        else f"{figure(low)} to {figure(high)}"
    )


def _onward(onward: Onward) -> str:
    leads = {
        "to": "",
        "on_abandon": "on giving up: ",
        "on_drop": "if full: ",
        "becomes": "becomes ",
    }
    ways = {
        key: shares
        for key, shares in vars(onward).items()
        if shares and (key == "to" or shares != {EXIT: 1.0})
    }
    return "; ".join(leads[key] + _shares(shares) for key, shares in ways.items())


def _stations(fit: Fit) -> Iterator[RenderableType]:
    rows, has_routes = [], "case" in fit.columns
    for station in fit.stations.values():
        rows.append(
            [
                station.name,
                _servers(station),
                station.staffing.basis,
                _onward(station.onward) * has_routes,
            ]
        )
        routes = {name: _onward(own.onward) for name, own in station.per_class.items()}
        rows += [
            [f"{station.name}[{name}]", "", "", route] for name, route in routes.items() if route
        ]
    if rows:
        yield terminal.table(["station", "servers", "from", "goes on to"], rows, left=4)


def _pair(compared: Compared | None, metric: str) -> list[str]:
    if compared is None:
        return ["", ""]
    values = compared.log, compared.simulated.value
    if unit_of(metric) == "share":
        return [MISSING if value is None else f"{100 * value:.1f}%" for value in values]
    return [
        MISSING if value is None else figure(value, 1 if metric == "arrivals" else None, 3)
        for value in values
    ]


def _intervals(fit: Fit) -> Iterator[RenderableType]:
    """Shown where something changes from one interval to the next."""
    varies = any(not source.is_steady for source in fit.sources.values())
    label, factor = _per(fit)
    for name in list(fit.stations)[:MOST_DETAILED] or ["system"]:
        servers = fit.stations[name].staffing.servers if fit.stations else []
        if not (varies or servers[1:]):
            continue
        columns = [(name if fit.stations else "from", fit.period.labels)]
        for source in fit.sources.values():
            if source.to in (name, None):
                columns.append((label, [figure(rate * factor) for rate in source.rates]))
        columns += [("servers", [figure(count) for count in servers])] if servers[1:] else []
        for metric, word in _SERIES.items():
            if pairs := [
                _pair(each, metric) for each in fit.by_interval.get(f"{name}.{metric}", [])
            ]:
                columns += [
                    (f"{word}: log", [pair[0] for pair in pairs]),
                    ("model", [pair[1] for pair in pairs]),
                ]
        yield terminal.table(
            [header for header, _ in columns],
            list(zip(*(cells for _, cells in columns), strict=False)),
        )


def _comparison(fit: Fit) -> Iterator[RenderableType]:
    if fit.result is None:
        return
    rows = []
    for address, compared in fit.comparison.items():
        metric = address.rsplit(".", 1)[1]
        label = address + " (a day)" * (metric == "arrivals" and bool(fit.period.days))
        rows.append(
            [
                label,
                exact_figure(compared.log, unit_of(metric)),
                *parts(compared.simulated, unit_of(metric)),
            ]
        )
    title = f"{fit.result.replications:,} replications, seed {fit.result.seed}"
    yield terminal.table(
        [title, "log", "model", f"{plain(100 * fit.result.confidence)}% interval"], rows
    )
