"""Where commands send their answers: standard output, and a progress bar on standard error."""

from __future__ import annotations

import json
import os
import sys
import threading
from typing import Any, TextIO

from sojourn.errors import printable

BAR_AFTER = 1.0  # seconds


def _discard(descriptor: int) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    os.set_inheritable(descriptor, True)


def abandon(stream: TextIO) -> None:
    """After a failed write. Python would flush the rest on its way out, and print a traceback."""
    _discard(stream.fileno())


def prepare_streams() -> None:
    """Makes standard output and error usable, however the command was started."""
    for descriptor, name in enumerate(("stdout", "stderr"), 1):
        given = getattr(sys, name)
        if given is None:  # closed, as by >&-
            _discard(descriptor)
        # Always with a buffer: under PYTHONUNBUFFERED, a write that a full disk cuts short would
        # pass for whole.
        stream = os.fdopen(
            descriptor,
            "w",
            encoding=given and given.encoding,
            errors="backslashreplace",
            closefd=False,
        )
        stream.reconfigure(
            line_buffering=given is None or given.line_buffering or given.write_through
        )
        setattr(sys, name, stream)


def print_json(data: Any) -> None:
    """One line on standard output. NaN and infinity, which JSON lacks, are an error."""
    sys.stdout.write(json.dumps(data, allow_nan=False) + "\n")


class ProgressBar:
    """Appears only on a terminal, and only once the run has proved long.

    Its own thread draws it, so it moves even while every worker is in a long replication.
    """

    def __init__(self) -> None:
        self._latest: tuple[str, int, int | None] = ("Starting", 0, None)
        self._finished = threading.Event()
        self._thread = threading.Thread(target=self._draw, daemon=True)

    def __call__(self, stage: str, done: int, total: int) -> None:
        self._latest = stage, done, total

    def _draw(self) -> None:
        if self._finished.wait(BAR_AFTER):
            return
        from rich import progress
        from rich.console import Console

        bar = progress.Progress(
            progress.SpinnerColumn(),
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        task = bar.add_task("")
        with bar:
            while not self._finished.wait(0.1):
                stage, done, total = self._latest
                bar.update(
                    task, description=printable(stage), completed=done, total=total, refresh=True
                )

    def __enter__(self) -> ProgressBar:
        if sys.stderr.isatty():
            self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._finished.set()
        if self._thread.is_alive():
            self._thread.join()
