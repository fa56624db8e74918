"""How many jobs took each way through the network.

The engine counts jobs at nodes, not on the ways between them. A way gets what the other ways leave
unexplained at one of its ends. Where those counts don't settle it, it gets its fixed share of the
jobs that left. Where the shares depend on the queues too, it has no figure.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sojourn.model.keys import EXIT
from sojourn.model.planning.flow import State
from sojourn.model.planning.plan import NO_CLASS, JoinPlan, NodePlan, StationPlan
from sojourn.model.planning.validation import Plan
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address

LEAVING_BY = {
    "to": ("departures",),
    "on_drop": ("dropped",),
    "on_abandon": ("abandoned", "balked"),
    "on_timeout": ("timed_out",),
    "on_interrupt": ("interrupted",),
}
OFFERED = "arrivals", "dropped", "balked"


class Way(NamedTuple):
    """An arrow of the network."""

    origin: str
    target: str  # a node, exit or lost
    way: str  # its key: "to", or one that diverts jobs, such as "on_drop"


Shares = dict[str, float | None]  # by target


def flows(plan: Plan, estimates: Mapping[str, Estimate]) -> dict[Way, float | None]:
    """The mean number of jobs in a replication that take each way."""

    def count(subject: str, metrics: tuple[str, ...]) -> float:
        own = (estimates.get(Address(subject, metric)) for metric in metrics)
        return sum(each.value or 0.0 for each in own if each is not None)

    states: defaultdict[tuple[str, str], list[State]] = defaultdict(list)
    for state in plan.flow.reachable:
        states[state.node, state.role.job_class].append(state)
    found: dict[Way, float | None] = {}
    for (node, job_class), own in states.items():
        for way, metrics in LEAVING_BY.items():
            if job_class == NO_CLASS:
                classes = (other for other in plan.flow.visitors[node] if other != NO_CLASS)
                in_classes = sum(count(f"{node}[{other}]", metrics) for other in classes)
                jobs = max(count(node, metrics) - in_classes, 0.0)
            else:
                jobs = count(f"{node}[{job_class}]", metrics)
            each = [
                _shares(plan, state, way) or ({EXIT: 1.0} if jobs > 1e-9 else {}) for state in own
            ]
            for target in dict.fromkeys(target for shares in each for target in shares):
                # A class that comes twice on its route is counted as one, so they must agree.
                share, *others = {shares.get(target, 0.0) for shares in each}
                earlier = found.get(Way(node, target, way), 0.0)
                known = (
                    None if others or share is None or earlier is None else earlier + share * jobs
                )
                found[Way(node, target, way)] = known
    # A way that no count belongs to is unknown, or the others into its target would get its jobs.
    for state in plan.flow.reachable:
        for move in plan.flow.moves[state]:
            if move.way not in LEAVING_BY:
                target = move.target.node if move.target else move.end or EXIT
                found[Way(state.node, target, move.way)] = None

    forks = {state.node for state in plan.flow.reachable if plan.flow.visit(state).makes_parts}
    meeting: defaultdict[tuple[str, tuple[str, ...]], list[Way]] = defaultdict(list)
    for each_way in found:
        station = plan.parts.nodes.get(each_way.target)
        if _assembles(station) or (isinstance(station, StationPlan) and not station.initial):
            meeting[each_way.target, OFFERED].append(each_way)
        if each_way.origin not in forks and each_way.way in LEAVING_BY:
            meeting[each_way.origin, LEAVING_BY[each_way.way]].append(each_way)
    # One way's own count comes before a difference of counts, which their edges can blur.
    ordered = sorted(meeting, key=lambda key: (len(meeting[key]), key[1] == OFFERED))
    balances = [(meeting[key], count(*key)) for key in ordered]
    counted: dict[Way, float | None] = dict.fromkeys(found)
    _balance(counted, balances)
    found |= {way: jobs for way, jobs in counted.items() if jobs is not None}
    _balance(found, balances)
    return found


def _assembles(node: NodePlan | None) -> bool:
    return isinstance(node, JoinPlan) and bool(node.takes)


def _balance(found: dict[Way, float | None], balances: list[tuple[list[Way], float]]) -> None:
    """Fills in each way that is the last unknown among ways whose total was counted."""
    settled = True
    while settled:
        settled = False
        for ways, total in balances:
            unknown = [way for way in ways if found[way] is None]
            if len(unknown) == 1:
                found[unknown[0]] = max(total - sum(found[way] or 0.0 for way in ways), 0.0)
                settled = True


def _shares(plan: Plan, state: State, way: str) -> Shares:
    shares: Shares = {}
    for target, share, is_exact in _moves(plan, state, way):
        earlier = shares.get(target, 0.0)
        shares[target] = earlier + share if is_exact and earlier is not None else None
    if ("nodes", state.node) in plan.varying and len(shares) > 1:
        return dict.fromkeys(shares)  # `once` may give each replication shares of its own
    return shares


def _moves(plan: Plan, state: State, way: str) -> Iterator[tuple[str, float, bool]]:
    # Which class a kit leaves in is not counted, and its other parts go nowhere.
    is_kit = way == "to" and _assembles(plan.parts.nodes[state.node])
    for move in (move for move in plan.flow.moves[state] if move.way == way and move.share):
        # The arrows into a join are those of the parts.
        if not (move.is_rejoining or (is_kit and move.end == state.node)):
            target = move.target.node if move.target else move.end or EXIT
            yield target, move.share, move.is_exact and not is_kit
