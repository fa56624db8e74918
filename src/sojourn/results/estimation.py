"""From a sample of replications to an estimate for every address."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from sojourn.model.combined import Mixture
from sojourn.model.distributions import Continuous, Distribution, Floats, Listed
from sojourn.model.keys import SYSTEM
from sojourn.model.reader import Input
from sojourn.model.validated import Plan
from sojourn.results.histograms import Durations, chance_of_more, merged
from sojourn.results.intervals import Estimate, allowing_for_stopping, as_estimates, bounds
from sojourn.results.layout import Column, Layout, Table, has_percentiles, percents_of
from sojourn.results.metrics import METRICS, Totals, percentile_name
from sojourn.results.moments import Moments
from sojourn.results.sample import Sample
from sojourn.results.subjects import Subject
from sojourn.results.unseen import Unseen, heavy_inputs

BIN_WIDTH = 1 / 256  # at most, as a share of the times in it
# What would keep a share from being exactly 1, where that is luck and not certainty.
FALLS_SHORT_BY = {"service_level": {"wait", "drop"}, "on_time_fraction": {"jobs"}, "waited_fraction": {"wait"}}


def _sometimes(distribution: Distribution) -> Iterator[float]:
    """The size of the values that a run could miss altogether. A density always shows some spread."""
    if distribution.is_random and any(isinstance(part, Listed | Mixture) for part in distribution.walk()):
        bounded = distribution.high < math.inf
        means = (part.moment(1) or 0.0 for part in distribution.walk() if isinstance(part, Continuous))
        yield distribution.high if bounded else max((mean for mean in means if mean < math.inf), default=0.0)


def is_cut_short(percentile: Estimate, durations: Durations) -> bool:
    """Whether its interval ran into the longest time that was seen."""
    return bool(percentile.half_width) and (percentile.high or 0.0) >= durations.longest


class Estimator:
    def __init__(self, plan: Plan, layout: Layout, sample: Sample, scale: float) -> None:
        assert sample.moments is not None and sample.totals is not None
        self.plan = plan
        self.layout = layout
        self.sample = sample
        self.scale = scale
        self.moments = sample.moments
        self.totals = Totals(sample.totals)
        self.confidence = plan.network.run.confidence
        if plan.network.run.precision is not None or plan.horizon.stagger:
            self.confidence = allowing_for_stopping(self.confidence)
        self.percents = percents_of(plan)

    def _burst_sizes(self, periods: int = 1) -> tuple[Floats, Floats]:
        """For each subject: the jobs that one unseen spell of trouble is taken to touch, and how long each stays.

        Trouble in a queue comes in spells, so jobs can't be counted as independent trials. A spell is taken to touch
        the square root of a replication's jobs: halfway, on a log scale, between one job and all of them.
        """
        totals = self.totals
        jobs = np.sqrt(np.maximum(np.maximum(totals.offered, totals.departures) / self.sample.count / periods, 1.0))
        usual = totals.response.sum() / max(totals.served.sum(), 1.0)
        stays = np.where(totals.served > 0, totals.response / np.maximum(totals.served, 1.0), usual)
        return jobs * self.plan.is_random, stays

    @cached_property
    def _surprises(self) -> Floats:
        """For each subject whose service times can vary: how long a value that the run never drew might be."""
        sizes = {}
        for station in self.plan.parts.stations:
            services = [*(visit.service for visit in station.visits.values()), *(t.service for t in station.teams)]
            parts = [part for given in services if isinstance(given, Input) for part in _sometimes(given.distribution)]
            sizes[station.name] = max(parts, default=0.0) if self.plan.flow.visitors[station.name] else 0.0
        sizes[SYSTEM] = max(sizes.values(), default=0.0)
        return np.array([sizes.get(subject.node, 0.0) for subject in self.layout.subjects])

    def _ratios(self, table: Table, moments: Moments, periods: int = 1) -> tuple[Floats, Floats, Floats]:
        jobs, stays = (sizes[table.subject_indices] for sizes in self._burst_sizes(periods))
        metrics = [(METRICS[column.metric], column.subject.features) for column in table.columns]
        is_maximum = np.array([metric.name.endswith("_max") for metric, _ in metrics])
        size = np.where(is_maximum, np.minimum(jobs, 1.0), jobs) * np.where(
            [m.is_duration for m, _ in metrics], stays, 1
        )
        burst = size * [metric.arises_from in features for metric, features in metrics]
        shortfall = size * [
            not features.isdisjoint(FALLS_SHORT_BY.get(metric.name, ())) for metric, features in metrics
        ]
        is_share = np.array([metric.unit == "share" for metric, _ in metrics])
        timed = [m.name.startswith("response") or (m.is_duration and m.arises_from in has) for m, has in metrics]
        surprise = self._surprises[table.subject_indices] * timed
        value, low, high = bounds(moments, self.confidence, is_share, burst, shortfall, surprise)
        if not self.heavy:
            return value, low, high
        below, above = self._whole_run if table is self.layout.whole else self._allowances(table, value, periods)
        # What may well be infinite has no estimate, since any number would mislead.
        unknown = np.where(above == np.inf, np.nan, 0.0)
        low, high = np.maximum(low - below, 0.0), np.minimum(high + above, np.where(is_share, 1.0, np.inf))
        return value + unknown, low + unknown, high + unknown

    @cached_property
    def heavy(self) -> list[Input]:
        """The inputs for whose unseen values the intervals allow."""
        return heavy_inputs(self.plan) if self.sample.count > 1 else []

    def _allowances(self, table: Table, values: Floats, periods: int) -> tuple[Floats, Floats]:
        assert self.sample.totals is not None
        addresses = (column.address for column in self.layout.whole.columns)
        whole = dict(zip(addresses, self.moments.ratio().tolist(), strict=True))
        run = self.layout.subjects, self.sample.totals, whole, self.sample.count
        unseen = Unseen(self.plan, self.heavy, *run, self.confidence, periods)
        rows = values.reshape(-1, len(table.columns)).tolist()
        found = np.array([list(map(unseen.allowance, table.columns, row)) for row in rows]).reshape(*values.shape, 2)
        return found[..., 0], found[..., 1]

    @cached_property
    def _whole_run(self) -> tuple[Floats, Floats]:
        return self._allowances(self.layout.whole, self.moments.ratio(), 1)

    def allowances(self) -> dict[str, tuple[float, float]]:
        """By address, how far each interval was lengthened, down and up, for values too rare to have been drawn."""
        if not self.heavy:
            return {}
        ends = zip(*(end.tolist() for end in self._whole_run), strict=True)
        return dict(zip((column.address for column in self.layout.whole.columns), ends, strict=True))

    def endless(self) -> set[str]:
        """The addresses of the means that may be infinite."""
        return {address for address, (_, above) in self.allowances().items() if above == math.inf}

    def means(self) -> dict[Column, Estimate]:
        table = self.layout.whole
        return dict(zip(table.columns, as_estimates(*self._ratios(table, self.moments)), strict=True))

    def by_interval(self) -> dict[Column, list[Estimate]]:
        table, moments = self.layout.by_interval, self.sample.by_interval
        if moments is None:
            return {}
        ends = self._ratios(table, moments, len(moments.x))
        return {column: as_estimates(*(end[:, index] for end in ends)) for index, column in enumerate(table.columns)}

    @cached_property
    def durations(self) -> dict[Column, Durations]:
        return dict(self._durations())

    def _durations(self) -> Iterator[tuple[Column, Durations]]:
        classes: dict[tuple[str, str], list[str | None]] = {}
        for node, job_class, quantity in self.sample.groups[0]:
            classes.setdefault((node, quantity), []).append(job_class)
        for index, subject in enumerate(self.layout.subjects):
            for quantity in ("wait", "response"):
                if subject.kind in METRICS[quantity].kinds and has_percentiles(Column(subject, quantity)):
                    own = (
                        classes.get((subject.node, quantity), []) if subject.job_class is None else [subject.job_class]
                    )
                    groups = [
                        merged(group[subject.node, each, quantity] for each in own) for group in self.sample.groups
                    ]
                    longest = float(getattr(self.totals, f"{quantity}_max")[index])
                    yield (
                        Column(subject, quantity),
                        Durations(groups, self.scale, longest, self.plan.is_random, self.confidence),
                    )

    def percentile(self, column: Column, percent: float, means: dict[Column, Estimate] | None = None) -> Estimate:
        """`column` is that of the wait or the response."""
        return self._widened(self.durations[column].percentiles([percent])[0], column, percent, means or self.means())

    def _widened(self, own: Estimate, column: Column, percent: float, means: dict[Column, Estimate]) -> Estimate:
        mean = means[column]
        is_one_value = (own.low or 0.0) > (1 - BIN_WIDTH) * (own.high or 0.0)
        if is_cut_short(own, self.durations[column]) and not is_one_value and own.value and mean.value and mean.high:
            # The histogram ends at the longest time seen, but the truth need not. Times scale roughly with their mean.
            return replace(own, high=max(own.high or 0.0, own.value * mean.high / mean.value))
        waited = means.get(Column(column.subject, "waited_fraction"))
        if own.high == 0 and waited and (waited.high or 0.0) > 1 - percent / 100 and column.metric == "wait":
            # Hardly anyone was seen to wait, but too few jobs were seen to rule it out at this percentile.
            return replace(own, high=means[Column(column.subject, "response")].high or 0.0)
        return own

    def estimates(self) -> dict[Column, Estimate]:
        """Every metric, with each quantity's percentiles straight after its mean."""
        found, means = {}, self.means()
        for column, estimate in means.items():
            found[column] = estimate
            if column in self.durations:
                for percent, own in zip(self.percents, self.durations[column].percentiles(self.percents), strict=True):
                    name = percentile_name(column.metric, percent)
                    found[Column(column.subject, name)] = self._widened(own, column, percent, means)
        return found

    def occupancy(self) -> dict[Subject, dict[int, Estimate]]:
        jobs, stays = self._burst_sizes()
        found = {}
        for index, subject in enumerate(self.layout.subjects):
            if subject.kind == "station":
                groups = [group[subject.node, None, "jobs"] for group in self.sample.groups]
                room = max(visit.capacity for visit in self.plan.parts.nodes[subject.node].visits.values())
                burst = float(jobs[index] * stays[index] * self.scale) if "jobs" in subject.features else 0.0
                found[subject] = chance_of_more(groups, self.confidence, burst, room)
        return found
