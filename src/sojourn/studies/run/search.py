"""`run`: a model in, estimates with intervals out."""

from __future__ import annotations

import os
import secrets
import time
from collections.abc import Collection, Iterable, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any

from sojourn.errors import NoAnswerError, plain
from sojourn.model.changes import changed, with_run
from sojourn.model.network import Network
from sojourn.model.planning.validation import Plan, require_network, validate
from sojourn.runner import precision as aims
from sojourn.runner.execution.executor import Executor, Progress
from sojourn.runner.experiment import Experiment, batches
from sojourn.runner.stability import load_remarks, require_stable_draws
from sojourn.runner.stopping import Stopping
from sojourn.statistics.estimation import Estimator
from sojourn.statistics.sample import Sample
from sojourn.studies.run.record import Result, SteadyState

ALWAYS_SHOWN = "wait", "response", "throughput"  # of each station, and of the system


class Interrupted(KeyboardInterrupt):
    """Ctrl-C. `result` holds the replications, or the points, that had finished, if any had."""

    def __init__(self, result: Any) -> None:
        super().__init__()
        self.result = result


def prepare(model: Network, changes: Mapping[str, Any] | None = None, **settings: Any) -> Plan:
    """The validated model with these changes and run settings, and with a seed."""
    network = with_run(
        changed(require_network(model), changes) if changes else require_network(model), **settings
    )
    if network.run.seed is None:
        network.run.seed = secrets.randbelow(10**9)
    return validate(network)


def with_percentiles(model: Network, percents: list[float]) -> Network:
    return with_run(model, percentiles=sorted({*percents, *(model.run.percentiles or ())}) or None)


def run(
    model: Network,
    *,
    set: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    keep_replications: bool = False,
    progress: Progress | None = None,
    scheduler: str | None = None,
    out: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> Result:
    """Simulates the model.

    `settings` are keys of the model's `run` section, such as `seed`, `replications` or `until`, and override it.
    `set` changes parameters or paths, as in `{"Desk.servers": 3}`. `jobs` is the number of processes; by default all
    cores are used when the work repays starting them. No figure depends on it, nor on `scheduler`, the address of a
    Dask cluster to use. `out` is a folder that keeps finished work, from which the same call resumes.
    """
    started = time.perf_counter()
    model = changed(require_network(model), set) if set else model
    with Executor(jobs, progress, scheduler, out) as executor:
        settings["seed"] = executor.seed_for(model, settings.get("seed"))
        result = estimate(prepare(model, **settings), executor, keep_replications)
    result.wall_time = time.perf_counter() - started
    return result


def estimate(plan: Plan, executor: Executor, keep_replications: bool = False) -> Result:
    """Runs a prepared model: to its end, or in steady state if it has none."""
    seed = plan.network.run.seed
    assert seed is not None
    with plan.network.origin.locating():
        if not plan.is_steady_state:
            return _Rounds(plan, seed, executor, keep_replications).run()
        from sojourn.runner.steady_state.pilot import Pilot

        pilot = Pilot(plan, seed, executor)
        while True:
            bounded, steady_state = pilot.choose()
            result = _Rounds(bounded, seed, executor, keep_replications, steady_state).run()
            if not pilot.was_misled(result):
                result.pilot = pilot.series
                return result
            pilot.events = result.events


class _Rounds:
    """Replications in rounds, whose sizes follow from the figures so far and never from the number of workers."""

    def __init__(
        self,
        plan: Plan,
        seed: int,
        executor: Executor,
        keep_rows: bool,
        steady_state: SteadyState | None = None,
    ) -> None:
        self.plan = plan
        self.seed = seed
        self.executor = executor
        self.steady_state = steady_state
        self.experiment = Experiment.of(plan, seed)
        self.started = time.perf_counter()
        self.pilot_events = steady_state.pilot_events if steady_state else 0
        self.stopping = Stopping([plan], self.pilot_events)
        self.sample = Sample(keep_rows or self.stopping.is_small)

    def run(self) -> Result:
        stopping, total = self.stopping, self.stopping.first_total
        try:
            if stopping.is_sequential:
                aims.check_names(self.plan, self.experiment.layout.all_columns(self.plan))
            while True:
                self._add(total)
                estimator = self.experiment.estimator(self.sample, stopping.is_sequential)
                if (
                    not stopping.is_sequential
                    or (total := stopping.next_total([estimator])) <= self.sample.count
                ):
                    return self._result(estimator)
        except KeyboardInterrupt:
            raise Interrupted(self._partial_result(total)) from None

    def _add(self, total: int) -> None:
        if self.steady_state is not None and self.plan.varying:
            require_stable_draws(self.plan, self.seed, range(self.sample.count, total))
        tasks = [(self.experiment, indices) for indices in batches(self.sample.count, total)]
        with closing(self.executor.run(tasks, "Replications", self.sample.count)) as results:
            for batch in results:
                self.sample = self.sample.plus(batch)

    def _partial_result(self, total: int) -> Result | None:
        if not self.sample.count:
            return None
        self.stopping.precision = None
        result = self._result(self.experiment.estimator(self.sample))
        result.partial = True
        result.notes.insert(
            0, f"Partial: interrupted after {self.sample.count:,} of {total:,} replications."
        )
        return result

    def _result(self, estimator: Estimator) -> Result:
        plan, steady_state = self.plan, self.steady_state
        result = Result.of(estimator, self.seed, time.perf_counter() - self.started)
        result.events += self.pilot_events
        result.steady_state, result.precision = steady_state, self.stopping.precision
        main = (
            column
            for column in result.columns.values()
            if column.subject.kind in ("station", "system")
        )
        shown = {c.address for c in main if c.metric in ALWAYS_SHOWN and not c.subject.job_class}
        result.notes[:0] = run_notes(self.stopping, steady_state, shown, [result])
        result.notes += load_remarks(plan, result)
        if not plan.flow.empties:
            _add_theory(plan, result)
        return result


def _add_theory(plan: Plan, result: Result) -> None:
    from sojourn.theory.exact.assumptions import NoExactMethodError
    from sojourn.theory.exact.solution import exact_values

    with suppress(NoExactMethodError, NoAnswerError):
        for address, value in exact_values(plan, cheap=True).values.items():
            if address in result:
                result.estimates[address] = replace(result[address], exact=value)


def run_notes(
    stopping: Stopping,
    steady_state: SteadyState | None,
    shown: Collection[str],
    results: Iterable[Result],
) -> list[str]:
    subjects = {
        address: column.subject.name
        for result in results
        for address, column in result.columns.items()
    }
    return [*_choices(stopping.plan, steady_state), *stopping.notes(shown, subjects)]


def _choices(plan: Plan, steady_state: SteadyState | None) -> list[str]:
    if steady_state is None:
        return []
    unit = f" {plan.network.time_unit}" if plan.network.time_unit else ""
    periods = (
        "" if steady_state.period is None else f", in whole periods of {plain(steady_state.period)}"
    )
    return [
        f"Steady state: a pilot chose a warm-up of {plain(steady_state.warmup)}{unit} or more, and then a measured "
        f"length of {plain(steady_state.length)}{unit} for each replication{periods}."
    ]
