"""Works out comparisons, `and`, `or`, `not` and `a if c else b`.

A branch that is known not to be taken is not worked out, so `1 / x if x else 0` is safe.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from sojourn.errors import InputError
from sojourn.model.clock import Clock, TimeOfDay
from sojourn.model.distributions.base import Distribution
from sojourn.model.expressions import tree
from sojourn.model.expressions.dimensions import MOMENTS, Measure
from sojourn.model.expressions.live.building import (
    TermCount,
    applied,
    is_class,
    joined,
    lifted,
    settled,
)
from sojourn.model.expressions.live.conditions import compared, truth
from sojourn.model.expressions.live.terms import Applied, Folded, Operator, Reads, Term
from sojourn.model.expressions.lookup import Lookup
from sojourn.model.expressions.values import Value

# What may be a moment of the run. Beside anything else, 1:30 is more likely meant as a length.
_MAY_BE_A_MOMENT = Reads.CLOCK | Reads.ATTRIBUTE | Reads.PREVIOUS | Reads.VARIABLE | Reads.METRIC


def _is_remainder(term: Applied) -> bool:
    return term.operator is Operator.REMAINDER


class Logic(NamedTuple):
    """The logic at one key. `evaluate` works out the parts, and `once_uses` counts as it goes."""

    evaluate: Callable[[tree.Expression], Value]
    once_uses: Callable[[], int]
    names: Lookup
    clock: Clock
    measure: Measure | None
    terms: TermCount

    def value(self, node: tree.Expression) -> Value:
        """1 or 0 for a condition that is known, and the branch taken for a choice that is."""
        match node:
            case tree.Conditional():
                return self._choice(node)
            case tree.Negation():
                term = applied("not", self.evaluate(node.operand))
            case tree.Operation(operator="and" | "or"):
                term = self._connected(node)
            case tree.Operation():
                term = self._chain((node.operator,), node.children)
            case tree.Comparisons():
                term = self._chain(node.operators, node.operands)
        return self.names.kept(settled(term), "a condition")

    def as_moments(self, operator: str, left: Value, right: Value) -> tuple[Value, Value]:
        """The two sides, with a time of day as a time of the run if it can be meant as one."""

        def side(value: Value, other: Value) -> Value:
            if not isinstance(value, TimeOfDay) or is_class(other):
                return value
            is_moment = not isinstance(other, Term) or bool(other.reads & _MAY_BE_A_MOMENT)
            if operator == "+":
                is_moment = self._takes_moments and Reads.CLOCK not in lifted(other).reads
            if not is_moment or operator in ("*", "/", "%", "**"):
                raise value.misplaced()
            if isinstance(other, Term) and any(map(_is_remainder, other.leaves(Applied))):
                raise InputError(
                    f"{value.text} is one moment of the run, so it can't be compared with a "
                    "remainder. For a rule that holds each day, use a timetable, such as "
                    "timetable([1, 0], at=[08:00, 17:00], repeat=day)."
                )
            return self.clock.time(value)

        return side(left, right), side(right, left)

    @property
    def _takes_moments(self) -> bool:
        return self.measure in (None, *MOMENTS)

    def _chain(self, operators: tuple[str, ...], nodes: tuple[tree.Expression, ...]) -> Term:
        values = [self.evaluate(node) for node in nodes]
        # One draw serves the comparisons on both sides of it.
        values = [lifted(each) if isinstance(each, Distribution) else each for each in values]
        classes = self.names.context.readable.classes
        tests = [
            compared(operator, *self.as_moments(operator, *sides), classes)
            for operator, sides in zip(operators, pairwise(values), strict=True)
        ]
        test = joined("and", tests)
        return self.terms.add(test) if operators[0] in ("in", "not in") else test

    def _connected(self, node: tree.Operation) -> Term:
        condition, varies = self._condition(node.left)
        if isinstance(condition, Folded) and not varies:
            if bool(condition.value) == (node.operator == "and"):
                return truth(self.evaluate(node.right))
            self.names.require_names(node.right)
            return truth(condition)
        is_needed = not isinstance(condition, Folded) or (
            bool(condition.value) == (node.operator == "and")
        )
        right = self.evaluate(node.right) if is_needed else self._passed_by(node.right)
        return applied(node.operator, condition, right)

    def _choice(self, node: tree.Conditional) -> Value:
        condition, varies = self._condition(node.condition)
        nodes = node.then, node.otherwise
        if isinstance(condition, Folded):
            taken = 0 if condition.value else 1
            if not varies:
                self.names.require_names(nodes[1 - taken])
                return self.evaluate(nodes[taken])
            branches = [
                self.evaluate(each) if place == taken else self._passed_by(each)
                for place, each in enumerate(nodes)
            ]
            if all(isinstance(branch, float | TimeOfDay) for branch in branches):
                return branches[taken]
        else:
            branches = [self.evaluate(each) for each in nodes]
        term = applied("if", condition, *map(self._as_moment, branches))
        return self.names.kept(settled(term), "a condition")

    def _condition(self, node: tree.Expression) -> tuple[Term, bool]:
        """The condition, and whether `once` may turn it in another replication of a live key.

        Both branches then stay, so that every replication's term reads the same things.
        """
        before = self.once_uses()
        condition = lifted(self.evaluate(node))
        return condition, self.names.is_live and self.once_uses() > before

    def _passed_by(self, node: tree.Expression) -> Value:
        """A branch that this replication doesn't take, in which it may have no value."""
        self.names.require_names(node)
        with suppress(InputError):
            return self.evaluate(node)
        return 0.0

    def _as_moment(self, value: Value) -> Value:
        if isinstance(value, TimeOfDay) and not self._takes_moments:
            raise value.misplaced()
        return self.clock.time(value) if isinstance(value, TimeOfDay) else value
