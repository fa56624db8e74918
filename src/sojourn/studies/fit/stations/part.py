"""The stations' place in a fit."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

from sojourn.errors import InputError
from sojourn.statistics.measuring.address import Address
from sojourn.studies.fit.part import Evidence, FitPart, Missing, Sections
from sojourn.studies.fit.record import Fit
from sojourn.studies.fit.stations import text
from sojourn.studies.fit.stations.record import ServersFit, StationFit
from sojourn.studies.fit.stations.stations import fit_station
from sojourn.studies.fit.writer import ModelWriter, entry, group, key_for


class StationsPart(FitPart):
    """Each station's servers and times, and the order in which it serves the classes."""

    def fit(self, evidence: Evidence, fit: Fit) -> Fit:
        choices, at = evidence.choices, evidence.at
        if choices.servers is not None and len(at) != 1:
            raise InputError(
                f"{choices.spell('servers')} needs a log of one station. "
                "Edit the servers in the model instead."
            )
        settled = dict.fromkeys(fit.process.staffed, ServersFit([math.inf], "its staff"))
        stations = {
            name: fit_station(own, name, evidence, settled.get(name)) for name, own in at.items()
        }
        fit = replace(fit, stations=stations, priorities=_common_priorities(stations.values(), fit))
        marks: dict[str, str] = {}
        for station in stations.values():
            marks |= text.hang_up_attribute(station, fit)
        sources = {
            name: replace(source, extra_attributes=source.extra_attributes | marks)
            for name, source in fit.sources.items()
        }
        return replace(fit, sources=sources)

    def sections(self, writer: ModelWriter, fit: Fit) -> Sections:
        if fit.priorities:
            yield "classes", ["  # Priorities are from who passed whom in the queue."]
        for name in fit.classes:
            keys = {"priority": str(fit.priorities[name])} if fit.priorities else {}
            yield "classes", [f"  {key_for(name)}: {group(keys)}"]
        for station in fit.stations.values():
            yield "stations", text.station_lines(writer, station, fit)
            yield "parameters", text.parameter_lines(writer, station, fit)
            for name, draw in text.daily_draw(station, fit).items():
                yield "variables", entry(1, name, "1", "the day's servers, over the usual number")
                for when in ("when: true", "every: day"):
                    yield "controls", [f"  - {when}", "    assign:", *entry(3, name, draw)]

    def missing(self, fit: Fit) -> Iterator[Missing]:
        for name, station in fit.stations.items():
            yield from (Missing(name, phrase) for phrase in station.staffing.missing)
            if station.staffing.unknown:
                yield Missing(name, station.staffing.unknown, untestable=True)

    def replays(self, fit: Fit) -> dict[str, bool]:
        return {
            name: station.replay.reproduces
            for name, station in fit.stations.items()
            if station.replay and station.replay.reproduces is not None
        }

    def replayed_figures(self, fit: Fit) -> dict[Address, float]:
        found = {}
        for name, station in fit.stations.items():
            if station.replay and station.replay.wait is None:
                found[Address(name, "wait")] = station.replay.replayed_wait
                found[Address(name, "wait", 90)] = station.replay.replayed_p90
        return found


def _common_priorities(stations: Iterable[StationFit], fit: Fit) -> dict[str, int]:
    """The classes' own, if every station that ranks them strictly does so alike."""
    orders = (station.order for station in stations)
    found = [
        {rank.name: int(rank.amount) for rank in order.ranks}
        for order in orders
        if (order.discipline, order.by) == ("priority", "class")
    ]
    levels = {name: level for own in found for name, level in own.items()}
    if not levels or any(own.items() - levels.items() for own in found):
        return {}
    return {name: levels.get(name, max(levels.values())) for name in fit.classes}
