"""Intervals for a model's own measures, which may have any sign and may never have been seen.

Nothing is known of a measure but its expression. So what a run may have missed is judged by the
range of that expression, and where the range has no end, neither has the interval.
"""

from __future__ import annotations

import math

import numpy as np

from sojourn.model.distributions.base import Floats
from sojourn.model.expressions.live.terms import Reads
from sojourn.model.planning.validation import Plan
from sojourn.statistics.histograms import Durations
from sojourn.statistics.intervals import (
    RARE_BELOW,
    SKEW,
    Estimate,
    bounds,
    half_widths,
    lopsided,
    poisson_upper,
)
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.layout import Layout
from sojourn.statistics.measuring.ranges import NOT_NEGATIVE, SHARES, ValueRange, range_of
from sojourn.statistics.moments import ROUNDING, Moments
from sojourn.statistics.percentiles import is_cut_short, is_unbounded
from sojourn.statistics.student import t_factor


class MeasureIntervals:
    """`stay` is how long a job usually stays at a node, which is how long a state tends to last."""

    def __init__(self, plan: Plan, layout: Layout, confidence: float, stay: float) -> None:
        self.plan = plan
        self.layout = layout
        self.confidence = confidence
        self.stay = stay
        self._ranges: dict[str, ValueRange] = {}

    def range_at(self, text: str) -> ValueRange:
        """What one job, moment or replication can give the figure at this address."""
        if text not in self._ranges:
            address = self.layout.whole.columns[self.layout.places[text]].address
            self._ranges[text] = self._range(address)
        return self._ranges[text]

    def _range(self, address: Address) -> ValueRange:
        measure = address.measure
        if address.unit == "share":
            return SHARES
        if measure is None or measure.is_share:
            return NOT_NEGATIVE
        term = self.plan.parts.measures[measure.name].rule.term
        has_once = self._has_once(measure.name)
        low, high = ValueRange() if term is None else range_of(term, self.range_at, has_once)
        if address.definition.per is None:  # a total, over any number of jobs
            return ValueRange(-math.inf if low < 0 else 0.0, math.inf if high > 0 else 0.0)
        return ValueRange(low, high)

    def _has_once(self, measure: str) -> bool:
        return ("measures", measure) in self.plan.varying

    def _is_left_to_chance(self, address: Address) -> bool:
        assert address.measure is not None
        measure = self.plan.parts.measures[address.measure.name]
        known = Reads.TIMETABLE if measure.kind == "over_time" else Reads.NOTHING
        return self.plan.is_random and (
            self._has_once(measure.name)
            or any(rule.reads & ~known for rule in (measure.rule, measure.condition) if rule)
        )

    def _spell(self, address: Address, weight: Floats) -> Floats:
        """How much of a replication's weight one unseen spell takes, as for built-in metrics."""
        assert address.measure is not None
        if address.measure.kind == "per_run" or address.definition.is_maximum:
            return np.ones_like(weight)
        if self._has_once(address.measure.name):
            return weight  # an unseen value would hold for a whole replication
        step = self.stay if address.measure.kind == "over_time" else 1.0
        spell: Floats = np.minimum(np.sqrt(weight * step), weight) if step else weight
        return spell

    def bounds(self, address: Address, moments: Moments) -> tuple[Floats, Floats, Floats]:
        """The value and the ends of its interval, from the moments of this figure alone."""
        weight = moments.y * moments.count / np.maximum(moments.observed, 1)
        spell = self._spell(address, weight) * self._is_left_to_chance(address)
        if address.unit == "share":
            is_per_run = address.measure and address.measure.kind == "per_run"
            if is_per_run and moments.count > 1 and np.all(spell):
                return _binomial(moments, self.confidence)
            return bounds(moments, self.confidence, np.array(True), spell, spell)
        value, half = moments.ratio(), half_widths(moments, self.confidence)
        least, most = self.range_at(address)
        factor = t_factor(self.confidence, max(moments.count - 1, 1))
        # Either side may be the long one. This is the first Cornish-Fisher term for that skewness.
        either = half * (1 + SKEW * factor / 3 / np.sqrt(np.maximum(moments.observed, 1)))
        skewed = np.maximum(lopsided(np.abs(value), half, SKEW), either)
        down = half if least >= 0 else skewed if most <= 0 else either
        up = half if most <= 0 else skewed if least >= 0 else either
        is_count = address.unit == "count"
        with np.errstate(divide="ignore", invalid="ignore"):
            per, seen = moments.y * moments.count, moments.with_some
            # Few replications gave anything but 0: a Poisson number of spells, of uncertain size.
            spells = poisson_upper(seen, self.confidence) / seen * (1 + 2 / seen) - 1
            is_rare = (
                (spell > 0) & (seen > 0) & (seen < np.minimum(RARE_BELOW, moments.observed / 2))
            )
            rare = np.where(is_rare, value * spells, 0.0)
            # They all gave the same, which may be luck.
            missed = poisson_upper(0 * seen, self.confidence) * spell / per
            is_level = (spell > 0) & (half <= ROUNDING * np.abs(value))
            below, above = (
                np.where(is_level, missed * _unseen_size(value, room, is_count), 0.0)
                for room in (value - least, most - value)
            )
        unknown = np.where(moments.observed < 2, np.nan, 0.0)
        low = np.maximum(value - np.maximum.reduce([down, -rare, below]), np.minimum(least, value))
        high = np.minimum(value + np.maximum.reduce([up, rare, above]), np.maximum(most, value))
        return value, low + unknown, high + unknown

    def percentile(
        self, address: Address, durations: Durations, mean: Estimate, percent: float, missing: float
    ) -> Estimate:
        """`missing` is the share of the values that the run may have put on the wrong side."""
        [own] = durations.percentiles([percent], missing)
        if own.value is None or own.low is None or own.high is None:
            return own
        if not self._is_left_to_chance(address):
            return own
        assert durations.replications
        weight = np.array(durations.count / durations.replications)
        missed = poisson_upper(0 * weight, self.confidence) * self._spell(address, weight)
        unseen, (least, most) = float(missed) / durations.count, self.range_at(address)
        value, low, high = own.value, own.low, own.high
        is_at_top = is_cut_short(own, durations) or value >= durations.longest
        is_beyond_sight = is_at_top and unseen > 1 - percent / 100
        if is_beyond_sight or is_unbounded(own, durations, percent, missing):
            high = math.inf
        elif value < durations.longest <= high and least >= 0 and mean.value and mean.high:
            # The truth need not end at the highest value seen. Amounts scale roughly with the mean.
            high = max(high, value * mean.high / mean.value)
        if low <= durations.shortest and unseen + missing > percent / 100:
            low = -math.inf
        return Estimate(value, max(low, min(least, value)), min(high, max(most, value)))


def _binomial(moments: Moments, confidence: float) -> tuple[Floats, Floats, Floats]:
    """Clopper and Pearson's exact interval, since each replication is one independent trial."""
    from scipy.special import betaincinv

    true, false = moments.with_some, moments.observed - moments.with_some
    low = np.where(true > 0, betaincinv(true, false + 1, (1 - confidence) / 2), 0.0)
    high = np.where(false > 0, betaincinv(true + 1, false, (1 + confidence) / 2), 1.0)
    unknown = np.where(moments.observed > 0, 0.0, np.nan)
    return np.minimum(moments.ratio(), 1.0), low + unknown, high + unknown


def _unseen_size(value: Floats, room: Floats, is_count: bool) -> Floats:
    """How far from the only value seen another may lie: to the end of the range, if it has one.

    Otherwise the value itself gives the scale, and a 0 gives none.
    """
    scale = np.where(value != 0, np.abs(value), 1.0 if is_count else np.inf)
    size: Floats = np.where(np.isfinite(room), room, scale)
    return size
