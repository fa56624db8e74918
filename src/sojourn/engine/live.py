"""Read-only views of a replication in progress, for the user's functions and for `Simulation`."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from sojourn.engine.fields import MeterLabel
from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.system import SystemState
from sojourn.engine.kernel.core.tallies import Account, Meter, StaffAccount
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.nodes.pools import Pool
from sojourn.errors import shorten, suggest
from sojourn.model.network import UnknownNodeError


@dataclass(frozen=True)
class JobView:
    """A job as the user's functions see it. Times are in the model's unit."""

    number: int
    job_class: str | None
    entered: float  # when it entered the system
    arrived: float  # when it came to the node that it is at
    attributes: dict[str, Any]  # the user's own, free to change


class NodeView:
    """One node as it is now. For a name with copies, the copies together."""

    def __init__(
        self, name: str, places: list[Place], meters: list[Meter], network: NetworkView
    ) -> None:
        self._name = name
        self._places = places
        self._accounts = [meter for meter in meters if isinstance(meter, Account)]
        self._staffings = [meter for meter in meters if isinstance(meter, StaffAccount)]
        self._network = network

    def __repr__(self) -> str:
        return f"<{self.name}: {self.jobs} present, {self.waiting} waiting, {self.busy} busy>"

    @property
    def name(self) -> str:
        """As in the model. A copy's ends in its number, as in Desk#2."""
        return self._name

    @property
    def jobs(self) -> int:
        """Jobs present: waiting, in service or blocked."""
        return sum(place.census.count for place in self._places)

    @property
    def waiting(self) -> int:
        """Jobs in the queue, interrupted ones too."""
        return sum(place.waiting - place.undecided for place in self._places)

    @property
    def has_waiting(self) -> bool:
        """Whether any job is in the queue."""
        return self.waiting > 0

    @property
    def is_full(self) -> bool:
        """Places reserved for jobs on their way count as taken."""
        return all(place.occupied >= place.most_room for place in self._places)

    @property
    def can_serve(self) -> bool:
        """Whether a server is free for a job that arrived now."""
        return any(place.has_free_server() for place in self._places)

    def _servers(self, state: str) -> float:
        count = float(sum(getattr(staffing, state).count for staffing in self._staffings))
        # Under processor sharing a server can be split.
        return int(count) if count.is_integer() else count

    @property
    def busy(self) -> float:
        """Servers that are serving. Under processor sharing it may be a fraction."""
        return self._servers("busy")

    @property
    def blocked(self) -> float:
        """Servers that hold a job which can't move on."""
        return self._servers("blocked")

    @property
    def unavailable(self) -> float:
        """Servers that are away or broken."""
        return self._servers("away")

    def _count(self, field: str) -> int:
        return int(
            sum(getattr(tally, field) for account in self._accounts for tally in account.tallies)
        )

    @property
    def arrivals(self) -> int:
        """Like the other running tallies, this counts from time 0, warm-up included."""
        return self._count("arrivals")

    @property
    def departures(self) -> int:
        """Served jobs that have left, since time 0."""
        return int(sum(account.departures for account in self._accounts))

    @property
    def dropped(self) -> int:
        """Jobs that found it full, since time 0."""
        return self._count("dropped")

    @property
    def balked(self) -> int:
        """Jobs that have refused to join, since time 0."""
        return self._count("balked")

    @property
    def abandoned(self) -> int:
        """Jobs that have given up waiting, since time 0."""
        return self._count("abandoned")

    @property
    def jobs_max(self) -> int:
        """The most jobs present at once since time 0, in any one copy."""
        return max(max(place.census.peak, place.census.earlier_peak) for place in self._places)

    @property
    def busy_time(self) -> float:
        """The servers' time spent serving, added up since time 0."""
        now = self._network._ticks
        return (
            sum(staffing.read(now, False).busy for staffing in self._staffings)
            / self._network._scale
        )

    @property
    def last_event_time(self) -> float:
        """When a job last came or went."""
        return max(place.census.last_change for place in self._places) / self._network._scale


class NetworkView(Mapping[str, NodeView]):
    """The nodes by name, the clock, and the pools."""

    def __init__(
        self,
        system: SystemState,
        scale: float,
        places: dict[str, list[Place]],
        pools: dict[str, Pool],
        meters: list[Meter],
    ) -> None:
        self._system = system
        self._scale = scale
        self._places = places
        self._pools = pools
        self._meters = meters
        self._paused_at = 0.0  # a pause may fall between two events
        self._views: dict[str, NodeView] = {}

    @property
    def now(self) -> float:
        """The clock, in the model's time unit."""
        return self._ticks / self._scale

    @property
    def _ticks(self) -> float:
        return max(self._system.now, self._paused_at)

    def free_units(self, pool: str) -> int:
        """How many of a pool's units are on duty and not held."""
        if pool not in self._pools:
            raise UnknownNodeError(
                f"there is no pool '{shorten(str(pool))}'. {suggest(str(pool), self._pools)}"
            )
        return int(max(self._pools[pool].free, 0))

    def __getitem__(self, name: str) -> NodeView:
        if not self._views:
            self._make_views()
        if name not in self._views:
            raise UnknownNodeError(
                f"there is no node '{shorten(str(name))}'. {suggest(str(name), self._views)}"
            )
        return self._views[name]

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def _make_views(self) -> None:
        meters: dict[str, list[Meter]] = {}
        for meter in self._meters:
            label: MeterLabel = meter.label
            for name in {label.name, label.copy}:
                meters.setdefault(name, []).append(meter)
        for name, places in self._places.items():
            for own, members in {**{place.name: [place] for place in places}, name: places}.items():
                self._views[own] = NodeView(own, members, meters[own], self)

    def _job(self, job: Job) -> JobView:
        if job.attributes is None:
            job.attributes = {}
        arrived = job.arrived if job.present else self._system.now
        job_class = self._system.classes[job.class_index].name or None
        return JobView(
            job.number, job_class, job.entered / self._scale, arrived / self._scale, job.attributes
        )
