"""Routes that depend on a case's past: on the step before, or on how often it has been here."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from sojourn.formats.logs.labels import BLANK, Codes
from sojourn.formats.logs.visits import Visits
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.table import Flags
from sojourn.studies.fit.process.cases import CaseSteps

MOST_CONDITIONS = 3
FEWEST = 10  # visits on either side of a condition
MATTERS = 0.2  # the share of jobs that a condition sends another way
WALKS, LONGEST_WALK = 4_000, 1_000
SAME_LOAD = 0.04


class Condition(NamedTuple):
    """Either the number of a visit, or the station that it came from."""

    visit: int | None
    source: int | None
    rows: Codes  # those that it holds for, and no earlier condition does


def find_memory(
    visits: Visits, steps: CaseSteps, stations: list[int]
) -> dict[int, list[Condition]]:
    """The conditions at those of these stations whose routes need some."""
    choosing = {}
    for station in stations:
        rows = steps.order[((visits.station == station) & visits.served)[steps.order]]
        if rows.size and np.ptp(visits.next_station[rows]):
            choosing[station] = rows

    def search(by_visit: bool) -> dict[int, list[Condition]]:
        found = {own: _conditions(visits, steps, rows, by_visit) for own, rows in choosing.items()}
        return {station: own for station, own in found.items() if own}

    found = search(by_visit=True)
    counts_visits = any(each.visit for own in found.values() for each in own)
    return search(by_visit=False) if counts_visits and not _keeps_load(visits, found) else found


def _conditions(visits: Visits, steps: CaseSteps, rows: Codes, by_visit: bool) -> list[Condition]:
    """Takes the best condition for as long as the Bayesian information criterion falls."""
    target, source, places = visits.next_station[rows] + 1, steps.source[rows], np.arange(len(rows))
    is_first = np.diff(visits.case[rows], prepend=BLANK) != 0
    number = places - np.maximum.accumulate(places * is_first) + 1
    tests: dict[tuple[int | None, int | None], Flags] = {
        (n, None): number == n for n in range(1, MOST_CONDITIONS + 1) if by_visit
    }
    tests |= {(None, own): source == own for own in np.unique(source).tolist() if own != BLANK}
    found: list[Condition] = []
    rest = np.ones(len(rows), dtype=bool)
    while tests and len(found) < MOST_CONDITIONS:
        gains = {key: _gain(target[rest], holds[rest]) for key, holds in tests.items()}
        best = max(gains, key=lambda key: gains[key])
        if gains[best] <= 0:
            break
        holds = tests.pop(best) & rest
        found.append(Condition(*best, rows[holds]))
        rest &= ~holds
    return found


def _gain(target: Codes, holds: Flags) -> float:
    every = np.bincount(target).astype(float)
    some = np.bincount(target[holds], minlength=len(every)).astype(float)
    others = every - some
    if min(some.sum(), others.sum()) < FEWEST:
        return 0.0
    if np.abs(some / some.sum() - others / others.sum()).sum() / 2 < MATTERS:
        return 0.0
    gain = _likelihood(some) + _likelihood(others) - _likelihood(every)
    return gain - int(np.count_nonzero(every)) * math.log(len(target))


def _likelihood(counts: Floats) -> float:
    counts = counts[counts > 0]
    return float(counts @ np.log(counts / counts.sum()))


def _keeps_load(visits: Visits, memory: dict[int, list[Condition]]) -> bool:
    """Whether cases that follow the conditions make as many visits as they do without them.

    Shares by the step before always do. Shares by the visit's number may not, in nested loops.
    """
    size = int(max(visits.station.max(), visits.next_station.max())) + 1
    ways = np.zeros((size, MOST_CONDITIONS + 1, size + 1))
    way = np.zeros(len(visits), dtype=np.intp)
    for own in memory.values():
        for place, condition in enumerate(own, 1):
            way[condition.rows] = place
    np.add.at(ways, (visits.station, way, visits.next_station + 1), 1)
    entries = visits.station[visits.is_entry]
    plain = ways.sum(axis=1)
    onward = plain[:, 1:] / plain.sum(axis=1).clip(1)[:, None]
    entering = np.bincount(entries, minlength=size) / len(entries)
    wanted = np.linalg.lstsq(np.eye(size) - onward.T, entering, rcond=None)[0]

    rng, below = np.random.default_rng(0), ways.cumsum(axis=2)
    made, who = np.zeros((WALKS, size), dtype=np.intp), np.arange(WALKS)
    at, before = rng.choice(entries, WALKS), np.full(WALKS, BLANK)
    for _ in range(LONGEST_WALK):
        made[who, at] += 1
        way = np.zeros(len(who), dtype=np.intp)
        for station, own in memory.items():
            for place, each in reversed(list(enumerate(own, 1))):
                holds = made[who, at] == each.visit if each.visit else before == each.source
                way[(at == station) & holds] = place
        bounds = below[at, way]
        to = (bounds > rng.random(len(who))[:, None] * bounds[:, -1:]).argmax(axis=1) - 1
        who, at, before = who[to != BLANK], to[to != BLANK], at[to != BLANK]
        if not who.size:
            luck = 3 * made.std(axis=0) / math.sqrt(WALKS)
            return bool(
                (np.abs(made.mean(axis=0) - wanted) <= SAME_LOAD * wanted + luck + 0.01).all()
            )
    return False
