"""Where batches run: in this process or, when the work repays starting them, on joblib's workers."""

from __future__ import annotations

import os
import signal
import time
import warnings
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import closing
from typing import Protocol

from sojourn.errors import InputError, NoAnswerError
from sojourn.experiments.experiment import Experiment
from sojourn.results.sample import Batch

Task = tuple[Experiment, range]

WORTH_STARTING = 2.0  # seconds of work still to do
WORTH_SHARING = 0.2  # the same, once the workers are up
LONGEST_TRIAL = 0.4


class Progress(Protocol):
    def __call__(self, stage: str, done: int, total: int) -> None:
        """Called often, also when nothing has changed. It may raise to cancel the run."""


class _SlowBatch(Exception):
    pass


class Executor:
    """With `jobs` None, it starts alone and turns to all cores when it sees that the work is long."""

    def __init__(self, jobs: int | None = None, progress: Progress | None = None) -> None:
        if jobs is not None and (isinstance(jobs, bool) or not isinstance(jobs, int) or not (jobs >= 1 or jobs == -1)):
            raise InputError(f"it is {jobs!r}, but it must be a whole number from 1, or -1 for all cores.", ("jobs",))
        self.jobs = jobs
        self.progress: Progress = progress or (lambda stage, done, total: None)
        self._workers_are_up = False

    def run(self, tasks: Sequence[Task], stage: str, done: int = 0) -> Generator[Batch, None, None]:
        """The batches, in the order of the tasks. `done` counts earlier replications, for the progress shown."""
        total = done + sum(len(indices) for _, indices in tasks)

        def report() -> None:
            self.progress(stage, done, total)

        with closing(self._batches(tasks, report)) as results:
            for batch in results:
                done += batch.size
                report()
                yield batch

    def _batches(self, tasks: Sequence[Task], report: Callable[[], None]) -> Generator[Batch, None, None]:
        may_share = self.jobs is None and (os.cpu_count() or 1) > 1
        started = batch_started = time.perf_counter()
        finished = 0

        def pulse() -> None:
            report()
            if may_share and finished + 1 < len(tasks) and time.perf_counter() - batch_started > LONGEST_TRIAL:
                raise _SlowBatch

        while finished < len(tasks) and (self.jobs in (None, 1) or len(tasks) == 1):
            batch_started = time.perf_counter()
            elapsed, left = batch_started - started, len(tasks) - finished
            worth = WORTH_SHARING if self._workers_are_up else WORTH_STARTING
            if may_share and left > 1 and elapsed > 0.05 and elapsed / finished * left > worth:
                break
            try:
                batch = tasks[finished][0].run_batch(tasks[finished][1], pulse)
            except _SlowBatch:
                break
            finished += 1
            yield batch
        if finished < len(tasks):
            report()
            yield from self._on_workers(tasks[finished:])

    def _on_workers(self, tasks: Sequence[Task]) -> Generator[Batch, None, None]:
        import joblib

        cores = joblib.cpu_count()
        count = cores if self.jobs in (None, -1) else min(self.jobs or 1, 4 * cores)
        parallel = joblib.Parallel(count, return_as="generator", max_nbytes=None, batch_size=1, pre_dispatch="4*n_jobs")
        self._workers_are_up = True
        results = None
        try:
            with _interrupts_held():
                results = parallel(joblib.delayed(_run_remotely)(*task) for task in tasks)
            yield from results
        except BrokenExecutor:
            cause = "a worker process was killed, probably for want of memory. Try fewer jobs, or a smaller model."
            raise NoAnswerError(cause) from None
        finally:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # joblib remarks on the tasks that it cancels
                if results is not None:
                    results.close()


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


def _run_remotely(experiment: Experiment, indices: range) -> Batch:
    parent = os.getppid()

    def pulse() -> None:
        if os.getppid() != parent:
            os._exit(1)  # whoever asked for this is gone

    return experiment.run_batch(indices, pulse)
