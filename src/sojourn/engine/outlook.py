"""Says what may still change once no job has an event pending."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from sojourn.engine.kernel.controls.firings import ControlState, Recurrence, Trigger
from sojourn.engine.kernel.controls.stayers import Stayers
from sojourn.engine.kernel.core.evaluators import RuleEvaluator
from sojourn.engine.kernel.core.reactions import TimetableStep
from sojourn.engine.kernel.core.steps import Steps
from sojourn.engine.kernel.core.system import SystemState
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.nodes.pools import Claim, Pool
from sojourn.engine.kernel.stations.servers import ServerState, TeamState
from sojourn.engine.kernel.stations.sharing import SharedStation
from sojourn.engine.kernel.stations.stations import StationNode
from sojourn.engine.readings import Readings
from sojourn.model.expressions.live.readings import NodeField, PoolField, Scheduled, Variable
from sojourn.model.planning.plan import StationPlan
from sojourn.model.planning.rules import Rule
from sojourn.model.timetable import Timetable


class Outlook:
    """It may see a change that never comes, which costs a wait. It never misses one."""

    def __init__(
        self, system: SystemState, places: dict[str, list[Place]], pools: dict[str, Pool]
    ) -> None:
        self.system = system
        self.places = places
        self.pools = pools
        self.levels: dict[Steps, RuleEvaluator] = {}  # the rules that rosters follow
        self.stayers: dict[Steps, Stayers] = {}
        self.timetables: dict[int, TimetableStep] = {}  # by the `id` of each that rules watch
        # For each variable, the controls that set it, and what fires them.
        self.setters: dict[str, list[tuple[ControlState, Recurrence | Trigger]]] = {}
        self.jobs_may_move = False  # and so make assignments, or change what controls read
        self.view: Any = None  # through which Python functions read the run
        self.crewed_teams: list[TeamState] = []  # those whose repairs may need pools
        self.crew_pools: dict[str, None] = {}
        self.pausable: dict[Place, StationPlan] = {}  # those with servers and a `speed`
        self.lent: dict[Pool, float] = {}  # the units that repairs, and paused jobs, will give back
        self.uncrewed: dict[ServerState, Claim] = {}  # what each broken server is waiting for

    def note_repairs(self) -> None:
        """Looks at the repairs that hold units, or wait for them. It comes before any question.

        Units also come back from a paused job that is going to be interrupted.
        """
        self.lent.clear()
        self.uncrewed.clear()
        for place in self.pausable:
            for server in self.to_be_interrupted(place):
                if server.units is not None:
                    self._lend(server.units)
        for server in (server for team in self.crewed_teams for server in team.servers):
            if server.broken and server.breakdowns.crew is not None:
                self._lend(server.breakdowns.crew)
            elif server.broken and (claim := server.breakdowns.awaited_units()) is not None:
                self.uncrewed[server] = claim

    def _lend(self, units: Claim) -> None:
        for share in units.shares:
            self.lent[share.pool] = self.lent.get(share.pool, 0.0) + share.units

    def to_be_interrupted(self, place: Place) -> list[ServerState]:
        """The servers whose paused job a stop, or the end of a shift, may yet interrupt."""
        if place not in self.pausable:
            return []
        assert isinstance(place, StationNode)
        station = self.pausable[place]
        may_stop = any(stop.job != "finish" for stop in station.breakdowns)
        found = []
        for team, planned in zip(place.teams, station.teams, strict=True):
            paused = [each for each in team.servers if each.serving and each.position < 0]
            if may_stop or (self.may_interrupt(team) and _fewest(planned.count) < len(paused)):
                found += paused
            elif station.shift_end != "finish":
                found += filter(self._may_lose_units, paused)
        return found

    def _may_lose_units(self, server: ServerState) -> bool:
        pools = [share.pool for share in server.units.shares] if server.units else []
        return any(
            pool.steps is not None
            and _fewest(self.view._parts.pools[pool.name]) < pool.staffing.busy.count
            and (
                self.may_change(self.levels[pool.steps])
                if pool.steps in self.levels
                else pool.steps.ends < math.inf
            )
            for pool in pools
        )

    def spare_units(self, pool: Pool) -> float:
        """The most that can be free from now on, if no job gives any back."""
        return self.most_units(pool) - pool.staffing.busy.count + self.lent.get(pool, 0.0)

    def is_stranded(self, server: ServerState) -> bool:
        """Whether it waits for a crew that can't come, if no job gives any units back."""
        return server in self.uncrewed and not any(
            all(self.spare_units(share.pool) >= share.units for share in option.shares)
            for option in self.uncrewed[server].options()
        )

    def may_interrupt(self, team: TeamState) -> bool:
        """Whether a shift that is yet to end may take a job from one of the team's servers."""
        roster = team.roster
        if roster is None or roster.shift_end == "finish":
            return False
        level = self.levels.get(roster.steps)
        return roster.position >= 0 or (level is not None and self.may_change(level))

    def units_vary(self, pool: Pool) -> bool:
        """Whether a timetable, a rule or a repair may change how many are free."""
        return pool.steps is not None or pool.name in self.crew_pools

    def may_change(self, evaluator: RuleEvaluator, ask: Callable[[], object] | None = None) -> bool:
        """Whether a timetable, a control, a shift or a breakdown could give it another value.

        For a rule that needs a job, `ask` puts to it every question that matters.
        """
        pending = [(evaluator, ask)]
        seen: set[str] = set()
        while pending and not self.jobs_may_move:
            readings = self._readings_of(*pending.pop())
            if readings is None or self._are_scheduled(readings):
                return True
            for name in readings.variables - seen:
                seen.add(name)
                for control, cause in self.setters.get(name, ()):
                    if isinstance(cause, Trigger):
                        pending.append((cause.condition, None))
                    if control.delayed or (isinstance(cause, Recurrence) and cause.position >= 0):
                        return True
        return self.jobs_may_move

    def _readings_of(
        self, evaluator: RuleEvaluator, ask: Callable[[], object] | None
    ) -> Readings | None:
        """None if they can't be known, and something is still to come."""
        rule = evaluator.rule
        if rule.term is None:
            return self._function_readings(evaluator, ask)
        readings = Readings(variables={each.name for each in _leaves(rule, Variable)})
        readings.pools += [self.pools[each.pool] for each in _leaves(rule, PoolField)]
        readings.timetables += [each.timetable for each in _leaves(rule, Scheduled)]
        for reading in _leaves(rule, NodeField):
            places = [evaluator.here] if reading.node is None else self.places[reading.node]
            if reading.field in ("servers", "free"):
                readings.staffed += places
            elif reading.field in ("waiting", "in_service"):  # a paused job can be interrupted
                readings.staffed += filter(is_paused, places)
        return readings

    def _function_readings(
        self, evaluator: RuleEvaluator, ask: Callable[[], object] | None
    ) -> Readings | None:
        """It gives one answer for one state, so only what it reads now can change that."""
        if not self.system.background:
            return Readings()
        # A control's own function may keep state that no view shows, and share it.
        rules = self.view._parts.rules
        calls_python = any(own.term is None and own.path[0] == "controls" for own in rules)
        if (ask is None and evaluator.rule.has_job) or calls_python:
            return None
        readings: Readings = self.view._readings_of(ask or evaluator.evaluate)
        readings.staffed += filter(is_paused, readings.queues)
        return readings

    def _are_scheduled(self, readings: Readings) -> bool:
        return (
            any(map(_staffing_varies, readings.staffed))
            or any(map(self.units_vary, readings.pools))
            or any(self.timetables[id(each)].position >= 0 for each in readings.timetables)
        )

    def most_ahead(self, steps: Steps) -> float:
        """The highest level that a roster may have from now on."""
        present = self.stayers[steps].level if steps in self.stayers else steps.value
        if steps not in self.levels:
            return max(float(steps.most_ahead()), present)
        return math.inf if self.may_change(self.levels[steps]) else present

    def most_servers(self, team: TeamState) -> float:
        """The most that the team will ever have on duty from now on."""
        if team.roster is not None:
            return self.most_ahead(team.roster.steps)
        return math.inf if team.unlimited else len(team.servers)

    def most_units(self, pool: Pool) -> float:
        """The most that the pool will ever have from now on."""
        if pool.steps is None:
            return pool.free + pool.staffing.busy.count
        return self.most_ahead(pool.steps)


@lru_cache(maxsize=1024)
def _leaves(rule: Rule, kind: type) -> list[Any]:
    """A run that waits for a job to be helped asks for them at every event."""
    return rule.leaves(kind)


def is_paused(place: Place) -> bool:
    """With no job event pending: whether it has jobs in service, which must be at a speed of 0."""
    if isinstance(place, SharedStation):
        return place.serving > 0 and place.servers > 0
    return isinstance(place, StationNode) and any(team.staffing.busy.count for team in place.teams)


def _fewest(level: object) -> float:
    """Of the servers or units that a timetable or a rule gives."""
    return min(level.values) if isinstance(level, Timetable) else 0.0


def _staffing_varies(place: Place) -> bool:
    if isinstance(place, SharedStation):
        return place.roster is not None
    return isinstance(place, StationNode) and any(
        team.roster or team.make_breakdowns or team.staffing.away.count for team in place.teams
    )
