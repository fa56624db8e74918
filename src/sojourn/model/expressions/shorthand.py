"""The expression functions for Python: `exponential(mean=4)` means what it means in a file."""

from __future__ import annotations

import os
from typing import Any

from sojourn.io.tables.options import FILE_KEYWORDS
from sojourn.model.expressions.live.terms import Reads
from sojourn.model.expressions.scope import Context, Scope
from sojourn.model.expressions.syntax import expression
from sojourn.model.expressions.tree import Call, Duration, Expression, Name, Reference, Text

__all__ = [
    "beta",
    "binomial",
    "ceil",
    "clamp",
    "discrete",
    "empirical",
    "erlang",
    "exponential",
    "gamma",
    "geometric",
    "hyperexponential",
    "lognormal",
    "mixture",
    "normal",
    "once",
    "pareto",
    "poisson",
    "sequence",
    "sometimes",
    "timetable",
    "triangular",
    "truncate",
    "uniform",
    "weibull",
]

File = str | os.PathLike[str] | None


def _keyword(name: str, value: Any) -> Expression:
    is_text = name in FILE_KEYWORDS and isinstance(value, str | os.PathLike)
    return Text(os.fspath(value)) if is_text else expression(value)


def _needs_a_model(node: Expression) -> bool:
    return isinstance(node, Name | Reference | Text | Duration) or (
        isinstance(node, Call) and node.function == "once"
    )


def _call(function: str, *arguments: Any, **keywords: Any) -> Expression:
    named = [(name, _keyword(name, value)) for name, value in keywords.items() if value is not None]
    call = Call(
        function, tuple(expression(value) for value in arguments if value is not None), tuple(named)
    )
    # With no parameter, unit or file to wait for, a mistake is reported at the line that made it.
    if not any(map(_needs_a_model, call.walk())):
        Scope(Context()).live(call, (), Reads.DRAW | Reads.TIMETABLE)
    return call


def exponential(*unnamed: Any, mean: Any = None, rate: Any = None) -> Expression:
    """Give `mean=` or `rate=` by name, because the two get mixed up."""
    return _call("exponential", *unnamed, mean=mean, rate=rate)


def uniform(low: Any, high: Any) -> Expression:
    """Any value between the two bounds is as likely as any other."""
    return _call("uniform", low=low, high=high)


def triangular(low: Any, mode: Any, high: Any) -> Expression:
    """For when only the least, the likeliest and the most are known."""
    return _call("triangular", low=low, mode=mode, high=high)


def erlang(k: Any, mean: Any) -> Expression:
    """The sum of `k` exponential phases. `mean` is that of the whole."""
    return _call("erlang", k=k, mean=mean)


def gamma(shape: Any, mean: Any) -> Expression:
    """As `erlang`, but the shape need not be whole. Below 1 it varies more than an exponential."""
    return _call("gamma", shape=shape, mean=mean)


def lognormal(mean: Any, sd: Any) -> Expression:
    """The mean and sd are those of the time itself, not of its logarithm."""
    return _call("lognormal", mean=mean, sd=sd)


def weibull(shape: Any, scale: Any) -> Expression:
    """`scale` is not the mean: 63% of the values are below it."""
    return _call("weibull", shape=shape, scale=scale)


def pareto(shape: Any, minimum: Any) -> Expression:
    """A heavy tail above `minimum`. The variance is infinite unless the shape is above 2."""
    return _call("pareto", shape=shape, minimum=minimum)


def normal(mean: Any, sd: Any) -> Expression:
    """Negative values are redrawn. If over 1% would be, wrap it in `truncate` or `clamp`."""
    return _call("normal", mean=mean, sd=sd)


def beta(a: Any, b: Any) -> Expression:
    """A share from 0 to 1, with a mean of a / (a + b)."""
    return _call("beta", a=a, b=b)


def binomial(n: Any, p: Any) -> Expression:
    """How many of `n` succeed, if each does with probability `p`."""
    return _call("binomial", n=n, p=p)


def poisson(mean: Any) -> Expression:
    """A count from 0, whose variance is its mean."""
    return _call("poisson", mean=mean)


def geometric(mean: Any) -> Expression:
    """A count from 1, which stops at each value with probability 1 / mean."""
    return _call("geometric", mean=mean)


def hyperexponential(means: Any, probabilities: Any) -> Expression:
    """An exponential time whose mean is picked by chance."""
    return _call("hyperexponential", means=means, probabilities=probabilities)


def mixture(distributions: Any, probabilities: Any) -> Expression:
    """A draw from one of the distributions, picked by chance."""
    return _call("mixture", distributions=distributions, probabilities=probabilities)


def discrete(values: Any, probabilities: Any) -> Expression:
    """One of the values, picked by chance."""
    return _call("discrete", values=values, probabilities=probabilities)


def sometimes(p: Any, d: Any) -> Expression:
    """`d` with probability `p`, and otherwise 0."""
    return _call("sometimes", p, d)


def empirical(
    values: Any = None, *, file: File = None, column: str | None = None, **reading: str
) -> Expression:
    """The values, resampled."""
    return _call("empirical", values, file=file, column=column, **reading)


def sequence(
    values: Any = None, *, file: File = None, column: str | None = None, **reading: str
) -> Expression:
    """The values, in order.

    `reading` takes date, origin, sheet, decimal, dates, unit, encoding and last_row.
    """
    return _call("sequence", values, file=file, column=column, **reading)


def ceil(d: Any) -> Expression:
    """Rounds a number, or each draw, up to a whole number."""
    return _call("ceil", d)


def clamp(d: Any, low: Any = None, high: Any = None) -> Expression:
    """Moves values outside the range to its bound. `low` defaults to 0."""
    return _call("clamp", d, low=low, high=high)


def truncate(d: Any, low: Any = None, high: Any = None) -> Expression:
    """Redraws values outside the range. `low` defaults to 0."""
    return _call("truncate", d, low=low, high=high)


def once(d: Any) -> Expression:
    """Drawn once per replication, and a plain number within it."""
    return _call("once", d)


def timetable(
    values: Any = None,
    *,
    every: Any = None,
    at: Any = None,
    repeat: Any = None,
    file: File = None,
    column: str | None = None,
    **reading: str,
) -> Expression:
    """A step function of time from 0. Without `repeat`, the last value holds."""
    return _call(
        "timetable", values, file=file, column=column, every=every, at=at, repeat=repeat, **reading
    )
