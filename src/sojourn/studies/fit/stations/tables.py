"""What a fit shows of the stations."""

from __future__ import annotations

import math
from collections.abc import Iterator

from sojourn.render.page import Block, BriefBlock, Table
from sojourn.render.sheets import Sheet
from sojourn.statistics.digits import figure
from sojourn.studies.fit.record import Fit
from sojourn.studies.fit.stations.record import StationFit
from sojourn.studies.fit.wording import headers


def brief(fit: Fit) -> Iterator[BriefBlock]:
    """For the terminal."""
    yield from stations(fit)
    yield from _priorities(fit)


def report(fit: Fit) -> Iterator[Block]:
    """For the report."""
    yield from stations(fit)
    yield from _priorities(fit)


def stations(fit: Fit) -> Iterator[Table]:
    """Each station's servers, and how they were found."""
    if rows := [[name, _servers(own), own.staffing.basis] for name, own in fit.stations.items()]:
        yield Table("Stations", headers("station", "servers", "from"), rows, left=3)


def _servers(station: StationFit) -> str:
    low, high = min(station.staffing.servers), max(station.staffing.servers)
    if high == math.inf:
        return "unlimited"
    return figure(low) if low == high else f"{figure(low)} to {figure(high)}"


def _priorities(fit: Fit) -> Iterator[str]:
    if ranked := sorted(fit.priorities.items(), key=lambda pair: pair[1]):
        levels = ", ".join(f"{name} {priority}" for name, priority in ranked)
        yield f"Priorities, from who passed whom in the queue (smaller goes first): {levels}"


def sheets(fit: Fit) -> Iterator[Sheet]:
    """For the workbook."""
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
