"""The value of a formula on the replications so far, with its interval."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from sojourn.errors import InputError
from sojourn.model.distributions.base import Floats
from sojourn.runner.experiment import Experiment
from sojourn.runner.rounds import Replications
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.layout import Column
from sojourn.statistics.sample import BatchSums
from sojourn.statistics.student import t_factor
from sojourn.studies.decisions.formulas import Formula

GROUPS = 20
MOST_POINTS = 64  # at which a formula that jumps is worked out


@dataclass(frozen=True)
class GroupSums:
    """Both sides of each metric's ratio, summed over groups of replications by their index.

    That pairs metrics, and settings, in flat memory.
    """

    sums: Floats | None = None  # side x group x column

    def plus(self, indices: range, batches: Sequence[BatchSums]) -> GroupSums:
        """With these replications too."""
        [batch] = batches
        return self.with_rows(indices, batch.amounts, batch.pers)

    def with_rows(self, indices: range, amounts: Floats, pers: Floats) -> GroupSums:
        """The same for rows of either side, one for each index."""
        shape, groups = (2, GROUPS, amounts.shape[1]), np.array(indices) % GROUPS
        sums = np.zeros(shape) if self.sums is None else self.sums.copy()
        np.add.at(sums[0], groups, amounts)
        np.add.at(sums[1], groups, pers)
        return GroupSums(sums)


def grouped_replications(experiment: Experiment) -> Replications:
    """None yet, but ready to keep the sums that `DeltaMethod` needs."""
    return Replications(experiment, sums=GroupSums())


@dataclass(frozen=True)
class PairedEstimate:
    """An estimate that can be compared closely with another from the same random numbers."""

    estimate: Estimate
    deviations: Floats  # what each group of replications adds to its error, to first order
    # The part of the half-width that has no groups: of percentiles, rare events and heavy tails.
    unpaired: float = 0.0

    @classmethod
    def exactly(cls, value: float | None) -> PairedEstimate:
        """One that chance plays no part in."""
        return cls(Estimate(value, value, value), np.zeros(GROUPS))

    def half_width_from(self, other: PairedEstimate, confidence: float) -> float:
        """Of the difference between the two, in which their common luck cancels."""
        paired = _half_width(self.deviations - other.deviations, confidence)
        return paired + math.hypot(self.unpaired, other.unpaired)


def _half_width(deviations: Floats, confidence: float) -> float:
    variance = float(deviations @ deviations) * GROUPS / (GROUPS - 1)
    return t_factor(confidence, GROUPS - 1) * math.sqrt(variance)


def _ends(estimate: Estimate, slope: float) -> list[float]:
    """How far down and up a metric's interval can take a formula."""
    if estimate.value is None or estimate.low is None or estimate.high is None:
        return [-math.inf, math.inf]
    return sorted(slope * (end - estimate.value) for end in (estimate.low, estimate.high))


class DeltaMethod:
    """Estimates formulas for one setting, allowing for metrics that move together."""

    def __init__(
        self, replications: Replications, setting: Mapping[str, Any], confidence: float
    ) -> None:
        self.sums, self.setting, self.confidence = replications.sums.sums, setting, confidence
        self.plan = replications.experiment.plan
        self.estimator = replications.estimator()
        self.estimator.confidence = confidence
        if (adjusted := self.estimator.grouped()) is not None:
            self.sums = GroupSums().with_rows(range(len(adjusted[0])), *adjusted).sums
        self.by_column = self.estimator.means()
        # By address, because a subject's features may differ from one setting to another.
        means = enumerate(self.by_column.items())
        self.means = {column.address: (index, estimate) for index, (column, estimate) in means}

    def of(self, formula: Formula) -> PairedEstimate:
        """It has no value if one of its metrics has none, or if its arithmetic fails."""
        metrics = {name: self._metric(column) for name, column in formula.metrics.items()}
        if formula.column is not None:
            return next(iter(metrics.values()))
        values = {
            name: each.estimate.value
            for name, each in metrics.items()
            if each.estimate.value is not None
        }
        if len(values) < len(metrics):
            return PairedEstimate.exactly(None)
        try:
            value = formula.value(self.plan, self.setting, values)
            if formula.jumps:
                return self._across(formula, metrics, value)
            slopes = {name: self._slope(formula, values, name, value) for name in metrics}
        except InputError:
            return PairedEstimate.exactly(None)  # such as a division by a metric that is 0 here
        deviations = sum(
            (slopes[name] * each.deviations for name, each in metrics.items()), np.zeros(GROUPS)
        )
        unpaired = sum(
            abs(slopes[name]) * each.unpaired for name, each in metrics.items() if slopes[name]
        )
        half = _half_width(deviations, self.confidence) + unpaired
        if half < math.inf:
            return PairedEstimate(Estimate(value, value - half, value + half), deviations, unpaired)
        # A metric with no upper bound still has a lower one, so each is taken to its own ends.
        ends = [
            _ends(each.estimate, slopes[name]) for name, each in metrics.items() if slopes[name]
        ]
        low, high = (value + sum(side) for side in zip(*ends, strict=True))
        return PairedEstimate(Estimate(value, low, high), deviations, unpaired)

    def _across(
        self, formula: Formula, metrics: Mapping[str, PairedEstimate], value: float
    ) -> PairedEstimate:
        """The least and the most that it comes to, on a grid over its metrics' intervals."""
        ranges = [(each.estimate.low, each.estimate.high) for each in metrics.values()]
        ends = np.array(ranges, dtype=np.float64)  # an end that is missing becomes NaN
        points = int(MOST_POINTS ** (1 / len(metrics)))
        low, high = -math.inf, math.inf
        if points > 1 and np.isfinite(ends).all():
            grid = product(*(np.linspace(first, last, points).tolist() for first, last in ends))
            with suppress(InputError):
                found = [
                    formula.value(self.plan, self.setting, dict(zip(metrics, point, strict=True)))
                    for point in grid
                ]
                low, high = min(value, *found), max(value, *found)
        unpaired = max(high - value, value - low)
        return PairedEstimate(Estimate(value, low, high), np.zeros(GROUPS), unpaired)

    def _slope(self, formula: Formula, values: dict[str, float], name: str, value: float) -> float:
        step = 1e-6 * (abs(values[name]) or 1.0)
        moved = formula.value(self.plan, self.setting, values | {name: values[name] + step})
        return (moved - value) / step

    def _metric(self, column: Column) -> PairedEstimate:
        address, deviations, estimate = column.address, np.zeros(GROUPS), Estimate(None)
        if address.percentile is not None:
            mean = Address(address.subject, address.metric)
            if timed := next((own for own in self.by_column if own.address == mean), None):
                estimate = self.estimator.percentile(timed, address.percentile, self.by_column)
        elif address in self.means:
            index, estimate = self.means[address]
            amounts, pers = self.sums[:, :, index]
            if estimate.value is not None:
                deviations = (amounts - estimate.value * pers) / pers.sum()
        if estimate.value is None or not self.plan.is_random:
            return PairedEstimate.exactly(estimate.value)
        if estimate.low is None or estimate.high is None:
            return PairedEstimate(estimate, deviations, math.inf)
        # Skew alone seldom doubles a side. The rest allows for what no group saw, so pairing can't
        # cancel it.
        longer_side = max(estimate.high - estimate.value, estimate.value - estimate.low)
        unpaired = max(longer_side - 2 * _half_width(deviations, self.confidence), 0.0)
        return PairedEstimate(estimate, deviations, unpaired)
