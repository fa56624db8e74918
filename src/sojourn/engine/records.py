"""The engine's events and happenings as plain values, in the model's own names and time unit."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.world import World
from sojourn.engine.kernel.nodes.entries import Injection
from sojourn.engine.kernel.nodes.places import Patience
from sojourn.engine.kernel.nodes.sources import Source
from sojourn.engine.kernel.stations.breakdowns import Breakdown
from sojourn.engine.kernel.stations.servers import Server
from sojourn.engine.kernel.stations.sharing import Departure, SharedStation
from sojourn.engine.kernel.stations.shifts import Roster, ShiftChange
from sojourn.engine.kernel.stations.stations import Return


class EventKind(StrEnum):
    ARRIVAL = "arrival"
    DEPARTURE = "departure"
    AVAILABLE = "available"  # a server returns from its time away
    TURN_END = "turn_end"
    ABANDONMENT = "abandonment"
    BREAKDOWN = "breakdown"
    REPAIR = "repair"
    SHIFT_CHANGE = "shift_change"


@dataclass(frozen=True)
class Event:
    """Something due to happen. Events are ordered by time alone."""

    time: float
    kind: EventKind | str
    node: Any  # a name; to schedule an event, an index or the node itself will do too
    job_class: str | None = None
    job: str | None = None
    server: str | None = None

    def __lt__(self, other: Event) -> bool:
        return self.time < other.time if isinstance(other, Event) else NotImplemented

    def __le__(self, other: Event) -> bool:
        return self.time <= other.time if isinstance(other, Event) else NotImplemented


@dataclass(frozen=True)
class Happening:
    """One thing that an event brought about. The reference lists the kinds, and what `detail` holds for each."""

    time: float
    kind: str
    node: str | None
    job: str | None
    job_class: str | None
    server: str | None
    detail: Any = None


def letters(number: int) -> str:
    """A, B, ... Z, AA, AB and so on."""
    return (letters(number // 26 - 1) if number >= 26 else "") + chr(ord("A") + number % 26)


def server_name(server: Server) -> str:
    team = server.team
    if team.name is None:
        return letters(server.number)
    return (
        team.name
        if len(team.servers) == 1 and not team.unlimited
        else f"{team.name} {server.number + 1}"
    )


def job_label(job: Job) -> str:
    """#7, or #7.2 for the second part of it."""
    return f"#{job.number}{job.part_label if job.family is not None else ''}"


def describe(event: Any, world: World, scale: float) -> Event:
    def of_job(kind: EventKind, node: str, job: Job, server: Server | None = None) -> Event:
        # A job gets its number when it leaves its source.
        label = None if isinstance(job.terms.place, Source) else job_label(job)
        return Event(
            event.time / scale,
            kind,
            node,
            job.terms.job_class.name or None,
            label,
            server_name(server) if server else None,
        )

    time = event.time / scale
    match event:
        case Job():
            return of_job(EventKind.ARRIVAL, event.terms.place.name, event)
        case Server():
            kind = EventKind.TURN_END if event.turn < event.job.remaining else EventKind.DEPARTURE
            return of_job(kind, event.team.place.name, event.job, event)
        case Departure(place=Source() as source):
            return of_job(EventKind.DEPARTURE, source.name, source.job)
        case Departure(place=SharedStation() as station):
            first = min(station.running.events(), key=lambda job: (job.time, job.order))
            return of_job(EventKind.DEPARTURE, station.name, first)
        case Patience():
            return of_job(EventKind.ABANDONMENT, event.job.terms.place.name, event.job)
        case Injection():
            job_class = world.classes[event.class_index].name if event.class_index >= 0 else ""
            return Event(time, EventKind.ARRIVAL, event.place.name, job_class or None)
        case Return():
            return Event(
                time, EventKind.AVAILABLE, event.station.name, server=server_name(event.server)
            )
        case Breakdown():
            kind = EventKind.REPAIR if event.server.broken else EventKind.BREAKDOWN
            return Event(time, kind, event.station.name, server=server_name(event.server))
    assert isinstance(event, ShiftChange)
    return Event(
        time,
        EventKind.SHIFT_CHANGE,
        event.name,
        server=event.team.name if isinstance(event, Roster) else None,
    )


class Recorder:
    """What the engine calls at each happening. A source's own workings are left out, apart from blocking."""

    def __init__(self, world: World, scale: float, watch: Callable[[Happening], None]) -> None:
        self.world = world
        self.scale = scale
        self.watch = watch

    def __call__(self, kind: str, place: Any, job: Any, server: Any, detail: Any) -> None:
        if isinstance(place, Source) and kind not in ("block", "leave"):
            return
        if kind in ("start", "away", "fail") and detail is not None:
            detail /= self.scale
        elif kind == "fork":
            detail = [job_label(part) for part in detail]
        name = place.team.name if isinstance(place, Roster) else server and server_name(server)
        node = None if place is None or kind == "fork" else place.name
        if job is None:
            self.watch(Happening(self.world.now / self.scale, kind, node, None, None, name, detail))
        while job is not None:
            job_class = (
                job.terms.job_class
                if job.present or kind == "leave"
                else self.world.classes[job.class_index]
            )
            self.watch(
                Happening(
                    self.world.now / self.scale,
                    kind,
                    node,
                    job_label(job),
                    job_class.name or None,
                    name,
                    detail,
                )
            )
            job = job.mate if kind in ("start", "interrupt", "finish") else None
