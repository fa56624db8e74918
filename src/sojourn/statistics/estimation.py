"""From a sample of replications to an estimate for every address."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from sojourn.model.distributions.base import Distribution, Floats
from sojourn.model.planning.validation import Plan
from sojourn.model.timetable import long_run_mean
from sojourn.statistics.histograms import Durations, chance_of_more, merged
from sojourn.statistics.intervals import Estimate, allowing_for_stopping, as_estimates, bounds
from sojourn.statistics.measuring.layout import (
    Column,
    Layout,
    MetricTable,
    has_percentiles,
    percents_of,
)
from sojourn.statistics.measuring.metrics import METRICS, Totals, percentile_name
from sojourn.statistics.measuring.subjects import Subject
from sojourn.statistics.moments import Moments
from sojourn.statistics.rare_events.allowance import Allowance, can_move
from sojourn.statistics.rare_events.delays import Hold, uncertain_holds
from sojourn.statistics.rare_events.frequencies import OFTEN_ENOUGH, Cause, Frequencies
from sojourn.statistics.rare_events.heavy_tails import may_surprise, surely_seen
from sojourn.statistics.rare_events.outliers import Outlier, outliers
from sojourn.statistics.sample import Sample

BIN_WIDTH = 1 / 256  # at most, as a share of the times in it
FEW_IN_THE_TAIL = 5  # groups of replications
UNFINISHED_SHARE = 0.001
OUTLIERS_NEEDED = (
    1.4  # times as many as are surely seen: the first one or two say little about the rest
)
OF_FINISHED_JOBS = ("wait", "total_wait", "response")
# What would keep a share from being exactly 1, where that is luck and not certainty.
FALLS_SHORT_BY = {
    "service_level": {"wait", "drop"},
    "on_time_fraction": {"jobs"},
    "waited_fraction": {"wait"},
}


def is_cut_short(percentile: Estimate, durations: Durations) -> bool:
    """Whether its interval ran into the longest time that was seen."""
    return bool(percentile.half_width) and (percentile.high or 0.0) >= durations.longest


class Estimator:
    """`is_sequential` says that the figures so far decide when the run stops."""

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

    def _burst_sizes(self, periods: int = 1) -> tuple[Floats, Floats]:
        """For each subject: the jobs that one unseen spell of trouble is taken to touch, and how long each stays.

        Trouble in a queue comes in spells, so jobs can't be counted as independent trials. A spell is taken to touch
        the square root of a replication's jobs: halfway, on a log scale, between one job and all of them.
        """
        totals = self.totals
        jobs = np.sqrt(
            np.maximum(
                np.maximum(totals.offered, totals.departures) / self.sample.count / periods, 1.0
            )
        )
        usual = totals.response.sum() / max(totals.served.sum(), 1.0)
        stays = np.where(totals.served > 0, totals.response / np.maximum(totals.served, 1.0), usual)
        return jobs * self.plan.is_random, stays

    def _ratios(
        self, table: MetricTable, moments: Moments, periods: int = 1
    ) -> tuple[Floats, Floats, Floats]:
        jobs, stays = (sizes[table.subject_indices] for sizes in self._burst_sizes(periods))
        metrics = [(METRICS[column.metric], column.subject.features) for column in table.columns]
        is_maximum = np.array([metric.name.endswith("_max") for metric, _ in metrics])
        size = np.where(is_maximum, np.minimum(jobs, 1.0), jobs) * np.where(
            [m.is_duration for m, _ in metrics], stays, 1
        )
        burst = size * [metric.arises_from in features for metric, features in metrics]
        shortfall = size * [
            not features.isdisjoint(FALLS_SHORT_BY.get(metric.name, ()))
            for metric, features in metrics
        ]
        is_share = np.array([metric.unit == "share" for metric, _ in metrics])
        value, low, high = bounds(moments, self.confidence, is_share, burst, shortfall)
        below, above, is_open = (
            self._whole_run if table is self.layout.whole else self._reach(table, value, periods)
        )
        # What may well be infinite has no estimate, since any number would mislead.
        unknown = np.where(above == np.inf, np.nan, 0.0)
        low, high = (
            np.maximum(low - below, 0.0),
            np.minimum(high + above + is_open, np.where(is_share, 1.0, np.inf)),
        )
        return value + unknown, low + unknown, high + unknown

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
        chance = OUTLIERS_NEEDED * surely_seen(self.confidence) / self.sample.count
        return list(outliers(self.plan, chance)) if self._has_intervals else []

    def _allowance(self, periods: int) -> Allowance | None:
        """Figures by interval share the draws out, so each may have missed as many as a whole run would."""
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
        waits = (
            own
            for c, own in self.durations.items()
            if c.subject.name == station and c.metric == "wait"
        )
        return next(waits).distribution()

    @cached_property
    def _for_whole_run(self) -> Allowance | None:
        return self._allowance(1)

    @cached_property
    def unfinished(self) -> dict[Subject, float]:
        """The share of the arrivals that were still there when the run ended, where that is enough to matter."""
        totals = self.totals
        left = (totals.arrivals - totals.served - totals.abandoned - totals.lost) / np.maximum(
            totals.arrivals, 1.0
        )
        pairs = zip(self.layout.subjects, left.tolist(), strict=True)
        return {
            subject: part
            for subject, part in pairs
            if part > UNFINISHED_SHARE and "ends" in subject.features
        }

    def is_censored(self, column: Column) -> bool:
        """Whether it leaves out the slowest jobs, only because the run could not follow them for long enough."""
        is_followed = self.plan.horizon.until < math.inf and "cut" not in column.subject.features
        is_timed = column.metric.startswith(
            OF_FINISHED_JOBS if "wait" in column.subject.features else "response"
        )
        is_timed |= column.metric == "on_time_fraction"
        return (
            is_timed and is_followed and column.subject in self.unfinished and not self._may_strand
        )

    @cached_property
    def _may_strand(self) -> bool:
        """Whether jobs can be left for good when the day is over. They are unfinished, and have no time to count."""
        parts = self.plan.parts
        staff = [
            *(team.count for station in parts.stations for team in station.teams),
            *parts.pools.values(),
        ]
        lack = any(station.batch and station.batch[0] > 1 for station in parts.stations)
        return self.plan.flow.empties and (lack or not all(map(long_run_mean, staff)))

    def _reach(
        self, table: MetricTable, values: Floats, periods: int
    ) -> tuple[Floats, Floats, Floats]:
        """How much further the intervals reach, down and up, and infinity for those that have no upper bound."""
        allowance = self._for_whole_run if periods == 1 else self._allowance(periods)
        reach, is_open = np.zeros((*values.shape, 2)), np.zeros(len(table.columns))
        if allowance is not None:
            rows = values.reshape(-1, len(table.columns)).tolist()
            reach = np.array([list(map(allowance.of, table.columns, row)) for row in rows]).reshape(
                *values.shape, 2
            )
        for index, column in enumerate(table.columns) if self.unfinished or self.outliers else ():
            is_moved = (
                allowance and METRICS[column.metric].unit != "share" and allowance.outlying(column)
            )
            is_censored, is_on_time = self.is_censored(column), column.metric == "on_time_fraction"
            is_open[index] = math.inf if is_moved or (is_censored and not is_on_time) else 0.0
            if is_censored and is_on_time:
                reach[..., index, 0] += (
                    np.nan_to_num(values[..., index]) * self.unfinished[column.subject]
                )
        return reach[..., 0], reach[..., 1], is_open

    @cached_property
    def _whole_run(self) -> tuple[Floats, Floats, Floats]:
        return self._reach(self.layout.whole, self.moments.ratio(), 1)

    def allowances(self) -> dict[str, tuple[float, float]]:
        """By address, how far an interval was lengthened, down and up, for what the run may have missed."""
        below, above, is_open = self._whole_run
        ends = zip(
            self.layout.whole.columns, below.tolist(), (above + is_open).tolist(), strict=True
        )
        return {column.address: (down, up) for column, down, up in ends if down or up}

    def endless(self) -> set[str]:
        """The addresses of the means that may be infinite."""
        return {
            self.layout.whole.columns[index].address
            for index in np.flatnonzero(self._whole_run[1] == np.inf)
        }

    def means(self) -> dict[Column, Estimate]:
        table = self.layout.whole
        return dict(
            zip(table.columns, as_estimates(*self._ratios(table, self.moments)), strict=True)
        )

    def by_interval(self) -> dict[Column, list[Estimate]]:
        table, moments = self.layout.by_interval, self.sample.by_interval
        if moments is None:
            return {}
        if self.layout.rosters.timetables:
            scheduled = self.layout.totals(self.layout.rosters.by_interval(len(moments.x)))
            x, y = np.subtract(table.ratios(scheduled), table.ratios(0 * scheduled))
            observed = np.where(y > 0, moments.count, moments.observed)
            moments = replace(
                moments, x=np.maximum(moments.x + x, 0.0), y=moments.y + y, observed=observed
            )
        ends = self._ratios(table, moments, len(moments.x))
        return {
            column: as_estimates(*(end[:, index] for end in ends))
            for index, column in enumerate(table.columns)
        }

    @cached_property
    def durations(self) -> dict[Column, Durations]:
        return dict(self._durations())

    def _durations(self) -> Iterator[tuple[Column, Durations]]:
        classes: dict[tuple[str, str], list[str | None]] = {}
        for node, job_class, quantity in self.sample.groups[0]:
            classes.setdefault((node, quantity), []).append(job_class)
        for index, subject in enumerate(self.layout.subjects):
            for quantity in ("wait", "response"):
                if subject.kind in METRICS[quantity].kinds and has_percentiles(
                    Column(subject, quantity)
                ):
                    own = (
                        classes.get((subject.node, quantity), [])
                        if subject.job_class is None
                        else [subject.job_class]
                    )
                    groups = [
                        merged(group[subject.node, each, quantity] for each in own)
                        for group in self.sample.groups
                    ]
                    longest = float(getattr(self.totals, f"{quantity}_max")[index])
                    yield (
                        Column(subject, quantity),
                        Durations(
                            groups, self.scale, longest, self.plan.is_random, self.confidence
                        ),
                    )

    def percentile(
        self, column: Column, percent: float, means: dict[Column, Estimate] | None = None
    ) -> Estimate:
        """`column` is that of the wait or the response."""
        return self._percentiles(column, [percent], means or self.means())[0]

    def _percentiles(
        self, column: Column, percents: list[float], means: dict[Column, Estimate]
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
            missing = [part + self.unfinished[subject] for part in missing]
        found = zip(
            self.durations[column].percentiles(percents, missing), percents, missing, strict=True
        )
        return [self._widened(own, column, percent, part, means) for own, percent, part in found]

    def _widened(
        self,
        own: Estimate,
        column: Column,
        percent: float,
        missing: float,
        means: dict[Column, Estimate],
    ) -> Estimate:
        """`missing` is the share of the jobs that may belong beyond all that were seen."""
        mean, durations = means[column], self.durations[column]
        is_thin = (
            durations.groups_beyond(percent) < min(FEW_IN_THE_TAIL, len(durations.groups))
            if own.high
            else False
        )
        if own.high is not None and (
            missing >= 1 - percent / 100 or (is_thin and is_cut_short(own, durations))
        ):
            return replace(own, high=math.inf)
        is_one_value = (own.low or 0.0) > (1 - BIN_WIDTH) * (own.high or 0.0)
        if (
            is_cut_short(own, durations)
            and not is_one_value
            and own.value
            and mean.value
            and mean.high
        ):
            # The histogram ends at the longest time seen, but the truth need not. Times scale roughly with their mean.
            return replace(own, high=max(own.high or 0.0, own.value * mean.high / mean.value))
        waited = means.get(Column(column.subject, "waited_fraction"))
        if (
            own.high == 0
            and waited
            and (waited.high or 0.0) > 1 - percent / 100
            and column.metric == "wait"
        ):
            # Hardly anyone was seen to wait, but too few jobs were seen to rule it out at this percentile.
            return replace(own, high=means[Column(column.subject, "response")].high or 0.0)
        return own

    def estimates(self) -> dict[Column, Estimate]:
        """Every metric, with each quantity's percentiles straight after its mean."""
        found, means = {}, self.means()
        for column, estimate in means.items():
            found[column] = estimate
            if column in self.durations:
                for percent, own in zip(
                    self.percents, self._percentiles(column, self.percents, means), strict=True
                ):
                    found[Column(column.subject, percentile_name(column.metric, percent))] = own
        return found

    def occupancy(self) -> dict[Subject, dict[int, Estimate]]:
        jobs, stays = self._burst_sizes()
        found, stations = {}, {station.name: station for station in self.plan.parts.stations}
        for index, subject in enumerate(self.layout.subjects):
            if subject.kind == "station":
                groups = [group[subject.node, None, "jobs"] for group in self.sample.groups]
                room = stations[subject.node].most_jobs
                burst = (
                    float(jobs[index] * stays[index] * self.scale)
                    if "jobs" in subject.features
                    else 0.0
                )
                found[subject] = chance_of_more(groups, self.confidence, burst, room)
        return found
