"""How a change wakes what reads it, and nothing else.

Each node, pool, variable and timetable that such a rule reads has a signal. A change only marks
the signal's reactions. They run at the end of the event, when the state is whole again.
"""

from __future__ import annotations

from enum import IntEnum

from sojourn.engine.kernel.core.evaluators import Watcher
from sojourn.engine.kernel.core.primitives import INFINITY, KernelEvent, cast
from sojourn.engine.kernel.core.scheduler import Phase, Scheduler, Task, order_of
from sojourn.engine.kernel.core.steps import Steps


class Stage(IntEnum):
    """The order of reactions. Those before `CONDITIONS` come ahead of the event's starts."""

    SERVERS = 0
    POOLS = 1  # as with timetables, the jobs that stations interrupt may free the units needed
    GATES = 2
    CONDITIONS = 3  # all are read before any control fires
    FIRINGS = 4
    TIMING = 5  # speeds and rates, which matter only once the clock moves
    MEASURE = 6


class Reaction(Task):
    """Runs at time 0, and at the end of each event in which it was called."""

    def __init__(self, scheduler: Scheduler, stage: Stage) -> None:
        Task.__init__(self)
        self.scheduler = scheduler
        self.stage = float(stage)
        is_early = stage < Stage.CONDITIONS
        self.heap = self.scheduler.before_starts if is_early else self.scheduler.after_starts
        self.scheduler.reactions += 1
        self.order = self.scheduler.reactions
        self.call()

    def call(self) -> None:
        """Asks it to run."""
        if not self.queued:
            self.queued = self.scheduler.unsettled = True
            self.heap.push(self, self.stage)


class Signal(Watcher):
    """Stands for one thing that can change."""

    def __init__(self) -> None:
        self.reactions: list[Reaction] = []
        self.relay: Signal | None = None  # to Python functions, which may read anything

    def notice(self) -> None:
        for index in range(len(self.reactions)):
            cast(Reaction, self.reactions[index]).call()
        if self.relay is not None:
            self.relay.notice()


class TimetableStep(KernelEvent):
    """The next step of a timetable that a rule reads."""

    def __init__(self, scheduler: Scheduler, steps: Steps, number: int, signal: Signal) -> None:
        self.scheduler = scheduler
        self.steps = steps
        self.signal = signal
        self.order = order_of(Phase.TIMETABLE) + number
        self.schedule()

    def schedule(self) -> None:
        """Puts the next step in the calendar, if there is one."""
        if self.steps.ends < INFINITY:
            self.scheduler.schedule_background(self, self.steps.ends)

    def fire(self) -> None:
        self.scheduler.background -= 1
        self.steps.advance()
        self.schedule()
        self.signal.notice()
