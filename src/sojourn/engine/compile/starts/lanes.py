"""Builds a station's lanes, and the sorter for those that come and go."""

from __future__ import annotations

from typing import NamedTuple

from sojourn.engine.compile.context import BuildContext
from sojourn.engine.compile.starts.claims import joint_claim
from sojourn.engine.compile.starts.station_rules import needs_scan
from sojourn.engine.kernel.core.jobs import Job, Terms
from sojourn.engine.kernel.nodes.pools import Claim, Pool
from sojourn.engine.kernel.rules.visits import Greeter
from sojourn.engine.kernel.starts.sorting import (
    ArrivalValue,
    Delay,
    LaneSorter,
    SortingDoor,
    insert_lane,
)
from sojourn.engine.kernel.stations.lanes import LANES, Lane, Sorted
from sojourn.engine.kernel.stations.servers import TeamState
from sojourn.engine.kernel.stations.stations import StationNode
from sojourn.model.planning.plan import StationPlan, VisitPlan
from sojourn.model.planning.rules import Rule
from sojourn.model.planning.station_parts import Units


class _Ability(NamedTuple):
    """Of one team, for one class."""

    team: TeamState
    rank: float
    after: float | Rule


class _Kind(NamedTuple):
    """What the jobs of one lane have in common."""

    priority: float
    abilities: tuple[_Ability, ...]  # the smallest rank first
    units: Units
    choices: tuple[tuple[str, ...], tuple[str, ...]]  # of `uses`, and of `acquire`
    acquires: Units
    needs_slot: bool
    holds_batches: bool
    gate: Rule | None


