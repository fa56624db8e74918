"""Loads for a day: the work that comes while arrivals last, over what can be done in that time."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

import numpy as np

from sojourn.errors import SojournError
from sojourn.model.distributions.base import Constant, DrawState, Floats, Sequence
from sojourn.model.distributions.user_defined import calls_python, mean_of
from sojourn.model.planning.flow import Flow
from sojourn.model.planning.graphs import reached
from sojourn.model.planning.horizon import Horizon
from sojourn.model.planning.key_reader import Input
from sojourn.model.planning.plan import NodePlan, Parts, SourcePlan, StationPlan
from sojourn.model.planning.rules import LevelRule
from sojourn.model.planning.station_parts import BreakdownPlan, Service, Supply
from sojourn.model.planning.validation import Plan
from sojourn.model.timetable import Timetable, area
from sojourn.theory.loads.equations import ROUNDING, product
from sojourn.theory.loads.long_run import Load, loads
from sojourn.theory.loads.ranges import Range
from sojourn.theory.loads.short_days import NEGLIGIBLE, Lag, lags, least_repair, planned_repairs
from sojourn.theory.loads.spans import looped, time_to_reach
from sojourn.theory.loads.stations.slots import shifts_of, slots_during

ONCE_DRAWS = 40
ONCE_STATES = 4000  # over all the samples, since each is a copy of the whole model


class LoadSummary(NamedTuple):
    """A model's loads, with the span of time that they hold for."""

    loads: list[Load]
    when: str  # the time that they hold for, in words; empty for the long run
    # For a day: the time that each station's servers, or pool's units, have for its work. The least
    # is while arrivals last, and the most allows for work that comes or is done later.
    capacity: dict[str, Range]
    draws: int  # with `once`, each load is its range over so many draws
    length: float  # of a day


def opening_loads(plan: Plan, draws: int = ONCE_DRAWS) -> LoadSummary:
    """The loads of a day if the model is one, and otherwise of the long run."""
    found, capacities, lengths = [], defaultdict(list), []
    for_a_day = is_day(plan)
    for parts in _samples(plan, draws):
        if not for_a_day:
            found.append(loads(plan, parts))
        elif (day := _Day(parts, plan.horizon)).length:
            pairs = list(day.loads(plan))
            found.append([load for load, _ in pairs])
            lengths.append(day.length)
            for load, time in pairs:
                capacities[load.name].append(time)
    ends = not all(source.is_endless for source in plan.parts.sources)
    return LoadSummary(
        [_over_draws(same, for_a_day) for same in zip(*found, strict=True)],
        ("while arrivals last" if ends else "during the run") * for_a_day,
        {name: Range(*map(fmean, zip(*times, strict=True))) for name, times in capacities.items()},
        len(found) * bool(plan.varying),
        fmean(lengths or [0.0]),
    )


def day_loads(plan: Plan, parts: Parts) -> list[Load]:
    """The loads up to the end of any run that has one."""
    day = _Day(parts, plan.horizon)
    return [load for load, _ in day.loads(plan)] if day.length else []


def is_day(plan: Plan) -> bool:
    """Whether arrivals end, or the run does before it has been through its timetables."""
    horizon, endless = plan.horizon, [source.is_endless for source in plan.parts.sources]
    if not any(endless):
        return bool(endless)
    periods = [timetable.period or math.inf for _, timetable in plan.parts.timetables()]
    is_short = not all(endless) or horizon.end - horizon.warmup < max(periods, default=0.0)
    return is_short and horizon.end < math.inf and not horizon.stagger


