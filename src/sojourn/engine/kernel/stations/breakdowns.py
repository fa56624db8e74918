"""One server's failures and repairs."""

from __future__ import annotations

from sojourn.engine.kernel.core.streams import RandomStream
from sojourn.engine.kernel.stations.servers import ServerState, UptimeClock
from sojourn.engine.kernel.stations.stations import StationNode, server_event_order
from sojourn.model.planning.plan import BreakdownPlan


class BreakdownCycle(UptimeClock):
    """The event is the next failure or, while the server is broken, its repair."""

    def __init__(
        self,
        station: StationNode,
        plan: BreakdownPlan,
        uptimes: RandomStream,
        repairs: RandomStream,
        server: ServerState,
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
        """Draws the next uptime. On the calendar's clock it starts to run at once."""
        self.uptime_left = self.uptimes.next()
        if not self.only_while_serving:
            self.station.system.schedule_background(
                self, self.station.system.now + self.uptime_left
            )

    def follow(self, serving: bool) -> None:
        system = self.station.system
        if self.only_while_serving and not self.server.broken:
            if serving and self.position < 0:
                system.schedule_background(self, system.now + self.uptime_left)
            elif not serving and self.position >= 0 and self.time > system.now:
                self.uptime_left = self.time - system.now
                system.calendar.remove(self)
                system.background -= 1

    def fire(self) -> None:
        station, server, system = self.station, self.server, self.station.system
        system.background -= 1
        server.broken = not server.broken
        if server.broken:
            system.schedule_background(self, system.now + self.repairs.next())
            if system.recording:
                system.record("fail", station, None, server, self.time)
            if server.serving:
                station.interrupt(server, self.work_done, "breakdown")
            # It was repaired in this very instant, and its job has yet to resume.
            elif server.job is not None:
                station.dispatcher.repaired.remove(server)
        else:
            if system.recording:
                system.record("repair", station, None, server, None)
            self.renew()
        if server.broken or server.job is None:
            station.redeploy(server)
        elif server.job.terms.uses is None:
            station.start(server, server.job)
            station.redeploy(server)
        else:
            station.dispatcher.repaired.append(server)  # its job has rivals for the units
            station.call_dispatcher()
