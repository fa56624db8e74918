"""The operands that read the clock, a job or its server."""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.evaluators import Operand
from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.primitives import floor_of
from sojourn.engine.kernel.core.scheduler import Scheduler
from sojourn.errors import InputError, shorten
from sojourn.model.distributions.user_defined import finite_number
from sojourn.vocabulary import Sentence


class ClockOperand(Operand):
    """`now`. Its subclasses give other times, also in the model's unit."""

    def __init__(self, scheduler: Scheduler, scale: float) -> None:
        Operand.__init__(self)
        self.scheduler = scheduler
        self.scale = scale

    def value(self, job: Any, server: Any, here: Any, there: Any) -> float:
        return self.scheduler.now / self.scale


class TimetableOperand(ClockOperand):
    """A timetable's value now. It catches up when it is read, and so needs no events."""

    def __init__(self, scheduler: Scheduler, scale: float) -> None:
        ClockOperand.__init__(self, scheduler, scale)
        self.steps: Any = None

    def value(self, job: Any, server: Any, here: Any, there: Any) -> float:
        now = self.scheduler.now
        if now - self.steps.ends > self.steps.period:
            self.steps.skip_periods(floor_of((now - self.steps.ends) / self.steps.period))
        while self.steps.ends <= now:
            self.steps.advance()
        number: float = self.steps.value
        return number


class AgeOperand(ClockOperand):
    """job.age."""

    def value(self, job: Job, server: Any, here: Any, there: Any) -> float:
        return (self.scheduler.now - job.entered) / self.scale


class WaitedOperand(ClockOperand):
    """job.waited."""

    def value(self, job: Job, server: Any, here: Any, there: Any) -> float:
        return job.waited_by(self.scheduler.now) / self.scale


class IdleOperand(ClockOperand):
    """server.idle_for."""

    def value(self, job: Any, server: Any, here: Any, there: Any) -> float:
        ticks: float = server.idle_for()
        return ticks / self.scale


class NumberOperand(Operand):
    """job.number."""

    def value(self, job: Job, server: Any, here: Any, there: Any) -> float:
        return float(job.number)


class StepOperand(Operand):
    """job.step, which is 0 for a job that is on no route."""

    def value(self, job: Job, server: Any, here: Any, there: Any) -> float:
        return job.visit_step + 1.0


class ClassOperand(Operand):
    """The index of the job's class."""

    def value(self, job: Job, server: Any, here: Any, there: Any) -> float:
        return float(job.visit_class)


class MembershipOperand(Operand):
    """Whether the job is of one of some classes. `answers` has a flag for each class there is."""

    def __init__(self, answers: list[bool]) -> None:
        Operand.__init__(self)
        self.answers = answers

    def value(self, job: Job, server: Any, here: Any, there: Any) -> float:
        return 1.0 if self.answers[job.visit_class] else 0.0


class ServedOperand(Operand):
    """job.served."""

    def value(self, job: Job, server: Any, here: Any, there: Any) -> float:
        return 1.0 if job.served else 0.0


class SlotOperand(Operand):
    """A slot that was filled when the job was offered: one of the visit's base variates."""

    def __init__(self, slot: int) -> None:
        Operand.__init__(self)
        self.slot = slot

    def value(self, job: Job, server: Any, here: Any, there: Any) -> float:
        number: float = job.slots[self.slot]
        return number


class VisitsOperand(Operand):
    """job.visits, whose slot depends on the node."""

    def value(self, job: Job, server: Any, here: Any, there: Any) -> float:
        number: float = job.slots[job.terms.rules.visits_slot]
        return number


class AttributeOperand(Operand):
    """job.NAME, from its slot or, with a `slot` of -1, from the dict that Python sees."""

    def __init__(self, name: str, slot: int) -> None:
        Operand.__init__(self)
        self.name = name
        self.slot = slot

    def value(self, job: Job, server: Any, here: Any, there: Any) -> float:
        if self.slot < 0:
            return self.look_up(job)
        number: float = job.slots[self.slot]
        if number != number:
            raise self.missing(job)
        return number

    def look_up(self, job: Job) -> float:
        """A function may have put anything there."""
        if job.attributes is None or self.name not in job.attributes:
            raise self.missing(job)
        kept = job.attributes[self.name]
        number = float(kept) if isinstance(kept, bool) else finite_number(kept)
        if number is None:
            cause = f"the attribute {self.name} is {shorten(repr(kept))}."
            raise self.fault(f"{cause} An expression can read only a finite number.", job)
        return number

    def missing(self, job: Job) -> InputError:
        """The error for a job that nothing has given this attribute."""
        if job.origin is None:
            cause = "It came from no source, so set it with assign before it is read."
        else:
            cause = f"It came from {job.origin.name}, so add {self.name} to the attributes there."
        error: InputError = self.fault(
            Sentence("the job has no attribute {}. {}", self.name, cause), job
        )
        return error


class PreviousOperand(Operand):
    """Reads the last job that the server started, which for its first job is that job itself."""

    def __init__(self, operand: Operand) -> None:
        Operand.__init__(self)
        self.operand = operand

    def value(self, job: Any, server: Any, here: Any, there: Any) -> float:
        if server.previous is None:
            return self.operand.value(job, server, here, there)
        return self.operand.value(server.previous, server, here, there)


class ServerOperand(Operand):
    """server.NAME, from each named server's value."""

    def __init__(self) -> None:
        Operand.__init__(self)
        self.by_team: dict[str, float] = {}

    def value(self, job: Any, server: Any, here: Any, there: Any) -> float:
        if server is None:
            cure = Sentence("Ask job.served first, or use an attribute of the job.")
            raise self.fault(
                Sentence("it reads the server, but the job has had none here. {}", cure), job
            )
        return self.by_team[server.team.name]
