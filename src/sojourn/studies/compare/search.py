"""`compare`: scenarios in, their differences from a baseline out."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from sojourn.errors import InputError, listing, plain
from sojourn.model.changes import changed, with_run
from sojourn.model.network import Network
from sojourn.model.planning.validation import Plan
from sojourn.notes import Note
from sojourn.render.phrases import phrase
from sojourn.runner.driver import Driver
from sojourn.runner.execution.executor import Executor, Progress
from sojourn.runner.experiment import Experiment
from sojourn.runner.interruption import on_interrupt
from sojourn.runner.overload import load_notes
from sojourn.runner.precision import check_names
from sojourn.runner.scenarios import in_scenario
from sojourn.runner.stability import require_stable
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.selection import (
    metric_names,
    percents_named,
    require_known,
    selected,
)
from sojourn.studies.common.record import ModelCopy
from sojourn.studies.common.variants import units_of
from sojourn.studies.compare.differences import PairedSums, differences_of
from sojourn.studies.compare.record import ComparedScenario, Comparison
from sojourn.studies.compare.scenarios import Models, Scenario, named_models, scenarios_of
from sojourn.studies.run.hourly import HOURS_LEFT_OUT, hourly_levels, measuring_hours
from sojourn.studies.run.record import Result
from sojourn.studies.run.search import prepare, with_percentiles

SHARED = ("seed", "replications", "confidence", "precision", "budget", "variance_reduction")


def compare(
    models: Models,
    scenarios: Mapping[str, Mapping[str, Any]] | None = None,
    *,
    baseline: str | None = None,
    metrics: str | Iterable[str] | None = None,
    set: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    scheduler: str | None = None,
    out: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> Comparison:
    """Runs every scenario on the same random numbers, and gives its differences from the baseline.

    `models` is a list of models, a dictionary of named ones, or one model with `scenarios`: its
    own, or those given here, as in `{"three": {"Desk.servers": 3}}`. The baseline is the first
    model, or the one model as it is written. The intervals hold all at once, so naming fewer
    `metrics` makes them narrower. The rest is as for `run`.
    """
    named = named_models(models)
    found = scenarios_of(named, scenarios, set or {}, baseline)
    first = changed(next(iter(named.values())), set or {})
    if scenarios is not None:
        first = first.copy_with(first.written() | {"scenarios": scenarios})
    with Executor(jobs, progress, scheduler, out) as executor:
        study = _Comparer(first, found, metric_names(metrics), settings, executor)
        if len(named) > 1 and any(model.scenarios for model in named.values()):
            cure = "To compare a model's scenarios, give it alone."
            study.notes.append(Note(f"The models were compared as written. {cure}"))
        with on_interrupt(lambda: study.result() if study.driver.count > 1 else None):
            study.driver.run()
            comparison = study.result()
        with on_interrupt(lambda: _without_hours(comparison)):
            results = comparison.results.values()
            hours = [hourly_levels(own, study.metrics, executor) for own in results]
    for scenario, result, own in zip(comparison.scenarios, results, hours, strict=True):
        scenario.hours = own
        result.intervals, result.timeline = [], None  # its own report chooses finer ones
    comparison.wall_time = time.perf_counter() - study.started
    return comparison


def _without_hours(comparison: Comparison) -> Comparison:
    return replace(comparison, partial=True, notes=[HOURS_LEFT_OUT, *comparison.notes])


class _Comparer:
    """Making one refuses whatever can be refused before any simulation is paid for."""

    def __init__(
        self,
        model: Network,
        scenarios: list[Scenario],
        names: list[str],
        settings: dict[str, Any],
        executor: Executor,
    ) -> None:
        self.started = time.perf_counter()
        self.model = model
        self.scenarios = scenarios
        self.notes: list[Note] = []
        plans = self._plans(names, settings, executor)
        self.notes += _check_alike(plans)
        self.metrics, count = _metrics(plans, names)
        self.confidence = plans[scenarios[0].name].network.run.confidence
        # Bonferroni's rule: it holds however the metrics depend on each other.
        self.confidence_each = 1 - (1 - self.confidence) / count
        sums = partial(PairedSums.of, addresses=self.metrics)
        divided = [measuring_hours(plan, names, executor) for plan in plans.values()]
        self.driver = Driver(divided, executor, names=list(plans), sums=sums)

    def _plans(
        self, names: list[str], settings: dict[str, Any], executor: Executor
    ) -> dict[str, Plan]:
        """All with the baseline's shared settings, and with every percentile that any asks for."""
        models = {name: with_run(model, **settings) for name, model, _ in self.scenarios}
        first = next(iter(models.values()))
        shared = {key: getattr(first.run, key) for key in SHARED}
        shared["seed"] = executor.seed_for(first)
        changes = {f"run.{key}": value for key, value in shared.items()}
        percents = percents_named(names)
        percents += [each for model in models.values() for each in model.run.percentiles or ()]
        plans, overruled = {}, []
        for name, model in models.items():
            own = (key for key in SHARED if key in model.run.written())
            overruled += [f"run.{key}" for key in own if getattr(model.run, key) != shared[key]]
            with in_scenario(name, self.model.origin.lines.get(("scenarios", name))):
                plans[name] = prepare(with_percentiles(model, percents), changes)
        if overruled:
            keys = listing(dict.fromkeys(overruled))
            self.notes.append(
                Note(f"Scenarios must run in step, so all took the baseline's {keys}.")
            )
        return plans

    def result(self) -> Comparison:
        """Of the replications so far."""
        driver, results, compared = self.driver, {}, []
        differences = [{}, *differences_of(driver, self.metrics, self.confidence_each)]
        for place, (name, _, changes) in enumerate(self.scenarios):
            estimator = driver.estimator(place)
            results[name] = result = Result.of(estimator, driver.seed, 0.0)
            result.steady_state, result.partial = driver.steady_state, not driver.is_finished
            result.notes += load_notes(estimator.plan, result)
            scenario = ComparedScenario(
                name=name,
                changes=dict(changes),
                stored_model=ModelCopy(result.model),
                events=result.events,
                notes=result.notes,
                estimates=result.estimates,
                differences=differences[place],
            )
            compared.append(scenario)
        is_adjusted = any(result.variance_reduction for result in results.values())
        notes = [*driver.notes(self.metrics, is_adjusted), *self.notes, *_gathered_notes(compared)]
        if not driver.is_finished:
            notes.insert(0, Note(f"Partial: interrupted after {plain(driver.count)} replications."))
        addresses = (address for scenario in compared for address in scenario.estimates)
        return Comparison(
            stored_model=ModelCopy(self.model),
            seed=driver.seed,
            replications=driver.count,
            steady_state=driver.steady_state,
            confidence=self.confidence,
            confidence_each=self.confidence_each,
            variance_reduction=is_adjusted,
            metrics=self.metrics,
            units=units_of(addresses, compared[0].stored_model.network.time_unit),
            scenarios=compared,
            results=results,
            notes=notes,
            partial=not driver.is_finished,
            wall_time=time.perf_counter() - self.started,
        )


