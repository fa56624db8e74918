"""A result in Python: its table for a notebook, its charts as Plotly figures, and its report."""

from __future__ import annotations

from typing import Any

from sojourn.errors import InputError, listing, shorten, suggest
from sojourn.formats.model_file import FilePath, as_path
from sojourn.formats.output_kinds import REPORT
from sojourn.io.outputs import writing
from sojourn.render import require_html
from sojourn.render.html import filled
from sojourn.runner.execution.executor import Executor
from sojourn.runner.timeline import with_timeline
from sojourn.studies.common.old_reader import split_address
from sojourn.studies.old_drawing import report_html
from sojourn.studies.run import charts as run_charts
from sojourn.studies.run.old_reader import SavedRun
from sojourn.studies.run.old_writer import result_data
from sojourn.studies.run.page import main_tables
from sojourn.studies.run.record import Result, unknown_metric
from sojourn.studies.saved_results import checked

KINDS = "distribution", "cumulative", "time", "spread", "warmup"


def result_html(result: Result) -> str:
    run = checked(SavedRun, result_data(result))
    return str(
        filled(
            "notebook.html",
            run=run,
            tables=[table for table in main_tables(run) if not table.folded],
        )
    )


def save_report(result: Result, path: FilePath, jobs: int | None, overwrite: bool) -> None:
    require_html(as_path(path))
    with writing(path, REPORT, overwrite) as file:
        file.write(report_html(result_data(with_timeline(result, Executor(jobs, None)))))


def plot(result: Result, address: str | None, kind: str | None) -> Any:
    if kind is not None and kind not in KINDS:
        raise InputError(
            f"there is no kind of plot '{shorten(str(kind))}'. {suggest(str(kind), KINDS)}"
        )
    run = checked(SavedRun, result_data(result))
    if address is None and kind is None:
        return run_charts.server_time(run, run.with_servers()).figure()
    if address is None and kind != "warmup":
        raise InputError(f'say which metric to plot, as in plot("system.response", "{kind}").')
    address = address or "system.jobs"
    if address not in result:
        raise unknown_metric(address, result)
    possible = _kinds_of(result, run, address)
    if not possible or (kind or possible[0]) not in possible:
        cure = (
            f"Its kinds are {listing(possible)}."
            if possible
            else "Plot a mean, such as a wait or a queue."
        )
        raise InputError(f"this run has no {f'{kind} ' * bool(kind)}plot of {address}. {cure}")
    match kind or possible[0]:
        case "distribution" | "cumulative":
            chart = run_charts.distribution(run, address).charts[kind == "cumulative"]
        case "spread":
            chart = run_charts.spread(run, address).charts[0]
        case "warmup":
            chart = run_charts.warm_up(run, split_address(address)[0])
        case _:
            run = checked(
                SavedRun, result_data(with_timeline(result, Executor(None, None), address))
            )
            if not run_charts.has_series(run, address):
                raise InputError(
                    f"this run has no figures over time for {address}. Run it with every=."
                )
            chart = run_charts.over_time(run, address)
    return chart.figure(address)


def _kinds_of(result: Result, run: SavedRun, address: str) -> list[str]:
    subject, metric = split_address(address)
    has_times = address in run.distributions and run.distributions[address].step > 0
    has = {
        "distribution": has_times,
        "cumulative": has_times,
        "time": result.estimator is not None
        and result.columns[address] in result.estimator.layout.by_interval.columns,
        "spread": address in (run.spreads or ()),
        "warmup": run.pilot is not None and subject in run.pilot.jobs and metric == "jobs",
    }
    return [kind for kind in KINDS if has[kind]]
