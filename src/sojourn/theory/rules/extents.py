"""Interval arithmetic on a term, for its values and for its mean.

The term's leaves are numbers, draws, and unknowns. An unknown may be anything in its span, and may
have been steered by whatever the job carries.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import product as combinations
from typing import NamedTuple

import numpy as np

from sojourn.model.distributions.base import Discrete, Empirical
from sojourn.model.expressions.live.terms import Applied, Checked, Draw, Folded, Operator, Term
from sojourn.model.expressions.operators import apply_to_arrays
from sojourn.theory.loads.equations import product
from sojourn.theory.moments import moment

MOST_CASES = 150  # of the listed values of a term's draws, taken one by one
MOST_WORK = 5_000  # those cases, times the term's size
THE_RUN = -1  # the luck of an unknown. A draw's is its slot


@dataclass(frozen=True)
class Unknown(Term):
    """A reading that only the run can give."""

    least: float = -math.inf
    most: float = math.inf


@dataclass(frozen=True)
class Carried(Draw):
    """A draw that was made before now, for a job's attribute."""


class Extent(NamedTuple):
    """Every value lies from `least` to `most`, and the mean from `low` to `high`."""

    least: float
    most: float
    low: float
    high: float
    luck: frozenset[int] = frozenset()  # two extents that share none are independent

    @classmethod
    def between(cls, least: float, most: float, luck: frozenset[int] = frozenset()) -> Extent:
        """Where nothing more is known of the mean. NaN stands for no bound."""
        least = -math.inf if math.isnan(least) else least
        most = math.inf if math.isnan(most) else most
        return cls(least, most, least, most, luck if least < most else frozenset())

    @classmethod
    def spanning(cls, extents: Iterable[Extent]) -> Extent:
        """Of any mixture of these."""
        least, most, low, high, _ = zip(*extents, strict=True)
        return cls(min(least), max(most), min(low), max(high))

    @property
    def value(self) -> float | None:
        """Its one value, if it has no other."""
        return self.least if self.least == self.most else None

    def with_mean(self, low: float, high: float) -> Extent:
        """With what is known of the mean from elsewhere. NaN says nothing."""
        low, high = max(self.low, low), min(self.high, high)
        return self._replace(low=min(low, high), high=high)


