"""What the pieces of one replication are built from: streams, meters, and values of `once`."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from sojourn.engine.fields import MeterLabel
from sojourn.engine.kernel.core.primitives import Bins
from sojourn.engine.kernel.core.streams import RandomStream, to_ticks
from sojourn.engine.kernel.core.system import SystemState
from sojourn.engine.kernel.core.tallies import Account, Census, Meter, StaffAccount
from sojourn.engine.kernel.nodes.chances import ClassDraw
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.nodes.pools import Pool
from sojourn.engine.randomness import BatchDraws
from sojourn.engine.tallies import HistogramKey, Histograms
from sojourn.errors import KeyPath
from sojourn.model.distributions.families import UNIT_UNIFORM, Exponential
from sojourn.model.distributions.per_replication import in_replication, varies
from sojourn.model.planning.key_reader import Chances, Input

EXPONENTIAL = Exponential(1.0)
LARGEST_DRAW = 1e100


class Materials:
    """Makes each stream and meter once, and knows the nodes and pools by name."""

    def __init__(
        self, system: SystemState, scale: float, draws: BatchDraws, histograms: Histograms
    ) -> None:
        self.system = system
        self.scale = scale
        self.draws = draws
        self.slots: list[tuple[object, str, list[Any]]] = []  # as `BatchLoop` takes them
        self.histograms = histograms
        self.places: dict[str, list[Place]] = {}
        self.pools: dict[str, Pool] = {}
        self.meters: list[Meter] = []
        self.class_indices: dict[str, int] = {}
        self.timetables = 0
        self.streams: dict[KeyPath, RandomStream] = {}
        self._generators: dict[KeyPath, Any] = {}

    def ticks(self, time: float | None) -> float:
        """A time as the kernel has it, in which -1 stands for None."""
        return -1.0 if time is None else to_ticks(time, self.scale)

    def set(self, owner: object, name: str, make: Callable[[Any], Any], planned: Any) -> None:
        """Sets an attribute to `make(planned)`: afresh for each replication, if `once` varies it.

        The attribute must be public, and nothing else that is built may depend on its value.
        """
        count = len(self.draws.indices)
        if count == 1 or not varies(planned):
            setattr(owner, name, make(planned))
            return
        values = [make(in_replication(planned, position)) for position in range(count)]
        setattr(owner, name, values[0])
        self.slots.append((owner, name, values))

    def set_time(self, owner: object, name: str, time: float | None) -> None:
        """`set` for a time, which the kernel has in ticks."""
        self.set(owner, name, self.ticks, time)

    def stream(self, given: Input, is_time: bool = True, ends: bool = False) -> RandomStream:
        """An input's stream. Copies and classes that share the key share its stream."""
        if given.path not in self.streams:
            self.streams[given.path] = RandomStream(given, self.scale * is_time, self.draws, ends)
        return self.streams[given.path]

    def variates(self, given: Input) -> RandomStream:
        """The stream of a rule's base variates, which are not times and may be negative."""
        stream = self.stream(given, is_time=False)
        stream.lowest = -LARGEST_DRAW
        return stream

    def uniforms(self, *path: str | int) -> RandomStream:
        """The stream at this path, from 0 to below 1."""
        return self.streams.get(path) or self.stream(Input(path, UNIT_UNIFORM), is_time=False)

    def exponentials(self, *path: str | int) -> RandomStream:
        """The stream at this path, with mean 1."""
        return self.streams.get(path) or self.stream(Input(path, EXPONENTIAL), is_time=False)

    def picker(self, probabilities: tuple[float, ...], *path: str | int) -> RandomStream:
        """The stream at this path, as indices with these probabilities."""
        stream = self.uniforms(*path)
        stream.pick_by(probabilities)
        return stream

    def class_draw(self, chances: Chances) -> ClassDraw:
        """For a source's `class`, or a visit's `becomes`."""
        indices = [self.class_indices[name] for name in chances.names]
        return ClassDraw(
            indices, self.picker(chances.probabilities, *chances.path) if indices[1:] else None
        )

    def generator(self, path: KeyPath) -> Any:
        """The `rng` that the user's function at this path is given."""
        if path not in self._generators:
            rng = self.draws.draw_state(repr((*path, "function"))).rng
            self._generators[path] = getattr(rng, "original", rng)
        return self._generators[path]

    def _histogram(self, key: HistogramKey) -> Bins:
        """A station's copies share theirs, and so do all the replications of a batch."""
        if key not in self.histograms:
            self.histograms[key] = Bins()
        return self.histograms[key]

    def accounts_at(self, name: str) -> list[Account]:
        """Those of every class and every copy of a node."""
        accounts = (meter for meter in self.meters if isinstance(meter, Account))
        return [account for account in accounts if account.label.name == name]

    def census(self, name: str, copy: str, with_occupancy: bool) -> Census:
        """A new meter of the jobs present. With occupancy, it keeps their histogram."""
        census = Census(
            MeterLabel("census", name, copy),
            self._histogram((name, None, "jobs")) if with_occupancy else None,
        )
        self.meters.append(census)
        return census

    def account(self, label: MeterLabel, census: Census | None) -> Account:
        """A new meter of one class's jobs. The system's has no census."""
        waits, responses = (
            self._histogram((label.name, label.part, kind)) for kind in ("wait", "response")
        )
        self.meters.append(account := Account(label, census, waits, responses))
        return account

    def staffing(self, label: MeterLabel) -> StaffAccount:
        """A new meter of how servers, or a pool's units, spend their time."""
        self.meters.append(staffing := StaffAccount(label))
        return staffing

    def timetable_number(self) -> int:
        """A new number, which settles ties between timetables' changes."""
        self.timetables += 1
        return self.timetables
