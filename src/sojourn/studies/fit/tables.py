"""What a fit shows of its log: the rows, the columns and each interval."""

from __future__ import annotations

from collections.abc import Iterator

from sojourn.formats.logs.left_out import ColumnUse
from sojourn.model.keys import SYSTEM
from sojourn.render.page import Table
from sojourn.statistics.digits import MISSING, figure
from sojourn.statistics.measuring.address import Address
from sojourn.studies.fit.checking.record import Compared
from sojourn.studies.fit.record import Fit
from sojourn.studies.fit.wording import headers, per_hour

MOST_DETAILED = 3  # stations that get a table of their intervals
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


def columns(fit: Fit) -> Iterator[Table]:
    """What was made of each of the log's columns."""
    uses = fit.column_uses or [ColumnUse(name, role) for role, name in fit.columns.items()]
    rows = [
        [own.header or "the only one", own.role or "not used", own.unit or "", own.remark]
        for own in uses
    ]
    yield Table("Columns", headers("column", "used as", "unit", "remark"), rows, left=4)