def _samples(plan: Plan, draws: int) -> list[Parts]:
    if not plan.varying:
        return [plan.parts]
    rng, samples = np.random.default_rng(0), []
    for index in range(min(max(ONCE_STATES // max(len(plan.flow.reachable), 1), 2), draws)):
        with suppress(
            SojournError
        ):  # a sequence has run out, or a draw is not valid, which a run would report
            samples.append(plan.realize(lambda _: DrawState(rng), index)[0])
    return samples


def _over_draws(same: tuple[Load, ...], for_a_day: bool) -> Load:
    def spanning(ranges: list[Range]) -> Range:
        return Range(min(each.low for each in ranges), max(each.high for each in ranges))

    verdicts = {load.verdict for load in same}
    # One draw without a steady state leaves the mean of all without one.
    is_spoilt = "overloaded" in verdicts and not for_a_day
    return replace(
        same[0],
        joint=same[0].joint if len({load.joint for load in same}) == 1 else None,
        remarks=same[0].remarks if len({load.remarks for load in same}) == 1 else (),
        carried=spanning([load.carried for load in same]),
        offered=spanning([load.offered for load in same]),
        verdict="overloaded" if is_spoilt else verdicts.pop() if len(verdicts) == 1 else "unknown",
    )


def _values(given: Input) -> Floats | None:
    """All that it will give, if it is a sequence with nothing random about it."""
    distribution = given.distribution
    if not distribution.is_ordered or distribution.is_random or calls_python(distribution):
        return None
    count = min(part.values.size for part in distribution.walk() if isinstance(part, Sequence))
    return distribution.draw(DrawState(np.random.default_rng(0)), count)


def _mean(given: Input | None) -> float:
    """NaN for a function of the user's, which is theirs to call."""
    if given is None:
        return 1.0
    return math.nan if calls_python(given.distribution) else mean_of(given.distribution)


class _Arrivals:
    """When one source's arrivals start and stop, and how many come."""

    def __init__(self, source: SourcePlan, end: float) -> None:
        self.source = source
        self.start, self.stop = source.first or 0.0, min(source.until, end)
        self.times = source.times
        if source.gaps and (gaps := _values(source.gaps)) is not None:
            self.times = np.cumsum(gaps if source.first is None else np.append(source.first, gaps))
        sizes = _values(source.batch) if source.batch else None
        self.size = _mean(source.batch)
        most = source.limit / (self.size if self.size > 0 else 1.0)
        for part in (part for given in source.inputs() for part in given.distribution.walk()):
            if isinstance(part, Sequence):
                most = min(most, part.values.size + (source.first is not None))
        if self.times is not None:
            times = self.times[: math.ceil(min(most, self.times.size))]
            self.times = times = times[times <= self.stop]
            if sizes is not None and times.size:
                self.size = float(sizes[: times.size].mean())
            # Each arrival has one mean gap to itself, the last one too.
            self.start = float(times[0]) if times.size else 0.0
            self.stop = self.start + (
                float(np.ptp(times)) * times.size / (times.size - 1) if times.size > 1 else 0.0
            )
        elif most < math.inf and isinstance(source.rate, Timetable):
            self.stop = min(self.stop, time_to_reach(source.rate, self.start, most))
        elif most < math.inf:
            self.stop = min(
                self.stop,
                self.start + most * (math.inf if math.isnan(gap := _mean(source.gaps)) else gap),
            )
        self.most = most

    def count(self, start: float, stop: float) -> float:
        """Of arrivals, each of which may be a batch."""
        if self.times is not None:
            return float(np.count_nonzero(self.times >= start))
        if self.start == self.stop:
            is_at_once = (
                self.most < math.inf and start <= self.start and not _mean(self.source.gaps)
            )
            return self.most if is_at_once else 0.0
        start, stop = max(start, self.start), min(stop, self.stop)
        if start >= stop:
            return 0.0
        if self.source.rate is not None:
            return area(self.source.rate, start, stop)
        return (stop - start) / gap if (gap := _mean(self.source.gaps)) else math.inf


class _Day:
    """From the first arrival, or the end of the warm-up, until arrivals stop.

    `length` is 0 if that isn't known.
    """

    def __init__(self, parts: Parts, horizon: Horizon) -> None:
        self.parts = parts
        self.may_lose_more: set[str] = set()  # stations whose breakdowns are counted at their least
        self.arrivals = {source.name: _Arrivals(source, horizon.end) for source in parts.sources}
        sending = [
            each
            for each in self.arrivals.values()
            if each.count(0.0, each.stop) != 0 or each.stop == math.inf
        ]
        self.start = max(min((each.start for each in sending), default=0.0), horizon.warmup)
        self.stop = max((each.stop for each in sending), default=0.0)
        self.length = self.stop - self.start if self.start < self.stop < math.inf else 0.0
        if any(isinstance(source.rate, LevelRule) for source in parts.sources):
            self.length = 0.0

    def loads(self, plan: Plan) -> Iterator[tuple[Load, Range]]:
        """Each with the server time that there is for its work."""
        flow = Flow(self.for_ever())
        found, lagging = loads(plan, flow.parts, is_day=True), lags(flow)
        stretches = _stretches(flow, found)
        for load in found:
            window = lagging.get(load.name, Lag()).window(
                self.start, self.length * stretches.get(load.name, 1.0)
            )
            during = self._capacity(load.name, self.start, self.stop)
            later = self._capacity(load.name, *window)
            if math.isclose(during, later, rel_tol=NEGLIGIBLE) or during == math.inf:
                later = during
            least = during / later if later > during else 1.0
            most = 1.0 if later >= during else during / later if later else math.inf
            most = math.inf if load.name in self.may_lose_more else most
            yield _widened(load, least, most), Range(during, max(during, later))

    def _capacity(self, name: str, start: float, stop: float) -> float:
        node = self.parts.nodes.get(name)
        if isinstance(node, StationPlan):
            amounts = [team.count for team in node.teams]
        else:
            amounts = [self.parts.pools[name]]
        if stop == math.inf or any(isinstance(amount, LevelRule) for amount in amounts):
            return math.inf
        return self.parts.copies_of(name) * sum(area(amount, start, stop) for amount in amounts)

    def for_ever(self) -> Parts:
        """A model that goes on as this day does on average."""
        jobs = sum(each.count(self.start, self.stop) * each.size for each in self.arrivals.values())
        nodes = {name: self._node(node, jobs) for name, node in self.parts.nodes.items()}
        pools = {name: self._level(units) for name, units in self.parts.pools.items()}
        return replace(self.parts, nodes=nodes, pools=pools)

    def _level(self, amount: Supply) -> Supply:
        return looped(amount, self.start, self.stop) if isinstance(amount, Timetable) else amount

    def _node(self, node: NodePlan, jobs: float) -> NodePlan:
        if isinstance(node, SourcePlan):
            return self._source(node)
        if not isinstance(node, StationPlan):
            return node
        visits = {
            role: replace(visit, service=_replayed(visit.service, jobs))
            for role, visit in node.visits.items()
        }
        teams = tuple(replace(team, count=self._level(team.count)) for team in node.teams)
        stops = tuple(filter(None, (self._stop(node, stop) for stop in node.breakdowns)))
        shifts = shifts_of(node, self.parts.pools)
        slots = node.slots and slots_during(node.slots, shifts, self.start, self.stop)
        return replace(node, visits=visits, teams=teams, breakdowns=stops, slots=slots)

    def _stop(self, station: StationPlan, stop: BreakdownPlan) -> BreakdownPlan | None:
        """The least that it costs in a day too short for its long-run share to hold."""
        if (stop.uptime.distribution.low if stop.uptime else stop.first or 0.0) >= self.stop:
            return None
        repair: float | None
        if stop.every:
            total = planned_repairs(stop, self.start, self.stop)
            usual = _mean(stop.repair) * self.length / stop.every
            if abs(total - usual) <= NEGLIGIBLE * (self.length - usual) and total:
                return stop
            stop, repair = replace(stop, every=self.length), total
        elif (repair := least_repair(stop, self.length)) is None:
            return stop
        self.may_lose_more |= {station.name, *stop.pools}
        least, job = Input(stop.repair.path, Constant(repair)), stop.job
        return (
            replace(stop, repair=least, job=job if job == "finish" else "resume")
            if repair
            else None
        )

    def _source(self, source: SourcePlan) -> SourcePlan:
        own, gaps, batch = self.arrivals[source.name], source.gaps, source.batch
        count = own.count(self.start, self.stop)
        if count == 0:
            return replace(source, limit=0)
        is_throughout = own.start <= self.start and own.stop >= self.stop
        if gaps is None or gaps.distribution.is_ordered or not (is_throughout or math.isnan(count)):
            gaps = Input(source.path, Constant(self.length / count))
        if batch is not None and batch.distribution.is_ordered:
            batch = Input(batch.path, Constant(own.size))
        return replace(
            source, gaps=gaps, batch=batch, rate=None, times=None, limit=math.inf, until=math.inf
        )


def _widened(load: Load, least: float, most: float) -> Load:
    ranges = (load.carried, load.offered)
    carried, offered = (
        Range(product(each.low, least), product(each.high, most)) for each in ranges
    )
    if (least, most) != (1.0, 1.0):  # what they say has not been widened
        load = replace(load, remarks=(), joint=None)
    is_sure = max(carried.low, offered.low) > 1 + ROUNDING
    return replace(
        load, carried=carried, offered=offered, verdict=load.verdict if is_sure else "unknown"
    )


def _stretches(flow: Flow, found: list[Load]) -> dict[str, float]:
    """What is overloaded passes its jobs on over a longer time.

    Of those in one loop, the slowest sets the pace.
    """
    edges = {
        s: [move.target for move in flow.moves[s] if move.target and move.share]
        for s in flow.reachable
    }
    names = {s: [s.node, *flow.visit(s).pools] for s in flow.reachable}
    behind = {load.name: load.carried.low for load in found if 1 < load.carried.low < math.inf}
    beyond = {}
    for name in behind:
        following = {target for state in edges if name in names[state] for target in edges[state]}
        beyond[name] = {each for state in reached(edges, following) for each in names[state]}
    stretches: dict[str, float] = {}
    for name, load in behind.items():
        for other in beyond[name]:
            if name not in beyond.get(other, ()) or behind[other] < load:
                stretches[other] = max(stretches.get(other, 1.0), load)
    return stretches


def _replayed(service: Service | None, jobs: float) -> Service | None:
    """A sequence with one value for each job is used up, so its mean is the mean."""
    values = _values(service) if isinstance(service, Input) else None
    if isinstance(service, Input) and values is not None and math.isclose(values.size, jobs):
        return Input(service.path, Constant(float(values.mean())))
    return service
