"""Turns each node, class and pool as written into its plan, refusing what makes no sense.

Each key is read as its field says. What is written out here is only how keys bear on each other.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeVar

from sojourn.errors import InputError
from sojourn.model.declarations import declared, written_keys
from sojourn.model.expressions.scope import Scope
from sojourn.model.expressions.syntax import expression
from sojourn.model.expressions.tree import Text
from sojourn.model.joins import Join
from sojourn.model.key_groups import Onward, Step, Visit
from sojourn.model.keys import EXIT, LOST, Keys
from sojourn.model.kinds.value_kinds import read_level
from sojourn.model.network import Network
from sojourn.model.nodes import Node, Source, Station
from sojourn.model.planning import resolve_groups
from sojourn.model.planning.given import GivenKey
from sojourn.model.planning.key_reader import Chances, KnownNames, Reader
from sojourn.model.planning.key_values import Given, filled_in, read_keys, values_of
from sojourn.model.planning.plan import (
    NO_CLASS,
    ClassPlan,
    JoinPlan,
    NodePlan,
    Role,
    SourcePlan,
    StationPlan,
    StepPlan,
    VisitPlan,
)
from sojourn.model.planning.refusals.checks import check_node
from sojourn.model.planning.routing import Choice, Routing
from sojourn.model.planning.rules import LevelRule, Rule
from sojourn.model.planning.station_parts import SlotsPlan, Supply
from sojourn.model.timetable import Timetable, most
from sojourn.model.traits import Theory, Trait, combined
from sojourn.vocabulary import Sentence

Record = TypeVar("Record")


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
            assemblies={name for name, join in network.joins.items() if join.takes},
            targets=dict.fromkeys([*network.stations, *network.joins, EXIT, LOST]),
            classes=network.classes,
            pools=network.pools,
            variables=network.variables,
            is_from_file=network.origin.file is not None,
        )
        self.steps_at: dict[str, list[tuple[Role, Step]]] = {}
        for name, job_class in network.classes.items():
            for index, step in enumerate(job_class.route or ()):
                self.steps_at.setdefault(step.at, []).append((Role(name, index), step))
        self.class_names = [*network.classes, NO_CLASS]
        self.ranked_by_rule: dict[str, None] = {}  # classes, which are read before the nodes
        self.everywhere = _traits_everywhere(written)

    def reader(self, scope: Scope, *path: str | int) -> Reader:
        """For the keys at this path, which may refer to the model's nodes, classes and pools."""
        return Reader(scope, path, names=self.names)

    def pool(self, name: str, scope: Scope) -> Supply:
        """Its units."""
        read = self.reader(scope, "pools", name)
        units = read_level(read, self.network.pool_units(name), whole=True, infinite=False)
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
            route.append(filled_in(StepPlan, values_of(own), station=station))
            given |= {f"route.{index}.{key}": each for key, each in own.items()}
        given |= read_keys(written, read)
        if isinstance(values_of(given).get("priority"), Rule):
            del given["priority"]  # each station's visits have it
            self.ranked_by_rule[name] = None
        return self._record(ClassPlan, given, name=name, route=tuple(route))

    def node(self, node: Node, scope: Scope) -> NodePlan:
        """With a visit for each class, and for each step of a route that is at it."""
        read = self.reader(scope, *node.path).without(self.names.lacking_at(node.name))
        plan: NodePlan
        if isinstance(node, Station):
            plan = self._station(node, read)
        elif isinstance(node, Source):
            plan = self._source(node, read)
        else:
            plan = self._join(node, read)
        check_node(plan)
        return plan

    def _source(self, source: Source, read: Reader) -> SourcePlan:
        _check_arrivals(source, read)
        onward = self._overriding(_leaving(read, (EXIT,), Choice()), source, read, Onward)
        own = read_keys(source, read, but=Onward)
        visits = dict.fromkeys(map(Role, self.class_names), self._visit(onward, own))
        return self._node(SourcePlan, source, own, visits, **_arrivals(source, own, read))

    def _join(self, join: Node, read: Reader) -> JoinPlan:
        onward = self._overriding(_leaving(read, (EXIT,), Choice()), join, read, Join)
        own = {key: onward.pop(key) for key in list(onward) if key not in declared(Visit)}
        room = values_of(onward).get("capacity", math.inf)
        usual = self._visit(onward, own, capacity=math.inf if isinstance(room, dict) else room)
        visits = dict.fromkeys(map(Role, self.class_names), usual)
        for name, jobs in room.items() if isinstance(room, dict) else ():
            visits[Role(name)] = self._visit(onward, own, capacity=jobs)
        return self._node(JoinPlan, join, own, visits)

    def _visit(self, given: Given, of_node: Given, **others: Any) -> VisitPlan:
        values = values_of(given)
        others |= resolve_groups.pool_units(values) | resolve_groups.timeout(values)
        return self._record(VisitPlan, given, of_node.values(), **others)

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
        filled: Record = filled_in(record, {**(defaults or {}), **values_of(given)}, **others)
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
        own = read_keys(station, read, but=Visit)
        overrides: dict[Role, Given] = {}
        discipline = values_of(own).get("discipline")
        if "priority" not in common and not (discipline and discipline.shares_among_all):
            overrides = {role: common | rule for role, rule in self._priority_rules(read.scope)}
        for name, keys in (station.per_class or {}).items():
            read.known(name, self.names.classes, "class", "per_class", name)
            overrides[Role(name)] = self._overriding(
                overrides.get(Role(name), common), keys, read.at("per_class", name), Visit
            )
        for role, step in self.steps_at.get(station.name, ()):
            at_step = self.reader(read.scope, "classes", role.job_class, "route", role.step)
            inherited = overrides.get(Role(role.job_class), common)
            # A route replaces `to`, so a step has no targets unless it names its own.
            onward = _leaving(at_step, (), inherited["to"].value.choice)
            overrides[role] = self._overriding(inherited | onward, step, at_step, Visit)
        usual = self._visit(common, own)
        visits = {Role(name): usual for name in self.class_names}
        for role, given in overrides.items():
            visits[role] = self._visit(given, own)
        values = values_of(own)
        if "servers" not in values:
            is_limited = station.slots or any(each.pools for each in visits.values())
            values["servers"] = math.inf if is_limited else 1.0
        pick = values.get("pick", "first")
        teams = resolve_groups.teams(values["servers"], read)
        if values.get("min_wait"):
            teams = resolve_groups.held_back(teams, values["min_wait"], self.class_names)
        return self._node(
            StationPlan,
            station,
            own,
            visits,
            teams=teams,
            capacity=usual.capacity,
            pick="least" if isinstance(pick, Rule) else pick,
            pick_by=pick if isinstance(pick, Rule) else None,
            breakdowns=resolve_groups.breakdowns(values.get("breakdown"), read),
            batch=resolve_groups.batch(values["batch"], read) if station.batch else None,
            slots=SlotsPlan(**values["slots"]) if station.slots else None,
            initial_wait=resolve_groups.initial_waits(values, read),
            jockey=int(values["jockey"]) if "jockey" in values else None,
        )

    def _priority_rules(self, scope: Scope) -> Iterator[tuple[Role, Given]]:
        """The classes whose priority is a rule, which is worked out at each station."""
        for name in self.ranked_by_rule:
            given = read_keys(self.network.classes[name], self.reader(scope, "classes", name))
            yield Role(name), {"priority": given["priority"]}

    def _overriding(self, inherited: Given, keys: Keys, read: Reader, only: type[Keys]) -> Given:
        """With `keys` in place of those inherited, and `choose` made part of each routing."""
        own = read_keys(keys, read, only)
        given = inherited | own
        to: Routing = given["to"].value
        choice: Choice = own["choose"].value if "choose" in own else inherited["to"].value.choice
        if "choose" in own and choice.rule != "random" and not to.branches:
            self._check_choice(to, read)
        # A diverted job is not forked: it picks as the station's other jobs do, or at random.
        diverted = Choice() if choice.rule in ("all", "function") else choice
        for name, each in (own | {"to": given["to"]}).items():
            wanted = choice if name == "to" else diverted
            routing = each.value
            if isinstance(routing, Routing) and (routing.branches or routing.choice != wanted):
                given[name] = each._replace(value=routing.choosing(wanted))
            if isinstance(routing, Routing) and name in own:
                self._check_ways(given[name].value, read.at(name))
        return given

    def _check_ways(self, routing: Routing, read: Reader) -> None:
        for place, branch in enumerate(routing.branches):
            if branch.choose is not None and branch.choose.rule != "random":
                self._check_choice(branch.to, read.at(place))
        for way in (way for way in routing.ways if way.choice.rule == "all"):
            if routing.takes:
                cause: str = Sentence(
                    "a job that was not served can't be forked. Send it to a station that forks."
                )
                raise InputError(cause, way.path)
            if len(set(way.targets)) < len(way.targets):
                cause = "a fork lists each branch once. For several parts of one kind, use copies."
                raise InputError(cause, way.path)

    def _check_choice(self, to: Routing, read: Reader) -> None:
        stations = (self.network.stations.get(name) for name in to.targets)
        has_copies = any(station and station.copies is not None for station in stations)
        if len(to.probabilities or ()) > 1 and not has_copies:
            cause = "to has probabilities, so there is nothing to choose. Make to a list."
            raise read.refusal(cause, "choose")


