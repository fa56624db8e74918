"""The waits of those who gave up, in a log that has only the waits of those who were served."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from sojourn.formats.logs.visits import Visits
from sojourn.io.tables.numbers import Floats
from sojourn.studies.fit.stations.patience import FEWEST_TO_RANK, rounding_of, shorter_than
from sojourn.studies.fit.stations.spans import Spans


def with_likely_waits(visits: Visits) -> Visits | None:
    """None unless those waits are missing, and the served jobs around them can stand in.

    Each gave up before its turn came. With the waits that others outlasted, that gives the
    likeliest patience, from which its own wait is drawn.
    """
    gone = np.flatnonzero(visits.abandoned)
    served = visits.where(visits.served & ~np.isnan(visits.wait + visits.end))
    if len(gone) < FEWEST_TO_RANK or (visits.wait[gone] >= 0).any() or not served.wait.any():
        return None
    least = rounding_of(served.wait) / 2 or 1e-6 * float(served.wait.mean())
    turns = np.maximum(_until_its_turn(visits.where(gone), served), least)
    rows, turns = gone[np.isfinite(turns)], turns[np.isfinite(turns)]
    if not rows.size:
        return None
    luck = (np.random.default_rng(0).permutation(len(rows)) + 0.5) / len(rows)
    waits = visits.wait.copy()
    waits[rows] = shorter_than(turns, served.wait, luck)
    return replace(visits, wait=waits)


def _until_its_turn(gone: Visits, served: Visits) -> Floats:
    """Until a later job of its class started, or a server came free and found nobody waiting."""
    freed, slack = np.sort(served.busy_until), 1e-6 * float(served.wait.mean())
    queue = Spans.of(served.start - served.wait, served.start + slack * (served.wait > 0))
    # If the next to come had to wait all the same, the server was in a pause that no column shows.
    served = served.where(np.argsort(served.queued, kind="stable"))
    next_waits = np.append(served.wait, 0.0)[np.searchsorted(served.queued, freed)]
    is_spare = (queue.open_at(freed) == 0) & (next_waits <= np.percentile(served.wait, 5))
    spare = np.append(freed[is_spare], np.inf)
    turns = spare[np.searchsorted(spare[:-1], gone.queued)]
    for kind in np.unique(served.job_class):
        own, rows = served.where(served.job_class == kind), gone.job_class == kind
        first_after = np.append(np.minimum.accumulate(own.start[::-1])[::-1], np.inf)
        later = np.searchsorted(own.queued, gone.queued[rows], "right")
        turns[rows] = np.minimum(turns[rows], first_after[later])
    return np.asarray(turns - gone.queued)
