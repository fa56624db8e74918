"""`sojourn trace`."""

from __future__ import annotations

import sys
from typing import Annotated

import typer

from sojourn.cli import options
from sojourn.cli.output_files import STANDARD_OUTPUT, model_files, output_file
from sojourn.errors import InputError
from sojourn.formats.output_kinds import VISITS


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
    from sojourn.studies.trace import story
    from sojourn.studies.trace.visits import write_visits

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
    path = STANDARD_OUTPUT if file is None else file
    with output_file(path, VISITS, model_files(network), force) as stream:
        write_visits(network, stream, events, **settings)
