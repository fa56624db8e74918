"""Timetables for servers and for pool units."""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.primitives import INFINITY, KernelEvent
from sojourn.engine.kernel.core.scheduler import Phase, order_of
from sojourn.engine.kernel.core.steps import Steps
from sojourn.engine.kernel.core.system import SystemState
from sojourn.engine.kernel.nodes.pools import Pool
from sojourn.engine.kernel.stations.servers import ServerState, TeamState
from sojourn.engine.kernel.stations.stations import StationNode


class ShiftChange(KernelEvent):
    """The next step of a timetable of servers or units."""

    def __init__(self, name: str, system: SystemState, steps: Steps, number: int) -> None:
        self.name = name
        self.system = system
        self.steps = steps
        self.order = order_of(Phase.TIMETABLE) + number
        self.stayers: Any = None  # under `stay_until_empty`
        self.schedule()

    def schedule(self) -> None:
        """Puts the next step in the calendar, if there is one."""
        if self.steps.ends < INFINITY:
            self.system.schedule_background(self, self.steps.ends)

    def fire(self) -> None:
        self.system.background -= 1
        before = self.steps.value
        self.steps.advance()
        self.schedule()
        self.change_from(before)

    def change_from(self, before: float) -> None:
        """Brings in the value that its steps have now, from a timetable or from a rule."""
        if self.steps.value != before:
            if self.system.recording:
                self.system.record("shift", self, None, None, self.steps.value)
            if self.stayers is None:
                self.apply(self.steps.value - before)
            else:
                self.stayers.follow()

    def apply(self, change: float) -> None:
        """So many servers or units come, or if it is negative, go."""
        raise NotImplementedError


class TeamShifts(ShiftChange):
    """A team's timetable. Staff carry on across a boundary: only the difference comes or goes."""

    def __init__(
        self, station: StationNode, team: TeamState, steps: Steps, number: int, shift_end: str
    ) -> None:
        self.station = station
        ShiftChange.__init__(self, station.name, self.station.system, steps, number)
        self.team = team
        self.shift_end = shift_end

    def apply(self, change: float) -> None:
        team = self.team
        team.surplus -= int(change)
        for server in team.servers:
            if team.surplus < 0 and not server.on_duty:
                team.surplus += 1
                server.on_duty = True
                server.refresh()
        while team.surplus < 0:  # a rule may ask for any number, so none is hired in advance
            team.surplus += 1
            team.hire_another()
        self.trim()
        self.station.touch()
        self.station.call_dispatcher()

    def trim(self) -> None:
        """Sends surplus servers off: the idle, then those with no job, then if allowed the rest."""
        team = self.team
        interrupts = self.shift_end != "finish"
        if team.surplus and team.idle.size:
            for server in sorted(team.idle.events(), key=number_of, reverse=True)[: team.surplus]:
                self.dismiss(server)
        if not team.surplus or not (interrupts or team.make_breakdowns is not None):
            return
        ending = 0
        for server in reversed(team.servers):
            # Time away after a job is part of the work, so under `finish` it is done as overtime.
            jobless = server.job is None and not server.holding and (interrupts or not server.away)
            if team.surplus and server.on_duty and jobless:
                self.dismiss(server)
            ending += is_ending(server, self.system.now)
        while interrupts and team.surplus > ending:
            worst = None
            for server in team.servers:
                if server.job is None or is_ending(server, self.system.now):
                    continue
                if worst is None or leaves_before(server, worst):
                    worst = server
            if worst is None:
                return
            take_job_off(self.station, worst, self.shift_end)
            self.dismiss(worst)

    def dismiss(self, server: ServerState) -> None:
        """Sends a server that has no job off duty."""
        self.team.surplus -= 1
        server.on_duty = False
        server.ready_for = 0
        server.refresh()
        if self.system.recording:
            self.system.record("off_duty", self.station, None, server, None)
        if server.owes_stop:
            server.breakdowns.catch_up()


def number_of(server: ServerState) -> int:
    """Its place in its team, as a key to sort by."""
    return server.number


def is_ending(server: ServerState, now: float) -> bool:
    """Whether its service, or its turn, ends in this very instant."""
    if server.setting_up:
        return bool(server.readiness.time == now and server.job.remaining == 0)
    return server.serving and server.time == now


def leaves_before(server: ServerState, other: ServerState) -> bool:
    """A broken server is doing no work, so it goes before one that is."""
    return server.broken if server.broken != other.broken else server.ranks_below(other, False)


def take_job_off(station: StationNode, server: ServerState, shift_end: str) -> None:
    """Puts a server's job back at the head of the queue, as `shift_end` says."""
    if server.serving:
        station.interrupt(server, shift_end, "shift")
    elif server.job.remaining >= 0:
        station.discard_work(server.job, shift_end)
    if server in station.dispatcher.repaired:
        station.dispatcher.repaired.remove(server)
    station.requeue(server, True)


class PoolShifts(ShiftChange):
    """A pool's timetable.

    Held units work overtime, except at stations whose `shift_end` interrupts.
    """

    def __init__(self, pool: Pool, system: SystemState, steps: Steps, number: int) -> None:
        # After the stations' own changes, since the jobs that those interrupt may free all the
        # units needed.
        ShiftChange.__init__(self, pool.name, system, steps, number + (1 << 30))
        self.pool = pool
        self.users: dict[Any, str] = {}  # each station that uses the pool, and its `shift_end`

    def apply(self, change: float) -> None:
        self.pool.change(change, 0.0)
        while self.pool.free < 0:
            worst = None
            ending = 0.0
            for station, shift_end in self.users.items():
                for team in station.teams:
                    for server in team.servers:
                        if is_ending(server, self.system.now):
                            ending += self.units_of(server)
                            continue
                        may_go = (
                            shift_end != "finish" and server.serving and self.units_of(server) > 0
                        )
                        if may_go and (worst is None or server.ranks_below(worst, False)):
                            worst = server
            if worst is None or self.pool.free + ending >= 0:
                return
            station = worst.team.place
            take_job_off(station, worst, self.users[station])
            station.redeploy(worst)

    def units_of(self, server: ServerState) -> float:
        """How many of this pool's units a server's job is using."""
        units = 0.0
        if server.units is not None:
            for share in server.units.shares:
                units += share.units if share.pool is self.pool else 0.0
        return units
