"""Runs a fitted model, and finds the figures of it that stand for the log's."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sojourn.model.planning.validation import Plan
from sojourn.runner.execution.executor import Executor
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.studies.fit.checking.observed import LOSSES, Observed
from sojourn.studies.fit.checking.rule import FigurePair, standard_error
from sojourn.studies.fit.pipeline import PARTS
from sojourn.studies.fit.record import Fit
from sojourn.studies.run.record import Result
from sojourn.studies.run.search import estimate, prepare


@dataclass(frozen=True)
class ModelRun:
    """A fitted model's simulation."""

    fit: Fit
    plan: Plan
    result: Result

    @classmethod
    def of(cls, fit: Fit, executor: Executor, **settings: Any) -> ModelRun:
        """Without control variates, so that its intervals show how much a log would vary."""
        plan = prepare(fit.model, variance_reduction=False, **settings)
        return cls(fit, plan, estimate(plan, executor))

    @property
    def cycles(self) -> float:
        """The days, weeks or stretches that one replication measures."""
        return cycles_of(self.plan, self.fit)

    @property
    def is_long(self) -> bool:
        """Whether cases last so long that a replication must measure several cycles."""
        return round(self.cycles) > 1

    @cached_property
    def _stand_ins(self) -> dict[Address, list[tuple[float, Address]]]:
        return {
            address: [term if isinstance(term, tuple) else (1.0, term) for term in terms]
            for part in PARTS
            for address, terms in part.stand_ins(self.fit).items()
        }

    def _terms(self, address: Address) -> list[tuple[float, Address]]:
        of_mean = self._stand_ins.get(address.at_percentile(None))
        if address in self._stand_ins or of_mean is None:
            return self._stand_ins.get(address, [(1.0, address)])
        # Percentiles don't add up.
        return [(of_mean[0][0], of_mean[0][1].at_percentile(90))] if len(of_mean) == 1 else []

    def figure(self, address: Address) -> Estimate | None:
        """What stands for this figure of the log, if anything does."""
        terms = self._terms(address)
        if terms == [(1, address)] and address.metric in LOSSES and address not in self.result:
            return Estimate(0.0, 0.0, 0.0)  # the model has no such loss
        if not terms or any(term not in self.result for _, term in terms):
            return None
        per = self.cycles if address.metric == "arrivals" else 1.0
        return summed([(weight / per, self.result[term]) for weight, term in terms])

    def series(self, address: Address) -> list[Estimate]:
        """The same for each interval, or nothing."""
        terms = [
            [(weight, own) for own in self.result.series.get(term, [])]
            for weight, term in self._terms(address)
        ]
        return list(map(summed, zip(*terms, strict=False)))

    def error(self, figure: Estimate) -> float:
        """The standard error of one of its figures."""
        return standard_error(figure, self.result.replications, self.result.confidence)

    def paired(
        self, address: Address, seen: Observed, figure: Estimate, cycles: float, when: str = ""
    ) -> FigurePair:
        """With the noise of a log of so many cycles: the model's or the log's own, if more."""
        model, floor = figure.value or 0.0, seen.floor
        simulation = self.error(figure) / (model + floor)
        by_model = simulation * math.sqrt(self.result.replications * self.cycles / cycles)
        sampling = max(by_model, seen.error / (seen.value + floor))
        return FigurePair(address, seen.value, model, math.hypot(sampling, simulation), floor, when)


def cycles_of(plan: Plan, fit: Fit) -> float:
    """The days, weeks or stretches in the window of this fit's model."""
    if fit.period.cohort:
        return fit.period.cohort.cycles
    return (plan.horizon.end - plan.horizon.warmup) / fit.period.closes if fit.period.days else 1.0


def summed(terms: Sequence[tuple[float, Estimate]]) -> Estimate:
    """With these weights. Adding the ends holds however the terms are correlated."""
    rows = []
    for weight, own in terms:
        ends = (own.low, own.high) if weight > 0 else (own.high, own.low)
        rows += [[each and weight * each for each in (own.value, *ends)]] if weight else []
    columns = ([row[place] for row in rows] for place in range(3))
    return Estimate(*(None if None in own else sum(filter(None, own), 0.0) for own in columns))
