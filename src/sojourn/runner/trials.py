"""Replications of several variants of a model, added when a search asks for them."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing

from sojourn.runner.batches import LARGEST_BATCH, BatchTask
from sojourn.runner.execution.checkpoints import resumed
from sojourn.runner.execution.executor import Executor
from sojourn.runner.experiment import Experiment
from sojourn.statistics.estimation import Estimator
from sojourn.statistics.sample import BatchSums, Sample

BATCHES_PER_ROUND = 20


class Trial:
    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self.sample = Sample(rows=None)

    def add(self, batch: BatchSums) -> None:
        self.sample = self.sample.plus(batch)

    def batches_up_to(self, total: int) -> list[range]:
        start = self.sample.count
        size = min(-(-(total - start) // BATCHES_PER_ROUND), LARGEST_BATCH) or 1
        return [range(first, min(first + size, total)) for first in range(start, total, size)]

    def estimator(self) -> Estimator:
        return self.experiment.estimator(self.sample)


def extend(executor: Executor, wanted: Sequence[tuple[Trial, int]], stage: str) -> None:
    """Brings each trial up to its total, in one go, so that workers share all the work."""
    work = [(trial, indices) for trial, total in wanted for indices in trial.batches_up_to(total)]
    tasks = [BatchTask(trial.experiment, indices) for trial, indices in work]
    done, total = 0, sum(len(indices) for _, indices in work)

    def report() -> None:
        executor.progress(stage, done, total)

    folder = executor.folder
    results = resumed(folder, executor, tasks, report) if folder else executor.each(tasks, report)
    with closing(results):
        for (trial, _), batch in zip(work, results, strict=True):
            done += batch.size
            report()
            trial.add(batch)
