"""The clock, the pending events, and the order of everything that happens in one instant."""

from __future__ import annotations

from enum import IntEnum
from typing import Any

from .primitives import INFINITY, Chain, Event, Heap


class Phase(IntEnum):
    """Events that are due at the same time run in this order."""

    TIMETABLE = 0
    DEPARTURE = 1
    SERVER = 2  # returns, repairs and breakdowns
    ARRIVAL = 3
    PATIENCE = 4


def order_of(phase: Phase, node: int = 0, team: int = 0) -> int:
    """The first `order` of a team's events in a phase. Each server adds its own number."""
    return int(phase) << 60 | node << 40 | team << 26


class Task(Event):
    """Work that an event leaves for its own end, so that it runs once however often it is asked for."""

    def __init__(self) -> None:
        self.queued = False


class Agenda:
    def __init__(self) -> None:
        self.now = 0.0
        self.calendar = Heap()
        self.transit = Chain()  # arrivals due now, which need not touch the heap
        self.background = 0  # how many events in the calendar concern no job
        self.events = 0
        self.recording = False
        self.recorder: Any = None
        self.unblocking = Chain()
        self.dispatching = Chain()
        self.arrival_order = order_of(Phase.ARRIVAL)
        self.patience_order = order_of(Phase.PATIENCE)
        self.departure_order = order_of(Phase.DEPARTURE)

    def record_with(self, recorder: Any) -> None:
        self.recorder = recorder
        self.recording = True

    def record(self, kind: str, place: Any, job: Any, server: Any, detail: Any) -> None:
        self.recorder(kind, place, job, server, detail)

    def send(self, arrival: Event) -> None:
        self.arrival_order += 1
        arrival.order = self.arrival_order
        arrival.time = self.now
        self.transit.push(arrival)

    def cancel(self, event: Event) -> None:
        if event.position >= 0:
            self.calendar.remove(event)

    def schedule_background(self, event: Event, time: float) -> None:
        """Such an event must take itself off the count when it fires."""
        self.background += 1
        self.calendar.push(event, time)

    def wake(self, task: Task, tasks: Chain) -> None:
        if not task.queued:
            task.queued = True
            tasks.push(task)

    def next_time(self) -> float:
        if self.transit.size:
            return self.now
        return self.calendar.top_time() if self.calendar.size else INFINITY

    def arrival_is_next(self) -> bool:
        if not self.transit.size:
            return False
        if not self.calendar.size or self.calendar.top_time() > self.now:
            return True
        return self.transit.first_order() < self.calendar.top_order()

    def next_event(self) -> Any:
        return self.transit.first() if self.arrival_is_next() else self.calendar.at(0)

    def has_job_events(self) -> bool:
        return self.transit.size > 0 or self.calendar.size > self.background

    def advance(self, count: int, barrier: float) -> None:
        """Runs at most `count` events from before `barrier`. After the first, it stops when none concerns a job."""
        last = self.events + count
        while True:
            if self.arrival_is_next():
                self.transit.fire_first()
            else:
                time = self.calendar.top_time()
                if time >= barrier:
                    return
                self.now = time
                self.calendar.fire_top()
            self.events += 1
            if self.unblocking.size or self.dispatching.size:
                self.settle()
            if self.events == last or not self.has_job_events():
                return

    def settle(self) -> None:
        """Moves blocked jobs into freed places, and only then gives out the servers and units left free."""
        calendar = self.calendar
        if calendar.size and calendar.top_time() == self.now and calendar.top_order() < self.departure_order:
            return  # nothing starts until all of this instant's timetable changes are in force
        while self.unblocking.size or self.dispatching.size:
            task = self.unblocking.pop() if self.unblocking.size else self.dispatching.pop()
            task.queued = False
            task.fire()
