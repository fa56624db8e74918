"""The distributions that a sample of times is tried against.

Each keeps the sample's mean, which sets the load.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special, stats

from sojourn.io.tables.numbers import Floats
from sojourn.studies.fit.times.rounding import call, number, numbers

EM_ROUNDS, EM_SAMPLE = 60, 500
NEARLY_WHOLE = 0.15


@dataclass(frozen=True)
class Family:
    """A SciPy distribution with its arguments, since freezing one costs more than fitting it."""

    name: str
    expression: str
    parameters: int
    law: Any
    arguments: tuple[Any, ...]

    def cdf(self, values: Floats) -> Floats:
        """The share at or below each value."""
        return np.asarray(self.law.cdf(values, *self.arguments))

    def sf(self, values: Floats) -> Floats:
        """The share above each value, which keeps its digits far into the tail."""
        return np.asarray(self.law.sf(values, *self.arguments))

    def logpdf(self, values: Floats) -> Floats:
        """The logarithm of the density at each value."""
        return np.asarray(self.law.logpdf(values, *self.arguments))

    def ppf(self, shares: Floats) -> Floats:
        """The value below which each share lies."""
        return np.asarray(self.law.ppf(shares, *self.arguments))

    @property
    def sd(self) -> float:
        """The standard deviation, which a family must match to fit."""
        return float(self.law.std(*self.arguments))


class _TwoExponentials:
    """The part of SciPy's interface that `Family` uses."""

    @staticmethod
    def sf(values: Floats, means: Floats, chances: Floats) -> Floats:
        return np.exp(-np.maximum(values, 0)[:, None] / means) @ chances

    @classmethod
    def cdf(cls, values: Floats, means: Floats, chances: Floats) -> Floats:
        return 1 - cls.sf(values, means, chances)

    @classmethod
    def logpdf(cls, values: Floats, means: Floats, chances: Floats) -> Floats:
        return np.log(cls.sf(values, means, chances / means))

    @classmethod
    def ppf(cls, shares: Floats, means: Floats, chances: Floats) -> Floats:
        values = np.geomspace(means.min() * 1e-4, means.max() * 20, 2000)
        return np.interp(shares, cls.cdf(values, means, chances), values)

    @staticmethod
    def std(means: Floats, chances: Floats) -> float:
        return math.sqrt(2 * chances @ means**2 - (chances @ means) ** 2)


def exponential(mean: float) -> Family:
    """The family with no memory, which is always tried."""
    return Family("exponential", call("exponential", mean=mean), 1, stats.expon, (0, mean))


def gamma(shape: float, scale: float) -> Family:
    """Takes SciPy's scale, and writes the mean."""
    return Family(
        "gamma", call("gamma", shape=shape, mean=shape * scale), 2, stats.gamma, (shape, 0, scale)
    )


def weibull(shape: float, scale: float) -> Family:
    """SciPy's arguments are also the model's."""
    written = call("weibull", shape=shape, scale=scale)
    return Family("weibull", written, 2, stats.weibull_min, (shape, 0, scale))


def lognormal(sigma: float, median: float) -> Family:
    """Takes the sd of the logarithm and the median, and writes the time's own mean and sd."""
    mean = median * math.exp(sigma**2 / 2)
    written = call("lognormal", mean=mean, sd=mean * math.sqrt(math.expm1(sigma**2)))
    return Family("lognormal", written, 2, stats.lognorm, (sigma, 0, median))


