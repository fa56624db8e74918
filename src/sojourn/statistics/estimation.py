"""From a sample of replications to an estimate for every address."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from sojourn.engine.tallies import SIGNS, HistogramKey, percents_by_interval
from sojourn.model.distributions.base import Distribution, Floats
from sojourn.model.planning.validation import Plan
from sojourn.statistics.histograms import Durations, chance_of_more, merged
from sojourn.statistics.intervals import Estimate, allowing_for_stopping, as_estimates, bounds
from sojourn.statistics.measure_intervals import MeasureIntervals
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.after_the_end import unknown_by_interval
from sojourn.statistics.measuring.definition import Totals
from sojourn.statistics.measuring.layout import (
    Column,
    Layout,
    MetricTable,
    has_percentiles,
    percents_of,
)
from sojourn.statistics.measuring.subjects import Subject
from sojourn.statistics.moments import Moments
from sojourn.statistics.noise.adjustment import Adjustment
from sojourn.statistics.noise.controls import FEWEST_TO_ADJUST, controls_of, families, without_noise
from sojourn.statistics.noise.groups import Groups
from sojourn.statistics.percentiles import widened
from sojourn.statistics.rare_events.blind_spots import BlindSpots
from sojourn.statistics.sample import Sample


class Estimator:
    """The figures that a sample supports, each with its interval.

    `is_sequential` says that the figures so far decide when the run stops. Where the sample holds
    its noise, means are adjusted for it. `in_step` then has all the scenarios that ran together.
    """

    def __init__(
        self,
        plan: Plan,
        layout: Layout,
        sample: Sample,
        scale: float,
        is_sequential: bool = False,
        in_step: Sequence[tuple[Layout, Sample]] = (),
    ) -> None:
        assert sample.moments is not None and sample.totals is not None
        self.plan = plan
        self.layout = layout
        self.sample = sample
        self.scale = scale
        self.moments = sample.moments
        self.totals = Totals(sample.totals)
        self.confidence = plan.network.run.confidence
        if is_sequential or plan.network.run.precision or plan.horizon.stagger:
            self.confidence = allowing_for_stopping(self.confidence)
        self.percents = percents_of(plan)
        self._in_step = in_step
        self._means: dict[tuple[bool, float], list[Estimate]] = {}

    def __getstate__(self) -> dict[str, Any]:
        """Blind spots hold functions that can't be pickled. They are found again on demand."""
        return {name: own for name, own in vars(self).items() if name != "blind_spots"}

    @cached_property
    def blind_spots(self) -> BlindSpots:
        """What the run may have missed. A study that changes the confidence does so first."""
        return BlindSpots(self.plan, self.layout, self.sample, self.confidence, self._waits_at)

    @cached_property
    def _adjustment(self) -> Adjustment | None:
        others = [(own.whole, each.with_noise) for own, each in self._in_step]
        return self._adjusted(self.layout.whole, self.moments, self.sample.with_noise, others)

    def _adjusted(
        self,
        table: MetricTable,
        moments: Moments,
        groups: Groups | None,
        in_step: Sequence[tuple[MetricTable, Groups | None]] = (),
    ) -> Adjustment | None:
        if groups is None or groups.count < FEWEST_TO_ADJUST:
            return None
        sums = groups.table()
        runs = [(own, each.table()) for own, each in in_step if each and each.most == groups.most]
        is_share = table.is_share
        least, most = np.zeros(len(is_share)), np.where(is_share, 1.0, np.inf)
        for index, column in enumerate(table.columns):
            if column.measure is not None:
                least[index], most[index] = self._of_measures().range_at(column.address)
                if is_share[index] and column.measure.kind == "per_run":
                    most[index] = 0.0  # it keeps its exact interval, and so its plain value
        adjusted = without_noise(table, sums, controls_of(runs or [(table, sums)]))
        is_steady = self.plan.horizon.stagger > 0
        return Adjustment(
            moments, sums, adjusted, least, most, is_share, families(table), is_steady
        )

    @property
    def is_adjusted(self) -> bool:
        """Whether control variates changed any figure of the whole run."""
        return self._adjustment is not None and bool(self._adjustment.is_used.any())

    def grouped(self) -> tuple[Floats, Floats] | None:
        """The adjusted amounts and pers behind `means`, each group x column, if there are any.

        Replication i is in group i modulo their number, so the groups of two runs are paired.
        """
        return None if self._adjustment is None else self._adjustment.grouped()

    def _ratios(
        self, table: MetricTable, moments: Moments, periods: int = 1
    ) -> tuple[Floats, Floats, Floats]:
        is_share, unseen = table.is_share, self.blind_spots
        value, low, high = bounds(
            moments, self.confidence, is_share, *unseen.bursts(table, periods)
        )
        is_whole = table is self.layout.whole
        below, above, is_open = unseen.whole_run if is_whole else unseen.reach(table, moments)
        least, most = np.zeros(len(is_share)), np.where(is_share, 1.0, np.inf)
        is_measure = np.array([column.measure is not None for column in table.columns])
        for index in np.flatnonzero(is_measure).tolist():
            address = table.columns[index].address
            ends = self._of_measures().bounds(address, moments.column(index))
            value[..., [index]], low[..., [index]], high[..., [index]] = ends
            least[index], most[index] = self._of_measures().range_at(address)
        low = np.maximum(low - below - np.where(is_measure, is_open, 0.0), np.fmin(least, low))
        high = np.minimum(high + above + is_open, np.fmax(most, high))
        # What may well be infinite has no estimate, since any number would mislead.
        unknown = np.where((above == np.inf) & ~is_measure, np.nan, 0.0)
        return value + unknown, low + unknown, high + unknown

    def _of_measures(self) -> MeasureIntervals:
        """Made afresh, because a study may change the confidence."""
        subjects, totals = self.layout.subjects, self.totals
        at_stations = [subject.kind == "station" for subject in subjects]
        stay = totals.response[at_stations].sum() / max(totals.served[at_stations].sum(), 1.0)
        return MeasureIntervals(self.plan, self.layout, self.confidence, float(stay))

    def _waits_at(self, station: str) -> Distribution:
        wanted = Address(station, "wait")
        waits = (own for column, own in self.durations.items() if column.address == wanted)
        return next(waits).distribution()

    def means(self, plain: bool = False) -> dict[Column, Estimate]:
        """Every metric of the whole run but the percentiles. `plain` ones are as simulated."""
        table, adjustment = self.layout.whole, None if plain else self._adjustment
        if (key := (adjustment is None, self.confidence)) not in self._means:
            moments = self.moments if adjustment is None else adjustment.moments
            self._means[key] = as_estimates(*self._ratios(table, moments))
        return dict(zip(table.columns, self._means[key], strict=True))

    def by_interval(self) -> dict[Column, list[Estimate]]:
        """One estimate for each interval of time. Empty for a run that has no `every`.

        It has only the percentiles that the run asked for.
        """
        table, moments = self.layout.by_interval, self.sample.by_interval
        if moments is None:
            return {}
        if self.layout.rosters.timetables:
            scheduled = self.layout.totals(self.layout.rosters.by_interval(len(moments.x)))
            x, y = np.subtract(table.ratios(scheduled), table.ratios(0 * scheduled))
            observed = np.where(y > 0, moments.count, moments.observed)
            x = np.where(x != 0, np.maximum(moments.x + x, 0.0), moments.x)
            moments = replace(moments, x=x, y=moments.y + y, observed=observed)
        found, asked = {}, percents_by_interval(self.plan)
        adjustment = self._adjusted(table, moments, self.sample.with_noise_by_interval)
        if adjustment is not None and self._adjustment is not None:
            places = [self.layout.places[column.address] for column in table.columns]
            adjustment.add_up_to(self._adjustment, places)
        plain = means = self._series(moments if adjustment is None else adjustment.moments)
        if asked and adjustment is not None:
            plain = self._series(moments)
        for column, series in means.items():
            found[column] = series
            if asked and has_percentiles(column):
                rows = [
                    self._percentiles(column, asked, {column: mean}, interval)
                    for interval, mean in enumerate(plain[column])
                ]
                for percent, own in zip(asked, zip(*rows, strict=True), strict=True):
                    found[column.at_percentile(percent)] = list(own)
        return found

    def _series(self, moments: Moments) -> dict[Column, list[Estimate]]:
        table = self.layout.by_interval
        ends = self._ratios(table, moments, len(moments.x))
        means = {
            column: as_estimates(*(end[:, index] for end in ends))
            for index, column in enumerate(table.columns)
        }
        for column in unknown_by_interval(self.plan, table.columns):
            means[column] = [Estimate(None)] * len(moments.x)
        return means

    @cached_property
    def durations(self) -> dict[Column, Durations]:
        """The histogram behind each metric that has percentiles."""
        table = self.layout.whole
        return {
            column: self._durations(column, self._longest(column, index))
            for index, column in zip(table.subject_indices, table.columns, strict=True)
            if has_percentiles(column)
        }

    def _longest(self, column: Column, subject: int) -> float:
        if column.measure is None:
            return float(getattr(self.totals, f"{column.metric}_max")[subject])
        assert self.sample.totals is not None
        totals = Totals(self.sample.totals, self.layout.measures.index(column.measure))
        return float(totals.highest[subject])

    @cached_property
    def _histograms_of(self) -> dict[tuple[str, str], list[HistogramKey]]:
        keys: dict[tuple[str, str], list[HistogramKey]] = {}
        for key in self.sample.groups[0]:
            keys.setdefault((key[0], key[2]), []).append(key)
        return keys

    def _durations(
        self, column: Column, longest: float | None, interval: int | None = None
    ) -> Durations:
        subject, sample, scale = column.subject, self.sample, self.scale
        keys = [(subject.node, subject.job_class, column.metric)]
        if column.measure is not None:
            keys, scale = [(column.measure.name, None, SIGNS[0])], 1.0
        elif subject.job_class is None:
            keys = self._histograms_of.get((subject.node, column.metric), [])
        wanted: list[Any] = keys if interval is None else [(key, interval) for key in keys]
        held: Any = sample.groups if interval is None else sample.by_period
        groups = [merged(group[key] for key in wanted if key in group) for group in held]
        return Durations(groups, scale, longest, self.plan.is_random, self.confidence, sample.count)

    def percentile(
        self, column: Column, percent: float, means: dict[Column, Estimate] | None = None
    ) -> Estimate:
        """`column` is that of the mean: of the wait, the response or a measure."""
        return self._percentiles(column, [percent], self._plain(means))[0]

    def _plain(self, means: dict[Column, Estimate] | None) -> dict[Column, Estimate]:
        """Percentiles are not adjusted, so they borrow their reach from means that are not."""
        return means if means and not self.is_adjusted else self.means(plain=True)

    def _percentiles(
        self,
        column: Column,
        percents: list[float],
        means: dict[Column, Estimate],
        interval: int | None = None,
    ) -> list[Estimate]:
        missing = self.blind_spots.missing(column, percents)
        durations = self.durations[column]
        if interval is not None:
            durations = self._durations(column, None, interval)
        if column.measure is not None:
            own = partial(self._of_measures().percentile, column.address, durations, means[column])
            return list(map(own, percents, missing))
        found = zip(durations.percentiles(percents, missing), percents, missing, strict=True)
        return [widened(one, durations, each, part, column, means) for one, each, part in found]

    def estimates(self) -> dict[Column, Estimate]:
        """Every metric, with each quantity's percentiles straight after its mean."""
        found, means = {}, self.means()
        plain = self._plain(means)
        for column, estimate in means.items():
            found[column] = estimate
            if column in self.durations:
                percentiles = self._percentiles(column, self.percents, plain)
                for percent, own in zip(self.percents, percentiles, strict=True):
                    found[column.at_percentile(percent)] = own
        return found

    def occupancy(self) -> dict[Subject, dict[int, Estimate]]:
        """For each station and each n, the share of the time with more than n jobs there."""
        jobs, stays = self.blind_spots.burst_sizes()
        found, stations = {}, {station.name: station for station in self.plan.parts.stations}
        for index, subject in enumerate(self.layout.subjects):
            if subject.kind == "station":
                groups = [group[subject.node, None, "jobs"] for group in self.sample.groups]
                room = stations[subject.node].most_jobs
                has_jobs = "jobs" in subject.features
                burst = float(jobs[index] * stays[index] * self.scale) if has_jobs else 0.0
                found[subject] = chance_of_more(groups, self.confidence, burst, room)
        return found
