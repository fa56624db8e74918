"""What a run gives back."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Self

import numpy as np
from pydantic import computed_field, model_validator

from sojourn.errors import InputError, suggest
from sojourn.model.distributions.base import Floats
from sojourn.model.expressions.scope import TIME_UNITS
from sojourn.model.keys import EXIT, LOST
from sojourn.runner.execution.executor import Executor, Progress
from sojourn.runner.method import PilotSeries, Precision, SteadyState, Timeline
from sojourn.runner.periods import Period
from sojourn.runner.timeline import OverTime, by_interval, is_day_cut_finer, over_time
from sojourn.statistics.caveats import remarks
from sojourn.statistics.estimation import Estimator
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.layout import Column
from sojourn.statistics.measuring.selection import UnknownMetricError, unknown_metric
from sojourn.studies.common.figures import FigureRecord, SubjectFacts, figure_frame
from sojourn.studies.common.record import ModelCopy
from sojourn.studies.common.stored import (
    Count,
    Estimates,
    Keyed,
    Live,
    Share,
    Size,
    StoredAddress,
    WrittenEstimate,
    as_data,
    estimate_data,
    from_data,
    stored_as,
)
from sojourn.studies.common.targets import target_waits

if TYPE_CHECKING:
    import pandas

    from sojourn.studies.run.details import Details

_WHERE_THEY_APPLY = (
    "steady_state",
    "precision",
    "intervals",
    "timeline",
    "hours",
    "target_waits",
    "spreads",
    "pilot",
)


@dataclass(frozen=True)
class IntervalFigures:
    """The figures of one interval of a run."""

    start: Size
    end: Size
    label: str  # the time of day if the model has a clock, and otherwise the start
    estimates: Estimates


def _intervals(found: OverTime) -> list[IntervalFigures]:
    return [
        IntervalFigures(*period, {address: own[index] for address, own in found.series.items()})
        for index, period in enumerate(found.periods)
    ]


@dataclass(frozen=True, kw_only=True)
class _WrittenChance(WrittenEstimate):
    more_than: Count


_Chances = Annotated[
    dict[int, Estimate],
    stored_as(
        list[_WrittenChance],
        lambda chances: {chance.more_than: chance.estimate() for chance in chances},
        lambda chances: [{"more_than": n} | estimate_data(own) for n, own in chances.items()],
    ),
]


@dataclass(frozen=True)
class _WrittenPrecision:
    asked: Size
    attained: Size | None  # None where it is infinite
    address: StoredAddress | None
    unseen: str | None = None

    def read(self) -> Precision:
        attained = math.inf if self.attained is None else self.attained
        return Precision(self.asked, attained, self.address, self.unseen)


def _precision_data(precision: Precision) -> dict[str, Any]:
    attained = precision.attained if math.isfinite(precision.attained) else None
    address = precision.address and str(precision.address)
    return precision._asdict() | {
        "attained": attained,
        "address": address,
        "reached": precision.is_reached,
    }


_Precision = Annotated[
    Precision, stored_as(_WrittenPrecision, _WrittenPrecision.read, _precision_data)
]


@dataclass(kw_only=True, eq=False, repr=False)
class Result(FigureRecord):
    """Estimates by address, as in `result["Desk.wait"]`, with all that is needed to repeat them."""

    kind = "run"

    replications: Count
    confidence: Share
    simulated_time: Size  # the mean over replications, warm-up included
    events: Count  # in all replications, and in any pilot
    wall_time: Size  # seconds
    percentiles: list[Size] = field(default_factory=list)  # those that were asked for
    target_waits: dict[str, Size] = field(default_factory=dict)  # by station or class, if fixed
    occupancy: dict[str, _Chances]  # for each station and n, the chance of more than n jobs
    steady_state: Keyed[SteadyState] | None = None
    precision: _Precision | None = None
    intervals: list[IntervalFigures] = field(default_factory=list)
    timeline: Keyed[Timeline] | None = None
    # For a report whose intervals are not hours: the service levels hour by hour.
    hours: list[IntervalFigures] = field(default_factory=list)
    variance_reduction: bool = False  # whether control variates adjusted any figure
    estimator: Live[Estimator | None] = None
    columns: Live[dict[str, Column]] = field(default_factory=dict)  # what each address refers to
    pilot: Live[PilotSeries | None] = None

    @classmethod
    def of(
        cls,
        estimator: Estimator,
        seed: int | None,
        wall_time: float,
        followed: OverTime | None = None,
    ) -> Result:
        """What these tallies say. The search adds what it knows of how they were got.

        `followed` takes the place of their own figures by interval.
        """
        network, sample, estimates = estimator.plan.network, estimator.sample, estimator.estimates()
        timed = followed or by_interval(estimator)
        return cls(
            stored_model=ModelCopy(network),
            seed=seed,
            replications=sample.count,
            confidence=network.run.confidence,
            simulated_time=sample.simulated_time / sample.count,
            events=sample.events,
            wall_time=wall_time,
            percentiles=list(network.run.percentiles or ()),
            target_waits=target_waits(estimator.plan),
            subjects={
                own.name: SubjectFacts(own.kind, own.node, own.job_class, sorted(own.features))
                for own in estimator.layout.subjects
            },
            estimates={column.address: estimate for column, estimate in estimates.items()},
            columns={column.address: column for column in estimates},
            notes=list(remarks(estimator, followed is not None)),
            occupancy={subject.name: chances for subject, chances in estimator.occupancy().items()},
            intervals=_intervals(timed),
            timeline=timed.timeline,
            variance_reduction=estimator.is_adjusted,
            estimator=estimator,
        )

    @cached_property
    def details(self) -> Details:
        """Flows, distributions and the like. A run that is only printed never works them out."""
        from sojourn.studies.run.details import Details

        assert self.estimator is not None
        return Details.of(self.estimator, self.estimates, self.pilot)

    @model_validator(mode="wrap")
    @classmethod
    def _with_details(cls, data: Any, read: Callable[[Any], Self]) -> Self:
        from sojourn.studies.run.details import Details

        result = read(data)
        result.details = details = from_data(Details, data)
        for address in (*details.distributions, *(details.spreads or ())):
            if address not in result:
                raise ValueError(f"there is a chart of {address!r}, but no estimate")
        nodes = set(result.nodes())
        for flow in details.flows:
            for name in [flow.origin, *{flow.target} - {EXIT, LOST}]:
                if name not in nodes:
                    raise ValueError(f"a flow names {name!r}, which is not a node")
        return result

    @computed_field  # type: ignore[prop-decorator]
    @property
    def units(self) -> dict[str, str]:
        """By metric."""
        return {name: self.unit(own) for name, own in {a.name: a for a in self.estimates}.items()}

    def data(self) -> dict[str, Any]:
        """Everything, as `--json` prints it."""
        data = super().data()
        data |= {key: own for key, own in as_data(self.details).items() if key != "measures"}
        absent = [key for key in _WHERE_THEY_APPLY if data[key] in (None, [], {})]
        return {key: value for key, value in data.items() if key not in absent}

    def nodes(self) -> list[str]:
        """The names of the sources, stations and joins."""
        names = self.of_kind("source", "station", "join")
        return [name for name in names if self.subjects[name].node == name]

    @property
    def first_weekday(self) -> int | None:
        """None too where the intervals average rounds that start on different weekdays."""
        period = self.timeline.period if self.timeline else None
        return None if self._weeks(period or 0) % 1 else super().first_weekday

    def moment(self, label: str) -> str:
        """Within one week the weekday says it all, though a warm-up has made it day 9."""
        span = self.intervals[-1].end - self.intervals[0].start if self.intervals else 0.0
        shown = super().moment(label)
        return shown.partition(", day")[0] if self._weeks(span) <= 1 else shown

    def _weeks(self, time: float) -> float:
        return round(time * TIME_UNITS.get(self.time_unit or "", 0) / TIME_UNITS["day"] / 7, 9)

    @property
    def periods(self) -> list[Period]:
        """The intervals, without their figures."""
        return [Period(each.start, each.end, each.label) for each in self.intervals]

    @cached_property
    def series(self) -> dict[Any, list[Estimate]]:
        """For each address, one estimate for each period."""
        return {
            address: [each.estimates.get(address, Estimate(None)) for each in self.intervals]
            for address in (self.intervals[0].estimates if self.intervals else ())
        }

    def with_timeline(
        self,
        executor: Executor,
        also: str | None = None,
        hourly: bool = False,
        budget: float = math.inf,
    ) -> Self:
        """A copy with the main figures by interval, and `also`. Any intervals that it has stay."""
        if self.intervals or self.estimator is None or self.seed is None:
            return self
        found = over_time(self.estimator, self.seed, self.events, executor, also, hourly, budget)
        notes = [*self.notes, *found.notes]
        return replace(self, intervals=_intervals(found), timeline=found.timeline, notes=notes)

    def for_report(
        self,
        jobs: int | None = None,
        progress: Progress | None = None,
        scheduler: str | None = None,
    ) -> Self:
        with Executor(jobs, progress, scheduler) as executor:
            timed = self.with_timeline(executor)
            return timed if self.intervals else replace(timed, hours=self._hours(timed, executor))

    def _hours(self, timed: Result, executor: Executor) -> list[IntervalFigures]:
        """Planners judge a day by its hours, however finely the charts divide it."""
        levels = [address for address in timed.series if address.metric == "service_level"]
        if not levels or not is_day_cut_finer(timed.periods, self.time_unit):
            return []
        return [
            replace(each, estimates={address: each.estimates[address] for address in levels})
            for each in self.with_timeline(executor, hourly=True).intervals
        ]

    def plot(self, address: str | None = None, kind: str | None = None) -> Any:
        """A Plotly figure, as in `plot("Desk.wait")`. With no address, how servers spent the time.

        `kind` is "distribution" (over jobs), "cumulative", "time", "spread" (over replications) or
        "warmup". By default it is the first of these that the metric has.
        """
        return self._shown_by("plots").plot(self, address, kind)

    def percentile(self, address: str, percent: float) -> Estimate:
        """Any percentile of a wait, response or measure, as in `percentile("Desk.wait", 80)`."""
        columns = self.estimator.durations if self.estimator else ()
        timed: dict[str, Column] = {column.address: column for column in columns}
        if self.estimator is None or address not in timed:
            raise unknown_metric(address, timed)
        if not isinstance(percent, int | float) or not 1 <= percent < 100:
            raise InputError(
                f"percent is {percent!r}, but it must be from 1 to below 100, such as 80."
            )
        return self.estimator.percentile(timed[address], percent)

    def rows(self) -> list[dict[str, Any]]:
        """What `--csv` writes. With intervals, the whole run's rows come first."""
        blank = dict.fromkeys(("interval", "start", "end")) if self.intervals else {}
        return [blank | row for row in super().rows()] + self.interval_rows()

    def interval_rows(self) -> list[dict[str, Any]]:
        """One row for each address in each interval."""
        return [
            {"interval": each.label, "start": each.start, "end": each.end} | self._row(address, own)
            for address, estimates in self.series.items()
            for each, own in zip(self.intervals, estimates, strict=True)
        ]

    def interval_frame(self) -> pandas.DataFrame:
        """One row for each address in each interval of a run with `every`."""
        if not self.intervals:
            raise InputError(
                "this run was not divided into intervals. Run it with every=, such as every=30."
            )
        return figure_frame(self.interval_rows())

    def occupancy_frame(self, station: str) -> pandas.DataFrame:
        """For each n, the share of the time with more than n jobs at the station."""
        if station not in self.occupancy:
            raise UnknownMetricError(
                f"there is no station '{station}'. {suggest(station, self.occupancy)}"
            )
        chances = self.occupancy[station].items()
        rows = [
            {"more_than": n, "value": e.value, "low": e.low, "high": e.high} for n, e in chances
        ]
        return figure_frame(rows, ["more_than", "value", "low", "high"]).set_index("more_than")

    def replication_frame(self) -> pandas.DataFrame:
        """A row for each replication, a column for each address. Percentiles exist only pooled."""
        import pandas

        if self.estimator is None or self.estimator.sample.rows is None:
            raise InputError(
                "a run this large keeps its rows only on request. "
                "Run it with keep_replications=True."
            )
        values: Floats = np.concatenate(self.estimator.sample.rows)
        addresses = [str(column.address) for column in self.estimator.layout.whole.columns]
        return pandas.DataFrame(
            values, pandas.RangeIndex(1, len(values) + 1, name="replication"), addresses
        )
