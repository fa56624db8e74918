"""A pilot's replications at one length, and the series that they record."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sojourn.errors import plain
from sojourn.model.distributions.base import Floats
from sojourn.model.planning.horizon import Horizon
from sojourn.model.planning.validation import Plan, validate
from sojourn.runner.batches import EVENTS_IN_A_BATCH
from sojourn.runner.execution.executor import Executor
from sojourn.runner.experiment import Experiment
from sojourn.runner.method import PilotSeries
from sojourn.runner.precision import check_names
from sojourn.runner.rounds import Replications, run_round
from sojourn.runner.steady_state.growth import settling_quantities
from sojourn.statistics.measuring.layout import Column
from sojourn.statistics.sample import BatchSums

FEWEST_INTERVALS = 20
LENGTHENING = 3  # from one run to the next
LARGEST = 1e17  # that a measure may be


def round_up(number: float) -> float:
    """To two digits, so that the choice reads well."""
    unit = 10.0 ** (math.floor(math.log10(number)) - 1)
    return float(f"{math.ceil(number / unit - 1e-9) * unit:.2g}")


@dataclass(frozen=True)
class PilotRun:
    """The pilot's replications at one length."""

    interval: float
    columns: list[Column]
    amounts: Floats  # replication x interval x column
    pers: Floats
    events: int

    @property
    def length(self) -> float:
        """Of each replication, in the model's time."""
        return self.interval * int(self.amounts.shape[1])

    @property
    def crowds(self) -> list[int]:
        """The columns that count jobs, which is where a transient or growth shows."""
        return [
            i
            for i, c in enumerate(self.columns)
            if c.metric in ("jobs", "queue") and c.subject.kind != "source"
        ]

    @property
    def measures(self) -> list[int]:
        """The columns of the model's own measures, which may settle later than any queue."""
        return [i for i, c in enumerate(self.columns) if c.measure and c.metric == c.measure.name]

    def by_station(self, metric: str = "jobs") -> dict[str, Floats]:
        """Replication x interval, per unit of time."""
        own = ((i, c.subject) for i, c in enumerate(self.columns) if c.metric == metric)
        return {s.name: self.amounts[..., i] / self.interval for i, s in own if s.kind == "station"}

    def series(self) -> PilotSeries:
        """What a result keeps, to show how the warm-up was chosen."""
        means = self.amounts.mean(0) / self.interval
        kept = (
            (i, c.subject)
            for i, c in enumerate(self.columns)
            if c.metric == "jobs" and not c.subject.job_class
        )
        return PilotSeries(
            self.interval, {s.name: means[:, i] for i, s in kept if s.kind in ("station", "system")}
        )


@dataclass(frozen=True)
class _EachBatch:
    """Every batch, as it came."""

    series: tuple[BatchSums, ...] = ()

    def plus(self, indices: range, batches: Sequence[BatchSums]) -> _EachBatch:
        return _EachBatch((*self.series, *batches))


def watching_variables(plan: Plan) -> tuple[Plan, dict[str, str]]:
    """The model with a measure of each variable that has to settle, and the variables by measure.

    Each is measured from its start, so that a slow drift shows beside a large value.
    """
    quantities = settling_quantities(plan.parts)
    if not quantities:
        return plan, {}
    data, variables = plan.network.written(), {}
    data.pop("scenarios", None)
    measures = data.setdefault("measures", {})
    names = (name for number in itertools.count(1) if (name := f"drift{number}") not in measures)
    for own, name in zip(quantities, names, strict=False):
        start = plan.parts.variables[own[0]] - sum(map(plan.parts.variables.__getitem__, own[1:]))
        change = f"{' - '.join(own)} - ({float(start)!r})"
        measures[name] = {"over_time": f"max(-{LARGEST:g}, min({change}, {LARGEST:g}))"}
        variables[name] = own[0]
    return validate(plan.network.copy_with(data)), variables


def run_pilot(
    plan: Plan,
    seed: str,
    executor: Executor,
    interval: float,
    count: int,
    replications: int,
    events_per_time: float = math.inf,
) -> PilotRun:
    """Runs the model from its start for `count` intervals, whatever its own horizon.

    `events_per_time` is a guess, by which a short run is spared the upkeep of many batches.
    """
    experiment = Experiment.of(plan.over(Horizon(stop_time=count * interval, every=interval)), seed)
    experiment = replace(experiment, is_pilot=True)
    check_names(plan, experiment.layout.all_columns(plan))
    expected = events_per_time * count * interval * replications
    batches = math.ceil(min(max(expected / EVENTS_IN_A_BATCH, 1), replications))
    run = Replications(experiment, sums=_EachBatch(), batches=batches)
    stage = f"Finding the warm-up, up to time {plain(count * interval)}"
    run_round(executor, [(run, replications)], stage)
    amounts = np.concatenate([each.amounts for each in run.sums.series])
    pers = np.concatenate([each.pers for each in run.sums.series])
    return PilotRun(interval, experiment.layout.by_interval.columns, amounts, pers, run.events)
