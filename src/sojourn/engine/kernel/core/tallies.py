"""The running measurements.

Reading one never changes it, so a run can be looked at and continued.
"""

from __future__ import annotations

from typing import Any

from sojourn.engine.fields import MeterLabel
from sojourn.engine.kernel.core.buffers import Buffer
from sojourn.engine.kernel.core.primitives import INFINITY, Bins, rarely


class Level:
    """A count, and its integral over time.

    The integral is kept less `count * now`, so a change needs no history.
    """

    def __init__(self) -> None:
        self.count = 0.0
        self.offset = 0.0

    def change(self, amount: float, now: float) -> None:
        """Adds to the count, which may be a fraction."""
        self.count += amount
        self.offset -= amount * now

    def area(self, now: float) -> float:
        """The integral from time 0."""
        return self.offset + self.count * now


class Waste:
    """The service given to jobs that time out.

    Some is found to be wasted only later. It is still booked in the period in which it was given,
    so that no period wastes more than it served.
    """

    def __init__(self) -> None:
        self.level = Level()  # of the service that is known to be wasted while it is given
        self.starts: list[float] = []  # of the periods so far, and of the time after them
        self.late: list[float] = []  # for each of those, what was found out afterwards

    def begin_period(self, now: float) -> None:
        """At each of the window's boundaries."""
        self.starts.append(now)
        self.late.append(0.0)

    def add(self, start: float, end: float, amount: float) -> None:
        """Books service that was given evenly between two times in the past."""
        period = len(self.starts) - 1
        until = end
        while period >= 0 and until > start:
            since = max(start, self.starts[period])
            if since < until:
                self.late[period] += amount * ((until - since) / (end - start))
                until = since
            period -= 1

    def is_in_latest_period(self, time: float) -> bool:
        """Whether no boundary has been passed since then."""
        return not self.starts or time >= self.starts[len(self.starts) - 1]

    def late_in(self, period: int) -> float:
        """What `add` has booked in the window's period with this number."""
        return self.late[period] if 0 <= period < len(self.late) else 0.0


class JobTally:
    """What became of the jobs that arrived in one period.

    Each job keeps hold of its own period's tally.

    A target of -1 means that there is none.
    """

    def __init__(self, measured: bool, waits: Any = None, responses: Any = None) -> None:
        self.measured = measured
        self.period = -1  # its number in the window, if it is measured
        self.waits = waits
        self.responses = responses
        self.arrivals = self.dropped = self.balked = self.abandoned = self.lost = 0.0
        self.timed_out = self.interrupted = 0.0
        self.merged = 0.0  # ended as a part of an assembled job. Only the system has any
        self.started = self.at_once = self.served = self.jobs_seen = 0.0
        self.wait_judged = self.wait_met = self.response_judged = self.response_met = 0.0
        self.abandon_time = self.wait = self.wait_max = self.total_wait = self.response = (
            self.response_max
        ) = 0.0

    def start(self, now: float, wait: float, target: float) -> None:
        """A job's first start of service, so long after it arrived."""
        if self.measured:
            self.started += 1.0
            if rarely(target >= 0):
                self.wait_met += is_within(wait, target, now)
            if wait > 0:
                self.wait += wait
                if rarely(wait > self.wait_max):
                    self.wait_max = wait
            else:
                self.at_once += 1.0
            self.waits.count(wait)

    def serve(self, now: float, response: float, target: float) -> None:
        """A served job has left, so long after it arrived."""
        if self.measured:
            self.served += 1.0
            self.response += response
            if rarely(response > self.response_max):
                self.response_max = response
            if rarely(target >= 0):
                self.response_judged += 1.0
                self.response_met += is_within(response, target, now)
            self.responses.count(response)

    def write(self, cells: Buffer) -> None:
        """Adds `fields.JOB_FIELDS`."""
        cells.add(self.arrivals)
        cells.add(self.dropped)
        cells.add(self.balked)
        cells.add(self.abandoned)
        cells.add(self.lost)
        cells.add(self.started)
        cells.add(self.at_once)
        cells.add(self.served)
        cells.add(self.jobs_seen)
        cells.add(self.wait_judged)
        cells.add(self.wait_met)
        cells.add(self.response_judged)
        cells.add(self.response_met)
        cells.add(self.abandon_time)
        cells.add(self.wait)
        cells.add(self.wait_max)
        cells.add(self.total_wait)
        cells.add(self.response)
        cells.add(self.response_max)


