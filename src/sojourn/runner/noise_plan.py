"""Which draws of a model are noise with a known mean, and at which stations each is felt.

Only the means and the probabilities here must be exact. The rest says how much one draw matters
beside another, and a poor guess at that costs only precision.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence

from sojourn.engine.compile.noise import AmountNoise, Effects, MeterPlan, NoisePlan
from sojourn.errors import KeyPath
from sojourn.model.distributions.user_defined import Foreign
from sojourn.model.keys import SYSTEM
from sojourn.model.planning.flow import State
from sojourn.model.planning.key_reader import Input
from sojourn.model.planning.plan import NO_STEP, Role, SourcePlan, StationPlan
from sojourn.model.planning.validation import Plan
from sojourn.model.timetable import Timetable
from sojourn.model.traits import Trait
from sojourn.theory.moments import moment

HOPS = 12  # for which jobs are followed through the network
MOST_FELT = 6  # stations, for one draw. It bounds the cost of a draw
# With moments infinite from this order or sooner, a queue times its noise has too wild a spread.
HEAVIEST_TAIL = 4.0
WIDEST_SQUARED = 2.5  # the squared cv beyond which a few draws make up the squares' sum
RAREST = 0.005  # the chance of a class or a route that counts as noise
LEAST_MEASURED = 0.1  # of the variance. With less, measuring costs more than it can gain
UPSTREAM = 0.5  # how much of a slow service's shortfall the next station is taken to feel
UNDOES_WORK = Trait.LOSES | Trait.INTERRUPTS | Trait.STALLS | Trait.TAKES_SERVERS
FAR = SYSTEM, "far"
Sums = defaultdict[tuple[str, str], float]


def noise_plan(plan: Plan) -> NoisePlan | None:
    """None if the model has no such noise, or has tails too heavy to regress on."""
    inputs = (given for node in plan.parts.nodes.values() for given in node.inputs())
    if not plan.is_random or any(own.distribution.tail_index <= HEAVIEST_TAIL for own in inputs):
        return None
    planner = _Planner(plan)
    is_noisy = planner.picks or any(own.second for own in planner.amounts.values())
    if not (is_noisy and planner.stations) or planner.is_ruled_by_breakdowns():
        return None
    meters = {own.name: planner.meter(own) for own in planner.stations} | {SYSTEM: MeterPlan()}
    return NoisePlan(meters, planner.amounts, planner.picks)


class _Planner:
    def __init__(self, plan: Plan) -> None:
        self.plan, flow = plan, plan.flow
        self.amounts: dict[KeyPath, AmountNoise] = {}
        self.picks: dict[KeyPath, list[Effects]] = {}
        self.varying = set(plan.varying)
        self._moments: dict[KeyPath, tuple[float, float] | None] = {}
        self.onward = {
            state: [(m.target, m.share) for m in flow.moves[state] if m.way == "to" and m.target]
            for state in flow.reachable
        }
        self.states: defaultdict[str, list[State]] = defaultdict(list)
        for state in flow.reachable:
            self.states[state.node].append(state)
        self.stations = [own for own in plan.parts.stations if own.name in self.states]
        self.shares, self.visits_left = self._shares(), self._visits_left()
        self.services = {own.name: self._service(own) for own in self.stations}
        for source in plan.parts.sources:
            self._add_source(source)
        for station in self.stations:
            self._add_station(station)
        for state in flow.reachable:
            self._add_routing(state)

    def moments(self, node: str, given: object) -> tuple[float, float] | None:
        """The mean and the squared cv of independent draws, if they are known exactly."""
        if not isinstance(given, Input) or self._varies(node, given.path):
            return None
        if given.path not in self._moments:
            own, found = given.distribution, None
            if not (own.is_ordered or any(isinstance(part, Foreign) for part in own.walk())):
                mean, square = moment(own, 1), moment(own, 2)
                if mean and square and square < math.inf:
                    found = mean, max(square / mean**2 - 1, 0.0) if own.is_random else 0.0
            self._moments[given.path] = found
        return self._moments[given.path]

    def _varies(self, node: str, path: KeyPath) -> bool:
        """With `once`, the plan holds only one replication's numbers."""
        return ("nodes", node) in self.varying or path[:2] in self.varying

    def _shares(self) -> dict[State, float]:
        """Roughly what share of the visits to its node each state has."""
        entering = dict.fromkeys(self.plan.flow.entries, 1.0)
        for source in self.plan.parts.sources:
            gaps, classes = self.moments(source.name, source.gaps), source.classes
            rate = source.rate.most if isinstance(source.rate, Timetable) else 1.0
            for name, chance in zip(classes.names, classes.probabilities, strict=True):
                entering[State(source.name, Role(name))] = chance * (1 / gaps[0] if gaps else rate)
        rates = dict.fromkeys(self.onward, 1e-30)
        for _ in range(HOPS):
            entering, earlier = defaultdict(float), entering
            for state, rate in earlier.items():
                rates[state] += rate
                for target, share in self.onward[state]:
                    entering[target] += rate * share
        totals = {node: sum(map(rates.__getitem__, own)) for node, own in self.states.items()}
        return {state: rate / totals[state.node] for state, rate in rates.items()}

    def _visits_left(self) -> dict[State, float]:
        left = dict.fromkeys(self.onward, 0.0)
        for _ in range(HOPS):
            left = {
                state: sum(share * (1 + left[target]) for target, share in ways)
                for state, ways in self.onward.items()
            }
        return left

    def _service(self, station: StationPlan) -> float:
        """The mean over the visits and the teams whose times are known, or 0."""
        known = [(own[0], share) for own, share in self._times(station) if own]
        return sum(mean * share for mean, share in known) / (sum(own[1] for own in known) or 1.0)

    def _times(self, station: StationPlan) -> list[tuple[tuple[float, float] | None, float]]:
        name, visit = station.name, self.plan.flow.visit
        times = [(visit(state).service, self.shares[state]) for state in self.states[name]]
        times += [(team.service, 1.0) for team in station.teams if team.service is not None]
        return [(self.moments(name, time), share) for time, share in times]

    def is_ruled_by_breakdowns(self) -> bool:
        """Whether the only noise is in times that vary little beside the stops, as on a line."""
        if self.picks or any(own.second and not own.is_work for own in self.amounts.values()):
            return False
        measured = sum(own.mean**2 * own.second for own in self.amounts.values())
        unmeasured = 0.0  # both are variances of the time that a job takes
        for station in self.stations:
            for stop in station.breakdowns:
                uptime = self.moments(station.name, stop.uptime)
                if uptime and (repair := self.moments(station.name, stop.repair)):
                    stops = self.services[station.name] / uptime[0]
                    unmeasured += stops * repair[0] ** 2 * (uptime[1] + repair[1])
        return measured < LEAST_MEASURED * unmeasured

    def meter(self, station: StationPlan) -> MeterPlan:
        """Work can be followed where each job's is drawn as it comes, and done at that pace."""
        times, mean = self._times(station), self.services[station.name]
        known = [(own, share) for own, share in times if own]
        has_own_pace = any(team.service is not None or team.skills for team in station.teams)
        if len(known) < len(times) or has_own_pace or station.speed or station.batch:
            return MeterPlan()
        square = sum(share * own**2 * (1 + spread) for (own, spread), share in known)
        does_all_work = not (station.unmodelled or station.may(UNDOES_WORK))
        return MeterPlan(mean, square / mean**2 / 2, station.may(Trait.LOSES), does_all_work)

    def _sending(self, states: Sequence[tuple[State, float]], kind: str) -> Sums:
        """The work that a job brings to the next stations, as it leaves one of these states."""
        sums: Sums = defaultdict(float)
        for state, weight in states:
            for target, share in self.onward[state]:
                if target.node in self.services:
                    time = self.moments(target.node, self.plan.flow.visit(target).service)
                    size = time[0] / self.services[target.node] if time else 1.0
                    sums[target.node, kind] += weight * share * size
        return sums if len(sums) <= MOST_FELT else defaultdict(float)

    def _entering(self, states: Sequence[tuple[State, float]]) -> Sums:
        sums = self._sending(states, "inflow")
        if self.stations[1:]:  # or else that station's noise does for the system
            sums[FAR] = sum(weight * self.visits_left[state] for state, weight in states)
            sums[SYSTEM, "inflow"] = 1.0
        return sums

    def _add_source(self, source: SourcePlan) -> None:
        name, classes = source.name, source.classes
        states = [State(name, Role(each)) for each in classes.names]
        sizes = self.moments(name, source.batch)
        effects = _times(
            self._entering(list(zip(states, classes.probabilities, strict=True))),
            sizes[0] if sizes else 1.0,
        )
        fed = {node: effect for (node, _), effect in effects.items() if node != SYSTEM}
        meter = max(fed, key=fed.__getitem__, default=None)
        path, gaps = (*source.path, "rate"), (1.0, 1.0)  # a varying rate draws unit exponentials
        if source.gaps is not None:
            path, gaps = source.gaps.path, self.moments(name, source.gaps) or (0.0, 0.0)
        if gaps[1] and source.times is None:
            squares = {(node, "squares"): own**2 for node, own in fed.items()}
            squares = squares if gaps[1] <= WIDEST_SQUARED and len(fed) == 1 else {}
            self.amounts[path] = AmountNoise(*gaps, _times(effects, -1.0), squares, meter)
        if source.batch is not None and sizes and sizes[1]:
            self.amounts[source.batch.path] = AmountNoise(*sizes, effects, {}, meter)
        outcomes = [self._entering([(state, 1.0)]) for state in states]
        self._add_pick(name, classes.path, classes.probabilities, outcomes)

    def _add_station(self, station: StationPlan) -> None:
        name, usual = station.name, self.services[station.name]
        states = self.states[name]
        times: dict[KeyPath, tuple[Input, list[State]]] = {}
        for state in states:
            if isinstance(service := self.plan.flow.visit(state).service, Input):
                times.setdefault(service.path, (service, []))[1].append(state)
        of_jobs = set(times)
        for time in (*(team.service for team in station.teams), station.unavailable):
            if isinstance(time, Input):
                times[time.path] = time, states
        for path, (time, users) in times.items():
            if not (usual and (known := self.moments(name, time))):
                continue
            if not (known[1] or path in of_jobs):
                continue
            size, whole = known[0] / usual, sum(self.shares[state] for state in users)
            later = self._sending([(own, self.shares[own] / whole) for own in users], "upstream")
            effects = _times(later, -UPSTREAM * size) | {(name, "service"): size}
            squares = {(name, "squares"): size**2} if known[1] <= WIDEST_SQUARED else {}
            if not known[1]:
                effects = squares = {}  # a fixed time has no noise, but is work all the same
            self.amounts[path] = AmountNoise(*known, effects, squares, name, path in of_jobs)

    def _add_routing(self, state: State) -> None:
        for routing in self.plan.flow.visit(state).routings.values():
            for way in routing.ways:
                if way.probabilities is not None and way.path not in self.picks:
                    outcomes = list(map(self._going_to, way.targets))
                    self._add_pick(state.node, way.path, way.probabilities, outcomes)
        job_class, step = self.plan.parts.classes[state.role.job_class], state.role.step
        if job_class.route and (step != NO_STEP or state.node in self.plan.network.sources):
            steps, chances = zip(*job_class.next_steps(step), strict=True)
            names = ("" if own == NO_STEP else job_class.route[own].station for own in steps)
            path = "classes", job_class.name, "route", step, "next"
            self._add_pick(state.node, path, chances, list(map(self._going_to, names)))

    def _going_to(self, node: str) -> Effects:
        states = self.states.get(node, ())
        far = {FAR: sum(self.shares[own] * (1 + self.visits_left[own]) for own in states)}
        return far | {(node, "inflow"): 1.0} if node in self.services else far

    def _add_pick(
        self, node: str, path: KeyPath, chances: Sequence[float], outcomes: Sequence[Effects]
    ) -> None:
        common = [own for own in zip(chances, outcomes, strict=True) if own[0] >= RAREST]
        if len(common) < 2 or self._varies(node, path):
            return
        # A rare outcome that a run never met would leave the sums far from 0. So it is no noise.
        whole = sum(chance for chance, _ in common)
        keys = list(dict.fromkeys(key for _, effects in common for key in effects))
        keys = [key for key in keys if len({own.get(key, 0.0) for _, own in common}) > 1]
        if len(keys) > MOST_FELT + 1:
            keys = [key for key in keys if key == FAR]
        means = {key: sum(p * own.get(key, 0.0) for p, own in common) / whole for key in keys}
        if keys:
            self.picks[path] = [
                {
                    key: (own.get(key, 0.0) - mean) * (chance >= RAREST)
                    for key, mean in means.items()
                }
                for chance, own in zip(chances, outcomes, strict=True)
            ]


def _times(effects: Effects, factor: float) -> dict[tuple[str, str], float]:
    return {key: effect * factor for key, effect in effects.items()}
