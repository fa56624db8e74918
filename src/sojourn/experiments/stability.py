"""Refuses a steady-state question that the model itself shows to have no answer."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial

from sojourn.engine.randomness import Randomness
from sojourn.errors import NoAnswerError, listing, plain
from sojourn.model.flow import State
from sojourn.model.plan import Parts, StationPlan
from sojourn.model.reader import Input
from sojourn.model.validated import Plan
from sojourn.theory.load import Load, loads
from sojourn.theory.stays import overloaded


def require_stable(plan: Plan, parts: Parts | None = None, context: str = "") -> list[Load]:
    found = loads(plan, parts)
    for load in (load for load in found if load.verdict == "overloaded"):
        raise NoAnswerError(context + overloaded(load.load), load.path)
    for given in _endless_waits(plan, parts or plan.parts):
        raise NoAnswerError(
            f"{context}its variance is infinite, and so is the mean wait behind it. Bound it with truncate, or "
            "give the run an until.",
            given.path,
        )
    return found


def require_stable_draws(plan: Plan, seed: int | str, indices: range) -> None:
    """With `once`, each replication is a model of its own, and one that is overloaded spoils the mean."""
    randomness = Randomness(seed)
    for index in indices if plan.varying else ():
        parts, draws = plan.realize(partial(randomness.dice, replication=index), index)
        values = listing(f"{draw.written} is {plain(draw.value, 3)}" for draw in draws)
        require_stable(plan, parts, f"when {values}, ")


def _endless_waits(plan: Plan, parts: Parts) -> Iterator[Input]:
    return (given for given in _stopping_queues(plan, parts) if given.distribution.tail_index <= 2)


def _stopping_queues(plan: Plan, parts: Parts) -> Iterator[Input]:
    """The inputs of which one long value alone makes an open queue build up."""
    batches = {source.name: source.batch for source in parts.sources if source.is_endless}
    for state in plan.flow.reachable if batches else ():
        for target in (move.target for move in plan.flow.moves[state] if move.target and batches.get(state.node)):
            if _has_open_queue(parts, target) and (batch := batches[state.node]):
                yield batch
        station = parts.nodes[state.node]
        if isinstance(station, StationPlan) and state in plan.flow.leaving and _has_open_queue(parts, state):
            stops = [station.unavailable, station.breakdown.repair if station.breakdown else None]
            teams = () if station.discipline.interrupts else station.teams
            services = [team.service or station.visit(state.role).service for team in teams]
            yield from (each for each in (*stops, *services) if isinstance(each, Input) and station.most_servers == 1)


def _has_open_queue(parts: Parts, state: State) -> bool:
    station, visit = parts.nodes[state.node], parts.nodes[state.node].visit(state.role)
    is_limited = visit.patience or visit.balk or visit.capacity < math.inf
    return isinstance(station, StationPlan) and station.most_servers < math.inf and not is_limited


def long_run_remarks(plan: Plan) -> Iterator[str]:
    """For a model that never empties."""
    for load in loads(plan):
        if load.verdict == "overloaded":
            how_much = f" (load {plain(load.load, 3)})" if load.load and load.load < math.inf else ""
            yield f"{load.name} is overloaded{how_much}: the longer the run, the longer its queue and waits."
    if names := dict.fromkeys(".".join(map(str, given.path[1:])) for given in _endless_waits(plan, plan.parts)):
        yield (
            f"The variance of {listing(names, most=4)} is infinite, so the mean wait has no steady state: "
            "the longer the run, the longer it is. The figures hold only for a run of this length."
        )
