"""Tells a rush of work from an incident: one of redials, or of calls that take next to no time."""

from __future__ import annotations

import numpy as np
from scipy.ndimage import uniform_filter1d

from sojourn.formats.logs.labels import Codes
from sojourn.formats.logs.visits import Visits
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.table import Flags

NEARLY_ALL = 0.8
RUN = 50  # jobs in a row, which are hardly ever nearly all short by chance
FASTER = 1.5
RUNS_BETWEEN_INCIDENTS = 100  # on average, at the least


def real_load(visits: Visits) -> Flags:
    """Which visits show how demand swings.

    When the lines fail, callers ring again and again, which would pass for a burst of work. Such a
    rush is thinned to the work that it brought. But rushes that keep coming are how this demand
    behaves, whatever their jobs are like.
    """
    is_load = ~_never_meant_to_stay(visits)
    rows = np.flatnonzero(is_load & visits.is_entry)
    if len(rows) < 10 * RUN:
        return is_load
    entries = visits.where(is_load & visits.is_entry)
    shares = _share_of_work(entries) * _share_not_cut_off(entries)
    rushes = _rushes(np.flatnonzero(shares < 1), entries.arrival)
    if len(rushes) <= 2 + len(rows) / (RUNS_BETWEEN_INCIDENTS * RUN):
        for rush in rushes:
            is_load[rows[rush]] = np.diff(np.floor(np.cumsum(shares[rush])), prepend=0) > 0
    return is_load


def _never_meant_to_stay(visits: Visits) -> Flags:
    """Those who hang up at once, if they do so even with a server free. If not, they are peaks."""
    at_once, waited = visits.abandoned & (visits.wait == 0), np.flatnonzero(visits.wait > 0)
    if not at_once.any() or not waited.size:
        return np.zeros(len(visits), dtype=bool)
    begun, ended = (
        np.searchsorted(np.sort(own[visits.served]), visits.queued)
        for own in (visits.start, visits.end)
    )
    busy = begun - ended
    # The jobs around it that had to wait show how many servers there were.
    is_free = busy + 1 <= np.interp(np.arange(len(visits)), waited, busy[waited])
    return np.asarray(at_once & (4 * at_once[is_free].sum() > at_once.mean() * is_free.sum()))


def _rushes(light: Codes, times: Floats) -> list[Codes]:
    """The stretches of these jobs that came faster than is usual. A night's short jobs don't."""
    if len(light) < RUN:
        return []
    usual = np.median(times[RUN:] - times[:-RUN]) / RUN
    stretches = np.split(light, np.flatnonzero(np.diff(light) > RUN) + 1)
    spans = (np.arange(own[0], own[-1] + 1) for own in stretches if len(own) >= RUN)
    return [own for own in spans if FASTER * np.ptp(times[own]) < usual * len(own)]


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