def _check_alike(plans: Mapping[str, Plan]) -> list[Note]:
    """Refuses scenarios that can't be compared, and notes those that may not be fairly."""
    (baseline, base), notes = next(iter(plans.items())), []
    for name, plan in plans.items():
        both = f"'{name}' and '{baseline}'"
        if plan.network.time_unit != base.network.time_unit:
            units = " and ".join(each.network.time_unit or "none" for each in (plan, base))
            raise InputError(
                f"{both} have different time units ({units}). Write both in the same one."
            )
        if plan.is_steady_state != base.is_steady_state:
            raise InputError(
                f"of {both}, one has an end and the other runs in steady state. Give both an until."
            )
        if plan.is_steady_state:
            with in_scenario(name), plan.network.locating():
                require_stable(plan)
        elif plan.is_random and base.network.run.replications == 1:
            cause = "one replication can't tell a difference from luck. Ask for more."
            raise InputError(cause, ("replications",))
        elif (plan.horizon.warmup, plan.horizon.end) != (base.horizon.warmup, base.horizon.end):
            text = f"{both} are measured over different times, which may itself make a difference."
            notes.append(Note(text))
    return notes


def _metrics(plans: Mapping[str, Plan], names: list[str]) -> tuple[list[Address], int]:
    """The addresses that the names stand for in any scenario, and how many differences result."""
    columns = [Experiment.of(plan, 0).layout.all_columns(plan) for plan in plans.values()]
    baseline, *others = plans
    require_known(names, columns)
    check_names(plans[baseline], [column for own in columns for column in own])
    metrics = list(dict.fromkeys(c.address for own in columns for c in selected(own, names)))
    in_baseline, count = {column.address for column in columns[0]}.intersection(metrics), 0
    for name, own in zip(others, columns[1:], strict=True):
        if not (shared := in_baseline.intersection(column.address for column in own)):
            said = (phrase(address, plans[name].network.words) for address in metrics)
            raise InputError(
                f"'{name}' and '{baseline}' share none of the metrics: {listing(said)}. "
                "Choose one that both have, such as the average time spent in the system."
            ).typing("That is system.response.")
        count += len(shared)
    return metrics, count


def _gathered_notes(compared: list[ComparedScenario]) -> Iterator[Note]:
    """The scenarios' own notes, each said once for all that have it."""
    scenarios: dict[Note, list[str]] = {}
    for scenario in compared:
        for note in scenario.notes:
            scenarios.setdefault(note, []).append(scenario.name)
    return (note.reworded(f"In {listing(names)}: {note}") for note, names in scenarios.items())
