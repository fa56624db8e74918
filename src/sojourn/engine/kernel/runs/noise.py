"""Measures a replication's luck, as sums whose mean is exactly 0: the control variates.

A draw less its mean is noise. It is counted as it leaves its stream, before anything has read it,
and times weights that were fixed before then. So no weight can depend on it, whatever the model
goes on to do with the value. A weight that describes the queue badly costs precision, never truth.
"""

from __future__ import annotations

from typing import Any

from sojourn.engine.fields import MeterLabel
from sojourn.engine.kernel.core.buffers import Buffer
from sojourn.engine.kernel.core.primitives import cast, sqrt_of
from sojourn.engine.kernel.core.streams import Tap
from sojourn.engine.kernel.core.system import SystemState
from sojourn.engine.kernel.core.tallies import Account, Meter, MeterReading, StaffAccount
from sojourn.engine.kernel.nodes.places import Place


class NoiseSum:
    """Noise of one kind, in jobs."""

    def __init__(self) -> None:
        self.amount = 0.0


class NoiseLink:
    """Adds a multiple of a draw's noise to one sum. The links of one draw form a chain."""

    def __init__(self, target: NoiseSum, factor: float, following: Any) -> None:
        self.target = target
        self.factor = factor
        self.following = following


def spread_noise(link: Any, noise: float) -> None:
    """Along a chain, which may be empty."""
    while link is not None:
        link.target.amount += link.factor * noise
        link = link.following


def positive_part(number: float) -> float:
    """Without a branch, which a queue that keeps emptying would make hard to predict."""
    return 0.5 * (number + abs(number))


class NoiseTally:
    """One period's `fields.NOISE_FIELDS`."""

    def __init__(self) -> None:
        self.inflow = self.service = self.upstream = self.squares = 0.0
        self.by_work = self.by_backlog = self.by_root = 0.0
        self.by_full = self.by_near = self.by_lately = 0.0
        self.inflow_by_backlog = self.service_by_lately = self.upstream_by_backlog = 0.0
        self.far = self.far_by_backlog = 0.0
        self.opening = self.closing = 0.0

    def write(self, cells: Buffer) -> None:
        """Adds them in that order."""
        cells.add(self.inflow)
        cells.add(self.service)
        cells.add(self.upstream)
        cells.add(self.squares)
        cells.add(self.by_work)
        cells.add(self.by_backlog)
        cells.add(self.by_root)
        cells.add(self.by_full)
        cells.add(self.by_near)
        cells.add(self.by_lately)
        cells.add(self.inflow_by_backlog)
        cells.add(self.service_by_lately)
        cells.add(self.upstream_by_backlog)
        cells.add(self.far)
        cells.add(self.far_by_backlog)
        cells.add(self.opening)
        cells.add(self.closing)


NO_NOISE = NoiseTally()
NO_READING = MeterReading()


