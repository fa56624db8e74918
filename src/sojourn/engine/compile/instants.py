"""Builds what settles an instant at each station: its admission queue, and its dispatcher."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from sojourn import limits
from sojourn.engine.compile.context import BuildContext
from sojourn.engine.compile.scaled_plan import ScaledPlan
from sojourn.engine.compile.stations import StationBuilder
from sojourn.engine.kernel.core.scheduler import Task, Turn, turn_order
from sojourn.engine.kernel.instants.admission import PendingAdmissions
from sojourn.engine.kernel.instants.balking import DeferredBalking
from sojourn.engine.kernel.instants.vacancies import SharedAdmission, StationAdmission
from sojourn.engine.kernel.starts.dispatch import Dispatcher
from sojourn.engine.kernel.starts.precedence import Precedence
from sojourn.engine.kernel.stations.lanes import LANES, Lane
from sojourn.engine.kernel.stations.sharing import SharedStation
from sojourn.engine.kernel.stations.stations import StationNode
from sojourn.model.planning.graphs import cycles
from sojourn.model.planning.plan import Parts, StationPlan
from sojourn.model.planning.rules import Rule
from sojourn.model.planning.station_parts import may_be_zero


class _StartNeeds(NamedTuple):
    """Of a station, given the classes that come to it."""

    pools: list[str]
    waits: bool  # whether an instant's arrivals can change who is served
    has_instant_service: bool
    has_balking: bool
    is_uniform: bool
    is_gated: bool  # whether it has a `start_if`


def _start_needs(parts: Parts, plan: StationPlan, classes: Collection[str]) -> _StartNeeds:
    visits = {role: visit for role, visit in plan.visits.items() if role.job_class in classes}
    pools = list({pool: None for visit in visits.values() for pool in visit.pools})
    priorities = {parts.priority(plan.name, role) for role in visits}
    is_gated = any(visit.start_if for visit in visits.values()) or any(
        team.start_if for team in plan.teams
    )
    skills = [own for team in plan.teams for name, own in team.skills.items() if name in classes]
    waits = (
        bool(pools or plan.batch or plan.slots or is_gated)
        or any(own.rank != 1 or own.after != 0 for own in skills)
        or any(isinstance(visit.priority, Rule) for visit in visits.values())
        or len(priorities) > 1
        or LANES.get(plan.discipline.rule) is not Lane
    )
    times = [*(visit.service for visit in visits.values()), *(team.service for team in plan.teams)]
    is_instant = any(
        map(may_be_zero, {time.path: time for time in times if time is not None}.values())
    )
    differ = (
        any(team.classes for team in plan.teams)
        or len({visit.capacity for visit in visits.values()}) > 1
    )
    is_uniform = not (pools or plan.batch or plan.slots or is_instant or differ or is_gated)
    return _StartNeeds(
        pools,
        waits,
        is_instant,
        any(visit.balk for visit in visits.values()),
        is_uniform,
        is_gated,
    )


class InstantBuilder:
    """Gives admission queues to stations that can be full, and dispatchers to those that choose."""

    def __init__(
        self,
        context: BuildContext,
        parts: Parts,
        scaled: ScaledPlan,
        builders: list[StationBuilder],
    ) -> None:
        self.context = context
        self.parts = parts
        ranks = {name: rank for rank, name in enumerate(scaled.upstream_first)}
        self.builders = sorted(builders, key=lambda builder: ranks[builder.plan.name])
        # The scheduler only borrows them, and may still hold one that was replaced.
        self.dispatchers: list[Task] = []
        pending = PendingAdmissions()
        for number, builder in enumerate(() if scaled.departures_first else self.builders):
            if any(visit.capacity < math.inf for visit in builder.plan.visits.values()):
                builder.place.admission = _admission(builder, pending, number)

    def arrange(self, visitors: Mapping[str, Collection[str]]) -> None:
        """It goes by the classes expected, so that being ready for others changes no figure."""
        by_name: dict[str, _StartNeeds] = {}
        stations: dict[StationNode, _StartNeeds] = {}
        for builder in self.builders:
            place, plan = builder.place, builder.plan
            has_policy = isinstance(place, StationNode) and place.policy is not None
            if not has_policy and place.admission is None:
                continue
            if plan.name not in by_name:
                by_name[plan.name] = _start_needs(self.parts, plan, visitors[plan.name])
            needs = by_name[plan.name]
            if place.admission is not None:
                place.admission.has_instant_service = needs.has_instant_service
            if isinstance(place.admission, StationAdmission):
                place.admission.is_uniform = needs.is_uniform
            if isinstance(place, StationNode) and has_policy:
                stations[place] = needs
        self._make_dispatchers(stations)

    def _make_dispatchers(self, stations: dict[StationNode, _StartNeeds]) -> None:
        """Stations and repairs that compete for a pool, even through others, share a dispatcher."""
        wants: dict[Any, Sequence[str]] = {place: own.pools for place, own in stations.items()}
        for station in self.parts.stations:
            wants.update({stop.path: stop.pools for stop in station.breakdowns if stop.pools})
        links: dict[Any, list[Any]] = {}
        for asker, pools in wants.items():
            links[asker] = list(pools)
            for pool in pools:
                links.setdefault(pool, []).append(asker)
        numbers = {builder.place: number for number, builder in enumerate(self.builders)}
        for count, group in enumerate(cycles(links)):
            members = sorted(
                (member for member in group if member in stations), key=numbers.__getitem__
            )
            own = [stations[member] for member in members]
            # With only repairs to see to, it goes last.
            number = numbers[members[0]] if members else 2 * limits.NODES + count
            if any(each.is_gated for each in own):
                number += limits.NODES  # so that its conditions see the other stations' starts
            waits = not members or any(each.waits for each in own)
            order = turn_order(min(map(_turn, own), default=Turn.LAST), number) if waits else 0
            self._link(members, [member for member in group if isinstance(member, str)], order)
            for member in members:
                if order and stations[member].has_balking and member.deferred_balking is None:
                    member.deferred_balking = DeferredBalking(member)
                    # The order in between is for a second look at pending jobs.
                    member.deferred_balking.order = (
                        turn_order(Turn.BALKING, number) + 2 + numbers[member]
                    )

    def _link(self, stations: list[StationNode], pool_names: list[str], order: int) -> None:
        matchers = [station.policy for station in stations]
        dispatcher = Dispatcher(self.context.system, matchers, order)
        self.dispatchers.append(dispatcher)
        pools = [self.context.pools[name] for name in pool_names]
        for pool in pools:
            if pool.dispatcher is not None:
                dispatcher.take_over(pool.dispatcher)
            pool.dispatcher = dispatcher
        for station in stations:
            station.dispatcher = dispatcher
        if orderly := [pool for pool in pools if pool.name in self.parts.no_overtaking]:
            dispatcher.precedence = precedence = Precedence(orderly, pools, dispatcher)
            for matcher in matchers:
                if matcher.station.sorter is not None and matcher.station.sorter.keeps_turns:
                    matcher.rules.precedence = precedence
                    precedence.rules.append(matcher.rules)
                    precedence.may_preempt |= matcher.preempts_below > -math.inf


def _turn(needs: _StartNeeds) -> Turn:
    if needs.has_instant_service:
        return Turn.INSTANT_SERVICE
    return Turn.BALKING if needs.has_balking else Turn.LAST


def _admission(
    builder: StationBuilder, pending: PendingAdmissions, number: int
) -> StationAdmission | SharedAdmission:
    place, plan = builder.place, builder.plan
    if isinstance(place, SharedStation):
        return SharedAdmission(place, pending, number)
    assert isinstance(place, StationNode)
    sizes = (plan.batch.min, plan.batch.max) if plan.batch else (1, 1)
    admission = StationAdmission(place, pending, number, *sizes)
    admission.slots = builder.starts.slots and builder.starts.slots.pool
    admission.is_always_away = plan.unavailable is not None and not may_be_zero(plan.unavailable)
    return admission
