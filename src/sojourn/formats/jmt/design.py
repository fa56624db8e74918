"""A simulation model as JMT means it, once the file's form has been dealt with."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from sojourn.errors import InputError
from sojourn.formats.jmt.distributions import Time
from sojourn.formats.jmt.xml_elements import inexpressible

Kind = Literal["source", "sink", "queue", "delay", "router", "switch", "fork", "join"]


class JmtClass(NamedTuple):
    """A customer class. `reference` is the node at which JMT counts its cycles or arrivals."""

    is_closed: bool
    priority: int  # larger goes first
    reference: str
    line: int


class Order(NamedTuple):
    """How a class takes its place in a queue.

    Besides Sojourn's disciplines there are longest_first, shortest_mean, longest_mean and deadline.
    """

    discipline: str = "fifo"
    by_priority: bool = False
    preempts: bool = False

    @property
    def interrupts(self) -> bool:
        """Whether a job in service can lose its server."""
        return self.preempts or self.discipline == "srpt"

    @property
    def draws_on_arrival(self) -> bool:
        """Whether a job's service time must be known while it waits."""
        return self.discipline in ("shortest_first", "longest_first", "srpt")


class Route(NamedTuple):
    """With chances, by probability. Otherwise the rule picks among the links."""

    rule: Literal["random", "round_robin", "shortest_queue", "chances", "disabled"]
    # Each set of chances holds from this many jobs of the class at the node.
    chances: dict[int, dict[str, float]] | None = None

    @property
    def reads_load(self) -> bool:
        """Whether its chances depend on the jobs at the node."""
        return len(self.chances or ()) > 1


class Split(NamedTuple):
    """One way in which a fork may split a job."""

    chance: float
    tasks: dict[tuple[str, str], int]  # by link and class


class PhasedArrivals(NamedTuple):
    """A Poisson stream whose rate follows a phase. Each list has an item for each phase."""

    rates: list[float]
    start: list[float]  # the chances of the first phase
    lengths: list[Time] | None  # None if only an arrival changes the phase
    after_length: list[list[float]]  # the chances of the next phase
    after_arrival: list[list[float]] | None = None  # None if an arrival never changes it


class BalkRule(NamedTuple):
    """The chance of not joining a queue, from each number of waiting jobs on."""

    chances: dict[int, float]
    by_priority: bool  # whether jobs of a lower priority are left out of that number


class ShareRule(NamedTuple):
    """How a class shares a processor: by job (EPS), by weighted job (DPS) or by class (GPS)."""

    strategy: str
    weight: float


class ServerType(NamedTuple):
    """Some of a queue's servers. `times` has the classes that they are compatible with."""

    name: str
    size: int
    times: dict[str, Time | None]


class Waking(NamedTuple):
    """A server goes off once it has been idle for `delay_off`, and then needs `setup`."""

    delay_off: Time
    setup: Time


@dataclass(eq=False)
class JmtNode:
    """A node with what its three sections say. Mappings are by class."""

    name: str
    kind: Kind
    line: int
    links: list[str]
    position: list[float] | None = None
    size: int | None = None
    when_full: dict[str, str] = field(default_factory=dict)
    retry: dict[str, Time | None] = field(default_factory=dict)
    patience: dict[str, Time] = field(default_factory=dict)
    balking: dict[str, BalkRule] = field(default_factory=dict)
    orders: dict[str, Order] = field(default_factory=dict)
    deadlines: dict[str, float] = field(default_factory=dict)
    servers: int = 1
    times: dict[str, Time | None] = field(default_factory=dict)  # of service, or a source's gaps
    phased: dict[str, PhasedArrivals] = field(default_factory=dict)  # in place of a source's gaps
    by_load: set[str] = field(default_factory=set)  # the classes whose time reads the jobs here
    constant: set[str] = field(default_factory=set)  # those whose time can be a constant above 0
    shares: dict[str, ShareRule] = field(default_factory=dict)
    most_running: int | None = None
    server_types: list[ServerType] = field(default_factory=list)
    policy: str = "ALIS"  # for picking among server types
    switchovers: dict[tuple[str, str], Time] = field(default_factory=dict)  # from and to a class
    waking: dict[str, Waking] = field(default_factory=dict)
    becomes: dict[str, dict[str, float]] = field(default_factory=dict)
    routes: dict[str, Route] = field(default_factory=dict)
    splits: dict[str, list[Split]] = field(default_factory=dict)
    most_forked: int | None = None
    needs: dict[str, int | None] = field(default_factory=dict)
    initial: dict[str, int] = field(default_factory=dict)

    def refusal(self, cause: str) -> InputError:
        """An error at this node's name and line."""
        return InputError(cause, (self.name,), line=self.line)

    def inexpressible(self, feature: str, cure: str = "Change it in JMT.") -> InputError:
        """The error for a feature here that Sojourn has no exact equal of."""
        return self.refusal(inexpressible(feature, self.line, cure).cause)


class Cap(NamedTuple):
    """One of a region's limits."""

    label: str
    size: int
    units: dict[str, int]  # what a job of each class takes up


@dataclass
class Region:
    """A finite capacity region. `drops` says which classes it turns away when it is full."""

    name: str
    line: int
    nodes: list[str]
    caps: list[Cap]
    drops: dict[str, bool]

    def units(self, job_class: str) -> dict[str, int]:
        """What a job of this class takes up under each limit that counts it."""
        return {cap.label: cap.units[job_class] for cap in self.caps if cap.units.get(job_class)}


@dataclass
class Design:
    """The whole model, with the few run settings that carry over."""

    classes: dict[str, JmtClass]
    nodes: dict[str, JmtNode]
    region_of: dict[str, Region]  # by node
    measures: set[str]  # the types that the file asks for
    until: float | None
    precision: float | None
    seed: int | None
