"""Finds the steps that a case has in hand side by side."""

from __future__ import annotations

import numpy as np
from scipy.sparse.csgraph import connected_components

from sojourn.formats.logs.labels import BLANK
from sojourn.formats.logs.visits import Visits
from sojourn.io.tables.numbers import Floats
from sojourn.studies.fit.process.cases import Branches, CaseSteps

CASES = 1_000
FEWEST_CASES = 5
NOW_AND_THEN, NEARLY_ALWAYS = 0.03, 0.9


def find_forks(visits: Visits, steps: CaseSteps) -> list[Branches]:
    """Sets of steps that come together and once each, in no fixed order, and that overlap.

    Steps in any order that never overlap are a route, and no fork.
    """
    if np.count_nonzero(steps.begin < steps.ready) < FEWEST_CASES:
        return []
    case = np.cumsum(np.diff(visits.case[steps.order], prepend=BLANK) != 0) - 1
    stride = int(case[-1]) // CASES + 1
    rows, case = steps.order[case % stride == 0], case[case % stride == 0] // stride
    shape = int(case[-1]) + 1, int(visits.station.max()) + 1
    cells = case, visits.station[rows]
    counts, (begin, finish, place) = np.zeros(shape), np.full((3, *shape), np.nan)
    np.add.at(counts, cells, 1)
    begin[cells], finish[cells] = steps.begin[rows], steps.finish[rows]
    place[cells] = np.arange(len(rows))
    has = (counts > 0).sum(axis=0)
    is_once = (has >= FEWEST_CASES) & ((counts == 1).sum(axis=0) >= NEARLY_ALWAYS * has)
    overlap, leads, together = np.zeros((3, shape[1], shape[1]))
    for one in np.flatnonzero(is_once):
        both = ((counts[:, [one]] == 1) & (counts == 1)).sum(axis=0)
        shared = np.minimum(finish[:, [one]], finish) - np.maximum(begin[:, [one]], begin)
        shorter = np.minimum((finish - begin)[:, [one]], finish - begin)
        overlap[one] = (shared > 0.1 * shorter).sum(axis=0) / both.clip(1)
        leads[one] = (begin[:, [one]] < begin).sum(axis=0) / both.clip(1)
        together[one] = is_once & (both >= NEARLY_ALWAYS * np.maximum(has, has[one]))
    np.fill_diagonal(overlap, 0)
    is_concurrent = (together > 0) & ((np.minimum(leads, leads.T) > NOW_AND_THEN) | (overlap > 0.5))
    forks = []
    count, block = connected_components(is_concurrent, directed=False)
    for members in (np.flatnonzero(block == number) for number in range(count)):
        pairs = np.ix_(members, members)
        ways, branch = connected_components(~is_concurrent[pairs], directed=False)
        if ways > 1 and overlap[pairs].max() > NOW_AND_THEN and _are_adjacent(place[:, members]):
            in_turn = np.argsort(-leads[pairs].sum(axis=1), kind="stable")
            forks.append([members[in_turn][branch[in_turn] == n].tolist() for n in range(ways)])
    return forks


def _are_adjacent(places: Floats) -> bool:
    """Whether no other step comes between them."""
    whole = places[~np.isnan(places).any(axis=1)]
    return bool(whole.size and np.mean(np.ptp(whole, axis=1) < whole.shape[1]) >= NEARLY_ALWAYS)
