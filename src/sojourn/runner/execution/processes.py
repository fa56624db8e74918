"""Runs calls on joblib's worker processes, which outlive neither Ctrl-C nor their parent."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager, suppress
from functools import cache
from multiprocessing import resource_tracker
from typing import Any, TypeVar

import joblib

from sojourn.runner.execution.failures import LostWorkError

T = TypeVar("T")
SAFE_PATH = "PYTHONSAFEPATH"


def on_processes(
    calls: Sequence[Callable[[Callable[[], None]], T]], jobs: int | None, ordered: bool
) -> Generator[T, None, None]:
    """What the calls return, from `jobs` processes or else one to a core. Closing it kills them."""
    cores = joblib.cpu_count()
    parallel = joblib.Parallel(
        cores if jobs is None else min(jobs, 4 * cores),
        return_as="generator" if ordered else "generator_unordered",
        max_nbytes=None,
        batch_size=1,
        # With more in hand than its queue holds, loky prints a traceback when it is cancelled.
        pre_dispatch="2*n_jobs",
        initializer=_end_with_parent,
        initargs=(_pipe(os.getpid())[0],),
    )
    results, is_complete = None, False
    try:
        with _safe_imports(), _ctrl_c_held(parallel):
            results = parallel(joblib.delayed(call)(_no_poll) for call in calls)
        # `yield from` would close the results itself, where joblib's remark can't be silenced.
        for answer in results:  # noqa: UP028
            yield answer
        is_complete = True
    except BrokenExecutor:
        raise LostWorkError(
            "a worker process was killed, probably for want of memory. Try fewer jobs, or a "
            "smaller model."
        ) from None
    finally:
        if not is_complete:
            _cancel(results)


def _no_poll() -> None:
    """A worker process is cancelled by being killed, so it has nothing to look out for."""


def _cancel(results: Generator[Any, None, None] | None) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # joblib remarks on the tasks that it cancels
        if results is not None:
            results.close()
    # The thread that feeds a multiprocessing queue frees its semaphores last. If this process
    # ended first, Python would print a warning of a leak.
    for thread in threading.enumerate():
        if thread.name == "QueueFeederThread":
            thread.join(1.0)


@contextmanager
def _safe_imports() -> Iterator[None]:
    """Or else a new process would run a user's random.py in place of Python's own.

    A worker still finds the user's modules, since it is sent this process's path.
    """
    is_set = SAFE_PATH in os.environ
    os.environ.setdefault(SAFE_PATH, "1")
    try:
        yield
    finally:
        if not is_set:
            os.environ.pop(SAFE_PATH, None)


@contextmanager
def _ctrl_c_held(parallel: Any) -> Iterator[None]:
    """Workers started inside inherit the blocked signal, so Ctrl-C reaches their parent alone."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        # Starting a resource tracker lifts the block, so both go first. Entering `parallel`
        # starts joblib's, and no worker until there is a call for it.
        resource_tracker.ensure_running()
        with parallel:
            pass
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@cache
def _pipe(owner: int) -> tuple[Any, Any]:
    """Both ends stay open here. With the same pipe each time, joblib keeps its workers."""
    return multiprocessing.Pipe(duplex=False)


def _end_with_parent(reader: Any) -> None:
    """The parent holds the pipe's only writing end, which closes however the parent ends.

    The parent's id would not do: on Windows it never changes.
    """

    def wait() -> None:
        with suppress(EOFError, OSError):
            reader.recv_bytes()
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
