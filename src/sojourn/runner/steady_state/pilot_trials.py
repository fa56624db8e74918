"""A pilot's replications at one length, and the series that they record."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from sojourn.errors import plain
from sojourn.model.distributions.base import Floats
from sojourn.model.planning.plan import Horizon
from sojourn.model.planning.validation import Plan
from sojourn.runner.execution.executor import Executor
from sojourn.runner.experiment import Experiment
from sojourn.runner.precision import check_names
from sojourn.statistics.measuring.layout import Column
from sojourn.studies.run.record import PilotSeries

FEWEST_INTERVALS = 20
LENGTHENING = 3  # from one trial to the next


def round_up(number: float) -> float:
    """To two digits, so that the choice reads well."""
    unit = 10.0 ** (math.floor(math.log10(number)) - 1)
    return float(f"{math.ceil(number / unit - 1e-9) * unit:.2g}")


@dataclass(frozen=True)
class Trial:
    """The pilot's replications at one length."""

    interval: float
    columns: list[Column]
    amounts: Floats  # replication x interval x column
    pers: Floats
    events: int

    @property
    def length(self) -> float:
        return self.interval * int(self.amounts.shape[1])

    @property
    def crowds(self) -> list[int]:
        """The columns that count jobs, which is where a transient or growth shows."""
        return [
            i
            for i, c in enumerate(self.columns)
            if c.metric in ("jobs", "queue") and c.subject.kind != "source"
        ]

    def by_station(self, metric: str = "jobs") -> dict[str, Floats]:
        """Replication x interval, per unit of time."""
        own = ((i, c.subject) for i, c in enumerate(self.columns) if c.metric == metric)
        return {s.name: self.amounts[..., i] / self.interval for i, s in own if s.kind == "station"}

    def series(self) -> PilotSeries:
        means = self.amounts.mean(0) / self.interval
        kept = (
            (i, c.subject)
            for i, c in enumerate(self.columns)
            if c.metric == "jobs" and not c.subject.job_class
        )
        return PilotSeries(
            self.interval, {s.name: means[:, i] for i, s in kept if s.kind in ("station", "system")}
        )


def run_trial(
    plan: Plan, seed: str, executor: Executor, interval: float, count: int, replications: int
) -> Trial:
    experiment = Experiment.of(plan.over(Horizon(stop_time=count * interval, every=interval)), seed)
    check_names(plan, experiment.layout.all_columns(plan))
    tasks = [(experiment, range(index, index + 1)) for index in range(replications)]
    batches = list(executor.run(tasks, f"Pilot to time {plain(count * interval)}"))
    series = [batch.by_interval for batch in batches if batch.by_interval is not None]
    amounts, pers = np.array([each.x for each in series]), np.array([each.y for each in series])
    return Trial(
        interval,
        experiment.layout.by_interval.columns,
        amounts,
        pers,
        sum(batch.events for batch in batches),
    )
