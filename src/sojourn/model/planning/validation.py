"""The one door from a network as written to a model that is safe to run."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from sojourn import limits
from sojourn.errors import InputError, listing, plain, shorten
from sojourn.model.distributions.base import DrawState
from sojourn.model.expressions.scope import TIME_UNITS, Context, OnceDraw, Scope
from sojourn.model.expressions.syntax import expression
from sojourn.model.expressions.tree import Name, holds_function
from sojourn.model.keys import map_leaves
from sojourn.model.network import Network, require_free
from sojourn.model.planning import resolve_rules
from sojourn.model.planning.flow import Flow
from sojourn.model.planning.horizon import Horizon
from sojourn.model.planning.key_reader import Reader
from sojourn.model.planning.key_values import read_keys
from sojourn.model.planning.plan import Parts, VisitPlan
from sojourn.model.planning.refusals.checks import check_model
from sojourn.model.planning.refusals.parts import check_classes, check_pools, check_sizes
from sojourn.model.planning.resolve import Resolver
from sojourn.model.pools import PoolKeys
from sojourn.model.traits import Trait
from sojourn.vocabulary import Sentence


@dataclass(frozen=True)
class Plan:
    """A validated model.

    `parts` holds a sample value for each `once`; `realize` gives a replication's own.
    """

    network: Network
    context: Context
    resolver: Resolver
    parts: Parts
    flow: Flow
    horizon: Horizon
    varying: tuple[tuple[str, Any], ...]  # the section and name of each part that uses `once`
    cycle: int = 0  # in steady state with `every`: after how many intervals the timetables repeat

    def realize(self, dice: Callable[[str], DrawState], index: int) -> tuple[Parts, list[OnceDraw]]:
        """A replication's own parts and its values of `once`. Only parts that use it are read."""
        if not self.varying:
            return self.parts, []
        scope = Scope(self.context, dice, index)
        changing = dict.fromkeys(section for section, _ in self.varying)
        sections: dict[str, Any] = {own: dict(getattr(self.parts, own)) for own in changing}
        for section, name in self.varying:
            sections[section][name] = _resolve(self.resolver, section, name, scope)
        parts = replace(self.parts, **sections)
        check_sizes(parts, self.network.run.max_jobs)
        return parts, list(scope.drawn.values())

    def over(self, horizon: Horizon, cycle: int = 0) -> Plan:
        """The same model, measured over another window."""
        return replace(self, horizon=horizon, cycle=cycle)

    @cached_property
    def calls_python(self) -> bool:
        """Whether it holds functions of the user's, which may keep state."""
        return holds_functions(self.network.written())

    @cached_property
    def is_random(self) -> bool:
        """Whether replications can differ."""
        nodes, classes = self.parts.nodes.values(), self.parts.classes.values()
        steps = (step for job_class in classes for step in job_class.route)
        return (
            bool(self.varying)
            or self.calls_python
            or any(0 < step.probability < 1 for step in steps)
            or any(
                part.may(Trait.VARIES) for part in (*nodes, *classes, *self.parts.controls.values())
            )
            or any(
                self._routes_by_chance(visit) for node in nodes for visit in node.visits.values()
            )
        )

    def _routes_by_chance(self, visit: VisitPlan) -> bool:
        for routing in (way for each in visit.routings.values() for way in each.ways):
            choices = sum(map(self.parts.copies_of, routing.targets))
            if len(routing.probabilities or ()) > 1 or (choices > 1 and routing.choice.may_draw):
                return True
            if not routing.targets and self._has_copies:  # it follows a route
                return True
        return False

    @cached_property
    def _has_copies(self) -> bool:
        return any(station.copies for station in self.parts.stations)

    @property
    def is_steady_state(self) -> bool:
        """Whether nothing would ever end the run, so that the question is about the long run."""
        return self.horizon.is_open and not self.flow.empties


def holds_functions(written: dict[str, Any]) -> bool:
    """Whether any key of a model as written has a function of the user's in it."""
    found: list[bool] = []
    map_leaves(written, lambda value: found.append(holds_function(value)))
    return any(found)


def _resolve(resolver: Resolver, section: str, name: Any, scope: Scope) -> Any:
    network = resolver.network
    match section:
        case "nodes":
            return resolver.node(network[name], scope)
        case "pools":
            return resolver.pool(name, scope)
        case "classes":
            return resolver.job_class(name, scope)
        case "parameters":
            return scope.evaluate(Name(name), (section, name))
    read = resolver.reader(scope, section, name)
    if section == "variables":
        return resolve_rules.variable(network.variables[name], read)
    if section == "controls":
        return resolve_rules.control(network.controls[name], read)
    return resolve_rules.measure(name, network.measures[name], read)


def require_network(model: object) -> Network:
    """Refuses anything else, such as a file's path, saying how to get one."""
    if not isinstance(model, Network):
        raise InputError(
            f"a model is a Network, not {shorten(repr(model))}. To read a file, call load(path)."
        )
    return model


def validate(network: Network) -> Plan:
    """Checks the whole model.

    The plan keeps its own copy, so later edits to the network don't reach it.
    """
    with require_network(network).locating():
        _check_names(network)
        resolve_rules.check_rule_names(network)
        written = network.written()
        return _plan(network.copy_with(written), written)


