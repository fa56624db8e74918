"""Builds the meters of a model's own measures, and the histograms for percentiles by interval."""

from __future__ import annotations

from functools import partial
from typing import Any

from sojourn.engine.compile.context import BuildContext
from sojourn.engine.fields import MeterLabel
from sojourn.engine.kernel.core.primitives import Bins
from sojourn.engine.kernel.core.tallies import Account
from sojourn.engine.kernel.nodes.places import Place
from sojourn.engine.kernel.rules.measures import JobMeter, JobProbe, StateMeter, StateProbe
from sojourn.engine.tallies import SIGNS, HistogramKey, Histograms, percents_by_interval
from sojourn.model.planning.plan import Parts
from sojourn.model.planning.rule_plans import MeasurePlan
from sojourn.model.planning.validation import Plan


def build_measures(context: BuildContext, parts: Parts, plan: Plan) -> None:
    """It comes once every node has its terms, and before the rules are linked."""
    by_period = bool(percents_by_interval(plan))
    for meter in context.meters if by_period else ():
        if isinstance(meter, Account):
            keys = [(meter.label.name, meter.label.part, own) for own in ("wait", "response")]
            meter.histograms = partial(_histograms, context.histograms, keys, True)
    for measure in parts.measures.values():
        label = MeterLabel("measure", measure.name, measure.name)
        if measure.kind == "per_job":
            _per_job(context, measure, label, by_period)
        elif measure.kind == "over_time":
            _over_time(context, measure, label)


def _histograms(
    histograms: Histograms, keys: list[HistogramKey], by_period: bool, period: int
) -> list[Bins]:
    found = []
    for key in ((key, period) if by_period else key for key in keys):
        if key not in histograms:
            histograms[key] = Bins()
        found.append(histograms[key])
    return found


def _evaluators(context: BuildContext, measure: MeasurePlan, here: Place | None) -> tuple[Any, Any]:
    evaluator = partial(context.rules.evaluator, here=here)
    return evaluator(measure.rule), measure.condition and evaluator(measure.condition)


def _per_job(
    context: BuildContext, measure: MeasurePlan, label: MeterLabel, by_period: bool
) -> None:
    keys: list[HistogramKey] = [(measure.name, None, sign) for sign in SIGNS]
    _histograms(context.histograms, keys, False, 0)  # even a run with no period has them
    meter = JobMeter(label, partial(_histograms, context.histograms, keys, by_period))
    context.meters.append(meter)
    if measure.at not in context.places:
        system = context.system
        rule, condition = _evaluators(context, measure, None)
        system.observer = JobProbe(meter, rule, condition, True, system.observer)
        return
    for place in context.places[str(measure.at)]:
        place.is_watched = True
        rule, condition = _evaluators(context, measure, place)
        for terms in filter(None, [*place.by_class, *place.by_step.values()]):
            terms.rules.observer = JobProbe(meter, rule, condition, False, terms.rules.observer)


def _over_time(context: BuildContext, measure: MeasurePlan, label: MeterLabel) -> None:
    meter = StateMeter(label, context.scale)
    context.meters.append(meter)
    probe = StateProbe(context.system, meter, *_evaluators(context, measure, None))
    for rule in filter(None, (measure.rule, measure.condition)):
        context.watches.wake(probe, rule)
