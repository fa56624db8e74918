"""Takes an expression apart into what a form has boxes for, and works out its numbers."""

from __future__ import annotations

from contextlib import suppress
from functools import reduce
from typing import Any, NamedTuple

from sojourn.errors import InputError, SojournError, plain
from sojourn.formats.yaml.editor import DataFolder, at
from sojourn.io.tables.options import ColumnRequest
from sojourn.io.units import SECONDS, milliseconds_in, unit_named
from sojourn.model.clock import is_time_of_day, weekday_named
from sojourn.model.declarations import entries
from sojourn.model.distributions.base import Distribution, Floats
from sojourn.model.expressions.context import TIME_UNITS, Context, standard_unit
from sojourn.model.expressions.dimensions import Dimensions, Measure, named_arguments
from sojourn.model.expressions.scope import Scope
from sojourn.model.expressions.syntax import parse
from sojourn.model.expressions.tree import (
    Call,
    Conditional,
    Duration,
    Expression,
    Name,
    Negation,
    Number,
    Operation,
    Reference,
)
from sojourn.model.expressions.values import Value
from sojourn.model.timetable import Timetable, area

COMPARISONS = {
    ">=": "is at least",
    ">": "is more than",
    "<=": "is at most",
    "<": "is less than",
    "==": "is",
    "!=": "is not",
}
PERIODS = {"second": 1, "minute": 60, "15 min": 900, "30 min": 1800, "hour": 3600}
PERIODS |= {"day": 86400, "week": 604800}

Factor = tuple[str, Expression]  # * or /, and what it is applied with


class _WithoutFiles(Context):
    def column(self, request: ColumnRequest) -> Floats:
        raise InputError("a form reads no data file.")


class Surroundings:
    """A model's parameters, unit and clock, from data that need not be valid.

    Data files are read only if their `folder` is given.
    """

    def __init__(self, data: Any, folder: DataFolder | None = None) -> None:
        self.parameters: dict[str, Expression] = {}
        for name, text in entries(at(data, ("parameters",))):
            with suppress(SojournError):
                self.parameters[name] = parse(str(text))
        self._declared = {*self.parameters, *dict(entries(at(data, ("variables",))))}
        unit, clock = str(at(data, ("time_unit",)) or ""), str(at(data, ("run", "clock")))
        self.unit = standard_unit(unit)
        self.clock = clock if is_time_of_day(clock) else None
        self.seconds = TIME_UNITS.get(self.unit, 0) / 1000  # in the unit, or 0 if it is a label
        self.first_day = weekday_named(str(at(data, ("run", "first_day")) or ""))
        path, root = folder or DataFolder()
        kind = Context if folder else _WithoutFiles
        self._context = kind(self.parameters, self.unit or None, path, self.clock, root=root)

    @property
    def has_converted(self) -> bool:
        """Whether a column that it has read had a unit in its header."""
        return bool(self._context.header_units)

    def value(self, node: Expression, measure: Measure | None = None) -> Value:
        """Refuses what can't be known before the run."""
        return Scope(self._context).evaluate(node, (), measure)

    def number(self, node: Expression, measure: Measure | None = None) -> float:
        """Refuses what is not one number, the same in every replication."""
        if isinstance(node, Number):
            return node.value
        scope = Scope(self._context)
        value = scope.evaluate(node, (), measure)
        if not isinstance(value, float) or scope.once_uses:
            raise InputError(f"{node} is not a fixed number.")
        return value

    def mean(self, node: Expression) -> float | None:
        """That of a number, a distribution or a timetable, where it is known and above 0."""
        with suppress(SojournError):
            value = self.value(node)
            if isinstance(value, Timetable):
                value = _mean_while_open(value)
            mean = value.moment(1) if isinstance(value, Distribution) else value
            return mean if isinstance(mean, float) and 0 < mean < float("inf") else None
        return None

    def is_rate(self, node: Expression) -> bool:
        """Whether a unit of time divides it."""
        with suppress(RecursionError):  # parameters that depend on themselves
            return Dimensions(self.parameters, self._declared).is_rate(node)
        return False

    def period(self, node: Expression) -> float | None:
        """The seconds in hour, 30 min or 7 * day."""
        match node:
            case Duration(text=text):
                return milliseconds_in(text) / 1000
            case Name(name=name) if name not in self._declared and (unit := unit_named(name)):
                return SECONDS[unit]
            case Operation(operator="*", left=Number(value=count), right=right):
                return count * (self.period(right) or 0) or None
        return None

    def split_period(self, terms: list[Factor]) -> tuple[list[Factor], str]:
        """A product without the time that divides it, and that time: the "per" of a rate."""
        for place, (operator, node) in enumerate(terms):
            if operator == "/" and (seconds := self.period(node)):
                return terms[:place] + terms[place + 1 :], period_text(seconds)
        return terms, ""


