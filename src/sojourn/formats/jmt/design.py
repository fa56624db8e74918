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
    """How a class takes its place in a queue."""

    discipline: str = "fifo"
    by_priority: bool = False
    preempts: bool = False


class Route(NamedTuple):
    """With chances, by probability. Otherwise the rule picks among the links."""

    rule: Literal["random", "round_robin", "shortest_queue", "chances", "disabled"]
    chances: dict[str, float] | None = None


class Split(NamedTuple):
    """One way in which a fork may split a job."""

    chance: float
    tasks: dict[str, int]  # by link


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
    orders: dict[str, Order] = field(default_factory=dict)
    servers: int = 1
    times: dict[str, Time | None] = field(default_factory=dict)  # of service, or a source's gaps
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
