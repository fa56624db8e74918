"""Collects replications, a batch at a time, in memory that doesn't grow with their number."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from sojourn.engine.kernel.core.primitives import Bins
from sojourn.engine.tallies import SIGNS, HistogramKey, Histograms, PeriodKey, Tallies
from sojourn.model.distributions.base import Floats
from sojourn.model.planning.plan import Parts
from sojourn.statistics.histograms import Sparse, binned, merged, with_signs
from sojourn.statistics.measuring.layout import Layout, over_periods
from sojourn.statistics.measuring.per_run import per_run_values
from sojourn.statistics.moments import Moments
from sojourn.statistics.noise.ends import of_periods, of_whole_window
from sojourn.statistics.noise.groups import (
    FEWER_GROUPS,
    BatchNoise,
    Groups,
    rows_of,
    with_rows,
)

K = TypeVar("K")

MOST_GROUPS = 64
GROUPS_BY_PERIOD = 20
FEWEST_GROUPS = 10
HISTOGRAMS_KEPT = 8000  # groups times histograms, in a model large enough for that to matter
MOST_CELLS_KEPT = 1_000_000  # of per-replication rows, unless they are asked for


@dataclass
class BatchSums:
    """Consecutive replications, reduced to what estimates need. It is what a worker sends back."""

    amounts: Floats  # replication x column
    pers: Floats
    by_interval: Moments | None
    totals: Floats  # subject x field, over the whole batch
    histograms: dict[HistogramKey, Sparse]
    events: int
    simulated_time: float
    by_period: dict[PeriodKey, Sparse]  # only those that are not empty
    noise: BatchNoise | None = None

    @property
    def size(self) -> int:
        """The number of replications."""
        return len(self.amounts)


def as_series(layout: Layout, pieces: Sequence[Tallies]) -> BatchSums:
    """All that a pilot reads: amounts and pers that are replication x interval x column."""
    order = np.argsort([index for own in pieces for index in own.indices])
    totals = np.concatenate([layout.totals(own.values) for own in pieces])[order]
    events = sum(own.events for own in pieces)
    return BatchSums(
        *layout.by_interval.ratios(totals), None, totals[0, 0, :0], {}, events, 0.0, {}
    )


class BatchMaker:
    """Reduces a batch's tallies as they come.

    `cycle` is the number of intervals after which a steady-state run's timetables repeat, or 0.
    Where noise is measured, `meters` has the names of its meters, and `batch` the replications.
    """

    def __init__(
        self,
        layout: Layout,
        with_intervals: bool,
        cycle: int = 0,
        meters: tuple[str, ...] = (),
        batch: range = range(0),
        is_steady_state: bool = False,
    ) -> None:
        self.is_steady_state = is_steady_state
        self.meters = meters
        self.batch = batch
        self._noise: list[Floats] = []
        self._interval_rows: Floats | None = None
        self.layout = layout
        self.with_intervals = with_intervals
        self.cycle = cycle
        self._indices: list[int] = []
        self._totals: list[Floats] = []
        self._times: list[Floats] = []
        self._by_interval: Moments | None = None
        self._events = 0

    def add(self, tallies: Tallies) -> None:
        """The batch's replications may come in any order."""
        self._indices += tallies.indices
        self._times.append(tallies.simulated_times)
        self._events += tallies.events
        totals = self.layout.totals(tallies.values)
        self._totals.append(over_periods(totals, 1))
        if self.meters:
            self._noise.append(of_whole_window(tallies.noise, self.is_steady_state))
        if not self.with_intervals:
            return
        table, after = self.layout.by_interval, None
        if tallies.aftermaths is not None:
            aftermaths = self.layout.totals(self.layout.rosters.beyond_schedule(tallies.aftermaths))
            totals = self._carried_on(totals, tallies, aftermaths)
            after = Moments.of(*table.ratios(aftermaths))
        cycles = totals.shape[1] // self.cycle if self.cycle else 1
        folded = over_periods(totals.reshape(len(totals), cycles, -1, *totals.shape[2:]), 1)
        amounts, pers = table.ratios(folded, cycles)
        self._by_interval = _sum(self._by_interval, Moments.of(amounts, pers, after))
        if self.meters:
            noise = of_periods(tallies.noise).reshape(len(totals), cycles, -1).sum(1)
            places = [index - self.batch.start for index in tallies.indices]
            groups, rows = min(len(self.batch), FEWER_GROUPS), rows_of(amounts, pers, noise)
            self._interval_rows = with_rows(self._interval_rows, groups, places, rows)

    def _carried_on(self, totals: Floats, tallies: Tallies, aftermaths: Floats) -> Floats:
        """A day that is over counts as empty and idle, or late intervals would look too busy."""
        layout, rosters = self.layout, self.layout.rosters
        # Staff are counted from their timetables, so that all the intervals after an end are alike.
        if rosters.timetables:
            totals = totals - layout.totals(rosters.by_interval(totals.shape[1]))
        else:
            totals = totals.copy()
        rows, lasts = np.arange(len(totals)), tallies.periods
        if rosters.timetables:
            rests = rosters.scheduled(lasts - tallies.unreached, lasts.astype(np.float64))
            totals[rows, lasts - 1] += layout.totals(rests)
        totals[rows, lasts - 1] += tallies.unreached[:, None, None] * aftermaths
        over, intervals = np.nonzero(np.arange(totals.shape[1]) >= lasts[:, None])
        totals[over, intervals] = aftermaths[over]
        return totals

    def finish(
        self,
        histograms: Histograms,
        open_stretches: dict[Bins, Bins],
        parts: Sequence[Parts] = (),
    ) -> BatchSums:
        """`open_stretches` holds what some of the histograms still lack, as `TallyTable` has it.

        `parts` is as `per_run_values` takes it. Without it, `per_run` measures get no values.
        """
        order = np.argsort(self._indices)
        totals = np.concatenate(self._totals)[order]
        filled, by_period = self._histograms(histograms, open_stretches)
        if parts and any(measure.kind == "per_run" for measure in self.layout.measures):
            filled |= self._add_per_run(totals, parts)
        amounts, pers = self.layout.whole.ratios(totals)
        time = float(np.concatenate(self._times)[order].cumsum()[-1])
        in_all = over_periods(totals, 0)
        noise = None
        if self.meters:
            rows = rows_of(amounts[:, None], pers[:, None], np.concatenate(self._noise)[order])
            noise = BatchNoise(self.meters, rows, self._interval_rows)
        return BatchSums(
            amounts, pers, self._by_interval, in_all, filled, self._events, time, by_period, noise
        )

    def _histograms(
        self, histograms: Histograms, open_stretches: dict[Bins, Bins]
    ) -> tuple[dict[HistogramKey, Sparse], dict[PeriodKey, Sparse]]:
        """Those of the whole run, and of each interval. A measure's two become one."""
        whole: dict[HistogramKey, list[Sparse]] = {}
        by_period: dict[PeriodKey, list[Sparse]] = {}
        for key, bins in histograms.items():
            own: Any = key if len(key) == 2 else (key, None)
            (name, job_class, quantity), period = own
            pieces = [bins.filled()]
            if bins in open_stretches:
                pieces.append(open_stretches[bins].filled())
            if quantity == SIGNS[1]:
                quantity, pieces = SIGNS[0], [with_signs(merged([]), pieces[0])]
            whole.setdefault((name, job_class, quantity), []).extend(pieces)
            if period is not None and pieces[0][0].size:
                interval = period % self.cycle if self.cycle else period
                by_period.setdefault(((name, job_class, quantity), interval), []).extend(pieces)
        return _each_merged(whole), _each_merged(by_period)

    def _add_per_run(self, totals: Floats, parts: Sequence[Parts]) -> dict[HistogramKey, Sparse]:
        """Puts their values in each replication's totals, and returns their histograms."""
        layout, histograms = self.layout, dict[HistogramKey, Sparse]()
        ratios = _ratios(*layout.whole.ratios(totals))
        found = per_run_values(layout.places, ratios, sorted(self._indices), parts)
        for number, measure in enumerate(layout.measures):
            if measure.name in found:
                is_known, values = (
                    ~np.isnan(found[measure.name]),
                    np.nan_to_num(found[measure.name]),
                )
                layout.put_measure(totals, number, np.stack([values, is_known, values], -1))
                histograms[measure.name, None, SIGNS[0]] = binned(values[is_known])
        return histograms


