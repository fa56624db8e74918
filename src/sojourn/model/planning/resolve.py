"""Turns each node, class and pool as written into its plan, refusing what makes no sense.

Each key is read as its field says. What is written out here is only how keys bear on each other.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from functools import cache
from typing import Any, TypeVar

from sojourn import limits
from sojourn.model.declarations import Key, declared, written_keys
from sojourn.model.expressions.scope import Scope
from sojourn.model.expressions.syntax import Text, expression
from sojourn.model.key_groups import Onward, Step, Visit
from sojourn.model.keys import EXIT, Keys
from sojourn.model.network import Network
from sojourn.model.nodes import Node, Source, Station
from sojourn.model.planning.given import GivenKey
from sojourn.model.planning.key_reader import Chances, Input, KnownNames, Reader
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
    VisitPlan,
)
from sojourn.model.planning.refusals import check_station
from sojourn.model.timetable import Timetable, most
from sojourn.model.traits import Theory, Trait, combined
from sojourn.model.value_kinds import check_batch_size

Given = dict[str, GivenKey]
Record = TypeVar("Record")


def read_keys(
    keys: Keys, read: Reader, only: type[Keys] | None = None, but: type[Keys] = Keys
) -> Given:
    """The keys that a group gives: all, `only` those of one class, or all `but` those."""
    wanted, skipped = declared(only or type(keys)), declared(but)
    return {
        name: _read_key(read, name, wanted[name].key, written)
        for name, written in keys.given().items()
        if name in wanted and name not in skipped and wanted[name].key.kind.read is not None
    }


def _read_key(read: Reader, name: str, key: Key, written: Any) -> GivenKey:
    kind, inner = key.kind, list[GivenKey]()

    def values_in(group: Keys, *place: str | int) -> dict[str, Any]:
        own = read_keys(group, read.at(name, *place))
        inner.extend(own.values())
        return group.default_values() | _values(own)

    if isinstance(written, Keys):
        written = values_in(written)
    elif kind.has_many and isinstance(written, dict):
        written = {part: values_in(group, part) for part, group in written.items()}
    elif isinstance(written, list) and written and isinstance(written[0], Keys):
        written = [values_in(group, place) for place, group in enumerate(written)]
    assert kind.read is not None
    value = kind.read(read.of(kind.measure) if kind.measure else read, written, name)
    traits = key.traits(value)
    is_modelled = key.is_known_to(Theory.LOADS) and Trait.UNKNOWN not in traits
    unmodelled = Trait.NOTHING if is_modelled else traits
    if _is_random(value):
        traits |= Trait.VARIES
    for each in inner:
        traits, unmodelled = traits | each.traits, unmodelled | each.unmodelled
    names = _names_in(written) if kind.names in ("node", "pool") else ()
    return GivenKey(
        (*read.path, name), value, traits, unmodelled, kind.is_time, names, tuple(inner)
    )


def _is_random(value: Any) -> bool:
    if isinstance(value, Input):
        return value.distribution.is_random
    return isinstance(value, Chances) and len(value.names) > 1


def _names_in(written: Any) -> tuple[str, ...]:
    names = written if isinstance(written, dict | list) else [written]
    return tuple(name for name in names if isinstance(name, str))


def _values(given: Given) -> dict[str, Any]:
    return {name: each.value for name, each in given.items()}


@cache
def _attributes(record: Any) -> frozenset[str]:
    return frozenset(each.name for each in fields(record))


def _filled(record: Any, values: Mapping[str, Any], **others: Any) -> Any:
    """A record of the plan, whose attributes take the values of the keys of the same names."""
    own = {name: value for name, value in values.items() if name in _attributes(record)}
    return record(**own | others)


def _traits_everywhere(written: Mapping[str, Any]) -> Trait:
    """What can happen at any node, because of a key that is unclassified or belongs to no node."""
    traits = Trait.NOTHING
    for path, key, _ in written_keys(Network, written):
        if key.is_known_to(Theory.LOADS):
            continue
        is_of_step = path[0] == "classes" and len(path) > 4 and path[4] in declared(Visit)
        is_at_node = is_of_step or path[0] in ("sources", "stations", "joins")
        if not (key.is_classified and is_at_node):
            traits |= key.does if isinstance(key.does, Trait) else Trait.ANYTHING
    return traits


class Resolver:
    """Reads one part at a time, so that a replication need read only those that use `once`."""

    def __init__(self, network: Network, written: Mapping[str, Any]) -> None:
        self.network = network
        self.names = KnownNames(
            nodes=dict.fromkeys(node.name for node in network),
            sources=network.sources,
            stations=network.stations,
            targets=dict.fromkeys([*network.stations, *network.joins, EXIT]),
            classes=network.classes,
            pools=network.pools,
        )
        self.steps_at: dict[str, list[tuple[Role, Step]]] = {}
        for name, job_class in network.classes.items():
            for index, step in enumerate(job_class.route or ()):
                self.steps_at.setdefault(step.at, []).append((Role(name, index), step))
        self.class_names = [*network.classes, NO_CLASS]
        self.everywhere = _traits_everywhere(written)

    def reader(self, scope: Scope, *path: str | int) -> Reader:
        """For the keys at this path, which may refer to the model's nodes, classes and pools."""
        return Reader(scope, path, names=self.names)

    def pool(self, name: str, scope: Scope) -> float | Timetable:
        """Its units."""
        read = self.reader(scope, "pools", name)
        units = read.level(self.network.pools[name], whole=True)
        if most(units) == 0:
            raise read.refusal(
                "it never has a unit, so nothing that needs it could start. Give it at least 1."
            )
        return units

    def job_class(self, name: str, scope: Scope) -> ClassPlan:
        """Without the keys with which its steps override a station's: those are the station's."""
        if name == NO_CLASS:
            return ClassPlan(name=name)
        written, read = self.network.classes[name], self.reader(scope, "classes", name)
        if written.route == []:
            raise read.refusal("the route is empty. List its stations, or remove the key.", "route")
        route, given = [], Given()
        for index, step in enumerate(written.route or ()):
            station = read.known(step.at, self.names.stations, "station", "route", index)
            own = read_keys(step, read.at("route", index), but=Visit)
            route.append(_filled(StepPlan, _values(own), station=station))
            given |= {f"route.{index}.{key}": each for key, each in own.items()}
        given |= read_keys(written, read)
        return self._record(ClassPlan, given, name=name, route=tuple(route))

    def node(self, node: Node, scope: Scope) -> NodePlan:
        """With a visit for each class, and for each step of a route that is at it."""
        read = self.reader(scope, *node.path)
        if isinstance(node, Station):
            return self._station(node, read)
        if isinstance(node, Source):
            _check_arrivals(node, read)
        onward = self._overriding(_leaving(read, (EXIT,), Choice()), node, read, Onward)
        own = read_keys(node, read, but=Onward)
        visit = self._record(VisitPlan, onward, own.values())
        visits = {Role(name): visit for name in self.class_names}
        if isinstance(node, Source):
            others = _arrivals(node, own, read)
            return self._node(SourcePlan, node, own, visits, **others)
        return self._node(JoinPlan, node, own, visits)

    def _record(
        self,
        record: type[Record],
        given: Given,
        beside: Iterable[Any] = (),
        defaults: Mapping[str, Any] | None = None,
        **others: Any,
    ) -> Record:
        """It has the traits of its own keys, and of whatever is `beside` them."""
        causes = (*given.values(), *beside)
        traits = combined([self.everywhere, *(each.traits for each in causes)])
        unmodelled = combined([self.everywhere, *(each.unmodelled for each in causes)])
        others |= {"given": given, "traits": traits, "unmodelled": unmodelled}
        filled: Record = _filled(record, {**(defaults or {}), **_values(given)}, **others)
        return filled

    def _node(
        self,
        record: type[Record],
        node: Node,
        given: Given,
        visits: dict[Role, VisitPlan],
        **others: Any,
    ) -> Record:
        distinct = {id(visit): visit for visit in visits.values()}.values()
        others |= {"name": node.name, "path": node.path, "visits": visits}
        return self._record(record, given, distinct, node.default_values(), **others)

    def _station(self, station: Station, read: Reader) -> StationPlan:
        common = self._overriding(_leaving(read, (EXIT,), Choice()), station, read, Visit)
        overrides: dict[Role, Given] = {}
        for name, keys in (station.per_class or {}).items():
            read.known(name, self.names.classes, "class", "per_class", name)
            overrides[Role(name)] = self._overriding(
                common, keys, read.at("per_class", name), Visit
            )
        for role, step in self.steps_at.get(station.name, ()):
            at_step = self.reader(read.scope, "classes", role.job_class, "route", role.step)
            inherited = overrides.get(Role(role.job_class), common)
            # A route replaces `to`, so a step has no targets unless it names its own.
            onward = _leaving(at_step, (), inherited["to"].value.choice)
            overrides[role] = self._overriding(inherited | onward, step, at_step, Visit)
        own = read_keys(station, read, but=Visit)
        usual = self._record(VisitPlan, common, own.values())
        visits = {Role(name): usual for name in self.class_names}
        for role, given in overrides.items():
            visits[role] = self._record(VisitPlan, given, own.values())
        values = _values(own)
        if "servers" not in values:
            values["servers"] = math.inf if any(each.needs for each in visits.values()) else 1.0
        plan = self._node(
            StationPlan,
            station,
            own,
            visits,
            teams=_teams(values["servers"], read),
            capacity=usual.capacity,
            breakdown=_filled(BreakdownPlan, values["breakdown"]) if station.breakdown else None,
            batch=_batch(values["batch"], read) if station.batch else None,
        )
        check_station(plan)
        return plan

    def _overriding(self, inherited: Given, keys: Keys, read: Reader, only: type[Keys]) -> Given:
        """With `keys` in place of those inherited, and `choose` made part of each routing."""
        own = read_keys(keys, read, only)
        given = inherited | own
        to: Routing = given["to"].value
        choice: Choice = own["choose"].value if "choose" in own else inherited["to"].value.choice
        if "to" in own and choice.rule == "all" and len(set(to.targets)) < len(to.targets):
            cause = "a fork lists each branch once. For several parts of one kind, use copies."
            raise read.refusal(cause, "to")
        if "choose" in own and choice.rule != "random" and self._leaves_no_choice(to):
            cause = "to has probabilities, so there is nothing to choose. Make to a list."
            raise read.refusal(cause, "choose")
        # A diverted job is not forked: it picks as the station's other jobs do, or at random.
        diverted = Choice() if choice.rule in ("all", "function") else choice
        for name, each in (own | {"to": given["to"]}).items():
            wanted = choice if name == "to" else diverted
            if isinstance(each.value, Routing) and each.value.choice != wanted:
                given[name] = each._replace(value=replace(each.value, choice=wanted))
        return given

    def _leaves_no_choice(self, to: Routing) -> bool:
        stations = (self.network.stations.get(name) for name in to.targets)
        has_copies = any(station and station.copies is not None for station in stations)
        return len(to.probabilities or ()) > 1 and not has_copies


