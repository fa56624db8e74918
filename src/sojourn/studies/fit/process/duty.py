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
    idle = np.where((person[last] == person) & (end[last] < start + tick), start - end[last], np.inf)
    is_other = visits.case[team.rows][last] != visits.case[team.rows]
    changeover, grace = _changeover(idle[is_other & (ready[team.rows] < end[last] - mean)], mean)
    straight_on = is_other & (idle <= grace + tick)
    # On a coarse clock, some starts meet an end by chance.
    chance = np.mean(is_other & (idle > grace + tick) & (idle <= 2 * grace + _step(start) + tick))
    has_queue = straight_on.sum() >= FEWEST and straight_on.mean() > 2 * chance
    straight_on &= has_queue

    spells, busy = jobs.merged(), Stretches(start, np.sort(end))
    if team.people:
        at_once = float(np.sum(end - start) / np.sum(spells.ends - spells.starts))
        if at_once < SEVERAL_AT_ONCE:
            at_once = 1.0
        else:
            at_once = max(at_once, in_hand[straight_on].mean() if has_queue else in_hand.max())
        away = _absences(spells, lap, start, straight_on, np.bincount(person) / len(person))
        present = len(team.people) - away.open_at(start + tick) * 1.0
        rows = np.ones(len(start), dtype=bool)
    else:
        at_once, away = 1.0, Stretches(np.empty(0), np.empty(0))
        present = in_hand if has_queue else np.full(len(start), in_hand.max())
        rows = straight_on if has_queue else np.ones(len(start), dtype=bool)
    levels = _levels(hours, start[rows], present[rows])
    if team.people:
        levels = np.minimum(levels, _ever_at_work(hours.open, start, person).clip(1))
    overtime = np.sum(end - start) - np.sum(hours.open.summed_by(end) - hours.open.summed_by(start))
    needed = (work + changeover * len(start) - overtime * (not hours.pauses)) / at_once
    people = _rounded(hours.open, levels, needed, float(start[0]), float(end.max()))
    duty = Duty(people, bool(team.people or has_queue), at_once, changeover, hours.pauses, away)
    return replace(duty, free=_free(duty, busy, away, len(team.people), grace, tick))


def _step(times: Floats) -> float:
    steps = np.diff(times[:5000]).round(9)
    return float(steps[steps > 0].min()) if (steps > 0).any() else 0.0


def _changeover(idle: Floats, mean: float) -> tuple[float, float]:
    """The mean and the longest pause before a job that was waiting, if most are that short."""
    longest = min(10 * float(np.median(idle)), LONGEST_CHANGEOVER * mean) if idle.size else 0.0
    if len(idle) < 2 * FEWEST or longest <= 0 or np.mean(idle <= longest) < 0.7:
        return 0.0, 0.0
    return float(idle[idle <= longest].mean()), longest


def _absences(
    spells: Stretches, lap: float, start: Floats, straight_on: Flags, shares: Floats
) -> Stretches:
    """The gaps in people's work during which others had a queue, or took turn after turn."""
    person = (spells.starts // lap).astype(np.intp)
    begins, ends = (each - person * lap + start[0] for each in spells)
    is_first = np.diff(person, prepend=-1) != 0
    is_last = np.diff(person, append=-1) != 0
    since = np.append(np.where(is_first, -np.inf, np.roll(ends, 1)), ends[is_last])
    until = np.append(begins, np.full(is_last.sum(), np.inf))
    margin = 1e-9 * lap

    def during(times: Floats) -> Codes:
        return np.searchsorted(times, until - margin) - np.searchsorted(times, since + margin)

    missed = during(start) * shares[np.append(person, person[is_last])]
    # A short rest between two jobs is part of a day's work.
    is_long = until - since > 2 * np.median(ends - begins) / max(1.0, len(start) / len(begins))
    is_away = is_long & ((during(start[straight_on]) > 0) | (missed > MISSED_TURNS))
    return Stretches(np.sort(since[is_away]), np.sort(until[is_away]))


def _levels(hours: Hours, times: Floats, present: Floats) -> Floats:
    """The mean number present in each slot: that of its hour, where that is unlike the rest."""
    slot = hours.open.slot_of(times)
    kind, hour = hours.kinds[slot // PER_DAY], slot % PER_DAY // PER_HOUR
    levels = np.full((len(hours.kinds), 24), present.mean())
    for own in np.unique(kind):
        at, seen = hour[kind == own], present[kind == own]
        counts = np.bincount(at, minlength=24)
        means = np.bincount(at, seen, 24) / counts.clip(1)
        luck = 2 * np.std(seen - means[at]) / np.sqrt(counts.clip(1))
        differs = (counts >= FEWEST / 2) & (np.abs(means - seen.mean()) > 0.25 + luck)
        rest = seen[~differs[at]].mean() if (~differs[at]).any() else seen.mean()
        known = np.flatnonzero(counts >= FEWEST / 2)
        # An hour with too few starts to tell goes on as the one before it.
        before = known[np.searchsorted(known, np.arange(24), "right") - 1] if known.size else 0
        levels[hours.kinds == own] = np.where(differs, means, rest)[before]
    return np.repeat(levels.ravel(), PER_HOUR)


def _ever_at_work(rota: Rota, start: Floats, person: Codes) -> Floats:
    """For each slot, how many people ever work at that hour of the day."""
    hour = rota.slot_of(start) % PER_DAY // PER_HOUR
    counts = np.bincount(person * 24 + hour, minlength=24 * (person.max() + 1)).reshape(-1, 24)
    at_work, shares = np.full(24, len(counts)), counts.sum(axis=0) / len(start)
    for own in counts[(counts == 0)[:, shares > 0].any(axis=1)]:
        for run in runs(own == 0):
            at_work[run] -= own.sum() * shares[run].sum() >= NO_CHANCE * (1 - shares[run].sum())
    return np.resize(np.repeat(at_work * 1.0, PER_HOUR), len(rota.levels))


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
