"""Which figures a run to precision watches, how far it has got, and how many more replications it needs."""

from __future__ import annotations

import math

from sojourn.errors import InputError, shorten, suggest
from sojourn.model.reader import Reader
from sojourn.model.scope import Scope
from sojourn.model.settings import DEFAULT_BUDGET, DEFAULT_PRECISION
from sojourn.model.validated import Plan
from sojourn.results.estimation import Estimator
from sojourn.results.intervals import Estimate
from sojourn.results.layout import Column
from sojourn.results.result import Precision

WATCHED = ("response", "jobs", "throughput")
FEWEST_REPLICATIONS = 10
REPLICATION_COST = 5000  # in events: setting one up takes about as long as this many


def budget_of(plan: Plan) -> float:
    budget = plan.network.run.budget
    return DEFAULT_BUDGET if budget is None else Reader(Scope(plan.context), ("run",)).fixed(budget, "budget", least=1)


def _asked(plan: Plan) -> float | dict[str, float]:
    asked: float | dict[str, float] = plan.network.run.precision or DEFAULT_PRECISION
    return asked


def tightest_share(plan: Plan) -> float:
    asked = _asked(plan)
    return min(asked.values()) if isinstance(asked, dict) else asked


def share_for(plan: Plan, column: Column) -> float | None:
    """A name with no subject, such as `wait`, stands for that metric at every station and in the system."""
    asked = _asked(plan)
    is_main = column.subject.kind in ("station", "class", "system") and column.subject.node not in plan.network.sources
    if isinstance(asked, dict):
        return asked.get(column.address, asked.get(column.metric) if is_main else None)
    return asked if is_main and column.metric in WATCHED else None


def is_watched(plan: Plan, column: Column) -> bool:
    return share_for(plan, column) is not None


def check_names(plan: Plan, columns: list[Column]) -> None:
    asked = _asked(plan)
    known = {column.address for column in columns} | {column.metric for column in columns}
    for name in (name for name in (asked if isinstance(asked, dict) else ()) if name not in known):
        raise InputError(f"there is no metric '{shorten(name)}'. {suggest(name, known)}", ("run", "precision", name))


def _relative_width(estimate: Estimate) -> float:
    if estimate.value is None or estimate.half_width is None:
        return math.inf
    return estimate.half_width / estimate.value if estimate.value else math.inf if estimate.half_width else 0.0


def attained(estimator: Estimator) -> Precision:
    """The watched figure that is furthest from its target."""
    plan = estimator.plan
    named = isinstance(asked := _asked(plan), dict)
    worst = Precision(tightest_share(plan), 0.0, None)
    endless = estimator.endless()  # no number of replications would give these an estimate
    for column, estimate in (estimator.estimates() if named else estimator.means()).items():
        share = None if column.address in endless else share_for(plan, column)
        # What was never seen has no size to be precise about, unless it was asked for by its address.
        if share is not None and (estimate.value or (isinstance(asked, dict) and column.address in asked)):
            found = Precision(share, _relative_width(estimate), column.address)
            worst = max(found, worst, key=lambda each: each.attained / each.asked)
    return worst


def next_total(count: int, precision: Precision, spent: float, budget: float, cost: float) -> int:
    """How many replications to have after the next round, each costing `cost` events. `count` if none is affordable."""
    needed = count * min(1.05 * (precision.attained / precision.asked) ** 2, 8.0)
    return count + max(min(math.ceil(max(needed - count, count / 10)), int((budget - spent) // cost)), 0)
