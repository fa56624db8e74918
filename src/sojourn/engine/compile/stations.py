"""Builds a station from its plan, choosing once the pieces that its features need."""

from __future__ import annotations

import math
from functools import partial

from sojourn.engine.compile.claims import set_claims
from sojourn.engine.compile.context import BuildContext
from sojourn.engine.compile.starts import StartBuilder
from sojourn.engine.compile.station_rules import (
    follow_speed,
)
from sojourn.engine.fields import MeterLabel
from sojourn.engine.kernel.core.jobs import DrawnWork, Terms
from sojourn.engine.kernel.core.reactions import Stage
from sojourn.engine.kernel.core.scheduler import Phase, order_of
from sojourn.engine.kernel.nodes.chances import Balking
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.stations.breakdowns import BreakdownCycle
from sojourn.engine.kernel.stations.freeing import FreeingStation
from sojourn.engine.kernel.stations.servers import TeamState
from sojourn.engine.kernel.stations.sharing import SharedShifts, SharedStation
from sojourn.engine.kernel.stations.shifts import TeamShifts
from sojourn.engine.kernel.stations.stations import StationNode
from sojourn.model.planning.key_reader import Input
from sojourn.model.planning.plan import StationPlan, Supply, TeamPlan, VisitPlan
from sojourn.model.planning.rules import Rule
from sojourn.model.timetable import Timetable, most


def first_value(count: Supply) -> float:
    """How many there are as built. A rule brings in its own at time 0."""
    if isinstance(count, Rule):
        return 0.0
    return count.values[0] if isinstance(count, Timetable) else count


class StationBuilder:
    """Builds one copy. `rank` is its place among departures that fall in the same instant."""

    def __init__(self, context: BuildContext, plan: StationPlan, name: str, rank: int) -> None:
        self.context = context
        self.plan = plan
        self.name = name
        self.rank = rank
        self.pools: dict[str, None] = {}  # those that a service here can wait for
        census = context.census(plan.name, name, with_occupancy=True)
        self.place: Place
        if plan.discipline.rule == "ps":
            count, order = plan.teams[0].count, order_of(Phase.DEPARTURE, rank)
            staffing = context.staffing(MeterLabel("staffing", plan.name, name))
            shared = SharedStation(
                name,
                plan.name,
                context.system,
                census,
                staffing,
                first_value(count),
                order,
            )
            if steps := context.watches.steps(count):
                shared.roster = SharedShifts(shared, steps, context.timetable_number())
                context.watches.follow(shared.roster, count, Stage.SERVERS)
            self.place = shared
        else:
            kind = FreeingStation if plan.frees_places else StationNode
            self.place = station = kind(name, plan.name, context.system, census)
            context.set_time(station, "quantum", plan.discipline.quantum)
            context.set_time(station, "overhead", plan.discipline.overhead)
            station.has_rules = context.rules.is_needed
            if isinstance(plan.unavailable, Rule):
                station.time_away_rule = context.rules.evaluator(plan.unavailable, station)
            elif plan.unavailable is not None:
                station.time_away = context.stream(plan.unavailable)
            station.teams.extend(
                self._team(station, team, number) for number, team in enumerate(plan.teams)
            )
            self.starts = StartBuilder(context, plan, station)
            self.pools = self.starts.pools
        if plan.speed is not None:
            follow_speed(context, self.place, plan.speed)
        self.place.most_room = plan.most_jobs
        if plan.blocks:
            self.place.block_when_full()

    def _team(self, station: StationNode, plan: TeamPlan, number: int) -> TeamState:
        context, breakdown = self.context, self.plan.breakdown
        staffing = context.staffing(MeterLabel("staffing", self.plan.name, self.name, plan.name))
        team = TeamState(
            plan.name,
            station,
            staffing,
            order_of(Phase.DEPARTURE, self.rank, number),
            self.plan.pick,
        )
        team.unlimited = plan.count == math.inf
        team.service = plan.service and context.work(plan.service, station)
        if breakdown:
            streams = context.stream(breakdown.uptime), context.stream(breakdown.repair)
            team.make_breakdowns = partial(BreakdownCycle, station, breakdown, *streams)
        team.gate = plan.start_if and context.rules.evaluator(plan.start_if, station)
        if steps := context.watches.steps(plan.count):
            team.roster = TeamShifts(
                station, team, steps, context.timetable_number(), self.plan.shift_end
            )
            context.watches.follow(team.roster, plan.count, Stage.SERVERS)
        on_duty = first_value(plan.count)
        hired = 0 if isinstance(plan.count, Rule) else most(plan.count)
        for server in range(1 if team.unlimited else int(hired)):
            team.hire(server < on_duty)
        return team

    def fill(self, terms: Terms, visit: VisitPlan) -> None:
        """Gives the terms all that a visit's keys say, but for where the job goes next."""
        context, service = self.context, visit.service
        terms.capacity = visit.capacity
        if not isinstance(visit.target_wait, Rule):
            context.set_time(terms, "target_wait", visit.target_wait)
        context.set_time(terms, "target_response", visit.target_response)
        if isinstance(service, Input):
            terms.service = context.stream(service)
            if "resample" in (self.plan.preempt, self.plan.breakdown and self.plan.breakdown.job):
                # Second draws have their own stream, so that first draws stay paired. A sequence
                # has only one order.
                again = service
                if not service.distribution.is_ordered:
                    again = Input((*service.path, 2), service.distribution)
                terms.late_service = DrawnWork(context.stream(again))
        elif service is not None and not isinstance(service, Rule):
            terms.late_service = context.work(service)
        if isinstance(visit.patience, Input):
            terms.patience = context.stream(visit.patience)
        if visit.balk:
            terms.balk = Balking(visit.balk, context.uniforms(*self.plan.path, "balk"))
        set_claims(context, self.plan.name, terms, visit)
        if isinstance(self.place, SharedStation):
            terms.sharing = self.place.sharing_of(terms.account)
        else:
            self.starts.fill(terms, visit)

    def finish(self) -> None:
        """Comes last, when all the station's terms are complete."""
        if isinstance(self.place, StationNode):
            self.starts.finish()
