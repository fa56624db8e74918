"""A user's importable module, with generators kept in the usual places."""

import functools
import random

import numpy as np
from scipy import stats

PYTHON = random.Random(42)
UNSEEDED = np.random.default_rng()
LEGACY = np.random.RandomState(42)
STREAMS = {"service": [np.random.default_rng(42)]}
SYSTEM = random.SystemRandom()
draw = np.random.default_rng(42).exponential


class Clerk:
    generator = np.random.default_rng(42)

    def __call__(self, rng):
        return self.generator.exponential()


def _helper(generator=LEGACY):
    return generator.exponential()


def _logged(function):
    @functools.wraps(function)
    def wrapper(rng):
        return function(rng)

    return wrapper


def python(rng):
    return PYTHON.expovariate(1)


def unseeded(job, network):
    return UNSEEDED.exponential()


@_logged
def through_helpers(rng):
    return _helper()


def in_a_dict(rng):
    return STREAMS["service"][0].exponential()


def bound(rng):
    return draw()


def global_ones(rng):
    return (random.expovariate(1) + np.random.exponential() + stats.expon.rvs()) / 3


def unrepeatable(rng):
    return SYSTEM.random()


def coin(job, network):
    return "Desk" if PYTHON.random() < 0.5 else "exit"


class Lazy:
    __slots__ = ("__generator", "asked", "unset")

    def __init__(self):
        self.__generator, self.asked = random.Random(42), []

    def draw(self):
        return self.__generator.expovariate(1)

    def __getattr__(self, name):
        self.asked.append(name)
        raise ConnectionError(name)

    @property
    def __class__(self):
        return self.kind


CONNECTION = Lazy()


def beside_a_lazy_object(rng):
    return CONNECTION.draw()
