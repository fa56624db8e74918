"""Which parts of a model feel a delay in another."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Mapping

from sojourn.model.planning.graphs import reached
from sojourn.model.planning.validation import Plan


def delay_links(plan: Plan) -> dict[str, set[str]]:
    """For each node and pool, those that feel its delays: downstream, blocked upstream, or sharing a pool."""
    links: dict[str, set[str]] = {name: set() for name in (*plan.parts.nodes, *plan.parts.pools)}
    blockers = {station.name for station in plan.parts.stations if station.blocks}
    for state in plan.flow.reachable:
        for target in (move.target.node for move in plan.flow.moves[state] if move.target):
            links[state.node].add(target)
            links[target] |= {state.node} if target in blockers else set()
        visit = plan.flow.visit(state)
        for pool, _ in (*visit.uses, *visit.acquire, *visit.release):
            links[state.node].add(pool)
            links[pool].add(state.node)
    return links


def spread(
    amounts: Mapping[str, float], links: Mapping[str, Mapping[str, float]]
) -> defaultdict[str, float]:
    """For each node, the largest amount that reaches it from another. Each link passes on its own share of it."""
    found = defaultdict[str, float](float)
    pending = [(-amount, name) for name, amount in amounts.items() if amount > 0]
    heapq.heapify(pending)
    done = set()
    while pending:
        amount, name = heapq.heappop(pending)
        if name not in done:
            done.add(name)
            for target, passed in links.get(name, {}).items():
                if passed > 0 and target != name:
                    found[target] = max(found[target], -amount * passed)
                    heapq.heappush(pending, (amount * passed, target))
    return found


def held_up_by(plan: Plan) -> dict[str, dict[str, float]]:
    """For each station and pool, the nodes that can't go on while it is stopped."""
    links: defaultdict[str, dict[str, float]] = defaultdict(dict)
    blockers = {station.name for station in plan.parts.stations if station.blocks}
    for state in plan.flow.reachable:
        visit, targets = (
            plan.flow.visit(state),
            (move.target for move in plan.flow.moves[state] if move.way == "to"),
        )
        ahead = [target.node for target in targets if target and target.node in blockers]
        for name in (*ahead, *(pool for pool, _ in (*visit.uses, *visit.acquire))):
            links[name][state.node] = 1.0
    return links


def pools_in_play(plan: Plan) -> dict[str, set[str]]:
    """For each node, the pools whose units a job may hold while it is served there."""
    flow, pools = plan.flow, {name: set[str]() for name in plan.parts.nodes}
    for pool in plan.parts.pools:
        holding = {
            state: []
            if pool in dict(flow.visit(state).release)
            else [m.target for m in moves if m.target]
            for state, moves in flow.moves.items()
        }
        takers = [state for state in flow.reachable if pool in dict(flow.visit(state).acquire)]
        users = [state for state in flow.reachable if pool in dict(flow.visit(state).uses)]
        for state in (*reached(holding, takers), *users):
            pools[state.node].add(pool)
    return pools
