"""What a fit shows of the stations."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import groupby

from sojourn.errors import listing
from sojourn.render.page import Block, BriefBlock, Table
from sojourn.render.phrases import counted
from sojourn.render.sheets import Sheet
from sojourn.statistics.digits import figure
from sojourn.studies.fit.record import Fit
from sojourn.studies.fit.stations.record import CrewFit, ReplayFit, StationFit
from sojourn.studies.fit.wording import headers

MOST_IN_BRIEF = 4  # stations whose findings the terminal shows
_ORDERS = {
    "lifo": "the latest to come is served first",
    "random": "the queue is served in no order",
    "shortest_first": "the shortest job is served first",
}


def brief(fit: Fit) -> Iterator[BriefBlock]:
    """For the terminal."""
    yield from stations(fit)
    yield from _findings(fit, MOST_IN_BRIEF)


def report(fit: Fit) -> Iterator[Block]:
    """For the report."""
    yield from stations(fit)
    yield from _findings(fit, len(fit.stations))
    if rows := [[name, *_replayed(own.replay)] for name, own in fit.stations.items() if own.replay]:
        titles = "station", "jobs", "wait in the log", "replayed", "p90 in the log", "replayed"
        yield Table("The log's own jobs, replayed through each station", headers(*titles), rows)


def stations(fit: Fit) -> Iterator[Table]:
    """Each station's servers, and how they were found."""
    rows = []
    for name, own in fit.stations.items():
        staffing = own.staffing
        rows.append([name, _servers(staffing.servers), staffing.basis])
        rows += [
            [f"{name}/{crew.name}", _servers(crew.servers), _crew(crew)] for crew in staffing.crews
        ]
    if rows:
        yield Table("Stations", headers("station", "servers", "from"), rows, left=3)


def _servers(counts: Sequence[float]) -> str:
    low, high = min(counts), max(counts)
    if high == math.inf:
        return "unlimited"
    return figure(low) if low == high else f"{figure(low)} to {figure(high)}"


def _crew(crew: CrewFit) -> str:
    work = f"take {listing(crew.classes, most=4)}" if crew.classes else "take any job"
    speed = f", at a speed of {figure(crew.speed)}" * (crew.speed != 1)
    return f"{listing(crew.members, most=4)}: {work}{speed}"


def _replayed(replay: ReplayFit) -> list[str]:
    figures = replay.wait, replay.replayed_wait, replay.wait_p90, replay.replayed_p90
    return [f"{replay.jobs:,}", *("-" if each is None else figure(each) for each in figures)]


def _findings(fit: Fit, most: int) -> Iterator[str]:
    if ranked := sorted(fit.priorities.items(), key=lambda pair: pair[1]):
        levels = ", ".join(f"{name} {priority}" for name, priority in ranked)
        yield f"Priorities, from who passed whom in the queue (smaller goes first): {levels}"
    found = {name: list(_mechanisms(own, fit)) for name, own in fit.stations.items()}
    sentences = [f"At {name}: {'; '.join(own)}." for name, own in found.items() if own]
    yield from sentences[:most]
    if rest := len(sentences[most:]):
        yield f"The model file has such findings for {counted(rest, 'more station')}."


def _mechanisms(station: StationFit, fit: Fit) -> Iterator[str]:
    staffing, order, unit = station.staffing, station.order, f" {fit.time_unit or ''}".rstrip()
    if staffing.ring:
        yield f"jobs wait a mean of {figure(staffing.ring.mean)}{unit} even for a free server"
    if staffing.at_once > 1:
        yield f"each named server takes {staffing.at_once} jobs at once"
    if (days := staffing.by_day) and days.follows is not None:
        yield "busier days have more servers"
    elif days:
        yield f"a day has from {days.factors[0]:.0%} to {days.factors[-1]:.0%} of the usual servers"
    if station.hang_ups:
        yield f"{station.hang_ups.count:,} hung up before any wait"
    if order.discipline == "head_start":
        ranks = sorted(
            (rank for rank in order.ranks if rank.amount), key=lambda own: -sum(own.waited)
        )
        heads = [f"{figure(rank.amount)}{unit} for {rank.name}" for rank in ranks]
        yield f"the head start in the queue is {listing(heads, most=4)}"
    elif order.discipline == "priority" and not (fit.priorities and order.by == "class"):
        ranks = sorted(order.ranks, key=lambda own: own.amount)
        levels = groupby(ranks, key=lambda own: own.amount)
        names = (" or ".join(rank.name for rank in level) for _, level in levels)
        yield f"the order is {', then '.join(names)}"
    elif order.discipline in _ORDERS:
        yield _ORDERS[order.discipline]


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
