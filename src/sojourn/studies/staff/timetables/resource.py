"""Whose number is to be chosen: a station's servers, one named group of them, or a pool."""

from __future__ import annotations

from dataclasses import dataclass

from sojourn.errors import InputError, KeyPath, listing, shorten, suggest
from sojourn.model.changes import changed
from sojourn.model.keys import SYSTEM
from sojourn.model.network import Network
from sojourn.model.planning.plan import StationPlan
from sojourn.model.planning.station_parts import Supply, TeamPlan
from sojourn.model.planning.validation import Plan
from sojourn.model.timetable import long_run_mean
from sojourn.statistics.measuring.address import Address

AMPLE = 64  # servers: the first guess at more than enough


@dataclass(frozen=True)
class Resource:
    """The servers or units that get the timetable."""

    name: str  # as the subject of an address
    path: KeyPath  # of the key that holds their number
    station: str | None  # None for a pool
    group: str | None = None

    @classmethod
    def named(cls, network: Network, name: str | None) -> Resource:
        """The one that the user named. With no name, the model must have only one."""
        found = {pool: cls(pool, ("pools", pool), None) for pool in network.pools}
        for station, keys in network.stations.items():
            path = "stations", station, "servers"
            if not isinstance(keys.servers, dict):
                found[station] = cls(station, path, station)
                continue
            groups = {f"{station}/{group}": group for group in keys.servers}
            if name == station:
                choices = listing(groups, "or")
                raise InputError(f"{station} has named servers. Say which to staff: {choices}.")
            for full_name, group in groups.items():
                found[full_name] = cls(full_name, (*path, group, "count"), station, group)
        if name is None and len(found) == 1:
            return next(iter(found.values()))
        if name is None:
            raise InputError(f"say which station to staff: {listing(found, 'or')}.")
        if not isinstance(name, str):
            raise InputError(
                "give one name. Staff several one at a time, each on the last one's model."
            )
        if name not in found:
            raise InputError(f"there is no station '{shorten(name)}'. {suggest(name, found)}")
        return found[name]

    def of_servers(self, metric: str) -> Address:
        """The address of a figure about the servers themselves, such as their utilization."""
        return Address(self.name, metric)

    def of_jobs(self, metric: str) -> Address:
        """The address of a figure about the jobs that they serve. A pool's are the system's."""
        return Address(self.station or SYSTEM, metric)

    def staffed(self, network: Network, servers: str) -> Network:
        """A copy of the model with this expression for their number."""
        return changed(network, {".".join(map(str, self.path)): servers})

    def count_in(self, plan: Plan) -> Supply:
        """How many of them this plan has."""
        if self.station is None:
            return plan.parts.pools[self.name]
        return next(team.count for team in self._teams(plan) if team.name == self.group)

    def fewest_to_serve(self, plan: Plan) -> int:
        """The fewest with whom any job can be served: 0 if others can take all their jobs."""
        teams = self._teams(plan)
        others = [team for team in teams if team.name != self.group and long_run_mean(team.count)]
        if others and all(
            any(team.can_serve(name) for team in others)
            for name in plan.flow.visitors[str(self.station)]
        ):
            return 0
        visits = (visit for station in plan.parts.stations for visit in station.visits.values())
        units = (dict(visit.needs).get(self.name, 1) for visit in visits)
        return int(max(units, default=1))

    def _teams(self, plan: Plan) -> tuple[TeamPlan, ...]:
        station = plan.parts.nodes.get(self.station or "")
        return tuple(station.teams) if isinstance(station, StationPlan) else ()
