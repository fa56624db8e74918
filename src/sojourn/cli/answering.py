"""What every study does around its work: try the output paths, show progress, write the files and show the answer."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from sojourn.cli.output import ProgressBar, output_file, print_json
from sojourn.cli.report import report_file, write_report

if TYPE_CHECKING:
    from sojourn.model.network import Network


def carry_out(
    study: Callable[..., Any],
    models: Sequence[Network],
    data: Callable[[Any], Any],
    blocks: Callable[[Any], Iterable[Any]],
    *,
    as_json: bool,
    csv: str | None,
    report: str | None,
    other_files: Mapping[str, Callable[[Any], str]] | None = None,
) -> None:
    """Calls `study(progress=...)`. Its answer goes through `data` to JSON and reports, and `blocks` to the terminal.

    `other_files` gives each further path, and what makes its text from the answer. After Ctrl-C no file is written.
    """
    from sojourn.experiments.running import Interrupted
    from sojourn.formats.result_file import write_csv
    from sojourn.views import terminal

    def show(answer: Any) -> None:
        if as_json:
            print_json(data(answer))
        else:
            terminal.show(blocks(answer), sys.stdout)

    texts = other_files or {}
    with ExitStack() as stack:
        page = stack.enter_context(report_file(report, *models, beside=[csv, *texts]))
        csv_file = stack.enter_context(output_file(csv, *models))
        others = {path: stack.enter_context(output_file(path, *models)) for path in texts}
        try:
            with ProgressBar() as progress:
                answer = study(progress=progress)
        except Interrupted as interruption:
            if interruption.result is not None:
                show(interruption.result)
            raise
        for path, file in others.items():
            assert file is not None
            file.write(texts[path](answer))
        if csv_file is not None:
            write_csv(answer.rows(), csv_file)
        if page is not None:
            write_report(data(answer), page)
    show(answer)
