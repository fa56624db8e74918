"""The syntax of expressions: a small tree, parsed from text and never run as Python."""

from __future__ import annotations

import ast
import datetime
import json
import keyword
import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np

from sojourn import limits
from sojourn.errors import InputError, shorten
from sojourn.io.units import DURATION, NUMBER
from sojourn.model.clock import TIME_OF_DAY, is_time_of_day
from sojourn.model.distributions.user_defined import is_frozen_scipy, name_of
from sojourn.model.expressions.commas import require_clear_commas

OPERATORS: dict[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
GRAMMAR = "An expression holds numbers, units, parameter names, + - * / and functions such as exponential(mean=4)."


class Expression:
    """A number, distribution or timetable as it was written. Arithmetic on expressions builds larger ones."""

    __array_ufunc__ = None  # so that a NumPy number on the left defers to the methods below

    @property
    def children(self) -> tuple[Expression, ...]:
        return ()

    def rebuilt(self, change: Callable[[Expression], Expression]) -> Expression:
        """A copy with `change` applied to each child."""
        return self

    def walk(self) -> Iterator[Expression]:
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
    return repr(value).removesuffix(".0")


@dataclass(frozen=True, repr=False)
class Number(Expression):
    value: float

    def __str__(self) -> str:
        return number_text(self.value)


@dataclass(frozen=True, repr=False)
class Percentage(Expression):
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
    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True, repr=False)
class Text(Expression):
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
    operator: str
    left: Expression
    right: Expression

    @property
    def children(self) -> tuple[Expression, ...]:
        return self.left, self.right

    def rebuilt(self, change: Callable[[Expression], Expression]) -> Expression:
        return Operation(self.operator, change(self.left), change(self.right))

    def __str__(self) -> str:
        left, right = str(self.left), str(self.right)
        if (
            isinstance(self.left, Operation)
            and self.left.operator in "+-"
            and self.operator in "*/"
        ):
            left = f"({left})"
        if isinstance(self.right, Operation) and (
            self.right.operator in "+-" or self.operator in "*/"
        ):
            right = f"({right})"
        return f"{left} {self.operator} {right}"


@dataclass(frozen=True, repr=False)
class Call(Expression):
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
    """The expression for anything that may stand where a number, distribution or timetable does."""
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
        f"{shorten(repr(value))} is not a number, a distribution or a timetable. {GRAMMAR}"
    )


def holds_function(value: object) -> bool:
    """Whether a key's value is, or has inside it, a function of the user's."""
    if isinstance(value, Expression):
        return any(isinstance(node, PythonObject) and callable(node.value) for node in value.walk())
    return callable(value)


def _duration(value: datetime.timedelta | np.timedelta64) -> Expression:
    try:
        seconds = (
            float(value / np.timedelta64(1, "s"))
            if isinstance(value, np.timedelta64)
            else value.total_seconds()
        )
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


# Python's parser does the tokenising, and these stand-ins let a parameter be called `lambda` or `in` all the same.
_KEYWORD_MARK = "_ǂ"
_QUOTED = r""""(?:\\.|[^"\\])*+"?|'(?:\\.|[^'\\])*+'?"""  # unclosed too, or each later quote would start a new search
_TEMPLATE_PREFIX = r"""(?i:r?[ft]r?)(?=["'])"""  # marked to make it an error: a long f-string takes minutes to parse
_KEYWORDS = rf"\b(?:{'|'.join([*keyword.kwlist, _TEMPLATE_PREFIX])})\b"
# What Python has no syntax for is handed through it as a call of the mark alone.
_TYPED = rf"(?<![\w.:])(?:{TIME_OF_DAY}|{DURATION}|{NUMBER}\s*+%)(?![\w.:(])"
_PER = r"(?<=[\w)\]]\s)per(?=\s+[\w(])"
_NOT_PYTHON = re.compile(rf"{_QUOTED}|(?P<keyword>{_KEYWORDS})|(?P<typed>{_TYPED})|(?P<per>{_PER})")


def _as_python(found: re.Match[str]) -> str:
    if found["typed"]:
        return f'{_KEYWORD_MARK}("{" ".join(found[0].split())}")'
    return "/" if found["per"] else _KEYWORD_MARK + found[0] if found["keyword"] else found[0]


