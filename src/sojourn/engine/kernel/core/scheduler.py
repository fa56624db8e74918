"""The clock, the pending events, and the order of everything that happens in one instant."""

from __future__ import annotations

from enum import IntEnum
from typing import Any

from sojourn.engine.kernel.core.primitives import Calendar, Heap, KernelEvent, LinkedList, rarely


class Phase(IntEnum):
    """Everything that is due at the same time runs in this order."""

    TIMETABLE = 0  # and after those, set-ups ending and stops that wait for a job coming due
    DEPARTURE = 1
    SERVER = 2  # returns, repairs and breakdowns
    ARRIVAL = 3
    ADMISSION = 4  # of jobs that found a station full. This and the next are postponed tasks
    START = 5  # where the choice of job could depend on the arrivals
    PATIENCE = 6  # and timeouts
    LEFTOVERS = 7  # stops that a pre-emption has cleared the way for


class Turn(IntEnum):
    """The order within `Phase.START`.

    Whatever can send more jobs in this instant goes first, so the rest see them.
    """

    INSTANT_SERVICE = 0
    REFUSALS = 1  # of pending jobs
    BALKING = 2
    LAST = 3


def turn_order(turn: Turn, station: int = 0) -> int:
    """The `order` of a postponed task, by its turn and then by its station's number."""
    return order_of(Phase.START, turn << 18 | station)


def order_of(phase: Phase, node: int = 0, team: int = 0) -> int:
    """The first `order` of a team's events in a phase. Each server adds its own number."""
    return int(phase) << 60 | node << 40 | team << 26


class Task(KernelEvent):
    """Work that an event leaves for its own end, to run once however often it is asked for."""

    def __init__(self) -> None:
        self.queued = False

    def fire(self) -> None:
        self.queued = False
        self.run()

    def run(self) -> None:
        """The work itself. From here on it can be asked for again."""
        raise NotImplementedError


