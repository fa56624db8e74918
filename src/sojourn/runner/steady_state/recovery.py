"""Checks that a model in which congestion makes more work recovers from a crowd.

With retries or restarts, a model can run smoothly for longer than any pilot, and then jam for good.
Its quiet figures are no steady state.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np

from sojourn.errors import NoAnswerError, plain
from sojourn.model.distributions.user_defined import mean_of
from sojourn.model.expressions.live.readings import JobAttribute, Variable
from sojourn.model.expressions.live.terms import Draw, Folded, Reads
from sojourn.model.planning.flow import State
from sojourn.model.planning.graphs import cycles
from sojourn.model.planning.key_reader import Input
from sojourn.model.planning.links import delay_links
from sojourn.model.planning.plan import NO_CLASS, StationPlan
from sojourn.model.planning.rules import LevelRule
from sojourn.model.planning.validation import Plan, validate
from sojourn.model.timetable import most
from sojourn.model.traits import Trait
from sojourn.runner.execution.executor import Executor
from sojourn.runner.steady_state.pilot_runs import (
    FEWEST_INTERVALS,
    LENGTHENING,
    PilotRun,
    round_up,
    run_pilot,
)
from sojourn.vocabulary import ModelTime, Sentence

REPLICATIONS = 3
FEWEST_JOBS = 300
# Times the jobs that it takes to fill every place, or to keep the last one past its time.
CROWD_PER_LIMIT = 3
TIMEOUTS_IN_A_RUN = 10  # so that the crowd has long been in when the run is judged


def feeding_back(plan: Plan) -> list[State]:
    """The states in which a job that meets congestion can come to add to it."""
    loops = {
        name: index for index, loop in enumerate(cycles(delay_links(plan.flow))) for name in loop
    }

    def comes_back(state: State) -> bool:
        node = plan.parts.nodes[state.node]
        targets = (
            move.target.node for move in plan.flow.moves[state] if move.way != "to" and move.target
        )
        retries = any(loops[target] == loops[state.node] for target in targets)
        return isinstance(node, StationPlan) and (retries or node.may(Trait.FEEDS_BACK))

    return list(filter(comes_back, plan.flow.reachable))


def _timeout(plan: Plan, state: State) -> float:
    """About how long it is, or 0 with none. For a rule, that is the longest time written in it."""
    timeout = plan.flow.visit(state).timeout
    if timeout is None or isinstance(timeout, Input):
        times = [mean_of(timeout.distribution)] if timeout else []
    else:
        rules = [timeout]
        if timeout.reads & (Reads.ATTRIBUTE | Reads.VARIABLE):
            names = {own.name for own in timeout.leaves(JobAttribute)}
            names |= {own.name for own in timeout.leaves(Variable)}
            rules += [own.value for own in plan.parts.assignments if own.name in names]
        times = [own.value for rule in rules for own in rule.leaves(Folded)]
        times += [mean_of(own.distribution) for rule in rules for own in rule.leaves(Draw)]
        times += [plan.parts.variables[own.name] for own in timeout.leaves(Variable)]
    return max((time for time in times if 0 < time < math.inf), default=0.0)


def _crowd(plan: Plan, state: State, rate: float, usual: float) -> int:
    station, visit = plan.parts.nodes[state.node], plan.flow.visit(state)
    assert isinstance(station, StationPlan)
    servers = sum(most(own.count) for own in station.teams if not isinstance(own.count, LevelRule))
    limits = [servers, visit.capacity, visit.longest_watched_queue]
    jobs = usual + max((jobs for jobs in limits if jobs < math.inf), default=0.0) * (
        station.copies or 1
    )
    if isinstance(visit.patience, Input):
        jobs += rate * mean_of(visit.patience.distribution)
    if timeout := _timeout(plan, state):
        # The queue must outlast the timeout while it is worked off at full pace.
        service = mean_of(visit.service.distribution) if isinstance(visit.service, Input) else 0.0
        pace = servers * (station.copies or 1) / service if service and servers < math.inf else 0.0
        jobs += timeout * max(rate, pace)
    return int(min(FEWEST_JOBS + CROWD_PER_LIMIT * jobs, plan.network.run.max_jobs / 10))


def _floods(
    plan: Plan, states: list[State], usual: dict[str, tuple[float, float]]
) -> Iterator[dict[str, Any]]:
    """Sources that each send one crowd, at the start."""
    has_attributes = any(Reads.ATTRIBUTE in rule.reads for rule in plan.parts.rules)
    sharers: dict[str, list[State]] = {}
    for state in states:
        sharers.setdefault(state.node, []).append(state)
    for name, own in sharers.items():
        for state in own:
            job_class = state.role.job_class
            size = _crowd(plan, state, *usual[name]) // len(own) + 1
            # A part of a forked job, a job on a route, or one whose attributes are read, can only
            # start where its like do.
            entries = (
                entry.node for entry in plan.flow.entries if entry.role.job_class == job_class
            )
            sources = (node for node in entries if node in plan.network.sources)
            entry = next(sources, None) if state.forks or has_attributes else None
            if has_attributes and entry is None:  # it came to this class on the way
                entry = next(iter(plan.network.sources), None)
                job_class = plan.parts.sources[0].classes.names[0] if entry else job_class
            source = plan.network.written()["sources"][entry] if entry else {"to": name}
            onward = () if plan.parts.classes[job_class].route else ("to", "choose")
            own_keys = ("attributes", "assign", "becomes") if has_attributes else ()
            way = {key: source[key] for key in (*onward, *own_keys, "split") if key in source}
            sending: dict[str, Any] = {"times": [0], "batch": size}
            if timeout := _timeout(plan, state):
                # Jobs that came together would time out together, and leave the station clear.
                sending = {"rate": size / timeout, "limit": size}
            yield sending | way | ({} if job_class == NO_CLASS else {"class": job_class})


def crowded(plan: Plan, states: list[State], usual: dict[str, tuple[float, float]]) -> Plan:
    """The model with a crowd in these states. `usual` has each station's arrival rate and jobs."""
    data = plan.network.written()
    data.pop("scenarios", None)
    sources = data.setdefault("sources", {})
    taken = {*plan.parts.nodes, *plan.parts.pools}
    names = (name for number in count(1) if (name := f"crowd {number}") not in taken)
    for source in _floods(plan, [state for state in states if state in plan.flow.leaving], usual):
        sources[next(names)] = source
    # A closed class can't gain jobs, so all of its own start in the queue, or where those turned
    # away go.
    closed = {state.role.job_class: state for state in states if state not in plan.flow.leaving}
    for state in closed.values():
        places = [
            state,
            *(move.target for move in plan.flow.moves[state] if move.way != "to" and move.target),
        ]
        roomy = (
            each.node
            for each in places
            if plan.flow.visit(each).capacity == math.inf and not each.forks
        )
        if (place := next((name for name in roomy if name in data["stations"]), None)) is not None:
            _gather(plan, data["stations"], state.role.job_class, place)
    return validate(plan.network.copy_with(data))


