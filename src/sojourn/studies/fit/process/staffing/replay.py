"""Replays a log's visits through its teams' rotas, to see how long they would have queued."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence

import numpy as np

from sojourn.formats.logs.labels import Codes
from sojourn.io.tables.numbers import Floats
from sojourn.studies.fit.process.staffing.duty import TeamDuty

MOST_UNITS = 200  # in one team. Beyond that, waits are too short to be worth the time


class _Unit:
    """One place in a team's rota, with the spells in which it is filled."""

    def __init__(self, duty: TeamDuty, rank: int, first: float, last: float) -> None:
        units = duty.units
        times = np.append(first, (changes := units.changes(first, last))[changes > first])
        is_on = units.at(times) > rank
        turns = times[np.diff(is_on, prepend=False)].tolist()
        # After the last change it stays on duty, so that every job has a start.
        turns += [math.inf] if len(turns) % 2 else [last + 8 * units.day, math.inf]
        self.opens, self.closes = turns[::2], turns[1::2]
        self.duty, self.free = duty, first

    def earliest(self, ready: float) -> float:
        time = max(ready, self.free)
        return float(max(time, self.opens[bisect_right(self.closes, time)]))

    def serve(self, start: float, work: float) -> None:
        spell = bisect_right(self.closes, start)
        while self.duty.pauses and start + work > self.closes[spell]:
            work -= self.closes[spell] - start
            spell += 1
            start = self.opens[spell]
        self.free = start + work


def replay(
    arrival: Floats,
    service: Floats,
    station: Codes,
    duties: Sequence[TeamDuty],
    teams_of: Mapping[int, list[int]],
) -> Floats:
    """Each visit's wait, if each in turn takes whoever of its teams can first start it."""
    first, last = float(arrival.min()), float(arrival.max() + 0.25 * np.ptp(arrival))
    units = [
        [_Unit(duty, rank, first, last) for rank in range(min(most, MOST_UNITS))]
        for duty in duties
        for most in [int(duty.units.levels.max())]
    ]
    able = {
        own: [unit for team in teams for unit in units[team]] for own, teams in teams_of.items()
    }
    unlimited = {
        own
        for own, teams in teams_of.items()
        if any(not duties[team].is_limited or len(units[team]) == MOST_UNITS for team in teams)
    }
    waits, order = np.zeros(len(arrival)), np.argsort(arrival, kind="stable")
    columns = order, arrival[order], service[order], station[order]
    for row, ready, work, own in zip(*(each.tolist() for each in columns), strict=True):
        start, chosen = math.inf, able[own][0]
        for unit in able[own]:
            if unit.free < start and (time := unit.earliest(ready)) < start:
                start, chosen = time, unit
                if time == ready:
                    break
        waits[row] = start - ready
        if own not in unlimited:
            chosen.serve(start, work + chosen.duty.changeover * (start > ready))
    return waits