class NoiseMeter(Meter):
    """The noise in one station's flow of work, or with no places in the whole system's.

    Noise gathers in four sums, and is weighted only at the next `look`, by the weights of the last.
    That makes a draw cheap for the stations around it. `far` is the whole network's, and is shared.
    """

    def __init__(self, name: str, system: SystemState, far: NoiseSum) -> None:
        Meter.__init__(self, MeterLabel("noise", name, name))
        self.system = system
        self.places: list[Place] = []
        self.staffings: list[StaffAccount] = []
        self.accounts: list[Account] = []  # only where jobs can leave with work undone
        self.inflow = NoiseSum()
        self.service = NoiseSum()
        self.upstream = NoiseSum()
        self.squares = NoiseSum()
        self.far = far
        self.far_seen = 0.0
        self.tally = NoiseTally()
        self.tallies: list[NoiseTally] = []  # of the measured periods
        self.jobs_per_tick = 0.0  # of service. With 0, the jobs present stand in for their work
        self.in_hand = 1.0  # the work that a busy server usually has left
        self.does_all_work = False  # whether `work` is sure to be true, and not only a weight
        self.is_unlimited = False  # then its servers are the most that were ever needed at once
        self.work = 0.0  # drawn and not yet done, in mean service times
        self.busy_before = 0.0
        self.unserved = 0.0  # the jobs whose work was drawn, less those known to be lost
        self.looked_at = -1.0
        # The weights. A mean wait goes by the backlog, and a share by something that levels off.
        self.excess = 0.0  # the work, less what the servers usually have in hand
        self.backlog = 0.0  # the work that an arrival would wait for
        self.root = 0.0  # of the backlog
        self.full = 0.0  # 1 if no server is idle
        self.near = 0.0  # from 0 to 1, as the idle servers fall to none
        self.lately = 0.0  # the mean of that over the last few service times

    def settle(self) -> None:
        """Books the noise that has gathered."""
        tally = self.tally
        inflow, service, upstream = self.inflow.amount, self.service.amount, self.upstream.amount
        squares, far = self.squares.amount, self.far.amount - self.far_seen
        self.inflow.amount = self.service.amount = self.upstream.amount = self.squares.amount = 0.0
        self.far_seen = self.far.amount
        net = inflow + service + upstream
        tally.inflow += inflow
        tally.service += service
        tally.upstream += upstream
        tally.squares += squares
        tally.by_work += net * self.excess
        tally.by_backlog += net * self.backlog
        tally.by_root += net * self.root
        tally.by_full += net * self.full
        tally.by_near += net * self.near
        tally.by_lately += net * self.lately
        tally.inflow_by_backlog += inflow * self.backlog
        tally.service_by_lately += service * self.lately
        tally.upstream_by_backlog += upstream * self.backlog
        tally.far += far
        tally.far_by_backlog += far * self.backlog

    def look(self) -> None:
        """Fixes the weights of the noise to come, from the station as it is now."""
        now = self.system.now
        self.settle()
        self.looked_at = now
        jobs = idle = servers = busy = 0.0
        for index in range(len(self.places)):
            jobs += cast(Place, self.places[index]).occupied
        for index in range(len(self.staffings)):
            staffing = cast(StaffAccount, self.staffings[index])
            idle += staffing.idle.count
            servers += staffing.idle.count + staffing.busy.count
            busy += staffing.busy.area(now)
        if self.jobs_per_tick == 0:
            self.work = jobs
        else:
            self.work = positive_part(self.work - (busy - self.busy_before) * self.jobs_per_tick)
            self.busy_before = busy
            if len(self.accounts):
                self.forget_lost_work(jobs)
        self.excess = self.work - self.in_hand * servers
        self.backlog = positive_part(self.excess + self.in_hand)
        self.root = sqrt_of(self.backlog)
        self.full = idle < 1
        self.near = (servers + 1) / (servers + 1 + 2 * idle * idle)
        self.lately += (self.near - self.lately) / (2 * servers + 2)

    def forget_lost_work(self, jobs: float) -> None:
        """A job that left unserved is taken to have had its share, so errors don't pile up."""
        lost = self.unserved - jobs
        for index in range(len(self.accounts)):
            lost -= cast(Account, self.accounts[index]).departures
        if lost > 0:
            self.work *= jobs / (jobs + lost)
            self.unserved -= lost

    def level(self, now: float) -> float:
        """The backlog, or how far short of one it is. It goes by the state alone, never by a guess.

        So in steady state it has the same distribution at both ends of a window.
        """
        work = servers = busy = 0.0
        for index in range(len(self.places)):
            work += cast(Place, self.places[index]).occupied
        for index in range(len(self.staffings)):
            staffing = cast(StaffAccount, self.staffings[index])
            servers += staffing.idle.count + staffing.busy.count
            busy += staffing.busy.area(now)
            work += (self.in_hand - 1) * staffing.busy.count
        if self.does_all_work:
            work = positive_part(self.work - (busy - self.busy_before) * self.jobs_per_tick)
        return work if self.is_unlimited else work - self.in_hand * (servers - 1)

    def begin_period(self, now: float, measured: bool) -> None:
        self.settle()
        level = self.level(now)
        self.tally.closing = level
        self.tally = NoiseTally()
        self.tally.opening = level
        if measured:
            self.tallies.append(self.tally)

    def read(self, now: float, in_later_period: bool) -> MeterReading:
        return NO_READING

    def write(self, cells: Buffer, period: int, before: MeterReading, after: MeterReading) -> None:
        """Its row is of `fields.NOISE_FIELDS`."""
        self.settle()
        tally = self.tallies[period] if 0 <= period < len(self.tallies) else NO_NOISE
        tally.write(cells)


class AmountTap(Tap):
    """Of a time or a count. Its noise is the value over its mean, less 1.

    The `meter`, if any, takes a fresh look first. `second` is the mean of the noise's square.
    Most chains of `links` have only one, so the first is followed directly. `square` is one link.
    """

    def __init__(self, mean: float, second: float, links: NoiseLink, square: NoiseLink) -> None:
        self.per_mean = 1 / mean
        self.second = second
        self.links = links
        self.square = square
        self.meter: Any = None
        self.is_work = False  # whether it is a service time at that meter's station

    def note(self, value: float) -> None:
        if self.meter is not None and self.meter.looked_at != self.meter.system.now:
            self.meter.look()
        noise = value * self.per_mean - 1
        self.links.target.amount += self.links.factor * noise
        if self.links.following is not None:
            spread_noise(self.links.following, noise)
        self.square.target.amount += self.square.factor * (noise * noise - self.second)
        if self.is_work:
            self.meter.work += value * self.meter.jobs_per_tick
            self.meter.unserved += 1.0


class PickTap(Tap):
    """Of a choice. Each outcome has a chain, whose factors average 0 over the outcomes."""

    def __init__(self, outcomes: list[Any]) -> None:
        self.outcomes = outcomes

    def note(self, value: float) -> None:
        outcome = int(value)
        spread_noise(cast(NoiseLink, self.outcomes[outcome]), 1.0)
