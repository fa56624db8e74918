"""Which of a team's people were there, from one job to the next.

A log shows an absence only through the others' work. Someone who goes straight from one job to
the next had a queue, so a colleague who sat idle just then was not there.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sojourn.formats.logs.labels import Codes
from sojourn.formats.logs.log import Log
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.table import Flags
from sojourn.studies.fit.process.staffing.hours import (
    NO_CHANCE,
    PER_DAY,
    PER_HOUR,
    Hours,
    SlotTable,
    runs,
)
from sojourn.studies.fit.process.staffing.teams import Team

FEWEST = 10
SAMPLE = 20_000
FINEST = 0.001  # of the mean service: a rounding that may show in no clock, as in 2.333 minutes
LONGEST_CHANGEOVER = 0.5  # of the mean service
MISSED_TURNS = 15
HELPER = 0.1  # of a usual colleague's jobs
REST = 0.25  # of a day


class Stretches(NamedTuple):
    """Stretches of time. Starts and ends are each in order."""

    starts: Floats
    ends: Floats

    def open_at(self, times: Floats) -> Codes:
        """How many of them cover each of these times."""
        begun = np.searchsorted(self.starts, times, "right")
        return np.asarray(begun - np.searchsorted(self.ends, times, "right"))

    def merged(self) -> Stretches:
        """The time that at least one covers."""
        breaks = np.flatnonzero(self.starts[1:] > self.ends[:-1])
        if not self.starts.size:
            return self
        return Stretches(self.starts[np.append(0, breaks + 1)], self.ends[np.append(breaks, -1)])


@dataclass(frozen=True)
class TeamJobs:
    """A team's jobs, in order of start. With no names, it is one person with many jobs at once."""

    start: Floats
    end: Floats
    person: Codes
    in_hand: Floats  # how many jobs that person then had, with this one
    straight_on: Flags  # whether they came to it straight from another case, from a queue
    changeover: float  # the mean pause before a job that was waiting
    grace: float  # the longest
    blur: float  # by which a start may miss the end that it followed, as each column is rounded
    tick: float  # too short to tell two moments apart
    # When each person was busy. Their time lines are laid end to end, `lap` apart, so that one
    # search serves them all.
    spells: Stretches
    lap: float


def turns_of(team: Team, log: Log, ready: Floats) -> TeamJobs:
    """`ready` is when each of the log's visits began to wait."""
    visits = log.visits
    start, end, case = visits.start[team.rows], visits.end[team.rows], visits.case[team.rows]
    mean = float(np.nanmean(visits.service[team.rows]))
    person = np.searchsorted(team.people, visits.server[team.rows]) * bool(team.people)
    lap = 2 * float(end.max() - start[0])
    shift, tick = person * lap - start[0], max(1e-6 * mean, 1e-14 * lap * (len(team.people) + 1))
    blur = _blur(start + shift, end + shift, max(log.resolution, FINEST * mean), tick)
    order, by_end = np.argsort(person, kind="stable"), np.argsort(end + shift, kind="stable")
    jobs = Stretches((start + shift)[order], (end + shift)[by_end])
    in_hand, last = np.empty(len(start)), np.empty(len(start), dtype=np.intp)
    in_hand[order] = jobs.open_at(jobs.starts + tick).clip(1)
    if blur:  # a job that ends just after the next one starts was over
        ended = np.searchsorted(jobs.ends, jobs.starts + blur + tick)
        in_hand[order] = (np.searchsorted(jobs.starts, jobs.starts + tick) - ended).clip(1)
    last[order] = by_end[(np.searchsorted(jobs.ends, jobs.starts + blur + tick) - 1).clip(0)]
    follows = (person[last] == person) & (end[last] < start + blur + tick) & (case[last] != case)
    idle = np.where(follows, start - end[last], np.inf)
    was_waiting = follows & (ready[team.rows] < end[last] - mean)
    changeover, grace = _changeover(idle[was_waiting], mean / float(in_hand.mean()))
    straight_on = idle <= max(grace, blur) + tick
    # On a coarse clock, some starts meet an end by chance.
    chance = np.mean(~straight_on & (idle <= 2 * max(grace, blur) + _step(start) + tick))
    straight_on &= straight_on.sum() >= FEWEST and straight_on.mean() > 2 * chance
    pauses = changeover, grace, blur
    return TeamJobs(start, end, person, in_hand, straight_on, *pauses, tick, jobs.merged(), lap)


def _blur(starts: Floats, ends: Floats, step: float, tick: float) -> float:
    """Up to two steps of the clock, if more ends lie just after a start than chance explains."""
    starts, ends = starts[:SAMPLE], np.sort(ends[:SAMPLE] - tick)
    reaches = starts + step * np.arange(5)[:, None]
    near, far = np.diff(np.searchsorted(ends, reaches[::2]).sum(axis=1))
    if near < 2 * far + FEWEST:
        return 0.0
    next_ends = ends.take(np.searchsorted(ends, starts), mode="clip") - starts
    return float(np.percentile(next_ends[(next_ends > 0) & (next_ends < 2 * step)], 80)) + tick


