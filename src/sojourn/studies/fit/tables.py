"""The tables of a fit, which the terminal and the report both show."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple

from sojourn.errors import shorten
from sojourn.model.keys import EXIT, SYSTEM
from sojourn.render.page import Entry, Label, Table
from sojourn.render.phrases import in_full, level
from sojourn.render.units import Units
from sojourn.statistics.digits import MISSING, exact_figure, figure, parts
from sojourn.statistics.measuring.address import Address
from sojourn.studies.fit.checking.record import Compared
from sojourn.studies.fit.demand.record import SourceFit
from sojourn.studies.fit.process.record import RoutingFit
from sojourn.studies.fit.record import Fit
from sojourn.studies.fit.stations.record import ClassFit, PatienceFit, StationFit
from sojourn.studies.fit.times.record import CandidateFit, TimeFit
from sojourn.studies.fit.writer import units_per_hour

MOST_DETAILED = 3  # stations that get tables of candidates and of intervals in the terminal
CANDIDATES_SHOWN = 4
LONGEST_SHOWN = 50  # characters of a distribution; the model file has it in full
_SERIES = {"arrivals": "arrivals", "wait": "wait", "abandon_fraction": "gave up"}
_ROUTES = {"to": "", "on_abandon": "on giving up: ", "on_drop": "if full: ", "becomes": "becomes "}
_TITLES = {
    "service": "Service time",
    "patience": "Patience",
    "pause": "Pause after a job",
    "gaps": "Gaps between arrivals",
}


class FittedTime(NamedTuple):
    """One of the distributions that were fitted, and whose it is."""

    kind: Literal["service", "patience", "pause", "gaps"]
    owner: str  # a station, a class at a station, or a source
    found: TimeFit | PatienceFit

    @property
    def title(self) -> str:
        """Such as "Patience at Desk[vip]"."""
        return f"{_TITLES[self.kind]} at {self.owner}"


def fitted_times(fit: Fit) -> Iterator[FittedTime]:
    """Each station's distributions, and then the sources'."""
    for name, station in fit.stations.items():
        owners: dict[str, StationFit | ClassFit] = {name: station}
        owners |= {f"{name}[{job_class}]": own for job_class, own in station.per_class.items()}
        for owner, own in owners.items():
            if own.service:
                yield FittedTime("service", owner, own.service)
            if own.patience:
                yield FittedTime("patience", owner, own.patience)
        if station.staffing.unavailable:
            yield FittedTime("pause", name, station.staffing.unavailable)
    yield from (FittedTime("gaps", name, own.gaps) for name, own in fit.sources.items() if own.gaps)


def _headers(*words: str) -> list[Label]:
    """In a report, they start with a capital."""
    return [Label(each, each.capitalize()) for each in words]


def left_out(fit: Fit) -> Iterator[Table]:
    """How many rows were not used, and why."""
    rows = [
        [
            entry.reason + " (still an arrival)" * entry.counted_as_arrivals,
            f"{entry.rows:,}",
            f"{entry.first_line}",
        ]
        for entry in fit.left_out
    ]
    if rows:
        yield Table("Rows left out", _headers("left out", "rows", "first on line"), rows)


def arrivals(fit: Fit) -> Table:
    """How jobs come from each source."""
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
    headers = _headers("source", "pattern", "classes", "arrivals", label, "mean gap", "sd")
    return Table("Arrivals", headers, rows, left=3)


def _per(fit: Fit) -> tuple[str, float]:
    hour = units_per_hour(fit.time_unit)
    return ("per hour", hour) if hour else ("rate", 1.0)


def _pattern(source: SourceFit) -> str:
    if not source.is_steady:
        pattern = "by interval"
    elif source.is_poisson or not source.gaps:
        pattern = "steady, random"
    else:
        pattern = f"steady, {source.gaps.family} gaps"
    return pattern + ", in groups" * bool(source.batches)


def _shares(shares: dict[str, float]) -> str:
    return ", ".join(
        name if share == 1 else f"{name} {figure(100 * share, digits=3)}%"
        for name, share in shares.items()
    )


def distributions(fit: Fit) -> Iterator[Table]:
    """The service times and the patience that the model uses."""
    services, patiences = [], []
    for kind, owner, found in fitted_times(fit):
        if isinstance(found, PatienceFit):
            means = figure(found.mean, digits=5), figure(found.naive_mean, digits=4)
            share = f"{found.abandoned:,} of {found.count:,}"
            patiences.append([owner, _chosen(found), share, *means])
        elif kind != "gaps":
            name = owner + ", pause after a job" * (kind == "pause")
            spread = figure(found.mean, digits=5), figure(found.sd, digits=5)
            services.append([name, _chosen(found), f"{found.count:,}", *spread])
    if services:
        headers = _headers("service", "distribution", "times", "mean", "sd")
        yield Table("Service times", headers, services, left=2)
    if patiences:
        headers = _headers(
            "patience", "distribution", "gave up", "mean if exponential", "their wait"
        )
        yield Table("Patience", headers, patiences, left=2)


def _chosen(found: TimeFit | PatienceFit) -> str:
    if found.family == "empirical":
        return "empirical" + " (no candidate fits)" * bool(found.candidates)
    return found.expression if len(found.expression) <= LONGEST_SHOWN else found.family


def best_candidates(time: FittedTime) -> Table:
    """For the terminal: the best families that were tried for one time, and the chosen one."""
    rows = [
        [each.expression, *_scores(each)]
        for rank, each in enumerate(time.found.candidates)
        if rank < CANDIDATES_SHOWN or each.family == time.found.family
    ]
    headers = [f"candidates for {time.kind} at {time.owner}", "BIC", "distance", "fits"]
    return Table(time.title, headers, rows)


def all_candidates(times: list[FittedTime]) -> Table:
    """For the report: every family that was tried for any time."""
    rows = [
        [
            time.title,
            each.expression + " (chosen)" * (each.family == time.found.family),
            *_scores(each),
        ]
        for time in times
        for each in time.found.candidates
    ]
    headers = ["Time", "Candidate", "BIC above the best", "Largest gap in probability", "Fits"]
    return Table("Every candidate", headers, rows, left=2, folded=True)


def _scores(candidate: CandidateFit) -> list[str]:
    bic = f"+{figure(candidate.bic, 0)}" if candidate.bic else "best"
    return [bic, f"{candidate.distance:.3f}", "yes" if candidate.fits else "no"]


def stations(fit: Fit) -> Iterator[Table]:
    """Each station's servers, how they were found, and where its jobs go."""
    rows, has_routes = [], "case" in fit.columns
    for name, station in fit.stations.items():
        route = _route(station.onward) * has_routes
        rows.append([name, _servers(station), station.staffing.basis, route])
        for job_class, own in station.per_class.items():
            if route := _route(own.onward):
                rows.append([f"{name}[{job_class}]", "", "", route])
    if rows:
        yield Table("Stations", _headers("station", "servers", "from", "goes on to"), rows, left=4)


