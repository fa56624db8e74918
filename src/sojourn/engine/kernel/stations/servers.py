"""Servers, and teams of identical ones."""

from __future__ import annotations

from typing import Any

from sojourn import limits
from sojourn.engine.kernel.core.jobs import Job, Work
from sojourn.engine.kernel.core.primitives import INFINITY, Heap, KernelEvent, rarely
from sojourn.engine.kernel.core.scheduler import Phase, order_of
from sojourn.engine.kernel.core.tallies import StaffAccount
from sojourn.errors import NoAnswerError
from sojourn.vocabulary import Sentence


class UptimeClock(KernelEvent):
    """A server's breakdowns, as far as the server needs to know of them."""

    def __init__(self) -> None:
        self.unlisted = INFINITY  # when a failure is due, if it has been kept out of the calendar

    def enter_calendar(self) -> None:
        """The server has begun a turn that lasts until the unlisted failure, or longer."""

    def follow(self, serving: bool) -> None:
        """Told whenever the server's state changes, for uptimes that run only in service."""

    def catch_up(self) -> None:
        """Begins a stop that was put off, unless the server still has a job or is broken."""


class ServerState(KernelEvent):
    """A server is its own departure event.

    While it is idle, it stands in its team's heap instead.
    """

    def __init__(self, team: TeamState, number: int, on_duty: bool) -> None:
        self.team = team
        self.station = self.team.place
        self.system = self.station.system
        self.number = number
        self.order = self.team.first_order + self.number
        self.on_duty = on_duty
        self.away = False
        self.broken = False
        self.serving = False  # or setting up
        self.setting_up = False
        self.owes_stop = False  # whether one has come due, and is yet to begin
        self.holding = 0  # blocked jobs
        self.job: Any = None  # in service, or waiting here for a repair
        self.account: Any = None  # of the class that its time is charged to
        self.previous: Any = None  # a copy of the last job that it started, if a rule reads that
        self.units: Any = None
        self.turn = 0.0  # the work that the job is due to get before the departure event
        self.start_number = 0
        self.breakdowns: Any = None
        self.returning: Any = None
        self.standing: Any = None  # where its job can be pre-empted
        self.is_followed = self.team.make_breakdowns is not None or self.station.is_careful
        self.idle_since = self.rested = 0.0
        self.work_left = self.timed_at = 0.0  # where there is a speed: of its turn, at that time
        self.is_timed = False  # whether it is among those that a change of speed re-times
        self.pace = 1.0  # its own speed at the job in hand
        self.readiness: Any = None  # the end of its set-up
        self.ready_for = 0  # the ticket of the job that it last worked on
        self.rest_carried = 0.0  # how long it had been idle before a set-up that was interrupted
        self.spell_start = 0.0  # where jobs can time out: since when it has had just these
        self.time_away = 0.0  # that a rule has given it, for when its jobs have left
        self.state = team.staffing.off_duty
        self.charge: Any = None
        self.state.change(1.0, self.system.now)

    def fire(self) -> None:
        self.station.end_turn(self)

    def order_in(self, phase: Phase) -> int:
        """The `order` of an event of its own in another phase than that of departures."""
        return self.order - order_of(Phase.DEPARTURE) + order_of(phase)

    def early_order(self) -> int:
        """For an event after the timetables' changes, and before all departures."""
        return self.order - (1 << 59)

    def turn_left(self) -> float:
        """The work that a serving server has yet to do in this turn, with any overhead."""
        station = self.station
        now: float = self.system.now
        if self.setting_up:
            return float(self.job.remaining)
        if station.speed_follower is None and self.pace == 1:
            return self.time - now
        if self.time == now and (self.timed_at < now or self.position < 0):
            return 0.0
        speed: float = station.speed * self.pace
        return max(self.work_left - (now - self.timed_at) * speed, 0.0)

    def is_free(self) -> bool:
        """Whether it could take a job, if it is on duty."""
        return not (self.away or self.broken or self.serving or self.holding)

    def ranks_below(self, other: ServerState, by_remaining: bool) -> bool:
        """Whether its job is interrupted before the other's: by priority, then latest started."""
        if self.job.priority != other.job.priority:
            return bool(self.job.priority > other.job.priority)
        if by_remaining:
            is_in_step = self.pace == other.pace and max(self.time, other.time) < INFINITY
            own = self.time if is_in_step else self.turn_left()
            others = other.time if is_in_step else other.turn_left()
            if own != others:
                return own > others
        return self.start_number > other.start_number

    def refresh(self) -> None:
        """Brings the tallies, and the team's idle heap, in line with the flags above."""
        now = self.system.now
        if rarely(not self.on_duty):
            state, charge = self.team.staffing.off_duty, None
        elif rarely(self.broken or self.away):
            state, charge = self.team.staffing.away, None
        elif self.holding:
            state, charge = self.team.staffing.blocked, self.account.blocked
        elif self.serving:
            state, charge = self.team.staffing.busy, self.account.busy
            if rarely(self.setting_up):
                state, charge = self.team.staffing.setup, self.account.setup
        else:
            state, charge = self.team.staffing.idle, None
        if charge is not self.charge:
            if self.charge is not None:
                self.charge.change(-1.0, now)
            if charge is not None:
                charge.change(1.0, now)
            self.charge = charge
        if state is not self.state:
            was_idle = self.state is self.team.staffing.idle
            self.state.change(-1.0, now)
            state.change(1.0, now)
            self.state = state
            if state is self.team.staffing.idle:
                self.team.idle.push(self, now if self.team.longest_idle_first else 0.0)
            elif was_idle:
                self.team.idle.remove(self)
                if rarely(self.team.unlimited and not self.team.idle.size):
                    self.team.hire_another()
            if rarely(self.is_followed):
                self.tell_of_state()

    def tell_of_state(self) -> None:
        """Passes a change of state on to its breakdowns, and to rules."""
        if self.state is self.team.staffing.idle:
            self.idle_since = self.system.now
        if self.breakdowns is not None:
            self.breakdowns.follow(self.state is self.team.staffing.busy)
        if rarely(self.station.signal is not None):
            self.station.touch()

    def idle_for(self) -> float:
        """In ticks: so far if it is idle, and otherwise before it took its job."""
        if self.state is self.team.staffing.idle:
            return float(self.system.now - self.idle_since + self.rest_carried)
        return self.rested

    def end_rest(self) -> None:
        """It is taking a job, perhaps straight after the last."""
        is_idle = self.state is self.team.staffing.idle
        self.rested = self.idle_for() if is_idle else self.rest_carried


