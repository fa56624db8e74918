"""How often each thing in a model is expected to happen in a sample, whether or not it did."""

from __future__ import annotations

import math
import operator
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import reduce
from typing import NamedTuple

import numpy as np

from sojourn.model.distributions.base import Distribution
from sojourn.model.distributions.user_defined import mean_of
from sojourn.model.planning.flow import Move, State
from sojourn.model.planning.graphs import cycles
from sojourn.model.planning.plan import NO_CLASS, Role, SourcePlan
from sojourn.model.planning.station_parts import BreakdownPlan
from sojourn.model.planning.validation import Plan
from sojourn.model.timetable import Timetable, area
from sojourn.model.traits import Trait
from sojourn.statistics.measuring.definition import Totals
from sojourn.statistics.rare_events.heavy_tails import outline

OFTEN_ENOUGH = (
    30  # times that a cause must be expected for the spread between replications to show its effect
)
# Jobs on a way that only a full queue opens, where the run saw fewer: as many as it could have
# missed.
SUPPOSED = 3.7
SWEEPS = 3  # over the routes. Counts that were measured anchor the rest, so few are needed


class Cause(NamedTuple):
    """Something that happens by chance, and how often it is expected in all the replications."""

    name: str
    expected: float


def share(part: float, whole: float) -> float:
    """A ratio that is 0 where there is nothing to divide by."""
    return float(part / whole) if whole > 0 else 0.0


def _renewals(gaps: Distribution, start: float, end: float) -> float:
    """About how many gaps end between two times. It is exact for exponential gaps."""
    by_mean = share(end - start, mean_of(gaps))
    if by_mean >= 1:
        return by_mean
    # Wear-out makes an early end much rarer than the mean suggests, so go by the hazard.
    points, weights = gaps.outline(np.array([start, end])) or outline(gaps)
    before, after = (float(weights[points > time].sum()) for time in (start, end))
    return min(math.log(before / after), 1.0) if after > 1e-3 else by_mean


