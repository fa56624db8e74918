"""Refuses a steady-state question that the model itself shows to have no answer."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial

from sojourn.engine.randomness import Randomness
from sojourn.errors import NoAnswerError, listing, plain
from sojourn.model.plan import Parts, StationPlan
from sojourn.model.reader import Input
from sojourn.model.validated import Plan
from sojourn.theory.load import Load, loads
from sojourn.theory.stays import overloaded


def require_stable(plan: Plan, parts: Parts | None = None, context: str = "") -> list[Load]:
    found = loads(plan, parts)
    for load in (load for load in found if load.verdict == "overloaded"):
        raise NoAnswerError(context + overloaded(load.load), load.path)
    for station, service in _endless_waits(plan, parts or plan.parts):
        if station.most_servers == 1:
            raise NoAnswerError(
                f"{context}its variance is infinite, and so is the mean wait behind it. Bound it with truncate, or "
                "give the run an until.",
                service.path,
            )
    return found


def require_stable_draws(plan: Plan, seed: int | str, indices: range) -> None:
    """With `once`, each replication is a model of its own, and one that is overloaded spoils the mean."""
    randomness = Randomness(seed)
    for index in indices if plan.varying else ():
        parts, draws = plan.realize(partial(randomness.dice, replication=index), index)
        values = listing(f"{draw.written} is {plain(draw.value, 3)}" for draw in draws)
        require_stable(plan, parts, f"when {values}, ")


def _endless_waits(plan: Plan, parts: Parts) -> Iterator[tuple[StationPlan, Input]]:
    """Where an open queue builds up behind service times of infinite variance."""
    has_arrivals = any(source.is_endless for source in parts.sources)
    for state in plan.flow.reachable if has_arrivals else ():
        station = parts.nodes[state.node]
        if isinstance(station, StationPlan) and state in plan.flow.leaving and station.most_servers < math.inf:
            visit = station.visit(state.role)
            interrupts = station.discipline.rule in ("ps", "srpt", "round_robin")
            if not (interrupts or visit.patience or visit.balk or visit.capacity < math.inf):
                for service in (team.service or visit.service for team in station.teams):
                    if isinstance(service, Input) and service.distribution.moment(2) == math.inf:
                        yield station, service


def long_run_remarks(plan: Plan) -> Iterator[str]:
    """For a model that never empties."""
    for load in loads(plan):
        if load.verdict == "overloaded":
            how_much = f" (load {plain(load.load, 3)})" if load.load and load.load < math.inf else ""
            yield f"{load.name} is overloaded{how_much}: the longer the run, the longer its queue and waits."
    if heavy := dict.fromkeys(station.name for station, _ in _endless_waits(plan, plan.parts)):
        yield f"Service at {listing(heavy)} has infinite variance, so mean waits there may not settle. Use percentiles."
