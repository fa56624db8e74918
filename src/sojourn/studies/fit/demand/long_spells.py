"""Spells that last for a good part of a day, told apart from busy and quiet days.

A day's own count would take in its bursts, and leave a model with too few. So each day's factor is
left unknown: the day is weighed at several factors, by how well the chain then explains it.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from sojourn.formats.logs.labels import Codes
from sojourn.io.tables.numbers import Floats
from sojourn.studies.fit.demand import spells
from sojourn.studies.fit.demand.record import RateLevel
from sojourn.studies.fit.demand.spells import LevelChain

MOST_IN_A_DAY = 96  # bins. With more, a day has so many spells that its count shows its factor
MOST_BINS = 6000
SCORES = np.linspace(-2.5, 2.5, 11)  # of the logarithm of a day's factor, in standard deviations
LOG_PRIOR = special.log_softmax(-(SCORES**2) / 2)


class SpellsAndDays(NamedTuple):
    """The levels, and the sd of the days' factor that is left."""

    levels: list[RateLevel]
    sd: float


class _Tried(NamedTuple):
    chain: LevelChain
    spread: float  # the sd of the factor's logarithm
    chances: Floats  # by bin, level and day


def fit_with_days(
    counts: Floats, expected: Floats, days: Codes, width: float, sd: float, count: int | None
) -> SpellsAndDays | None:
    """None if days need no such care, or one level will do. `count` is a known number of levels.

    `expected` is for a usual day, and `sd` is that of the days' factors as their counts show them.
    """
    _, firsts, column = np.unique(days[:MOST_BINS], return_index=True, return_inverse=True)
    row = np.arange(len(column)) - firsts[column]
    if len(counts) < spells.CHAIN or row.max() >= MOST_IN_A_DAY:
        return None
    seen, usual = np.zeros((2, row.max() + 1, len(firsts)))
    seen[row, column], usual[row, column] = counts[:MOST_BINS], expected[:MOST_BINS]

    def tried(size: int) -> _Tried:
        return _likeliest(spells.first_guess(counts, expected, size), sd / 2, seen, usual)

    def score(own: _Tried) -> float:
        return len(own.chain.factors) ** 2 * math.log(len(row)) - 2 * own.chain.likelihood

    best = tried(count or 1)
    for size in () if count else range(2, spells.MOST_LEVELS + 1):
        if score(other := tried(size)) >= score(best):
            break
        best = other
    if len(best.chain.factors) < 2:
        return None
    levels = spells.as_levels(best.chain, best.chances[row, :, column], width)
    return SpellsAndDays(levels, math.sqrt(math.expm1(best.spread**2)))


def _likeliest(chain: LevelChain, spread: float, seen: Floats, usual: Floats) -> _Tried:
    """Baum and Welch's rounds, with a column for each day at each factor."""
    shape = len(SCORES), seen.shape[1]
    scores, seen, usual = np.repeat(SCORES, shape[1]), *np.tile([seen, usual], shape[0])
    for _ in range(spells.ROUNDS):
        scaled = usual * np.exp(spread * scores)
        chances, moves, logs = spells.posterior(chain, seen, scaled)
        logs = (logs + spread * scores * seen.sum(axis=0)).reshape(shape) + LOG_PRIOR[:, None]
        likelihood = float(special.logsumexp(logs, axis=0).sum())
        weights = special.softmax(logs, axis=0).ravel()
        chances *= weights
        arrivals, exposure = (np.einsum("blc,bc->lc", chances, own) for own in (seen, scaled))
        gain = likelihood - chain.likelihood
        chain = spells.chain_of(
            arrivals.sum(axis=1), exposure.sum(axis=1), moves(weights).sum(axis=0), likelihood
        )
        # One step of Newton's, in a Poisson regression on the scores.
        means = chain.factors @ exposure
        spread += float((arrivals.sum(axis=0) - means) @ scores / (means @ scores**2))
        if gain < spells.SETTLED / 5:
            break
    order = np.argsort(chain.factors)
    chances = chances.reshape(len(seen), -1, *shape).sum(axis=2)[:, order]
    return _Tried(chain.in_order(), spread, chances)
