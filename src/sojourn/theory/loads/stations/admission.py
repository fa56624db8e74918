"""Where arrivals are Poisson, and what share of them a station that loses jobs serves."""

from __future__ import annotations

import math
from collections import defaultdict

import numpy as np

from sojourn.model.distributions.base import Floats
from sojourn.model.planning.flow import Flow, State
from sojourn.model.planning.plan import Role, SourcePlan, StationPlan, VisitPlan
from sojourn.model.traits import Trait
from sojourn.theory.loads.means import Means
from sojourn.theory.moments import exponential_mean, exponential_time
from sojourn.theory.rules.speeds import fixed_speed

LONGEST_CHAIN = 100_000  # numbers of jobs present
NEGLIGIBLE = -40.0  # the logarithm of a chance


def poisson_rates(flow: Flow) -> dict[State, float]:
    """The rate into each state that only Poisson sources feed, directly and by chance alone."""
    rates: defaultdict[State, float] = defaultdict(float)
    others: set[State] = set()
    for state in flow.reachable:
        source, visit, rate = flow.parts.nodes[state.node], flow.visit(state), None
        is_by_chance = visit.to.choice.rule == "random" and visit.split is None
        if isinstance(source, SourcePlan) and is_by_chance:
            rate = _poisson_rate(source, state.role) if source.name not in flow.blockable else None
        for move in flow.moves[state]:
            if move.target is not None and rate is not None:
                rates[move.target] += rate * move.share
            elif move.target is not None:
                others.add(move.target)
    return {state: rate for state, rate in rates.items() if state not in others}


def _poisson_rate(source: SourcePlan, role: Role) -> float | None:
    gap = source.gaps and exponential_mean(source.gaps.distribution)
    if not gap or source.batch is not None or not source.is_endless:
        return None
    return source.classes.probabilities[source.classes.names.index(role.job_class)] / gap


def served_shares(
    flow: Flow, station: StationPlan, rates: dict[State, float], means: Means
) -> dict[State, float] | None:
    """From the birth-death chain of the jobs present, if the station has one.

    `rates` has all its states.
    """
    visits, servers = {state: flow.visit(state) for state in rates}, station.teams[0].count
    if (
        not _is_plain(flow, station, list(visits.values()))
        or not isinstance(servers, float)
        or not sum(rates.values())
    ):
        return None
    times = [means.of(station.teams[0].service or visit.service) for visit in visits.values()]
    services = {
        exponential_time(station.teams[0].service or visit.service) for visit in visits.values()
    }
    # With no room to wait, only the mean service time matters.
    is_erlang_b = all(visit.capacity == servers for visit in visits.values()) and all(
        t.low == t.high for t in times
    )
    service = sum(rate * time.low for rate, time in zip(rates.values(), times, strict=True)) / sum(
        rates.values()
    )
    patiences = {
        exponential_time(visit.patience) if visit.patience else math.inf
        for visit in visits.values()
    }
    timeouts = {
        exponential_time(visit.timeout) if visit.timeout else math.inf for visit in visits.values()
    }
    patience, timeout = patiences.pop(), timeouts.pop()
    is_erlang_b = is_erlang_b and timeout == math.inf
    service /= fixed_speed(station) or 1.0
    if (
        not (is_erlang_b or (len(services) == 1 and None not in services))
        or patiences
        or timeouts
        or not (patience and timeout)
    ):
        return None
    ranks = {
        (visit.capacity, visit.balk, flow.parts.priority(s.node, s.role))
        for s, visit in visits.items()
    }
    is_patient = min(patience, timeout) == math.inf
    if not 0 < service < math.inf or (not is_patient and len(ranks) > 1):
        return None
    limits = [
        servers,
        *(servers + waiting for visit in visits.values() for waiting, _ in visit.balk),
    ]
    size = (
        max(*limits, *(visit.capacity for visit in visits.values() if visit.capacity < math.inf), 1)
        + 2
    )
    while size <= LONGEST_CHAIN:
        present = np.arange(float(size))
        joins = np.array([_joining(visit, present, servers) for visit in visits.values()])
        births = np.array(list(rates.values())) / (station.copies or 1) @ joins
        leaving = (present - servers).clip(0) / patience + present / timeout
        deaths = np.minimum(present, servers) / service + leaving
        with np.errstate(divide="ignore"):
            logs = np.append(0.0, np.cumsum(np.log(births[:-1] / deaths[1:])))
        chances, ratio = np.exp(logs - logs.max()), births[-1] / deaths[-1]
        if is_patient:
            if ratio >= 1:
                return None
            # Nothing changes past the last limit, so the rest is a geometric series.
            chances[-1] /= 1 - ratio
        elif logs[-1] - logs.max() > NEGLIGIBLE:
            size *= 4
            continue
        if not (joined := float(births @ chances)):
            return None
        shares = joins @ chances / chances.sum() * (1 - float(leaving @ chances) / joined)
        return dict(zip(rates, shares.tolist(), strict=True))
    return None


def _is_plain(flow: Flow, station: StationPlan, visits: list[VisitPlan]) -> bool:
    """Whether a served job keeps one server for its service time, and needs nothing else."""
    extras = Trait.HOLDS | Trait.TAKES_SERVERS | Trait.BLOCKS | Trait.DISPLACES
    return (
        station.discipline.is_blind
        and 0 < station.most_servers < math.inf
        and station.name not in flow.blockable
        and fixed_speed(station) is not None
        and not (station.teams[1:] or station.teams[0].skills or station.preempt or station.jockey)
        and not any(visit.may(extras) or visit.setup or leaves_work(visit) for visit in visits)
    )


def leaves_work(visit: VisitPlan) -> bool:
    """Whether the work of a job that times out is still done."""
    return visit.timeout is not None and visit.timeout_work == "continue"


def _joining(visit: VisitPlan, present: Floats, servers: float) -> Floats:
    chances = np.ones(present.size)
    for waiting, chance in reversed(visit.balk):
        chances[present >= servers + waiting] = 1 - chance
    return chances * (present < visit.capacity)
