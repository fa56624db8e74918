"""A model in words, with the actual mean of each distribution."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from sojourn.errors import KeyPath, plain, shorten, under
from sojourn.model.distributions.base import Constant, Distribution, DrawState
from sojourn.model.distributions.once import SequenceEndedError
from sojourn.model.distributions.user_defined import mean_of
from sojourn.model.planning.plan import NodePlan, Parts, SourcePlan
from sojourn.model.planning.validation import Plan

ONCE_SAMPLES = 1200
ONCE_NODES = 100_000  # over all the samples, since each is a copy of the whole model
TITLES = {"classes": "Class", "sources": "Source", "stations": "Station", "joins": "Join"}
Mean = tuple[float, bool]  # with whether it is exact


def _means(nodes: Iterable[NodePlan], known: dict[Distribution, Mean]) -> dict[KeyPath, Mean]:
    """Each random input's mean. `known` keeps them: some take a quadrature, and many repeat."""
    means = {}
    for node in nodes:
        inputs = {given.path: given.distribution for given in node.inputs()}
        for path, distribution in inputs.items():
            if isinstance(distribution, Constant):
                continue
            if distribution not in known:
                with under(*path):
                    exact = distribution.moment(1)
                    mean = mean_of(distribution) if exact is None else exact
                known[distribution] = mean, exact is not None
            means[path] = known[distribution]
        if isinstance(node, SourcePlan) and node.rate is not None and node.rate.period is not None:
            means[*node.path, "rate"] = node.rate.long_run_mean, True
        elif isinstance(node, SourcePlan):
            means.pop((*node.path, "rate"), None)
    return means


def _drawn(plan: Plan) -> Iterator[Parts]:
    """The model as each of the first few replications might have it."""
    rng = np.random.default_rng(0)
    affordable = min(ONCE_SAMPLES // len(plan.varying), ONCE_NODES // len(plan.parts.nodes))
    with suppress(SequenceEndedError):
        for index in range(max(affordable, 50)):
            yield plan.realize(lambda _: DrawState(rng), index)[0]


def mean_notes(plan: Plan, parts: Parts | None = None) -> dict[KeyPath, str]:
    """With `parts`, for that replication. Otherwise `once` is averaged over its draws."""
    known: dict[Distribution, Mean] = {}
    means = _means((parts or plan.parts).nodes.values(), known)
    if parts is None and plan.varying:
        names = [name for section, name in plan.varying if section == "nodes"]
        samples = [_means(map(each.nodes.__getitem__, names), known) for each in _drawn(plan)]
        for path in means:
            values = [sample[path][0] for sample in samples if path in sample]
            if len(set(values)) > 1:
                means[path] = float(np.mean(values)), False
    return {
        path: f"mean {plain(mean, 4) if exact else 'about ' + plain(mean, 2)}"
        for path, (mean, exact) in means.items()
    }


def _inline(value: Any) -> str:
    if isinstance(value, Mapping):
        if list(value) == ["at"]:
            return str(value["at"])
        return "{" + ", ".join(f"{key}: {_inline(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value[:200])) + "]"
    return plain(value, 12) if isinstance(value, float) and np.isfinite(value) else str(value)


def _keys(
    data: Mapping[Any, Any], path: KeyPath, notes: Mapping[KeyPath, str], depth: int
) -> Iterator[str]:
    for key, value in data.items():
        here = *path, key
        if key == "route" and isinstance(value, list) and any(len(step) > 1 for step in value):
            yield f"{'  ' * depth}route"
            for index, step in enumerate(value):
                yield f"{'  ' * depth}  {index + 1}. {step['at']}"
                yield from _keys(
                    {k: v for k, v in step.items() if k != "at"}, (*here, index), notes, depth + 3
                )
        elif isinstance(value, Mapping) and (
            key in ("servers", "per_class", "breakdown") or path[-1] in ("servers", "per_class")
        ):
            yield f"{'  ' * depth}{key}"
            yield from _keys(value, here, notes, depth + 1)
        else:
            note = f"   ({notes[here]})" if here in notes else ""
            yield f"{'  ' * depth}{key}: {shorten(_inline(value), 110)}{note}"


def description(plan: Plan, parts: Parts | None = None) -> Iterator[str]:
    """The model's keys, line by line. With `parts`, the means are those of that replication."""
    network = plan.network
    with network.origin.locating():
        data, notes = network.written(), mean_notes(plan, parts)
    yield network.name or network.origin.file or "Model"
    if network.time_unit:
        yield f"Times are in {network.time_unit}."
    for section in ("parameters", "pools", "scenarios"):
        if section in data:
            yield section.capitalize()
            yield from _keys(data[section], (section,), notes, 1)
    servers = {station.name: station.most_servers for station in plan.parts.stations}
    for section, title in TITLES.items():
        for name, keys in data.get(section, {}).items():
            yield f"{title} {name}" + "   (no job can reach it)" * (name in plan.flow.unreached)
            keys.pop("position", None)
            if section == "stations" and "servers" not in keys:
                keys = {"servers": servers[name]} | keys
            yield from _keys(keys, (section, name), notes, 1)
    yield "Run"
    yield from _keys(data.get("run", {}), ("run",), notes, 1)
    if plan.horizon.is_open and plan.is_steady_state:
        yield "  It never empties: a steady-state question."
    elif plan.horizon.is_open:
        yield "  It ends when it is empty."
