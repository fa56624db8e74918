"""Shares that change with the time, such as those of classes."""

from __future__ import annotations

import numpy as np

from sojourn.formats.logs.labels import Codes
from sojourn.io.tables.numbers import Floats
from sojourn.studies.fit.demand.variation import SIGNIFICANT, chance, ratio, scatter

LEAST_CHANGE = 0.1  # the sd of a share from one interval to another, over that of one job's kind


def changing_shares(
    kinds: Codes, intervals: Codes, size: int, in_groups: float = 1
) -> Floats | None:
    """Each kind's share in each interval, or None if they are the same throughout.

    An interval with few jobs is drawn towards the overall shares, which are kept. Jobs that come
    `in_groups` may be alike, so each group counts once.
    """
    count = int(kinds.max()) + 1
    table = (
        np.bincount(kinds * size + intervals, minlength=count * size)
        .reshape(count, size)
        .astype(float)
    )
    totals, overall = table.sum(axis=0), table.sum(axis=1, keepdims=True) / len(kinds)
    used = int(np.count_nonzero(totals))
    dispersion, freedom = scatter(
        table, overall * totals, used + int(overall.astype(bool).sum()) - 1
    )
    dispersion /= in_groups
    variance = (dispersion - 1) * in_groups * freedom / len(kinds)
    if (
        chance(dispersion * freedom, freedom, (1.0, 0.0)) > SIGNIFICANT
        or variance < LEAST_CHANGE**2
    ):
        return None
    signal = (dispersion - 1) * totals * used / len(kinds)
    shares = overall + (ratio(table, totals) - overall) * np.sqrt(signal / (signal + 1))
    for _ in range(5):
        shares *= ratio(overall, shares @ totals[:, None] / len(kinds))
        shares /= shares.sum(axis=0)
    return np.asarray(shares)


def rounded(shares: Floats, digits: int = 3) -> Floats:
    """Each column still sums to 1."""
    return np.diff(np.cumsum(shares, axis=0).round(digits), axis=0, prepend=0).round(digits).clip(0)
