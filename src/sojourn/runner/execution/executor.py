"""Where work runs: in this process, on others once that repays starting them, or on a cluster."""

from __future__ import annotations

import math
import os
import secrets
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from sojourn.errors import InputError
from sojourn.model.network import Network
from sojourn.model.planning.validation import require_network
from sojourn.runner.execution.progress import WorkAhead

if TYPE_CHECKING:
    from sojourn.runner.execution.cluster import Cluster
    from sojourn.runner.execution.folder import Folder

T = TypeVar("T")
Poll = Callable[[], None]
Call = Callable[[Poll], T]

STARTING = 0.7  # seconds until workers are up, most of it for their imports
SHARING = 0.1  # seconds that a round loses in sending and receiving, once they are
SHORTEST_TRIAL = 0.05  # of the calls so far, before their time is taken as a guide
LONGEST_TRIAL = 0.4  # of one call, before it is given up and shared out with the rest


class Progress(Protocol):
    """Is told how far a stage has got. If it has a method `expect`, that gets each `WorkAhead`."""

    def __call__(self, stage: str, done: int, total: int) -> None:
        """Called often, also when nothing has changed. It may raise to cancel the run."""


class _SlowCall(Exception):
    pass


class Executor:
    """With `jobs` None, it starts alone and turns to all cores when it sees that the work is long.

    With a `scheduler`, all the work goes to that Dask cluster. `out` is the `folder` in which
    finished work is kept. Use it in a `with` block, which ends the connection to the cluster.
    """

    def __init__(
        self,
        jobs: int | None = None,
        progress: Progress | None = None,
        scheduler: str | None = None,
        out: str | os.PathLike[str] | None = None,
    ) -> None:
        if jobs is not None and (type(jobs) is not int or not (jobs >= 1 or jobs == -1)):
            raise InputError(
                f"it is {jobs!r}, but it must be a whole number from 1, or -1 for all cores.",
                ("jobs",),
            )
        if progress is not None and not callable(progress):
            raise InputError("it must be a function f(stage, done, total).", ("progress",))
        self._is_adaptive = jobs is None
        self._jobs = None if jobs == -1 else jobs  # None for all the cores
        self.progress: Progress = progress or (lambda stage, done, total: None)
        self.folder = None if out is None else _open(out)
        self._cluster = None if scheduler is None else _connect(scheduler)
        self._workers_are_up = False
        self._time_alone = 0.0
        self._is_foreseen = False

    def __enter__(self) -> Executor:
        return self

    def __exit__(self, *error: object) -> None:
        if self._cluster is not None:
            self._cluster.close()

    @contextmanager
    def foresight(self) -> Iterator[Callable[[WorkAhead], None]]:
        """A function by which to tell of the work ahead, until the end of the block.

        Only the outermost block is heard, since one point of a sweep is not the whole study.
        """
        expect = getattr(self.progress, "expect", None)
        if expect is None or self._is_foreseen:
            yield lambda ahead: None
            return
        self._is_foreseen = True
        try:
            yield expect
        finally:
            self._is_foreseen = False
            expect(WorkAhead())

    def seed_for(self, model: Network, seed: Any = None) -> Any:
        """The seed that was given, or the model's, or the folder's, or else a fresh one."""
        if seed is not None or (seed := require_network(model).run.seed) is not None:
            return seed
        return secrets.randbelow(10**9) if self.folder is None else self.folder.seed()

    @property
    def width(self) -> int:
        """How many calls may run at once."""
        if self._jobs is not None:
            return self._jobs
        return (os.cpu_count() or 1) if self._cluster is None else self._cluster.size

    def each(
        self, calls: Sequence[Call[T]], report: Poll, ordered: bool = True
    ) -> Generator[T, None, None]:
        """What the calls return. Each is given a function to call often, which may raise.

        `report` is called while they run, and may raise to cancel them.
        """
        if self._cluster is not None:
            yield from self._cluster.each(calls, self._jobs, ordered, report)
            return
        finished = 0
        if self._is_adaptive or self._jobs == 1 or len(calls) == 1:
            finished = yield from self._alone(calls, report)
        if finished < len(calls):
            from sojourn.runner.execution.processes import on_processes

            report()
            self._workers_are_up = True
            yield from on_processes(calls[finished:], self._jobs, ordered)

    def _alone(self, calls: Sequence[Call[T]], report: Poll) -> Generator[T, None, int]:
        """Runs calls here until the rest are worth sharing out, and returns how many it ran."""
        may_share = self._is_adaptive and (os.cpu_count() or 1) > 1
        started = time.perf_counter()

        def poll() -> None:
            report()
            spent = time.perf_counter() - call_started
            if can_share and spent > LONGEST_TRIAL and self._repays(spent, left):
                raise _SlowCall

        for finished, call in enumerate(calls):
            call_started, left = time.perf_counter(), len(calls) - finished
            can_share, elapsed = may_share and left > 1, call_started - started
            is_timed = finished and elapsed > SHORTEST_TRIAL
            if can_share and is_timed and self._repays(elapsed / finished, left):
                return finished
            try:
                answer = call(poll)
            except _SlowCall:
                return finished
            self._time_alone += time.perf_counter() - call_started
            yield answer
        return len(calls)

    def _repays(self, seconds: float, calls: int) -> bool:
        """Whether so many calls of this length would be done sooner by the workers."""
        cores = os.cpu_count() or 1
        saved = seconds * (calls - math.ceil(calls / cores))
        # Many short runs, none of which would repay starting the workers, repay it together.
        is_repaid = self._workers_are_up or self._time_alone * (1 - 1 / cores) > STARTING
        return saved > (SHARING if is_repaid else STARTING)


def _open(out: str | os.PathLike[str]) -> Folder:
    from sojourn.runner.execution.folder import Folder

    return Folder(out)


def _connect(scheduler: str) -> Cluster:
    if find_spec("distributed") is None:
        raise InputError(
            "a cluster needs Dask. Install Sojourn with its extra, as sojourn[cluster].",
            ("scheduler",),
        )
    from sojourn.runner.execution.cluster import Cluster

    return Cluster(scheduler)
