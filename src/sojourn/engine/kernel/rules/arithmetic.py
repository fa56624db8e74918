"""The operators of expressions. Each gives what `model/expressions/operators.py` defines."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from sojourn.engine.kernel.core.evaluators import Operand, is_equal
from sojourn.engine.kernel.core.primitives import (
    INFINITY,
    exp_of,
    floor_of,
    log_of,
    power_of,
    rarely,
    remainder_of,
    sqrt_of,
)
from sojourn.errors import InputError
from sojourn.model.expressions.operators import why_undefined


class Operated(Operand):
    """An operator, with up to three operands."""

    def __init__(self, operator: Any, first: Any, second: Any = None, third: Any = None) -> None:
        Operand.__init__(self)
        self.operator = operator
        self.first: Operand = first
        self.second: Operand = second
        self.third: Operand = third

    def defined(self, result: float, a: float, b: float, job: Any) -> float:
        """The result for these operands, unless it is NaN."""
        if rarely(result != result):
            raise self.undefined(a, b, job)
        return result

    def undefined(self, a: float, b: float, job: Any) -> InputError:
        """The error for operands at which the operator has no value."""
        cause = why_undefined(self.operator, [a] if self.second is None else [a, b])
        error: InputError = self.fault(f"{cause} Guard it, as in x / n if n > 0 else 0.", job)
        return error


class Plus(Operated):
    """a + b."""

    def value(self, job: Any, server: Any, here: Any, there: Any) -> float:
        a = self.first.read(job, server, here, there)
        b = self.second.read(job, server, here, there)
        return Operated.defined(self, a + b, a, b, job)


class Minus(Operated):
    """a - b."""

    def value(self, job: Any, server: Any, here: Any, there: Any) -> float:
        a = self.first.read(job, server, here, there)
        b = self.second.read(job, server, here, there)
        return Operated.defined(self, a - b, a, b, job)


class Multiplied(Operated):
    """a * b."""

    def value(self, job: Any, server: Any, here: Any, there: Any) -> float:
        a = self.first.read(job, server, here, there)
        b = self.second.read(job, server, here, there)
        return Operated.defined(self, a * b, a, b, job)


class Divided(Operated):
    """a / b."""

    def value(self, job: Any, server: Any, here: Any, there: Any) -> float:
        a = self.first.read(job, server, here, there)
        b = self.second.read(job, server, here, there)
        if b == 0:
            raise self.undefined(a, b, job)
        return Operated.defined(self, a / b, a, b, job)


def slack_at(number: float) -> float:
    """How far rounding may have moved it. A large whole number stays itself."""
    return min(abs(number) * 1e-14, 0.25)


class Modulo(Operated):
    """a % b, with the sign of b. As decimals have it, 0.3 % 0.1 is 0."""

    def value(self, job: Any, server: Any, here: Any, there: Any) -> float:
        a = self.first.read(job, server, here, there)
        b = self.second.read(job, server, here, there)
        rest = Operated.defined(self, remainder_of(a, b), a, b, job)
        if rest != 0 and (rest < 0) != (b < 0):
            rest += b
        return 0.0 if abs(rest) <= slack_at(a) or abs(b - rest) <= slack_at(a) else rest


class Raised(Operated):
    """a ** b."""

    def value(self, job: Any, server: Any, here: Any, there: Any) -> float:
        a = self.first.read(job, server, here, there)
        b = self.second.read(job, server, here, there)
        if a == 0 and b < 0:
            raise self.undefined(a, b, job)
        return Operated.defined(self, power_of(a, b), a, b, job)


class Ordering(Operated):
    """Any comparison, given what it answers when a is less than b, equal to it and more."""

    def __init__(self, operator: Any, first: Operand, second: Operand) -> None:
        Operated.__init__(self, operator, first, second)
        self.if_less = float(operator.value in ("<", "<=", "!="))
        self.if_equal = float(operator.value in ("<=", ">=", "=="))
        self.if_more = float(operator.value in (">", ">=", "!="))

    def value(self, job: Any, server: Any, here: Any, there: Any) -> float:
        a = self.first.read(job, server, here, there)
        b = self.second.read(job, server, here, there)
        if rarely(not abs(a - b) > 1e-14 * abs(a)) and is_equal(a, b):
            return self.if_equal
        # A branch here would be mispredicted.
        return self.if_more + (a < b) * (self.if_less - self.if_more)


class BothTrue(Operated):
    """a and b."""

    def value(self, job: Any, server: Any, here: Any, there: Any) -> float:
        if self.first.read(job, server, here, there) == 0:
            return 0.0
        return 0.0 if self.second.read(job, server, here, there) == 0 else 1.0


class EitherTrue(Operated):
    """a or b."""

    def value(self, job: Any, server: Any, here: Any, there: Any) -> float:
        if self.first.read(job, server, here, there) != 0:
            return 1.0
        return 0.0 if self.second.read(job, server, here, there) == 0 else 1.0


class Untrue(Operated):
    """1 for 0, and 0 for any other number."""

    def value(self, job: Any, server: Any, here: Any, there: Any) -> float:
        return 1.0 if self.first.read(job, server, here, there) == 0 else 0.0


class IfElse(Operated):
    """b if a else c."""

    def value(self, job: Any, server: Any, here: Any, there: Any) -> float:
        if self.first.read(job, server, here, there) != 0:
            return self.second.read(job, server, here, there)
        return self.third.read(job, server, here, there)


class Smaller(Operated):
    """min(a, b)."""

    def value(self, job: Any, server: Any, here: Any, there: Any) -> float:
        a = self.first.read(job, server, here, there)
        b = self.second.read(job, server, here, there)
        return min(a, b)


class Larger(Operated):
    """max(a, b)."""

    def value(self, job: Any, server: Any, here: Any, there: Any) -> float:
        a = self.first.read(job, server, here, there)
        b = self.second.read(job, server, here, there)
        return max(a, b)


class Magnitude(Operated):
    """abs(a)."""

    def value(self, job: Any, server: Any, here: Any, there: Any) -> float:
        return abs(self.first.read(job, server, here, there))


class RoundedDown(Operated):
    """floor(a). A number that misses a whole one by rounding is that one."""

    def value(self, job: Any, server: Any, here: Any, there: Any) -> float:
        a = self.first.read(job, server, here, there)
        return floor_of(a + slack_at(a))


class RoundedUp(Operated):
    """ceil(a). A number that passes a whole one by rounding is that one."""

    def value(self, job: Any, server: Any, here: Any, there: Any) -> float:
        a = self.first.read(job, server, here, there)
        return 0.0 - floor_of(slack_at(a) - a)


class PowerOfE(Operated):
    """exp(a)."""

    def value(self, job: Any, server: Any, here: Any, there: Any) -> float:
        return exp_of(self.first.read(job, server, here, there))


class Logarithm(Operated):
    """log(a), to the base e."""

    def value(self, job: Any, server: Any, here: Any, there: Any) -> float:
        a = self.first.read(job, server, here, there)
        if a <= 0:
            raise self.undefined(a, 0.0, job)
        return log_of(a)


class SquareRoot(Operated):
    """sqrt(a)."""

    def value(self, job: Any, server: Any, here: Any, there: Any) -> float:
        a = self.first.read(job, server, here, there)
        if a < 0:
            raise self.undefined(a, 0.0, job)
        return sqrt_of(a)


class Transformed(Operated):
    """A base variate, put through one of the compiled functions in `core/quantiles.py`."""

    def __init__(self, function: Callable[..., float], operator: Any, *operands: Operand) -> None:
        Operated.__init__(self, operator, *operands)
        self.function = function

    def value(self, job: Any, server: Any, here: Any, there: Any) -> float:
        a = self.first.read(job, server, here, there)
        b = self.second.read(job, server, here, there)
        if self.third is None:
            return Operated.defined(self, self.function(a, b), a, b, job)
        c = self.third.read(job, server, here, there)
        return Operated.defined(self, self.function(a, b, c), a, b, job)


class Guarded(Operand):
    """A distribution's argument, which stops the run if it is out of its range."""

    def __init__(self, operand: Operand, is_whole: bool, cause: Callable[[float], str]) -> None:
        Operand.__init__(self)
        self.operand = operand
        self.low = -INFINITY
        self.high = INFINITY
        self.is_whole = is_whole
        self.cause = cause

    def value(self, job: Any, server: Any, here: Any, there: Any) -> float:
        number = self.operand.value(job, server, here, there)
        if not self.low <= number <= self.high or (self.is_whole and number != floor_of(number)):
            raise self.fault(self.cause(number), job)
        return number
