"""A validated model with every expression worked out: what the engine and the theory read."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from sojourn.errors import KeyPath
from sojourn.model.disciplines import DISCIPLINES, Discipline
from sojourn.model.distributions.base import Floats
from sojourn.model.expressions.live.readings import Scheduled
from sojourn.model.expressions.values import Value
from sojourn.model.keys import LOST
from sojourn.model.planning.given import GivenKey, Resolved
from sojourn.model.planning.key_reader import Chances, Input
from sojourn.model.planning.routing import Routing
from sojourn.model.planning.rule_plans import ControlPlan, MeasurePlan
from sojourn.model.planning.rules import Assignment, LevelRule, Rule, rules_in
from sojourn.model.planning.station_parts import (
    BatchPlan,
    BreakdownPlan,
    Service,
    SlotsPlan,
    Supply,
    TeamPlan,
    Units,
)
from sojourn.model.timetable import Timetable, most
from sojourn.model.traits import Trait

NO_CLASS = ""  # the class of jobs that were given none
NO_STEP = -1


class Role(NamedTuple):
    """What decides how a node treats a job.

    That is its class and, on a route, the step that it is at or heading for.
    """

    job_class: str
    step: int = NO_STEP


@dataclass(frozen=True, kw_only=True)
class VisitPlan(Resolved):
    """How one node treats jobs in one role. Its traits include those of the node's own keys."""

    to: Routing
    becomes: Chances | None = None
    split: float | Rule | None = None
    assign: tuple[Assignment, ...] = ()
    service: Service | None = None
    setup: Input | Rule | None = None
    start_if: Rule | None = None
    patience: Input | Rule | None = None
    timeout: Input | Rule | None = None
    timeout_work: str = "stop"
    balk: tuple[tuple[float, float], ...] = ()  # thresholds and chances, the largest first
    capacity: float = math.inf
    priority: float | Rule | None = None  # None leaves it to the class, whose rule is copied here
    target_wait: float | Rule | None = None
    target_response: float | None = None
    uses: Units = ()
    acquire: Units = ()
    release: Units = ()
    # Besides those, one unit of the first of these pools that has one.
    uses_one_of: tuple[str, ...] = ()
    acquire_one_of: tuple[str, ...] = ()
    release_one_of: tuple[str, ...] = ()  # or of which the job holds one
    on_drop: Routing | None = None
    on_abandon: Routing | None = None
    on_timeout: Routing | None = None
    on_interrupt: Routing | None = None

    @property
    def needs(self) -> Units:
        """The pool units without which its service can't start."""
        return self.uses + self.acquire

    @property
    def pools(self) -> tuple[str, ...]:
        """Every pool that its service may take units of, alternatives included."""
        return tuple(dict.fromkeys([*dict(self.needs), *self.uses_one_of, *self.acquire_one_of]))

    @property
    def makes_parts(self) -> bool:
        """Whether a served job may go on as parts, by a fork or a split."""
        return self.split is not None or self.to.may_fork

    @property
    def routings(self) -> dict[str, Routing]:
        """`to`, and every other key that sends jobs somewhere."""
        values = {key: given.value for key, given in self.given.items()}
        return {key: value for key, value in values.items() if isinstance(value, Routing)}

    @property
    def new_classes(self) -> list[Chances]:
        """Its `becomes`, and those of the items in its lists of conditions."""
        branches = (branch for routing in self.routings.values() for branch in routing.branches)
        return [own for own in (self.becomes, *(each.becomes for each in branches)) if own]

    @cached_property
    def diversions(self) -> dict[str, Routing]:
        """Where unserved jobs are sent, by key. Those that no job can take are left out."""
        ways = [(key, own) for key, own in self.routings.items() if self.may(own.takes)]
        return dict(sorted(ways, key=lambda way: way[1].takes.value))

    @cached_property
    def lost_by(self) -> Trait:
        """The causes for which a job may leave unserved, with nowhere to be sent."""
        causes = self.traits & Trait.LOSES
        for routing in self.diversions.values():
            causes &= ~routing.takes
        return causes

    @property
    def most_refusing(self) -> float:
        """The largest share of arrivals that the length of the queue can put off."""
        return max((chance for _, chance in self.balk), default=0.0)

    @property
    def shuts_long_queue(self) -> bool:
        """Whether no arrival joins once the queue is long enough."""
        return bool(self.balk) and self.balk[0][1] == 1

    @property
    def most_room(self) -> float:
        """The number of jobs that its capacity, or everyone's refusing to join, stops growth at."""
        return min([self.capacity, *(jobs for jobs, chance in self.balk if chance == 1)])

    @property
    def longest_watched_queue(self) -> float:
        """Past this many waiting, a longer queue puts no more arrivals off."""
        return max((jobs for jobs, _ in self.balk), default=0.0)


