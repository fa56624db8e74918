"""Runs calls on a Dask cluster, and turns whatever goes wrong there into one clear error."""

from __future__ import annotations

import logging
import re
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, wait
from contextlib import suppress
from itertools import islice
from typing import Any, TypeVar

import cloudpickle
import distributed

from sojourn.errors import shorten
from sojourn.runner.execution.failures import LostWorkError, UnusablePlaceError
from sojourn.runner.execution.folder import versions

T = TypeVar("T")

# In seconds.
CONNECT_WITHIN = 3
FIRST_WORKER_WITHIN = 30.0
LOOK_EVERY = 0.25  # at the cluster, while no call finishes
ASK_EVERY = 2.0  # whether a call that is running is still wanted

CALLS_PER_THREAD = 4  # sent ahead, so that no worker waits for this machine
SAME_EVERYWHERE = (
    "Install the same versions, with the cluster extra, for the scheduler and every worker."
)


class Cluster:
    """A connection to a scheduler that has workers, all with this machine's versions."""

    def __init__(self, address: str) -> None:
        form = isinstance(address, str) and re.fullmatch(
            r"((tcp|tls)://)?([\w.-]+|\[[\w:]+\]):(\d{1,5})", address
        )
        if not form or not 0 < int(form[4]) < 2**16:
            raise _unusable(
                f"it is {shorten(repr(address))}, but it must be an address such as "
                "tcp://10.0.0.5:8786."
            )
        self.address = address
        # What goes wrong is reported once, by an error. Dask would log it too, with a traceback.
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL + 1)
        try:
            self.client: Any = distributed.Client(
                address, timeout=CONNECT_WITHIN, set_as_default=False
            )
        except (OSError, RuntimeError, TypeError):
            raise _unusable(
                f"no Dask scheduler answers at {address}. Check the address, and that "
                "`dask scheduler` is running there."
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
                return "another Sojourn, or none"
            return versions()

        try:
            self.client.wait_for_workers(1, timeout=FIRST_WORKER_WITHIN)
        except TimeoutError:
            cure = f"Start some with `dask worker {self.address}`."
            raise _unusable(f"it has no workers. {cure}") from None
        for worker, found in self.client.run(installed, on_error="ignore").items():
            _require_same(worker, found, versions())

    @property
    def size(self) -> int:
        """How many calls it can run at once."""
        with suppress(OSError, RuntimeError, AttributeError):
            return int(sum(self.client.nthreads().values()))
        return 0  # a lost scheduler is reported by the calls

    def each(
        self,
        calls: Sequence[Callable[[Callable[[], None]], T]],
        jobs: int | None,
        ordered: bool,
        report: Callable[[], None],
    ) -> Generator[T, None, None]:
        """What the calls return, with at most `jobs` running at once. Closing it cancels them."""
        at_once = jobs or CALLS_PER_THREAD * max(self.size, 2)
        executor, unsent = self.client.get_executor(pure=False), iter(calls)
        running: set[Future[T]] = set()
        unread: deque[Future[T]] = deque()  # in the order in which they will be given
        try:
            for _ in calls:
                while not (unread and unread[0].done()):
                    more = islice(unsent, at_once - len(running))
                    sent = [self._submit(executor, call) for call in more]
                    running.update(sent)
                    finished = self._wait_for_any(running, report)
                    running -= finished
                    unread += sent if ordered else finished
                yield self._answer(unread.popleft())
        finally:
            if running and self.client.status == "running":
                executor.shutdown(wait=False)

    def _submit(self, executor: Executor, call: Callable[[Callable[[], None]], T]) -> Future[T]:
        """As bytes, so that each call has its own copy, which is opened after the version check."""
        if self.client.status != "running":
            raise self._dropped()
        return executor.submit(_run_on_worker, versions(), cloudpickle.dumps(call))

    def _wait_for_any(self, running: set[Future[T]], report: Callable[[], None]) -> set[Future[T]]:
        """Dask itself would wait for ever for a scheduler or for workers that have gone."""
        had_workers = time.monotonic()
        while not (finished := wait(running, LOOK_EVERY, FIRST_COMPLETED).done):
            report()
            if self.client.status != "running":
                raise self._dropped()
            if self.size:
                had_workers = time.monotonic()
            elif time.monotonic() - had_workers > FIRST_WORKER_WITHIN:
                raise LostWorkError(
                    f"the cluster at {self.address} has no workers left. Start some."
                )
        return finished

    def _answer(self, future: Future[T]) -> T:
        try:
            return future.result()
        except _CallError as error:
            raise error.args[0] from error
        except CancelledError:
            raise self._dropped() from None
        except distributed.KilledWorker:
            raise LostWorkError(
                "workers kept dying on the same piece of work, probably for want of memory. Give "
                "them more."
            ) from None
        except Exception as error:
            cause = f"the cluster could not run the work ({shorten(repr(error), 200)})."
            raise LostWorkError(f"{cause} {SAME_EVERYWHERE}") from None

    def _dropped(self) -> LostWorkError:
        return LostWorkError(
            f"the cluster at {self.address} dropped the work. Check that it is still running."
        )

    def close(self) -> None:
        """Ends the connection, and with it any work that was sent. The cluster keeps running."""
        with suppress(OSError):
            self.client.close(timeout=CONNECT_WITHIN)


class _CallError(Exception):
    """Holds what a call itself raised, to tell it from a failure of the cluster."""


def _unusable(cause: str) -> UnusablePlaceError:
    return UnusablePlaceError(cause, ("scheduler",))


def _require_same(worker: str, found: str, wanted: str) -> None:
    if found != wanted:
        raise _unusable(
            f"the worker at {worker} has {found}, but this machine has {wanted}. {SAME_EVERYWHERE}"
        )


def _run_on_worker(wanted: str, call: bytes) -> Any:
    worker = distributed.get_worker()
    task, asked = worker.get_current_task(), time.monotonic()

    def poll() -> None:
        """Dask can't stop a call that has started, so the call must notice that nobody waits."""
        nonlocal asked
        if time.monotonic() - asked > ASK_EVERY:
            processing = distributed.get_client().processing([worker.address])
            if task not in processing[worker.address]:
                raise CancelledError
            asked = time.monotonic()

    try:
        _require_same(worker.address, versions(), wanted)  # it may have joined after the check
        return cloudpickle.loads(call)(poll)
    except BaseException as error:
        raise _CallError(error) from error
