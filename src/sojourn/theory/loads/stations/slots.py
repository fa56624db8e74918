"""How many services a station's slots let start."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from fractions import Fraction
from statistics import fmean
from typing import TypeGuard

from sojourn.model.planning.plan import StationPlan
from sojourn.model.planning.station_parts import SlotsPlan, Supply
from sojourn.model.timetable import Timetable, area, long_run_mean, most
from sojourn.theory.loads.equations import ROUNDING, product
from sojourn.theory.loads.means import Bounds, ratio

MOST_PERIODS = 20_000  # that are counted one by one

# Something that every start needs: the timetables of the teams, or the pools, that can provide it.
Shifts = Sequence[Sequence[Timetable]]


def shifts_of(station: StationPlan, pools: Mapping[str, Supply]) -> Shifts:
    """Those that are sometimes empty. A period that they leave unstaffed has no use for slots."""
    needed = [
        {*((name,) for name, _ in visit.uses), visit.uses_one_of} - {()}
        for visit in station.visits.values()
    ]
    groups = [[team.count for team in station.teams]]
    groups += [[pools[name] for name in names] for names in set.intersection(*needed or [set()])]
    closing = ([own for own in group if _closes(own)] for group in groups)
    return [own for own, group in zip(closing, groups, strict=True) if len(own) == len(group)]


def _closes(level: object) -> TypeGuard[Timetable]:
    return isinstance(level, Timetable) and not min(level.values)


def _count_in(slots: SlotsPlan, period: int, shifts: Shifts) -> float:
    start, stop = (period + ROUNDING) * slots.every, (period + 1 - ROUNDING) * slots.every
    if not all(any(area(own, start, stop) > 0 for own in group) for group in shifts):
        return 0.0
    count = slots.count
    if not isinstance(count, Timetable):
        return long_run_mean(count)
    return count.values[bisect_right(count.starts, start % (count.period or math.inf)) - 1]


def slots_per_period(slots: SlotsPlan, shifts: Shifts = ()) -> Bounds:
    """In the long run. A timetable is read only as each period starts."""
    count = slots.count
    if math.isnan(mean := long_run_mean(count)):
        return Bounds.between(0.0, math.inf)
    if isinstance(count, Timetable) and count.period is None:
        slots, count = SlotsPlan(mean, slots.every), mean
    # One that doesn't repeat ends either open for good, or with no servers to bear any load.
    shifts = [group for group in shifts if all(own.period for own in group)]
    shifts = [
        group
        for group in shifts
        if not any(own.most and (own.period or 0.0) <= slots.every for own in group)
    ]
    tables = [own for group in ([count], *shifts) for own in group if isinstance(own, Timetable)]
    lengths = [own.period / slots.every for own in tables if own.period]
    laps = [Fraction(length).limit_denominator(1000) for length in lengths]
    periods = math.lcm(*(own.numerator for own in laps))
    if not all(map(math.isclose, laps, lengths)) or periods > MOST_PERIODS:
        fewest = min(count.values) if isinstance(count, Timetable) else mean
        return Bounds.between(0.0 if shifts else fewest, most(count))
    return Bounds.exactly(fmean(_count_in(slots, period, shifts) for period in range(periods)))


def slots_during(slots: SlotsPlan, shifts: Shifts, start: float, stop: float) -> SlotsPlan:
    """One period that has the slots of all those between the two times."""
    first = math.floor(start / slots.every + ROUNDING)
    periods = range(first, max(math.ceil(stop / slots.every - ROUNDING), first + 1))
    if periods.stop - first > MOST_PERIODS or math.isnan(long_run_mean(slots.count)):
        return slots
    return SlotsPlan(sum(_count_in(slots, period, shifts) for period in periods), stop - start)


def slot_load(station: StationPlan, shifts: Shifts, starts: Bounds) -> Bounds:
    """The share of its usable slots that so many starts per unit of time take, or 0 with none."""
    if station.slots is None:
        return Bounds.exactly(0.0)
    periods = (station.copies or 1) / station.slots.every
    supply = slots_per_period(station.slots, shifts).scaled(periods)
    return Bounds(*map(ratio, starts, reversed(supply)))


def joint_bound(station: StationPlan, on_slots: float, on_servers: float, longest: float) -> float:
    """A load that is below 1 only if slots and servers together keep up.

    Slots lapse while the servers are busy, and servers idle when the slots are gone. So both loads
    can be below 1 at a station that falls behind. `longest` is the most time that a job can take.
    """
    slots, servers = station.slots, station.most_servers
    if slots is None or not on_servers:
        return max(on_slots, on_servers)
    if not all(isinstance(team.count, float) for team in station.teams) or not servers:
        return math.inf
    peak = most(slots.count)
    if peak < math.inf and any(stop.clock != "busy" or stop.pools for stop in station.breakdowns):
        return math.inf  # slots also lapse in the stops, however little work there is
    if peak == math.inf:
        return on_servers if isinstance(slots.count, float) else math.inf
    is_steady = not (station.teams[1:] or station.breakdowns)
    if is_steady and product(math.ceil(peak / servers), longest) <= slots.every:
        return max(on_slots, on_servers)  # the servers have time for every slot
    # With a long queue, each period either uses all its slots or keeps the servers busy.
    return on_slots + product(on_servers, ratio(peak, slots_per_period(slots).low))
