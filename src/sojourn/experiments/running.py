"""`run`: a model in, estimates with intervals out."""

from __future__ import annotations

import secrets
import time
from collections.abc import Mapping
from contextlib import closing
from typing import Any

from sojourn.errors import InputError
from sojourn.experiments.execution import Executor, Progress
from sojourn.experiments.experiment import Experiment, batches
from sojourn.model.changes import changed, with_run
from sojourn.model.network import Network
from sojourn.model.settings import DEFAULT_REPLICATIONS
from sojourn.model.validated import Plan, require_network, validate
from sojourn.results.result import Result
from sojourn.results.sample import Sample


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with the replications that had finished."""

    def __init__(self, result: Result | None) -> None:
        super().__init__()
        self.result = result


def prepare(model: Network, changes: Mapping[str, Any] | None = None, **settings: Any) -> Plan:
    """The validated model with these changes and run settings, and with a seed."""
    network = with_run(changed(require_network(model), changes) if changes else require_network(model), **settings)
    if network.run.seed is None:
        network.run.seed = secrets.randbelow(10**9)
    return validate(network)


def run(
    model: Network,
    *,
    set: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    keep_replications: bool = False,
    progress: Progress | None = None,
    **settings: Any,
) -> Result:
    """Simulates the model.

    `settings` are keys of the model's `run` section, such as `seed`, `replications` or `until`, and override it.
    `set` changes parameters or paths, as in `{"Desk.servers": 3}`. `jobs` is the number of processes; by default all
    cores are used when the work repays starting them. No figure depends on it.
    """
    started = time.perf_counter()
    plan = prepare(model, set, **settings)
    executor = Executor(jobs, progress)
    assert plan.network.run.seed is not None
    if plan.is_steady_state:
        raise InputError("the model never ends. Give it an until.", ("run",))
    experiment, sample = Experiment.of(plan, plan.network.run.seed), Sample(keep_replications)
    wanted = plan.network.run.replications or DEFAULT_REPLICATIONS
    try:
        with closing(
            executor.run([(experiment, indices) for indices in batches(0, wanted)], "Replications")
        ) as results:
            for batch in results:
                sample.add(batch)
    except KeyboardInterrupt:
        raise Interrupted(None) from None
    result = Result.of(experiment.estimator(sample), experiment.seed, 0.0)
    result.wall_time = time.perf_counter() - started
    return result
