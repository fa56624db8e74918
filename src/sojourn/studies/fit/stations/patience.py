"""How long jobs will wait.

A served job shows only that its patience was longer than its wait: it is censored.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import optimize

from sojourn.formats.logs.labels import Codes
from sojourn.formats.logs.visits import Visits
from sojourn.io.tables.numbers import Floats
from sojourn.io.tables.table import Flags
from sojourn.studies.fit.stations.record import PatienceFit
from sojourn.studies.fit.times import families
from sojourn.studies.fit.times.durations import (
    PROBABILITIES,
    SAMPLE,
    best_first,
    make_plots,
    resolution,
    tolerance,
)
from sojourn.studies.fit.times.families import Family
from sojourn.studies.fit.times.record import CandidateFit
from sojourn.studies.fit.times.rounding import number, numbers

FEWEST_TO_RANK = 30
FEWEST_TO_LIST, LISTED = 100, 40  # where no family fits: abandonments, and values in the list
SLICES = 150
# Beyond the point where this share still waits, the log's curve is too rough to judge by.
FEWEST_AT_RISK = 0.02
CLEARLY_BETTER = 6.0  # in BIC
SHAPES = families.weibull, families.gamma, families.lognormal


def rounding_of(waits: Floats) -> float:
    """The step to which the waits were rounded, or 0."""
    waits = waits[waits > 0]
    return resolution(np.sort(waits[:: len(waits) // SAMPLE + 1]))


def fit_patience(visits: Visits, like: PatienceFit | None = None) -> PatienceFit | None:
    """None if nobody gave up after a known wait. A refit keeps the family of `like`."""
    known = ~np.isnan(visits.wait)
    quit_after, outlasted = (
        np.sort(visits.wait[known & rows]) for rows in (visits.abandoned, visits.served)
    )
    # A wait that was rounded to 0 counts towards the mean, but says nothing of the shape.
    gave_up, waiting = quit_after[quit_after > 0], outlasted[outlasted > 0]
    if not gave_up.size:
        return None
    total, step = float(gave_up.sum() + waiting.sum()), rounding_of(visits.wait)
    mean, curve = total / len(quit_after), _Survival.of(gave_up, waiting, step)
    ranked = _ranked(curve, gave_up, waiting, mean, step, like.family if like else None)
    # Most of a patience distribution lies beyond the waits that were seen, so the simplest one gets
    # the doubt.
    fitting = [pair for pair in ranked if pair[0].fits] or ranked
    chosen, family = next(
        (
            pair
            for pair in fitting
            if pair[0].family == "exponential" and pair[0].bic < fitting[0][0].bic + CLEARLY_BETTER
        ),
        fitting[0],
    )
    plots = make_plots(
        curve.ppf,
        lambda bounds: np.append(0.0, curve.gone)[np.searchsorted(curve.times, bounds)],
        family.ppf,
        family.cdf,
        PROBABILITIES * curve.gone[-1],
        0.0,
    )
    name, expression, candidates = chosen.family, chosen.expression, [pair[0] for pair in ranked]
    longest = max(gave_up[-1], waiting.max(initial=0))
    if len(gave_up) > 2 and longest <= gave_up[0] * (1 + 1e-6) + step * (len(gave_up) > 20):
        name, expression, candidates = "constant", number(gave_up.mean(), 7), []
    elif not chosen.fits and len(gave_up) >= FEWEST_TO_LIST:
        name, expression = "empirical", curve.expression()
    if name != chosen.family:
        plots = replace(
            plots, fitted_shares=plots.observed_shares, fitted_quantiles=plots.observed_quantiles
        )
    count, naive = len(quit_after) + len(outlasted), float(quit_after.mean())
    return PatienceFit(
        count, len(quit_after), total, mean, naive, name, expression, candidates, plots
    )


def draw_patience(waits: Floats, served: Flags, classes: Codes, rng: np.random.Generator) -> Floats:
    """Its own wait for a job that gave up. Another's is drawn from beyond its wait."""
    waits, luck = np.nan_to_num(waits), rng.random(len(waits))
    patience, step = waits.copy(), rounding_of(waits)
    for kind in np.unique(classes):
        own = classes == kind
        like = (own if np.sum(own & ~served) >= FEWEST_TO_RANK else True) & (waits > 0)
        curve = _Survival.of(np.sort(waits[like & ~served]), np.sort(waits[like & served]), step)
        rows = own & served
        patience[rows] = np.maximum(curve.beyond(waits[rows], luck[rows]), waits[rows])
    return patience


def shorter_than(limits: Floats, outlasted: Floats, luck: Floats) -> Floats:
    """A patience below each limit, from the family that best explains who stayed and who didn't."""
    (ended, ends), (lasted, lasts) = (_condensed(np.sort(own)) for own in (limits, outlasted))

    def likelihood(family: Family) -> float:
        with np.errstate(all="ignore"):
            chances = np.append(family.cdf(ended), family.sf(lasted)).clip(1e-300)
        return float(np.nan_to_num(np.append(ends, lasts) @ np.log(chances), nan=-1e300))

    mean = float(outlasted.sum() + limits.sum() / 2) / len(limits)
    makers = (lambda shape, own: families.exponential(own), *SHAPES)
    tried = (_most_likely(make, likelihood, mean) for make in makers)
    best = max(tried, key=lambda own: 2 * likelihood(own) - own.parameters * CLEARLY_BETTER)
    return np.minimum(best.ppf(luck * best.cdf(limits)), limits)


