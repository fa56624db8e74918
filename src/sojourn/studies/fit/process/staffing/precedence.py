"""Which steps, or which classes, go first among the jobs that wait for the same staff."""

from __future__ import annotations

import json

import numpy as np

from sojourn.formats.logs.labels import Codes
from sojourn.io.tables.numbers import Floats
from sojourn.studies.fit.process.staffing.workforce import LoggedStaff

SAMPLE = 20_000
FEWEST_PASSES = 15
ONE_WAY = 8  # times as many passes as the other way round


def find_priorities(workforce: LoggedStaff, stations: list[int]) -> dict[str, str]:
    """The `priority` of each of these stations that needs one. None of them has a delay."""
    log, visits = workforce.log, workforce.log.visits
    queues: dict[tuple[int, ...], list[int]] = {}
    for station in stations:
        if teams := workforce.teams_of.get(station):
            queues.setdefault(tuple(sorted(teams)), []).append(station)
    found: dict[str, str] = {}
    for own in queues.values():
        rows = np.flatnonzero(np.isin(visits.station, own) & (visits.start >= workforce.queued))
        ready, start = workforce.queued[rows[:SAMPLE]], visits.start[rows[:SAMPLE]]
        if log.classes and (levels := _levels(visits.job_class[rows[:SAMPLE]], ready, start)):
            tests = (
                f"{level} if job.class == {json.dumps(log.classes[job_class], ensure_ascii=False)}"
                for job_class, level in levels.items()
                if level
            )
            rule = json.dumps(f"{' else '.join(tests)} else 0", ensure_ascii=False)
            found |= {log.stations[station]: rule for station in own}
        elif levels := _levels(visits.station[rows[:SAMPLE]], ready, start):
            found |= {
                log.stations[station]: str(level) for station, level in levels.items() if level
            }
    return found


def _levels(kind: Codes, ready: Floats, start: Floats) -> dict[int, int]:
    """0 for those that pass nobody, and less for those who do. Empty if no order shows."""
    kinds = np.unique(kind)
    passes = np.zeros((len(kinds), len(kinds)))
    for place, passed in enumerate(kinds):
        own = np.flatnonzero(kind == passed)
        own = own[np.argsort(ready[own], kind="stable")]
        last_start = np.append(-np.inf, np.maximum.accumulate(start[own]))
        has_passed = last_start[np.searchsorted(ready[own], ready)] > start
        passes[:, place] = np.bincount(np.searchsorted(kinds, kind), has_passed, len(kinds))
    beats = (passes >= FEWEST_PASSES) & (passes > ONE_WAY * passes.T)
    beats &= passes > 2 * passes.diagonal()  # in a queue with no order, everybody is passed
    if not beats.any():
        return {}
    ranks = np.unique(beats.sum(axis=1), return_inverse=True)[1]
    return dict(zip(kinds.tolist(), (-ranks).tolist(), strict=True))
