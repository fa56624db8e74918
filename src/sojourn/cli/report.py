"""`sojourn report`."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated

import typer

from sojourn.cli import options
from sojourn.cli.output_files import announce, output_files
from sojourn.formats.output_kinds import REPORT, WORKBOOK
from sojourn.io.files import write_bytes
from sojourn.render import require_html, require_xlsx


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
            help="Default: named after the result, or none with --xlsx.",
        ),
    ] = None,
    xlsx: options.Xlsx = None,
    force: options.Force = False,
) -> None:
    """Draw a saved result as a report or a workbook, without running it again."""
    from sojourn.model.network import Origin
    from sojourn.studies.saved_results import read_result, report_of, workbook_of

    data = read_result(Path(result))
    if xlsx is not None:
        require_xlsx(xlsx)
    elif output is None:
        output = f"{os.path.splitext(result)[0]}.html"
    if output is not None:
        require_html(output)
    with Origin(result).locating():
        page = "" if output is None else report_of(data)
        workbook = b"" if xlsx is None else workbook_of(data)
    paths = {REPORT: output, WORKBOOK: xlsx}
    with output_files(paths, {"the result itself": [result]}, force) as files:
        if REPORT in files:
            files[REPORT].write(page)
        if WORKBOOK in files:
            write_bytes(files[WORKBOOK], workbook)
    for path in filter(None, paths.values()):
        announce(path)
