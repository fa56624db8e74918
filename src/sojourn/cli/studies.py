"""`sojourn sweep` and `sojourn compare`."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sojourn.cli import options
from sojourn.cli.output import ProgressBar, output_file, print_json
from sojourn.cli.report import Report, report_file, write_report

if TYPE_CHECKING:
    from sojourn.model.network import Network

Metrics = Annotated[
    list[str] | None,
    typer.Option(
        "--metric", metavar="NAME", help="Such as Desk.wait, or wait for every station. Default: the main ones."
    ),
]


def sweep(
    model: options.Model,
    vary: Annotated[
        list[str],
        typer.Option(
            metavar="NAME=VALUES", help="A parameter or path, with 10..20, 10..20..2 or a list such as 1,2,5."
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
) -> None:
    """Run a model at every combination of some values."""
    from sojourn.experiments import sweeping
    from sojourn.formats.study_file import sweep_data
    from sojourn.views.sweep import sweep_blocks

    network = options.open_model(model)
    study = partial(sweeping.sweep, network, options.varied(vary), metrics=metrics, set=options.assignments(set_))
    study = partial(study, jobs=jobs, scheduler=scheduler, out=out)
    settings = _settings(seed, replications, until, warmup, precision, budget, confidence)
    show = _shown_by(sweep_data if as_json else None, sweep_blocks)
    _carry_out(partial(study, **settings), [network], csv, report, sweep_data, show)


def compare(
    models: Annotated[
        list[str], typer.Argument(metavar="MODEL...", help="Several model files, or one that has scenarios.")
    ],
    baseline: Annotated[
        str | None, typer.Option(metavar="NAME", help="Default: the first, or the model as written.")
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
) -> None:
    """Show how scenarios differ from a baseline, and whether that could be luck."""
    from sojourn.experiments import comparing
    from sojourn.formats.study_file import comparison_data
    from sojourn.views.comparison import comparison_blocks

    networks = [options.open_model(model) for model in models]
    study = partial(comparing.compare, networks, baseline=baseline, metrics=metrics, set=options.assignments(set_))
    study = partial(study, jobs=jobs, scheduler=scheduler, out=out)
    settings = _settings(seed, replications, until, warmup, precision, budget, confidence)
    show = _shown_by(comparison_data if as_json else None, comparison_blocks)
    _carry_out(partial(study, **settings), networks, csv, report, comparison_data, show)


def _settings(*given: str | None) -> dict[str, Any]:
    keys = "seed", "replications", "until", "warmup", "precision", "budget", "confidence"
    return {key: text and options.option_value(text) for key, text in zip(keys, given, strict=True)}


def _shown_by(data: Callable[[Any], Any] | None, blocks: Callable[[Any], Iterable[Any]]) -> Callable[[Any], None]:
    from sojourn.views.terminal import show

    return lambda result: show(blocks(result), sys.stdout) if data is None else print_json(data(result))


def _carry_out(
    study: Callable[..., Any],
    models: list[Network],
    csv: str | None,
    report: str | None,
    data: Callable[[Any], Any],
    show: Callable[[Any], None],
) -> None:
    from sojourn.experiments.running import Interrupted
    from sojourn.formats.result_file import write_csv

    with report_file(report, *models, beside=[csv]) as page, output_file(csv, *models) as csv_file:
        try:
            with ProgressBar() as progress:
                result = study(progress=progress)
        except Interrupted as interruption:
            if interruption.result is not None:
                show(interruption.result)
            raise
        if csv_file is not None:
            write_csv(result.rows(), csv_file)
        if page is not None:
            write_report(data(result), page)
    show(result)
