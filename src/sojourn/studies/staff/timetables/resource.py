"""Whose number is to be chosen: a station's servers, one named group of them, or a pool."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from sojourn.errors import InputError, KeyPath, shorten, suggest
from sojourn.model.changes import changed
from sojourn.model.keys import SYSTEM
from sojourn.model.network import Network
from sojourn.model.planning.plan import StationPlan
from sojourn.model.planning.station_parts import Supply, TeamPlan
from sojourn.model.planning.validation import Plan, validate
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
    def all_named(cls, network: Network, names: Sequence[str]) -> list[Resource]:
        """Those that the user named, or else all that are limited in number.

        A station with named servers stands for each group of them.
        """
        found = {pool: [cls(pool, ("pools", pool), None)] for pool in network.pools}
        for station, keys in network.stations.items():
            path = "stations", station, "servers"
            if not isinstance(keys.servers, dict):
                found[station] = [cls(station, path, station)]
                continue
            groups = [
                cls(f"{station}/{group}", (*path, group, "count"), station, group)
                for group in keys.servers
            ]
            found |= {station: groups} | {each.name: [each] for each in groups}
        for name in names:
            if not isinstance(name, str):
                raise InputError(f"it is {shorten(repr(name))}, but it must be a name.")
            if name not in found:
                raise InputError(f"there is no station '{shorten(name)}'. {suggest(name, found)}")
        if not found:
            raise InputError("the model has no station to staff.")
        chosen = list(dict.fromkeys(each for name in names or found for each in found[name]))
        return chosen if names else _limited(chosen, network) or chosen

    def of_servers(self, metric: str) -> Address:
        """The address of a figure about the servers themselves, such as their utilization."""
        return Address(self.name, metric)

    def of_jobs(self, metric: str) -> Address:
        """The address of a figure about the jobs that they serve. A pool's are the system's."""
        return Address(self.station or SYSTEM, metric)

    def staffed(self, network: Network, servers: str) -> Network:
        """A copy of the model with this expression for their number."""
        return changed(network, {self.path: servers})

    def count_in(self, plan: Plan) -> Supply:
        """How many of them this plan has."""
        team = self.team_in(plan)
        return plan.parts.pools[self.name] if team is None else team.count

    def team_in(self, plan: Plan) -> TeamPlan | None:
        """Their skills and the rest, unless they are a pool."""
        return next((team for team in self.teams_beside(plan) if team.name == self.group), None)

    def teams_beside(self, plan: Plan) -> tuple[TeamPlan, ...]:
        """All those of their station, themselves included."""
        station = plan.parts.nodes.get(self.station or "")
        return tuple(station.teams) if isinstance(station, StationPlan) else ()


def _limited(resources: list[Resource], network: Network) -> list[Resource]:
    """Without the delays, which have a server for every job."""
    try:
        plan = validate(network)
    except InputError:
        return resources  # the numbers that it came with are replaced, so they need not work
    return [each for each in resources if each.count_in(plan) != math.inf]


def with_ample(network: Network, resources: Sequence[Resource]) -> Network:
    """A copy of the model in which each has a timetable that never changes, and plenty on it."""
    for resource in resources:
        network = resource.staffed(network, f"timetable([{AMPLE}], every=1)")
    return network
