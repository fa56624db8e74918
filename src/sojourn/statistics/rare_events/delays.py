"""What the long values that a run may have missed would do at each node, by a fluid model.

`holds` says what those values are.
"""

from __future__ import annotations

import math
from collections import defaultdict
from functools import cached_property

from sojourn.model.distributions.user_defined import mean_of
from sojourn.model.planning.graphs import spread
from sojourn.model.planning.key_reader import Input
from sojourn.model.planning.links import held_up_by, pools_in_play
from sojourn.model.planning.plan import StationPlan
from sojourn.model.planning.validation import Plan
from sojourn.statistics.rare_events.frequencies import Frequencies, share
from sojourn.statistics.rare_events.heavy_tails import Tail, may_surprise
from sojourn.statistics.rare_events.holds import SELDOM, Draws, Hold, Uncertainties

LEAST_SPARE = 0.05  # of a server: a load that is measured can't be told from 1 more finely


def times(amount: float, factor: float) -> float:
    """Where there is nothing, even an infinite factor adds nothing."""
    return float(amount * factor) if amount > 0 and factor > 0 else 0.0


def _amounts() -> defaultdict[str, float]:
    return defaultdict(float)


def asks_for_long_run(plan: Plan, holds: list[Hold]) -> bool:
    """A warm-up of the user's own asks for it too.

    Only a power law then still matters far beyond the window.
    """
    index = min((hold.given.distribution.tail_index for hold in holds), default=math.inf)
    return bool(
        plan.horizon.stagger
        or (plan.horizon.warmup and not plan.flow.empties and 2 < index < math.inf)
    )


