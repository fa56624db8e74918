"""Works out a model's `once` values for a whole batch of replications in one pass.

A `PerReplication` stands in for a float that differs between replications, so the code that reads
and checks a model needs no second version for batches. It does arithmetic for all of them, and
answers a comparison if they all agree. Anything else raises `Divergence`, and the batch is split.
So code that knows nothing of batches can make one slower, but never wrong.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from typing import Any, NoReturn, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")


class Divergence(Exception):
    """The replications must part ways. Those with equal `labels` can go on together."""

    def __init__(self, labels: NDArray[Any]) -> None:
        super().__init__("the replications of a batch differ")
        self.labels = labels


def _operand(number: Any) -> Any:
    if type(number) is PerReplication:
        return number.values
    if not isinstance(number, int | float):
        raise TypeError(f"a number can't be combined with {type(number).__name__}")
    return number


def _arithmetic(operation: Callable[[Any, Any], Any], is_reflected: bool = False) -> Any:
    def method(self: PerReplication, other: Any) -> float:
        if not isinstance(other, int | float):
            raise Divergence(self.values)
        sides = (_operand(other), self.values) if is_reflected else (self.values, _operand(other))
        with np.errstate(all="ignore"):
            values = operation(*sides)
        if not np.isfinite(values).all():  # Python and NumPy differ over which of these are errors
            raise Divergence(self.values)
        return per_replication(values)

    return method


def _comparison(operation: Callable[[Any, Any], Any]) -> Any:
    def method(self: PerReplication, other: Any) -> Any:
        if not isinstance(other, int | float):
            return NotImplemented
        answers = operation(self.values, _operand(other))
        if answers.any() != answers.all():
            raise Divergence(answers)
        return bool(answers[0])

    return method


class PerReplication:
    """One finite number for each replication of a batch, not all of them the same."""

    __slots__ = ("values",)

    def __init__(self, values: NDArray[np.float64]) -> None:
        self.values = values

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """It passes `isinstance(x, float)`. A real subclass would let `math` read one value."""
        return float

    def _diverge(self, *_: Any, **__: Any) -> NoReturn:
        raise Divergence(self.values)

    __add__, __radd__ = _arithmetic(operator.add), _arithmetic(operator.add, True)
    __sub__, __rsub__ = _arithmetic(operator.sub), _arithmetic(operator.sub, True)
    __mul__, __rmul__ = _arithmetic(operator.mul), _arithmetic(operator.mul, True)
    __truediv__, __rtruediv__ = _arithmetic(operator.truediv), _arithmetic(operator.truediv, True)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __eq__, __ne__ = _comparison(operator.eq), _comparison(operator.ne)
    __float__ = __int__ = __round__ = __floor__ = __ceil__ = __trunc__ = __hash__ = _diverge
    __pow__ = __rpow__ = __mod__ = __rmod__ = __floordiv__ = __rfloordiv__ = _diverge
    __format__ = __str__ = __array__ = __array_ufunc__ = __reduce_ex__ = _diverge

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __neg__(self) -> float:
        return per_replication(-self.values)

    def __abs__(self) -> float:
        return per_replication(np.abs(self.values))


def per_replication(values: NDArray[np.float64]) -> float:
    """These values as one number: a plain float if they are all the same."""
    if (values == values[0]).all():
        return float(values[0])
    if not np.isfinite(values).all():
        raise Divergence(values)
    return PerReplication(values)  # type: ignore[return-value]


def mapped(function: Callable[[float], float], number: float) -> float:
    """`function(number)`, for a function such as `math.log` that would split a batch."""
    values = _operand(number)
    if values is number:
        return function(number)
    return per_replication(np.array([function(value) for value in values.tolist()]))


def substituted(holder: T, choose: Callable[[NDArray[np.float64]], Any]) -> T:
    """`holder` with `choose(values)` for each `PerReplication` in its dataclasses and tuples.

    It is the same object if it holds none.
    """
    held: Any = holder
    if type(held) is PerReplication:
        held = choose(held.values)
    elif type(held) is tuple:
        items = tuple(substituted(item, choose) for item in held)
        if any(map(operator.is_not, items, held)):
            held = items
    elif is_dataclass(held) and not isinstance(held, type):
        own = {field.name: getattr(held, field.name) for field in fields(held)}
        changed = {name: substituted(value, choose) for name, value in own.items()}
        if any(changed[name] is not own[name] for name in own):
            held = replace(held, **changed)
    result: T = held
    return result


def varies(holder: object) -> bool:
    """Whether any number in it differs between the replications."""
    return substituted(holder, lambda values: None) is not holder


def in_replication(holder: T, position: int) -> T:
    """`holder` as the replication at this position in the batch has it."""
    return substituted(holder, lambda values: float(values[position]))
