"""One server's stops: failures and planned maintenance, which are repaired one at a time."""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.primitives import INFINITY, cast, floor_of
from sojourn.engine.kernel.core.scheduler import Phase
from sojourn.engine.kernel.core.streams import RandomStream
from sojourn.engine.kernel.stations.servers import ServerState, UptimeClock


class StopKind:
    """One item of a station's `breakdown`. With no `uptimes`, it keeps to the calendar."""

    def __init__(
        self, number: int, uptimes: RandomStream | None, repairs: RandomStream, clock: str, job: str
    ) -> None:
        self.number = number
        self.uptimes = uptimes
        self.repairs = repairs
        self.only_while_serving = clock == "busy"
        self.work_done = job
        self.is_put_off = job == "finish"
        self.first = self.every = 0.0
        self.priority = 0.0
        self.make_request: Any = None  # for one server's place in the queue for a crew

    def first_from(self, now: float) -> float:
        """Its first time on the calendar that has not passed."""
        return self.first + max(-floor_of((self.first - now) / self.every), 0.0) * self.every


class StopClock:
    """When one server is next due for one kind of stop, and how many it owes."""

    def __init__(self, kind: StopKind) -> None:
        self.kind = kind
        self.due = INFINITY  # while it is not running
        self.uptime_left = 0.0
        self.is_wound = False  # whether it has an uptime to run down
        self.owed = 0
        self.owed_since = 0.0  # when the oldest of those came due
        self.request: Any = None

    def wind(self, now: float) -> None:
        """Draws the next uptime, if it has them. Unless it needs service, that runs at once."""
        if self.kind.uptimes is not None:
            self.uptime_left = self.kind.uptimes.next()
            self.is_wound = True
            if not self.kind.only_while_serving:
                self.due = now + self.uptime_left

    def follow(self, serving: bool, now: float) -> None:
        """Starts or pauses an uptime that runs only in service. One that has run out stays due."""
        if self.is_wound and self.kind.only_while_serving:
            if serving and self.due == INFINITY:
                self.due = now + self.uptime_left
            elif not serving and now < self.due < INFINITY:
                self.uptime_left = self.due - now
                self.due = INFINITY

    def strike(self) -> None:
        """One more stop is owed."""
        if not self.owed:
            self.owed_since = self.due
        self.owed += 1
        self.is_wound = False
        self.due = self.due + self.kind.every if self.kind.uptimes is None else INFINITY


