"""What a rule gives the jobs in one state, from their class, their step and their attributes."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable
from functools import cache, cached_property
from itertools import count
from typing import NamedTuple

from sojourn.errors import InputError
from sojourn.model.expressions.live.readings import (
    ClassTest,
    JobAttribute,
    JobField,
    NodeField,
    Now,
    PoolField,
    Scheduled,
    ServerIdleTime,
)
from sojourn.model.expressions.live.terms import Draw, Folded, Reads, Term
from sojourn.model.planning.flow import Flow, State
from sojourn.model.planning.graphs import reached
from sojourn.model.planning.plan import NO_STEP, SourcePlan
from sojourn.model.planning.rules import Rule
from sojourn.theory.rules.extents import Carried, Extent, Unknown, extent_of

LONG_QUEUE = 1e9  # longer than any that a run can hold
MOST_ENTRIES = 30  # sources and classes, whose attributes are tried one by one
ANYTHING = Extent.between(-math.inf, math.inf)


class Scene(NamedTuple):
    """What is taken as known, besides the job's own state."""

    previous: State | None = None  # of the server's last job
    is_by_chance: bool = False  # whether that job's attributes say nothing of this one's
    idle_for: tuple[float, float] = (0.0, math.inf)
    visits: float = 1.0  # the fewest
    is_crowded: bool = False  # whether the queue here is long


ANY_SCENE = Scene()


def unknown_reading(leaf: Term) -> Term:
    """A leaf as it stands when nothing is known of the run."""
    match leaf:
        case Folded() | Draw():
            return leaf
        case Scheduled():
            return Unknown(min(leaf.timetable.values), leaf.timetable.most)
        case ClassTest():
            return Unknown(0.0, 1.0)
        case Now() | NodeField() | PoolField() | JobField():
            return Unknown(0.0)
    return Unknown()


def _carried(term: Term, next_slot: Callable[[], int]) -> Term:
    """An attribute's expression, with slots that no other draw has."""
    slots: dict[int, int] = defaultdict(next_slot)
    return term.with_leaves(
        lambda own: Carried(own.distribution, slots[own.slot]) if isinstance(own, Draw) else own
    )


class Foresight:
    """An attribute is known by its law if only the sources' expressions set it."""

    def __init__(self, flow: Flow) -> None:
        self.flow, self.parts = flow, flow.parts
        self._numbers = {name: float(index) for index, name in enumerate(flow.parts.classes)}
        self._known: dict[tuple[Rule, State, Scene], Extent] = {}
        self._extent_of = cache(extent_of)  # many states give one term

    def extent(self, rule: Rule, state: State, scene: Scene = ANY_SCENE) -> Extent:
        """Over the jobs in this state, whichever source they came from."""
        if (key := (rule, state, scene)) not in self._known:
            try:
                self._known[key] = Extent.spanning(
                    map(self._extent_of, self.terms(rule, state, scene))
                )
            except InputError:  # too large a term, with its attributes written out
                self._known[key] = ANYTHING
        return self._known[key]

    def terms(self, rule: Rule, state: State, scene: Scene = ANY_SCENE) -> list[Term]:
        """The rule in numbers, draws and unknowns: once for each way that jobs can have entered."""
        if rule.term is None:
            return [Unknown()]
        whose = {leaf.whose for leaf in rule.leaves(JobAttribute)}
        own = self._entries(state) if "job" in whose else [None]
        is_known = "previous" in whose and scene.is_by_chance
        last = self._entries(scene.previous) if is_known else [None]
        found = []
        for entries in ({"job": a, "previous": b} for a in own for b in last):
            slots = count(len(rule.term.draws)).__next__
            attributes = {who: self._attributes(entry, slots) for who, entry in entries.items()}
            found.append(self._written_out(rule.term, state, scene, attributes))
        return found

    def _written_out(
        self, term: Term, state: State, scene: Scene, attributes: dict[str, dict[str, Term]]
    ) -> Term:
        def known(leaf: Term) -> Term:
            job = scene.previous if getattr(leaf, "whose", "job") == "previous" else state
            match leaf:
                case JobAttribute():
                    return attributes[leaf.whose].get(leaf.name, Unknown())
                case ClassTest() if job:
                    return Folded(float(job.role.job_class in leaf.classes))
                case JobField(field="class") if job:
                    return Folded(self._numbers[job.role.job_class])
                case JobField(field="step") if job and job.role.step != NO_STEP:
                    return Folded(job.role.step + 1.0)
                case JobField(field="visits"):
                    return Unknown(scene.visits)
                case ServerIdleTime():
                    return Unknown(*scene.idle_for)
                case NodeField(Reads.HERE, _, "jobs" | "waiting", None) if scene.is_crowded:
                    return Unknown(LONG_QUEUE)
            return unknown_reading(leaf)

        return term.with_leaves(known)

    def _attributes(self, entry: State | None, next_slot: Callable[[], int]) -> dict[str, Term]:
        source = entry and self.parts.nodes[entry.node]
        found: dict[str, Term] = {}
        if entry is None or not isinstance(source, SourcePlan):
            return found
        for each in source.attribute_rules:
            if (term := each.value.term) is not None and each.name not in self._assigned:
                term = _carried(term, next_slot)
                found[each.name] = self._written_out(term, entry, ANY_SCENE, {"job": found})
        return found

    def _entries(self, state: State | None) -> list[State | None]:
        """Where its jobs may have entered. None stands for jobs whose attributes aren't known."""
        # A job with more parts counts for more among the parts, so their attributes are biased.
        if state is None or (state.forks and self._splits_by_attribute):
            return [None]
        entries = self._origins.get(state, ())
        return list(entries) if 0 < len(entries) <= MOST_ENTRIES else [None]

    @cached_property
    def _origins(self) -> dict[State, list[State]]:
        flow, found = self.flow, defaultdict(list)
        edges = {
            s: [move.target for move in moves if move.target] for s, moves in flow.moves.items()
        }
        for entry in dict.fromkeys(flow.entries):
            for state in reached(edges, [entry]):
                found[state].append(entry)
        return found

    @cached_property
    def _assigned(self) -> set[str]:
        """The attributes that something other than a source's expression may set."""
        parts = self.parts
        if any(rule.function for rule in parts.rules):
            return {each.name for each in parts.assignments}
        visits = (visit for node in parts.nodes.values() for visit in node.visits.values())
        return {each.name for visit in visits for each in visit.assign if each.is_attribute}

    @cached_property
    def _splits_by_attribute(self) -> bool:
        splits = (self.flow.visit(state).split for state in self.flow.reachable)
        return any(isinstance(each, Rule) and Reads.ATTRIBUTE in each.reads for each in splits)
