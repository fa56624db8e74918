"""The time that a server spends getting ready for a job that it has taken."""

from __future__ import annotations

from sojourn.engine.kernel.core.evaluators import RuleEvaluator
from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.primitives import INFINITY, KernelEvent
from sojourn.engine.kernel.core.streams import RandomStream
from sojourn.engine.kernel.stations.servers import ServerState


class SetUpTime:
    """A visit's `setup`, from a stream or from a rule. A job keeps its draws for the visit."""

    def __init__(self, stream: RandomStream | None, rule: RuleEvaluator | None) -> None:
        self.stream = stream
        self.rule = rule

    def offer(self, job: Job) -> None:
        """Draws for every job offered, so that scenarios stay paired."""
        job.spoilt_setups = 0
        if self.stream is not None:
            job.setup_time = self.stream.next()

    def begins(self, server: ServerState, job: Job) -> bool:
        """Whether the server, which has just taken the job, needs time before it can serve it."""
        if server.ready_for == job.ticket:
            return False
        length = job.setup_time if self.rule is None else self.rule.ticks(job, server, None)
        if length == 0:
            return False
        system = server.team.place.system
        if server.readiness is None:
            server.readiness = SetUpEnd(server)
        system.calendar.push(server.readiness, system.now + length)
        server.setting_up = True
        server.time = INFINITY
        server.refresh()
        if system.recording:
            system.record("setup", server.team.place, job, server, server.readiness.time)
        return True


def spoil_setup(server: ServerState) -> None:
    """An interrupted set-up leaves the server as it found it, so the next starts from scratch."""
    server.team.place.system.cancel(server.readiness)
    server.setting_up = False
    server.rest_carried = server.rested
    server.job.spoilt_setups += 1


class SetUpEnd(KernelEvent):
    """It comes before the instant's departures, since the service may have no length."""

    def __init__(self, server: ServerState) -> None:
        self.server = server
        self.order = self.server.early_order()

    def fire(self) -> None:
        server = self.server
        server.setting_up = False
        server.refresh()
        server.team.place.begin_work(server, server.job)