def _plan(network: Network, written: dict[str, Any]) -> Plan:
    context = network.context()
    scope, resolver = Scope(context), Resolver(network, written)
    for name in network.parameters:
        scope.evaluate(Name(name), ("parameters", name))
    names: dict[str, list[Any]] = {
        "parameters": list(network.parameters) if holds_functions(written) else [],
        "variables": list(network.variables),
        "pools": list(network.pools),
        "classes": resolver.class_names,
        "nodes": [*network.sources, *network.stations, *network.joins],
        "controls": list(range(len(network.controls))),
        "measures": list(network.measures),
    }
    if len(names["nodes"]) * len(names["classes"]) > limits.VISIT_KINDS:
        raise InputError(
            f"a model can have at most {limits.VISIT_KINDS:,} pairs of a node and a class.",
            ("classes",),
        )
    sections: dict[str, dict[Any, Any]] = {section: {} for section in names}
    varying = []
    for section, members in names.items():
        for name in members:
            before = scope.once_uses
            sections[section][name] = _resolve(resolver, section, name, scope)
            if scope.once_uses > before:
                varying.append((section, name))
    pools = network.pools.items()
    orderly = (name for name, pool in pools if isinstance(pool, PoolKeys) and not pool.overtaking)
    parts = Parts(**sections, no_overtaking=frozenset(orderly))
    check_sizes(parts, network.run.max_jobs)
    check_pools(parts)
    check_classes(parts)
    _check_copy_names(parts)
    flow = Flow(parts)
    check_model(flow)
    horizon = _horizon(network, resolver.reader(scope, "run"))
    _check_interval_rows(horizon, flow)
    counted = [*horizon.stop_arrivals, *horizon.stop_departures]
    if (
        counted
        and horizon.end == math.inf
        and not flow.empties
        and flow.unreached.issuperset(counted)
    ):
        raise InputError(
            Sentence("no job can reach {}, so the run would never stop.", listing(counted)),
            ("run", "stop"),
        )
    return Plan(network, context, resolver, parts, flow, horizon, tuple(varying))


def _check_names(network: Network) -> None:
    if not network.sources and not network.stations:
        raise InputError(
            "the model has no sources and no stations. `sojourn new` writes an example to start "
            "from."
        )
    taken: set[str] = set()
    for section in ("sources", "stations", "joins", "pools"):
        for name in getattr(network, section):
            require_free(name, (section, name), taken=name in taken)
            taken.add(name)
    reserved = {"inf", "once"}
    for name in network.parameters:
        if not name.isidentifier() or expression(name) != Name(name) or name in reserved:
            cause = "is reserved" if name in reserved else "must be made of letters, digits and _"
            raise InputError(f"a parameter's name {cause}. Choose another.", ("parameters", name))
    if network.run.clock is not None and network.time_unit not in TIME_UNITS:
        raise InputError(
            f"a clock needs time_unit to be {listing(TIME_UNITS, 'or')}.", ("run", "clock")
        )
    if network.run.first_day is not None and network.run.clock is None:
        raise InputError(
            'a first day needs the time of day at which the run starts, such as clock: "00:00".',
            ("run", "first_day"),
        )


def _check_copy_names(parts: Parts) -> None:
    for station in (station for station in parts.stations if station.copies):
        for name in (
            name for name in station.copy_names if name in parts.nodes or name in parts.pools
        ):
            raise InputError(
                f"one of its copies is called '{name}', and that name is taken. Rename one.",
                station.path,
            )


def _check_interval_rows(horizon: Horizon, flow: Flow) -> None:
    pairs = sum(
        (station.copies or 1) * max(len(flow.visitors[station.name]), 1)
        for station in flow.parts.stations
    )
    if (
        horizon.every
        and limits.INTERVAL_ROWS < pairs * (horizon.end - horizon.warmup) / horizon.every < math.inf
    ):
        raise InputError(
            "the intervals, counted for each station and each class there, can be at most "
            f"{limits.INTERVAL_ROWS:,}. Make them longer.",
            ("run", "every"),
        )


def _horizon(network: Network, read: Reader) -> Horizon:
    run = {name: given.value for name, given in read_keys(network.run, read).items()}
    stop = run.get("stop", {})
    horizon = Horizon(
        warmup=run.get("warmup", 0.0),
        until=run.get("until", math.inf),
        stop_time=stop.get("time", math.inf),
        stop_arrivals=stop.get("arrivals", {}),
        stop_departures=stop.get("departures", {}),
        every=run.get("every"),
    )
    if horizon.until <= horizon.warmup:
        cause = (
            f"it is {plain(horizon.until)}, but it must be after the warmup, "
            f"{plain(horizon.warmup)}."
        )
        raise read.refusal(cause, "until")
    if horizon.stop_time < horizon.warmup:
        cause = (
            f"it is {plain(horizon.stop_time)}, but it can't be before the warmup, "
            f"{plain(horizon.warmup)}."
        )
        raise read.refusal(cause, "stop", "time")
    if horizon.every == 0:
        raise read.refusal("it is 0, but an interval must be longer than that.", "every")
    if (
        horizon.every
        and limits.INTERVALS < (horizon.end - horizon.warmup) / horizon.every < math.inf
    ):
        raise read.refusal(
            f"it makes more than {limits.INTERVALS:,} intervals. Make them longer.", "every"
        )
    return horizon
