"""`sojourn sweep` and `sojourn compare`."""

from __future__ import annotations

from functools import partial
from typing import Annotated

import typer

from sojourn.cli import options
from sojourn.cli.answering import Destinations, carry_out
from sojourn.cli.output_files import model_files
from sojourn.cli.report import Report
from sojourn.formats.output_kinds import COMPARISON, SWEEP

Metrics = Annotated[
    list[str] | None,
    typer.Option(
        "--metric",
        metavar="NAME",
        help="Such as Desk.wait, or wait for every station. Default: the main ones.",
    ),
]


def sweep(
    model: options.Model,
    vary: Annotated[
        list[str],
        typer.Option(
            metavar="NAME=VALUES",
            help="A parameter or path, with 10..20, 10..20..2 or a list such as 1,2,5.",
        ),
    ],
    metrics: Metrics = None,
    set_: options.Set = None,
    seed: options.Seed = None,
    replications: options.Replications = None,
    until: options.Until = None,
    warmup: options.Warmup = None,
    precision: options.Precision = None,
    budget: options.Budget = None,
    confidence: options.Confidence = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    out: options.Out = None,
    as_json: options.Json = False,
    csv: options.Csv = None,
    report: Report = None,
    force: options.Force = False,
) -> None:
    """Run a model at every combination of some values."""
    from sojourn.studies.sweep import search as sweeping
    from sojourn.studies.sweep.old_terminal import sweep_blocks
    from sojourn.studies.sweep.old_writer import sweep_data

    network = options.open_model(model, replications=replications)
    axes, changes = options.varied(vary), options.changes(set_, network)
    study = partial(sweeping.sweep, network, axes, metrics=metrics, set=changes)
    settings = options.run_settings(
        seed=seed, replications=replications, until=until, warmup=warmup
    )
    settings |= options.run_settings(precision=precision, budget=budget, confidence=confidence)
    study = partial(study, jobs=jobs, scheduler=scheduler, out=out, **settings)
    inputs = model_files(network, changes=changes, axes=axes)
    carry_out(
        study,
        inputs,
        sweep_data,
        sweep_blocks,
        SWEEP,
        Destinations(as_json, csv, report, out, force),
    )


def compare(
    models: Annotated[
        list[str],
        typer.Argument(metavar="MODEL...", help="Several model files, or one that has scenarios."),
    ],
    baseline: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Default: the first, or the model as written."),
    ] = None,
    metrics: Metrics = None,
    set_: options.Set = None,
    seed: options.Seed = None,
    replications: options.Replications = None,
    until: options.Until = None,
    warmup: options.Warmup = None,
    precision: options.Precision = None,
    budget: options.Budget = None,
    confidence: options.Confidence = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    out: options.Out = None,
    as_json: options.Json = False,
    csv: options.Csv = None,
    report: Report = None,
    force: options.Force = False,
) -> None:
    """Show how scenarios differ from a baseline, and whether that could be luck."""
    from sojourn.studies.compare import search as comparing
    from sojourn.studies.compare.old_terminal import comparison_blocks
    from sojourn.studies.sweep.old_writer import comparison_data

    networks = [options.open_model(model, replications=replications) for model in models]
    changes = options.changes(set_, *networks)
    study = partial(comparing.compare, networks, baseline=baseline, metrics=metrics, set=changes)
    settings = options.run_settings(
        seed=seed, replications=replications, until=until, warmup=warmup
    )
    settings |= options.run_settings(precision=precision, budget=budget, confidence=confidence)
    study = partial(study, jobs=jobs, scheduler=scheduler, out=out, **settings)
    inputs, to = (
        model_files(*networks, changes=changes),
        Destinations(as_json, csv, report, out, force),
    )
    carry_out(study, inputs, comparison_data, comparison_blocks, COMPARISON, to)
