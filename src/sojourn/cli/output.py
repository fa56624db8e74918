"""Where commands send their answers: standard output, and a progress bar on standard error."""

from __future__ import annotations

import json
import os
import sys
import threading
import time
from datetime import timedelta
from typing import Any, TextIO

from sojourn.errors import printable
from sojourn.runner.execution.progress import Forecast, WorkAhead

BAR_AFTER = 1.0  # seconds
STAGE_WIDTH = 30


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
        self._latest: tuple[str, int, int] = ("Starting", 0, 0)
        self._outlook = WorkAhead()
        self._started = time.monotonic()
        self._finished = threading.Event()
        self._thread = threading.Thread(target=self._draw, daemon=True)

    def __call__(self, stage: str, done: int, total: int) -> None:
        self._latest = stage, done, total

    def expect(self, ahead: WorkAhead) -> None:
        """Takes what the study knows of the work beyond the present stage."""
        self._outlook = ahead

    def _draw(self) -> None:
        if self._finished.wait(BAR_AFTER):
            return
        from rich import progress
        from rich.console import Console
        from rich.table import Column

        bar = progress.Progress(
            progress.SpinnerColumn(),
            # In a narrow terminal, the stage's name gives way to the figures.
            progress.TextColumn(
                "{task.description}",
                markup=False,
                table_column=Column(no_wrap=True, overflow="ellipsis", max_width=STAGE_WIDTH),
            ),
            progress.BarColumn(),
            progress.TextColumn("{task.fields[figures]}", markup=False),
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        task, forecast = bar.add_task("Starting", figures=""), Forecast()
        with bar:
            while not self._finished.wait(0.1):
                now, ahead = time.monotonic(), self._outlook
                stage, done, total = self._latest
                left = forecast.time_left(now, stage, done, total, ahead)
                if ahead.things:
                    done, total = ahead.done, ahead.total
                count = f"{done:,}/{total:,} {ahead.things}".rstrip() if total else ""
                spent = str(timedelta(seconds=int(now - self._started))).removeprefix("0:")
                bar.update(
                    task,
                    description=printable(stage),
                    completed=min(done, 0.999 * total),  # at the end, the spinner would stop
                    total=max(total, 1),
                    figures=", ".join(filter(None, [count, spent, left])),
                    refresh=True,
                )

    def __enter__(self) -> ProgressBar:
        if sys.stderr.isatty():
            self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._finished.set()
        if self._thread.is_alive():
            self._thread.join()
