"""The inputs whose long values alone can stop a queue, however light its load."""

from __future__ import annotations

import math
from collections.abc import Iterator

from sojourn.model.planning.flow import State
from sojourn.model.planning.key_reader import Input
from sojourn.model.planning.links import beyond_theory
from sojourn.model.planning.plan import Parts, StationPlan
from sojourn.model.planning.validation import Plan
from sojourn.model.traits import Trait
from sojourn.theory.loads.stations.admission import leaves_work


def endless_waits(plan: Plan, parts: Parts) -> Iterator[Input]:
    """The inputs of infinite variance behind which the mean wait is infinite too."""
    unknown = beyond_theory(plan.flow)
    for station, given in _stopping(plan, parts):
        # No job waits beyond its timeout, although its work may.
        is_timed = parts.nodes[station].may(Trait.TIMES_OUT)
        if station not in unknown and not is_timed and given.distribution.tail_index <= 2:
            yield given


def stopping_queues(plan: Plan, parts: Parts) -> Iterator[Input]:
    """The inputs of which one long value alone may make an open queue build up."""
    return (given for _, given in _stopping(plan, parts))


def _stopping(plan: Plan, parts: Parts) -> Iterator[tuple[str, Input]]:
    flow = plan.flow
    batches = {source.name: source.batch for source in parts.sources if source.is_endless}
    for state in flow.reachable if batches else ():
        if batch := batches.get(state.node):
            for move in flow.moves[state]:
                if move.target and _has_open_queue(parts, move.target):
                    yield move.target.node, batch
        station = parts.nodes[state.node]
        if not isinstance(station, StationPlan) or station.most_servers != 1:
            continue
        if state in flow.leaving and _has_open_queue(parts, state):
            stops = [station.unavailable, station.visit(state.role).setup]
            stops += [stop.repair for stop in station.breakdowns]
            teams = () if station.discipline.interrupts else station.teams
            services = [team.service or station.visit(state.role).service for team in teams]
            yield from (
                (state.node, each) for each in (*stops, *services) if isinstance(each, Input)
            )


def _has_open_queue(parts: Parts, state: State) -> bool:
    station = parts.nodes[state.node]
    visit = station.visit(state.role)
    losses = visit.traits & ~visit.unmodelled & Trait.LOSES
    is_limited = bool(losses & ~Trait.TIMES_OUT if leaves_work(visit) else losses)
    return isinstance(station, StationPlan) and station.most_servers < math.inf and not is_limited
