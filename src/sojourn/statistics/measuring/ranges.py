"""The least and the most that a measure's expression can come to, whatever happens in a run."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from sojourn.model.expressions.live import readings
from sojourn.model.expressions.live.terms import Applied, Folded, Operator, Term


class ValueRange(NamedTuple):
    """Its ends may be infinite. It may be wider than the truth, but is never narrower."""

    low: float = -math.inf
    high: float = math.inf


NOT_NEGATIVE, SHARES = ValueRange(0.0), ValueRange(0.0, 1.0)
_COUNTS_AND_TIMES = readings.Now, readings.JobField, readings.NodeField, readings.PoolField


def range_of(term: Term, of_metric: Callable[[str], ValueRange], has_once: bool) -> ValueRange:
    """By interval arithmetic. `of_metric` gives the range of the figure at an address.

    With `has_once`, any number in the term may be just one sample of its values.
    """
    if term.is_condition:
        return SHARES
    if isinstance(term, Folded):
        return ValueRange() if has_once else ValueRange(term.value, term.value)
    if isinstance(term, readings.MetricReading):
        return of_metric(str(term))
    if not isinstance(term, Applied):
        return NOT_NEGATIVE if isinstance(term, _COUNTS_AND_TIMES) else ValueRange()
    ranges = [range_of(operand, of_metric, has_once) for operand in term.operands]
    low, high = _applied(term.operator, *ranges[-2:] * (1 + (len(ranges) == 1)))
    return ValueRange() if math.isnan(low) or math.isnan(high) else ValueRange(low, high)


def _applied(operator: Operator, a: ValueRange, b: ValueRange) -> tuple[float, float]:
    match operator:
        case Operator.IF:
            return min(a.low, b.low), max(a.high, b.high)
        case Operator.ADD:
            return a.low + b.low, a.high + b.high
        case Operator.SUBTRACT:
            return a.low - b.high, a.high - b.low
        case Operator.MIN:
            return min(a.low, b.low), min(a.high, b.high)
        case Operator.MAX:
            return max(a.low, b.low), max(a.high, b.high)
        case Operator.MULTIPLY:
            products = [x * y if x and y else 0.0 for x in a for y in b]
            return min(products), max(products)
        case Operator.DIVIDE if b.low >= 0:
            inverse = ValueRange(*(1 / end if end else math.inf for end in (b.high, b.low)))
            return _applied(Operator.MULTIPLY, a, inverse)
        case Operator.ABS:
            return 0.0, max(-a.low, a.high)
        case Operator.SQRT | Operator.EXP:
            return NOT_NEGATIVE
        case Operator.POWER | Operator.FLOOR | Operator.CEIL if a.low >= 0:
            return NOT_NEGATIVE
    return ValueRange()
