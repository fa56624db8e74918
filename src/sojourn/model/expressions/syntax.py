"""The syntax of expressions: one tree and one parser, for models, requirements and objectives.

A tree is immutable and holds only what was written, so it can be kept, compared, sent to a worker
and printed again. Nothing in it is ever run as Python. `scope.py` gives it a value.
"""

from __future__ import annotations

import datetime
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np

from sojourn import limits
from sojourn.errors import InputError, shorten
from sojourn.model.clock import is_time_of_day
from sojourn.model.distributions.user_defined import is_frozen_scipy, may_keep_state, name_of
from sojourn.model.expressions.commas import require_clear_commas
from sojourn.model.expressions.tokens import (
    MODEL_FILE,
    PRECEDENCE,
    Dialect,
    ExpressionSyntaxError,
    Token,
    split_reference,
    syntax_error,
    tokens,
)


class Expression:
    """A number, distribution or timetable as it was written. Arithmetic builds larger ones."""

    __array_ufunc__ = None  # so that a NumPy number on the left defers to the methods below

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


def number_text(value: float) -> str:
    """The shortest text that reads back as this number."""
    return repr(value).removesuffix(".0")


@dataclass(frozen=True, repr=False)
class Number(Expression):
    """A plain number, with its sign."""

    value: float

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
    """A parameter, a unit or `inf`. Which one is settled when it is evaluated."""

    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, repr=False)
class Reference(Expression):
    """A member of something in the model, such as Desk[vip].wait, or with none a pool or a key."""

    subject: str
    member: str | None = None

    def __str__(self) -> str:
        return self.subject if self.member is None else f"{self.subject}.{self.member}"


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

    def __str__(self) -> str:
        left, right, own = str(self.left), str(self.right), PRECEDENCE[self.operator]
        if isinstance(self.left, Operation) and PRECEDENCE[self.left.operator] < own:
            left = f"({left})"
        if isinstance(self.right, Operation) and PRECEDENCE[self.right.operator] <= own:
            right = f"({right})"
        return f"{left} {self.operator} {right}"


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


def expression(value: object) -> Expression:
    """The tree of anything that may stand where a number, distribution or timetable does."""
    if isinstance(value, Expression):
        return value
    if isinstance(value, str):
        return parse(value)
    if isinstance(value, datetime.timedelta | np.timedelta64):
        return _duration(value)
    if isinstance(value, datetime.time) and value.tzinfo is None:
        return Text(value.isoformat().removesuffix(":00"))
    if isinstance(value, Real) and not isinstance(value, bool):
        return Number(_to_float(value))
    if is_frozen_scipy(value) or callable(value):
        return PythonObject(value)
    if isinstance(value, list | tuple | range) or (
        hasattr(value, "__array__") and np.ndim(value) == 1
    ):
        return _items([expression(item) for item in value])  # type: ignore[attr-defined]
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


def _to_float(value: Any) -> float:
    try:
        return float(value)
    except OverflowError:
        raise InputError(f"numbers can be at most {limits.LARGEST_NUMBER:g}.") from None


def _items(items: list[Expression]) -> Expression:
    numbers = tuple(item.value for item in items if isinstance(item, Number))
    return Numbers(numbers) if len(numbers) == len(items) else Items(tuple(items))


@lru_cache(maxsize=4096)
def parse(text: str, dialect: Dialect = MODEL_FILE) -> Expression:
    """The tree of this text. No name in it is looked up yet."""
    if len(text) > limits.EXPRESSION_CHARACTERS:
        raise InputError(
            f"an expression can have at most {limits.EXPRESSION_CHARACTERS:,} characters. "
            "Put long lists in a file."
        )
    # A quote that is never closed counts too, or each later one would start a new search.
    require_clear_commas(re.sub(r"""(["'])(?:\\.|(?!\1)[^\\])*+\1?""", '""', text))
    tree = _Parser(text.strip(), dialect).whole()
    level = [tree]
    for _ in range(limits.EXPRESSION_NESTING + 1):
        if not (level := [child for node in level for child in node.children]):
            return tree
    raise _too_deep()


