"""Sources, stations and joins: every key that they take is declared here, once."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, NamedTuple, overload

import numpy as np
from pydantic import BeforeValidator, Field, PlainValidator, PrivateAttr
from pydantic.json_schema import SkipJsonSchema

from sojourn.errors import InputError, SojournError, suggest
from sojourn.model import keys
from sojourn.model.disciplines import DISCIPLINES
from sojourn.model.distributions.base import Dice, Floats
from sojourn.model.distributions.inversion import as_generator
from sojourn.model.expressions.scope import Context, Scope
from sojourn.model.keys import (
    Amount,
    AmountByClass,
    AmountByCount,
    Amounts,
    Keys,
    Name,
    Names,
    Rule,
    Targets,
)
from sojourn.model.keys import WeightedNames as Weighted
from sojourn.model.planning.key_reader import Reader

Resumption = Literal["resume", "restart", "resample"]


def key(description: str, default: Any = None, **options: Any) -> Any:
    return Field(default, description=description, **options)


def empty_as_no_keys(value: object) -> object:
    """In the file, a name with nothing after its colon has no keys."""
    if isinstance(value, Mapping):
        return {name: {} if entry is None else entry for name, entry in value.items()}
    return value


class Onward(Keys):
    to: Targets | None = key(
        "Where jobs go next: a name, exit, {name: probability}, or a list for choose."
    )
    choose: Rule | None = key(
        "How to pick from a list or among copies: random, round_robin, shortest_queue, shortest_queue(of=2), "
        "first_with_room, or all to fork."
    )
    becomes: Weighted | None = key(
        "The class that a job takes on leaving: a class, or {class: probability}."
    )


class Visit(Onward):
    """The keys that a class, or one step of its route, may override at a station."""

    service: Amount | None = key(
        "How long serving one job takes, such as 5 min or exponential(mean=90s)."
    )
    patience: Amount | None = key("A job whose service has not begun after this long abandons.")
    balk: AmountByCount | None = key(
        "{n: p}: an arrival that finds n or more jobs waiting leaves with probability p."
    )
    capacity: Amount | None = key("The most jobs at the station, waiting plus in service.")
    priority: Amount | None = key(
        "Overrides the class's priority here. One value for all makes classes equal."
    )
    target_wait: Amount | None = key("The wait that service_level is measured against.")
    target_response: Amount | None = key("The response that on_time_fraction is measured against.")
    uses: Weighted | None = key("Pool units held during service: a pool, or {pool: units}.")
    acquire: Weighted | None = key(
        "Pool units taken at the start of service and kept until a release."
    )
    release: Weighted | None = key(
        "Acquired units given back on leaving: a pool, or {pool: units}."
    )
    on_drop: Targets | None = key("Where a job goes when the station is full. Default: it is lost.")
    on_abandon: Targets | None = key(
        "Where a job goes when it abandons or balks. Default: it is lost."
    )


class Step(Visit):
    """One step of a class's route."""

    at: Name = key("The station.", ...)
    probability: Amount | None = key("The chance that a job takes this step. Default: 1.")


def _steps(route: object) -> object:
    if not isinstance(route, list | tuple):
        raise InputError("a route is a list of stations, such as [Triage, Doctor].")
    return [step if isinstance(step, Mapping | Step) else {"at": step} for step in route]


class JobClass(Keys):
    """A kind of job."""

    priority: Amount | None = key("Smaller goes first. Default: 0.")
    target_response: Amount | None = key(
        "The time from source to exit that on_time_fraction is measured against."
    )
    route: Annotated[list[Step], BeforeValidator(_steps, list[str | Step])] | None = key(
        "The stations to visit."
    )
    reference: Name | None = key("For a closed class, the station whose departures end a cycle.")


class Server(Keys):
    """A named server, or a team of identical ones."""

    count: Amount | None = key("How many: a number or a timetable. Default: 1.")
    service: Amount | None = key("This server's own service time.")
    classes: Names | None = key("The classes that it can serve. Default: all.")


class Breakdown(Keys):
    uptime: Amount = key("How long a server works between failures.", ...)
    repair: Amount = key("How long a repair takes.", ...)
    clock: Literal["always", "busy"] = key(
        "Whether uptime runs all the time, or only while serving.", "always"
    )
    job: Resumption = key("What becomes of the work done on the job in service.", "resume")


class Batch(Keys):
    min: Amount | None = key("A server waits for this many jobs. Default: 1.")
    max: Amount | None = key("A server takes at most this many. Default: min.")


def _server(entry: object) -> Server:
    if isinstance(entry, Server):
        return entry
    if entry is None or isinstance(entry, Mapping):
        return Server(**{str(name): value for name, value in (entry or {}).items()})
    raise InputError("a named server takes keys, as in {count: 3} or {service: 5}.")


