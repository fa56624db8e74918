"""A model in words, with the actual mean of each distribution."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from sojourn.errors import KeyPath, plain, shorten, under
from sojourn.model.declarations import kind_at
from sojourn.model.distributions.base import Constant, Distribution, DrawState
from sojourn.model.distributions.once import SequenceEndedError
from sojourn.model.distributions.user_defined import mean_of
from sojourn.model.keys import EXIT, SYSTEM
from sojourn.model.network import Network
from sojourn.model.planning.plan import NodePlan, Parts, SourcePlan
from sojourn.model.planning.validation import Plan
from sojourn.model.timetable import Timetable
from sojourn.render.phrases import level
from sojourn.render.units import Units
from sojourn.vocabulary import Vocabulary

ONCE_SAMPLES = 1200
ONCE_NODES = 100_000  # over all the samples, since each is a copy of the whole model
TITLES = {"classes": "Class", "sources": "Source", "stations": "Station", "joins": "Join"}
WORKED_OUT = {
    **dict.fromkeys(["priority", "patience", "target_wait"], "worked out on arrival"),
    **dict.fromkeys(["timeout", "after", "max_wait"], "worked out on arrival"),
    **dict.fromkeys(["servers", "count", "rate", "speed"], "follows what it reads"),
    "service": "worked out as service starts",
    "setup": "worked out as a server takes the job",
    "split": "worked out as the job leaves",
    "unavailable": "worked out as service ends",
    "start_if": "jobs wait while it is false",
    "choose": "the target with the smallest value",
    "discipline": "the waiting job with the smallest value goes first",
    "pick": "the idle server with the smallest value",
}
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
        rate = node.rate if isinstance(node, SourcePlan) else None
        if isinstance(rate, Timetable) and rate.period is not None:
            means[*node.path, "rate"] = rate.long_run_mean, True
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


def _rule_notes(parts: Parts, own: Vocabulary) -> dict[KeyPath, str]:
    """When each rule is worked out, which its text doesn't show."""
    live = (rule for rule in parts.acting_rules if rule.reads)  # a fixed speed is a rule too
    notes = {rule.path: WORKED_OUT.get(str(rule.path[-1])) for rule in live}
    for station in (each for each in parts.stations if each.discipline.needs_length):
        services = (given.path for given in station.every_key() if given.path[-1] == "service")
        notes |= {path: WORKED_OUT["priority"] for path in services if path in notes}
    for slots in (each.given["slots"] for each in parts.stations if each.slots):
        if (count := (*slots.path, "count")) in notes:
            notes[count] = "read as each period starts"
    return {path: own.at(str(path[1])).say(words) for path, words in notes.items() if words}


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
    words = plan.network.words
    return _rule_notes(plan.parts, words) | {
        path: f"mean {'about ' * (not exact)}{_amount(mean, 4 if exact else 2, path, words)}"
        for path, (mean, exact) in means.items()
    }


def _amount(mean: float, digits: int, path: KeyPath, words: Vocabulary) -> str:
    kind = kind_at(Network, path)
    if path[-1] == "rate" and words.time_unit:
        factor, unit = Units(words.time_unit).natural_rate(mean)
        return f"{plain(mean * factor, digits)} per {unit}"
    is_time = kind is not None and kind.is_time and np.isfinite(mean)
    return words.with_unit(plain(mean, digits)) if is_time else plain(mean, digits)


def _inline(value: Any) -> str:
    if isinstance(value, Mapping):
        if list(value) == ["at"]:
            return str(value["at"])
        return "{" + ", ".join(f"{key}: {_inline(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value[:200])) + "]"
    if isinstance(value, bool):
        return str(value).lower()
    return plain(value, 12) if isinstance(value, float) and np.isfinite(value) else str(value)


def _mapping(value: Any) -> Mapping[Any, Any]:
    return value if isinstance(value, Mapping) else {}


def _short(value: Any) -> str:
    return shorten(_inline(value), 110)


def _settings(values: Mapping[str, Any]) -> list[str]:
    return [f"{name} = {_short(value)}" for name, value in values.items()]


def _branch(keys: Mapping[str, Any]) -> str:
    words = f"if {_short(keys['if'])}" if "if" in keys else "otherwise"
    words += f": {_short(keys['to'])}"
    words += f", by {_short(keys['choose'])}" if "choose" in keys else ""
    return words + (f", as class {_short(keys['becomes'])}" if "becomes" in keys else "")


