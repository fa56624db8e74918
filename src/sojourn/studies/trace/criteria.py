"""Reasons for a `Simulation` to stop. Each can be asked directly: `MaxTime(5)(simulation)`."""

from __future__ import annotations

import datetime
import math
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, ClassVar, Protocol

from sojourn import limits
from sojourn.errors import InputError, shorten
from sojourn.model.distributions.user_defined import finite_number
from sojourn.model.expressions.dimensions import Measure
from sojourn.model.expressions.scope import Scope
from sojourn.model.network import Network
from sojourn.model.planning.horizon import Horizon
from sojourn.model.planning.key_reader import Reader
from sojourn.model.planning.validation import Plan

Moment = float | str | datetime.time | datetime.timedelta


class RunningSimulation(Protocol):
    """What a criterion reads of a `Simulation`."""

    @property
    def clock(self) -> float:
        """The time now, in the model's unit."""

    @property
    def plan(self) -> Plan:
        """The model that it runs."""

    def count(self, which: Any, what: str) -> int:
        """A node's arrivals or departures since the warm-up."""


def checked_time(time: object, what: str) -> float:
    """The time as a float. `what` names it in the message that refuses anything else."""
    if (number := finite_number(time)) is None or not 0 <= number <= limits.LARGEST_NUMBER:
        raise InputError(
            f"{what} is {shorten(repr(time))}, but it must be a finite number that is not negative."
        )
    return number


def moment_in(
    network: Network, time: object, what: str, measure: Measure = Measure.MOMENT
) -> float:
    """A number, or a moment as a model would have it: "09:45", or "2 h"."""
    if isinstance(time, str | datetime.time | datetime.timedelta):
        return Reader(Scope(network.context()), (what,), measure).fixed(time)
    return checked_time(time, what)


class BuiltIn:
    """A criterion that the engine checks itself, with no call to Python."""

    def limit(self, horizon: Horizon, network: Network) -> Horizon:
        """The horizon, cut short by this criterion."""
        raise NotImplementedError


@dataclass(frozen=True)
class MaxTime(BuiltIn):
    """Stops once the events at this time have run.

    Asked directly, it says whether the clock has reached the time.
    """

    time: Moment

    def __post_init__(self) -> None:
        if not isinstance(self.time, str | datetime.time | datetime.timedelta):
            checked_time(self.time, "MaxTime's time")

    def __call__(self, simulation: RunningSimulation) -> bool:
        return simulation.clock >= moment_in(
            simulation.plan.network, self.time, "MaxTime", Measure.END
        )

    def limit(self, horizon: Horizon, network: Network) -> Horizon:
        if (time := moment_in(network, self.time, "MaxTime", Measure.END)) < horizon.warmup:
            raise InputError(
                "MaxTime is before the end of the warm-up, so nothing would be measured.", ("stop",)
            )
        return replace(horizon, stop_time=min(horizon.stop_time, time))


@dataclass(frozen=True)
class MaxCount(BuiltIn):
    """Stops when a count at a node is reached."""

    node: Any
    count: int
    what: ClassVar[str]

    def __post_init__(self) -> None:
        is_whole = isinstance(self.count, Integral) and not isinstance(self.count, bool)
        if not is_whole or not 1 <= self.count <= 2**53:
            given = shorten(repr(self.count))
            raise InputError(f"the count of {self.what} is {given}. Give a whole number from 1.")

    def __call__(self, simulation: RunningSimulation) -> bool:
        return simulation.count(self.node, self.what) >= self.count

    def limit(self, horizon: Horizon, network: Network) -> Horizon:
        name, counts = network[self.node].name, getattr(horizon, f"stop_{self.what}")
        limited: dict[str, Any] = {
            f"stop_{self.what}": {**counts, name: min(counts.get(name, math.inf), self.count)}
        }
        return replace(horizon, **limited)


class MaxArrivals(MaxCount):
    """Stops straight after the node's nth arrival."""

    what = "arrivals"


class MaxDepartures(MaxCount):
    """Stops straight after the node's nth departure."""

    what = "departures"