@dataclass(frozen=True, kw_only=True)
class NodePlan(Resolved):
    """A source, a station or a join. Its traits include those of all its visits."""

    name: str
    path: KeyPath
    visits: Mapping[Role, VisitPlan]

    def visit(self, role: Role) -> VisitPlan:
        """A job that is away from its step's station is treated like any other of its class."""
        return self.visits.get(role) or self.visits[Role(role.job_class)]

    def every_key(self) -> Iterator[GivenKey]:
        """Its visits' keys and then its own, each once."""
        visits = {id(visit): visit for visit in self.visits.values()}.values()
        yield from {each.path: each for visit in visits for each in visit.every_key()}.values()
        yield from super().every_key()

    def inputs(self) -> Iterator[Input]:
        """Whatever it draws from a distribution, constants too."""
        return (given.value for given in self.every_key() if isinstance(given.value, Input))


@dataclass(frozen=True, eq=False, kw_only=True)
class SourcePlan(NodePlan):
    """It has exactly one of `gaps`, `rate` and `times`. A constant rate is exponential gaps."""

    classes: Chances
    gaps: Input | None
    rate: Timetable | LevelRule | None
    times: Floats | None = None
    first: float | None = None
    limit: float = math.inf
    until: float = math.inf
    batch: Input | None = None
    attributes: Callable[[Any], Mapping[str, Any]] | None = None  # if it is a function f(rng)
    attribute_rules: tuple[Assignment, ...] = ()  # if it is a mapping

    @property
    def is_endless(self) -> bool:
        """Whether it never runs out of jobs, of time or of a sequence."""
        if self.times is not None or min(self.limit, self.until) < math.inf:
            return False
        return not any(each and each.distribution.is_ordered for each in (self.gaps, self.batch))


@dataclass(frozen=True, kw_only=True)
class StationPlan(NodePlan):
    """What holds for all of a station's jobs. With `copies`, it describes each copy."""

    teams: tuple[TeamPlan, ...]
    capacity: float  # for a class that doesn't override it
    pick: str
    pick_by: Rule | None = None  # if `pick` is "least": what it ranks the idle servers by
    speed: Rule | None = None
    when_full: str
    when_blocked: str
    shift_end: str
    stay_until_empty: bool = False
    unavailable: Input | Rule | None = None
    discipline: Discipline = DISCIPLINES["fifo"]
    preempt: str | None = None
    breakdowns: tuple[BreakdownPlan, ...] = ()
    batch: BatchPlan | None = None
    slots: SlotsPlan | None = None
    initial: Mapping[str, int] = field(default_factory=dict)
    initial_wait: Mapping[str, Input] = field(default_factory=dict)  # by class
    copies: int | None = None
    jockey: int | None = None

    @property
    def blocks(self) -> bool:
        """Whether a job that finds it full waits at the node before, and is not dropped."""
        return self.when_full == "block"

    @property
    def frees_places(self) -> bool:
        """Whether a job that is blocked here stops counting towards its capacity."""
        return self.when_blocked == "free_place"

    @property
    def most_servers(self) -> float:
        """In one copy, with every team at the peak of its timetable, or the limit of its rule."""
        return sum(most(team.count) for team in self.teams)

    @property
    def most_jobs(self) -> float:
        """In one copy at one time."""
        room = max(visit.capacity for visit in self.visits.values())
        return room + self.most_servers if self.frees_places else room

    @property
    def copy_names(self) -> list[str]:
        """Desk#1, Desk#2 and so on, or its own name if it has no copies."""
        if self.copies is None:
            return [self.name]
        return [f"{self.name}#{number + 1}" for number in range(self.copies)]

    def turns_away(self, visit: VisitPlan) -> bool:
        """Whether it is sure to drop a job that comes the usual way while it is full."""
        return visit.capacity < math.inf and not self.blocks

    def may_queue(self, visits: Collection[VisitPlan]) -> bool:
        """Whether a job on one of these visits may ever have to wait here."""
        if any(visit.may(Trait.HOLDS | Trait.STALLS) for visit in visits):
            return True
        if self.unmodelled & (Trait.SETS_PACE | Trait.INTERRUPTS | Trait.TAKES_SERVERS):
            return True
        counts = [team.count for team in self.teams]
        timetables = [count for count in counts if isinstance(count, Timetable)]
        if self.initial_wait:
            return True
        if self.discipline.shares_among_all and all(0 not in each.values for each in timetables):
            return False
        # With a place for each server and no more, a job either starts or is turned away.
        has_no_room = (
            self.capacity == self.most_servers
            and all(visit.capacity <= self.capacity for visit in visits)
            and not (self.frees_places or counts[1:] or timetables)
            and not self.may(Trait.TAKES_SERVERS)
        )
        return bool(visits) and self.most_servers < math.inf and not has_no_room