@dataclass(frozen=True)
class Sample:
    """The batches so far.

    They must come in order, so that rounding is the same however they were run.

    It is immutable, so that Ctrl-C can't catch it with half a batch added.
    """

    keep_rows: bool = False
    count: int = 0
    batches: int = 0
    events: int = 0
    simulated_time: float = 0.0
    moments: Moments | None = None
    by_interval: Moments | None = None
    totals: Floats | None = None
    groups: tuple[dict[HistogramKey, Sparse], ...] = ()
    rows: tuple[Floats, ...] | None = ()
    by_period: tuple[dict[PeriodKey, Sparse], ...] = ()  # in groups too
    with_noise: Groups | None = None
    with_noise_by_interval: Groups | None = None

    def plus(self, batch: BatchSums) -> Sample:
        """A new sample, with this batch after the others."""
        count, rows = self.count + batch.size, None
        if self.rows is not None and (
            self.keep_rows or count * batch.amounts.shape[1] <= MOST_CELLS_KEPT
        ):
            rows = (*self.rows, _ratios(batch.amounts, batch.pers))
        totals = batch.totals
        if self.totals is not None:
            totals = over_periods(np.stack([self.totals, totals]), 0)
        most = HISTOGRAMS_KEPT // max(len(batch.histograms), 1)
        place = self.batches % min(max(most, FEWEST_GROUPS), MOST_GROUPS)
        whole = by_interval = None
        if (noise := batch.noise) is not None:
            whole = (self.with_noise or Groups.for_whole_run(noise)).plus(batch.size, noise.whole)
            if noise.by_interval is not None:
                earlier = self.with_noise_by_interval or Groups(noise.meters, FEWER_GROUPS)
                by_interval = earlier.plus(batch.size, noise.by_interval)
        return Sample(
            self.keep_rows,
            count,
            self.batches + 1,
            self.events + batch.events,
            self.simulated_time + batch.simulated_time,
            _sum(self.moments, Moments.of(batch.amounts, batch.pers)),
            _sum(self.by_interval, batch.by_interval),
            totals,
            _with_group(self.groups, place, batch.histograms),
            rows,
            _with_group(self.by_period, self.batches % GROUPS_BY_PERIOD, batch.by_period),
            whole,
            by_interval,
        )


def _with_group(
    groups: tuple[dict[K, Sparse], ...], place: int, added: dict[K, Sparse]
) -> tuple[dict[K, Sparse], ...]:
    if place < len(groups):
        before = groups[place]
        both = {key: merged([before[key], own]) for key, own in added.items() if key in before}
        added = before | added | both
    return *groups[:place], added, *groups[place + 1 :]


def _each_merged(pieces: dict[K, list[Sparse]]) -> dict[K, Sparse]:
    return {key: own[0] if len(own) == 1 else merged(own) for key, own in pieces.items()}


def _ratios(amounts: Floats, pers: Floats) -> Floats:
    return np.divide(amounts, pers, out=np.full_like(amounts, np.nan), where=pers > 0)


def _sum(first: Moments | None, second: Moments | None) -> Moments | None:
    return first + second if first and second else first or second
