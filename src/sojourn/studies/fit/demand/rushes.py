"""Tells a rush of work from one that brings little: of redials, or of jobs that take no time."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import stats
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from sojourn.formats.logs.labels import Codes
from sojourn.formats.logs.log import Log
from sojourn.formats.logs.visits import Visits
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.table import Flags
from sojourn.notes import Note
from sojourn.studies.fit.demand.record import RateLevel
from sojourn.studies.fit.times.rounding import call

IN_A_RUSH = "in_a_rush"  # the attribute that marks the jobs of a rush of short ones
RUN, BRIEF_RUN = 50, 21  # jobs in a row
BY_CHANCE = 1e-5  # that a run has so many short jobs
FASTER = 1.5
LULL = 30  # of a rush's usual gaps
FEWEST_RUSHES = 3  # to show that one may come at any hour
RUNS_BETWEEN_INCIDENTS = 100  # on average, at the least
WORTH_MARKING = 0.02  # of the jobs. Fewer hardly change the service time's spread


def with_short_rushes(log: Log, notes: list[Note]) -> Log:
    """Marks the jobs of short rushes, so that they get their own source and service time."""
    visits = log.visits
    marks = np.zeros(len(visits))
    for rows, _ in _short_rushes(visits):
        marks[rows] = 1
    if marks.sum() < WORTH_MARKING * visits.is_entry.sum() or IN_A_RUSH in visits.attributes:
        return log
    text = (
        f"{marks.sum():,.0f} short jobs came in rushes. They have a source of their own, which "
        f"marks them with {IN_A_RUSH}."
    )
    notes.append(Note(text, "remark"))
    return replace(log, visits=replace(visits, attributes=visits.attributes | {IN_A_RUSH: marks}))


def in_a_rush(visits: Visits) -> Flags:
    """Which visits have that mark."""
    return visits.attributes.get(IN_A_RUSH, np.zeros(len(visits))) > 0


def real_load(visits: Visits) -> Flags:
    """Which visits show how demand swings. A rush is thinned to the work that it brought.

    When the lines fail, callers ring again and again, which would pass for a burst of work. But
    such rushes, if they keep coming, are how this demand behaves.
    """
    is_load = ~_never_meant_to_stay(visits)
    rows = np.flatnonzero(is_load & visits.is_entry)
    if len(rows) < 10 * RUN:
        return is_load
    entries, shares = visits.where(is_load & visits.is_entry), np.ones(len(visits))
    staying = _share_not_cut_off(entries)
    stretches = _stretches(np.flatnonzero(staying < 1), RUN)
    incidents = _faster(stretches, entries.arrival, np.ones(len(rows)))
    if len(incidents) <= 2 + len(rows) / (RUNS_BETWEEN_INCIDENTS * RUN):
        for rush in incidents:
            shares[rows[rush]] = staying[rush]
    for rush, share in _short_rushes(visits):
        shares[rush] *= share
    thinned = np.flatnonzero(shares < 1)
    is_load[thinned] &= np.diff(np.floor(np.cumsum(shares[thinned])), prepend=0) > 0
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


def _stretches(places: Codes, run: int) -> list[Codes]:
    """Those of at least a run, with every job from the first of these places to the last."""
    parts = np.split(places, np.flatnonzero(np.diff(places) > run) + 1)
    return [np.arange(own[0], own[-1] + 1) for own in parts if len(own) >= run]


def _faster(stretches: list[Codes], times: Floats, work: Floats) -> list[Codes]:
    """Those that came faster than most of the work did. A night's short jobs don't."""
    if not stretches:
        return []
    gaps, weights = (times[RUN:] - times[:-RUN]) / RUN, work[RUN // 2 : -RUN // 2]
    order = np.argsort(gaps)
    usual = gaps[order[np.searchsorted(np.cumsum(weights[order]), weights.sum() / 2)]]
    return [own for own in stretches if FASTER * _usual_gap(times[own]) < usual]


def _usual_gap(times: Floats) -> float:
    """Neither a night among these times nor a clock's ties move it."""
    reach = min(10, len(times) - 1)
    return float(np.median(times[reach:] - times[:-reach])) / reach if reach else 0.0


def _runs(times: Floats) -> list[Codes]:
    """The places of the times in each rush. A lull parts them, and a stray is in none."""
    lulls = np.flatnonzero(np.diff(times) > LULL * _usual_gap(times)) + 1
    return [own for own in np.split(np.arange(len(times)), lulls) if len(own) > BRIEF_RUN / 2]


def on_and_off(times: Floats, watched: float, step: float) -> list[RateLevel]:
    """The lull and the rush, if rushes keep coming. They were `watched` for so long."""
    runs = _runs(times)
    lengths = np.array([np.ptp(times[own]) * len(own) / (len(own) - 1) + step for own in runs])
    if len(runs) < FEWEST_RUSHES or not 0 < (share := float(lengths.sum()) / watched) < 1:
        return []
    lull, mean = watched * (1 - share) / len(runs), float(lengths.mean())
    sd = max(float(lengths.std()), 0.05 * mean)
    length = call("gamma", shape=float(f"{(mean / sd) ** 2:.3g}"), mean=mean)
    return [
        RateLevel(0.0, 1 - share, lull, lull, call("exponential", mean=lull), [0.0, 1.0]),
        RateLevel(1 / share, share, mean, sd, length, [1.0, 0.0]),
    ]


def _short_rushes(visits: Visits) -> Iterator[tuple[Codes, float]]:
    """The rows of each rush of unusually short jobs, and their length as a share of the usual.

    A rush of callers who are all told that the system is down is no rush of work.
    """
    rows = np.flatnonzero(visits.is_entry & (visits.service >= 0))
    times = visits.service[rows]
    if len(rows) < 10 * RUN or not times.any():
        return
    mean = float(times.mean())
    is_short = times < max(np.median(times[:: len(times) // 5000 + 1]), 0.1 * mean)
    is_light = np.zeros(len(rows), dtype=bool)
    for run in (RUN, BRIEF_RUN):
        most = stats.binom.isf(BY_CHANCE, run, is_short.mean())
        is_rare = uniform_filter1d(is_short * 1.0, run) * run > most + 0.5
        is_light |= maximum_filter1d(is_rare & (uniform_filter1d(times, run) < 0.5 * mean), run)
    rushes = _faster(_stretches(np.flatnonzero(is_light), BRIEF_RUN), visits.arrival[rows], times)
    if not rushes:
        return
    usual = np.delete(times, np.concatenate(rushes)).mean()
    for rush in rushes:
        # The usual jobs go on coming in among them.
        own = rush[times[rush] <= 10 * np.median(times[rush])]
        for part in _runs(visits.arrival[rows[own]]):
            yield rows[own[part]], float(times[own[part]].mean() / usual)


def _share_not_cut_off(visits: Visits) -> Floats:
    """In a run where most give up, far sooner than is usual, the share that is not such redials."""
    waits = np.nan_to_num(visits.wait)
    if not waits[visits.abandoned].any():
        return np.ones(len(visits))
    gone = uniform_filter1d(visits.abandoned * 1.0, RUN)
    usual = uniform_filter1d(waits, RUN) * visits.abandoned.sum() / waits.sum()
    return np.where((gone > 0.5) & (gone > 3 * usual), 1 - gone + usual, 1.0)
