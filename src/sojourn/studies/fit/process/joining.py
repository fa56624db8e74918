"""Leads the stations' routes through the delays and forks, and gives them their staff."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from sojourn.formats.logs.labels import BLANK, Codes, Labels
from sojourn.formats.logs.log import Log
from sojourn.model.keys import EXIT
from sojourn.studies.fit.process.cases import CaseSteps
from sojourn.studies.fit.process.memory import find_memory
from sojourn.studies.fit.process.record import ProcessFit, RoutingFit
from sojourn.studies.fit.process.routing import classes_part_ways
from sojourn.studies.fit.process.text import station_keys
from sojourn.studies.fit.stations.record import ServersFit, StationFit
from sojourn.studies.fit.stored import Shares
from sojourn.studies.fit.times import rounding


def with_routes(process: ProcessFit, log: Log, steps: CaseSteps) -> ProcessFit:
    """With the ways on from each join, and from the stations whose routes have memory."""
    visits, code = log.visits, {name: number for number, name in enumerate(log.stations)}

    def shares(rows: Codes) -> Shares:
        targets = Labels(visits.next_station[rows] + 1, [EXIT, *log.stations])
        return rounding.shares(targets.counts())

    forks, plain = [], set(np.flatnonzero(np.bincount(visits.station)).tolist())
    for fork in process.forks:
        members = [code[name] for branch in fork.branches for name in branch]
        rows = np.isin(visits.station, members) & ~np.isin(visits.next_station, members)
        forks.append(replace(fork, onward=RoutingFit(shares(np.flatnonzero(rows)))))
        plain -= {*members, *visits.next_station[rows].tolist()}
    if len(log.classes) > 1:
        plain = {own for own in plain if not classes_part_ways(visits.where(visits.station == own))}
    remembered, marks = {}, dict[str, int]()
    for station, conditions in find_memory(visits, steps, sorted(plain)).items():
        rest, unless = visits.served & (visits.station == station), {}
        for each in conditions:
            test = f"job.visits == {each.visit}"
            if each.source is not None:
                test = f"job.came_from == {each.source + 1}"
                before = np.unique(steps.source[visits.station == station]).tolist()
                marks |= {log.stations[own]: own + 1 for own in (station, *before) if own != BLANK}
            unless[test], rest[each.rows] = shares(each.rows), False
        remembered[log.stations[station]] = RoutingFit(shares(np.flatnonzero(rest)), unless=unless)
    return replace(process, forks=forks, remembered=remembered, marks=marks)


def joined(station: StationFit, process: ProcessFit) -> StationFit:
    """The station as a part of the process."""
    name, onward = station.name, station.onward
    if own := process.remembered.get(name):
        onward = replace(onward, to=own.to, unless=own.unless)
    per_class = {
        job_class: replace(own, onward=process.rerouted(name, own.onward))
        for job_class, own in station.per_class.items()
    }
    station = replace(station, onward=process.rerouted(name, onward), per_class=per_class)
    station = replace(station, extra_keys=station.extra_keys | station_keys(name, process))
    if staffed := process.staffed.get(name):
        most = sum(max(process.teams[team].units) for team in staffed.teams) or math.inf
        station = replace(station, staffing=ServersFit([most], staffed.basis))
    return station
