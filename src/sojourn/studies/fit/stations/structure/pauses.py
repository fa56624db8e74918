"""Time in which a job waits although a server is not serving: ringing, pauses and time off duty."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from sojourn.formats.logs.labels import BLANK, Codes
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.table import Flags
from sojourn.studies.fit.stations.patience import rounding_of
from sojourn.studies.fit.stations.spans import Spans
from sojourn.studies.fit.stations.structure.jobs import QueuedJobs

IDLE_CYCLES = 20  # of a job and a usual gap, with no job, after which a server is off duty
FEWEST = 20  # ring times or pauses, for them to be fitted
SHORTEST_PAUSE = 0.01  # the least mean that counts, in mean service times
LONG_RINGS = 0.01  # the share of rings that may be mistaken for queueing


def logged_ring_times(jobs: QueuedJobs) -> Floats | None:
    """Those that a column gives."""
    times = jobs.ring[jobs.served & ~np.isnan(jobs.ring)]
    return times if times.any() else None


def ring_times(jobs: QueuedJobs) -> Floats | None:
    """The waits of those who found the station at its emptiest, if even they mostly waited."""
    known = jobs.served & jobs.counts
    if not (jobs.wait[known] > 0).any():
        return None
    ends = np.sort(np.where(np.isnan(jobs.end), jobs.joined, jobs.end))
    found = np.searchsorted(jobs.joined, jobs.joined, "right") - np.searchsorted(
        ends, jobs.joined, "right"
    )
    found -= jobs.end > jobs.joined  # itself
    crowding = np.where(known & (jobs.peak > found), found / np.maximum(jobs.peak, 1), np.inf)
    limit = max(np.sort(crowding)[int(known.sum()) // 10], 0.4)
    waits = jobs.wait[crowding <= min(limit, 1)]
    if len(waits) < FEWEST / 4:
        return None
    # A coarse clock shows most short rings as no wait at all.
    is_usual = np.mean(waits > 0) > (0.1 if 2 * rounding_of(jobs.wait) > waits.mean() else 0.5)
    return waits if is_usual or 2 * waits.mean() > jobs.wait[known].mean() else None


def longest_ring(ring: Floats | None, jobs: QueuedJobs) -> float:
    """A wait that is longer is a sign of busy servers."""
    if ring is None:
        return 0.0
    limit, waits = float(np.quantile(ring, 1 - LONG_RINGS)), jobs.wait[jobs.counts]
    by_chance = LONG_RINGS + 3 * np.sqrt(LONG_RINGS / len(ring))
    return limit if np.mean(waits > limit) > by_chance else float(waits.max(initial=limit))


@dataclass(frozen=True)
class Turns:
    """The named servers' jobs, server by server and in order of starting."""

    rows: Codes
    starts: Floats
    ends: Floats  # of the job, or of an earlier one of its server's that ends later
    goes_on: Flags  # whether the next row is the same server's

    @classmethod
    def of(cls, jobs: QueuedJobs, members: Codes | None = None) -> Turns:
        """Those of some servers, or of all."""
        is_theirs = jobs.server != BLANK if members is None else np.isin(jobs.server, members)
        rows = np.flatnonzero(jobs.is_timed & is_theirs)
        rows = rows[np.lexsort((jobs.end[rows], jobs.left[rows], jobs.server[rows]))]
        goes_on = np.diff(jobs.server[rows], append=BLANK) == 0
        by_server = np.split(jobs.end[rows], np.flatnonzero(~goes_on) + 1)
        ends = np.concatenate([np.maximum.accumulate(own) for own in by_server])
        return cls(rows, jobs.left[rows], ends, goes_on)

    @property
    def gaps(self) -> Floats:
        """From each job to its server's next. It is infinite after the last."""
        return np.where(self.goes_on, np.roll(self.starts, -1) - self.ends, np.inf)

    def at_once(self, jobs: QueuedJobs) -> int:
        """How many jobs a server holds at once, at most. An odd overlap is a slip of the log's."""
        slack = 0.1 * jobs.mean_service
        if not self.rows.size or np.mean(self.gaps < -slack) < 0.1:
            return 1
        apart = jobs.server[self.rows] * 2 * (np.ptp(self.ends) + np.ptp(self.starts) + slack)
        held = Spans.of(self.starts + apart, jobs.end[self.rows] + apart - jobs.tick)
        return int(np.percentile(held.open_at(held.starts), 99, method="lower"))


