"""A limit on the services that may start in each period."""

from __future__ import annotations

from sojourn.engine.kernel.core.primitives import KernelEvent
from sojourn.engine.kernel.core.reactions import Reaction, Stage
from sojourn.engine.kernel.core.scheduler import Phase, order_of
from sojourn.engine.kernel.nodes.pools import Pool
from sojourn.engine.kernel.stations.shifts import ShiftChange
from sojourn.engine.kernel.stations.stations import StationNode


class SlotCount(ShiftChange):
    """Follows `count`, which matters only as a period begins."""

    def change_from(self, before: float) -> None:
        pass


class SlotBook(Reaction):
    """The slots are the units of a pool that never gets them back.

    So a lane that needs one is passed over like any other that lacks units. As a reaction, it
    renews them once all of the instant's timetables and controls have had their say in `count`.
    """

    def __init__(self, station: StationNode, pool: Pool, count: SlotCount) -> None:
        self.station = station
        Reaction.__init__(self, self.station.system, Stage.GATES)
        self.pool = pool
        self.count = count
        self.period = PeriodStart(self)
        self.is_due = False
        self.taken = self.given = 0.0  # since time 0, and `given` up to the end of this period
        self.this_count = 0.0

    def run(self) -> None:
        if self.is_due:
            self.is_due = False
            self.pool.free = self.this_count = self.count.steps.value
            self.given += self.this_count
            if self.scheduler.recording:
                self.scheduler.record("slots", self.station, None, None, self.this_count)
            if self.station.waiting:
                self.station.call_dispatcher()

    def take(self) -> None:
        """A service is starting."""
        self.pool.free -= 1.0
        self.taken += 1.0

    def given_by(self, now: float) -> float:
        """A period that is under way counts pro rata, or by the slots taken if they are more."""
        share_ahead = max(self.period.periods - now / self.period.every, 0.0)
        return self.given - min(self.this_count * share_ahead, self.pool.free)


class PeriodStart(KernelEvent):
    """The next renewal of a station's slots."""

    def __init__(self, book: SlotBook) -> None:
        self.book = book
        self.every = 0.0
        self.periods = 0.0
        # After every timetable's step and control's firing.
        self.order = order_of(Phase.TIMETABLE) + (1 << 33) + self.book.order
        self.book.scheduler.schedule_background(self, 0.0)

    def fire(self) -> None:
        self.periods += 1.0
        self.book.scheduler.calendar.push(self, self.periods * self.every)
        self.book.is_due = True
        self.book.call()
