"""How long work takes: a station's speed, and a server's pace at the job in hand."""

from __future__ import annotations

from typing import Any

from sojourn.engine.kernel.core.primitives import INFINITY, cast
from sojourn.engine.kernel.core.scheduler import on_tick
from sojourn.engine.kernel.stations.servers import ServerState


def time_at_speed(server: ServerState, work: float) -> None:
    """Schedules the end of so much work. A paused server is in no calendar."""
    station = server.team.place
    now, speed = station.system.now, station.speed * server.pace
    server.work_left = work
    server.timed_at = now
    if work == 0:
        station.system.calendar.push(server, now)
    elif work < speed * 1e100:
        station.system.calendar.push(server, max(now, on_tick(now + work / speed)))
    else:
        server.time = INFINITY


def follow_speed_with(server: ServerState) -> None:
    """Has a server that has begun to work be re-timed whenever its station's speed changes."""
    station = server.team.place
    if not server.is_timed:
        server.is_timed = True
        station.timed.append(server)
    station.speed_follower.call()


def change_speed(station: Any, speed: float) -> None:
    """Re-times every service in progress, and forgets the servers that have none."""
    timed: list[ServerState] = station.timed
    working = 0
    for index in range(len(timed)):
        server = cast(ServerState, timed[index])
        server.is_timed = server.serving and not server.setting_up
        if server.is_timed:
            server.work_left = server.turn_left()
            timed[working] = server
            working += 1
    del timed[working:]
    station.speed = speed
    for server in timed:
        station.system.cancel(server)
        time_at_speed(server, server.work_left)
