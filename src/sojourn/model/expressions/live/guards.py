"""Checks a distribution's arguments: at load if they are known by then, and else during the run."""

from __future__ import annotations

from sojourn import limits
from sojourn.errors import InputError
from sojourn.model.expressions.live.building import applied
from sojourn.model.expressions.live.terms import Checked, Folded, Term


def guarded(
    term: Term,
    what: str,
    demand: str,
    low: float = 0.0,
    high: float = limits.LARGEST_NUMBER,
    is_whole: bool = False,
) -> Term:
    """The term, held to a range. The message reads "`what` is 3, but it `demand`"."""
    guard = Checked((term,), what, demand, low, float(high), is_whole)
    if not isinstance(term, Folded):
        return guard
    if not guard.accepts(term.value):
        raise InputError(guard.cause(term.value))
    return term


def not_negative(term: Term, what: str) -> Term:
    """For a scale, which may be 0: a job of size 0 takes no time."""
    return guarded(term, what, "can't be negative")


def positive(term: Term, what: str) -> Term:
    """For what is divided by."""
    return guarded(term, what, "must be above 0", low=1 / limits.LARGEST_NUMBER)


def probability(term: Term, what: str) -> Term:
    """From 0 to 1, with rounding above 1 forgiven."""
    return guarded(term, what, "must lie between 0 and 1", high=1 + 1e-12)


def gap(low: Term, high: Term, what: str) -> Term:
    """How far `high` is above `low`."""
    return not_negative(applied("-", high, low), what)