class BreakdownCycle(UptimeClock):
    """The event is whichever comes first: a stop falling due, or the end of a repair."""

    def __init__(self, kinds: list[StopKind], server: ServerState) -> None:
        UptimeClock.__init__(self)
        self.server = server
        self.station = self.server.team.place
        self.clocks = [StopClock(kind) for kind in kinds]
        self.follows_service = False
        # If its only stops are failures in service, which is common, nothing need be compared.
        self.lone_clock: Any = None
        # That clock pauses far more often than it strikes, so it enters the calendar only for the
        # turn in which it will, unless a turn's end can move or a user can see the calendar.
        self.is_lazy = not (self.station.is_careful or self.station.system.open_to_view)
        self.current: Any = None  # the clock of the stop that is in progress
        self.repair_time = 0.0
        self.repair_ends = INFINITY  # also while it waits for its crew
        self.crew: Any = None  # the units that the repair holds
        self.striking: Any = None  # the clock that the event is for
        self.is_repair = False
        self.usual_order = server.order_in(Phase.SERVER) + (1 << 25)  # after the server's return
        self.open()

    def open(self) -> None:
        """Starts all its clocks."""
        now = self.station.system.now
        for clock in self.clocks:
            self.follows_service = self.follows_service or clock.kind.only_while_serving
            clock.wind(now)
            if clock.kind.uptimes is None:
                clock.due = clock.kind.first_from(now)
            elif len(self.clocks) == 1 and self.follows_service and not clock.kind.is_put_off:
                self.lone_clock = clock
        self.schedule()

    def schedule(self) -> None:
        """Puts the next event in the calendar. At a tie, a repair ends last."""
        server = self.server
        # Only pre-emption leaves it idle with a stop owed. That begins if no job starts there now.
        is_left = server.owes_stop and server.state is server.team.staffing.idle
        first, time = None, self.station.system.now if is_left else self.repair_ends
        for index in range(len(self.clocks)):
            clock = cast(StopClock, self.clocks[index])
            if clock.due < time or (clock.due == time < INFINITY and strikes_before(clock, first)):
                first, time = clock, clock.due
        self.striking = first if time < INFINITY else self.lone_clock
        self.is_repair = self.striking is None and not is_left
        if first is None and is_left:
            self.move_to(time, server.order_in(Phase.LEFTOVERS))
        elif first is not None and first.kind.is_put_off:
            # Before the departures, so that a job which ends now is the last.
            self.move_to(time, server.early_order() + (1 << 25))
        else:
            self.move_to(time, self.usual_order)

    def move_to(self, time: float, order: int) -> None:
        """Infinity takes it out of the calendar."""
        system = self.station.system
        self.unlisted = INFINITY
        if self.position >= 0 and not (self.time == time and self.order == order):
            system.calendar.remove(self)
            system.background -= 1
        if self.position < 0 and time < INFINITY:
            self.order = order
            system.schedule_background(self, time)

    def follow(self, serving: bool) -> None:
        now = self.station.system.now
        if self.lone_clock is not None:
            if self.lone_clock.is_wound:
                self.lone_clock.follow(serving, now)
                if self.is_lazy and serving:
                    self.unlisted = self.lone_clock.due
                else:
                    self.move_to(self.lone_clock.due, self.usual_order)
        elif self.follows_service or self.server.owes_stop:
            for index in range(len(self.clocks)):
                cast(StopClock, self.clocks[index]).follow(serving, now)
            self.schedule()

    def enter_calendar(self) -> None:
        if self.unlisted < INFINITY:
            self.move_to(self.unlisted, self.usual_order)

    def fire(self) -> None:
        system, clock = self.station.system, self.striking
        system.background -= 1
        if self.is_repair:
            self.end_repair()
        elif clock is None:
            self.station.redeploy(self.server)
        else:
            clock.strike()
            self.server.owes_stop = True
            if self.current is None and self.may_begin(clock):
                self.begin(self.next_owed())
                self.station.redeploy(self.server)
            elif system.recording:
                system.record("due", self.station, None, self.server, clock.kind.number)
        self.schedule()

    def may_begin(self, clock: StopClock) -> bool:
        """Whether it owes such a stop, and has no job in hand that this must wait for."""
        return clock.owed > 0 and not (clock.kind.is_put_off and self.server.job is not None)

    def next_owed(self) -> StopClock | None:
        """Of those that may begin, the one that came due first."""
        first = None
        for index in range(len(self.clocks)):
            clock = cast(StopClock, self.clocks[index])
            if self.may_begin(clock) and (first is None or clock.owed_since < first.owed_since):
                first = clock
        return first

    def catch_up(self) -> None:
        if self.current is None and self.server.job is None:
            self.begin(self.next_owed())
            self.schedule()

    def begin(self, clock: Any) -> None:
        """Takes the server out of service, or keeps it out, for the oldest such stop."""
        station, server, kind = self.station, self.server, clock.kind
        self.current = clock
        clock.owed -= 1
        clock.owed_since += kind.every
        server.owes_stop = False
        for index in range(len(self.clocks)):
            server.owes_stop = server.owes_stop or cast(StopClock, self.clocks[index]).owed > 0
        was_broken, server.broken = server.broken, True
        self.repair_time = kind.repairs.next()
        if kind.make_request is None:
            self.repair_ends = station.system.now + self.repair_time
        else:
            if clock.request is None:
                clock.request = kind.make_request(self, kind.priority)
            clock.request.ask()
        if station.system.recording:
            ends = self.repair_ends if kind.make_request is None else None
            happening = "maintain" if kind.uptimes is None else "fail"
            station.system.record(happening, station, None, server, ends)
        if server.serving:
            station.interrupt(server, kind.work_done, "breakdown")
        elif server.job is not None:
            if not was_broken:  # it was repaired in this instant, and its job has yet to resume
                station.dispatcher.repaired.remove(server)
            if server.job.remaining < server.job.work:
                station.discard_work(server.job, kind.work_done)

    def take_crew(self, units: Any) -> None:
        """The repair has the units that it was waiting for."""
        system = self.station.system
        self.crew = units
        self.repair_ends = system.now + self.repair_time
        if system.recording:
            system.record("crew", self.station, None, self.server, self.repair_ends)
        self.schedule()

    def end_repair(self) -> None:
        """The server goes back to work, unless it owes another stop."""
        station, server = self.station, self.server
        if station.system.recording:
            station.system.record("repair", station, None, server, None)
        if self.crew is not None:
            self.crew.hold(-1.0)
        self.current.wind(station.system.now)
        self.current = self.crew = None
        self.repair_ends = INFINITY
        following = self.next_owed() if server.owes_stop else None
        server.broken = following is not None
        if server.broken:
            self.begin(following)
        elif server.job is None:
            station.redeploy(server)
        elif server.job.terms.uses is None:
            station.start(server, server.job)
            station.redeploy(server)
        else:
            station.dispatcher.repaired.append(server)  # its job has rivals for the units
            station.call_dispatcher()

    def awaited_units(self) -> Any:
        """The claim of a repair that is waiting for its crew, or None."""
        is_waiting = self.current is not None and self.repair_ends == INFINITY
        return self.current.request.claim if is_waiting else None


def strikes_before(clock: StopClock, other: StopClock | None) -> bool:
    """Than an earlier item that is due at the same time, or with None, than a repair's end."""
    return other is None or (clock.kind.is_put_off and not other.kind.is_put_off)
