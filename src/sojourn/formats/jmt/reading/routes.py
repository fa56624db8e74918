"""The sections that move jobs on: routers, forks and joins."""

from __future__ import annotations

import math
from collections.abc import Collection
from itertools import combinations, product

from sojourn.errors import shorten
from sojourn.formats.jmt.design import JmtNode, Route, Split
from sojourn.formats.jmt.distributions import summing_to_one
from sojourn.formats.jmt.reading.section import NodeSection, limit_of, ranges_of
from sojourn.formats.jmt.xml_elements import Parameter, inexpressible

MOST_SPLITS = 256

_ROUTES = {
    "RandomStrategy": Route("random"),
    "RoundRobinStrategy": Route("round_robin"),
    "ShortestQueueLengthRoutingStrategy": Route("shortest_queue"),
    "DisabledRoutingStrategy": Route("disabled"),
}


def _chances(entries: list[Parameter], holder: Parameter) -> dict[str, float]:
    """Each entry pairs a value with its probability.

    All zeros mark a class that should never come.
    """
    chances: dict[str, float] = {}
    for value, chance in (entry.parts(2) for entry in entries):
        chances[value.value] = chances.get(value.value, 0.0) + chance.number()
    if any(chances.values()):
        summing_to_one(list(chances.values()), holder)
    return {value: chance for value, chance in chances.items() if chance}


def _require_links(targets: Collection[str], node: JmtNode, holder: Parameter) -> None:
    for target in (target for target in targets if target not in node.links):
        raise holder.element.refusal(
            f"it sends jobs to '{shorten(target)}', but has no link there. Connect them."
        )


def read_router(section: NodeSection, node: JmtNode) -> None:
    """Where it sends each class."""
    for name, strategy in section.by_class("RoutingStrategy").items():
        if strategy.kind in ("EmpiricalStrategy", "LoadDependentRoutingStrategy"):
            node.routes[name] = Route("chances", _chances_by_load(strategy, node))
        elif strategy.kind in _ROUTES:
            strategy.parts(0)
            node.routes[name] = _ROUTES[strategy.kind]
        else:
            raise inexpressible(f"the routing strategy {strategy.kind}", strategy.line)


def _chances_by_load(strategy: Parameter, node: JmtNode) -> dict[int, dict[str, float]]:
    """The job that leaves still counts, so there is never less than one. A source has no more."""
    ranges = {1: strategy.parts()} if strategy.kind == "EmpiricalStrategy" else ranges_of(strategy)
    if min(ranges) > 1:
        raise strategy.element.refusal(
            f"its routing has no range for fewer than {min(ranges)} jobs. Add one from 1 in JMT."
        )
    steps = {}
    for start, parts in ranges.items():
        if len(parts) != 1:
            raise strategy.element.unrecognised(f"this form of {strategy.kind}")
        steps[max(start, 1)] = chances = _chances(parts[0].parts(), strategy)
        _require_links(chances, node, strategy)
    is_fixed = node.kind == "source" or all(each == steps[1] for each in steps.values())
    return {1: steps[1]} if is_fixed else steps


def read_fork(section: NodeSection, node: JmtNode) -> None:
    """The ways in which it splits each class, and its capacity."""
    tasks = section.take("jobsPerLink").integer(1)
    most = limit_of(section.take("block"))
    # JMT looks at the limit only once it has forked a job.
    node.most_forked = 1 if most == 0 else most
    simplified = section.optional("isSimplifiedFork")
    if simplified is None or simplified.flag():
        section.optional("ForkStrategy")  # a simplified fork doesn't look at it
        node.splits = {
            name: [Split(1.0, {(link, name): tasks for link in node.links})]
            for name in section.classes
        }
    else:
        for name, strategy in section.by_class("ForkStrategy").items():
            if strategy.kind == "ProbabilitiesFork":
                node.splits[name] = _by_branch(strategy, node, name)
            elif strategy.kind == "CombFork":
                node.splits[name] = _subsets(strategy, node, name)
            elif strategy.kind in ("ClassSwitchFork", "MultiBranchClassSwitchFork"):
                node.splits[name] = [_switching(strategy, node, section.classes)]
            else:
                raise inexpressible(f"the fork strategy {strategy.kind}", strategy.line)


