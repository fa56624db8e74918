"""How a short day differs from an endless one: work spills over, and servers start unbroken."""

from __future__ import annotations

import math
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from sojourn.model.distributions.composite import affine
from sojourn.model.distributions.families import Exponential
from sojourn.model.planning.flow import Flow, State
from sojourn.model.planning.key_reader import Input
from sojourn.model.planning.plan import StationPlan
from sojourn.model.planning.rules import Rule
from sojourn.model.planning.station_parts import BreakdownPlan
from sojourn.theory.loads.equations import carried, product
from sojourn.theory.loads.means import Means, Time
from sojourn.theory.loads.moves import added
from sojourn.theory.loads.traffic import Traffic
from sojourn.theory.moments import moment
from sojourn.theory.rules.speeds import fixed_speed

NEGLIGIBLE = 0.05  # of a day's server time


class Lag(NamedTuple):
    """How long after a job enters the model a piece of its work is done, if it never waits."""

    mean: float = 0.0
    variance: float = 0.0

    def window(self, start: float, length: float) -> tuple[float, float]:
        """The span with the mean and variance of the times at which these arrivals' work is done.

        No way of spreading work with that variance has a lower peak than spreading it evenly over
        this span.
        """
        width = math.sqrt(length**2 + 12 * self.variance)
        if not math.isfinite(width + self.mean):
            return start, math.inf
        first = max(start + self.mean - (width - length) / 2, start)
        return first, first + width


def _moments(time: Time) -> tuple[float, ...]:
    """The first two, and the third of a gamma time that has them.

    One that isn't known may be of any size.
    """
    if not isinstance(time, Input):
        return (0.0 if time is None else math.inf,) * 3
    first, second = (
        math.inf if (found := moment(time.distribution, power)) is None else found
        for power in (1, 2)
    )
    return (
        first,
        second,
        second * (2 * second / first - first) if 0 < first * second < math.inf else second,
    )


def lags(flow: Flow) -> dict[str, Lag]:
    """For each station and pool.

    What a function of the user's takes is left out at its own station, as in its load.
    """
    traffic, moments = Traffic(flow, Means(flow), True, "none"), cache(_moments)
    jobs = {state: rate if math.isfinite(rate) else 1.0 for state, rate in traffic.usual.items()}
    shares = {state: added(traffic.onward[state]) for state in traffic.states}
    times = {state: _service(flow, state, traffic.means) for state in traffic.states}
    own = {state: moments(time) for state, time in times.items()}

    def passed_on(amounts: dict[State, float]) -> defaultdict[State, float]:
        following: defaultdict[State, float] = defaultdict(float)
        for state, amount in amounts.items():
            for target, share in shares[state].items():
                following[target] += product(amount, share)
        return defaultdict(float, carried(shares, following))

    # The time that jobs have spent before they come to each state, and its square, summed over the
    # jobs.
    spent = passed_on({s: product(jobs[s], own[s][0]) for s in jobs})
    squared = passed_on(
        {s: product(jobs[s], own[s][1]) + 2 * product(spent[s], own[s][0]) for s in jobs}
    )
    sums: defaultdict[str, list[float]] = defaultdict(lambda: [0.0, 0.0, 0.0])
    for state in (state for state in jobs if isinstance(times[state], Input)):
        visit, (first, second, third) = flow.visit(state), own[state]
        for name in (state.node, *visit.pools):
            sums[name][0] += product(jobs[state], first)
            sums[name][1] += product(spent[state], first) + product(jobs[state], second) / 2
            sums[name][2] += product(squared[state], first) + product(spent[state], second)
            sums[name][2] += product(jobs[state], third) / 3
    return {
        name: Lag(
            lag / work,
            max(square / work - (lag / work) ** 2, 0.0) if square < math.inf else math.inf,
        )
        for name, (work, lag, square) in sums.items()
        if 0 < work < math.inf
    }


def _service(flow: Flow, state: State, means: Means) -> Time:
    """At the station's speed. A rule whose mean is bounded is taken to be exponential."""
    node = flow.parts.nodes[state.node]
    if not isinstance(node, StationPlan):
        return None
    teams = (team.service for team in node.teams if team.can_serve(state.role.job_class))
    time = flow.visit(state).service or next(filter(None, teams), None)
    if isinstance(time, Rule) and 0 < (mean := means.of(time, state).high) < math.inf:
        time = Input(time.path, Exponential(mean))
    if isinstance(time, Input) and (speed := fixed_speed(node) or 1.0) != 1:
        return Input(time.path, affine(time.distribution, 1 / speed, 0))
    return time


def least_repair(breakdown: BreakdownPlan, length: float) -> float | None:
    """The mean repair that would cost as little, in the long run, as breakdowns can in this time.

    None if that is all but the true one. Lorden's inequality bounds the number of uptimes that
    begin.
    """
    up, up_squared, _ = _moments(breakdown.uptime)
    down, down_squared, _ = _moments(breakdown.repair)
    if not up or not down:
        return None
    if up + down == math.inf:
        return 0.0
    cycle, usual = up + down, up / (up + down)
    most = min(usual * (1 + (up_squared + 2 * up * down + down_squared) / cycle / length), 1.0)
    return None if most <= usual * (1 + NEGLIGIBLE) else up * (1 / most - 1)


def planned_repairs(stop: BreakdownPlan, start: float, end: float) -> float:
    """The time for the stops by the calendar that fall wholly between two times, if on time."""
    assert stop.every is not None and stop.first is not None
    repair = _moments(stop.repair)[0]
    if repair == math.inf:
        return 0.0
    first = max(math.ceil((start - stop.first) / stop.every), 0)
    return repair * max(math.floor((end - repair - stop.first) / stop.every) + 1 - first, 0)