class LaneBuilder:
    """For one copy of a station, which has its teams. `slots` is the pool that stands for those."""

    def __init__(
        self, context: BuildContext, plan: StationPlan, station: StationNode, slots: Pool | None
    ) -> None:
        self.context = context
        self.plan = plan
        self.station = station
        self.slots = slots
        self.lanes: dict[_Kind, Lane] = {}
        self.terms: list[Terms] = []
        self.max_wait = plan.batch.max_wait if plan.batch else None
        self.same = plan.batch.same if plan.batch else ()
        skills = [skill for team in plan.teams for skill in team.skills.values()]
        self.has_ranks = any(skill.rank != 1 for skill in skills)
        self.has_after = any(skill.after != 0 for skill in skills)
        self.has_delays = self.has_after or self.max_wait is not None
        self.has_priority_rule = any(isinstance(v.priority, Rule) for v in plan.visits.values())

    def fill(self, terms: Terms, visit: VisitPlan) -> None:
        """Gives the terms their lanes."""
        kind = _Kind(
            terms.priority,
            self._abilities(terms),
            visit.uses,
            (visit.uses_one_of, visit.acquire_one_of),
            visit.acquire,
            self.slots is not None,
            False,
            visit.start_if,
        )
        terms.lane = self._lane(kind)
        kind = kind._replace(acquires=(), choices=(visit.uses_one_of, ()))
        terms.holders_lane = self._lane(kind)
        kind = kind._replace(needs_slot=False, holds_batches=self.plan.batch is not None)
        terms.resuming_lane = self._lane(kind)
        self.terms.append(terms)

    def finish(self, keeps_turns: bool) -> None:
        """Puts the lanes in the station. With `keeps_turns`, its jobs can bar others from pools."""
        station = self.station
        station.lanes.extend(sorted(self.lanes.values(), key=lambda lane: lane.priority))
        if self.plan.batch:
            station.lane_for_batch = self._lane_for_batch
        if self.has_priority_rule or self.has_delays or self.same or keeps_turns:
            station.sorter = sorter = LaneSorter(station, self._lane_like)
            sorter.has_priority_rule = self.has_priority_rule
            sorter.keeps_turns = keeps_turns
            sorter.group_slots.extend(map(self._slot, self.same))
            for terms in self.terms:
                self._give_door(terms)

    def _abilities(self, terms: Terms) -> tuple[_Ability, ...]:
        name = terms.job_class.name
        abilities = [
            _Ability(team, plan.skill(name).rank, plan.skill(name).after)
            for team, plan in zip(self.station.teams, self.plan.teams, strict=True)
            if plan.can_serve(name)
        ]
        return tuple(sorted(abilities, key=lambda ability: ability.rank))

    def _lane(self, kind: _Kind) -> Lane:
        if kind not in self.lanes:
            context, slots = self.context, self.slots if kind.needs_slot else None
            units = kind.units + kind.acquires
            needs = joint_claim(context, self.plan.name, units, list(kind.choices), slots)
            teams = [ability.team for ability in kind.abilities]
            self.lanes[kind] = lane = self._new_lane(kind.priority, teams, needs)
            lane.holds_batches = kind.holds_batches
            lane.gate = kind.gate and context.rules.evaluator(kind.gate, self.station)
            if any(ability.rank != 1 for ability in kind.abilities):
                lane.ranks = {ability.team: ability.rank for ability in kind.abilities}
            later: dict[float | Rule, list[TeamState]] = {}
            for ability in kind.abilities:
                if ability.after != 0:
                    later.setdefault(ability.after, []).append(ability.team)
            lane.delays = [self._delay(after, teams) for after, teams in later.items()]
            if self.max_wait is not None and not kind.holds_batches:
                lane.delays.append(self._delay(self.max_wait, []))
        return self.lanes[kind]

    def _delay(self, length: float | Rule, teams: list[TeamState]) -> Delay:
        if isinstance(length, Rule):
            return Delay(teams, self._slot(length))
        delay = Delay(teams, -1)
        self.context.set_time(delay, "ticks", length)
        return delay

    def _slot(self, rule: Rule) -> int:
        return self.context.rules.operands.slot("sorted by", repr(rule.path))

    def _give_door(self, terms: Terms) -> None:
        times = [*(ability.after for ability in self._abilities(terms)), self.max_wait]
        rules = {time: True for time in times if isinstance(time, Rule)}
        values = [
            ArrivalValue(self.context.rules.in_visit(rule, terms), self._slot(rule), is_time)
            for rule, is_time in (rules | dict.fromkeys(self.same, False)).items()
        ]
        if values:
            door = Greeter(self.plan.name) if terms.door is self.station else terms.door
            terms.door = SortingDoor(values, door)

    def _lane_for_batch(self, leader: Job) -> Lane:
        """Only a team with the skills for all of a batch's jobs may carry on with it."""
        usual: Lane = leader.terms.resuming_lane
        teams, mate = usual.teams, leader.mate
        while mate is not None:
            teams, mate = [team for team in teams if team in mate.terms.lane.teams], mate.mate
        if teams == usual.teams:
            return usual
        if tuple(teams) not in usual.for_fewer_teams:
            usual.for_fewer_teams[tuple(teams)] = lane = self._lane_like(usual, teams)
            insert_lane(self.station.lanes, lane)
        return usual.for_fewer_teams[tuple(teams)]

    def _lane_like(self, usual: Lane, teams: list[TeamState] | None = None) -> Lane:
        lane = self._new_lane(usual.priority, teams or usual.teams, usual.needs)
        lane.holds_batches, lane.gate = usual.holds_batches, usual.gate
        lane.ranks, lane.delays = usual.ranks, usual.delays
        return lane

    def _new_lane(self, priority: float, teams: list[TeamState], needs: Claim | None) -> Lane:
        discipline = self.plan.discipline
        rule = "fifo" if needs_scan(discipline) else discipline.rule
        # A job that has waited out a delay may belong anywhere in its next lane.
        kind = Sorted if LANES[rule] is Lane and self.has_delays else LANES[rule]
        lane = kind(priority, teams, needs)
        lane.equip(self.context, discipline, (*self.plan.path, "discipline"), self.station)
        lane.is_by_wait = rule == "fifo" and self.plan.jockey is None
        return lane
