"""`sojourn report`, and the `--report` option of the other commands."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated, Any, TextIO

import typer

from sojourn.cli import options
from sojourn.cli.output_files import announce, output_file
from sojourn.formats.output_kinds import REPORT

Report = Annotated[
    str | None,
    typer.Option("--report", metavar="FILE.html", help="Also write a report with charts."),
]


def report_path(path: str | None) -> str | None:
    if path is not None:
        from sojourn.render import require_html

        require_html(path)
    return path


def write_report(data: Any, file: TextIO) -> None:
    from sojourn.studies.old_drawing import report_html

    file.write(report_html(data))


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
    from sojourn.studies.old_drawing import report_html
    from sojourn.studies.saved_results import read_result

    data = read_result(Path(result))
    path = report_path(output) or f"{os.path.splitext(result)[0]}.html"
    with Origin(result).locating():
        page = report_html(data)
    with output_file(path, REPORT, {"the result itself": [result]}, force) as file:
        file.write(page)
    announce(path)