def _too_deep() -> InputError:
    return InputError(f"an expression can be nested at most {limits.EXPRESSION_NESTING} deep.")


class _Parser:
    """Reads by precedence climbing. `depth` only guards the stack: `parse` measures the tree."""

    def __init__(self, text: str, dialect: Dialect) -> None:
        self.text, self.dialect, self.tokens = text, dialect, tokens(text, dialect)
        self.next = next(self.tokens)

    def whole(self) -> Expression:
        tree = self.operations(0)
        if self.next.kind != "end":
            raise self.refusal(self.next)
        return tree

    def take(self) -> Token:
        token, self.next = self.next, next(self.tokens, self.next)
        return token

    def skips(self, symbol: str) -> bool:
        return self.next.symbol == symbol and bool(self.take())

    def refusal(self, token: Token) -> InputError:
        return syntax_error(self.text, token, self.dialect)

    def operations(self, depth: int, above: int = 0) -> Expression:
        """An operand, and what follows it for as long as the operators bind tighter than this."""
        left = self.operand(depth)
        for _ in range(limits.EXPRESSION_NESTING + 1):
            operator = self.next.symbol
            if operator not in self.dialect.operators or PRECEDENCE[operator] <= above:
                return left
            self.take()
            right = self.operations(depth + 1, PRECEDENCE[operator])
            if all(isinstance(side, Text) and is_time_of_day(side.text) for side in (left, right)):
                raise ExpressionSyntaxError(
                    f"'{shorten(self.text)}' can't be read: it looks like a span. "
                    "Give one time, or a length such as 8 h."
                )
            left = Operation(operator, left, right)
        raise _too_deep()

    def operand(self, depth: int) -> Expression:
        if depth > 2 * limits.EXPRESSION_NESTING:  # an operator and its brackets are one level
            raise _too_deep()
        token = self.take()
        if token.symbol in ("+", "-"):
            return _signed(token.text, self.operand(depth + 1))
        if token.symbol == "(":
            inner = self.operations(depth + 1)
            if not self.skips(")"):
                raise self.refusal(self.next)
            return inner
        if token.symbol == "[":
            return _items(self.members(depth + 1, "]")[0])
        if token.kind == "name" and self.skips("("):
            arguments, keywords = self.members(depth + 1, ")")
            return Call(token.name, tuple(arguments), tuple(keywords))
        try:
            return _leaf(token)
        except (SyntaxError, ValueError) as error:
            raise error if isinstance(error, InputError) else self.refusal(token) from None

    def members(
        self, depth: int, end: str
    ) -> tuple[list[Expression], list[tuple[str, Expression]]]:
        """What stands between commas, up to a closing bracket. Those with names come last."""
        unnamed: list[Expression] = []
        named: list[tuple[str, Expression]] = []
        while not self.skips(end):
            if self.next.kind == "keyword" and end == ")":
                named.append((self.take().name, self.operations(depth)))
            elif named:
                raise self.refusal(self.next)
            else:
                unnamed.append(self.operations(depth))
            if not self.skips(",") and self.next.symbol != end:
                raise self.refusal(self.next)
        return unnamed, named


def _signed(sign: str, inner: Expression) -> Expression:
    if sign == "+" and isinstance(inner, Percentage):
        raise InputError(f"+{inner} doesn't say of what. To add a tenth to x, write x * 110%.")
    if sign == "+":
        return inner
    return (
        Number(-inner.value) if isinstance(inner, Number) else Operation("*", Number(-1.0), inner)
    )


def _leaf(token: Token) -> Expression:
    """The expression that is this one token."""
    text, tidy = token.text, " ".join(token.text.split())
    match token.kind:
        case "number":
            return Number(_to_float(token.number()))
        case "numbers":
            return Numbers(tuple(map(float, text[1:-1].split(","))))
        case "percentage":
            return Percentage(tidy, float(Decimal(repr(float(text[:-1]))) / 100))
        case "duration":
            return Duration(tidy)
        case "time":
            return Text(tidy)
        case "text":
            return Text(token.unquoted())
        case "name":
            return Name(token.name)
        case "reference":
            return Reference(*split_reference(text))
        case "path":
            return Reference(text)
    raise ValueError(text)
