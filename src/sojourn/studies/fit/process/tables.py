"""What a fit shows of the way from station to station."""

from __future__ import annotations

from collections.abc import Iterator

from sojourn.model.keys import EXIT
from sojourn.render.page import Block, BriefBlock, Table
from sojourn.render.sheets import Quantity, Sheet, SheetValue
from sojourn.studies.fit.process.record import RoutingFit
from sojourn.studies.fit.record import Fit
from sojourn.studies.fit.stations.record import ClassFit, StationFit
from sojourn.studies.fit.wording import headers, shares_text

_ROUTES = {"to": "", "on_abandon": "on giving up: ", "on_drop": "if full: ", "becomes": "becomes "}


def brief(fit: Fit) -> Iterator[BriefBlock]:
    """For the terminal."""
    yield from routes(fit)


def report(fit: Fit) -> Iterator[Block]:
    """For the report."""
    yield from routes(fit)


def routes(fit: Fit) -> Iterator[Table]:
    """Where each station's jobs go."""
    rows = []
    for name, station in fit.stations.items():
        rows += [[name, _route(station.onward)]] * ("case" in fit.columns)
        for job_class, own in station.per_class.items():
            if route := _route(own.onward):
                rows.append([f"{name}[{job_class}]", route])
    if rows:
        yield Table("Routes", headers("station", "goes on to"), rows, left=2)


def _route(onward: RoutingFit) -> str:
    return "; ".join(
        _ROUTES[key] + shares_text(shares)
        for key, shares in onward.keys.items()
        if shares and (key == "to" or shares != {EXIT: 1.0})
    )


def sheets(fit: Fit) -> Iterator[Sheet]:
    """For the workbook."""
    titles = ["subject", "key", "value", "share"]
    yield Sheet("Shares", "The classes of jobs, and where jobs go next", titles, _shares(fit))


def _shares(fit: Fit) -> Iterator[list[SheetValue]]:
    groups = [(name, "class", own.classes) for name, own in fit.sources.items()]
    for name, station in fit.stations.items():
        owners: dict[str, StationFit | ClassFit] = {name: station}
        owners |= {f"{name}[{job_class}]": own for job_class, own in station.per_class.items()}
        for owner, own in owners.items():
            groups += [(owner, key, shares) for key, shares in own.onward.keys.items()]
    for subject, key, shares in groups:
        for name, share in shares.items():
            yield [subject, key, name, Quantity(share, "share")]
