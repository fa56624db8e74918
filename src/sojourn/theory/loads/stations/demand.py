"""The work offered to one station, against what its servers and its slots can do."""

from __future__ import annotations

import math
from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

from sojourn.model.planning.flow import State
from sojourn.model.planning.plan import StationPlan
from sojourn.model.traits import Trait
from sojourn.theory.loads.equations import product
from sojourn.theory.loads.means import Bounds, ratio
from sojourn.theory.loads.ranges import Range
from sojourn.theory.loads.stations.costs import Cost, Costing
from sojourn.theory.loads.stations.skills import least_load
from sojourn.theory.loads.stations.slots import joint_bound, shifts_of, slot_load
from sojourn.theory.loads.stations.stops import Stops
from sojourn.theory.loads.stations.work import staffing
from sojourn.theory.loads.traffic import Traffic
from sojourn.theory.rules.speeds import working_servers

MOST_SKILL_SETS = 256


class Strain(NamedTuple):
    """The load of some of a station's jobs."""

    deciding: Bounds  # as it bears on stability: with any overtime, and with a long queue
    servers: Range  # against the timetable
    slots: Range

    @property
    def shown(self) -> Range:
        """The larger of the two."""
        return Range(*map(max, self.servers, self.slots))


class Demand:
    """The work that comes to one station, by state and by team.

    Unequal teams are compared by giving each one's time a worth: the jobs that it serves per unit
    of time.
    """

    def __init__(
        self, station: StationPlan, states: list[State], traffic: Traffic, stops: Stops
    ) -> None:
        self.station, self.traffic = station, traffic
        self.costing = Costing(station, states, traffic, stops)
        self.costs: dict[State, dict[int, Cost]] = {state: {} for state in states}
        self.work: dict[State, dict[int, Bounds]] = {state: {} for state in states}
        self.crowded: dict[State, float] = {}  # the most of that work, while the queue is long
        self.capacity: list[Bounds] = []
        for index, team in enumerate(station.teams):
            costs = self.costing.costs(team)
            worth = 1.0
            if any(each.service for each in station.teams):
                typical = sum(each.work.usual for each in costs.values()) / max(len(costs), 1)
                worth = 1 / typical if 0 < typical < math.inf else 1.0
            elif costs:
                worth = fmean(team.skill(state.role.job_class).speed for state in costs)
            for state, cost in costs.items():
                self.costs[state][index], self.work[state][index] = cost, cost.work.scaled(worth)
                self.crowded[state] = max(self.crowded.get(state, 0.0), cost.crowded * worth)
            servers = staffing(station, team, lambda: self.costing.in_hand)
            self.capacity.append(servers.scaled(station.copies or 1).scaled(worth))
        self.states = [state for state in states if self.work[state]]
        self.has_speeds = any(s.speed != 1 for team in station.teams for s in team.skills.values())

    @property
    def is_unlimited(self) -> bool:
        """Whether it can do any amount of work, so that it has no load."""
        has_no_end = working_servers(self.station) == math.inf or self.costing.pace.is_boundless
        return has_no_end and not self.station.slots

    def least_work(self, state: State) -> float:
        """What one job takes from the team that suits it best, in this state or in a retry."""
        served_as = self.traffic.retries.get(state) or [state]
        return min(
            (work.low for each in served_as for work in self.work[each].values()), default=0.0
        )

    def teams_for(self, state: State) -> frozenset[int]:
        """The teams that can serve a job, in this state or in a retry."""
        return frozenset(
            team for each in self.traffic.retries.get(state) or [state] for team in self.work[each]
        )

    def offered(self, states: Iterable[State]) -> Bounds:
        """The work per unit of time that these states' jobs must be given."""
        traffic, total = self.traffic, Bounds.exactly(0.0)
        for state in states:
            each = Bounds.spanning(self.work[state].values())._replace(low=self.least_work(state))
            total = total.plus(each.times(traffic.served(state)))
        return total

    def supply(self, teams: Iterable[int]) -> Bounds:
        """The work per unit of time that these teams can do, over all copies."""
        return Bounds(*map(sum, zip(*(self.capacity[team] for team in teams), strict=True)))

    def serving(self) -> Bounds:
        """The mean number of its servers that are serving. A batch may be of any size."""
        total = Bounds.exactly(0.0)
        for state in self.states:
            each = Bounds.spanning(cost.serving for cost in self.costs[state].values())
            total = total.plus(each.times(self.traffic.served(state)))
        return total.times(self.costing.batching.per_job._replace(high=1.0))

    def load(self, states: list[State]) -> Strain:
        """Of these states' jobs."""
        deciding, shown = self._on_servers(states)
        if not self.station.slots:
            return Strain(deciding, shown, Range(0.0, 0.0))
        jobs = Bounds.exactly(0.0)
        for state in states:
            jobs = jobs.plus(self.traffic.served(state))
        shifts = shifts_of(self.station, self.traffic.flow.parts.pools)
        slots = slot_load(self.station, shifts, jobs.times(self.costing.batching.per_job))
        high = joint_bound(self.station, slots.high, deciding.high, self.costing.longest())
        deciding = Bounds.between(max(deciding.low, slots.low), high)
        return Strain(deciding, shown, Range(slots.low, slots.high))

    def _on_servers(self, states: list[State]) -> tuple[Bounds, Range]:
        """With skills, it is the load of the most loaded set of teams.

        That counts the jobs that no other team can serve.
        """
        skills = {state: self.teams_for(state) for state in states}
        sets = list(dict.fromkeys(skills.values()))
        low = high = least = most = ever = 0.0
        for teams in sets:
            rivals, supply = [s for s in states if skills[s] & teams], self.supply(teams)
            crowded = sum(product(self.crowded[s], self.traffic.served(s).high) for s in rivals)
            high = max(high, ratio(crowded, supply.low))
            ever = max(ever, ratio(self.offered(rivals).high, supply.low))
        for teams in list(sets):
            if len(sets) < MOST_SKILL_SETS:
                sets = list(dict.fromkeys([*sets, *(teams | other for other in sets)]))
        for teams in dict.fromkeys([*sets, frozenset[int]().union(*sets)] if sets else ()):
            work = self.offered(state for state in states if skills[state] <= teams)
            supply = self.supply(teams)
            low = max(low, ratio(work.low, supply.high))
            least = max(least, ratio(work.low, supply.usual))
            most = max(most, ratio(work.high, supply.usual))
        most = most if len(sets) < MOST_SKILL_SETS else ever
        if self.has_speeds and least < most:
            plain = [s for s in states if self.traffic.retries.get(s) in (None, [], [s])]
            rates = [self.traffic.served(state).low for state in plain]
            times = [{team: own.low for team, own in self.work[s].items()} for s in plain]
            scheduled, utmost = ([own[end] for own in self.capacity] for end in (1, 2))
            best = min(least_load(rates, times, scheduled), most)
            least = max(least, best)
            low = max(low, best if scheduled == utmost else least_load(rates, times, utmost))
        return Bounds.between(low, high), Range(least, most)

    def most_carried(self) -> float:
        """The load at which no server is ever idle, which overtime can take past 1."""
        finite = [own for own in self.capacity if 0 < own.usual < math.inf]
        if not finite and not self.station.slots and any(own.usual for own in self.capacity):
            return math.inf
        return max((ratio(servers.high, servers.usual) for servers in finite), default=1.0)

    def may_lose_order(self) -> bool:
        """Whether its kinds of job differ in a way that lets one of them crowd out another."""
        station, discipline = self.station, self.station.discipline
        is_even = discipline.shares_among_all and discipline.weight is None
        if not self.states[1:] or is_even or self.is_unlimited:
            return False
        visits = [station.visit(state.role) for state in self.states]
        times = {getattr(visit.service, "distribution", n) for n, visit in enumerate(visits)}
        is_alike = len(times) == 1 or all(visit.service is None for visit in visits)
        is_grouped = station.batch and station.batch.same
        return not (is_alike and self.costing.is_in_line) or bool(
            is_grouped or any(visit.setup or visit.may(Trait.DISPLACES) for visit in visits)
        )


def joint_load(demands: dict[str, Demand], choices: list[tuple[float, list[State]]]) -> float:
    """A lower bound on the load of stations that share streams of jobs, however they are split."""
    worth: dict[str, float] = {}
    for _, targets in choices:
        for target in targets:
            least = demands[target.node].least_work(target)
            worth.setdefault(target.node, 1 / least if 0 < least < math.inf else 1.0)
    work = capacity = 0.0
    for name, value in worth.items():
        demand = demands[name]
        work += value * demand.offered(demand.states).low
        capacity += value * demand.supply(range(len(demand.capacity))).high
    for rate, targets in choices:
        work += product(
            rate,
            min(worth[target.node] * demands[target.node].least_work(target) for target in targets),
        )
    return ratio(work, capacity)
