"""Puts the kernel's objects together from the plan."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

from sojourn.engine.compile.context import BuildContext
from sojourn.engine.compile.flows.assembly import build_join
from sojourn.engine.compile.flows.lines import initial_jobs, let_jobs_jockey
from sojourn.engine.compile.flows.sharing import limit_sharing
from sojourn.engine.compile.instants import InstantBuilder
from sojourn.engine.compile.measures import build_measures
from sojourn.engine.compile.routers import RouterBuilder
from sojourn.engine.compile.scaled_plan import ScaledPlan
from sojourn.engine.compile.stations import StationBuilder, first_value
from sojourn.engine.compile.stayers import StayersBuilder
from sojourn.engine.compile.visits import VisitBuilder
from sojourn.engine.fields import MeterLabel
from sojourn.engine.kernel.controls.rates import RateFollower, RuledSource
from sojourn.engine.kernel.core.jobs import ClassState, Terms
from sojourn.engine.kernel.core.reactions import Stage
from sojourn.engine.kernel.core.scheduler import Phase, order_of
from sojourn.engine.kernel.core.steps import Steps
from sojourn.engine.kernel.core.streams import RandomStream
from sojourn.engine.kernel.flows.backlogs import Backlog
from sojourn.engine.kernel.nodes.forks import JoinNode
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.nodes.pools import Pool
from sojourn.engine.kernel.nodes.sources import (
    Gaps,
    ListedTimes,
    PlainSource,
    SourceNode,
    VaryingRate,
)
from sojourn.engine.kernel.runs.loop import EventLoop, Quota
from sojourn.engine.kernel.stations.sharing import SharedStation
from sojourn.engine.kernel.stations.shifts import PoolShifts
from sojourn.engine.kernel.stations.stations import StationNode
from sojourn.engine.watchdog import Watchdog
from sojourn.errors import InputError, shorten
from sojourn.model.distributions.base import Sequence
from sojourn.model.keys import SYSTEM
from sojourn.model.planning.flow import State, check_servable
from sojourn.model.planning.horizon import Horizon
from sojourn.model.planning.key_reader import Input
from sojourn.model.planning.plan import JoinPlan, NodePlan, Parts, Role, SourcePlan, StationPlan
from sojourn.model.planning.rules import Rule
from sojourn.model.timetable import Timetable


class SystemBuilder:
    """Builds every class, pool and node, and links them. It draws no random number.

    With `open_to_all`, nodes are ready for every class that they could serve, to be injected.
    """

    def __init__(
        self, context: BuildContext, parts: Parts, scaled: ScaledPlan, open_to_all: bool
    ) -> None:
        self.context = context
        self.parts = parts
        self.flow = flow = scaled.plan.flow
        self.open_to_all = open_to_all
        self.reachable = set(flow.reachable) if open_to_all else set()
        self.expects_all = False
        self.builders: dict[Place, StationBuilder] = {}
        self.pool_rosters: dict[str, PoolShifts] = {}
        self._make_classes()
        self._make_pools()
        self._make_places(scaled.upstream_first[:: -1 if scaled.departures_first else 1])
        self.backlogs = {
            place: Backlog(place) for place, own in self.builders.items() if own.plan.initial_wait
        }
        self.instants = InstantBuilder(context, parts, scaled, list(self.builders.values()))
        routers = RouterBuilder(context, parts, flow)
        visits = VisitBuilder(context)
        for name, node in parts.nodes.items():
            for place in context.places[name]:
                self._make_terms(node, place, routers, visits)
        self._equip_stations()
        context.watches.make_controls()
        build_measures(context, parts, scaled.plan)
        context.rules.link()
        context.watches.link()

    def event_loop(self, horizon: Horizon) -> EventLoop:
        """What starts and runs all that has been built. It has yet to be given a window."""
        context = self.context
        places = [place for copies in context.places.values() for place in copies]
        pools = list(context.pools.values())
        watchdog = Watchdog(context.system, places, pools, context.scale, context.watches.outlook)
        loop = EventLoop(context.system, watchdog)
        loop.places.extend(places)
        loop.pools.extend(pools)
        loop.sources.extend(place for place in places if isinstance(place, SourceNode))
        for place, builder in self.builders.items():
            if isinstance(place, StationNode):
                loop.teams.extend(place.teams)
            backlog = self.backlogs.get(place)
            loop.initial.extend(initial_jobs(context, self.flow, builder.plan, place, backlog))
        loop.streams.extend(context.streams.values())
        for name, count in horizon.stop_arrivals.items():
            loop.quotas.append(Quota(context.accounts_at(name), False, count))
        for name, count in horizon.stop_departures.items():
            loop.quotas.append(Quota(context.accounts_at(name), True, count))
        return loop

    def _make_classes(self) -> None:
        context = self.context
        for index, (name, plan) in enumerate(self.parts.classes.items()):
            account = context.account(MeterLabel("account", SYSTEM, SYSTEM, name), None)
            job_class = ClassState(name, index, account, plan.reference)
            context.set_time(job_class, "target_response", plan.target_response)
            context.system.classes.append(job_class)
            context.class_indices[name] = index

    def _make_pools(self) -> None:
        context = self.context
        for name, units in self.parts.pools.items():
            pool = Pool(
                name,
                first_value(units),
                context.staffing(MeterLabel("staffing", name, name)),
                context.system,
            )
            context.pools[name] = pool
            pool.steps = context.watches.steps(units)
            if pool.steps is not None:
                self.pool_rosters[name] = PoolShifts(
                    pool, context.system, pool.steps, context.timetable_number()
                )
                context.watches.follow(self.pool_rosters[name], units, Stage.POOLS)

    def _make_places(self, order: list[str]) -> None:
        context = self.context
        ranks, rank = {}, 0
        for name in order:
            ranks[name] = rank
            rank += self.parts.copies_of(name)
        for name, node in self.parts.nodes.items():
            if isinstance(node, StationPlan):
                copies = enumerate(node.copy_names, ranks[name])
                builders = [
                    StationBuilder(context, node, copy, own_rank) for own_rank, copy in copies
                ]
                self.builders.update({builder.place: builder for builder in builders})
                context.places[name] = [builder.place for builder in builders]
            elif isinstance(node, SourcePlan):
                context.places[name] = [self._source(node, ranks[name])]
            else:
                assert isinstance(node, JoinPlan)
                context.places[name] = [build_join(context, node, self.flow)]
        for job_class in self.parts.classes.values():
            for place in context.places[job_class.reference] if job_class.reference else ():
                place.is_watched = True

    def _source(self, plan: SourcePlan, rank: int) -> SourceNode:
        context, name = self.context, plan.name
        census = context.census(name, name, False)
        staffing = context.staffing(MeterLabel("staffing", name, name))
        visit = plan.visits[Role(plan.classes.names[0])]
        is_plain = len(plan.classes.names) == 1 and not (
            plan.batch or plan.attributes or visit.becomes or visit.split is not None
        )
        is_undisturbed = not self.open_to_all and name not in self.flow.blockable
        is_undisturbed = is_undisturbed and not context.rules.watches(name)
        kind = PlainSource if is_plain and is_undisturbed else SourceNode
        if isinstance(plan.rate, Rule):
            kind = RuledSource
        source = kind(name, context.system, census, staffing, order_of(Phase.DEPARTURE, rank))
        source.left = plan.limit
        if plan.gaps is not None:
            source.gaps = Gaps(context.stream(plan.gaps, ends=True))
        elif isinstance(source, RuledSource) and isinstance(plan.rate, Rule):
            stream = context.exponentials(*plan.path, "rate")
            source.follow(context.rules.evaluator(plan.rate), stream)
            context.watches.wake(RateFollower(source), plan.rate)
        elif plan.rate is not None:
            stream = context.exponentials(*plan.path, "rate")
            context.set(source, "gaps", partial(_varying_rate, stream, context.scale), plan.rate)
        else:
            assert plan.times is not None
            source.gaps = ListedTimes(
                context.stream(Input((*plan.path, "times"), Sequence(plan.times)), ends=True)
            )
        context.set_time(source, "first", plan.first)
        context.set_time(source, "until", plan.until)
        source.classes = context.class_draw(plan.classes)
        source.batch_sizes = plan.batch and context.stream(plan.batch, is_time=False, ends=True)
        source.can_leave = any(
            State(name, Role(each)) in self.flow.leaving for each in plan.classes.names
        )
        if plan.attributes is not None:
            path = *plan.path, "attributes"
            source.attributes = partial(_attributes, plan.attributes, context.generator(path), path)
        return source

    def _make_terms(
        self, node: NodePlan, place: Place, routers: RouterBuilder, visits: VisitBuilder
    ) -> None:
        context, builder = self.context, self.builders.get(place)
        place.by_class.extend([None] * len(self.parts.classes))
        place.presences.extend(place.by_class)
        accounts = {}
        # A join has no servers, so its accounts are all that measures the length of its window.
        for_all = self.open_to_all or (
            isinstance(place, JoinNode) and node.name in self.flow.unreached
        )
        for role, visit in node.visits.items():
            name = role.job_class
            if not for_all and name not in self.flow.visitors[node.name]:
                continue
            if name not in accounts:
                accounts[name] = context.account(
                    MeterLabel("account", node.name, place.name, name), place.census
                )
            if builder is not None and not _is_servable(builder.plan, role):
                continue
            job_class = context.system.classes[context.class_indices[name]]
            terms = Terms(place, job_class, accounts[name], self.parts.priority(node.name, role))
            visits.open(terms, place)
            if place in self.backlogs:
                terms.door = self.backlogs[place].door
            if terms.rules is not None:
                terms.rules.last_door = terms.door
            routers.connect(node, terms, role)
            if builder is not None:
                builder.fill(terms, visit)
            visits.complete(terms, node, visit)
            if place in self.backlogs and terms.timeout is not None:
                terms.timeout.backlog = self.backlogs[place].door
            place.add_terms(terms, role.step)

    def _equip_stations(self) -> None:
        for place, builder in self.builders.items():
            builder.finish()
            for pool in builder.pools.keys() & self.pool_rosters.keys():
                self.pool_rosters[pool].users[place] = builder.plan.shift_end
        self._arrange(self.flow.visitors)
        let_jobs_jockey(self.context, self.parts)
        StayersBuilder(self.context, self.flow, [*self.builders.values()]).build(self.pool_rosters)

    def _arrange(self, visitors: Mapping[str, Collection[str]]) -> None:
        """Settles when in an instant each station starts its jobs, if these classes come to it."""
        self.instants.arrange(visitors)
        for place, builder in self.builders.items():
            if isinstance(place, SharedStation):
                limit_sharing(place, self.parts, builder.plan, visitors[place.group], builder.rank)

    def expect(self, entry: State) -> None:
        """Makes ready for an injected job.

        If the model itself sends none like it there, it may go on to anywhere.
        """
        if not self.expects_all and entry not in self.reachable:
            self.expects_all = True
            self._arrange(dict.fromkeys(self.parts.nodes, self.parts.classes))


def _varying_rate(stream: RandomStream, scale: float, rate: Timetable) -> VaryingRate:
    return VaryingRate(stream, Steps(rate, scale), scale, rate.long_run_mean)


def _is_servable(station: StationPlan, role: Role) -> bool:
    try:
        check_servable(station, station.visits[role], role.job_class)
    except InputError:
        return False
    return True


def _attributes(
    function: Callable[[Any], Any], rng: Any, path: tuple[str | int, ...]
) -> dict[str, Any]:
    attributes = function(rng)
    if not isinstance(attributes, Mapping):
        raise InputError(
            f"it returned {shorten(repr(attributes))}, but it must return a dict.", path
        )
    return dict(attributes)
