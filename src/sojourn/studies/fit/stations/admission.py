"""Who never joined the queue: jobs that were turned away, balked, or hung up at once."""

from __future__ import annotations

import math

import numpy as np

from sojourn.formats.logs.labels import VisitOutcome
from sojourn.formats.logs.visits import Visits
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.table import Flags
from sojourn.studies.fit.demand.periods import Grid
from sojourn.studies.fit.stations.patience import rounding_of
from sojourn.studies.fit.stations.record import HangUpsFit, ServersFit
from sojourn.studies.fit.stations.spans import Spans

FEWEST_TO_MEET = 30  # a length of queue, for it to get a chance of balking
STANDARD_ERRORS = 4


def fit_capacity(visits: Visits, staffing: ServersFit) -> int | None:
    """How many were there when jobs were turned away."""
    dropped = visits.queued[visits.outcome == VisitOutcome.DROPPED]
    if not dropped.size or np.isnan(visits.end).all():
        return None
    is_fixed = len(staffing.servers) == 1 and staffing.servers[0] < math.inf
    found = Spans.of(visits.queued, visits.end).open_at(dropped)
    return round(max(float(np.median(found)), staffing.servers[0] if is_fixed else 1))


def fit_balking(visits: Visits) -> dict[int, float]:
    """The share who refused to join, for each length of queue that enough jobs met."""
    balked = visits.outcome == VisitOutcome.BALKED
    if not balked.any():
        return {}
    rows = balked | (visits.wait > 0)
    lengths = (_queue(visits).open_at(visits.queued[rows]) - ~balked[rows]).clip(0).astype(np.intp)
    met, refused = np.bincount(lengths), np.bincount(lengths, balked[rows])
    first = int(np.argmax(refused > 0))
    return {
        n: round(float(refused[n] / met[n]), 3)
        for n in range(first, len(met))
        if met[n] >= FEWEST_TO_MEET or n == first
    }


def _queue(visits: Visits) -> Spans:
    return Spans.of(visits.queued, visits.queued + visits.wait)


def fit_hang_ups(visits: Visits, staffing: ServersFit, grid: Grid) -> HangUpsFit | None:
    """None if no more gave up at once than a coarse clock explains."""
    at_once = visits.abandoned & (visits.wait == 0)
    if not (count := int(at_once.sum())):
        return None
    waits = visits.wait[visits.abandoned]
    # Of the short waits, about half as many are rounded down to 0 as to one step.
    by_rounding = np.count_nonzero((waits > 0) & (waits < 1.5 * rounding_of(visits.wait))) / 2
    if count <= 1.5 * by_rounding + STANDARD_ERRORS * math.sqrt(by_rounding + 1):
        return None
    real = 1 - by_rounding / count if 20 * by_rounding > count else 1.0
    count, intervals = round(real * count), grid.interval_of(visits.arrival)
    servers = np.broadcast_to(staffing.servers, grid.size)[intervals]
    if_closed = 2 * at_once[servers == 0].sum() > np.sum(servers == 0)
    rows = (servers > 0) | ~if_closed
    is_free = (_queue(visits).open_at(visits.queued) == 0) & (
        Spans.of(visits.start, visits.end).open_at(visits.queued)
        < servers + (visits.wait == 0) * visits.served
    )
    free, busy = at_once[rows & is_free], at_once[rows & ~is_free]
    if free.size and busy.size and 4 * free.mean() < busy.mean():
        share = real * at_once[rows].sum() / np.sum(rows & (at_once | (visits.wait > 0)))
        return HangUpsFit(count, [round(float(share), 4)], True, bool(if_closed))
    shares = [round(real * share, 4) for share in _shares(at_once, rows, visits, grid)]
    return HangUpsFit(count, shares, False, bool(if_closed))


def without_hang_ups(visits: Visits, found: HangUpsFit | None) -> Visits:
    """Any others who gave up with a wait of 0 had one that was rounded down."""
    if found is None:
        return visits
    at_once = np.flatnonzero(visits.abandoned & (visits.wait == 0))
    stays = np.ones(len(visits), dtype=bool)
    stays[at_once[np.arange(found.count) * len(at_once) // found.count]] = False
    return visits.where(stays)


def _shares(at_once: Flags, rows: Flags, visits: Visits, grid: Grid) -> list[float]:
    """Intervals that stand out from the rest get their own."""
    gone: Floats = grid.pooled(grid.count(visits.arrival[at_once & rows]))
    came: Floats = grid.pooled(grid.count(visits.arrival[rows]))
    is_own = np.zeros(grid.size, dtype=bool)
    while True:
        usual = gone[~is_own].sum() / max(came[~is_own].sum(), 1)
        apart = np.abs(gone - usual * came) / np.sqrt(usual * came + 1) * ~is_own
        if apart.max() < STANDARD_ERRORS:
            break
        is_own[apart == apart.max()] = True
    shares = np.where(is_own, gone / came.clip(1), usual)
    return [float(share) for share in (shares if is_own.any() else shares[:1])]
