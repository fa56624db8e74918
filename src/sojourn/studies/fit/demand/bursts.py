"""Whether arrivals are burstier or more regular than chance, and in what way.

Time is first rescaled so that one arrival is expected in each unit. Poisson arrivals then have
counts whose variance is their mean, over a window of any length.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy import special

from sojourn.io.tables.numbers import Floats
from sojourn.studies.fit.demand.long_spells import fit_with_days
from sojourn.studies.fit.demand.record import ONE_OFF, ClusterFit, RateLevel, SourceFit, SpacingFit
from sojourn.studies.fit.demand.spells import fit_levels
from sojourn.studies.fit.demand.variation import SIGNIFICANT, ratio

FEWEST = 30
FEWEST_WINDOWS = 20
LEAST_EXCESS = 0.15  # of the counts' variance over a Poisson one
LEAST_SWING = 0.05  # the sd of the rate over a window, as a share of it
MOST_REGULAR, LEAST_REGULAR = 0.02, 0.85  # the gaps' sd over their mean
GAPS_IN_A_ROW = 4  # about as many as a queue remembers
LEAST_DISTANCE = 0.04
MOST_GAPS = 20_000
CLUSTER_PACES = 3
FEWEST_IN_A_DAY = 12  # bins
QUIET = 0.15  # of the rate that a usual arrival meets


@dataclass(frozen=True)
class ExpectedArrivals:
    """How many arrivals the fitted rates expect by each edge of the logged intervals."""

    edges: Floats
    expected: Floats
    rates: int  # how many were fitted
    repeats: bool  # whether they are a timetable for every day or week

    def rescaled(self, times: Floats) -> Floats:
        """The arrivals that are expected by each time."""
        return np.interp(times, self.edges, self.expected)


class UsualDays(NamedTuple):
    """What is expected before each day gets its own factor, and the sd of those factors."""

    clock: ExpectedArrivals
    day: float
    sd: float


@dataclass(frozen=True)
class Unevenness:
    """How arrivals differ from Poisson ones. At most one of these is set."""

    variation: float | None = None  # of the gaps, if they are more regular
    clusters: ClusterFit | None = None  # if each gap is independent of the last
    levels: list[RateLevel] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    has_odd_gaps: bool = False  # not exponential, though the counts vary much as Poisson ones do
    day_sd: float | None = None  # with levels: what they leave of the busy and quiet days


def fit_unevenness(
    times: Floats,
    step: float,
    clock: ExpectedArrivals,
    like: SourceFit | None = None,
    usual: UsualDays | None = None,
) -> Unevenness:
    """`times` were rounded to this `step`. A refit keeps the form that it is `like`."""
    if len(times) < FEWEST or (like and like.is_poisson):
        return Unevenness()
    rng = np.random.default_rng(0)
    spread = np.sort(times + step * rng.random(len(times)), kind="stable") if step else times
    rescaled = clock.rescaled(spread)
    gaps = np.diff(rescaled[:MOST_GAPS])
    if like.spacing if like else _are_regular(gaps, clock.rates / len(times)):
        # Times on the dot are rounded, too, but they were never spread out.
        variation = min(_variation(own) for own in (gaps, np.diff(clock.rescaled(times))))
        return Unevenness(variation=float(np.clip(variation, MOST_REGULAR, 0.95)))
    windows = np.array([4.0**n for n in range(int(math.log(len(times) / FEWEST_WINDOWS, 4)) + 1)])
    dispersion = _dispersion(rescaled, windows)
    errors = np.sqrt((2 + 1 / windows) * windows / len(times))
    least = np.maximum(LEAST_EXCESS, LEAST_SWING**2 * windows)
    # The cube root makes a variance nearly normal.
    scores = 3 * (np.cbrt(dispersion) - 1) / errors + errors / 3
    is_clear = special.ndtr(-scores) * len(windows) < SIGNIFICANT
    if not like and not (is_clear & (dispersion - 1 > least)).any():
        return Unevenness(has_odd_gaps=_are_odd(gaps))
    if not (like.levels if like else _have_memory(gaps, rescaled, windows, dispersion, errors)):
        return Unevenness(clusters=_clusters(gaps))
    count = len(like.levels) + (ONE_OFF in like.missing) if like else None
    size = _bin_size(rescaled)
    counts, expected, _, width = _binned(spread, size, clock)
    levels, has_one_off = fit_levels(counts, expected, width, count, clock.repeats)
    if usual and not has_one_off:
        size = min(size, len(times) / len(np.unique(times // usual.day)) / FEWEST_IN_A_DAY)
        counts, expected, starts, width = _binned(spread, size, usual.clock)
        days = (starts // usual.day).astype(np.intp)
        if both := fit_with_days(counts, expected, days, width, usual.sd, count):
            return Unevenness(levels=both.levels, day_sd=both.sd)
    missing = [ONE_OFF] if has_one_off else [] if levels else ["bursts of arrivals"]
    return Unevenness(levels=levels, missing=missing)


def _variation(gaps: Floats) -> float:
    """That of independent gaps whose sums vary as these do.

    A late appointment makes one gap long and the next short, and a queue feels only their sum.
    """
    sums = np.convolve(gaps, np.ones(GAPS_IN_A_ROW), "valid")
    return float(sums.std() / sums.mean() * math.sqrt(GAPS_IN_A_ROW))


def _are_regular(gaps: Floats, fitted_share: float) -> bool:
    """Rates that were fitted to few arrivals each make them look regular, which is allowed for."""
    by_chance = 1 - GAPS_IN_A_ROW * fitted_share
    limit = min(LEAST_REGULAR, math.exp(-4 * math.sqrt(2 / len(gaps)))) ** 2 * by_chance
    return bool(gaps.any()) and _variation(gaps) ** 2 < limit


def _are_odd(gaps: Floats) -> bool:
    """Kolmogorov's test against the exponential distribution."""
    shares = -np.expm1(-np.sort(gaps) / (gaps.mean() or 1))
    distance = np.abs(shares - (np.arange(len(gaps)) + 0.5) / len(gaps)).max()
    return bool(distance > max(LEAST_DISTANCE, 1.6 / math.sqrt(len(gaps))))


