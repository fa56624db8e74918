"""Makes terms from the values of expressions, folding what is known before the run."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count

from sojourn import limits
from sojourn.errors import InputError
from sojourn.model.distributions.base import Constant, Distribution
from sojourn.model.expressions.live.readings import JobField, Scheduled
from sojourn.model.expressions.live.terms import Applied, Draw, Folded, Operator, Term
from sojourn.model.expressions.operators import apply
from sojourn.model.expressions.values import UndefinedValueError, Value, describe
from sojourn.model.timetable import Timetable

# While a term is built, its slots only have to differ. `numbered` then counts them from 0.
_SLOTS = count()


class TermCount:
    """Bounds the work of reading a model, in which a short name can stand for a large term."""

    def __init__(self) -> None:
        self._size = 0

    def add(self, term: Term) -> Term:
        """The term, unless it takes the model past the limit."""
        self._size += term.size
        if self._size > limits.LIVE_TERMS_IN_ALL:
            raise InputError(
                f"a model's expressions can have at most {limits.LIVE_TERMS_IN_ALL:,} parts in all "
                "that are worked out during the run, counted for each use of a parameter."
            )
        return term


def is_class(value: Value) -> bool:
    """Whether it is job.class or previous.class, which can only be compared."""
    return isinstance(value, JobField) and value.field == "class"


def lifted(value: Value) -> Term:
    """The value as a part of a larger term. A distribution is drawn apart from every other."""
    if is_class(value):
        raise InputError(
            f"{value} is a name, not a number. Compare it with ==, != or in, as in "
            f'{value} == "vip".'
        )
    match value:
        case Term():
            return value
        case Constant():
            return Folded(value.value)
        case Distribution():
            return Draw(value, next(_SLOTS))
        case Timetable():
            return Scheduled(value)
    if isinstance(value, float):
        return Folded(value)
    raise InputError(f"a number is needed here, but it is {describe(value)}.")


def as_term(value: Value) -> Term:
    """A key's whole value as a term, whether or not anything in it is live."""
    return numbered(lifted(value))


def numbered(term: Term) -> Term:
    """With its slots counted from 0, in the order in which they are written."""
    return _reslotted(term, count().__next__)


def drawn_afresh(term: Term) -> Term:
    """With draws of its own, as each use of a parameter has."""
    return _reslotted(term, _SLOTS.__next__)


def _reslotted(term: Term, next_slot: Callable[[], int]) -> Term:
    slots: dict[int, int] = defaultdict(next_slot)
    return term.with_leaves(
        lambda leaf: replace(leaf, slot=slots[leaf.slot]) if isinstance(leaf, Draw) else leaf
    )


def applied(symbol: str, *values: Value) -> Term:
    """An operator, by its symbol or name, on these values."""
    operator, operands = Operator(symbol), tuple(map(lifted, values))
    numbers = [operand.value for operand in operands if isinstance(operand, Folded)]
    if len(numbers) == len(operands):
        return Folded(apply(operator, *numbers))
    if symbol in ("/", "%") and isinstance(operands[1], Folded) and operands[1].value == 0:
        raise UndefinedValueError("it divides by zero.")
    return Applied(operator, operands)


def joined(symbol: str, values: Sequence[Value]) -> Term:
    """An operator of two on any number of values, in a tree that is as shallow as can be."""
    if len(values) == 1:
        return lifted(values[0])
    half = len(values) // 2
    return applied(symbol, joined(symbol, values[:half]), joined(symbol, values[half:]))


def settled(term: Term) -> float | Term:
    """A plain number, if that is all that it is."""
    return term.value if isinstance(term, Folded) else term
