"""`fit`: a log in, a model out."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import TYPE_CHECKING

from sojourn.formats.interval_reports.choices import ReportChoices
from sojourn.formats.logs.choices import Choices
from sojourn.formats.model_file import FilePath
from sojourn.runner.execution.executor import Progress
from sojourn.studies.fit.record import Fit

if TYPE_CHECKING:
    import pandas

Several = str | Sequence[str]


def fit(
    log: FilePath | pandas.DataFrame,
    *,
    arrival: str | None = None,
    queued: str | None = None,
    start: str | None = None,
    end: str | None = None,
    duration: str | None = None,
    wait: str | None = None,
    stay: str | None = None,
    ring: str | None = None,
    hold: str | None = None,
    wrap: str | None = None,
    date: str | None = None,
    outcome: str | None = None,
    station: str | None = None,
    case: str | None = None,
    job_class: str | None = None,
    priority: str | None = None,
    count: str | None = None,
    server: str | None = None,
    ignore: Several = (),
    served: Several = (),
    abandoned: Several = (),
    days: Several = (),
    where: Several = (),
    every: str | float | None = None,
    servers: int | None = None,
    service: str | None = None,
    unit: Several | Mapping[str, str] | None = None,
    time_unit: str | None = None,
    clock: int | str | None = None,
    repeats: str | None = None,
    timezone: str | None = None,
    dates: str | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    last_row: str | None = None,
    kind: str | None = None,
    columns: Mapping[str, str] | Several | None = None,
    queues: str | None = None,
    hours: str | None = None,
    target_wait: str | timedelta | None = None,
    patience: str | timedelta | None = None,
    handle_time: str | timedelta | None = None,
    handle_spread: float | None = None,
    seed: int = 1,
    replications: int | None = None,
    jobs: int | None = None,
    simulate: bool = True,
    progress: Progress | None = None,
) -> Fit:
    """Fits a model to an event log, and simulates it to compare the two.

    The keywords are the options of `sojourn fit`. Those up to `server` name columns, where the
    names aren't obvious. Nothing is written: the answer has the `model`, and `save` writes its
    file. Those from `kind` to `handle_spread` are for an interval report, or a forecast, but
    `hours` and `target_wait` are for a log too.
    """
    choices, asked = Choices.of(locals()), ReportChoices.of(locals())
    settings = {"seed": seed, "replications": replications, "jobs": jobs}
    from sojourn.studies.fit.fitting import fit_log  # which loads pandas and SciPy

    return fit_log(log, choices, {**settings} if simulate else None, progress, asked)
