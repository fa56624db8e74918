"""Takes jobs away from a station's servers for good: at a timeout, or by `on_interrupt`."""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.stations.servers import ServerState


def link_timers(leader: Job, server: ServerState | None) -> None:
    """Lets the timer of each job in a batch find the batch, and its server."""
    job: Job | None = leader
    while job is not None:
        if job.terms.timeout is not None:
            job.timeout.leader = leader
            job.timeout.server = server
        job = job.mate


def is_working(server: ServerState | None) -> bool:
    """Whether its time is counting as busy."""
    return server is not None and server.serving and not server.setting_up


def share_of_each(leader: Job) -> float:
    """Of the server's time, for each job of a batch."""
    count = 1
    while leader.mate is not None:
        count += 1
        leader = leader.mate
    return 1.0 / count


def count_orphans(server: ServerState, sign: float) -> None:
    """1 starts counting the server's work for timed-out jobs as wasted, and -1 stops."""
    job, now = server.job, server.team.place.system.now
    while job is not None:
        if job.is_orphan:
            share = sign * share_of_each(server.job)
            server.account.waste.level.change(share, now)
            server.team.staffing.waste.level.change(share, now)
        job = job.mate


def open_spell(server: ServerState) -> None:
    """The server starts to work for the jobs that it has now."""
    server.spell_start = server.team.place.system.now
    count_orphans(server, 1.0)


def close_spell(server: ServerState) -> None:
    """It stops working for just these jobs. Each notes its share, in case it times out."""
    count_orphans(server, -1.0)
    job = server.job
    amount = (server.team.place.system.now - server.spell_start) * share_of_each(job)
    while job is not None and amount > 0:
        if job.terms.timeout is not None and not job.is_orphan:
            job.timeout.credit(
                server.account.waste, server.team.staffing.waste, server.spell_start, amount
            )
        job = job.mate


def orphan_at(job: Job) -> None:
    """Marks a timed-out job's work, and counts any that is in progress as wasted from now."""
    server = job.timeout.server_in_use()
    if is_working(server):
        close_spell(server)
    job.is_orphan = True
    if is_working(server):
        open_spell(server)


def without(leader: Job, job: Job, server: ServerState) -> Job | None:
    """The first job of what is left of a batch. That carries on with the work that was left."""
    rest = leader
    if job is not leader:
        while leader.mate is not job:
            leader = leader.mate
        leader.mate = job.mate
    elif job.mate is None:
        return None
    else:
        rest = job.mate
        rest.is_fresh = job.is_fresh
        if not job.is_fresh:
            rest.work, rest.remaining = job.work, job.remaining
        if server.ready_for == job.ticket:
            server.ready_for = rest.ticket
        link_timers(rest, server)
    job.mate = None
    return rest


def displace_from(server: ServerState, cause: str) -> None:
    """Sends away each of its interrupted jobs that has an `on_interrupt`."""
    leaving = []
    job = server.job
    while job is not None:
        if job.terms.on_interrupt is not None:
            leaving.append(job)
        job = job.mate
    for job in leaving:
        server.job = without(server.job, job, server)
    for job in leaving:
        server.team.place.displace(job, cause)


def evict_from(station: Any, job: Job) -> None:
    """Times a job out wherever it is, and finds other work for any server that this frees."""
    server = job.timeout.server_in_use()
    if job.target is not None:
        job.server = None
        station.lift_block(job)
        station.time_out(job)
        server.holding -= 1
        if not server.holding:
            station.vacate(server)
    elif server is None:
        take_from_queue(station, job)
        job.timeout.server = None
        station.time_out(job)
        station.call_dispatcher()
    elif server.job.mate is None:
        stop_server(station, server)
    else:
        take_from_batch(server, job)
        station.time_out(job)


def take_from_queue(station: Any, job: Job) -> None:
    """An interrupted batch stands in its lane as its first job, and is sorted by all of them."""
    leader = job if job.timeout.leader is None else job.timeout.leader
    was_ahead = leader.order < 0
    station.withdraw(leader)
    station.stop_waiting(job)
    if leader.mate is not None:
        station.system.tickets += 1
        station.sort_into_lane(without(leader, job, job.timeout.server), was_ahead)


def take_from_batch(server: ServerState, job: Job) -> None:
    """The server goes on with the others."""
    if is_working(server):
        close_spell(server)
    server.job = without(server.job, job, server)
    if is_working(server):
        open_spell(server)
    if job.waiting:
        server.team.place.stop_waiting(job)


def stop_server(station: Any, server: ServerState) -> None:
    """Times out its only job. If it was serving that, it then goes away as after any other."""
    job, was_working = server.job, is_working(server)
    if server.serving:
        station.halt(server, "resume")
    else:
        station.stop_waiting(job)
    if was_working and station.time_away_rule is not None:
        server.time_away = station.time_away_rule.ticks(job, server, None)
    server.job = None
    station.time_out(job)
    if was_working:
        station.vacate(server)
    else:
        station.redeploy(server)