def _servers(station: StationFit) -> str:
    low, high = min(station.staffing.servers), max(station.staffing.servers)
    if high == math.inf:
        return "unlimited"
    return figure(low) if low == high else f"{figure(low)} to {figure(high)}"


def _route(onward: RoutingFit) -> str:
    return "; ".join(
        _ROUTES[key] + _shares(shares)
        for key, shares in vars(onward).items()
        if shares and (key == "to" or shares != {EXIT: 1.0})
    )


def intervals(fit: Fit) -> Iterator[Table]:
    """For the first few stations, if something changes from one interval to the next."""
    varies = any(not source.is_steady for source in fit.sources.values())
    label, factor = _per(fit)
    for name in list(fit.stations)[:MOST_DETAILED] or [SYSTEM]:
        servers = fit.stations[name].staffing.servers if fit.stations else []
        if not (varies or servers[1:]):
            continue
        columns = [(name if fit.stations else "from", fit.period.labels)]
        for source in fit.sources.values():
            if source.to in (name, None):
                columns.append((label, [figure(rate * factor) for rate in source.rates]))
        if servers[1:]:
            columns.append(("servers", [figure(count) for count in servers]))
        for metric, word in _SERIES.items():
            if pairs := list(map(_pair, fit.by_interval.get(Address(name, metric), []))):
                columns.append((f"{word}: log", [logged for logged, _ in pairs]))
                columns.append(("model", [simulated for _, simulated in pairs]))
        rows = list(zip(*(cells for _, cells in columns), strict=False))
        yield Table(
            f"Each interval at {name}", [header for header, _ in columns], rows, folded=True
        )


def _pair(compared: Compared | None) -> list[str]:
    if compared is None:
        return ["", ""]
    values, address = (compared.log, compared.simulated.value), compared.address
    if address.unit == "share":
        return [MISSING if value is None else f"{100 * value:.1f}%" for value in values]
    decimals = 1 if address.metric == "arrivals" else None
    return [MISSING if value is None else figure(value, decimals, 3) for value in values]


def name_of(fit: Fit, address: Address) -> Label:
    """What a compared figure is called. In an average day, arrivals are those of one day."""
    is_daily = address.metric == "arrivals" and bool(fit.period.days)
    return Label(address + " (a day)" * is_daily, in_full(address) + " in a day" * is_daily)


def comparison(fit: Fit) -> Iterator[Table]:
    """The same figures from the log and from the model, if it was simulated."""
    units, rows = Units(fit.time_unit), list[list[Entry]]()
    for compared in fit.comparison.values():
        name, unit = name_of(fit, compared.address), compared.address.unit
        label = Label(name.brief, units.heading(name.full, unit))
        figures = exact_figure(compared.log, unit), *parts(compared.simulated, unit)
        rows.append([label, *figures, Label("", _gap(compared))])
    if fit.replications is not None:
        headers: list[str | Label] = [
            Label(f"{fit.replications:,} replications, seed {fit.seed}", "Metric"),
            Label("log", "Log"),
            Label("model", "Model"),
            f"{level(fit.confidence or 0)} interval",
            Label("", "Model against log"),
        ]
        yield Table("The same figures from both", headers, rows)


def _gap(compared: Compared) -> str:
    if compared.simulated.value is None or compared.log <= 1e-100:
        return ""
    gap = f"{compared.simulated.value / compared.log - 1:+.0%}"
    return "0%" if gap in ("+0%", "-0%") else gap.replace("-", "−")
