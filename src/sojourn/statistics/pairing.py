"""Differences between two scenarios, with their intervals, and the verdict on each."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from sojourn.model.distributions.base import Floats
from sojourn.statistics.histograms import Durations
from sojourn.statistics.intervals import RARE_BELOW, Estimate, lopsided
from sojourn.statistics.moments import ROUNDING, Moments
from sojourn.statistics.noise.adjustment import MOST_LOSS, MOST_NARROWING
from sojourn.statistics.percentiles import is_cut_short
from sojourn.statistics.student import t_factor

# More than for one scenario's figure, because a change tells most on days that were already bad.
STRETCH = 2.5
GREATEST_SKEWNESS = 5.0
SHARED = 0.75  # of two scenarios' allowances for what they missed: the part that is taken to cancel

Verdict = Literal["higher", "lower", "unclear", "same"]
# What an interval rests on: the pairs; each scenario's own interval as well, because the event or
# the difference was seldom seen; the same, because no pair differed at all; or no chance at all.
Basis = Literal["paired", "rare", "unseen", "certain"]


@dataclass(frozen=True)
class Difference:
    """A scenario's value less the baseline's. It is None where either had no observations."""

    value: float | None
    low: float | None = None
    high: float | None = None
    basis: Basis = "paired"

    @property
    def verdict(self) -> Verdict:
        """Higher or lower only if the whole interval says so, and the same only if certain."""
        if self.low is None or self.high is None:
            return "unclear"
        if self.low > 0 or self.high < 0:
            return "higher" if self.low > 0 else "lower"
        return "same" if self.basis == "certain" else "unclear"

    @property
    def is_clear(self) -> bool:
        """Whether it is more than luck."""
        return self.verdict in ("higher", "lower")

    @property
    def half_width(self) -> float | None:
        """Half the length of the interval, if there is one."""
        return self.estimate.half_width

    @property
    def estimate(self) -> Estimate:
        """The value and its interval, to be written or drawn as any figure is."""
        return Estimate(self.value, self.low, self.high)

    def between(self, least: float, most: float) -> Difference:
        """With its interval cut to what is possible."""
        if self.low is None or self.high is None:
            return self
        return replace(self, low=max(self.low, least), high=min(self.high, most))


@dataclass(frozen=True)
class Pairs:
    """Sums over pairs of replications, for each metric, in memory that doesn't grow with them.

    A pair is (x, y, dx, dy): the baseline's amount and what it is per, and how far the scenario's
    are from those. Keeping the gaps, and measuring from the first pair, keeps small differences
    clear of rounding.
    """

    first: Floats  # metric x 4
    products: Floats  # metric x 5 x 5 x 5: of three factors, each 1 or a member of the pair
    differing: Floats  # how many pairs were not equal

    @classmethod
    def after(
        cls, earlier: Pairs | None, base: tuple[Floats, Floats], other: tuple[Floats, Floats]
    ) -> Pairs:
        """From the amounts and pers of one more batch, each replication x metric."""
        own, gaps = np.stack(base, -1), np.stack(other, -1) - np.stack(base, -1)
        rows = np.concatenate([own, gaps], -1)
        first = rows[0] if earlier is None else earlier.first
        factors = np.concatenate([np.ones_like(rows[..., :1]), rows - first], -1)
        products = np.einsum("rmi,rmj,rmk->mijk", factors, factors, factors)
        differing = (np.abs(gaps) > ROUNDING * np.abs(own)).any(-1).sum(0) * 1.0
        if earlier is None:
            return cls(first, products, differing)
        return cls(first, earlier.products + products, earlier.differing + differing)

    @property
    def count(self) -> int:
        """How many pairs there are."""
        return int(self.products[0, 0, 0, 0])

    def error_and_skew(self, metric: int) -> tuple[float, float]:
        """Of the difference between the two ratios, by the delta method."""
        products = self.products[metric]
        count = products[0, 0, 0]
        means = products[0, 0, 1:] / count
        x, y, dx, dy = self.first[metric] + means
        base, other = x / y, (x + dx) / (y + dy)
        slopes = np.array(
            [1 / (y + dy) - 1 / y, base / y - other / (y + dy), 1 / (y + dy), -other / (y + dy)]
        )
        weights = np.array([-slopes @ means, *slopes])
        square = weights @ products[0] @ weights
        if square <= 1e-13 * (np.abs(weights) @ np.abs(products[0]) @ np.abs(weights)):
            return 0.0, 0.0  # what is left of equal sums is only rounding
        skew = products @ weights @ weights @ weights / count / (square / count) ** 1.5
        error = math.sqrt(square / (count - 1) / count)
        return error, float(np.clip(skew / math.sqrt(count), -1, 1))


def _gap(base: Estimate, other: Estimate) -> float | None:
    if base.value is None or other.value is None:
        return None
    if math.isclose(base.value, other.value, rel_tol=ROUNDING):
        return 0.0
    return other.value - base.value


def certain_difference(base: Estimate, other: Estimate) -> Difference:
    """Where chance had no part in it, so that the interval is a point."""
    gap = _gap(base, other)
    return Difference(gap, gap, gap, "certain")


def verdict_between(base: Estimate, other: Estimate) -> Verdict:
    """On `other` against `base`, where only their intervals are at hand and not their pairs.

    It takes the furthest ends, which holds however the two runs were paired. So it may be unclear
    where `compare` can tell. Runs that gave the very same value and interval are the same.
    """
    if (base.value, base.low, base.high) == (other.value, other.low, other.high):
        return "same"
    if base.low is None or other.low is None:
        return "unclear"
    base_high, other_high = (
        math.inf if each.high is None else each.high + ROUNDING * abs(each.high)
        for each in (base, other)
    )
    return Difference(_gap(base, other), other.low - base_high, other_high - base.low).verdict


def _reaches(
    base: Estimate, other: Estimate, correlation: float = 0.0
) -> tuple[float, float] | None:
    """How far down and up the difference may lie, going by each side's own interval."""
    sides = []
    for each in (base, other):
        if each.value is None or each.low is None or each.high is None:
            return None
        sides.append((each.value - each.low, each.high - each.value))
    (base_down, base_up), (other_down, other_up) = sides
    if math.inf in (base_down, base_up, other_down, other_up):
        return math.hypot(other_down, base_up), math.hypot(other_up, base_down)
    # As far as the errors are shared, both true values lie on the same side, and only the gap in
    # reach counts.
    shared = max(abs(other_down - base_down), abs(other_up - base_up))
    down, up = (
        math.sqrt((1 - correlation) * (a * a + b * b) + max(correlation, 0.0) * shared**2)
        for a, b in ((other_down, base_up), (other_up, base_down))
    )
    return down, up


