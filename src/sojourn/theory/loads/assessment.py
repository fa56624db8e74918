"""Works out the loads from the traffic, and whether they settle that a queue grows or doesn't."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import replace

from sojourn.model.planning.flow import Flow, State
from sojourn.model.planning.graphs import cycles, reached
from sojourn.model.planning.key_reader import Input
from sojourn.model.planning.plan import SourcePlan, StationPlan
from sojourn.model.planning.rules import Rule
from sojourn.model.traits import Trait
from sojourn.theory.loads.equations import ROUNDING, product
from sojourn.theory.loads.means import Bounds, Means
from sojourn.theory.loads.piles import assembly_load
from sojourn.theory.loads.pool_loads import PoolLoads
from sojourn.theory.loads.ranges import Range
from sojourn.theory.loads.stations.admission import leaves_work
from sojourn.theory.loads.stations.demand import Demand, joint_load
from sojourn.theory.loads.stations.remarks import remarks, want_of_slots
from sojourn.theory.loads.stations.stops import Stops
from sojourn.theory.loads.traffic import Losses, Traffic
from sojourn.theory.loads.verdicts import Load, Verdict


def _doubted(load: Load) -> Load:
    verdict = "unknown" if load.verdict == "overloaded" else load.verdict
    return replace(
        load, carried=Range(0.0, load.carried.high), verdict=verdict, remarks=(), joint=None
    )


class LoadAnalysis:
    """The loads under one assumption about lost jobs. `long_run.loads` combines two of these."""

    def __init__(self, flow: Flow, means: Means, is_random: bool, losses: Losses) -> None:
        self.flow, self.parts, self.is_random, self.means = flow, flow.parts, is_random, means
        self.is_long_run = losses == "steady"
        self.stops = Stops(flow, means)
        self._follow(Traffic(flow, means, is_random, losses))
        if fastest := {
            s.name: self._fastest(s) for s in self.parts.sources if s.name in flow.blockable
        }:
            self._follow(Traffic(flow, means, is_random, losses, fastest))
        traffic = self.traffic
        self.edges: dict[str, dict[str, None]] = {name: {} for name in self.parts.nodes}
        self.uneven: set[str] = set()  # stations whose copies may not share the work
        self.users: dict[str, list[State]] = {name: [] for name in self.parts.pools}
        for state, targets in traffic.edges.items():
            visit = flow.visit(state)
            self.edges[state.node] |= {target.node: None for target in targets}
            if not visit.to.choice.is_even:
                self.uneven |= {
                    target.node for target in targets if self.parts.copies_of(target.node) > 1
                }
            for pool in visit.pools:
                self.users[pool].append(state)
        self.loops = cycles(self.edges)
        self.loop_of = {name: index for index, loop in enumerate(self.loops) for name in loop}
        self.tangled = {name for loop in self.loops if self._is_tangled(loop) for name in loop}
        self.noisy = reached(traffic.edges, filter(self._sends_at_random, traffic.states))

    def _follow(self, traffic: Traffic) -> None:
        self.traffic = traffic
        self.states = traffic.states_at
        self.demands = {
            name: Demand(traffic.stations[name], own, traffic, self.stops)
            for name, own in self.states.items()
        }

    def _fastest(self, source: SourcePlan) -> float:
        """A blocked source can't send more than the slowest station that blocks it can serve."""
        work: defaultdict[str, float] = defaultdict(float)
        for state, visits in self.traffic.held_back(source).items():
            if state.node in self.demands:
                work[state.node] += product(visits, self.demands[state.node].least_work(state))
        supplies = {
            name: self.demands[name].supply(range(len(self.demands[name].capacity)))
            for name in work
        }
        return min(
            (supplies[name].high / each for name, each in work.items() if 0 < each < math.inf),
            default=math.inf,
        )

    def overflows(self) -> set[str]:
        """The stations and pools that unserved jobs are sent on to, and not back to for a retry."""
        moves = (
            (state, move)
            for state in self.traffic.states
            for move in self.flow.moves[state]
            if move.way != "to"
        )
        sent = {
            m.target
            for s, m in moves
            if m.target and self.loop_of[m.target.node] != self.loop_of[s.node]
        }
        states = reached(self.traffic.edges, sent)
        pools = {name for name, users in self.users.items() if not states.isdisjoint(users)}
        return pools | {state.node for state in states}

    def offered_in_full(self, lossless: Traffic) -> set[str]:
        """The stations and pools that no job is lost before."""
        return {
            name
            for name, states in (self.states | self.users).items()
            if all(
                self.traffic.low[state] >= lossless.low[state] * (1 - ROUNDING) for state in states
            )
        }

    def loads(self) -> list[Load]:
        """Stations, pools and assemblies. In each, `offered` is still the same as `carried`."""
        judge = PoolLoads(self.traffic, self.demands, self.stops, self.users, self.loop_of)
        pools = judge.loads(self._verdict)
        stations = {station.name: self._station(station, pools) for station in self.parts.stations}
        for name, load in self._joint_overloads().items():
            if stations[name].verdict != "overloaded":
                stations[name] = replace(
                    stations[name],
                    carried=Range(load),
                    offered=Range(load),
                    verdict="overloaded",
                    remarks=(),
                )
        joins = self.traffic.assemblies.joins.values()
        assemblies = [assembly_load(join, self.traffic, self.noisy) for join in joins]
        if self.is_long_run:
            return self._first_overloads(stations, pools) + assemblies
        return [*stations.values(), *pools.values(), *assemblies]

    def _sends_at_random(self, state: State) -> bool:
        node = self.parts.nodes[state.node]
        if not isinstance(node, SourcePlan):
            return False
        draws = filter(None, (node.gaps, node.batch))
        return bool(node.rate) or any(each.distribution.is_random for each in draws)

    def _is_tangled(self, loop: list[str]) -> bool:
        """Classes that cross in a loop can starve each other in turn, with every load below 1."""
        queues = [self.demands[name] for name in loop if name in self.demands]
        queues = [demand for demand in queues if not demand.is_unlimited]
        return bool(queues[1:]) and any(demand.may_lose_order() for demand in queues)

    def _verdict(
        self, load: Bounds, states: list[State], is_plain: bool, is_of_time: bool = True
    ) -> Verdict:
        """`is_plain` says that nothing but its own load can hold the queue up.

        `is_of_time` says that the load is one of service times, and not a count of starts.
        """
        if load.low > 1 + ROUNDING:
            return "overloaded"
        if load.low > 1 - ROUNDING:
            times = (self.flow.visit(state).service for state in states if self.traffic.low[state])
            varies = any(isinstance(t, Input) and t.distribution.is_random for t in times)
            if self.noisy.intersection(states) or (varies and is_of_time):
                return "overloaded"
        fits = load.high < 1 - ROUNDING or (load.high < 1 + ROUNDING and not self.is_random)
        is_closed = self.traffic.open.isdisjoint(states) and not self._breeds_work(states)
        return "stable" if (fits and is_plain) or is_closed else "unknown"

    def _breeds_work(self, states: list[State]) -> bool:
        """Whether a fixed number of jobs can leave ever more work behind, by trying again."""
        return any(
            leaves_work(self.flow.visit(state))
            and state not in self.traffic.open
            and (self.flow.visit(state).on_timeout is not None or state in self.traffic.closed)
            for state in states
        )

    def _station(self, station: StationPlan, pools: dict[str, Load]) -> Load:
        traffic, name = self.traffic, station.name
        states, demand = self.states[name], self.demands[name]
        strain = demand.load(demand.states)
        load, shown, discipline = strain.deciding, strain.shown, station.discipline
        visits = [self.flow.visit(state) for state in states]
        # A closed class that comes first could keep the servers for ever.
        is_fair = traffic.closed.isdisjoint(states) or demand.costing.is_in_line
        is_fair = is_fair or (discipline.shares_among_all and discipline.weight is None)
        is_plain = (
            is_fair
            and not (self._breeds_work(states) or demand.costing.batching.may_strand)
            and name not in self.tangled
            and name not in self.uneven
            and not any(map(traffic.is_blocked, states))
            and all(pools[pool].verdict == "stable" for visit in visits for pool in visit.pools)
        )
        verdict = self._verdict(load, states, is_plain, strain.servers.low > strain.slots.low)
        if traffic.settled.keys() & states:
            verdict = "stable"
        staying = [
            state
            for state in demand.states
            if (state in traffic.open or self._breeds_work([state]))
            and not self._sheds(station, state)
        ]
        if verdict == "unknown" and (
            not staying or (is_plain and self._has_room_for(staying, demand))
        ):
            verdict = "stable"
        is_limited = all(
            traffic.kept[state] == 0 and not traffic.retries[state] for state in states
        )
        if self.is_long_run and (verdict == "stable" or (verdict == "unknown" and is_limited)):
            shown = Range(shown.low, max(min(shown.high, demand.most_carried()), shown.low))
        if demand.is_unlimited and load.low < math.inf:
            return Load(name, "station", station.path, Range(), Range(), verdict)
        if not traffic.closed.isdisjoint(states):
            shown = Range(shown.low)  # closed jobs bring as much work as they can get done
            return Load(name, "station", station.path, shown, shown, verdict)
        said = tuple(remarks(demand, strain, self.is_long_run and verdict == "unknown"))
        return Load(
            name, "station", station.path, shown, shown, verdict, said, want_of_slots(strain)
        )

    def _has_room_for(self, staying: list[State], demand: Demand) -> bool:
        """Whether the servers keep up with these jobs, and a long queue drives the others away."""
        station = demand.station
        others = [self.flow.visit(state) for state in set(demand.states).difference(staying)]
        # Impatient jobs give way only if they must wait their turn, and those that a long queue
        # puts off only if they can't push in.
        give_way = all(
            station.turns_away(visit)
            or (demand.costing.is_in_line and not (station.batch and station.batch.same))
            or (visit.shuts_long_queue and not station.preempt)
            for visit in others
        )
        return bool(others) and give_way and demand.load(staying).deciding.high < 1 - ROUNDING

    def _sheds(self, station: StationPlan, state: State) -> bool:
        """Whether the jobs that are too many leave, and stay away."""
        visit = self.flow.visit(state)
        diverted = (
            move.target for move in self.flow.moves[state] if move.way != "to" and move.target
        )
        if any(self.loop_of[target.node] == self.loop_of[state.node] for target in diverted):
            return False
        if station.turns_away(visit):
            return True
        is_timed = visit.timeout is not None and not leaves_work(visit)
        if is_timed and self.means.of(visit.timeout, state).high < math.inf:
            return True
        # A long queue doesn't drive away a job that starts at once, or that has started before.
        may_start = station.discipline.traits & (Trait.INTERRUPTS | Trait.READS_STATE)
        if may_start and station.discipline.limit == math.inf:
            return False
        if station.most_servers == math.inf and not visit.may(Trait.HOLDS):
            return False
        gives_up = (
            visit.patience is not None and self.means.of(visit.patience, state).high < math.inf
        )
        return gives_up or visit.shuts_long_queue

    def _joint_overloads(self) -> dict[str, float]:
        """Stations that jobs choose among, and that are too slow all together."""
        traffic = self.traffic
        groups: defaultdict[frozenset[str], list[tuple[float, list[State]]]] = defaultdict(list)
        for state in traffic.states:
            moves = traffic.choices(state)
            targets = [
                m.target
                for m in moves
                if m.target
                and m.target.node in self.demands
                and traffic.kept[m.target] == 1
                # A rule may choose by the very attribute that sets the service time.
                and not isinstance(self.flow.visit(m.target).service, Rule)
            ]
            if moves and len(targets) == len(moves):
                rate = product(
                    traffic.low[state], traffic.passed[state] * sum(move.share for move in moves)
                )
                groups[frozenset(target.node for target in targets)].append((rate, targets))
        found: dict[str, float] = {}
        for names, choices in groups.items():
            load = joint_load(self.demands, choices)
            states = [target for _, targets in choices for target in targets]
            if self._verdict(Bounds(load, load, math.inf), states, False) == "overloaded":
                found |= dict.fromkeys(names, load)
        return found

    def _first_overloads(self, stations: dict[str, Load], pools: dict[str, Load]) -> list[Load]:
        """What is overloaded passes on less than it gets, so the loads beyond it are too high."""
        worst: dict[int, float] = {}
        overloaded = [load for load in stations.values() if load.verdict == "overloaded"]
        for load in overloaded:
            worst[self.loop_of[load.name]] = max(
                worst.get(self.loop_of[load.name], 0.0), load.carried.low
            )
        starved = self._beyond([load.name for load in overloaded])
        behind = starved | {load.name for load in overloaded}
        for name, pool in pools.items():
            worn = (
                own.name for own, stop in self.stops.crews.get(name, ()) if stop.clock == "busy"
            )
            if behind.intersection(worn) or any(s.node in starved for s in self.users[name]):
                pools[name] = _doubted(pool)
        short = [
            s.node
            for name, pool in pools.items()
            if pool.verdict == "overloaded"
            for s in self.users[name]
        ]
        starved |= self._beyond(short)
        for name, load in stations.items():
            loop = self.loop_of[name]
            if name in starved or (loop in worst and load.carried.low != worst[loop]):
                stations[name] = _doubted(load)
        return [*stations.values(), *pools.values()]

    def _beyond(self, names: list[str]) -> set[str]:
        """The nodes downstream of the loops that these are in."""
        loops = {self.loop_of[name] for name in names}
        following = (
            to
            for loop in loops
            for n in self.loops[loop]
            for to in self.edges[n]
            if self.loop_of[to] != loop
        )
        return reached(self.edges, set(following))
