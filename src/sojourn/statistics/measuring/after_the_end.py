"""Figures by interval that can't be known once a replication has emptied.

It is not simulated further, so no rule in it follows a timetable any longer. `runner/timeline.py`
gets them from a second pass that has an end.
"""

from __future__ import annotations

from sojourn.model.expressions.live.readings import NodeField, PoolField, Scheduled
from sojourn.model.planning.rules import LevelRule, Rule
from sojourn.model.planning.validation import Plan
from sojourn.model.timetable import Timetable
from sojourn.statistics.measuring.layout import Column

OF_STAFF = ("servers", "free", "units")


def _reads_staff(rule: Rule) -> bool:
    fields = [*rule.leaves(NodeField), *rule.leaves(PoolField)]
    return rule.term is None or any(getattr(each, "field", None) in OF_STAFF for each in fields)


def _reads_timetable(rule: Rule, plan: Plan) -> bool:
    """A Python function may read any parameter."""
    if rule.term is None:
        return any(isinstance(value, Timetable) for value in plan.parts.parameters.values())
    return bool(rule.leaves(Scheduled))


def unknown_by_interval(plan: Plan, columns: list[Column]) -> list[Column]:
    """Those of these columns that go by a timetable, in a run that lasts until it empties."""
    if not (plan.horizon.every and plan.horizon.is_open and plan.parts.rules):
        return []
    levels = (rule for rule in plan.parts.rules if isinstance(rule, LevelRule))
    places = {r.path[1] for r in levels if _reads_timetable(r, plan) and r.path[0] != "sources"}
    has_shifts = any(path[0] in ("stations", "pools") for path, _ in plan.parts.timetables())
    measures = {
        measure.name
        for measure in plan.parts.measures.values()
        for rule in (measure.rule, measure.condition)
        if measure.kind == "over_time" and rule is not None
        if _reads_timetable(rule, plan) or ((has_shifts or places) and _reads_staff(rule))
    }

    def is_unknown(column: Column) -> bool:
        if column.measure is not None:
            return column.measure.name in measures
        return column.subject.node in places and column.metric in ("servers", "utilization")

    return list(filter(is_unknown, columns))
