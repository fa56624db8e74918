"""How many servers a log suggests. It shows that only while jobs wait: else some may be idle."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from sojourn.formats.logs.labels import BLANK
from sojourn.formats.logs.visits import Visits
from sojourn.io.tables.numbers import Floats
from sojourn.studies.fit.demand.periods import Grid
from sojourn.studies.fit.stations.spans import Spans
from sojourn.studies.fit.stations.structure.candidate import Structure
from sojourn.studies.fit.stations.structure.jobs import QueuedJobs

ASSUMED_UTILIZATION = 0.8
MOSTLY_CLOSED = 0.25
TRICKLE = 0.02  # of the busiest interval's arrivals: too few to leave a queue
FEWEST_DAYS = 4  # to tell how staffing differs between them


@dataclass(frozen=True)
class Attendance:
    """Counts `spans` while there is a `queue`. Each stands for `weight` servers."""

    jobs: QueuedJobs
    spans: Spans
    queue: Spans
    weight: float = 1.0
    is_everyone: bool = True  # or one crew of several, so that jobs may start without it

    def cells(self) -> tuple[Floats, Floats]:
        """For each interval of each day, the servers' time while jobs waited, and that time."""
        edges = self.jobs.grid.edges
        return (
            self.weight * np.diff(self.spans.during(self.queue, edges)).clip(0),
            np.diff(self.queue.covered_by(edges)).clip(0),
        )

    def constants(self) -> list[float]:
        """The usual number while jobs waited, and the most at any time."""
        most = float(self.spans.open_at(self.spans.starts).max(initial=1))
        worked, waited = self.cells()
        # A queue that stands while nobody is there says that it was closed, and no more.
        waited = np.where(worked > MOSTLY_CLOSED * waited, waited, 0.0)
        usual = max(round(worked.sum() / waited.sum()), 1.0) if waited.any() else most
        if most > usual + 1 and waited.sum() > self.jobs.mean_service * len(self.jobs) / usual / 4:
            return [float(usual)]  # the queue stood for much of the working time
        return list(dict.fromkeys([most, float(usual)]))

    def timetable(self, by_day: Floats | None = None) -> Floats:
        """The usual number while jobs waited in each interval, or else the most that were seen."""
        jobs, grid = self.jobs, self.jobs.grid
        worked, waited = self.cells()
        if by_day is not None:
            waited = waited * by_day[:, None]
        worked, waited = (grid.pooled(_by_interval(each, grid)) for each in (worked, waited))
        is_seen = waited > 10 * jobs.tick
        arrivals = grid.pooled(grid.count(jobs.joined))
        starts = grid.pooled(grid.count(self._inside(jobs.busy.starts)))
        starts *= self.is_everyone
        seen = np.maximum(np.round(worked / np.where(is_seen, waited, 1)), starts > arrivals / 2)
        most = self._most(self.spans)
        if is_seen.any() and self.is_everyone:
            # Where everyone who was seen was busy, more may have been there, as before and after.
            known = np.flatnonzero(is_seen)
            after = np.searchsorted(known, np.arange(grid.size))
            around = np.minimum(seen[known[after % len(known)]], seen[known[after - 1]])
            most = np.where(
                (most > 0) & (most <= self._most(jobs.busy)), np.fmax(most, around), most
            )
        servers = np.where(is_seen, seen, most)
        # A little overtime doesn't open an interval in which most arrivals found nobody.
        present = grid.pooled(grid.totals(self.spans.summed_by(grid.edges)))
        is_deserted = present < MOSTLY_CLOSED * grid.pooled(grid.exposure)
        servers[is_deserted & (starts <= MOSTLY_CLOSED * arrivals)] = 0
        servers = until_empty(servers, arrivals, grid)
        if grid.day and self.is_everyone:
            # Those who finish their jobs, and take no more from the queue, have gone off duty.
            took_none = (starts == 0) & (2 * waited > grid.pooled(grid.exposure))
            while (is_over := took_none & (servers > 0) & (np.roll(servers, -1) == 0)).any():
                servers[is_over] = 0
        return servers

    def has_shifts(self) -> bool:
        """Whether names that take turns, even when some are idle, are often fewer than at most."""
        is_open = self.jobs.grid.count(self.jobs.joined) > 0
        most, busy = self._most(self.spans)[is_open], self._most(self.jobs.busy)[is_open]
        is_short = (most < 0.8 * most.max()) & (most > busy)
        return bool(self.jobs.grid.period.clock and is_short.mean() > 0.25)

    def _inside(self, times: Floats) -> Floats:
        return np.compress(times <= self.jobs.grid.edges[-1, -1], times)

    def _most(self, spans: Spans) -> Floats:
        grid, starts = self.jobs.grid, self._inside(self.jobs.busy.starts)
        most = np.zeros(grid.size)
        np.maximum.at(most, grid.interval_of(starts), spans.open_at(starts))
        kinds = np.array(grid.period.week or [0])
        days = most.reshape(len(kinds), -1)
        return np.concatenate([days[kinds == kind].max(axis=0) for kind in kinds])

    def by_day(self, counts: Floats) -> Floats:
        """Each day's servers as a multiple of these. A day with no queue had at least as many."""
        grid, (worked, waited) = self.jobs.grid, self.cells()
        usual = np.broadcast_to(counts, grid.size).reshape(-1, worked.shape[1])[grid.weekdays]
        expected = (waited * usual).sum(axis=1)
        most = np.ones(len(expected))
        starts = self.jobs.busy.starts
        there = np.broadcast_to(counts, grid.size)[grid.interval_of(starts)]
        rows = grid.row_of(starts)
        inside = (rows >= 0) & (there > 0)
        np.maximum.at(most, rows[inside], self.jobs.busy.open_at(starts[inside]) / there[inside])
        seen = (worked * (usual > 0)).sum(axis=1) / np.where(expected > 0, expected, 1)
        return np.where((expected > 0) & (seen > 0), seen, most)