def _step(times: Floats) -> float:
    steps = np.diff(times[:5000]).round(9)
    return float(steps[steps > 0].min()) if (steps > 0).any() else 0.0


def _changeover(idle: Floats, mean: float) -> tuple[float, float]:
    """The mean and the longest pause before a job that was waiting, if most are that short."""
    longest = min(10 * float(np.median(idle)), LONGEST_CHANGEOVER * mean) if idle.size else 0.0
    if (
        len(idle) < 2 * FEWEST
        or longest <= 0
        or np.mean(idle <= longest) < 0.7
        or np.mean(idle <= 0) > 0.25
    ):
        return 0.0, 0.0
    # The longer ones are partly the delays of jobs that only seemed to be waiting.
    return min(float(idle[idle <= longest].mean()), float(np.median(idle) / np.log(2))), longest


def absences(turns: TeamJobs, hours: Hours) -> tuple[Stretches, Stretches]:
    """The gaps in people's work in which they were away: whole, and less a pause at either end."""
    start, lap = turns.start, turns.lap
    person = (turns.spells.starts // lap).astype(np.intp)
    begins, ends = (each - person * lap + start[0] for each in turns.spells)
    is_first, is_last = np.diff(person, prepend=-1) != 0, np.diff(person, append=-1) != 0
    since = np.append(np.where(is_first, -np.inf, np.roll(ends, 1)), ends[is_last])
    until = np.append(begins, np.full(is_last.sum(), np.inf))
    shares = np.bincount(turns.person) / len(start)
    share = shares[np.append(person, person[is_last])]
    rest = REST * hours.open.day if _rotate(turns, hours) else np.inf
    pause = min(2 * float(np.median(turns.end - start)), rest)

    def places(times: Floats) -> tuple[Codes, Codes]:
        return np.searchsorted(times, since + turns.tick), np.searchsorted(
            times, until - turns.tick
        )

    queues = np.concatenate([[-np.inf], start[turns.straight_on], [np.inf]])
    (first, after), (first_start, after_start) = places(queues[1:-1]), places(start)
    is_off = (until - since > rest) | (share < HELPER * np.sum(shares**2))
    is_away = is_off | (after > first) | ((after_start - first_start) * share > MISSED_TURNS)
    is_away &= until - since > pause
    leaves = np.where(is_off, since, np.minimum(since + pause, queues[first + 1] - turns.tick))
    returns = np.where(is_off, until, np.maximum(until - pause, queues[after] + 2 * turns.tick))
    is_surely = is_away & (returns > leaves)
    return (
        Stretches(np.sort(since[is_away]), np.sort(until[is_away])),
        Stretches(np.sort(leaves[is_surely]), np.sort(returns[is_surely])),
    )


def _rotate(turns: TeamJobs, hours: Hours) -> bool:
    """Whether people change shifts from week to week.

    Whoever is at work now is then likely to be so a day later, but not half a day later, even
    allowing for the hours that they work over the whole log.
    """
    start, day = turns.start, hours.open.day
    if np.ptp(start) < 7 * day or (hours.kinds < 0).all():
        return False
    some = slice(None, None, len(start) // 5000 + 1)
    moments, shift = start[some], turns.person[some] * turns.lap - start[0]

    def at_work(days: float) -> float:
        later = moments + days * day
        busy = turns.spells.open_at((later + shift)[(later > start[0]) & (later < start[-1])])
        return float(busy.mean()) if busy.size else 0.0

    lags = [*range(-10, -2), *range(3, 11)]
    off, on = (np.mean([at_work(lag + part) for lag in lags]) for part in (0.5, 0.0))
    return bool(off * len(moments) > 2 * FEWEST and at_work(0.5) * on < 0.5 * at_work(1) * off)


def ever_at_work(rota: SlotTable, start: Floats, person: Codes) -> Floats:
    """For each start, how many people ever work at that hour of the day."""
    hour = rota.slot_of(start) % PER_DAY // PER_HOUR
    counts = np.bincount(person * 24 + hour, minlength=24 * (person.max() + 1)).reshape(-1, 24)
    at_work, shares = np.full(24, len(counts)), counts.sum(axis=0) / len(start)
    for own in counts[(counts == 0)[:, shares > 0].any(axis=1)]:
        for run in runs(own == 0):
            at_work[run] -= own.sum() * shares[run].sum() >= NO_CHANCE * (1 - shares[run].sum())
    return np.asarray(at_work[hour], dtype=float)
