"""A plan as the kernel's objects, ready to run replications or to be stepped through one."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from sojourn.engine.compile.context import BuildContext
from sojourn.engine.compile.noise import NoisePlan, tap_streams
from sojourn.engine.compile.scaled_plan import ScaledPlan
from sojourn.engine.compile.system import SystemBuilder
from sojourn.engine.kernel.core.primitives import Bins
from sojourn.engine.kernel.core.streams import BlockSource
from sojourn.engine.kernel.core.system import SystemState, TooManyJobs
from sojourn.engine.kernel.runs.batch import BatchLoop
from sojourn.engine.kernel.runs.snapshot import Snapshot
from sojourn.engine.kernel.runs.table import TallyTable
from sojourn.engine.kernel.runs.window import Window
from sojourn.engine.randomness import BatchDraws
from sojourn.engine.tallies import Histograms

Poll = Callable[[], None]  # called now and then during a run, which it may end by raising


class CompiledModel:
    """Built for the replications that `draws` has selected.

    It raises `Divergence` if their `once` values call for different objects. With `interactive`,
    jobs of any class may be injected anywhere, and are labelled for viewing. With `noise`, the
    luck of each replication's draws is measured too.
    """

    def __init__(
        self,
        scaled: ScaledPlan,
        draws: BatchDraws,
        histograms: Histograms,
        interactive: bool = False,
        noise: NoisePlan | None = None,
    ) -> None:
        self.scaled = scaled
        self.scale = scaled.scale
        self.draws = draws
        self.parts, self.once_draws = scaled.plan.realize(draws.once_state, draws.indices[0])
        self.system = SystemState(scaled.plan.network.run.max_jobs, interactive)
        is_viewed = interactive or scaled.plan.calls_python
        self.context = BuildContext(
            self.system, self.scale, draws, histograms, self.parts, is_viewed
        )
        self.builder = SystemBuilder(self.context, self.parts, scaled, interactive)
        self.loop = self.builder.event_loop(scaled.plan.horizon)
        self.noise_meters = [] if noise is None else tap_streams(self.context, noise)
        self.loop.window = self._window(draws.indices[0])
        self._snapshot: Snapshot | None = None

    def _window(self, index: int) -> Window:
        horizon = self.scaled.plan.horizon
        if horizon.stagger:
            uniform = self.draws.randomness.draw_state("stagger", index).rng.random()
            horizon = horizon.staggered(uniform)
        return Window(horizon, self.scale, [*self.context.meters, *self.noise_meters])

    def make_resettable(self) -> None:
        """Must come before the first replication, if there is to be a second."""
        roots = [self.loop, self.context.meters, self.builder.instants.dispatchers]
        self._snapshot = Snapshot(roots, lasting=(Bins, BlockSource))

    def run_batch(self, table: TallyTable, poll: Poll) -> Iterator[None]:
        """Runs the selected replications. It pauses whenever the table is full, to be emptied."""
        indices = self.draws.indices
        assert self._snapshot is not None or len(indices) == 1
        slots: list[tuple[Any, str, list[Any]]] = list(self.context.slots)
        is_steady_state = self.scaled.plan.horizon.stagger > 0
        if is_steady_state:
            slots.append((self.loop, "window", list(map(self._window, indices))))
        batch = BatchLoop(self.loop, self._snapshot, self.draws, indices, slots, is_steady_state)
        while batch.done < len(indices):
            with self._within_limits():
                batch.run(table, poll)
            if table.is_full:
                yield

    @contextmanager
    def _within_limits(self) -> Iterator[None]:
        try:
            yield
        except TooManyJobs:
            self.loop.check_for_deadlock()
            raise self.loop.watchdog.overflow() from None

    def start(self) -> None:
        """Begins the one replication that `step` and `run` then go on with."""
        with self._within_limits():
            self.loop.start()

    def step(self, count: int = 1) -> None:
        """Runs the next event, and at most `count` in all."""
        with self._within_limits():
            self.loop.step(count, math.inf, lambda: None)
        if self.loop.is_over():
            self.loop.check_for_deadlock()

    def run(self, pause: float) -> None:
        """Runs until it is over, or the next event is not before `pause`, which is in ticks."""
        with self._within_limits():
            self.loop.run(pause, lambda: None)