def _gather(plan: Plan, stations: dict[str, Any], job_class: str, place: str) -> None:
    jobs = 0
    for station in (station for station in plan.parts.stations if job_class in station.initial):
        jobs += station.initial[job_class] * (station.copies or 1)
        own = stations[station.name].pop("initial")
        if isinstance(own, dict) and (
            others := {name: n for name, n in own.items() if name != job_class}
        ):
            stations[station.name]["initial"] = others
    if jobs:
        each = max(jobs // plan.parts.copies_of(place), 1)
        others = stations[place].get("initial")
        own = {**(others if isinstance(others, dict) else {}), job_class: each}
        stations[place]["initial"] = each if job_class == NO_CLASS else own


def find_jam(
    plan: Plan, seed: str, executor: Executor, quiet: PilotRun, length: float, budget: float
) -> tuple[int, NoAnswerError | None]:
    """Lengthens a run from a crowded start until every queue has come down, or stopped falling.

    Gives the events that this took, and the refusal if the crowd stayed.
    """
    if not (states := feeding_back(plan)):
        return 0, None
    usual, arrivals = quiet.by_station(), quiet.by_station("arrivals")
    start = crowded(
        plan,
        states,
        {name: (float(arrivals[name].mean()), float(own.mean())) for name, own in usual.items()},
    )
    events, earlier = 0, math.inf
    length = max(length, TIMEOUTS_IN_A_RUN * max(_timeout(plan, state) for state in states))
    while True:
        interval = round_up(length / FEWEST_INTERVALS)
        run = run_pilot(start, seed, executor, interval, FEWEST_INTERVALS, REPLICATIONS)
        events += run.events
        # How many jobs each replication has, in each interval, beyond the most that the quiet pilot
        # ever had.
        jobs = run.by_station().items()
        excess = np.sum([np.maximum(own - usual[name].max() - 1, 0.0) for name, own in jobs], 0)
        left = float(excess[:, -FEWEST_INTERVALS // 4 :].mean())
        is_spent = earlier < math.inf and events + run.events * LENGTHENING**2 > budget
        is_falling, is_long = left < 0.9 * earlier, run.length > LENGTHENING * quiet.length
        if not excess[:, FEWEST_INTERVALS // 2 :].min(1).any() or (is_falling and is_spent):
            return events, None
        if not is_falling and (is_spent or is_long or left > max(2 * earlier, FEWEST_JOBS)):
            node = plan.parts.nodes[states[0].node]
            cause: str = Sentence("the jobs that come back keep")
            cure = "the retries or restarts"
            if Trait.FEEDS_BACK in node.unmodelled:
                cause, cure = "the work slows down so much that it keeps", "the slowing"
            return events, NoAnswerError(
                Sentence(
                    "it has no single steady state. It can run smoothly for a long time, but {} a "
                    "crowd from clearing: started with one, it had {} jobs too many at time {}. "
                    "Limit {}, add servers, or give the run an until.",
                    cause,
                    plain(left, 2),
                    ModelTime(run.length),
                    cure,
                ),
                node.path,
            )
        earlier, length = left, run.length * LENGTHENING