def fitted_families(sample: Floats, values: Floats) -> Iterator[Family]:
    """Shapes are the likeliest for `sample`.

    Means and bounds come from all `values`, which are above 0.
    """
    mean, sd, low, high = (
        float(figure) for figure in (values.mean(), values.std(ddof=1), values.min(), values.max())
    )
    yield exponential(mean)
    if np.ptp(sample) < 1e-4 * mean:
        return
    logarithms = np.log(sample / mean)
    shape = _gamma_shape(math.log(sample.mean() / mean) - float(logarithms.mean()))
    yield gamma(shape, mean / shape)
    if 2 <= (k := round(shape)) <= 20 and abs(shape - k) < NEARLY_WHOLE * k:
        yield Family("erlang", call("erlang", k=k, mean=mean), 2, stats.gamma, (k, 0, mean / k))
    if (sigma := float(logarithms.std())) < 5:
        yield lognormal(sigma, mean * math.exp(-(sigma**2) / 2))
    if (shape := _weibull_shape(logarithms)) > 0.1:
        yield weibull(shape, mean / float(special.gamma(1 + 1 / shape)))
    if mean > 3 * sd:
        yield Family("normal", call("normal", mean=mean, sd=sd), 2, stats.norm, (mean, sd))
    if sd > mean:
        yield _hyperexponential(sample, mean)
    if (shape := mean / (mean - low)) > 1.2:
        yield Family(
            "pareto", call("pareto", shape=shape, minimum=low), 2, stats.pareto, (shape, 0, low)
        )
    half = max(high - mean, mean - low) * (1 + 1 / len(values))
    if (start := max(mean - half, 0.0)) - (mean - half) < 0.02 * mean:
        end = mean + half
        yield Family(
            "uniform", call("uniform", low=start, high=end), 2, stats.uniform, (start, end - start)
        )
    # A triangle's thin ends are seldom reached.
    margin = (high - low) * 0.6 / math.sqrt(len(values))
    start, end = max(low - margin, 0.0), high + margin
    if start <= (mode := 3 * mean - start - end) <= end:
        arguments = (mode - start) / (end - start), start, end - start
        written = call("triangular", low=start, mode=mode, high=end)
        yield Family("triangular", written, 3, stats.triang, arguments)


def _gamma_shape(spread: float) -> float:
    """Thom's and Minka's formula, from the log of the mean less the mean of the logs."""
    shape = (3 - spread + math.sqrt((spread - 3) ** 2 + 24 * spread)) / (12 * spread)
    slope = 1 / shape - special.zeta(2, shape)
    return float(shape - (math.log(shape) - special.digamma(shape) - spread) / slope)


def _weibull_shape(logarithms: Floats) -> float:
    """Newton's method on the likelihood, which is far quicker than SciPy's general search."""
    logarithms = logarithms - logarithms.mean()
    shape = 1.28 / float(logarithms.std())
    for _ in range(8):
        weights = np.exp(shape * (logarithms - logarithms.max()))
        first, second = (float(weights @ logarithms**n / weights.sum()) for n in (1, 2))
        shape = max(shape - (first - 1 / shape) / (second - first**2 + 1 / shape**2), shape / 2)
    return shape


def _hyperexponential(sample: Floats, mean: float) -> Family:
    """Two exponentials, by expectation-maximisation."""
    if len(sample) > 2 * EM_SAMPLE:  # the means of equal slices
        cuts = np.arange(EM_SAMPLE) * len(sample) // EM_SAMPLE
        sample = np.add.reduceat(sample, cuts) / np.diff(cuts, append=len(sample))
    means, chances = np.array([0.5, 3.0]) * mean, np.array([0.8, 0.2])
    total = sample.mean()
    for _ in range(EM_ROUNDS):
        prior = math.log(chances[0] * means[1] / (chances[1] * means[0]))
        odds = prior - sample * (1 / means[0] - 1 / means[1])
        first = special.expit(odds).clip(1e-9, 1 - 1e-9)
        share, part = first.sum() / len(sample), first @ sample / len(sample)
        chances = np.array([share, 1 - share])
        means = np.array([part, total - part]) / chances
    chance = min(max(round(chances[0], 4), 1e-4), 1 - 1e-4)
    chances = np.array([chance, 1 - chance])
    means *= mean / (chances @ means)
    written = (
        f"hyperexponential(means={numbers(means)}, probabilities=[{number(chance)}, "
        f"{number(1 - chance)}])"
    )
    return Family("hyperexponential", written, 3, _TwoExponentials, (means, chances))