class Scheduler:
    """Runs events in order of time, and within an instant in order of `Phase`."""

    def __init__(self) -> None:
        self.now = 0.0
        self.calendar = Calendar()
        self.transit = LinkedList()  # arrivals due now, which need not touch the calendar
        self.background = 0  # how many events in the calendar concern no job
        self.events = 0
        self.recording = False
        self.recorder: Any = None
        self.unsettled = False  # whether an event leaves anything to do at its end
        self.has_tasks = False  # whether any of the next three holds one
        self.unblocking = LinkedList()
        self.dispatching = LinkedList()
        self.postponed = Heap()  # until the instant's arrivals are in, by `order`
        self.before_starts = Heap()  # the reactions that have been called, by their stage
        self.after_starts = Heap()
        self.reactions = 0  # how many the model has
        self.levels_set_at = -1.0
        self.timed_rules: list[Any] = []  # the evaluators that have given a time above 0
        self.each_event: Any = None  # the signal of those that read a Python function
        self.arrival_order = order_of(Phase.ARRIVAL)
        self.patience_order = order_of(Phase.PATIENCE)
        self.departure_order = order_of(Phase.DEPARTURE)
        self.admission_order = order_of(Phase.ADMISSION)

    def record_with(self, recorder: Any) -> None:
        """From now on, `recorder` is called with the arguments of each `record`."""
        self.recorder = recorder
        self.recording = True

    def record(self, kind: str, place: Any, job: Any, server: Any, detail: Any) -> None:
        """Tells the recorder of a happening. Call it only while `recording`."""
        self.recorder(kind, place, job, server, detail)

    def send(self, arrival: KernelEvent) -> None:
        """Makes an arrival due now, after those that are due already."""
        self.arrival_order += 1
        arrival.order = self.arrival_order
        arrival.time = self.now
        self.transit.push(arrival)

    def cancel(self, event: KernelEvent) -> None:
        """Takes an event out of the calendar, if it is there."""
        if event.position >= 0:
            self.calendar.remove(event)

    def schedule_background(self, event: KernelEvent, time: float) -> None:
        """Such an event must take itself off the count when it fires."""
        self.background += 1
        self.calendar.push(event, time)

    def wake(self, task: Task, tasks: LinkedList) -> None:
        """Has a task run at the end of this event, in one of the two lists of such tasks."""
        if not task.queued:
            task.queued = self.unsettled = self.has_tasks = True
            tasks.push(task)

    def postpone(self, task: Task) -> None:
        """Has a task run once the instant's arrivals are in."""
        if not task.queued:
            task.queued = self.unsettled = self.has_tasks = True
            self.postponed.push(task, 0.0)

    def jobs_may_come(self) -> bool:
        """Whether this instant has arrivals still to run, or events that could send some."""
        if self.transit.size:
            return True
        return (
            self.calendar.top_time() == self.now
            and self.calendar.top_order() < self.admission_order
        )

    def is_quiet(self) -> bool:
        """Whether a choice made at once is the one that would follow the instant's arrivals."""
        return not (self.has_tasks or self.jobs_may_come())

    def next_time(self) -> float:
        """Of the next event, or infinity."""
        return self.now if self.transit.size else self.calendar.top_time()

    def arrival_is_next(self, top_time: float) -> bool:
        """Whether a job in transit comes before the calendar's first event."""
        return self.transit.size > 0 and (
            top_time > self.now or self.transit.first_order() < self.calendar.top_order()
        )

    def next_event(self) -> Any:
        """The one that `advance` would run first."""
        if self.arrival_is_next(self.calendar.top_time()):
            return self.transit.first()
        return self.calendar.top()

    def has_job_events(self) -> bool:
        """Whether anything is pending but shifts, breakdowns and returns."""
        return (
            self.calendar.size > self.background or self.transit.size > 0 or self.postponed.size > 0
        )

    def advance(self, count: int, barrier: float) -> None:
        """Runs at most `count` events from before `barrier`.

        After the first, it stops when none concerns a job.
        """
        last = self.events + count
        while True:
            time = self.calendar.top_time()
            if self.arrival_is_next(time):
                self.transit.fire_first()
            elif rarely(time >= barrier):
                return
            else:
                self.now = time
                self.calendar.fire_top()
            self.events += 1
            if rarely(self.unsettled) and not self.timetables_are_due():
                self.settle()
            if rarely(self.events == last or not self.has_job_events()):
                return

    def timetables_are_due(self) -> bool:
        """Nothing starts until all of an instant's timetable changes are in force."""
        return (
            self.calendar.top_time() == self.now
            and self.calendar.top_order() < self.departure_order
        )

    def settle(self) -> None:
        """Moves blocked jobs into freed places, and only then gives out servers and units."""
        if self.each_event is not None:
            self.each_event.notice()
        while True:
            if self.unblocking.size:
                self.unblocking.fire_first()
            elif self.before_starts.size:
                self.before_starts.pop().fire()
            elif self.dispatching.size:
                self.dispatching.fire_first()
            elif self.postponed.size and not self.jobs_may_come():
                self.postponed.pop().fire()
            elif self.after_starts.size and not self.starts_follow():
                self.after_starts.pop().fire()
            else:
                break
        self.has_tasks = self.postponed.size > 0
        self.unsettled = self.has_tasks or self.each_event is not None

    def set_levels(self) -> None:
        """Brings in what the instant's earlier changes mean for servers and units, once."""
        if self.levels_set_at != self.now:
            self.levels_set_at = self.now
            while self.before_starts.size:
                self.before_starts.pop().fire()

    def starts_follow(self) -> bool:
        """Whether this event's starts wait only for the jobs that it sent to arrive.

        Until then a server would seem to be free, while a job is waiting for it.
        """
        return self.postponed.size > 0 and not (
            self.calendar.top_time() == self.now
            and self.calendar.top_order() < self.admission_order
        )


def on_tick(time: float) -> float:
    """A share such as a third is inexact, so a time that misses a tick by rounding is put on it."""
    whole = (time + 2.0**52) - 2.0**52
    return whole if abs(whole - time) <= time * 1e-14 else time
