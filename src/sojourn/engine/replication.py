"""One replication, from its plan to its tallies."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from sojourn.engine.compile.context import BuildContext, Histograms
from sojourn.engine.compile.scaled_plan import ScaledPlan
from sojourn.engine.compile.system import SystemBuilder
from sojourn.engine.kernel.core.loop import EventLoop, Quota
from sojourn.engine.kernel.core.system import SystemState, TooManyJobs
from sojourn.engine.kernel.core.tallies import Account
from sojourn.engine.kernel.nodes.entries import Injection
from sojourn.engine.randomness import Randomness
from sojourn.engine.watchdog import Watchdog
from sojourn.engine.window import Tallies, Window

Pulse = Callable[[], None]


class Replication:
    """With `interactive`, jobs of any class may be injected anywhere, and are labelled for viewing."""

    def __init__(
        self,
        scaled: ScaledPlan,
        randomness: Randomness,
        index: int,
        histograms: Histograms,
        interactive: bool = False,
    ) -> None:
        plan, horizon = scaled.plan, scaled.plan.horizon
        if horizon.stagger:
            horizon = horizon.staggered(randomness.dice("stagger", index).rng.random())
        self.is_steady_state = horizon.stagger > 0
        self.scale = scaled.scale
        self.parts, self.once_draws = plan.realize(
            partial(randomness.dice, replication=index), index
        )
        self.system = SystemState(plan.network.run.max_jobs, interactive)
        self.context = context = BuildContext(
            self.system, self.scale, randomness, index, histograms
        )
        self.builder = SystemBuilder(context, self.parts, scaled, interactive)
        self.window = Window(horizon, self.scale, context.meters)
        places = [place for copies in context.places.values() for place in copies]
        self.watchdog = Watchdog(self.system, places, list(context.pools.values()), self.scale)
        quotas = [
            Quota(
                [m for m in context.meters if isinstance(m, Account) and m.label.name == name],
                of_departures,
                count,
            )
            for of_departures, counts in (
                (False, horizon.stop_arrivals),
                (True, horizon.stop_departures),
            )
            for name, count in counts.items()
        ]
        self.loop = EventLoop(self.system, self.window, quotas, self.watchdog)
        self.world, self.driver = self.system, self.loop  # until their users have moved
        self.supplies, self.assembly = self.context, self.builder
        self.injections: list[Injection] = []  # the calendar only borrows its events

    @contextmanager
    def _within_limits(self) -> Iterator[None]:
        try:
            yield
        except TooManyJobs:
            self.watchdog.check_for_deadlock()
            raise self.watchdog.overflow() from None

    def start(self) -> None:
        self.loop.cross(0.0)
        with self._within_limits():
            self.builder.start()
        self.loop.check_quotas()

    def step(self, count: int = 1) -> None:
        with self._within_limits():
            self.loop.step(count, math.inf, lambda: None)
        if self.loop.is_over():
            self.watchdog.check_for_deadlock()

    def run(self, pulse: Pulse, pause: float = math.inf) -> None:
        """Runs until it is over, or the next event is not before `pause`."""
        with self._within_limits():
            self.loop.run(pause, pulse)
        self.watchdog.check_for_deadlock()

    def run_to_end(self, pulse: Pulse) -> Tallies:
        self.start()
        self.run(pulse)
        if self.is_steady_state:  # a job that outlasts a window of such length never finishes
            self.watchdog.check_for_restarts(arrived_by=self.window.end)
        return self.tallies()

    def tallies(self, paused_at: float = 0.0) -> Tallies:
        loop, now = self.loop, max(self.system.now, paused_at)
        self.watchdog.check_resolution(self.context.streams.values())
        is_complete = not loop.is_cut and loop.is_over()
        end = loop.end if is_complete and loop.end < math.inf else min(now, loop.end)
        return self.window.tallies(end, self.system.events, now, is_complete)
