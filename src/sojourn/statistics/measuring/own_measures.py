"""From the plans of a model's measures to their facts, refusing names that would clash."""

from __future__ import annotations

from typing import Any

from sojourn.errors import InputError
from sojourn.io.units import unit_named
from sojourn.model.planning.rule_plans import MeasurePlan
from sojourn.model.planning.validation import Plan
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.measure_entries import MeasureFacts


def facts_of(plan: Plan) -> tuple[MeasureFacts, ...]:
    """One for each measure, in the model's order."""
    measures = plan.parts.measures
    facts = tuple(_facts(measure, plan.network.time_unit) for measure in measures.values())
    for own in facts:
        taken = Address.parse(own.name, tuple(each for each in facts if each is not own))
        if taken is not None:
            owner = f"a figure of the measure {taken.measure.name}" if taken.measure else "a metric"
            cause = f"'{own.name}' is already the name of {owner}. Choose another."
            raise InputError(cause, measures[own.name].path)
    return facts


def _facts(measure: MeasurePlan, time_unit: str | None) -> MeasureFacts:
    rule, unit = measure.rule, measure.unit
    returns: Any = getattr(rule.function, "__annotations__", {}).get("return")
    return MeasureFacts(
        measure.name,
        measure.kind,
        rule.text,
        measure.condition.text if measure.condition else None,
        measure.at,
        measure.label,
        unit,
        is_share=returns in (bool, "bool") if rule.term is None else rule.term.is_condition,
        is_time=bool(unit and time_unit)
        and (unit_named(str(unit)) or unit) == (unit_named(str(time_unit)) or time_unit),
    )
