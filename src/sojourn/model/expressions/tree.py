"""An expression as it was written: one tree, for models, requirements and objectives.

A tree is immutable and holds only what was written, so it can be kept, compared, sent to a worker
and printed again. Nothing in it is ever run as Python. `scope.py` gives it a value.
"""

from __future__ import annotations

import datetime
import json
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import singledispatch
from numbers import Real
from typing import Any

import numpy as np

from sojourn import limits
from sojourn.errors import InputError, shorten
from sojourn.model.distributions.user_defined import is_frozen_scipy, may_keep_state, name_of
from sojourn.model.expressions.tokens import (
    MODEL_FILE,
    PRECEDENCE,
    is_negated_by_not,
)


class Expression:
    """A number, distribution or timetable as it was written. Arithmetic builds larger ones."""

    __array_ufunc__ = None  # so that a NumPy number on the left defers to the methods below

    @property
    def precedence(self) -> float:
        """How tightly it holds together when printed."""
        return math.inf

    def text_within(self, precedence: float) -> str:
        """Its text, in brackets unless it binds tighter than this."""
        return str(self) if self.precedence > precedence else f"({self})"

    @property
    def children(self) -> tuple[Expression, ...]:
        """The expressions directly inside this one."""
        return ()

    def rebuilt(self, change: Callable[[Expression], Expression]) -> Expression:
        """A copy with `change` applied to each child."""
        return self

    def walk(self) -> Iterator[Expression]:
        """This expression and every one inside it."""
        yield self
        for child in self.children:
            yield from child.walk()

    def __repr__(self) -> str:
        return str(self)

    def __add__(self, other: object) -> Expression:
        return Operation("+", self, expression(other))

    def __radd__(self, other: object) -> Expression:
        return Operation("+", expression(other), self)

    def __sub__(self, other: object) -> Expression:
        return Operation("-", self, expression(other))

    def __rsub__(self, other: object) -> Expression:
        return Operation("-", expression(other), self)

    def __mul__(self, other: object) -> Expression:
        return Operation("*", self, expression(other))

    def __rmul__(self, other: object) -> Expression:
        return Operation("*", expression(other), self)

    def __truediv__(self, other: object) -> Expression:
        return Operation("/", self, expression(other))

    def __rtruediv__(self, other: object) -> Expression:
        return Operation("/", expression(other), self)

    def __pow__(self, other: object) -> Expression:
        return Operation("**", self, expression(other))

    def __rpow__(self, other: object) -> Expression:
        return Operation("**", expression(other), self)

    def __mod__(self, other: object) -> Expression:
        return Operation("%", self, expression(other))

    def __rmod__(self, other: object) -> Expression:
        return Operation("%", expression(other), self)

    def __abs__(self) -> Expression:
        return Call("abs", (self,), ())


def number_text(value: float) -> str:
    """The shortest text that reads back as this number."""
    return repr(value).removesuffix(".0")


@dataclass(frozen=True, repr=False)
class Number(Expression):
    """A plain number, with its sign."""

    value: float

    @property
    def precedence(self) -> float:
        return PRECEDENCE["**"] if math.copysign(1, self.value) < 0 else math.inf

    def __str__(self) -> str:
        return number_text(self.value)


@dataclass(frozen=True, repr=False)
class Percentage(Expression):
    """A share as it was typed, such as 20%, and as a fraction."""

    text: str
    value: float

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, repr=False)
class Duration(Expression):
    """A length of time with its units, such as 20s or 1 h 30 min."""

    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, repr=False)
class Numbers(Expression):
    """A list of plain numbers, kept flat because replayed data can be long."""

    values: tuple[float, ...]

    def __str__(self) -> str:
        return f"[{', '.join(map(number_text, self.values))}]"


@dataclass(frozen=True, repr=False)
class Name(Expression):
    """A parameter, a variable, a unit, `now` or `inf`. Which is settled when it is evaluated."""

    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, repr=False)
