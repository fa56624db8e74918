"""A fitted station, as lines of the model file."""

from __future__ import annotations

import math
from collections.abc import Iterator

from sojourn.studies.fit.process.record import RoutingFit
from sojourn.studies.fit.process.text import onward_lines
from sojourn.studies.fit.stations.record import StationFit
from sojourn.studies.fit.times.rounding import number
from sojourn.studies.fit.writer import (
    ModelWriter,
    entry,
    group,
    key_for,
)


def station_lines(writer: ModelWriter, station: StationFit) -> Iterator[str]:
    """The station's name and keys."""
    yield f"  {key_for(station.name)}:"
    staffing, first = station.staffing, station.staffing.servers[0]
    if staffing.servers[1:]:
        servers = writer.timetable(staffing.servers)
    else:
        servers = "inf" if first == math.inf else number(first)
    yield from entry(2, "servers", servers, staffing.basis)
    if station.service is None:
        yield "    service: 0"
    times = {
        "service": station.service,
        "patience": station.patience,
        "unavailable": staffing.unavailable,
    }
    for key, found in times.items():
        yield from writer.distribution(2, key, found, station.name) if found else ()
    if station.capacity is not None:
        yield from entry(
            2, "capacity", str(station.capacity), "jobs present when one was turned away"
        )
    if station.balk:
        chances = {length: number(share) for length, share in station.balk.items()}
        yield f"    balk: {group(chances)}"
    yield from onward_lines(writer, 2, station.onward, RoutingFit())
    lines = []
    for name, own in station.per_class.items():
        entries = list(onward_lines(writer, 4, own.onward, station.onward))
        for key, found in {"patience": own.patience, "service": own.service}.items():
            entries[:0] = writer.distribution(4, key, found, station.name, name) if found else ()
        lines += [f"      {key_for(name)}:", *entries] if entries else []
    yield from ["    per_class:", *lines] if lines else []