@dataclass(frozen=True)
class Duty:
    """When some named servers were on duty, and what the log shows of their pauses between jobs."""

    spells: Spans
    pauses: Floats  # those that were seen whole, because the next job was waiting
    # The times since a job ended at which the next was waiting, and the server had not taken it.
    overdue: tuple[Floats, Floats]
    overlap: float  # the total by which rounding put those jobs' starts before the ends

    @classmethod
    def of(
        cls, jobs: QueuedJobs, turns: Turns, ringing: float, queue: Spans, away: float, idle: float
    ) -> Duty:
        """One who lets jobs wait after `away`, or has none for long, is off duty.

        `idle` is the most that counts as long.
        """
        gaps = turns.gaps.clip(0)
        nexts = turns.ends + np.where(turns.goes_on, gaps, 0.0)
        was_awaited = np.roll(jobs.wait[turns.rows], -1) > ringing + jobs.tick
        # Had the server been ready while a job waited, it would have taken that job.
        stays = queue.last_covered(nexts - jobs.tick) - turns.ends <= away
        usual = np.median(gaps[turns.goes_on]) if turns.goes_on.any() else 0.0
        stays &= gaps <= max(min(IDLE_CYCLES * (jobs.mean_service + usual), idle), away)
        pauses = gaps[stays & was_awaited]
        if np.sum(stays & (np.roll(jobs.joined[turns.rows], -1) < turns.ends)) < 0.1 * len(pauses):
            pauses = pauses[:0]  # the jobs came later, so it was they that were held up
        ends = turns.ends + (np.median(pauses) if pauses.size else 0.0)
        spells = Spans.of(turns.starts[np.roll(~stays, 1)], ends[~stays] - jobs.tick)
        freed = turns.ends[stays]
        rows, since, until = queue.within(freed - 2 * jobs.tick, nexts[stays] - jobs.tick)
        overlap = _overlap(turns.gaps[stays & was_awaited], jobs)
        return cls(spells, pauses, (since - freed[rows], until - freed[rows]), overlap)


def pause_times(duties: list[Duty], jobs: QueuedJobs) -> Floats | None:
    """A sample of pauses, by Kaplan and Meier's estimate.

    The end of a pause shows only if a job is waiting then, so each length is weighted by how
    often it could have shown.
    """
    whole = np.concatenate([duty.pauses for duty in duties])
    if len(whole) < FEWEST or _if_notable(2 * whole, jobs) is None:
        return None
    overdue = Spans.of(
        *(np.concatenate(each) for each in zip(*(own.overdue for own in duties), strict=True))
    )
    ticks, ended = np.unique(np.round(whole / jobs.tick), return_counts=True)
    # Under a coarse clock, half of the queues that emptied in the same step did so first.
    earlier, now = (ticks - 1.5) * jobs.tick, ticks * jobs.tick
    before = overdue.open_at(earlier)
    emptied = np.searchsorted(overdue.ends, now) - np.searchsorted(overdue.ends, earlier)
    at_risk = np.maximum(before - (emptied - ended).clip(0) / 2, ended)
    gone = 1 - np.cumprod(1 - ended / at_risk)
    picks = np.searchsorted(gone, (np.arange(len(whole)) + 0.5) / len(whole) * gone[-1])
    real = 1 - sum(duty.overlap for duty in duties) / whole.sum()
    return _if_notable(np.sort(whole)[np.cumsum(ended) - 1][picks] * real, jobs)


def unnamed_pause_times(jobs: QueuedJobs, ringing: float) -> Floats | None:
    """With c servers all in use, the nth job to start follows the (n - c)th to end."""
    rows = np.flatnonzero(jobs.is_timed)
    rows = rows[np.argsort(jobs.left[rows], kind="stable")]
    freed = np.arange(len(rows)) - jobs.peak[rows].astype(np.intp)
    ends = np.sort(jobs.end[rows])[freed.clip(0)]
    was_awaited = (freed >= 0) & (jobs.joined[rows] + ringing < ends)
    gaps = (jobs.left[rows] - ends)[was_awaited]
    if len(gaps) < FEWEST or np.mean(gaps > jobs.tick) < 0.1:
        return None
    longest = 20 * np.median(gaps[gaps > jobs.tick])  # the rest are breaks and nights
    pauses = gaps[gaps < longest].clip(0)
    return _if_notable(pauses * (1 - _overlap(gaps, jobs) / pauses.sum()), jobs)


def _overlap(gaps: Floats, jobs: QueuedJobs) -> float:
    """Rounding makes as much gap as it makes overlap, so this much of the gaps is no pause."""
    return -float(gaps[(gaps < 0) & (gaps > -2.5 * jobs.step)].sum())


def logged_pause_times(jobs: QueuedJobs) -> Floats | None:
    """What the log's own columns say a server spends on a job besides its service."""
    times = np.nansum([jobs.ring, jobs.wrap], axis=0)[jobs.served]
    return times if times.any() else None


def _if_notable(pauses: Floats, jobs: QueuedJobs) -> Floats | None:
    return pauses.round(7) if pauses.mean() > SHORTEST_PAUSE * jobs.mean_service else None
