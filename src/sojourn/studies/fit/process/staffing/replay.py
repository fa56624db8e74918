"""Replays a log's visits through its teams' rotas, to see how long they would have queued."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sojourn.formats.logs.labels import Codes
from sojourn.io.tables.numbers import Floats
from sojourn.model.network import Network
from sojourn.model.nodes import Source, Station
from sojourn.studies.fit.process.staffing.duty import TeamDuty
from sojourn.studies.fit.stations.structure.replay import StartsOnly, column
from sojourn.studies.fit.times.rounding import number, numbers


def replay(
    arrival: Floats,
    service: Floats,
    station: Codes,
    duties: Sequence[TeamDuty],
    teams_of: Mapping[int, list[int]],
) -> Floats:
    """Each visit's wait, with teams that work as the model's do."""
    order, units = np.argsort(arrival, kind="stable"), duties[0].units
    cycle = units.slot * len(units.levels)
    origin = arrival.min() - (arrival.min() - units.origin) % cycle
    # Steps that have the same teams are one queue.
    queues = list(dict.fromkeys(map(tuple, teams_of.values())))
    queue_of = np.zeros(max(teams_of) + 1)
    queue_of[list(teams_of)] = [queues.index(tuple(own)) for own in teams_of.values()]
    ways = [{"if": f"job.queue == {at}", "to": f"Queue{at}"} for at in range(1, len(queues))]
    source: dict[str, Any] = {
        "name": "Log",
        "times": column(arrival[order] - origin),
        "attributes": {"queue": column(queue_of[station[order]]), "work": column(service[order])},
        "to": [*ways, {"to": "Queue0"}],
    }
    stations = (_station(f"Queue{at}", teams, duties[teams[0]]) for at, teams in enumerate(queues))
    pools = {f"Team{at}": _rota(duty, len(arrival)) for at, duty in enumerate(duties)}
    rows, starts, _ = StartsOnly(Network(Source(**source), *stations, pools=pools)).finish()
    rows, firsts = np.unique(rows, return_index=True)  # one that is resumed starts again
    waits = np.zeros(len(arrival))
    waits[order[rows]] = starts[firsts] + origin - arrival[order[rows]]
    return waits


def _station(name: str, teams: Sequence[int], duty: TeamDuty) -> Station:
    keys: dict[str, Any] = {
        "name": name,
        "servers": "inf",
        "uses": {"one_of": [f"Team{team}" for team in teams]},
        "service": f"job.work + ({number(duty.changeover)} if job.waited else 0)",
    }
    if duty.pauses:
        keys["shift_end"] = "resume"
    return Station(**keys)


def _rota(duty: TeamDuty, jobs: int) -> str:
    """A team with no limit has room for all the jobs, while it is open."""
    units = duty.units
    levels = units.levels if duty.is_limited else jobs * (units.levels > 0)
    changes = np.flatnonzero(np.diff(levels, prepend=-1))
    at, cycle = numbers(changes * units.slot, 15), number(len(levels) * units.slot, 15)
    return f"timetable({numbers(levels[changes])}, at={at}, repeat={cycle})"
