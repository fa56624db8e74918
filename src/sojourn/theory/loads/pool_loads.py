"""The load on each pool, and on each set of pools that jobs choose among."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

from sojourn.errors import listing
from sojourn.model.planning.flow import State
from sojourn.model.planning.graphs import cycles
from sojourn.model.timetable import long_run_mean, most
from sojourn.model.traits import Trait
from sojourn.theory.loads.equations import ROUNDING
from sojourn.theory.loads.means import Bounds, ratio
from sojourn.theory.loads.pool_work import Demands, Pools, pool_work, repair_work
from sojourn.theory.loads.ranges import Range
from sojourn.theory.loads.stations.stops import Stops
from sojourn.theory.loads.stations.work import falls
from sojourn.theory.loads.traffic import Traffic
from sojourn.theory.loads.verdicts import Load, Verdict
from sojourn.theory.rules.speeds import fixed_speed

Judge = Callable[[Bounds, list[State], bool], Verdict]


class _Joint(NamedTuple):
    """Of the units of some pools, taken together."""

    load: Range
    verdict: Verdict


class PoolLoads:
    """A job with `one_of` may take a unit of any of a set of pools, so sets are judged too."""

    def __init__(
        self,
        traffic: Traffic,
        demands: Demands,
        stops: Stops,
        users: Mapping[str, list[State]],
        loop_of: Mapping[str, int],
    ) -> None:
        self.traffic, self.demands, self.stops = traffic, demands, stops
        self.users, self.loop_of, self.units = users, loop_of, traffic.parts.pools
        visits = map(traffic.flow.visit, traffic.states)
        lists = [own for visit in visits for own in (visit.uses_one_of, visit.acquire_one_of)]
        lists += [stop.uses_one_of for own in demands.values() for stop in own.station.breakdowns]
        self.choices = list(dict.fromkeys(frozenset(own) for own in lists if own))
        self.choices_with: dict[str, list[Pools]] = {name: [] for name in self.units}
        for pools in self.choices:
            for name in pools:
                self.choices_with[name].append(pools)
        self.places = {name: place for place, name in enumerate(self.units)}

    def loads(self, judge: Judge) -> dict[str, Load]:
        """`judge` gives the verdict on a load, for its states, and whether they are plain."""
        beside = {
            name: dict.fromkeys(other for pools in sets for other in self._listed(pools))
            for name, sets in self.choices_with.items()
            if sets
        }
        linked = dict.fromkeys(map(frozenset, cycles(beside)))
        joint = {pools: self._joint(pools, judge) for pools in (*linked, *self.choices)}
        found = {name: self._pool(name, joint, judge) for name in self.units}
        for pools, (load, verdict) in joint.items():
            names = self._listed(pools)
            if verdict == "overloaded":
                for name in (name for name in names if found[name].verdict != "overloaded"):
                    least = Range(load.low)
                    found[name] = replace(
                        found[name], carried=least, offered=least, verdict=verdict
                    )
            if verdict == "overloaded" or (pools in linked and (load.low or load.high < 1)):
                remark = f"{listing(names)} together have a load of {load}."
                found[names[0]] = replace(
                    found[names[0]], remarks=(*found[names[0]].remarks, remark)
                )
        return found

    def _listed(self, pools: Pools) -> list[str]:
        return sorted(pools, key=self.places.__getitem__)

    def _pool(self, name: str, joint: Mapping[Pools, _Joint], judge: Judge) -> Load:
        load, verdict = self._joint(frozenset([name]), judge)
        shared = None
        if sets := self.choices_with[name]:
            # Those who find it full go elsewhere, so its own load is no measure of their wait.
            load = Range(load.low, max(load.low, min(load.high, self._most_carried(name))))
            has_own_queue = any(
                name in dict(self.traffic.flow.visit(s).needs) for s in self.users[name]
            )
            loads = [joint[pools].load for pools in sets] + [load] * has_own_queue
            shared = Range(*map(max, zip(*loads, strict=True)))
            keeps_up = all(joint[pools].verdict == "stable" for pools in sets)
            if verdict != "overloaded":
                is_stable = keeps_up and (verdict == "stable" or not has_own_queue)
                verdict = "stable" if is_stable else "unknown"
        return Load(name, "pool", ("pools", name), load, load, verdict, joint=shared)

    def _most_carried(self, name: str) -> float:
        units = self.units[name]
        return ratio(most(units), long_run_mean(units)) if falls(units) else 1.0

    def _joint(self, pools: Pools, judge: Judge) -> _Joint:
        traffic, names = self.traffic, self._listed(pools)
        amounts = [self.units[name] for name in names]
        states = list(dict.fromkeys(state for name in names for state in self.users[name]))
        work = pool_work(pools, states, traffic, self.demands)
        work = work.plus(repair_work(pools, self.stops, self.demands))
        scheduled = sum(map(long_run_mean, amounts))
        # Units that are held when they go off duty stay on, so there can be as many as the peak.
        utmost = sum(most(units) if falls(units) else long_run_mean(units) for units in amounts)
        stops = [stop for name in names for _, stop in self.stops.crews.get(name, ())]
        # A server that is down can't fail again, but stops by the calendar go on falling due.
        is_planned = any(stop.every for stop in stops)
        if stops and not (states or is_planned):
            work = Bounds(*(min(amount, utmost) for amount in work))
        load = Bounds(*map(ratio, work, (utmost, scheduled, scheduled)))
        shown = Range(ratio(work.low, scheduled), ratio(work.high, scheduled))
        nodes = {state.node for state in states}
        is_plain = (
            not any(map(falls, amounts))
            and len(nodes) == len({self.loop_of[node] for node in nodes})
            and all(map(self._needs_one_unit, states))
            and all(sum(dict(stop.uses).values()) + bool(stop.uses_one_of) == 1 for stop in stops)
        )
        verdict = judge(load, states, is_plain)
        if is_planned and verdict == "stable" and not (is_plain and load.high < 1 - ROUNDING):
            verdict = "unknown"
        if not traffic.closed.isdisjoint(states):
            shown = Range(shown.low)  # closed jobs bring as much work as they can get done
        return _Joint(shown, verdict)

    def _needs_one_unit(self, state: State) -> bool:
        """Whether these are open jobs that wait for one unit, and for nothing else."""
        visit, station = self.traffic.flow.visit(state), self.traffic.stations[state.node]
        stalls = station.may(Trait.STALLS) and (station.breakdowns or not fixed_speed(station))
        return (
            sum(dict(visit.uses).values()) + bool(visit.uses_one_of) == 1
            and not (visit.acquire or visit.acquire_one_of or station.slots or stalls)
            and station.most_servers == math.inf
            and state not in self.traffic.closed
        )
