"""A station with servers.

Service starts in `start` and is interrupted in `interrupt`, whatever the cause.
"""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.primitives import INFINITY, cast, rarely
from sojourn.engine.kernel.core.system import SystemState
from sojourn.engine.kernel.core.tallies import Census
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.stations.absences import send_away
from sojourn.engine.kernel.stations.evictions import (
    close_spell,
    displace_from,
    evict_from,
    link_timers,
    open_spell,
    orphan_at,
)
from sojourn.engine.kernel.stations.lanes import Lane
from sojourn.engine.kernel.stations.pacing import change_speed, follow_speed_with, time_at_speed
from sojourn.engine.kernel.stations.servers import ServerState, TeamState
from sojourn.engine.kernel.stations.setups import spoil_setup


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

    def prepare(self, server: ServerState, job: Job, is_new: bool) -> None:
        """At a careful station, it may set the server's pace and change work that `is_new`."""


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
        self.displaces = False  # whether any job here has an `on_interrupt`
        # Whether a turn is timed only once its job counts as in service. All below need that.
        self.is_careful = self.has_setups = self.has_timeouts = False
        self.winds_up = False  # whether it has timeouts, or a rule for `unavailable`
        self.sorter: Any = None  # where a job's terms alone don't settle its lane
        self.time_away_rule: Any = None
        self.speed = 1.0
        self.speed_follower: Any = None
        self.timed: list[ServerState] = []  # with a speed: those at work, and some that were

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
        if not rarely(job.terms.balk is not None) or self.joins_at_once(job):
            Place.admit(self, job)
            job.ticket = job.order
            self.seat(job)

    def seat(self, job: Job) -> None:
        """Starts or queues a job that is present. It may have waited already, here or elsewhere."""
        if rarely(self.only_team is None):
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
        if rarely(self.is_careful):
            server.end_rest()
            job.is_fresh = job.is_fresh or job.remaining < 0 or not job.started
        if job.remaining < 0 or (rarely(server.team.service is not None) and not job.started):
            self.draw_work(server, job)
        server.serving = True
        if server.charge is not job.terms.account.busy:
            server.account = job.terms.account
            server.refresh()
        if not rarely(self.is_careful):
            server.turn = min(job.remaining, self.quantum)
            # Early, so that the processor knows the next event by the time that it gets there.
            self.system.calendar.push(server, self.system.now + (self.overhead + server.turn))
            if rarely(server.breakdowns is not None) and server.breakdowns.unlisted <= server.time:
                server.breakdowns.enter_calendar()
        self.system.tickets += 1
        server.start_number = self.system.tickets
        server.job = job
        if rarely(job.terms.uses is not None):
            server.units = job.terms.uses.take_for(job)
        Place.begin(self, job)
        if rarely(job.mate is not None):
            self.begin_mates(job)
        if rarely(self.is_careful):
            self.start_carefully(server, job)
        elif rarely(self.system.recording):
            self.system.record("start", self, job, server, server.time)
        if rarely(self.policy is not None):
            self.policy.note_start(server)

    def draw_work(self, server: ServerState, job: Job) -> None:
        """The service time, unless a rule or a set-up leaves it for `begin_work`."""
        if not self.has_setups:
            work = server.team.work_for(job)
            job.work = job.remaining = -1.0 if work.is_rule else work.draw(job, server)

    def start_carefully(self, server: ServerState, job: Job) -> None:
        """The rest of `start`, once rules would find the job in service."""
        if rarely(self.has_timeouts):
            link_timers(job, server)
        if job.terms.setup is None or not job.terms.setup.begins(server, job):
            self.begin_work(server, job)
        elif job.terms.rules is not None and job.terms.rules.knows_servers:
            job.terms.rules.link_mates(job, server)
        Place.touch(self)

    def begin_work(self, server: ServerState, job: Job) -> None:
        """Schedules the end of a turn at a careful station, after any set-up."""
        is_undrawn = self.has_setups and job.is_fresh and server.team.service is not None
        if job.remaining < 0 or is_undrawn:
            job.work = job.remaining = server.team.work_for(job).draw(job, server)
        if self.policy is not None:
            self.policy.prepare(server, job, job.is_fresh)
        if job.terms.rules is not None:
            job.terms.rules.note_start(job, server)
        job.is_fresh = False
        if rarely(self.has_setups):
            server.ready_for = job.ticket
            server.rest_carried = 0.0
            job.spoilt_setups = 0
        if rarely(self.has_timeouts):
            open_spell(server)
        server.turn = min(job.remaining, self.quantum)
        if self.speed_follower is None and server.pace == 1:
            self.system.calendar.push(server, self.system.now + (self.overhead + server.turn))
        else:
            time_at_speed(server, self.overhead + server.turn)
        if rarely(self.speed_follower is not None):
            follow_speed_with(server)
        if rarely(self.system.recording):
            ends = server.time if self.speed_follower is None else None
            self.system.record("start", self, job, server, ends)

    def work_left(self, server: ServerState) -> float:
        """Of a serving server's turn, with any overhead."""
        return server.turn_left()

    def set_speed(self, speed: float) -> None:
        """From now on, for every service."""
        if speed != self.speed:
            change_speed(self, speed)

    def begin_mates(self, job: Job) -> None:
        """Starts the rest of a batch along with its first job."""
        while job.mate is not None:
            job = job.mate
            self.begin(job)

    def interrupt(self, server: ServerState, work_done: str, cause: str) -> None:
        """Stops a service. A job that stays waits at its server until `requeue` is called."""
        self.halt(server, work_done)
        if self.system.recording:
            self.system.record("interrupt", self, server.job, server, cause)
        if rarely(self.displaces) and cause != "turn":
            displace_from(server, cause)
        job = server.job
        while job is not None:
            self.wait(job)
            job = job.mate

    def halt(self, server: ServerState, work_done: str) -> None:
        """The server's side of an interruption, or of a timeout."""
        if rarely(server.setting_up):
            spoil_setup(server)
        else:
            if rarely(self.has_timeouts):
                close_spell(server)
            undone = min(server.turn_left(), server.turn)
            self.system.cancel(server)
            server.job.remaining = (server.job.remaining - server.turn) + undone
            self.discard_work(server.job, work_done)
        server.serving = False
        self.free_units(server)
        self.touch()

    def evict(self, job: Job) -> None:
        evict_from(self, job)

    def orphan(self, job: Job) -> None:
        orphan_at(job)

    def discard_work(self, job: Job, work_done: str) -> None:
        """After an interruption: keeps the work done, or has the job start over."""
        if work_done == "resample":
            job.work = -1.0
        if work_done != "resume":
            job.remaining = job.work
            job.restarts = job.times_restarted() + 1
            job.restarted_ticket = job.ticket

    def requeue(self, server: ServerState, at_head: bool) -> None:
        """Puts a server's interrupted job in the queue, unless it has been sent away."""
        job = server.job
        server.job = None
        if job is not None:
            self.system.tickets += 1
            self.sort_into_lane(job, at_head)
        self.call_dispatcher()

    def end_turn(self, server: ServerState) -> None:
        """A server's departure event."""
        if rarely(server.turn < server.job.remaining):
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
        if rarely(self.winds_up or server.job.mate is not None):
            self.hand_on_each(server)
        else:
            self.hand_on(server, server.job)
        server.job = None
        if rarely(server.holding):
            self.redeploy(server)
        else:
            self.vacate(server)

    def hand_on_each(self, server: ServerState) -> None:
        """Of a batch in order, or where it `winds_up`. The last is left as the server's job."""
        if rarely(self.has_timeouts):
            close_spell(server)
        if rarely(self.time_away_rule is not None):
            server.time_away = self.time_away_rule.ticks(server.job, server, None)
        following = server.job
        while following is not None:
            job, following = following, following.mate
            if following is not None:
                server.job, job.mate = following, None
            if job.is_orphan:
                self.discard(job)
            else:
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
        if rarely(server.units is not None):
            server.units.hold(-1.0)
            server.units = None

    def vacate(self, server: ServerState) -> None:
        """The last of a server's jobs has left it."""
        self.free_units(server)
        if rarely(self.time_away is not None):
            send_away(server, self.time_away.next())
        elif rarely(self.time_away_rule is not None):
            send_away(server, server.time_away)
        self.redeploy(server)

    def redeploy(self, server: ServerState) -> None:
        """Finds a server whose state has changed its next job, or sends it off duty."""
        if rarely(server.owes_stop):
            server.breakdowns.catch_up()
        has_next = self.only_lane is not None and self.only_lane.size > 0 and server.is_free()
        if has_next and (self.only_team is not None or self.system.is_quiet()):
            job = self.only_lane.pop_line() if self.only_team is not None else self.only_lane.pop()
            self.start(server, job)
        else:
            server.refresh()
            if rarely(server.team.surplus):
                server.team.roster.trim()
            if self.waiting:
                self.call_dispatcher()
