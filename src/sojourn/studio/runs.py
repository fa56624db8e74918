"""A run as a stream of messages. When the page stops listening, the run is cancelled."""

from __future__ import annotations

import json
import shlex
import threading
from collections.abc import Generator
from concurrent.futures import Future, wait
from typing import Any

import sojourn
from sojourn.errors import NoAnswerError, SojournError
from sojourn.model.network import Network
from sojourn.model.planning.validation import validate
from sojourn.model.settings import DEFAULT_PRECISION
from sojourn.runner.execution.executor import Progress
from sojourn.runner.stopping import QUICK_BUDGET, quick
from sojourn.studio.figures import Baseline, figures
from sojourn.studio.outline import problem

HEARTBEAT = 0.05  # seconds. Only a failed write shows that the page has gone
THREAD_NAME = "sojourn studio run"


class _Cancelled(Exception):
    pass


def _quick_settings(network: Network) -> dict[str, Any]:
    """Every edit starts a run, so one that is left to Sojourn's defaults must be quick."""
    plan = validate(network)
    if plan.is_steady_state and network.run.precision is None:
        return {"precision": dict.fromkeys(("response", "jobs", "throughput"), DEFAULT_PRECISION)}
    return {} if quick(plan) is plan else {"budget": int(QUICK_BUDGET)}


def _answer(network: Network, baseline: Baseline | None, progress: Progress) -> dict[str, Any]:
    settings = _quick_settings(network)
    # In one process, a run starts and can be dropped at once, which matters more here than cores.
    result = sojourn.run(network, jobs=1, progress=progress, **settings)
    options = (f" --{key} {shlex.quote(json.dumps(value))}" for key, value in settings.items())
    return figures(result, baseline) | {"options": "".join(options)}


def run_messages(
    network: Network, baseline: Baseline | None
) -> Generator[dict[str, Any], None, None]:
    """Progress, and then a result or a problem."""
    outcome: Future[dict[str, Any]] = Future()
    abandoned = threading.Event()
    latest: dict[str, Any] = {"stage": "Starting", "done": 0, "total": 0}

    def progress(stage: str, done: int, total: int) -> None:
        nonlocal latest
        if abandoned.is_set():
            raise _Cancelled
        latest = {"stage": stage, "done": done, "total": total}

    def work() -> None:
        try:
            outcome.set_result({"result": _answer(network, baseline, progress)})
        except SojournError as error:
            outcome.set_result({"problem": problem(error)})
        except MemoryError:
            outcome.set_result(
                {"problem": problem(NoAnswerError("the run ran out of memory. Shorten it."))}
            )
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=work, name=THREAD_NAME, daemon=True).start()
    try:
        while not wait([outcome], HEARTBEAT).done:
            yield {"progress": latest}
        yield outcome.result()
    finally:
        abandoned.set()