class TeamState:
    """Identical servers, with the idle ones in the order in which they are picked."""

    def __init__(
        self, name: str | None, place: Any, staffing: StaffAccount, first_order: int, pick: str
    ) -> None:
        self.name = name
        self.place = place
        self.staffing = staffing
        self.first_order = first_order
        self.longest_idle_first = pick == "longest_idle"
        self.servers: list[ServerState] = []
        self.idle = Heap()
        self.unlimited = False  # then a new server is hired whenever the last idle one is taken
        self.surplus = 0  # servers present beyond those scheduled
        self.service: Any = None
        self.roster: Any = None
        self.gate: Any = None  # its `start_if`
        # Where jobs can be pre-empted: one for each priority served, worst first.
        self.ranks: list[Any] = []
        self.make_breakdowns: Any = None

    def open(self) -> None:
        """At time 0, each server's first uptime begins."""
        if self.make_breakdowns is not None:
            for server in self.servers:
                server.breakdowns = self.make_breakdowns(server)

    def work_for(self, job: Job) -> Work:
        """Its own service time if it has one, and otherwise the job's."""
        return job.terms.late_service if self.service is None else self.service  # type: ignore[no-any-return]

    def hire_another(self) -> None:
        """During a run, for a team that is unlimited, or whose number a rule gives."""
        server = self.hire(True)
        if self.unlimited and self.staffing.setup is not None:
            server.idle_since = 0.0  # it has never worked, so it is as cold as any can be
        if self.make_breakdowns is not None:
            server.breakdowns = self.make_breakdowns(server)

    def hire(self, on_duty: bool) -> ServerState:
        """Adds a server, with the next number."""
        if len(self.servers) > self.place.system.max_jobs + limits.SERVERS:
            raise NoAnswerError(
                Sentence(
                    "{} has over {:,} servers away at once. Limit its servers.",
                    self.place.name,
                    limits.SERVERS,
                )
            )
        server = ServerState(self, len(self.servers), on_duty)
        self.servers.append(server)
        server.refresh()
        return server
