"""A station with servers.

Service starts in `start` and is interrupted in `interrupt`, whatever the cause.
"""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.jobs import Job, Work
from sojourn.engine.kernel.core.primitives import INFINITY, KernelEvent, cast, rarely
from sojourn.engine.kernel.core.scheduler import Phase, on_tick, order_of
from sojourn.engine.kernel.core.system import SystemState
from sojourn.engine.kernel.core.tallies import Census
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.stations.lanes import Lane
from sojourn.engine.kernel.stations.servers import ServerState, TeamState


class StartPolicy:
    """Decides which waiting job gets which server, where that is not obvious."""

    def has_server_for(self, job: Job) -> bool:
        """Whether the job, whose lane is set, could start now."""
        raise NotImplementedError

    def greet(self, job: Job) -> None:
        """Starts a job that has just arrived, or queues it."""
        raise NotImplementedError

    def note_start(self, server: ServerState) -> None:
        """Told of every start at its station."""


class StationNode(Place):
    """Its jobs wait in lanes, and its servers are in teams."""

    def __init__(self, name: str, group: str, system: SystemState, census: Census) -> None:
        Place.__init__(self, name, group, system, census)
        self.teams: list[TeamState] = []
        self.lanes: list[Lane] = []  # best priority first
        self.quantum = INFINITY
        self.overhead = 0.0
        self.time_away: Any = None
        # Finds one for an interrupted batch, whose jobs may differ in class.
        self.lane_for_batch: Any = None
        # With one lane, one team and nothing that interferes, any job can take any server, and this
        # is set.
        self.only_lane: Any = None
        # Set if that lane is also a plain line, so that no start need ever wait.
        self.only_team: Any = None
        # Otherwise every change is left to these two, at the end of the event or after the
        # instant's arrivals.
        self.policy: Any = None
        self.dispatcher: Any = None
        self.deferred_balking: Any = None  # where starts wait for the arrivals, and jobs can balk
        # Servers that take their next jobs ahead of any idle one.
        self.between_turns: list[ServerState] = []
        self.has_rules = False  # whether the model has any, and so whether the rest may be set
        self.sorter: Any = None  # where a job's terms alone don't settle its lane
        self.time_away_rule: Any = None
        self.speed = 1.0
        self.speed_follower: Any = None

    def has_free_server(self) -> bool:
        """While starts are put off, an idle server may already be spoken for."""
        idle = sum([INFINITY if team.unlimited else team.idle.size for team in self.teams])
        return idle > (
            self.waiting if self.dispatcher is not None and self.dispatcher.queued else 0
        )

    def has_server_for(self, job: Job) -> bool:
        if self.only_team is not None:
            return bool(self.only_team.idle.size)
        job.lane = self.lane_for(job)
        return bool(self.policy.has_server_for(job))

    def lane_for(self, job: Job) -> Lane:
        """An interrupted job has its units already, and so may one that has come back."""
        if job.present and job.started:
            return cast(Lane, job.terms.resuming_lane)
        if job.terms.acquire is not None and job.holds_its_units():
            return cast(Lane, job.terms.holders_lane)
        return cast(Lane, job.terms.lane)

    def lane_of(self, job: Job) -> Lane:
        """`lane_for`, for code that is not compiled."""
        return self.lane_for(job)

    def arrive(self, job: Job) -> None:
        if job.terms.balk is None or self.joins_at_once(job):
            Place.admit(self, job)
            job.ticket = job.order
            self.seat(job)

    def seat(self, job: Job) -> None:
        """Starts or queues a job that is present. It may have waited already, here or elsewhere."""
        if self.only_team is None:
            self.policy.greet(job)
        elif self.only_team.idle.size:
            self.start(cast(ServerState, self.only_team.idle.at(0)), job)
        else:
            self.line_up(job)

    def joins_at_once(self, job: Job) -> bool:
        """False if the job balks, or must see the instant's starts before deciding."""
        if self.deferred_balking is None or self.system.is_quiet():
            return not self.balks(job)
        self.deferred_balking.add(job)
        return False

    def line_up(self, job: Job) -> None:
        """Puts a job that has just arrived in the queue."""
        self.system.tickets += 1
        if self.only_team is not None:
            Lane.push(self.only_lane, job, self.system.tickets)
        else:
            self.sort_into_lane(job, False)
        Place.wait(self, job)

    def call_dispatcher(self) -> None:
        """Says that some job may now be able to start."""
        if self.dispatcher is not None:
            self.dispatcher.call()

    def sort_into_lane(self, job: Job, at_head: bool) -> None:
        """Under the latest ticket. It tallies nothing."""
        lane = self.lane_for(job)
        if job.mate is not None:
            lane = self.lane_for_batch(job)
        if self.sorter is not None:
            lane = self.sorter.lane_at(lane, job)
        job.lane = lane
        if lane.needs_length and job.remaining < 0:
            job.work = job.remaining = job.terms.late_service.draw(job, None)
        if at_head:
            lane.push_interrupted(job, self.system.tickets)
        else:
            lane.push(job, self.system.tickets)

    def withdraw(self, job: Job) -> None:
        lane = job.lane if self.only_lane is None else self.only_lane
        self.take_out_of(lane, job)
        if not job.present:
            self.deferred_balking.admit(job)

    def take_out_of(self, lane: Lane, job: Job) -> None:
        """For good. It tallies nothing."""
        lane.remove(job)
        if self.sorter is not None:
            self.sorter.note_removal(lane, job)

    def start(self, server: ServerState, job: Job) -> None:
        """Starts a job, with any batch that it leads.

        The job is in no lane, and the units that it needs are free.
        """
        if rarely(self.has_rules):
            server.end_rest()
        if job.remaining < 0 or (server.team.service is not None and not job.started):
            self.draw_work(server, job)
        server.serving = True
        if server.charge is not job.terms.account.busy:
            server.account = job.terms.account
            server.refresh()
        if not rarely(self.has_rules):
            server.turn = min(job.remaining, self.quantum)
            # Early, so that the processor knows the next event by the time that it gets there.
            self.system.calendar.push(server, self.system.now + (self.overhead + server.turn))
        self.system.tickets += 1
        server.start_number = self.system.tickets
        server.job = job
        if job.terms.uses is not None:
            server.units = job.terms.uses.take_for(job)
        Place.begin(self, job)
        if rarely(job.mate is not None):
            self.begin_mates(job)
        if rarely(self.has_rules):
            self.time_by_rules(server, job)
        if self.policy is not None:
            self.policy.note_start(server)
        if rarely(self.system.recording):
            ends = server.time if self.speed_follower is None else None
            self.system.record("start", self, job, server, ends)

    def draw_work(self, server: ServerState, job: Job) -> None:
        """The service time, unless a rule gives it, which is left for `time_by_rules`."""
        work = work_of(server, job)
        job.work = job.remaining = -1.0 if work.is_rule else work.draw(job, server)

    def time_by_rules(self, server: ServerState, job: Job) -> None:
        """Schedules the end of a turn, once rules would find its job in service."""
        if job.remaining < 0:
            job.work = job.remaining = work_of(server, job).draw(job, server)
        job.terms.rules.note_start(job, server)
        server.turn = min(job.remaining, self.quantum)
        if self.speed_follower is None:
            self.system.calendar.push(server, self.system.now + (self.overhead + server.turn))
        else:
            self.time_at_speed(server, self.overhead + server.turn)
            self.speed_follower.call()
        Place.touch(self)

    def time_at_speed(self, server: ServerState, work: float) -> None:
        """Schedules the end of so much work. A paused server is in no calendar."""
        now = self.system.now
        server.work_left = work
        server.timed_at = now
        if work == 0:
            self.system.calendar.push(server, now)
        elif work < self.speed * 1e100:
            self.system.calendar.push(server, max(now, on_tick(now + work / self.speed)))
        else:
            server.time = INFINITY

    def work_left(self, server: ServerState) -> float:
        """Of a serving server's turn, with any overhead."""
        now = self.system.now
        if self.speed_follower is None:
            return server.time - now
        if server.time == now and (server.timed_at < now or server.position < 0):
            return 0.0
        return max(server.work_left - (now - server.timed_at) * self.speed, 0.0)

    def set_speed(self, speed: float) -> None:
        """Re-times every service in progress."""
        if speed == self.speed:
            return
        serving = []
        for team in self.teams:
            for server in team.servers:
                if server.serving:
                    server.work_left = self.work_left(server)
                    serving.append(server)
        self.speed = speed
        for server in serving:
            self.system.cancel(server)
            self.time_at_speed(server, server.work_left)

    def begin_mates(self, job: Job) -> None:
        """Starts the rest of a batch along with its first job."""
        while job.mate is not None:
            job = job.mate
            self.begin(job)

    def interrupt(self, server: ServerState, work_done: str, cause: str) -> None:
        """Stops a service. The job waits, but stays at its server until `requeue` is called."""
        job = server.job
        undone = min(self.work_left(server), server.turn)
        self.system.cancel(server)
        job.remaining = (job.remaining - server.turn) + undone
        self.discard_work(job, work_done)
        server.serving = False
        self.free_units(server)
        self.touch()
        if self.system.recording:
            self.system.record("interrupt", self, job, server, cause)
        while job is not None:
            self.wait(job)
            job = job.mate

    def discard_work(self, job: Job, work_done: str) -> None:
        """After an interruption: keeps the work done, or has the job start over."""
        if work_done == "resample":
            job.work = -1.0
        if work_done != "resume":
            job.remaining = job.work
            job.restarts = job.times_restarted() + 1
            job.restarted_ticket = job.ticket

    def requeue(self, server: ServerState, at_head: bool) -> None:
        """Takes an interrupted job from its server, and puts it in the queue."""
        job = server.job
        server.job = None
        self.system.tickets += 1
        self.sort_into_lane(job, at_head)
        self.call_dispatcher()

    def end_turn(self, server: ServerState) -> None:
        """A server's departure event."""
        if server.turn < server.job.remaining:
            self.interrupt(server, "resume", "turn")
            self.requeue(server, False)
            if self.dispatcher is not None:
                self.between_turns.append(server)
            self.redeploy(server)
        else:
            self.finish(server)

    def finish(self, server: ServerState) -> None:
        """Ends a service. The server stays taken while any of its jobs is blocked."""
        if rarely(self.system.recording):
            self.system.record("finish", self, server.job, server, None)
        server.serving = False
        if rarely(self.time_away_rule is not None):
            server.time_away = self.time_away_rule.ticks(server.job, server, None)
        if rarely(server.job.mate is not None):
            self.hand_on_all_but_last(server)
        self.hand_on(server, server.job)
        server.job = None
        if server.holding:
            self.redeploy(server)
        else:
            self.vacate(server)

    def hand_on_all_but_last(self, server: ServerState) -> None:
        """Of a batch, in order. The last is left as the server's job."""
        while server.job.mate is not None:
            job = server.job
            server.job = job.mate
            job.mate = None
            self.hand_on(server, job)

    def hand_on(self, server: ServerState, job: Job) -> None:
        """Sends a served job on, or has its server hold it while it is blocked."""
        if Place.forward(self, job):
            server.team.staffing.departures += 1.0
        else:
            job.server = server
            server.holding += 1

    def unblock(self, job: Job) -> None:
        server = job.server
        job.server = None
        Place.unblock(self, job)
        server.team.staffing.departures += 1.0
        server.holding -= 1
        if not server.holding:
            self.vacate(server)

    def free_units(self, server: ServerState) -> None:
        """Gives back those that the service `uses`."""
        if server.units is not None:
            server.units.hold(-1.0)
            server.units = None

    def vacate(self, server: ServerState) -> None:
        """The last of a server's jobs has left it."""
        self.free_units(server)
        if self.time_away is not None:
            self.send_away(server, self.time_away.next())
        elif self.time_away_rule is not None:
            self.send_away(server, server.time_away)
        self.redeploy(server)

    def send_away(self, server: ServerState, length: float) -> None:
        """For the time that a server is `unavailable` after a job."""
        if length > 0:
            server.away = True
            if server.returning is None:
                server.returning = Return(self, server)
            self.system.schedule_background(server.returning, self.system.now + length)
            if self.system.recording:
                self.system.record("away", self, None, server, server.returning.time)

    def redeploy(self, server: ServerState) -> None:
        """Finds a server whose state has changed its next job, or sends it off duty."""
        has_next = self.only_lane is not None and self.only_lane.size > 0 and server.is_free()
        if has_next and (self.only_team is not None or self.system.is_quiet()):
            job = self.only_lane.pop_line() if self.only_team is not None else self.only_lane.pop()
            self.start(server, job)
        else:
            server.refresh()
            if server.team.surplus:
                server.team.roster.trim()
            if self.waiting:
                self.call_dispatcher()


def work_of(server: ServerState, job: Job) -> Work:
    """The server's own service time if it has one, and otherwise the job's."""
    work: Work = job.terms.late_service if server.team.service is None else server.team.service
    return work


def server_event_order(server: ServerState) -> int:
    """The `order` of a server's return, which is after all departures."""
    return server.order - order_of(Phase.DEPARTURE) + order_of(Phase.SERVER)


class Return(KernelEvent):
    """A server comes back from its time away."""

    def __init__(self, station: StationNode, server: ServerState) -> None:
        self.station = station
        self.server = server
        self.order = server_event_order(server)

    def fire(self) -> None:
        system = self.station.system
        system.background -= 1
        self.server.away = False
        if system.recording:
            system.record("back", self.station, None, self.server, None)
        self.station.redeploy(self.server)
