"""Truncates a live distribution by inversion, since redrawing would take no fixed number of draws.

That covers the normal, which a time keeps from being negative, the lognormal and the exponential.
"""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import replace
from statistics import NormalDist

from sojourn.errors import InputError
from sojourn.model.distributions.composite import MOST_NEGATIVE_SHARE
from sojourn.model.distributions.families import UNIT_UNIFORM, Exponential, Lognormal, Normal
from sojourn.model.distributions.once import without_negatives
from sojourn.model.expressions.live.building import applied, lifted
from sojourn.model.expressions.live.guards import guarded, not_negative
from sojourn.model.expressions.live.terms import Applied, Draw, Folded, Operator, Term

# Known by identity, so that a term that the user wrote in the same shape is not taken for one.
_NORMAL, _EXPONENTIAL = Normal(0.0, 1.0), Exponential(1.0)
_TINY = 1e-300  # in place of a 0 that would be divided by
_FEWEST_SDS = NormalDist().inv_cdf(1 - MOST_NEGATIVE_SHARE)
# Through these, a negative draw could make a time negative.
_PLAIN = frozenset(map(Operator, ["+", "-", "*", "/", "if", "min", "ceil", "floor"]))


def standard_exponential() -> Term:
    """A new base variate with a mean of 1."""
    return lifted(_EXPONENTIAL)


def normal(mean: Term, sd: Term) -> Term:
    """The whole bell curve, in the shape that `between` and `as_duration` know."""
    return applied("+", mean, applied("*", sd, _NORMAL))


def _mean_and_sd(term: Term) -> tuple[Term, Term] | None:
    match term:
        case Applied(Operator.ADD, (mean, Applied(Operator.MULTIPLY, (sd, Draw(base))))):
            return (mean, sd) if base is _NORMAL else None
    return None


def between(term: Term, low: Term, high: Term) -> Term:
    """A draw from the same distribution, given that it falls in the range."""
    match term:
        case Draw(Normal(centre, sd)):
            return _normal_between(Folded(centre), Folded(sd), low, high)
        case Draw(Lognormal(logarithm)):
            return between(applied("exp", logarithm), low, high)
        case Draw(Exponential(scale)):
            return _exponential_between(Folded(scale), low, high)
        case Applied(Operator.MULTIPLY, (mean, Draw(base))) if base is _EXPONENTIAL:
            return _exponential_between(mean, low, high)
        case Applied(Operator.EXP, (inner,)):
            high = not_negative(applied("min", high, 1e18), "high, in truncate,")
            bounds = (applied("log", applied("max", bound, _TINY)) for bound in (low, high))
            return applied("exp", between(inner, *bounds))
    if shape := _mean_and_sd(term):
        return _normal_between(*shape, low, high)
    raise InputError(
        "with arguments that change during the run, truncate takes only normal, lognormal or "
        "exponential. Use clamp, or truncate first and scale after, as in job.size * truncate(...)."
    )


def _normal_between(mean: Term, sd: Term, low: Term, high: Term) -> Term:
    spread = applied("max", sd, 1e-18)
    bounds = [Applied(Operator.DIVIDE, (applied("-", each, mean), spread)) for each in (low, high)]
    standard = applied("normal_between", UNIT_UNIFORM, *bounds)
    value = applied("+", mean, applied("*", sd, standard))
    return applied("min", applied("max", value, low), high)


def _exponential_between(mean: Term, low: Term, high: Term) -> Term:
    low = applied("max", low, 0.0)
    width = not_negative(applied("min", applied("-", high, low), 1e18), "high, in truncate,")
    steps = Applied(Operator.DIVIDE, (width, applied("max", mean, 1e-18)))
    inside = applied("-", 1.0, applied("exp", applied("*", -1.0, steps)))
    beyond = applied("-", 1.0, applied("*", UNIT_UNIFORM, inside))
    return applied("-", low, applied("*", mean, applied("log", beyond)))


def as_duration(term: Term) -> Term:
    """With the rule for a time: a normal's rare negative values are left out, and many refused.

    A normal inside `max`, `clamp`, `abs`, `exp` or a condition keeps them.
    """
    uses = Counter(draw.slot for draw in term.leaves(Draw))

    def ruled(part: Term) -> Term:
        # A draw that is read twice is an argument of another distribution, and not the time.
        if shape := _mean_and_sd(part):
            return _rarely_negative(*shape) if uses[part.leaves(Draw)[-1].slot] == 1 else part
        if isinstance(part, Draw) and uses[part.slot] == 1:
            is_bell = any(isinstance(each, Normal) for each in part.distribution.walk())
            return Draw(without_negatives(part.distribution), part.slot) if is_bell else part
        if isinstance(part, Applied) and part.operator in _PLAIN:
            kept = part.operator is Operator.IF
            operands = *part.operands[:kept], *map(ruled, part.operands[kept:])
            return replace(part, operands=operands)
        return part

    return ruled(term)


def _rarely_negative(mean: Term, sd: Term) -> Term:
    # The small numbers let a mean of 0 pass when the sd is 0 too.
    ratio = Applied(Operator.DIVIDE, (applied("+", mean, 3e-18), applied("max", sd, 1e-18)))
    sds = guarded(
        applied("min", ratio, 40.0),
        "the mean of normal, counted in sds,",
        f"must be at least {_FEWEST_SDS:.3g}, or over 1% of the times would be negative. Wrap "
        "it in truncate(...) or clamp(...), or use lognormal(mean, sd)",
        low=_FEWEST_SDS,
    )
    standard = applied("normal_between", UNIT_UNIFORM, applied("*", -1.0, sds), math.inf)
    return applied("max", applied("+", mean, applied("*", sd, standard)), 0.0)
