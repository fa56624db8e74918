"""Collects replications, a batch at a time, in memory that doesn't grow with their number."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from sojourn.engine.compile.context import HistogramKey, Histograms
from sojourn.engine.window import Tallies
from sojourn.model.distributions.base import Floats
from sojourn.statistics.histograms import Sparse, merged
from sojourn.statistics.measuring.layout import Layout, over_periods
from sojourn.statistics.moments import Moments

MOST_GROUPS = 64
FEWEST_GROUPS = 10
HISTOGRAMS_KEPT = 8000  # groups times histograms, in a model large enough for that to matter
MOST_CELLS_KEPT = 1_000_000  # of per-replication rows, unless they are asked for
CELLS_AT_ONCE = 500_000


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
        return len(self.amounts)


class BatchMaker:
    """`cycle` is the number of intervals after which a steady-state run's timetables repeat, or 0."""

    def __init__(self, layout: Layout, with_intervals: bool, cycle: int = 0) -> None:
        self.layout = layout
        self.with_intervals = with_intervals
        self.cycle = cycle
        self._pending: list[Tallies] = []
        self._totals: list[Floats] = []
        self._by_interval: Moments | None = None
        self._stretches: dict[int, dict[int, float]] = {}
        self._events = 0
        self._time = 0.0

    def add(self, tallies: Tallies) -> None:
        self._pending.append(tallies)
        self._events += tallies.events
        self._time += tallies.simulated_time
        for bins, jobs, length in tallies.open_stretches:
            stretches = self._stretches.setdefault(id(bins), {})
            stretches[jobs] = stretches.get(jobs, 0.0) + length
        if len(self._pending) * tallies.values.size > CELLS_AT_ONCE:
            self._reduce()

    def _reduce(self) -> None:
        pending, self._pending = self._pending, []
        if not pending:
            return
        values = np.zeros(
            (len(pending), max(len(own.values) for own in pending), *pending[0].values.shape[1:])
        )
        for row, own in enumerate(pending):
            values[row, : len(own.values)] = own.values
        totals = self.layout.totals(values)
        self._totals.append(over_periods(totals, 1))
        if not self.with_intervals:
            return
        table, after = self.layout.by_interval, None
        if pending[0].aftermath is not None:
            # A day that is over counts as empty and idle. Otherwise late intervals would show only the worst days.
            layout, rosters = self.layout, self.layout.rosters
            ended = (
                rosters.beyond_schedule(own.aftermath)
                for own in pending
                if own.aftermath is not None
            )
            aftermaths = layout.totals(np.array(list(ended)))
            if rosters.timetables:
                # Staff are counted from their timetables, so that all the intervals after an end are alike.
                scheduled = layout.totals(rosters.by_interval(totals.shape[1]))
                totals = totals - scheduled
                for row, own in enumerate(pending):
                    last = len(own.values)
                    totals[row, last - 1] += layout.totals(
                        rosters.scheduled(last - own.unreached, last)
                    )
            for row, own in enumerate(pending):
                totals[row, len(own.values) - 1] += own.unreached * aftermaths[row]
                totals[row, len(own.values) :] = aftermaths[row]
            after = Moments.of(*table.ratios(aftermaths))
        cycles = totals.shape[1] // self.cycle if self.cycle else 1
        folded = over_periods(totals.reshape(len(totals), cycles, -1, *totals.shape[2:]), 1)
        self._by_interval = _sum(
            self._by_interval, Moments.of(*table.ratios(folded, cycles), after)
        )

    def finish(self, histograms: Histograms) -> BatchSums:
        self._reduce()
        totals = np.concatenate(self._totals)
        filled = {}
        for key, bins in histograms.items():
            pieces = [bins.filled()]
            if stretches := sorted(
                pair for pair in self._stretches.get(id(bins), {}).items() if pair[1] > 0
            ):
                pieces.append(
                    (
                        np.array([n for n, _ in stretches], np.int32),
                        np.array([t for _, t in stretches]),
                    )
                )
            filled[key] = merged(pieces)
        amounts, pers = self.layout.whole.ratios(totals)
        return BatchSums(
            amounts,
            pers,
            self._by_interval,
            over_periods(totals, 0),
            filled,
            self._events,
            self._time,
        )


@dataclass(frozen=True)
class Sample:
    """The batches so far. They must come in order, so that rounding is the same however they were run.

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
        count, rows = self.count + batch.size, None
        if self.rows is not None and (
            self.keep_rows or count * batch.amounts.shape[1] <= MOST_CELLS_KEPT
        ):
            rows = (
                *self.rows,
                np.divide(
                    batch.amounts, batch.pers, out=batch.amounts * np.nan, where=batch.pers > 0
                ),
            )
        return Sample(
            self.keep_rows,
            count,
            self.batches + 1,
            self.events + batch.events,
            self.simulated_time + batch.simulated_time,
            _sum(self.moments, Moments.of(batch.amounts, batch.pers)),
            _sum(self.by_interval, batch.by_interval),
            batch.totals
            if self.totals is None
            else over_periods(np.stack([self.totals, batch.totals]), 0),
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
