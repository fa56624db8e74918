"""The pattern over the day: the waits and arrivals in each of a few parts of it.

Single intervals are too noisy to judge, and so many tests would blunt the others.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.studies.fit.checking.observed import (
    Observed,
    admitted,
    observed_mean,
    served_waits,
    time_floor,
)
from sojourn.studies.fit.checking.rule import FEWEST_OBSERVED, FigurePair
from sojourn.studies.fit.checking.simulated import ModelRun, summed
from sojourn.studies.fit.part import Evidence

PARTS_OF_A_DAY = 4  # with equally many arrivals


def pattern_pairs(evidence: Evidence, run: ModelRun) -> Iterator[FigurePair]:
    """`run` is of one cycle, with figures by interval."""
    grid = evidence.grid
    per_day, cycles = grid.per_day, grid.periods
    for name, visits in evidence.at.items():
        volume, wait = Address(name, "arrivals"), Address(name, "wait")
        counts, waits = run.series(volume)[: grid.size], run.series(wait)[: grid.size]
        seen = grid.count(admitted(visits))
        daily = seen.reshape(-1, per_day).sum(axis=0)
        before = (daily.cumsum() - daily / 2) / max(daily.sum(), 1)
        part_of = np.minimum(before * PARTS_OF_A_DAY // 1, PARTS_OF_A_DAY - 1)
        visit_parts = part_of[grid.interval_of(visits.arrival) % per_day]
        for part in np.unique(part_of) if np.ptp(part_of) else ():
            used = np.flatnonzero((part_of == part) & (daily > 0))
            own = [index for index in range(len(counts)) if part_of[index % per_day] == part]
            if not own or seen[own].sum() < FEWEST_OBSERVED:
                continue
            when = _span(evidence, int(used[0]), int(used[-1]) + 1, per_day)
            watched = grid.exposure / grid.period.every if grid.day else np.ones(grid.size)
            expected = summed([(float(watched[index]) / cycles, counts[index]) for index in own])
            count = Observed(float(seen[own].sum()) / cycles, 0.0, 0, 1 / cycles)
            yield run.paired(volume, count, expected, cycles, when)
            inside, floor = visits.where(visit_parts == part), time_floor(visits, evidence)
            mean = observed_mean(served_waits(inside), inside.arrival, grid, floor)
            if waits and mean.size >= FEWEST_OBSERVED:
                weights = grid.count(inside.arrival[~np.isnan(served_waits(inside))])
                if model := _weighted([waits[index] for index in own], weights[own].tolist()):
                    yield run.paired(wait, mean, model, cycles, when)


def _weighted(figures: list[Estimate], weights: list[float]) -> Estimate | None:
    known = [
        pair for pair in zip(figures, weights, strict=True) if pair[1] and pair[0].high is not None
    ]
    total = sum(weight for _, weight in known)
    return summed([(weight / total, own) for own, weight in known]) if known else None


def _span(evidence: Evidence, first: int, end: int, per_day: int) -> str:
    times = [label.rpartition(" ")[2] for label in evidence.grid.period.labels[:per_day]]
    return f"from {times[first]} " + (f"to {times[end]}" if end < per_day else "on")
