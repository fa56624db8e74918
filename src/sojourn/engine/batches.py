"""Runs any batch of one model's replications, on as few compiled models as will do."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np

from sojourn.engine.compile.noise import NoisePlan
from sojourn.engine.compile.scaled_plan import ScaledPlan
from sojourn.engine.compiled_model import CompiledModel, Poll
from sojourn.engine.fields import MeterLabel
from sojourn.engine.kernel.runs.table import TallyTable
from sojourn.engine.randomness import BatchDraws, Randomness
from sojourn.engine.tallies import MOST_CELLS, Histograms, Tallies, take_tallies
from sojourn.errors import SojournError
from sojourn.model.distributions.per_replication import Divergence
from sojourn.model.distributions.shared_generators import SharedGenerators
from sojourn.model.distributions.user_defined import fresh_copy, shared_generators
from sojourn.model.planning.plan import Parts

# Replications times pairs of a node and a class. It bounds the memory of blocks drawn side by side.
LARGEST_GROUP = 20_000


class BatchRunner:
    """It serves one batch at a time, and must not be used again after one that failed.

    A model is compiled once for all its batches. With `once` it is compiled for each batch, or for
    each group in it whose values call for the same objects. With functions of the user's, which may
    keep state, it is compiled from a fresh copy for each replication.
    """

    def __init__(self, scaled: ScaledPlan, seed: int | str, noise: NoisePlan | None = None) -> None:
        self.scaled = scaled
        self.noise = noise
        self.plan = scaled.plan
        self.seed = seed
        self.randomness = Randomness(seed)
        self.histograms: Histograms = {}  # of the latest batch, as is the table
        self.table = TallyTable(MOST_CELLS)
        self._for_all: CompiledModel | None = None

    def labels(self) -> list[MeterLabel]:
        """What each meter measures. It is the same in every replication."""
        with self._seeding(0):
            return [meter.label for meter in self._compiled([0]).context.meters]

    def run(self, indices: range, poll: Poll) -> Iterator[Tallies]:
        """Their tallies, in pieces and not always in order. An error is the earliest one's."""
        self.table = table = TallyTable(MOST_CELLS)
        for bins in self.histograms.values():
            bins.empty()
        groups = self._first_groups(list(indices))
        failure: SojournError | None = None
        while groups:
            group = groups.pop()
            with self._seeding(group[0]):
                try:
                    model = self._compiled(group)
                except Exception as error:
                    if len(group) > 1:
                        groups = sorted(groups + _split(group, error), reverse=True)
                        continue
                    if not isinstance(error, SojournError):
                        raise
                    failure, groups = error, _before(group[0], groups)
                    continue
                meters, noisy = len(model.context.meters), len(model.noise_meters)
                try:
                    for _ in model.run_batch(table, poll):
                        yield take_tallies(table, meters, self.scaled.scale, noisy)
                except SojournError as error:
                    failure, groups = error, _before(group[model.draws.position], groups)
            poll()
        if failure is not None:
            raise failure
        if table.indices:
            yield take_tallies(table, meters, self.scaled.scale, noisy)

    def for_per_run(self, indices: range) -> list[Parts]:
        """What `per_run` measures read: one for each replication, if `once` varies any of it."""
        measures = self.plan.parts.measures
        varying = (name for section, name in self.plan.varying if section == "measures")
        is_varied = any(measures[name].kind == "per_run" for name in varying)
        has_per_run = any(own.kind == "per_run" for own in measures.values())
        if has_per_run and any(section == "parameters" for section, _ in self.plan.varying):
            is_varied = True  # a function may read any parameter
        if not is_varied:
            return [self.plan.parts]
        draws = (BatchDraws(self.randomness, [index]) for index in indices)
        return [self.plan.realize(own.once_state, own.indices[0])[0] for own in draws]

    def _first_groups(self, indices: list[int]) -> list[list[int]]:
        """The earliest comes last."""
        pairs = len(self.plan.parts.nodes) * len(self.plan.parts.classes)
        size = 1 if self.plan.calls_python else max(LARGEST_GROUP // pairs, 1)
        return [indices[first : first + size] for first in range(0, len(indices), size)][::-1]

    def _compiled(self, group: list[int]) -> CompiledModel:
        if self._for_all is not None:
            self._for_all.draws.select(group)
            return self._for_all
        scaled = self.scaled
        if self.plan.calls_python:
            scaled = fresh_copy(scaled, self.randomness.draw_state("own generators", group[0]).rng)
        draws = BatchDraws(self.randomness, group)
        model = CompiledModel(scaled, draws, self.histograms, noise=self.noise)
        if not (self.plan.calls_python or self.plan.varying):
            self._for_all = model
        if self._for_all is model or len(group) > 1:
            model.make_resettable()
        return model

    @contextmanager
    def _seeding(self, index: int) -> Iterator[None]:
        """Has the generators that the user's functions share with the process follow the seed."""
        with SharedGenerators(self._shared_generators, f"{self.seed} {index}").in_use():
            yield

    @cached_property
    def _shared_generators(self) -> dict[str, Any]:
        return shared_generators(self.plan.network.written()) if self.plan.calls_python else {}


def _split(group: list[int], cause: Exception) -> list[list[int]]:
    """After any other error than `Divergence`, each replication alone shows whose it was."""
    labels = cause.labels if isinstance(cause, Divergence) else np.arange(len(group))
    parts: dict[Any, list[int]] = {}
    for index, label in zip(group, labels.tolist(), strict=True):
        parts.setdefault(label, []).append(index)
    return list(parts.values())


def _before(index: int, groups: list[list[int]]) -> list[list[int]]:
    """The replications that could still fail sooner than this one did."""
    return [[each for each in group if each < index] for group in groups if group[0] < index]
