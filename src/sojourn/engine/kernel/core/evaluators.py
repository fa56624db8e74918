"""Works out the model's rules during a run, and keeps its variables."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from sojourn import limits
from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.primitives import INFINITY, rarely
from sojourn.engine.kernel.core.scheduler import Scheduler
from sojourn.engine.kernel.core.streams import RandomStream, to_ticks
from sojourn.errors import InputError, plain


def is_equal(a: float, b: float) -> bool:
    """As expressions have it: numbers that differ only by rounding are one decimal."""
    gap = abs(a - b)
    return a == b or (gap <= 1e-14 * min(abs(a), abs(b)) and gap < INFINITY)


def is_less(a: float, b: float) -> bool:
    """By more than rounding."""
    return a < b and not is_equal(a, b)


class Operand:
    """One step of a rule's program. On its own it is a number, which may be set from outside."""

    def __init__(self, number: float = 0.0) -> None:
        self.number = number
        self.is_number = type(self) in (Operand, Variate, VariableState)
        self.slot = -1  # of the job, if that is where its value is
        # Makes the error for a cause and a job. Every operand of a rule has the same one.
        self.fault: Any = None

    def value(self, job: Any, server: Any, here: Any, there: Any) -> float:
        """Never NaN. What the rule's key doesn't have is None."""
        return self.number

    def read(self, job: Any, server: Any, here: Any, there: Any) -> float:
        """`value`, which for a plain number or a slot that is set costs no call."""
        if self.is_number:
            return self.number
        if job is not None and self.slot >= 0:
            number: float = job.slots[self.slot]
            if number == number:
                return number
        return self.value(job, server, here, there)


class Variate(Operand):
    """A base variate that is drawn afresh for each evaluation. They form a chain."""

    def __init__(self, stream: RandomStream, following: Variate | None) -> None:
        Operand.__init__(self)
        self.stream = stream
        self.following: Any = following

    def renew(self) -> None:
        """Draws this one and all that follow, whichever of them the rule then reads."""
        self.number = self.stream.next()
        if rarely(self.following is not None):
            self.following.renew_rest()

    def renew_rest(self) -> None:
        """The same in a loop, since there may be thousands."""
        variate: Variate | None = self
        while variate is not None:
            variate.number = variate.stream.next()
            variate = variate.following


class CalledOperand(Operand):
    """A Python function of the user's, wrapped to take the same arguments as `value`."""

    def __init__(self, function: Callable[[Any, Any, Any, Any], float]) -> None:
        Operand.__init__(self)
        self.function = function

    def value(self, job: Any, server: Any, here: Any, there: Any) -> float:
        return self.function(job, server, here, there)


