"""What the spread between replications can't show: all that a run missed, or had to cut off."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sojourn.model.distributions.base import Distribution, Floats
from sojourn.model.keys import EXIT
from sojourn.model.planning.validation import Plan
from sojourn.model.timetable import long_run_mean
from sojourn.statistics.measuring.definition import Totals
from sojourn.statistics.measuring.layout import Column, Layout, MetricTable
from sojourn.statistics.measuring.subjects import Subject
from sojourn.statistics.moments import Moments
from sojourn.statistics.rare_events.allowance import Allowance, can_move
from sojourn.statistics.rare_events.frequencies import OFTEN_ENOUGH, Cause, Frequencies
from sojourn.statistics.rare_events.heavy_tails import may_surprise, surely_seen
from sojourn.statistics.rare_events.holds import Uncertainties
from sojourn.statistics.rare_events.outliers import Outlier, outliers
from sojourn.statistics.rare_events.unvaried import paced_by_slots, unvaried
from sojourn.statistics.sample import Sample

UNFINISHED_SHARE = 0.001
# Times as many as are surely seen: the first one or two say little about the rest.
OUTLIERS_NEEDED = 1.4


class Reach(NamedTuple):
    """By column: how much further an interval reaches."""

    below: Floats
    above: Floats  # infinity where the mean may be infinite
    opening: Floats  # infinity where there is no upper bound, and otherwise 0


class BlindSpots:
    """Those of one sample. `waits_at` gives the waits that were seen at a station."""

    def __init__(
        self,
        plan: Plan,
        layout: Layout,
        sample: Sample,
        confidence: float,
        waits_at: Callable[[str], Distribution],
    ) -> None:
        assert sample.moments is not None and sample.totals is not None
        self.plan, self.layout, self.count = plan, layout, sample.count
        self._moments, self._rows = sample.moments, sample.totals
        self._totals = Totals(sample.totals)
        self._waits_at = waits_at
        self._missed = surely_seen(confidence)
        self._has_intervals = sample.count > 1 and plan.is_random
        # The most of all replications that could be of a kind that this sample has none of.
        self._unseen_share = min(self._missed / sample.count, 1.0)

    def burst_sizes(self, periods: int = 1) -> tuple[Floats, Floats]:
        """By subject: the jobs that one unseen spell of trouble touches, and how long each stays.

        Trouble in a queue comes in spells, so jobs can't be counted as independent trials. A spell
        is taken to touch the square root of a replication's jobs: halfway, on a log scale, between
        one job and all of them.
        """
        totals = self._totals
        in_one = np.maximum(totals.offered, totals.departures) / self.count / periods
        jobs = np.sqrt(np.maximum(in_one, 1.0))
        usual = totals.response.sum() / max(totals.served.sum(), 1.0)
        stays = np.where(totals.served > 0, totals.response / np.maximum(totals.served, 1.0), usual)
        return jobs * self.plan.is_random, stays

    def bursts(self, table: MetricTable, periods: int) -> tuple[Floats, Floats]:
        """By column: how much one such spell would add to the amount, or take from a full share."""
        jobs, stays = (sizes[table.subject_indices] for sizes in self.burst_sizes(periods))
        is_maximum, is_duration, may_rise, may_fall = table.traits
        size = np.where(is_maximum, np.minimum(jobs, 1.0), jobs) * np.where(is_duration, stays, 1)
        return size * may_rise, size * may_fall

    @cached_property
    def _frequencies(self) -> Frequencies:
        pairs = zip(self.layout.subjects, self._rows, strict=True)
        return Frequencies(self.plan, {each.name: Totals(row) for each, row in pairs}, self.count)

    def rare_causes(self) -> list[Cause]:
        """What can happen but is not yet expected often enough to count."""
        if not self._has_intervals:
            return []
        extremes = (
            Cause(each.name, each.chance * self.count)
            for each in outliers(self.plan, OFTEN_ENOUGH / self.count)
        )
        return [*self._frequencies.rare(), *extremes]

    @cached_property
    def uncertainties(self) -> Uncertainties:
        """The inputs for whose unseen values the intervals allow."""
        if not self._has_intervals:
            return Uncertainties([], [], [])
        return Uncertainties.of(self._frequencies)

    @cached_property
    def outliers(self) -> list[Outlier]:
        """Values of `once` that are far from the usual, and too rare for this sample."""
        chance = OUTLIERS_NEEDED * self._missed / self.count
        return list(outliers(self.plan, chance)) if self._has_intervals else []

    def _allowance(self, periods: int) -> Allowance | None:
        """Intervals of time share the draws out, so each may have missed as many as a whole run."""
        if not self._has_intervals:
            return None
        gaps = (source.gaps.distribution for source in self.plan.parts.sources if source.gaps)
        holds, crowds, backlogs = self.uncertainties
        is_seldom = any(
            own.draws < OFTEN_ENOUGH or may_surprise(own.given.distribution) for own in crowds
        )
        if not (holds or backlogs or self.outliers or is_seldom or any(map(may_surprise, gaps))):
            return None
        return Allowance(
            self._frequencies,
            self.layout.subjects,
            self.uncertainties,
            self.outliers,
            periods * self._missed,
            self._waits_at,
        )

    @cached_property
    def _for_whole_run(self) -> Allowance | None:
        return self._allowance(1)

    @cached_property
    def unfinished(self) -> dict[Subject, float]:
        """The share of the arrivals still there when the run ended, where that matters."""
        left = self._totals.unfinished / np.maximum(self._totals.arrivals, 1.0)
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
        staff += [station.slots.count for station in parts.stations if station.slots]
        batches = (station.batch for station in parts.stations if station.batch)
        lack = any(batch.min > 1 and batch.max_wait is None for batch in batches) or any(
            subject.role == "assembly" for subject in self.layout.subjects
        )
        return self.plan.flow.empties and (lack or not all(map(long_run_mean, staff)))

    def reach(self, table: MetricTable, moments: Moments) -> Reach:
        """For the columns of the whole run, or for those of each interval."""
        values, is_whole = moments.ratio(), table is self.layout.whole
        periods = 1 if is_whole else len(values)
        allowance = self._for_whole_run if periods == 1 else self._allowance(periods)
        reach, opening = np.zeros((*values.shape, 2)), np.zeros(len(table.columns))
        if allowance is not None:
            rows = values.reshape(-1, len(table.columns)).tolist()
            pairs = [list(map(allowance.of, table.columns, row)) for row in rows]
            reach = np.array(pairs).reshape(reach.shape)
        for index, column in enumerate(table.columns) if self.unfinished or self.outliers else ():
            is_share = column.address.unit == "share"
            if allowance and not is_share and allowance.outlying(column):
                opening[index] = math.inf
            if not self.is_censored(column):
                continue
            if is_share:  # every job that is left out may be late, or for a measure go either way
                left_out, seen = self.unfinished[self._covered(column)], values[..., index]
                reach[..., index, 0] += np.nan_to_num(seen) * left_out
                if column.measure is not None:
                    reach[..., index, 1] += np.nan_to_num(1 - seen) * left_out
            else:
                opening[index] = math.inf
        if self._has_intervals and any(station.slots for station in self.plan.parts.stations):
            # Every replication may have filled every slot, and yet a spell can leave some free.
            jobs = self.burst_sizes(periods)[0][table.subject_indices]
            is_full = paced_by_slots(self.plan, table.columns, moments)
            reach[..., 0] += np.where(is_full, values * self._unseen_share / jobs, 0.0)
        is_unvaried = self._is_unvaried if is_whole else self._unvaried(table, moments, periods)
        if not is_unvaried.any():
            return Reach(reach[..., 0], reach[..., 1], opening)
        # The replications in which the rule acts may give anything that the figure can be.
        units = np.array([column.address.unit for column in table.columns])
        rise = np.select([units == "share", units == "count"], [1 - values, values], 0.0)
        down, up = (np.where(is_unvaried, self._unseen_share * own, 0.0) for own in (values, rise))
        opening = np.where(is_unvaried & ~np.isin(units, ["share", "count"]), np.inf, opening)
        return Reach(reach[..., 0] + down, reach[..., 1] + up, opening)

    def _unvaried(self, table: MetricTable, moments: Moments, periods: int) -> NDArray[np.bool_]:
        if not (self._has_intervals and self.plan.parts.acting_rules):
            return np.zeros(moments.x.shape, dtype=bool)
        return unvaried(self.plan, table.columns, moments, *self.bursts(table, periods))

    @cached_property
    def _is_unvaried(self) -> NDArray[np.bool_]:
        return self._unvaried(self.layout.whole, self._moments, 1)

    @cached_property
    def unvaried(self) -> set[Column]:
        """The figures that every replication agreed on, although a rule could have moved them."""
        return set(compress(self.layout.whole.columns, self._is_unvaried))

    @cached_property
    def whole_run(self) -> Reach:
        """`reach` for the figures of the whole run."""
        return self.reach(self.layout.whole, self._moments)

    def allowances(self) -> dict[str, tuple[float, float]]:
        """How far each interval was lengthened, down and up, for what the run may have missed."""
        below, above, opening = self.whole_run
        columns = self.layout.whole.columns
        ends = zip(columns, below.tolist(), (above + opening).tolist(), strict=True)
        return {column.address: (down, up) for column, down, up in ends if down or up}

    def endless(self) -> set[str]:
        """The addresses of the means that may be infinite."""
        columns, above = self.layout.whole.columns, self.whole_run.above
        return {columns[index].address for index in np.flatnonzero(above == np.inf)}

    def missing(self, column: Column, percents: list[float]) -> list[float]:
        """For each percentile of this quantity, the share of jobs that may be missing above it."""
        allowance, missing = self._for_whole_run, [0.0] * len(percents)
        if allowance is not None and can_move(column):
            missing = [
                allowance.troubled(column.subject, 1 - each / 100) + allowance.outlying(column)
                for each in percents
            ]
        if self.is_censored(column):
            missing = [part + self.unfinished[self._covered(column)] for part in missing]
        if column in self.unvaried:
            missing = [part + self._unseen_share for part in missing]
        return missing
