"""Machines that never run short of work, and that fail and wait for a crew."""

from __future__ import annotations

import math
from collections.abc import Iterator

from sojourn.model.declarations import written_keys
from sojourn.model.keys import EXIT, SYSTEM
from sojourn.model.network import Network
from sojourn.model.planning.key_reader import Input
from sojourn.model.planning.plan import NO_CLASS, Role, SourcePlan, StationPlan
from sojourn.model.planning.validation import Plan
from sojourn.model.traits import Theory, Trait
from sojourn.theory import repair_crews
from sojourn.theory.exact.assumptions import known_moment, refusal, require_one_model
from sojourn.theory.exact.figures import Figures, Part
from sojourn.vocabulary import Sentence

METHOD = "machine repair (finite-source queue)"
KEYS = {
    "sources": {"interarrival", "to"},
    "stations": {"servers", "service", "capacity", "when_full", "to", "breakdown"},
}


def is_machine_repair(plan: Plan) -> bool:
    """Whether it is meant as one: endless stocks, and breakdowns."""
    parts = plan.parts
    has_stocks = parts.sources and all(map(_is_stock, parts.sources))
    return bool(has_stocks) and any(station.breakdowns for station in parts.stations)


def _is_stock(source: SourcePlan) -> bool:
    return source.gaps is not None and source.gaps.distribution.high == 0


def machine_figures(plan: Plan) -> Iterator[Part]:
    """Every server that is up is serving, and every place is full."""
    _check_keys(plan)
    flow, parts = plan.flow, plan.parts
    stocks = _stocks(plan)
    shares: dict[str, float] = {}
    for pool in (pool for pool in parts.pools if repair_crews.crew_stops(flow, pool)):
        if obstacle := repair_crews.obstacle(flow, pool, is_always_busy=True):
            raise refusal(obstacle, "pools", pool)
        shares |= repair_crews.shares_up(flow, pool)
    held, stations, made = dict.fromkeys(parts.pools, 0.0), [], 0.0
    for station in parts.stations:
        repair, servers = _repair_per_uptime(station), station.most_servers
        share = shares.get(station.name, 1 / (1 + repair))
        for pool in (pool for stop in station.breakdowns for pool in stop.pools):
            held[pool] += servers * share * repair
        throughput = servers * share / _mean_service(station)
        figures: Figures = {
            "throughput": throughput,
            "response": station.capacity / throughput,
            "jobs": station.capacity,
            "queue": station.capacity - servers * share,
            "utilization": share,
            "unavailable": 1 - share,
            "servers": servers,
        }
        stations.append((station.name, figures))
        made += throughput
        yield stocks[station.name], "source", {"throughput": throughput}
    yield from ((name, "station", figures) for name, figures in stations)
    for pool, units in parts.pools.items():
        if isinstance(units, float) and 0 < units < math.inf:
            yield pool, "pool", {"utilization": held[pool] / units, "servers": units}
    yield SYSTEM, "system", {"throughput": made}


def _check_keys(plan: Plan) -> None:
    for path, key, _ in written_keys(Network, plan.network.written()):
        is_own = path[0] in KEYS and path[1:]
        is_known = path[2] in KEYS[str(path[0])] if is_own else key.is_known_to(Theory.EXACT)
        if not (is_known or key.does is Trait.NOTHING or path[0] == "pools"):
            raise refusal(f"machine repair together with {path[-1]}", *path)
    require_one_model(plan, ())


def _stocks(plan: Plan) -> dict[str, str]:
    """The source that keeps each station full."""
    found = {}
    for source in plan.parts.sources:
        target, *others = source.visit(Role(NO_CLASS)).to.targets
        if others or target in found or target not in plan.flow.blocking:
            feature = "an endless stock, unless it alone feeds one station that blocks it"
            raise refusal(feature, *source.path, "to")
        found[target] = source.name
    for station in plan.parts.stations:
        onward = station.visit(Role(NO_CLASS)).to.targets
        if station.name not in found or onward not in ((), (EXIT,)):
            feature = Sentence(
                "machine repair, unless each station has its own stock and sends jobs to exit"
            )
            raise refusal(feature, *station.path)
        team = station.teams[0]
        if team.name or not isinstance(team.count, float) or not 0 < team.count < math.inf:
            feature = Sentence("machine repair without a fixed number of like servers")
            raise refusal(feature, *station.path, "servers")
    return found


def _repair_per_uptime(station: StationPlan) -> float:
    if not station.breakdowns:
        return 0.0
    stop, *others = station.breakdowns
    if others or stop.job != "resume" or (repair := repair_crews.repair_per_uptime(stop)) is None:
        feature = Sentence(
            "breakdowns other than one kind, with an uptime, after which the job resumes"
        )
        raise refusal(feature, *station.path, "breakdown")
    return repair


def _mean_service(station: StationPlan) -> float:
    service = station.visit(Role(NO_CLASS)).service
    if not isinstance(service, Input) or not 0 < (mean := known_moment(service, 1)) < math.inf:
        raise refusal("machine repair without a mean service time", *station.path, "service")
    return mean
