"""The visits that did arrive, but whose other times can't be right."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from sojourn.formats.logs.labels import BLANK
from sojourn.formats.logs.timing import Timing
from sojourn.formats.logs.visits import Visits
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.options import SECONDS_IN
from sojourn.io.tables.table import Flags
from sojourn.io.tables.times import DAY

FEWEST_TO_JUDGE = 20
JOBS_MEANWHILE = 3  # that a server starts, for an earlier one to have ended unrecorded


def bad_times(visits: Visits, timing: Timing, kept: Flags) -> Iterator[tuple[str, Flags]]:
    """By reason. A long time is set aside only where something besides its length is wrong."""
    served, gave_up, wait, service = visits.served, visits.abandoned, visits.wait, visits.service
    yield "no readable arrival time, so a later time stands for it", timing.is_worked_out
    yield "starts before it arrives", served & (wait < 0)
    yield "ends before it starts", served & (service < 0)
    yield "no readable service time", served & np.isnan(service) & (timing.service is not None)
    if timing.first_day is not None and timing.unit is not None:
        day = DAY / SECONDS_IN[timing.unit]
        for times, what in ((service, "ends"), (wait, "leaves the queue")):
            if np.max(times, initial=0.0, where=kept & (times > 0)) >= day:
                late = _by_station(visits, kept, times, lambda own: _whole_days_late(own, day))
                yield f"{what} whole days late, by its date", late
    yield "ends long after its server had gone on to other jobs", _left_open(visits, kept)
    yield (
        "a service time far beyond all the others",
        _by_station(visits, kept, service, _dwarfs_the_rest),
    )
    yield "no readable wait", served & np.isnan(wait) & (timing.wait is not None)
    yield "gave up, with no wait", gave_up & ~(wait >= 0) & bool((wait[gave_up] >= 0).any())


def _by_station(
    visits: Visits, kept: Flags, times: Floats, judge: Callable[[Floats], Flags]
) -> Flags:
    """What is absurd at a desk may be usual in a ward."""
    rows, found = np.flatnonzero(kept & (times >= 0)), np.zeros(len(kept), dtype=bool)
    groups = [rows]
    if visits.station.any():
        stations = visits.station[rows].astype(np.int16)
        order = np.argsort(stations, kind="stable")
        groups = np.split(rows[order], np.cumsum(np.bincount(stations)))
    for own in (own for own in groups if len(own) >= FEWEST_TO_JUDGE):
        found[own] = judge(times[own])
    return found


def _whole_days_late(times: Floats, day: float) -> Flags:
    """A few times that are ordinary ones plus a day or more, with nothing in between."""
    is_long = times > day / 4
    usual, rest = times[~is_long], times[is_long] % day
    if not 0 < len(rest) < 0.1 * len(times) or not usual.any():
        return np.zeros(len(times), dtype=bool)
    is_late = (times[is_long] >= day) & (rest <= 1.5 * usual.max())
    is_long[is_long] = is_late & (is_late.mean() > 0.8) & (usual.max() < day / 6)
    return is_long


def _dwarfs_the_rest(service: Floats) -> Flags:
    """It counts only where it alone would move the mean by a tenth."""
    is_weighty = service > 0.1 * service.sum()
    if not is_weighty.any() or len(known := service[service > 0]) < 100:
        return np.zeros(len(service), dtype=bool)
    return np.asarray(is_weighty & (service > 30 * np.percentile(known, 99, method="lower")))


def _left_open(visits: Visits, kept: Flags) -> Flags:
    """Where servers do one job at a time, the longest had ended if others began inside them."""
    found = np.zeros(len(kept), dtype=bool)
    rows = np.flatnonzero(
        kept & (visits.server != BLANK) & (visits.service > 0) & ~np.isnan(visits.start)
    )
    if len(rows) < 100:
        return found
    start, service = visits.start[rows], visits.service[rows]
    some = np.arange(len(rows))[:: max(len(rows) // 5000, 1)]
    suspects = np.flatnonzero(service > 3 * np.percentile(service[some], 95))
    if not suspects.size:
        return found
    places = visits.server[rows] * 2 * (np.ptp(start) + service.max()) + (start - start.min())
    ordered = np.sort(places)

    def meanwhile(own: np.ndarray) -> np.ndarray:
        inside = np.searchsorted(ordered, places[own] + 0.9 * service[own])
        return np.asarray(inside - np.searchsorted(ordered, places[own], "right"))

    if np.mean(meanwhile(np.setdiff1d(some, suspects)) > 0) < 0.02:
        is_open = meanwhile(suspects) >= JOBS_MEANWHILE
        longest = np.max(service[suspects[~is_open]], initial=0.0)
        found[rows[suspects]] = is_open & (service[suspects] > longest)
    return found
