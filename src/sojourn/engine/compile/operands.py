"""Turns the terms of a live expression into the kernel's operands."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from sojourn.engine.compile.materials import Materials
from sojourn.engine.kernel.core import quantiles
from sojourn.engine.kernel.core.evaluators import Operand, VariableState
from sojourn.engine.kernel.core.steps import Steps
from sojourn.engine.kernel.rules import arithmetic, gauges, job_operands
from sojourn.model.expressions.live import readings
from sojourn.model.expressions.live.terms import (
    Applied,
    Checked,
    Draw,
    Folded,
    Operator,
    Reads,
    Term,
)
from sojourn.model.planning.plan import NodePlan, Parts, StationPlan

OPERATED: dict[Operator, Callable[..., Operand]] = {
    Operator.ADD: arithmetic.Plus,
    Operator.SUBTRACT: arithmetic.Minus,
    Operator.MULTIPLY: arithmetic.Multiplied,
    Operator.DIVIDE: arithmetic.Divided,
    Operator.REMAINDER: arithmetic.Modulo,
    Operator.POWER: arithmetic.Raised,
    **dict.fromkeys(map(Operator, ["<", "<=", ">", ">=", "==", "!="]), arithmetic.Ordering),
    Operator.AND: arithmetic.BothTrue,
    Operator.OR: arithmetic.EitherTrue,
    Operator.NOT: arithmetic.Untrue,
    Operator.IF: arithmetic.IfElse,
    Operator.MIN: arithmetic.Smaller,
    Operator.MAX: arithmetic.Larger,
    Operator.ABS: arithmetic.Magnitude,
    Operator.FLOOR: arithmetic.RoundedDown,
    Operator.CEIL: arithmetic.RoundedUp,
    Operator.EXP: arithmetic.PowerOfE,
    Operator.LOG: arithmetic.Logarithm,
    Operator.SQRT: arithmetic.SquareRoot,
    Operator.NORMAL_BETWEEN: partial(arithmetic.Transformed, quantiles.normal_between),
    Operator.GAMMA_QUANTILE: partial(arithmetic.Transformed, quantiles.gamma_quantile),
    Operator.BETA_QUANTILE: partial(arithmetic.Transformed, quantiles.beta_quantile),
    Operator.BINOMIAL_QUANTILE: partial(arithmetic.Transformed, quantiles.binomial_quantile),
    Operator.POISSON_QUANTILE: partial(arithmetic.Transformed, quantiles.poisson_quantile),
}
PLAIN_FIELDS: dict[str, Callable[[], Operand]] = {
    "class": job_operands.ClassOperand,
    "number": job_operands.NumberOperand,
    "step": job_operands.StepOperand,
    "visits": job_operands.VisitsOperand,
    "served": job_operands.ServedOperand,
}
TIMED_FIELDS = {"age": job_operands.AgeOperand, "waited": job_operands.WaitedOperand}


class OperandBuilder:
    """Knows where each name's value is kept, and numbers the slots that every job carries.

    Where Python can see a job's attributes, they are kept in its dict and have no slots.
    """

    def __init__(self, materials: Materials, parts: Parts, is_viewed: bool) -> None:
        self.materials = materials
        self.parts = parts
        self.is_viewed = is_viewed
        self.slots: dict[tuple[str, str | int], int] = {}  # by the kind of thing, and which one
        self.variables = {name: VariableState(name, materials.system) for name in parts.variables}
        for name, variable in self.variables.items():
            materials.set(variable, "number", float, parts.variables[name])
        self._nodes: list[tuple[gauges.NodeOperand, str]] = []
        self._pools: list[tuple[gauges.PoolOperand, str]] = []

    def slot(self, kind: str, which: str | int) -> int:
        """The number of a job's slot, which is added if it is new."""
        return self.slots.setdefault((kind, which), len(self.slots))

    def attribute_slot(self, name: str) -> int:
        """-1 stands for the job's dict."""
        return -1 if self.is_viewed else self.slot("attribute", name)

    def link(self) -> None:
        """Gives the operands the nodes and pools that they name, once those are all built."""
        for reading, node in self._nodes:
            reading.link(self.materials.places[node])
        for units, pool in self._pools:
            units.pool = self.materials.pools[pool]

    def build(
        self, term: Term, draws: Mapping[int, Operand], node: NodePlan | None, fault: Any
    ) -> Operand:
        """For a rule at `node`, with these operands for its base variates."""
        materials = self.materials
        operands = [self.build(each, draws, node, fault) for each in term.operands]
        operand: Operand
        match term:
            case Folded():
                operand = Operand()
                materials.set(operand, "number", float, term.value)
            case Draw():
                operand = draws[term.slot]
            case Applied():
                operand = OPERATED[term.operator](term.operator, *operands)
            case Checked():
                operand = arithmetic.Guarded(operands[0], term.is_whole, term.cause)
                materials.set(operand, "low", float, term.low)
                materials.set(operand, "high", float, term.high)
            case readings.Variable():
                return self.variables[term.name]  # shared between rules, and never at fault
            case readings.JobAttribute() | readings.JobField() | readings.ClassTest():
                operand = self._of_job(term)
                if term.whose == "previous":
                    operand.fault = fault
                    operand = job_operands.PreviousOperand(operand)
            case _:
                operand = self._of_run(term, node)
        operand.fault = fault
        return operand

    def _of_job(
        self, term: readings.JobAttribute | readings.JobField | readings.ClassTest
    ) -> Operand:
        if isinstance(term, readings.JobAttribute):
            return job_operands.AttributeOperand(term.name, self.attribute_slot(term.name))
        if isinstance(term, readings.ClassTest):
            return job_operands.MembershipOperand(
                [name in term.classes for name in self.parts.classes]
            )
        if term.field in TIMED_FIELDS:
            return TIMED_FIELDS[term.field](self.materials.system, self.materials.scale)
        return PLAIN_FIELDS[term.field]()

    def _of_run(self, term: Term, node: NodePlan | None) -> Operand:
        materials = self.materials
        clock = materials.system, materials.scale
        match term:
            case readings.Now():
                return job_operands.ClockOperand(*clock)
            case readings.Scheduled():
                timetable = job_operands.TimetableOperand(*clock)
                steps = partial(Steps, scale=materials.scale)
                materials.set(timetable, "steps", steps, term.timetable)
                return timetable
            case readings.ServerIdleTime():
                return job_operands.IdleOperand(*clock)
            case readings.ServerAttribute():
                assert isinstance(node, StationPlan)
                having = (team for team in node.teams if term.name in team.attributes)
                values = tuple((team.name, team.attributes[term.name]) for team in having)
                attribute = job_operands.ServerOperand()
                materials.set(attribute, "by_team", dict, values)
                return attribute
            case readings.PoolField():
                self._pools.append((units := gauges.PoolOperand(term.field), term.pool))
                return units
        assert isinstance(term, readings.NodeField)
        index = -1 if term.job_class is None else list(self.parts.classes).index(term.job_class)
        gauge = gauges.GAUGES[term.field](index, materials.scale)
        if term.node is None:
            return (gauges.HereOperand if term.where is Reads.HERE else gauges.ThereOperand)(gauge)
        self._nodes.append((reading := gauges.NodeOperand(gauge), term.node))
        return reading
