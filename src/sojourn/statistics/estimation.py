"""From a sample of replications to an estimate for every address."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import cached_property, partial
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sojourn.engine.tallies import SIGNS, HistogramKey, percents_by_interval
from sojourn.model.distributions.base import Distribution, Floats
from sojourn.model.keys import EXIT
from sojourn.model.planning.validation import Plan
from sojourn.model.timetable import long_run_mean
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
from sojourn.statistics.percentiles import widened
from sojourn.statistics.rare_events.allowance import Allowance, can_move
from sojourn.statistics.rare_events.delays import Hold, uncertain_holds
from sojourn.statistics.rare_events.frequencies import OFTEN_ENOUGH, Cause, Frequencies
from sojourn.statistics.rare_events.heavy_tails import may_surprise, surely_seen
from sojourn.statistics.rare_events.outliers import Outlier, outliers
from sojourn.statistics.rare_events.unvaried import ROUNDING, RuleReach
from sojourn.statistics.sample import Sample

UNFINISHED_SHARE = 0.001
# Times as many as are surely seen: the first one or two say little about the rest.
OUTLIERS_NEEDED = 1.4


class Estimator:
    """The figures that a sample supports, each with its interval.

    `is_sequential` says that the figures so far decide when the run stops.
    """

    def __init__(
        self, plan: Plan, layout: Layout, sample: Sample, scale: float, is_sequential: bool = False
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

    def __getstate__(self) -> dict[str, Any]:
        """An allowance holds functions that can't be pickled. It is made again on demand."""
        return {name: own for name, own in vars(self).items() if not isinstance(own, Allowance)}

    def _burst_sizes(self, periods: int = 1) -> tuple[Floats, Floats]:
        """By subject: the jobs that one unseen spell of trouble touches, and how long each stays.

        Trouble in a queue comes in spells, so jobs can't be counted as independent trials. A spell
        is taken to touch the square root of a replication's jobs: halfway, on a log scale, between
        one job and all of them.
        """
        totals = self.totals
        in_one = np.maximum(totals.offered, totals.departures) / self.sample.count / periods
        jobs = np.sqrt(np.maximum(in_one, 1.0))
        usual = totals.response.sum() / max(totals.served.sum(), 1.0)
        stays = np.where(totals.served > 0, totals.response / np.maximum(totals.served, 1.0), usual)
        return jobs * self.plan.is_random, stays

    def _bursts(self, table: MetricTable, periods: int) -> tuple[Floats, Floats]:
        """By column: how much one such spell would add to the amount, or take from a full share."""
        jobs, stays = (sizes[table.subject_indices] for sizes in self._burst_sizes(periods))
        metrics = [column.address.definition for column in table.columns]
        is_maximum = [metric.is_maximum for metric in metrics]
        is_duration = [metric.is_duration for metric in metrics]
        size = np.where(is_maximum, np.minimum(jobs, 1.0), jobs) * np.where(is_duration, stays, 1)
        pairs = list(zip(metrics, (each.subject.features for each in table.columns), strict=True))
        may_rise = [metric.arises_from in has for metric, has in pairs]
        may_fall = [not has.isdisjoint(metric.falls_short_by) for metric, has in pairs]
        return size * may_rise, size * may_fall

    def _ratios(
        self, table: MetricTable, moments: Moments, periods: int = 1
    ) -> tuple[Floats, Floats, Floats]:
        is_share = np.array([column.address.unit == "share" for column in table.columns])
        value, low, high = bounds(moments, self.confidence, is_share, *self._bursts(table, periods))
        is_whole = table is self.layout.whole
        below, above, is_open = (
            self._whole_run if is_whole else self._reach(table, moments, periods)
        )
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

    @cached_property
    def _frequencies(self) -> Frequencies:
        assert self.sample.totals is not None
        totals = {
            each.name: Totals(row)
            for each, row in zip(self.layout.subjects, self.sample.totals, strict=True)
        }
        return Frequencies(self.plan, totals, self.sample.count)

    @property
    def _has_intervals(self) -> bool:
        return self.sample.count > 1 and self.plan.is_random

    def rare_causes(self) -> list[Cause]:
        """What can happen but is not yet expected often enough to count."""
        if not self._has_intervals:
            return []
        count = self.sample.count
        extremes = (
            Cause(each.name, each.chance * count)
            for each in outliers(self.plan, OFTEN_ENOUGH / count)
        )
        return [*self._frequencies.rare(), *extremes]

    @cached_property
    def holds(self) -> list[Hold]:
        """The times for whose unseen values the intervals allow."""
        return uncertain_holds(self._frequencies) if self._has_intervals else []

    @cached_property
    def outliers(self) -> list[Outlier]:
        """Values of `once` that are far from the usual, and too rare for this sample."""
        chance = OUTLIERS_NEEDED * surely_seen(self.confidence) / self.sample.count
        return list(outliers(self.plan, chance)) if self._has_intervals else []

    def _allowance(self, periods: int) -> Allowance | None:
        """Intervals of time share the draws out, so each may have missed as many as a whole run."""
        if not self._has_intervals:
            return None
        often, sources = self._frequencies, self.plan.parts.sources
        is_uneven = any(
            may_surprise(given.distribution) for source in sources for given in source.inputs()
        )
        is_seldom = any(
            source.batch and often.sendings[source.name] < OFTEN_ENOUGH for source in sources
        )
        if not (self.holds or self.outliers or is_uneven or is_seldom):
            return None
        missed = periods * surely_seen(self.confidence)
        return Allowance(
            often, self.layout.subjects, self.holds, self.outliers, missed, self._waits_at
        )

    def _waits_at(self, station: str) -> Distribution:
        wanted = Address(station, "wait")
        waits = (own for column, own in self.durations.items() if column.address == wanted)
        return next(waits).distribution()

    @cached_property
    def _for_whole_run(self) -> Allowance | None:
        return self._allowance(1)

    @cached_property
    def unfinished(self) -> dict[Subject, float]:
        """The share of the arrivals still there when the run ended, where that matters."""
        totals = self.totals
        still_there = totals.arrivals - totals.served - totals.abandoned - totals.lost
        left = still_there / np.maximum(totals.arrivals, 1.0)
        pairs = zip(self.layout.subjects, left.tolist(), strict=True)
        return {
            subject: part
            for subject, part in pairs
            if part > UNFINISHED_SHARE and "ends" in subject.features
        }

    def _covered(self, column: Column) -> Subject:
        """The subject whose jobs the figure is about. A measure's is the node that it is at."""
        at = column.measure and column.measure.at
        if at is None or (at == EXIT and EXIT not in self.plan.parts.nodes):
            return column.subject
        return next(subject for subject in self.layout.subjects if subject.name == at)

    def is_censored(self, column: Column) -> bool:
        """Whether it leaves out the slowest jobs, only because the run could not follow them."""
        is_followed = self.plan.horizon.until < math.inf and not self.plan.horizon.is_cut
        known_after = column.address.definition.known_after
        may_wait = "wait" in column.subject.features
        is_timed = known_after == "stay" or (known_after == "wait" and may_wait)
        if column.measure is not None:
            is_timed = column.measure.kind == "per_job"
        is_cut_off = is_timed and is_followed and self._covered(column) in self.unfinished
        return is_cut_off and not self._may_strand

    @cached_property
    def _may_strand(self) -> bool:
        """Whether jobs can be left for good when the day is over, and so have no time to count."""
        parts = self.plan.parts
        staff = [
            *(team.count for station in parts.stations for team in station.teams),
            *parts.pools.values(),
        ]
        lack = any(station.batch and station.batch[0] > 1 for station in parts.stations)
        return self.plan.flow.empties and (lack or not all(map(long_run_mean, staff)))

    def _reach(
        self, table: MetricTable, moments: Moments, periods: int
    ) -> tuple[Floats, Floats, Floats]:
        """How much further the intervals reach, down and up, and infinity where they are open."""
        values = moments.ratio()
        allowance = self._for_whole_run if periods == 1 else self._allowance(periods)
        reach, is_open = np.zeros((*values.shape, 2)), np.zeros(len(table.columns))
        if allowance is not None:
            rows = values.reshape(-1, len(table.columns)).tolist()
            pairs = [list(map(allowance.of, table.columns, row)) for row in rows]
            reach = np.array(pairs).reshape(reach.shape)
        for index, column in enumerate(table.columns) if self.unfinished or self.outliers else ():
            is_share = column.address.unit == "share"
            if allowance and not is_share and allowance.outlying(column):
                is_open[index] = math.inf
            if not self.is_censored(column):
                continue
            if is_share:  # every job that is left out may be late, or for a measure go either way
                left_out, seen = self.unfinished[self._covered(column)], values[..., index]
                reach[..., index, 0] += np.nan_to_num(seen) * left_out
                if column.measure is not None:
                    reach[..., index, 1] += np.nan_to_num(1 - seen) * left_out
            else:
                is_open[index] = math.inf
        if not (is_unvaried := self._unvaried(table, moments, periods)).any():
            return reach[..., 0], reach[..., 1], is_open
        # The replications in which the rule acts may give anything that the figure can be.
        units = np.array([column.address.unit for column in table.columns])
        rise = np.select([units == "share", units == "count"], [1 - values, values], 0.0)
        down, up = (np.where(is_unvaried, self._unseen_share * own, 0.0) for own in (values, rise))
        is_open = np.where(is_unvaried & ~np.isin(units, ["share", "count"]), np.inf, is_open)
        return reach[..., 0] + down, reach[..., 1] + up, is_open

    @property
    def _unseen_share(self) -> float:
        """The most of all replications that could be of a kind that this sample has none of."""
        return min(surely_seen(self.confidence) / self.sample.count, 1.0)

    def _unvaried(self, table: MetricTable, moments: Moments, periods: int) -> NDArray[np.bool_]:
        """Where a rule can move a figure that had no spread, and nothing else allows for that."""
        values = moments.ratio()
        if not (self._has_intervals and self.plan.parts.acting_rules):
            return np.zeros(values.shape, dtype=bool)
        columns, (rise, fall) = table.columns, self._bursts(table, periods)
        may_arise = [own.address.definition.arises_from in own.subject.features for own in columns]
        is_settled = ((values == 0) & ((rise > 0) | ~np.array(may_arise))) | (
            (values == 1) & (fall > 0)
        )
        is_flat = (moments.standard_error() <= ROUNDING * np.abs(values)) & (moments.observed > 1)
        found: NDArray[np.bool_] = (
            is_flat & ~is_settled & list(map(RuleReach(self.plan).can_move, columns))
        )
        return found

    @cached_property
    def unvaried(self) -> set[Column]:
        """The figures that every replication agreed on, although a rule could have moved them."""
        table = self.layout.whole
        return set(compress(table.columns, self._unvaried(table, self.moments, 1)))

    @cached_property
    def _whole_run(self) -> tuple[Floats, Floats, Floats]:
        return self._reach(self.layout.whole, self.moments, 1)

    def allowances(self) -> dict[str, tuple[float, float]]:
        """How far each interval was lengthened, down and up, for what the run may have missed."""
        below, above, is_open = self._whole_run
        ends = zip(
            self.layout.whole.columns, below.tolist(), (above + is_open).tolist(), strict=True
        )
        return {column.address: (down, up) for column, down, up in ends if down or up}

    def endless(self) -> set[str]:
        """The addresses of the means that may be infinite."""
        columns, above = self.layout.whole.columns, self._whole_run[1]
        return {columns[index].address for index in np.flatnonzero(above == np.inf)}

    def means(self) -> dict[Column, Estimate]:
        """Every metric of the whole run but the percentiles."""
        table = self.layout.whole
        estimates = as_estimates(*self._ratios(table, self.moments))
        return dict(zip(table.columns, estimates, strict=True))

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
        ends = self._ratios(table, moments, len(moments.x))
        means = {
            column: as_estimates(*(end[:, index] for end in ends))
            for index, column in enumerate(table.columns)
        }
        for column in unknown_by_interval(self.plan, table.columns):
            means[column] = [Estimate(None)] * len(moments.x)
        found, asked = {}, percents_by_interval(self.plan)
        for column, series in means.items():
            found[column] = series
            if asked and has_percentiles(column):
                rows = [
                    self._percentiles(column, asked, {column: mean}, interval)
                    for interval, mean in enumerate(series)
                ]
                for percent, own in zip(asked, zip(*rows, strict=True), strict=True):
                    found[column.at_percentile(percent)] = list(own)
        return found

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
        return self._percentiles(column, [percent], means or self.means())[0]

    def _percentiles(
        self,
        column: Column,
        percents: list[float],
        means: dict[Column, Estimate],
        interval: int | None = None,
    ) -> list[Estimate]:
        allowance, subject = self._for_whole_run, column.subject
        if allowance is None or not can_move(column):
            missing = [0.0] * len(percents)
        else:
            missing = [
                allowance.troubled(subject, 1 - each / 100) + allowance.outlying(column)
                for each in percents
            ]
        if self.is_censored(column):
            missing = [part + self.unfinished[self._covered(column)] for part in missing]
        if column in self.unvaried:
            missing = [part + self._unseen_share for part in missing]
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
        for column, estimate in means.items():
            found[column] = estimate
            if column in self.durations:
                percentiles = self._percentiles(column, self.percents, means)
                for percent, own in zip(self.percents, percentiles, strict=True):
                    found[column.at_percentile(percent)] = own
        return found

    def occupancy(self) -> dict[Subject, dict[int, Estimate]]:
        """For each station and each n, the share of the time with more than n jobs there."""
        jobs, stays = self._burst_sizes()
        found, stations = {}, {station.name: station for station in self.plan.parts.stations}
        for index, subject in enumerate(self.layout.subjects):
            if subject.kind == "station":
                groups = [group[subject.node, None, "jobs"] for group in self.sample.groups]
                room = stations[subject.node].most_jobs
                has_jobs = "jobs" in subject.features
                burst = float(jobs[index] * stays[index] * self.scale) if has_jobs else 0.0
                found[subject] = chance_of_more(groups, self.confidence, burst, room)
        return found
