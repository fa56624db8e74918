"""Settles a timetable by replay.

Where the number of servers varies, a queue forms when it is low. So a count that is made then is
not the number that gives the same waits.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from sojourn.formats.logs.labels import Codes
from sojourn.io.tables.numbers import Floats
from sojourn.studies.fit.stations.structure.replay import Replayer, Waits
from sojourn.studies.fit.stations.structure.trials import Trial

ADJUSTMENTS = 4
WEIGHT = 1.5  # the power of each wait that a timetable must match, as targets are on long waits
TOLL = 0.002  # of all the waiting: the least that one more or one fewer must mend


def adjusted(trial: Trial, crew: int, replay: Replayer) -> Trial:
    """With one more or one fewer in this crew, in the intervals where that replays better."""
    candidate, grid = trial.candidate, replay.jobs.grid
    counts = candidate.crews[crew].counts
    # Alike weekdays move together, so the first of each kind stands for them all.
    kinds = list(grid.period.week or [0])
    firsts = np.array([kinds.index(kind) for kind in kinds])[:, None] * (grid.size // len(kinds))
    alike = (firsts + np.arange(grid.size // len(kinds))).ravel()

    def excess(waits: Waits) -> Floats:
        each = grid.pooled(replay.totals(waits, WEIGHT) - replay.totals(replay.log, WEIGHT))
        return np.where(alike == np.arange(grid.size), each, 0.0)

    options = np.array([np.where(counts > 0, np.maximum(counts + n, 1), 0) for n in (0, 1, -1)])
    moved = (replay(candidate.with_counts(own, crew)) for own in options[1:])
    table = np.array([excess(waits) for waits in (trial.waits, *moved)])
    toll = TOLL * replay.totals(replay.log, WEIGHT).sum()
    columns, tried = np.arange(grid.size), {bytes(grid.size)}
    for _ in range(ADJUSTMENTS):
        steps = _least_excess(table, toll)
        if steps.astype(np.int8).tobytes() in tried:
            break
        tried.add(steps.astype(np.int8).tobytes())
        chosen = candidate.with_counts(options[steps[alike], columns], crew)
        other = Trial.of(chosen, replay, trial.attendance)
        table[steps, columns] = excess(other.waits)  # neighbours affect each other
        if _cost(excess(other.waits)) < _cost(excess(trial.waits)):
            trial = replace(other, is_adjusted=True)
    return trial


def _cost(excess: Floats) -> float:
    """Whole servers can't suit every interval, so their errors should at least cancel."""
    return float(np.abs(excess).sum() + 2 * abs(excess.sum()))


def _least_excess(table: Floats, toll: float) -> Codes:
    """A row for each column, by changing one at a time for as long as that lowers the cost.

    Any row but the first must save a `toll`.
    """
    columns = np.arange(table.shape[1])
    own = np.abs(table) + toll * np.sign(np.arange(len(table)))[:, None]
    steps: Codes = own.argmin(axis=0)
    for _ in columns:
        now = table[steps, columns]
        costs = own - own[steps, columns] + 2 * (np.abs(now.sum() - now + table) - abs(now.sum()))
        row, column = np.unravel_index(costs.argmin(), costs.shape)
        if costs[row, column] >= -1e-6 * toll:
            break
        steps[column] = row
    return steps