class RuleEvaluator:
    """A rule at one place, which is `here` to it. Copies of a station share the operands."""

    def __init__(
        self,
        rule: Any,
        root: Operand,
        variates: Variate | None,
        here: Any,
        scheduler: Scheduler,
        scale: float,
        fault: Any,
    ) -> None:
        self.fault = fault
        self.rule = rule
        self.root = root
        self.variates: Any = variates
        self.here = here
        self.scheduler = scheduler
        self.scale = scale
        self.longest = 0.0  # of the finite times that it has given, in ticks

    def value(self, job: Any, server: Any, there: Any) -> float:
        """In the model's unit. It may be infinite."""
        if rarely(self.variates is not None):
            self.variates.renew()
        return self.root.read(job, server, self.here, there)

    def evaluate(self, job: Any = None, server: Any = None, there: Any = None) -> float:
        """`value`, for code that is not compiled."""
        return self.value(job, server, there)

    def holds(self, job: Any, server: Any, there: Any) -> bool:
        """Any number but 0 is true."""
        return self.value(job, server, there) != 0

    def finite(self, job: Any, server: Any, there: Any) -> float:
        """For a value that is kept or averaged."""
        number = self.value(job, server, there)
        if rarely(not abs(number) < 1e100):
            raise self.not_finite(number, job)
        return number

    def to_average(self, job: Any) -> float:
        """For a measure. It refuses a value so large that sums of its powers would overflow."""
        number = self.finite(job, None, None)
        if rarely(abs(number) > 1e18):
            cause = f"it gave {number:g}, but a measure must stay within {limits.LARGEST_NUMBER:g}."
            raise self.refusal(cause, job)
        return number

    def ticks(self, job: Any, server: Any, there: Any) -> float:
        """For a length of time that has to end."""
        ticks = self.ticks_or_endless(job, server, there)
        if rarely(not ticks < 1e100):
            raise self.not_finite(ticks / self.scale, job)
        return ticks

    def ticks_or_endless(self, job: Any, server: Any, there: Any) -> float:
        """For a limit, such as a job's patience, that may be infinite."""
        time = self.value(job, server, there)
        return self.below_zero(time, job) if rarely(time < 0) else self.in_ticks(time)

    def ticks_left(self, job: Any) -> float:
        """For a time limit, which may be infinite, or with -1 may have passed already."""
        time = self.value(job, None, None)
        if time >= 0:
            return self.in_ticks(time)
        return 0.0 if self.is_rounding(time) else -1.0

    def in_ticks(self, time: float) -> float:
        """It keeps the longest, by which a run can tell that all were too short for its clock."""
        ticks = to_ticks(time, self.scale)
        if rarely(self.longest < ticks < INFINITY):
            if self.longest == 0:
                self.scheduler.timed_rules.append(self)
            self.longest = ticks
        return ticks

    def is_rounding(self, time: float) -> bool:
        """Whether a time is below 0 only by the clock's rounding, as job.due - now may be."""
        return -time * self.scale <= self.scheduler.now * 1e-14

    def below_zero(self, time: float, job: Any) -> float:
        """An error, unless it is only rounding."""
        if self.is_rounding(time):
            return 0.0
        cure = "Keep it from falling below 0, as in max(0, ...)."
        raise self.refusal(f"it gave {plain(time)}, but a time can't be negative. {cure}", job)

    def not_finite(self, number: float, job: Any) -> InputError:
        """The error for a value that is infinite, or so large that sums of it soon would be."""
        cure = "Limit it, as in min(..., 1000)."
        return self.refusal(f"it gave {number:g}, but it must give a finite number. {cure}", job)

    def refusal(self, cause: str, job: Any) -> InputError:
        """The error that stops the run, with the rule's key, the time and the job."""
        error: InputError = self.fault(cause, job)
        return error


class Watcher:
    """Something that must look again when a variable changes."""

    def notice(self) -> None:
        """Called as the variable is set, which may be in the middle of any event."""
        raise NotImplementedError


class VariableState(Operand):
    """One of the model's `variables`. Rules that read it have it as an operand."""

    def __init__(self, name: str, scheduler: Scheduler) -> None:
        Operand.__init__(self)
        self.name = name
        self.scheduler = scheduler
        self.watchers: list[Watcher] = []

    def set(self, number: float) -> None:
        """Tells its watchers, unless it had this value already."""
        if number != self.number:
            self.number = number
            if self.scheduler.recording:
                self.scheduler.record("set", None, None, None, (self.name, number))
            for watcher in self.watchers:
                watcher.notice()


class Setter:
    """One entry of `assign`, or of a source's `attributes`."""

    def __init__(self, evaluator: RuleEvaluator) -> None:
        self.evaluator = evaluator

    def run(self, job: Any, server: Any) -> None:
        """Works out the value, and stores it."""
        self.store(job, self.evaluator.finite(job, server, None))

    def store(self, job: Any, number: float) -> None:
        """Puts a value that was worked out, now or earlier, in its place."""
        raise NotImplementedError


class VariableSetter(Setter):
    """Sets a variable."""

    def __init__(self, evaluator: RuleEvaluator, variable: VariableState) -> None:
        Setter.__init__(self, evaluator)
        self.variable = variable

    def store(self, job: Any, number: float) -> None:
        self.variable.set(number)


class AttributeSetter(Setter):
    """Sets one of a job's slots or, with a `slot` of -1, an entry of the dict that Python sees."""

    def __init__(self, evaluator: RuleEvaluator, name: str, slot: int) -> None:
        Setter.__init__(self, evaluator)
        self.name = name
        self.slot = slot

    def store(self, job: Job, number: float) -> None:
        if self.slot >= 0:
            job.slots[self.slot] = number
        elif job.attributes is None:
            job.attributes = {self.name: number}
        else:
            job.attributes[self.name] = number
        if rarely(self.evaluator.scheduler.recording):
            self.evaluator.scheduler.record("set", None, job, None, (self.name, number))
