"""One server's failures and repairs."""

from __future__ import annotations

from sojourn.engine.kernel.core.streams import Stream
from sojourn.engine.kernel.stations.servers import Server, Wear
from sojourn.engine.kernel.stations.stations import Station, server_event_order
from sojourn.model.planning.plan import BreakdownPlan


class Breakdown(Wear):
    """The event is the next failure or, while the server is broken, its repair."""

    def __init__(
        self,
        station: Station,
        plan: BreakdownPlan,
        uptimes: Stream,
        repairs: Stream,
        server: Server,
    ) -> None:
        self.station = station
        self.server = server
        self.uptimes = uptimes
        self.repairs = repairs
        self.only_while_serving = plan.clock == "busy"
        self.work_done = plan.job
        self.order = server_event_order(server) + (1 << 25)  # after the same server's return
        self.uptime_left = 0.0
        self.renew()

    def renew(self) -> None:
        self.uptime_left = self.uptimes.next()
        if not self.only_while_serving:
            self.station.world.schedule_background(self, self.station.world.now + self.uptime_left)

    def follow(self, serving: bool) -> None:
        world = self.station.world
        if self.only_while_serving and not self.server.broken:
            if serving and self.position < 0:
                world.schedule_background(self, world.now + self.uptime_left)
            elif not serving and self.position >= 0 and self.time > world.now:
                self.uptime_left = self.time - world.now
                world.calendar.remove(self)
                world.background -= 1

    def fire(self) -> None:
        station, server, world = self.station, self.server, self.station.world
        world.background -= 1
        server.broken = not server.broken
        if server.broken:
            world.schedule_background(self, world.now + self.repairs.next())
            if world.recording:
                world.record("fail", station, None, server, self.time)
            if server.serving:
                station.interrupt(server, self.work_done, "breakdown")
            elif (
                server.job is not None
            ):  # it was repaired in this very instant, and its job has yet to resume
                station.dispatcher.repaired.remove(server)
        else:
            if world.recording:
                world.record("repair", station, None, server, None)
            self.renew()
        if server.broken or server.job is None:
            station.redeploy(server)
        elif server.job.terms.uses is None:
            station.start(server, server.job)
            station.redeploy(server)
        else:
            station.dispatcher.repaired.append(server)  # its job has rivals for the units
            station.call_dispatcher()
