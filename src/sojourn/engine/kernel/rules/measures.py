"""The meters of a model's own measures: of jobs as they leave, and of states while they last."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from sojourn.engine.fields import FIELDS, MEASURE_FIELDS, MeterLabel
from sojourn.engine.kernel.core.buffers import Buffer
from sojourn.engine.kernel.core.evaluators import RuleEvaluator
from sojourn.engine.kernel.core.jobs import Job, JobObserver
from sojourn.engine.kernel.core.primitives import cast, rarely
from sojourn.engine.kernel.core.reactions import Reaction, Stage
from sojourn.engine.kernel.core.scheduler import Scheduler
from sojourn.engine.kernel.core.tallies import Meter, MeterReading


class MeasureTally:
    """One measure's values in one period."""

    def __init__(self) -> None:
        self.measured = self.weight = self.highest = 0.0
        # A per_job measure's histograms: of the values from 0 up, and of the others' sizes.
        self.from_zero: Any = None
        self.below_zero: Any = None

    def add(self, value: float, weight: float) -> None:
        """A job has a weight of 1, and a state has the time that it lasted."""
        if rarely(value > self.highest or self.weight == 0):
            self.highest = value
        self.measured += value * weight
        self.weight += weight


class MeasureMeter(Meter):
    """It has a tally for each period that has begun."""

    def __init__(self, label: MeterLabel) -> None:
        Meter.__init__(self, label)
        self.tallies: list[MeasureTally] = []
        self.padding = len(FIELDS) - len(MEASURE_FIELDS)

    def read(self, now: float, in_later_period: bool) -> MeterReading:
        reading = MeterReading()
        reading.span = now
        return reading

    def copy_of(self, period: int) -> MeasureTally:
        """The period's figures so far, which are none if it has not begun."""
        copy = MeasureTally()
        if 0 <= period < len(self.tallies):
            tally = self.tallies[period]
            copy.measured, copy.weight, copy.highest = tally.measured, tally.weight, tally.highest
        return copy

    def write_tally(self, cells: Buffer, tally: MeasureTally) -> None:
        """Adds `fields.MEASURE_FIELDS`, and zeros for the rest of the row."""
        cells.add(tally.measured)
        cells.add(tally.weight)
        cells.add(tally.highest)
        for _ in range(self.padding):
            cells.add(0.0)


class JobMeter(MeasureMeter):
    """A `per_job` measure. `histograms` gives the pair that a period's values go into."""

    def __init__(self, label: MeterLabel, histograms: Callable[[int], Any]) -> None:
        MeasureMeter.__init__(self, label)
        self.histograms = histograms

    def begin_period(self, now: float, measured: bool) -> None:
        if measured:
            tally = MeasureTally()
            tally.from_zero, tally.below_zero = self.histograms(len(self.tallies))
            self.tallies.append(tally)

    def write(self, cells: Buffer, period: int, before: MeterReading, after: MeterReading) -> None:
        self.write_tally(cells, self.copy_of(period))


class JobProbe(JobObserver):
    """Works out one measure at one place, or at the exit. `following` is the next measure there."""

    def __init__(
        self, meter: JobMeter, rule: RuleEvaluator, condition: Any, is_at_exit: bool, following: Any
    ) -> None:
        self.meter = meter
        self.rule = rule
        self.condition = condition
        self.is_at_exit = is_at_exit
        self.following = following

    def note(self, job: Job) -> None:
        if self.is_at_exit:
            period = job.entry_tally.period
        elif job.present:
            period = job.tally.period
        else:  # it was dropped or balked in the instant in which it was offered
            period = job.terms.account.tally.period
        if period >= 0 and (self.condition is None or self.condition.holds(job, None, None)):
            value = self.rule.to_average(job)
            tally = cast(MeasureTally, self.meter.tallies[period])
            tally.add(value, 1.0)
            if value < 0:
                tally.below_zero.count(-value)
            else:
                tally.from_zero.count(value)
        if rarely(self.following is not None):
            self.following.note(job)


class StateMeter(MeasureMeter):
    """An `over_time` measure. Its `value` has held from `since`, and matters if it `counts`."""

    def __init__(self, label: MeterLabel, scale: float) -> None:
        MeasureMeter.__init__(self, label)
        self.scale = scale
        self.tally: Any = None  # outside the window there is none
        self.value = self.since = 0.0
        self.counts = False

    def credit(self, now: float) -> None:
        """Tallies the time at the present value. A state that lasted no time leaves no trace."""
        if now > self.since:
            if self.counts and self.tally is not None:
                self.tally.add(self.value, now - self.since)
            self.since = now

    def begin_period(self, now: float, measured: bool) -> None:
        self.credit(now)
        self.tally = None
        if measured:
            self.tally = MeasureTally()
            self.tallies.append(self.tally)

    def write(self, cells: Buffer, period: int, before: MeterReading, after: MeterReading) -> None:
        tally = self.copy_of(period)
        stretch = after.span - max(self.since, before.span)
        if self.counts and stretch > 0:
            tally.add(self.value, stretch)
        tally.measured /= self.scale
        tally.weight /= self.scale
        self.write_tally(cells, tally)


class StateProbe(Reaction):
    """Works out an `over_time` measure afresh whenever something that it reads has changed."""

    def __init__(
        self, scheduler: Scheduler, meter: StateMeter, rule: RuleEvaluator, condition: Any
    ) -> None:
        Reaction.__init__(self, scheduler, Stage.MEASURE)
        self.meter = meter
        self.rule = rule
        self.condition = condition

    def run(self) -> None:
        meter = self.meter
        meter.credit(self.scheduler.now)
        meter.counts = self.condition is None or self.condition.holds(None, None, None)
        if meter.counts:
            meter.value = self.rule.to_average(None)
