"""The engine's events and happenings as plain values, in the model's own names and time unit."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from sojourn.engine.kernel.controls.firings import ControlState, Recurrence
from sojourn.engine.kernel.controls.rates import Closing
from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.reactions import TimetableStep
from sojourn.engine.kernel.core.system import SystemState
from sojourn.engine.kernel.flows.assembly import AssemblyNode
from sojourn.engine.kernel.flows.backlogs import Backlog
from sojourn.engine.kernel.logs.names import job_label, server_name
from sojourn.engine.kernel.nodes.entries import Injection
from sojourn.engine.kernel.nodes.forks import ForkNode
from sojourn.engine.kernel.nodes.places import Patience, Place
from sojourn.engine.kernel.nodes.sources import SourceNode
from sojourn.engine.kernel.nodes.timeouts import TimeoutTimer
from sojourn.engine.kernel.starts.slots import PeriodStart, SlotCount
from sojourn.engine.kernel.starts.sorting import DelayEnd
from sojourn.engine.kernel.stations.absences import Return
from sojourn.engine.kernel.stations.breakdowns import BreakdownCycle
from sojourn.engine.kernel.stations.servers import ServerState
from sojourn.engine.kernel.stations.setups import SetUpEnd
from sojourn.engine.kernel.stations.sharing import Departure, SharedStation
from sojourn.engine.kernel.stations.shifts import ShiftChange, TeamShifts
from sojourn.engine.kernel.stations.stations import StationNode
from sojourn.errors import InputError, shorten
from sojourn.vocabulary import Sentence

# Kinds of happening: those told of a source, those whose detail is a time, and those that a batch's
# first job stands for.
_OF_SOURCES = ("block", "leave", "fork", "hold")
_TIMED = ("start", "setup", "away", "fail", "maintain", "crew", "backlog", "overdue")
_OF_BATCHES = ("setup", "start", "interrupt", "finish")


class EventKind(StrEnum):
    """What an `Event` is. Each equals its name in lower case."""

    ARRIVAL = "arrival"
    DEPARTURE = "departure"
    AVAILABLE = "available"  # a server returns from its time away
    TURN_END = "turn_end"
    ABANDONMENT = "abandonment"
    BREAKDOWN = "breakdown"
    MAINTENANCE = "maintenance"  # a stop that keeps to the calendar falls due
    REPAIR = "repair"
    SETUP_END = "setup_end"
    TIMEOUT = "timeout"
    OVERDUE = "overdue"  # a job has waited out a skill's `after`, or a batch's `max_wait`
    NEW_SLOTS = "new_slots"
    SHIFT_CHANGE = "shift_change"
    CONTROL = "control"  # one with `every` fires
    DELAY_END = "delay_end"  # a control's values take effect
    TIMETABLE_STEP = "timetable_step"  # of one that a rule reads
    CLOSING = "closing"  # of a source whose rate is a rule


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
    """One thing that an event brought about.

    The reference lists the kinds, and what `detail` holds for each.
    """

    time: float
    kind: str
    node: str | None
    job: str | None
    job_class: str | None
    server: str | None
    detail: Any = None


def describe(event: Any, system: SystemState, scale: float) -> Event:
    """One of the kernel's pending events, as the user sees it."""

    def of_job(kind: EventKind, node: str, job: Job, server: ServerState | None = None) -> Event:
        # A job gets its number when it leaves its source.
        label = None if isinstance(job.terms.place, SourceNode) else job_label(job)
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
        case ServerState():
            kind = EventKind.TURN_END if event.turn < event.job.remaining else EventKind.DEPARTURE
            return of_job(kind, event.team.place.name, event.job, event)
        case Departure(place=SourceNode() as source):
            return of_job(EventKind.DEPARTURE, source.name, source.job)
        case Departure(place=SharedStation() as station):
            return of_job(EventKind.DEPARTURE, station.name, station.next_finished())
        case Backlog():
            return of_job(EventKind.ARRIVAL, event.place.name, event.next_job())
        case Patience():
            return of_job(EventKind.ABANDONMENT, event.job.terms.place.name, event.job)
        case TimeoutTimer():
            return of_job(EventKind.TIMEOUT, event.job.terms.place.name, event.job)
        case SetUpEnd(server=server):
            return of_job(EventKind.SETUP_END, server.team.place.name, server.job, server)
        case DelayEnd():
            return of_job(EventKind.OVERDUE, event.job.terms.place.name, event.job)
        case PeriodStart():
            return Event(time, EventKind.NEW_SLOTS, event.book.station.name)
        case SlotCount():
            return Event(time, EventKind.TIMETABLE_STEP, event.name)
        case Injection():
            job_class = system.classes[event.class_index].name if event.class_index >= 0 else ""
            return Event(time, EventKind.ARRIVAL, event.place.name, job_class or None)
        case Return():
            return Event(
                time, EventKind.AVAILABLE, event.station.name, server=server_name(event.server)
            )
        case BreakdownCycle():
            return Event(
                time, _kind_of(event), event.station.name, server=server_name(event.server)
            )
        case Recurrence():
            return Event(time, EventKind.CONTROL, f"controls.{int(event.control.path[-1]) + 1}")
        case ControlState():
            return Event(time, EventKind.DELAY_END, f"controls.{int(event.path[-1]) + 1}")
        case TimetableStep():
            return Event(time, EventKind.TIMETABLE_STEP, None)
        case Closing():
            return Event(time, EventKind.CLOSING, event.source.name)
    assert isinstance(event, ShiftChange)
    return Event(
        time,
        EventKind.SHIFT_CHANGE,
        event.name,
        server=event.team.name if isinstance(event, TeamShifts) else None,
    )


