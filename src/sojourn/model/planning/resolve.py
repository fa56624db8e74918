"""Turns each node, class and pool as written into its plan, refusing what makes no sense."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import numpy as np

from sojourn import limits
from sojourn.errors import plain, under
from sojourn.model.disciplines import DISCIPLINE_ARGUMENTS, DISCIPLINES, Discipline
from sojourn.model.distributions.base import Dice, Distribution, Floats, Sequence
from sojourn.model.distributions.composite import Affine
from sojourn.model.distributions.families import exponential
from sojourn.model.distributions.user_defined import name_of, required_arguments
from sojourn.model.expressions.dimensions import Measure
from sojourn.model.expressions.scope import Scope
from sojourn.model.expressions.syntax import Expression, Text, expression
from sojourn.model.expressions.values import numbers
from sojourn.model.keys import EXIT
from sojourn.model.network import Network
from sojourn.model.nodes import Join, Node, Onward, Source, Station, Step, Visit
from sojourn.model.planning.key_reader import Chances, Input, Reader
from sojourn.model.planning.plan import (
    NO_CLASS,
    BreakdownPlan,
    Choice,
    ClassPlan,
    JoinPlan,
    NodePlan,
    Role,
    Routing,
    SourcePlan,
    StationPlan,
    StepPlan,
    TeamPlan,
    Units,
    VisitPlan,
)
from sojourn.model.planning.refusals import check_station
from sojourn.model.timetable import Timetable, most

CHOICES = {
    "random": (),
    "round_robin": (),
    "shortest_queue": ("of",),
    "first_with_room": (),
    "all": (),
}


class Resolver:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.targets = dict.fromkeys([*network.stations, *network.joins, EXIT])
        self.steps_at: dict[str, list[tuple[Role, Step]]] = {}
        for name, job_class in network.classes.items():
            for index, step in enumerate(job_class.route or ()):
                self.steps_at.setdefault(step.at, []).append((Role(name, index), step))
        self.class_names = [*network.classes, NO_CLASS]

    def pool(self, name: str, scope: Scope) -> float | Timetable:
        read = Reader(scope, ("pools", name))
        units = read.level(self.network.pools[name], whole=True)
        if most(units) == 0:
            raise read.refusal(
                "it never has a unit, so nothing that needs it could start. Give it at least 1."
            )
        return units

    def job_class(self, name: str, scope: Scope) -> ClassPlan:
        if name == NO_CLASS:
            return ClassPlan(name)
        written, read = self.network.classes[name], Reader(scope, ("classes", name))
        stations = self.network.stations
        if written.route == []:
            raise read.refusal("the route is empty. List its stations, or remove the key.", "route")
        route = tuple(
            StepPlan(
                read.known(step.at, stations, "station", "route", index),
                1.0
                if step.probability is None
                else read.probability(step.probability, "route", index, "probability"),
            )
            for index, step in enumerate(written.route or ())
        )
        return ClassPlan(
            name,
            priority=0.0
            if written.priority is None
            else read.number(written.priority, "priority", least=-math.inf),
            target_response=_optional(read, written, "target_response"),
            route=route,
            reference=written.reference
            and read.known(written.reference, stations, "station", "reference"),
        )

    def node(self, node: Node, scope: Scope) -> NodePlan:
        read = Reader(scope, node.path)
        visit = self._onward(VisitPlan(Routing((*node.path, "to"))), node, read)
        if isinstance(node, Station):
            return self._station(node, self._at_station(visit, node, read), read)
        visits = {Role(name): visit for name in self.class_names}
        if isinstance(node, Source):
            return self._source(node, visits, read)
        assert isinstance(node, Join)
        needs = (
            None
            if node.needs is None
            else int(read.fixed(node.needs, "needs", least=1, whole=True))
        )
        return JoinPlan(node.name, node.path, visits, needs)

    def _source(self, source: Source, visits: dict[Role, VisitPlan], read: Reader) -> SourcePlan:
        given = [
            key for key in ("interarrival", "rate", "times") if getattr(source, key) is not None
        ]
        if len(given) != 1:
            cause = (
                f"it has both {given[0]} and {given[1]}"
                if given
                else "it doesn't say when jobs come"
            )
            raise read.refusal(f"{cause}. Give one of interarrival, rate or times.", *given[1:2])
        gaps = rate = times = None
        until = (
            math.inf if source.until is None else read.of(Measure.END).number(source.until, "until")
        )
        if source.interarrival is not None:
            gaps = read.time(source.interarrival, "interarrival")
        elif source.rate is not None:
            level = read.level(source.rate, "rate", whole=False)
            if isinstance(level, Timetable) or level == 0:
                rate = level if isinstance(level, Timetable) else Timetable((0.0,), (0.0,), None)
            else:
                with under(*source.path, "rate"):
                    gaps = Input((*source.path, "rate"), exponential(rate=level))
        elif source.first is not None:
            raise read.refusal(
                "times already says when the first job comes. Remove first.", "first"
            )
        else:
            times = _arrival_times(source, read)
        first = _optional(read.of(Measure.MOMENT), source, "first")
        if first is not None and first > until and isinstance(expression(source.first), Text):
            cause = f"the first {source.first} of the run comes after until, so no job would. Start run.clock earlier."
            raise read.refusal(cause, "first")
        if rate is not None:
            until = min(until, max(rate.ends_at, first or 0.0))
        limit = math.inf if source.limit is None else read.count(source.limit, "limit")
        if source.attributes is not None and required_arguments(source.attributes) != 1:
            raise read.refusal("it must be a function f(rng) that returns a dict.", "attributes")
        classes = Chances((*source.path, "class"), (NO_CLASS,), (1.0,))
        if source.job_class is not None:
            classes = read.chances(source.job_class, self.network.classes, "class", "class")
        batch = None if source.batch is None else _batch_sizes(source, read)
        return SourcePlan(
            source.name,
            source.path,
            visits,
            classes,
            gaps,
            rate,
            times,
            first,
            limit,
            until,
            batch,
            source.attributes,
        )

    def _station(self, station: Station, common: VisitPlan, read: Reader) -> StationPlan:
        visits = {Role(name): common for name in self.class_names}
        for name, keys in (station.per_class or {}).items():
            own = read.at(
                "per_class", read.known(name, self.network.classes, "class", "per_class", name)
            )
            visits[Role(name)] = self._at_station(self._onward(common, keys, own), keys, own)
        for role, step in self.steps_at.get(station.name, ()):
            own = Reader(read.scope, ("classes", role.job_class, "route", role.step))
            # A route replaces `to`, so a step has no targets unless it names its own.
            inherited = visits[Role(role.job_class)]
            inherited = replace(
                inherited, to=Routing((*own.path, "to"), (), None, inherited.to.choice)
            )
            visits[role] = self._at_station(self._onward(inherited, step, own), step, own)
        needs_pool = any(visit.uses or visit.acquire for visit in visits.values())
        plan = StationPlan(
            station.name,
            station.path,
            visits,
            teams=self._teams(station, needs_pool, read),
            capacity=common.capacity,
            pick=station.pick,
            blocks=station.when_full == "block",
            frees_places=station.when_blocked == "free_place",
            unavailable=None
            if station.unavailable is None
            else read.time(station.unavailable, "unavailable"),
            discipline=_discipline(station, read),
            preempt=station.preempt,
            breakdown=_breakdown(station, read),
            shift_end=station.shift_end,
            batch=_service_batch(station, read),
            initial=self._initial(station, read),
            copies=None
            if station.copies is None
            else int(read.fixed(station.copies, "copies", least=1, whole=True)),
        )
        check_station(plan)
        return plan

    def _teams(self, station: Station, needs_pool: bool, read: Reader) -> tuple[TeamPlan, ...]:
        if not isinstance(station.servers, dict):
            written = (
                math.inf
                if needs_pool and "servers" not in station.model_fields_set
                else station.servers
            )
            return (TeamPlan(None, read.level(written, "servers", whole=True, infinite=True)),)
        if len(station.servers) > limits.SERVER_NAMES:
            raise read.refusal(
                f"a station can name at most {limits.SERVER_NAMES:,} servers. Use count.", "servers"
            )
        teams = []
        for name, server in station.servers.items():
            own = read.at("servers", name)
            count = (
                1.0
                if server.count is None
                else own.level(server.count, "count", whole=True, infinite=True)
            )
            service = None if server.service is None else own.service(server.service, "service")
            skills = [
                own.known(skill, self.network.classes, "class", "classes")
                for skill in server.classes or ()
            ]
            teams.append(
                TeamPlan(
                    name, count, service, None if server.classes is None else frozenset(skills)
                )
            )
        return tuple(teams)

    def _initial(self, station: Station, read: Reader) -> dict[str, int]:
        if not isinstance(station.initial, dict):
            return (
                {}
                if station.initial is None
                else {NO_CLASS: int(read.count(station.initial, "initial"))}
            )
        return {
            read.known(name, self.network.classes, "class", "initial", name): int(
                read.count(count, "initial", name)
            )
            for name, count in station.initial.items()
        }

    def _onward(self, visit: VisitPlan, keys: Onward, read: Reader) -> VisitPlan:
        to = visit.to
        if keys.choose is not None:
            to = replace(to, choice=_choice(keys, read))
        if keys.to is not None:
            to = self._routing(keys.to, to.choice, read, "to")
        becomes = visit.becomes
        if keys.becomes is not None:
            becomes = read.chances(keys.becomes, self.network.classes, "class", "becomes")
        if (
            keys.choose is not None
            and to.choice.rule != "random"
            and len(to.probabilities or ()) > 1
        ):
            stations = self.network.stations
            if not any(
                name in stations and stations[name].copies is not None for name in to.targets
            ):
                raise read.refusal(
                    "to has probabilities, so there is nothing to choose. Make to a list.", "choose"
                )
        return (
            visit
            if to is visit.to and becomes is visit.becomes
            else replace(visit, to=to, becomes=becomes)
        )

    def _at_station(self, visit: VisitPlan, keys: Visit, read: Reader) -> VisitPlan:
        own: dict[str, Any] = {}
        if keys.service is not None:
            own["service"] = read.service(keys.service, "service")
        if keys.patience is not None:
            own["patience"] = read.time(keys.patience, "patience")
        if keys.balk is not None:
            rules = [
                (read.count(n, "balk", str(n)), read.probability(p, "balk", str(n)))
                for n, p in keys.balk.items()
            ]
            own["balk"] = tuple(sorted(rules, reverse=True))
        if keys.capacity is not None:
            own["capacity"] = read.count(keys.capacity, "capacity", infinite=True)
        if keys.priority is not None:
            own["priority"] = read.number(keys.priority, "priority", least=-math.inf)
        for key in ("target_wait", "target_response"):
            if getattr(keys, key) is not None:
                own[key] = _optional(read, keys, key)
        for key in ("uses", "acquire", "release"):
            if getattr(keys, key) is not None:
                own[key] = self._units(getattr(keys, key), read, key)
        # A diverted job is not forked: it picks among several targets as the station's other jobs do, or at random.
        choice = Choice() if visit.to.choice.rule in ("all", "function") else visit.to.choice
        for key in ("on_drop", "on_abandon"):
            if getattr(keys, key) is not None:
                own[key] = self._routing(getattr(keys, key), choice, read, key)
        return replace(visit, **own) if own else visit

    def _units(self, written: Any, read: Reader, key: str) -> Units:
        if not isinstance(written, dict):
            return (
                (
                    read.known(written, self.network.pools, "pool", key),
                    math.inf if key == "release" else 1.0,
                ),
            )
        units = [
            (read.known(n, self.network.pools, "pool", key, n), read.count(written[n], key, n))
            for n in written
        ]
        return tuple(pair for pair in units if pair[1] > 0)

    def _routing(self, written: Any, choice: Choice, read: Reader, key: str) -> Routing:
        names = [written] if isinstance(written, str) else list(written)
        for name in names:
            if name in self.network.sources:
                raise read.refusal(
                    f"{name} is a source, and jobs can't be sent to one. Choose a station.", key
                )
        if isinstance(written, dict):
            cure = " Correct them, add exit, or in Python call normalize_weights()."
            chances = read.chances(written, self.targets, "station", key, cure=cure)
            return Routing(chances.path, chances.names, chances.probabilities, choice)
        if choice.rule == "all" and len(set(names)) < len(names):
            raise read.refusal(
                "a fork lists each branch once. For several parts of one kind, use copies.", key
            )
        targets = tuple(read.known(name, self.targets, "station", key) for name in names)
        return Routing((*read.path, key), targets, None, choice)


def _optional(read: Reader, keys: object, key: str) -> float | None:
    written = getattr(keys, key)
    return None if written is None else read.of(Measure.LENGTH).number(written, key)


def _function_of_job(written: Any, read: Reader, key: str) -> bool:
    if isinstance(written, str | Expression):
        return False
    if required_arguments(written) not in (2, 3):
        raise read.refusal(
            f"{name_of(written)} must take (job, network) or (job, network, rng).", key
        )
    return True


def _choice(keys: Onward, read: Reader) -> Choice:
    if _function_of_job(keys.choose, read, "choose"):
        return Choice("function", function=keys.choose)
    rule, arguments = read.rule(keys.choose, CHOICES, "choose")
    sample = int(read.count(arguments["of"], "choose", least=1)) if arguments else 0
    if sample > limits.NODES:
        raise read.refusal(f"it can sample at most {limits.NODES:,} queues.", "choose")
    return Choice(rule, sample)


def _discipline(station: Station, read: Reader) -> Discipline:
    if station.discipline is None:
        return DISCIPLINES["fifo"]
    if _function_of_job(station.discipline, read, "discipline"):
        return Discipline("function", function=station.discipline)
    rule, arguments = read.rule(station.discipline, DISCIPLINE_ARGUMENTS, "discipline")
    if rule != "round_robin":
        return DISCIPLINES[rule]
    read = read.of(Measure.LENGTH)
    quantum = read.number(arguments.get("quantum", 0), "discipline", "quantum")
    if quantum == 0:
        raise read.refusal(
            "round robin needs a quantum above 0, as in round_robin(quantum=2).", "discipline"
        )
    overhead = read.number(arguments.get("overhead", 0), "discipline", "overhead")
    return replace(DISCIPLINES[rule], quantum=quantum, overhead=overhead)


def _breakdown(station: Station, read: Reader) -> BreakdownPlan | None:
    if (keys := station.breakdown) is None:
        return None
    uptime, repair = (
        read.time(keys.uptime, "breakdown", "uptime"),
        read.time(keys.repair, "breakdown", "repair"),
    )
    return BreakdownPlan(uptime, repair, keys.clock, keys.job)


def _service_batch(station: Station, read: Reader) -> tuple[int, int] | None:
    if station.batch is None:
        return None
    least = (
        1 if station.batch.min is None else read.count(station.batch.min, "batch", "min", least=1)
    )
    largest = (
        least
        if station.batch.max is None
        else read.count(station.batch.max, "batch", "max", least=int(least))
    )
    if largest > limits.BATCH_SIZE:
        raise read.refusal(f"a batch can hold at most {limits.BATCH_SIZE:,} jobs.", "batch")
    return int(least), int(largest)


def _batch_sizes(source: Source, read: Reader) -> Input:
    sizes = read.of(Measure.COUNT).time(source.batch, "batch")
    if sizes.distribution.high < 1:
        raise read.refusal("no batch would hold a job. Give a size of at least 1.", "batch")
    if sizes.distribution.low > limits.BATCH_SIZE:
        raise read.refusal(f"a batch can hold at most {limits.BATCH_SIZE:,} jobs.", "batch")
    return sizes


def _arrival_times(source: Source, read: Reader) -> Floats:
    value = read.of(Measure.MOMENT).value(source.times, "times")
    if isinstance(value, Distribution):
        listed = value.inner if isinstance(value, Affine) else value
        if not isinstance(listed, Sequence):
            raise read.refusal(
                "it takes a list or a sequence. For random gaps, use interarrival.", "times"
            )
        value = value.draw(Dice(None), listed.values.size)
    if isinstance(value, np.ndarray) and not value.size:
        return value
    with under(*read.path, "times"):
        times = numbers("it", value)
    if times[0] < 0:
        raise read.refusal(
            f"the first is {plain(times[0])}, but a time can't be negative.", "times"
        )
    for place in np.flatnonzero(np.diff(times) < 0)[:1]:
        raise read.refusal(
            f"value {place + 2} is {plain(times[place + 1], 12)}, before the {plain(times[place], 12)} above it. Sort "
            "the times, together with any column that is replayed beside them.",
            "times",
        )
    return times