@dataclass(frozen=True, kw_only=True)
class JoinPlan(NodePlan):
    """Where a job's parts meet, or with `takes`, where unrelated jobs are assembled."""

    needs: int | None = None  # None waits for all the parts
    takes: Mapping[str, int] = field(default_factory=dict)
    when_full: str = "drop"

    @property
    def blocks(self) -> bool:
        """Whether a job that finds no room for its class waits at the node before."""
        return self.when_full == "block"


@dataclass(frozen=True)
class StepPlan:
    """One step of a route, which a job skips unless `probability` says that it takes it."""

    station: str
    probability: float = 1.0


@dataclass(frozen=True, kw_only=True)
class ClassPlan(Resolved):
    """A kind of job. Jobs that were given no class have one too, called NO_CLASS."""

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
        """The steps that may follow this one, with their chances.

        NO_STEP stands for the end of the route.
        """
        again = range(step + 1 if self.reference is not None else 0)  # closed ones go round
        chances, rest = [], 1.0
        for index in chain(range(step + 1, len(self.route)), again):
            if self.route[index].probability > 0:
                chances.append((index, rest * self.route[index].probability))
            rest *= 1 - self.route[index].probability
            if rest == 0:
                return chances
        if self.reference is not None and chances:
            # A lap of skips takes no time.
            return [(index, chance / (1 - rest)) for index, chance in chances]
        return [*chances, (NO_STEP, rest)]


@dataclass(frozen=True)
class Parts:
    """What a model is made of, with one value for each `once`."""

    nodes: Mapping[str, NodePlan]
    classes: Mapping[str, ClassPlan]
    pools: Mapping[str, Supply]
    variables: Mapping[str, float] = field(default_factory=dict)  # their values at time 0
    controls: Mapping[int, ControlPlan] = field(default_factory=dict)  # by place in the list
    measures: Mapping[str, MeasurePlan] = field(default_factory=dict)
    # Only in a model with Python functions, which may read them.
    parameters: Mapping[str, Value] = field(default_factory=dict)
    no_overtaking: frozenset[str] = frozenset()  # the pools that keep units for the job ahead

    @property
    def sources(self) -> list[SourcePlan]:
        """In the file's order."""
        return [node for node in self.nodes.values() if isinstance(node, SourcePlan)]

    @property
    def stations(self) -> list[StationPlan]:
        """In the file's order."""
        return [node for node in self.nodes.values() if isinstance(node, StationPlan)]

    def priority(self, node: str, role: Role) -> float:
        """A job's priority at a node: the visit's own, or else its class's.

        It is 0 where the visit has a rule, and each job then has a priority of its own.
        """
        own = self.nodes[node].visit(role).priority
        if isinstance(own, Rule):
            return 0.0
        return self.classes[role.job_class].priority if own is None else own

    def is_lost(self, target: str) -> bool:
        """Whether this target of a routing is the destination `lost`, and no node of that name."""
        return target == LOST and target not in self.nodes

    def copies_of(self, name: str) -> int:
        """1 for anything but a station with `copies`, even for exit or a pool."""
        return getattr(self.nodes.get(name), "copies", None) or 1

    def every_key(self) -> Iterator[GivenKey]:
        """The keys of its nodes, classes, controls and measures."""
        for section in (self.nodes, self.classes, self.controls, self.measures):
            for part in section.values():
                yield from part.every_key()

    @cached_property
    def rules(self) -> list[Rule]:
        """Every rule in the model, each once."""
        values = [*(given.value for given in self.every_key()), *self.pools.values()]
        return list({rule.path: rule for value in values for rule in rules_in(value)}.values())

    @cached_property
    def assignments(self) -> list[Assignment]:
        """Every entry of an `assign`, and of a source's `attributes`."""
        values = (given.value for given in self.every_key() if isinstance(given.value, tuple))
        return [own for value in values for own in value if isinstance(own, Assignment)]

    @cached_property
    def acting_rules(self) -> list[Rule]:
        """Those that bear on jobs directly: neither a measure's, nor one that only sets a value."""
        values = (given.value for given in self.every_key() if isinstance(given.value, tuple))
        setting = {rule.path for value in values for rule in rules_in(value)}
        acting = (rule for rule in self.rules if rule.path not in setting)
        return [rule for rule in acting if rule.path[0] not in ("controls", "measures")]

    def timetables(self) -> list[tuple[KeyPath, Timetable]]:
        """Each with the path of its key: the sources' first, and those inside rules last."""
        return self._timetables

    @cached_property
    def _timetables(self) -> list[tuple[KeyPath, Timetable]]:
        values = [(given.path, given.value) for given in self.every_key()]
        values += [(("pools", name), units) for name, units in self.pools.items()]
        for rule in self.rules:
            values += [(rule.path, each.timetable) for each in rule.leaves(Scheduled)]
        return [(path, value) for path, value in values if isinstance(value, Timetable)]
