"""What an expression can come to, and the arithmetic between such values."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from sojourn import limits
from sojourn.errors import InputError, plain
from sojourn.model.clock import TimeOfDay
from sojourn.model.distributions.base import Constant, Distribution, Floats
from sojourn.model.distributions.composite import Sum, affine
from sojourn.model.distributions.user_defined import JobFunction
from sojourn.model.expressions.live.terms import Term
from sojourn.model.timetable import Timetable

Value = float | Distribution | Timetable | JobFunction | Floats | list[Any] | str | TimeOfDay | Term


class UndefinedValueError(InputError):
    """Arithmetic that has no answer for these numbers, though it may for others: 1/0, sqrt(-1)."""


class MismatchError(InputError):
    """Arithmetic on values that only a run can join, such as the product of two draws."""


def checked(number: float) -> float:
    """The number, unless it is NaN or past the limit. It may be infinite."""
    if number != number:  # math.isnan would split a batch of `once` values
        raise InputError("NaN is not a number that a model can use. Give a value.")
    if limits.LARGEST_NUMBER < abs(number) < math.inf:
        raise InputError(
            f"numbers can be at most {limits.LARGEST_NUMBER:g}, but one is {number:g}."
        )
    return number


def finite(name: str, number: float) -> float:
    """As `checked`, but infinity is refused too. `name` is for the message."""
    if abs(checked(number)) == math.inf:
        raise InputError(f"{name} is infinite, but it must be a finite number.")
    return number


def describe(value: Value) -> str:
    """What kind of value it is, for a message."""
    if isinstance(value, float):
        return f"the number {plain(value)}"
    kinds = {
        Distribution: "a distribution",
        Timetable: "a timetable",
        str: "text",
        TimeOfDay: "a time of day",
        JobFunction: "a Python function",
        Term: "something that changes during the run",
    }
    return next((words for kind, words in kinds.items() if isinstance(value, kind)), "a list")


def numbers(name: str, value: Value) -> Floats:
    """The value as an array, if it is a list of finite numbers and not empty."""
    if isinstance(value, list) and all(isinstance(item, float) for item in value):
        value = np.array(value, dtype=np.float64)
    if not isinstance(value, np.ndarray):
        raise InputError(f"{name} must be a list of numbers, such as [1, 2].")
    if not value.size:
        raise InputError(f"{name} is empty. Give at least one number.")
    finite(f"one of {name}", float(np.abs(value).max()))
    return value


def as_argument(name: str, kind: str, value: Value) -> Any:
    """The value, checked against the annotation of the parameter that takes it."""
    if kind == "Floats":
        return numbers(name, value)
    if kind == "list[Time]":
        if not isinstance(value, list | np.ndarray):
            raise InputError(f"{name} must be a list, in [ ].")
        return [as_argument(f"each of {name}", "Time", item) for item in value]
    if isinstance(value, float):
        number = float(value) if isinstance(value, np.generic) else value
        return number if name == "high" and number == math.inf else finite(name, number)
    if kind == "Time" and isinstance(value, Distribution):
        return value
    cure = ""
    if isinstance(value, Distribution):
        cure = " To draw it for each replication, wrap it in once(...)."
    wanted = "a number or a distribution" if kind == "Time" else "a number"
    raise InputError(f"{name} must be {wanted}, but it is {describe(value)}.{cure}")


def operate(operator: str, left: Value, right: Value) -> Value:
    """Arithmetic on numbers, and as much of it as distributions and timetables allow."""
    left, right = (side.value if isinstance(side, Constant) else side for side in (left, right))
    if isinstance(right, float):
        if operator == "/" and right == 0:
            raise UndefinedValueError("it divides by zero.")
        if isinstance(left, float):
            if operator in "+-":
                return checked(left + right if operator == "+" else left - right)
            return checked(left * right if operator == "*" else left / right)
        finite("a number in it", right)
        factor = finite("a factor in it", 1 / right) if operator == "/" else right
        if isinstance(left, Distribution) and operator in "*/":
            return affine(left, factor, 0.0)
        if isinstance(left, Distribution):
            return affine(left, 1.0, right if operator == "+" else -right)
        if isinstance(left, Timetable) and operator in "*/":
            return left.times(factor)
    can_swap = operator in "+*" and isinstance(right, Distribution | Timetable)
    if can_swap and isinstance(left, float):
        return operate(operator, right, left)
    if isinstance(left, float | Distribution) and isinstance(right, Distribution):
        if operator == "-":
            return operate("+", left, affine(right, -1.0, 0.0))
        if operator == "+" and isinstance(left, Distribution):
            return Sum((*left.members, right) if isinstance(left, Sum) else (left, right))
    raise MismatchError(
        f"'{operator}' can't join {describe(left)} and {describe(right)}. "
        "Distributions can be added, shifted and scaled; timetables can be scaled."
    )
