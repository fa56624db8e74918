"""The least load that any sharing of the jobs among unequal teams could give."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import numpy as np

MOST_SHARES = 5000  # pairs of a kind of job and a team


def least_load(
    rates: Sequence[float], times: Sequence[Mapping[int, float]], servers: Sequence[float]
) -> float:
    """`times` has, for each kind of job, the time that it takes at each team that can serve it.

    It is a linear programme. Its dual gives each team's time a worth, and any worths give a true
    lower bound, so the answer doesn't rest on the solver's accuracy.
    """
    kinds = [(rate, own) for rate, own in zip(rates, times, strict=True) if rate and own]
    pairs = [(n, team, time) for n, (_, own) in enumerate(kinds) for team, time in own.items()]
    numbers = [*rates, *servers, *(time for _, _, time in pairs)]
    if not 0 < len(pairs) <= MOST_SHARES or not all(map(math.isfinite, numbers)):
        return 0.0
    from scipy.optimize import linprog

    # The unknowns are each kind's cost, which no team may undercut, and then each team's worth.
    limits = np.zeros((len(pairs) + 1, len(kinds) + len(servers)))
    for row, (kind, team, time) in enumerate(pairs):
        limits[row, [kind, len(kinds) + team]] = 1.0, -time * kinds[kind][0]
    limits[-1, len(kinds) :] = servers
    gains = np.append(-np.ones(len(kinds)), np.zeros(len(servers)))
    best = linprog(gains, limits, np.append(np.zeros(len(pairs)), 1.0))
    if best.x is None:
        return 0.0
    worths = best.x[len(kinds) :].clip(0)
    work = sum(rate * min(worths[team] * time for team, time in own.items()) for rate, own in kinds)
    return float(work / (worths @ servers)) if worths @ servers else 0.0
