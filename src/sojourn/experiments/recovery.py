"""Checks that a model in which congestion makes more work, by retries or restarts, recovers from a crowd.

Such a model can run smoothly for longer than any pilot, and then jam for good. Its quiet figures are no steady state.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import count
from typing import Any

from sojourn.model.flow import State
from sojourn.model.foreign import mean_of
from sojourn.model.graphs import cycles
from sojourn.model.plan import NO_CLASS, StationPlan
from sojourn.model.validated import Plan, validate
from sojourn.results.knock_on import delay_links

FEWEST_JOBS = 300
CROWD_PER_LIMIT = 3  # times the jobs that it takes to fill every place, or to keep the last one past its patience


def feeding_back(plan: Plan) -> list[State]:
    """The states in which a job that meets congestion can come to add to it."""
    loops = {name: index for index, loop in enumerate(cycles(delay_links(plan))) for name in loop}

    def comes_back(state: State) -> bool:
        node = plan.parts.nodes[state.node]
        targets = (move.target.node for move in plan.flow.moves[state] if move.way != "to" and move.target)
        restarts = isinstance(node, StationPlan) and node.preempt in ("restart", "resample")
        return restarts or any(loops[target] == loops[state.node] for target in targets)

    return list(filter(comes_back, plan.flow.reachable))


def _crowd(plan: Plan, state: State, rate: float, usual: float) -> int:
    station, visit = plan.parts.nodes[state.node], plan.flow.visit(state)
    assert isinstance(station, StationPlan)
    limits = [station.most_servers, visit.capacity, *(jobs for jobs, _ in visit.balk)]
    jobs = usual + max((jobs for jobs in limits if jobs < math.inf), default=0.0) * (station.copies or 1)
    jobs += rate * mean_of(visit.patience.distribution) if visit.patience else 0.0
    return int(min(FEWEST_JOBS + CROWD_PER_LIMIT * jobs, plan.network.run.max_jobs / 10))


def _floods(plan: Plan, states: list[State], usual: dict[str, tuple[float, float]]) -> Iterator[dict[str, Any]]:
    """Sources that each send one crowd, at time 0."""
    sharers: dict[str, list[State]] = {}
    for state in states:
        sharers.setdefault(state.node, []).append(state)
    for name, own in sharers.items():
        for state in own:
            job_class, size = state.role.job_class, _crowd(plan, state, *usual[name]) // len(own) + 1
            # A part of a forked job, or a job on a route, can only start where its like do.
            entries = (entry.node for entry in plan.flow.entries if entry.role.job_class == job_class)
            entry = next((node for node in entries if node in plan.network.sources), None) if state.forks else None
            source = plan.network.written()["sources"][entry] if entry else {"to": name}
            way = {key: source[key] for key in ("to", "choose") if key in source}
            way = {} if plan.parts.classes[job_class].route else way
            yield {"times": [0], "batch": size} | way | ({} if job_class == NO_CLASS else {"class": job_class})


def crowded(plan: Plan, states: list[State], usual: dict[str, tuple[float, float]]) -> Plan:
    """The model with a crowd in these states. `usual` holds each station's arrival rate and its jobs."""
    data = plan.network.written()
    data.pop("scenarios", None)
    sources = data.setdefault("sources", {})
    taken = {*plan.parts.nodes, *plan.parts.pools}
    names = (name for number in count(1) if (name := f"crowd {number}") not in taken)
    for source in _floods(plan, [state for state in states if state in plan.flow.leaving], usual):
        sources[next(names)] = source
    # A closed class can't gain jobs, so all of its own start in the queue, or where those turned away go.
    for state in {state.role.job_class: state for state in states if state not in plan.flow.leaving}.values():
        places = [state, *(move.target for move in plan.flow.moves[state] if move.way != "to" and move.target)]
        roomy = (each.node for each in places if plan.flow.visit(each).capacity == math.inf and not each.forks)
        if (place := next((name for name in roomy if name in data["stations"]), None)) is not None:
            _gather(plan, data["stations"], state.role.job_class, place)
    return validate(plan.network.copy_with(data))


def _gather(plan: Plan, stations: dict[str, Any], job_class: str, place: str) -> None:
    jobs = 0
    for station in (station for station in plan.parts.stations if job_class in station.initial):
        jobs += station.initial[job_class] * (station.copies or 1)
        own = stations[station.name].pop("initial")
        if isinstance(own, dict) and (others := {name: n for name, n in own.items() if name != job_class}):
            stations[station.name]["initial"] = others
    if jobs:
        each = max(jobs // plan.parts.copies_of(place), 1)
        others = stations[place].get("initial")
        own = {**(others if isinstance(others, dict) else {}), job_class: each}
        stations[place]["initial"] = each if job_class == NO_CLASS else own