def _control(keys: Mapping[str, Any]) -> str:
    if "every" in keys:
        firing = f"Every {_short(keys['every'])}"
    else:
        firing = f"Each time that {_short(keys['when'])} turns true"
    later = f", taking effect {_short(keys['delay'])} later" if "delay" in keys else ""
    return f"{firing}: set {', then '.join(_settings(keys['assign']))}{later}"


def _measure(name: str, keys: Mapping[str, Any], jobs: str) -> str:
    if "per_job" in keys:
        place = "the system" if keys["at"] == EXIT else keys["at"]
        words, limit = f"{_short(keys['per_job'])}, over {jobs} as they leave {place}", "if"
    elif "over_time" in keys:
        words, limit = f"{_short(keys['over_time'])}, over time", "while"
    else:
        words, limit = f"{_short(keys['per_run'])}, over replications", "if"
    words += f", only {limit} {_short(keys['if'])}" if "if" in keys else ""
    return f"{SYSTEM}.{name}: the mean of {words}"


def _takes_lines(path: KeyPath, group: Mapping[Any, Any], notes: Mapping[KeyPath, str]) -> bool:
    """Whether a group's keys get a line each: it may be long, or one of them has a note."""
    is_long = path[-1] in ("servers", "per_class", "breakdown", "classes")
    return (
        is_long or path[-2] in ("servers", "per_class") or any((*path, k) in notes for k in group)
    )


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
        elif isinstance(value, list) and value and "to" in _mapping(value[0]):
            yield f"{'  ' * depth}{key}"
            yield from (f"{'  ' * depth}  {_branch(each)}" for each in value)
        elif key in ("attributes", "assign") and isinstance(value, Mapping):
            yield f"{'  ' * depth}{key}"
            yield from (f"{'  ' * depth}  {line}" for line in _settings(value))
        elif key == "breakdown" and isinstance(value, list):
            for index, stop in enumerate(value):
                yield f"{'  ' * depth}breakdown {index + 1}"
                yield from _keys(stop, (*here, index), notes, depth + 1)
        elif isinstance(value, Mapping) and _takes_lines(here, value, notes):
            yield f"{'  ' * depth}{key}"
            yield from _keys(value, here, notes, depth + 1)
        else:
            note = f"   ({notes[here]})" if here in notes else ""
            yield f"{'  ' * depth}{key}: {_short(value)}{note}"


def description(plan: Plan, parts: Parts | None = None) -> Iterator[str]:
    """The model's keys, line by line. With `parts`, the means are those of that replication."""
    network = plan.network
    with network.locating():
        data, notes = network.written(), mean_notes(plan, parts)
    yield network.name or network.origin.file or "Model"
    if network.time_unit:
        yield f"Times are in {network.time_unit}{'s' * (network.time_unit == 'day')}."
    for section in ("parameters", "pools", "variables", "scenarios"):
        if section in data:
            yield section.capitalize()
            yield from _keys(data[section], (section,), notes, 1)
    servers = {station.name: station.most_servers for station in plan.parts.stations}
    words = network.words
    unreached = words.say("   (no job can reach it)")
    for section, title in TITLES.items():
        for name, keys in data.get(section, {}).items():
            yield f"{title} {name}" + unreached * (name in plan.flow.unreached)
            keys.pop("position", None)
            keys.pop("server_word", None)
            if isinstance(target := keys.get("target_service_level"), float):
                keys["target_service_level"] = level(target)
            if section == "stations" and "servers" not in keys:
                keys = {"servers": servers[name]} | keys
            yield from _keys(keys, (section, name), notes, 1)
    if "controls" in data:
        yield "Controls"
        yield from (f"  {n}. {_control(keys)}" for n, keys in enumerate(data["controls"], 1))
    if "measures" in data:
        yield "Measures"
        yield from (
            f"  {_measure(name, keys, words.job.many)}" for name, keys in data["measures"].items()
        )
    yield "Run"
    yield from _keys(data.get("run", {}), ("run",), notes, 1)
    if plan.horizon.is_open and plan.is_steady_state:
        yield "  It never empties: a steady-state question."
    elif plan.horizon.is_open:
        yield "  It ends when it is empty."