class Reference(Expression):
    """A member of something in the model, such as Desk[vip].wait, or with none a pool or a key."""

    subject: str
    member: str | None = None
    job_class: str | None = None  # in an address, the class is part of the subject
    is_quoted: bool = False  # written as node("...")

    @property
    def whole_subject(self) -> str:
        """The subject with its class, as a metric's address has it."""
        return self.subject if self.job_class is None else f"{self.subject}[{self.job_class}]"

    def __str__(self) -> str:
        text = f"node({Text(self.subject)})" if self.is_quoted else self.subject
        if self.job_class is not None:
            text += f"[{self.job_class if self.job_class.isidentifier() else Text(self.job_class)}]"
        return text if self.member is None else f"{text}.{self.member}"


@dataclass(frozen=True, repr=False)
class Text(Expression):
    """Something in quotes, such as a file's name, or a time of day."""

    text: str

    def __str__(self) -> str:
        return json.dumps(self.text, ensure_ascii=False).encode(errors="backslashreplace").decode()


@dataclass(frozen=True, repr=False)
class PythonObject(Expression):
    """A callable or a SciPy distribution. A model that holds one can't be saved."""

    value: Any

    def __str__(self) -> str:
        family = getattr(self.value, "dist", None)
        return f"<scipy.stats.{family.name}>" if family else f"<{name_of(self.value).strip('<>')}>"


@dataclass(frozen=True, repr=False)
class Items(Expression):
    """A list that holds more than plain numbers."""

    items: tuple[Expression, ...]

    @property
    def children(self) -> tuple[Expression, ...]:
        return self.items

    def rebuilt(self, change: Callable[[Expression], Expression]) -> Expression:
        return Items(tuple(map(change, self.items)))

    def __str__(self) -> str:
        return f"[{', '.join(map(str, self.items))}]"


@dataclass(frozen=True, repr=False)
class Operation(Expression):
    """Arithmetic or a comparison. The operator is a key of `PRECEDENCE`."""

    operator: str
    left: Expression
    right: Expression

    @property
    def children(self) -> tuple[Expression, ...]:
        return self.left, self.right

    def rebuilt(self, change: Callable[[Expression], Expression]) -> Expression:
        return Operation(self.operator, change(self.left), change(self.right))

    @property
    def precedence(self) -> float:
        return PRECEDENCE[self.operator]

    def __str__(self) -> str:
        own = self.precedence
        groups_left = own not in (PRECEDENCE["**"], PRECEDENCE["=="])
        left = self.left.text_within(own - groups_left)
        right = self.right.text_within(own - (self.operator == "**"))
        if self.operator == "%" and right.startswith("-"):  # or 7 % -3 would be 7% less 3
            right = f"({right})"
        return f"{left} {self.operator} {right}"


@dataclass(frozen=True, repr=False)
class Comparisons(Expression):
    """Comparisons in a row, such as 8 <= x < 17. Each operand is worked out once."""

    operators: tuple[str, ...]
    operands: tuple[Expression, ...]

    precedence = PRECEDENCE["=="]

    @property
    def children(self) -> tuple[Expression, ...]:
        return self.operands

    def rebuilt(self, change: Callable[[Expression], Expression]) -> Expression:
        return Comparisons(self.operators, tuple(map(change, self.operands)))

    def __str__(self) -> str:
        first, *rest = (operand.text_within(self.precedence) for operand in self.operands)
        return " ".join([first, *map(" ".join, zip(self.operators, rest, strict=True))])


@dataclass(frozen=True, repr=False)
class Negation(Expression):
    """`not`, and the condition after it."""

    operand: Expression

    precedence = PRECEDENCE["not"]

    @property
    def children(self) -> tuple[Expression, ...]:
        return (self.operand,)

    def rebuilt(self, change: Callable[[Expression], Expression]) -> Expression:
        return Negation(change(self.operand))

    def __str__(self) -> str:
        text = self.operand.text_within(self.precedence - 1)
        # Before a sign, a list or a word such as `in`, `not` would be read as a parameter's name.
        return f"not {text}" if is_negated_by_not(text) else f"not ({text})"