def _by_interval(cells: Floats, grid: Grid) -> Floats:
    return grid.totals(np.cumsum(np.pad(cells, ((0, 0), (1, 0))), axis=1))


def daily_proposals(usual: Structure, attendance: Attendance) -> Iterator[Structure]:
    """The same station, with servers that follow each day's volume, or that vary by themselves."""
    grid, counts = attendance.jobs.grid, usual.crews[0].counts
    volumes = np.bincount(grid.row_of(attendance.jobs.joined) + 1, minlength=len(grid.edges) + 1)[
        1:
    ]
    is_open = volumes > 0
    if len(usual.crews) > 1 or counts.max() == math.inf or is_open.sum() < FEWEST_DAYS:
        return
    by_day = attendance.by_day(counts)
    by_day /= np.sort(by_day[is_open])[is_open.sum() // 2]

    def counted(factors: Floats) -> Floats:
        if len(usual.crews[0].counts) > 1:
            return attendance.timetable(factors)
        worked, waited = attendance.cells()
        return np.array([max(round(worked.sum() / (waited.sum(axis=1) @ factors or 1)), 1)], float)

    counts = counted(by_day)
    by_day = attendance.by_day(counts)
    if np.ptp(np.round(by_day[is_open] * counts.max())) == 0:
        return
    if grid.period.busyness is not None:
        factors = np.maximum(grid.period.busyness.factors, 1e-3)
        x, y = np.log(factors[is_open]), np.log(by_day[is_open])
        if np.ptp(x) and np.corrcoef(x, y)[0, 1] > min(2.5 / math.sqrt(len(x)), 0.9):
            power = round(float(np.polyfit(x, y, 1)[0]), 2)
            by_day = factors**power
            yield replace(usual.with_counts(counted(by_day)), by_day=by_day, follows=power)
            return  # drawn by themselves, the servers would often be few on a busy day
    # Whole servers at the peak, so that the model lists a few levels.
    by_day = np.maximum(np.round(by_day * counts.max()), 1) / counts.max()
    yield replace(usual.with_counts(counts), by_day=by_day)


def assumed(visits: Visits, grid: Grid) -> float:
    """Enough to leave some slack in the busiest interval."""
    busiest = np.max(grid.count(visits.arrival) / np.maximum(grid.exposure, grid.period.every / 2))
    return float(max(math.ceil(busiest * np.nanmean(visits.service) / ASSUMED_UTILIZATION), 1))


def named_by_interval(visits: Visits, grid: Grid) -> Floats:
    """With no starts: how many different servers took an interval's jobs, on a usual day."""
    named = visits.where(visits.server != BLANK)
    cells = np.floor((named.arrival - grid.origin) / grid.period.every).astype(np.int64)
    width = int(named.server.max()) + 1
    cells, counts = np.unique(np.unique(cells * width + named.server) // width, return_counts=True)
    middles = grid.origin + (cells + 0.5) * grid.period.every
    arrivals = grid.count(visits.arrival)
    servers = np.maximum(
        (grid.count(middles, counts.astype(np.float64)) / grid.count(middles).clip(1)).round(),
        arrivals > 0,
    )
    if np.ptp(servers[arrivals > 0]) == 0:
        return np.array([servers.max()])
    return until_empty(servers, arrivals, grid)


def until_empty(servers: Floats, arrivals: Floats, grid: Grid) -> Floats:
    """Those on duty at closing stay for one more interval, or the last would wait all night."""
    open_for = np.where(arrivals > TRICKLE * arrivals.max(), servers, 0.0)
    before = np.roll(open_for, 1) if grid.day else np.append(0.0, open_for[:-1])
    servers = np.where(arrivals == 0, np.maximum(servers, before), servers)
    if grid.day is None or not servers.any():
        servers[-1] = max(servers[-1], 1.0)  # the last number holds for good
    return servers
