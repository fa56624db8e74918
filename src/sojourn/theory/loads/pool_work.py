"""How many units of some pools the jobs and the repairs hold on average."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping

from sojourn.model.planning.flow import State
from sojourn.model.planning.station_parts import Units
from sojourn.theory.loads.equations import carried, product
from sojourn.theory.loads.means import Bounds
from sojourn.theory.loads.stations.batching import fullest_batch
from sojourn.theory.loads.stations.demand import Demand
from sojourn.theory.loads.stations.stops import Stops
from sojourn.theory.loads.traffic import Traffic

Demands = Mapping[str, Demand]  # by station
Pools = frozenset[str]


def _units(pools: Pools, certain: Units, one_of: Collection[str]) -> Bounds:
    """How many of these pools' units a claim takes."""
    sure = sum(units for pool, units in certain if pool in pools)
    must, may = bool(one_of) and pools.issuperset(one_of), not pools.isdisjoint(one_of)
    return Bounds.between(sure + must, sure + may)


def pool_work(pools: Pools, users: list[State], traffic: Traffic, demands: Demands) -> Bounds:
    """It has no upper bound if units are kept through waits: acquired, in a batch, or blocked."""
    work, acquired = Bounds.exactly(0.0), {}
    for state in users:
        visit, station = traffic.flow.visit(state), traffic.stations[state.node]
        kept = 1.0 if traffic.retries.get(state) == [state] else traffic.kept[state]
        served = product(traffic.low[state], kept)
        rate = Bounds(served, traffic.usual[state], traffic.high[state])
        used = _units(pools, visit.uses, visit.uses_one_of).scaled(1 / fullest_batch(station))
        work = work.plus(rate.times(_holding(state, demands).times(used)))
        taken = _units(pools, visit.acquire, visit.acquire_one_of)
        if taken.low:
            acquired[state] = taken.low * served
        if taken.high or station.batch or traffic.is_blocked(state):
            work = work._replace(high=math.inf)
    return work.plus(Bounds.exactly(_held(pools, acquired, traffic, demands)))


def repair_work(pools: Pools, stops: Stops, demands: Demands) -> Bounds:
    """The units that repairs hold."""
    work = Bounds.exactly(0.0)
    found = (pair for pool in sorted(pools) for pair in stops.crews.get(pool, ()))
    for station, stop in {stop.path: (station, stop) for station, stop in found}.values():
        demand = demands[station.name]
        servers = stops.under_repair(station, stop, demand.serving(), demand.costing.in_hand)
        work = work.plus(servers.times(_units(pools, stop.uses, stop.uses_one_of)))
    return work


def _holding(state: State, demands: Demands) -> Bounds:
    costs = demands[state.node].costs[state].values() if state.node in demands else ()
    return Bounds.spanning(cost.holding for cost in costs) if costs else Bounds.exactly(0.0)


def _held(pools: Pools, acquired: dict[State, float], traffic: Traffic, demands: Demands) -> float:
    """The fewest acquired units: those held during service, up to the first release."""
    shares: dict[State, dict[State, float]] = {}
    pending = list(acquired)
    while pending:
        state = pending.pop()
        if state not in shares:
            visit = traffic.flow.visit(state)
            is_released = pools.intersection((*dict(visit.release), *visit.release_one_of))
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
        # Work that is left behind keeps none of the units that its job had acquired.
        kept *= traffic.passed[state] == traffic.kept[state]
        held.append(product(product(units, kept), _holding(state, demands).low))
    return sum(held)
