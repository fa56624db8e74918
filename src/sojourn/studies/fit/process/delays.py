"""Tells the time before a step that is a delay from the time that is a wait for its staff.

A job that has not started while somebody is free is still delayed, and one that starts then has
just ended its delay. While everybody is busy or away, nothing can be seen. So the delays are
estimated as survival times that are watched only now and then, whatever the queue's order.
"""

from __future__ import annotations

import numpy as np

from sojourn.formats.logs.labels import Codes
from sojourn.io.tables.numbers import Floats
from sojourn.studies.fit.process.staffing.presence import Stretches

SAMPLE = 4_000
BINS, FEWEST_IN_A_BIN = 40, 8
NEGLIGIBLE = 0.02  # of a step's service, or of the time before it
OFTEN, FAIR_PART = 0.5, 0.1
FEWEST_OF_A_KIND, MOST_KINDS = 20, 3


def least_delays(ready: Floats, start: Floats, free: Stretches) -> Floats:
    """For each job, the time from its being ready to the last moment when somebody was free."""
    spell = np.searchsorted(free.starts, start, "left") - 1
    last_free = np.minimum(np.append(free.ends, -np.inf)[spell], start)
    return np.asarray((last_free - ready).clip(0))


def are_delayed(ready: Floats, start: Floats, free: Stretches) -> bool:
    """Whether free staff often passed jobs over, or did so for a fair part of the time."""
    gaps, least = (start - ready).clip(0), least_delays(ready, start, free)
    # One slip of the log's, in a long queue, seems to pass over every job in it, but only briefly.
    watched = np.ptp(_free_by(np.array([ready, ready + gaps]), free), axis=0)
    chance = np.mean(free.open_at(ready + 1e-9 * gaps.mean()) > 0)
    if watched.mean() <= NEGLIGIBLE * chance * gaps.mean():
        return False
    is_common = np.count_nonzero(least > 0) > OFTEN * np.count_nonzero((least > 0) | (gaps == 0))
    return bool(is_common or least.mean() > FAIR_PART * gaps.mean())


def _free_by(times: Floats, free: Stretches) -> Floats:
    """For how long somebody had been free, in all, by each of these times."""
    totals = np.append(0.0, np.cumsum(free.ends - free.starts))
    knots, heights = np.column_stack(free).ravel(), np.repeat(totals, 2)[1:-1]
    return np.asarray(np.interp(times, knots, heights)) if knots.size else np.zeros_like(times)


def estimate(ready: Floats, start: Floats, free: Stretches) -> Floats:
    """As many delays as there are jobs, in order of length. Only their distribution is known."""
    gaps, least = (start - ready).clip(0), least_delays(ready, start, free)
    if np.allclose(gaps, least):
        return np.sort(gaps)
    some = slice(None, None, len(gaps) // SAMPLE + 1)
    ages, below = _distribution(ready[some], gaps[some], least[some], free)
    shares = (np.arange(len(gaps)) + 0.5) / len(gaps)
    quantiles = ages[np.searchsorted(below, shares).clip(max=len(ages) - 1)]
    return np.asarray(quantiles.clip(np.sort(least), np.sort(gaps)))


def _distribution(
    ready: Floats, gaps: Floats, least: Floats, free: Stretches
) -> tuple[Floats, Floats]:
    """A life table: the delays that were seen to end, and the share that is over by each."""
    is_seen = (gaps > 0) & (least >= gaps * (1 - 1e-9))
    watched_at_once = (gaps == 0) | (free.open_at(ready + 1e-9 * gaps.mean()) > 0)
    left = 1 - np.count_nonzero(gaps == 0) / max(int(watched_at_once.sum()), 1)
    seen = np.sort(gaps[is_seen].round(9))
    ages, below, low = [np.zeros(1)], [np.array([1 - left])], 0.0
    size = max(len(seen) // BINS, FEWEST_IN_A_BIN)
    for high in np.unique(seen[seen > 0][::-size]):
        own = seen[(seen > low) & (seen <= high)]
        alive = gaps.round(9) > low
        since, until = ready[alive] + low, ready[alive] + np.minimum(gaps[alive], high)
        watched = np.ptp(_free_by(np.array([since, until]), free), axis=0).sum()
        at_risk = (watched + np.sum(high - own)) / max(high - low, 1e-300)
        ending = left * min(len(own) / max(at_risk, 1e-300), 1.0)
        # The part of the bin that nobody watched has its share of the endings, unless they all tie.
        blind = 1 - watched / max(np.sum(until - since), 1e-300)
        spread = np.linspace(low or own[0], high, 2 * len(own) + 1)[1::2]
        own = np.sort(own + blind * (own[len(own) // 2] < high) * (spread - own))
        ages.append(own)
        below.append(1 - left + ending * np.arange(1, len(own) + 1) / len(own))
        left, low = left - ending, high
    return np.concatenate(ages), np.concatenate(below)


def unlike_sources(source: Codes, least: Floats) -> list[int]:
    """The steps before, after which the delay is unlike that after the others."""
    rest, kinds = np.ones(len(source), dtype=bool), list[int]()
    sources, counts = np.unique(source, return_counts=True)
    while len(kinds) < MOST_KINDS - 1:
        scores = {
            own: _unlike(least[rest & (source == own)], least[rest & (source != own)])
            for own in sources[counts >= FEWEST_OF_A_KIND].tolist()
        }
        if not any(scores.values()):
            break
        kinds.append(max(scores, key=lambda own: scores[own]))
        rest = rest & (source != kinds[-1])
    return kinds


def _unlike(some: Floats, others: Floats) -> float:
    """In standard errors, if one mean is over twice the other and that is no chance. Else 0."""
    if min(len(some), len(others)) < FEWEST_OF_A_KIND:
        return 0.0
    low, high = sorted([float(some.mean()), float(others.mean())])
    error = float(np.sqrt(some.var() / len(some) + others.var() / len(others))) + 1e-9 * high
    return (high - low) / error if high > 2 * low and high - low > 4 * error else 0.0
