"""What the pieces of one replication are built from: streams, meters, and the user's functions."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from sojourn.engine.fields import Label
from sojourn.engine.kernel.core.jobs import CalledWork, DrawnWork, Job, Work
from sojourn.engine.kernel.core.primitives import Bins
from sojourn.engine.kernel.core.streams import RandomStream, to_ticks
from sojourn.engine.kernel.core.system import SystemState
from sojourn.engine.kernel.core.tallies import Account, Census, Meter, StaffAccount
from sojourn.engine.kernel.nodes.places import ClassDraw, Place
from sojourn.engine.kernel.nodes.pools import Pool
from sojourn.engine.live import NetworkView
from sojourn.engine.randomness import Randomness
from sojourn.errors import InputError, KeyPath, plain, under
from sojourn.model.distributions.families import Exponential, Uniform
from sojourn.model.distributions.user_defined import (
    JobFunction,
    name_of,
    required_arguments,
    returned_number,
)
from sojourn.model.planning.key_reader import Chances, Input

UNIFORM, EXPONENTIAL = Uniform(0.0, 1.0), Exponential(1.0)

HistogramKey = tuple[
    str, str | None, str
]  # a node or the system, a class, and "wait", "response" or "jobs"


class Histograms(defaultdict[HistogramKey, Bins]):
    """Replications may share these, so that a short one doesn't pay for its own."""

    def __init__(self) -> None:
        super().__init__(Bins)


class BuildContext:
    def __init__(
        self,
        system: SystemState,
        scale: float,
        randomness: Randomness,
        index: int,
        histograms: Histograms,
    ) -> None:
        self.system = system
        self.scale = scale
        self.randomness = randomness
        self.index = index
        self.histograms = histograms
        self.places: dict[str, list[Place]] = {}
        self.pools: dict[str, Pool] = {}
        self.meters: list[Meter] = []
        self.view = NetworkView(system, scale, self.places, self.pools, self.meters)
        self.class_indices: dict[str, int] = {}
        self.timetables = 0
        self.streams: dict[KeyPath, RandomStream] = {}
        self._generators: dict[KeyPath, Any] = {}

    def ticks(self, time: float | None) -> float:
        return -1.0 if time is None else to_ticks(time, self.scale)

    def stream(self, given: Input, is_time: bool = True, ends: bool = False) -> RandomStream:
        if given.path not in self.streams:
            self.streams[given.path] = RandomStream(
                given, self.scale * is_time, self.randomness, self.index, ends
            )
        return self.streams[given.path]

    def uniforms(self, *path: str | int) -> RandomStream:
        return self.streams.get(path) or self.stream(Input(path, UNIFORM), is_time=False)

    def exponentials(self, *path: str | int) -> RandomStream:
        return self.streams.get(path) or self.stream(Input(path, EXPONENTIAL), is_time=False)

    def picker(self, probabilities: tuple[float, ...], *path: str | int) -> RandomStream:
        stream = self.uniforms(*path)
        stream.pick_by(probabilities)
        return stream

    def class_draw(self, chances: Chances) -> ClassDraw:
        indices = [self.class_indices[name] for name in chances.names]
        return ClassDraw(
            indices, self.picker(chances.probabilities, *chances.path) if indices[1:] else None
        )

    def generator(self, path: KeyPath) -> Any:
        if path not in self._generators:
            rng = self.randomness.dice(repr((*path, "function")), self.index).rng
            self._generators[path] = getattr(rng, "original", rng)
        return self._generators[path]

    def of_job(self, function: Callable[..., Any], path: KeyPath) -> Callable[[Job], Any]:
        """Wraps `f(job, network)` or `f(job, network, rng)` for the engine to call."""
        view = self.view
        rng = [self.generator(path)] if required_arguments(function) == 3 else []
        return lambda job: function(view._job(job), view, *rng)

    def number_of_job(self, function: Callable[..., Any], path: KeyPath) -> Callable[[Job], float]:
        call = self.of_job(function, path)

        def number(job: Job) -> float:
            value = call(job)
            with under(*path):
                return returned_number(function, value)

        return number

    def work(self, service: Input | JobFunction) -> Work:
        if isinstance(service, Input):
            return DrawnWork(self.stream(service))
        number = self.number_of_job(service.function, service.path)

        def time(job: Job) -> float:
            value = number(job)
            if not 0 <= value < 1e100:
                cause = f"{name_of(service.function)} returned {plain(value)}, but a time can't be negative or endless."
                raise InputError(cause, service.path)
            return self.ticks(value)

        return CalledWork(time)

    def census(self, name: str, copy: str, with_occupancy: bool) -> Census:
        census = Census(
            Label("census", name, copy),
            self.histograms[name, None, "jobs"] if with_occupancy else None,
        )
        self.meters.append(census)
        return census

    def account(self, label: Label, census: Census | None) -> Account:
        waits, responses = (
            self.histograms[label.name, label.part, kind] for kind in ("wait", "response")
        )
        self.meters.append(account := Account(label, census, waits, responses))
        return account

    def staffing(self, label: Label) -> StaffAccount:
        self.meters.append(staffing := StaffAccount(label))
        return staffing

    def timetable_number(self) -> int:
        self.timetables += 1
        return self.timetables