def _kind_of(stops: BreakdownCycle) -> EventKind:
    if stops.is_repair:
        return EventKind.REPAIR
    is_failure = stops.striking is not None and stops.striking.kind.uptimes is not None
    return EventKind.BREAKDOWN if is_failure else EventKind.MAINTENANCE


def describe_all(system: SystemState, scale: float) -> list[Event]:
    """The pending events, in the order in which they will run."""
    described = []
    for event in sorted(system.transit.events() + system.calendar.events(), key=_by_marks):
        if isinstance(event, Backlog):  # it stands for the arrival of each of its jobs
            jobs = sorted(event.jobs.events(), key=_by_marks)
            described += [replace(describe(job, system, scale), time=0.0) for job in jobs]
        else:
            described.append(describe(event, system, scale))
    return described


def _by_marks(event: Any) -> tuple[float, int]:
    return event.time, event.order


def _waiting_at(place: Place) -> list[Job]:
    """In order, at a node that has no lanes."""
    if isinstance(place, SharedStation):
        paused = [job for job in place.running_jobs() if job.waiting]
        paused.sort(key=lambda job: job.order)
        return paused + sorted(place.queue.heap.events(), key=_by_marks)
    if isinstance(place, AssemblyNode):
        parts = (part for own in place.bins for part in own.line.events())
        return sorted(parts, key=lambda part: part.ticket)
    return []


def waiting_labels(places: list[Place]) -> list[str]:
    """The jobs in these places' queues, in order. An interrupted batch waits as one."""
    stations = [place for place in places if isinstance(place, StationNode)]
    jobs = [job for station in stations for lane in station.lanes for job in lane.jobs()]
    jobs.sort(key=lambda job: (job.priority, job.time, job.order))
    jobs += [job for place in places for job in _waiting_at(place)]
    labels = []
    for leader in jobs:
        member = leader if leader.present else None
        while member is not None:
            labels.append(job_label(member))
            member = member.mate
    return labels


def attributes_of(label: str, system: SystemState) -> dict[str, Any]:
    """A copy of those of the job with this label."""
    for job in system.jobs:
        if job.alive and job.number and job_label(job) == label:
            return dict(job.attributes or {})
    raise InputError(
        Sentence('no job in the system is called {}. Name one as in "#5".', shorten(repr(label)))
    )


class Recorder:
    """What the engine calls at each happening.

    A source's own workings are left out, apart from how its jobs leave.
    """

    def __init__(
        self, system: SystemState, scale: float, watch: Callable[[Happening], None]
    ) -> None:
        self.system = system
        self.scale = scale
        self.watch = watch

    def __call__(self, kind: str, place: Any, job: Any, server: Any, detail: Any) -> None:
        if isinstance(place, SourceNode) and kind not in _OF_SOURCES:
            return
        if kind in _TIMED and detail is not None:
            detail /= self.scale
        elif kind in ("fork", "assemble"):
            detail = [job_label(part) for part in detail]
        name = place.team.name if isinstance(place, TeamShifts) else server and server_name(server)
        node = None if place is None or isinstance(place, ForkNode) else place.name
        if job is None:
            self.watch(
                Happening(self.system.now / self.scale, kind, node, None, None, name, detail)
            )
        while job is not None:
            job_class = self.system.classes[job.class_index]
            if job.present or kind == "leave":  # it may have become another class already
                job_class = job.terms.job_class
            self.watch(
                Happening(
                    self.system.now / self.scale,
                    kind,
                    node,
                    job_label(job),
                    job_class.name or None,
                    name,
                    detail,
                )
            )
            job = job.mate if kind in _OF_BATCHES else None
