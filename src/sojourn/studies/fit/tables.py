"""The tables of a fit, which the terminal and the report both show."""

from __future__ import annotations

from collections.abc import Iterator

from sojourn.model.keys import SYSTEM
from sojourn.render.page import Entry, Label, Table
from sojourn.render.phrases import in_full, level
from sojourn.render.units import Units
from sojourn.statistics.digits import MISSING, exact_figure, figure, parts
from sojourn.statistics.measuring.address import Address
from sojourn.studies.fit.checking.record import Compared
from sojourn.studies.fit.record import Fit
from sojourn.studies.fit.wording import headers, per_hour

MOST_DETAILED = 3  # stations that get tables of candidates and of intervals in the terminal
_SERIES = {"arrivals": "arrivals", "wait": "wait", "abandon_fraction": "gave up"}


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
        yield Table("Rows left out", headers("left out", "rows", "first on line"), rows)


def intervals(fit: Fit) -> Iterator[Table]:
    """For the first few stations, if something changes from one interval to the next."""
    varies = any(not source.is_steady for source in fit.sources.values())
    label, factor = per_hour(fit.time_unit)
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
        titles: list[str | Label] = [
            Label(f"{fit.replications:,} replications, seed {fit.seed}", "Metric"),
            Label("log", "Log"),
            Label("model", "Model"),
            f"{level(fit.confidence or 0)} interval",
            Label("", "Model against log"),
        ]
        yield Table("The same figures from both", titles, rows)


def _gap(compared: Compared) -> str:
    if compared.simulated.value is None or compared.log <= 1e-100:
        return ""
    gap = f"{compared.simulated.value / compared.log - 1:+.0%}"
    return "0%" if gap in ("+0%", "-0%") else gap.replace("-", "−")
