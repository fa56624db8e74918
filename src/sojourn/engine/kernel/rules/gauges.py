"""What rules and the user's functions can read of a node or a pool."""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.evaluators import Operand
from sojourn.engine.kernel.core.primitives import INFINITY, cast
from sojourn.engine.kernel.core.tallies import Account
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.nodes.pools import Pool
from sojourn.engine.kernel.stations.sharing import SharedStation
from sojourn.engine.kernel.stations.stations import StationNode


class Presence:
    """The counts of one class's jobs at one place that its account doesn't keep."""

    def __init__(self, account: Account) -> None:
        self.account = account
        self.placed = 0  # jobs that were ever given a place, less those that then balked
        self.blocked = 0


class Gauge:
    """One reading of any place, for the class with this index, or with -1 for all classes."""

    def __init__(self, class_index: int, scale: float) -> None:
        self.class_index = class_index
        self.scale = scale

    def at(self, place: Place) -> float:
        """Its value now."""
        return self.of_all(place) if self.class_index < 0 else self.of_own_class(place)

    def reading(self, place: Place) -> float:
        """`at`, for code that is not compiled."""
        return self.at(place)

    def of_own_class(self, place: Place) -> float:
        """0 where the class never comes."""
        presence = place.presences[self.class_index]
        return 0.0 if presence is None else self.of_class(presence, place)

    def of_all(self, place: Place) -> float:
        """The classes add up."""
        total = 0.0
        for presence in place.presences:
            if presence is not None:
                total += self.of_class(presence, place)
        return total

    def of_class(self, presence: Presence, place: Place) -> float:
        """For one class that can come to the place."""
        raise NotImplementedError


class JobsGauge(Gauge):
    """Jobs present, with those on their way."""

    def of_all(self, place: Place) -> float:
        return float(place.occupied)

    def of_class(self, presence: Presence, place: Place) -> float:
        return presence.account.jobs.count + (presence.placed - presence.account.arrivals)


class WaitingGauge(Gauge):
    """Jobs in the queue, interrupted ones too."""

    def of_all(self, place: Place) -> float:
        return float(place.waiting - place.undecided)

    def of_class(self, presence: Presence, place: Place) -> float:
        return presence.account.queue.count


class InServiceGauge(Gauge):
    """Jobs present that are neither waiting nor blocked."""

    def of_class(self, presence: Presence, place: Place) -> float:
        return presence.account.jobs.count - presence.account.queue.count - presence.blocked


class ArrivalsGauge(Gauge):
    """Jobs that have come in since time 0."""

    def of_class(self, presence: Presence, place: Place) -> float:
        return presence.account.arrivals


class DeparturesGauge(Gauge):
    """Served jobs that have left since time 0."""

    def of_class(self, presence: Presence, place: Place) -> float:
        return presence.account.departures


class BusyTimeGauge(Gauge):
    """The servers' time spent serving since time 0."""

    def of_class(self, presence: Presence, place: Place) -> float:
        return max(presence.account.busy.area(place.system.now), 0.0) / self.scale


class OnDutyGauge(Gauge):
    """A station's servers on duty, whatever they are doing, but not those on overtime."""

    def of_all(self, place: Place) -> float:
        if isinstance(place, SharedStation):
            return cast(SharedStation, place).servers
        total = 0.0
        for team in cast(StationNode, place).teams:
            total += INFINITY if team.unlimited else team.staffing.present() - team.surplus
        return total


class FreeGauge(Gauge):
    """A station's servers that are on duty, idle and in working order."""

    def of_all(self, place: Place) -> float:
        if isinstance(place, SharedStation):
            sharers = place.census.count - place.waiting
            return max(cast(SharedStation, place).servers - sharers, 0.0)
        total = 0.0
        for team in cast(StationNode, place).teams:
            total += INFINITY if team.unlimited else team.staffing.idle.count
        return total


GAUGES = {
    "jobs": JobsGauge,
    "waiting": WaitingGauge,
    "in_service": InServiceGauge,
    "servers": OnDutyGauge,
    "free": FreeGauge,
    "arrivals": ArrivalsGauge,
    "departures": DeparturesGauge,
    "busy_time": BusyTimeGauge,
}


class HereOperand(Operand):
    """A reading of `here`."""

    def __init__(self, gauge: Gauge) -> None:
        Operand.__init__(self)
        self.gauge = gauge

    def value(self, job: Any, server: Any, here: Any, there: Any) -> float:
        return self.gauge.at(here)


class ThereOperand(HereOperand):
    """A reading of `there`, which is always a station."""

    def value(self, job: Any, server: Any, here: Any, there: Any) -> float:
        return self.gauge.at(cast(Place, there))


class NodeOperand(HereOperand):
    """A reading of a node by its name. Its copies add up."""

    def __init__(self, gauge: Gauge) -> None:
        HereOperand.__init__(self, gauge)
        self.places: list[Place] = []
        self.only: Any = None

    def link(self, places: list[Place]) -> None:
        """Gives it the node, once that has been built."""
        self.places = places
        self.only = places[0] if len(places) == 1 else None

    def value(self, job: Any, server: Any, here: Any, there: Any) -> float:
        if self.only is not None:
            return self.gauge.at(self.only)
        total = 0.0
        for index in range(len(self.places)):
            total += self.gauge.at(cast(Place, self.places[index]))
        return total


class PoolOperand(Operand):
    """A pool's units that are `free`, `in_use` or on duty, as `units`."""

    def __init__(self, field: str) -> None:
        Operand.__init__(self)
        self.pool: Pool = None  # type: ignore[assignment]
        self.with_free = field != "in_use"
        self.with_held = field != "free"

    def value(self, job: Any, server: Any, here: Any, there: Any) -> float:
        if not self.with_held:
            return max(self.pool.free, 0.0)
        return self.pool.staffing.busy.count + (self.pool.free if self.with_free else 0.0)