def _counts(rescaled: Floats, window: float) -> Floats:
    count = min(max(int((rescaled[-1] - rescaled[0]) / window), 2), MOST_GAPS)
    edges = rescaled[0] + window * np.arange(count + 1.0)
    return np.asarray(np.diff(np.searchsorted(rescaled, edges)), dtype=np.float64)


def _dispersion(rescaled: Floats, windows: Floats) -> Floats:
    """The variance of the count in a window of each length, over its mean."""
    return np.array([(own := _counts(rescaled, each)).var() / own.mean() for each in windows])


def _have_memory(
    gaps: Floats, rescaled: Floats, windows: Floats, dispersion: Floats, errors: Floats
) -> bool:
    """Whether counts vary otherwise than they would with the same gaps in a random order."""
    rng = np.random.default_rng(0)
    felt = windows <= len(gaps) / FEWEST_WINDOWS * 4
    shuffled = np.cumsum(np.concatenate([rng.permutation(gaps) for _ in range(4)]))
    independent = _dispersion(shuffled, windows[felt])
    independent = np.append(independent, np.full((~felt).sum(), independent[-1]))
    # Bursty counts have heavy tails, so their variance is less sure than a Poisson one.
    errors = errors * np.sqrt(1 + independent / windows)
    ranks = np.argsort(np.argsort(gaps)) / len(gaps) - 0.5
    in_a_row = 12 * float(ranks[1:] @ ranks[:-1]) / len(gaps)
    return in_a_row > max(3.5 / math.sqrt(len(gaps)), 0.05) or bool(
        (np.abs(np.log(dispersion / independent)) > np.maximum(3 * errors, 0.1)).any()
    )


