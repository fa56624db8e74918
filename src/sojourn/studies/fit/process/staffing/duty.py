"""How many of a team were on duty, and when one of them was free to take a job."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from sojourn.formats.logs.log import Log
from sojourn.formats.logs.visits import Visits
from sojourn.io.tables.numbers import Floats
from sojourn.studies.fit.process.staffing.hours import PER_DAY, PER_HOUR, Hours, SlotTable, runs
from sojourn.studies.fit.process.staffing.presence import (
    FEWEST,
    Stretches,
    TeamJobs,
    absences,
    ever_at_work,
    turns_of,
)
from sojourn.studies.fit.process.staffing.teams import Team

SEVERAL_AT_ONCE = 1.05
MOST_LEVELS, STARTS_A_LEVEL = 4, 400  # in a day, unless the log has that many starts for each
ROOMY, FULL = 0.7, 0.95  # shares of a team's time
NEVER = Stretches(np.empty(0), np.empty(0))


@dataclass(frozen=True)
class TeamDuty:
    """A team's capacity. One with no names and no queue is unlimited while it is open."""

    people: SlotTable
    is_limited: bool
    is_lent: bool  # whether it has no names, and queues at no steady number of jobs
    at_once: float
    changeover: float
    pauses: bool
    busy_time: float  # of all its people together
    free: Stretches

    @property
    def units(self) -> SlotTable:
        """How many jobs it can have in hand."""
        return replace(self.people, levels=np.round(self.people.levels * self.at_once))


def find_duty(
    team: Team, log: Log, ready: Floats, hours: Hours, work: float, share: float
) -> TeamDuty:
    """`work` is the service that the model will give the team, over the whole log.

    `team` may have only one stretch of its jobs, which are this `share` of them all.
    """
    visits, turns = log.visits, turns_of(team, log, ready)
    start, end, busy = turns.start, turns.end, Stretches(turns.start, np.sort(turns.end))
    away, at_once, is_limited, is_lent = NEVER, 1.0, True, False
    if team.people:
        away, surely_away = absences(turns, hours)
        present = len(team.people) - surely_away.open_at(start + turns.tick) * 1.0
        if (hours.kinds >= 0).any():
            present = np.minimum(present, ever_at_work(hours.open, start, turns.person))
        levels = _levels(hours, start, present)
        on_duty = replace(hours.open, levels=levels.round().clip(1))
        at_once = _at_once(turns, busy, on_duty)
        if at_once > 1 and not turns.straight_on.any():
            # A log of one week's cases spreads their work over many. The model has it every week.
            entries = visits.arrival[visits.is_entry][[0, -1]]
            on_duty = replace(on_duty, levels=on_duty.levels * hours.open.levels)
            at_once = max(at_once, work / ROOMY / (np.ptp(on_duty.summed_by(entries)) or np.inf))
    else:
        levels = np.full(len(hours.open.levels), turns.in_hand.max())
        if is_limited := bool(turns.straight_on.any()):
            full = _levels(hours, start[turns.straight_on], turns.in_hand[turns.straight_on])
            # Servers that are often outnumbered by their jobs are lent to or by some other step.
            is_lent = bool(np.mean(turns.in_hand > full[hours.open.slot_of(start)] + 0.5) > 0.05)
            levels, is_limited = levels if is_lent else full, not is_lent
    changeover = turns.changeover * is_limited
    overtime = np.sum(end - start) - np.sum(hours.open.summed_by(end) - hours.open.summed_by(start))
    needed = (work + (changeover * len(start) - overtime * (not hours.pauses)) / share) / at_once
    span = float(visits.arrival[0]), float(np.nanmax(visits.end))
    people = _rounded(hours.open, levels, needed, *span)
    busy_time = (
        float(np.sum(turns.spells.ends - turns.spells.starts)) / share if at_once > 1 else work
    )
    duty = TeamDuty(
        people, is_limited, is_lent, at_once, changeover, hours.pauses, busy_time, NEVER
    )
    unseen = _unseen_work(team, visits)
    return replace(duty, free=_free(duty, busy, away, unseen, len(team.people), turns))


def _unseen_work(team: Team, visits: Visits) -> Stretches:
    """When somebody who seems free may have been serving a job whose times the log lacks."""
    is_untimed = visits.served & np.isnan(visits.end)
    since = visits.queued[is_untimed & np.isin(visits.station, team.stations)]
    if not since.size:
        return NEVER
    # It had started by the time that the next few to come had.
    rows = np.sort(team.rows)
    later = np.searchsorted(visits.arrival[rows], since)[:, None] + np.arange(FEWEST // 2)
    until = np.fmax(visits.start[rows].take(later, mode="clip").max(axis=1), since)
    return Stretches(np.sort(since), np.sort(until) + np.nanpercentile(visits.service[rows], 95))


def _at_once(turns: TeamJobs, busy: Stretches, people: SlotTable) -> float:
    """How many jobs a person can have in hand."""
    usual = float(np.sum(turns.end - turns.start) / np.sum(turns.spells.ends - turns.spells.starts))
    if usual < SEVERAL_AT_ONCE:
        return 1.0
    if turns.straight_on.any():
        return max(usual, float(turns.in_hand[turns.straight_on].mean()))
    # Nothing shows a limit, so there is room for nearly all that they ever had in hand.
    each = busy.open_at(turns.start + turns.tick) / people.at(turns.start)
    return max(usual, float(np.percentile(each, 99)))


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
            if is_real.all() and len(begins) <= max(MOST_LEVELS, len(at) // STARTS_A_LEVEL):
                break
            begins = np.delete(begins, np.lexsort((surprise, is_real))[0] + 1)
        stretch = np.searchsorted(begins, range(24), "right") - 1
        levels[hours.kinds == own] = np.roll((totals / sizes)[stretch], dawn)
    return np.repeat(levels.ravel(), PER_HOUR)


def _rounded(
    is_open: SlotTable, levels: Floats, work: float, first: float, last: float
) -> SlotTable:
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
    duty: TeamDuty,
    busy: Stretches,
    away: Stretches,
    unseen: Stretches,
    people: int,
    turns: TeamJobs,
) -> Stretches:
    """When a job that was ready would have been started at once."""
    units, first, last = duty.units, float(busy.starts[0]), float(busy.ends[-1])
    changes, tick, grace = units.changes(first, last), turns.tick, max(turns.grace, 2 * turns.blur)
    # Opening times are known only roughly, so a day counts from its first start or second hour.
    opens = changes[units.at(changes) > units.at(changes - units.slot)]
    started = np.append(busy.starts, np.inf)[np.searchsorted(busy.starts, opens - tick)]
    unsure = Stretches(opens, np.sort(np.minimum(started, opens + PER_HOUR * units.slot)))
    times = np.unique(np.concatenate([*busy, *unseen, changes, unsure.ends]))
    inside = times[:-1] + np.minimum(tick, np.diff(times) / 2)
    room = units.at(inside)
    if not duty.is_limited:
        room = np.where(room > 0, np.inf, 0)
    elif people:
        room = np.minimum(room, np.round((people - away.open_at(inside)) * duty.at_once))
    is_free = (busy.open_at(inside) < room) & (unsure.open_at(inside) + unseen.open_at(inside) == 0)
    starts, ends = Stretches(times[:-1][is_free], times[1:][is_free]).merged()
    lasts = ends - starts > grace + tick
    return Stretches(starts[lasts] + grace, ends[lasts])
