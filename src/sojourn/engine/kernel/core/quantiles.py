"""Turns a uniform base variate into a draw, for families whose arguments change during the run.

Each rises with the chance, which keeps scenarios paired. The arguments have been checked. SciPy's
functions of plain numbers are compiled too, so a call runs no Python.
"""

from __future__ import annotations

import math
from functools import cache
from importlib import import_module
from typing import Any

# Imported at first use, since that would double the time of a small run.
_scipy_special: Any = cache(lambda: import_module("scipy.special.cython_special"))
LEAST_CHANCE = 2.0**-54  # in place of 0, whose quantile may be infinite


def normal_between(chance: float, low: float, high: float) -> float:
    """Of the standard normal, given that it lies in this range."""
    sign = 1.0
    if low > 0:  # chances are accurate only in the lower tail
        sign, chance, low, high = -1.0, 1.0 - chance, -high, -low
    special = _scipy_special()
    top: float = special.log_ndtr(high)
    if low == high or top == -math.inf:
        return sign * high
    below: float = math.exp(special.log_ndtr(low) - top)
    inside = min(max(chance, LEAST_CHANCE), 1.0 - 2 * LEAST_CHANCE)
    value: float = special.ndtri_exp(top + math.log(below + inside * (1.0 - below)))
    return sign * min(max(value, low), high)


def gamma_quantile(chance: float, shape: float) -> float:
    """Of the gamma distribution whose scale is 1."""
    value: float = _scipy_special().gammaincinv(shape, chance)
    return value


def beta_quantile(chance: float, a: float, b: float) -> float:
    """Of beta(a, b)."""
    value: float = _scipy_special().betaincinv(a, b, chance)
    return value


def binomial_quantile(chance: float, n: float, p: float) -> float:
    """The fewest successes that are not exceeded with more than this chance."""
    if p >= 1.0:
        return n
    betainc = _scipy_special().betainc
    count = min(guessed_count(chance, n * p, n * p * (1.0 - p)), n)
    while count < n and betainc(n - count, count + 1.0, 1.0 - p) <= chance:
        count += 1.0
    while count > 0 and betainc(n - count + 1.0, count, 1.0 - p) > max(chance, LEAST_CHANCE):
        count -= 1.0
    return count


def poisson_quantile(chance: float, mean: float) -> float:
    """The least count that is not exceeded with more than this chance."""
    pdtr = _scipy_special().pdtr
    count = guessed_count(chance, mean, mean)
    while pdtr(count, mean) <= chance:
        count += 1.0
    while count > 0 and pdtr(count - 1.0, mean) > max(chance, LEAST_CHANCE):
        count -= 1.0
    return count


def guessed_count(chance: float, mean: float, variance: float) -> float:
    """By the normal approximation, which leaves a few steps to search."""
    sds: float = _scipy_special().ndtri(max(chance, LEAST_CHANCE))
    return max(float(math.floor(mean + sds * math.sqrt(variance) + 0.5)), 0.0)