class MeterReading:
    """Totals over time since the start of the run. `peak` and `last_event` are not totals."""

    def __init__(self) -> None:
        self.span = self.jobs = self.queue = self.busy = self.blocked = 0.0
        self.away = self.present = self.departures = 0.0
        self.peak = self.last_event = 0.0
        self.setup = self.wasted = self.slots_taken = self.slots_given = 0.0

    def write_since(self, before: MeterReading, cells: Buffer) -> None:
        """Adds `fields.READING_FIELDS` for the time between the two readings."""
        # Totals are kept as differences from the clock, so a true 0 can come out a hair below it.
        cells.add(max(self.span - before.span, 0.0))
        cells.add(max(self.jobs - before.jobs, 0.0))
        cells.add(max(self.queue - before.queue, 0.0))
        cells.add(max(self.busy - before.busy, 0.0))
        cells.add(max(self.blocked - before.blocked, 0.0))
        cells.add(max(self.away - before.away, 0.0))
        cells.add(max(self.present - before.present, 0.0))
        cells.add(max(self.departures - before.departures, 0.0))
        cells.add(self.peak)
        cells.add(self.last_event)


NO_JOBS = JobTally(False)


class Meter:
    """Anything that gives a row of `fields.FIELDS` in each period."""

    def __init__(self, label: MeterLabel) -> None:
        self.label = label
        self.setup: Any = None  # the level of servers that are setting up, where any can be
        self.waste: Any = None  # where jobs can time out

    def count_setups(self) -> None:
        """Makes it keep the time that servers spend setting up."""
        self.setup = self.setup or Level()

    def count_waste(self) -> None:
        """Makes it keep the service given to jobs that time out."""
        self.waste = self.waste or Waste()

    def begin_period(self, now: float, measured: bool) -> None:
        """At each of the window's boundaries. The time after the last is not `measured`."""
        if self.waste is not None:
            self.waste.begin_period(now)

    def read_work(self, reading: MeterReading, now: float) -> None:
        """Fills in the time spent on set-ups, and on work that was known to be wasted."""
        if self.setup is not None:
            reading.setup = self.setup.area(now)
        if self.waste is not None:
            reading.wasted = self.waste.level.area(now)

    def read(self, now: float, in_later_period: bool) -> MeterReading:
        """`now` may lie ahead if nothing happens before it, and even in a period not yet begun."""
        raise NotImplementedError

    def tally_of(self, period: int) -> JobTally:
        """Of the jobs that arrived in the window's period with this number, from 0."""
        return NO_JOBS

    def write(self, cells: Buffer, period: int, before: MeterReading, after: MeterReading) -> None:
        """Adds its row for a period, from the readings at that period's two ends."""
        tally = self.tally_of(period)
        tally.write(cells)
        after.write_since(before, cells)
        cells.add(tally.timed_out)
        cells.add(tally.interrupted)
        cells.add(tally.merged)
        cells.add(max(after.setup - before.setup, 0.0))
        late = 0.0 if self.waste is None else self.waste.late_in(period)
        cells.add(max(after.wasted - before.wasted, 0.0) + late)
        cells.add(after.slots_taken - before.slots_taken)
        cells.add(after.slots_given - before.slots_given)


class Census(Meter):
    """The number of jobs at a node, all classes together."""

    def __init__(self, label: MeterLabel, occupancy: Bins | None) -> None:
        Meter.__init__(self, label)
        self.occupancy = occupancy
        self.counting = False
        self.count = 0
        self.peak = 0
        self.earlier_peak = 0
        self.last_change = 0.0
        self.since = 0.0

    def change(self, amount: int, now: float) -> None:
        """Adds to the count, and credits the histogram with the time at the old one."""
        count, stretch = self.count, now - self.since
        self.since = self.last_change = now
        self.count = count + amount
        if rarely(amount > 0 and self.count > self.peak):
            self.peak = self.count
        if self.counting:
            self.occupancy.add(count, stretch)  # type: ignore[union-attr]

    def begin_period(self, now: float, measured: bool) -> None:
        last_change = self.last_change
        self.change(0, now)
        self.last_change = last_change
        self.counting = measured and self.occupancy is not None
        self.earlier_peak = max(self.earlier_peak, self.peak)
        self.peak = self.count

    def read(self, now: float, in_later_period: bool) -> MeterReading:
        reading = MeterReading()
        reading.peak = self.count if in_later_period else self.peak
        reading.last_event = self.last_change
        return reading


