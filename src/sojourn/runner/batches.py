"""Batches of replications: the pieces of work that go to a worker, and into a checkpoint."""

from __future__ import annotations

import pickle
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sojourn.model.planning.validation import Plan
from sojourn.runner.experiment import Experiment
from sojourn.runner.scenarios import in_scenario
from sojourn.statistics.sample import BatchSums

LARGEST_BATCH = 256
LARGEST_BATCH_OF_SMALL = 1024
EVENTS_IN_A_BATCH = 500_000  # beside which its upkeep is slight
SMALL = 8  # pairs of a node and a class


@dataclass(frozen=True)
class BatchTask:
    """Consecutive replications of one experiment, to be run by calling it in any process."""

    experiment: Experiment
    indices: range
    scenario: str | None = None  # named in its errors, whichever worker meets them

    def __call__(self, poll: Callable[[], None]) -> BatchSums:
        """Runs them. `poll` is called often, and may raise to cancel."""
        with in_scenario(self.scenario):
            return self.experiment.run_batch(self.indices, poll)

    def __reduce__(self) -> tuple[Any, ...]:
        """The experiment travels as bytes of its own, so that a worker can tell that it has it."""
        return _received, (_sealed(self.experiment), self.indices, self.scenario)


@lru_cache(maxsize=16)
def _sealed(experiment: Experiment) -> bytes:
    """Once for all its batches, or else a large model would keep the workers waiting."""
    import cloudpickle

    sealed: bytes = cloudpickle.dumps(experiment)
    return sealed


def _received(experiment: bytes, indices: range, scenario: str | None) -> BatchTask:
    return BatchTask(_opened(experiment, threading.get_ident()), indices, scenario)


@lru_cache(maxsize=1)
def _opened(experiment: bytes, thread: int) -> Experiment:
    """So a worker builds its engine once for many batches. No two threads may share one."""
    opened: Experiment = pickle.loads(experiment)
    return opened


def largest_batch(plan: Plan) -> int:
    """Memory sets the limit. A small model's replications may cost less than a batch's upkeep."""
    pairs = sum(map(plan.parts.copies_of, plan.parts.nodes)) * len(plan.parts.classes)
    is_small = pairs <= SMALL and plan.horizon.every is None
    return LARGEST_BATCH_OF_SMALL if is_small else LARGEST_BATCH


def split(indices: range, parts: int, largest: int = LARGEST_BATCH) -> list[range]:
    """Into about this many batches, or more if they would be large.

    Rounding and percentiles' intervals depend on the sizes, so the number of workers has no say.
    """
    size = min(-(-len(indices) // parts), largest) or 1
    return [indices[first : first + size] for first in range(0, len(indices), size)]
