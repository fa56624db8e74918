"""`sweep`: a model and a grid in, estimates at every point out."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from typing import Any

from sojourn.errors import InputError, SojournError
from sojourn.model.changes import changed, path_of, with_run
from sojourn.model.network import Network
from sojourn.model.planning.validation import Plan, require_network
from sojourn.notes import Note
from sojourn.runner.execution.executor import Executor, Poll, Progress
from sojourn.runner.execution.progress import WorkAhead
from sojourn.runner.experiment import Experiment
from sojourn.runner.interruption import on_interrupt
from sojourn.runner.scenarios import without_scenarios
from sojourn.runner.stopping import quick
from sojourn.statistics.caveats import ADJUSTED
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.layout import Column
from sojourn.statistics.measuring.selection import metric_names, percents_named, require_known
from sojourn.studies.common.grid import axes_of, points_of
from sojourn.studies.common.record import ModelCopy
from sojourn.studies.common.variants import units_of
from sojourn.studies.run.search import prepare, with_percentiles
from sojourn.studies.sweep.points import PointOutcome, failed, keep_point, kept_point, run_point
from sojourn.studies.sweep.record import Sweep

# A large grid is prepared a block at a time, to bound the memory.
POINTS_IN_A_BLOCK = 1024
DATA_IN_A_BLOCK = 200_000_000  # bytes
POINTS_SAMPLED = 50  # when looking for a metric's name


def sweep(
    model: Network,
    vary: Mapping[str, Any],
    *,
    metrics: str | Iterable[str] | None = None,
    set: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    scheduler: str | None = None,
    out: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> Sweep:
    """Runs the model at every combination of the values in `vary`, as in `{"agents": [3, 4]}`.

    Each point has the figures that `run` would give it with the same seed and budget. One that is
    overloaded or invalid is marked, and the rest still run. With `metrics`, only those are kept.
    The rest is as for `run`.
    """
    axes, names = axes_of(vary), metric_names(metrics)
    model = with_run(changed(without_scenarios(require_network(model)), set or {}), **settings)
    given = (f"run.{key}" for key, value in settings.items() if value is not None)
    _check_names(model, axes, [*(set or ()), *given])
    grid = points_of(axes)
    with Executor(jobs, progress, scheduler, out) as executor:
        model = with_percentiles(model, percents_named(names))
        model = with_run(model, seed=executor.seed_for(model))
        with executor.foresight() as expect:
            sweeper = _Sweeper(model, axes, grid, names, executor, expect)
            with on_interrupt(lambda: sweeper.result() if sweeper.outcomes else None):
                sweeper.run()
    return sweeper.result()


def _check_names(model: Network, varied: Iterable[str], fixed: list[str]) -> None:
    data, taken = model.written(), set()
    for name in fixed:
        with suppress(InputError):  # a later change has replaced what it named
            taken.add(path_of(data, name))
    for name in varied:
        if (path := path_of(data, name)) in taken:
            raise InputError(
                "it is also set or varied by another option. Remove one.", ("vary", name)
            )
        if path in (("time_unit",), ("run", "confidence")):
            raise InputError(
                "it must be the same at every point, for the figures to be read together.",
                ("vary", name),
            )
        taken.add(path)


def _whole_point(place: int, plan: Plan, names: list[str], poll: Poll) -> tuple[int, PointOutcome]:
    return place, run_point(plan, names, Executor(1, lambda stage, done, total: poll()))


class _Sweeper:
    def __init__(
        self,
        model: Network,
        axes: dict[str, list[Any]],
        grid: list[dict[str, Any]],
        names: list[str],
        executor: Executor,
        expect: Callable[[WorkAhead], None],
    ) -> None:
        self.model = model
        self.axes = axes
        self.grid = grid
        self.names = names
        self.executor, self._expect = executor, expect
        self.outcomes: dict[int, PointOutcome] = {}  # by place in the grid
        self._addresses: dict[Address, Address] = {}
        self.reused = 0
        self.started = time.perf_counter()
        self._first_refusal: InputError | None = None

    def run(self) -> None:
        require_known(self.names, self._sampled_columns())
        block: dict[int, Plan] = {}
        data = 0
        for place in range(len(self.grid)):
            self._report()
            if (plan := self._plan_to_run(place)) is not None:
                block[place] = plan
                data += sum(column.nbytes for column in plan.context.columns.values())
            if len(block) == POINTS_IN_A_BLOCK or data > DATA_IN_A_BLOCK:
                self._run_block(block)
                block, data = {}, 0
        self._run_block(block)
        if all(outcome.point.status == "invalid" for outcome in self.outcomes.values()):
            reason = str(self.outcomes[0].point.reason)
            raise self._first_refusal or InputError(reason, file=self.model.origin.file)

    def _sampled_columns(self) -> Iterator[list[Column]]:
        """From points that between them take each name's values, or many of them."""
        for step in range(min(max(map(len, self.axes.values())), POINTS_SAMPLED) + 1):
            with suppress(SojournError):
                settings = {name: own[-step % len(own)] for name, own in self.axes.items()}
                plan = prepare(self.model, settings)
                yield Experiment.of(plan, 0).layout.all_columns(plan)

    def _report(self) -> None:
        self._expect(WorkAhead("about", "points", len(self.outcomes), len(self.grid)))
        self.executor.progress("Points", len(self.outcomes), len(self.grid))

    def _plan_to_run(self, place: int) -> Plan | None:
        """None if the point is invalid, or was finished earlier."""
        try:
            plan = quick(prepare(self.model, self.grid[place]))
        except SojournError as error:
            if isinstance(error, InputError):
                self._first_refusal = self._first_refusal or error
            self._keep(place, failed(error))
            return None
        folder = self.executor.folder
        if folder is not None and (outcome := kept_point(folder, plan, self.names)):
            self._keep(place, outcome)
            self.reused += 1
            return None
        return plan

    def _run_block(self, block: dict[int, Plan]) -> None:
        """Workers take whole points if there are enough to go round, or else share each one."""
        executor, names = self.executor, self.names
        if len(block) >= max(executor.width, 2):
            calls = [partial(_whole_point, place, plan, names) for place, plan in block.items()]
            outcomes = executor.each(calls, self._report, ordered=False)
        else:
            outcomes = ((place, run_point(plan, names, executor)) for place, plan in block.items())
        with closing(outcomes):
            for place, outcome in outcomes:
                if executor.folder is not None:
                    keep_point(executor.folder, block[place], names, outcome)
                self._keep(place, outcome)
                self._report()

    def _keep(self, place: int, outcome: PointOutcome) -> None:
        """Points share one copy of each address, which takes more memory than its figure."""
        shared, figures = self._addresses.setdefault, outcome.point.estimates.items()
        estimates = {shared(address, address): own for address, own in figures}
        point = replace(outcome.point, settings=self.grid[place], estimates=estimates)
        self.outcomes[place] = PointOutcome(point, [shared(own, own) for own in outcome.metrics])

    def result(self) -> Sweep:
        """Of the points that have finished."""
        finished = [self.outcomes[place] for place in sorted(self.outcomes)]
        points, total = [own.point for own in finished], len(self.grid)
        notes = []
        if len(points) < total:
            notes.append(Note(f"Partial: interrupted after {len(points):,} of {total:,} points."))
        if any(point.variance_reduction for point in points):
            notes.append(ADJUSTED)
        if self.reused and (folder := self.executor.folder):
            resumed = f"{self.reused:,} of {total:,} points came from {folder.path}"
            notes.append(Note(f"Resumed: {resumed}.", "method"))
        return Sweep(
            stored_model=ModelCopy(self.model),
            seed=self.model.run.seed,
            confidence=self.model.run.confidence,
            vary=self.axes,
            points=points,
            metrics=list(dict.fromkeys(address for own in finished for address in own.metrics)),
            units=units_of((a for point in points for a in point.estimates), self.model.time_unit),
            notes=notes,
            partial=len(points) < total,
            wall_time=time.perf_counter() - self.started,
        )
