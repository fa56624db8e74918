"""Builds a station from its plan, choosing once the pieces that its features need."""

from __future__ import annotations

import math
from bisect import insort
from functools import partial
from typing import Any

from sojourn.engine.compile.context import BuildContext
from sojourn.engine.compile.station_rules import (
    follow_speed,
    has_start_rules,
    needs_scan,
    start_rules,
)
from sojourn.engine.fields import MeterLabel
from sojourn.engine.kernel.core.jobs import DrawnWork, Job, Terms
from sojourn.engine.kernel.core.reactions import Stage
from sojourn.engine.kernel.core.scheduler import Phase, order_of
from sojourn.engine.kernel.nodes.chances import Balking
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.nodes.pools import Claim, Share
from sojourn.engine.kernel.stations import lanes
from sojourn.engine.kernel.stations.batches import Batcher
from sojourn.engine.kernel.stations.breakdowns import BreakdownCycle
from sojourn.engine.kernel.stations.dispatch import Matcher
from sojourn.engine.kernel.stations.freeing import FreeingStation
from sojourn.engine.kernel.stations.preemption import Preemptor
from sojourn.engine.kernel.stations.servers import TeamState
from sojourn.engine.kernel.stations.sharing import SharedShifts, SharedStation
from sojourn.engine.kernel.stations.shifts import TeamShifts
from sojourn.engine.kernel.stations.stations import StationNode
from sojourn.model.planning.key_reader import Input
from sojourn.model.planning.plan import StationPlan, Supply, TeamPlan, Units, VisitPlan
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
        self.lanes: dict[tuple[Any, ...], lanes.Lane] = {}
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
        terms.uses, terms.acquire, terms.release = map(
            self._claim, (visit.uses, visit.acquire, visit.release)
        )
        if isinstance(self.place, SharedStation):
            terms.sharing = self.place.sharing_of(terms.account)
            return
        terms.lane = self._lane(terms, visit, visit.acquire)
        terms.holders_lane = self._lane(terms, visit) if visit.acquire else terms.lane
        if self.plan.batch:
            terms.batches_lane = self._lane(terms, visit, holds_batches=True)

    def _claim(self, units: Units) -> Claim | None:
        if not units:
            return None
        totals: dict[str, float] = {}
        for pool, count in units:
            totals[pool] = totals.get(pool, 0.0) + count
        return Claim(
            [
                Share(self.context.pools[pool], count, self.plan.name)
                for pool, count in totals.items()
            ]
        )

    def _lane(
        self, terms: Terms, visit: VisitPlan, acquire: Units = (), holds_batches: bool = False
    ) -> lanes.Lane:
        assert isinstance(self.place, StationNode)
        able = zip(self.place.teams, self.plan.teams, strict=True)
        teams = [team for team, plan in able if plan.can_serve(terms.job_class.name)]
        kind = terms.priority, tuple(teams), visit.uses, acquire, holds_batches, visit.start_if
        needs = visit.uses + acquire
        if kind not in self.lanes:
            self.lanes[kind] = lane = self._new_lane(terms.priority, teams, self._claim(needs))
            lane.holds_batches = holds_batches
            lane.gate = visit.start_if and self.context.rules.evaluator(visit.start_if, self.place)
            self.pools.update(dict.fromkeys(pool for pool, _ in needs))
        return self.lanes[kind]

    def _lane_for_batch(self, leader: Job) -> lanes.Lane:
        """Only a team with the skills for all of a batch's jobs may carry on with it."""
        assert isinstance(self.place, StationNode)
        usual: lanes.Lane = leader.terms.batches_lane
        teams, mate = usual.teams, leader.mate
        while mate is not None:
            teams, mate = [team for team in teams if team in mate.terms.lane.teams], mate.mate
        if teams == usual.teams:
            return usual
        if tuple(teams) not in usual.for_fewer_teams:
            lane = self._lane_like(usual, teams)
            usual.for_fewer_teams[tuple(teams)] = lane
            insort(self.place.lanes, lane, key=lambda lane: lane.priority)
        return usual.for_fewer_teams[tuple(teams)]

    def _lane_like(self, usual: lanes.Lane, teams: list[TeamState] | None = None) -> lanes.Lane:
        lane = self._new_lane(usual.priority, teams or usual.teams, usual.needs)
        lane.holds_batches, lane.gate = usual.holds_batches, usual.gate
        return lane

    def _new_lane(self, priority: float, teams: list[TeamState], needs: Claim | None) -> lanes.Lane:
        rule = "fifo" if needs_scan(self.plan.discipline) else self.plan.discipline.rule
        lane = lanes.LANES[rule](priority, teams, needs)
        lane.equip(self.context, self.plan.discipline, (*self.plan.path, "discipline"))
        return lane

    def finish(self) -> None:
        """Gives the station its matcher, unless it is simple enough to do without one."""
        station, plan = self.place, self.plan
        if not isinstance(station, StationNode):
            return
        station.lanes.extend(sorted(self.lanes.values(), key=lambda lane: lane.priority))
        srpt, team = plan.discipline.rule == "srpt", station.teams[0]
        if any(isinstance(visit.priority, Rule) for visit in plan.visits.values()):
            station.priority_lanes = lanes.PriorityLanes(station.lanes, self._lane_like)
        is_ruled = has_start_rules(plan) or station.priority_lanes is not None
        interfering = self.pools or plan.batch or plan.preempt or srpt or team.roster or is_ruled
        if (
            len(station.lanes) == len(station.teams) == 1
            and not interfering
            and plan.pick != "random"
        ):
            station.only_lane = station.lanes[0]
            if type(station.only_lane) is lanes.Lane:
                station.only_team = team
                return
        common = station, plan.pick, self.context.uniforms(*plan.path, "pick")
        if plan.batch:
            station.lane_for_batch = self._lane_for_batch
            station.policy = Batcher(*common, *plan.batch)
        elif plan.preempt or srpt:
            station.policy = Preemptor(*common, plan.preempt, srpt)
            station.policy.scans = is_ruled or plan.speed is not None
        else:
            station.policy = Matcher(*common)
        if has_start_rules(plan):
            station.policy.rules = start_rules(self.context, station, plan)
