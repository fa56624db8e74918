"""The plain values through which the user's functions see a job, a server, a pool and a name."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NoReturn

from sojourn.engine.kernel.core.evaluators import VariableState
from sojourn.engine.kernel.core.streams import to_ticks
from sojourn.errors import InputError, KeyPath, shorten, suggest
from sojourn.model.expressions.live.terms import Term
from sojourn.model.network import UnknownNodeError
from sojourn.model.timetable import Timetable


@dataclass(frozen=True)
class JobView:
    """A job as the user's functions see it. Times are in the model's unit."""

    number: int
    job_class: str | None
    entered: float  # when it entered the system
    arrived: float  # when it came to the node that it is at
    attributes: dict[str, Any]  # the user's own, free to change. Expressions read the same ones
    age: float = 0.0
    step: int = 0  # of its route, from 1
    waited: float = 0.0  # at this node
    visits: int = 0  # to this node, this one included
    served: bool = True  # whether the visit that is ending, or the whole stay, ends in service

    _has_told_time = False  # whether one of the four times has been read

    if not TYPE_CHECKING:  # or a misspelt field would pass

        def __getattribute__(self, name: str) -> Any:
            if name in {"entered", "arrived", "age", "waited"}:
                object.__setattr__(self, "_has_told_time", True)
            return object.__getattribute__(self, name)


@dataclass(frozen=True)
class ServerView:
    """The server that has the job, or under `pick` the one that is being ranked."""

    name: str  # as in a trace
    attributes: Mapping[str, float]
    idle_for: float


@dataclass(frozen=True)
class PoolView:
    """A pool's units now."""

    free: int
    in_use: int
    units: int  # on duty


@dataclass(frozen=True)
class ClassView:
    """One class's jobs at a node now. Each field means what the node's own does."""

    jobs: int
    incoming: int
    waiting: int
    in_service: int
    arrivals: int
    departures: int
    busy_time: float


def clock_refusal(name: str, path: KeyPath) -> InputError:
    """For a function that is asked only after events, and reads what grows between them."""
    return InputError(
        f"the function reads {name}, which grows all the time, but it is asked again only when "
        "something happens. Put a timetable in parameters, and read that.",
        path,
    )


class Unreadable:
    """Stands for such a number in a view, and stops the run when the function uses it."""

    def __init__(self, name: str, path: KeyPath) -> None:
        self._name = name
        self._path = path

    def __repr__(self) -> str:
        return "<not known here>"

    def _refuse(self, *others: object) -> NoReturn:
        raise clock_refusal(self._name, self._path)

    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse
    __bool__ = __float__ = __int__ = __round__ = __neg__ = __abs__ = _refuse
    __add__ = __sub__ = __mul__ = __truediv__ = __floordiv__ = __mod__ = __pow__ = _refuse
    __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __rfloordiv__ = __rmod__ = __rpow__ = _refuse


class NamedValues(Mapping[str, Any]):
    """The model's variables, or its parameters, each with its value now."""

    def __init__(
        self,
        kind: str,
        values: Mapping[str, Any],
        clock: Callable[[], float],
        scale: float,
        note: Callable[[Any], None],
    ) -> None:
        self._kind = kind
        self._values = values
        self._clock = clock  # in ticks
        self._scale = scale
        self._note = note  # told of each one that is read

    def __getitem__(self, name: str) -> Any:
        if name not in self._values:
            cure = suggest(str(name), self._values)
            raise UnknownNodeError(f"there is no {self._kind} '{shorten(str(name))}'. {cure}")
        value = self._values[name]
        self._note(value)
        if isinstance(value, Term):
            cure = "Work it out in the function."
            raise InputError(f"the parameter {name} reads the run, so it has no one value. {cure}")
        if isinstance(value, Timetable):
            return _value_at(value, self._clock(), self._scale)
        return value.number if isinstance(value, VariableState) else value

    def get(self, name: str, default: Any = None) -> Any:
        """The default is for a name that the model doesn't have."""
        return self[name] if name in self._values else default

    def __contains__(self, name: object) -> bool:
        return name in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return f"<{self._kind}s: {', '.join(self)}>"


def _value_at(timetable: Timetable, now: float, scale: float) -> float:
    """In ticks, as the kernel has it, so that a step begins at the very same moment."""
    within = now if timetable.period is None else now % to_ticks(timetable.period, scale)
    step = bisect_right(timetable.starts, within, key=lambda start: to_ticks(start, scale))
    return timetable.values[step - 1]
