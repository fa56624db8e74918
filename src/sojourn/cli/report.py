"""`sojourn report`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated

import typer

from sojourn.cli import options
from sojourn.cli.output_files import announce, output_file
from sojourn.formats.output_kinds import REPORT
from sojourn.render import require_html


def report(
    result: Annotated[
        str, typer.Argument(metavar="RESULT.json", help="What a command printed with --json.")
    ],
    output: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            "--report",
            metavar="FILE.html",
            help="Default: named after the result.",
        ),
    ] = None,
    force: options.Force = False,
) -> None:
    """Draw a saved result as a report, without running it again."""
    from sojourn.model.network import Origin
    from sojourn.studies.saved_results import read_result, report_of

    data = read_result(Path(result))
    path = f"{os.path.splitext(result)[0]}.html" if output is None else output
    require_html(path)
    with Origin(result).locating():
        page = report_of(data)
    with output_file(path, REPORT, {"the result itself": [result]}, force) as file:
        file.write(page)
    announce(path)