def _require_few(ways: int, strategy: Parameter) -> None:
    if ways > MOST_SPLITS:
        raise inexpressible(
            f"a fork that can split a job in more than {MOST_SPLITS} ways", strategy.line
        )


def _subsets(strategy: Parameter, node: JmtNode, name: str) -> list[Split]:
    """It draws a number of branches, and then any set of that many is as likely as another."""
    sizes: dict[int, float] = {}
    for text, chance in _chances(strategy.parts(1)[0].parts(), strategy).items():
        size = int(strategy.element.to_number(text, "the number of branches", whole=True))
        if size > len(node.links):
            raise strategy.element.refusal(
                f"it may take {size} branches, but has {len(node.links)}. Correct it in JMT."
            )
        sizes[size] = sizes.get(size, 0.0) + chance
    _require_few(sum(math.comb(len(node.links), size) for size in sizes), strategy)
    return [
        Split(chance / math.comb(len(node.links), size), {(link, name): 1 for link in links})
        for size, chance in sizes.items()
        for links in combinations(node.links, size)
    ]


def _switching(strategy: Parameter, node: JmtNode, classes: Collection[str]) -> Split:
    """Each branch gets so many tasks of each class. JMT's two kinds differ only in their editor."""
    tasks: dict[tuple[str, str], int] = {}
    for path in strategy.parts(1)[0].parts():
        target, names, numbers = path.parts(3)
        for name, number in zip(names.parts(), numbers.parts(len(names.parts())), strict=True):
            branch = target.value, name.element.known(name.value, classes, "class")
            if branch in tasks:
                raise path.element.refusal(
                    "each branch must be listed once, and each class once in it. Correct it."
                )
            tasks[branch] = number.integer()
    tasks = {branch: count for branch, count in tasks.items() if count}
    _require_links([link for link, _ in tasks], node, strategy)
    return Split(1.0, tasks)


def _by_branch(strategy: Parameter, node: JmtNode, name: str) -> list[Split]:
    """Each branch draws its own number of tasks, so each combination is one way to split."""
    branches: dict[str, dict[int, float]] = {}
    for path in strategy.parts(1)[0].parts():
        taken, numbers = path.parts(2)
        target, probability = taken.parts(2)
        if probability.number() > 1 or target.value in branches:
            raise path.element.refusal(
                "each branch must be listed once, with a probability up to 1. Correct it."
            )
        counts = branches[target.value] = {0: 1 - probability.number()}
        chances = _chances(numbers.parts(), numbers)
        if probability.number():
            _require_links([target.value], node, path)
            summing_to_one(list(chances.values()), numbers)
        for text, chance in chances.items():
            count = int(numbers.element.to_number(text, "the number of tasks", whole=True))
            counts[count] = counts.get(count, 0.0) + probability.number() * chance
    outcomes = [
        [(count, chance) for count, chance in counts.items() if chance]
        for counts in branches.values()
    ]
    _require_few(math.prod(map(len, outcomes)), strategy)
    return [
        Split(
            math.prod(chance for _, chance in way),
            {(to, name): n for to, (n, _) in zip(branches, way, strict=True) if n},
        )
        for way in product(*outcomes)
    ]


def read_join(section: NodeSection, node: JmtNode) -> None:
    """How many tasks of each class's job it waits for."""
    node.needs = dict.fromkeys(section.classes)
    for name, strategy in section.by_class("JoinStrategy", False).items():
        if strategy.kind == "PartialJoin":
            node.needs[name] = strategy.parts(1)[0].integer(1)
        elif strategy.kind != "NormalJoin" or any(
            part.integer(-1) > 0 for part in strategy.parts()
        ):
            raise inexpressible(f"this join strategy ({strategy.kind})", strategy.line)
