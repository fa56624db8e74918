"""A Dask cluster as the place where joblib runs its calls."""

from __future__ import annotations

import logging
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from typing import Any

import cloudpickle
import distributed
import joblib
from joblib._dask import DaskDistributedBackend

from sojourn.errors import shorten
from sojourn.runner.execution.failures import LostWorkError, UnusablePlaceError
from sojourn.runner.execution.folder import versions

CONNECT_WITHIN = 3  # seconds
FIRST_WORKER_WITHIN = 30.0
LOOK_EVERY = 0.25
SAME_EVERYWHERE = (
    "Install the same versions, with the cluster extra, for the scheduler and every worker."
)


class Cluster:
    def __init__(self, address: str) -> None:
        form = isinstance(address, str) and re.fullmatch(
            r"((tcp|tls)://)?([\w.-]+|\[[\w:]+\]):(\d{1,5})", address
        )
        if not form or not 0 < int(form[4]) < 2**16:
            cause = f"it is {shorten(repr(address))}, but it must be an address such as tcp://10.0.0.5:8786."
            raise UnusablePlaceError(cause, ("scheduler",))
        self.address = address
        # What goes wrong is reported once, by an error. Dask would log it too, with a traceback.
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL + 1)
        try:
            self.client: Any = distributed.Client(
                address, timeout=CONNECT_WITHIN, set_as_default=False
            )
        except (OSError, RuntimeError, TypeError):
            cure = "Check the address, and that `dask scheduler` is running there."
            raise UnusablePlaceError(
                f"no Dask scheduler answers at {address}. {cure}", ("scheduler",)
            ) from None
        try:
            self._check_workers()
        except BaseException:
            self.close()
            raise

    def _check_workers(self) -> None:
        def installed() -> str:
            # Being local, this travels whole, so it also runs where Sojourn is missing.
            try:
                from sojourn.runner.execution.folder import versions
            except ImportError:
                return "no Sojourn that can work in a cluster"
            return versions()

        try:
            self.client.wait_for_workers(1, timeout=FIRST_WORKER_WITHIN)
        except TimeoutError:
            cause = f"it has no workers. Start some with `dask worker {self.address}`."
            raise UnusablePlaceError(cause, ("scheduler",)) from None
        for worker, found in self.client.run(installed, on_error="ignore").items():
            _require_same(f"the worker at {worker}", found, versions())

    @property
    def size(self) -> int:
        """How many calls it can run at once."""
        with suppress(
            OSError, RuntimeError, AttributeError
        ):  # a lost scheduler is reported by the calls
            return int(sum(self.client.nthreads().values()))
        return 0

    def parallel(self, jobs: int | None, return_as: str) -> Any:
        at_once = "4*n_jobs" if jobs in (None, -1) else jobs
        return joblib.Parallel(
            -1, _Backend(self), return_as=return_as, batch_size=1, pre_dispatch=at_once
        )

    @staticmethod
    def delayed(call: Callable[..., Any]) -> Any:
        """As bytes, so that each call has its own copy, and the versions are checked before it is opened."""
        return joblib.delayed(_run_on_worker)(versions(), cloudpickle.dumps(call))

    def close(self) -> None:
        with suppress(OSError):
            self.client.close(timeout=CONNECT_WITHIN)


def _require_same(who: str, found: str, wanted: str) -> None:
    if found != wanted:
        raise UnusablePlaceError(
            f"{who} has {found}, but this machine has {wanted}. {SAME_EVERYWHERE}", ("scheduler",)
        )


def _run_on_worker(wanted: str, call: bytes) -> Any:
    worker = distributed.get_worker()
    _require_same(
        f"the worker at {worker.address}", versions(), wanted
    )  # it may have joined after the first check
    task = worker.state.tasks.get(worker.get_current_task())

    def pulse() -> None:
        if task is not None and task.state == "cancelled":
            raise CancelledError  # whoever asked for this is gone

    return cloudpickle.loads(call)(pulse)


class _Backend(DaskDistributedBackend):  # type: ignore[misc]
    """joblib's own waits for ever for a call that the cluster has lost or given up on. This one fails it."""

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(client=cluster.client)
        self.cluster = cluster
        self.pending: dict[Future[Any], Callable[[Any], None]] = {}
        self.finished = threading.Event()

    def effective_n_jobs(self, n_jobs: int) -> int:
        return max(self.cluster.size, 2)  # given 1, joblib would run the calls in this process

    def start_call(self) -> None:
        super().start_call()
        threading.Thread(target=self._watch, daemon=True).start()

    def stop_call(self) -> None:
        self.finished.set()
        super().stop_call()

    def submit(self, func: Any, callback: Any = None) -> Any:
        future = super().submit(func, callback)
        self.pending[future] = callback
        return future

    def retrieve_result_callback(self, out: Any) -> Any:
        if isinstance(out, CancelledError):
            raise self._lost()
        return super().retrieve_result_callback(out)

    def _lost(self) -> LostWorkError:
        return LostWorkError(
            f"the cluster at {self.cluster.address} dropped the work. Check that it is still running."
        )

    def _watch(self) -> None:
        staffed = time.monotonic()
        while not self.finished.wait(LOOK_EVERY):
            trouble = None
            if self.client.status != "running":
                trouble = self._lost()
            elif self.cluster.size:
                staffed = time.monotonic()
            elif time.monotonic() - staffed > FIRST_WORKER_WITHIN:
                trouble = LostWorkError(
                    f"the cluster at {self.cluster.address} has no workers left. Start some."
                )
            for future, callback in list(self.pending.items()):
                if future.done():
                    del self.pending[future]
                    if (error := future.exception()) is not None:
                        return callback(_given_up(error))
                elif trouble is not None:
                    return callback(trouble)
        return None


def _given_up(error: BaseException) -> LostWorkError:
    if isinstance(error, distributed.KilledWorker):
        return LostWorkError(
            "workers kept dying on the same piece of work, probably for want of memory. Give them more."
        )
    return LostWorkError(
        f"the cluster could not run the work ({shorten(repr(error), 200)}). {SAME_EVERYWHERE}"
    )
