"""How far each figure could move if a run had drawn the rare long values of its heavy-tailed inputs.

Replications that all missed those values agree with each other, so their spread can't show what is missing. The
distributions can. Every amount here is a growth: what could be missing, as a share of what was seen.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from sojourn.engine.window import COOL_DOWN_WINDOWS
from sojourn.model.distributions import Floats
from sojourn.model.foreign import mean_of
from sojourn.model.graphs import reached
from sojourn.model.plan import NO_CLASS, SourcePlan, StationPlan
from sojourn.model.reader import Input
from sojourn.model.validated import Plan
from sojourn.results.knock_on import delay_links, pools_in_play
from sojourn.results.layout import Column
from sojourn.results.metrics import METRICS, Totals
from sojourn.results.subjects import Subject
from sojourn.results.tails import Harm, Tail, is_heavy

LEAST_SPARE = 0.05  # of a server: a load that is measured can't be told from 1 more finely

WAITS = {"wait", "total_wait", "queue", "blocked"}
STAYS = {"response", "jobs", "jobs_on_arrival"}
WORK = {"utilization", "busy_time"}
PEAKS = {"wait_max", "response_max", "jobs_max"}
COUNTS = {"arrivals", "departures", "throughput"}
PER_TIME = {*COUNTS, *WORK, "jobs", "queue", "blocked", "unavailable"}


def heavy_inputs(plan: Plan) -> list[Input]:
    nodes = (node for name, node in plan.parts.nodes.items() if name not in plan.flow.unreached)
    inputs = {given.path: given for node in nodes for given in node.inputs()}
    return [given for given in inputs.values() if is_heavy(given.distribution)]


def _share(part: float, whole: float) -> float:
    return part / whole if whole > 0 else 0.0


def _times(amount: float, growth: float) -> float:
    """Where there is nothing, even an infinite growth adds nothing."""
    return amount * growth if amount > 0 and growth > 0 else 0.0


class _Hold(NamedTuple):
    """A heavy-tailed time for which a server is held."""

    tail: Tail
    draws: float
    is_service: bool


class Unseen:
    """`periods` is the number of intervals among which the draws are shared out, for figures by interval."""

    def __init__(
        self,
        plan: Plan,
        heavy: list[Input],
        subjects: list[Subject],
        totals: Floats,
        values: Mapping[str, float],
        replications: int,
        confidence: float,
        periods: int = 1,
    ) -> None:
        self.plan = plan
        self.heavy = {given.path for given in heavy}
        self.totals = {subject.name: Totals(row) for subject, row in zip(subjects, totals, strict=True)}
        self.values = values
        self.replications = replications
        self.confidence = confidence
        self.periods = periods
        horizon = plan.horizon
        # A warm-up of the user's own also asks for the steady state, provided that the waits there are finite.
        has_variance = all(given.distribution.tail_index > 2 for given in heavy)
        self.is_steady = bool(horizon.stagger or (horizon.warmup and not plan.flow.empties and has_variance))
        self.linear = Harm(most=horizon.stop_time)
        self.span = max(float(own.span) for own in self.totals.values()) / replications
        # By node, but `work` also by class and named server.
        self.work, self.away, self.waits, self.peaks, self.volume, self.slowing = (
            defaultdict[str, float](float) for _ in range(6)
        )
        self.lengthening = 0.0  # of a run that lasts until it empties
        self.closed = {state.node for state in plan.flow.reachable if state not in plan.flow.leaving}
        self.links = delay_links(plan)
        self.pools = pools_in_play(plan)
        own_waits = {station.name: self._add_station(station) for station in plan.parts.stations}
        for source in plan.parts.sources:
            self._add_source(source)
        for growths in (self.waits, self.peaks, self.volume, self.slowing):
            self._spread(growths)
        for name, growth in own_waits.items():
            self.waits[name] = max(self.waits[name], growth)
        self._stations = [each for each in subjects if each.node in own_waits and each.kind in ("station", "class")]
        self._wholes: dict[tuple[str | None, str], float] = {}

    def _tail(self, given: Input, count: float) -> Tail:
        window = self.plan.horizon.until - self.plan.horizon.warmup
        # Replications start empty and are cut off, so very long values count for too little however many are run.
        longest = self.plan.horizon.warmup + window / 4 if self.is_steady else COOL_DOWN_WINDOWS * window
        return Tail(given.distribution, count / self.periods, self.confidence, longest)

    def _holds(self, station: StationPlan) -> Iterator[_Hold]:
        name, own = station.name, self.totals[station.name]
        users: defaultdict[tuple[str | int, ...], dict[str, float]] = defaultdict(dict)
        for role, visit in station.visits.items():
            subject = name if role.job_class == NO_CLASS else f"{name}[{role.job_class}]"
            if isinstance(visit.service, Input) and role.job_class in self.plan.flow.visitors[name]:
                users[visit.service.path][subject] = float(self.totals[subject].started)
        for team in station.teams:
            if isinstance(team.service, Input):
                subject = name if team.name is None else f"{name}/{team.name}"
                users[team.service.path][subject] = float(self.totals[subject].departures)
        for given in {given.path: given for given in station.inputs() if given.path in self.heavy}.values():
            if given.path in users:
                count = min(sum(users[given.path].values()), float(own.started))
                yield _Hold(tail := self._tail(given, count), count, True)
                seen, unseen = tail.split(self.linear)
                self.work.update((subject, _share(unseen, seen)) for subject in users[given.path] if subject != name)
            elif given is station.unavailable:
                yield _Hold(self._tail(given, float(own.departures)), float(own.departures), False)
            elif station.breakdown and given is station.breakdown.repair:
                exposed = float(own.busy if station.breakdown.clock == "busy" else own.present)
                count = _share(exposed, mean_of(station.breakdown.uptime.distribution))
                yield _Hold(self._tail(given, count), count, False)

    def _add_station(self, station: StationPlan) -> float:
        """Returns a growth of its own waits that the stations around it don't share."""
        name, own, holds = station.name, self.totals[station.name], list(self._holds(station))
        if not holds or not own.started:
            return 0.0
        extra = [_times(hold.draws, hold.tail.split(self.linear).unseen) for hold in holds]
        serving = sum(time for time, hold in zip(extra, holds, strict=True) if hold.is_service)
        stopped = sum(time for time, hold in zip(extra, holds, strict=True) if not hold.is_service)
        held = float(own.busy + own.away)
        self.work[name], self.away[name] = _share(serving, float(own.busy)), _share(stopped, float(own.away))
        self.peaks[name] = _share(sum(extra) / self.replications, self.values.get(f"{name}.response_max", 0.0))
        self.slowing[name] = _share(sum(extra), held)
        if self.plan.horizon.is_open and self.periods == 1:
            self.lengthening += _share(sum(extra) / self.replications, self.span)
        if (spare := self._spare(station)) == math.inf:
            return 0.0
        if station.discipline.interrupts:  # no job waits for the whole of a long one
            self.waits[name] = self.work[name] / min(spare, 1.0)
            holds = [hold for hold in holds if not hold.is_service]
        # One long time stops a queue with no server to spare, and the waits that it causes grow as its square.
        # With more to spare, that takes several at once.
        at_once = max(math.ceil(spare - LEAST_SPARE), 1)
        square = Harm(2, self._filling_time(station, spare), self.linear.most)
        harm, usual = square._replace(power=1 + 1 / at_once), held / float(own.started)
        splits = [(hold.draws, hold.tail.split(harm)) for hold in holds]
        unseen = sum(_times(count, split.unseen) for count, split in splits)
        seen = max(sum(count * split.seen for count, split in splits), own.started * float(harm.of(np.array(usual))))
        self.waits[name] = max(self.waits[name], _share(unseen, float(seen)))
        # Where jobs hardly wait but behind long times, no share of what was seen will do. So the backlog is also
        # worked out as a fluid, which builds up while the servers are held and then drains.
        time = float(own.span) * (station.copies or 1)
        overlaps = ((hold.draws, hold.tail.overlapping(at_once - 1, _share(hold.draws, time))) for hold in holds)
        squares = sum(_times(count, tail.split(square).unseen) for count, tail in overlaps)
        backlog = _times(_share((at_once - spare) * at_once, 2 * usual * spare), squares)
        # Short of stopping the queue, each long time also slows it.
        return _share(backlog, float(own.total_wait)) + (self.waits[name] if at_once > 1 else 0.0)

    def _spare(self, station: StationPlan) -> float:
        """How many servers, or units of a pool that it needs, are idle on average."""
        names = dict.fromkeys(self.pools[station.name], 1)
        if station.most_servers < math.inf:
            names[station.name] = station.copies or 1
        totals = ((self.totals[name], copies) for name, copies in names.items())
        idle = (_share(float(t.present - t.busy - t.blocked - t.away), float(t.span) * n) for t, n in totals)
        return max(min(idle, default=math.inf), LEAST_SPARE)

    def _filling_time(self, station: StationPlan, spare: float) -> float:
        """For how long a queue that is stopped goes on growing."""
        own = self.totals[station.name]
        gap = _share(float(own.span), float(own.offered)) * (station.copies or 1)
        times = [0.0]
        visitors = self.plan.flow.visitors[station.name]
        for visit in (visit for role, visit in station.visits.items() if role.job_class in visitors):
            room = min(visit.capacity, station.capacity, visit.balk[0][0] + 1 if visit.balk else math.inf)
            if station.name in self.closed and not any(source.is_endless for source in self.plan.parts.sources):
                room = min(room, sum(sum(each.initial.values()) for each in self.plan.parts.stations) or math.inf)
            times.append(min(_times(gap, room), mean_of(visit.patience.distribution) if visit.patience else math.inf))
        return min(max(times), math.inf if self.is_steady else (self.plan.horizon.warmup + self.span) * min(spare, 1.0))

    def _add_source(self, source: SourcePlan) -> None:
        name, count = source.name, float(self.totals[source.name].departures)
        if source.gaps and source.gaps.path in self.heavy:
            closing = math.inf if self.is_steady else min(source.until, self.plan.horizon.end)
            seen, unseen = self._tail(source.gaps, count).split(Harm(most=closing))
            self.slowing[name] = _share(unseen, seen)
            if closing == math.inf and not self.is_steady and self.periods == 1:
                self.lengthening += self.slowing[name]
        if source.batch and source.batch.path in self.heavy:
            self._add_batches(name, source.batch, count)

    def _add_batches(self, name: str, batch: Input, count: float) -> None:
        tail = Tail(batch.distribution, count / self.periods, self.confidence)
        fed = reached(self.links, [name])
        room = max((station.capacity for station in self.plan.parts.stations if station.name in fed), default=0.0)
        # The jobs of a batch wait for each other, so their waits add up to its square.
        sizes, squares = tail.split(Harm()), tail.split(Harm(2, room))
        self.volume[name], self.waits[name] = _share(sizes.unseen, sizes.seen), _share(squares.unseen, squares.seen)
        each = count / self.replications
        self.peaks[name] = _share(_times(each, sizes.unseen), Tail(batch.distribution, each, self.confidence).reached)

    def _spread(self, growths: defaultdict[str, float]) -> None:
        """Gives each node the largest growth of those that can hold it up or feed it."""
        links = dict(self.links)
        for origin, growth in sorted(growths.items(), key=lambda pair: -pair[1]):
            for name in reached(links, [origin]) if growth else ():
                growths[name], links[name] = max(growths[name], growth), set()

    def _stay(self, subject: Subject) -> float:
        own, waits = self.totals[subject.name], self.waits[subject.node]
        work = max(self.work[subject.node], self.work[subject.name])
        if "block" in subject.features or ("finite" in subject.features and "wait" not in subject.features):
            work = max(work, waits)  # the delay is inside the service, or after it
        waiting = min(_share(float(own.total_wait), float(own.response)), 1.0)
        return _times(waiting, waits) + _times(1 - waiting, work)

    def _of_whole(self, job_class: str | None, metric: str) -> float:
        """For the system or a join: the growths at the stations, weighted by the time spent at each."""
        if (job_class, metric) not in self._wholes:
            changes = any(self.plan.flow.visit(state).becomes for state in self.plan.flow.reachable)
            visited = [each for each in self._stations if each.job_class == (None if changes else job_class)]
            pairs = [(float(self.totals[each.name].response), self._up(Column(each, metric))) for each in visited]
            # Where parts of a job run side by side, the slowest one decides.
            if metric in PEAKS or self.plan.flow.joins:
                growth = max((growth for _, growth in pairs), default=0.0)
            else:
                growth = _share(sum(_times(*pair) for pair in pairs), sum(time for time, _ in pairs))
            self._wholes[job_class, metric] = growth
        return self._wholes[job_class, metric]

    def _up(self, column: Column) -> float:
        subject, metric, node = column.subject, column.metric, column.subject.node
        is_whole = subject.kind in ("system", "join")
        volume = max(self.volume.values(), default=0.0) if is_whole else self.volume[node]
        if metric in COUNTS:
            return volume
        if metric == "last_event_time":
            return self.lengthening
        if node in self.plan.network.sources and "block" not in subject.features:
            return 0.0
        if metric in STAYS or metric in PEAKS:
            if is_whole:
                return self._of_whole(subject.job_class, metric)
            crowding = {"jobs": volume, "jobs_on_arrival": self.waits[node] if volume else 0.0}.get(metric, 0.0)
            return self.peaks[node] if metric in PEAKS else self._stay(subject) + crowding
        if metric in WORK:
            users = [name for name, pools in self.pools.items() if node in pools] if subject.kind == "pool" else [node]
            return max(self.work[name] for name in (*users, subject.name)) + volume
        return self.waits[node] if metric in WAITS else self.away[node] if metric == "unavailable" else 0.0

    def _slowing(self, subject: Subject) -> float:
        is_whole = subject.kind in ("system", "join")
        return max(self.slowing.values(), default=0.0) if is_whole else self.slowing[subject.node]

    def _down(self, column: Column) -> float:
        """The growth of the time that it is spread over."""
        subject, metric = column.subject, column.metric
        if metric in PER_TIME and not (self.plan.horizon.is_open and METRICS[metric].per is None):
            return max(self._slowing(subject), self.lengthening)
        # In a closed network, a job that is held up elsewhere is one fewer to wait behind.
        return self._slowing(subject) if subject.node in self.closed and metric in (*WAITS, *STAYS) else 0.0

    def allowance(self, column: Column, value: float) -> tuple[float, float]:
        """How much lower, and how much higher, the figure might be."""
        if not value > 0:
            return 0.0, 0.0
        is_share = METRICS[column.metric].unit == "share"
        if is_share and not METRICS[column.metric].is_duration:
            # Jobs fare differently for the part of the time that is missing: by about their own spread, either way.
            missing = 1 - 1 / (1 + self._slowing(column.subject))
            shift = missing * math.sqrt(value * max(1 - value, 0.0)) if not self.plan.flow.empties else 0.0
            return shift, shift
        above = _times(value, self._up(column))
        return value - value / (1 + self._down(column)), min(above, max(1 - value, 0.0)) if is_share else above
