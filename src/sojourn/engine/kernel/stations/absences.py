"""The time for which a server is `unavailable` after each job."""

from __future__ import annotations

from sojourn.engine.kernel.core.primitives import KernelEvent
from sojourn.engine.kernel.core.scheduler import Phase
from sojourn.engine.kernel.stations.servers import ServerState


def send_away(server: ServerState, length: float) -> None:
    """The caller then redeploys the server."""
    if length > 0:
        system = server.team.place.system
        server.away = True
        if server.returning is None:
            server.returning = Return(server)
        system.schedule_background(server.returning, system.now + length)
        if system.recording:
            system.record("away", server.team.place, None, server, server.returning.time)


class Return(KernelEvent):
    """A server comes back from its time away."""

    def __init__(self, server: ServerState) -> None:
        self.server = server
        self.station = self.server.team.place
        self.order = server.order_in(Phase.SERVER)

    def fire(self) -> None:
        system = self.station.system
        system.background -= 1
        self.server.away = False
        if system.recording:
            system.record("back", self.station, None, self.server, None)
        self.station.redeploy(self.server)
