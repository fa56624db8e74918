"""How long jobs will wait.

A served job shows only that its patience was longer than its wait: it is censored.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import optimize

from sojourn.formats.logs.visits import Visits
from sojourn.io.tables.numbers import Floats
from sojourn.studies.fit.stations.record import PatienceFit
from sojourn.studies.fit.times import families
from sojourn.studies.fit.times.durations import PROBABILITIES, best_first, make_plots, tolerance
from sojourn.studies.fit.times.families import Family
from sojourn.studies.fit.times.record import CandidateFit
from sojourn.studies.fit.times.rounding import number

FEWEST_TO_RANK = 30
MOST_AT_ONCE = 0.02  # the share of abandonments with no wait above which no shape can be told
SLICES = 300
# Beyond the point where this share still waits, the log's curve is too rough to judge by.
FEWEST_AT_RISK = 0.02
CLEARLY_BETTER = 6.0  # in BIC


def fit_patience(visits: Visits) -> PatienceFit | None:
    """None if nobody gave up after a known wait."""
    known = ~np.isnan(visits.wait)
    gave_up, outlasted = (
        np.sort(visits.wait[known & rows]) for rows in (visits.abandoned, visits.served)
    )
    total = float(gave_up.sum() + outlasted.sum())
    if not gave_up.size or not total:
        return None
    mean, waiting = total / len(gave_up), outlasted[outlasted > 0]
    times, gone, at_risk = _kaplan_meier(gave_up, waiting)
    trusted = at_risk >= min(max(FEWEST_AT_RISK * at_risk[0], 10), at_risk[0])
    tried = [families.exponential(mean)]
    longest = max(gave_up[-1], waiting.max(initial=0))
    is_constant = len(gave_up) > 2 and longest <= gave_up[0] * (1 + 1e-6)
    if len(gave_up) >= FEWEST_TO_RANK and np.mean(gave_up == 0) <= MOST_AT_ONCE and not is_constant:
        likelihood = _likelihood(gave_up, waiting)
        tried += [
            _most_likely(make, likelihood, mean)
            for make in (families.weibull, families.gamma, families.lognormal)
        ]
        scores = [
            family.parameters * math.log(len(gave_up)) - 2 * likelihood(family) for family in tried
        ]
    else:
        scores = [0.0]
    scored = []
    for family, bic in zip(tried, scores, strict=True):
        distance = float(np.abs(family.cdf(times[trusted]) - gone[trusted]).max())
        fits = distance <= 2 * tolerance(len(gave_up))
        scored.append((CandidateFit(family.name, family.expression, bic, distance, fits), family))
    ranked = best_first(scored)
    # Most of a patience distribution lies beyond the waits that were seen, so the simplest one gets
    # the doubt.
    chosen, family = next(
        (pair for pair in ranked if pair[1] is tried[0] and pair[0].bic < CLEARLY_BETTER), ranked[0]
    )
    plots = make_plots(
        lambda shares: times[np.searchsorted(gone, shares).clip(max=len(times) - 1)],
        lambda bounds: np.append(0.0, gone)[np.searchsorted(times, bounds)],
        family.ppf,
        family.cdf,
        PROBABILITIES * gone[trusted][-1],
        0.0,
    )
    name, expression, candidates = chosen.family, chosen.expression, [pair[0] for pair in ranked]
    if is_constant:
        name, expression, candidates = "constant", number(gave_up.mean(), 7), []
        plots = replace(
            plots, fitted_shares=plots.observed_shares, fitted_quantiles=plots.observed_quantiles
        )
    count, naive = len(gave_up) + len(outlasted), float(gave_up.mean())
    return PatienceFit(count, len(gave_up), total, mean, naive, name, expression, candidates, plots)


def _kaplan_meier(gave_up: Floats, outlasted: Floats) -> tuple[Floats, Floats, Floats]:
    """Each time at which some gave up, the share out of patience by then, and those waiting."""
    times, counts = np.unique(gave_up, return_counts=True)
    at_risk = sum(len(waits) - np.searchsorted(waits, times) for waits in (gave_up, outlasted))
    return times, 1 - np.cumprod(1 - counts / at_risk), np.asarray(at_risk, dtype=np.float64)


def _likelihood(gave_up: Floats, outlasted: Floats) -> Callable[[Family], float]:
    # A wait of 0 was rounded down from one too short to record.
    ended = _condensed(np.maximum(gave_up, gave_up[gave_up > 0][0] / 2))
    lasted = _condensed(outlasted)

    def logarithm(family: Family) -> float:
        with np.errstate(all="ignore"):
            survivals = np.log(family.sf(lasted[0]).clip(1e-300))
            total = ended[1] @ family.logpdf(ended[0]) + lasted[1] @ survivals
        return float(total) if np.isfinite(total) else -1e300

    return logarithm


def _condensed(ordered: Floats) -> tuple[Floats, Floats]:
    """Slices' means and sizes, so that a long log costs no more to fit.

    Slices are finest at both ends.
    """
    cuts = np.unique(
        np.round(len(ordered) * (1 - np.cos(np.linspace(0, np.pi, SLICES))) / 2).astype(np.intp)
    )
    sizes = np.diff(cuts).astype(np.float64)
    return np.add.reduceat(ordered, cuts[:-1]) / sizes if ordered.size else ordered, sizes


def _most_likely(
    make: Callable[[float, float], Family], likelihood: Callable[[Family], float], mean: float
) -> Family:
    def family(point: Floats) -> Family:
        return make(math.exp(point[0]), mean * math.exp(point[1]))

    # The bounds keep the mean and sd, which the model file states, within the numbers that it can
    # hold.
    shapes = (-5.0, math.log(4.0)) if make is families.lognormal else (-2.0, 5.0)
    options = {
        "initial_simplex": [[0.0, 0.0], [0.4, 0.0], [0.0, -0.4]],
        "xatol": 1e-3,
        "fatol": 1e-2,
    }
    best = optimize.minimize(  # type: ignore[call-overload]
        lambda point: -likelihood(family(point)),
        np.zeros(2),
        method="Nelder-Mead",
        bounds=[shapes, (-8.0, 8.0)],
        options=options,
    )
    return family(best.x)
