"""Which parts of a model feel what happens in another."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from sojourn.model.expressions.live.terms import Reads
from sojourn.model.planning.flow import Flow
from sojourn.model.planning.given import GivenKey
from sojourn.model.planning.graphs import reached
from sojourn.model.planning.plan import Parts
from sojourn.model.planning.rules import rules_in

# Between all that may be read and all that may read it, so that not every pair needs a link. No
# node can have a blank name.
_ANYTHING, _HANDED_ON = "", " "


def delay_links(flow: Flow) -> dict[str, set[str]]:
    """For each node and pool, those that feel its delays: next, blocked by it, or using it.

    So does one whose rule reads it.
    """
    links: dict[str, set[str]] = {name: set() for name in (*flow.parts.nodes, *flow.parts.pools)}
    for state in flow.reachable:
        for target in (move.target.node for move in flow.moves[state] if move.target):
            links[state.node].add(target)
            if target in flow.blocking:
                links[target].add(state.node)
        visit = flow.visit(state)
        stops = getattr(flow.parts.nodes[state.node], "breakdowns", ())
        crews = (pool for stop in stops for pool in stop.pools)
        for pool in (*visit.pools, *dict(visit.release), *visit.release_one_of, *crews):
            links[state.node].add(pool)
            links[pool].add(state.node)
    for origin, reader in _readings(flow.parts):
        links.setdefault(origin, set()).add(reader)
        links.setdefault(reader, set())
    return links


def _readings(parts: Parts) -> Iterator[tuple[str, str]]:
    """Pairs of a node or a pool, and one whose rules feel what happens there."""
    if not parts.acting_rules:
        return
    acting = {rule.path for rule in parts.acting_rules}
    owners = {name: list(rules_in(units)) for name, units in parts.pools.items()}
    for name, node in parts.nodes.items():
        owners[name] = [rule for given in node.every_key() for rule in given.rules]
    yield from ((name, _ANYTHING) for name in owners)
    # What is read may be handed on in a variable or an attribute.
    owners[_HANDED_ON] = [rule for rule in parts.rules if rule.path[0] == "controls"]
    for name, rules in owners.items():
        for rule in rules:
            reader = name if rule.path in acting else _HANDED_ON
            named = [_ANYTHING] if rule.named is None else rule.named
            yield from ((origin, reader) for origin in (name, *named) if origin != reader)
            if reader == name and rule.reads & (Reads.VARIABLE | Reads.ATTRIBUTE):
                yield _HANDED_ON, name


def held_up_by(flow: Flow) -> dict[str, dict[str, float]]:
    """For each station and pool, the nodes that can't go on while it is stopped."""
    links: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for state in flow.reachable:
        targets = (move.target for move in flow.moves[state] if move.way == "to")
        ahead = [target.node for target in targets if target and target.node in flow.blocking]
        for name in (*ahead, *flow.visit(state).pools):
            links[name][state.node] = 1.0
    return links


def pools_in_play(flow: Flow) -> dict[str, set[str]]:
    """For each node, the pools whose units a job may hold while it is served there."""
    pools = {name: set[str]() for name in flow.parts.nodes}
    for pool in flow.parts.pools:
        holding = {}
        for state, moves in flow.moves.items():
            is_kept = pool not in dict(flow.visit(state).release)
            holding[state] = [move.target for move in moves if move.target and is_kept]
        users = {own: visit for own in flow.reachable if pool in (visit := flow.visit(own)).pools}
        takers = [
            state
            for state, visit in users.items()
            if pool in dict(visit.acquire) or pool in visit.acquire_one_of
        ]
        for state in (*reached(holding, takers), *users):
            pools[state.node].add(pool)
    return pools


def beyond_theory(flow: Flow) -> set[str]:
    """The nodes and pools that a rule can reach, or a key that the loads don't allow for."""
    origins = {
        node.name: [given for given in node.every_key() if given.unmodelled]
        for node in flow.parts.nodes.values()
        if node.unmodelled
    }
    return within_reach(flow, origins)


def within_reach(flow: Flow, origins: Mapping[str, Iterable[GivenKey]]) -> set[str]:
    """The nodes and pools that feel these nodes' keys, or a rule for a pool's units."""
    ruled = [name for name, units in flow.parts.pools.items() if any(rules_in(units))]
    if not origins and not ruled:
        return set()
    links = delay_links(flow)
    # A source bears on how long the day is, and so on every load of the day.
    if any(source.name in origins for source in flow.parts.sources):
        return set(links)
    for name, pools in pools_in_play(flow).items():
        links[name] |= pools
    for state in flow.reachable:
        links[state.node].update(flow.joins[fork] for fork in state.forks if fork in flow.joins)
        for move in flow.moves[state]:
            if move.target and not move.is_exact:  # its queue steers the sender's other jobs
                links[move.target.node].add(state.node)
    named = (name for keys in origins.values() for given in keys for name in given.names)
    return reached(links, {*ruled, *origins, *named} & links.keys())
