"""Builds a station from its plan, choosing once the pieces that its features need."""

from __future__ import annotations

import math
from functools import partial

from sojourn.engine.compile.context import BuildContext
from sojourn.engine.compile.starts.claims import set_claims
from sojourn.engine.compile.starts.matchers import StartBuilder
from sojourn.engine.compile.starts.station_rules import (
    follow_speed,
)
from sojourn.engine.compile.stops import resamples, stop_kinds
from sojourn.engine.fields import MeterLabel
from sojourn.engine.kernel.core.jobs import DrawnWork, Terms
from sojourn.engine.kernel.core.reactions import Stage
from sojourn.engine.kernel.core.scheduler import Phase, order_of
from sojourn.engine.kernel.core.tallies import Account, Meter, StaffAccount
from sojourn.engine.kernel.nodes.chances import Balking
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.starts.preemption import Preemptor
from sojourn.engine.kernel.stations.breakdowns import BreakdownCycle
from sojourn.engine.kernel.stations.contenders import Contest
from sojourn.engine.kernel.stations.freeing import FreeingStation
from sojourn.engine.kernel.stations.servers import TeamState
from sojourn.engine.kernel.stations.sharing import SharedShifts, SharedStation
from sojourn.engine.kernel.stations.shifts import TeamShifts
from sojourn.engine.kernel.stations.stations import StationNode
from sojourn.engine.kernel.stations.weights import WeightedStation
from sojourn.model.planning.key_reader import Input
from sojourn.model.planning.plan import StationPlan, VisitPlan
from sojourn.model.planning.rules import Rule
from sojourn.model.planning.station_parts import Supply, TeamPlan
from sojourn.model.timetable import Timetable, most
from sojourn.model.traits import Trait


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
        self.has_setups = any(visit.setup for visit in plan.visits.values())
        self.has_timeouts = any(visit.timeout for visit in plan.visits.values())
        self.terms: list[Terms] = []
        census = context.census(plan.name, name, with_occupancy=True)
        self.place: Place
        if plan.discipline.rule == "ps":
            count, order = plan.teams[0].count, order_of(Phase.DEPARTURE, rank)
            staffing = self._staffing(None)
            shared = (SharedStation if plan.discipline.weight is None else WeightedStation)(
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
            station.has_setups, station.has_timeouts = self.has_setups, self.has_timeouts
            station.is_careful = context.rules.is_needed or self.has_setups or self.has_timeouts
            if plan.stay_until_empty and (plan.teams[1:] or plan.may(Trait.TAKES_SERVERS)):
                station.is_careful = True  # each change in a server may free another to go home
            station.displaces = any(visit.on_interrupt for visit in plan.visits.values())
            self.stops = stop_kinds(context, plan)
            station.winds_up = self.has_timeouts or isinstance(plan.unavailable, Rule)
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

    def _staffing(self, team: str | None) -> StaffAccount:
        staffing = self.context.staffing(MeterLabel("staffing", self.plan.name, self.name, team))
        self._equip(staffing)
        return staffing

    def _equip(self, meter: Meter) -> None:
        """Every class needs these, since a batch's time is charged to that of its first job."""
        if self.has_setups:
            meter.count_setups()
        if self.has_timeouts:
            meter.count_waste()

    def _team(self, station: StationNode, plan: TeamPlan, number: int) -> TeamState:
        context = self.context
        team = TeamState(
            plan.name,
            station,
            self._staffing(plan.name),
            order_of(Phase.DEPARTURE, self.rank, number),
            self.plan.pick,
        )
        team.unlimited = plan.count == math.inf
        team.service = plan.service and context.work(plan.service, station)
        if self.stops:
            team.make_breakdowns = partial(BreakdownCycle, self.stops)
        if self.plan.speed is not None:
            context.watches.outlook.pausable[station] = self.plan
        if crews := [pool for stop in self.plan.breakdowns for pool in stop.pools]:
            context.watches.outlook.crewed_teams.append(team)
            context.watches.outlook.crew_pools.update(dict.fromkeys(crews))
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
        self.terms.append(terms)
        self._equip(terms.account)
        terms.capacity = visit.capacity
        if not isinstance(visit.target_wait, Rule):
            context.set_time(terms, "target_wait", visit.target_wait)
        context.set_time(terms, "target_response", visit.target_response)
        if isinstance(service, Input):
            terms.service = context.stream(service)
            if resamples(self.plan):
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

    def terms_account(self, job_class: str) -> Account | None:
        """None if no job of that class is served here."""
        return next((own.account for own in self.terms if own.job_class.name == job_class), None)

    def finish(self) -> None:
        """Comes last, when all the station's terms are complete."""
        station, ranks_jobs = self.place, self.plan.discipline.limit < math.inf
        if isinstance(station, StationNode):
            self.starts.finish()
            ranks_jobs = station.policy is not None
            if isinstance(station.policy, Preemptor):
                self._allow_for_preemption(station)
        for terms in self.terms if ranks_jobs else ():
            terms.is_plain = False  # so that each job is given its priority

    def _allow_for_preemption(self, station: StationNode) -> None:
        srpt = self.plan.discipline.rule == "srpt"
        if srpt and self.has_setups:
            station.policy.scans = True  # when a service will end is not known during its set-up
        leaving = [terms.priority for terms in self.terms if terms.on_interrupt is not None]
        if leaving and any(terms.capacity < math.inf for terms in self.terms):
            is_ruled = any(isinstance(own.priority, Rule) for own in self.plan.visits.values())
            worst = math.inf if srpt or is_ruled else max(leaving)
            station.contest = Contest(station, self.rank, worst)
