"""Tells a setting that can't be simulated from a cluster or a folder that has failed."""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence

from sojourn.errors import SojournError
from sojourn.experiments.execution import Executor, Task
from sojourn.experiments.experiment import Experiment
from sojourn.results.sample import Batch


class Outage(Exception):
    """It is no SojournError, so that nothing on the way up takes it for a verdict on a setting."""

    def __init__(self, error: SojournError) -> None:
        self.error = error


class _ModelFailed(Exception):
    pass


class _Marked(Experiment):
    def run_batch(self, indices: range, pulse: Callable[[], None]) -> Batch:
        try:
            return super().run_batch(indices, pulse)
        except SojournError as error:
            raise _ModelFailed(error) from None


class BlamingExecutor(Executor):
    """A SojournError from `run` is always the model's own."""

    def run(self, tasks: Sequence[Task], stage: str, done: int = 0) -> Generator[Batch, None, None]:
        marked = {id(experiment): _Marked(experiment.blueprint, experiment.seed) for experiment, _ in tasks}
        try:
            yield from super().run([(marked[id(experiment)], indices) for experiment, indices in tasks], stage, done)
        except _ModelFailed as failure:
            raise failure.args[0] from None
        except SojournError as error:
            raise Outage(error) from None
