"""One model and one seed, able to run any batch of its replications in any process."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

from sojourn.engine.batches import BatchRunner
from sojourn.engine.compile.noise import NoisePlan
from sojourn.engine.compile.scaled_plan import ScaledPlan
from sojourn.model.planning.validation import Plan
from sojourn.runner.noise_plan import noise_plan
from sojourn.statistics.estimation import Estimator
from sojourn.statistics.measuring.layout import Layout
from sojourn.statistics.sample import BatchMaker, BatchSums, Sample, as_series

# A search keeps thousands of experiments, so only the one that ran last keeps its compiled model.
_idle_runner: WeakKeyDictionary[Experiment, BatchRunner] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Experiment:
    """A replication's figures depend on these two and its index, whatever batch it is run in."""

    scaled: ScaledPlan
    seed: int | str
    has_per_run: bool = True  # if not, such measures are left without values
    is_pilot: bool = False  # if so, its batches are `as_series`
    noise: NoisePlan | None = None  # what is measured of each replication's luck

    @classmethod
    def of(cls, plan: Plan, seed: int | str) -> Experiment:
        """With the clock's tick chosen for the plan."""
        return cls(ScaledPlan.of(plan), seed)

    def with_control_variates(self) -> Experiment:
        """The same replications, whose luck is also measured, unless the model turns that off."""
        is_wanted = self.plan.network.run.variance_reduction
        return replace(self, noise=noise_plan(self.plan)) if is_wanted else self

    @property
    def plan(self) -> Plan:
        """The validated model."""
        return self.scaled.plan

    def __getstate__(self) -> dict[str, Any]:
        """A worker makes its own layout faster than it could be sent one."""
        return {name: own for name, own in vars(self).items() if name != "layout"}

    @contextmanager
    def _runner(self) -> Iterator[BatchRunner]:
        """It is taken out while in use, so no other thread gets it, nor anyone after a failure."""
        runner = _idle_runner.pop(self, None) or BatchRunner(self.scaled, self.seed, self.noise)
        with self.plan.network.locating():
            yield runner
        _idle_runner.clear()
        _idle_runner[self] = runner

    @cached_property
    def layout(self) -> Layout:
        """Which figures a result has, and which meters each comes from."""
        with self._runner() as runner:
            return Layout(self.plan, runner.labels())

    def run_batch(self, indices: range, poll: Callable[[], None]) -> BatchSums:
        """`poll` is called every few milliseconds, and may end the batch by raising."""
        plan, meters = self.plan, tuple(self.noise.meters) if self.noise else ()
        layout, horizon = self.layout, plan.horizon
        is_divided, is_steady_state = horizon.every is not None, horizon.stagger > 0
        maker = BatchMaker(layout, is_divided, plan.cycle, meters, indices, is_steady_state)
        with self._runner() as runner:
            if self.is_pilot:
                return as_series(layout, list(runner.run(indices, poll)))
            for tallies in runner.run(indices, poll):
                maker.add(tallies)
            parts = runner.for_per_run(indices) if self.has_per_run else ()
            return maker.finish(runner.histograms, runner.table.open_stretches, parts)

    def estimator(
        self,
        sample: Sample,
        is_sequential: bool = False,
        in_step: Sequence[tuple[Layout, Sample]] = (),
    ) -> Estimator:
        """`is_sequential` says that the run stopped on seeing how narrow its intervals were."""
        return Estimator(self.plan, self.layout, sample, self.scaled.scale, is_sequential, in_step)
