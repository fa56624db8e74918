"""What one job costs a server: its set-up and service, its time away, and its share of stops."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from sojourn.model.planning.flow import State
from sojourn.model.planning.plan import StationPlan
from sojourn.model.planning.station_parts import TeamPlan
from sojourn.model.traits import Trait
from sojourn.theory.loads.equations import product
from sojourn.theory.loads.means import Bounds, Time
from sojourn.theory.loads.stations.batching import Batching
from sojourn.theory.loads.stations.pace import pace_of
from sojourn.theory.loads.stations.setups import mean_setups
from sojourn.theory.loads.stations.stops import Stops
from sojourn.theory.loads.stations.work import Interruption, falls, remainder, stoppages, work_done
from sojourn.theory.loads.traffic import Traffic

NONE = Bounds.exactly(0.0)


class Cost(NamedTuple):
    """Mean times, for one kind of job at one team."""

    serving: Bounds  # of its service, or its batch's
    holding: Bounds  # the same with the set-up: how long it holds the units that it uses
    work: Bounds  # all the time that it keeps a server from others, as its share of a full batch
    crowded: float  # the most of that while the queue is long


class Costing:
    """Works out the costs at one station."""

    def __init__(
        self, station: StationPlan, states: list[State], traffic: Traffic, stops: Stops
    ) -> None:
        self.station, self.states, self.traffic = station, states, traffic
        self.stops, self.means = stops, stops.means
        self.visits = {state: station.visit(state.role) for state in states}
        self.ranks = {state: traffic.parts.priority(state.node, state.role) for state in states}
        self.is_in_line = (
            station.discipline.rule == "fifo"
            and len(set(self.ranks.values())) == 1
            and not any(team.skills for team in station.teams)
        )
        self.pace = pace_of(traffic.flow, station)
        is_open_to_all = self.is_in_line and not any(team.classes for team in station.teams)
        self.batching = Batching(station, states, is_open_to_all, self.means)
        self.setups = dict.fromkeys(states, (NONE, 0.0))
        if any(visit.setup for visit in self.visits.values()):
            self.setups = mean_setups(station, states, traffic, self.means)
        self.preempted = self._preemptions()

    def _times(self, team: TeamPlan) -> dict[State, Time]:
        return {
            state: team.service or visit.service
            for state, visit in self.visits.items()
            if team.can_serve(state.role.job_class)
        }

    def costs(self, team: TeamPlan) -> dict[State, Cost]:
        """For each state that the team can serve."""
        station, batching, times = self.station, self.batching, self._times(team)
        stretches, works, setups, crowded = batching.stretches(times), {}, {}, {}
        for state, time in times.items():
            slowness = 1 / team.skill(state.role.job_class).speed
            others = self._shift_ends(state, team) + self.preempted[state]
            causes = self._redoing(state, stoppages(station) + others, slowness)
            work = work_done(station, time, self.means.of(time, state), causes, self.means)
            if stretches[state].high > 1 and any(cause.then != "resume" for cause in causes):
                work = Bounds.between(0.0, math.inf)
            works[state] = work.times(stretches[state]).scaled(slowness)
            # A job that comes back to a server is set up again.
            again = (
                others and not self.visits[state].on_interrupt
            ) or station.discipline.interrupts
            repeats = Bounds(1.0, 1.0, math.inf if again else 1.0)
            setups[state] = self.setups[state][0].times(repeats)
            crowded[state] = Bounds.exactly(product(self.setups[state][1], repeats.high))
        works, setups, crowded = map(batching.shared, (works, setups, crowded))
        found = {}
        for state, work in works.items():
            serving, spread = work.times(self.pace.serving), work.times(self.pace.spread)
            found[state] = Cost(
                serving,
                serving.plus(setups[state].times(self._repeats)),
                self._server_time(team, spread, setups[state]),
                self._server_time(team, spread, crowded[state]).high,
            )
        return found

    def _server_time(self, team: TeamPlan, serving: Bounds, setup: Bounds) -> Bounds:
        station = self.station
        in_hand = self.in_hand if station.breakdowns else 0.0
        work = self.stops.server_time(station, serving, setup, in_hand, self._lost_setup)
        is_cut = station.unavailable and station.shift_end != "finish"
        if falls(team.count) and (station.breakdowns or is_cut):
            # Repairs and time away can fall off duty, or hold a job over to the next shift.
            high = math.inf if station.breakdowns else work.high
            work = Bounds(serving.low + setup.low, work.usual, high)
        return work.times(self.batching.per_job)

    @cached_property
    def _longest_setup(self) -> float:
        times = (self.means.longest(visit.setup, state) for state, visit in self.visits.items())
        return max(times, default=0.0)

    @cached_property
    def _lost_setup(self) -> float:
        """The most set-up that one stop wastes: by cutting it short, or by sending a job back."""
        stops = [stop for stop in self.station.breakdowns if stop.job != "finish"]
        may_cut = any(stop.clock == "always" for stop in stops)
        may_send_back = stops and any(visit.pools for visit in self.visits.values())
        return self._longest_setup if may_cut or may_send_back else 0.0

    @property
    def _repeats(self) -> Bounds:
        return Bounds(1.0, 1.0, math.inf if self._lost_setup else 1.0)

    @cached_property
    def in_hand(self) -> float:
        """A bound on the mean time that a server needs to finish the job that it has."""
        station = self.station
        stopping = any(stop.job not in ("finish", "resume") for stop in station.breakdowns)
        is_handed_on = station.preempt and (station.breakdowns or self._longest_setup)
        if not station.discipline.is_blind or station.batch or stopping or is_handed_on:
            return math.inf
        left = self._slowest(lambda time, _: remainder(time))
        if self._longest_setup:  # then the whole service may be still to come
            left = max(left, self._slowest(lambda time, state: self.means.of(time, state).high))
        return left + self._longest_setup

    def _slowest(self, work: Callable[[Time, State], float]) -> float:
        """The longest that some measure of a job's work takes, of any job at any team."""
        amounts = (
            work(time, state) / team.skill(state.role.job_class).speed
            for team in self.station.teams
            for state, time in self._times(team).items()
        )
        return product(max(amounts, default=0.0), self.pace.serving.high)

    def longest(self) -> float:
        """The most time that can pass between a server's starts, while jobs wait for it."""
        station, means = self.station, self.means
        is_held = any(visit.pools for visit in self.visits.values()) or station.teams[0].skills
        if is_held or station.may(Trait.INTERRUPTS) or station.batch:
            return math.inf
        away = means.longest(station.unavailable, self.states[0]) if self.states else 0.0
        return self._slowest(means.longest) + self._longest_setup + away

    def _shift_ends(self, state: State, team: TeamPlan) -> list[Interruption]:
        visit, pools = self.visits[state], self.traffic.parts.pools
        used = (pools[name] for name in (*dict(visit.uses), *visit.uses_one_of))
        is_cut = self.station.shift_end != "finish" and any(map(falls, (team.count, *used)))
        return [Interruption(self.station.shift_end)] if is_cut else []

    def _redoing(
        self, state: State, causes: list[Interruption], slowness: float
    ) -> list[Interruption]:
        """The causes, with their rates for each unit of work. A job that is sent away has none."""
        if self.visits[state].on_interrupt and not self.station.batch:
            return []
        low, _, high = self.pace.serving
        if low != high:
            return [cause._replace(rate=None) for cause in causes]
        return [cause._replace(rate=cause.rate and cause.rate * low * slowness) for cause in causes]

    def _preemptions(self) -> dict[State, list[Interruption]]:
        """With one server, every arrival of a better priority takes it from the job in hand."""
        station, traffic = self.station, self.traffic
        if station.preempt is None:
            return {state: [] for state in self.states}
        is_alone = station.most_servers == 1 and len(station.teams) == 1 and not station.jockey
        found: dict[float, list[Interruption]] = {}
        rate = 0.0
        for rank in sorted(set(self.ranks.values())):
            is_first = not found and station.discipline.rule != "srpt"
            cause = Interruption(station.preempt, None if math.isnan(rate) else rate)
            found[rank] = [] if is_first else [cause]
            for state in (state for state in self.states if self.ranks[state] == rank):
                may_not = Trait.DROPS | Trait.BALKS | Trait.HOLDS | Trait.TIMES_OUT
                is_sure = is_alone and not self.visits[state].may(may_not)
                arrivals = traffic.poisson.get(state, math.nan) if is_sure else math.nan
                rate += arrivals / (station.copies or 1)
        return {state: found[self.ranks[state]] for state in self.states}
