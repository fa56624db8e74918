"""Sorts jobs into open streams, of known rates, and closed chains, of known populations."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, field

from sojourn.errors import OverloadedError
from sojourn.model.distributions.base import Continuous, Distribution
from sojourn.model.distributions.composite import Affine, Mixture, Sum, Truncated
from sojourn.model.planning.flow import Flow, State
from sojourn.model.planning.graphs import cycles, reached
from sojourn.model.planning.plan import Role
from sojourn.theory.exact.assumptions import Effort, arrival_rate, refusal
from sojourn.theory.exact.stays import Queue, Stream
from sojourn.theory.loads.equations import carried
from sojourn.theory.loads.moves import added
from sojourn.theory.loads.verdicts import overloaded
from sojourn.theory.rules.speeds import fixed_speed
from sojourn.vocabulary import Sentence


@dataclass(frozen=True)
class Chain:
    """Closed jobs that pass through the same states."""

    visits: dict[State, float]  # relative to one another
    jobs: Counter[str] = field(default_factory=Counter)  # by the class that they started in


class Streams:
    """Solves the traffic equations, and gives each station its streams."""

    def __init__(self, flow: Flow, effort: Effort) -> None:
        self.flow, self.parts = flow, flow.parts
        self.shares = {state: added(flow.moves[state]) for state in flow.reachable}
        self.ends = {
            s
            for s in self.shares
            if any(move.target is None and move.share for move in flow.moves[s])
        }
        self.entering: dict[str, dict[State, float]] = {}
        for source in self.parts.sources:
            for name, chance in zip(
                source.classes.names, source.classes.probabilities, strict=True
            ):
                if chance:
                    self.entering.setdefault(name, {})[State(source.name, Role(name))] = (
                        chance * arrival_rate(source)
                    )
        self.by_entry: dict[
            str, dict[State, float]
        ] = {}  # the rate at each state, by the class that jobs entered in
        self.rates: dict[State, float] = {}
        for name, entering in self.entering.items():
            within = reached(self.shares, entering)
            effort.spend(3e-5 * len(within), "so large a network", "stations")
            self.by_entry[name] = carried(
                {s: onward for s, onward in self.shares.items() if s in within}, entering
            )
            for state, rate in self.by_entry[name].items():
                if rate == math.inf:
                    raise OverloadedError(overloaded(None), self.parts.nodes[state.node].path)
                self.rates[state] = self.rates.get(state, 0.0) + rate
        self.chains = self._chains()
        self.queues = {station.name: Queue(station, []) for station in self.parts.stations}
        for chain, rates in [(None, self.rates), *enumerate(chain.visits for chain in self.chains)]:
            for state, rate in rates.items():
                if rate and (queue := self.queues.get(state.node)):
                    priority = self.parts.priority(state.node, state.role)
                    visit, speed = flow.visit(state), fixed_speed(queue.station) or 1.0
                    queue.streams.append(
                        Stream(state, visit, priority, rate / queue.copies, chain, speed)
                    )
        for chain_jobs in self.chains:
            self._require_mixing(chain_jobs)

    def _chains(self) -> list[Chain]:
        # Where a job in each state can end up: in closed loops, or outside (None). Two fates are
        # already too many.
        fates: dict[State, set[int | None]] = {}
        loops = cycles(self.shares)
        for index, loop in reversed(list(enumerate(loops))):
            fate: set[int | None] = set() if self.ends.isdisjoint(loop) else {None}
            for target in (target for state in loop for target in self.shares[state]):
                fate |= fates.get(target, set()) if len(fate) < 2 else set()
            fates |= dict.fromkeys(loop, fate or {index})
        chains: dict[int, Chain] = {}
        for station in self.parts.stations:
            for name, count in (pair for pair in station.initial.items() if pair[1]):
                end, *others = fates[self.flow.entry(station.name, name)]
                if others:
                    raise refusal(
                        Sentence("jobs that chance can trap for ever in one part of a network"),
                        *station.path,
                        "initial",
                    )
                if end is not None:
                    if end not in chains:
                        chains[end] = Chain(self._visits(loops[end]))
                    chains[end].jobs[name] += count * (station.copies or 1)
        return list(chains.values())

    def _visits(self, loop: list[State]) -> dict[State, float]:
        """The visits to each state between two visits to the first."""
        cut = {
            state: {to: share for to, share in self.shares[state].items() if to != loop[0]}
            for state in loop
        }
        visits = carried(cut, {loop[0]: 1.0})
        if math.inf in visits.values():
            raise refusal(
                "routing chances so small that rounding loses them",
                *self.parts.nodes[loop[0].node].path,
            )
        return visits

    def _require_mixing(self, chain: Chain) -> None:
        """On a grid of fixed times closed jobs can stay in step, so their start matters."""
        times = [
            getattr(self.flow.visit(state).service, "distribution", None) for state in chain.visits
        ]
        if not any(time and _has_density(time) for time in times):
            path = self.parts.nodes[next(iter(chain.visits)).node].path
            raise refusal(
                Sentence(
                    "a closed loop with only fixed or listed times, where jobs can stay in step"
                ),
                *path,
                "service",
            )


def _has_density(time: Distribution) -> bool:
    if isinstance(time, Mixture):
        return any(
            chance and _has_density(part)
            for chance, part in zip(time.probabilities, time.members, strict=True)
        )
    if isinstance(time, Affine | Sum | Truncated):
        return any(map(_has_density, time.parts))
    return isinstance(time, Continuous) and time.low < time.high
