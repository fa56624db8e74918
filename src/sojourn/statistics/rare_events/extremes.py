"""The shortest and the longest that a rule can give, whichever way its conditions go.

Nobody knows how often a condition on the state holds, so each is taken both ways, unless it would
need a queue or a time far beyond any that the run saw.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from itertools import product

import numpy as np

from sojourn.errors import SojournError
from sojourn.model.distributions.base import DrawState, Floats
from sojourn.model.expressions.live import readings
from sojourn.model.expressions.live.terms import Applied, Checked, Draw, Folded, Operator, Term
from sojourn.model.expressions.operators import apply_to_arrays
from sojourn.model.keys import SYSTEM
from sojourn.model.planning.plan import Parts, StationPlan
from sojourn.model.planning.rules import Rule
from sojourn.statistics.measuring.definition import Totals
from sojourn.statistics.rare_events.rule_times import WITHOUT_ARRAYS

DRAWS = 500  # of each distribution in a branch
PASSES = 3  # over the assignments. A value that still spreads then is taken to have no bound
MOST_TERMS = 10_000  # that are worked out for one sample, which bounds the time
# Times the longest queue, and the longest stay, that a run saw. Tails fall off so fast that going
# twice as far takes about as many runs as the run had jobs.
FARTHEST = 2.0
CROWD_FIELDS = "jobs", "waiting", "in_service"
JUMPS = {Operator.IF, Operator.MIN, Operator.MAX, Operator.FLOOR, Operator.CEIL}

# Ways in which a term can come out, with the lowest first. Each is one number, or `DRAWS` of them.
Outcomes = list[Floats]
Name = tuple[bool, str]  # whether it is an attribute, and what it is called


def _between(low: float, high: float) -> Outcomes:
    return [np.array([low]), np.array([high])]


UNKNOWN, NOT_NEGATIVE, EITHER = (
    _between(-math.inf, math.inf),
    _between(0.0, math.inf),
    _between(0.0, 1.0),
)


def level(outcome: Floats) -> float:
    """Its mean."""
    return float(outcome.sum()) / outcome.size


def _outermost(outcomes: Iterable[Floats]) -> Outcomes:
    """The lowest and the highest, and of those that are finite too."""
    with np.errstate(all="ignore"):
        by_level = {level(each): each for each in outcomes}
    levels = sorted(each for each in by_level if not math.isnan(each))
    finite = list(filter(math.isfinite, levels))
    kept = {*levels[:1], *levels[-1:], *finite[:1], *finite[-1:]}
    return [by_level[each] for each in sorted(kept)] or UNKNOWN


def has_jump(rule: Rule) -> bool:
    """Whether it can give one thing nearly always, and something else now and then."""
    terms = rule.leaves(Term)
    return any(own.is_condition or getattr(own, "operator", None) in JUMPS for own in terms)


class Extremes:
    """For a run with these `totals`, if queues and stays go to `farthest` times their longest."""

    def __init__(
        self, parts: Parts, totals: Mapping[str, Totals], farthest: float = FARTHEST
    ) -> None:
        self.parts, self.totals, self.farthest = parts, totals, farthest
        self._terms_left = MOST_TERMS
        self._state = DrawState(np.random.default_rng(0))
        self._draws: dict[int, Floats] = {}
        self.at_start = {(False, n): [np.array([float(v)])] for n, v in parts.variables.items()}
        self.values: dict[Name, Outcomes] = dict(self.at_start)
        before = self.values
        for _ in range(PASSES):
            before = dict(self.values)
            for own in parts.assignments:
                name = own.is_attribute, own.name
                self.values[name] = _outermost([*self.values.get(name, ()), *self.of(own.value)])
        for name, own_values in self.values.items():
            low, high = (level(own_values[end]) != level(before[name][end]) for end in (0, -1))
            self.values[name] = UNKNOWN[:1] * low + own_values + UNKNOWN[1:] * high

    def of(self, rule: Rule, values: Mapping[Name, Outcomes] | None = None) -> Outcomes:
        """With these `values` for some variables. Nothing is known of a Python function."""
        return UNKNOWN if rule.term is None else self.of_term(rule.term, rule, values)

    def of_term(
        self, term: Term, rule: Rule, values: Mapping[Name, Outcomes] | None = None
    ) -> Outcomes:
        """The same for a part of the rule."""
        self._terms_left -= term.size
        if self._terms_left < 0:
            return UNKNOWN
        return self._of(term, str(rule.path[1]), self.values | dict(values or {}))

    def _of(self, term: Term, here: str, values: Mapping[Name, Outcomes]) -> Outcomes:
        match term:
            case Folded():
                return [np.array([float(term.value)])]
            case Draw():
                return [self._drawn(term)]
            case Checked():
                return self._of(term.operands[0], here, values)
            case Applied():
                return _applied(term, [self._of(each, here, values) for each in term.operands])
            case readings.Variable(name) | readings.JobAttribute(name):
                return values.get((isinstance(term, readings.JobAttribute), name), UNKNOWN)
            case readings.Scheduled(timetable):
                return _between(min(timetable.values), max(timetable.values))
            case readings.ServerAttribute(name):
                teams = (team for station in self.parts.stations for team in station.teams)
                given = (team.attributes[name] for team in teams if name in team.attributes)
                return _outermost(np.array([float(each)]) for each in given)
            case readings.JobField("age" | "waited") if self.totals[SYSTEM].served:
                longest = max(float(own.response_max) for own in self.totals.values())
                return _between(0.0, self.farthest * longest)
            case readings.NodeField() if term.field in CROWD_FIELDS:
                is_there = term.where is term.where.THERE
                stations = [station.name for station in self.parts.stations]
                names = stations if is_there else [term.node or here]
                return _between(0.0, max(self._most_jobs(name, term) for name in names))
        return EITHER if term.is_condition else NOT_NEGATIVE

    def _drawn(self, draw: Draw) -> Floats:
        if id(draw) not in self._draws:
            try:
                drawn = draw.distribution.draw(self._state, DRAWS)
            except SojournError:  # a sequence that is shorter
                drawn = np.array([draw.distribution.low, draw.distribution.high]).repeat(DRAWS // 2)
            self._draws[id(draw)] = drawn
        return self._draws[id(draw)]

    def _most_jobs(self, name: str, reading: readings.NodeField) -> float:
        node = self.parts.nodes.get(name)
        if node is None:  # a class's rule, which may be worked out anywhere
            return math.inf
        room = node.most_jobs if isinstance(node, StationPlan) else math.inf
        jobs = min(math.floor(self.farthest * (float(self.totals[name].peak) + 1)), room)
        return jobs * (self.parts.copies_of(name) if reading.node else 1)


def _applied(term: Applied, operands: list[Outcomes]) -> Outcomes:
    operator = term.operator
    if operator is Operator.IF:
        test, if_true, if_false = operands
        truths = _truths(test)
        return _outermost(if_true * (True in truths) + if_false * (False in truths))
    if operator in WITHOUT_ARRAYS:
        return UNKNOWN if operator is Operator.NORMAL_BETWEEN else NOT_NEGATIVE
    if operator in (Operator.AND, Operator.OR, Operator.NOT):
        operands = [[np.array([float(truth)]) for truth in _truths(own)] for own in operands]
    elif term.is_condition:
        # A few draws say nothing of a far tail, and two ranges can be equal between their ends.
        first, second = (np.concatenate(own) for own in operands)
        is_drawn = any(each.size > 1 for own in operands for each in own)
        overlap = first.min() <= second.max() and second.min() <= first.max()
        is_equality = operator in (Operator.EQUAL, Operator.UNEQUAL)
        if is_drawn or (is_equality and overlap and len(operands[0]) + len(operands[1]) > 2):
            return EITHER
    elif operator is Operator.REMAINDER and len(operands[0]) > 1:
        return _outermost([np.zeros(1), *operands[1]])
    elif operator is Operator.ABS and level(operands[0][0]) < 0 < level(operands[0][-1]):
        operands = [[np.zeros(1), *operands[0]]]
    outcomes = [apply_to_arrays(operator, *each) for each in product(*operands)]
    if any(np.isnan(each).any() for each in outcomes):  # it is undefined at an end of a range
        outcomes += UNKNOWN
    return _outermost(outcomes)


def _truths(outcomes: Outcomes) -> list[bool]:
    if any(each.size > 1 for each in outcomes):
        return [False, True]
    low, high = level(outcomes[0]), level(outcomes[-1])
    return [False] * (low <= 0 <= high) + [True] * (low != 0 or high != 0)
