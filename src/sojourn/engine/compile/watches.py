"""Links each rule that is asked again to the things that it reads, and builds the controls."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from sojourn.engine.compile.materials import Materials
from sojourn.engine.compile.rules import RuleCompiler
from sojourn.engine.kernel.controls.firings import ControlState, FirstInterval, Recurrence, Trigger
from sojourn.engine.kernel.controls.followers import Headcount, LevelFollower
from sojourn.engine.kernel.controls.stayers import Stayers
from sojourn.engine.kernel.core.reactions import Reaction, Signal, Stage, TimetableStep
from sojourn.engine.kernel.core.steps import Steps
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.stations.shifts import ShiftChange, TeamShifts
from sojourn.engine.outlook import Outlook
from sojourn.model.expressions.live.readings import NodeField, PoolField, Scheduled, Variable
from sojourn.model.planning.plan import Parts
from sojourn.model.planning.rule_plans import ControlPlan
from sojourn.model.planning.rules import Rule
from sojourn.model.planning.station_parts import Supply
from sojourn.model.timetable import Timetable

_NONE_AT_FIRST = Timetable((0.0,), (0.0,), None)


class WatchBuilder:
    """It can be asked at any point of the build. `link` comes once, when every node is there."""

    def __init__(self, materials: Materials, parts: Parts, rules: RuleCompiler) -> None:
        self.materials = materials
        self.parts = parts
        self.rules = rules
        self.outlook = Outlook(materials.system, materials.places, materials.pools)
        self.reactions: list[Reaction] = []  # the scheduler only borrows them
        self._watched: list[tuple[Reaction, Rule, Place | None]] = []
        self._hired = Headcount()
        self._signals: dict[Any, Signal] = {}

    def wake(self, reaction: Reaction, rule: Rule, here: Place | None = None) -> None:
        """Has the reaction run whenever something that this rule reads has changed."""
        self.reactions.append(reaction)
        self._watched.append((reaction, rule, here))

    def steps(self, supply: Supply) -> Steps | None:
        """What a roster follows, or None for a fixed number. `follow` must then be given it."""
        if not isinstance(supply, Timetable | Rule):
            return None
        timetable = supply if isinstance(supply, Timetable) else _NONE_AT_FIRST
        return Steps(timetable, self.materials.scale)

    def follow(self, roster: ShiftChange, supply: Supply, stage: Stage) -> None:
        """If a rule gives the roster's level, makes it follow that."""
        if isinstance(supply, Rule):
            self.outlook.levels[roster.steps] = level = self.rules.evaluator(supply)
            hired = self._hired if isinstance(roster, TeamShifts) else Headcount()
            self.wake(LevelFollower(roster, level, stage, hired), supply)

    def keep(self, stayers: Stayers, steps: Steps, holders: Iterable[Any]) -> None:
        """Has those who stay after closing look again whenever these places or pools change."""
        self.reactions.append(stayers)
        self.outlook.stayers[steps] = stayers
        for holder in dict.fromkeys(holders):
            self._of_holder(holder).reactions.append(stayers)

    def give_signal(self, place: Place, signal: Signal) -> None:
        """For a place that needs a special one, whether or not a rule reads it."""
        place.signal = self._signals[place] = signal

    def make_controls(self) -> None:
        """In the model's order, which is the order in which they fire at one time."""
        for number, plan in enumerate(self.parts.controls.values(), 1):
            self._control(plan, number)

    def link(self) -> None:
        """Gives a signal to everything that is watched."""
        functions = []
        for reaction, rule, here in self._watched:
            if rule.term is None:
                functions.append(reaction)
            for signal in self._signals_of(rule, here):
                if not signal.reactions or signal.reactions[-1] is not reaction:
                    signal.reactions.append(reaction)
        if functions:
            self._watch_everything(functions)

    def _control(self, plan: ControlPlan, number: int) -> None:
        rules, materials = self.rules, self.materials
        delay = None if plan.delay is None else rules.evaluator(plan.delay)
        setters = rules.assignments(plan.assign)
        control = ControlState(plan.path, number, materials.system, materials.scale, setters, delay)
        cause: Recurrence | Trigger
        if plan.every is not None:
            cause = Recurrence(control, rules.evaluator(plan.every))
            self.reactions.append(FirstInterval(cause))
        else:
            assert plan.when is not None
            cause = Trigger(control, rules.evaluator(plan.when))
            self.wake(cause, plan.when)
        for assignment in plan.assign:
            self.outlook.setters.setdefault(assignment.name, []).append((control, cause))

    def _signals_of(self, rule: Rule, here: Place | None) -> list[Signal]:
        materials = self.materials
        holders: list[Any] = [materials.pools[each.pool] for each in rule.leaves(PoolField)]
        for reading in rule.leaves(NodeField):
            holders += [here] if reading.node is None else materials.places[reading.node]
        return [
            *map(self._of_holder, holders),
            *(self._of_variable(each.name) for each in rule.leaves(Variable)),
            *(self._of_timetable(each.timetable) for each in rule.leaves(Scheduled)),
        ]

    def _of_holder(self, holder: Any) -> Signal:
        """Of a place or a pool."""
        holder.signal = signal = self._signals.setdefault(holder, Signal())
        return signal

    def _of_variable(self, name: str) -> Signal:
        if name not in self._signals:
            self._signals[name] = Signal()
            self.rules.variables[name].watchers.append(self._signals[name])
        return self._signals[name]

    def _of_timetable(self, timetable: Timetable) -> Signal:
        materials, key = self.materials, id(timetable)
        if key not in self._signals:
            self._signals[key] = signal = Signal()
            # Only its times matter here, and its values may differ between replications.
            times = replace(timetable, values=(0.0,) * len(timetable.values))
            self.outlook.timetables[key] = TimetableStep(
                materials.system,
                Steps(times, materials.scale),
                materials.timetable_number(),
                signal,
            )
        return self._signals[key]

    def _watch_everything(self, reactions: list[Reaction]) -> None:
        """A function is asked after every event, and again after whatever that event leads to."""
        materials = self.materials
        for holders in (*materials.places.values(), materials.pools.values()):
            for holder in holders:
                self._of_holder(holder)
        for name in self.rules.variables:
            self._of_variable(name)
        for value in self.parts.parameters.values():
            if isinstance(value, Timetable):
                self._of_timetable(value)
        materials.system.each_event = anything = Signal()
        anything.reactions.extend(dict.fromkeys(reactions))
        for signal in self._signals.values():
            signal.relay = anything