def _leaving(read: Reader, targets: tuple[str, ...], choice: Choice) -> Given:
    """What holds where `to` is left out."""
    path = (*read.path, "to")
    routing = Routing(path, targets, None, choice)
    return {"to": GivenKey(path, routing, Trait.NOTHING, Trait.NOTHING, False, (), ())}


def _check_arrivals(source: Source, read: Reader) -> None:
    ways = [key for key in ("interarrival", "rate", "times") if getattr(source, key) is not None]
    if len(ways) != 1:
        cause = (
            f"it has both {ways[0]} and {ways[1]}"
            if ways
            else Sentence("it doesn't say when jobs come")
        )
        raise read.refusal(cause + ". Give one of interarrival, rate or times.", *ways[1:2])
    if source.times is not None and source.first is not None:
        raise read.refusal(
            Sentence("times already says when the first job comes. Remove first."), "first"
        )


def _arrivals(source: Source, given: Given, read: Reader) -> dict[str, Any]:
    """The attributes of a source's plan that follow from several keys."""
    values = values_of(given)
    first, until = values.get("first"), values.get("until", math.inf)
    if first is not None and first > until and isinstance(expression(source.first), Text):
        raise read.refusal(
            Sentence(
                "the first {} of the run comes after until, so no job would. Start run.clock "
                "earlier.",
                source.first,
            ),
            "first",
        )
    pace = values.get("interarrival") or values.get("rate")
    gaps, rate = (None, pace) if isinstance(pace, Timetable | LevelRule) else (pace, None)
    if isinstance(rate, Timetable):
        until = min(until, max(rate.ends_at, first or 0.0))
    if "until" in given:
        given["until"] = given["until"]._replace(value=until)
    classes = values.get("class") or Chances((*source.path, "class"), (NO_CLASS,), (1.0,))
    others = {"gaps": gaps, "rate": rate, "until": until, "classes": classes}
    if isinstance(values.get("attributes"), tuple):
        others |= {"attributes": None, "attribute_rules": values["attributes"]}
    return others
