"""Tells a rush of work from a rush of redials, or of calls that take next to no time."""

from __future__ import annotations

import numpy as np
from scipy.ndimage import uniform_filter1d

from sojourn.formats.logs.visits import Visits
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.table import Flags

NEARLY_ALL = 0.8
RUN = 50  # jobs in a row, which are hardly ever nearly all short by chance


def real_load(visits: Visits) -> Flags:
    """Which visits show how demand swings.

    Callers who are cut off at once ring again and again, which would pass for a burst of work.
    But where nobody will wait at all, those who leave are the very peaks.
    """
    at_once = visits.abandoned & (visits.wait == 0)
    is_load = ~at_once | (at_once.sum() > NEARLY_ALL * visits.abandoned.sum())
    rows = np.flatnonzero(is_load & visits.is_entry)
    if len(rows) >= 10 * RUN:
        entries = visits.where(rows)
        kept = np.cumsum(_share_of_work(entries) * _share_not_cut_off(entries))
        is_load[rows] = np.diff(np.floor(kept), prepend=0) > 0
    return np.asarray(is_load)


def _share_of_work(visits: Visits) -> Floats:
    """In a run of unusually short jobs, how many usual ones make the same work. Elsewhere 1.

    A rush of callers who are all told that the system is down is no rush of work.
    """
    rows = np.flatnonzero(visits.service > 0)
    if visits.attributes or len(rows) < RUN:  # attributes give such runs their short times
        return np.ones(len(visits))
    times = visits.service[rows]
    is_short = times < np.median(times[:: len(times) // 5000 + 1])
    short, work = (uniform_filter1d(each, RUN) for each in (is_short * 1.0, times / times.mean()))
    shares = np.where((short > NEARLY_ALL) & (work < 0.5), work, 1.0)
    return np.interp(np.arange(len(visits)), rows, shares)


def _share_not_cut_off(visits: Visits) -> Floats:
    """In a run where most give up, far sooner than is usual, the share that is not such redials."""
    waits = np.nan_to_num(visits.wait)
    if not waits[visits.abandoned].any():
        return np.ones(len(visits))
    gone = uniform_filter1d(visits.abandoned * 1.0, RUN)
    usual = uniform_filter1d(waits, RUN) * visits.abandoned.sum() / waits.sum()
    return np.where((gone > 0.5) & (gone > 3 * usual), 1 - gone + usual, 1.0)
