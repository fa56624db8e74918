"""`compare`: scenarios in, their differences from a baseline out."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Mapping
from typing import Any

from sojourn.errors import InputError, listing, plain
from sojourn.model.changes import changed, with_run
from sojourn.model.network import Network
from sojourn.model.planning.validation import Plan
from sojourn.runner import precision as aims
from sojourn.runner.driver import Driver
from sojourn.runner.execution.executor import Executor, Progress
from sojourn.runner.experiment import Experiment
from sojourn.runner.interruption import on_interrupt
from sojourn.runner.overload import load_notes
from sojourn.runner.scenarios import Models, Scenario, in_scenario, scenarios_of
from sojourn.runner.stability import require_stable
from sojourn.statistics.measuring.selection import (
    metric_names,
    percents_named,
    require_known,
    selected,
)
from sojourn.studies.compare.differences import PairedSums, differences_of
from sojourn.studies.compare.record import Comparison
from sojourn.studies.run.record import Result
from sojourn.studies.run.search import prepare, with_percentiles

SHARED = ("seed", "replications", "confidence", "precision", "budget")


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
    """Runs every scenario on the same random numbers, and gives each one's differences from the baseline.

    `models` is a list of models, a dictionary of named ones, or one model with `scenarios`: its own, or those given
    here, as in `{"three": {"Desk.servers": 3}}`. The baseline is the first model, or the one model as it is written.
    The intervals hold all at once, so naming fewer `metrics` makes them narrower. The rest is as for `run`.
    """
    started = time.perf_counter()
    found = scenarios_of(models, scenarios, set or {}, baseline)
    with Executor(jobs, progress, scheduler, out) as executor:
        study = _Study(
            _first(models, scenarios, set or {}), found, metric_names(metrics), settings, executor
        )
        if len(_listed(models)) > 1 and any(model.scenarios for model in _listed(models)):
            study.notes.append(
                "The models were compared as written. To compare a model's scenarios, give it alone."
            )
        with on_interrupt(lambda: study.comparison(True) if study.driver.count > 1 else None):
            study.driver.run()
            comparison = study.comparison()
    comparison.wall_time = time.perf_counter() - started
    return comparison


def _listed(models: Models) -> list[Network]:
    return (
        [models]
        if isinstance(models, Network)
        else list(models.values() if isinstance(models, Mapping) else models)
    )


def _first(
    models: Models, scenarios: Mapping[str, Any] | None, changes: Mapping[str, Any]
) -> Network:
    model = changed(_listed(models)[0], changes)
    return (
        model if scenarios is None else model.copy_with(model.written() | {"scenarios": scenarios})
    )


class _Study:
    def __init__(
        self,
        model: Network,
        scenarios: list[Scenario],
        names: list[str],
        settings: dict[str, Any],
        executor: Executor,
    ) -> None:
        self.model = model
        self.scenarios = scenarios
        self.executor = executor
        self.notes: list[str] = []
        self.plans = self._plans(names, settings)
        self.baseline = scenarios[0].name
        self.settings = self.plans[self.baseline].network.run
        self.seed = self.settings.seed or 0
        self._check_alike()
        columns = {
            name: Experiment.of(plan, 0).layout.all_columns(plan)
            for name, plan in self.plans.items()
        }
        require_known(names, columns.values())
        aims.check_names(
            self.plans[self.baseline], [column for own in columns.values() for column in own]
        )
        self.metrics = list(
            dict.fromkeys(c.address for own in columns.values() for c in selected(own, names))
        )
        base, *others = ({column.address for column in own} for own in columns.values())
        self.compared: dict[str, list[str]] = {
            scenario.name: [
                address for address in self.metrics if address in base and address in own
            ]
            for scenario, own in zip(scenarios[1:], others, strict=True)
        }
        for name in (name for name, addresses in self.compared.items() if not addresses):
            raise InputError(
                f"'{name}' and '{self.baseline}' share none of the metrics {listing(self.metrics)}. "
                "Choose one that both have, such as system.response."
            )
        self.driver = Driver(
            list(self.plans.values()),
            executor,
            names=list(self.plans),
            sums=lambda experiments: PairedSums.of(experiments, self.metrics),
        )

    def _plans(self, names: list[str], settings: dict[str, Any]) -> dict[str, Plan]:
        models = {name: with_run(model, **settings) for name, model, _ in self.scenarios}
        first = next(iter(models.values()))
        shared = {key: getattr(first.run, key) for key in SHARED} | {
            "seed": self.executor.seed_for(first)
        }
        percents = [
            *percents_named(names),
            *(p for model in models.values() for p in model.run.percentiles or ()),
        ]
        plans, overruled = {}, dict[str, None]()
        for name, model in models.items():
            own = model.run.written()
            overruled |= {
                f"run.{key}": None
                for key in SHARED
                if key in own and getattr(model.run, key) != shared[key]
            }
            with in_scenario(name, self.model.origin.lines.get(("scenarios", name))):
                plans[name] = prepare(
                    with_percentiles(model, percents), {f"run.{key}": shared[key] for key in SHARED}
                )
        if overruled:
            self.notes.append(
                f"Scenarios must run in step, so all took the baseline's {listing(overruled)}."
            )
        return plans

    def _check_alike(self) -> None:
        base = self.plans[self.baseline]
        for name, plan in self.plans.items():
            both = f"'{name}' and '{self.baseline}'"
            if plan.network.time_unit != base.network.time_unit:
                units = " and ".join(each.network.time_unit or "none" for each in (plan, base))
                raise InputError(
                    f"{both} have different time units ({units}). Write both in the same one."
                )
            if plan.is_steady_state != base.is_steady_state:
                raise InputError(
                    f"of {both}, one has an end and the other runs in steady state. Give both an until."
                )
            if plan.is_random and self.settings.replications == 1 and not plan.is_steady_state:
                raise InputError(
                    "one replication can't tell a difference from luck. Ask for more.",
                    ("replications",),
                )
            spans = {(each.horizon.warmup, each.horizon.end) for each in (plan, base)}
            if len(spans) > 1 and not plan.is_steady_state:
                self.notes.append(
                    f"{both} are measured over different times, which may itself make a difference."
                )
            if plan.is_steady_state:
                with in_scenario(name), plan.network.origin.locating():
                    require_stable(plan)  # before any other scenario's pilot is paid for

    def comparison(self, partial: bool = False) -> Comparison:
        driver = self.driver
        # Bonferroni's rule: it holds however the metrics depend on each other.
        confidence = 1 - (1 - self.settings.confidence) / sum(map(len, self.compared.values()))
        results = {}
        for place, name in enumerate(self.plans):
            estimator = driver.estimator(place)
            results[name] = result = Result.of(estimator, self.seed, 0.0)
            result.steady_state, result.partial = driver.steady_state, partial
            result.notes += load_notes(estimator.plan, result)
        differences = dict(
            zip(self.compared, differences_of(driver, self.metrics, confidence), strict=True)
        )
        notes = (
            [f"Partial: interrupted after {plain(driver.count)} replications."] if partial else []
        )
        notes += [*driver.notes(self.metrics), *self.notes]
        remarks: dict[str, list[str]] = {}
        for name, result in results.items():
            for remark in result.notes:
                remarks.setdefault(remark, []).append(name)
        notes += [f"In {listing(names)}: {remark}" for remark, names in remarks.items()]
        changes = {scenario.name: scenario.changes for scenario in self.scenarios}
        levels = self.settings.confidence, confidence
        return Comparison(
            self.model,
            results,
            changes,
            list(self.metrics),
            differences,
            *levels,
            notes,
            partial=partial,
        )
