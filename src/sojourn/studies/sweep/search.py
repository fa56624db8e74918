"""`sweep`: a model and a grid in, estimates at every point out."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, suppress
from functools import partial
from typing import Any

from sojourn.errors import InputError, SojournError
from sojourn.model.changes import changed, path_of, with_run
from sojourn.model.network import Network
from sojourn.model.planning.validation import Plan, require_network
from sojourn.notes import Note
from sojourn.runner.execution.executor import Executor, Progress, Pulse
from sojourn.runner.execution.failures import ExecutionError
from sojourn.runner.execution.folder import fingerprint
from sojourn.runner.experiment import Experiment
from sojourn.runner.interruption import on_interrupt
from sojourn.runner.method import SteadyState
from sojourn.runner.scenarios import without_scenarios
from sojourn.runner.stopping import quick
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.layout import Column
from sojourn.statistics.measuring.selection import (
    metric_names,
    percents_named,
    require_known,
    selected,
)
from sojourn.studies.common.grid import axes_of, points_of
from sojourn.studies.run.search import estimate, prepare, with_percentiles
from sojourn.studies.sweep.record import Point, Sweep

Record = dict[
    str, Any
]  # a point's outcome as plain data, the same from a worker and from the folder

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
    """Runs the model at every combination of the values in `vary`, such as `{"agents": range(10, 21)}`.

    Each point has the figures that `run` would give it with the same seed and budget. One that is overloaded or invalid
    is marked, and the rest still run. With `metrics`, only those are kept. The rest is as for `run`.
    """
    axes, names = axes_of(vary), metric_names(metrics)
    model = with_run(changed(without_scenarios(require_network(model)), set or {}), **settings)
    _check_names(
        model,
        axes,
        [*(set or ()), *(f"run.{key}" for key, value in settings.items() if value is not None)],
    )
    grid = points_of(axes)
    with Executor(jobs, progress, scheduler, out) as executor:
        model = with_run(
            with_percentiles(model, percents_named(names)), seed=executor.seed_for(model)
        )
        sweeper = _Sweeper(model, axes, grid, names, executor)
        with on_interrupt(lambda: sweeper.result() if sweeper.points else None):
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


def _failure(error: SojournError) -> Record:
    status = (
        "invalid"
        if isinstance(error, InputError)
        else "overloaded"
        if "overloaded" in error.cause
        else "no_answer"
    )
    return {"status": status, "reason": str(SojournError(error.cause, error.path))}


def _outcome(plan: Plan, names: list[str], executor: Executor) -> Record:
    try:
        result = estimate(plan, executor)
    except ExecutionError:
        raise
    except SojournError as error:
        return _failure(error)
    overloads = [n for n in result.notes if isinstance(n, Note) and n.kind == "overloaded"]
    metrics = [column.address for column in selected(result.columns.values(), names)]
    kept = {address: result[address] for address in (metrics if names else result)}
    return {
        "status": "overloaded" if overloads else "ok",
        "reason": " ".join(overloads) or None,
        "replications": result.replications,
        "events": result.events,
        "steady_state": result.steady_state and list(result.steady_state),
        "notes": [note for note in result.notes if note not in overloads],
        "metrics": metrics,
        "estimates": {
            name: [result.unit(name), e.value, e.low, e.high, e.exact] for name, e in kept.items()
        },
    }


def _whole_point(place: int, plan: Plan, names: list[str], pulse: Pulse) -> tuple[int, Record]:
    return place, _outcome(plan, names, Executor(1, lambda stage, done, total: pulse()))


class _Sweeper:
    def __init__(
        self,
        model: Network,
        axes: dict[str, list[Any]],
        grid: list[dict[str, Any]],
        names: list[str],
        executor: Executor,
    ) -> None:
        self.model = model
        self.axes = axes
        self.grid = grid
        self.names = names
        self.executor = executor
        self.points: dict[int, Point] = {}
        self.shown: dict[int, list[str]] = {}
        self.units: dict[str, str] = {}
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
            if (
                len(block) == POINTS_IN_A_BLOCK
                or data > DATA_IN_A_BLOCK
                or place == len(self.grid) - 1
            ):
                self._run_block(block)
                block, data = {}, 0
        if all(point.status == "invalid" for point in self.points.values()):
            raise self._first_refusal or InputError(
                str(self.points[0].reason), file=self.model.origin.file
            )

    def _sampled_columns(self) -> Iterator[list[Column]]:
        """From points that between them take each name's values, or many of them."""
        for step in range(min(max(map(len, self.axes.values())), POINTS_SAMPLED) + 1):
            with suppress(SojournError):
                plan = prepare(
                    self.model, {name: own[-step % len(own)] for name, own in self.axes.items()}
                )
                yield Experiment.of(plan, 0).layout.all_columns(plan)

    def _report(self) -> None:
        self.executor.progress("Points", len(self.points), len(self.grid))

    def _file(self, plan: Plan) -> str:
        return f"points/{fingerprint(plan, self.names)}.json"

    def _plan_to_run(self, place: int) -> Plan | None:
        """None if the point is invalid, or was finished earlier."""
        try:
            plan = quick(prepare(self.model, self.grid[place]))
        except SojournError as error:
            if isinstance(error, InputError):
                self._first_refusal = self._first_refusal or error
            self._keep(place, _failure(error))
            return None
        if self.executor.folder is not None and (
            record := self.executor.folder.read(self._file(plan))
        ):
            self._keep(place, record)
            self.reused += 1
            return None
        return plan

    def _run_block(self, block: dict[int, Plan]) -> None:
        """Workers take whole points if there are enough to go round, and otherwise share each one's replications."""
        executor = self.executor
        if len(block) >= max(executor.width, 2):
            calls = [
                partial(_whole_point, place, plan, self.names) for place, plan in block.items()
            ]
            outcomes = executor.each(calls, self._report, ordered=False)
        else:
            outcomes = (
                (place, _outcome(plan, self.names, executor)) for place, plan in block.items()
            )
        with closing(outcomes):
            for place, record in outcomes:
                if executor.folder is not None:
                    executor.folder.write(self._file(block[place]), record)
                self._keep(place, record)
                self._report()

    def _keep(self, place: int, record: Record) -> None:
        figures = record.get("estimates", {})
        self.units |= {address: own[0] for address, own in figures.items()}
        self.shown[place] = record.get("metrics", [])
        self.points[place] = Point(
            self.grid[place],
            record["status"],
            record["reason"],
            {address: Estimate(*own[1:]) for address, own in figures.items()},
            record.get("replications", 0),
            record.get("events", 0),
            SteadyState(*record["steady_state"]) if record.get("steady_state") else None,
            record.get("notes", []),
        )

    def result(self) -> Sweep:
        places, total = sorted(self.points), len(self.grid)
        points = [self.points[place] for place in places]
        metrics = list(dict.fromkeys(address for place in places for address in self.shown[place]))
        units = {address: self.units[address] for point in points for address in point.estimates}
        notes = (
            [f"Partial: interrupted after {len(points):,} of {total:,} points."]
            if len(points) < total
            else []
        )
        if self.executor.folder is not None and self.reused:
            notes.append(
                f"Resumed: {self.reused:,} of {total:,} points came from {self.executor.folder.path}."
            )
        seed, seconds = self.model.run.seed or 0, time.perf_counter() - self.started
        return Sweep(
            self.model, seed, self.axes, points, metrics, units, notes, seconds, len(points) < total
        )
