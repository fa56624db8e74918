"""A validated model with every expression worked out: what the engine and the theory read."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from sojourn.errors import KeyPath
from sojourn.model.disciplines import Discipline
from sojourn.model.distributions.base import Continuous, Floats
from sojourn.model.distributions.composite import Clamped
from sojourn.model.distributions.user_defined import JobFunction
from sojourn.model.keys import EXIT
from sojourn.model.planning.key_reader import Chances, Input
from sojourn.model.timetable import Timetable, most

NO_CLASS = ""  # the class of jobs that were given none
NO_STEP = -1

Units = tuple[tuple[str, float], ...]  # pools, and how many units of each


def may_be_zero(time: Input | JobFunction) -> bool:
    if not isinstance(time, Input):
        return True
    parts = time.distribution.walk()
    has_atoms = any(
        isinstance(part, Clamped) or not (part.parts or isinstance(part, Continuous))
        for part in parts
    )
    return has_atoms and time.distribution.low <= 0


class Role(NamedTuple):
    """What decides how a node treats a job: its class and, on a route, the step that it is at or heading for."""

    job_class: str
    step: int = NO_STEP


@dataclass(frozen=True)
class Choice:
    """A `choose` policy."""

    rule: str = "random"
    sample: int = 0  # for shortest_queue(of=)
    function: Callable[..., Any] | None = None


@dataclass(frozen=True)
class Routing:
    path: KeyPath
    targets: tuple[str, ...] = (EXIT,)
    probabilities: tuple[float, ...] | None = (
        None  # if given, they pick the target, and `choice` picks its copy
    )
    choice: Choice = Choice()


@dataclass(frozen=True)
class VisitPlan:
    """How one node treats jobs in one role."""

    to: Routing
    becomes: Chances | None = None
    service: Input | JobFunction | None = None
    patience: Input | None = None
    balk: tuple[
        tuple[float, float], ...
    ] = ()  # thresholds and probabilities, largest threshold first
    capacity: float = math.inf
    priority: float | None = None  # None leaves it to the class
    target_wait: float | None = None
    target_response: float | None = None
    uses: Units = ()
    acquire: Units = ()
    release: Units = ()
    on_drop: Routing | None = None
    on_abandon: Routing | None = None


@dataclass(frozen=True)
class NodePlan:
    name: str
    path: KeyPath
    visits: Mapping[Role, VisitPlan]

    def visit(self, role: Role) -> VisitPlan:
        """A job that is away from its step's station is treated like any other of its class."""
        return self.visits.get(role) or self.visits[Role(role.job_class)]

    def inputs(self) -> Iterator[Input]:
        for visit in self.visits.values():
            yield from (time for time in (visit.service, visit.patience) if isinstance(time, Input))


@dataclass(frozen=True, eq=False)
class SourcePlan(NodePlan):
    classes: Chances
    gaps: Input | None  # exactly one of these three; a constant rate becomes exponential gaps
    rate: Timetable | None
    times: Floats | None
    first: float | None
    limit: float
    until: float
    batch: Input | None
    attributes: Callable[[Any], Mapping[str, Any]] | None

    @property
    def is_endless(self) -> bool:
        if self.times is not None or min(self.limit, self.until) < math.inf:
            return False
        return not any(given.distribution.is_ordered for given in self.inputs())

    def inputs(self) -> Iterator[Input]:
        yield from filter(None, (self.gaps, self.batch))


@dataclass(frozen=True)
class TeamPlan:
    """Identical servers. A station without named servers has one team, whose name is None."""

    name: str | None
    count: float | Timetable
    service: Input | JobFunction | None = None
    classes: frozenset[str] | None = None

    def can_serve(self, job_class: str) -> bool:
        return self.classes is None or job_class in self.classes


@dataclass(frozen=True)
class BreakdownPlan:
    uptime: Input
    repair: Input
    clock: str
    job: str


