"""What is being staffed: whose servers, over which intervals, and how a list of numbers becomes a model."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sojourn.errors import InputError, KeyPath, listing, plain, shorten, suggest
from sojourn.model.changes import changed
from sojourn.model.expressions.dimensions import Measure
from sojourn.model.expressions.scope import TIME_UNITS, Scope
from sojourn.model.network import Network
from sojourn.model.planning.key_reader import Reader
from sojourn.model.planning.plan import Horizon, StationPlan
from sojourn.model.planning.validation import Plan, validate
from sojourn.model.timetable import Timetable, long_run_mean
from sojourn.runner.steady_state.timescales import common_period

AMPLE = 64  # servers: the first guess at more than enough


def read_time(written: object, network: Network, measure: Measure = Measure.LENGTH) -> float:
    return Reader(Scope(network.context()), (), measure).fixed(written)


@dataclass(frozen=True)
class Team:
    """A station's servers, one of its named groups of servers, or a pool."""

    name: str  # as in the address of a metric
    path: KeyPath
    station: str | None
    group: str | None = None

    @classmethod
    def named(cls, network: Network, name: str | None) -> Team:
        teams = {pool: cls(pool, ("pools", pool), None) for pool in network.pools}
        for station, keys in network.stations.items():
            path = "stations", station, "servers"
            if not isinstance(keys.servers, dict):
                teams[station] = cls(station, path, station)
                continue
            groups = [
                cls(f"{station}/{group}", (*path, group, "count"), station, group)
                for group in keys.servers
            ]
            teams |= {team.name: team for team in groups}
            if name == station:
                choices = listing((team.name for team in groups), "or")
                raise InputError(
                    f"{station} has named servers. Say which to staff: {choices}.", ("station",)
                )
        if name is None and len(teams) == 1:
            return next(iter(teams.values()))
        if name is None:
            raise InputError(f"say which station to staff: {listing(teams, 'or')}.", ("station",))
        if not isinstance(name, str):
            raise InputError(
                "give one name. Staff several one at a time, each on the last one's model.",
                ("station",),
            )
        if name not in teams:
            raise InputError(
                f"there is no station '{shorten(str(name))}'. {suggest(str(name), teams)}",
                ("station",),
            )
        return teams[name]

    def staffed(self, network: Network, servers: str) -> Network:
        return changed(network, {".".join(map(str, self.path)): servers})

    def count_in(self, plan: Plan) -> float | Timetable:
        if self.station is None:
            return plan.parts.pools[self.name]
        station = plan.parts.nodes[self.station]
        assert isinstance(station, StationPlan)
        return next(team.count for team in station.teams if team.name == self.group)

    def has_cover(self, plan: Plan) -> bool:
        """Whether other servers at the station stay on, and can take any job."""
        teams = getattr(plan.parts.nodes.get(self.station or ""), "teams", ())
        return any(
            team.name != self.group and team.classes is None and long_run_mean(team.count)
            for team in teams
        )


@dataclass(frozen=True)
class Day:
    """The intervals to staff. With a `period` they repeat, and otherwise the last one's servers stay to the end."""

    network: Network
    team: Team
    copies: int  # of the station, each of which gets the timetable
    every: float
    horizon: Horizon
    period: float | None
    count: int  # of intervals; for a day that ends, it is known only once the model has been run

    @classmethod
    def of(cls, plan: Plan, team: Team) -> Day:
        """`plan` has a constant number of servers, so that its old timetable has no say in the period."""
        horizon = plan.horizon
        every = horizon.every
        assert every is not None
        period, copies = _period(plan), plan.parts.copies_of(team.station or "")
        if period is None:
            return cls(plan.network, team, copies, every, horizon, None, 1)
        count = round(period / every)
        if not math.isclose(count * every, period, rel_tol=1e-9):
            cause = (
                f"it is {plain(every)}, but it must divide the timetables' period, {plain(period)}."
            )
            raise InputError(cause, ("every",))
        if not horizon.is_open:
            warmup = period * math.ceil(horizon.warmup / period - 1e-9)
            length = period * round((horizon.until - horizon.warmup) / period)
            horizon = replace(horizon, warmup=warmup, until=warmup + length)
        return cls(plan.network, team, copies, every, horizon, period, count)

    @property
    def start(self) -> float:
        return 0.0 if self.period else self.horizon.warmup

    @property
    def starts(self) -> list[float]:
        return [float(f"{self.start + index * self.every:.12g}") for index in range(self.count)]

    @property
    def ends(self) -> list[float]:
        return [min(float(f"{start + self.every:.12g}"), self.horizon.end) for start in self.starts]

    @property
    def days_per_replication(self) -> int:
        return round((self.horizon.until - self.horizon.warmup) / self.period) if self.period else 1

    @property
    def hour(self) -> float | None:
        """In the model's time unit, if that converts."""
        unit = self.network.time_unit
        return TIME_UNITS["h"] / TIME_UNITS[unit] if unit in TIME_UNITS else None

    def timetable(self, servers: Sequence[int]) -> str:
        steps = f"every={plain(self.every, 15)}"
        if self.start:
            steps = f"at=[{', '.join(['0', *(plain(start, 15) for start in self.starts[1 : len(servers)])])}]"
        repeat = f", repeat={plain(self.period, 15)}" if self.period else ""
        return f"timetable([{', '.join(map(str, servers))}], {steps}{repeat})"

    def plan(self, servers: Sequence[int]) -> Plan:
        return self.measured(self.team.staffed(self.network, self.timetable(servers)))

    def measured(self, network: Network) -> Plan:
        return validate(network).over(self.horizon, self.count if self.period else 0)


def _period(plan: Plan) -> float | None:
    horizon = plan.horizon
    if plan.is_steady_state:
        with plan.network.origin.locating():
            period = common_period(plan)
        if period is None:
            raise InputError(
                "nothing in this model varies with time, so one number of servers suits every interval. Find it with "
                "sojourn optimize, or give the sources or the run an until."
            )
        return period
    is_cut = horizon.stop_time < math.inf or horizon.stop_arrivals or horizon.stop_departures
    if plan.flow.empties or is_cut:
        return None
    try:
        period = common_period(plan)
    except InputError:
        return None  # some timetable doesn't repeat, so the whole run is one long day
    return period if period and horizon.until - horizon.warmup >= period * (1 - 1e-9) else None
