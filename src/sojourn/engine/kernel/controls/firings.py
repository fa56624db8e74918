"""The model's `controls`: when each fires, and when its values take effect."""

from __future__ import annotations

from collections import deque

from sojourn.engine.kernel.core.evaluators import RuleEvaluator, Setter
from sojourn.engine.kernel.core.primitives import INFINITY, KernelEvent
from sojourn.engine.kernel.core.reactions import Reaction, Stage
from sojourn.engine.kernel.core.scheduler import Phase, order_of
from sojourn.engine.kernel.core.system import SystemState
from sojourn.errors import KeyPath, NoAnswerError
from sojourn.vocabulary import ModelTime, Sentence

MOST_FIRINGS_AT_ONE_TIME = 100_000  # of one control, besides 20 for each job alive


class ControlState(KernelEvent):
    """What a control does when it fires. As an event, it is its next delayed values."""

    def __init__(
        self,
        path: KeyPath,
        number: int,
        system: SystemState,
        scale: float,
        setters: list[Setter],
        delay: RuleEvaluator | None,
    ) -> None:
        self.path = path
        self.number = number
        self.system = system
        self.scale = scale
        self.setters = setters
        self.delay = delay
        self.order = order_of(Phase.TIMETABLE) + (1 << 31) + number  # after the timetables' steps
        self.delayed: deque[tuple[float, list[float]]] = deque()
        self.fired_at = -1.0
        self.firings = 0  # at that time

    def act(self) -> None:
        """One firing."""
        system = self.system
        self.firings = self.firings + 1 if self.fired_at == system.now else 1
        self.fired_at = system.now
        if self.firings > MOST_FIRINGS_AT_ONE_TIME + 20 * len(system.jobs):
            raise self.failure(
                "this control keeps firing in zero time, so the clock can't advance. "
                "Give it a delay above 0, a longer `every`, or a condition that settles."
            )
        if system.recording:
            system.record("control", None, None, None, self.number)
        if self.delay is None:
            for setter in self.setters:
                setter.run(None, None)
        else:
            self.put_off(system.now + self.delay.ticks(None, None, None))

    def put_off(self, time: float) -> None:
        """Works out the values now. They wait until then, and for those of earlier firings."""
        if len(self.delayed) >= self.system.max_jobs:
            raise self.failure(
                f"{len(self.delayed):,} firings of this control await their delay, which is the "
                "limit. Shorten the delay, fire it less often, or raise run.max_jobs."
            )
        values = []
        for setter in self.setters:
            values.append(setter.evaluator.finite(None, None, None))
        if not self.delayed:
            self.system.schedule_background(self, time)
        self.delayed.append((time, values))

    def fire(self) -> None:
        system = self.system
        system.background -= 1
        values = self.delayed.popleft()[1]
        if self.delayed:
            system.schedule_background(self, max(system.now, self.delayed[0][0]))
        for index in range(len(values)):
            setter = self.setters[index]
            setter.store(None, values[index])

    def failure(self, cause: str) -> NoAnswerError:
        """The error that ends the run, with the control's place and the time."""
        now = ModelTime(self.system.now / self.scale)
        return NoAnswerError(Sentence("at time {}, {}", now, cause), self.path)


class Recurrence(KernelEvent):
    """The next firing of a control with `every`."""

    def __init__(self, control: ControlState, every: RuleEvaluator) -> None:
        self.control = control
        self.every = every
        # It sees the values that take effect as it fires.
        self.order = self.control.order + (1 << 31)

    def schedule(self) -> None:
        """An endless interval is the last."""
        system = self.control.system
        time = system.now + self.every.ticks_or_endless(None, None, None)
        if time < INFINITY:
            system.schedule_background(self, time)

    def fire(self) -> None:
        self.control.system.background -= 1
        self.control.system.set_levels()
        self.control.act()
        self.schedule()


class FirstInterval(Reaction):
    """Starts a recurrence at time 0, since nothing may be drawn while the model is built."""

    def __init__(self, recurrence: Recurrence) -> None:
        self.recurrence = recurrence
        Reaction.__init__(self, self.recurrence.control.system, Stage.TIMING)

    def run(self) -> None:
        self.recurrence.schedule()


class Firing(Reaction):
    """Fires a control whose condition has turned true, unless an earlier firing has undone that."""

    def __init__(self, control: ControlState) -> None:
        self.control = control
        Reaction.__init__(self, self.control.system, Stage.FIRINGS)
        self.is_due = False

    def run(self) -> None:
        if self.is_due:
            self.is_due = False
            self.control.act()


class Trigger(Reaction):
    """Reads the condition of a control with `when`."""

    def __init__(self, control: ControlState, condition: RuleEvaluator) -> None:
        self.firing = Firing(control)
        Reaction.__init__(self, self.firing.scheduler, Stage.CONDITIONS)
        self.condition = condition
        self.was_true = False

    def run(self) -> None:
        if self.condition.holds(None, None, None) != self.was_true:
            self.was_true = self.firing.is_due = not self.was_true
            self.firing.call()