class Frequencies:
    """Where a count is large it is the one measured.

    Where it is small, it follows from the model's own chances.
    """

    def __init__(self, plan: Plan, totals: Mapping[str, Totals], replications: int) -> None:
        self.plan = plan
        self.totals = totals
        self.replications = replications
        self.span = max(float(own.span) for own in totals.values()) / replications
        self.sendings = {source.name: self._sendings(source) for source in plan.parts.sources}
        self.stops = {
            stop.path: self._stops(station.name, stop)
            for station in plan.parts.stations
            for stop in station.breakdowns
        }
        self.visits = self._solve(SUPPOSED)  # jobs offered
        # Into each loop, and so the number of separate occasions.
        self.entries = self._add_laps(self.visits)

    def _sendings(self, source: SourcePlan) -> float:
        """Arrivals, with a batch counted as one."""
        size = mean_of(source.batch.distribution) if source.batch else 1.0
        measured = share(float(self.totals[source.name].departures), size)
        horizon = self.plan.horizon
        end = source.until if horizon.is_open else min(source.until, horizon.warmup + self.span)
        if (
            measured >= OFTEN_ENOUGH
            or source.first is not None
            or not horizon.warmup < end < math.inf
        ):
            return measured
        each = area(source.rate, horizon.warmup, end) if isinstance(source.rate, Timetable) else 0.0
        if (
            source.gaps
            and source.gaps.distribution.is_random
            and not source.gaps.distribution.is_ordered
        ):
            each = _renewals(source.gaps.distribution, horizon.warmup, end)
        return max(measured, min(each, source.limit) * self.replications)

    def _stops(self, station: str, stop: BreakdownPlan) -> float:
        own, warmup = self.totals[station], self.plan.horizon.warmup
        exposed = float(own.busy if stop.clock == "busy" else max(own.present, own.busy))
        lives = self.replications * max(share(float(own.present), float(own.span)), 1.0)
        if stop.uptime is None:
            assert stop.every is not None and stop.first is not None
            # One that came due in the warm-up may last into the window.
            due = math.floor((warmup + self.span - stop.first) / stop.every) + 1
            return lives * max(min(due, self.span / stop.every + 1), 0)
        uptime, each = stop.uptime.distribution, exposed / lives
        if stop.clock == "always" or not 0 < each < 2 * mean_of(uptime) or not own.started:
            return lives * _renewals(uptime, warmup, warmup + each)
        # A busy day wears a server out where the average day would not. Its work is about gamma.
        scores = np.arange(-4, 5.1, 0.5)
        works = (
            each * np.maximum(1 + scores * math.sqrt(2 * lives / float(own.started)) / 3, 0.0) ** 3
        )
        counts = [_renewals(uptime, warmup, warmup + work) for work in works]
        return lives * float(np.average(counts, weights=np.exp(-(scores**2) / 2)))

    def _offered(self, node: str, job_class: str) -> float:
        if job_class != NO_CLASS:
            return float(self.totals[f"{node}[{job_class}]"].offered)
        others = (
            self._offered(node, other)
            for other in self.plan.flow.visitors[node]
            if other != NO_CLASS
        )
        return max(float(self.totals[node].offered) - sum(others), 0.0)

    def taking(self, state: State, move: Move, least: float = 0.0) -> float:
        """The share of the jobs offered in this state that make this move."""
        own = self.totals[state.node]
        supposed = 0.0 if move.way == "to" else least
        unserved = {
            Trait.DROPS: own.dropped,
            Trait.GIVES_UP: own.abandoned + own.balked,
            Trait.TIMES_OUT: own.timed_out,
            Trait.DISPLACES: own.interrupted,
        }
        shares = {
            causes: min(share(max(float(jobs), supposed), float(own.offered)), 1.0)
            for causes, jobs in unserved.items()
        }
        if move.way == "to":
            return move.share * max(reduce(operator.sub, shares.values(), 1.0), 0.0)
        causes = self.plan.flow.visit(state).diversions[move.way].takes
        return move.share * shares.get(causes, min(share(supposed, float(own.offered)), 1.0))

    def _solve(self, least: float) -> dict[State, float]:
        """At `least` so many jobs take each way whose chance the model doesn't give."""
        flow, visits = self.plan.flow, dict[State, float]()
        senders: defaultdict[State, list[tuple[State, float]]] = defaultdict(list)
        kinds: defaultdict[tuple[str, str], list[State]] = defaultdict(list)
        unknowable = set()  # where the queues, and not chance, decide how many come
        for state in flow.reachable:
            kinds[state.node, state.role.job_class].append(state)
            for move in flow.moves[state]:
                if move.target:
                    senders[move.target].append((state, self.taking(state, move, least)))
                    unknowable |= (
                        set() if move.is_exact else {(move.target.node, move.target.role.job_class)}
                    )
        measured = {kind: self._offered(*kind) for kind in kinds if kind[0] not in self.sendings}
        visits.update(
            (state, jobs / len(kinds[kind]))
            for kind, jobs in measured.items()
            for state in kinds[kind]
        )
        for source in self.plan.parts.sources:
            jobs = self.sendings[source.name] * (
                min(mean_of(source.batch.distribution), 1e18) if source.batch else 1.0
            )
            chances = zip(source.classes.names, source.classes.probabilities, strict=True)
            visits.update(
                (State(source.name, Role(name)), jobs * chance) for name, chance in chances
            )
        for _ in range(SWEEPS):
            for kind, seen in measured.items():
                flows = [
                    sum(visits[sender] * part for sender, part in senders[state])
                    for state in kinds[kind]
                ]
                jobs = seen
                if seen < OFTEN_ENOUGH:
                    jobs = max(seen, least if kind in unknowable else sum(flows))
                parts = [1 / len(flows)] * len(flows)
                if any(flows):
                    parts = [share(each, sum(flows)) for each in flows]
                visits.update(
                    (state, jobs * part) for state, part in zip(kinds[kind], parts, strict=True)
                )
        return visits

    def _add_laps(self, visits: dict[State, float]) -> dict[State, float]:
        """A few sweeps follow a job only a few times round a loop, so this adds the rest."""
        moves, entries = self.plan.flow.moves, {}
        loops = cycles(
            {state: [move.target for move in moves[state] if move.target] for state in visits}
        )
        places = {state: place for place, loop in enumerate(loops) for state in loop}
        entering, staying = np.zeros((2, len(loops)))
        for state, count in visits.items():
            for move in (move for move in moves[state] if move.target):
                place = places[move.target or state]
                (staying if place == places[state] else entering)[place] += count * self.taking(
                    state, move
                )
        for loop, entered, stayed in zip(loops, entering.tolist(), staying.tolist(), strict=True):
            total = sum(visits[state] for state in loop)
            if stayed and entered and stayed < total and loop[0] in self.plan.flow.leaving:
                growth = max(entered / (total - stayed), 1.0) if entered < OFTEN_ENOUGH else 1.0
                visits.update((state, visits[state] * growth) for state in loop)
                entries.update(dict.fromkeys(loop, entered))
        return entries

    def rare(self) -> Iterator[Cause]:
        """The breakdowns, sources, classes and routes that are expected too seldom to count."""
        causes = [
            Cause(f"a breakdown at {station.name}", self.stops[stop.path])
            for station in self.plan.parts.stations
            for stop in station.breakdowns
            if stop.uptime is not None or stop.repair.distribution.is_random
        ]
        causes += [Cause(f"an arrival from {name}", count) for name, count in self.sendings.items()]
        # What was only supposed is not waited for, since it may never come. Its allowance shrinks
        # as the run goes on.
        visits = self.visits
        if min(visits.values(), default=math.inf) < OFTEN_ENOUGH:
            visits = self._solve(0.0)
        for state, count in visits.items():
            count = min(count, self.entries.get(state, count))
            if state.node not in self.sendings and 0 < count < OFTEN_ENOUGH:
                of_class = f" by class {state.role.job_class}" * (state.role.job_class != NO_CLASS)
                causes.append(Cause(f"a visit to {state.node}{of_class}", count))
        return (cause for cause in causes if 1e-12 < cause.expected < OFTEN_ENOUGH - 1e-6)
