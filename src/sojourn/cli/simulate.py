"""`sojourn run` and `sojourn trace`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Annotated, TextIO

import typer

from sojourn.cli import options
from sojourn.cli.output import ProgressBar, print_json
from sojourn.cli.output_files import STANDARD_OUTPUT, model_files, output_file, output_files, screen
from sojourn.cli.report import Report, report_path, write_report
from sojourn.errors import InputError
from sojourn.formats.output_kinds import FIGURES, REPORT, VISITS

if TYPE_CHECKING:
    from sojourn.studies.run.record import Result


def run(
    model: options.Model,
    set_: options.Set = None,
    seed: options.Seed = None,
    replications: options.Replications = None,
    until: options.Until = None,
    warmup: options.Warmup = None,
    precision: options.Precision = None,
    budget: options.Budget = None,
    confidence: options.Confidence = None,
    every: Annotated[
        str | None, typer.Option(metavar="T", help="Also report by intervals of this length.")
    ] = None,
    percentile: Annotated[
        list[str] | None, typer.Option(metavar="P", help="Add a percentile, such as 80.")
    ] = None,
    occupancy: Annotated[
        bool, typer.Option("--occupancy", help="Show the chance of more than n jobs.")
    ] = False,
    everything: Annotated[
        bool, typer.Option("--all", help="Show every metric, not just the main ones.")
    ] = False,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    out: options.Out = None,
    as_json: options.Json = False,
    csv: options.Csv = None,
    report: Report = None,
    force: options.Force = False,
) -> None:
    """Simulate a model, and show each figure with its confidence interval."""
    from sojourn.studies.run import search as running
    from sojourn.studies.run.old_writer import result_data, result_rows, write_csv

    network = options.open_model(model, set_, replications)
    settings = options.run_settings(
        seed=seed, replications=replications, until=until, warmup=warmup, every=every
    )
    settings |= options.run_settings(precision=precision, budget=budget, confidence=confidence)
    settings["percentiles"] = percentile or None
    wanted = {REPORT: report_path(report), FIGURES: csv}
    with output_files(wanted, model_files(network), force, as_json=as_json, out=out) as files:
        try:
            with ProgressBar() as progress:
                result = running.run(
                    network, jobs=jobs, progress=progress, scheduler=scheduler, out=out, **settings
                )
                drawn = (
                    result if report is None else _with_timeline(result, jobs, progress, scheduler)
                )
        except running.Interrupted as interruption:
            # A CSV file has nowhere to say that it is partial, so an older one is left as it was.
            if interruption.result is not None:
                _show(interruption.result, as_json, everything, occupancy, screen(csv))
            raise
        if FIGURES in files:
            write_csv(result_rows(result), files[FIGURES])
        if REPORT in files:
            write_report(result_data(drawn), files[REPORT])
    # The JSON holds all that the report shows, so that `sojourn report` can draw the same one.
    _show(drawn if as_json else result, as_json, everything, occupancy, screen(csv))


def _with_timeline(
    result: Result, jobs: int | None, progress: ProgressBar, scheduler: str | None
) -> Result:
    from sojourn.runner.execution.executor import Executor
    from sojourn.runner.timeline import with_timeline
    from sojourn.studies.run.search import Interrupted

    try:
        with Executor(jobs, progress, scheduler) as executor:
            return with_timeline(result, executor)
    except KeyboardInterrupt:
        raise Interrupted(result) from None


def _show(result: Result, as_json: bool, everything: bool, occupancy: bool, stream: TextIO) -> None:
    if as_json:
        from sojourn.studies.run.old_writer import result_data

        print_json(result_data(result))
    else:
        from sojourn.render.terminal import show
        from sojourn.studies.run.old_terminal import result_blocks

        show(result_blocks(result, everything, occupancy), stream)


def trace(
    model: options.Model,
    file: Annotated[
        str | None, typer.Argument(metavar="[FILE]", help="For --csv. Default: standard output.")
    ] = None,
    set_: options.Set = None,
    seed: options.Seed = None,
    until: options.Until = None,
    replication: Annotated[
        int, typer.Option(metavar="N", min=1, help="Which replication of the seed.")
    ] = 1,
    events: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Stop after this many events.")
    ] = None,
    csv: Annotated[
        bool, typer.Option("--csv", help="Write one row for each visit instead.")
    ] = False,
    force: options.Force = False,
) -> None:
    """Tell one replication in words, event by event."""
    from sojourn.studies.run.old_writer import write_csv
    from sojourn.studies.trace import story
    from sojourn.studies.trace.visits import COLUMNS, visit_rows

    if file is not None and not csv:
        raise InputError(
            f"'{file}' is one argument too many. To write the visit log there, add --csv."
        )
    network = options.open_model(model, set_)
    settings = options.run_settings(seed=seed, until=until) | {"replication": replication}
    if not csv:
        sys.stdout.writelines(
            line + "\n" for line in story.trace(network, events=events, **settings)
        )
        return
    stop = [] if events is None else [lambda simulation: simulation.events_processed >= events]
    with output_file(
        STANDARD_OUTPUT if file is None else file, VISITS, model_files(network), force
    ) as stream:
        write_csv(visit_rows(network, stop=stop, **settings), stream, COLUMNS)
