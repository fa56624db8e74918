"""The share of a server's time that breakdowns and maintenance take, and the wait for a crew."""

from __future__ import annotations

import math
from collections.abc import Iterator

from sojourn.model.planning.flow import Flow
from sojourn.model.planning.plan import StationPlan
from sojourn.model.planning.station_parts import BreakdownPlan
from sojourn.model.timetable import most
from sojourn.theory import repair_crews
from sojourn.theory.loads.equations import product
from sojourn.theory.loads.means import Bounds, Means, ratio
from sojourn.theory.repair_crews import crew_stops, machines, only_repairs


class Stops:
    """Every server has its own clock for each kind of stop, and is repaired for one at a time.

    So a stop that has come due may wait: for another, for the job in hand, or for a crew. That
    makes an uptime's stops rarer, which is why most of these figures are bounds.
    """

    def __init__(self, flow: Flow, means: Means) -> None:
        self.flow, self.means = flow, means
        crews = {pool for own in flow.parts.stations for s in own.breakdowns for pool in s.pools}
        self.crews = {pool: crew_stops(flow, pool) for pool in crews}
        self.dedicated = {pool for pool in crews if only_repairs(flow, pool)}
        self.shares_up: dict[str, float] = {}  # by station, where that is exact
        for pool in self.dedicated:
            if flow.parts.pools[pool] and not repair_crews.obstacle(flow, pool):
                self.shares_up |= repair_crews.shares_up(flow, pool)

    def server_time(
        self, station: StationPlan, serving: Bounds, setup: Bounds, in_hand: float, lost: float
    ) -> Bounds:
        """The time that one service keeps a server from others: set up, serving, away and stopped.

        `in_hand` bounds the mean wait for a job to end, and `lost` the set-up that a stop wastes.
        """
        attended = serving.plus(setup)
        away = self.means.of(station.unavailable)
        whole = attended.plus(away)
        if not station.breakdowns:
            return whole
        low, high, planned, stopped = attended.low, whole.high, 0.0, self._waiting(station)
        for stop in station.breakdowns:
            wasted = 0.0 if stop.job == "finish" else lost
            if stop.every:
                planned += self.means.of(stop.repair).low / stop.every
            elif stop.clock == "busy":
                low += product(serving.low, self._least_per_uptime(stop, in_hand))
                repair, up = self.means.of(stop.repair), self.means.of(stop.uptime)
                high += product(serving.high, ratio(repair.high + wasted, up.low))
            else:
                low += product(attended.low, self._least_per_uptime(stop, in_hand))
            stopped += 0.0 if stop.clock == "busy" else self._most_share(stop, wasted)
        # Only a stop that comes in the midst of a service can't overlap the time away.
        if all(stop.clock == "busy" and stop.job != "finish" for stop in station.breakdowns):
            low += away.low
        crews = self._crew_times(station, attended.low, serving.low, in_hand)
        low = max(ratio(low, max(1 - planned, 0.0)), whole.low, *crews)
        high = ratio(high, max(1 - stopped, 0.0))
        if share := self.shares_up.get(station.name):
            low = max(attended.low / share, whole.low)
            high = min(high, ratio(whole.high, share) if not lost else math.inf)
        return Bounds(low, low, max(high, low))

    def _least_per_uptime(self, stop: BreakdownPlan, in_hand: float) -> float:
        """The repair for each unit of time in which its clock could run."""
        late = in_hand if stop.job == "finish" else 0.0
        repair, up = self.means.of(stop.repair), self.means.of(stop.uptime)
        return 0.0 if up.high + late == math.inf else ratio(repair.low, up.high + late)

    def _most_share(self, stop: BreakdownPlan, wasted: float = 0.0) -> float:
        """Of a server's time, in this repair."""
        repair = self.means.of(stop.repair).high
        cycle = stop.every or self.means.of(stop.uptime).low + repair
        return ratio(repair + wasted, cycle) if repair < math.inf else math.inf

    def _waiting(self, station: StationPlan) -> float:
        """The most of a server's time that it waits for crews: while others have every unit."""
        total = 0.0
        for pool in {pool for stop in station.breakdowns for pool in stop.pools}:
            units, stops = most(self.flow.parts.pools[pool]), self.crews[pool]
            if pool not in self.dedicated:
                return math.inf
            if sum({own.name: machines(own) for own, _ in stops}.values()) > units:
                others = (
                    product(machines(own) - (own.name == station.name), self._most_share(stop))
                    for own, stop in stops
                )
                total += ratio(sum(others), units)
        return total

    def _crew_times(
        self, station: StationPlan, attended: float, serving: float, in_hand: float
    ) -> Iterator[float]:
        """No server can work for longer than a crew that is never idle lets it."""
        is_steady = all(isinstance(team.count, float) for team in station.teams)
        for stop in station.breakdowns if is_steady else ():
            time = serving if stop.clock == "busy" else attended
            repair = product(time, self._least_per_uptime(stop, in_hand)) if stop.uptime else 0.0
            for pool, units in stop.uses:
                crews = most(self.flow.parts.pools[pool]) / units
                yield ratio(product(repair, machines(station)), crews)

    def under_repair(
        self, station: StationPlan, stop: BreakdownPlan, busy: Bounds, in_hand: float
    ) -> Bounds:
        """The mean number of its servers in this repair. `busy` is the number that are serving."""
        count, repair = machines(station), self.means.of(stop.repair)
        if stop.every:
            return repair.scaled(count / stop.every)
        per_uptime = self._least_per_uptime(stop, in_hand)
        if share := self.shares_up.get(station.name):
            return Bounds.exactly(count * share * per_uptime)
        high = count * min(self._most_share(stop), 1.0)
        if stop.clock == "busy":
            high = min(high, product(busy.high, ratio(repair.high, self.means.of(stop.uptime).low)))
            return Bounds.between(min(product(busy.low, per_uptime), high), high)
        up = 1 - self._waiting(station) - sum(map(self._most_share, station.breakdowns))
        return Bounds.between(min(product(count * max(up, 0.0), per_uptime), high), high)
