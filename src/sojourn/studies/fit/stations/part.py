"""The stations' place in a fit."""

from __future__ import annotations

from dataclasses import replace

from sojourn.errors import InputError
from sojourn.studies.fit.part import Evidence, FitPart, Sections
from sojourn.studies.fit.record import Fit
from sojourn.studies.fit.stations.priorities import fit_priorities
from sojourn.studies.fit.stations.stations import fit_station
from sojourn.studies.fit.stations.text import station_lines
from sojourn.studies.fit.writer import ModelWriter, group, key_for


class StationsPart(FitPart):
    """Each station's servers and times, and the order in which it serves the classes."""

    def fit(self, evidence: Evidence, fit: Fit) -> Fit:
        log, choices, at = evidence.log, evidence.choices, evidence.at
        if choices.servers is not None and len(at) != 1:
            raise InputError(
                f"{choices.spell('servers')} needs a log of one station. "
                "Edit the servers in the model instead."
            )
        stations = {
            name: fit_station(own, name, log, evidence.grid, choices, evidence.notes)
            for name, own in at.items()
        }
        levels = fit_priorities(at.values(), log.classes)
        priorities = {name: level for name, level in levels.items() if name in fit.classes}
        return replace(fit, stations=stations, priorities=priorities)

    def sections(self, writer: ModelWriter, fit: Fit) -> Sections:
        if fit.priorities:
            yield "classes", ["  # Priorities are from who passed whom in the queue."]
        for name in fit.classes:
            keys = {"priority": str(fit.priorities[name])} if fit.priorities else {}
            yield "classes", [f"  {key_for(name)}: {group(keys)}"]
        for station in fit.stations.values():
            yield "stations", station_lines(writer, station)
