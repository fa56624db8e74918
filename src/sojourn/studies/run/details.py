"""The part of a run's record that only its JSON and its pictures need."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Annotated

import numpy as np
from pydantic import Field

from sojourn.model.planning.validation import Plan
from sojourn.model.timetable import Timetable, steps_from
from sojourn.runner.method import PilotSeries
from sojourn.statistics import shapes
from sojourn.statistics.estimation import Estimator
from sojourn.statistics.flows import flows
from sojourn.statistics.intervals import Estimate
from sojourn.studies.common.stored import Count, Number, Share, Size, StoredAddress
from sojourn.theory.loads.one_day import opening_loads

MOST_STATES_FOR_LOADS = 2000  # beyond this, working them out would take longer than many a run


@dataclass(frozen=True)
class MeasuredWindow:
    """When measuring starts, and its mean length."""

    start: Size
    length: Size
    arrivals_end: bool
    has_closed_hours: bool = False  # in which every source's timetable is at 0


@dataclass(frozen=True)
class MeasuredFlow:
    """The mean number of jobs in a replication that take one way, or None if it is not known."""

    origin: str
    target: str
    way: str
    jobs: Size | None


@dataclass(frozen=True)
class OfferedLoad:
    """From theory. Unless it is exact, the value is a lower bound."""

    value: Size
    is_exact: bool
    verdict: str


@dataclass(frozen=True)
class TimesTaken:
    """`within[k]` is the share of the jobs up to k steps from `start`."""

    step: Size
    within: Annotated[list[Share], Field(min_length=1)]
    start: Number = 0.0  # below 0 only for a measure


@dataclass(frozen=True)
class ReplicationSpread:
    """One figure over the replications: percentiles 0, 5, 50, 95 and 100, and a histogram."""

    percentiles: Annotated[list[Number], Field(min_length=5, max_length=5)]
    start: Number
    step: Size
    counts: list[Count]


@dataclass(frozen=True)
class PilotJobs:
    """The mean number of jobs present in each interval of the pilot, by subject."""

    interval: Size
    jobs: dict[str, list[Size]]


@dataclass(frozen=True)
class Details:
    """Its fields stand in a run's JSON beside the record's own."""

    window: MeasuredWindow
    flows: list[MeasuredFlow]
    loads: dict[str, OfferedLoad]
    distributions: dict[StoredAddress, TimesTaken]
    spreads: dict[StoredAddress, ReplicationSpread] | None = None  # None if no rows were kept
    pilot: PilotJobs | None = None

    @classmethod
    def of(
        cls, estimator: Estimator, estimates: Mapping[str, Estimate], pilot: PilotSeries | None
    ) -> Details:
        """Works them out from a run's tallies."""
        plan, sample = estimator.plan, estimator.sample
        sources = {source.name for source in plan.parts.sources}
        is_quick = not plan.varying and len(plan.flow.reachable) <= MOST_STATES_FOR_LOADS
        length = float(estimator.totals.span.max()) / sample.count
        spreads, pilot_jobs = None, None
        if sample.rows is not None:
            columns = estimator.layout.whole.columns
            spreads = {
                columns[index].address: ReplicationSpread(**spread)
                for index, spread in shapes.spreads(np.concatenate(sample.rows))
            }
        if pilot is not None:
            jobs = {name: shapes.rounded(series, 4) for name, series in pilot.jobs.items()}
            pilot_jobs = PilotJobs(pilot.interval, jobs)
        return cls(
            window=MeasuredWindow(
                start=plan.horizon.warmup,
                length=length,
                arrivals_end=not all(source.is_endless for source in plan.parts.sources),
                has_closed_hours=_has_closed_hours(plan, length),
            ),
            flows=[
                MeasuredFlow(**way._asdict(), jobs=jobs and float(f"{jobs:.6g}"))
                for way, jobs in flows(plan, estimates).items()
            ],
            loads={
                load.name: OfferedLoad(load.load, load.is_exact, load.verdict)
                for load in (opening_loads(plan).loads if is_quick else ())
                if load.load is not None and math.isfinite(load.load)
            },
            distributions={
                column.address: TimesTaken(**shapes.distribution(durations))
                for column, durations in estimator.durations.items()
                if durations.count and column.subject.node not in sources
                # A condition has two values, and the spreads show a per_run measure.
                if not (own := column.measure) or (own.kind == "per_job" and not own.is_share)
            },
            spreads=spreads,
            pilot=pilot_jobs,
        )


def _has_closed_hours(plan: Plan, length: float) -> bool:
    """Finishing the last jobs, in a run that ends with them, doesn't count."""
    rates = [own.rate for own in plan.parts.sources if isinstance(own.rate, Timetable)]
    if len(rates) < len(plan.parts.sources):
        return False
    opens = plan.horizon.warmup
    # The middle of a step, since rounding could put its start in the step before.
    quiet = (
        (max(start, opens) + min(end, opens + length)) / 2
        for rate in rates
        for start, end, value in islice(steps_from(rate, opens), len(rate.values))
        if not value and start < (opens + length) * (1 - 1e-9)
        if min(end, plan.horizon.end) < math.inf
    )
    return any(not any(next(steps_from(rate, time))[2] for rate in rates) for time in quiet)
