"""Priorities, where one class passes another in the queue and hardly ever the reverse."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from sojourn.formats.logs.visits import Visits

VISITS_EXAMINED = 50_000  # at each station
FEWEST_PASSES = 20
MOST_REVERSED = 0.05


def fit_priorities(stations: Iterable[Visits], classes: list[str]) -> dict[str, int]:
    """Smaller goes first.

    It is empty if no class passes another, or if the passes go round in a circle.
    """
    passes = np.zeros((len(classes), len(classes)))  # how often the row's class passed the column's
    for visits in stations if classes else ():
        rows = np.flatnonzero(visits.served & ~np.isnan(visits.start))[:VISITS_EXAMINED]
        starts, kinds = visits.start[rows], visits.job_class[rows]
        for kind in np.unique(kinds):
            latest_start = np.maximum.accumulate(np.where(kinds == kind, starts, -np.inf))
            passes[:, kind] += np.bincount(kinds[starts < latest_start], minlength=len(classes))
    goes_first = (passes >= FEWEST_PASSES) & (MOST_REVERSED * passes >= passes.T)
    levels = np.zeros(len(classes), dtype=np.intp)
    for _ in classes:
        levels = np.where(goes_first, levels[:, None] + 1, 0).max(axis=0)
    if not 0 < levels.max(initial=0) < len(classes):
        return {}
    return dict(zip(classes, levels.tolist(), strict=True))
