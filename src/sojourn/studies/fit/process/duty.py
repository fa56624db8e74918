"""How many of a team were on duty, and when one of them was free to take a job.

A log shows an absence only through the others' work. Someone who goes straight from one job to
the next had a queue, so a colleague who sat idle just then was not there.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sojourn.formats.logs.labels import Codes
from sojourn.formats.logs.visits import Visits
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.table import Flags
from sojourn.studies.fit.process.hours import NO_CHANCE, PER_DAY, PER_HOUR, Hours, Rota, runs
from sojourn.studies.fit.process.teams import Team

FEWEST = 10
SEVERAL_AT_ONCE = 1.05
LONGEST_CHANGEOVER = 0.5  # of the mean service
MISSED_TURNS = 15
HELPER = 0.1  # of a usual colleague's jobs
REST = 0.25  # of a day
MOST_LEVELS = 4  # in a day
FULL = 0.95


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
class Duty:
    """A team's capacity. One with no names and no queue is unlimited while it is open."""

    people: Rota
    is_limited: bool
    is_lent: bool  # whether it has no names, and queues at no steady number of jobs
    at_once: float
    changeover: float
    pauses: bool
    free: Stretches

    @property
    def units(self) -> Rota:
        """How many jobs it can have in hand."""
        return replace(self.people, levels=np.round(self.people.levels * self.at_once))


def find_duty(team: Team, visits: Visits, ready: Floats, hours: Hours, work: float) -> Duty:
    """`work` is the service that the model will give the team, over the whole log."""
    start, end = visits.start[team.rows], visits.end[team.rows]
    mean = float(np.mean(visits.service[team.rows]))
    # With no names the team is one person, who has as many jobs at once as there are servers.
    person = np.searchsorted(team.people, visits.server[team.rows]) * bool(team.people)
    order = np.argsort(person, kind="stable")
    lap = 2 * float(end.max() - start[0])
    # People's time lines are laid end to end, so that one search serves them all.
    shift, tick = person * lap - start[0], max(1e-6 * mean, 1e-14 * lap * (len(team.people) + 1))
    by_end = np.argsort(end + shift, kind="stable")
    jobs = Stretches((start + shift)[order], (end + shift)[by_end])
    in_hand, last = np.empty(len(start)), np.empty(len(start), dtype=np.intp)
    in_hand[order] = jobs.open_at(jobs.starts + tick).clip(1)
    last[order] = by_end[(np.searchsorted(jobs.ends, jobs.starts + tick) - 1).clip(0)]
    idle = np.where(
        (person[last] == person) & (end[last] < start + tick), start - end[last], np.inf
    )
    is_other = visits.case[team.rows][last] != visits.case[team.rows]
    was_waiting = is_other & (ready[team.rows] < end[last] - mean)
    changeover, grace = _changeover(idle[was_waiting], mean / np.mean(in_hand))
    straight_on = is_other & (idle <= grace + tick)
    # On a coarse clock, some starts meet an end by chance.
    chance = np.mean(is_other & (idle > grace + tick) & (idle <= 2 * grace + _step(start) + tick))
    has_queue = straight_on.sum() >= FEWEST and straight_on.mean() > 2 * chance
    straight_on &= has_queue

    spells, busy = jobs.merged(), Stretches(start, np.sort(end))
    if team.people:
        at_once = float(np.sum(end - start) / np.sum(spells.ends - spells.starts))
        rest = REST * hours.open.day if _rotate(spells, hours, start, shift) else np.inf
        away = _absences(spells, lap, start, straight_on, np.bincount(person) / len(person), rest)
        present = len(team.people) - away.open_at(start + tick) * 1.0
        if (hours.kinds >= 0).any():
            present = np.minimum(present, _ever_at_work(hours.open, start, person))
        rows = np.ones(len(start), dtype=bool)
    else:
        at_once, away = 1.0, Stretches(np.empty(0), np.empty(0))
        present = in_hand if has_queue else np.full(len(start), in_hand.max())
        rows = straight_on if has_queue else np.ones(len(start), dtype=bool)
    levels = _levels(hours, start[rows], present[rows])
    if at_once < SEVERAL_AT_ONCE:
        at_once = 1.0
    elif has_queue:
        at_once = max(at_once, float(in_hand[straight_on].mean()))
    else:
        # Nothing shows a limit, so there is room for nearly all that they ever had in hand.
        each = busy.open_at(start + tick) / levels[hours.open.slot_of(start)].round().clip(1)
        at_once = max(at_once, float(np.percentile(each, 99)))
    # Servers that are often outnumbered by their jobs were lent to or by some other step.
    is_lent = not team.people and np.mean(in_hand > levels[hours.open.slot_of(start)] + 0.5) > 0.05
    if is_lent:
        has_queue, levels = False, np.full(len(levels), in_hand.max())
    overtime = np.sum(end - start) - np.sum(hours.open.summed_by(end) - hours.open.summed_by(start))
    needed = (work + changeover * len(start) - overtime * (not hours.pauses)) / at_once
    people = _rounded(
        hours.open, levels, needed, float(visits.arrival[0]), float(np.nanmax(visits.end))
    )
    is_limited = bool(team.people or has_queue)
    duty = Duty(
        people, is_limited, bool(is_lent), at_once, changeover * is_limited, hours.pauses, away
    )
    return replace(duty, free=_free(duty, busy, away, len(team.people), grace, tick))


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


