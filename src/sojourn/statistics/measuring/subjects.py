"""What can be asked about: the addresses of a model, and the meters behind each."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from sojourn.engine.fields import MeterLabel
from sojourn.model.keys import SYSTEM
from sojourn.model.planning.graphs import reaching
from sojourn.model.planning.plan import NO_CLASS, JoinPlan, NodePlan, StationPlan
from sojourn.model.planning.rules import Rule
from sojourn.model.planning.station_parts import TeamPlan
from sojourn.model.planning.validation import Plan
from sojourn.model.timetable import most
from sojourn.model.traits import Trait

# What a subject has in the model, which settles the metrics that apply to it and the zeros that are
# certain.
Feature = Literal[
    "jobs",
    "wait",
    "drop",
    "balk",
    "abandon",
    "timeout",
    "interrupt",
    "loss",
    "merge",  # jobs end as part of another, at an assembly
    "setup",
    "slots",
    "block",
    "away",
    "finite",
    "ends",
    "cut",
    "target_wait",
    "target_response",
]
LOSSES: dict[Feature, Trait] = {
    "drop": Trait.DROPS,
    "balk": Trait.BALKS,
    "abandon": Trait.ABANDONS,
    "timeout": Trait.TIMES_OUT,
    "interrupt": Trait.DISPLACES,
    "loss": Trait.LOSES,
}
LOSSES_AT_A_NODE = tuple(feature for feature in LOSSES if feature != "loss")
# A key that no rule here knows of gives a node each feature for which it has one of the traits.
_GIVEN_BY: dict[Feature, Trait] = LOSSES | {
    "jobs": Trait.UNKNOWN,
    "wait": Trait.HOLDS | Trait.STALLS,
    "block": Trait.UNKNOWN,
    "setup": Trait.UNKNOWN,
    "away": Trait.TAKES_SERVERS,
    "cut": Trait.HOLDS | Trait.STALLS,  # it may keep a job for good
}


def role_of(kind: str, features: Collection[str]) -> str:
    """A subject's kind, except that a join with `takes`, or a class there, is an "assembly"."""
    return "assembly" if kind == "join" and "merge" in features else kind


@dataclass(frozen=True)
class Subject:
    """Something that has figures: a node, a class or a server at one, a pool, or the system."""

    name: str  # the part of an address before the metric, such as Desk, Desk[vip] or Desk/Ann
    kind: str  # source, station, copy, class, server, pool, join or system
    node: str
    job_class: str | None
    features: frozenset[Feature]

    @property
    def role(self) -> str:
        """As `role_of` gives it."""
        return role_of(self.kind, self.features)


@dataclass(frozen=True)
class Meters:
    """The rows that a subject takes each group of fields from."""

    jobs: list[int]
    work: list[int]
    staff: list[int]
    census: list[int]


def subjects(
    plan: Plan, labels: list[MeterLabel], injected: Collection[tuple[str, str]] = ()
) -> dict[Subject, Meters]:
    """Every subject of the model, in the order of its tables.

    `injected` holds pairs of a node and a class that met although the model's own routes never join
    them.
    """
    rows: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for index, label in enumerate(labels):
        for name in {label.name, label.copy}:
            rows[label.kind, name].append(index)
    finder = _Finder(plan, labels, rows, injected)
    found = dict(pair for node in plan.parts.nodes.values() for pair in finder.of_node(node))
    for name in plan.parts.pools:
        staff = rows["staffing", name]
        found[Subject(name, "pool", name, None, frozenset({"finite", "jobs"}))] = Meters(
            [], staff, staff, []
        )
    return found | dict(finder.of_system())


