"""Sources and stations, and what every node has. Each key is declared once, in a field."""

from __future__ import annotations

from collections.abc import Callable
from itertools import chain
from typing import Annotated, Any, Literal, NamedTuple, overload

import numpy as np
from pydantic import BeforeValidator, Field, PrivateAttr
from pydantic.json_schema import SkipJsonSchema

from sojourn.errors import InputError, SojournError, suggest
from sojourn.model.declarations import ValueKind, key
from sojourn.model.disciplines import DISCIPLINES
from sojourn.model.distributions.base import DrawState, Floats
from sojourn.model.distributions.inversion import as_generator
from sojourn.model.expressions.scope import Context, Scope
from sojourn.model.key_groups import (
    Branch,
    Onward,
    Resumption,
    Visit,
    empty_as_no_keys,
)
from sojourn.model.keys import (
    Amount,
    AmountByClass,
    Amounts,
    Name,
    Policy,
    Share,
    Word,
    shown_as,
)
from sojourn.model.keys import WeightedNames as Weighted
from sojourn.model.kinds import node_values, rule_kinds, value_kinds
from sojourn.model.planning.key_reader import Reader
from sojourn.model.station_groups import Batch, Breakdown, Breakdowns, Server, Slots
from sojourn.model.traits import Theory, Trait

RUNS_OUT = "a source that runs out, which has no steady state"
FORKS = "forks and joins"


class Connection(NamedTuple):
    """One way out of a node, with its probability as written."""

    target: str
    weight: Any


class Node(Onward):
    """What sources, stations and joins share: a name, a position and a way onward."""

    name: SkipJsonSchema[Name] = Field(exclude=True, frozen=True)
    position: node_values.Position | None = key(
        "[x, y]: where the node is drawn, across and down. It has no effect on results.",
        does=Trait.NOTHING,
        with_ps=True,
    )

    _context: Callable[[], Context] = PrivateAttr(default_factory=lambda: Context)

    def __init__(self, /, name: str, **keys: Any) -> None:
        try:
            super().__init__(**{"name": name} | keys)
        except SojournError as error:
            error.path = (*self._path_of(name), *error.path)
            raise

    @classmethod
    def section(cls) -> str:
        """The part of the file that holds nodes of this kind."""
        raise NotImplementedError

    @classmethod
    def _path_of(cls, name: object) -> tuple[str, str]:
        return cls.section(), str(name)

    @property
    def path(self) -> tuple[str, str]:
        """Where it stands in the file: its section, then its name."""
        return self._path_of(self.name)

    @property
    def connections(self) -> list[Connection]:
        """Where jobs go next, in the order given. Under conditions, the weights are None."""
        if isinstance(self.to, list) and isinstance(self.to[0], Branch):
            ways = ([each.to] if isinstance(each.to, str) else each.to for each in self.to)
            return [Connection(name, None) for name in dict.fromkeys(chain(*ways))]
        if isinstance(self.to, dict):
            return [Connection(target, weight) for target, weight in self.to.items()]
        targets = self.to if isinstance(self.to, list) else [self.to] if self.to else []
        return [
            Connection(target, 1 if self.choose == "all" else 1 / len(targets))
            for target in targets
        ]

    def _service_key(
        self, server: str | None, job_class: str | None
    ) -> tuple[Any, tuple[str, ...]]:
        return 0, ()

    @overload
    def sample_service(
        self, *, rng: Any = None, server: str | None = None, job_class: str | None = None
    ) -> float: ...
    @overload
    def sample_service(
        self, size: int, *, rng: Any = None, server: str | None = None, job_class: str | None = None
    ) -> Floats: ...
    def sample_service(
        self,
        size: int | None = None,
        *,
        rng: Any = None,
        server: str | None = None,
        job_class: str | None = None,
    ) -> float | Floats:
        """One service time, or `size` of them.

        `rng` is a seed or a generator. A source's service time is its gap.
        """
        if size is not None and (not isinstance(size, int | np.integer) or size < 0):
            raise InputError(f"size is {size!r}, but it must be a whole number from 0.")
        dice = DrawState(as_generator(rng))
        written, place = self._service_key(server, job_class)
        reader = Reader(Scope(self._context(), lambda _: DrawState(dice.rng)), self.path)
        values = reader.time(written, *place).sample(dice, 1 if size is None else size)
        return float(values[0]) if size is None else values


