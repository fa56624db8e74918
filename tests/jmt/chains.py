"""Exact answers from Markov chains."""

import numpy as np


def birth_and_death(births, deaths):
    weights = np.cumprod([1, *np.divide(births, deaths)])
    return weights / weights.sum()


def mean(chances):
    return float(np.arange(len(chances)) @ chances)
