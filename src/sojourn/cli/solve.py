"""`sojourn solve`."""

from __future__ import annotations

from typing import Annotated

import typer

from sojourn.cli import options
from sojourn.cli.output import print_json
from sojourn.cli.output_files import model_files, output_files, screen
from sojourn.formats.output_kinds import FIGURES
from sojourn.version import VERSION


def solve(
    model: options.Model,
    set_: options.Set = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Show every metric, not just the main ones.")
    ] = False,
    as_json: options.Json = False,
    csv: options.Csv = None,
    force: options.Force = False,
) -> None:
    """Give the exact steady state from queueing theory, where a method applies."""
    from sojourn.formats.model_file import to_data
    from sojourn.studies.run.old_writer import RESULT_FORMAT, estimate_data, write_csv
    from sojourn.studies.solve import search as solving

    network = options.open_model(model, set_)
    with output_files({FIGURES: csv}, model_files(network), force, as_json=as_json) as files:
        solution = solving.solve(network)
        if FIGURES in files:
            write_csv(solution.rows(), files[FIGURES])
    if as_json:
        heading = {
            "format": RESULT_FORMAT,
            "version": VERSION,
            "method": solution.method,
            "notes": [],
        }
        estimates = {address: estimate_data(value) for address, value in solution.items()}
        print_json(heading | {"model": to_data(solution.model), "estimates": estimates})
    else:
        from sojourn.render.terminal import show
        from sojourn.studies.solve.page import solution_blocks

        show(solution_blocks(solution, everything), screen(csv))
