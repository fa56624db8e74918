"""Builds what works out each rule, whether it is an expression or a Python function."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property, partial
from numbers import Real
from typing import Any

import numpy as np

from sojourn.engine.compile.materials import Materials
from sojourn.engine.compile.operands import OperandBuilder
from sojourn.engine.kernel.core.evaluators import (
    AttributeSetter,
    CalledOperand,
    Operand,
    RuleEvaluator,
    Setter,
    VariableSetter,
    Variate,
)
from sojourn.engine.kernel.core.jobs import Job, Terms
from sojourn.engine.kernel.core.streams import RandomStream
from sojourn.engine.kernel.core.system import SystemState
from sojourn.engine.kernel.logs.names import job_label
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.rules.job_operands import SlotOperand
from sojourn.engine.kernel.rules.visits import JobDraw
from sojourn.engine.live import Focus, NetworkView
from sojourn.engine.views import Unreadable
from sojourn.errors import InputError, KeyPath, shorten
from sojourn.model.distributions.user_defined import name_of, required_arguments
from sojourn.model.expressions.live.terms import Draw, Reads
from sojourn.model.planning.key_reader import Input
from sojourn.model.planning.plan import Parts
from sojourn.model.planning.rules import Assignment, Rule
from sojourn.vocabulary import ModelTime, Sentence

Fault = Callable[[str, Job | None], InputError]


class RuleCompiler:
    """It can be asked at any point of the build. `link` comes last, when all nodes are there."""

    def __init__(self, materials: Materials, parts: Parts, is_viewed: bool) -> None:
        self.materials = materials
        self.parts = parts
        self.is_viewed = is_viewed
        self.is_needed = is_viewed or bool(parts.rules)  # whether jobs carry what rules read
        self.operands = OperandBuilder(materials, parts, is_viewed)
        self.variables = self.operands.variables
        self.view = NetworkView(
            materials.system,
            materials.scale,
            materials.places,
            materials.pools,
            materials.meters,
            parts,
            self.variables,
        )
        self.counts_visits: set[str] = set()  # the nodes at which job.visits may be read
        self._carried: dict[Terms, int] = {}  # how many draws their jobs carry
        self._programs: dict[tuple[Any, ...], tuple[Operand, Variate | None]] = {}

    def evaluator(self, rule: Rule, here: Place | None = None) -> RuleEvaluator:
        """One that takes a value of each of the rule's draws whenever it is evaluated."""
        return self._evaluator(rule, here, None)

    def evaluator_of(
        self, rule: Rule, root: Operand, variates: Variate | None, here: Place | None
    ) -> RuleEvaluator:
        """One for a program that has been built."""
        system, scale = self.materials.system, self.materials.scale
        return RuleEvaluator(rule, root, variates, here, system, scale, self._fault_of(rule))

    def in_visit(self, rule: Rule, terms: Terms) -> RuleEvaluator:
        """One whose draws are taken as each job is offered on these terms, and go with the job."""
        assert isinstance(terms.place, Place)
        first = self._carried.get(terms, 0)
        self._carried[terms] = first + len(_draws(rule))
        terms.rules.draws = self._job_draws(rule, rule.path, first, terms.rules.draws)
        return self._evaluator(rule, terms.place, first)

    def redraws(self, rule: Rule, terms: Terms) -> JobDraw | None:
        """Fresh draws for the rule that `in_visit` was last given.

        They have streams of their own, so that first draws stay paired.
        """
        return self._job_draws(
            rule, (*rule.path, 2), self._carried[terms] - len(_draws(rule)), None
        )

    def assignments(
        self, assignments: tuple[Assignment, ...], here: Place | None = None
    ) -> list[Setter]:
        """What makes each of them, with draws as for `evaluator`."""
        return [self.setter(each, self.evaluator(each.value, here)) for each in assignments]

    def setter(self, assignment: Assignment, evaluator: RuleEvaluator) -> Setter:
        """What stores the evaluator's value in the assignment's attribute or variable."""
        name = assignment.name
        if assignment.is_attribute:
            return AttributeSetter(evaluator, name, self.operands.attribute_slot(name))
        return VariableSetter(evaluator, self.variables[name])

    def may_read(self, kinds: Reads) -> bool:
        """Whether any rule, or any Python code, may read one of these."""
        return self.is_viewed or bool(self._reads & kinds)

    def watches(self, source: str) -> bool:
        """Whether a rule or a measure may look at this source's own counts."""
        return self._watched is None or source in self._watched

    def link(self) -> None:
        """Finds the nodes and pools that rules name, and gives jobs room for their slots."""
        self.operands.link()
        for name in sorted(self.counts_visits):
            slot = self.operands.slot("visits", name)
            for place in self.materials.places[name]:
                for terms in filter(None, [*place.by_class, *place.by_step.values()]):
                    terms.rules.visits_slot = slot
        self.materials.system.slot_count = len(self.operands.slots)

    @cached_property
    def _reads(self) -> Reads:
        reads = Reads.NOTHING
        for rule in self.parts.rules:
            reads |= rule.reads
        return reads

    @cached_property
    def _watched(self) -> set[str | None] | None:
        names = {measure.at for measure in self.parts.measures.values()}
        for rule in self.parts.rules:
            if rule.named is None:
                return None
            names.update(rule.named)
        return names

    def _evaluator(self, rule: Rule, here: Place | None, first_draw: int | None) -> RuleEvaluator:
        node = None if here is None else here.group
        if node is not None and Reads.VISITS in rule.reads:
            self.counts_visits.add(node)
        key = rule, node, first_draw
        if key not in self._programs:
            self._programs[key] = self._program(rule, node, first_draw)
        return self.evaluator_of(rule, *self._programs[key], here)

    def _fault_of(self, rule: Rule) -> Fault:
        return partial(_fault, self.materials.system, self.materials.scale, rule.path)

    def _program(
        self, rule: Rule, node: str | None, first_draw: int | None
    ) -> tuple[Operand, Variate | None]:
        fault = self._fault_of(rule)
        variates = None
        if rule.term is None:
            root: Operand = CalledOperand(self._calling(rule, fault))
        else:
            draws: dict[int, Operand] = {}
            for index, draw in reversed(list(enumerate(rule.term.draws))):
                if first_draw is None:
                    variates = Variate(self._stream(draw, rule, rule.path), variates)
                    draws[draw.slot] = variates
                else:
                    draws[draw.slot] = SlotOperand(self.operands.slot("draw", first_draw + index))
            plan = None if node is None else self.parts.nodes[node]
            root = self.operands.build(rule.term, draws, plan, fault)
        return root, variates

    def _job_draws(
        self, rule: Rule, path: KeyPath, first: int, chain: JobDraw | None
    ) -> JobDraw | None:
        for index, draw in enumerate(_draws(rule), first):
            slot = self.operands.slot("draw", index)
            chain = JobDraw(self._stream(draw, rule, path), slot, chain)
        return chain

    def _stream(self, draw: Draw, rule: Rule, path: KeyPath) -> RandomStream:
        """The first has the key's own stream, so `job.size * X` is paired with a plain `X`."""
        if draw.distribution.is_ordered:  # a sequence has only one order
            path = rule.path
        if draw.slot:
            path = *path, f"draw {draw.slot + 1}"
        return self.materials.variates(Input(path, draw.distribution))

    def _calling(self, rule: Rule, fault: Fault) -> Callable[[Any, Any, Any, Any], float]:
        function, view, has_job = rule.function, self.view, rule.has_job
        assert function is not None
        wants_rng = required_arguments(function) == 2 + has_job
        rng = [self.materials.generator(rule.path)] if wants_rng else []
        timeless = None if Reads.CLOCK in rule.allowed else rule.path

        def call(job: Any, server: Any, here: Any, there: Any) -> float:
            focus = Focus(job if has_job else None, server, here, there, timeless)
            value = view._call(function, focus, rng)
            number = _as_number(value)
            if math.isnan(number):
                returned = f"{name_of(function)} returned {shorten(repr(value))}"
                raise fault(f"{returned}. It must return a number, True or False.", job)
            return number

        return call


def _draws(rule: Rule) -> tuple[Draw, ...]:
    return () if rule.term is None else rule.term.draws


def _as_number(value: object) -> float:
    """NaN for anything that is neither a number nor a flag."""
    if not isinstance(value, Real | np.bool_ | Unreadable) or isinstance(value, np.timedelta64):
        return math.nan
    try:
        return float(value)
    except OverflowError:
        return math.nan


def _fault(
    system: SystemState, scale: float, path: KeyPath, cause: str, job: Job | None
) -> InputError:
    whom = "" if job is None else Sentence(", for job {}", job_label(job))
    return InputError(
        Sentence("at time {}{}, {}", ModelTime(system.now / scale, 10), whom, cause), path
    )
