"""Builds what matches a station's waiting jobs with its servers."""

from __future__ import annotations

from sojourn.engine.compile.context import BuildContext
from sojourn.engine.compile.starts.lanes import LaneBuilder
from sojourn.engine.compile.starts.station_rules import has_start_rules, start_rules
from sojourn.engine.fields import MeterLabel
from sojourn.engine.kernel.core.jobs import Terms
from sojourn.engine.kernel.core.reactions import Stage
from sojourn.engine.kernel.core.tallies import StaffAccount
from sojourn.engine.kernel.nodes.pools import Pool
from sojourn.engine.kernel.starts.batches import Batcher, RuledBatcher
from sojourn.engine.kernel.starts.choices import RuledMatcher
from sojourn.engine.kernel.starts.matchers import Matcher
from sojourn.engine.kernel.starts.preemption import Preemptor, RuledPreemptor
from sojourn.engine.kernel.starts.slots import SlotBook, SlotCount
from sojourn.engine.kernel.stations.lanes import Lane
from sojourn.engine.kernel.stations.servers import TeamState
from sojourn.engine.kernel.stations.stations import StationNode
from sojourn.model.planning.plan import StationPlan, VisitPlan
from sojourn.model.planning.rules import Rule
from sojourn.model.planning.station_parts import SlotsPlan
from sojourn.model.timetable import Timetable


class StartBuilder:
    """For one copy of a station, which has its teams."""

    def __init__(self, context: BuildContext, plan: StationPlan, station: StationNode) -> None:
        self.context = context
        self.plan = plan
        self.station = station
        self.slots = plan.slots and self._slot_book(plan.slots)
        self.lanes = LaneBuilder(context, plan, station, self.slots.pool if self.slots else None)
        self.pools: dict[str, None] = {}  # those that a service here can wait for

    def fill(self, terms: Terms, visit: VisitPlan) -> None:
        """Gives the terms their lanes."""
        self.lanes.fill(terms, visit)
        self.pools.update(dict.fromkeys(visit.pools))

    def finish(self) -> None:
        """Gives the station its matcher, unless it is simple enough to do without one."""
        station, plan, lanes = self.station, self.plan, self.lanes
        keeps_turns = not self.context.rules.parts.no_overtaking.isdisjoint(self.pools)
        lanes.finish(keeps_turns)
        has_rules = has_start_rules(plan) or lanes.has_ranks or lanes.has_after
        has_rules = has_rules or keeps_turns or self.slots is not None
        paces = self._paces()
        preempts = plan.preempt or plan.discipline.rule == "srpt"
        is_simple = len(station.lanes) == len(station.teams) == 1 and plan.pick != "random"
        interfering = self.pools or plan.batch or preempts or station.teams[0].roster or paces
        if is_simple and not (interfering or has_rules or station.sorter):
            station.only_lane = station.lanes[0]
            if type(station.only_lane) is Lane:
                station.only_team = station.teams[0]
                return
        station.policy = matcher = self._matcher(has_rules)
        matcher.paces.update(paces)
        if paces or (plan.batch and plan.batch.time == "longest"):
            station.is_careful = True
        if has_rules:
            matcher.rules = start_rules(self.context, station, plan)
            matcher.rules.slots = self.slots

    def _matcher(self, has_rules: bool) -> Matcher:
        plan = self.plan
        common = self.station, plan.pick, self.context.uniforms(*plan.path, "pick")
        if batch := plan.batch:
            batcher = (RuledBatcher if has_rules else Batcher)(*common, batch.min, batch.max)
            batcher.counts_lanes = batch.max_wait is not None or bool(batch.same)
            batcher.takes_longest = batch.time == "longest"
            return batcher
        srpt = plan.discipline.rule == "srpt"
        if plan.preempt or srpt:
            preemptor = (RuledPreemptor if has_rules else Preemptor)(*common, plan.preempt, srpt)
            is_retimed = plan.speed is not None or (srpt and bool(self._paces()))
            preemptor.scans = has_start_rules(plan) or self.lanes.has_priority_rule or is_retimed
            if not (srpt or self.lanes.has_priority_rule):
                preemptor.preempts_below = max(
                    (lane.priority for lane in self.station.lanes), default=0.0
                )
            return preemptor
        return (RuledMatcher if has_rules else Matcher)(*common)

    def _paces(self) -> dict[TeamState, list[float]]:
        classes = self.context.class_indices
        return {
            team: [plan.skill(name).speed for name in classes]
            for team, plan in zip(self.station.teams, self.plan.teams, strict=True)
            if any(skill.speed != 1 for skill in plan.skills.values())
        }

    def _slot_book(self, plan: SlotsPlan) -> SlotBook:
        context, station = self.context, self.station
        unreported = StaffAccount(MeterLabel("staffing", self.plan.name, station.name))
        pool = Pool(f"the slots of {station.name}", 0.0, unreported, context.system)
        supply = plan.count
        if not isinstance(supply, Timetable | Rule):
            supply = Timetable((supply,), (0.0,), None)
        pool.steps = context.watches.steps(supply)
        count = SlotCount(station.name, context.system, pool.steps, context.timetable_number())
        context.watches.follow(count, plan.count, Stage.POOLS)
        station.teams[0].staffing.slots = book = SlotBook(station, pool, count)
        context.set_time(book.period, "every", plan.every)
        return book
