"""When a team is at work, in quarters of an hour through the week."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from sojourn.formats.logs.labels import Codes
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.table import Flags

PER_HOUR = 4
PER_DAY = 24 * PER_HOUR
QUIET = 0.1  # of the usual number of starts
NO_CHANCE = 8  # expected starts, of which none would be no accident
BEYOND_DOUBT = 60
STRAY = 0.03  # of a day's starts, too few to open for
MOST_CLOSINGS = 2  # in a day
LIGHT_DAY = 0.6
FEWEST_HELD = 3


@dataclass(frozen=True)
class SlotTable:
    """A number for each quarter of an hour of a day or a week, which then repeats."""

    levels: Floats
    day: float
    origin: float  # a midnight: a Monday's, for a week

    @property
    def slot(self) -> float:
        """The length of a quarter of an hour."""
        return self.day / PER_DAY

    def number_of(self, times: Floats) -> Codes:
        """How many whole slots lie between the origin and each time."""
        return np.floor((times - self.origin) / self.slot + 1e-9).astype(np.intp)

    def slot_of(self, times: Floats) -> Codes:
        """Each time's place in the day or the week."""
        return self.number_of(times) % len(self.levels)

    def at(self, times: Floats) -> Floats:
        """The number at each of these times."""
        return self.levels[self.slot_of(times)]

    def summed_by(self, times: Floats) -> Floats:
        """The integral from the origin to each of these times."""
        number = self.number_of(times)
        cycles, slot = np.divmod(number, len(self.levels))
        totals = np.append(0.0, np.cumsum(self.levels)) * self.slot
        rest = (times - self.origin - number * self.slot) * self.levels[slot]
        return np.asarray(cycles * totals[-1] + totals[slot] + rest)

    def changes(self, first: float, last: float) -> Floats:
        """The times at which the number changes, in the cycles that hold this stretch."""
        slots, size = np.flatnonzero(self.levels != np.roll(self.levels, 1)), len(self.levels)
        if not slots.size:
            return np.empty(0)
        low, high = self.number_of(np.array([first, last])) // size
        numbers = (np.arange(low, high + 1)[:, None] * size + slots).ravel()
        return np.asarray(self.origin + numbers * self.slot)


@dataclass(frozen=True)
class Hours:
    """A team's opening hours."""

    open: SlotTable  # 1 or 0
    kinds: Codes  # of each day of its cycle. Days of one kind are alike
    pauses: bool  # whether a job in hand at closing time waits for the next opening


def find_hours(
    blank: SlotTable, ready: Floats, start: Floats, end: Floats, *, cases_stay: bool
) -> Hours:
    """`blank` is always open, and gives the cycle. `ready` is NaN where it is not known.

    `cases_stay` says whether it is usual for cases to be left for the next day.
    """
    days = len(blank.levels) // PER_DAY

    def counted(times: Floats) -> Floats:
        slots = blank.slot_of(times[~np.isnan(times)])
        return np.bincount(slots, minlength=days * PER_DAY).reshape(days, PER_DAY).astype(float)

    def opened(work: Floats) -> SlotTable:
        is_open = np.zeros((days, PER_DAY), dtype=bool)
        for kind in np.unique(kinds[kinds >= 0]):
            own = kinds == kind
            stray = STRAY * work.sum(axis=1).max() * own.sum()
            sums = work[own].sum(axis=0), wanted[own].sum(axis=0), ends[own].sum(axis=0)
            is_open[own] = _open_slots(*sums, stray)
        flags = is_open.ravel()
        for run in _never_waited_out(blank, list(runs(~flags)), ready, end):
            # Staff who never leave work for the next day stay until it is done.
            flags[run] = not cases_stay or starts.ravel()[run].any()
        return replace(blank, levels=flags * 1.0)

    starts, wanted, ends = counted(start), counted(ready), counted(end - 1e-6 * blank.slot)
    first, last = blank.number_of(start[[0, -1]]) // PER_DAY
    # A log of ten days has some weekdays twice.
    times_seen = np.bincount(np.arange(first, last + 1) % days, minlength=days).clip(1)
    evened = (each.sum(axis=1) / times_seen * times_seen.min() for each in (starts, wanted))
    kinds = _kinds_of_day(*evened)
    hours = opened(starts)
    closed_for = end - start - (hours.summed_by(end) - hours.summed_by(start))
    # A job that is finished in overtime ends while the doors are shut.
    is_held = closed_for > 3 * blank.slot
    was_resumed = is_held & (hours.at(end - 1e-6 * blank.slot) > 0)
    chance = hours.levels.mean()
    pauses = was_resumed.sum() >= max(FEWEST_HELD, (0.7 + 0.25 * chance) * is_held.sum())
    if pauses:
        hours = opened(starts + ends)
    return Hours(hours, kinds, bool(pauses))


def _kinds_of_day(starts: Floats, wanted: Floats) -> Codes:
    """0 for an ordinary day, a number of its own for a light one, and -1 for a closed one."""
    usual = np.median(starts[starts >= starts.mean()])
    is_light = (starts < LIGHT_DAY * usual) & (usual - starts > 3 * np.sqrt(usual + starts))
    is_closed = (starts <= QUIET / 2 * usual) & (starts <= wanted / 2 + (wanted == 0))
    is_closed &= usual * is_closed.sum() >= NO_CHANCE
    return np.where(is_closed, -1, np.where(is_light, np.arange(len(starts)) + 1, 0))


def _open_slots(starts: Floats, wanted: Floats, ends: Floats, stray: float) -> Flags:
    """Closed is a run of slots with hardly any starts, and too long for that to be chance."""
    if starts.sum() < 2 * NO_CHANCE:
        return np.full(PER_DAY, starts.sum() > stray)
    is_open = (starts > QUIET * np.mean(starts[starts > 0])) | (starts > wanted / 2) & (wanted > 0)

    def evidence(run: Codes) -> float:
        missed = starts[is_open].sum() * np.log1p(len(run) / is_open.sum())
        # Long jobs that all begin with the shift leave hours with no starts, but with ends.
        goes_on = 2 * ends[run[len(run) // 2 :]].sum() > missed / 3
        return float((missed - 2 * starts[run].sum()) / (BEYOND_DOUBT if goes_on else NO_CHANCE))

    # The rate while open falls as the short runs are filled in.
    while short := [run for run in runs(~is_open) if len(run) < 2 or evidence(run) < 1]:
        is_open[np.concatenate(short)] = True
    for run in runs(is_open):
        is_open[run] = starts[run].sum() > stray
    for run in sorted(runs(~is_open), key=len)[:-MOST_CLOSINGS]:
        is_open[run] = True
    return np.asarray(is_open)


def _never_waited_out(
    blank: SlotTable, closings: list[Codes], ready: Floats, end: Floats
) -> list[Codes]:
    """The closings to whose end hardly a job waited. Those that end at one time go together."""
    known, size = ~np.isnan(ready), len(blank.levels)
    first, last = blank.number_of(ready[known]), blank.number_of(end[known])
    held = np.zeros(PER_DAY)
    for run in closings:
        crosses = (last - run[-1] - 1) // size > (first - run[-1] - 1) // size
        held[run[-1] % PER_DAY] += np.count_nonzero(crosses)
    return [run for run in closings if held[run[-1] % PER_DAY] < FEWEST_HELD]


def runs(flags: Flags) -> Iterator[Codes]:
    """The indices of each run of flags, where the last is followed by the first."""
    order = np.roll(np.arange(len(flags)), -int(np.argmin(flags)))
    for run in np.split(order, np.flatnonzero(np.diff(flags[order])) + 1):
        if flags[run[0]]:
            yield run
