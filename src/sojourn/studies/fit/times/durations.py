"""Fits a distribution to a sample of times, or else falls back on the sample itself."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from sojourn.io.tables.numbers import Floats
from sojourn.studies.fit.times.empirical import empirical
from sojourn.studies.fit.times.families import Family, fitted_families
from sojourn.studies.fit.times.record import CandidateFit, Plots, TimeFit
from sojourn.studies.fit.times.rounding import number

SAMPLE = 5_000
FEWEST_TO_RANK = 10
FEW_VALUES = 5  # a sample with no more different values than this is listed as it is
CLOSE_ENOUGH = 0.025  # a large sample shows every family to be a little wrong
# Over the root of the sample's size. Fitting the parameters puts it below the textbook 1.36.
KOLMOGOROV = 1.2
# On the second moment and on the mean of the longest hundredth, besides their standard errors.
MOMENT_TOLERANCE, TAIL_TOLERANCE, STANDARD_ERRORS = 0.02, 0.05, 2
MOST_LUCK = 0.1
TAIL = 0.01
MOST_POINTS = 400
# In BIC: gamma must be better by a test at about 5% to earn its fractional shape.
ERLANG_ALLOWANCE = 4.0
BINS = 30
PROBABILITIES = (np.arange(100) + 0.5) / 100


def fit_times(values: Floats) -> TimeFit | None:
    """None if no value is known."""
    values = np.sort(values[~np.isnan(values)])
    if not values.size:
        return None
    positive = values[np.searchsorted(values, 0.0, side="right") :]
    is_constant = values[-1] - values[0] <= 1e-6 * values[-1]
    ranked = [] if is_constant or len(positive) < FEWEST_TO_RANK else _ranked(positive)
    share = len(positive) / len(values)

    def observed(shares: Floats) -> Floats:
        return values[(shares * len(values)).astype(np.intp)]

    def below(bounds: Floats) -> Floats:
        return np.searchsorted(values, bounds) / len(values)

    plots = make_plots(
        observed,
        below,
        observed,
        below,
        PROBABILITIES,
        resolution(positive[:: len(positive) // SAMPLE + 1]),
    )
    if best := next((pair for pair in ranked if pair[0].fits), None):
        (name, expression), family = (best[0].family, best[0].expression), best[1]
        if share != 1:
            expression = f"sometimes({number(share, 7 if share > 0.9999 else 5)}, {expression})"
        fitted = np.diff(np.where(plots.edges > 0, 1 - share * family.sf(plots.edges), 0.0))
        quantiles = np.nan_to_num(family.ppf((PROBABILITIES - 1 + share) / share))
        plots = replace(plots, fitted_shares=fitted, fitted_quantiles=quantiles)
    elif is_constant:
        name, expression = "constant", number(values.mean(), 7)
    else:
        name, expression = "empirical", empirical(values)
    sd = float(values.std(ddof=1)) if len(values) > 1 else 0.0
    return TimeFit(
        len(values), float(values.mean()), sd, name, expression, [pair[0] for pair in ranked], plots
    )


Transform = Callable[[Floats], Floats]


def make_plots(
    observed: Transform,
    below: Transform,
    fitted: Transform,
    fitted_below: Transform,
    shares: Floats,
    step: float,
) -> Plots:
    """The plots' data, from the quantile and distribution functions of the log and the fit.

    Bins hold whole numbers of the log's `step`, or rounded times would make a comb of the
    histogram.
    """
    quantiles = observed(shares)
    width = (float(quantiles[-1]) or 1.0) * (1 + 1e-9) / BINS
    edges = np.arange(BINS + 1.0) * (math.ceil(width / step) * step if step else width)
    edges[1:] -= step / 2
    return Plots(
        edges,
        np.diff(below(edges)),
        np.diff(fitted_below(edges)),
        shares,
        quantiles,
        fitted(shares),
    )


def resolution(ordered: Floats) -> float:
    """The step to which the times were rounded, or 0."""
    steps = np.diff(ordered)
    distinct = steps[steps > 1e-6 * ordered[1:]]
    if not distinct.size or distinct.size > 0.9 * steps.size:
        return 0.0
    multiples = distinct / distinct.min()
    return float(distinct.min()) if np.abs(multiples - multiples.round()).max() < 0.01 else 0.0


def _ranked(values: Floats) -> list[tuple[CandidateFit, Family]]:
    # One value from each of equal slices stands for a long sample, with less noise than a random
    # draw.
    sample = values
    if len(values) > SAMPLE:
        sample = values[((np.arange(SAMPLE) + 0.5) * len(values) / SAMPLE).astype(np.intp)]
    points, counts = np.unique(sample, return_counts=True)
    if len(points) <= FEW_VALUES:
        return []
    size, step = len(sample), resolution(sample)
    # Near values are counted together, which changes no family's rank.
    firsts = np.unique(np.searchsorted(np.cumsum(counts), _cuts(size), side="right"))
    counts = np.add.reduceat(counts, firsts)
    bounds = (
        points[firsts[1:]] - step / 2 if step else (points[firsts[1:]] + points[firsts[1:] - 1]) / 2
    )
    below = np.cumsum(counts)[:-1] / size
    keeps_waits = _what_waits_depend_on(values)
    scored = []
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        for family in fitted_families(sample, values):
            shares = family.cdf(bounds)
            distance = float(np.abs(shares - below).max())
            chances = np.diff(shares, prepend=0.0, append=1.0).clip(1e-16)
            likelihood = float(counts @ np.nan_to_num(np.log(chances), nan=-40))
            bic = family.parameters * math.log(size) - 2 * likelihood
            bic -= ERLANG_ALLOWANCE * (family.name == "erlang")
            fits = distance <= tolerance(size) and keeps_waits(family)
            scored.append(
                (CandidateFit(family.name, family.expression, bic, distance, fits), family)
            )
    return best_first(scored)


def _cuts(size: int) -> Floats:
    """Where the cells of a sample begin. They are finest at its ends, where families differ."""
    return np.asarray((1 - np.cos(np.pi * np.arange(MOST_POINTS) / MOST_POINTS)) / 2 * size)


def _what_waits_depend_on(ordered: Floats) -> Callable[[Family], bool]:
    """A test of a family's second moment and its tail, which the distance hardly sees."""
    size, mean = len(ordered), float(ordered.mean())
    squares = (ordered / mean) ** 2
    # The family has the sample's mean, so only what that leaves open is chance.
    error = float((squares - 2 * squares.mean() * ordered / mean).std()) / math.sqrt(size)
    moment = float(squares.mean())
    # A few huge values make the moment unsure, but that is no reason to leave them out.
    luck = min(STANDARD_ERRORS * error, moment * max(MOST_LUCK, 4 / math.sqrt(size)))
    longest = ordered[-max(round(TAIL * size), 10) :]
    shares = 1 - (np.arange(20) + 0.5) ** 2 / 400 * len(longest) / size
    weights = (np.arange(20) + 0.5) / 200
    tail_error = math.hypot(longest.std(), longest.mean() - longest[0]) / math.sqrt(len(longest))

    def keeps(family: Family) -> bool:
        off = abs(1 + (family.sd / mean) ** 2 - moment)
        return off <= MOMENT_TOLERANCE * moment + luck and bool(
            abs(family.ppf(shares) @ weights - longest.mean())
            <= TAIL_TOLERANCE * longest.mean() + STANDARD_ERRORS * tail_error
        )

    return keeps


def tolerance(size: int) -> float:
    """The largest distance at which a family still fits a sample of this size."""
    return max(CLOSE_ENOUGH, KOLMOGOROV / math.sqrt(size))


def best_first(scored: list[tuple[CandidateFit, Family]]) -> list[tuple[CandidateFit, Family]]:
    """In order of BIC, which is then given above the best one's."""
    scored = sorted(scored, key=lambda pair: pair[0].bic)
    return [
        (replace(candidate, bic=candidate.bic - scored[0][0].bic), family)
        for candidate, family in scored
    ]
