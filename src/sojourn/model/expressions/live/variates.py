"""Distributions with live arguments, as arithmetic on base variates.

A base variate doesn't depend on the arguments, and each draw takes a fixed number of them. So two
scenarios give a job the same luck, whatever state it finds.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from itertools import accumulate
from typing import Any

import numpy as np

from sojourn import limits
from sojourn.errors import InputError
from sojourn.model.distributions import families
from sojourn.model.distributions.base import Distribution
from sojourn.model.distributions.families import UNIT_UNIFORM, Exponential
from sojourn.model.expressions.functions import FUNCTIONS, SUM_TOLERANCE
from sojourn.model.expressions.live import truncation
from sojourn.model.expressions.live.building import applied, joined, lifted
from sojourn.model.expressions.live.guards import (
    gap,
    guarded,
    not_negative,
    positive,
    probability,
)
from sojourn.model.expressions.live.terms import Folded, Term
from sojourn.model.expressions.values import Value
from sojourn.model.timetable import Timetable

_STANDARD_EXPONENTIAL = Exponential(1.0)
MOST_CHOICES = 40  # each nests the term deeper, and twice if its probability is live
_LIVE: dict[str, Callable[..., Term]] = {}


def _live(build: Callable[..., Term]) -> Callable[..., Term]:
    """Makes it the live form of the function that has its name."""
    _LIVE[build.__name__.removeprefix("_")] = build
    return build


def needs_the_run(name: str, arguments: Mapping[str, Value]) -> bool:
    """Whether an argument is live, or is a timetable or a draw where a number would stand."""
    for key, value in arguments.items():
        takes_draws = "Time" in FUNCTIONS[name].kinds[key]
        for item in value if isinstance(value, list) else [value]:
            is_draw = isinstance(item, Distribution) and not takes_draws
            if is_draw or isinstance(item, Term | Timetable):
                return True
    return False


def live_call(name: str, arguments: Mapping[str, Value]) -> Term:
    """A function of arguments of which some are known only during the run."""
    kinds = FUNCTIONS[name].kinds
    if list(kinds) == ["x"]:
        return applied(name, arguments["x"])
    if name not in _LIVE:
        raise InputError(
            f"the arguments of {name} must be known before the run. Give it numbers, or draw one "
            f"with once(...). Do other arithmetic outside it, as in job.size * {name}(...)."
        )
    return _LIVE[name](
        **{
            key: lifted(value) if kinds[key] in ("float", "Time") else _terms(key, value)
            for key, value in arguments.items()
        }
    )


def _terms(name: str, value: Any) -> list[Term]:
    if not isinstance(value, list | np.ndarray) or not 0 < len(value) <= MOST_CHOICES:
        raise InputError(f"{name} must be a list, in [ ], of 1 to {MOST_CHOICES} values.")
    return list(map(lifted, value.tolist() if isinstance(value, np.ndarray) else value))


def _chance() -> Term:
    return lifted(UNIT_UNIFORM)


def _log_of_one_plus(x: Term) -> Term:
    return applied("log", applied("+", 1.0, x))


@_live
def _exponential(mean: Term | None = None, rate: Term | None = None) -> Term:
    if mean is not None and rate is None:
        scale = not_negative(mean, "the mean of exponential")
    elif rate is not None and mean is None:
        scale = applied("/", 1.0, positive(rate, "the rate of exponential"))
    else:
        raise InputError("say which you mean: exponential(mean=...) or exponential(rate=...).")
    return applied("*", scale, truncation.standard_exponential())


@_live
def _uniform(low: Term, high: Term) -> Term:
    width = gap(low, high, "high less low, in uniform,")
    return applied("+", low, applied("*", width, _chance()))


@_live
def _triangular(low: Term, mode: Term, high: Term) -> Term:
    rise = gap(low, mode, "mode less low, in triangular,")
    fall = gap(mode, high, "high less mode, in triangular,")
    width, chance = applied("+", rise, fall), _chance()
    below, above = applied("*", chance, width), applied("*", applied("-", 1.0, chance), width)
    return applied(
        "if",
        applied("<", below, rise),
        applied("+", low, applied("sqrt", applied("*", below, rise))),
        applied("-", high, applied("sqrt", applied("*", above, fall))),
    )


def _scaled_gamma(shape: Term, mean: Term) -> Term:
    if isinstance(shape, Folded):
        return applied("*", mean, families.gamma(shape.value, 1.0))
    return applied("*", applied("/", mean, shape), applied("gamma_quantile", _chance(), shape))


@_live
def _gamma(shape: Term, mean: Term) -> Term:
    shape = positive(shape, "the shape of gamma")
    return _scaled_gamma(shape, not_negative(mean, "the mean of gamma"))


@_live
def _erlang(k: Term, mean: Term) -> Term:
    k = guarded(k, "k, in erlang,", "must be a whole number from 1", low=1.0, is_whole=True)
    return _scaled_gamma(k, not_negative(mean, "the mean of erlang"))


@_live
def _normal(mean: Term, sd: Term) -> Term:
    return truncation.normal(mean, not_negative(sd, "the sd of normal"))


@_live
def _lognormal(mean: Term, sd: Term) -> Term:
    mean = positive(mean, "the mean of lognormal")
    spread = applied("/", not_negative(sd, "the sd of lognormal"), mean)
    variance = _log_of_one_plus(applied("**", spread, 2.0))
    centre = applied("-", applied("log", mean), applied("/", variance, 2.0))
    return applied("exp", truncation.normal(centre, applied("sqrt", variance)))


@_live
def _weibull(shape: Term, scale: Term) -> Term:
    power = applied("/", 1.0, positive(shape, "the shape of weibull"))
    scale = not_negative(scale, "the scale of weibull")
    return applied("*", scale, applied("**", _STANDARD_EXPONENTIAL, power))


@_live
def _pareto(shape: Term, minimum: Term) -> Term:
    power = applied("/", -1.0, positive(shape, "the shape of pareto"))
    minimum = not_negative(minimum, "the minimum of pareto")
    return applied("*", minimum, applied("**", applied("-", 1.0, _chance()), power))


@_live
def _beta(a: Term, b: Term) -> Term:
    return applied(
        "beta_quantile", _chance(), positive(a, "a, in beta,"), positive(b, "b, in beta,")
    )


@_live
def _binomial(n: Term, p: Term) -> Term:
    most = limits.LARGEST_COUNT
    demand = f"must be a whole number from 0 to {most:,}"
    n = guarded(n, "n, in binomial,", demand, high=most, is_whole=True)
    return applied("binomial_quantile", _chance(), n, probability(p, "p, in binomial,"))


@_live
def _poisson(mean: Term) -> Term:
    most = limits.LARGEST_COUNT
    mean = guarded(mean, "the mean of poisson", f"must be from 0 to {most:,}", high=most)
    return applied("poisson_quantile", _chance(), mean)


@_live
def _geometric(mean: Term) -> Term:
    most = limits.LARGEST_COUNT
    mean = guarded(mean, "the mean of geometric", f"must be from 1 to {most:,}", 1.0, most)
    rate = _log_of_one_plus(applied("/", 1.0, applied("-", mean, 1.0)))
    failures = applied("floor", applied("/", _STANDARD_EXPONENTIAL, rate))
    return applied("if", applied(">", mean, 1.0), applied("+", failures, 1.0), 1.0)


@_live
def _mixture(distributions: list[Term], probabilities: list[Term]) -> Term:
    if len(distributions) != len(probabilities):
        raise InputError(
            f"there are {len(distributions)} values but {len(probabilities)} probabilities. "
            "Give one for each."
        )
    chances = [probability(each, "one of the probabilities") for each in probabilities]
    low, high = 1 - SUM_TOLERANCE, 1 + SUM_TOLERANCE
    total = guarded(joined("+", chances), "the sum of the probabilities", "must be 1", low, high)
    edges = accumulate(chances[:-1], lambda edge, chance: applied("+", edge, chance))
    chance, term = applied("*", _chance(), total), distributions[-1]
    for edge, member in reversed(list(zip(edges, distributions, strict=False))):
        term = applied("if", applied("<", chance, edge), member, term)
    return term if len(chances) > 1 else applied("if", total, term, 0.0)


@_live
def _discrete(values: list[Term], probabilities: list[Term]) -> Term:
    return _mixture(values, probabilities)


@_live
def _hyperexponential(means: list[Term], probabilities: list[Term]) -> Term:
    return _exponential(mean=_mixture(means, probabilities))


@_live
def _sometimes(p: Term, d: Term) -> Term:
    return applied("if", applied("<", _chance(), probability(p, "p, in sometimes,")), d, 0.0)


@_live
def _ceil(d: Term) -> Term:
    return applied("ceil", d)


@_live
def _clamp(d: Term, low: Term | None = None, high: Term | None = None) -> Term:
    low = low or Folded(0.0)
    if high is None:
        return applied("max", d, low)
    return applied("min", applied("max", d, low), _above(low, high, "clamp"))


@_live
def _truncate(d: Term, low: Term | None = None, high: Term | None = None) -> Term:
    low = low or Folded(0.0)
    return truncation.between(d, low, _above(low, high or Folded(math.inf), "truncate"))


def _above(low: Term, high: Term, name: str) -> Term:
    """`high`, once it is known not to be below `low`. Either may be infinite."""
    width = applied("min", applied("-", high, low), 0.0)
    return applied("+", high, not_negative(width, f"high less low, in {name},"))