def extent_of(term: Term) -> Extent:
    """Draws from short lists are taken value by value, which settles comparisons between them."""
    draws = {draw.slot: draw for draw in term.leaves(Draw)}
    steering = frozenset(slot for slot, draw in draws.items() if isinstance(draw, Carried))
    lists: dict[int, list[tuple[float, float]]] = {}
    most_cases = min(MOST_CASES, MOST_WORK // term.size)
    for slot, draw in draws.items():
        if isinstance(listed := draw.distribution, Discrete | Empirical):
            values, chances = listed.outline(np.empty(0))
            if values.size * math.prod(map(len, lists.values())) <= most_cases:
                pairs = zip(values.tolist(), chances.tolist(), strict=True)
                lists[slot] = [pair for pair in pairs if pair[1]]
    found, low, high = [], 0.0, 0.0
    for case in combinations(*lists.values()):
        drawn = {slot: value for slot, (value, _) in zip(lists, case, strict=True)}
        found.append(_extent(term, drawn, steering | {THE_RUN}))
        chance = math.prod(chance for _, chance in case)
        low, high = low + chance * found[-1].low, high + chance * found[-1].high
    return Extent.spanning(found).with_mean(low, high)


def _extent(term: Term, drawn: Mapping[int, float], unknown: frozenset[int]) -> Extent:
    match term:
        case Folded():
            return Extent.between(term.value, term.value)
        case Unknown():
            return Extent.between(term.least, term.most, unknown)
        case Draw() if term.slot in drawn:
            return Extent.between(drawn[term.slot], drawn[term.slot])
        case Draw():
            law = term.distribution
            found = Extent.between(law.low, law.high, frozenset([term.slot]))
            mean = None if law.is_ordered else moment(law, 1)
            return found if mean is None else found.with_mean(mean, mean)
        case Checked():  # any other value stops the run
            inner = _extent(term.operands[0], drawn, unknown)
            least = min(max(inner.least, term.low), inner.most)
            return Extent.between(least, inner.most, inner.luck).with_mean(inner.low, inner.high)
        case Applied():
            return _applied(term.operator, [_extent(own, drawn, unknown) for own in term.operands])
    return Extent.between(-math.inf, math.inf, unknown)


def _at(operator: Operator, *values: float) -> float:
    return float(apply_to_arrays(operator, *values))


def _applied(operator: Operator, operands: list[Extent]) -> Extent:
    first, last = operands[0], operands[-1]
    luck = frozenset[int]().union(*(each.luck for each in operands))
    if operator is Operator.IF:
        return _chosen(_truth(first), operands[1], last, luck)
    if operator.name.endswith(("QUANTILE", "BETWEEN")):
        return _variate(operator, operands, luck)
    if all(each.value is not None for each in operands):
        value = _at(operator, *(each.least for each in operands))
        return Extent.between(value, value, luck)
    match operator:
        case Operator.ADD:
            return _sum(first, last)
        case Operator.SUBTRACT:
            return _sum(first, _product(last, Extent.between(-1.0, -1.0)))
        case Operator.MULTIPLY:
            return _product(first, last)
        case Operator.DIVIDE if last.least >= 0 < last.most:
            most = 1 / last.least if last.least else math.inf
            return _product(first, Extent.between(1 / last.most, most, last.luck))
        case Operator.POWER if first.least >= 0:
            corners = [_at(operator, *pair) for pair in combinations(first[:2], last[:2])]
            corners = [math.inf if math.isnan(each) else each for each in corners]
            return Extent.between(min(corners), max(corners), luck)
        case Operator.REMAINDER if last.least > 0:
            return Extent.between(0.0, last.most, luck)
        case Operator.ABS:
            least = max(first.least, -first.most, 0.0)
            return Extent.between(least, max(first.most, -first.least), luck)
        case Operator.DIVIDE | Operator.POWER | Operator.REMAINDER:
            return Extent.between(-math.inf, math.inf, luck)
    return Extent.between(*_ends(operator, operands), luck).with_mean(
        *_means(operator, first, last)
    )


def _variate(operator: Operator, operands: list[Extent], luck: frozenset[int]) -> Extent:
    """A draw whose arguments are live. Its chance is uniform, and is drawn for it alone."""
    if operator is Operator.NORMAL_BETWEEN:
        return Extent.between(-math.inf, math.inf, luck)
    if operator is Operator.BETA_QUANTILE:
        return Extent.between(0.0, 1.0, luck)
    mean = _product(*operands[1:]) if operator is Operator.BINOMIAL_QUANTILE else operands[1]
    return Extent.between(0.0, math.inf, luck).with_mean(mean.low, mean.high)


def _ends(operator: Operator, operands: list[Extent]) -> tuple[float, float]:
    """For a comparison, or for what only rises or only falls with each operand."""
    if operator in (Operator.AND, Operator.OR, Operator.NOT):
        operands = list(map(_truth, operands))
    first, last = operands[0], operands[-1]
    if operator in (Operator.EQUAL, Operator.UNEQUAL):
        is_apart = _at(Operator.LESS, first.most, last.least) or _at(
            Operator.LESS, last.most, first.least
        )
        answer = float(operator is Operator.UNEQUAL)
        return (answer, answer) if is_apart else (0.0, 1.0)
    corners = [_at(operator, *each) for each in combinations(*(own[:2] for own in operands))]
    if any(map(math.isnan, corners)):  # the logarithm or root of a span that starts too low
        return -math.inf if operator is Operator.LOG else 0.0, corners[-1]
    return min(corners), max(corners)


def _means(operator: Operator, first: Extent, last: Extent) -> tuple[float, float]:
    match operator:
        case Operator.MIN:
            return -math.inf, min(first.high, last.high)
        case Operator.MAX:
            lift = first.high - first.least + last.high - last.least
            return max(first.low, last.low), max(first.least, last.least) + lift
        case Operator.CEIL:
            return first.low, first.high + 1
        case Operator.FLOOR:
            return first.low - 1, first.high
    return -math.inf, math.inf


def _truth(value: Extent) -> Extent:
    may_be_false = value.least <= 0 <= value.most
    return Extent.between(float(not may_be_false), float(value.value != 0), value.luck)


def _sum(first: Extent, last: Extent) -> Extent:
    found = Extent.between(first.least + last.least, first.most + last.most, first.luck | last.luck)
    return found.with_mean(first.low + last.low, first.high + last.high)


def _product(first: Extent, last: Extent) -> Extent:
    corners = [product(*pair) for pair in combinations(first[:2], last[:2])]
    found = Extent.between(min(corners), max(corners), first.luck | last.luck)
    if first.luck.isdisjoint(last.luck):
        means = [product(*pair) for pair in combinations(first[2:4], last[2:4])]
        return found.with_mean(min(means), max(means))
    if min(first.least, last.least) < 0:
        return found
    return found.with_mean(
        max(product(first.least, last.low), product(last.least, first.low)),
        min(product(first.most, last.high), product(last.most, first.high)),
    )


def _chosen(condition: Extent, then: Extent, otherwise: Extent, luck: frozenset[int]) -> Extent:
    if condition.value is not None:
        return then if condition.value else otherwise
    either = Extent.spanning([then, otherwise])
    found = Extent.between(either.least, either.most, luck)
    if condition.luck.isdisjoint(then.luck | otherwise.luck):
        return found.with_mean(either.low, either.high)
    return found.with_mean(-math.inf, _means(Operator.MAX, then, otherwise)[1])
