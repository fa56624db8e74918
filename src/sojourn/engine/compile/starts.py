"""Builds a station's lanes, and what matches their jobs with its servers."""

from __future__ import annotations

from bisect import insort
from typing import Any

from sojourn.engine.compile.claims import build_claim
from sojourn.engine.compile.context import BuildContext
from sojourn.engine.compile.station_rules import (
    has_start_rules,
    needs_scan,
    start_rules,
)
from sojourn.engine.kernel.core.jobs import Job, Terms
from sojourn.engine.kernel.nodes.pools import Claim
from sojourn.engine.kernel.starts.batches import Batcher
from sojourn.engine.kernel.starts.dispatch import Matcher
from sojourn.engine.kernel.starts.preemption import Preemptor
from sojourn.engine.kernel.starts.sorting import LaneSorter
from sojourn.engine.kernel.stations import lanes
from sojourn.engine.kernel.stations.servers import TeamState
from sojourn.engine.kernel.stations.stations import StationNode
from sojourn.model.planning.plan import StationPlan, Units, VisitPlan
from sojourn.model.planning.rules import Rule


class StartBuilder:
    """For one copy of a station, which has its teams."""

    def __init__(self, context: BuildContext, plan: StationPlan, station: StationNode) -> None:
        self.context = context
        self.plan = plan
        self.station = station
        self.lanes: dict[tuple[Any, ...], lanes.Lane] = {}
        self.pools: dict[str, None] = {}  # those that a service here can wait for

    def fill(self, terms: Terms, visit: VisitPlan) -> None:
        """Gives the terms their lanes."""
        terms.lane = self._lane(terms, visit, visit.acquire)
        terms.holders_lane = self._lane(terms, visit)
        terms.resuming_lane = self._lane(terms, visit, holds_batches=bool(self.plan.batch))

    def _lane(
        self, terms: Terms, visit: VisitPlan, acquire: Units = (), holds_batches: bool = False
    ) -> lanes.Lane:
        able = zip(self.station.teams, self.plan.teams, strict=True)
        teams = [team for team, plan in able if plan.can_serve(terms.job_class.name)]
        kind = terms.priority, tuple(teams), visit.uses, acquire, holds_batches, visit.start_if
        needs = visit.uses + acquire
        if kind not in self.lanes:
            claim = build_claim(self.context, self.plan.name, needs)
            self.lanes[kind] = lane = self._new_lane(terms.priority, teams, claim)
            lane.holds_batches = holds_batches
            lane.gate = visit.start_if and self.context.rules.evaluator(
                visit.start_if, self.station
            )
            self.pools.update(dict.fromkeys(pool for pool, _ in needs))
        return self.lanes[kind]

    def _lane_for_batch(self, leader: Job) -> lanes.Lane:
        """Only a team with the skills for all of a batch's jobs may carry on with it."""
        usual: lanes.Lane = leader.terms.resuming_lane
        teams, mate = usual.teams, leader.mate
        while mate is not None:
            teams, mate = [team for team in teams if team in mate.terms.lane.teams], mate.mate
        if teams == usual.teams:
            return usual
        if tuple(teams) not in usual.for_fewer_teams:
            lane = self._lane_like(usual, teams)
            usual.for_fewer_teams[tuple(teams)] = lane
            insort(self.station.lanes, lane, key=lambda lane: lane.priority)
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
        station, plan = self.station, self.plan
        station.lanes.extend(sorted(self.lanes.values(), key=lambda lane: lane.priority))
        srpt, team = plan.discipline.rule == "srpt", station.teams[0]
        if any(isinstance(visit.priority, Rule) for visit in plan.visits.values()):
            station.sorter = LaneSorter(station.lanes, self._lane_like)
        is_ruled = has_start_rules(plan) or station.sorter is not None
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
