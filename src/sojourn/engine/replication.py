"""One replication, from its plan to its tallies."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from sojourn.engine.compile.assembly import Assembly
from sojourn.engine.compile.blueprint import Blueprint
from sojourn.engine.compile.supplies import Histograms, Supplies
from sojourn.engine.kernel.core.driver import Driver, Quota
from sojourn.engine.kernel.core.tallies import Account
from sojourn.engine.kernel.core.world import TooManyJobs, World
from sojourn.engine.kernel.nodes.entries import Injection
from sojourn.engine.randomness import Randomness
from sojourn.engine.watchdog import Watchdog
from sojourn.engine.window import Tallies, Window

Pulse = Callable[[], None]


class Replication:
    """With `interactive`, jobs of any class may be injected anywhere, and are labelled for viewing."""

    def __init__(
        self,
        blueprint: Blueprint,
        randomness: Randomness,
        index: int,
        histograms: Histograms,
        interactive: bool = False,
    ) -> None:
        plan, horizon = blueprint.plan, blueprint.plan.horizon
        if horizon.stagger:
            horizon = horizon.staggered(randomness.dice("stagger", index).rng.random())
        self.is_steady_state = horizon.stagger > 0
        self.scale = blueprint.scale
        self.parts, self.once_draws = plan.realize(
            partial(randomness.dice, replication=index), index
        )
        self.world = World(plan.network.run.max_jobs, interactive)
        self.supplies = supplies = Supplies(self.world, self.scale, randomness, index, histograms)
        self.assembly = Assembly(supplies, self.parts, blueprint, interactive)
        self.window = Window(horizon, self.scale, supplies.meters)
        places = [place for copies in supplies.places.values() for place in copies]
        self.watchdog = Watchdog(self.world, places, list(supplies.pools.values()), self.scale)
        quotas = [
            Quota(
                [m for m in supplies.meters if isinstance(m, Account) and m.label.name == name],
                of_departures,
                count,
            )
            for of_departures, counts in (
                (False, horizon.stop_arrivals),
                (True, horizon.stop_departures),
            )
            for name, count in counts.items()
        ]
        self.driver = Driver(self.world, self.window, quotas, self.watchdog)
        self.injections: list[Injection] = []  # the calendar only borrows its events

    @contextmanager
    def _within_limits(self) -> Iterator[None]:
        try:
            yield
        except TooManyJobs:
            self.watchdog.check_for_deadlock()
            raise self.watchdog.overflow() from None

    def start(self) -> None:
        self.driver.cross(0.0)
        with self._within_limits():
            self.assembly.start()
        self.driver.check_quotas()

    def step(self) -> None:
        with self._within_limits():
            self.driver.step(1, math.inf, lambda: None)
        if self.driver.is_over():
            self.watchdog.check_for_deadlock()

    def run(self, pulse: Pulse, pause: float = math.inf) -> None:
        """Runs until it is over, or the next event is not before `pause`."""
        with self._within_limits():
            self.driver.run(pause, pulse)
        self.watchdog.check_for_deadlock()

    def run_to_end(self, pulse: Pulse) -> Tallies:
        self.start()
        self.run(pulse)
        if self.is_steady_state:  # a job that outlasts a window of such length never finishes
            self.watchdog.check_for_restarts(arrived_by=self.window.end)
        return self.tallies()

    def tallies(self, paused_at: float = 0.0) -> Tallies:
        driver, now = self.driver, max(self.world.now, paused_at)
        self.watchdog.check_resolution(self.supplies.streams.values())
        is_complete = not driver.is_cut and driver.is_over()
        end = driver.end if is_complete and driver.end < math.inf else min(now, driver.end)
        return self.window.tallies(end, self.world.events, now, is_complete)
