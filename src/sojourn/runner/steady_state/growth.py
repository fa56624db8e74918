"""Finds rules that never settle, because they go by something that only grows, such as the clock.

A pilot can't find them: one that changes after a million minutes looks steady until then.
Differences, such as `now - job.due`, are left to the pilot.
"""

from __future__ import annotations

import math

from sojourn.errors import InputError
from sojourn.model.expressions.live.readings import JobAttribute, JobField, NodeField, Now, Variable
from sojourn.model.expressions.live.terms import Applied, Folded, Operator, Reads, Term
from sojourn.model.planning.plan import Parts
from sojourn.model.planning.rules import Rule

# Where a value heads in the long run: 1 is up for ever, -1 down, 0 neither, and None unknown.
Trend = int | None

RUNNING_TOTALS = ("arrivals", "departures", "busy_time")
RANKING_KEYS = ("discipline", "choose", "pick", "priority")  # only the order of their values counts
THRESHOLDS = frozenset(map(Operator, ["<", "<=", ">", ">=", "==", "!=", "min", "max"]))
SET_AGAINST = THRESHOLDS | frozenset(map(Operator, ["-", "/", "%"]))
KEEP_THE_TREND = frozenset(map(Operator, ["floor", "ceil", "sqrt", "log"]))


class _NeverSettlesError(Exception):
    """What grows for ever is set against something that doesn't."""


def _sum(first: Trend, second: Trend) -> Trend:
    if first is None or second is None or first * second < 0:
        return None
    return first or second


def _sign(term: Term) -> Trend:
    """Of a plain number."""
    if not (isinstance(term, Folded) and isinstance(term.value, float)):
        return None
    return (term.value > 0) - (term.value < 0)


class _Trends:
    def __init__(self, parts: Parts) -> None:
        self.setters: dict[tuple[bool, str], list[Rule]] = {}
        for own in parts.assignments:
            self.setters.setdefault((own.is_attribute, own.name), []).append(own.value)
        # Each value's trend is unknown to its own assignments, and to any that it leads to.
        self.known: dict[tuple[bool, str], Trend] = {}
        found = {name: self._of_value(name) for name in self.setters}
        self.known = found

    def _of_value(self, name: tuple[bool, str]) -> Trend:
        trends = set()
        for rule in self.setters[name]:
            match rule.term:
                case Applied(Operator.ADD, (Variable(own), step)) if (False, own) == name:
                    trends.add(_sign(step))
                case None:
                    trends.add(None)
                case term:
                    trends.add(self.quietly(term))
        return trends.pop() if len(trends) == 1 else None

    def quietly(self, term: Term) -> Trend:
        try:
            return self.of(term)
        except _NeverSettlesError:
            return None

    def of(self, term: Term) -> Trend:
        match term:
            case Now() | JobField("number"):
                return 1
            case NodeField():
                return int(term.field in RUNNING_TOTALS)
            case Variable(name):
                return self.known.get((False, name)) if (False, name) in self.setters else 0
            case JobAttribute(name):
                return self.known.get((True, name))
            case Folded(float(value)) if math.isinf(value):
                return None
            case Applied():
                return self._of_operation(term, [self.of(each) for each in term.operands])
        return self.of(term.operands[0]) if term.operands else 0

    def _of_operation(self, term: Applied, trends: list[Trend]) -> Trend:
        operator, first, last = term.operator, trends[0], trends[-1]
        if operator in THRESHOLDS and None not in trends and first != last:
            raise _NeverSettlesError
        if operator is Operator.REMAINDER and first and Reads.CLOCK in term.operands[0].reads:
            raise _NeverSettlesError  # it repeats, but the run's length would not fit its period
        if term.is_condition or operator is Operator.REMAINDER:
            return 0
        if operator is Operator.ADD:
            return _sum(first, last)
        if operator is Operator.SUBTRACT:
            return _sum(first, last and -last)
        if operator in (Operator.IF, Operator.MIN, Operator.MAX):
            return last if trends[-2] == last else None
        if operator in KEEP_THE_TREND:
            return first
        if operator in (Operator.MULTIPLY, Operator.DIVIDE) and first and last == 0:
            return first * (_sign(term.operands[1]) or 1)
        if operator is Operator.MULTIPLY and last and first == 0:
            return last * (_sign(term.operands[0]) or 1)
        return 0 if set(trends) == {0} else None


def settling_quantities(parts: Parts) -> list[tuple[str, ...]]:
    """The variables that bear on jobs or on measures, and that have to settle for those to.

    A running total needn't, where it is only set against another. A pair stands for its difference.
    """
    trends, found = _Trends(parts), dict[tuple[str, ...], None]()
    owners = {rule.path: name for name, rules in trends.setters.items() for rule in rules}
    readers = [rule for rule in parts.rules if rule.path not in owners]
    totals, seen = set[str](), set(readers)
    for rule in readers:  # it grows by the assignments of whatever is read
        names = [(False, own.name) for own in rule.leaves(Variable)]
        found |= {(name,): None for _, name in names}
        for name in (*names, *((True, own.name) for own in rule.leaves(JobAttribute))):
            readers += [own for own in trends.setters.get(name, ()) if own not in seen]
            seen.update(trends.setters.get(name, ()))
        for term in (own for own in rule.leaves(Applied) if own.operator in SET_AGAINST):
            sides = [{own.name for own in side.leaves(Variable)} for side in term.operands]
            is_own = owners.get(rule.path) in [(False, name) for name in sides[0] | sides[1]]
            if not is_own and 0 not in map(trends.quietly, term.operands):
                totals |= sides[0] | sides[1]
                pair = tuple(own.name for own in term.operands if isinstance(own, Variable))
                if pair[1:] and term.operator is Operator.SUBTRACT:
                    found[pair] = None
            elif not is_own and term.operator is Operator.REMAINDER:
                totals |= sides[0]

    def must_settle(name: str) -> bool:
        is_set = (False, name) in trends.setters
        return is_set and name not in totals and not trends.known[False, name]

    return [names for names in found if names[1:] or must_settle(names[0])]


def require_settling_rules(parts: Parts) -> None:
    """Refuses a steady-state question about a model with a rule that changes for ever."""
    trends = _Trends(parts)
    setting = {rule.path for rules in trends.setters.values() for rule in rules}
    for rule in parts.rules:
        may_grow = rule.path in setting or rule.path[-1] in RANKING_KEYS
        try:
            if rule.term is not None and trends.of(rule.term) and not may_grow:
                raise _NeverSettlesError
        except _NeverSettlesError:
            raise InputError(
                "it goes by the clock or by a running total, so the model has no single steady "
                "state. Give the run an until. For what repeats, use a timetable with a repeat.",
                rule.path,
            ) from None