def _typed(text: str) -> Expression:
    if text.endswith("%"):
        return Percentage(text, float(Decimal(repr(float(text[:-1]))) / 100))
    return Text(text) if is_time_of_day(text) else Duration(text)


@lru_cache(maxsize=4096)
def parse(text: str) -> Expression:
    if len(text) > limits.EXPRESSION_CHARACTERS:
        raise InputError(
            f"an expression can have at most {limits.EXPRESSION_CHARACTERS:,} characters. Put long lists in a file."
        )
    shown = shorten(text.strip())
    require_clear_commas(re.sub(_QUOTED, '""', text))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            source = _NOT_PYTHON.sub(_as_python, text)
            tree = ast.parse(" ".join(source.splitlines()).strip(), mode="eval")
        return _convert(tree.body, shown, 0)
    except InputError:
        raise
    except (RecursionError, MemoryError):
        raise _too_deep() from None
    except (SyntaxError, ValueError) as error:
        if "too many nested" in str(error):
            raise _too_deep() from None
        raise InputError(f"'{shown}' can't be read. {_cure(text)}") from None


def _cure(text: str) -> str:
    if text.count("(") != text.count(")") or text.count("[") != text.count("]"):
        return "Its brackets don't match. Inside {} or [], YAML cuts an expression at its commas, so quote it there."
    if re.search(r"\d\s*+(?!if|else|for|and|or)[^\W\d_]++(?![\w(])", text):
        return "The units are ms, s, min, h, day and week, as in 1 h 30 min. To multiply by a parameter, write 2 * x."
    return GRAMMAR


def _too_deep() -> InputError:
    return InputError(f"an expression can be nested at most {limits.EXPRESSION_NESTING} deep.")


def _convert(node: ast.expr, shown: str, depth: int) -> Expression:
    if depth > limits.EXPRESSION_NESTING:
        raise _too_deep()
    match node:
        case ast.Constant(value=int() | float() as value):
            return Number(_to_float(value))
        case ast.Constant(value=str() as text):
            return Text(text)
        case ast.Name(id=name):
            return Name(name.removeprefix(_KEYWORD_MARK))
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
            inner = _convert(operand, shown, depth + 1)
            if isinstance(sign, ast.UAdd) and isinstance(inner, Percentage):
                raise InputError(
                    f"+{inner} doesn't say of what. To add a tenth to x, write x * 110%."
                )
            if isinstance(sign, ast.UAdd):
                return inner
            return (
                Number(-inner.value)
                if isinstance(inner, Number)
                else Operation("*", Number(-1.0), inner)
            )
        case ast.BinOp(op=operator, left=left, right=right) if type(operator) in OPERATORS:
            sides = _convert(left, shown, depth + 1), _convert(right, shown, depth + 1)
            if all(isinstance(side, Text) and is_time_of_day(side.text) for side in sides):
                raise InputError(
                    f"'{shown}' can't be read: it looks like a span. Give one time, or a length such as 8 h."
                )
            return Operation(OPERATORS[type(operator)], *sides)
        case ast.List(elts=items):
            return _items([_convert(item, shown, depth + 1) for item in items])
        case ast.Call(
            func=ast.Name(id=mark), args=[ast.Constant(value=str() as text)], keywords=[]
        ) if mark == _KEYWORD_MARK and re.fullmatch(_TYPED, text):
            return _typed(text)
        case ast.Call(func=ast.Name(id=function), args=arguments, keywords=keywords) if all(
            k.arg for k in keywords
        ):
            return Call(
                function.removeprefix(_KEYWORD_MARK),
                tuple(_convert(argument, shown, depth + 1) for argument in arguments),
                tuple(
                    (str(k.arg).removeprefix(_KEYWORD_MARK), _convert(k.value, shown, depth + 1))
                    for k in keywords
                ),
            )
        case ast.Tuple():
            raise InputError(
                f"'{shown}' has a stray comma. Write decimals with a point (1.5), and lists in [ ]."
            )
    raise InputError(f"'{shown}' is not allowed: a model runs no code. {GRAMMAR}")