def _rotate(spells: Stretches, hours: Hours, start: Floats, shift: Floats) -> bool:
    """Whether people change shifts from week to week.

    Whoever is at work now is then likely to be so a day later, but not half a day later, even
    allowing for the hours that they work over the whole log.
    """
    day, some = hours.open.day, slice(None, None, len(start) // 5000 + 1)
    if np.ptp(start) < 7 * day or (hours.kinds < 0).all():
        return False
    moments, shift = start[some], shift[some]
    days = np.arange(-10, 11)[np.abs(np.arange(-10, 11)) > 2]

    def at_work(lag: float) -> float:
        is_inside = (moments + lag > start[0]) & (moments + lag < start[-1])
        return (
            float(spells.open_at((moments + shift + lag)[is_inside]).mean())
            if is_inside.any()
            else 0.0
        )

    usual = [np.mean([at_work((whole + part) * day) for whole in days]) for part in (0.5, 0.0)]
    is_telling = usual[0] * len(moments) > 2 * FEWEST and usual[1] > 0
    return bool(is_telling and at_work(day / 2) / usual[0] < 0.5 * at_work(day) / usual[1])


def _absences(
    spells: Stretches, lap: float, start: Floats, straight_on: Flags, shares: Floats, rest: float
) -> Stretches:
    """The gaps in people's work during which others had a queue, or took turn after turn.

    So is any gap longer than `rest`, and any in the work of someone who only helps out.
    """
    person = (spells.starts // lap).astype(np.intp)
    begins, ends = (each - person * lap + start[0] for each in spells)
    is_first = np.diff(person, prepend=-1) != 0
    is_last = np.diff(person, append=-1) != 0
    since = np.append(np.where(is_first, -np.inf, np.roll(ends, 1)), ends[is_last])
    until = np.append(begins, np.full(is_last.sum(), np.inf))
    margin = 1e-9 * lap

    def during(times: Floats) -> Codes:
        return np.searchsorted(times, until - margin) - np.searchsorted(times, since + margin)

    share = shares[np.append(person, person[is_last])]
    is_away = (during(start[straight_on]) > 0) | (during(start) * share > MISSED_TURNS)
    is_away |= (until - since > rest) | (share < HELPER * np.sum(shares**2))
    # A short pause between two jobs is part of a day's work.
    is_away &= until - since > min(2 * np.median(ends - begins) * len(begins) / len(start), rest)
    return Stretches(np.sort(since[is_away]), np.sort(until[is_away]))


def _levels(hours: Hours, times: Floats, present: Floats) -> Floats:
    """The mean number present in each slot, in as few stretches of the day as the log shows."""
    slot = hours.open.slot_of(times)
    kind, hour = hours.kinds[slot // PER_DAY], slot % PER_DAY // PER_HOUR
    levels = np.full((len(hours.kinds), 24), present.mean())
    for own in np.unique(kind[kind >= 0]):
        at, seen = hour[kind == own], present[kind == own]
        # The working day begins after its longest lull, and may run past midnight.
        dawn = max(runs(np.bincount(at, minlength=24) == 0), key=len, default=[-1])[-1] + 1
        at = (at - dawn) % 24
        counts, sums = np.bincount(at, minlength=24), np.bincount(at, seen, 24)
        noise = np.var(seen - (sums / counts.clip(1))[at])
        begins = np.flatnonzero(counts)
        while True:
            sizes, totals = np.add.reduceat(counts, begins), np.add.reduceat(sums, begins)
            steps = np.abs(np.diff(totals / sizes))
            surprise = steps**2 / (1 / sizes[1:] + 1 / sizes[:-1])
            is_real = (steps > 0.5) & (surprise > 16 * noise) & (sizes[1:] >= FEWEST / 2)
            if is_real.all() and len(begins) <= MOST_LEVELS:
                break
            begins = np.delete(begins, np.lexsort((surprise, is_real))[0] + 1)
        stretch = np.searchsorted(begins, range(24), "right") - 1
        levels[hours.kinds == own] = np.roll((totals / sizes)[stretch], dawn)
    return np.repeat(levels.ravel(), PER_HOUR)


def _ever_at_work(rota: Rota, start: Floats, person: Codes) -> Floats:
    """For each start, how many people ever work at that hour of the day."""
    hour = rota.slot_of(start) % PER_DAY // PER_HOUR
    counts = np.bincount(person * 24 + hour, minlength=24 * (person.max() + 1)).reshape(-1, 24)
    at_work, shares = np.full(24, len(counts)), counts.sum(axis=0) / len(start)
    for own in counts[(counts == 0)[:, shares > 0].any(axis=1)]:
        for run in runs(own == 0):
            at_work[run] -= own.sum() * shares[run].sum() >= NO_CHANCE * (1 - shares[run].sum())
    return at_work[hour] * 1.0


def _rounded(is_open: Rota, levels: Floats, work: float, first: float, last: float) -> Rota:
    """To whole people, and upwards where fewer could not have done the work that was done."""
    for nudge in (0.5, 0.65, 0.8, 0.95):
        rota = replace(is_open, levels=np.floor(levels + nudge).clip(1) * is_open.levels)
        if work <= FULL * (hours := np.ptp(rota.summed_by(np.array([first, last])))):
            return rota
    while work > 1.001 * hours > 0:
        rota = replace(rota, levels=rota.levels + is_open.levels)
        hours = np.ptp(rota.summed_by(np.array([first, last])))
    return rota


def _free(
    duty: Duty, busy: Stretches, away: Stretches, people: int, grace: float, tick: float
) -> Stretches:
    """When a job that was ready would have been started at once."""
    units, first, last = duty.units, float(busy.starts[0]), float(busy.ends[-1])
    changes = units.changes(first, last)
    # Opening times are known only roughly, so a day counts from its first start or second hour.
    opens = changes[units.at(changes) > units.at(changes - units.slot)]
    started = np.append(busy.starts, np.inf)[np.searchsorted(busy.starts, opens - tick)]
    unsure = Stretches(opens, np.sort(np.minimum(started, opens + PER_HOUR * units.slot)))
    times = np.unique(np.concatenate([*busy, changes, unsure.ends]))
    inside = times[:-1] + np.minimum(tick, np.diff(times) / 2)
    room = units.at(inside)
    if not duty.is_limited:
        room = np.where(room > 0, np.inf, 0)
    elif people:
        room = np.minimum(room, np.round((people - away.open_at(inside)) * duty.at_once))
    is_free = (busy.open_at(inside) < room) & (unsure.open_at(inside) == 0)
    starts, ends = Stretches(times[:-1][is_free], times[1:][is_free]).merged()
    lasts = ends - starts > grace + tick
    return Stretches(starts[lasts] + grace, ends[lasts])