def _is_few(seen: float, among: float) -> bool:
    return seen < min(RARE_BELOW, among / 2)


def is_rare(moments: Moments, column: int, own: Estimate, is_share: bool) -> bool:
    """Whether few replications saw a chance event or, for a share, a job that it missed."""
    seen = min(moments.with_some[column], moments.with_less[column] if is_share else math.inf)
    return bool(own.half_width) and _is_few(seen, moments.observed[column])


def mean_difference(
    base: Estimate,
    other: Estimate,
    pairs: Pairs,
    metric: int,
    observed: int,
    rare: bool,
    confidence: float,
) -> Difference:
    """From the pairs. `base` and `other` have their intervals at this confidence.

    `observed` replications saw a job in both.
    """
    gap, unpaired = _gap(base, other), _reaches(base, other)
    if gap is None or unpaired is None:
        return Difference(gap)
    error, skew = pairs.error_and_skew(metric)
    factor = t_factor(confidence, observed - 1)
    # Differences in a queue are skewed, and t then falls short on the long side. This is the first
    # Cornish-Fisher term. It is not taken off the short side, because a sample's skew is uncertain.
    lean = skew * (2 * factor**2 + 1) / 6
    down, up = error * (factor + max(-lean, 0.0)), error * (factor + max(lean, 0.0))
    # A few pairs can't show their skew: those that missed the bad days have a small gap, spread and
    # skew all at once. So the side away from 0 is stretched as for any amount, but no further than
    # the greatest skewness would take it.
    half = error * factor
    far = min(
        float(lopsided(abs(gap), half, STRETCH)),
        half * (1 + GREATEST_SKEWNESS * factor / 3 / math.sqrt(observed)),
    )
    down, up = max(down, far * (gap < 0)), max(up, far * (gap > 0))
    differing = pairs.differing[metric]
    if not rare and not _is_few(differing, observed):
        return Difference(gap, gap - down, gap + up)
    # A handful of unequal pairs, or none, says little about how large the next one may be.
    down, up = max(down, unpaired[0]), max(up, unpaired[1])
    return Difference(gap, gap - down, gap + up, "rare" if gap or differing else "unseen")


