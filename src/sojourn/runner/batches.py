"""Batches of replications: the pieces of work that go to a worker, and into a checkpoint."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from sojourn.runner.experiment import Experiment
from sojourn.runner.scenarios import in_scenario
from sojourn.statistics.sample import BatchSums

LARGEST_BATCH = 256


@dataclass(frozen=True)
class BatchTask:
    """Consecutive replications of one experiment, to be run by calling it in any process."""

    experiment: Experiment
    indices: range
    scenario: str | None = None  # named in its errors, whichever worker meets them

    def __call__(self, pulse: Callable[[], None]) -> BatchSums:
        """Runs them. `pulse` is called often, and may raise to cancel."""
        with in_scenario(self.scenario):
            return self.experiment.run_batch(self.indices, pulse)


def split(indices: range, parts: int) -> list[range]:
    """Into about this many batches, or more if they would be large.

    Rounding and percentiles' intervals depend on the sizes, so the number of workers has no say.
    """
    size = min(-(-len(indices) // parts), LARGEST_BATCH) or 1
    return [indices[first : first + size] for first in range(0, len(indices), size)]
