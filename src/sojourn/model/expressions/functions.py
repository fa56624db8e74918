"""The functions of lists and of other distributions. The standard families are in families.py."""

from __future__ import annotations

import math
from itertools import pairwise
from typing import Any

import numpy as np

from sojourn import limits
from sojourn.errors import InputError, plain
from sojourn.model.distributions import beta, composite, counts  # noqa: F401 - they add functions
from sojourn.model.distributions.base import (
    Constant,
    Discrete,
    Distribution,
    Empirical,
    Floats,
    Sequence,
)
from sojourn.model.distributions.families import exponential, require_order, require_positive
from sojourn.model.expressions.live.terms import Operator
from sojourn.model.expressions.operators import apply
from sojourn.model.expressions.signatures import (
    FUNCTIONS as FUNCTIONS,  # complete once this module has been imported
)
from sojourn.model.expressions.signatures import function
from sojourn.model.timetable import Timetable

Time = Distribution | float
SUM_TOLERANCE = 1e-6


def shares(probabilities: Any, what: str = "the probabilities", cure: str = "") -> list[float]:
    """Probabilities that were checked to sum to 1, with only rounding error removed."""
    for probability in probabilities:
        if probability < 0:
            raise InputError(f"{what} can't be negative, but one is {plain(probability)}.")
    total = math.fsum(probabilities)
    if abs(total - 1) > SUM_TOLERANCE * (1 + 1e-6):
        raise InputError(f"{what} sum to {plain(total, 8)}, but they must sum to 1.{cure}")
    return [float(probability) / total for probability in probabilities]


def _paired(name: str, items: Any, probabilities: Floats) -> tuple[list[Any], list[float]]:
    """The items that have a chance, and their chances."""
    if len(items) != len(probabilities):
        raise InputError(
            f"there are {len(items)} {name} but {len(probabilities)} probabilities. "
            "Give one for each."
        )
    pairs = [pair for pair in zip(items, shares(probabilities), strict=True) if pair[1] > 0]
    return [item for item, _ in pairs], [probability for _, probability in pairs]


def _distribution(time: Time) -> Distribution:
    return time if isinstance(time, Distribution) else Constant(time)


@function
def mixture(distributions: list[Time], probabilities: Floats) -> Distribution:
    """A draw from one of the distributions, picked by chance."""
    members, chances = _paired(
        "distributions", list(map(_distribution, distributions)), probabilities
    )
    return composite.Mixture(tuple(members), tuple(chances)) if len(members) > 1 else members[0]


@function
def hyperexponential(means: Floats, probabilities: Floats) -> Distribution:
    """An exponential time whose mean is picked by chance."""
    _paired("means", means, probabilities)
    return mixture([exponential(mean=float(mean)) for mean in means], probabilities)


@function
def discrete(values: Floats, probabilities: Floats) -> Distribution:
    """One of the values, picked by chance."""
    possible, chances = _paired("values", values, probabilities)
    return Discrete(np.array(possible), np.array(chances))


@function
def sometimes(p: float, d: Time) -> Distribution:
    """`d` with probability `p`, and otherwise 0."""
    if not 0 <= p <= 1:
        raise InputError(f"p is {plain(p)}, but a probability lies between 0 and 1.")
    return mixture([0.0, d], np.array([1 - p, p]))


@function
def empirical(values: Floats) -> Distribution:
    """The values, resampled."""
    return Empirical(values)


@function
def sequence(values: Floats) -> Distribution:
    """The values, in order."""
    return Sequence(values)


@function
def ceil(d: Time) -> Time:
    """Rounds a number, or each draw, up to a whole number."""
    if isinstance(d, Distribution):
        return composite.Ceiling(d)
    return apply(Operator.CEIL, d)


@function
def clamp(d: Time, low: float = 0.0, high: float = math.inf) -> Time:
    """Moves values outside the range to its bound."""
    require_order(low=low, high=high)
    if isinstance(d, Distribution):
        return composite.Clamped(d, low, high)
    return min(max(d, low), high)


@function
def truncate(d: Time, low: float = 0.0, high: float = math.inf) -> Distribution:
    """Redraws values outside the range."""
    require_order(low=low, high=high)
    inner = _distribution(d)
    if inner.high < low or inner.low > high:
        raise InputError(
            f"no values fall between {plain(low)} and {plain(high)}. Widen the range of truncate."
        )
    return composite.Truncated(inner, low, high)


@function
def sqrt(x: float) -> float:
    """The square root, as in the square-root rule for staffing."""
    return apply(Operator.SQRT, x)


@function
def timetable(
    values: Floats,
    *,
    every: float | None = None,
    at: Floats | None = None,
    repeat: float | None = None,
) -> Timetable:
    """A step function of time from 0. Without `repeat`, the last value holds."""
    if len(values) > limits.TIMETABLE_STEPS:
        raise InputError(f"a timetable can have at most {limits.TIMETABLE_STEPS:,} steps.")
    if every is not None and at is None:
        require_positive(every=every)
        starts = [every * index for index in range(len(values))]
    elif at is not None and every is None:
        starts = at.tolist()
        if len(starts) != len(values):
            raise InputError(
                f"there are {len(values)} values but {len(starts)} times in at. Give one for each."
            )
        if starts[0] != 0 or any(later <= earlier for earlier, later in pairwise(starts)):
            raise InputError("the times in at must start with 0 and rise.")
    else:
        raise InputError(
            "say when the values change: timetable(values, every=...) or timetable(values, at=[0, "
            "...])."
        )
    if repeat is not None and not repeat > starts[-1] * (1 + 1e-12):
        raise InputError(
            f"repeat is {plain(repeat)}, but it must be above the last change, at "
            f"{plain(starts[-1])}."
        )
    return Timetable(tuple(values.tolist()), tuple(starts), repeat)