class Source(Node):
    """Where jobs come from: a one-server node that keeps itself supplied."""

    interarrival: Amount | None = key(
        "The time between arrivals.",
        value_kinds.RANDOM_TIME,
        does=Trait.MOVES_JOBS,
        theory=Theory.EXACT,
        label="Time between arrivals",
        form_help="The gap from one job to the next.",
    )
    rate: Amount | None = key(
        "Poisson arrivals per unit of time: a number, 12/h, a timetable or a variable.",
        value_kinds.RATE,
        does=node_values.arriving,
        theory=Theory.EXACT,
        label="Arrival rate",
        form_help="Jobs come at random, this many on average.",
        example="12",
    )
    times: Amounts | None = key(
        "The arrival times: a list, or a sequence from a file.",
        value_kinds.MOMENTS,
        does=Trait.MOVES_JOBS,
        theory=Theory.LOADS,
        called=RUNS_OUT,
        label="Arrival times",
        form_help="When each job comes, in order, with commas between.",
        example="0, 2.5, 7",
    )
    first: Amount | None = key(
        "When the first job comes. Default: after the first gap.",
        value_kinds.MOMENT,
        does=Trait.MOVES_JOBS,
        theory=Theory.EXACT,
        label="First arrival",
    )
    limit: Amount | None = key(
        "Send at most this many jobs.",
        value_kinds.count(),
        does=Trait.MOVES_JOBS,
        theory=Theory.LOADS,
        called=RUNS_OUT,
        label="Most jobs to send",
    )
    until: Amount | None = key(
        "Send no job after this time: 8 h or, with run.clock, 17:00.",
        value_kinds.END,
        does=Trait.MOVES_JOBS,
        theory=Theory.LOADS,
        called=RUNS_OUT,
        label="Closes at",
        form_help="No job comes after this time.",
        example="17:00, or 8 h",
    )
    batch: Amount | None = key(
        "Jobs per arrival: a whole number or a distribution.",
        value_kinds.BATCH_SIZES,
        does=Trait.MOVES_JOBS,
        theory=Theory.LOADS,
        called="batches",
        label="Group size",
        form_help="How many jobs come together. Default: 1.",
    )
    job_class: Weighted | None = key(
        "The jobs' class, or {class: probability}.",
        value_kinds.CLASS_CHANCES,
        does=Trait.MOVES_JOBS,
        theory=Theory.EXACT,
        alias="class",
        form_help="What kind of job it sends.",
    )
    attributes: node_values.Attributes | None = key(
        "{name: value}: set in order as each job is sent, for rules to read as job.NAME.",
        rule_kinds.JOB_ATTRIBUTES,
        does=lambda value: Trait.VARIES if callable(value) else Trait.NOTHING,
        theory=Theory.LOADS,
        form_help="Numbers that each job carries, such as a size, for rules to read.",
    )

    @classmethod
    def section(cls) -> str:
        return "sources"

    @property
    def servers(self) -> int:
        """Always 1, so that code can treat every node alike."""
        return 1

    def _service_key(
        self, server: str | None, job_class: str | None
    ) -> tuple[Any, tuple[str, ...]]:
        if self.interarrival is not None:
            return self.interarrival, ("interarrival",)
        if self.rate is not None:
            return f"exponential(rate={self.rate})", ("rate",)
        raise InputError(
            "only a source with interarrival or a constant rate has gaps to sample.", self.path
        )


