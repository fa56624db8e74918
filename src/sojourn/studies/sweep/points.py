"""Runs one point of a sweep, and keeps it in the folder of `--out`."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field

from pydantic import ValidationError

from sojourn.errors import InputError, OverloadedError, SojournError
from sojourn.model.planning.validation import Plan
from sojourn.runner.execution.executor import Executor
from sojourn.runner.execution.failures import ExecutionError
from sojourn.runner.execution.folder import Folder, fingerprint
from sojourn.statistics.measuring.selection import selected
from sojourn.studies.common.stored import StoredAddress, as_data, from_data
from sojourn.studies.run.hourly import hourly_levels, measuring_hours
from sojourn.studies.run.search import estimate
from sojourn.studies.sweep.record import Point, Status


@dataclass(frozen=True)
class PointOutcome:
    """What a worker sends back, and the folder keeps.

    The point has no settings yet, since another sweep may reach the same model by other names.
    """

    point: Point
    metrics: list[StoredAddress] = field(default_factory=list)  # to be shown


def failed(error: SojournError) -> PointOutcome:
    """A point with no figures, whose status follows from the kind of error."""
    status: Status = "no_answer"
    if isinstance(error, InputError):
        status = "invalid"
    elif isinstance(error, OverloadedError):
        status = "overloaded"
    reason = str(SojournError(error.cause, error.path))  # every point has the same file
    return PointOutcome(Point(settings={}, status=status, reason=reason))


def run_point(plan: Plan, names: list[str], executor: Executor) -> PointOutcome:
    """With `names`, only those metrics are kept. Only a failure of the executor is raised."""
    try:
        result = estimate(measuring_hours(plan, names, executor), executor)
    except ExecutionError:
        raise
    except SojournError as error:
        return failed(error)
    overloads = [note for note in result.notes if note.kind == "overloaded"]
    metrics = [column.address for column in selected(result.columns.values(), names)]
    point = Point(
        settings={},
        hours=hourly_levels(result, metrics, executor),
        status="overloaded" if overloads else "ok",
        reason=" ".join(overloads) or None,
        overloaded=[note.subject for note in overloads if note.subject],
        replications=result.replications,
        events=result.events,
        steady_state=result.steady_state,
        variance_reduction=result.variance_reduction,
        notes=[note for note in result.notes if note not in overloads],
        estimates={
            address: result[address] for address in (metrics if names else result.estimates)
        },
    )
    return PointOutcome(point, metrics)


def _file(plan: Plan, names: list[str]) -> str:
    # The first day changes no figure, but the hours go by its name.
    return f"points/{fingerprint(plan, names, plan.network.run.first_day)}.json"


def keep_point(folder: Folder, plan: Plan, names: list[str], outcome: PointOutcome) -> None:
    """Files it where `kept_point` will look."""
    folder.write(_file(plan, names), as_data(outcome))


def kept_point(folder: Folder, plan: Plan, names: list[str]) -> PointOutcome | None:
    """None unless this very point was finished earlier, and its file is sound."""
    if (data := folder.read(_file(plan, names))) is not None:
        with suppress(ValidationError):
            return from_data(PointOutcome, data)
    return None
