"""What can be asked about: the addresses of a model, and the meters behind each."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from sojourn.engine.fields import Label
from sojourn.model.keys import SYSTEM
from sojourn.model.planning.plan import NO_CLASS, JoinPlan, NodePlan, StationPlan, TeamPlan
from sojourn.model.planning.validation import Plan

# What a subject has in the model, which settles the metrics that apply to it and the zeros that are certain.
Feature = Literal[
    "jobs",
    "wait",
    "drop",
    "balk",
    "abandon",
    "loss",
    "block",
    "away",
    "finite",
    "ends",
    "cut",
    "target_wait",
    "target_response",
]


@dataclass(frozen=True)
class Subject:
    name: str  # the part of an address before the metric, such as Desk, Desk[vip] or Desk/Ann
    kind: str  # source, station, copy, class, server, pool, join or system
    node: str
    job_class: str | None
    features: frozenset[Feature]


@dataclass(frozen=True)
class Meters:
    """The rows that a subject takes each group of fields from."""

    jobs: list[int]
    work: list[int]
    staff: list[int]
    census: list[int]


def subjects(
    plan: Plan, labels: list[Label], injected: Collection[tuple[str, str]] = ()
) -> dict[Subject, Meters]:
    """`injected` holds pairs of a node and a class that met although the model's own routes never join them."""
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
        labels: list[Label],
        rows: defaultdict[tuple[str, str], list[int]],
        injected: Collection[tuple[str, str]],
    ) -> None:
        self.plan = plan
        self.labels = labels
        self.rows = rows
        self.injected = injected
        horizon = plan.horizon
        cut = horizon.stop_time < math.inf or horizon.stop_arrivals or horizon.stop_departures
        self.common: set[Feature] = {"ends", "cut"} if cut else {"ends"}
        # A diverted job never blocks, so it can be dropped even where others are held back.
        moves = (move for state in plan.flow.reachable for move in plan.flow.moves[state])
        self.diverted_to = {move.target.node for move in moves if move.way != "to" and move.target}
        self.losable: set[str] = set()  # classes; filled in as the stations are gone through
        self.classes_change = any(plan.flow.visit(state).becomes for state in plan.flow.reachable)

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
        accounts, staff = rows["account", name], rows["staffing", name]
        kind = (
            "station"
            if isinstance(node, StationPlan)
            else "join"
            if isinstance(node, JoinPlan)
            else "source"
        )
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
            yield (
                Subject(f"{name}/{team.name}", "server", name, None, _staffed(features, team)),
                Meters(own, own, own, []),
            )
        for copy in node.copy_names if node.copies else ():
            own = rows["staffing", copy]
            yield (
                Subject(copy, "copy", name, None, features),
                Meters(rows["account", copy], own, own, rows["census", copy]),
            )

    def _features(self, node: NodePlan, classes: list[str]) -> frozenset[Feature]:
        visits = [visit for role, visit in node.visits.items() if role.job_class in classes]
        has: dict[Feature, bool] = {
            "jobs": bool(classes),
            "block": node.name in self.plan.flow.blockable,
            "finite": not isinstance(node, JoinPlan),
            "loss": isinstance(node, JoinPlan) and bool(self.losable),
        }
        if isinstance(node, StationPlan):
            finite, pooled = (
                node.most_servers < math.inf,
                any(visit.uses or visit.acquire for visit in visits),
            )
            shared = node.discipline.rule == "ps" and not any(
                0 in getattr(t.count, "values", ()) for t in node.teams
            )
            waits = (
                bool(classes)
                and not shared
                and bool(finite or pooled or node.batch or node.breakdown)
            )
            is_just_full = node.capacity == node.most_servers < math.inf and not node.frees_places
            no_room_to_wait = is_just_full and not (
                pooled
                or node.batch
                or node.breakdown
                or node.unavailable
                or node.teams[1:]
                or _varies(node.teams[0])
            )
            waits = waits and not (
                no_room_to_wait and all(visit.capacity <= node.capacity for visit in visits)
            )
            may_drop = not node.blocks or node.name in self.diverted_to
            has |= {
                "finite": finite,
                "wait": waits,
                "drop": may_drop and any(visit.capacity < math.inf for visit in visits),
                "balk": waits and any(visit.balk for visit in visits),
                "abandon": waits and any(visit.patience for visit in visits),
                "away": bool(node.unavailable or node.breakdown),
                "target_wait": any(visit.target_wait is not None for visit in visits),
                "target_response": any(visit.target_response is not None for visit in visits),
            }
            for role, visit in node.visits.items():
                dropped = has["drop"] and visit.capacity < math.inf and visit.on_drop is None
                gives_up = waits and bool(visit.patience or visit.balk) and visit.on_abandon is None
                if role.job_class in classes and (dropped or gives_up):
                    self.losable.add(role.job_class)
        return frozenset(self.common | {feature for feature, present in has.items() if present})

    def of_system(self) -> Iterator[tuple[Subject, Meters]]:
        plan, accounts = self.plan, self.rows["account", SYSTEM]
        classes = self._classes_at(SYSTEM, {state.role.job_class for state in plan.flow.entries})
        closed = {
            state.role.job_class for state in plan.flow.entries if state not in plan.flow.leaving
        }

        def features(names: list[str]) -> frozenset[Feature]:
            has: dict[Feature, bool] = {
                "jobs": any(
                    name not in closed or plan.parts.classes[name].reference for name in names
                ),
                "loss": bool(
                    self.losable if self.classes_change else self.losable.intersection(names)
                ),
                "target_response": any(
                    plan.parts.classes[name].target_response is not None for name in names
                ),
            }
            ending = set() if closed.intersection(names) else self.common
            return frozenset(ending | {feature for feature, present in has.items() if present})

        yield (
            Subject(SYSTEM, "system", SYSTEM, None, features(classes)),
            Meters(accounts, [], accounts, []),
        )
        for name in (each for each in classes if each != NO_CLASS):
            own = self._of_class(accounts, name)
            yield (
                Subject(f"{SYSTEM}[{name}]", "system", SYSTEM, name, features([name])),
                Meters(own, [], own, own),
            )


def _varies(team: TeamPlan) -> bool:
    return not isinstance(team.count, float)


def _staffed(features: frozenset[Feature], team: TeamPlan) -> frozenset[Feature]:
    return features - {"finite"} if team.count == math.inf else features | {"finite"}
