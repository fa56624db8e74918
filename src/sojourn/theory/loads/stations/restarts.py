"""The serving time of a job that starts again whenever it is interrupted, at Poisson moments."""

from __future__ import annotations

import math

import numpy as np

from sojourn.model.distributions.base import Distribution
from sojourn.model.distributions.families import Gamma
from sojourn.theory.loads.ranges import Range
from sojourn.theory.moments import exponential_mean

LARGEST_POWER = 700.0  # of e, in a float


def with_restarts(service: Distribution, mean: float, rate: float) -> Range:
    """A job of length s takes (exp(rate s) - 1) / rate to get one clear run."""
    shape = (
        1.0 if exponential_mean(service) else service.shape if isinstance(service, Gamma) else None
    )
    if shape is not None:
        share = rate * mean / shape
        if share >= 1:
            return Range(math.inf, math.inf)
        time = math.expm1(min(-shape * math.log1p(-share), LARGEST_POWER)) / rate
        return Range(time, time)
    if service.high < math.inf and (outline := service.outline(np.empty(0))) is not None:
        time = float(np.expm1(np.minimum(rate * outline[0], LARGEST_POWER)) @ outline[1]) / rate
        return Range(time, time)
    return Range(math.expm1(min(rate * mean, LARGEST_POWER)) / rate)  # by Jensen's inequality


def with_fresh_draws(service: Distribution, rate: float) -> Range:
    """The mean length of an attempt, over the chance that one gets through."""
    if (outline := service.outline(np.empty(0))) is None:
        return Range(service.low)
    times, weights = outline
    through = float(np.exp(-rate * times) @ weights)
    time = float(-np.expm1(-rate * times) @ weights) / rate / through if through else math.inf
    return Range(time, time)
