"""Whether values differ between groups, such as hours or servers, and by what factors."""

from __future__ import annotations

import numpy as np
from scipy import special, stats

from sojourn.formats.logs.labels import Codes
from sojourn.io.tables.numbers import Floats

SIGNIFICANT = 0.001
LEAST_EFFECT = 0.03  # the sd of the factors
MOST_RANKED = 30_000


def differ(values: Floats, groups: Codes) -> bool:
    """A Kruskal-Wallis test, since ranks keep a few huge values from passing for a difference."""
    step = len(values) // MOST_RANKED + 1
    ranks, groups = stats.rankdata(values[::step]), groups[::step]
    sizes = np.bincount(groups)
    if np.count_nonzero(sizes) < 2 or not (variance := ranks.var()):
        return False
    sums = np.bincount(groups, ranks - ranks.mean())
    statistic = (sums[sizes > 0] ** 2 / sizes[sizes > 0]).sum() / variance
    return bool(special.chdtrc(np.count_nonzero(sizes) - 1, statistic) < SIGNIFICANT)


def fit_factors(values: Floats, usual: Floats, groups: Codes, count: int) -> Floats | None:
    """By how much each group's values exceed their `usual` ones. None if chance explains it.

    A group with few values is drawn towards 1. The factors keep the values' total.
    """
    if not (known := usual > 0).all():
        values, usual, groups = values[known], usual[known], groups[known]
    if not values.any() or not differ((values / usual).round(6), groups):
        return None
    weights = np.bincount(groups, usual, count)
    seen, scale = weights > 0, values.sum() / usual.sum()
    weights = np.where(seen, weights, 1.0)
    factors = np.where(seen, np.bincount(groups, values, count) / weights / scale, 1.0)
    errors = values / (scale * np.where(factors > 0, factors, 1.0))[groups] - usual
    within = (errors @ errors) / (usual @ usual) * len(values) / max(len(values) - seen.sum(), 1)
    noise = within * np.bincount(groups, usual**2, count) / weights**2
    variance = np.average(((factors - 1) ** 2 - noise)[seen], weights=weights[seen])
    if variance < LEAST_EFFECT**2:
        return None
    # The root keeps the spread of the true factors, which the likeliest values would understate.
    factors = 1 + (factors - 1) * np.sqrt(variance / (variance + noise))
    return np.asarray(factors / np.average(factors[seen], weights=weights[seen])).clip(0.01)
