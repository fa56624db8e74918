"""How many replications a run has: the user's count, or what precision and rare events need."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

from sojourn import limits
from sojourn.errors import plain
from sojourn.model.changes import with_run
from sojourn.model.planning.validation import Plan
from sojourn.model.settings import DEFAULT_REPLICATIONS
from sojourn.notes import Note
from sojourn.runner.method import Precision
from sojourn.runner.precision import (
    READING_COST,
    REPLICATION_COST,
    attained,
    budget_of,
    tightest_share,
)
from sojourn.statistics.estimation import Estimator
from sojourn.statistics.measuring.titles import phrase
from sojourn.statistics.rare_events.frequencies import OFTEN_ENOUGH
from sojourn.statistics.rare_events.outliers import most_replications

FEWEST_REPLICATIONS = 10
MOST_GROWTH = 8.0  # from one round to the next, since early figures are rough
DEAR_RUN, MOST_DEAR_GROWTH = 3e7, 2.0  # events, after which another look costs less than overshoot
LEARNING = 30  # replications at which control variates have about half of their gain
UNASKED_BUDGET = 3e7  # events, for a run that ends and was given no precision: a few seconds
QUICK_BUDGET = 1e6  # the same, where there are many runs or someone is waiting
NODE_COST = 1500  # in events: setting one up
PYTHON_COST = 10  # how much dearer an event is where the user's functions are called


def _is_unasked(plan: Plan) -> bool:
    settings = plan.network.run
    return settings.precision is None and settings.replications is None and not plan.horizon.stagger


def quick(plan: Plan) -> Plan:
    """With a smaller budget if it ends and leaves the number of replications to Sojourn."""
    is_open = (
        _is_unasked(plan)
        and plan.network.run.budget is None
        and plan.is_random
        and not plan.is_steady_state
    )
    return replace(plan, network=with_run(plan.network, budget=QUICK_BUDGET)) if is_open else plan


def _cost(estimator: Estimator) -> float:
    """Of one replication, in events. Time itself would make seeded runs unrepeatable."""
    plan, sample = estimator.plan, estimator.sample
    nodes = sum(map(plan.parts.copies_of, plan.parts.nodes))
    # Hours that a study added must not give it fewer replications than a run has.
    is_asked = plan.network.run.every is not None
    readings = len(sample.by_interval.x) if is_asked and sample.by_interval is not None else 0
    cost = max(
        sample.events / sample.count,
        REPLICATION_COST,
        nodes * (NODE_COST + READING_COST * readings),
    )
    return cost * (PYTHON_COST if plan.calls_python and _is_unasked(plan) else 1)


class Stopping:
    """Decides the size of each round, for plans that run in step.

    The first one's settings count, and each has its budget. `spent` events went on pilots.
    """

    def __init__(self, plans: Sequence[Plan], spent: float = 0.0) -> None:
        self.plan = plan = plans[0]
        settings, is_random = plan.network.run, any(each.is_random for each in plans)
        self.is_sequential = bool(settings.precision)  # an empty one watches nothing
        if settings.precision is None:
            self.is_sequential = bool(plan.horizon.stagger) or (_is_unasked(plan) and is_random)
        is_quick = _is_unasked(plan) and settings.budget is None
        self.budget = UNASKED_BUDGET if is_quick else budget_of(plan)
        # Small enough to keep every replication's row.
        self.is_small = _is_unasked(plan) and self.budget <= UNASKED_BUDGET
        self.first_total = settings.replications or DEFAULT_REPLICATIONS
        if self.is_sequential:
            self.first_total = max(self.first_total if is_random else 0, FEWEST_REPLICATIONS)
        self.precision: Precision | None = None
        self._left = self.budget * len(plans) - spent
        self._most = (
            min(limits.REPLICATIONS, *map(most_replications, plans)) if self.is_sequential else 0
        )
        self._is_curable = True

    def next_total(self, estimators: Sequence[Estimator]) -> int:
        """How many replications to have after the next round: no more than now, to stop."""
        count = estimators[0].sample.count
        affordable = min(self._most, self._left // sum(map(_cost, estimators)))
        figures = [pair for estimator in estimators for pair in attained(estimator)]
        causes = sorted(
            (cause for each in estimators for cause in each.blind_spots.rare_causes()),
            key=lambda own: own.expected,
        )
        worst, self._is_curable = max(
            [*figures, (Precision(tightest_share(self.plan), 0.0, None), True)],
            key=lambda pair: (pair[0].attained / pair[0].asked, not pair[1]),
        )
        self.precision = worst._replace(unseen=causes[0].name if causes else None)
        growths = [
            min(own.attained / own.asked, MOST_GROWTH) ** 2
            for own, is_curable in figures
            if is_curable
        ]
        if any(each.is_adjusted for each in estimators):
            # Control variates gain more as their slopes are learnt, so a full step would overshoot.
            growths = [max(own / (1 + LEARNING / count), min(own, 1.25)) for own in growths]
        # What the whole budget would not meet even once is not worth waiting for.
        growths += [
            OFTEN_ENOUGH / cause.expected
            for cause in causes
            if cause.expected * affordable >= count
        ]
        if (growth := max(growths, default=0.0)) <= 1:
            return count
        most = MOST_DEAR_GROWTH if estimators[0].sample.events > DEAR_RUN else MOST_GROWTH
        return int(min(math.ceil(count * min(max(1.05 * growth, 1.1), most)), affordable))

    def notes(self, shown: Collection[str]) -> list[Note]:
        """How far the run got. A figure is named only if it is among those `shown`."""
        precision, address = self.precision, self.precision and self.precision.address
        if not (precision and address and self.plan.is_random and self._is_curable):
            return []
        asked = f"±{plain(100 * precision.asked, 3)}%"
        if precision.is_reached:
            origin = "asked for" if self.plan.network.run.precision else "the aim"
            return [Note(f"Precision: {asked} was {origin}, and reached.", "method")]
        reasons = []
        if precision.attained > precision.asked:
            name = phrase(address, self.plan.network.words)
            name = name if address in shown else f"a figure of {address.subject}"
            if precision.attained == math.inf:
                reasons.append(f"{name} is too rare to measure")
            else:
                reasons.append(f"{name} is ±{plain(100 * precision.attained, 3)}%")
        if precision.unseen:
            reasons.append(f"{precision.unseen} is too rare to count on")
        elif _is_unasked(self.plan):
            # Nobody asked for this precision, and the intervals hold as they are.
            cure = "For more, allow more events (run.budget)."
            return [Note(f"Precision: the aim was {asked}, and {reasons[0]}. {cure}", "method")]
        return [
            Note(
                f"The budget of {self.budget:,.0f} events does not reach a precision of {asked}: "
                f"{', and '.join(reasons)}. Allow more events (run.budget)."
            )
        ]
