"""Which figures a run to precision watches, and how far it has got."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping

from sojourn.errors import InputError, shorten, suggest
from sojourn.model.expressions.scope import Scope
from sojourn.model.planning.key_reader import Reader
from sojourn.model.planning.validation import Plan
from sojourn.model.settings import DEFAULT_BUDGET, DEFAULT_PRECISION
from sojourn.runner.method import Precision
from sojourn.statistics.estimation import Estimator
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.address import Address
from sojourn.statistics.measuring.layout import Column

WATCHED = ("response", "jobs", "throughput", "wait", "service_level")
# Of the response. Waits that are smaller still would take very long to measure, for no gain.
NEGLIGIBLE_WAIT = 0.02
# A day's figures vary much more than the long run's, and each day costs its setting up.
PRECISION_WITH_AN_END = 0.05
REPLICATION_COST = 5000  # in events: setting one up takes about as long as this many
READING_COST = 150  # likewise, for reading a node at the end of an interval


def budget_of(plan: Plan) -> float:
    """The events that a run to precision may spend, its pilot included."""
    if (budget := plan.network.run.budget) is None:
        return DEFAULT_BUDGET
    return Reader(Scope(plan.context), ("run",)).fixed(budget, "budget", least=1)


def _asked(plan: Plan) -> float | dict[str, float]:
    is_long_run = plan.is_steady_state or plan.horizon.stagger
    usual = DEFAULT_PRECISION if is_long_run else PRECISION_WITH_AN_END
    asked: float | dict[str, float] = plan.network.run.precision or usual
    return asked


def tightest_share(plan: Plan) -> float:
    """The narrowest half-width that is asked of any figure, as a share of its value."""
    asked = _asked(plan)
    return min(asked.values()) if isinstance(asked, dict) else asked


def names_only_means(plan: Plan) -> bool:
    """Whether it names the figures that must be precise, and no percentile is among them."""
    asked = _asked(plan)
    return isinstance(asked, dict) and not any(map(Address.percentile_in, asked))


def _share_for(plan: Plan, column: Column) -> float | None:
    """A name with no subject, such as `wait`, stands for it at every station and in the system."""
    asked = _asked(plan)
    is_main = (
        column.subject.kind in ("station", "class", "system")
        and column.subject.node not in plan.network.sources
        and not column.needs_its_subject
    )
    if isinstance(asked, dict):
        return asked.get(column.address, asked.get(column.metric) if is_main else None)
    is_measure = column.measure is not None and column.metric == column.measure.name
    return asked if is_measure or (is_main and column.metric in WATCHED) else None


def watched(plan: Plan, values: Mapping[Column, float | None]) -> dict[Column, float]:
    """The share within which each watched figure must be, given the figures so far."""
    found, is_bare = {}, not isinstance(_asked(plan), dict)
    for column, value in values.items():
        if (share := _share_for(plan, column)) is None:
            continue
        if is_bare and column.metric == "wait":
            response = values.get(Column(column.subject, "response"))
            if response is not None and (value or 0.0) <= NEGLIGIBLE_WAIT * response:
                continue
        found[column] = share
    return found


def check_names(plan: Plan, columns: list[Column]) -> None:
    """Refuses a precision that is asked of a metric which none of these columns has."""
    asked = _asked(plan)
    known = {column.address for column in columns} | {column.metric for column in columns}
    for name in (name for name in (asked if isinstance(asked, dict) else ()) if name not in known):
        raise InputError(
            f"there is no metric '{shorten(name)}'. {suggest(name, known)}",
            ("run", "precision", name),
        )


def _relative_width(estimate: Estimate, allowance: float) -> float:
    """An allowance lengthens one side only, and must itself be within the precision."""
    if estimate.value is None or estimate.half_width is None:
        return math.inf
    width = max(estimate.half_width, allowance)
    return width / abs(estimate.value) if estimate.value else math.inf if width else 0.0


def attained(estimator: Estimator, plain: bool = False) -> Iterator[tuple[Precision, bool]]:
    """How far each watched figure has got, and whether more replications could take it further."""
    asked, allowances, endless = (
        _asked(estimator.plan),
        estimator.blind_spots.allowances(),
        estimator.blind_spots.endless(),
    )
    has_percentiles = isinstance(asked, dict) and any(map(Address.percentile_in, asked))
    estimates = estimator.estimates() if has_percentiles else {}
    estimates |= estimator.means(plain)
    values = {column: own.value for column, own in estimates.items()}
    for column, share in watched(estimator.plan, values).items():
        estimate, address = estimates[column], column.address
        if not isinstance(asked, dict) and (estimate.low or 0.0) < 0 < (estimate.high or 0.0):
            continue  # a measure that may well be 0
        # What was never seen has no size to be precise about, unless it was asked for by its
        # address.
        if estimate.value or address in endless or (isinstance(asked, dict) and address in asked):
            width = _relative_width(estimate, max(allowances.get(address, (0.0,))))
            is_curable = not (address in endless or estimator.blind_spots.is_censored(column))
            # A long run that a rule never once moved would only spend the budget.
            if estimator.plan.horizon.stagger and column in estimator.blind_spots.unvaried:
                is_curable = False
            yield Precision(share, width, address), is_curable
