"""A round of replications. Every study's are run here, and collected in `Replications`."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from typing import Any, Protocol, Self

from sojourn.errors import SojournError
from sojourn.runner.batches import BatchTask, largest_batch, split
from sojourn.runner.execution.executor import Executor
from sojourn.runner.experiment import Experiment
from sojourn.statistics.estimation import Estimator
from sojourn.statistics.sample import BatchSums, Sample

BATCHES_IN_A_RUN = 64  # to a round
BATCHES_IN_A_SEARCH = 20  # which tries many models, with few replications of each


class Sums(Protocol):
    """What a study keeps of the batches beyond each experiment's sample. It never changes."""

    def plus(self, indices: range, batches: Sequence[BatchSums]) -> Self:
        """With these replications too. There is one batch for each experiment."""


class Replications:
    """The replications so far of one experiment, or of several that keep in step.

    `names` are the scenarios that errors are put down to. `sample` is the empty one that each
    experiment starts from, which says whether every replication's row is kept.
    """

    def __init__(
        self,
        *experiments: Experiment,
        sums: Sums | None = None,
        names: Sequence[str | None] = (),
        sample: Sample = Sample(rows=None),  # noqa: B008
        batches: int = BATCHES_IN_A_RUN,
    ) -> None:
        self.experiments = experiments
        self._names = names or [None] * len(experiments)
        self.batches = batches  # into which the next round is split
        # Replaced as one, so that Ctrl-C can't catch the parts out of step.
        self._state = [sample] * len(experiments), sums

    @property
    def experiment(self) -> Experiment:
        """The first, which is often the only one."""
        return self.experiments[0]

    @property
    def samples(self) -> Sequence[Sample]:
        """One for each experiment."""
        return self._state[0]

    @property
    def sums(self) -> Any:
        """The `sums` that were given, with every batch so far added."""
        return self._state[1]

    @property
    def count(self) -> int:
        """How many replications each experiment has."""
        return self.samples[0].count

    @property
    def events(self) -> int:
        """In all the experiments together."""
        return sum(sample.events for sample in self.samples)

    def estimator(self, place: int = 0, is_sequential: bool = False) -> Estimator:
        """A new one, for the experiment at this place. It needs at least one replication."""
        samples, experiment = self.samples, self.experiments[place]
        layouts = [own.layout for own in self.experiments]
        in_step = (
            list(zip(layouts, samples, strict=True)) if experiment.noise and layouts[1:] else []
        )
        return experiment.estimator(samples[place], is_sequential, in_step)

    def _tasks(self, total: int, part: range | None) -> list[BatchTask]:
        largest = min(largest_batch(own.plan) for own in self.experiments)
        batches = split(range(self.count if part is None else 0, total), self.batches, largest)
        return [
            BatchTask(experiment, indices, name)
            for indices in batches
            if part is None or indices.start in part
            for experiment, name in zip(self.experiments, self._names, strict=True)
        ]

    def _add(self, indices: range, batches: Sequence[BatchSums]) -> None:
        samples = [own.plus(batch) for own, batch in zip(self.samples, batches, strict=True)]
        sums = None if self.sums is None else self.sums.plus(indices, batches)
        self._state = samples, sums


def run_round(
    executor: Executor,
    wanted: Sequence[tuple[Replications, int]],
    stage: str,
    part: range | None = None,
) -> None:
    """Brings each up to its total, in one go, so that workers share all the work.

    A first round may be run in parts. Each has the whole round's batches that start in it.

    Ctrl-C leaves the batches that had finished. An error leaves none of this round's, because how
    far it had got would depend on the workers.
    """
    work = [(own, task) for own, total in wanted for task in own._tasks(total, part)]
    tasks = [task for _, task in work]
    before = [(own, own._state) for own, _ in wanted]
    done = sum(own.count * len(own.experiments) for own, _ in wanted)
    total = sum(max(total, own.count) * len(own.experiments) for own, total in wanted)

    def report() -> None:
        executor.progress(stage, done, total)

    if executor.folder is None:
        results = executor.each(tasks, report)
    else:
        from sojourn.runner.execution.checkpoints import resumed

        results = resumed(executor.folder, executor, tasks, report)
    try:
        with closing(results):
            in_step = []
            for (own, task), batch in zip(work, results, strict=True):
                done += batch.size
                report()
                in_step.append(batch)
                if len(in_step) == len(own.experiments):
                    own._add(task.indices, in_step)
                    in_step = []
    except SojournError:
        for own, state in before:
            own._state = state
        raise
