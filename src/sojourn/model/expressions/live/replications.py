"""Works out a `per_run` measure for every replication at once."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from sojourn.model.distributions.base import Floats
from sojourn.model.expressions.live.readings import MetricReading
from sojourn.model.expressions.live.terms import Applied, Folded, Operator, Term
from sojourn.model.expressions.operators import apply_to_arrays, why_undefined
from sojourn.model.expressions.values import UndefinedValueError

Mask = NDArray[np.bool_]


def over_replications(
    term: Term, column: Callable[[MetricReading], Floats], count: int, where: Mask | None = None
) -> Floats:
    """A value for each of `count` replications, from each metric's column of values.

    It is NaN outside `where`, and where an input that was needed is NaN. Arithmetic that has no
    answer raises UndefinedValueError, unless an `if`, `and` or `or` passes it by.
    """

    def values(term: Term, needed: Mask) -> Floats:
        if isinstance(term, Folded):  # one from `once` has a value for each replication
            return np.where(needed, getattr(term.value, "values", term.value), np.nan)
        if isinstance(term, MetricReading):
            return np.where(needed, column(term), np.nan)
        assert isinstance(term, Applied)
        first, rest = values(term.operands[0], needed), term.operands[1:]
        is_true, is_false = np.abs(first) > 0, first == 0
        match term.operator:
            case Operator.IF:
                return np.where(is_true, values(rest[0], is_true), values(rest[1], is_false))
            case Operator.AND:
                return np.where(is_false, 0.0, np.sign(np.abs(values(rest[0], is_true))))
            case Operator.OR:
                return np.where(is_true, 1.0, np.sign(np.abs(values(rest[0], is_false))))
        operands = np.array([first, *(values(operand, needed) for operand in rest)])
        result = apply_to_arrays(term.operator, *operands)
        is_known = ~np.isnan(operands).any(axis=0)
        for index in np.flatnonzero(np.isnan(result) & is_known)[:1]:
            cause = why_undefined(term.operator, operands[:, index].tolist())
            raise UndefinedValueError(
                f"in replication {index + 1}, {cause} Leave such replications out with if."
            )
        return np.where(is_known, result, np.nan)

    return values(term, np.ones(count, dtype=bool) if where is None else where)
