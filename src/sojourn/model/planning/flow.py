"""Where jobs can go: the graph of the states that a job can be in, and what follows from it."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from sojourn import limits
from sojourn.errors import InputError, KeyPath, plain
from sojourn.model.keys import EXIT
from sojourn.model.planning.graphs import reaching, upstream_first
from sojourn.model.planning.key_reader import Chances
from sojourn.model.planning.plan import (
    NO_CLASS,
    NO_STEP,
    JoinPlan,
    NodePlan,
    Parts,
    Role,
    SourcePlan,
    StationPlan,
    VisitPlan,
)
from sojourn.model.planning.routing import Choice, Routing
from sojourn.model.traits import Trait
from sojourn.vocabulary import Sentence


class Fork(NamedTuple):
    """A place where a job is made into parts, by `choose: all` or by `split`."""

    node: str
    role: Role  # of the job when it was served there


class State(NamedTuple):
    """All that decides where a job can go next."""

    node: str
    role: Role
    forks: tuple[Fork, ...] = ()  # for a part of a forked job, the forks that it is inside


class Move(NamedTuple):
    """`share` is the mean number of jobs that make this move for each job that leaves by `way`."""

    way: str  # the key: "to", or one that diverts unserved jobs, such as "on_drop"
    target: State | None  # None where the job, or the part, comes to its end
    share: float
    is_exact: bool  # false where the share depends on the queues, or on a rule
    end: str | None = None  # without a target: exit, lost, or the join at which it ends
    is_rejoining: bool = False  # whether it takes a forked job from its fork to its join


def _classes_after(becomes: Chances | None, role: Role) -> Iterator[tuple[str, float]]:
    if becomes is None:
        return iter([(role.job_class, 1.0)])
    return zip(becomes.names, becomes.probabilities, strict=True)


def _assembled(node: NodePlan) -> int:
    """How many jobs it makes into one. 0 if it is no assembly."""
    return sum(node.takes.values()) if isinstance(node, JoinPlan) else 0


def _gathers(node: NodePlan | None) -> bool:
    """Whether it is a join at which the parts of a job end."""
    return isinstance(node, JoinPlan) and not node.takes


class Flow:
    """The states that jobs can reach and the moves between them, found by following every key.

    `blockable` has the nodes that may have to keep a job, and `leaving` the states from which a
    served job can get to its end.
    """

    def __init__(self, parts: Parts) -> None:
        self.parts = parts
        self.moves: dict[State, list[Move]] = {}
        self.joins: dict[Fork, str] = {}
        self.entries = [
            State(source.name, Role(name))
            for source in parts.sources
            for name in source.classes.names
        ]
        self.entries += [
            self.entry(station.name, name) for station in parts.stations for name in station.initial
        ]
        self._moves_left = limits.MOVES
        self.rejoins: set[State] = set()  # where a job is forked, and goes on from the join
        self.forkings: list[tuple[State, Fork]] = []
        self._unjoined: dict[Fork, list[tuple[State, Role, float, float]]] = {}
        self._join_order: dict[Fork, int] = {}
        self._explore(self.entries)
        self.reachable = list(self.moves)
        explored = {fork for _, fork in self.forkings}
        # An injected job can start anywhere, so every other fork must know its join too.
        self._explore(
            [
                State(node.name, role)
                for node in parts.nodes.values()
                for role, visit in node.visits.items()
                if visit.makes_parts and Fork(node.name, role) not in explored
            ]
        )
        self.visitors: dict[str, dict[str, None]] = {name: {} for name in parts.nodes}
        for state in self.reachable:
            self.visitors[state.node][state.role.job_class] = None
        self.unreached = {name for name, classes in self.visitors.items() if not classes}
        self.blocking = {node.name for node in parts.nodes.values() if node.may(Trait.BLOCKS)}
        self.blockable = {
            state.node
            for state in self.reachable
            if any(
                move.way == "to" and move.target and move.target.node in self.blocking
                for move in self.moves[state]
            )
        }
        self.leaving = self.ending_or_reaching(lambda state: False)

    def entry(self, node: str, job_class: str) -> State:
        """A job that starts at a station takes up its route from its first step there."""
        return State(
            node, Role(job_class, self.parts.classes[job_class].first_steps.get(node, NO_STEP))
        )

    def visit(self, state: State) -> VisitPlan:
        """How the state's node treats a job in that state."""
        return self.parts.nodes[state.node].visit(state.role)

    def path_of(self, fork: Fork) -> KeyPath:
        """The key that makes the parts."""
        node = self.parts.nodes[fork.node]
        split = node.visit(fork.role).given.get("split")
        return (*node.path, "choose") if split is None else split.path

    def to_step(self, routing: Routing, station: str) -> Routing:
        """The way to a route's next step.

        `choose` only picks among its copies, so one station is never a fork.
        """
        choice = routing.choice if self.parts.copies_of(station) > 1 else Choice()
        return Routing(routing.path, (station,), None, choice)

    def _explore(self, roots: list[State]) -> None:
        pending = list(reversed(roots))
        while pending:
            while pending:
                state = pending.pop()
                if state not in self.moves:
                    self.moves[state] = self._counted_moves_from(state)
                    pending += [move.target for move in reversed(self.moves[state]) if move.target]
            # A fork's job goes on from its join, which is known only once the parts have been
            # followed there.
            for fork in sorted(
                self._unjoined.keys() & self.joins.keys(), key=self._join_order.__getitem__
            ):
                join = self.joins[fork]
                for state, role, share, branches in reversed(self._unjoined.pop(fork)):
                    self._check_needs(join, fork, branches)
                    self.rejoins.add(state)
                    visit = self.visit(state)
                    is_exact = visit.split is not None or not visit.to.branches
                    pending.append(State(join, role, state.forks))
                    self.moves[state].append(Move("to", pending[-1], share, is_exact, None, True))

    def _counted_moves_from(self, state: State) -> list[Move]:
        path = self.parts.nodes[state.node].path
        if len(state.forks) > limits.FORK_NESTING:
            raise InputError(
                f"forks can be nested at most {limits.FORK_NESTING} deep. Join some parts first.",
                path,
            )
        moves = list(islice(self._moves_from(state), self._moves_left + 1))
        self._moves_left -= len(moves)
        if self._moves_left < 0:
            raise InputError(
                f"a model can have at most {limits.MOVES:,} moves from one node to the next, "
                "counted for each class, route step and fork. Use copies, or have fewer classes, "
                "optional steps or nested forks.",
                path,
            )
        return moves

    def _check_needs(self, name: str, fork: Fork, branches: float) -> None:
        join = self.parts.nodes[name]
        assert isinstance(join, JoinPlan)
        if join.needs is not None and join.needs > branches:
            made = f"{fork.node} makes only {plain(branches)}"
            cause = f"it needs {join.needs} parts, but {made}. Lower it."
            raise InputError(cause, (*join.path, "needs"))

    def _moves_from(self, state: State) -> Iterator[Move]:
        node, visit = self.parts.nodes[state.node], self.visit(state)
        name, step = state.role
        on_route = state.role in node.visits if step != NO_STEP else isinstance(node, SourcePlan)
        job_class = self.parts.classes[name]
        if not (on_route and job_class.route):
            yield from self._onward(visit.to, state, state.role, 1.0, visit.becomes)
        else:
            for following, chance in job_class.next_steps(step):
                routing = visit.to
                if step == NO_STEP or not routing.targets:
                    target = EXIT if following == NO_STEP else job_class.route[following].station
                    routing = self.to_step(routing, target)
                yield from self._onward(routing, state, Role(name, following), chance)
        if (jobs := _assembled(node)) > 1:
            yield Move("to", None, 1 - 1 / jobs, False, node.name)
        for way, diversion in visit.diversions.items():
            yield from self._branch(way, diversion, state, state.role, 1.0)

    def _onward(
        self,
        routing: Routing,
        state: State,
        role: Role,
        chance: float,
        becomes: Chances | None = None,
    ) -> Iterator[Move]:
        """The moves of a served job, or of the parts that it is split into."""
        split = self.visit(state).split
        # Any of the jobs in an assembly may be the one that carries on.
        chance /= _assembled(self.parts.nodes[state.node]) or 1
        if split is None:
            yield from self._branch("to", routing, state, role, chance, becomes)
            return
        if routing.may_fork:
            raise InputError(
                Sentence(
                    "a job can't be both split and forked at one node, since each needs a join of "
                    "its own. Send the parts to a station with service: 0, and fork there."
                ),
                self.visit(state).given["split"].path,
            )
        most, guess = (split, split) if isinstance(split, float) else (math.inf, 1.0)
        for name, share in _classes_after(becomes, role):
            whole, share = Role(name, role.step), chance * share
            part = state._replace(forks=self._open_fork(state, whole, share, most))
            moves = self._branch("to", routing, part, whole, share * guess)
            yield from moves if most < math.inf else (own._replace(is_exact=False) for own in moves)

    def _open_fork(self, state: State, whole: Role, chance: float, most: float) -> tuple[Fork, ...]:
        """Notes that the job goes on as at most so many parts. Gives the forks that they are in."""
        at_its_step = state.role in self.parts.nodes[state.node].visits
        fork = Fork(state.node, state.role if at_its_step else Role(state.role.job_class))
        self._unjoined.setdefault(fork, []).append((state, whole, chance, most))
        self.forkings.append((state, fork))
        return state.forks if fork in state.forks else (*state.forks, fork)

    def _branch(
        self,
        way: str,
        routing: Routing,
        state: State,
        role: Role,
        chance: float,
        becomes: Chances | None = None,
    ) -> Iterator[Move]:
        """Any condition may be true, and each branch's share is only a guess."""
        ways = [(each.to, each.becomes or becomes) for each in routing.branches]
        for own, classes in ways or [(routing, becomes)]:
            for name, share in _classes_after(classes, role):
                share = chance * share / (len(ways) or 1)
                moves = self._follow(way, own, state, Role(name, role.step), share)
                yield from (move._replace(is_exact=False) for move in moves) if ways[1:] else moves

    def _follow(
        self, way: str, routing: Routing, state: State, role: Role, chance: float
    ) -> Iterator[Move]:
        rule = routing.choice.rule
        if routing.probabilities is not None:
            for target, probability in zip(routing.targets, routing.probabilities, strict=True):
                single = Routing(routing.path, (target,), None, routing.choice)
                yield from self._follow(way, single, state, role, chance * probability)
            return
        copies = [self.parts.copies_of(target) for target in routing.targets]
        forks = state.forks
        if self._forks(routing):
            if any(map(self.parts.is_lost, routing.targets)):
                cause = "a fork can't have lost as a branch. Give lost an if of its own."
                raise InputError(cause, routing.path)
            forks = self._open_fork(state, role, chance, sum(copies))
        is_assembled = way == "to" and _assembled(self.parts.nodes[state.node]) > 1
        is_foreseen = Trait.MOVES_JOBS not in self.visit(state).unmodelled and not is_assembled
        is_exact = is_foreseen and (routing.choice.has_known_shares or len(copies) == 1)
        sharers = 1 if rule == "all" else sum(copies)
        for target, count in zip(routing.targets, copies, strict=True):
            share = chance * count / sharers
            node = self.parts.nodes.get(target)
            if forks and _gathers(node):
                self._note_join(forks[-1], target)
            elif node is not None:
                yield Move(way, State(target, role, forks), share, is_exact)
                continue
            yield Move(way, None, share, is_exact, target)

    def _note_join(self, fork: Fork, join: str) -> None:
        if self.joins.setdefault(fork, join) != join:
            raise InputError(
                f"the parts of one fork can reach both {self.joins[fork]} and {join}, so neither "
                "could count them. Send them to one join, or fork again for the second.",
                self.path_of(fork),
            )
        self._join_order.setdefault(fork, len(self._join_order))

    def ending_or_reaching(self, is_goal: Callable[[State], bool]) -> set[State]:
        """The states from which a served job can get to its end, or to a goal."""
        edges: dict[State, list[State]] = {}
        goals = []
        for state, moves in self.moves.items():
            onward = [move.target for move in moves if move.way == "to"]
            # A job that forks and joins again has not ended just because its parts have.
            if state in self.rejoins:
                onward = [target for target in onward if target and target.forks == state.forks]
                unforked = (way for way in self.visit(state).to.ways if not self._forks(way))
                ends = (self._ends_at(name, state) for way in unforked for name in way.targets)
                visit = self.visit(state)
                if visit.to.branches and visit.split is None and any(ends):
                    onward.append(None)
            edges[state] = [target for target in onward if target]
            if None in onward or is_goal(state):
                goals.append(state)
        return reaching(edges, goals)

    def _forks(self, routing: Routing) -> bool:
        """A job that goes nowhere but to its end is not forked."""
        is_end = len(routing.targets) == 1 and routing.targets[0] not in self.parts.nodes
        return routing.choice.rule == "all" and not is_end

    def _ends_at(self, target: str, state: State) -> bool:
        node = self.parts.nodes.get(target)
        return node is None or (bool(state.forks) and _gathers(node))

    @property
    def empties(self) -> bool:
        """Whether the sources run out and every job can leave."""
        endless = any(source.is_endless for source in self.parts.sources)
        return not endless and all(state in self.leaving for state in self.reachable)

    @cached_property
    def classes_change(self) -> bool:
        """Whether a job may leave the system in another class than it entered in."""
        visits = map(self.visit, self.reachable)
        return any(visit.new_classes or Trait.MOVES_JOBS in visit.unmodelled for visit in visits)

    def final_losses(self, state: State) -> Trait:
        """The causes for which a job may leave the system unserved, straight from this state."""
        visit = self.visit(state)
        causes = visit.lost_by
        for move in self.moves[state]:
            if move.way == "to" and move.end and self.parts.is_lost(move.end):
                causes |= Trait.REMOVES
            elif move.way != "to" and move.target is None:
                causes |= visit.diversions[move.way].takes & visit.traits
        return causes

    def leading_to(self, names: Collection[str]) -> set[str]:
        """These nodes, and each from which a job may come to one of them."""
        edges = {
            state: [move.target for move in moves if move.target]
            for state, moves in self.moves.items()
        }
        found = {own.node for own in reaching(edges, (s for s in edges if s.node in names))}
        # A part ends at its join, so no route leads on from a branch, though its job does go on.
        parts = (own for own in self.reachable if found & set(map(self.joins.get, own.forks)))
        return found | {own.node for own in parts}

    def node_order(self) -> list[str]:
        """Upstream nodes first, with file order settling ties and cycles."""
        edges: dict[str, dict[str, None]] = {name: {} for name in self.parts.nodes}
        for state in self.reachable:
            # A dropped job is sent on within its sender's departure, so the overflow is downstream
            # of the sender.
            targets = [
                move.target for move in self.moves[state] if move.way == "to" and move.target
            ]
            seen = set(targets)
            # A part ends at its join, so no move leads there.
            join = self.joins.get(state.forks[-1]) if state.forks else None
            if join is not None and join in self.visit(state).to.targets:
                edges[state.node][join] = None
            for target in targets:
                edges[state.node][target.node] = None
                overflow = {
                    m.target for m in self.moves[target] if m.way == "on_drop" and m.target
                } - seen
                seen |= overflow
                targets += overflow
        for name, node in self.parts.nodes.items():
            if not self.visitors[name]:
                named = (name for visit in node.visits.values() for name in visit.to.targets)
                edges[name] = dict.fromkeys(each for each in named if each in edges)
        return upstream_first(edges)


def check_servable(station: StationPlan, visit: VisitPlan, job_class: str) -> None:
    """Refuses a class that could come to the station, but has no server or no service time."""
    whom = Sentence("jobs with no class") if job_class == NO_CLASS else f"class {job_class}"
    teams = [team for team in station.teams if team.can_serve(job_class)]
    if visit.capacity == 0:
        return
    if not teams:
        raise InputError(
            Sentence(
                "no server can serve {}, which can come here. Add it to a server's classes, or "
                "route it elsewhere.",
                whom,
            ),
            (*station.path, "servers"),
        )
    if visit.service is None and not all(team.service for team in teams):
        missing = Sentence(" for {}", whom) if len(station.visits) > 1 else ""
        raise InputError(
            Sentence(
                "it has no service time{}. Add one, such as service: exponential(mean=5).", missing
            ),
            station.path,
        )
