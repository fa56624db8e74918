"""How much of a server's time one job takes, and how much time the servers have."""

from __future__ import annotations

import math
from typing import NamedTuple

from sojourn.model.combined import Ceiling, Clamped, Truncated, affine
from sojourn.model.distributions import Constant, Distribution
from sojourn.model.families import Exponential, Normal
from sojourn.model.foreign import JobFunction
from sojourn.model.plan import StationPlan, TeamPlan
from sojourn.model.reader import Input
from sojourn.model.timetable import Timetable, long_run_mean, most
from sojourn.theory.equations import product

Time = Input | JobFunction | None


class Bounds(NamedTuple):
    """What an amount is at least, what it is taken to be (NaN if there is no telling), and what it is at most."""

    low: float
    usual: float
    high: float

    @classmethod
    def exactly(cls, value: float) -> Bounds:
        return cls(value, value, value)

    def times(self, other: Bounds) -> Bounds:
        return Bounds(*map(product, self, other))

    def plus(self, other: Bounds) -> Bounds:
        return Bounds(self.low + other.low, self.usual + other.usual, self.high + other.high)


def moment(distribution: Distribution, order: int) -> float | None:
    """As `Distribution.moment`, but a plain normal time, which is common, doesn't need SciPy."""
    if isinstance(distribution, Truncated) and isinstance(bell := distribution.inner, Normal):
        cut = (distribution.least - bell.centre) / bell.sd
        if distribution.most == math.inf and -math.inf < cut < 5:
            lift = bell.sd * math.sqrt(2 / math.pi) * math.exp(-cut * cut / 2) / math.erfc(cut / math.sqrt(2))
            return bell.moment(order) + lift * (1 if order == 1 else bell.centre + distribution.least)
    return distribution.moment(order)


class Means:
    """Remembers means, because large models repeat a few distributions and some take a quadrature."""

    def __init__(self) -> None:
        self._known: dict[Distribution, Bounds] = {}

    def of(self, time: Time) -> Bounds:
        if time is None:
            return Bounds.exactly(0.0)
        return self.of_distribution(time.distribution) if isinstance(time, Input) else Bounds(0.0, math.nan, math.inf)

    def of_distribution(self, distribution: Distribution) -> Bounds:
        if distribution not in self._known:
            mean = moment(distribution, 1)
            if mean is None or distribution.is_ordered:
                bounds = Bounds(max(distribution.low, 0.0), math.nan if mean is None else mean, distribution.high)
            else:
                bounds = Bounds.exactly(mean)
            self._known[distribution] = bounds
        return self._known[distribution]


def falls(amount: float | Timetable) -> float:
    """How many servers go off duty per unit of time, in the long run."""
    if not isinstance(amount, Timetable) or amount.period is None:
        return 0.0
    following = (*amount.values[1:], amount.values[0])
    return sum(max(now - then, 0.0) for now, then in zip(amount.values, following, strict=True)) / amount.period


def serving_time(station: StationPlan, team: TeamPlan, time: Time, is_outranked: bool, means: Means) -> Bounds:
    """The time spent serving one job or batch, with overhead and any work that is done twice."""
    work = means.of(time)
    if not isinstance(time, Input):
        return work
    distribution, breakdown, discipline = time.distribution, station.breakdown, station.discipline
    interruptions = [
        breakdown.job if breakdown else None,
        station.preempt if is_outranked else None,
        station.shift_end if falls(team.count) and station.shift_end != "finish" else None,
    ]
    causes = [cause for cause in interruptions if cause and discipline.rule != "ps"]
    if "resample" in causes and not isinstance(distribution, Exponential | Constant):
        work = Bounds(distribution.low, work.usual, math.inf)  # a fresh draw can be a short cut
    elif "restart" in causes or ("resample" in causes and isinstance(distribution, Constant)):
        work = work._replace(high=math.inf)
        if breakdown and len(causes) == 1 and discipline.rule != "round_robin":
            work = _restarted(work, distribution, breakdown.uptime.distribution)
    if discipline.overhead:
        turns = means.of_distribution(Clamped(Ceiling(affine(distribution, 1 / discipline.quantum, 0)), 1, math.inf))
        if causes or turns.low != turns.high:
            fewest = max(1.0, work.low / discipline.quantum)
            turns = Bounds(fewest, fewest, math.inf if causes else work.high / discipline.quantum + 1)
        work = work.plus(turns.times(Bounds.exactly(discipline.overhead)))
    return work


def _restarted(work: Bounds, service: Distribution, uptime: Distribution) -> Bounds:
    """Against Poisson failures, a job of length s takes u (exp(s / u) - 1) to get one clear run."""
    if not isinstance(uptime, Exponential) or work.low != work.usual:
        return work
    ratio = work.low / uptime.scale
    if isinstance(service, Exponential):
        return Bounds.exactly(work.low / (1 - ratio) if ratio < 1 else math.inf)
    least = uptime.scale * math.expm1(min(ratio, 700))  # the mean is no less, by Jensen's inequality
    return Bounds(least, least, least if isinstance(service, Constant) else math.inf)


def server_time(station: StationPlan, team: TeamPlan, serving: Bounds, means: Means) -> Bounds:
    """The time that one job keeps a server from others: serving, away and broken. Batches are taken to be full."""
    away = means.of(station.unavailable)
    work = serving.plus(away)
    if breakdown := station.breakdown:
        up, repair = means.of(breakdown.uptime), means.of(breakdown.repair)
        pairs = zip(repair, reversed(up), strict=True)
        stretch = Bounds(*(1 + (product(down, 1 / lasts) if lasts else math.inf) for down, lasts in pairs))
        if breakdown.clock == "busy":
            work = serving.times(stretch).plus(away)
        else:  # a repair can overlap the time away
            work = work.times(stretch)._replace(low=max(product(serving.low, stretch.low), work.low))
    if falls(team.count) and (breakdown or station.unavailable):
        # Repairs and time away can fall off duty, or hold a job over to the next shift.
        work = Bounds(serving.low, work.usual, math.inf if breakdown else work.high)
    return work.times(Bounds.exactly(1 / station.batch[1])) if station.batch else work


def staffing(station: StationPlan, team: TeamPlan, times: list[Time]) -> Bounds:
    """The servers that a team has in the long run. Overtime adds to the most."""
    scheduled = long_run_mean(team.count)
    leaving = falls(team.count)
    if not leaving or station.shift_end != "finish" or station.discipline.rule == "ps":
        return Bounds.exactly(scheduled)
    overrun = math.inf
    if station.discipline.rule in ("fifo", "lifo", "random") and not station.batch and not station.breakdown:
        overrun = max(map(_overrun, times), default=0.0)
    return Bounds(scheduled, scheduled, min(scheduled + leaving * overrun, most(team.count)))


def _overrun(time: Time) -> float:
    """The most that is left, on average, of the job in hand when a shift ends (Lorden's inequality)."""
    if not isinstance(time, Input):
        return math.inf
    if isinstance(time.distribution, Exponential):
        return time.distribution.scale
    mean, square = moment(time.distribution, 1), moment(time.distribution, 2)
    return square / mean if mean and square and mean < math.inf else time.distribution.high
