"""What each operator and function of numbers gives, for constants and for columns of results."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from sojourn import limits
from sojourn.errors import InputError, plain
from sojourn.model.distributions.base import Floats
from sojourn.model.distributions.per_replication import Divergence, PerReplication, per_replication
from sojourn.model.expressions.live.terms import Operator
from sojourn.model.expressions.values import UndefinedValueError, checked

# Numbers that differ by this share are one decimal: 0.1 + 0.2 is not later than 0.3.
ROUNDING = 1e-14


def _equal(a: Any, b: Any) -> Any:
    return (a == b) | (np.abs(a - b) <= ROUNDING * np.minimum(np.abs(a), np.abs(b))) & (
        np.isfinite(a - b)
    )


def _slack(x: Any) -> Any:
    """Capped, so that a large whole number stays itself."""
    return np.minimum(np.abs(x) * ROUNDING, 0.25)


def _remainder(a: Any, b: Any) -> Any:
    """As decimals have it: 0.3 % 0.1 is 0, and not a hair under 0.1."""
    rest = np.mod(a, b)
    return np.where(np.minimum(np.abs(rest), np.abs(b - rest)) <= _slack(a), 0.0, rest)


# Each gives NaN where it has no value.
_MEANINGS: dict[Operator, Callable[..., Any]] = {
    Operator.ADD: np.add,
    Operator.SUBTRACT: np.subtract,
    Operator.MULTIPLY: np.multiply,
    Operator.DIVIDE: lambda a, b: np.where(b == 0, np.nan, a / b),
    Operator.REMAINDER: _remainder,
    Operator.POWER: lambda a, b: np.where((a == 0) & (b < 0), np.nan, np.power(a, b)),
    Operator.LESS: lambda a, b: (a < b) & ~_equal(a, b),
    Operator.AT_MOST: lambda a, b: (a < b) | _equal(a, b),
    Operator.MORE: lambda a, b: (a > b) & ~_equal(a, b),
    Operator.AT_LEAST: lambda a, b: (a > b) | _equal(a, b),
    Operator.EQUAL: _equal,
    Operator.UNEQUAL: lambda a, b: ~_equal(a, b),
    Operator.AND: np.logical_and,
    Operator.OR: np.logical_or,
    Operator.NOT: np.logical_not,
    Operator.IF: np.where,
    Operator.MIN: np.minimum,
    Operator.MAX: np.maximum,
    Operator.ABS: np.abs,
    Operator.FLOOR: lambda x: np.floor(x + _slack(x)),
    Operator.CEIL: lambda x: np.ceil(x - _slack(x)),
    Operator.EXP: np.exp,
    Operator.LOG: lambda x: np.where(x > 0, np.log(x), np.nan),
    Operator.SQRT: np.sqrt,
}


def apply_to_arrays(operator: Operator, *operands: Any) -> Floats:
    """Value by value. It gives NaN where there is no answer, and infinity on overflow."""
    with np.errstate(all="ignore"):
        arrays = (np.asarray(operand, dtype=np.float64) for operand in operands)
        return np.asarray(_MEANINGS[operator](*arrays), dtype=np.float64) + 0.0


def apply(operator: Operator, *operands: float) -> float:
    """The value for these numbers, any of which may come from `once`. It is never NaN."""
    numbers: Sequence[Any] = operands
    varying = [number.values for number in numbers if type(number) is PerReplication]
    values = apply_to_arrays(operator, *(getattr(each, "values", each) for each in numbers))
    if varying:
        if not np.isfinite(values).all():
            raise Divergence(varying[0])
        return checked(per_replication(values))
    if np.isnan(values):
        raise UndefinedValueError(why_undefined(operator, operands))
    if np.isinf(values) and np.isfinite(operands).all():
        raise InputError(
            f"numbers can be at most {limits.LARGEST_NUMBER:g}, but {_written(operator, operands)} "
            "is far more."
        )
    return checked(float(values))


def why_undefined(operator: Operator, operands: Sequence[float]) -> str:
    """The cause, for operands at which the operator gives NaN."""
    if operator in (Operator.DIVIDE, Operator.REMAINDER) and operands[1] == 0:
        return "it divides by zero."
    if operator is Operator.SQRT:
        return f"sqrt needs a number that is not negative, but got {plain(operands[0])}."
    if operator is Operator.LOG:
        return f"log needs a number above 0, but got {plain(operands[0])}."
    return f"{_written(operator, operands)} has no value."


def _written(operator: Operator, operands: Sequence[float]) -> str:
    if operator.value.isidentifier():
        return f"{operator.value}({', '.join(f'{each:g}' for each in operands)})"
    return f" {operator.value} ".join(f"({x:g})" if x < 0 else f"{x:g}" for x in operands)