def _leaving(read: Reader, targets: tuple[str, ...], choice: Choice) -> Given:
    """What holds where `to` is left out."""
    path = (*read.path, "to")
    routing = Routing(path, targets, None, choice)
    return {"to": GivenKey(path, routing, Trait.NOTHING, Trait.NOTHING, False, (), ())}


def _check_arrivals(source: Source, read: Reader) -> None:
    ways = [key for key in ("interarrival", "rate", "times") if getattr(source, key) is not None]
    if len(ways) != 1:
        cause = f"it has both {ways[0]} and {ways[1]}" if ways else "it doesn't say when jobs come"
        raise read.refusal(f"{cause}. Give one of interarrival, rate or times.", *ways[1:2])
    if source.times is not None and source.first is not None:
        raise read.refusal("times already says when the first job comes. Remove first.", "first")


def _arrivals(source: Source, given: Given, read: Reader) -> dict[str, Any]:
    """The attributes of a source's plan that follow from several keys."""
    values = _values(given)
    first, until = values.get("first"), values.get("until", math.inf)
    if first is not None and first > until and isinstance(expression(source.first), Text):
        raise read.refusal(
            f"the first {source.first} of the run comes after until, so no job would. "
            "Start run.clock earlier.",
            "first",
        )
    pace = values.get("interarrival") or values.get("rate")
    gaps, rate = (None, pace) if isinstance(pace, Timetable) else (pace, None)
    if rate is not None:
        until = min(until, max(rate.ends_at, first or 0.0))
    if "until" in given:
        given["until"] = given["until"]._replace(value=until)
    classes = values.get("class") or Chances((*source.path, "class"), (NO_CLASS,), (1.0,))
    return {"gaps": gaps, "rate": rate, "until": until, "classes": classes}


def _teams(servers: Any, read: Reader) -> tuple[TeamPlan, ...]:
    if not isinstance(servers, dict):
        return (TeamPlan(None, servers),)
    if len(servers) > limits.SERVER_NAMES:
        cause = f"a station can name at most {limits.SERVER_NAMES:,} servers. Use count."
        raise read.refusal(cause, "servers")
    return tuple(_filled(TeamPlan, values, name=name) for name, values in servers.items())


def _batch(values: dict[str, Any], read: Reader) -> tuple[int, int]:
    least = int(values.get("min", 1))
    largest = read.count(values.get("max", least), "batch", "max", least=least)
    check_batch_size(read, largest, "batch")
    return least, int(largest)
