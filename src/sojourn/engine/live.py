"""Read-only views of a replication in progress, for the user's functions and for `Simulation`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from sojourn.engine.fields import MeterLabel
from sojourn.engine.kernel.core.evaluators import VariableState
from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.system import SystemState
from sojourn.engine.kernel.core.tallies import Account, Meter, StaffAccount
from sojourn.engine.kernel.logs.names import server_name
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.nodes.pools import Pool
from sojourn.engine.kernel.rules.gauges import GAUGES
from sojourn.engine.kernel.stations.stations import StationNode
from sojourn.engine.readings import Readings
from sojourn.engine.views import (
    ClassView,
    JobView,
    NamedValues,
    PoolView,
    ServerView,
    Unreadable,
    clock_refusal,
)
from sojourn.errors import InputError, KeyPath, shorten, suggest
from sojourn.model.network import UnknownNodeError
from sojourn.model.planning.plan import Parts, StationPlan
from sojourn.vocabulary import Sentence


class Focus(NamedTuple):
    """What the function that is being called is about."""

    job: Any = None
    server: Any = None
    here: Any = None
    there: Any = None
    timeless: KeyPath | None = None  # its key, if that may not read the clock
    is_starting: bool = False  # whether the job is about to start on that server


NO_FOCUS = Focus()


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
        self._network._note_queues(self._places)
        return sum(place.waiting - place.undecided for place in self._places)

    @property
    def incoming(self) -> int:
        """Jobs on their way here in this instant, which an expression's `jobs` includes."""
        return sum(place.occupied for place in self._places) - self.jobs

    @property
    def in_service(self) -> int:
        """Jobs that are being served."""
        return int(self._read("in_service"))

    @property
    def servers(self) -> float:
        """A station's servers on duty, which may be infinite."""
        return self._read_station("servers")

    @property
    def free(self) -> float:
        """Those of them that are idle and in working order."""
        return self._read_station("free")

    def of_class(self, name: str) -> ClassView:
        """What `Desk[vip]` is in an expression."""
        classes = [each.name for each in self._network._system.classes]
        if name not in classes:
            cure = suggest(str(name), filter(None, classes))
            raise UnknownNodeError(f"there is no class '{shorten(str(name))}'. {cure}")
        index = classes.index(name)
        jobs = int(sum(own.jobs.count for own in self._accounts if own.label.part == name))
        fields = "jobs", "waiting", "in_service", "arrivals", "departures"
        placed, *counts = (int(self._read(field, index)) for field in fields)
        waiting, in_service, arrivals, departures = counts
        busy_time = self._network._growing("busy_time", self._read("busy_time", index))
        return ClassView(jobs, placed - jobs, waiting, in_service, arrivals, departures, busy_time)

    def _read(self, field: str, class_index: int = -1) -> float:
        if field in ("waiting", "in_service"):
            self._network._note_queues(self._places)
        gauge = GAUGES[field](class_index, self._network._scale)
        count = float(sum(map(gauge.reading, self._places)))
        jobs = [job for job in self._network._starting() if job.terms.place in self._places]
        if jobs and field == "free":
            is_idle: bool = self._network._focus.server.position >= 0
            return count - is_idle
        moving = sum(job.waiting and class_index in (-1, job.visit_class) for job in jobs)
        return count + moving * {"waiting": -1, "in_service": 1}.get(field, 0)

    def _read_station(self, field: str) -> float:
        if not isinstance(self._network._parts.nodes[self._places[0].group], StationPlan):
            raise InputError(Sentence("{} is no station, so it has no servers.", self.name))
        self._network._note(*self._places)
        count = self._read(field)
        return int(count) if count.is_integer() else count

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
        self._network._note(*self._places)
        return any(place.has_free_server() for place in self._places)

    def _servers(self, state: str) -> float:
        self._network._note(*self._places)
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

    @property
    def setting_up(self) -> int:
        """Servers that are setting up for a job. They don't count as busy."""
        return int(sum(each.setup.count for each in self._staffings if each.setup is not None))

    def _each_server(self) -> Iterator[tuple[str, str, str]]:
        """Each one's copy, name and state. Under processor sharing none has a job to itself."""
        for place in self._places:
            teams = place.teams if isinstance(place, StationNode) else ()
            for server in (server for team in teams for server in team.servers):
                flags = {
                    "off": not server.on_duty,
                    "away": server.broken or server.away,
                    "blocked": server.holding,
                    "busy": server.serving,
                }
                state = next((name for name, is_so in flags.items() if is_so), "idle")
                yield place.name, server_name(server), state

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
    def timed_out(self) -> int:
        """Jobs that have timed out here, since time 0."""
        return self._count("timed_out")

    @property
    def interrupted(self) -> int:
        """Jobs that `on_interrupt` has sent away, since time 0."""
        return self._count("interrupted")

    @property
    def jobs_max(self) -> int:
        """The most jobs present at once since time 0, in any one copy."""
        return max(max(place.census.peak, place.census.earlier_peak) for place in self._places)

    @property
    def busy_time(self) -> float:
        """The servers' time spent serving, added up since time 0."""
        self._network._require_clock("busy_time")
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
    """The nodes by name, the clock, the pools, and all else that an expression can read."""

    def __init__(
        self,
        system: SystemState,
        scale: float,
        places: dict[str, list[Place]],
        pools: dict[str, Pool],
        meters: list[Meter],
        parts: Parts,
        variables: Mapping[str, VariableState],
    ) -> None:
        reader = (lambda: self._ticks), scale, self._note
        self.parameters = NamedValues("parameter", parts.parameters, *reader)
        self.variables = NamedValues("variable", variables, *reader)
        self._readings: Readings | None = None  # while a function is being watched
        self._parts = parts
        self._focus: Focus = NO_FOCUS
        self._has_told_time = False  # to the function that is being called
        self._clock_readers: dict[int, None] = {}  # the `id` of each function that has read a time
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
        self._require_clock("network.now")
        return self._ticks / self._scale

    def _note(self, *sources: Any) -> None:
        if self._readings is not None:
            for source in sources:
                self._readings.note(source)

    def _note_queues(self, places: list[Place]) -> None:
        if self._readings is not None:
            self._readings.queues += places

    def _readings_of(self, ask: Callable[[], object]) -> Readings:
        """What the user's functions read while this is called."""
        self._readings = readings = Readings()
        ask()
        self._readings = None
        return readings

    def _require_clock(self, name: str) -> None:
        if self._focus.timeless is not None:
            raise clock_refusal(name, self._focus.timeless)
        self._has_told_time = True

    def _growing(self, name: str, time: float) -> Any:
        return time if self._focus.timeless is None else Unreadable(name, self._focus.timeless)

    def _starting(self) -> list[Job]:
        """A `service` function is called before its job, or its batch, counts as started."""
        jobs, job = [], self._focus.job if self._focus.is_starting else None
        while job is not None:
            jobs.append(job)
            job = job.mate
        return jobs

    @property
    def _ticks(self) -> float:
        return max(self._system.now, self._paused_at)

    @property
    def here(self) -> NodeView | None:
        """The node, or the one copy, whose key the function was given for."""
        return self._view_of(self._focus.here)

    @property
    def there(self) -> NodeView | None:
        """The candidate in `choose=least(...)`. It is None for exit and lost."""
        return self._view_of(self._focus.there)

    @property
    def server(self) -> ServerView | None:
        """None where the job has no server yet, and under processor sharing."""
        server = self._focus.server
        if server is None:
            return None
        station = self._parts.nodes[server.team.place.group]
        assert isinstance(station, StationPlan)
        team = next(team for team in station.teams if team.name == server.team.name)
        return ServerView(
            server_name(server),
            dict(team.attributes),
            self._growing("server.idle_for", server.idle_for() / self._scale),
        )

    @property
    def previous(self) -> JobView | None:
        """The last job that the server started, as it was then. For its first, that job itself."""
        job, server = self._focus[:2]
        return None if server is None else self._job(server.previous or job)

    def _view_of(self, place: object) -> NodeView | None:
        return self[place.name] if isinstance(place, Place) else None

    def pool(self, name: str) -> PoolView:
        """The pool with this name."""
        pool, jobs = self._pool(name), self._starting()
        uses = [job.terms.uses for job in jobs[:1] if self._focus.server.units is None]
        claims = [*filter(None, uses), *(job.terms.acquire for job in jobs if job.would_acquire())]
        # As in `take_for`, the units that are used must leave the first job's own to be acquired.
        rest = jobs[0].terms.acquire if jobs and jobs[0].would_acquire() else None
        options = [
            claim.suppose_taken(rest if claim is jobs[0].terms.uses else None) for claim in claims
        ]
        for option in options:
            option.suppose_returned()
        taken = sum(own.units for option in options for own in option.shares if own.pool is pool)
        free, in_use = pool.free - taken, pool.staffing.busy.count + taken
        return PoolView(int(max(free, 0)), int(in_use), int(free + in_use))

    def _pool(self, name: str) -> Pool:
        if name not in self._pools:
            raise UnknownNodeError(
                f"there is no pool '{shorten(str(name))}'. {suggest(str(name), self._pools)}"
            )
        self._note(self._pools[name])
        return self._pools[name]

    def free_units(self, pool: str) -> int:
        """How many of a pool's units are on duty and not held."""
        return int(max(self._pool(pool).free, 0))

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

    def _call(self, function: Callable[..., Any], focus: Focus, rng: list[Any]) -> Any:
        """Calls a function of the user's, with the job first if there is one."""
        self._focus, self._has_told_time = focus, False
        job = [] if focus.job is None else [self._job(focus.job)]
        try:
            return function(*job, self, *rng)
        finally:
            self._focus = NO_FOCUS
            if self._has_told_time or (job and job[0]._has_told_time):
                self._clock_readers[id(function)] = None

    def _job(self, job: Job) -> JobView:
        if job.attributes is None:
            job.attributes = {}
        arrived = job.arrived if job.present else self._system.now
        now, scale = self._system.now, self._scale
        return JobView(
            job.number,
            self._system.classes[job.visit_class].name or None,
            job.entered / scale,
            arrived / scale,
            job.attributes,
            self._growing("job.age", (now - job.entered) / scale),
            job.visit_step + 1,
            self._growing("job.waited", job.waited_by(now) / scale),
            0 if job.terms is None else int(job.terms.rules.visits_of(job)),
            bool(job.served),
        )