def _mean_while_open(table: Timetable) -> float:
    """Unless it repeats, a last row of 0 ends it, and any other lasts as the one before did."""
    if table.period or not table.starts[1:]:
        return table.long_run_mean
    before, last = table.starts[-2:]
    end = last + (last - before) * bool(table.values[-1])
    return area(table, 0, end) / end


def length_text(seconds: float) -> str:
    """In the largest unit of which it is a whole number."""
    for word, size in (("week", 604800), ("day", 86400), ("h", 3600), ("min", 60)):
        if seconds and not seconds % size:
            return f"{seconds / size:.0f} {word}{'s' * (size > 3600 and seconds > size)}"
    return f"{plain(seconds, 12)} s" if seconds else "0"


def period_text(seconds: float) -> str:
    """As it follows "per"."""
    return next((name for name, own in PERIODS.items() if own == seconds), length_text(seconds))


def factors(node: Expression) -> list[Factor]:
    """The terms of a product. Anything else is its own one term."""
    if isinstance(node, Operation) and node.operator in ("*", "/"):
        right = factors(node.right) if node.operator == "*" else [("/", node.right)]
        return factors(node.left) + right
    return [("*", node)]


def product(terms: list[Factor]) -> Expression:
    """The terms, put together again."""
    if not terms or terms[0][0] == "/":
        terms = [("*", Number(1.0)), *terms]
    return reduce(lambda left, term: Operation(term[0], left, term[1]), terms[1:], terms[0][1])


def replaced(node: Expression, old: Expression, new: Expression) -> Expression:
    """The expression with `new` in place of its part `old`."""
    return new if node is old else node.rebuilt(lambda child: replaced(child, old, new))


def arguments_of(node: Expression) -> tuple[str, dict[str, Expression]] | None:
    """A call's function and its arguments by name, or a bare word, which has none."""
    if isinstance(node, Name):
        return node.name, {}
    if not isinstance(node, Call):
        return None
    named = {name or "...": value for name, value in named_arguments(node)}
    return (node.function, named) if len(named) == len(node.children) else None


_CHANGES = {what: parse(f"job.{what} != previous.{what}") for what in ("class", "step")}


class Changeover(NamedTuple):
    """A set-up that is needed only where the class, or the step of a route, changes."""

    length: Expression
    of: str

    def tree(self) -> Expression:
        """As a rule."""
        return Conditional(self.length, _CHANGES[self.of], Number(0.0))


def changeover_in(node: Expression | None) -> Changeover | None:
    """None unless it is one."""
    ways = [Changeover(node.then, of) for of in _CHANGES] if isinstance(node, Conditional) else []
    return next((way for way in ways if way.tree() == node), None)


class Clause(NamedTuple):
    """One line of a condition. Without a comparison, `operator` is empty or "not"."""

    left: str
    operator: str = ""
    right: str = ""

    def tree(self) -> Expression:
        """It refuses a side that can't be read."""
        left = parse(self.left)
        if self.operator in COMPARISONS:
            return Operation(self.operator, left, parse(self.right))
        return Negation(left) if self.operator == "not" else left


def clauses_of(node: Expression) -> tuple[str, list[Clause]] | None:
    """The word that joins a condition's lines, and the lines. None if it takes more than lists."""
    if node == Name("false"):  # as a new rule has, until it is given a test
        return "and", []
    word = node.operator if isinstance(node, Operation) and node.operator == "or" else "and"
    parts = [node]
    while isinstance(first := parts[0], Operation) and first.operator == word:
        parts[:1] = first.children
    clauses = []
    for part in parts:
        match part:
            case Operation(left=Name() | Reference()) if part.operator in COMPARISONS:
                clauses.append(Clause(str(part.left), part.operator, str(part.right)))
            case Negation(operand=Name() | Reference()):
                clauses.append(Clause(str(part.operand), "not"))
            case Name() | Reference():
                clauses.append(Clause(str(part)))
            case _:
                return None
    return word, clauses