def _clusters(gaps: Floats) -> ClusterFit:
    """The gaps as a mixture of exponentials, by expectation-maximisation."""
    gaps = np.sort(gaps / gaps.mean())
    cuts = np.unique(np.arange(500) * len(gaps) // 500)
    sizes = np.diff(cuts, append=len(gaps))
    points = np.add.reduceat(gaps, cuts) / sizes
    fits = []
    for count in range(2, CLUSTER_PACES + 1):
        means = np.geomspace(max(points[len(points) // 10], 1e-4), points[-1] / 3, count)
        chances = np.full(count, 1 / count)
        for _ in range(100):
            densities = np.exp(-points[:, None] / means) * chances / means + 1e-300
            weights = densities * (sizes / densities.sum(axis=1))[:, None]
            chances = weights.sum(axis=0) / len(gaps)
            means = (points @ weights / weights.sum(axis=0)).clip(1e-6)
        score = 2 * count * math.log(len(gaps)) - 2 * sizes @ np.log(densities.sum(axis=1))
        fits.append((score, ClusterFit((1 / means).tolist(), chances.clip(0, 1).tolist())))
    return min(fits, key=lambda own: own[0])[1]


def _bin_size(rescaled: Floats) -> float:
    """The arrivals in the widest bins of which each is much like the next."""
    size = 0.5
    while size < len(rescaled) / 200:
        counts = _counts(rescaled, 1.5 * size)
        if np.mean(np.diff(counts) ** 2) / 2 > 1.5 * counts.mean():
            break
        size *= 1.5
    return size


def _binned(
    times: Floats, size: float, clock: ExpectedArrivals
) -> tuple[Floats, Floats, Floats, float]:
    """Each bin's count, what was expected in it and when it starts, and the width of them all."""
    amounts, lengths = np.diff(clock.expected), np.diff(clock.edges)
    rates = ratio(amounts, lengths)
    usual = float(rates @ amounts / amounts.sum())
    # Closed and quiet hours are cut out, as they would pass for long lulls.
    width, is_open = size / usual, rates > QUIET * usual
    opened = np.append(0.0, np.cumsum(lengths * is_open))
    width = max(width, opened[-1] / (2 * len(times) + 1e5))
    edges = np.interp(np.arange(0, opened[-1], width), opened, clock.edges)
    counts, expected = np.diff(np.searchsorted(times, edges)), np.diff(clock.rescaled(edges))
    is_whole = (np.diff(edges) < 1.01 * width) & (expected > 0)
    return counts[is_whole] * 1.0, expected[is_whole], edges[:-1][is_whole], float(width)


def spacing_for(variation: float, rates: Floats, every: float) -> SpacingFit:
    """A pause after each arrival, and then a faster rate, give these `rates` with regular gaps.

    The first arrival after a closed spell has no pause before it, so the pace is found by trial.
    """

    def spaced(scale: float) -> tuple[Floats, Floats]:
        own = rates * scale
        pauses = np.minimum(ratio(np.array(1 - variation), own), every)
        return pauses, own / (1 - own * pauses)

    wanted, low, high = float(rates.sum() * every), 0.6, 1.4
    if wanted > 500:
        low = high = 1.0
    while high - low > 0.004:
        scale = (low + high) / 2
        low, high = (low, scale) if _sent(*spaced(scale), every) > wanted else (scale, high)
    pauses, paces = spaced((low + high) / 2)
    return SpacingFit(variation, pauses.tolist(), paces.tolist())


def _sent(pauses: Floats, paces: Floats, every: float, trials: int = 200) -> float:
    """The mean number of arrivals in one pass through the intervals."""
    rng = np.random.default_rng(0)
    edges, expected = every * np.arange(len(paces) + 1), np.append(0.0, np.cumsum(paces * every))
    now, count = np.zeros(trials), 0
    while True:
        due = np.interp(now, edges, expected) + rng.exponential(size=trials)
        if not (sent := due < expected[-1]).any():
            return count / trials
        count += int(sent.sum())
        now = np.interp(due, expected, edges)
        now += pauses[(now // every).astype(np.intp).clip(max=len(paces) - 1)]
