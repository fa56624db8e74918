"""How much of a server's time one job takes, and how much time the servers have."""

from __future__ import annotations

import math
from typing import NamedTuple

from sojourn.model.distributions.base import Distribution
from sojourn.model.distributions.composite import Ceiling, Clamped, affine
from sojourn.model.distributions.families import Exponential
from sojourn.model.planning.key_reader import Input
from sojourn.model.planning.plan import Service, StationPlan, Supply, TeamPlan
from sojourn.model.planning.rules import LevelRule
from sojourn.model.timetable import Timetable, long_run_mean, most
from sojourn.theory.exact.assumptions import exponential_mean, moment
from sojourn.theory.loads import restarts
from sojourn.theory.loads.equations import product
from sojourn.theory.loads.ranges import Range

Time = Service | None


class Bounds(NamedTuple):
    """An amount at its least, as it is taken to be (NaN if unknown), and at its most."""

    low: float
    usual: float
    high: float

    @classmethod
    def exactly(cls, value: float) -> Bounds:
        """For an amount that is known."""
        return cls(value, value, value)

    def times(self, other: Bounds) -> Bounds:
        """Of the product of two amounts that are not negative. 0 times infinity is 0."""
        return Bounds(*map(product, self, other))

    def plus(self, other: Bounds) -> Bounds:
        """Of the sum of two amounts."""
        return Bounds(self.low + other.low, self.usual + other.usual, self.high + other.high)


class Means:
    """Remembers means: large models repeat a few distributions, and some take a quadrature."""

    def __init__(self) -> None:
        self._known: dict[Distribution, Bounds] = {}

    def of(self, time: Time) -> Bounds:
        """A missing time is 0, and a rule or a function of the job may take any time."""
        if time is None:
            return Bounds.exactly(0.0)
        if isinstance(time, Input):
            return self.of_distribution(time.distribution)
        return Bounds(0.0, math.nan, math.inf)

    def of_distribution(self, distribution: Distribution) -> Bounds:
        """A sequence, or a time with no exact mean, is bounded only by its extremes."""
        if distribution not in self._known:
            mean = moment(distribution, 1)
            if mean is None or distribution.is_ordered:
                bounds = Bounds(
                    max(distribution.low, 0.0),
                    math.nan if mean is None else mean,
                    distribution.high,
                )
            else:
                bounds = Bounds.exactly(mean)
            self._known[distribution] = bounds
        return self._known[distribution]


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


def interruptions(station: StationPlan, team: TeamPlan, pool_falls: bool) -> list[Interruption]:
    """Those that every class meets alike."""
    found = []
    if breakdown := station.breakdown:
        uptime = exponential_mean(breakdown.uptime.distribution)
        found.append(Interruption(breakdown.job, 1 / uptime if uptime else None))
    if (pool_falls or falls(team.count)) and station.shift_end != "finish":
        found.append(Interruption(station.shift_end))
    return found


def serving_time(
    station: StationPlan, time: Time, causes: list[Interruption], means: Means
) -> Bounds:
    """The time spent serving one job or batch, with overhead and any work that is done twice."""
    work = means.of(time)
    if not isinstance(time, Input):
        return work
    distribution, discipline = time.distribution, station.discipline
    causes = causes if discipline.rule != "ps" else []
    if any(cause.then != "resume" for cause in causes):
        # Only a job that is back where it began after every stop has a formula.
        is_simple = len({cause.then for cause in causes}) == 1 and not discipline.interrupts
        low, high = _redone(work, distribution, causes, is_simple)
        work = Bounds(low, low if low == high else work.usual, high)
    if discipline.overhead:
        turns = means.of_distribution(
            Clamped(Ceiling(affine(distribution, 1 / discipline.quantum, 0)), 1, math.inf)
        )
        if causes or turns.low != turns.high:
            fewest = max(1.0, work.low / discipline.quantum)
            turns = Bounds(
                fewest, fewest, math.inf if causes else work.high / discipline.quantum + 1
            )
        work = work.plus(turns.times(Bounds.exactly(discipline.overhead)))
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


def server_time(station: StationPlan, team: TeamPlan, serving: Bounds, means: Means) -> Bounds:
    """The time that one job keeps a server from others: serving, away and broken.

    Batches are taken to be full.
    """
    away = means.of(station.unavailable)
    work = serving.plus(away)
    if breakdown := station.breakdown:
        up, repair = means.of(breakdown.uptime), means.of(breakdown.repair)
        pairs = zip(repair, reversed(up), strict=True)
        stretch = Bounds(
            *(1 + (product(down, 1 / lasts) if lasts else math.inf) for down, lasts in pairs)
        )
        if breakdown.clock == "busy":
            work = serving.times(stretch).plus(away)
        else:  # a repair can overlap the time away
            work = work.times(stretch)._replace(
                low=max(product(serving.low, stretch.low), work.low)
            )
    if falls(team.count) and (breakdown or (station.unavailable and station.shift_end != "finish")):
        # Repairs and time away can fall off duty, or hold a job over to the next shift.
        work = Bounds(serving.low, work.usual, math.inf if breakdown else work.high)
    return work.times(Bounds.exactly(1 / fullest_batch(station)))


def fullest_batch(station: StationPlan) -> float:
    """The most jobs that one service can take, given the room."""
    if station.batch is None:
        return 1.0
    room = max((visit.capacity for visit in station.visits.values()), default=math.inf)
    return max(min(station.batch[1], room), 1.0)


def staffing(station: StationPlan, team: TeamPlan, times: list[Time]) -> Bounds:
    """The servers that a team has in the long run. Overtime adds to the most."""
    if isinstance(team.count, LevelRule):
        return Bounds(0.0, math.nan, math.inf)
    scheduled = long_run_mean(team.count)
    leaving = falls(team.count)
    if not leaving or station.shift_end != "finish" or station.discipline.rule == "ps":
        return Bounds.exactly(scheduled)
    overrun = math.inf
    if station.discipline.is_blind and not station.batch and not station.breakdown:
        overrun = max(map(_overrun, times), default=0.0)
        overrun += _overrun(station.unavailable) if station.unavailable else 0.0
    return Bounds(scheduled, scheduled, min(scheduled + leaving * overrun, most(team.count)))


def _overrun(time: Time) -> float:
    """A bound on the mean of what is left of the job in hand at a shift's end, by Lorden."""
    if not isinstance(time, Input):
        return math.inf
    if isinstance(time.distribution, Exponential):
        return time.distribution.scale
    mean, square = moment(time.distribution, 1), moment(time.distribution, 2)
    return square / mean if mean and square and mean < math.inf else time.distribution.high
