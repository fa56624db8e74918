"""Collects replications, a batch at a time, in memory that doesn't grow with their number."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from sojourn.engine.kernel.core.primitives import Bins
from sojourn.engine.tallies import HistogramKey, Histograms, Tallies
from sojourn.model.distributions.base import Floats
from sojourn.statistics.histograms import Sparse, merged
from sojourn.statistics.measuring.layout import Layout, over_periods
from sojourn.statistics.moments import Moments

MOST_GROUPS = 64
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

    @property
    def size(self) -> int:
        """The number of replications."""
        return len(self.amounts)


class BatchMaker:
    """Reduces a batch's tallies as they come.

    `cycle` is the number of intervals after which a steady-state run's timetables repeat, or 0.
    """

    def __init__(self, layout: Layout, with_intervals: bool, cycle: int = 0) -> None:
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
        if not self.with_intervals:
            return
        table, after = self.layout.by_interval, None
        if tallies.aftermaths is not None:
            ended = list(map(self.layout.rosters.beyond_schedule, tallies.aftermaths))
            aftermaths = self.layout.totals(np.array(ended))
            totals = self._carried_on(totals, tallies, aftermaths)
            after = Moments.of(*table.ratios(aftermaths))
        cycles = totals.shape[1] // self.cycle if self.cycle else 1
        folded = over_periods(totals.reshape(len(totals), cycles, -1, *totals.shape[2:]), 1)
        own = Moments.of(*table.ratios(folded, cycles), after)
        self._by_interval = _sum(self._by_interval, own)

    def _carried_on(self, totals: Floats, tallies: Tallies, aftermaths: Floats) -> Floats:
        """A day that is over counts as empty and idle, or late intervals would look too busy."""
        layout, rosters = self.layout, self.layout.rosters
        # Staff are counted from their timetables, so that all the intervals after an end are alike.
        if rosters.timetables:
            totals = totals - layout.totals(rosters.by_interval(totals.shape[1]))
        else:
            totals = totals.copy()
        ends = zip(tallies.periods.tolist(), tallies.unreached.tolist(), strict=True)
        for row, (last, unreached) in enumerate(ends):
            if rosters.timetables:
                totals[row, last - 1] += layout.totals(rosters.scheduled(last - unreached, last))
            totals[row, last - 1] += unreached * aftermaths[row]
            totals[row, last:] = aftermaths[row]
        return totals

    def finish(self, histograms: Histograms, open_stretches: dict[Bins, Bins]) -> BatchSums:
        """`open_stretches` holds what some of the histograms still lack, as `TallyTable` has it."""
        order = np.argsort(self._indices)
        totals = np.concatenate(self._totals)[order]
        filled = {key: bins.filled() for key, bins in histograms.items()}
        for key, bins in histograms.items():
            if bins in open_stretches:
                filled[key] = merged([filled[key], open_stretches[bins].filled()])
        amounts, pers = self.layout.whole.ratios(totals)
        time = float(np.concatenate(self._times)[order].cumsum()[-1])
        return BatchSums(
            amounts, pers, self._by_interval, over_periods(totals, 0), filled, self._events, time
        )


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

    def plus(self, batch: BatchSums) -> Sample:
        """A new sample, with this batch after the others."""
        count, rows = self.count + batch.size, None
        if self.rows is not None and (
            self.keep_rows or count * batch.amounts.shape[1] <= MOST_CELLS_KEPT
        ):
            unknown = np.full_like(batch.amounts, np.nan)
            ratios = np.divide(batch.amounts, batch.pers, out=unknown, where=batch.pers > 0)
            rows = (*self.rows, ratios)
        totals = batch.totals
        if self.totals is not None:
            totals = over_periods(np.stack([self.totals, totals]), 0)
        return Sample(
            self.keep_rows,
            count,
            self.batches + 1,
            self.events + batch.events,
            self.simulated_time + batch.simulated_time,
            _sum(self.moments, Moments.of(batch.amounts, batch.pers)),
            _sum(self.by_interval, batch.by_interval),
            totals,
            self._groups_with(batch.histograms),
            rows,
        )

    def _groups_with(
        self, histograms: dict[HistogramKey, Sparse]
    ) -> tuple[dict[HistogramKey, Sparse], ...]:
        place = self.batches % min(
            max(HISTOGRAMS_KEPT // max(len(histograms), 1), FEWEST_GROUPS), MOST_GROUPS
        )
        if place < len(self.groups):
            histograms = {
                key: merged([own, histograms[key]]) for key, own in self.groups[place].items()
            }
        return *self.groups[:place], histograms, *self.groups[place + 1 :]


def _sum(first: Moments | None, second: Moments | None) -> Moments | None:
    return first + second if first and second else first or second
