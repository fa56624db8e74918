"""How a run's figures were got: the facts that the driver decides, and that results keep."""

from __future__ import annotations

from typing import NamedTuple

from sojourn.model.distributions.base import Floats
from sojourn.statistics.measuring.address import Address


class SteadyState(NamedTuple):
    """What the pilot chose."""

    warmup: float
    length: float  # measured in each replication
    period: float | None  # of the timetables
    pilot_events: int


class PilotSeries(NamedTuple):
    """The jobs at each station and in the system, averaged over the pilot's replications."""

    interval: float
    jobs: dict[str, Floats]


class Timeline(NamedTuple):
    """What the figures by interval rest on."""

    replications: int
    period: float | None  # where the intervals are those of an average period of the timetables


class Precision(NamedTuple):
    """The half-width, as a share of its value, of the watched figure furthest from its target."""

    asked: float
    attained: float
    address: Address | None
    # The rarest thing in the model, if it is not yet expected often enough to count.
    unseen: str | None = None

    @property
    def is_reached(self) -> bool:
        """Whether every watched figure is narrow enough, and nothing is too rare to count on."""
        return self.attained <= self.asked and self.unseen is None
