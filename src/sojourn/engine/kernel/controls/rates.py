"""A source whose rate follows a rule.

Each gap is a unit exponential, which is used up at the current rate. So arrivals are exactly
Poisson, and job k uses the same draw whatever the rate does.
"""

from __future__ import annotations

from sojourn.engine.kernel.controls.followers import not_negative
from sojourn.engine.kernel.core.evaluators import RuleEvaluator
from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.primitives import INFINITY, KernelEvent
from sojourn.engine.kernel.core.reactions import Reaction, Stage
from sojourn.engine.kernel.core.scheduler import Phase, order_of
from sojourn.engine.kernel.core.streams import RandomStream, rounder
from sojourn.engine.kernel.nodes.sources import Gaps, SourceNode


class OpenGaps(Gaps):
    """Gives gaps of no length, and keeps their draws for the source to time."""

    def __init__(self, unit_exponentials: RandomStream) -> None:
        Gaps.__init__(self, unit_exponentials)
        self.drawn = 0.0  # empty batches add theirs to the next one's
        self.begins = 0.0

    def next(self, now: float) -> float:
        self.drawn += self.stream.next()
        self.begins = now
        return 0.0


class RuledSource(SourceNode):
    """It can't know whether a gap will end by its `until`, so it takes back one that doesn't."""

    def follow(self, rate: RuleEvaluator, unit_exponentials: RandomStream) -> None:
        """Completes it, in place of giving it gaps."""
        self.rule = rate
        self.gaps = self.open_gaps = OpenGaps(unit_exponentials)
        self.closing = Closing(self)
        self.is_timed = False  # whether it holds a job whose gap follows the rate
        self.holds_injected = False
        self.rate = 0.0  # per tick
        self.needed = 0.0  # what was left of the draw at the time `since`
        self.since = 0.0

    def open(self) -> None:
        if self.until < INFINITY:
            self.system.schedule_background(self.closing, self.until)
        SourceNode.open(self)
        self.begin_gap(False)

    def complete(self, event: KernelEvent) -> None:
        has_injected = self.injected.size > 0
        self.is_timed = False
        SourceNode.complete(self, event)
        self.begin_gap(has_injected)

    def unblock(self, job: Job) -> None:
        has_injected = self.injected.size > 0
        SourceNode.unblock(self, job)
        self.begin_gap(has_injected)

    def arrive(self, job: Job) -> None:
        SourceNode.arrive(self, job)
        self.begin_gap(True)

    def begin_gap(self, is_injected: bool) -> None:
        """Times the gap that has just been drawn, if one has. A `first` is not drawn."""
        drawn = self.open_gaps.drawn
        self.open_gaps.drawn = 0.0
        if self.job is not None and drawn > 0:
            self.is_timed = True
            self.holds_injected = is_injected
            self.needed = drawn
            self.since = self.open_gaps.begins
            self.rate = not_negative(self.rule, "a rate") / self.rule.scale
            self.schedule()

    def update(self) -> None:
        """Carries on with what is left of the gap, at the rule's value now."""
        if self.is_timed:
            now = self.system.now
            rate = not_negative(self.rule, "a rate") / self.rule.scale
            if rate != self.rate:
                if now > self.since:
                    self.needed = max(self.needed - (now - self.since) * self.rate, 0.0)
                    self.since = now
                self.rate = rate
                self.schedule()

    def schedule(self) -> None:
        """Puts the gap's end in the calendar, if it has one at this rate."""
        self.system.cancel(self.departure)
        gap = self.needed / self.rate if self.rate > 0 else INFINITY
        is_due = gap < 1e100 and (self.holds_injected or self.since + gap <= self.until)
        if is_due:
            shift = rounder(gap)
            self.system.calendar.push(self.departure, self.since + ((gap + shift) - shift))
        if is_due != self.job.present:
            self.count_jobs(is_due)

    def count_jobs(self, is_due: bool) -> None:
        """A job that may never be sent is no arrival, and no run is kept going for it."""
        sign = 1.0 if is_due else -1.0
        seen = 0.0
        job = self.job
        while job is not None:
            seen += sign
            job.present = is_due
            job.tally.arrivals += sign
            job.tally.started += sign
            job.tally.at_once += sign
            job.tally.jobs_seen += seen
            job = job.mate

    def is_stalled(self) -> bool:
        """Whether it has a job that only a higher rate would send."""
        return self.is_timed and self.departure.position < 0

    def close(self) -> None:
        """At its `until`, unmakes the jobs whose gap has not ended."""
        if not self.is_stalled() or self.holds_injected:
            return
        last_change = self.census.last_change
        while self.job is not None:
            job = self.job
            self.job = job.mate
            job.mate = None
            job.terms.account.arrivals -= 1.0
            job.terms.account.remove(self.system.now)
            self.occupied -= 1
            self.system.recycle(job)
        self.census.last_change = last_change
        self.is_timed = False
        self.left = 0.0
        has_injected = self.injected.size > 0
        self.supply()
        self.begin_gap(has_injected)


class Closing(KernelEvent):
    """A ruled source's `until`."""

    def __init__(self, source: RuledSource) -> None:
        self.source = source
        self.order = order_of(Phase.TIMETABLE) + (1 << 34)

    def fire(self) -> None:
        self.source.system.background -= 1
        self.source.close()


class RateFollower(Reaction):
    """Tells a source that its rate may have changed."""

    def __init__(self, source: RuledSource) -> None:
        self.source = source
        Reaction.__init__(self, self.source.system, Stage.TIMING)

    def run(self) -> None:
        self.source.update()
