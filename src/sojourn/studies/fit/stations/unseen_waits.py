"""The waits of those who gave up, in a log that has only the waits of those who were served."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy import optimize

from sojourn.formats.logs.visits import Visits
from sojourn.io.tables.numbers import Floats
from sojourn.studies.fit.stations.patience import FEWEST_TO_RANK, rounding_of


def with_likely_waits(visits: Visits) -> Visits | None:
    """None unless those waits are missing, and the served jobs around them can stand in.

    Each gave up before its turn came. With the waits that others outlasted, that gives the
    likeliest exponential patience, from which its own wait is drawn.
    """
    gone = np.flatnonzero(visits.abandoned)
    served = visits.where(visits.served & ~np.isnan(visits.wait + visits.end))
    if len(gone) < FEWEST_TO_RANK or (visits.wait[gone] >= 0).any() or not served.wait.any():
        return None
    outlasted = float(served.wait.sum())
    least = rounding_of(served.wait) / 2 or 1e-6 * outlasted / len(served)
    turns = np.maximum(_until_its_turn(visits.queued[gone], served), least)

    def slope(mean: float) -> float:
        """Of the likelihood, which is 0 at its highest."""
        return float((turns / np.expm1(np.minimum(turns / mean, 500))).sum() - outlasted)

    lowest = outlasted / len(gone)
    mean = optimize.brentq(slope, lowest / 2, 2 * (lowest + turns.mean()))
    luck = (np.random.default_rng(0).permutation(len(gone)) + 0.5) / len(gone)
    waits = visits.wait.copy()
    waits[gone] = -mean * np.log1p(luck * np.expm1(-turns / mean))
    return replace(visits, wait=waits)


def _until_its_turn(queued: Floats, served: Visits) -> Floats:
    """It would have taken the place of the next to come or, if that had no wait, a freed server."""
    served = served.where(np.argsort(served.queued, kind="stable"))
    later = np.searchsorted(served.queued, queued, "right")
    starts, waits = np.append(served.start, np.inf)[later], np.append(served.wait, 0.0)[later]
    ahead = np.append(-np.inf, np.maximum.accumulate(served.start))[later]
    ends = np.sort(served.busy_until)
    freed = ends.take(np.searchsorted(ends, np.maximum(queued, ahead), "right"), mode="clip")
    return np.asarray(np.where(waits > 0, starts, np.minimum(starts, freed)) - queued)
