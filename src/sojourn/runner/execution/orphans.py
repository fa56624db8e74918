"""Ends the workers when the process that started them is killed.

That process holds the only writing end of a pipe, and every system closes it however the process ends. The parent's id
would not do: on Windows it never changes.
"""

from __future__ import annotations

import multiprocessing
import os
import threading
from contextlib import suppress
from functools import cache
from typing import Any


@cache
def _pipe(owner: int) -> tuple[Any, Any]:
    """Both ends are kept open here. With the same pipe each time, joblib keeps its workers between runs."""
    return multiprocessing.Pipe(duplex=False)


def worker_options() -> dict[str, Any]:
    """For `joblib.Parallel`."""
    reader, _ = _pipe(os.getpid())
    return {"initializer": _watch, "initargs": (reader,)}


def _watch(reader: Any) -> None:
    def wait() -> None:
        with suppress(EOFError, OSError):
            reader.recv_bytes()
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
