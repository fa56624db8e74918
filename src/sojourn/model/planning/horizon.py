"""The stretch of a run that is measured."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Horizon:
    """When measuring starts and ends, and what cuts the run off."""

    warmup: float = 0.0
    until: float = math.inf
    stop_time: float = math.inf
    stop_arrivals: Mapping[str, int] = field(default_factory=dict)
    stop_departures: Mapping[str, int] = field(default_factory=dict)
    every: float | None = None
    # Each replication's window is later by a random part of `stagger`, in whole `stagger_steps` if
    # that is above 0.
    stagger: float = 0.0
    stagger_step: float = 0.0
    # Whole periods of a calendar leave their last instant to the next, or it would count twice.
    includes_end: bool = True

    def staggered(self, uniform: float) -> Horizon:
        """One replication's own window, given a random number between 0 and 1."""
        delay = uniform * self.stagger
        if self.stagger_step:
            delay = self.stagger_step * math.floor(delay / self.stagger_step)
        return replace(self, warmup=self.warmup + delay, until=self.until + delay)

    @property
    def end(self) -> float:
        """When measuring ends at the latest. It is infinite if no time is set."""
        return min(self.until, self.stop_time)

    @property
    def is_cut(self) -> bool:
        """Whether `stop` may end the run with jobs unfinished."""
        return bool(self.stop_time < math.inf or self.stop_arrivals or self.stop_departures)

    @property
    def is_open(self) -> bool:
        """Whether nothing but running out of jobs would end the run."""
        return self.end == math.inf and not self.stop_arrivals and not self.stop_departures
