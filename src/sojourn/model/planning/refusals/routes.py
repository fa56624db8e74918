"""Refuses a model whose routes make no sense, such as a loop that takes no time."""

from __future__ import annotations

import math

from sojourn.errors import InputError, NoAnswerError, listing
from sojourn.model.planning.flow import Flow, State, check_servable
from sojourn.model.planning.graphs import reached, reaching
from sojourn.model.planning.key_reader import Input
from sojourn.model.planning.plan import NO_STEP, SourcePlan, StationPlan
from sojourn.model.traits import Trait
from sojourn.vocabulary import Sentence


def check_flow(flow: Flow) -> None:
    """Looks only at what jobs can reach, so a part that is not yet connected may be unfinished."""
    for state in flow.reachable:
        _check_state(flow, state)
    _check_nested_forks(flow)
    _check_split_routes(flow)
    _check_closed_classes(flow)
    _check_time_passes(flow)


def _check_state(flow: Flow, state: State) -> None:
    node, visit, name = flow.parts.nodes[state.node], flow.visit(state), state.role.job_class
    for becomes in visit.new_classes:
        for each in (name, *becomes.names):
            if flow.parts.classes[each].route:
                raise InputError(
                    Sentence(
                        "becomes can't be combined with the route of {}: a job would have two "
                        "routes, or lose its place on one. Describe that class with per_class and "
                        "to.",
                        each,
                    ),
                    becomes.path,
                )
    if isinstance(node, StationPlan):
        check_servable(node, visit, name)


def _check_nested_forks(flow: Flow) -> None:
    """A join can't both put a part together again and count that part towards its whole."""
    reachable = set(flow.reachable)
    for state, fork in flow.forkings:
        join = flow.joins.get(fork)
        outer = [each.node for each in state.forks if join and flow.joins.get(each) == join]
        if outer and state in reachable:
            raise InputError(
                Sentence(
                    "a part of a job that {} forked is forked again here, and both forks end at "
                    "{}, which could not tell their parts apart. Give the second fork a station "
                    "and a join of its own, and send that join to {}.",
                    outer[0],
                    join,
                    join,
                ),
                flow.path_of(fork),
            )


def _check_split_routes(flow: Flow) -> None:
    """A whole keeps the place on its route that it had at the split, wherever its parts get to."""
    for state in (state for state in flow.reachable if state.forks):
        fork, job_class = state.forks[-1], flow.parts.classes[state.role.job_class]
        join, splitter = flow.joins.get(fork), flow.parts.nodes[fork.node]
        is_on_route = fork.role.step != NO_STEP or isinstance(splitter, SourcePlan)
        is_split = splitter.visit(fork.role).split is not None
        if not (job_class.route and is_on_route and is_split):
            continue
        if join is None or all(move.end != join for move in flow.moves[state]):
            continue
        ahead = {state.role.step} - set(dict(job_class.next_steps(fork.role.step)))
        if state.role.step != NO_STEP and state.role in flow.parts.nodes[state.node].visits:
            ahead = set(dict(job_class.next_steps(state.role.step)))
        if ahead - {NO_STEP}:
            raise InputError(
                Sentence(
                    "the parts follow the route of {} to {}, so the whole job would lose its "
                    "place on that route. Take the parts' stations off the route: give this step "
                    "a to of its own, and lead the parts to {} with each station's to.",
                    job_class.name,
                    join,
                    join,
                ),
                flow.path_of(fork),
            )


def _check_closed_classes(flow: Flow) -> None:
    """A job that left would count as one more cycle, of the wrong length."""
    classes = flow.parts.classes
    closed = [state for state in flow.entries if classes[state.role.job_class].reference]
    if not closed:
        return
    wholes = {state: moves for state, moves in flow.moves.items() if not state.forks}
    edges = {
        state: [move.target for move in moves if move.target in wholes]
        for state, moves in wholes.items()
    }
    exits = [
        state
        for state, moves in wholes.items()
        if state in flow.leaving or any(move.way != "to" and move.target is None for move in moves)
    ]
    open_ended = reaching(edges, exits)
    for name in (state.role.job_class for state in closed if state in open_ended):
        raise InputError(
            Sentence(
                "reference is for closed classes, but jobs of {} can reach exit, which is also "
                "where a station with no `to` sends them. Send them round again, or remove "
                "reference.",
                name,
            ),
            ("classes", name, "reference"),
        )
    for name in dict.fromkeys(state.role.job_class for state in closed):
        reference = classes[name].reference
        starts = [state for state in closed if state.role.job_class == name]
        if all(state.node != reference for state in reached(edges, starts)):
            raise InputError(
                Sentence(
                    "no whole job of {} passes through {}, so no cycle would ever end. Name a "
                    "station on its way that is not inside a fork.",
                    name,
                    reference,
                ),
                ("classes", name, "reference"),
            )


def _check_time_passes(flow: Flow) -> None:
    for source in flow.parts.sources:
        gaps = source.gaps.distribution if source.gaps else None
        is_instant = gaps is not None and gaps.high == 0 and not gaps.is_ordered
        # Held back by blocking, a gap of 0 is the usual way to say that stock never runs out.
        if is_instant and source.limit == math.inf and source.name not in flow.blockable:
            cause = "it sends endless arrivals in zero time. Give it a gap above 0, or a limit."
            raise NoAnswerError(cause, (*source.path, "interarrival"))
    takes_time = flow.ending_or_reaching(lambda state: _may_take_time(flow, state))
    trapped = dict.fromkeys(state.node for state in flow.reachable if state not in takes_time)
    if trapped:
        raise NoAnswerError(
            Sentence(
                "jobs go round {} in zero time, so the clock could never advance. Give one of "
                "them a service time, or a route to exit.",
                listing(trapped),
            ),
            flow.parts.nodes[next(iter(trapped))].path,
        )


def _may_take_time(flow: Flow, state: State) -> bool:
    node, visit = flow.parts.nodes[state.node], flow.visit(state)
    if state in flow.rejoins or visit.unmodelled & (Trait.SETS_PACE | Trait.HOLDS):
        return True
    if not isinstance(node, StationPlan):
        return isinstance(node, SourcePlan)
    times = [*(team.service or visit.service for team in node.teams), node.unavailable, visit.setup]
    is_slow = any(
        time and (not isinstance(time, Input) or time.distribution.high > 0) for time in times
    )
    is_held = any(team.skill(state.role.job_class).after for team in node.teams)
    return is_slow or is_held or node.discipline.overhead > 0 or bool(node.batch or node.slots)
