"""Putting a job that has waited already into the queue of a station of either kind."""

from __future__ import annotations

from sojourn.engine.kernel.core.jobs import Job
from sojourn.engine.kernel.core.primitives import cast
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.stations.sharing import SharedStation
from sojourn.engine.kernel.stations.stations import StationNode


def seat_at(station: Place, job: Job) -> None:
    """Starts or queues a job that counts as present there, as the latest to have come."""
    station.system.arrival_order += 1
    job.order = station.system.arrival_order
    if isinstance(station, SharedStation):
        cast(SharedStation, station).seat(job)
    else:
        cast(StationNode, station).seat(job)
