"""Where commands send their answers: standard output, files, and a progress bar on standard error."""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TextIO

from sojourn.errors import InputError
from sojourn.io.files import replacing

if TYPE_CHECKING:
    from sojourn.model.network import Network

BAR_AFTER = 1.0  # seconds


def print_json(data: Any) -> None:
    sys.stdout.write(json.dumps(data, allow_nan=False) + "\n")


@contextmanager
def output_file(path: str | None, *models: Network) -> Iterator[TextIO | None]:
    """Entered before the run, so a bad path is refused at once. It never overwrites a file that a model came from."""
    if path is None:
        yield None
        return
    for model in models if os.path.isfile(path) else ():
        if any(os.path.isfile(source) and os.path.samefile(source, path) for source in model.source_files()):
            raise InputError(f"'{path}' is one of the model's own files. Choose another path for the output.")
    with replacing(path) as file:
        yield file


class ProgressBar:
    """Appears only on a terminal, and only once the run has proved long."""

    def __init__(self) -> None:
        self._due = time.monotonic() + BAR_AFTER if sys.stderr.isatty() else float("inf")
        self._bar: Any = None

    def __call__(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + 0.1
        if self._bar is None:
            from rich import progress
            from rich.console import Console

            columns = progress.TextColumn("{task.description}", markup=False), progress.BarColumn()
            self._bar = progress.Progress(
                *columns,
                progress.MofNCompleteColumn(),
                progress.TimeElapsedColumn(),
                console=Console(stderr=True),
                transient=True,
                redirect_stdout=False,
            )
            self._bar.add_task(stage)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], description=stage, completed=done, total=total)

    def __enter__(self) -> ProgressBar:
        return self

    def __exit__(self, *error: object) -> None:
        if self._bar is not None:
            self._bar.stop()