@dataclass(frozen=True, repr=False)
class Conditional(Expression):
    """`then if condition else otherwise`."""

    then: Expression
    condition: Expression
    otherwise: Expression

    precedence = PRECEDENCE["if"]

    @property
    def children(self) -> tuple[Expression, ...]:
        return self.then, self.condition, self.otherwise

    def rebuilt(self, change: Callable[[Expression], Expression]) -> Expression:
        return Conditional(*map(change, self.children))

    def __str__(self) -> str:
        then, condition = (part.text_within(self.precedence) for part in self.children[:2])
        return f"{then} if {condition} else {self.otherwise}"


@dataclass(frozen=True, repr=False)
class Call(Expression):
    """A function or a rule, with its unnamed and its named arguments."""

    function: str
    arguments: tuple[Expression, ...]
    keywords: tuple[tuple[str, Expression], ...]

    @property
    def children(self) -> tuple[Expression, ...]:
        return (*self.arguments, *(value for _, value in self.keywords))

    def rebuilt(self, change: Callable[[Expression], Expression]) -> Expression:
        keywords = tuple((name, change(value)) for name, value in self.keywords)
        return Call(self.function, tuple(map(change, self.arguments)), keywords)

    def __str__(self) -> str:
        parts = [*map(str, self.arguments), *(f"{name}={value}" for name, value in self.keywords)]
        return f"{self.function}({', '.join(parts)})"


@singledispatch
def expression(value: object) -> Expression:
    """The tree of anything that may stand where a number, distribution or timetable does.

    `syntax.py` adds the case of text, which it parses.
    """
    if isinstance(value, Expression):
        return value
    if isinstance(value, datetime.timedelta | np.timedelta64):
        return _duration(value)
    if isinstance(value, datetime.time) and value.tzinfo is None:
        return Text(value.isoformat().removesuffix(":00"))
    if isinstance(value, Real) and not isinstance(value, bool):
        return Number(to_float(value))
    if is_frozen_scipy(value) or callable(value):
        return PythonObject(value)
    if isinstance(value, list | tuple | range) or (
        hasattr(value, "__array__") and np.ndim(value) == 1
    ):
        return list_of([expression(item) for item in value])  # type: ignore[attr-defined]
    raise InputError(
        f"{shorten(repr(value))} is not a number, a distribution or a timetable. "
        + MODEL_FILE.summary
    )


def holds_function(value: object) -> bool:
    """Whether a key's value is, or has inside it, code of the user's."""
    if not isinstance(value, Expression):
        return may_keep_state(value)
    objects = (node.value for node in value.walk() if isinstance(node, PythonObject))
    return any(map(may_keep_state, objects))


def _duration(value: datetime.timedelta | np.timedelta64) -> Expression:
    try:
        if isinstance(value, np.timedelta64):
            seconds = float(value / np.timedelta64(1, "s"))
        else:
            seconds = value.total_seconds()
    except TypeError:  # months and years have no one length
        seconds = np.nan
    if not seconds >= 0:
        raise InputError(f"{shorten(repr(value))} is not a length of time. Give one of 0 or more.")
    # Spelled out, since a parameter may well be called s.
    return Duration(f"{number_text(seconds)} sec")


def to_float(value: Any) -> float:
    """Refuses a whole number that is too large to be one."""
    try:
        return float(value)
    except OverflowError:
        raise InputError(f"numbers can be at most {limits.LARGEST_NUMBER:g}.") from None


def list_of(items: list[Expression]) -> Expression:
    """A list, kept flat if it holds only plain numbers."""
    numbers = tuple(item.value for item in items if isinstance(item, Number))
    return Numbers(numbers) if len(numbers) == len(items) else Items(tuple(items))
