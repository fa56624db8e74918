"""One model and one seed, able to run any batch of its replications in any process."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sojourn.engine.compile.context import Histograms
from sojourn.engine.compile.scaled_plan import ScaledPlan
from sojourn.engine.randomness import Randomness
from sojourn.engine.replication import Replication
from sojourn.model.distributions.shared_generators import SharedGenerators
from sojourn.model.distributions.user_defined import fresh_copy, shared_generators
from sojourn.model.planning.validation import Plan
from sojourn.statistics.estimation import Estimator
from sojourn.statistics.measuring.layout import Layout
from sojourn.statistics.sample import BatchMaker, BatchSums, Sample

BATCHES_PER_ROUND = 64
LARGEST_BATCH = 256


@dataclass(frozen=True)
class Experiment:
    scaled: ScaledPlan
    seed: int | str

    @classmethod
    def of(cls, plan: Plan, seed: int | str) -> Experiment:
        return cls(ScaledPlan.of(plan), seed)

    @property
    def plan(self) -> Plan:
        return self.scaled.plan

    def __getstate__(self) -> dict[str, Any]:
        """A worker makes its own layout and generators faster than it could be sent them."""
        return {"scaled": self.scaled, "seed": self.seed}

    @cached_property
    def _randomness(self) -> Randomness:
        return Randomness(self.seed)

    @cached_property
    def _shared_generators(self) -> dict[str, Any]:
        return shared_generators(self.plan.network.written())

    def _seeding(self, index: int) -> AbstractContextManager[None]:
        if not self.plan.calls_python:
            return nullcontext()
        return SharedGenerators(self._shared_generators, f"{self.seed} {index}").in_use()

    def _replication(self, index: int, histograms: Histograms) -> Replication:
        scaled = self.scaled
        if self.plan.calls_python:
            scaled = fresh_copy(scaled, self._randomness.dice("own generators", index).rng)
        return Replication(scaled, self._randomness, index, histograms)

    @cached_property
    def layout(self) -> Layout:
        with self.plan.network.origin.locating(), self._seeding(0):
            return Layout(
                self.plan,
                [meter.label for meter in self._replication(0, Histograms()).context.meters],
            )

    def run_batch(self, indices: range, pulse: Callable[[], None]) -> BatchSums:
        histograms = Histograms()
        maker = BatchMaker(self.layout, self.plan.horizon.every is not None, self.plan.cycle)
        with self.plan.network.origin.locating():
            for index in indices:
                with self._seeding(index):
                    maker.add(self._replication(index, histograms).run_to_end(pulse))
                pulse()
        return maker.finish(histograms)

    def estimator(self, sample: Sample, is_sequential: bool = False) -> Estimator:
        return Estimator(self.plan, self.layout, sample, self.scaled.scale, is_sequential)


def batches(start: int, stop: int) -> list[range]:
    """These replications in batches, whose sizes never depend on the number of workers."""
    size = min(-(-(stop - start) // BATCHES_PER_ROUND), LARGEST_BATCH) or 1
    return [range(first, min(first + size, stop)) for first in range(start, stop, size)]
