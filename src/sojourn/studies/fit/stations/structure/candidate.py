"""One account of how a station works, in the form in which it is replayed."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from sojourn.formats.logs.labels import Codes
from sojourn.io.tables.numbers import Floats
from sojourn.studies.fit.stations.record import OrderFit


@dataclass(frozen=True)
class Crew:
    """Servers that are alike. Without `members` they are all of the station's."""

    counts: Floats = field(default_factory=lambda: np.ones(1))  # one, or one for each interval
    members: Codes | None = None
    classes: Codes | None = None  # those that it serves, if not all
    speed: float = 1.0


@dataclass(frozen=True)
class Structure:
    """Samples stand for its random times, so that only those of the best need a distribution."""

    basis: str  # how its servers were counted
    crews: tuple[Crew, ...]
    ring: Floats | None = None
    pause: Floats | None = None
    order: OrderFit = field(default_factory=OrderFit)
    pick: str = "first"
    by_day: Floats | None = None  # each logged day's servers, as a multiple of the usual
    follows: float | None = None  # the power of a day's busyness, if that gives `by_day`

    @property
    def counts(self) -> Floats:
        """All the crews together."""
        return np.asarray(sum(crew.counts for crew in self.crews))

    def with_counts(self, counts: Floats, crew: int = 0) -> Structure:
        """The same, with another number in one crew."""
        crews = list(self.crews)
        crews[crew] = replace(crews[crew], counts=counts)
        return replace(self, crews=tuple(crews))
