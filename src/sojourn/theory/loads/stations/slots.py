"""How many services a station's slots let start."""

from __future__ import annotations

import math
from bisect import bisect_right
from fractions import Fraction
from statistics import fmean

from sojourn.model.planning.plan import StationPlan
from sojourn.model.planning.station_parts import SlotsPlan
from sojourn.model.timetable import Timetable, long_run_mean, most
from sojourn.theory.loads.equations import ROUNDING, product
from sojourn.theory.loads.means import Bounds, ratio

MOST_PERIODS = 20_000  # that are counted one by one


def _count_in(slots: SlotsPlan, period: int) -> float:
    count = slots.count
    if not isinstance(count, Timetable):
        return long_run_mean(count)
    time = (period + ROUNDING) * slots.every
    return count.values[bisect_right(count.starts, time % (count.period or math.inf)) - 1]


def slots_per_period(slots: SlotsPlan) -> Bounds:
    """In the long run. A timetable is read only as each period starts."""
    count = slots.count
    if not isinstance(count, Timetable) or count.period is None:
        mean = long_run_mean(count)
        return Bounds.between(0.0, math.inf) if math.isnan(mean) else Bounds.exactly(mean)
    laps = Fraction(count.period / slots.every).limit_denominator(1000)
    if not math.isclose(laps, count.period / slots.every) or laps.numerator > MOST_PERIODS:
        return Bounds.between(min(count.values), count.most)
    return Bounds.exactly(fmean(_count_in(slots, period) for period in range(laps.numerator)))


def slots_during(slots: SlotsPlan, start: float, stop: float) -> SlotsPlan:
    """One period that has the slots of all those between the two times."""
    first = math.floor(start / slots.every + ROUNDING)
    periods = range(first, max(math.ceil(stop / slots.every - ROUNDING), first + 1))
    if periods.stop - first > MOST_PERIODS or math.isnan(long_run_mean(slots.count)):
        return slots
    return SlotsPlan(sum(_count_in(slots, period) for period in periods), stop - start)


def slot_load(station: StationPlan, starts: Bounds) -> Bounds:
    """The share of its slots that so many starts per unit of time take. It is 0 without slots."""
    if station.slots is None:
        return Bounds.exactly(0.0)
    supply = slots_per_period(station.slots).scaled((station.copies or 1) / station.slots.every)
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
    if peak == math.inf:
        return on_servers if isinstance(slots.count, float) else math.inf
    if not station.teams[1:] and product(math.ceil(peak / servers), longest) <= slots.every:
        return max(on_slots, on_servers)  # the servers have time for every slot
    # With a long queue, each period either uses all its slots or keeps the servers busy.
    return on_slots + product(on_servers, ratio(peak, slots_per_period(slots).low))
