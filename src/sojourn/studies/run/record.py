"""What a run gives back."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from sojourn.errors import InputError, suggest
from sojourn.model.distributions.base import Floats
from sojourn.model.network import Network
from sojourn.runner.method import PilotSeries, Precision, Timeline
from sojourn.runner.method import SteadyState as SteadyState
from sojourn.runner.periods import Period as Period
from sojourn.runner.periods import period_label as period_label
from sojourn.runner.periods import periods_of
from sojourn.statistics.caveats import remarks
from sojourn.statistics.estimation import Estimator
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.layout import Column
from sojourn.statistics.measuring.metrics import unit_of
from sojourn.statistics.measuring.selection import UnknownMetricError
from sojourn.statistics.measuring.selection import unknown_metric as unknown_metric
from sojourn.version import VERSION

if TYPE_CHECKING:
    import pandas


@dataclass(eq=False, repr=False)
class Result(Mapping[str, Estimate]):
    """Estimates by address, as in `result["Desk.wait"]`, with everything needed to repeat the run."""

    model: Network  # with the settings that the run was given
    seed: int | None  # None where the user's own generator fed the run
    replications: int
    confidence: float
    simulated_time: float  # the mean over replications, warm-up included
    events: int  # in all replications, and in any pilot
    wall_time: float  # seconds
    estimates: dict[str, Estimate]
    columns: dict[str, Column]  # what each address refers to
    notes: list[str] = field(default_factory=list)
    periods: list[Period] = field(default_factory=list)
    series: dict[str, list[Estimate]] = field(default_factory=dict)  # one estimate for each period
    occupancy: dict[str, dict[int, Estimate]] = field(
        default_factory=dict
    )  # the chance of more than n jobs
    steady_state: SteadyState | None = None
    precision: Precision | None = None
    partial: bool = False
    version: str = VERSION
    estimator: Estimator | None = None
    pilot: PilotSeries | None = None
    timeline: Timeline | None = None

    @classmethod
    def of(cls, estimator: Estimator, seed: int | None, wall_time: float) -> Result:
        plan, sample, estimates = estimator.plan, estimator.sample, estimator.estimates()
        series: dict[str, list[Estimate]] = {
            column.address: values for column, values in estimator.by_interval().items()
        }
        return cls(
            model=plan.network,
            seed=seed,
            replications=sample.count,
            confidence=plan.network.run.confidence,
            simulated_time=sample.simulated_time / sample.count,
            events=sample.events,
            wall_time=wall_time,
            estimates={column.address: estimate for column, estimate in estimates.items()},
            columns={column.address: column for column in estimates},
            notes=list(remarks(estimator)),
            periods=periods_of(plan, len(next(iter(series.values()), []))),
            series=series,
            occupancy={subject.name: chances for subject, chances in estimator.occupancy().items()},
            estimator=estimator,
            timeline=Timeline(sample.count, plan.cycle * (plan.horizon.every or 0) or None)
            if series
            else None,
        )

    def __getitem__(self, address: str) -> Estimate:
        if address not in self.estimates:
            raise unknown_metric(address, self.estimates)
        return self.estimates[address]

    def get(self, address: str, default: Any = None) -> Any:
        """Mapping's own would search every address for a near miss, to word an error that nobody sees."""
        return self.estimates.get(address, default)

    def __contains__(self, address: object) -> bool:
        return address in self.estimates

    def __iter__(self) -> Iterator[str]:
        return iter(self.estimates)

    def __len__(self) -> int:
        return len(self.estimates)

    def __str__(self) -> str:
        from sojourn.studies.run.old_terminal import as_text

        return as_text(self)

    __repr__ = __str__

    def _repr_html_(self) -> str:
        from sojourn.studies.run.notebook import result_html

        return result_html(self)

    def plot(self, address: str | None = None, kind: str | None = None) -> Any:
        """A Plotly figure, as in `plot("Desk.wait")`. Without an address, how the servers spent their time.

        `kind` is "distribution" (over jobs), "cumulative", "time", "spread" (over replications) or "warmup".
        By default it is the first of these that the metric has.
        """
        from sojourn.studies.run.notebook import plot

        return plot(self, address, kind)

    def report(
        self, path: str | os.PathLike[str], *, jobs: int | None = None, overwrite: bool = False
    ) -> None:
        """Writes the HTML report, as `sojourn run --report` does."""
        from sojourn.studies.run.notebook import save_report

        save_report(self, path, jobs, overwrite)

    def percentile(self, address: str, percent: float) -> Estimate:
        """Any percentile of a wait or a response, as in `percentile("Desk.wait", 80)`."""
        timed: dict[str, Column] = (
            {column.address: column for column in self.estimator.durations}
            if self.estimator
            else {}
        )
        if self.estimator is None or address not in timed:
            raise unknown_metric(address, timed)
        if not isinstance(percent, int | float) or not 1 <= percent < 100:
            raise InputError(
                f"percent is {percent!r}, but it must be from 1 to below 100, such as 80."
            )
        return self.estimator.percentile(timed[address], percent)

    def _row(self, address: str, estimate: Estimate) -> dict[str, Any]:
        column = self.columns[address]
        names = {"address": address, "subject": column.subject.name, "metric": column.metric}
        return names | {"value": estimate.value, "low": estimate.low, "high": estimate.high}

    def rows(self) -> list[dict[str, Any]]:
        """One row for each address."""
        return [
            self._row(address, estimate) | {"unit": self.unit(address), "exact": estimate.exact}
            for address, estimate in self.estimates.items()
        ]

    def interval_rows(self) -> list[dict[str, Any]]:
        """One row for each address in each interval."""
        return [
            {"interval": period.label, "start": period.start, "end": period.end}
            | self._row(address, estimate)
            | {"unit": self.unit(address)}
            for address, estimates in self.series.items()
            for period, estimate in zip(self.periods, estimates, strict=True)
        ]

    def unit(self, address: str) -> str:
        time = self.model.time_unit or "time"
        return {"time": time, "rate": f"per {time}", "share": "share"}.get(
            unit_of(self.columns[address].metric), "number"
        )

    def frame(self) -> pandas.DataFrame:
        """The summary, indexed by address."""
        return _frame(self.rows()).set_index("address")

    def interval_frame(self) -> pandas.DataFrame:
        """One row for each address in each interval of a run with `every`."""
        if not self.periods:
            raise InputError(
                "this run was not divided into intervals. Run it with every=, such as every=30."
            )
        return _frame(self.interval_rows())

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
        return _frame(rows, ["more_than", "value", "low", "high"]).set_index("more_than")

    def replication_frame(self) -> pandas.DataFrame:
        """One row for each replication and one column for each address. Percentiles exist only pooled."""
        import pandas

        if self.estimator is None or self.estimator.sample.rows is None:
            raise InputError(
                "a run this large keeps its rows only on request. Run it with keep_replications=True."
            )
        values: Floats = np.concatenate(self.estimator.sample.rows)
        addresses = [column.address for column in self.estimator.layout.whole.columns]
        return pandas.DataFrame(
            values, pandas.RangeIndex(1, len(values) + 1, name="replication"), addresses
        )


def _frame(rows: list[dict[str, Any]], columns: list[str] | None = None) -> pandas.DataFrame:
    import pandas

    frame = pandas.DataFrame(rows, columns=columns)
    return frame.astype(
        {name: float for name in ("value", "low", "high", "exact") if name in frame}
    )
