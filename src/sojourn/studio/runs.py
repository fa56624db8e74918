"""A run as a stream of messages. When the page stops listening, the run is cancelled."""

from __future__ import annotations

import json
import shlex
import threading
from collections.abc import Generator, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any

import sojourn
from sojourn.errors import NoAnswerError, SojournError
from sojourn.model.network import Network
from sojourn.model.planning.validation import validate
from sojourn.model.settings import DEFAULT_PRECISION
from sojourn.runner.execution.executor import Executor, Progress
from sojourn.runner.stopping import QUICK_BUDGET, quick
from sojourn.studies.run.record import Result
from sojourn.studies.run.through_the_day import profiles, varies_with_time
from sojourn.studio.figures import Baseline, figures, verdicts
from sojourn.studio.outline import problem
from sojourn.studio.workspace import Draft, Workspace

HEARTBEAT = 0.05  # seconds. Only a failed write shows that the page has gone
THREAD_NAME = "sojourn studio run"

Message = dict[str, Any]


class _Cancelled(Exception):
    pass


def _quick_settings(network: Network) -> dict[str, Any]:
    """Every edit starts a run, so one that is left to Sojourn's defaults must be quick."""
    plan = validate(network)
    if plan.is_steady_state and network.run.precision is None:
        return {"precision": dict.fromkeys(("response", "jobs", "throughput"), DEFAULT_PRECISION)}
    return {} if quick(plan) is plan else {"budget": int(QUICK_BUDGET)}


@dataclass(frozen=True)
class LiveRun:
    """What the results under the canvas need. `pinned` is the baseline's model.

    All of it runs in one process, where it starts and can be dropped at once. That matters more
    here than cores do.
    """

    network: Network
    baseline: Baseline | None = None
    pinned: Network | None = None
    changed_files: Sequence[str] = ()  # of the baseline, which then can't be simulated again

    @classmethod
    def of(
        cls, workspace: Workspace, draft: Draft, baseline: Baseline | None, seed: int
    ) -> LiveRun:
        """Reads the models."""
        changed = baseline.changed_files(workspace) if baseline else []
        pinned = workspace.network(baseline.draft, seed) if baseline and not changed else None
        return cls(workspace.network(draft, seed), baseline, pinned, changed)

    def messages(self, progress: Progress) -> Iterator[Message]:
        """The figures first, since all that follows takes more simulation."""
        settings = _quick_settings(self.network)
        result = sojourn.run(self.network, jobs=1, progress=progress, **settings)
        options = (f" --{key} {shlex.quote(json.dumps(value))}" for key, value in settings.items())
        shown = figures(result, self.baseline)
        shown |= {"options": "".join(options), "varies": varies_with_time(result)}
        yield {"result": shown}
        if shown["varies"]:
            with Executor(1, progress) as executor:
                timed = result.with_timeline(executor, hourly=True)
            yield {"day": list(map(asdict, profiles(timed)))}
        if self.changed_files:
            yield {"uncompared": f"the baseline was run before {self.changed_files[0]} changed."}
        elif self.baseline and self.pinned and shown["compared"]:
            both = [own for own in shown["baseline"]["estimates"] if own in self.baseline.estimates]
            yield from self._verdicts(result, both, settings, progress)

    def _verdicts(
        self, result: Result, shown: list[str], settings: dict[str, Any], progress: Progress
    ) -> Iterator[Message]:
        """Naming more figures makes each verdict more cautious, so the main ones go alone."""
        assert self.pinned is not None
        models = {"the baseline": self.pinned, "this model": self.network}
        compared = partial(sojourn.compare, models, jobs=1, progress=progress, **settings)
        try:
            yield {"changes": (main := verdicts(compared(), result))}
            if others := [address for address in shown if address not in main]:
                yield {"changes": verdicts(compared(metrics=others), result)}
        except SojournError as error:
            yield {"uncompared": error.cause}


def run_messages(run: LiveRun) -> Generator[Message, None, None]:
    """Progress, and among it the run's messages or a problem. The last says that it has `ended`."""
    waiting: SimpleQueue[Message | Exception] = SimpleQueue()
    abandoned = threading.Event()
    latest: dict[str, Any] = {"stage": "Starting", "done": 0, "total": 0}

    def progress(stage: str, done: int, total: int) -> None:
        nonlocal latest
        if abandoned.is_set():
            raise _Cancelled
        latest = {"stage": stage, "done": done, "total": total}

    def work() -> None:
        said: Message = {}
        try:
            for message in run.messages(progress):
                waiting.put(message)
        except SojournError as error:
            said = {"problem": problem(error)}
        except MemoryError:
            said = {"problem": problem(NoAnswerError("the run ran out of memory. Shorten it."))}
        except Exception as error:
            waiting.put(error)
        waiting.put(said | {"ended": True})

    threading.Thread(target=work, name=THREAD_NAME, daemon=True).start()
    try:
        while True:
            try:
                message = waiting.get(timeout=HEARTBEAT)
            except Empty:
                message = {"progress": latest}
            if isinstance(message, Exception):
                raise message
            yield message
            if "ended" in message:
                return
    finally:
        abandoned.set()
