"""How long a server takes to serve one job, and how much time the servers have."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from sojourn.model.distributions.base import Distribution
from sojourn.model.distributions.composite import Ceiling, Clamped, affine
from sojourn.model.distributions.families import Exponential
from sojourn.model.planning.key_reader import Input
from sojourn.model.planning.plan import StationPlan
from sojourn.model.planning.rules import LevelRule
from sojourn.model.planning.station_parts import Supply, TeamPlan
from sojourn.model.timetable import Timetable, long_run_mean, most
from sojourn.theory.loads.means import Bounds, Means, Time
from sojourn.theory.loads.ranges import Range
from sojourn.theory.loads.stations import restarts
from sojourn.theory.moments import exponential_mean, exponential_time, moment


def falls(amount: Supply) -> float:
    """How many servers go off duty per unit of time, in the long run."""
    if not isinstance(amount, Timetable) or amount.period is None:
        return 0.0
    following = (*amount.values[1:], amount.values[0])
    return (
        sum(max(now - then, 0.0) for now, then in zip(amount.values, following, strict=True))
        / amount.period
    )


class Interruption(NamedTuple):
    """One thing that can take a job off its server."""

    then: str  # resume, restart or resample
    rate: float | None = None  # for each unit of serving time, if it comes at Poisson moments


def stoppages(station: StationPlan) -> list[Interruption]:
    """The breakdowns that don't wait for the job in hand."""
    stops = [stop for stop in station.breakdowns if stop.job != "finish"]
    uptimes = [exponential_time(stop.uptime) for stop in stops]
    return [
        Interruption(stop.job, 1 / uptime if uptime else None)
        for stop, uptime in zip(stops, uptimes, strict=True)
    ]


def work_done(
    station: StationPlan, time: Time, work: Bounds, causes: list[Interruption], means: Means
) -> Bounds:
    """The work of one job or batch, with overhead and whatever is done twice.

    `work` is the mean of `time`, and the causes' rates are for each unit of work.
    """
    discipline = station.discipline
    causes = causes if discipline.rule != "ps" else []
    ways = {cause.then for cause in causes}
    if ways - {"resume"}:
        low, high = Range(0.0 if "resample" in ways else work.low)
        if isinstance(time, Input):
            # Only a job that is back where it began after every stop has a formula.
            is_simple = len(ways) == 1 and not discipline.interrupts
            low, high = _redone(work, time.distribution, causes, is_simple)
        work = Bounds(low, low if low == high else work.usual, high)
    if discipline.overhead:
        fewest = max(1.0, work.low / discipline.quantum)
        turns = Bounds(fewest, fewest, math.inf if causes else work.high / discipline.quantum + 1)
        if isinstance(time, Input) and not causes:
            quanta = Ceiling(affine(time.distribution, 1 / discipline.quantum, 0))
            counted = means.of_distribution(Clamped(quanta, 1, math.inf))
            turns = counted if counted.low == counted.high else turns
        work = work.plus(turns.scaled(discipline.overhead))
    return work


def _redone(
    work: Bounds, service: Distribution, causes: list[Interruption], is_simple: bool
) -> Range:
    ways = {cause.then for cause in causes}
    rates = [cause.rate for cause in causes if cause.rate is not None]
    if "restart" not in ways and exponential_mean(service):
        return Range(work.low, work.high)  # what is left of it is as good as a fresh draw
    is_known = is_simple and work.low == work.high and sum(rates) > 0
    if "resample" in ways and service.is_random:
        # A fresh draw can be a short cut.
        if is_known and len(rates) == len(causes):
            return restarts.with_fresh_draws(service, sum(rates))
        return Range()
    if not is_known:
        return Range(work.low)
    time = restarts.with_restarts(service, work.low, sum(rates))
    return time if len(rates) == len(causes) else Range(time.low)


def staffing(station: StationPlan, team: TeamPlan, in_hand: Callable[[], float]) -> Bounds:
    """The servers that a team has at work in the long run. Overtime adds to the most.

    `in_hand` bounds the mean time that a server needs to finish its job.
    """
    count, limit = team.count, station.discipline.limit
    if isinstance(count, LevelRule):
        return Bounds.between(0.0, math.inf)
    if isinstance(count, Timetable):
        count = replace(count, values=tuple(min(value, limit) for value in count.values))
    scheduled, leaving = min(long_run_mean(count), limit), falls(count)
    if station.stay_until_empty and isinstance(count, Timetable) and 0 in count.values:
        return Bounds(scheduled, scheduled, most(count))
    if not leaving or station.shift_end != "finish" or station.discipline.rule == "ps":
        return Bounds.exactly(scheduled)
    overrun = math.inf if station.breakdowns else in_hand() + remainder(station.unavailable)
    return Bounds(scheduled, scheduled, min(scheduled + leaving * overrun, most(count)))


def remainder(time: Time) -> float:
    """A bound on the mean of what is left of a time, at a moment within it. It is Lorden's."""
    if not isinstance(time, Input):
        return math.inf if time else 0.0
    if isinstance(time.distribution, Exponential):
        return time.distribution.scale
    mean, square = moment(time.distribution, 1), moment(time.distribution, 2)
    return square / mean if mean and square and mean < math.inf else time.distribution.high