class _Finder:
    def __init__(
        self,
        plan: Plan,
        labels: list[MeterLabel],
        rows: defaultdict[tuple[str, str], list[int]],
        injected: Collection[tuple[str, str]],
    ) -> None:
        self.plan = plan
        self.labels = labels
        self.rows = rows
        self.injected = injected
        self.common: set[Feature] = {"ends", "cut"} if plan.horizon.is_cut else {"ends"}
        # A diverted job never blocks, so it can be dropped even where others are held back.
        moves = (move for state in plan.flow.reachable for move in plan.flow.moves[state])
        self.diverted_to = {move.target.node for move in moves if move.way != "to" and move.target}
        # Classes. Those that a station loses are added as the stations are gone through.
        self.losable = {
            state.role.job_class
            for state in plan.flow.reachable
            if any(move.end and plan.parts.is_lost(move.end) for move in plan.flow.moves[state])
        }
        self.has_waits = False  # at any of the stations so far
        joins = [node for node in plan.parts.nodes.values() if isinstance(node, JoinPlan)]
        self.assembled = _classes_assembled(plan, {join.name for join in joins if join.takes})
        # A rule may make too few parts for the join.
        self.losable.update(
            state.role.job_class
            for state, fork in plan.flow.forkings
            if isinstance(plan.flow.visit(state).split, Rule)
            if any(join.needs and join.name == plan.flow.joins.get(fork) for join in joins)
        )
        self.unmodelled = Trait.NOTHING
        for node in plan.parts.nodes.values():
            self.unmodelled |= node.unmodelled

    def _classes_at(self, name: str, usual: Collection[str]) -> list[str]:
        return [
            each
            for each in self.plan.parts.classes
            if each in usual or (name, each) in self.injected
        ]

    def _of_class(self, rows: list[int], job_class: str) -> list[int]:
        return [row for row in rows if self.labels[row].part == job_class]

    def of_node(self, node: NodePlan) -> Iterator[tuple[Subject, Meters]]:
        name, rows = node.name, self.rows
        classes = self._classes_at(name, self.plan.flow.visitors[name])
        features = self._features(node, classes)
        self.has_waits |= "wait" in features
        accounts, staff = rows["account", name], rows["staffing", name]
        kind = str(node.path[0]).removesuffix("s")  # its section of the file
        spans = staff or accounts
        yield (
            Subject(name, kind, name, None, features),
            Meters(accounts, staff, spans, rows["census", name]),
        )
        for job_class in (each for each in classes if each != NO_CLASS):
            own = self._of_class(accounts, job_class)
            own_features = self._features(node, [job_class])
            subject = Subject(
                f"{name}[{job_class}]",
                "join" if kind == "join" else "class",
                name,
                job_class,
                own_features,
            )
            yield subject, Meters(own, own, spans, own)
        if not isinstance(node, StationPlan):
            return
        for team in (team for team in node.teams if team.name is not None):
            own = self._of_class(staff, str(team.name))
            of_team = _staffed(features, team)
            if most(team.count) == 0 and not self.plan.varying:  # or `once` may give it some
                of_team -= {"jobs", "away", "block", "setup"}
            yield (
                Subject(f"{name}/{team.name}", "server", name, None, of_team),
                Meters(own, own, own, []),
            )
        for copy in node.copy_names if node.copies else ():
            own = rows["staffing", copy]
            yield (
                Subject(copy, "copy", name, None, features),
                Meters(rows["account", copy], own, own, rows["census", copy]),
            )

    def _features(self, node: NodePlan, classes: list[str]) -> frozenset[Feature]:
        visits = {role: visit for role, visit in node.visits.items() if role.job_class in classes}
        has: dict[Feature, bool] = {
            "jobs": bool(classes),
            "block": node.name in self.plan.flow.blockable,
            "finite": not isinstance(node, JoinPlan),
            "loss": isinstance(node, JoinPlan) and bool(self.losable),
        }
        possible, own = node.unmodelled | Trait.TIMES_OUT | Trait.DISPLACES, list(visits.values())
        if isinstance(node, StationPlan | JoinPlan) and (
            not node.blocks or node.name in self.diverted_to
        ):
            possible |= Trait.DROPS
        if isinstance(node, JoinPlan) and node.takes:
            has |= {"merge": True, "wait": True, "cut": True, "loss": False}
        if isinstance(node, StationPlan):
            waits = node.may_queue(own)
            if waits:
                possible |= Trait.GIVES_UP
            has |= {
                "setup": any(visit.setup is not None for visit in own),
                "slots": node.slots is not None,
                "finite": node.most_servers < math.inf,
                "wait": waits,
                "away": node.may(Trait.TAKES_SERVERS),
                "target_wait": any(visit.target_wait is not None for visit in own),
                "target_response": any(visit.target_response is not None for visit in own),
            }
        for feature in LOSSES_AT_A_NODE:
            has[feature] = any(visit.may(LOSSES[feature] & possible) for visit in own)
        self.losable.update(
            role.job_class for role, visit in visits.items() if visit.lost_by & possible
        )
        return frozenset(self.common | _present(has, node.unmodelled))

    def of_system(self) -> Iterator[tuple[Subject, Meters]]:
        plan, accounts = self.plan, self.rows["account", SYSTEM]
        # A job of any class may have been injected before an assembly.
        if self.assembled:
            self.assembled.update(name for _, name in self.injected)
        classes = self._classes_at(SYSTEM, {state.role.job_class for state in plan.flow.entries})
        closed = {
            state.role.job_class for state in plan.flow.entries if state not in plan.flow.leaving
        }

        census = [row for row, label in enumerate(self.labels) if label.kind == "census"]
        may_leave = bool(self.unmodelled & (Trait.LOSES | Trait.MOVES_JOBS))

        def features(names: list[str]) -> frozenset[Feature]:
            own = [plan.parts.classes[name] for name in names]
            losable = self.losable if plan.flow.classes_change else self.losable & set(names)
            has: dict[Feature, bool] = {
                "jobs": any(may_leave or each.name not in closed or each.reference for each in own),
                "loss": bool(losable),
                "wait": self.has_waits,
                "merge": not self.assembled.isdisjoint(names),
                "cut": not self.assembled.isdisjoint(names),
                "target_response": any(each.target_response is not None for each in own),
            }
            ending = set() if closed.intersection(names) else self.common
            return frozenset(ending | _present(has, self.unmodelled & ~Trait.LOSES))

        yield (
            Subject(SYSTEM, "system", SYSTEM, None, features(classes)),
            Meters(accounts, [], accounts, census),
        )
        for name in (each for each in classes if each != NO_CLASS):
            own = self._of_class(accounts, name)
            yield (
                Subject(f"{SYSTEM}[{name}]", "system", SYSTEM, name, features([name])),
                Meters(own, [], own, own),
            )


def _classes_assembled(plan: Plan, assemblies: set[str]) -> set[str]:
    """Those in which a job may enter the system, and then come to one of these joins."""
    if not assemblies:
        return set()
    flow = plan.flow
    edges = {state: [m.target for m in flow.moves[state] if m.target] for state in flow.moves}
    leading = reaching(edges, [state for state in edges if state.node in assemblies])
    return {state.role.job_class for state in flow.entries if state in leading}


def _present(has: dict[Feature, bool], unmodelled: Trait) -> set[Feature]:
    features = {feature for feature, is_present in has.items() if is_present}
    if unmodelled:
        features.update(feature for feature, traits in _GIVEN_BY.items() if traits & unmodelled)
    return features


def _staffed(features: frozenset[Feature], team: TeamPlan) -> frozenset[Feature]:
    return features - {"finite"} if team.count == math.inf else features | {"finite"}
