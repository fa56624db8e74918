"""Joins that assemble unrelated jobs: the scarcest class sets the pace, and the rest pile up."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Literal, TypeGuard

from sojourn.model.expressions.live.terms import Reads
from sojourn.model.planning.flow import Flow, Move, State
from sojourn.model.planning.graphs import reached
from sojourn.model.planning.plan import JoinPlan, NodePlan
from sojourn.theory.loads.equations import carried, product
from sojourn.theory.loads.moves import Shares, added, has_known_shares

End = Literal["low", "usual", "high"]


def is_assembly(node: NodePlan) -> TypeGuard[JoinPlan]:
    """Whether it is a join with `takes`."""
    return isinstance(node, JoinPlan) and bool(node.takes)


def fed_by_itself(flow: Flow) -> list[str]:
    """The assemblies that a job can come back to. Their pace depends on their own past."""
    names = [name for name, node in flow.parts.nodes.items() if is_assembly(node)]
    edges: defaultdict[str, set[str]] = defaultdict(set, {name: set() for name in flow.parts.nodes})
    for state in flow.reachable if names else ():
        edges[state.node] |= {move.target.node for move in flow.moves[state] if move.target}
    return [name for name in names if name in reached(edges, edges[name])]


class Assemblies:
    """The traffic equations are linear but for these, so each one's kits enter as a source's do."""

    def __init__(
        self,
        flow: Flow,
        onward: Mapping[State, list[Move]],
        kept: Mapping[State, float],
        fed: Collection[State],
    ) -> None:
        """`fed` has the states that jobs keep coming to."""
        self.flow, self.onward, self.kept, self.fed = flow, onward, kept, fed
        self.joins = {name: node for name, node in flow.parts.nodes.items() if is_assembly(node)}
        self.states = {name: [s for s in flow.reachable if s.node == name] for name in self.joins}

    def carried(
        self, shares: Shares, entering: Mapping[State, float], end: End
    ) -> dict[State, float]:
        """The flow through each state, at one end of its bounds."""
        if not self.joins:
            return carried(shares, entering)
        shares, made = dict(shares), dict[str, float]()
        for state in (state for own in self.states.values() for state in own):
            refused = [move for move in self.flow.moves[state] if move.way != "to"]
            may_be_refused = end == "high" and self.kept[state] < 1
            shares[state] = dict.fromkeys(added(refused), 1.0) if may_be_refused else {}
        ways = {name: self._ways(name, end) for name in self.joins}
        for _ in range(len(self.joins) + 1):  # each round settles one more in a row of them
            inflow = defaultdict(float, entering)
            for name, kits in made.items():
                for target, share in ways[name].items():
                    inflow[target] += product(kits, share)
            flows = carried(shares, inflow)
            made, before = {name: self._kits(name, flows, end) for name in self.joins}, made
            if made == before:
                break
        return flows

    def kits_of(self, name: str, flows: Mapping[State, float]) -> dict[str, float]:
        """By class: how many kits per unit of time its jobs are enough for."""
        takes = self.joins[name].takes
        found = dict.fromkeys(takes, 0.0)
        for state in self.states[name]:
            found[state.role.job_class] += flows[state] / takes[state.role.job_class]
        return found

    def _kits(self, name: str, flows: Mapping[State, float], end: End) -> float:
        states = self.states[name]
        if end == "low":
            flows = {state: product(flows[state], self.kept[state]) for state in states}
        kits = self.kits_of(name, flows)
        if end == "high":  # a stock that is there from the start may last for a day
            coming = {state.role.job_class for state in states if state in self.fed}
            return min((kits[each] for each in coming), default=0.0)
        return min(kits.values())

    def _ways(self, name: str, end: End) -> dict[State, float]:
        """Where a kit goes. Any of its jobs may be the one that carries on."""
        size, options = sum(self.joins[name].takes.values()), []
        for state in self.states[name]:
            visit, onward = self.flow.visit(state), self.onward[state]
            moves = [move._replace(share=move.share * size) for move in onward]
            if end != "usual" and not has_known_shares(visit.to):
                most = 1.0 if visit.split is None else math.inf
                moves = [move._replace(share=most) for move in moves if end == "high"]
            options.append(added(moves))
        targets = {target: None for option in options for target in option}
        if end == "usual" or self._are_alike(name):
            return {to: sum(own.get(to, 0.0) for own in options) / len(options) for to in targets}
        pick = min if end == "low" else max
        return {to: pick(own.get(to, 0.0) for own in options) for to in targets}

    def _are_alike(self, name: str) -> bool:
        """Whether it makes no difference from here on which class carries on."""
        flow, parts, classes = self.flow, self.flow.parts, self.joins[name].takes
        edges = {s: [m.target for m in flow.moves[s] if m.target] for s in flow.reachable}
        treatments = defaultdict(set)
        for state in reached(edges, self.states[name]):
            node, job_class = parts.nodes[state.node], state.role.job_class
            if job_class in classes and node.name != name:
                teams = getattr(node, "teams", ())
                skills = tuple((own.can_serve(job_class), own.skill(job_class)) for own in teams)
                kit = job_class if is_assembly(node) else None
                rank = parts.priority(state.node, state.role)
                treatments[state.node].add((id(flow.visit(state)), rank, skills, kit))
        return (
            all(len(own) == 1 for own in treatments.values())
            and not any(parts.classes[each].route for each in classes)
            and not any(rule.reads & (Reads.JOB | Reads.PREVIOUS) for rule in parts.acting_rules)
        )
