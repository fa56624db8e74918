"""The checked tree of a live expression: parameters, units and constants are already worked out.

Every term is a frozen dataclass of tuples, so `per_replication.substituted` reaches each number
that a `once` made. For the same reason, don't hash a term that holds numbers.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, Flag, auto
from functools import cached_property
from typing import ClassVar, TypeVar

from sojourn import limits
from sojourn.errors import InputError, plain
from sojourn.model.distributions.base import Distribution

T = TypeVar("T", bound="Term")


class Reads(Flag):
    """The kinds of thing that an expression can read. A key allows some of them."""

    NOTHING = 0
    CLOCK = auto()  # now
    TIMETABLE = auto()
    DRAW = auto()  # a distribution
    VARIABLE = auto()
    NODE = auto()  # a node or a pool, by its name
    HERE = auto()
    THERE = auto()
    BUSY_TIME = auto()  # with one of the three above. It grows between events, as the clock does
    ATTRIBUTE = auto()  # job.NAME
    JOB = auto()  # job.class, job.number and job.step
    AGE = auto()  # job.age
    WAITED = auto()  # job.waited
    VISITS = auto()  # job.visits
    SERVED = auto()  # job.served
    SERVER = auto()  # server.NAME
    IDLE_FOR = auto()  # server.idle_for
    PREVIOUS = auto()
    METRIC = auto()  # a metric or a measure of a finished replication

    # What changes only at an event, so that what reads it can be woken.
    STATE = TIMETABLE | VARIABLE | NODE
    # What can be read at any moment, with no job in hand.
    MOMENT = STATE | CLOCK | BUSY_TIME | DRAW
    # What a job carries everywhere.
    OWN = ATTRIBUTE | JOB | AGE
    # What it has at a node.
    VISIT = OWN | WAITED | VISITS


class Term:
    """A number that is worked out during a run. True is 1 and false is 0."""

    operands: tuple[Term, ...] = ()
    own_reads: ClassVar[Reads] = Reads.NOTHING

    @cached_property
    def reads(self) -> Reads:
        """The kinds of thing that it reads, at any depth."""
        reads = self.own_reads
        for operand in self.operands:
            reads |= operand.reads
        return reads

    @cached_property
    def size(self) -> int:
        """How many terms it has, itself included, counting one that is shared at each use."""
        return 1 + sum(operand.size for operand in self.operands)

    @cached_property
    def depth(self) -> int:
        """1 for a leaf."""
        return 1 + max((operand.depth for operand in self.operands), default=0)

    def walk(self) -> Iterator[Term]:
        """This term and every one inside it."""
        waiting = [self]
        while waiting:
            term = waiting.pop()
            yield term
            waiting += reversed(term.operands)

    def leaves(self, kind: type[T]) -> list[T]:
        """The terms of one class inside it, such as each `NodeField`. Some may be repeated."""
        return [term for term in self.walk() if isinstance(term, kind)]

    def with_leaves(self, change: Callable[[Term], Term]) -> Term:
        """A copy with `change` applied to each leaf, from left to right."""
        if not isinstance(self, Applied | Checked):
            return change(self)
        return replace(self, operands=tuple(each.with_leaves(change) for each in self.operands))

    @property
    def draws(self) -> tuple[Draw, ...]:
        """The base variates that one evaluation needs, in the order of their slots."""
        by_slot = {draw.slot: draw for draw in self.leaves(Draw)}
        return tuple(by_slot[slot] for slot in sorted(by_slot))

    @property
    def is_condition(self) -> bool:
        """Whether it can only be true or false, so that its mean is a share."""
        return False


@dataclass(frozen=True)
class Folded(Term):
    """A number that is known before the run, though it may be infinite or come from `once`."""

    value: float


@dataclass(frozen=True)
class Draw(Term):
    """A base variate: one value of a distribution whose arguments are all known before the run.

    An expression's slots count from 0. Two draws with one slot are the same value.
    """

    distribution: Distribution
    slot: int

    own_reads = Reads.DRAW


class Operator(Enum):
    """What an `Applied` does. `operators.py` defines each exactly."""

    ADD = "+"
    SUBTRACT = "-"
    MULTIPLY = "*"
    DIVIDE = "/"
    REMAINDER = "%"
    POWER = "**"
    LESS = "<"
    AT_MOST = "<="
    MORE = ">"
    AT_LEAST = ">="
    EQUAL = "=="
    UNEQUAL = "!="
    AND = "and"  # the second operand is worked out only if the first is true
    OR = "or"  # and here only if it is false
    NOT = "not"
    IF = "if"  # (condition, if true, if false). Only the one that is taken is worked out
    MIN = "min"  # of two
    MAX = "max"
    ABS = "abs"
    FLOOR = "floor"
    CEIL = "ceil"
    EXP = "exp"
    LOG = "log"
    SQRT = "sqrt"
    # The transforms of base variates that no arithmetic gives. The chance comes first.
    NORMAL_BETWEEN = "normal_between"  # (chance, low, high), of the standard normal
    GAMMA_QUANTILE = "gamma_quantile"  # (chance, shape), with a scale of 1
    BETA_QUANTILE = "beta_quantile"  # (chance, a, b)
    BINOMIAL_QUANTILE = "binomial_quantile"  # (chance, n, p)
    POISSON_QUANTILE = "poisson_quantile"  # (chance, mean)


CONDITIONS = frozenset(map(Operator, ["<", "<=", ">", ">=", "==", "!=", "and", "or", "not"]))


@dataclass(frozen=True)
class Applied(Term):
    """An operator or a function, with its operands."""

    operator: Operator
    operands: tuple[Term, ...] = ()

    def __post_init__(self) -> None:
        _require_size(self)

    @property
    def is_condition(self) -> bool:
        if self.operator is Operator.IF:
            return all(branch.is_condition for branch in self.operands[1:])
        return self.operator in CONDITIONS


@dataclass(frozen=True)
class Checked(Term):
    """Its one operand, which stops the run unless `low <= value <= high`, and whole if it must be.

    It guards a live argument of a distribution.
    """

    operands: tuple[Term, ...] = ()
    what: str = ""  # such as "the mean of exponential"
    demand: str = ""  # such as "can't be negative"
    low: float = 0.0
    high: float = limits.LARGEST_NUMBER
    is_whole: bool = False

    def __post_init__(self) -> None:
        _require_size(self)

    def accepts(self, value: float) -> bool:
        """NaN is never accepted."""
        return self.low <= value <= self.high and not (self.is_whole and value != math.floor(value))

    def cause(self, value: float) -> str:
        """Why this value stops the run."""
        if not abs(value) <= limits.LARGEST_NUMBER:
            return f"{self.what} is {value:g}, but it must be a finite number."
        return f"{self.what} is {plain(value, 12)}, but it {self.demand}."


def _require_size(term: Term) -> None:
    """Parameters can build a term that is larger, or deeper, than any one expression."""
    if term.size > limits.LIVE_TERMS:
        raise InputError(
            f"an expression that is worked out during the run can have at most "
            f"{limits.LIVE_TERMS:,} parts, counted with its parameters written out."
        )
    if term.depth > limits.EXPRESSION_NESTING:
        raise InputError(
            f"expressions and parameters can be nested at most {limits.EXPRESSION_NESTING} deep."
        )
