"""Chooses the clock's tick, so that decimal times and simple fractions add up exactly."""

from __future__ import annotations

import math
from fractions import Fraction

import numpy as np

from sojourn.model.distributions.base import Floats
from sojourn.model.expressions.live.readings import Scheduled
from sojourn.model.expressions.live.terms import Applied, Draw, Folded, Operator
from sojourn.model.planning.horizon import Horizon
from sojourn.model.planning.key_reader import Input
from sojourn.model.planning.plan import Parts
from sojourn.model.planning.rules import rules_in

# In any one time that the model names. Floats hold whole numbers exactly up to 2**53.
MOST_TICKS = 2.0**50
ROOMY_TICKS = 1e13
SPARE_DECIMALS = (
    6  # for times that can't be seen beforehand: from functions, once() and injected events
)
MISFITS_TRIED = 50
LARGEST_IN_A_RULE = 1e4


def ticks_per_unit(parts: Parts, horizon: Horizon) -> float:
    """The least number of ticks that makes the model's times whole, with decimals to spare."""
    times = np.abs(_named_times(parts, horizon))
    times = np.unique(times[(times > 0) & (times < math.inf)])
    largest = float(times.max(initial=1.0))
    scale = 1
    for _ in range(MISFITS_TRIED):
        times = times[np.abs(times * scale - np.rint(times * scale)) > times * scale * 1e-14]
        if not times.size:
            break
        finer = math.lcm(scale, _denominator(float(times[0])))
        scale, times = finer if finer * largest <= MOST_TICKS else scale, times[1:]
    padded = (math.lcm(scale, 10**decimals) for decimals in range(SPARE_DECIMALS, 0, -1))
    return float(next((finer for finer in padded if finer * largest <= ROOMY_TICKS), scale))


def _denominator(time: float) -> int:
    """1 for a number that is no short decimal or simple fraction, such as the square root of 2."""
    for decimals in range(16):
        shifted = time * 10**decimals
        fraction = Fraction(shifted).limit_denominator(1000 if shifted < 1e6 else 1)
        if math.isclose(fraction, shifted, rel_tol=1e-14):
            return Fraction(fraction, 10**decimals).denominator
        if shifted > 1e11:
            break
    return 1


def _named_times(parts: Parts, horizon: Horizon) -> Floats:
    numbers = [horizon.warmup, horizon.until, horizon.stop_time, horizon.every]
    lists = []
    for _, timetable in parts.timetables():
        numbers += [*timetable.starts, timetable.period]
    for station in parts.stations:
        numbers += [station.discipline.quantum, station.discipline.overhead]
        numbers += [1 / own.speed for team in station.teams for own in team.skills.values()]
    for given in parts.every_key():
        if isinstance(given.value, Input):
            lists += [part.exact_times() for part in given.value.distribution.walk()]
        elif given.is_time and isinstance(given.value, float | np.ndarray):
            lists.append(np.atleast_1d(given.value))
    lists += _times_in_rules(parts)
    return np.concatenate([[number for number in numbers if number], *lists])


def _times_in_rules(parts: Parts) -> list[Floats]:
    """The numbers written in rules for times, and in the values that those may be made of."""
    timed = [rule for rule in parts.rules if rule.is_time]
    if not timed:
        return []
    lists = [np.array([*parts.variables.values()])]
    for station in parts.stations:
        lists += [np.array([*team.attributes.values()]) for team in station.teams]
    values = (given.value for given in parts.every_key() if isinstance(given.value, tuple))
    for rule in (*timed, *(rule for value in values for rule in rules_in(value))):
        lists.append(np.array([each.value for each in rule.leaves(Folded)]))
        for division in rule.leaves(Applied):
            divisor = division.operands[-1]
            if division.operator is Operator.DIVIDE and isinstance(divisor, Folded):
                lists.append(np.array([1 / divisor.value] if divisor.value else []))
        lists += [np.array(each.timetable.values) for each in rule.leaves(Scheduled)]
        for draw in rule.leaves(Draw):
            lists += [part.exact_times() for part in draw.distribution.walk()]
    # A large one may well be no time at all, and would cost the clock its spare decimals.
    return [own[np.abs(own) < LARGEST_IN_A_RULE] for own in lists]
