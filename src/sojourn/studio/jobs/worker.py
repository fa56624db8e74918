"""The process that does one job. It reads the work from its input, and answers on its output."""

from __future__ import annotations

import os
import pickle
import sys
import threading
import time
import traceback
from collections.abc import Callable
from typing import Any

from sojourn.errors import NoAnswerError, SojournError
from sojourn.runner.execution.executor import Progress
from sojourn.runner.execution.progress import Forecast, WorkAhead
from sojourn.studies.common.record import Record
from sojourn.studio.drawing import drawn

# Gives a record, and anything else for the browser as JSON's kinds of value. It must pickle.
Work = Callable[[Progress], tuple[Record, dict[str, Any]]]

HEARTBEAT = 0.2  # seconds between reports of progress


class _Gauge:
    """Keeps what the study last said of its progress."""

    def __init__(self) -> None:
        self._latest: tuple[str, int, int] = ("Starting", 0, 0)
        self._ahead, self._forecast = WorkAhead(), Forecast()

    def __call__(self, stage: str, done: int, total: int) -> None:
        self._latest = stage, done, total

    def expect(self, ahead: WorkAhead) -> None:
        self._ahead = ahead

    def reading(self) -> dict[str, Any]:
        (stage, done, total), ahead = self._latest, self._ahead
        left = self._forecast.time_left(time.monotonic(), stage, done, total, ahead)
        if ahead.things:
            done, total = ahead.done, ahead.total
        may_grow = bool(ahead.things) and ahead.bound == "at least"
        count = {"done": done, "total": total, "things": ahead.things, "may_grow": may_grow}
        return {"stage": stage, "left": left, **count}


def _outcome(work: Work, gauge: _Gauge) -> tuple[str, Any]:
    try:
        record, extras = work(gauge)
        record = record.for_report(None, gauge)
        return "done", (record.data(), {"page": drawn(record.page()), **extras})
    except SojournError as error:
        return "failed", error
    except MemoryError:
        return "failed", NoAnswerError("it ran out of memory. Ask for less.")
    except Exception:
        return "broken", traceback.format_exc()


def _end_with_studio() -> None:
    """The studio holds the other end of the input, which closes however the studio ends."""
    os.read(0, 1)
    os._exit(1)


def main() -> None:
    """Does the work, and ends the process. Its own workers end with it."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # SciPy's integer solver may print from C
    work: Work = pickle.load(sys.stdin.buffer)
    gauge, turn = _Gauge(), threading.Lock()

    def send(kind: str, content: Any) -> None:
        with turn:
            pickle.dump((kind, content), replies)
            replies.flush()

    def report() -> None:
        while True:
            send("progress", gauge.reading())
            time.sleep(HEARTBEAT)

    for task in _end_with_studio, report:
        threading.Thread(target=task, daemon=True).start()
    send(*_outcome(work, gauge))
    os._exit(0)


if __name__ == "__main__":
    main()