def narrower(plain: Difference, adjusted: Difference, roughness: float) -> Difference:
    """The difference with control variates, within the limits that hold for any adjusted figure.

    `roughness` is what `for_roughness` gives for the rougher side.
    """
    value, low, high, half = adjusted.value, adjusted.low, adjusted.high, adjusted.half_width
    if plain.basis != "paired" or not (plain.half_width and half):
        return plain
    assert value is not None and low is not None and high is not None
    factor = max(roughness, plain.half_width / MOST_NARROWING / half)
    if not factor * half < MOST_LOSS * plain.half_width:
        return plain
    return replace(
        adjusted, low=value - factor * (value - low), high=value + factor * (high - value)
    )


def allowing_for(
    difference: Difference, base: tuple[float, float], other: tuple[float, float]
) -> Difference:
    """Widened by how far what was missed could lower and raise each side.

    Pairs miss the same things, so most of it cancels.
    """
    if difference.low is None or difference.high is None:
        return difference

    def beyond(own: float, others: float) -> float:
        if own == math.inf or others == math.inf:
            return own
        return max(own - SHARED * others, 0.0)

    down = beyond(other[0], base[0]) + beyond(base[1], other[1])
    up = beyond(other[1], base[1]) + beyond(base[0], other[0])
    return replace(difference, low=difference.low - down, high=difference.high + up)


def percentile_difference(
    own: tuple[Estimate, Estimate], base: Durations, other: Durations, percent: float
) -> Difference:
    """Joins the two percentiles' intervals, allowing for how their groups' errors move together."""
    gap, correlation = _gap(*own), 0.0
    if gap is None:
        return Difference(None)
    (first, first_bin), (second, second_bin) = (each.influence(percent) for each in (base, other))
    basis: Basis = "rare"
    # Very large models keep fewer groups, and two that keep different numbers can't be matched.
    if len(first) == len(second):
        groups = zip(base.groups, other.groups, strict=True)
        differing = sum(
            not (np.array_equal(a[0], b[0]) and np.array_equal(a[1], b[1])) for a, b in groups
        )
        beyond = min(each.groups_beyond(percent) for each in (base, other))
        # The reach of an interval that runs into the longest time seen says nothing of the spread.
        is_cut = any(map(is_cut_short, own, (base, other)))
        if not is_cut and not _is_few(min(differing, beyond), len(first)):
            basis = "paired"
            spread = math.sqrt((first @ first) * (second @ second))
            correlation = min(float(first @ second) / (spread or math.inf), 1.0)
        elif not differing:
            basis = "unseen"
    if (reaches := _reaches(*own, correlation)) is None:
        return Difference(gap)
    # Pairing cancels chance, but not the width of the bins.
    blur = max(correlation, 0.0) * (first_bin + second_bin)
    return Difference(
        gap, gap - math.hypot(reaches[0], blur), gap + math.hypot(reaches[1], blur), basis
    )