class Account(Meter):
    """One class of job at one node, or in the whole system."""

    def __init__(self, label: MeterLabel, census: Any, waits: Bins, responses: Bins) -> None:
        Meter.__init__(self, label)
        self.census = census
        self.waits = waits
        self.responses = responses
        self.histograms: Any = None  # gives a period its own two, for percentiles by interval
        self.tally = JobTally(False)
        self.tallies = [self.tally]  # one for each period, and for the times before and after them
        self.jobs = Level()
        self.queue = Level()
        self.busy = Level()
        self.blocked = Level()
        self.arrivals = 0.0
        self.departures = 0.0
        self.peak = 0.0
        self.closes = INFINITY  # at a source, as for its `Staffing`

    def admit(self, now: float, target_wait: float) -> None:
        """A job has come in, and is not turned away."""
        self.jobs.change(1.0, now)
        if rarely(self.jobs.count > self.peak):
            self.peak = self.jobs.count
        self.arrivals += 1.0
        self.tally.arrivals += 1.0
        self.tally.jobs_seen += self.census.count + 1
        if rarely(target_wait >= 0):
            self.tally.wait_judged += 1.0
        self.census.change(1, now)

    def enter(self, now: float) -> None:
        """`admit` for the system as a whole, which keeps no census."""
        self.jobs.change(1.0, now)
        self.tally.arrivals += 1.0

    def replace_only_job(self, now: float) -> None:
        """`remove`, `admit` and `start` in one, where a lone job makes way for the next."""
        self.census.last_change = now
        self.arrivals += 1.0
        self.tally.arrivals += 1.0
        self.tally.jobs_seen += 1.0
        self.tally.started += 1.0
        self.tally.at_once += 1.0
        if self.tally.measured:
            self.waits.count(0.0)

    def remove(self, now: float) -> None:
        """An admitted job has left, in whatever way."""
        self.jobs.change(-1.0, now)
        self.census.change(-1, now)

    def begin_period(self, now: float, measured: bool) -> None:
        Meter.begin_period(self, now, measured)
        period = len(self.tallies) - 1
        if measured and self.histograms is not None:
            self.waits, self.responses = self.histograms(period)
        self.tally = JobTally(measured, self.waits, self.responses)
        if measured:
            self.tally.period = period
        self.tallies.append(self.tally)
        self.peak = self.jobs.count

    def read(self, now: float, in_later_period: bool) -> MeterReading:
        reading = MeterReading()
        reading.span = now
        reading.jobs = self.jobs.area(now)
        reading.queue = self.queue.area(now)
        reading.busy = self.busy.area(min(now, self.closes))
        reading.blocked = self.blocked.area(now)
        reading.departures = self.departures
        reading.peak = self.jobs.count if in_later_period else self.peak
        self.read_work(reading, now)
        return reading

    def tally_of(self, period: int) -> JobTally:
        if 0 <= period < len(self.tallies) - 1:
            tally = self.tallies[period + 1]
            if tally.measured:
                return tally
        return NO_JOBS


def is_within(duration: float, target: float, now: float) -> bool:
    """A duration is the difference of two readings of the clock, and has the clock's rounding."""
    return duration <= target + now * 4e-16


class StaffAccount(Meter):
    """How the servers of a team, or the units of a pool, spend their time.

    Each is counted in exactly one level.
    """

    def __init__(self, label: MeterLabel) -> None:
        Meter.__init__(self, label)
        self.idle = Level()
        self.busy = Level()
        self.blocked = Level()
        self.away = Level()
        self.off_duty = Level()
        self.departures = 0.0
        self.closes = INFINITY  # a source is measured only until it is used up
        self.slots: Any = None  # those of its station, if this is the first team there

    def present(self) -> float:
        """How many are on duty, with any on overtime."""
        count = self.idle.count + self.away.count + self.busy.count + self.blocked.count
        return count if self.setup is None else count + float(self.setup.count)

    def read(self, now: float, in_later_period: bool) -> MeterReading:
        now = min(now, self.closes)
        reading = MeterReading()
        reading.span = now
        reading.busy = self.busy.area(now)
        reading.blocked = self.blocked.area(now)
        reading.away = self.away.area(now)
        reading.present = reading.busy + reading.blocked + reading.away + self.idle.area(now)
        reading.departures = self.departures
        self.read_work(reading, now)
        reading.present += reading.setup
        if self.slots is not None:
            reading.slots_taken = self.slots.taken
            reading.slots_given = self.slots.given_by(now)
        return reading