def _servers(value: object) -> Any:
    if not isinstance(value, Mapping):
        return keys.amount(value)
    if not value:
        raise InputError("it names no servers. Give a number, or at least one name.")
    return keys.keyed(value, keys.name, _server)


def _position(value: object) -> list[float]:
    numbers = (
        [keys.amount(item) for item in value]
        if isinstance(value, list | tuple | np.ndarray)
        else []
    )
    if len(numbers) != 2 or not all(
        isinstance(each, int | float) and math.isfinite(each) for each in numbers
    ):
        raise InputError("a position is two numbers, across and down, such as [120, 80].")
    return numbers


class Connection(NamedTuple):
    target: str
    weight: Any


class Node(Onward):
    name: SkipJsonSchema[Name] = Field(exclude=True, frozen=True)
    position: Annotated[Any, PlainValidator(_position, tuple[float, float])] | None = key(
        "[x, y]: where the node is drawn, across and down. It has no effect on results."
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
        return self._path_of(self.name)

    @property
    def connections(self) -> list[Connection]:
        """Where jobs go next, in the order given."""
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
        """One service time, or `size` of them. `rng` is a seed or a generator. A source's service time is its gap."""
        if size is not None and (not isinstance(size, int | np.integer) or size < 0):
            raise InputError(f"size is {size!r}, but it must be a whole number from 0.")
        dice = Dice(as_generator(rng))
        written, place = self._service_key(server, job_class)
        reader = Reader(Scope(self._context(), lambda _: Dice(dice.rng)), self.path)
        values = reader.time(written, *place).sample(dice, 1 if size is None else size)
        return float(values[0]) if size is None else values


class Source(Node):
    """Where jobs come from: a one-server node that keeps itself supplied."""

    interarrival: Amount | None = key("The time between arrivals.")
    rate: Amount | None = key("Poisson arrivals per unit of time: a number, 12/h or a timetable.")
    times: Amounts | None = key("The arrival times: a list, or a sequence from a file.")
    first: Amount | None = key("When the first job comes. Default: after the first gap.")
    limit: Amount | None = key("Send at most this many jobs.")
    until: Amount | None = key("Send no job after this time: 8 h or, with run.clock, 17:00.")
    batch: Amount | None = key("Jobs per arrival: a whole number or a distribution.")
    job_class: Weighted | None = key("The jobs' class, or {class: probability}.", alias="class")
    attributes: SkipJsonSchema[Callable[[Any], Mapping[str, Any]] | None] = key(
        "f(rng), giving each job's attributes."
    )

    @classmethod
    def section(cls) -> str:
        return "sources"

    @property
    def servers(self) -> int:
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

    servers: Annotated[Any, PlainValidator(_servers, float | str | dict[str, Server | None])] = key(
        "How many servers: a number, inf, a timetable, or {name: keys}. Default: 1, or inf with uses or acquire.",
        1,
    )
    pick: Literal["first", "random", "longest_idle"] = key(
        "Which idle server takes a job.", "first"
    )
    when_full: Literal["drop", "block"] = key(
        "Whether a job that finds no room is dropped or held upstream.", "drop"
    )
    when_blocked: Literal["keep_place", "free_place"] = key(
        "Whether a job that is blocked here still counts towards capacity.", "keep_place"
    )
    unavailable: Amount | None = key("How long a server is away after each job.")
    discipline: Rule | None = key(
        f"The order of service: {', '.join(each.usage for each in DISCIPLINES.values())}."
    )
    preempt: Resumption | None = key(
        "Lets a better priority interrupt, and says what becomes of the work done."
    )
    breakdown: Breakdown | None = key("Failures and repairs of each server.")
    shift_end: Literal["finish", "resume", "restart"] = key(
        "What a server does with its job at shift end.", "finish"
    )
    batch: Batch | None = key("Serves several jobs at once.")
    initial: AmountByClass | None = key(
        "Jobs that arrive here at time 0: a number, or {class: number}."
    )
    copies: Amount | None = key("Makes this many identical stations with separate queues.")
    per_class: Annotated[dict[Name, Visit], BeforeValidator(empty_as_no_keys)] | None = key(
        "Overrides for a class."
    )

    @classmethod
    def section(cls) -> str:
        return "stations"

    def _is_given(self, key: str) -> bool:
        # With a pool the default is no longer 1, so a 1 that was written must be kept.
        return key in self.model_fields_set if key == "servers" else super()._is_given(key)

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


class Join(Node):
    """Where the parts of a forked job meet."""

    needs: Amount | None = key("How many parts must come before the job goes on. Default: all.")

    @classmethod
    def section(cls) -> str:
        return "joins"
