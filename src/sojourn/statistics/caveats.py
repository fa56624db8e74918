"""The notes that go with a result: what a reader must know before trusting its figures."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator

from sojourn.errors import listing, plain
from sojourn.model.planning.key_reader import Input
from sojourn.statistics.estimation import Estimator
from sojourn.statistics.intervals import Estimate
from sojourn.statistics.measuring.layout import Column
from sojourn.statistics.rare_events.frequencies import OFTEN_ENOUGH
from sojourn.statistics.rare_events.heavy_tails import may_surprise

OF_THE_WIDTH, OF_THE_VALUE = 0.2, 0.03  # an allowance that is less than either needs no explaining


def is_main(column: Column) -> bool:
    """Whether it is one of the few figures that every reader of a run looks at."""
    is_whole = column.subject.kind in ("station", "system")
    return is_whole and column.metric in ("wait", "response", "throughput")


def remarks(estimator: Estimator) -> Iterator[str]:
    plan, totals, subjects = estimator.plan, estimator.totals, estimator.layout.subjects
    stations = [
        (index, subject.name) for index, subject in enumerate(subjects) if subject.kind == "station"
    ]
    if unreached := [
        name
        for index, name in stations
        if name in plan.flow.unreached and not totals.offered[index]
    ]:
        yield f"No job can reach {listing(unreached)}. Check the `to` of the nodes before."
    by_class = [subject for subject in subjects if subject.kind == "system" and subject.job_class]
    if len(by_class) > 1 and any(plan.flow.visit(state).becomes for state in plan.flow.reachable):
        yield "Jobs change class in this model. system[class] counts each by the class with which it entered."
    if not totals.span.any() and plan.horizon.warmup > 0:
        yield "The run ended before the warm-up did, so nothing was measured."
    if left := {
        subject: part for subject, part in estimator.unfinished.items() if subject.kind == "station"
    }:
        where = listing(
            f"{plain(100 * part, 2)}% at {subject.name}" for subject, part in left.items()
        )
        is_censored = any(estimator.is_censored(Column(subject, "response")) for subject in left)
        yield f"Some jobs were still there when the run ended ({where}). " + (
            "Nobody knows how long they would have taken, so the mean times there have no upper bound."
            if is_censored
            else "They count as unfinished, and only the waits and responses that were over count in the times."
        )
    yield from allowance_remarks(estimator)
    if estimator.sample.count == 1 and plan.is_random:
        yield "One replication of a random model gives no intervals: another seed may give very different figures."


def _inputs(holds: Iterable[Input]) -> str:
    return listing(dict.fromkeys(".".join(map(str, given.path[1:])) for given in holds), most=4)


def _is_noticeable(allowance: float, estimate: Estimate) -> bool:
    return (
        max(
            OF_THE_WIDTH * (estimate.half_width or math.inf), OF_THE_VALUE * (estimate.value or 0.0)
        )
        < allowance
    )


def allowance_remarks(estimator: Estimator) -> Iterator[str]:
    """Why intervals are lopsided, or open."""
    if not (allowances := estimator.allowances()):
        return
    if estimator.outliers:
        names = listing(dict.fromkeys(each.name for each in estimator.outliers), most=4)
        needed = math.ceil(OFTEN_ENOUGH / min(each.chance for each in estimator.outliers) - 1e-6)
        yield (
            f"This run is too short to count on {names}, so the figures that it can move have no upper bound. "
            f"It would be seen often enough in {needed:,} replications."
        )
    main = {column.address: own for column, own in estimator.means().items() if is_main(column)}
    sources = (given for source in estimator.plan.parts.sources for given in source.inputs())
    inputs = [*(hold.given for hold in estimator.holds), *sources]
    if estimator.endless().intersection(main):
        names = _inputs(given for given in inputs if given.distribution.tail_index <= 2)
        yield (
            f"The tail of {names} is so heavy that some means may be infinite, so they have no estimate. "
            "Use percentiles, or bound the tail with truncate."
        )
    elif any(
        _is_noticeable(max(allowances[name]), own)
        for name, own in main.items()
        if name in allowances
    ):
        seldom = (hold.given for hold in estimator.holds if hold.draws < OFTEN_ENOUGH)
        long = _inputs(
            [*seldom, *(given for given in inputs if may_surprise(given.distribution))] or inputs
        )
        yield (
            f"Some means depend on long values of {long} that are too rare for this run to count on. "
            "The intervals allow for them, so they are lopsided. More replications narrow them."
        )
