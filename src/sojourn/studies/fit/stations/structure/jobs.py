"""The jobs that joined one station's queue, as the search for its structure reads them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sojourn.formats.logs.labels import BLANK, Codes
from sojourn.formats.logs.visits import Visits
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.table import Flags
from sojourn.studies.fit.demand.periods import Grid
from sojourn.studies.fit.stations.patience import rounding_of
from sojourn.studies.fit.stations.spans import Spans

FEWEST_BLOCKS = 6  # in a sample. Days that are too large for that are cut up
TICKS_IN_A_SERVICE = 10_000


@dataclass(frozen=True)
class QueuedJobs:
    """In the order in which they joined. NaN stands for a time that is not known."""

    joined: Floats
    wait: Floats
    service: Floats  # NaN for a job that gave up
    served: Flags
    job_class: Codes  # 0 for all, in a log with no classes
    server: Codes
    priority: Floats
    ring: Floats  # as a column gives it
    wrap: Floats
    counts: Flags  # False if its wait is not known, or it is in a sample only for holding up others
    grid: Grid
    tick: float  # times are whole numbers of it in a replay, so that what tied in the log ties
    mean_service: float
    step: float  # of the log's clock

    @classmethod
    def of(cls, visits: Visits, grid: Grid, resolution: float) -> QueuedJobs:
        """Those that were served, or gave up after a wait. Some must have a service time."""
        visits = visits.where(visits.served | (visits.abandoned & (visits.wait > 0)))
        visits = _with_likely_ends(_by_the_clock(visits))
        joined = visits.start - visits.wait
        joined = np.where(np.isnan(joined), visits.queued, joined)
        wait = np.where(np.isnan(visits.wait), visits.start - joined, visits.wait)
        mean = float(np.nanmean(visits.service))
        tick = mean / TICKS_IN_A_SERVICE
        if resolution > tick:
            tick = resolution / np.ceil(resolution / tick)
        priority, ring, wrap = (
            np.full(len(visits), np.nan) if column is None else column
            for column in (visits.priority, visits.ring, visits.wrap)
        )
        jobs = cls(
            *(joined, wait, visits.service, visits.served, visits.job_class.clip(0)),
            *(visits.server, priority, ring, wrap, ~np.isnan(visits.wait)),
            *(grid, tick, mean, resolution),
        )
        # Of those that a coarse clock shows joining together, the first to start came first.
        return jobs.where(np.lexsort((wait, np.round(joined / tick))))

    def __len__(self) -> int:
        return len(self.joined)

    def where(self, rows: Flags | Codes) -> QueuedJobs:
        """The jobs that these flags or indices pick."""
        arrays = {name: getattr(self, name)[rows] for name in _ARRAYS}
        return replace(self, **arrays)

    @cached_property
    def left(self) -> Floats:
        """When each left the queue, to start or to give up."""
        return self.joined + self.wait

    @cached_property
    def end(self) -> Floats:
        """When each left the station."""
        return np.where(self.served, self.left + self.service, self.left)

    @cached_property
    def is_timed(self) -> Flags:
        """Which were served from a known start to a known end."""
        return np.asarray(self.served & ~np.isnan(self.end))

    @cached_property
    def blur(self) -> float:
        """Two starts that are no further apart may have come in either order."""
        return 2 * self.tick + min(self.step, rounding_of(self.wait))

    @cached_property
    def has_names(self) -> bool:
        """Whether the log says who served most of them."""
        return bool(2 * np.sum(self.server[self.served] != BLANK) > np.sum(self.served))

    @cached_property
    def busy(self) -> Spans:
        """The services. Each is a tick short, so that it is over when the next one starts."""
        return Spans.of(self.left[self.is_timed], self.end[self.is_timed] - self.tick)

    def waiting(self, beyond: float = 0.0, rows: Flags | None = None) -> Spans:
        """The waits, or those of some rows, without the first part of each."""
        joined = self.joined if rows is None else np.where(rows, self.joined, np.nan)
        return Spans.of(joined + beyond, self.left - self.tick)

    @cached_property
    def peak(self) -> Floats:
        """For each job, the most that were in service at once in the interval of its own day."""
        starts = self.busy.starts
        cells = self._cell(np.append(self.joined, starts))
        cells = np.unique(cells, return_inverse=True)[1]
        most = np.zeros(cells.max() + 1)
        np.maximum.at(most, cells[len(self) :], self.busy.open_at(starts))
        return most[cells[: len(self)]]

    def _cell(self, times: Floats) -> NDArray[np.int64]:
        return ((times - self.grid.origin) // self.grid.period.every).astype(np.int64)

    def untied(self, resolution: float) -> QueuedJobs:
        """With those that a coarse clock shows joining together spread over its step."""
        is_tied = np.diff(self.joined, prepend=-np.inf) == 0
        is_tied |= np.roll(is_tied, -1)
        joined = self.joined + is_tied * np.random.default_rng(0).uniform(0, resolution, len(self))
        return replace(self, joined=joined).where(np.argsort(joined, kind="stable"))

    def sample(self, most: int) -> QueuedJobs:
        """About so many at most: whole days, or else whole stretches, spread over the log."""
        if len(self) <= most:
            return self
        firsts = np.arange(0, len(self), most // FEWEST_BLOCKS)
        if self.grid.day is not None:
            days = np.flatnonzero(np.diff(self.joined // self.grid.day, prepend=-np.inf))
            firsts = days if len(days) > len(firsts) else firsts
        lasts = np.append(firsts[1:], len(self))
        # Steps of the golden ratio spread evenly, and keep in time with no week.
        order = np.argsort(np.arange(len(firsts)) * (5**0.5 - 1) / 2 % 1)
        chosen = order[: max(np.searchsorted(np.cumsum((lasts - firsts)[order]), most, "right"), 1)]
        counts = np.repeat(np.isin(np.arange(len(firsts)), chosen), lasts - firsts)
        openings = np.append(np.sort(self.joined[firsts[chosen]]), np.inf)
        opens = openings[np.searchsorted(openings, self.joined)]
        rows = np.flatnonzero(counts | (self.end > opens))
        jobs, counts = self.where(rows), counts[rows]
        # One that is under way when a block opens comes as it starts, or as the block opens.
        joined = np.where(counts, jobs.joined, np.fmin(jobs.left, opens[rows]))
        wait = np.where(counts, jobs.wait, jobs.left - joined)
        jobs = replace(jobs, joined=joined, wait=wait, counts=counts & jobs.counts)
        return jobs.where(np.argsort(np.round(joined / self.tick), kind="stable"))


def _by_the_clock(visits: Visits) -> Visits:
    """Lengths that were rounded by themselves lose the ties between ends and starts."""

    def on_clock(given: Floats, span: Floats) -> Floats:
        span = span.round(9)
        return np.where((np.abs(span - given) < 1.5 * rounding_of(span)) & (span >= 0), span, given)

    left = np.where(visits.served, visits.start, visits.end)
    wait = on_clock(visits.wait, left - visits.queued)
    return replace(visits, wait=wait, service=on_clock(visits.service, visits.end - visits.start))


def _with_likely_ends(visits: Visits) -> Visits:
    """A named server's job that lacks an end would otherwise pass for a pause, or for a break."""
    is_named = visits.served & (visits.server != BLANK)
    lacking = is_named & np.isnan(visits.start) & ~np.isnan(visits.busy_from)
    known = visits.service[visits.service >= 0]
    if not (lacking.any() and known.size):
        return visits
    ring = 0.0 if visits.ring is None else visits.ring
    start = np.where(lacking, visits.busy_from + ring, visits.start)
    wait = np.where(lacking, (start - visits.queued).clip(0), visits.wait)
    rows = np.flatnonzero(is_named & ~np.isnan(start))
    rows = rows[np.lexsort((np.nan_to_num(visits.service[rows], nan=np.inf), start[rows]))]
    rows = rows[np.argsort(visits.server[rows], kind="stable")]
    places = np.flatnonzero(lacking[rows])
    own, nexts = rows[places], rows.take(places + 1, mode="wrap")
    has_next = (visits.server[nexts] == visits.server[own]) & (places + 1 < len(rows))
    room = np.where(has_next, start[nexts] - start[own], np.inf)
    # Where the next job was waiting, this one ended a usual pause before it.
    gaps = start[rows[1:]] - visits.end[rows[:-1]]
    gaps = gaps[(visits.queued[rows[1:]] < visits.end[rows[:-1]]) & (gaps >= 0)]
    room = (room - (np.median(gaps) if gaps.size else 0.0)).clip(0)
    drawn = np.minimum(np.random.default_rng(0).choice(known, len(own)), room)
    is_followed = (wait[nexts] > 0) & (room <= known.max())
    service = visits.service.copy()
    service[own] = np.where(is_followed, room, drawn)
    return replace(visits, start=start, wait=wait, service=service)


_ARRAYS = (
    "joined",
    "wait",
    "service",
    "served",
    "job_class",
    "server",
    "priority",
    "ring",
    "wrap",
    "counts",
)
