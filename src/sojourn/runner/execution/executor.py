"""Where work runs: in this process, on joblib's workers when it repays starting them, or on a cluster."""

from __future__ import annotations

import os
import secrets
import signal
import threading
import time
import warnings
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import BrokenExecutor
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from sojourn.errors import InputError
from sojourn.model.network import Network
from sojourn.model.planning.validation import require_network
from sojourn.runner.execution.failures import LostWorkError

if TYPE_CHECKING:
    from sojourn.runner.execution.cluster import Cluster
    from sojourn.runner.execution.folder import Folder

T = TypeVar("T")
Pulse = Callable[[], None]
Call = Callable[[Pulse], T]

WORTH_STARTING = 2.0  # seconds of work still to do
WORTH_SHARING = 0.2  # the same, once the workers are up
LONGEST_TRIAL = 0.4


class Progress(Protocol):
    def __call__(self, stage: str, done: int, total: int) -> None:
        """Called often, also when nothing has changed. It may raise to cancel the run."""


class _SlowCall(Exception):
    pass


class Executor:
    """With `jobs` None, it starts alone and turns to all cores when it sees that the work is long.

    With a `scheduler`, all the work goes to that Dask cluster. With `out`, finished batches are kept in that folder
    and never run twice. Use it in a `with` block, which ends the connection to the cluster.
    """

    def __init__(
        self,
        jobs: int | None = None,
        progress: Progress | None = None,
        scheduler: str | None = None,
        out: str | os.PathLike[str] | None = None,
    ) -> None:
        if jobs is not None and (
            isinstance(jobs, bool) or not isinstance(jobs, int) or not (jobs >= 1 or jobs == -1)
        ):
            raise InputError(
                f"it is {jobs!r}, but it must be a whole number from 1, or -1 for all cores.",
                ("jobs",),
            )
        if progress is not None and not callable(progress):
            raise InputError("it must be a function f(stage, done, total).", ("progress",))
        self.jobs = jobs
        self.progress: Progress = progress or (lambda stage, done, total: None)
        self.folder: Folder | None = None
        if out is not None:
            from sojourn.runner.execution import folder

            self.folder = folder.Folder(out)
        self._cluster = None if scheduler is None else _connect(scheduler)
        self._workers_are_up = False
        self._time_alone = 0.0

    def __enter__(self) -> Executor:
        return self

    def __exit__(self, *error: object) -> None:
        if self._cluster is not None:
            self._cluster.close()

    def seed_for(self, model: Network, seed: Any = None) -> Any:
        """The seed that was given, or the model's, or the one that the folder remembers, or a fresh one."""
        if seed is not None or (seed := require_network(model).run.seed) is not None:
            return seed
        return secrets.randbelow(10**9) if self.folder is None else self.folder.seed()

    @property
    def width(self) -> int:
        """How many calls may run at once."""
        if self.jobs is not None and self.jobs > 0:
            return self.jobs
        return (os.cpu_count() or 1) if self._cluster is None else self._cluster.size

    def each(
        self, calls: Sequence[Call[T]], report: Pulse, ordered: bool = True
    ) -> Generator[T, None, None]:
        """What the calls return. Each is given a function to call often, which may raise to cancel it."""
        may_share = self.jobs is None and (os.cpu_count() or 1) > 1
        started = call_started = time.perf_counter()
        finished = 0

        def pulse() -> None:
            report()
            if (
                may_share
                and finished + 1 < len(calls)
                and time.perf_counter() - call_started > LONGEST_TRIAL
            ):
                raise _SlowCall

        while (
            self._cluster is None
            and finished < len(calls)
            and (self.jobs in (None, 1) or len(calls) == 1)
        ):
            call_started = time.perf_counter()
            elapsed, left = call_started - started, len(calls) - finished
            # Many short runs, none of which would repay starting the workers, repay it together.
            worth = (
                WORTH_SHARING
                if self._workers_are_up or self._time_alone > WORTH_STARTING
                else WORTH_STARTING
            )
            if (
                may_share
                and left > 1
                and finished
                and elapsed > 0.05
                and elapsed / finished * left > worth
            ):
                break
            try:
                answer = calls[finished](pulse)
            except _SlowCall:
                break
            finished += 1
            self._time_alone += time.perf_counter() - call_started
            yield answer
        if finished < len(calls):
            report()
            yield from self._on_workers(
                calls[finished:], "generator" if ordered else "generator_unordered"
            )

    def _on_workers(self, calls: Sequence[Call[T]], return_as: str) -> Generator[T, None, None]:
        import joblib

        from sojourn.runner.execution.orphans import worker_options

        self._workers_are_up = True
        results, is_complete = None, False
        try:
            if self._cluster is not None:
                results = self._cluster.parallel(self.jobs, return_as)(
                    map(self._cluster.delayed, calls)
                )
            else:
                cores = joblib.cpu_count()
                count = cores if self.jobs in (None, -1) else min(self.jobs or 1, 4 * cores)
                # With more in hand than its queue holds, loky prints a traceback when the run is cancelled.
                spread = joblib.Parallel(
                    count,
                    return_as=return_as,
                    max_nbytes=None,
                    batch_size=1,
                    pre_dispatch="2*n_jobs",
                    **worker_options(),
                )
                with _interrupts_held():
                    results = spread(map(joblib.delayed(_run_remotely), calls))
            # `yield from` would close the results itself, where joblib's remark can't be silenced.
            for answer in results:  # noqa: UP028
                yield answer
            is_complete = True
        except BrokenExecutor:
            cause = "a worker process was killed, probably for want of memory. Try fewer jobs, or a smaller model."
            raise LostWorkError(cause) from None
        finally:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # joblib remarks on the tasks that it cancels
                if results is not None:
                    results.close()
            # loky's feeder tidies up after a cancelled run. If the process ends first, a warning of a leak is printed.
            for thread in () if is_complete else threading.enumerate():
                if thread.name == "QueueFeederThread":
                    thread.join(1.0)


def _connect(scheduler: str) -> Cluster:
    if find_spec("distributed") is None:
        raise InputError(
            "a cluster needs Dask. Install Sojourn with its extra, as sojourn[cluster].",
            ("scheduler",),
        )
    from sojourn.runner.execution.cluster import Cluster

    return Cluster(scheduler)


class _interrupts_held:
    """Workers inherit the blocked signal, so Ctrl-C reaches this process alone, which then stops them."""

    def __enter__(self) -> None:
        if hasattr(signal, "pthread_sigmask"):
            from multiprocessing import resource_tracker

            from joblib.externals.loky.backend import resource_tracker as loky_tracker

            # Starting a tracker unblocks the signal, so they go first.
            resource_tracker.ensure_running()
            loky_tracker.ensure_running()
            self.before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])

    def __exit__(self, *error: object) -> None:
        if hasattr(signal, "pthread_sigmask"):
            signal.pthread_sigmask(signal.SIG_SETMASK, self.before)


def _run_remotely(call: Call[T]) -> T:
    return call(lambda: None)
