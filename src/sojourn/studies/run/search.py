"""`run`: a model in, estimates with intervals out."""

from __future__ import annotations

import os
import secrets
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sojourn.errors import NoAnswerError
from sojourn.model.changes import changed, with_run
from sojourn.model.network import Network
from sojourn.model.planning.validation import Plan, require_network, validate
from sojourn.notes import Note
from sojourn.runner.driver import Driver
from sojourn.runner.execution.executor import Executor, Progress
from sojourn.runner.interruption import on_interrupt
from sojourn.runner.overload import load_notes
from sojourn.runner.timeline import followed_to_the_end
from sojourn.statistics.caveats import is_main
from sojourn.studies.run.record import Result


def prepare(model: Network, changes: Mapping[str, Any] | None = None, **settings: Any) -> Plan:
    """The validated model with these changes and run settings, and with a seed."""
    network = require_network(model)
    network = with_run(changed(network, changes) if changes else network, **settings)
    if network.run.seed is None:
        network.run.seed = secrets.randbelow(10**9)
    return validate(network)


def with_percentiles(model: Network, percents: list[float]) -> Network:
    """A copy whose runs also give these percentiles."""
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

    `settings` are keys of the model's `run` section, such as `seed`, `replications` or `until`, and
    override it. `set` changes parameters or paths, as in `{"Desk.servers": 3}`. `jobs` is the
    number of processes; by default all cores are used when the work repays starting them. No figure
    depends on it, nor on `scheduler`, the address of a Dask cluster to use. `out` is a folder that
    keeps finished work, from which the same call resumes.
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
    started, driver = time.perf_counter(), Driver([plan], executor, keep_rows=keep_replications)

    def so_far() -> Result | None:
        if not driver.count:
            return None
        result = _result(driver, started)
        result.partial = True
        progress = f"{driver.count:,} of {driver.total:,} replications"
        result.notes.insert(0, Note(f"Partial: interrupted after {progress}."))
        return result

    with on_interrupt(so_far), plan.network.locating():
        driver.run()
        return _result(driver, started, executor)


def _result(driver: Driver, started: float, executor: Executor | None = None) -> Result:
    """With no executor, nothing more is simulated."""
    estimator = driver.latest()
    followed = None if executor is None else followed_to_the_end(estimator, driver.seed, executor)
    plan = estimator.plan
    result = Result.of(estimator, driver.seed, time.perf_counter() - started, followed)
    result.steady_state, result.pilot = driver.steady_state, driver.pilot_series
    result.precision = driver.precision
    if driver.steady_state is not None:
        result.events += driver.steady_state.pilot_events
    shown = {
        address
        for address, column in result.columns.items()
        if is_main(column) and not column.subject.job_class
    }
    of_method = driver.notes(shown, result.variance_reduction)
    result.notes = [*of_method, *result.notes, *load_notes(plan, result)]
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
