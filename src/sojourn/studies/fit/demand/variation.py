"""Tells real differences in counts from chance, allowing for arrivals that come in bursts."""

from __future__ import annotations

import numpy as np
from scipy import special

from sojourn.io.tables.numbers import Floats

SIGNIFICANT = 0.001
FEWEST_EXPECTED = 0.5  # below this, one arrival in a cell would swamp Pearson's statistic


def ratio(amounts: Floats, sizes: Floats, otherwise: float = 0.0) -> Floats:
    """Division that allows for a size of 0."""
    result = np.full(np.broadcast(amounts, sizes).shape, otherwise)
    np.divide(amounts, sizes, out=result, where=sizes > 0)
    return result


def likelihood(counts: Floats, exposure: Floats) -> float:
    """Twice the Poisson log-likelihood of a rate for each cell, but for a constant."""
    return 2 * float(special.xlogy(counts, ratio(counts, exposure, 1.0)).sum())


def scatter(counts: Floats, expected: Floats, parameters: float) -> tuple[float, float]:
    """The counts' variance as a multiple of a Poisson one, and its degrees of freedom."""
    cells = expected >= FEWEST_EXPECTED
    freedom = float(cells.sum() * (1 - parameters / max(int(np.count_nonzero(expected)), 1)))
    if freedom < 1:
        return 1.0, 0.0
    return float(((counts - expected)[cells] ** 2 / expected[cells]).sum() / freedom), freedom


def day_to_day_scatter(counts: Floats, watched: Floats) -> tuple[float, float]:
    """The `scatter` that is left when each row has its own volume, and all have one shape."""
    expected = watched * ratio(counts.sum(axis=0), watched.sum(axis=0))
    expected *= ratio(counts.sum(axis=1), expected.sum(axis=1))[:, None]
    parameters = expected.any(axis=0).sum() + expected.any(axis=1).sum() - 1
    return scatter(counts, expected, parameters)


def chance(statistic: float, freedom: float, noise: tuple[float, float]) -> float:
    """That of so large a chi-squared statistic, if counts have this `scatter` or a Poisson one."""
    if freedom < 1 or statistic <= 0:
        return 1.0
    plain, (dispersion, known) = float(special.chdtrc(freedom, statistic)), noise
    if dispersion <= 1 or special.chdtrc(known, dispersion * known) > 0.1:
        return plain
    return max(plain, float(special.fdtrc(freedom, known, statistic / freedom / dispersion)))


def is_steady(counts: Floats, exposure: Floats, noise: tuple[float, float]) -> bool:
    """Whether one rate throughout explains each interval's count."""
    watched = exposure > 0
    expected = exposure[watched] * counts.sum() / exposure.sum()
    statistic = float(((counts[watched] - expected) ** 2 / expected).sum())
    return chance(statistic, watched.sum() - 1, noise) > SIGNIFICANT


def has_a_wave(counts: Floats, exposure: Floats, noise: tuple[float, float]) -> bool:
    """Whether the rate rises and falls once in the cycle. Bursts can hide that from `is_steady`."""
    excess = counts - exposure * counts.sum() / exposure.sum()
    wave = abs(np.fft.rfft(excess)[1]) if len(excess) > 2 else 0.0
    return chance(2 * wave**2 / counts.sum(), 2, noise) < SIGNIFICANT


def are_often_empty(counts: Floats, exposure: Floats, dispersion: float) -> bool:
    """Whether more intervals have no arrival than one rate explains, in clumps of this size."""
    watched = exposure > 0
    clumps = exposure[watched] / exposure.sum() * counts.sum() / max(dispersion, 1.0)
    empty = np.count_nonzero(counts[watched] == 0)
    return bool(special.bdtrc(empty - 1, len(clumps), np.exp(-clumps).mean()) < SIGNIFICANT)


def scatter_within(times: Floats, edges: Floats, parts: int = 4) -> tuple[float, float]:
    """The `scatter` among equal parts of each interval of one stretch."""
    cuts = np.interp(np.arange((len(edges) - 1) * parts + 1) / parts, np.arange(len(edges)), edges)
    counts = np.diff(np.searchsorted(times, cuts)).reshape(-1, parts).astype(np.float64)
    expected = np.repeat(counts.mean(axis=1, keepdims=True), parts, axis=1)
    return scatter(counts, expected, expected.any(axis=1).sum())


def tally(times: Floats, edges: Floats) -> Floats:
    """How many of these times, which are in order, fall between the edges in each row."""
    before = np.searchsorted(times, edges - 1e-9 * np.diff(edges, axis=1).max())
    if len(times) and edges[-1, -1] == times[-1]:  # the log ends with this arrival
        before[-1, edges[-1] == times[-1]] = len(times)
    return np.asarray(np.diff(before, axis=1), dtype=np.float64)
