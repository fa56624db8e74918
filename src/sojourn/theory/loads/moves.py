"""The shares of the flow's moves, where a rule sets them and its mean can be foreseen."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping

from sojourn.model.planning.flow import Flow, Move, State
from sojourn.model.planning.routing import Routing
from sojourn.model.planning.rules import Rule
from sojourn.theory.loads.means import Means
from sojourn.theory.rules.extents import Extent
from sojourn.theory.rules.foresight import Scene

Shares = dict[State, dict[State, float]]
MOST_TRIES = 50


def added(moves: Iterable[Move]) -> dict[State, float]:
    """Each target's share, summed over the moves that lead to it."""
    shares: defaultdict[State, float] = defaultdict(float)
    for move in moves:
        if move.target and move.share:
            shares[move.target] += move.share
    return dict(shares)


def mean_parts(flow: Flow, state: State, means: Means) -> float | None:
    """How many parts a served job is split into: 1 without `split`, and None if it isn't known."""
    split = flow.visit(state).split
    if not isinstance(split, Rule):
        return 1.0 if split is None else split
    low, _, high = means.of(split, state)
    return high if math.isclose(low, high) and high < math.inf else None


def most_parts(flow: Flow, state: State, means: Means) -> float:
    """The most that can take any one way on, for each job that is served."""
    return max(mean_parts(flow, state, means) or 1.0, 1.0)


def has_known_shares(to: Routing) -> bool:
    """Whether each node's share of the jobs is settled without a look at the run."""
    is_settled = to.choice.has_known_shares or len(to.targets) < 2 or to.probabilities
    return bool(is_settled) and not to.branches


def counted_moves(flow: Flow, means: Means) -> Mapping[State, list[Move]]:
    """The flow takes a rule for `split` to give one part. These have its mean."""
    ruled = [state for state in flow.reachable if isinstance(flow.visit(state).split, Rule)]
    moves = dict(flow.moves) if ruled else flow.moves
    for state in ruled:
        if (parts := mean_parts(flow, state, means)) is not None:
            is_exact = has_known_shares(flow.visit(state).to)
            moves[state] = [
                move._replace(share=move.share * parts, is_exact=is_exact)
                if move.way == "to" and not move.is_rejoining
                else move
                for move in moves[state]
            ]
    return moves


def most_tries(flow: Flow, state: State, means: Means) -> int | None:
    """The visit from which a job that times out is sure to be sent to its end, if there is one."""
    routing = flow.visit(state).on_timeout
    branches = routing.branches if routing else ()
    for tries in range(1, MOST_TRIES + 1):
        for branch in branches:
            truth = Extent.between(1.0, 1.0)
            if branch.condition is not None:
                truth = means.foresight.extent(branch.condition, state, Scene(visits=tries))
            if truth.value != 0 and any(name in flow.parts.nodes for name in branch.to.targets):
                break
            if truth.least > 0:
                return tries
    return None
