"""What the methods start from and find: a station's streams of jobs, and how each fares."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

from sojourn.errors import OverloadedError
from sojourn.model.declarations import declared
from sojourn.model.distributions.composite import affine
from sojourn.model.key_groups import Visit
from sojourn.model.planning.flow import State
from sojourn.model.planning.key_reader import Input
from sojourn.model.planning.plan import StationPlan, VisitPlan
from sojourn.model.timetable import most
from sojourn.model.traits import Trait
from sojourn.theory.exact.assumptions import known_moment
from sojourn.theory.exact.laws import Law
from sojourn.theory.loads.equations import ROUNDING
from sojourn.theory.loads.verdicts import overloaded
from sojourn.theory.moments import exponential_mean
from sojourn.theory.rules.speeds import fixed_speed, places_in_service

UNKNOWN = math.nan  # spreads through any sum, so that a figure built on it is left out too


@dataclass(frozen=True)
class Stream:
    """The jobs that come to a station in one state."""

    state: State
    visit: VisitPlan
    priority: float
    rate: (
        float  # offered to each copy. In a closed chain, only relative to the chain's other streams
    )
    chain: int | None = None
    speed: float = 1.0  # the station's, if it is fixed

    @cached_property
    def service(self) -> Input:
        """It is always a distribution, because anything else has been refused."""
        work = self.visit.service
        assert isinstance(work, Input)
        if self.speed == 1:
            return work
        return Input(work.path, affine(work.distribution, 1 / self.speed, 0))

    @cached_property
    def mean(self) -> float:
        """Of its service time."""
        return known_moment(self.service, 1)


@dataclass(frozen=True)
class Queue:
    """One copy of a station, with the streams that come to it."""

    station: StationPlan
    streams: list[Stream]

    @property
    def servers(self) -> float:
        """Of one copy. It may be infinite."""
        return most(self.station.teams[0].count)

    @property
    def copies(self) -> int:
        """1 for a station without `copies`."""
        return self.station.copies or 1

    @property
    def rule(self) -> str:
        """The name of its discipline."""
        return self.station.discipline.rule

    @property
    def starts_at_once(self) -> bool:
        """Whether no job that is admitted ever waits."""
        return places_in_service(self.station) == math.inf

    @property
    def has_varying_speed(self) -> bool:
        """Whether its `speed` follows its number of jobs."""
        return fixed_speed(self.station) is None

    @property
    def is_load_dependent(self) -> bool:
        """Whether more than its number of servers decides how fast it works, and on which jobs."""
        return self.has_varying_speed or self.station.discipline.limit < math.inf

    @property
    def has_setups(self) -> bool:
        """Whether any of its streams has a `setup`."""
        return any(stream.visit.setup for stream in self.streams)

    @property
    def has_priorities(self) -> bool:
        """Whether its streams differ in priority."""
        return len({stream.priority for stream in self.streams}) > 1

    @property
    def is_exponential(self) -> bool:
        """Whether all jobs have the same exponential service."""
        means = [exponential_mean(stream.service.distribution) for stream in self.streams]
        return all(mean and math.isclose(mean, means[0] or 0, rel_tol=1e-12) for mean in means)

    def keys_with(self, traits: Trait) -> list[str]:
        """The keys that give some of its streams one of these traits."""
        givens = [stream.visit.given for stream in self.streams]
        return [
            key
            for key in declared(Visit)
            if any(key in given and given[key].traits & traits for given in givens)
        ]

    def work(self, chain: int | None = None) -> float:
        """The service time offered per unit of time, by one closed chain or by the open streams."""
        return sum(stream.rate * stream.mean for stream in self.streams if stream.chain == chain)

    def require_stable(self, load: float) -> None:
        """Raises at a load of 1 or more: with Poisson arrivals even exactly 1 is too much."""
        if load > 1 - ROUNDING:
            raise OverloadedError(overloaded(load), self.station.path)


@dataclass(frozen=True)
class Stay:
    """How one stream fares at one copy. Shares are of the jobs offered, and times are means."""

    rate: float
    service: float
    wait: float
    total_wait: float
    response: float
    waited: float  # share of the jobs admitted
    seen: float  # jobs present just after an arrival
    wait_law: Law | None = None
    response_law: Law | None = None
    dropped: float = 0.0
    balked: float = 0.0
    abandoned: float = 0.0
    served: float = 1.0
    time_to_abandon: float = 0.0
    away: float = 0.0  # after each job
    setup: float = 0.0  # before each
    timed_out: float = 0.0
    cut_short: float = 0.0  # those of them that had started
    queued: float | None = (
        None  # the time waiting per job offered, where it doesn't follow from the rest
    )

    @property
    def started(self) -> float:
        """The share that a server took."""
        return self.served + self.cut_short

    @property
    def waiting(self) -> float:
        """The time in the queue per job offered."""
        return self.served * self.total_wait if self.queued is None else self.queued

    @property
    def present(self) -> float:
        """The time at the station per job offered."""
        if self.queued is None:
            return self.served * self.response
        return self.queued + self.started * self.service


Stays = dict[State, Stay]
