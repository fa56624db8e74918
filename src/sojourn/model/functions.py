"""The functions that expressions may call. To add a distribution, add its class and one function here."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from sojourn import limits
from sojourn.errors import InputError, plain, suggest
from sojourn.model import combined
from sojourn.model import distributions as standard
from sojourn.model.distributions import Constant, Distribution, Floats, require_positive
from sojourn.model.timetable import Timetable

Builder = TypeVar("Builder", bound=Callable[..., Any])
Time = Distribution | float
SUM_TOLERANCE = 1e-6


@dataclass(frozen=True)
class Function:
    build: Callable[..., Any]
    kinds: dict[str, str]  # each parameter's annotation, which says how its argument is checked
    required: tuple[str, ...]
    positional: tuple[str, ...]

    @property
    def usage(self) -> str:
        names = [name if name in self.required else f"{name}=" for name in self.kinds]
        return f"{self.build.__name__}({', '.join(names)})"

    def bind(self, arguments: list[Any], keywords: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(arguments) > len(self.positional):
            if not self.positional:
                raise InputError(self.build.__doc__ or "")
            raise InputError(f"too many arguments. Write {self.usage}.")
        bound = dict(zip(self.positional, arguments, strict=False))
        for name, value in keywords:
            if name not in self.kinds:
                raise InputError(f"{self.usage} has no argument '{name}'. {suggest(name, self.kinds)}")
            if name in bound:
                raise InputError(f"{name} is given twice in {self.usage}.")
            bound[name] = value
        for name in self.required:
            if name not in bound:
                raise InputError(f"{name} is missing. Write {self.usage}.")
        return bound


FUNCTIONS: dict[str, Function] = {}


def function(build: Builder) -> Builder:
    parameters = inspect.signature(build).parameters.values()
    FUNCTIONS[build.__name__] = Function(
        build,
        kinds={p.name: p.annotation.removesuffix(" | None") for p in parameters},
        required=tuple(p.name for p in parameters if p.default is p.empty),
        positional=tuple(p.name for p in parameters if p.kind == p.POSITIONAL_OR_KEYWORD),
    )
    return build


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
        raise InputError(f"there are {len(items)} {name} but {len(probabilities)} probabilities. Give one for each.")
    pairs = [pair for pair in zip(items, shares(probabilities), strict=True) if pair[1] > 0]
    return [item for item, _ in pairs], [probability for _, probability in pairs]


def _distribution(time: Time) -> Distribution:
    return time if isinstance(time, Distribution) else Constant(time)


def _require_order(**bounds: float) -> None:
    for (lower, low), (upper, high) in pairwise(bounds.items()):
        if low > high:
            raise InputError(f"{lower} is {plain(low)}, which is above {upper}, {plain(high)}. Swap or correct them.")


def _require_spread(sd: float) -> None:
    if sd < 0:
        raise InputError(f"sd is {plain(sd)}, but it can't be negative.")


@function
def exponential(*, mean: float | None = None, rate: float | None = None) -> Distribution:
    """say which you mean: exponential(mean=...) or exponential(rate=...)."""
    if mean is not None and rate is None:
        require_positive(mean=mean)
        return standard.Exponential(mean)
    if rate is not None and mean is None:
        require_positive(rate=rate)
        return standard.Exponential(1 / rate)
    raise InputError(exponential.__doc__ or "")


@function
def uniform(low: float, high: float) -> Distribution:
    _require_order(low=low, high=high)
    return standard.Uniform(low, high) if low < high else Constant(low)


@function
def triangular(low: float, mode: float, high: float) -> Distribution:
    _require_order(low=low, mode=mode, high=high)
    return standard.Triangular(low, mode, high) if low < high else Constant(low)


@function
def gamma(shape: float, mean: float) -> Distribution:
    require_positive(shape=shape, mean=mean)
    return standard.Exponential(mean) if shape == 1 else standard.Gamma(shape, mean / shape)


@function
def erlang(k: float, mean: float) -> Distribution:
    if k < 1 or k != round(k):
        raise InputError(f"k is {plain(k)}, but it must be a whole number from 1. For any other shape, use gamma.")
    return gamma(k, mean)


@function
def lognormal(mean: float, sd: float) -> Distribution:
    require_positive(mean=mean)
    _require_spread(sd)
    variance = math.log1p((sd / mean) * (sd / mean))
    if variance == 0:
        return Constant(mean)
    return standard.Lognormal(standard.Normal(math.log(mean) - variance / 2, math.sqrt(variance)))


@function
def weibull(shape: float, scale: float) -> Distribution:
    require_positive(shape=shape, scale=scale)
    return standard.Weibull(shape, scale)


@function
def pareto(shape: float, minimum: float) -> Distribution:
    require_positive(shape=shape, minimum=minimum)
    return standard.Pareto(shape, minimum)


@function
def normal(mean: float, sd: float) -> Distribution:
    _require_spread(sd)
    return standard.Normal(mean, sd) if sd else Constant(mean)


@function
def mixture(distributions: list[Time], probabilities: Floats) -> Distribution:
    members, chances = _paired("distributions", list(map(_distribution, distributions)), probabilities)
    return combined.Mixture(tuple(members), tuple(chances)) if len(members) > 1 else members[0]


@function
def hyperexponential(means: Floats, probabilities: Floats) -> Distribution:
    _paired("means", means, probabilities)
    return mixture([exponential(mean=float(mean)) for mean in means], probabilities)


@function
def discrete(values: Floats, probabilities: Floats) -> Distribution:
    possible, chances = _paired("values", values, probabilities)
    return standard.Discrete(np.array(possible), np.array(chances))


@function
def sometimes(p: float, d: Time) -> Distribution:
    if not 0 <= p <= 1:
        raise InputError(f"p is {plain(p)}, but a probability lies between 0 and 1.")
    return mixture([0.0, d], np.array([1 - p, p]))


@function
def empirical(values: Floats) -> Distribution:
    return standard.Empirical(values)


@function
def sequence(values: Floats) -> Distribution:
    return standard.Sequence(values)


@function
def ceil(d: Time) -> Time:
    return combined.Ceiling(d) if isinstance(d, Distribution) else float(combined.round_up(np.array(d)))


@function
def clamp(d: Time, low: float = 0.0, high: float = math.inf) -> Time:
    _require_order(low=low, high=high)
    return combined.Clamped(d, low, high) if isinstance(d, Distribution) else min(max(d, low), high)


@function
def truncate(d: Time, low: float = 0.0, high: float = math.inf) -> Distribution:
    _require_order(low=low, high=high)
    inner = _distribution(d)
    if inner.high < low or inner.low > high:
        raise InputError(f"no values fall between {plain(low)} and {plain(high)}. Widen the range of truncate.")
    return combined.Truncated(inner, low, high)


@function
def sqrt(x: float) -> float:
    if x < 0:
        raise InputError(f"sqrt needs a number that is not negative, but got {plain(x)}.")
    return math.sqrt(x)


@function
def timetable(
    values: Floats, *, every: float | None = None, at: Floats | None = None, repeat: float | None = None
) -> Timetable:
    if len(values) > limits.TIMETABLE_STEPS:
        raise InputError(f"a timetable can have at most {limits.TIMETABLE_STEPS:,} steps.")
    if every is not None and at is None:
        require_positive(every=every)
        starts = [every * index for index in range(len(values))]
    elif at is not None and every is None:
        starts = at.tolist()
        if len(starts) != len(values):
            raise InputError(f"there are {len(values)} values but {len(starts)} times in at. Give one for each.")
        if starts[0] != 0 or any(later <= earlier for earlier, later in pairwise(starts)):
            raise InputError("the times in at must start with 0 and rise.")
    else:
        raise InputError("say when the values change: timetable(values, every=...) or timetable(values, at=[0, ...]).")
    if repeat is not None and not repeat > starts[-1] * (1 + 1e-12):
        raise InputError(f"repeat is {plain(repeat)}, but it must be above the last change, at {plain(starts[-1])}.")
    return Timetable(tuple(values.tolist()), tuple(starts), repeat)
