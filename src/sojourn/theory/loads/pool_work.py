"""How many units of a pool the jobs hold on average."""

from __future__ import annotations

import math
from collections.abc import Mapping

from sojourn.model.planning.flow import State
from sojourn.theory.loads.demand import Demand
from sojourn.theory.loads.equations import carried, product
from sojourn.theory.loads.traffic import Traffic
from sojourn.theory.loads.work import Bounds, fullest_batch

Demands = Mapping[str, Demand]  # by station


def pool_work(pool: str, users: list[State], traffic: Traffic, demands: Demands) -> Bounds:
    """It has no upper bound if units are kept through waits: acquired, in a batch, or blocked."""
    work, acquired = Bounds.exactly(0.0), {}
    for state in users:
        visit, station = traffic.flow.visit(state), traffic.stations[state.node]
        kept = 1.0 if traffic.retries.get(state) == [state] else traffic.kept[state]
        served = product(traffic.low[state], kept)
        rate = Bounds(served, traffic.usual[state], traffic.high[state])
        if used := dict(visit.uses).get(pool):
            each = _serving(state, demands).times(Bounds.exactly(used / fullest_batch(station)))
            work = work.plus(rate.times(each))
        if taken := dict(visit.acquire).get(pool):
            acquired[state] = taken * served
        if taken or station.batch or traffic.is_blocked(state):
            work = work._replace(high=math.inf)
    return work.plus(Bounds.exactly(_held(pool, acquired, traffic, demands)))


def _serving(state: State, demands: Demands) -> Bounds:
    times = demands[state.node].serving[state].values() if state.node in demands else ()
    if not times:
        return Bounds.exactly(0.0)
    lows, usuals, highs = zip(*times, strict=True)
    return Bounds(min(lows), min(usuals), max(highs))


def _held(pool: str, acquired: dict[State, float], traffic: Traffic, demands: Demands) -> float:
    """The fewest acquired units: those held during service, up to the first release."""
    shares: dict[State, dict[State, float]] = {}
    pending = list(acquired)
    while pending:
        state = pending.pop()
        if state not in shares:
            is_released = pool in dict(traffic.flow.visit(state).release)
            onward = {} if is_released else traffic.low_shares[state]
            shares[state] = {
                target: share
                for target, share in onward.items()
                if target not in acquired and not target.forks
            }
            pending += shares[state]
    held = []
    for state, units in carried(shares, acquired).items():
        kept = 1.0 if state in acquired else traffic.kept[state]
        held.append(product(product(units, kept), _serving(state, demands).low))
    return sum(held)
