"""The whole distributions of waits and responses, where theory gives them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from sojourn.model.distributions.base import (
    Constant,
    Continuous,
    Discrete,
    Distribution,
    Empirical,
    Floats,
)
from sojourn.model.distributions.composite import Affine, Mixture, Truncated
from sojourn.model.distributions.families import Gamma, Lognormal, Normal

STEPS = 50  # of bisection: enough for twelve digits


@dataclass(frozen=True, eq=False)
class Law:
    """The distribution of a time, given by its survival function."""

    above: Callable[[float], float]  # the chance of more than this time
    cost: float = 1e-6  # about how many seconds `above` takes

    def percentile(self, percent: float, mean: float) -> float | None:
        """The smallest time with this share at or below it.

        None where a whole gap between two values would do.
        """
        rest = 1 - percent / 100
        low, high = 0.0, mean / rest  # by Markov's inequality
        if self.above(0.0) <= rest + 1e-14:
            high = 0.0
        for _ in range(STEPS if high else 0):
            middle = (low + high) / 2
            low, high = (low, middle) if self.above(middle) <= rest + 1e-14 else (middle, high)
        is_flat = mean > 0 and self.above(high + mean * 1e-4) > rest * (1 - 1e-10)
        return None if is_flat else float(f"{high:.11g}")


NO_TIME = Law(lambda time: 0.0)


def mixed(parts: Iterable[tuple[float, Law | None]]) -> Law | None:
    """The mixture of these laws by weight. None if any of them is unknown."""
    weights: dict[Law, float] = {}
    for weight, law in parts:
        if law is None:
            return None
        weights[law] = weights.get(law, 0.0) + weight
    total = sum(weights.values())
    if len(weights) < 2:
        return next(iter(weights), None)
    return Law(
        lambda time: sum(weight * law.above(time) for law, weight in weights.items()) / total,
        sum(law.cost for law in weights),
    )


def law_of(distribution: Distribution, cheap: bool) -> Law | None:
    """A service time's own law. `cheap` passes over those that need SciPy."""
    if isinstance(distribution, Constant | Discrete | Empirical):
        values, weights = distribution.outline(np.empty(0))
        return Law(
            lambda time: float(weights[values > time * (1 + 1e-13)].sum()),
            5e-6 + 1e-8 * values.size,
        )
    if isinstance(distribution, Normal):
        centre, spread = distribution.centre, distribution.sd * math.sqrt(2)
        return Law(lambda time: math.erfc((time - centre) / spread) / 2)
    if isinstance(distribution, Lognormal) and (bell := law_of(distribution.logarithm, cheap)):
        return Law(lambda time: bell.above(math.log(time)) if time > 0 else 1.0)
    if isinstance(distribution, Continuous) and not (cheap and isinstance(distribution, Gamma)):
        low, high, survival = distribution.low, distribution.high, distribution.survival
        return Law(
            lambda time: (
                1.0 if time <= low else 0.0 if time >= high else float(survival(np.array(time)))
            ),
            1e-5,
        )
    if isinstance(distribution, Mixture):
        return mixed(
            zip(
                distribution.probabilities,
                (law_of(m, cheap) for m in distribution.members),
                strict=True,
            )
        )
    if (
        isinstance(distribution, Affine)
        and distribution.factor > 0
        and (inner := law_of(distribution.inner, cheap))
    ):
        shift, factor = distribution.shift, distribution.factor
        return Law(lambda time: inner.above((time - shift) / factor), inner.cost)
    if isinstance(distribution, Truncated) and isinstance(distribution.inner, Continuous):
        whole = law_of(distribution.inner, cheap)
        if whole is not None:
            top, bottom = whole.above(distribution.least), whole.above(distribution.most)
            return Law(
                lambda time: min(max((whole.above(time) - bottom) / (top - bottom), 0.0), 1.0),
                whole.cost,
            )
    return None


def erlang_c_laws(waits: float, spare: float, rate: float) -> tuple[Law, Law]:
    """A share `waits` of the jobs wait an exponential time at rate `spare`.

    Then all are served at `rate`.
    """
    slower, gap = min(spare, rate), abs(spare - rate)

    def response(time: float) -> float:
        both = slower * (-math.expm1(-gap * time) / gap if gap else time)
        return (1 - waits) * math.exp(-rate * time) + waits * math.exp(-slower * time) * (1 + both)

    return Law(lambda time: waits * math.exp(-spare * time)), Law(response, 2e-6)


def log_factorials(count: int) -> Floats:
    """Of 0 to `count` - 1."""
    return np.concatenate([[0.0], np.cumsum(np.log(np.arange(1, count, dtype=np.float64)))])


def _tails(stages: Floats) -> Floats:
    """For each i, the chance of more than i stages."""
    return np.append(np.cumsum(stages[:0:-1])[::-1], 0.0)


def staged_wait(stages: Floats, rate: float, step: float = 0.0) -> Law:
    """With chance `stages[j]`, the sum of j exponential stages. The ith has `rate + i * step`."""
    tails, counts = _tails(stages), np.arange(stages.size)
    # The number of stages done by a given time is negative binomial, or Poisson if the rates are
    # equal.
    ways = np.concatenate([[0.0], np.cumsum(np.log((rate + step * counts[1:]) / counts[1:]))])

    def above(time: float) -> float:
        if time <= 0:
            return float(tails[0])
        elapsed = -math.expm1(-step * time) / step if step else time
        return float(np.exp(ways + counts * math.log(elapsed) - (rate + step) * time) @ tails)

    return Law(above, 1e-5 + 2e-8 * stages.size)


def staged_response(stages: Floats, rate: float, servers: int) -> Law:
    """A staged wait, and then a service: a geometric number of stages, with mean `servers`."""
    stages = np.concatenate([stages, np.zeros(40 * servers)])
    in_service = stages
    if servers > 1:
        fading = np.arange(stages.size) * math.log1p(-1 / servers)
        with np.errstate(divide="ignore"):
            in_service = np.exp(np.logaddexp.accumulate(np.log(stages) - fading) + fading)
    return staged_wait(np.concatenate([[0.0], in_service / servers]), rate)
