"""`sojourn report`, and the `--report` option of the other commands."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TextIO

import typer

from sojourn.cli.output import output_file
from sojourn.errors import InputError, printable

if TYPE_CHECKING:
    from sojourn.model.network import Network

Report = Annotated[str | None, typer.Option("--report", metavar="FILE.html", help="Also write a report with charts.")]


@contextmanager
def report_file(path: str | None, *models: Network, beside: Iterable[str | None] = ()) -> Iterator[TextIO | None]:
    """Entered before the run, so a bad path is refused at once. `beside` holds the command's other files."""
    if path is not None:
        from sojourn.views.report import require_html

        require_html(path)
        if os.path.realpath(path) in map(os.path.realpath, filter(None, beside)):
            raise InputError(f"'{path}' is given twice. Choose another path for the report.")
    with output_file(path, *models) as file:
        yield file


def write_report(data: Any, file: TextIO) -> None:
    from sojourn.views.report.drawing import report_html

    file.write(report_html(data))


def report(
    result: Annotated[str, typer.Argument(metavar="RESULT.json", help="What a command printed with --json.")],
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", "--report", metavar="FILE.html", help="Default: named after the result."),
    ] = None,
) -> None:
    """Draw a saved result as a report, without running it again."""
    from sojourn.formats.saved.reading import read_result
    from sojourn.model.network import Origin

    data = read_result(Path(result))
    path = output if output is not None else f"{os.path.splitext(result)[0]}.html"
    if output is None and os.path.lexists(path):
        raise InputError(f"'{path}' already exists, and is left as it is. To replace it, name it with --output.")
    with report_file(path, beside=[result]) as file, Origin(result).locating():
        assert file is not None
        write_report(data, file)
    print(printable(f"Wrote {path}."))
