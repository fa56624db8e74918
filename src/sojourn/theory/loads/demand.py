"""The work offered to one station, against what its servers can do."""

from __future__ import annotations

import math
from collections.abc import Iterable

from sojourn.model.planning.flow import State
from sojourn.model.planning.plan import StationPlan
from sojourn.model.traits import Trait
from sojourn.theory.loads.equations import product
from sojourn.theory.loads.ranges import Range
from sojourn.theory.loads.traffic import Traffic
from sojourn.theory.loads.work import (
    Bounds,
    Interruption,
    Means,
    falls,
    interruptions,
    server_time,
    serving_time,
    staffing,
)

MOST_SKILL_SETS = 256


def ratio(work: float, capacity: float) -> float:
    """Work over capacity. No work is no load, and any work with no capacity is an endless one."""
    if not work or work == math.inf:
        return work
    return work / capacity if capacity else math.inf


class Demand:
    """The work that comes to one station, by state and by team.

    Unequal teams are compared by giving each one's time a worth: the jobs that it serves per unit
    of time.
    """

    def __init__(
        self, station: StationPlan, states: list[State], traffic: Traffic, means: Means
    ) -> None:
        self.station, self.traffic = station, traffic
        self.priorities = {traffic.parts.priority(state.node, state.role) for state in states}
        self.serving: dict[State, dict[int, Bounds]] = {state: {} for state in states}
        self.work: dict[State, dict[int, Bounds]] = {state: {} for state in states}
        self.capacity: list[Bounds] = []
        preempted = self._preemptions(states)
        for index, team in enumerate(station.teams):
            times = {
                s: team.service or station.visit(s.role).service
                for s in states
                if team.can_serve(s.role[0])
            }
            serving = {}
            for state, time in times.items():
                causes = interruptions(station, team, self._pool_falls(state)) + preempted[state]
                serving[state] = serving_time(station, time, causes, means)
            if station.batch and serving:  # any job may lead the batch
                low = min(each.low for each in serving.values())
                high = max(each.high for each in serving.values())
                serving = {state: Bounds(low, each.usual, high) for state, each in serving.items()}
            work = {
                state: server_time(station, team, each, means) for state, each in serving.items()
            }
            worth = Bounds.exactly(
                self._worth(work) if any(each.service for each in station.teams) else 1.0
            )
            for state in times:
                self.serving[state][index] = serving[state]
                self.work[state][index] = work[state].times(worth)
            servers = staffing(station, team, list(times.values())).times(
                Bounds.exactly(station.copies or 1)
            )
            self.capacity.append(servers.times(worth))
        self.states = [state for state in states if self.work[state]]

    def _pool_falls(self, state: State) -> bool:
        return any(
            falls(self.traffic.parts.pools[pool]) for pool, _ in self.station.visit(state.role).uses
        )

    def _preemptions(self, states: list[State]) -> dict[State, list[Interruption]]:
        """With one server, every arrival of a better priority takes it from the job in hand."""
        station, traffic = self.station, self.traffic
        if station.preempt is None:
            return {state: [] for state in states}
        ranks = {state: traffic.parts.priority(state.node, state.role) for state in states}
        is_alone = station.most_servers == 1 and len(station.teams) == 1
        found: dict[float, list[Interruption]] = {}
        rate = 0.0
        for rank in sorted(self.priorities):
            is_first = not found and station.discipline.rule != "srpt"
            cause = Interruption(station.preempt, None if math.isnan(rate) else rate)
            found[rank] = [] if is_first else [cause]
            for state in (state for state in states if ranks[state] == rank):
                visit = station.visit(state.role)
                is_sure = is_alone and not visit.may(Trait.DROPS | Trait.BALKS | Trait.HOLDS)
                arrivals = traffic.poisson.get(state, math.nan) if is_sure else math.nan
                rate += arrivals / (station.copies or 1)
        return {state: found[ranks[state]] for state in states}

    def _worth(self, work: dict[State, Bounds]) -> float:
        typical = sum(each.usual for each in work.values()) / max(len(work), 1)
        return 1 / typical if 0 < typical < math.inf else 1.0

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
            work = self.work[state].values()
            each = Bounds(
                self.least_work(state), min(w.usual for w in work), max(w.high for w in work)
            )
            total = total.plus(each.times(traffic.served(state)))
        return total

    def supply(self, teams: Iterable[int]) -> Bounds:
        """The work per unit of time that these teams can do, over all copies."""
        return Bounds(*map(sum, zip(*(self.capacity[team] for team in teams), strict=True)))

    def load(self, states: list[State]) -> tuple[Bounds, Range]:
        """These states' load: as it bears on stability, and then against the timetable.

        With skills, it is the load of the most loaded set of teams, counting the jobs that no other
        team can serve.
        """
        skills = {state: self.teams_for(state) for state in states}
        sets = list(dict.fromkeys(skills.values()))
        low = usual = high = least = most = 0.0
        for teams in sets:
            rivals = self.offered(state for state in states if skills[state] & teams)
            high = max(high, ratio(rivals.high, self.supply(teams).low))
        for teams in list(sets):
            if len(sets) < MOST_SKILL_SETS:
                sets = list(dict.fromkeys([*sets, *(teams | other for other in sets)]))
        for teams in dict.fromkeys([*sets, frozenset[int]().union(*sets)] if sets else ()):
            work = self.offered(state for state in states if skills[state] <= teams)
            supply = self.supply(teams)
            low = max(low, ratio(work.low, supply.high))
            usual = (
                math.nan if math.isnan(work.usual) else max(usual, ratio(work.usual, supply.usual))
            )
            least = max(least, ratio(work.low, supply.usual))
            most = max(most, ratio(work.high, supply.usual))
        return Bounds(low, usual, high), Range(least, most if len(sets) < MOST_SKILL_SETS else high)

    def most_carried(self) -> float:
        """The load at which no server is ever idle, which overtime can take past 1."""
        return max(
            (ratio(servers.high, servers.usual) for servers in self.capacity if servers.usual),
            default=1.0,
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