class Station(Visit, Node):
    """Servers, and the queue in front of them."""

    servers: node_values.Servers = key(
        "How many servers: a number, inf, a timetable, a variable, or {name: keys}. "
        "Default: 1, or inf with uses, acquire or slots.",
        value_kinds.level_or_teams(Server),
        does=Trait.SETS_PACE,
        theory=Theory.EXACT,
        default=1,
        with_ps=lambda servers: not isinstance(servers, dict),
        form_help="How many jobs can be served at once. For no limit, type inf.",
        example="3",
    )
    server_word: Word | None = key(
        "What pages call a server here, such as nurse. Default: the model's word.",
        does=Trait.NOTHING,
        label="A server is called",
        example="nurse",
        with_ps=True,
    )
    target_service_level: Share | None = key(
        "The share that should start within target_wait. A run names the hours that miss it.",
        does=Trait.NOTHING,
        form_help="The share that should start within the target wait.",
        example="80%",
        with_ps=True,
    )
    pick: node_values.Pick = key(
        "Which idle server takes a job: first, random, longest_idle or least(...).",
        rule_kinds.PICK,
        does=lambda rule: Trait.REORDERS | Trait.VARIES if rule == "random" else Trait.REORDERS,
        theory=Theory.EXACT,
        label="Which server",
        default="first",
        with_ps=lambda rule: isinstance(rule, str),
        form_help="Which idle server takes a job.",
    )
    speed: Amount | None = key(
        "How fast work is done, which may change at any event. 0 pauses it. Default: 1.",
        rule_kinds.SPEED,
        does=Trait.SETS_PACE | Trait.STALLS,
        with_ps=True,
        example="1.2",
    )
    when_full: Literal["drop", "block"] = key(
        "Whether a job that finds no room is dropped or held upstream.",
        does=Trait.BLOCKS,
        theory=Theory.LOADS,
        called="blocking",
        default="drop",
        with_ps=True,
        form_help="What becomes of a job that finds no room.",
    )
    when_blocked: Literal["keep_place", "free_place"] = key(
        "Whether a job that is blocked here still counts towards capacity.",
        does=Trait.MOVES_JOBS,
        theory=Theory.LOADS,
        default="keep_place",
        with_ps=True,
        label="When held up here",
        form_help="Whether a job that can't move on still counts towards the capacity.",
    )
    unavailable: Amount | None = key(
        "How long a server is away after each job.",
        rule_kinds.TIME_AWAY,
        does=Trait.TAKES_SERVERS,
        theory=Theory.EXACT,
        label="Time away after a job",
        form_help="How long a server is away after each job: wrap-up, or cleaning.",
    )
    min_wait: Amount | None = key(
        "No job starts before it has waited this long, as while a phone rings.",
        rule_kinds.WAIT,
        does=Trait.HOLDS | Trait.REORDERS,
        theory=Theory.LOADS,
        called="a least wait",
        label="Least wait",
    )
    discipline: Policy | None = key(
        f"The order of service: {', '.join(each.usage for each in DISCIPLINES.values())}, "
        "least(...).",
        value_kinds.DISCIPLINE,
        does=lambda discipline: discipline.traits,
        theory=Theory.EXACT,
        label="Queue order",
        with_ps=True,
        form_help="The order of service, among jobs of the same priority.",
    )
    preempt: Resumption | None = key(
        "Lets a better priority interrupt, and says what becomes of the work done.",
        does=node_values.preempting,
        theory=Theory.EXACT,
        label="Interruptions",
        with_ps=True,
        form_help="Whether a more urgent job interrupts, and what becomes of the work done.",
    )
    breakdown: Breakdowns | None = key(
        "Failures or planned stops of each server, and their repairs. It may be a list.",
        ValueKind(group=Breakdown, may_be_list=True),
        does=Trait.TAKES_SERVERS | Trait.INTERRUPTS | Trait.STALLS,
        theory=Theory.LOADS,
        called="breakdowns",
        label="Breakdowns and stops",
        form_help="Failures or planned stops of each server.",
    )
    shift_end: Literal["finish", "resume", "restart"] = key(
        "What a server does with its job at shift end.",
        does=Trait.INTERRUPTS,
        theory=Theory.EXACT,
        default="finish",
        with_ps=True,
        label="At the end of a shift",
        form_help="What a server that goes off duty does with its job.",
    )
    stay_until_empty: bool = key(
        "Whether those on duty when the timetable falls to 0 stay until nobody is waiting.",
        does=Trait.SETS_PACE,
        theory=Theory.LOADS,
        called="staying after closing",
        default=False,
        with_ps=True,
        label="Stay until nobody is waiting",
        form_help="When the timetable falls to 0, each server goes home once the queue is empty.",
    )
    batch: Annotated[Batch, shown_as("{min: 2, max: 6}")] | None = key(
        "Serves several jobs at once.",
        ValueKind(group=Batch),
        does=Trait.HOLDS | Trait.SETS_PACE,
        theory=Theory.LOADS,
        called="batches",
        label="Batches",
    )
    slots: Annotated[Slots, shown_as("{count: 10, every: 1 day}")] | None = key(
        "Lets only so many services start in each period.",
        ValueKind(group=Slots),
        does=Trait.HOLDS,
        theory=Theory.LOADS,
        label="Appointment slots",
    )
    initial: AmountByClass | None = key(
        "Jobs that arrive here at time 0: a number, or {class: number}.",
        value_kinds.COUNTS_BY_CLASS,
        does=Trait.MOVES_JOBS,
        theory=Theory.EXACT,
        label="Jobs at the start",
        with_ps=True,
        form_help="Jobs that are already here when the run starts.",
    )
    initial_wait: AmountByClass | None = key(
        "How long each initial job has already waited: a time, or {class: time}.",
        value_kinds.TIMES_BY_CLASS,
        does=Trait.REORDERS,
        theory=Theory.EXACT,
        label="Already waited",
        with_ps=True,
        form_help="How long each of the jobs at the start has already waited.",
    )
    copies: Amount | None = key(
        "Makes this many identical stations with separate queues.",
        value_kinds.FIXED_COUNT,
        does=Trait.SETS_PACE,
        theory=Theory.EXACT,
        with_ps=True,
    )
    jockey: Amount | None = key(
        "The last job of the longest line moves to a copy that has at least this many fewer jobs.",
        value_kinds.GAP_IN_JOBS,
        does=Trait.MOVES_JOBS | Trait.REORDERS,
        theory=Theory.LOADS,
        called="jockeying",
        label="Change lines at a gap of",
        with_ps=True,
    )
    per_class: Annotated[dict[Name, Visit], BeforeValidator(empty_as_no_keys)] | None = key(
        "Overrides for a class.",
        ValueKind(None, names="class", is_mapping=True, group=Visit, has_many=True),
        does=Trait.NOTHING,
        label="Differences by class",
        form_help="Where one class is treated differently here.",
    )

    @classmethod
    def section(cls) -> str:
        return "stations"

    def _is_kept(self, attribute: str) -> bool:
        # With a pool or slots the default is no longer 1, so a 1 that was written must be kept.
        return attribute == "servers" and attribute in self.model_fields_set

    @property
    def limit(self) -> None:
        """A station sends on whatever it is given, so unlike a source it has no limit."""
        return None

    def _service_key(
        self, server: str | None, job_class: str | None
    ) -> tuple[Any, tuple[str, ...]]:
        teams = self.servers if isinstance(self.servers, dict) else {}
        if server is not None and server not in teams:
            raise InputError(f"there is no server '{server}'. {suggest(server, teams)}", self.path)
        if server is not None and teams[server].service is not None:
            return teams[server].service, ("servers", server, "service")
        own = (self.per_class or {}).get(job_class or "")
        if job_class is not None and own is not None and own.service is not None:
            return own.service, ("per_class", job_class, "service")
        if self.service is None:
            raise InputError(
                "it has no service time of its own. Say whose to sample: server= or job_class=.",
                self.path,
            )
        return self.service, ("service",)