@dataclass(frozen=True)
class StationPlan(NodePlan):
    teams: tuple[TeamPlan, ...]
    capacity: float
    pick: str
    blocks: bool
    frees_places: bool
    unavailable: Input | None
    discipline: Discipline
    preempt: str | None
    breakdown: BreakdownPlan | None
    shift_end: str
    batch: tuple[int, int] | None
    initial: Mapping[str, int]
    copies: int | None

    @property
    def most_servers(self) -> float:
        return sum(most(team.count) for team in self.teams)

    @property
    def most_jobs(self) -> float:
        """In one copy at one time."""
        return max(visit.capacity for visit in self.visits.values()) + (
            self.most_servers if self.frees_places else 0
        )

    @property
    def copy_names(self) -> list[str]:
        return (
            [self.name]
            if self.copies is None
            else [f"{self.name}#{number + 1}" for number in range(self.copies)]
        )

    def inputs(self) -> Iterator[Input]:
        yield from super().inputs()
        failures = (self.breakdown.uptime, self.breakdown.repair) if self.breakdown else ()
        others = (self.unavailable, *failures, *(team.service for team in self.teams))
        yield from (time for time in others if isinstance(time, Input))


@dataclass(frozen=True)
class JoinPlan(NodePlan):
    needs: int | None


@dataclass(frozen=True)
class StepPlan:
    station: str
    probability: float


@dataclass(frozen=True)
class ClassPlan:
    name: str
    priority: float = 0.0
    target_response: float | None = None
    route: tuple[StepPlan, ...] = ()
    reference: str | None = None

    @cached_property
    def first_steps(self) -> dict[str, int]:
        """For each station on the route, the first step there."""
        firsts: dict[str, int] = {}
        for index, step in enumerate(self.route):
            firsts.setdefault(step.station, index)
        return firsts

    def next_steps(self, step: int) -> list[tuple[int, float]]:
        """The steps that may follow this one, with their chances. NO_STEP stands for the end of the route."""
        again = range(
            step + 1 if self.reference is not None else 0
        )  # a closed class goes round again
        chances, rest = [], 1.0
        for index in chain(range(step + 1, len(self.route)), again):
            if self.route[index].probability > 0:
                chances.append((index, rest * self.route[index].probability))
            rest *= 1 - self.route[index].probability
            if rest == 0:
                return chances
        if self.reference is not None and chances:
            return [
                (index, chance / (1 - rest)) for index, chance in chances
            ]  # a lap of skips takes no time
        return [*chances, (NO_STEP, rest)]


@dataclass(frozen=True)
class Horizon:
    """When measuring starts and ends, and what cuts the run off."""

    warmup: float = 0.0
    until: float = math.inf
    stop_time: float = math.inf
    stop_arrivals: Mapping[str, int] = field(default_factory=dict)
    stop_departures: Mapping[str, int] = field(default_factory=dict)
    every: float | None = None
    # Each replication's window is later by a random part of `stagger`, in whole `stagger_steps` if that is above 0.
    stagger: float = 0.0
    stagger_step: float = 0.0

    def staggered(self, uniform: float) -> Horizon:
        delay = uniform * self.stagger
        delay = (
            self.stagger_step * math.floor(delay / self.stagger_step)
            if self.stagger_step
            else delay
        )
        return replace(self, warmup=self.warmup + delay, until=self.until + delay)

    @property
    def end(self) -> float:
        return min(self.until, self.stop_time)

    @property
    def is_open(self) -> bool:
        """Whether nothing but running out of jobs would end the run."""
        return self.end == math.inf and not self.stop_arrivals and not self.stop_departures


@dataclass(frozen=True)
class Parts:
    """The nodes, classes and pools of a model, with one value for each `once`."""

    nodes: Mapping[str, NodePlan]
    classes: Mapping[str, ClassPlan]
    pools: Mapping[str, float | Timetable]

    @property
    def sources(self) -> list[SourcePlan]:
        return [node for node in self.nodes.values() if isinstance(node, SourcePlan)]

    @property
    def stations(self) -> list[StationPlan]:
        return [node for node in self.nodes.values() if isinstance(node, StationPlan)]

    def priority(self, node: str, role: Role) -> float:
        own = self.nodes[node].visit(role).priority
        return self.classes[role.job_class].priority if own is None else own

    def copies_of(self, name: str) -> int:
        return getattr(self.nodes.get(name), "copies", None) or 1

    def timetables(self) -> Iterator[tuple[KeyPath, Timetable]]:
        yield from (((*source.path, "rate"), source.rate) for source in self.sources if source.rate)
        for station in self.stations:
            counts = (team.count for team in station.teams)
            yield from (
                ((*station.path, "servers"), count)
                for count in counts
                if isinstance(count, Timetable)
            )
        yield from (
            (("pools", name), units)
            for name, units in self.pools.items()
            if isinstance(units, Timetable)
        )
