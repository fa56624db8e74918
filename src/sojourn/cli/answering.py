"""What every study does around its work: try the output paths, show progress, write the files and show the answer."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sojourn.cli.output import ProgressBar, print_json
from sojourn.cli.output_files import Inputs, output_files, screen
from sojourn.cli.report import report_path, write_report
from sojourn.formats.output_kinds import REPORT
from sojourn.io.outputs import Kind, Output


@dataclass(frozen=True)
class Destinations:
    """The options that say where an answer goes."""

    as_json: bool
    csv: str | None
    report: str | None
    out: str | None
    force: bool


def carry_out(
    study: Callable[..., Any],
    inputs: Inputs,
    data: Callable[[Any], Any],
    blocks: Callable[[Any], Iterable[Any]],
    table: Kind,
    to: Destinations,
    other_files: Mapping[Output, Callable[[Any], str]] | None = None,
    also_forced: Sequence[Output] = (),
) -> None:
    """Calls `study(progress=...)`. Its answer goes through `data` to JSON and reports, and `blocks` to the terminal.

    `other_files` gives each further file, and what makes its text from the answer. After Ctrl-C no file is written.
    """
    from sojourn.render import terminal
    from sojourn.runner.interruption import Interrupted
    from sojourn.studies.run.old_writer import write_csv

    texts = other_files or {}
    wanted = {REPORT: report_path(to.report), table: to.csv} | {
        kind: str(path) for path, kind in texts
    }

    def show(answer: Any) -> None:
        if to.as_json:
            print_json(data(answer))
        else:
            terminal.show(blocks(answer), screen(*wanted.values()))

    with output_files(
        wanted, inputs, to.force, as_json=to.as_json, out=to.out, also_forced=also_forced
    ) as files:
        try:
            with ProgressBar() as progress:
                answer = study(progress=progress)
        except Interrupted as interruption:
            if interruption.result is not None:
                show(interruption.result)
            raise
        for output, text in texts.items():
            files[output.kind].write(text(answer))
        if table in files:
            write_csv(answer.rows(), files[table])
        if REPORT in files:
            write_report(data(answer), files[REPORT])
    show(answer)