@dataclass(frozen=True)
class _Survival:
    """Kaplan and Meier's estimate while enough still wait, and an exponential tail from there."""

    times: Floats  # at which some gave up
    gone: Floats  # the share out of patience by then
    tail: float  # the mean of what is left

    @classmethod
    def of(cls, gave_up: Floats, outlasted: Floats, step: float) -> _Survival:
        times, counts = np.unique(gave_up, return_counts=True)
        # Within one step of the clock, half of those who were served went first.
        served = np.searchsorted(outlasted, times) + np.searchsorted(outlasted, times + step / 2)
        at_risk = len(gave_up) - np.searchsorted(gave_up, times) + len(outlasted) - served / 2
        trusted = at_risk >= min(max(FEWEST_AT_RISK * at_risk[0], 10), at_risk[0])
        since = gave_up[-(len(gave_up) // 3 + 1)] * (len(gave_up) >= FEWEST_TO_RANK)
        exposed = sum((waits - since).clip(0).sum() for waits in (gave_up, outlasted))
        tail = float(exposed / max(np.sum(gave_up > since), 1))
        return cls(times[trusted], (1 - np.cumprod(1 - counts / at_risk))[trusted], tail)

    def ppf(self, shares: Floats) -> Floats:
        return self.times.take(np.searchsorted(self.gone, shares), mode="clip")

    def beyond(self, waits: Floats, luck: Floats) -> Floats:
        passed = np.append(0.0, self.gone)[np.searchsorted(self.times, waits, "right")]
        shares = passed + luck * (1 - passed)
        left = (1 - shares).clip(1e-12) / max(1 - self.gone[-1], 1e-12)
        late = np.maximum(waits, self.times[-1]) - self.tail * np.log(left)
        return np.where(shares <= self.gone[-1], self.ppf(shares), late)

    def expression(self) -> str:
        share = round(float(self.gone[-1]), 4)
        slices = self.ppf((np.arange(20 * LISTED) + 0.5) / (20 * LISTED) * share)
        listed = f"empirical({numbers(slices.reshape(LISTED, -1).mean(axis=1), 4)})"
        if share == 1 or not self.tail:
            return listed
        rest = f"{number(self.times[-1])} + {families.exponential(self.tail).expression}"
        return f"mixture([{listed}, {rest}], {numbers([share, 1 - share])})"


def _ranked(
    curve: _Survival, gave_up: Floats, outlasted: Floats, mean: float, step: float, only: str | None
) -> list[tuple[CandidateFit, Family]]:
    tried, likelihood = [families.exponential(mean)], _likelihood(gave_up, outlasted, step)
    if len(gave_up) >= FEWEST_TO_RANK and np.ptp(gave_up) > 1e-6 * gave_up[0]:
        tried += [
            _most_likely(make, likelihood, mean) for make in SHAPES if only in (None, make.__name__)
        ]
    scored = []
    for family in tried:
        bic = family.parameters * math.log(len(gave_up)) - 2 * likelihood(family)
        left = family.sf(np.append(0.0, curve.times) + step / 2).clip(1e-300)
        distance = float(np.abs(1 - left[1:] / left[0] - curve.gone).max())
        fits = distance <= 2 * tolerance(len(gave_up))
        scored.append((CandidateFit(family.name, family.expression, bic, distance, fits), family))
    return best_first(scored)


def _likelihood(gave_up: Floats, outlasted: Floats, step: float) -> Callable[[Family], float]:
    """Given that each wait was long enough not to be rounded to 0."""
    (ended, ends), (lasted, lasts) = _condensed(gave_up), _condensed(outlasted)

    def logarithm(family: Family) -> float:
        with np.errstate(all="ignore"):
            if step:
                times = np.concatenate([ended, lasted, [0.0]])
                early, late = family.sf(np.append(times - step / 2, times + step / 2)).reshape(
                    2, -1
                )
                chances = np.where(np.arange(len(times)) < len(ended), early - late, early + late)
                logs = np.log(np.append(chances[:-1], late[-1]).clip(1e-300))
                total = np.concatenate([ends, lasts, [-ends.sum() - lasts.sum()]]) @ logs
            else:
                total = ends @ family.logpdf(ended) + lasts @ np.log(family.sf(lasted).clip(1e-300))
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
        "xatol": 3e-3,
        "fatol": 3e-2,
    }
    best = optimize.minimize(  # type: ignore[call-overload]
        lambda point: -likelihood(family(point)),
        np.zeros(2),
        method="Nelder-Mead",
        bounds=[shapes, (-8.0, 8.0)],
        options=options,
    )
    return family(best.x)
