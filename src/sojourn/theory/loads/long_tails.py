"""The inputs whose long values alone can stop a queue, however light its load."""

from __future__ import annotations

import math
from collections.abc import Iterator

from sojourn.model.planning.flow import State
from sojourn.model.planning.key_reader import Input
from sojourn.model.planning.plan import Parts, StationPlan
from sojourn.model.planning.validation import Plan


def endless_waits(plan: Plan, parts: Parts) -> Iterator[Input]:
    """The inputs of infinite variance behind which the mean wait is infinite too."""
    return (given for given in stopping_queues(plan, parts) if given.distribution.tail_index <= 2)


def stopping_queues(plan: Plan, parts: Parts) -> Iterator[Input]:
    """The inputs of which one long value alone makes an open queue build up."""
    batches = {source.name: source.batch for source in parts.sources if source.is_endless}
    for state in plan.flow.reachable if batches else ():
        for target in (
            move.target
            for move in plan.flow.moves[state]
            if move.target and batches.get(state.node)
        ):
            if _has_open_queue(parts, target) and (batch := batches[state.node]):
                yield batch
        station = parts.nodes[state.node]
        if (
            isinstance(station, StationPlan)
            and state in plan.flow.leaving
            and _has_open_queue(parts, state)
        ):
            stops = [station.unavailable, station.breakdown.repair if station.breakdown else None]
            teams = () if station.discipline.interrupts else station.teams
            services = [team.service or station.visit(state.role).service for team in teams]
            yield from (
                each
                for each in (*stops, *services)
                if isinstance(each, Input) and station.most_servers == 1
            )


def _has_open_queue(parts: Parts, state: State) -> bool:
    station, visit = parts.nodes[state.node], parts.nodes[state.node].visit(state.role)
    is_limited = visit.patience or visit.balk or visit.capacity < math.inf
    return isinstance(station, StationPlan) and station.most_servers < math.inf and not is_limited
