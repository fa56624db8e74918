"""How many jobs come to each state in the long run, if no queue grows: least, usual and most."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Literal

from sojourn.model.planning.flow import Flow, Move, State
from sojourn.model.planning.graphs import cycles, reached, reaching
from sojourn.model.planning.plan import JoinPlan, Role, SourcePlan, StationPlan
from sojourn.model.planning.rules import LevelRule
from sojourn.model.traits import Trait
from sojourn.theory.loads.assembly import Assemblies, is_assembly
from sojourn.theory.loads.equations import carried, product
from sojourn.theory.loads.means import Bounds, Means
from sojourn.theory.loads.moves import Shares, added, counted_moves, most_parts, most_tries
from sojourn.theory.loads.stations.admission import leaves_work, poisson_rates, served_shares

LONGEST_RETRY = 200  # states followed to see whether a diverted job must come back


# What is made of the jobs that may not stay. A day is too short for the steady state's shares to
# hold.
Losses = Literal["steady", "bounded", "none"]


class Traffic:
    """The rate of jobs into each state: `low`, `usual` and `high`.

    `kept` is the least share of them that stay to be served there, and `passed` the least that then
    go on. They differ where a job times out and leaves its work behind.
    """

    def __init__(
        self,
        flow: Flow,
        means: Means,
        is_random: bool,
        losses: Losses,
        fastest: Mapping[str, float] | None = None,
    ) -> None:
        """`fastest` has the highest rate at which each blockable source can get jobs in."""
        self.fastest = fastest or {}
        self.flow, self.parts, self.is_random = flow, flow.parts, is_random
        self.states = flow.reachable
        self.stations = {station.name: station for station in self.parts.stations}
        self.states_at = states_by_station(self.states, self.stations)
        self.means, moves = means, counted_moves(flow, means)
        self.onward = {
            state: [m for m in moves[state] if m.way == "to" and m.share] for state in self.states
        }
        self.moves = self.onward if losses == "none" else moves
        self.edges = {
            state: [m.target for m in self.moves[state] if m.target and m.share]
            for state in self.states
        }
        self.poisson = poisson_rates(flow)
        self.kept = {state: 1.0 if losses == "none" else self._kept(state) for state in self.states}
        # Where `kept` is exact.
        self.settled = dict(self._settled(means)) if losses == "steady" else {}
        self.kept |= self.settled
        self.passed = {
            state: 0.0 if losses != "none" and leaves_work(flow.visit(state)) else kept
            for state, kept in self.kept.items()
        }
        self.retries = {
            state: self._retries(state) for state in self.states if self.kept[state] < 1
        }
        self._joins_all = not any(self._loses_parts(state) for state in self.states)
        rates = dict(pair for source in self.parts.sources for pair in self._rates(source, means))
        self.open = reached(self.edges, [state for state, rate in rates.items() if rate.high])
        self.low_shares: Shares = {state: self._low_shares(state) for state in self.states}
        self.assemblies = Assemblies(flow, self.onward, self.kept, self.open)
        lows, usuals, highs = ({s: rate[end] for s, rate in rates.items()} for end in range(3))
        self.low = self.assemblies.carried(self.low_shares, lows, "low")
        self.usual = self.high = self.low
        if any(rate.low != rate.high for rate in rates.values()) or any(
            map(self._is_uncertain, self.states)
        ):
            usual = {state: added(self.onward[state]) for state in self.states}
            high = {state: self._high_shares(state) for state in self.states}
            self.usual = self.assemblies.carried(usual, usuals, "usual")
            self.high = self.assemblies.carried(high, highs, "high")
        for state in self._traps():
            self.low[state] = self.usual[state] = self.high[state] = math.inf
        starts = [state for state in flow.entries if state not in self.open]
        self.closed = reached(self.edges, starts) - flow.leaving

    @cached_property
    def feeds(self) -> dict[str, list[tuple[State, Move]]]:
        """For each node: the moves that lead to it, and the states that they start from."""
        found: dict[str, list[tuple[State, Move]]] = {name: [] for name in self.parts.nodes}
        for state in self.states:
            for move in self.flow.moves[state]:
                if move.target and move.share:
                    found[move.target.node].append((state, move))
        return found

    def served(self, state: State) -> Bounds:
        """The jobs per unit of time that must be served here, in this state or in a retry."""
        fewest = self.low[state]
        if not self.retries.get(state):
            fewest = product(fewest, self.kept[state])
        share = self.settled.get(state, 1.0)
        return Bounds(fewest, product(self.usual[state], share), product(self.high[state], share))

    def _settled(self, means: Means) -> Iterator[tuple[State, float]]:
        for name, states in self.states_at.items():
            if any(self.kept[state] < 1 for state in states) and all(
                state in self.poisson for state in states
            ):
                rates = {state: self.poisson[state] for state in states}
                shares = served_shares(self.flow, self.stations[name], rates, means)
                yield from (shares or {}).items()

    def held_back(self, source: SourcePlan) -> dict[State, float]:
        """For each job that it gets in: the fewest visits to stations whose backlog blocks it."""
        entering = {
            State(source.name, Role(name)): p
            for name, p in zip(source.classes.names, source.classes.probabilities, strict=True)
        }
        shares = {
            state: {target: share for target, share in onward.items() if self._blocks(target)}
            for state, onward in self.low_shares.items()
        }
        return {
            state: visits * self.kept[state]
            for state, visits in carried(shares, entering).items()
            if visits
        }

    def is_blocked(self, state: State) -> bool:
        """Whether a job served in this state can be kept here by a full station ahead."""
        targets = (move.target for move in self.onward[state] if move.target)
        return any(self._blocks(target) and target.node != state.node for target in targets)

    def choices(self, state: State) -> list[Move]:
        """The moves whose shares can't be known."""
        in_step = self.flow.visit(state).to.choice.rule == "round_robin" and not self.is_random
        # Without chance, classes that share a round robin can fall into step with it.
        if in_step and len(self.flow.visitors[state.node]) > 1 and self.onward[state][1:]:
            return self.onward[state]
        return [move for move in self.onward[state] if not move.is_exact]

    def _blocks(self, state: State) -> bool:
        return state.node in self.flow.blocking and self.flow.visit(state).may(Trait.DROPS)

    def _rates(self, source: SourcePlan, means: Means) -> Iterator[tuple[State, Bounds]]:
        if not source.is_endless:
            return
        if isinstance(source.rate, LevelRule):
            rate = Bounds(0.0, math.nan, math.inf)
        elif source.rate is not None:
            rate = Bounds.exactly(source.rate.long_run_mean)
        else:
            gap = means.of(source.gaps)
            rate = Bounds(*(1 / mean if mean else math.inf for mean in reversed(gap)))
        if source.batch is not None:
            rate = rate.times(means.of(source.batch))
        states = [State(source.name, Role(name)) for name in source.classes.names]
        if any(map(self.is_blocked, states)):
            # A blocked source sends nothing meanwhile.
            fastest = self.fastest.get(source.name, math.inf)
            rate = Bounds(0.0, min(rate.usual, fastest), min(rate.high, fastest))
        for state, chance in zip(states, source.classes.probabilities, strict=True):
            yield state, rate.times(Bounds.exactly(chance))

    def _kept(self, state: State) -> float:
        """The least share of the jobs offered that stay to be served."""
        station, visit = self.stations.get(state.node), self.flow.visit(state)
        if station is None:
            return 0.0 if visit.may(Trait.DROPS) and not self._blocks(state) else 1.0
        if station.turns_away(visit) or self.is_cut_short(state):
            return 0.0
        if station.discipline.shares_among_all and isinstance(station.teams[0].count, float):
            return 1.0  # every job starts at once, so none gives up
        if all(team.count == math.inf for team in station.teams) and not visit.may(Trait.HOLDS):
            return 1.0
        return 0.0 if visit.may(Trait.ABANDONS | Trait.REMOVES) else 1 - visit.most_refusing

    def is_cut_short(self, state: State) -> bool:
        """Whether a job may leave in the midst of its service, with the rest of it undone."""
        station, visit = self.stations.get(state.node), self.flow.visit(state)
        if visit.timeout is not None and not leaves_work(visit):
            return True
        if station is None or visit.on_interrupt is None:
            return False
        ranks = (self.parts.priority(own.node, own.role) for own in self.states_at[state.node])
        is_first = min(ranks) == self.parts.priority(state.node, state.role)
        is_stopped = station.breakdowns or station.shift_end != "finish"
        return bool(is_stopped or station.discipline.interrupts or not is_first)

    def _is_lost_from(self, state: State) -> bool:
        """Whether a job that is not served here can be lost on the spot."""
        causes = self.flow.visit(state).lost_by
        return bool(causes & ~Trait.DROPS if self._blocks(state) else causes)

    def _retries(self, state: State) -> list[State]:
        """If every job turned away comes back until it is served, the states it is served in."""
        found, seen = [state], {state}
        for current in found:
            if (
                self._is_lost_from(current)
                # The try that gets through is a short one, or not the only one to be served.
                or self.flow.visit(current).may(Trait.TIMES_OUT | Trait.DISPLACES)
                or self.flow.visit(current).split is not None
                or isinstance(self.parts.nodes[current.node], JoinPlan)
                or current.forks != state.forks
                or len(found) > LONGEST_RETRY
            ):
                return []
            for move in self.flow.moves[current]:
                if move.way == "to" and current.node == state.node:
                    continue
                # A diverted job never blocks, so a full station drops it.
                if move.target is None or (move.way != "to" and self._blocks(move.target)):
                    return []
                if move.target not in seen:
                    seen.add(move.target)
                    found.append(move.target)
        here = [each for each in found if each.node == state.node]
        edges = {each: [target for target in self.edges[each] if target in seen] for each in found}
        return here if len(reaching(edges, here)) == len(found) else []

    def _loses_parts(self, state: State) -> bool:
        visit = self.flow.visit(state)
        routing = visit.to
        has_end = any(name not in self.parts.nodes for name in routing.targets)
        if visit.split is not None and has_end:
            return True
        if state.forks:
            ends = has_end or not routing.targets
            return (ends or self.passed[state] < 1) and state.forks[-1] in self.flow.joins
        return routing.may_fork and has_end and len(routing.targets) > 1

    def _is_uncertain(self, state: State) -> bool:
        is_open = bool(self.choices(state)) or state.node in self.assemblies.joins
        return self.passed[state] < 1 or is_open or not self._joins_all

    def _certain_shares(self, state: State) -> dict[State, float]:
        kept = 1.0 if self.retries.get(state) == [state] else self.passed[state]
        if not kept or is_assembly(self.parts.nodes[state.node]):
            return {}
        chosen = set(self.choices(state))
        shares = added([move for move in self.onward[state] if move not in chosen])
        return {
            target: kept * share
            for target, share in shares.items()
            if self._joins_all or not isinstance(self.parts.nodes[target.node], JoinPlan)
        }

    def _overflow(self, state: State) -> dict[State, float]:
        """Where it is known how many are not served, and they all leave in one way."""
        visit = self.flow.visit(state)
        ways = sum(map(visit.may, (Trait.DROPS, Trait.GIVES_UP, Trait.TIMES_OUT)))
        if state not in self.settled or ways > 1:
            return {}
        sure = [
            m
            for m in self.moves[state]
            if m.way != "to" and m.is_exact and m.target and not self._blocks(m.target)
        ]
        return {target: (1 - self.settled[state]) * share for target, share in added(sure).items()}

    def _low_shares(self, state: State) -> dict[State, float]:
        shares = self._certain_shares(state)
        for target, share in self._overflow(state).items():
            shares[target] = shares.get(target, 0.0) + share
        choices = self.choices(state)
        targets = [move.target for move in choices if move.target]
        if targets and len(targets) == len(choices) and self.passed[state]:
            # Whichever is chosen, the jobs still reach what all the choices lead to.
            beyond = [self._certain_shares(target) for target in targets]
            chosen = self.passed[state] * sum(move.share for move in choices)
            for following in beyond[0]:
                if common := min(each.get(following, 0.0) for each in beyond):
                    shares[following] = shares.get(following, 0.0) + chosen * common
        return shares

    def _high_shares(self, state: State) -> dict[State, float]:
        chosen = set(self.choices(state))
        parts = most_parts(self.flow, state, self.means)
        moves = [
            move._replace(share=parts if move.way == "to" else 1.0)
            if move in chosen or not move.is_exact
            else move
            for move in self.moves[state]
        ]
        if state not in self.settled and (tries := self._most_tries(state)):
            # However many tries a job makes, it is served in time at most once.
            shares = {"to": 1 / tries, "on_timeout": 1 - 1 / tries}
            moves = [move._replace(share=move.share * shares.get(move.way, 1.0)) for move in moves]
        if (kept := self.settled.get(state)) is not None:
            moves = [
                move._replace(share=move.share * (kept if move.way == "to" else 1 - kept))
                for move in moves
            ]
        return added(moves)

    def _most_tries(self, state: State) -> int | None:
        """Where `job.visits` limits the retries after a timeout, and each is sure to come back."""
        moves = [move for move in self.moves[state] if move.way == "on_timeout" and move.target]
        for _ in range(LONGEST_RETRY):
            way = moves[0].target if len(moves) == 1 else None
            if way == state:
                return most_tries(self.flow, state, self.means)
            if way is None or self.passed[way] < 1 or self._blocks(way):
                break
            moves = self.onward[way]
            moves = moves if all(move.is_exact and move.share == 1 for move in moves) else []
        return None

    def _traps(self) -> list[State]:
        """The loops that jobs keep coming to, and can never leave."""
        fed = [state for state in self.states if self.low[state] and state not in self.flow.leaving]
        if not fed:
            return []
        ends = [
            state for state in self.states if state in self.flow.leaving or self.passed[state] < 1
        ]
        can_end = reaching(self.edges, ends)
        trapped = reached(self.edges, [state for state in fed if state not in can_end])
        edges = {state: self.edges[state] for state in self.states if state in trapped}
        loops = (
            group
            for group in cycles(edges)
            if {t for state in group for t in edges[state]} <= set(group)
        )
        return [state for group in loops for state in group]


def states_by_station(
    states: list[State], stations: dict[str, StationPlan]
) -> dict[str, list[State]]:
    """Every station has an entry, even if no job comes. States at other nodes are left out."""
    found: dict[str, list[State]] = {name: [] for name in stations}
    for state in states:
        if state.node in found:
            found[state.node].append(state)
    return found