class Delays:
    """Sums are over all replications.

    `missed` long values are allowed for, and none counts for longer than `most`.
    """

    def __init__(
        self, often: Frequencies, uncertain: Uncertainties, missed: float, most: float
    ) -> None:
        self.often, self.plan, self.totals = often, often.plan, often.totals
        self.missed, self.most = missed, most
        self.time = often.span * often.replications
        self.is_steady = asks_for_long_run(self.plan, uncertain.holds)
        self.pools = pools_in_play(self.plan.flow)
        self.offered = _amounts()
        for state, count in often.visits.items():
            self.offered[state.node] += count
        self.work, self.away = _amounts(), _amounts()  # by subject
        self.setting_up = _amounts()  # the part of the work that is set-ups
        self.stopped = _amounts()  # the share of the time for which the queue is out of order
        self.stoppage = _amounts()  # the same, counting the time after the last job has come
        self.growth = _amounts()  # of the waits that were seen, where other servers carry on
        self.waiting = _amounts()  # the time that the jobs would have waited besides
        self.fewer, self.more = _amounts(), _amounts()  # jobs passing
        self.lengthening = 0.0  # of a run that lasts until it empties
        self._squares = _amounts()  # of the times for which it is stopped
        self._add_holds(uncertain.holds)
        self._carry_upstream()
        self._carry_downstream(uncertain.crowds)
        for own in uncertain.backlogs:
            self.waiting[own.node] += Tail.of([(own.given.distribution, own.draws)], missed).total()

    def _tail(self, holds: list[Hold]) -> Tail:
        horizon = self.plan.horizon
        # Replications start empty and are cut off, so very long values count for too little however
        # many are run.
        longest = math.inf
        if horizon.stagger:
            longest = horizon.warmup + horizon.stagger / 2 + self.often.span / 4
        drawn = [(own.given.distribution, own.draws) for own in holds if not own.is_supposed]
        tail = Tail.of(drawn, self.missed, longest)
        # The run may have had none of a supposed hold, so nothing stands in for those it missed.
        supposed = (
            Tail.of([(own.given.distribution, min(own.draws, self.missed))], self.missed)
            for own in holds
            if own.is_supposed
        )
        worst = max(supposed, key=lambda own: own.total(self.most, 1.0), default=None)
        return tail if worst is None else tail.plus(worst)

    def _add_holds(self, holds: list[Hold]) -> None:
        served, away = (defaultdict[str, list[Hold]](list) for _ in range(2))
        # By what is held, and how much of it.
        stopping: defaultdict[tuple[str, float], list[Hold]] = defaultdict(list)
        for hold in holds:
            for name in {hold.node, hold.subject} if hold.subject else ():
                served[name].append(hold)
            away[hold.node] += [] if hold.subject else [hold]
            station = self.plan.parts.nodes[hold.node]
            assert isinstance(station, StationPlan)
            if station.most_servers < math.inf and not (
                hold.subject and station.discipline.interrupts
            ):
                servers = self._servers(hold.node) if hold.stops_all else 1.0
                stopping[hold.node, servers].append(self._thinned(hold, station))
            elif hold.stops_all:
                stopping[hold.node, math.inf].append(hold)
            for pool in self.pools[hold.node]:
                stopping[pool, dict(hold.units).get(pool) or 1.0].append(hold)
                served[pool] += [hold] if hold.subject else []
            for pool, units in hold.crew:
                stopping[pool, units].append(hold)
                served[pool].append(hold)
        self.work.update(
            (name, self._tail(own).total(self.most)) for name, own in served.items() if own
        )
        self.away.update(
            (name, self._tail(own).total(self.most)) for name, own in away.items() if own
        )
        for name in dict.fromkeys(hold.node for hold in holds):
            if setups := [hold for hold in served[name] if hold.given.path[-1] == "setup"]:
                self.setting_up[name] = self._tail(setups).total(self.most)
            own, lost = self.totals[name], self.work[name] + self.away[name]
            self.fewer[name] = self.offered[name] * min(
                share(lost, float(max(own.present, own.busy))), 1.0
            )
            self.lengthening += share(lost, self.time) if self.plan.horizon.is_open else 0.0
            # Where servers are shared out, a long job only adds to the load.
            if (name, 1.0) not in stopping:
                self.growth[name] = share(
                    self.work[name], self.time * self._spare(name) * self._copies(name)
                )
        for (name, units), own_holds in stopping.items():
            self._stop(name, units, own_holds)

    def _thinned(self, hold: Hold, station: StationPlan) -> Hold:
        """A station that is seldom used blocks others only in holds during which it fills up."""
        if (
            not station.blocks
            or self.offered[station.name] > SELDOM
            or may_surprise(hold.given.distribution)
        ):
            return hold
        coming = share(self.offered[station.name], self.time) * mean_of(hold.given.distribution)
        return hold._replace(draws=hold.draws * min(coming / max(station.capacity, 1.0), 1.0))

    def _copies(self, name: str) -> int:
        return self.plan.parts.copies_of(name)

    def _spare(self, name: str) -> float:
        """How many servers of one copy, or units of a pool, are idle on average."""
        own, station = self.totals[name], self.plan.parts.nodes.get(name)
        if isinstance(station, StationPlan) and station.most_servers == math.inf:
            return math.inf
        idle = share(
            float(own.present - own.occupied - own.blocked - own.away),
            float(own.span) * self._copies(name),
        )
        return max(idle, LEAST_SPARE)

    def _servers(self, name: str) -> float:
        own = self.totals[name]
        return max(share(float(own.present), float(own.span) * self._copies(name)), 1.0)

    def idle(self, name: str) -> float:
        """The idle share of the scarcest thing that its jobs need: how fast a backlog drains."""
        own, needed = self.totals[name], (name, *self.pools[name])
        free_slots = max(1 - share(float(own.slots_taken), float(own.slots_given)), LEAST_SPARE)
        return min(free_slots, *(self._spare(each) / self._servers(each) for each in needed))

    def _stop(self, name: str, units: float, holds: list[Hold]) -> None:
        tail = self._tail(holds)
        # Unlimited servers clear a backlog as soon as they are back.
        spare = self._spare(name) / units if units < math.inf else 1.0
        servers = max(self._servers(name) / units, 1.0)
        time, is_pool = self.time * self._copies(name), name in self.plan.parts.pools
        load = share(tail.total(self.most), time)
        # A queue goes on growing only while jobs still come.
        knee = math.inf
        if not self.is_steady:
            knee = (self.plan.horizon.warmup + self.often.span) * min(spare, 1.0)
        # With one server held, the rest fall behind by this share of the jobs. With one server it
        # is all of them.
        behind = 1.0 if servers < 1.01 else max(1 - spare, 0.0) / max(servers - spare, LEAST_SPARE)
        stopped = times(behind, share(tail.total(min(self.most, knee)), time) / spare)
        self.stopped[name] = min(self.stopped[name] + stopped, 1.0)
        self.stoppage[name] += times(behind, load / spare)
        self._squares[name] += times(
            behind / servers, share(tail.total(self.most, 1.0, knee), time)
        )
        if behind < 1:
            # Stopping the queue takes k long values at once, and then waits grow as their power 1 +
            # 1/k.
            power = 1 / max(math.ceil(spare - LEAST_SPARE), 2)
            users = (
                [node for node, pools in self.pools.items() if name in pools] if is_pool else [name]
            )
            jobs = sum(float(self.totals[node].started) for node in users)
            usual = share(float(self.totals[name].busy), jobs)
            seen = times(jobs, usual ** (1 + power))
            self.growth[name] += times(2 / spare, load) + share(
                tail.total(self.most, power, knee), seen
            )

    def _room(self, station: StationPlan) -> float:
        """The longest that its queue can grow."""
        if station.unmodelled:
            return math.inf
        rate, rooms = share(self.offered[station.name], self.time), [0.0]
        visitors = self.plan.flow.visitors[station.name]
        for visit in (
            visit for role, visit in station.visits.items() if role.job_class in visitors
        ):
            room = min(visit.most_room, station.capacity)
            patient = math.inf
            if isinstance(visit.patience, Input):
                patient = rate * mean_of(visit.patience.distribution)
            if isinstance(visit.timeout, Input) and visit.timeout_work == "stop":
                patient = min(patient, rate * mean_of(visit.timeout.distribution))
            rooms.append(min(room * self._copies(station.name), patient))
        return min(max(rooms), self._population)

    @cached_property
    def _population(self) -> float:
        parts = self.plan.parts
        if any(visit.split for node in parts.nodes.values() for visit in node.visits.values()):
            return math.inf
        initial = sum(
            sum(station.initial.values()) * (station.copies or 1) for station in parts.stations
        )
        return initial + sum(source.limit for source in parts.sources)

    def _carry_upstream(self) -> None:
        links = held_up_by(self.plan.flow)
        for amounts in (self.stopped, self.stoppage, self._squares, self.growth):
            amounts.update(
                (name, max(amount, amounts[name]))
                for name, amount in spread(amounts, links).items()
            )
        for station in self.plan.parts.stations:
            name, most = station.name, times(self._room(station), self.time)
            backlog = times(self.offered[name], self._squares[name] / (2 * self.idle(name)))
            growth = times(float(self.totals[name].queue), self.growth[name])
            self.waiting[name] = min(backlog, times(most, self.stoppage[name])) + min(growth, most)

    def _passing(self) -> dict[str, defaultdict[str, float]]:
        """For each node, the share of its jobs that go straight on to each other."""
        shares: dict[str, defaultdict[str, float]] = {
            name: defaultdict(float) for name in self.plan.parts.nodes
        }
        for state, count in self.often.visits.items():
            for move in self.plan.flow.moves[state]:
                if move.target:
                    part = share(count * self.often.taking(state, move), self.offered[state.node])
                    shares[state.node][move.target.node] = min(
                        shares[state.node][move.target.node] + part, 1.0
                    )
        return shares

    def _carry_downstream(self, crowds: list[Draws]) -> None:
        """A backlog goes on as a burst of jobs, as a large batch does.

        Each node gets the part that comes its way.
        """
        stations = [station.name for station in self.plan.parts.stations]
        bursts = {
            name: times(self.offered[name] * self.idle(name), self.stopped[name])
            for name in stations
        }
        rates = {name: share(self.offered[name], self.time) for name in stations}
        squares = {
            name: times(2 * self.idle(name) * rates[name], self.waiting[name]) for name in stations
        }
        sizes, size_squares = _amounts(), _amounts()  # of the crowds that come straight to a node
        for crowd in crowds:
            tail = Tail.of([(crowd.given.distribution, crowd.draws)], self.missed)
            sizes[crowd.node] += tail.total()
            size_squares[crowd.node] += tail.total(power=1.0)
        for name, size in sizes.items():
            self.more[name] = size
            bursts[name] = bursts.get(name, 0.0) + size
            squares[name] = squares.get(name, 0.0) + size_squares[name]
        for source in self.plan.parts.sources:
            name, count = source.name, self.often.sendings[source.name]
            if source.gaps and may_surprise(source.gaps.distribution):
                closing = math.inf if self.is_steady else min(source.until, self.plan.horizon.end)
                pause = share(
                    self._tail([Hold(source.gaps, count, name, None)]).total(closing), self.time
                )
                self.fewer[name] = self.offered[name] * min(pause, 1.0)
                self.lengthening += pause if closing == math.inf and not self.is_steady else 0.0
        passing = self._passing()
        parts = {name: share(jobs, self.offered[name]) for name, jobs in self.fewer.items()}
        upstream = spread(parts, held_up_by(self.plan.flow))
        self.fewer.update(
            (name, max(part * self.offered[name], self.fewer[name]))
            for name, part in upstream.items()
        )
        for amounts in (self.fewer, self.more):
            amounts.update(
                (name, max(amount, amounts[name]))
                for name, amount in spread(amounts, passing).items()
            )
        bursts = spread(bursts, passing)
        squares = spread(
            squares,
            {name: {to: part**2 for to, part in own.items()} for name, own in passing.items()},
        )
        for station in self.plan.parts.stations:
            name = station.name
            # The time that it takes to work one extra job off, between those that keep coming.
            drain = share((1 / self.idle(name) - 1) * self.time, self.offered[name])
            stopped = min(share(times(bursts[name] + sizes[name], drain), self.time), 1.0)
            most = times(self._room(station) * self.time, stopped)
            self.waiting[name] += min(times(squares[name] + size_squares[name], drain / 2), most)
            self.stopped[name] = max(self.stopped[name], stopped)
