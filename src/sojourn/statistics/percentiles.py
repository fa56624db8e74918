"""Widens the interval of a percentile where a histogram alone would claim too much."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace

from sojourn.statistics.histograms import Durations
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.layout import Column

BIN_WIDTH = 1 / 256  # at most, as a share of the times in it
FEW_IN_THE_TAIL = 5  # groups of replications


def is_cut_short(percentile: Estimate, durations: Durations) -> bool:
    """Whether its interval ran into the longest time that was seen."""
    return bool(percentile.half_width) and (percentile.high or 0.0) >= durations.longest


def is_unbounded(own: Estimate, durations: Durations, percent: float, missing: float) -> bool:
    """Whether the run saw too little of the tail to put any upper bound on the percentile.

    `missing` is the share of the jobs that may belong beyond all that were seen.
    """
    if own.high is None:
        return False
    if missing >= 1 - percent / 100:
        return True
    enough = min(FEW_IN_THE_TAIL, len(durations.groups))
    return is_cut_short(own, durations) and durations.groups_beyond(percent) < enough


def widened(
    own: Estimate,
    durations: Durations,
    percent: float,
    missing: float,
    column: Column,
    means: Mapping[Column, Estimate],
) -> Estimate:
    """A percentile of the wait or response in `column`, with an upper end that can be trusted."""
    if is_unbounded(own, durations, percent, missing):
        return replace(own, high=math.inf)
    mean = means[column]
    is_one_value = (own.low or 0.0) > (1 - BIN_WIDTH) * (own.high or 0.0)
    if is_cut_short(own, durations) and not is_one_value and own.value and mean.value and mean.high:
        # The histogram ends at the longest time seen, but the truth need not. Times scale roughly
        # with their mean.
        return replace(own, high=max(own.high or 0.0, own.value * mean.high / mean.value))
    waited = means.get(Column(column.subject, "waited_fraction"))
    more_may_wait = waited is not None and (waited.high or 0.0) > 1 - percent / 100
    if own.high == 0 and more_may_wait and column.metric == "wait":
        # Hardly anyone was seen to wait, but too few jobs were seen to rule it out so far up.
        return replace(own, high=means[Column(column.subject, "response")].high or 0.0)
    return own
