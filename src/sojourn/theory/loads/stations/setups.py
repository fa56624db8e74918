"""The mean set-up of each kind of job, which may depend on the one before and on the queue."""

from __future__ import annotations

import math
from collections import defaultdict

from sojourn.model.expressions.live.terms import Reads
from sojourn.model.planning.flow import State
from sojourn.model.planning.plan import SourcePlan, StationPlan
from sojourn.model.planning.rules import Rule
from sojourn.model.traits import Trait
from sojourn.theory.loads.means import Bounds, Means
from sojourn.theory.loads.traffic import Traffic
from sojourn.theory.rules.foresight import Scene

MOST_KINDS = 40  # of job, whose pairs are tried one by one
LONGEST_LINE = 30  # stations through which an order of arrival is followed

Mix = dict[State, float]


def mean_setups(
    station: StationPlan, states: list[State], traffic: Traffic, means: Means
) -> dict[State, tuple[Bounds, float]]:
    """For each state: the mean of one set-up, and the most that it can be while the queue is long.

    A server then goes straight from job to job, so a set-up after idling vanishes.
    """
    visits = [station.visit(state.role) for state in states]
    crowd = Scene()
    if station.most_servers < math.inf and not any(visit.may(Trait.DROPS) for visit in visits):
        may_idle = any(visit.may(Trait.HOLDS) for visit in visits)
        crowd = Scene(idle_for=(0.0, math.inf if may_idle else 0.0), is_crowded=True)
    follows = any(isinstance(v.setup, Rule) and Reads.PREVIOUS in v.setup.reads for v in visits)
    follows = follows and len(states) <= MOST_KINDS
    mix = _random_mix(station, traffic) if follows else None

    def mean(state: State, scene: Scene) -> Bounds:
        setup = station.visit(state.role).setup
        if not follows:
            return means.of(setup, state, scene)
        scene = scene._replace(is_by_chance=mix is not None)
        after = {last: means.of(setup, state, scene._replace(previous=last)) for last in states}
        if mix is None:
            either = Bounds.spanning(after.values())
            return Bounds.between(either.low, either.high)
        weighted = [after[last].scaled(share / sum(mix.values())) for last, share in mix.items()]
        return Bounds(*map(sum, zip(*weighted, strict=True)))

    return {state: (mean(state, Scene()), mean(state, crowd).high) for state in states}


def _random_mix(station: StationPlan, traffic: Traffic, steps: int = 0) -> Mix | None:
    """How often each kind of job starts, if each start's kind is drawn apart from all before it.

    That needs jobs that come in a random order, and a station that takes no notice of their kinds.
    """
    flow, parts = traffic.flow, traffic.parts
    states = traffic.states_at[station.name]
    if steps > LONGEST_LINE or not _is_blind(station, states, traffic):
        return None
    mix: Mix = defaultdict(float)
    if all(state in traffic.poisson for state in states):
        mix = {state: traffic.poisson[state] for state in states}
        return mix if sum(mix.values()) else None
    feeds = traffic.feeds[station.name]
    senders = {state.node for state, _ in feeds}
    sender = parts.nodes[senders.pop()] if len(senders) == 1 else None
    if isinstance(sender, SourcePlan):
        chances = dict(zip(sender.classes.names, sender.classes.probabilities, strict=True))
        sent: Mix | None = {state: chances[state.role.job_class] for state, _ in feeds}
    elif isinstance(sender, StationPlan) and _keeps_order(sender) and _keeps_order(station):
        sent = _random_mix(sender, traffic, steps + 1) if sender is not station else None
    else:
        return None
    for state, move in feeds:
        visit = flow.visit(state)
        is_by_chance = move.is_exact and visit.to.choice.rule == "random" and not visit.makes_parts
        if sent is None or move.target is None or move.way != "to" or not is_by_chance:
            return None
        mix[move.target] += sent.get(state, 0.0) * move.share
    return mix if sum(mix.values()) else None


def _keeps_order(station: StationPlan) -> bool:
    is_alone = station.most_servers == 1 and not station.copies
    return is_alone and station.discipline.rule == "fifo"


def _is_blind(station: StationPlan, states: list[State], traffic: Traffic) -> bool:
    classes = {state.role.job_class for state in states}
    return (
        station.discipline.is_blind
        and not (station.batch or station.pick_by or station.jockey)
        and len({traffic.parts.priority(state.node, state.role) for state in states}) == 1
        and all(not team.skills and all(map(team.can_serve, classes)) for team in station.teams)
        and all(traffic.passed[state] == 1 for state in states)
        and not any(
            traffic.flow.visit(state).pools or traffic.flow.visit(state).may(Trait.DROPS)
            for state in states
        )
    )
